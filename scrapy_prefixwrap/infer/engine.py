"""The paper's Figure 10 on a tree: preprocess and MATCH one set of elements, then descend."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace
from itertools import count
from math import inf
from typing import cast

from scrapy_prefixwrap.infer import segment, squares
from scrapy_prefixwrap.infer.classes import lasting_marks, split_by_marks
from scrapy_prefixwrap.infer.disambiguate import Disambiguator
from scrapy_prefixwrap.infer.documents import Document, document_in
from scrapy_prefixwrap.infer.edges import evident_squares, grouped
from scrapy_prefixwrap.infer.labels import is_bare
from scrapy_prefixwrap.infer.lists import has_long_run, is_list, is_short_list
from scrapy_prefixwrap.infer.occurrences import Occurrences, Row, cut_at, flat, groups_of, is_record
from scrapy_prefixwrap.infer.outliers import without_odd_row
from scrapy_prefixwrap.infer.prose import (
    is_one_text,
    is_prose,
    is_running_text,
    printed_beside_prose,
)
from scrapy_prefixwrap.infer.units import under_icons
from scrapy_prefixwrap.infer.wrapping import (
    is_kind,
    mark_flowing_labels,
    occurrences_under,
    scattered_records,
    wrappers_in,
)
from scrapy_prefixwrap.page.outline import HEADING, TITLE
from scrapy_prefixwrap.page.scripts import ENTRY
from scrapy_prefixwrap.page.tokens import FRAME, TEXT, tag_of
from scrapy_prefixwrap.page.virtual import Tree
from scrapy_prefixwrap.ufre.align import Aligner
from scrapy_prefixwrap.ufre.alphabet import VOID
from scrapy_prefixwrap.ufre.grammar import (
    MAX_DEPTH,
    AnyOrder,
    Choice,
    Element,
    Free,
    Node,
    Optional,
    Repeat,
    Search,
    Sequence,
    Slot,
    Symbol,
    Text,
    map_slots,
)
from scrapy_prefixwrap.ufre.implied import IMPLIED, with_implied
from scrapy_prefixwrap.ufre.marks import ANY_LABEL, UNIT
from scrapy_prefixwrap.ufre.searching import Searcher, search_node
from scrapy_prefixwrap.ufre.unwrapping import tokens_under

MIN_SHARE_WITH_OPTIONAL = 0.7
"""An optional that this share of the rows has is a safer place to cut than any square."""
MAX_NESTING = 12
"""Cuts within cuts among one element's children. What is still tangled then is free text."""
MAX_BRANCHES = 12
"""Layouts in one list, or blocks in one place: the bound on a choice."""


def infer(roots: Iterable[Tree], *, preprocess: bool = True, constants: bool = False) -> Element:
    """The grammar of some pages. Elements that never vary are entered only with *constants*."""
    return Learner(Occurrences(roots), preprocess, constants).grammar()


