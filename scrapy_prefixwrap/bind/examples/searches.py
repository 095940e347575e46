"""Propose searches that find the examples' values by class or by label, wherever a page has them.

A grammar describes all of a page, so one unforeseen element can cost every value near it. A search
(see `ufre.grammar.Search`) describes only the way to the values. The proposed ones are added to the
grammar, and then compete with its slots as candidates like any other.

The examples show which elements are meant, so these may be paths that `columns.searches` and
`by_name.searches` could not tell from thousands of others.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import count, islice
from typing import Any, TypeAlias, cast

from lxml.etree import _Element

from scrapy_prefixwrap.bind.examples.expected import Target, spelled_in
from scrapy_prefixwrap.bind.pairing import paired
from scrapy_prefixwrap.bind.renumbering import renumbered
from scrapy_prefixwrap.bind.wanted import Wanted
from scrapy_prefixwrap.columns.matched import Context
from scrapy_prefixwrap.columns.sequences import spread
from scrapy_prefixwrap.columns.values import Value
from scrapy_prefixwrap.infer import infer
from scrapy_prefixwrap.page.labels import labelled_values
from scrapy_prefixwrap.page.text import text_of
from scrapy_prefixwrap.page.tokens import HIDDEN, TEXT, children
from scrapy_prefixwrap.page.virtual import Tree
from scrapy_prefixwrap.ufre.grammar import (
    Choice,
    Element,
    Free,
    Repeat,
    Search,
    Slot,
    Symbol,
    Text,
    map_slots,
    own_nodes,
    walk,
)
from scrapy_prefixwrap.ufre.searching import Searcher, search_node, steps_to

Labelled: TypeAlias = Sequence[tuple[_Element, list[Any]]]
"""Some pages or records, each with the values or the records that are expected in it."""

MAX_LABELLED, MAX_OTHERS = 6, 40
"""Pages or records that a search is tried on, with an example and without."""
MAX_SEEDS, MAX_HOLDERS = 3, 4
"""Expected values that propose searches, and the elements of each that do."""
MAX_MEMBERS = 12
"""Values or records of one list that a search is checked against."""
MAX_HEIGHT = 3
"""Elements above a value that may be searched for in its place, or as the first of two steps."""
MAX_MARKS = 3
"""Classes of one element that are tried."""
MAX_KEPT = 2
"""The best searches that are kept for one field."""
MAX_TEXT_TO_BEST = 4
"""A search that finds this many times as much text as the best one is not kept."""
MIN_FOUND = 0.6
"""A search must find this share of the expected values."""
MAX_LEARNED = 60
"""Found elements from which the grammar of their inside is learned."""

MAX_TAGS = 12
"""The commonest tags among an element's children that get a slot each."""
MAX_WORD = 12
"""Characters. A longer value is not met by chance inside other words."""

_NUMBERED = re.compile(r"\d{3}")


def with_searches_in_records(
    grammar: Element,
    first_id: int,
    wanted: Wanted,
    targets: Sequence[Target],
    records: Collection[Context],
) -> Element:
    """Return *grammar* with searches for one field that start from its records' elements."""
    proposer, typed = SearchProposer(first_id), {each.context: each.expected for each in targets}
    anchors = {each.anchor for each in typed}
    starts = {
        each.id
        for node in walk(grammar)
        if isinstance(node, Slot | Repeat) and node.id in anchors
        for each in ([node] if isinstance(node, Element) else own_nodes(node))
        if isinstance(each, Element)
    }

    def extended(slot: Any) -> Any:
        if not isinstance(slot, Element):
            return slot
        searches = tuple(map(extended, slot.searches))
        if slot.id in starts:
            found = {
                r: r.scopes.get(r.reading.nesting.owner[slot.id], {}).get(slot.id) for r in records
            }
            elements = {r: each for r, each in found.items() if isinstance(each, _Element)}
            labelled = [(e, {wanted.name: typed[r]}) for r, e in elements.items() if r in typed]
            others = [each for r, each in elements.items() if r not in typed]
            searches += proposer.searches({wanted.name: wanted}, labelled, others)
        return replace(slot, content=map_slots(slot.content, extended), searches=searches)

    return cast(Element, extended(grammar))


