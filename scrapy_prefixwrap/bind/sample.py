"""The sample under its grammar: where on a page a value stands, and what a source reads there."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import accumulate, chain, islice
from typing import Any, NamedTuple, TypeVar, cast

from scrapy_prefixwrap.bind.columns import SampleColumn, Sources
from scrapy_prefixwrap.bind.layouts import OtherLayouts
from scrapy_prefixwrap.bind.values import Value, key
from scrapy_prefixwrap.page import Page
from scrapy_prefixwrap.page.formats import tree_of
from scrapy_prefixwrap.page.text import COLONS, MAX_LABEL, label_of
from scrapy_prefixwrap.page.tokens import is_attribute
from scrapy_prefixwrap.schema.build import build_schema
from scrapy_prefixwrap.schema.columns import Key, Observed, is_leaf
from scrapy_prefixwrap.schema.model import Entry, Source
from scrapy_prefixwrap.schema.reading import PAGE, Layout, Open, Reading
from scrapy_prefixwrap.schema.values import LINKS, absolute, value_of
from scrapy_prefixwrap.schema.words import terms
from scrapy_prefixwrap.ufre.grammar import Element, Free, Repeat, Slot, parts, walk
from scrapy_prefixwrap.ufre.matcher import Matcher, Scope

_T = TypeVar("_T")

MAX_TWIN_HEIGHT = 3
"""Levels up to the element that two slots of one kind have in common."""
MAX_INSIDE = 60
"""An element with more grammar nodes inside is a part of the page, and its text is no field."""
MAX_OCCURRENCES = 3000
"""Places of one value that are looked at. A digit or a letter is in nearly every text."""


class Cell(NamedTuple):
    """A text that a page has at a slot."""

    node: int
    attribute: str
    text: str
    rows: tuple[int, ...]
    """The identities of the page's scope and of the records' scopes around it."""


class ValueCell(NamedTuple):
    cell: Cell
    whole: bool


@dataclass
class _CachedReading(Reading):
    """A reading that remembers its texts, since many candidates only cut them differently."""

    known: dict[tuple[object, ...], tuple[Open, Any]] = field(default_factory=dict)

    def texts(self, source: Source, scopes: Open) -> list[str | None]:
        asked = (
            *(source.attribute, source.span, source.label),
            *(source.index, source.carried, source.unit),
        )
        return self._once(source.node, asked, scopes, partial(super().texts, source, scopes))

    def label(self, node: int, scopes: Open) -> str:
        return self._once(node, (), scopes, partial(super().label, node, scopes))

    def _once(self, node: int, asked: tuple[Any, ...], scopes: Open, read: Callable[[], _T]) -> _T:
        # Only the records around a slot bear on it, unless its span holds an open one.
        lists = scopes if any(asked[1:2]) else (PAGE, *self.layout.lists[node])
        identity = node, *asked, *(id(scopes.get(each)) for each in lists)
        if identity not in self.known:
            self.known[identity] = scopes, read()  # kept, so that no other takes their identities
        return cast(_T, self.known[identity][1])


class MatchedPage:
    """One page of the sample, matched in full."""

    def __init__(self, sample: MatchedSample, page: Page, name: str) -> None:
        self.page, self.name, self._sample = page, name, sample
        self.root = tree_of(page, sample.grammar.symbol.tag)
        self._occurrences: dict[str | float, list[ValueCell]] = {}

    @cached_property
    def reading(self) -> Reading:
        binding, page = self._sample.matcher.match(self.root), self.page
        return _CachedReading(self._sample.layout, binding, page.base_url, response=page.text)

    @cached_property
    def context(self) -> Context:
        return Context(self, {PAGE: self.reading.binding.scope})

    @cached_property
    def cells(self) -> list[Cell]:
        return list(self._cells(self.context.scopes[PAGE], ()))

    def _cells(self, scope: Scope, rows: tuple[int, ...]) -> Iterator[Cell]:
        rows = (*rows, id(scope))
        for node, tokens in scope.items():
            if node in self._sample.slots:
                names = (
                    []
                    if isinstance(tokens, str | list)
                    else filter(is_attribute, dict(tokens.items()))
                )
                for attribute in ("", *names):
                    if text := value_of(tokens, attribute):
                        yield Cell(node, attribute, text, rows)
            elif node > 0 and self._sample.layout.is_list(node):
                for record in tokens:
                    yield from self._cells(record, rows)

    @cached_property
    def _index(self) -> tuple[str, list[int]]:
        keys = [key(cell.text) + "\0" for cell in self.cells]
        return "".join(keys), [0, *accumulate(map(len, keys))]

    def occurrences(self, value: Value) -> list[ValueCell]:
        """Return the cells that are the value, and those that may contain it."""
        if value.typed not in self._occurrences:
            found = dict.fromkeys(n for clue in value.clues for n in self._having(clue))
            occurrences = (self._occurrence(value, self.cells[number]) for number in found)
            self._occurrences[value.typed] = [
                occurrence for occurrence in occurrences if occurrence
            ]
        return self._occurrences[value.typed]

    def _having(self, clue: str) -> Iterator[int]:
        (text, starts), number = self._index, -1
        for _ in range(MAX_OCCURRENCES):
            if (at := text.find(clue, starts[number + 1])) < 0:
                return
            number = bisect_right(starts, at) - 1
            yield number

    def _occurrence(self, value: Value, cell: Cell) -> ValueCell | None:
        if len(cell.text) <= value.longest and value.equals(cell.text, cell.attribute in LINKS):
            return ValueCell(cell, True)
        is_in = (
            value.spans(cell.text) if len(cell.text) <= MAX_LABEL else value.may_be_in(cell.text)
        )
        return ValueCell(cell, False) if is_in else None

    @cached_property
    def labels(self) -> dict[str, bool]:
        """The page's short texts as labels, and whether their mark-up says that they are."""
        labels: dict[str, bool] = defaultdict(bool)
        styled: Counter[str] = Counter()  # A filter's chip has such a class, and a value's text.
        for element in self.page.root.iter("*"):
            for text, is_own in ((element.text, True), (element.tail, False)):
                if text and 1 < len(text := text.strip()) <= MAX_LABEL:
                    label = label_of(text)
                    is_named = is_own and element.tag in ("th", "dt", "label")
                    labels[label] |= is_named or text.endswith(COLONS)
                    styled[label] += 1 if is_own and "label" in element.get("class", "") else -1
        return {label: marked or styled[label] >= 0 for label, marked in labels.items() if label}