class Learner:
    def __init__(
        self, sample: Occurrences, preprocess: bool = True, constants: bool = False
    ) -> None:
        self._sample = sample
        self._disambiguator = Disambiguator(sample) if preprocess else None
        self._scattered = scattered_records(sample.roots) if preprocess else {}
        self._constants = constants
        self._ids = count(1)

    def grammar(self) -> Element:
        return self.descend(Element(0, Symbol("html")), self._sample.roots, 0)

    def search(self, search: Search, starts: Iterable[Tree], many: bool) -> Element:
        """The grammar of what a search finds from each of *starts*: one thing, or a list."""
        slot: Slot = Text(next(self._ids), Symbol(TEXT))
        if not search.label:
            slot = Element(slot.id, search.path[-1])
            if many:
                found = (cast(Tree, t) for start in starts for t in Searcher().find(search, start))
                slot = self.descend(slot, [self._sample.occurrence(each, 1) for each in found], 1)
        return search_node(search, slot, many, self._ids)

    def descend(self, element: Element, members: Row, depth: int) -> Element:
        """Learn the content of *element* from its *members* in the sample."""
        if len({member.digest for member in members}) < 2:
            if not members or not (self._constants or len(members) == 1 or _is_small(members)):
                return element
            members = members[:2]
        if self._disambiguator and not self._constants and (document := document_in(members)):
            return self._document(element, document, members, depth)
        element, rows = self._unwrapped(element, members)
        if not any(rows):
            return element
        plain = all(each.tag == TEXT for each in flat(rows))
        if plain or depth + 1 >= MAX_DEPTH or is_one_text(members, len(self._sample.roots)):
            return replace(element, content=(Free(next(self._ids)),))
        symbol = element.scattered
        content = self._scattered_list(rows, symbol) if symbol else self._sequence(rows, 0)
        element = replace(element, content=content)
        filling, sole = _filling(element, rows), _sole(content, rows)

        def learned(slot: Slot) -> Slot:
            if not isinstance(slot, Element):
                return slot
            slot = replace(slot, sole=True) if slot.id in sole else slot
            return self.descend(slot, filling[slot.id], depth + 1)

        return replace(element, content=map_slots(element.content, learned))

    def _document(self, element: Element, document: Document, members: Row, depth: int) -> Element:
        content: list[Node] = [Element(next(self._ids), Symbol(TITLE))] * document.has_title
        element = replace(element, content=tuple(content), document=True, frame=document.frame)
        if document.frame:
            rows = (tokens_under(element, cast(Tree, member.token)) for member in members)
            frames = (cast(Tree, next(t for t in row if tag_of(t) == FRAME)) for row in rows)
            group = [self._sample.occurrence(each, depth + 1) for each in frames]
            content.append(self.descend(Element(next(self._ids), Symbol(FRAME)), group, depth + 1))
        if document.has_text:
            content.append(Optional((Free(next(self._ids)),)))
        if document.has_sections:
            heading = Element(next(self._ids), Symbol(HEADING))
            # Without a slot of its own, a text before the first heading is a section.
            start = heading if document.has_text else Optional((heading,))
            section = start, Optional((Free(next(self._ids)),))
            content.append(Optional((Repeat(next(self._ids), section),)))
        return replace(element, content=tuple(content))

    def _unwrapped(self, element: Element, members: Row) -> tuple[Element, list[Row]]:
        """The members' children, with what stands in mere wrapping taken out of it."""
        rows = [member.children for member in members]
        if not self._disambiguator:
            return element, rows
        implied = IMPLIED.get(element.symbol.tag)
        if implied and any(each.tag == implied for each in flat(rows)):
            return element, self._with_implied(rows, implied)
        if mark_flowing_labels(rows):
            element = replace(element, unwrap=(Symbol("tbody"), Symbol("tr")))
            return element, [flat(each.children for each in row) for row in rows]
        if implied:
            return element, rows
        kinds = [self._scattered[member] for member in members if member in self._scattered]
        if 2 * len(kinds) > len(members):
            element = replace(element, scattered=kinds[0])
        elif unwrap := wrappers_in(rows):
            element = replace(element, unwrap=unwrap)
        else:
            return element, rows
        return element, [occurrences_under(element, member) for member in members]

    def _with_implied(self, rows: list[Row], tag: str) -> list[Row]:
        """If some rows have an element that others leave out, all are given it."""
        filled = []
        for row in rows:
            known = {id(each.token): each for each in row}
            tokens = with_implied([each.token for each in row], tag)
            made = (known.get(id(t)) or self._sample.occurrence(cast(Tree, t), 0) for t in tokens)
            filled.append(list(made))
        return filled

    def _scattered_list(self, rows: list[Row], symbol: Symbol) -> Sequence:
        """One list of all the records, whatever their layouts, and what stands around it."""
        places = [
            [k for k, e in enumerate(row) if is_kind(e, symbol)] or [len(row)] for row in rows
        ]
        records = [[each] for each in flat(rows) if is_kind(each, symbol)]
        kinds = sorted(split_by_marks(records), key=len, reverse=True)
        branches = [self._slot(kind) for kind in kinds[:MAX_BRANCHES]]
        # A layout that the sample lacks is read as the commonest.
        branches[0] = replace(branches[0], symbol=replace(branches[0].symbol, marks=symbol.marks))
        body = (Choice(tuple((each,) for each in branches)),) if kinds[1:] else (branches[0],)
        head = self._sequence([row[: at[0]] for row, at in zip(rows, places, strict=True)], 0)
        tail = self._sequence([row[at[-1] + 1 :] for row, at in zip(rows, places, strict=True)], 0)
        return (*head, Repeat(next(self._ids), body), *tail)

    def _sequence(self, rows: list[Row], nesting: int) -> Sequence:
        filled = [row for row in rows if row]
        if not filled:
            return ()
        body = self._filled(filled, nesting + 1)
        return body if len(filled) == len(rows) else _optional(body)

    def _segments(self, segments: list[list[Row]], nesting: int) -> Sequence:
        return tuple(node for rows in segments for node in self._sequence(rows, nesting))

    def _filled(self, rows: list[Row], nesting: int) -> Sequence:
        if nesting > MAX_NESTING or is_running_text(rows):
            return (Free(next(self._ids)),)
        if self._disambiguator and (icons := under_icons(rows)):
            return (self._any_order(icons, nesting),)
        if self._disambiguator:
            self._disambiguator.refine(rows)
        if all(len(row) == 1 for row in rows) and not rows[0][0].head:
            return self._one_of(flat(rows))
        if self._disambiguator and (segments := segment.at_landmarks(rows)):
            return self._segments(segments, nesting)
        if is_prose(rows):
            segments = segment.at_ends(rows, printed_beside_prose(rows))
            return self._segments(segments, nesting) if segments else (Free(next(self._ids)),)
        if segments := segment.in_order(rows):
            return self._segments(segments, nesting)
        if sections := segment.into_sections(rows):
            return (*self._sequence(sections[0], nesting), self._any_order(sections[1], nesting))
        if all(len(row) == len({each.symbol for each in row}) for row in rows):
            kinds = groups_of(flat(rows)).items()
            return (self._any_order({s: [[e] for e in some] for s, some in kinds}, nesting),)
        if self._disambiguator and (usual := without_odd_row(rows)):
            return self._filled(usual, nesting)
        if self._disambiguator and (segments := segment.at_pivot(rows, MIN_SHARE_WITH_OPTIONAL)):
            return self._segments(segments, nesting)
        return self._match(rows, nesting)

    def _one_of(self, group: Row) -> Sequence:
        branches = tuple((self._slot(some),) for some in groups_of(group).values())
        body = branches[0] if len(branches) == 1 else (Choice(branches),)
        if group[0].tag == ENTRY or (self._disambiguator and is_short_list(group)):
            return (Repeat(next(self._ids), body),)
        return body

    def _slot(self, group: Row) -> Element | Text:
        symbol = group[0].symbol
        if symbol.tag == TEXT:
            return Text(next(self._ids), symbol)
        if self._disambiguator:
            shapes = {tuple([child.tag for child in each.children]) for each in group}
            holds = tuple(sorted(frozenset.intersection(*map(frozenset, shapes))))
            symbol = replace(symbol, marks=lasting_marks(group), holds=holds)
        return Element(next(self._ids), symbol)

    def _any_order(self, sections: dict[Symbol, list[Row]], nesting: int) -> AnyOrder:
        branches: list[Sequence] = []
        strays: dict[Symbol, None] = {}
        for symbol, runs in sections.items():
            heads, rest = [run[0] for run in runs], [run[1:] for run in runs]
            head = self._slot(heads)
            if ANY_LABEL in symbol.tests:
                value = (Optional((Free(next(self._ids)),)),) if any(rest) else ()
                branches.append((Repeat(next(self._ids), (head, *value)),))
                continue
            branches.append((head, *self._sequence(rest, nesting)))
            if heads[0].head and is_bare(heads[0]):
                strays[replace(symbol, tests=(ANY_LABEL,))] = None
        for symbol in (symbol for symbol in strays if symbol not in sections):
            kind = Text if symbol.tag == TEXT else Element
            branches.append((kind(next(self._ids), symbol), Free(next(self._ids), stray=True)))
        return AnyOrder(tuple(branches))

    def _match(self, rows: list[Row], nesting: int) -> Sequence:
        """Rows in which every symbol is tangled with the others."""
        kinds = groups_of(flat(rows))
        numbers = {symbol: number for number, symbol in enumerate(kinds)}
        spelled = [tuple(numbers[each.symbol] for each in row) for row in rows]
        words = Counter(spelled)
        void = frozenset(n for s, n in numbers.items() if not any(e.texts for e in kinds[s]))
        if len(void) == len(numbers):
            void = frozenset(n for symbol, n in numbers.items() if symbol.tag in VOID)
        if len(void) == len(numbers):  # nothing but breaks
            return (Repeat(next(self._ids), self._one_of(flat(rows))),)
        if edges := evident_squares(rows):
            return self._list(rows, edges, nesting)
        best, plain = squares.best_squares(words, void), squares.length_of(words)
        layouts = [found for s, found in kinds.items() if numbers[s] not in void]
        if 1 < len(layouts) <= MAX_BRANCHES and TEXT not in {s.tag for s in kinds}:
            favour = 2 if all(map(is_record, layouts)) else 1
            if squares.length_as_choice(words) / favour < min(best.cost, plain):
                return (Repeat(next(self._ids), self._one_of(flat(rows))),)
        if best.cost < inf and (best.cost < plain or len(numbers) == 1):
            edges = grouped(rows, [best.edges[word] for word in spelled])
            if plain == inf or has_long_run(rows) or is_list(cut_at(rows, edges)):
                return self._list(rows, edges, nesting)
        if self._disambiguator and (segments := segment.at_pivot(rows, 0)):
            return self._segments(segments, nesting)
        if (columns := squares.align(words)) is None:
            return (Free(next(self._ids)),)
        return self._columns(rows, spelled, columns)

    def _list(self, rows: list[Row], edges: list[list[int]], nesting: int) -> Sequence:
        cut = cut_at(rows, edges)
        head = self._sequence([row[: at[0]] for row, at in zip(rows, edges, strict=True)], nesting)
        body = self._sequence(flat(cut), nesting)
        repeat = body if _is_one(body, Repeat) else (Repeat(next(self._ids), body),)
        tail = self._sequence([row[at[-1] :] for row, at in zip(rows, edges, strict=True)], nesting)
        return (*head, *(repeat if all(cut) else _optional(repeat)), *tail)

    def _columns(
        self, rows: list[Row], spelled: list[squares.Word], columns: list[dict[squares.Word, int]]
    ) -> Sequence:
        """Each column as a slot. Neighbours that come and go together are one optional."""
        runs: list[tuple[set[squares.Word], list[Node]]] = []
        for column in columns:
            group = [r[column[w]] for r, w in zip(rows, spelled, strict=True) if w in column]
            if not runs or runs[-1][0] != set(column):
                runs.append((set(column), []))
            runs[-1][1].append(self._slot(group))
        every = set(spelled)
        return tuple(
            node
            for words, slots in runs
            for node in (slots if words == every else _optional(tuple(slots)))
        )


