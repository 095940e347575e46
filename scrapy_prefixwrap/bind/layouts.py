"""Find a taught field in the layouts that only the unlabelled pages show.

The unaided learner says which slots of different layouts are the same column.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from scrapy_prefixwrap.schema.build import candidates
from scrapy_prefixwrap.schema.columns import Candidate, Observed, Table, Trail, columns_in
from scrapy_prefixwrap.schema.model import Field, Records, Source, nodes_of
from scrapy_prefixwrap.schema.reading import Nesting
from scrapy_prefixwrap.schema.values import IMAGES
from scrapy_prefixwrap.ufre.grammar import Element
from scrapy_prefixwrap.ufre.marks import is_labelled


class OtherLayouts:
    def __init__(self, observed: Observed, nesting: Nesting) -> None:
        self._observed, self._nesting = observed, nesting
        found = candidates(observed)
        self._tables = [table for table in _tables(found) if len(table.nodes) > 1]
        self._columns = {
            (source.node, source.attribute): column.sources
            for column in columns_in(found)
            for source in column.sources
        }

    def of(self, sources: Sequence[Source]) -> list[Source]:
        """Return each source, moved to the other slots of its column."""
        known = {(source.node, source.attribute) for source in sources}
        found = {
            (other.node, other.attribute): source
            for source in reversed(sources)
            if not source.span and source.node in self._observed.trails
            for same in self._inwards(source)
            for other in (
                *self._columns.get((same.node, same.attribute), ()),
                *self._same_marks(same),
            )
        }
        return [
            replace(source, node=node, attribute=attribute)
            for (node, attribute), source in found.items()
            if (node, attribute) not in known
        ]

    def _inwards(self, source: Source) -> Iterator[Source]:
        """Yield *source*, and each only child below it, which has the same text."""
        yield source
        element = self._observed.trails[source.node][-1]
        if element.id == source.node and not source.attribute:
            match element.content:
                case (Element(id=inner),):
                    yield from self._inwards(Source(inner))

    def _same_marks(self, source: Source) -> Iterator[Source]:
        """The slots with the tag and a mark of the source's, in other layouts of its record."""
        trails, matched, lists = self._observed.trails, self._observed.matched, self._nesting.lists
        node, own = source.node, trails[source.node]
        depth = len(trails[lists[node][-1]]) if lists[node] else len(own)
        if len(own) <= depth + 1 or _has_label(own):
            return
        for other, trail in trails.items():
            if (
                lists[other] == lists[node]
                and len(trail) > depth + 1
                and (trail[-1].id == other) == (own[-1].id == node)
                and trail[-1].symbol.tag == own[-1].symbol.tag
                and not set(own[-1].symbol.marks).isdisjoint(trail[-1].symbol.marks)
                and not _has_label(trail)
                and matched[trail[depth].id].keys().isdisjoint(matched[own[depth].id])
            ):
                names = IMAGES if source.attribute in IMAGES else (source.attribute,)
                yield from (Source(other, name) for name in names)

    def parts(self, parts: Sequence[Records]) -> Iterator[Records]:
        """Yield further parts of a flat list: the other places where the sample has its records."""
        around = self._nesting.around
        read = frozenset().union(*(nodes_of(part.fields) for part in parts))
        taken = {node for slot in read for node in around[slot]}
        anchors = {part.nodes[0] for part in parts if self._nesting.is_list(part.nodes[0])}
        columns = [
            (first, self.of([s for f in (first, *rest) if isinstance(f, Field) for s in f.sources]))
            for first, *rest in zip(*(part.fields for part in parts), strict=True)
            if isinstance(first, Field)
        ]
        for table in (table for table in self._tables if not taken.isdisjoint(table.nodes)):
            for node in table.nodes:
                if node not in taken and anchors.isdisjoint(around[node]):
                    fields = tuple(_under(node, *column, self._nesting) for column in columns)
                    if 2 * sum(not field.absent for field in fields) >= len(parts[0].fields):
                        yield Records(parts[0].name, (node,), fields)


def _has_label(trail: Trail) -> bool:
    return any(is_labelled(element.symbol) for element in trail)


def _under(node: int, model: Field, sources: list[Source], nesting: Nesting) -> Field:
    own = tuple(source for source in sources if node in nesting.around[source.node])
    return replace(model, sources=own, absent=not own)


def _tables(entries: Sequence[Candidate]) -> Iterator[Table]:
    for entry in entries:
        if isinstance(entry, Table):
            yield entry
            yield from _tables(entry.entries)