@dataclass(frozen=True, eq=False)
class Context:
    """A page, or one record of it: the place from which fields are read."""

    matched: MatchedPage
    scopes: Open
    anchor: int = 0
    """The node that gives the record."""
    stand_in: int = 0
    """The list whose scope here is a copy, cut down to one heading's rows."""

    @property
    def reading(self) -> Reading:
        return self.matched.reading

    def read(self, entry: Entry) -> Any:
        """Return the value that an item would have here for *entry*."""
        return self.reading.record((entry,), self.scopes)[entry.name]

    def texts(self, source: Source) -> list[str]:
        return [text for text in self.reading.texts(source, self.scopes) if text]

    def labels(self, node: int) -> list[str]:
        """Return the label before each match of a slot."""
        reading = self.reading
        found = reading.scopes(node, self.scopes)
        return [reading.label(node, inner) for inner, scope in found if node in scope]

    def records(self, node: int, headed: bool = False) -> list[Context]:
        found = self.reading.occurrences(node, self.scopes, headed)
        lists = (PAGE, *self.reading.layout.lists[node])
        stand_in = lists[-2] if headed else self.stand_in
        return [Context(self.matched, scopes, node, stand_in) for scopes in found]


class MatchedSample:
    """Pages under their grammar. *names* are what messages call the pages, by their texts."""

    def __init__(
        self, grammar: Element, pages: Sequence[Page], names: Mapping[str, str] | None = None
    ) -> None:
        self.grammar = grammar
        self.layout = layout = Layout(grammar)
        slots = [node for node in walk(grammar) if isinstance(node, Slot)]
        # A text that is an element's whole content is read from the element, without entering.
        idle = {p.id for n in slots[1:] if is_leaf(n) for p in parts(n) if isinstance(p, Free)}
        idle |= {node.id for node in slots if isinstance(node, Free) and node.stray}
        searches = [node for node in slots if isinstance(node, Element) and node.search]
        idle.update(node.id for node in searches)
        self._found_by = {
            node.id: each.id
            for each in searches
            for node in walk(each)
            if isinstance(node, Slot | Repeat)
        }
        self.slots = {node.id: node for node in slots if node.id not in idle | {grammar.id}}
        self.parents = {
            node: max(
                layout.around[node] - {node, *layout.lists[node]}, key=layout.rank.__getitem__
            )
            for node in self.slots
        }
        self.children: dict[int, list[int]] = defaultdict(list)
        for node, parent in self.parents.items():
            self.children[parent].append(node)
        self.matcher = Matcher(grammar, frozenset(self.slots), places=True)
        self.pages = [MatchedPage(self, page, (names or {}).get(page.text, "")) for page in pages]
        self._columns: dict[Sources, SampleColumn] = {}

    @classmethod
    def of(cls, observed: Observed, pages: Sequence[Page]) -> MatchedSample:
        """Return the sample of *pages* that are *observed* already."""
        sample = cls(observed.grammar, pages)
        sample.observed = observed
        return sample

    @cached_property
    def observed(self) -> Observed:
        return Observed(self.grammar, [each.root for each in self.pages])

    @cached_property
    def suggested(self) -> tuple[Entry, ...]:
        """The fields that the unaided learner finds in the sample."""
        return build_schema(self.observed)

    @cached_property
    def whole_columns(self) -> list[SampleColumn]:
        """Every whole text and every attribute, in the order of the page."""
        sources = []
        for node, slot in self.slots.items():
            if next(islice(walk(slot), MAX_INSIDE, None), None) is None:
                sources.append(Source(node))
            if not isinstance(slot, Free):
                sources += [Source(node, name) for name in self.observed.attributes(node)]
        return [column for source in sources if (column := self.column((source,))).values]

    def column(self, sources: Sources) -> SampleColumn:
        """Return all that *sources* give on the sample's pages."""
        if sources not in self._columns:
            values: dict[Key, str] = {}
            for source in sources:
                for at, value in self._values(source).items():
                    values.setdefault(at, value)
            self._columns[sources] = SampleColumn(sources, values)
        return self._columns[sources]

    def _values(self, source: Source) -> dict[Key, str]:
        if source.separators:
            return self.column((replace(source, separators=()),)).split(source.separators).values
        if source.cut:
            return self.column((replace(source, cut=None),)).part(source.cut).values
        values = self.observed.column(source.node, source.attribute).values
        if lists := self.layout.lists[source.node]:
            values = {(k[0], *chain(*zip(lists, k[1:], strict=True))): v for k, v in values.items()}
        if source.attribute in LINKS:
            return {k: absolute(v, self.pages[k[0]].page.base_url) for k, v in values.items()}
        return values

    def has(self, nodes: Sequence[int]) -> bool:
        """Whether there are some *nodes*, and all of them are this grammar's."""
        return bool(nodes) and all(node in self.layout.rank for node in nodes)

    def in_order(self, sources: Iterable[Source]) -> Sources:
        """Return *sources* in the order of the page."""
        return tuple(sorted(sources, key=lambda source: self.layout.rank[source.node]))

    def search_of(self, node: int) -> int | None:
        """Return the id of the innermost search that *node* is found by, if there is one."""
        return self._found_by.get(node)

    def tag(self, node: int) -> str:
        slot = self.slots.get(node)
        return "" if slot is None or isinstance(slot, Free) else slot.symbol.tag

    def trail(self, node: int) -> list[int]:
        """Return the slot and the elements around it, innermost first."""
        trail = []
        while node in self.slots:
            trail.append(node)
            node = self.parents[node]
        return trail

    def is_composite(self, node: int) -> bool:
        """Whether the slot's text is made of those of several others."""
        children = self.children.get(node, ())
        return len(children) > 1 or any(
            self.is_composite(child) or self.layout.lists[child] != self.layout.lists[node]
            for child in children
        )

    def common_slot(self, nodes: frozenset[int]) -> int | None:
        """Return the innermost slot that is or holds all of *nodes*."""
        common = set(self.slots).intersection(*(self.layout.around[node] for node in nodes))
        return max(common, key=self.layout.rank.__getitem__) if nodes and common else None

    def recurs(self, nodes: frozenset[int]) -> bool:
        """Whether the element around these slots holds another like it, with slots like them."""
        around, common_slot = self.layout.around, self.common_slot(nodes)
        if common_slot is None or common_slot in nodes or not self.layout.lists[common_slot]:
            return False
        inside = [
            node for node in self.slots if common_slot in around[node] and node != common_slot
        ]
        return any(
            {self._look(n) for n in inside if inner in around[n] and n not in nodes}
            >= {self._look(n) for n in nodes}
            for inner in inside
            if self._look(inner) == self._look(common_slot)
        )

    def _look(self, node: int) -> object:
        slot = self.slots.get(node)
        return None if slot is None or isinstance(slot, Free) else slot.symbol[:2]

    def twins(self, node: int) -> list[int]:
        """The slots with the tag of *node* among its siblings or, failing those, its cousins."""
        trail = self.trail(node)
        for height in range(1, min(len(trail), MAX_TWIN_HEIGHT) + 1):
            found = [self.parents[trail[height - 1]]]
            for tag in map(self.tag, reversed(trail[:height])):
                found = [n for k in found for n in self.children.get(k, ()) if self.tag(n) == tag]
            if len(found) > 1:
                return found
        return [node]

    def words(self, node: int) -> frozenset[str]:
        """Return the words in a slot's classes, id and label."""
        slot = self.slots[node]
        symbol = () if isinstance(slot, Free) else (*slot.symbol.marks, *slot.symbol.tests)
        return terms(" ".join(re.sub(r"^\w+:|^\[[\w-]+=", "", each) for each in symbol))

    @cached_property
    def other_layouts(self) -> OtherLayouts:
        plain = replace(self.grammar, searches=())
        return OtherLayouts(Observed(plain, [each.root for each in self.pages]), self.layout)

    @cached_property
    def label_counts(self) -> Counter[str]:
        return Counter(label for matched in self.pages for label in matched.labels)