class SearchProposer:
    def __init__(self, first_id: int) -> None:
        self._ids = count(first_id)
        self._text = cache(text_of)
        self._find = cache(Searcher().find)
        self._holds = cache(self._has_value)

    def searches(
        self,
        fields: Mapping[str, Wanted],
        examples: Sequence[tuple[_Element, Mapping[str, list[Any]]]],
        others: Sequence[_Element],
    ) -> tuple[Element, ...]:
        """Return the searches that start from pages, or from records, like these."""
        others = spread(others, MAX_OTHERS)
        found: dict[object, Element] = {}
        for name, wanted in fields.items():
            labelled = [(start, typed[name]) for start, typed in examples if name in typed]
            labelled = spread(labelled, MAX_LABELLED)
            for search in self._best(wanted, labelled, others):
                identity = search, wanted.name if wanted.fields else ""
                if identity not in found:
                    found[identity] = self._node(search, wanted, labelled, others)
        return tuple(found.values())

    def _best(self, wanted: Wanted, labelled: Labelled, others: Sequence[_Element]) -> list[Search]:
        seeds = spread(
            [(start, each) for start, members in labelled for each in members], MAX_SEEDS
        )
        proposed = dict.fromkeys(s for seed in seeds for s in self._proposed(wanted, *seed))
        checked = {search: self._check(search, wanted, labelled) for search in proposed}
        best = max(checked.values(), default=(0.0,))
        # Of those that do equally well on the examples, the one that most other pages have wins.
        ranks = {
            search: (sum(bool(self._find(search, each)) for each in others), -len(search.path))
            for search, result in checked.items()
            if result[0] >= MIN_FOUND
            and result[0] == best[0]
            and result[-1] >= MAX_TEXT_TO_BEST * best[-1]
        }
        ranked = sorted(ranks, key=lambda each: (checked[each], is_specific(each), ranks[each]))
        if wanted.fields:  # Records that other pages have at other depths, as replies, count too.
            counts = {
                s: is_specific(s) * sum(len(self._find(s, each)) for each in others) for s in ranks
            }
            ranked.sort(
                key=lambda each: (checked[each][:3], checked[each][2] == 0 and counts[each])
            )
        starts = [*(start for start, _ in labelled), *others]
        distinct = {tuple(tuple(self._find(s, each)) for each in starts): s for s in ranked}
        return sorted(distinct.values(), key=ranked.index)[::-1][: 1 if wanted.fields else MAX_KEPT]

    def _proposed(self, wanted: Wanted, start: _Element, member: Any) -> Iterator[Search]:
        """Yield searches for the elements that hold one value, or all those of one record."""
        values = list(islice(spelled_in([member]), MAX_MEMBERS))
        holders = islice(self._innermost(start, values), MAX_HOLDERS) if values else ()
        for holder in holders:
            chain = [holder, *holder.iterancestors()]
            chain = [
                each for each in chain[: chain.index(start)] if each.tag not in ("head", "body")
            ]
            for height, element in enumerate(chain[:MAX_HEIGHT]):
                marked = [each for each in chain[height + 1 :] if _steps(each)[:-1]][:MAX_HEIGHT]
                firsts = [step for each in marked for step in _steps(each)[:-1]]
                firsts += [Symbol(each.tag) for each in chain[height + 1 : height + 2]]
                for last in _steps(element):
                    yield Search((last,))
                    yield from (Search((first, last)) for first in firsts)
        if not (wanted.many or wanted.is_flag or start.getparent() is not None):
            labelled = labelled_values(start).items()
            yield from (Search(label=label) for label, texts in labelled if member.spans(texts[0]))

    def _innermost(self, start: _Element, values: Sequence[Value]) -> Iterator[_Element]:
        """Yield the smallest elements inside *start* that have all of the values that it has."""
        values = [value for value in values if self._holds(start, value)]
        found, pending = [], [start] if values else []
        while pending:
            element = pending.pop()
            inside = [
                child
                for child in element
                if child.tag not in HIDDEN and all(self._holds(child, value) for value in values)
            ]
            pending += reversed(inside)
            if not inside and element is not start:
                found.append(element)
        return iter(sorted(found, key=lambda each: len(self._text(each))))

    def _has_value(self, element: _Element | str, value: Value) -> bool:
        text = element if isinstance(element, str) else self._text(element)
        # A short value may be part of another word. A long one only runs into its neighbour's text.
        is_long = len(value.text) > MAX_WORD or len(text) > value.longest
        return value.may_be_in(text) and (is_long or bool(value.spans(text)))

    def _paired(self, found: Sequence[Any], members: Sequence[Any]) -> dict[Any, Any]:
        """Give each expected value or record the element that shows most of it."""
        counts = {}
        for number, member in enumerate(members[:MAX_MEMBERS]):
            values = list(islice(spelled_in([member]), MAX_MEMBERS))
            for at, element in enumerate(found[: 4 * MAX_MEMBERS]):
                if (
                    2 * (count := sum(self._holds(element, each) for each in values))
                    >= len(values)
                    > 0
                ):
                    counts[at, number] = count
        return {found[at]: members[number] for at, number in paired(counts).items()}

    def _check(self, search: Search, wanted: Wanted, labelled: Labelled) -> tuple[float, ...]:
        """Rank a search by the values that it finds, those found alone, and how little else."""
        right = whole = expected = excess = length = 0
        for start, members in labelled:
            found = self._find(search, start)
            found = found if wanted.many else found[:1]
            pairs = self._paired(found, members)
            for element, member in pairs.items():
                values = list(islice(spelled_in([member]), MAX_MEMBERS))
                right += sum(self._holds(element, value) for value in values)
                whole += not wanted.fields and member.equals(self._text(element))
                length += len(self._text(element))
            expected += sum(
                min(len(list(spelled_in([m]))), MAX_MEMBERS) for m in members[:MAX_MEMBERS]
            )
            excess += max(len(found) - len(members), 0)
        return right / (expected or 1), whole, -excess, -length

    def _node(
        self, search: Search, wanted: Wanted, labelled: Labelled, others: Sequence[_Element]
    ) -> Element:
        """Return the search as a node of the grammar, with the grammar of what it finds."""
        slot: Slot = Text(next(self._ids), Symbol(TEXT))
        if search.path:
            pairs = [
                pair
                for start, members in labelled
                for pair in self._paired(self._find(search, start), members).items()
            ]
            rest: list[Any] = [each for start in others for each in self._find(search, start)]
            slot = Element(slot.id, search.path[-1])
            if wanted.fields or not all(value.equals(self._text(each)) for each, value in pairs):
                roots = [*(each for each, _ in pairs), *spread(rest, MAX_LEARNED)]
                slot = self._learned(slot.symbol, roots)
                if any(isinstance(each, Free) and not each.stray for each in own_nodes(slot)):
                    slot = self._by_tags(slot, roots)
            if wanted.fields:
                slot = replace(slot, searches=self.searches(wanted.fields, pairs, rest))
        return search_node(search, slot, True, self._ids)

    def _learned(self, symbol: Symbol, roots: Sequence[Tree]) -> Element:
        grammar = infer(spread(roots, 2 * MAX_LEARNED), constants=True)
        return replace(renumbered(grammar, cache(lambda _: next(self._ids))), symbol=symbol)

    def _by_tags(self, slot: Element, roots: Sequence[Tree]) -> Element:
        """Read children that have no regular order as one list, with a slot for each tag."""
        groups = defaultdict(list)
        for child in (child for root in roots for child in children(root)):
            if not isinstance(child, str):
                groups[child.tag].append(child)
        tags = sorted(groups, key=lambda tag: -len(groups[tag]))[:MAX_TAGS]
        slots: list[Slot] = [self._learned(Symbol(tag), groups[tag]) for tag in tags]
        branches = tuple((each,) for each in (*slots, Text(next(self._ids), Symbol(TEXT))))
        content = (Repeat(next(self._ids), (Choice(branches),)),)
        return Element(slot.id, slot.symbol, content) if slots else slot


def is_specific(search: Search) -> bool:
    """Whether a search goes by a label or a class, and not only by a tag."""
    return bool(search.label or search.path[-1].marks)


def _steps(element: _Element) -> list[Symbol]:
    """Return the ways to ask for an element: by each of its marks, and lastly by its tag alone."""
    marked = [step for step in steps_to(element) if not _NUMBERED.search(step.marks[0])]
    return [*marked[:MAX_MARKS], Symbol(element.tag)]
