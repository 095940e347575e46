"""The paper's rich sample (Definitions 1 and 6): what a sample must show to settle its grammar."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from itertools import combinations

from scrapy_prefixwrap.columns.column import Key
from scrapy_prefixwrap.columns.sample import Sample
from scrapy_prefixwrap.ufre.grammar import (
    Element,
    Node,
    Optional,
    Repeat,
    Sequence,
    Slot,
    parts,
    walk,
)
from scrapy_prefixwrap.wrapper.fields import Entry, Field, entries_in


def shortcomings(sample: Sample, fields: tuple[Entry, ...]) -> list[str]:
    """A line for each thing that is lacking. Only fields that items show are asked about."""
    names: dict[int, str] = {}
    lines = []
    for name, entry in entries_in(fields):
        if isinstance(entry, Field) and entry.sources and not entry.furniture:
            names |= {source.node: name for source in entry.sources}
            columns = [sample.whole(s.node, s.attribute) for s in entry.sources]
            seen = [value for column in columns for value in column.values.values()]
            if len(seen) < 2 or (len(set(seen)) < 2 and entry.label):
                lines.append(f"{name} has not shown two values")
    lines += _Check(sample, names).sequence(sample.grammar.content, sample.page_keys, 0)
    return list(dict.fromkeys(lines))


class _Check:
    def __init__(self, sample: Sample, names: dict[int, str]) -> None:
        self._matched = sample.matched
        self._names = names

    def sequence(self, nodes: Sequence, keys: set[Key], depth: int) -> Iterator[str]:
        """*keys* are the pages, or the records, in which the sequence stands."""
        optionals = {}
        for node in nodes:
            if not (name := self._name(node)):
                continue
            present = self._present(node, depth)
            if isinstance(node, Optional):
                optionals[name] = present
                if present == keys or not present:
                    yield f"{name} has not been both there and missing"
            if isinstance(node, Repeat):
                records = self._matched[node.id]
                if len(set(Counter(key[:-1] for key in records).values())) < 2:
                    yield f"the list that has {name} has not shown two lengths"
                yield from self.sequence(node.body, set(records), depth + 1)
            else:
                yield from self.sequence(parts(node), present, depth)
        for (one, some), (other, others) in combinations(optionals.items(), 2):
            if some and others and some.isdisjoint(others):
                yield f"{one} and {other} have not been seen together"

    def _name(self, node: Node) -> str:
        slots = (each for each in walk(node) if isinstance(each, Slot))
        return next((self._names[slot.id] for slot in slots if slot.id in self._names), "")

    def _present(self, node: Node, depth: int) -> set[Key]:
        if isinstance(node, Element | Repeat) or not parts(node):
            return {key[: depth + 1] for key in self._matched[getattr(node, "id", -1)]}
        return set().union(*(self._present(part, depth) for part in parts(node)))