def _filling(element: Element, rows: list[Row]) -> dict[int, Row]:
    """The matcher decides who fills each slot, so that learning and extraction cannot disagree."""
    slots = [node for node in element.content if isinstance(node, Element | Text)]
    if {len(row) for row in rows} == {len(slots)} == {len(element.content)}:  # it has no choice
        return {slot.id: [row[index] for row in rows] for index, slot in enumerate(slots)}
    aligner = Aligner(element)
    filling: dict[int, Row] = defaultdict(list)
    for row in rows:
        for step in aligner.align([each.token for each in row]).steps:
            filling[step.slot.id].append(row[step.start])
    return filling


def _sole(content: Sequence, rows: list[Row]) -> set[int]:
    """The slots beside free text whose marks no row has twice. It could hide a second one."""
    nodes = [n for node in content for n in (node.body if isinstance(node, Optional) else [node])]
    if not any(isinstance(node, Free) for node in nodes):
        return set()
    return {
        node.id
        for node in nodes
        if isinstance(node, Element) and node.symbol.marks
        if all(sum(is_kind(each, node.symbol) for each in row) < 2 for row in rows)
    }


def _optional(body: Sequence) -> Sequence:
    if len(body) > 1 and all(map(_is_chip, body)):  # Each is known without the others.
        return tuple(node for each in body for node in _optional((each,)))
    return body if _is_one(body, Optional) or _is_one(body, AnyOrder) else (Optional(body),)


def _is_chip(node: Node) -> bool:
    """Whether a node is one element that a unit or an icon's class tells from similar ones."""
    slot = node.body[0] if isinstance(node, Optional) and len(node.body) == 1 else node
    tests = slot.symbol.tests if isinstance(slot, Element) else ()
    return any(test.startswith((UNIT, "has:.")) for test in tests)


def _is_one(body: Sequence, kind: type) -> bool:
    return len(body) == 1 and isinstance(body[0], kind)


def _is_small(members: Row) -> bool:
    """A constant of a word or two may be a label, or a value that the sample shows only once."""
    return 0 < members[0].texts <= 3 or members[0].tag in ("tr", "thead")
