"""The sample under its grammar: where on a page a value stands, and what a source reads there."""

from __future__ import annotations

from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import accumulate, chain, islice
from typing import Any, NamedTuple, TypeVar, cast

from lxml.etree import Comment

from scrapy_prefixwrap.bind.columns import Column, Sources
from scrapy_prefixwrap.bind.place import Places
from scrapy_prefixwrap.bind.resemblance.profiles import Profile
from scrapy_prefixwrap.bind.slots import SlotTree
from scrapy_prefixwrap.bind.surroundings import PageTexts
from scrapy_prefixwrap.bind.values import Value
from scrapy_prefixwrap.page import Page
from scrapy_prefixwrap.page.formats import tree_of
from scrapy_prefixwrap.page.ratings import DRAWN
from scrapy_prefixwrap.page.tokens import TEXT, is_attribute
from scrapy_prefixwrap.page.units import by_unit
from scrapy_prefixwrap.schema.build import build_schema, candidates
from scrapy_prefixwrap.schema.columns import Candidate, Key, Observed
from scrapy_prefixwrap.text import MAX_LABEL, typed_key
from scrapy_prefixwrap.ufre.grammar import Element, Free, Slot, map_slots, pruned, walk
from scrapy_prefixwrap.ufre.matcher import Binding, Scope
from scrapy_prefixwrap.ufre.searching import Searcher
from scrapy_prefixwrap.wrapper.fields import Entry, Records, Source
from scrapy_prefixwrap.wrapper.nesting import PAGE, Open
from scrapy_prefixwrap.wrapper.reading import Reading
from scrapy_prefixwrap.wrapper.values import LINKS, absolute, value_of

_T = TypeVar("_T")

RATING_WORDS = frozenset({"star", "rate", "rating", "score"})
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
        lists = scopes if any(asked[1:2]) else (PAGE, *self.nesting.lists[node])
        identity = node, *asked, *(id(scopes.get(each)) for each in lists)
        if identity not in self.known:
            self.known[identity] = scopes, read()  # kept, so that no other takes their identities
        return cast(_T, self.known[identity][1])


class MatchedPage:
    """One page of the sample, matched in full."""

    def __init__(self, sample: Sample, page: Page, name: str, binding: Binding) -> None:
        self.page, self.name, self._sample = page, name, sample
        self.root = binding.scope[sample.grammar.id]
        self.reading: Reading = _CachedReading(
            sample.nesting, binding, page.base_url, response=page.text
        )
        self.context = Context(self, {PAGE: binding.scope})
        self._occurrences: dict[str | float, list[ValueCell]] = {}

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
                for attribute in ("", *names, *self._sample.drawn_ratings.get(node, ())):
                    if text := value_of(tokens, attribute):
                        yield Cell(node, attribute, text, rows)
            elif node > 0 and self._sample.nesting.is_list(node):
                for record in tokens:
                    yield from self._cells(record, rows)

    @cached_property
    def _index(self) -> tuple[str, list[int]]:
        keys = [typed_key(cell.text) + "\0" for cell in self.cells]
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

    def has_only_in_comment(self, value: Value) -> bool:
        """Whether the value is in mark-up that is sent inside a comment, for a script to show."""
        comments = (each.text or "" for each in self.page.parsed.iter(Comment))
        return not self.occurrences(value) and any("</" in c and value.spans(c) for c in comments)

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
        return self._sample.texts[self._sample.pages.index(self)].labels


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
        lists = (PAGE, *self.reading.nesting.lists[node])
        stand_in = lists[-2] if headed else self.stand_in
        return [Context(self.matched, scopes, node, stand_in) for scopes in found]

    def given_records(self, entry: Records) -> Iterator[Context]:
        """Yield the records that an item has: those that pass the guards and have a value."""
        for node in entry.nodes:
            barred = frozenset(entry.nodes) - self.reading.nesting.around[node]
            for record in self.records(node, entry.headed):
                values = self.reading.record(entry.fields, record.scopes, barred).values()
                passes = all(self.reading.passes(guard, record.scopes) for guard in entry.guards)
                if passes and any(value not in (None, []) for value in values):
                    yield record

    def starts_with(self, text: str) -> bool:
        """Whether this is a record that starts with *text*, which then has no label."""
        scope = self.scopes.get(self.reading.nesting.owner[self.anchor], {}) if self.anchor else {}
        around = self.reading.nesting.around
        own = (
            n
            for n in scope
            if self.anchor in around.get(n, ()) and not self.reading.nesting.is_list(n)
        )
        return next(filter(None, (value_of(scope[n]) for n in own)), "").startswith(text)

    def shows(self, value: Value) -> bool:
        """Whether the value stands in this record."""
        own = id(self.scopes[self.reading.nesting.owner[self.anchor]])
        return any(own in cell.rows for cell, _ in self.matched.occurrences(value))


class Sample(SlotTree):
    """Pages matched against a grammar. Every way of choosing fields starts from one.

    *observed* has the matches, by node. It is given if inference has matched the pages already.
    """

    def __init__(
        self,
        grammar: Element,
        pages: Sequence[Page],
        names: Mapping[str, str] | None = None,
        observed: Observed | None = None,
    ) -> None:
        """*names* are what messages call the pages, by their texts."""
        super().__init__(grammar)
        roots = [tree_of(page, grammar.symbol.tag, grammar.unrepaired) for page in pages]
        self.observed = observed or Observed(grammar, roots)
        self.pages = [
            MatchedPage(
                self, page, (names or {}).get(page.text) or page.name or f"page {n}", binding
            )
            for n, (page, binding) in enumerate(zip(pages, self.observed.bindings, strict=True), 1)
        ]
        self.language = self.observed.language
        self._columns: dict[Sources, Column] = {}
        self.profiles: dict[object, Profile] = {}
        self.main_text: frozenset[int] = frozenset()
        """The slots that have the page's main text, whole or in paragraphs."""

    @cached_property
    def drawn_ratings(self) -> dict[int, list[str]]:
        """For each slot that draws a rating with icons or a bar, the attribute that reads it."""
        named = [node for node in self.slots if not self.words(node).isdisjoint(RATING_WORDS)]
        near = {n for node in named for n in (*self.trail(node)[:2], *self.children.get(node, ()))}
        return {
            node: [name for name in self.observed.attributes(node) if name.startswith(DRAWN)]
            for node in near
            if self.tag(node)
        }

    @cached_property
    def suggested(self) -> tuple[Entry, ...]:
        """The fields that the unaided learner finds in the sample."""
        return build_schema(self.observed, self.drafts)

    @cached_property
    def drafts(self) -> list[Candidate]:
        """The columns and lists that those fields are made of."""
        return candidates(self.observed)

    @cached_property
    def texts(self) -> list[PageTexts]:
        return [PageTexts(each.page) for each in self.pages]

    @cached_property
    def places(self) -> Places:
        return Places(self)

    @cached_property
    def whole_columns(self) -> list[Column]:
        """Every whole text and every attribute, in the order of the page."""
        sources = []
        for node, slot in self.slots.items():
            if next(islice(walk(slot), MAX_INSIDE, None), None) is None:
                sources.append(Source(node))
            if not isinstance(slot, Free):
                sources += [Source(node, name) for name in self.observed.attributes(node)]
        return [column for source in sources if (column := self.column((source,))).values]

    def items(self, entries: tuple[Entry, ...]) -> list[dict[str, Any]]:
        """Return what each page has for some fields."""
        return [each.reading.item(entries) for each in self.pages]

    def column(self, sources: Sources) -> Column:
        """Return all that *sources* give on the sample's pages."""
        if sources not in self._columns:
            values: dict[Key, str] = {}
            for source in sources:
                for at, value in self._values(source).items():
                    values.setdefault(at, value)
            self._columns[sources] = Column(sources, values, self)
        return self._columns[sources]

    def _values(self, source: Source) -> dict[Key, str]:
        if source.separators:
            return self.column((replace(source, separators=()),)).split(source.separators).values
        if source.cut:
            return self.column((replace(source, cut=None),)).part(source.cut).values
        values = self.observed.column(source.node, source.attribute).values
        if source.unit:
            values = {k: part for k, v in values.items() if (part := by_unit(v).get(source.unit))}
        if lists := self.nesting.lists[source.node]:
            values = {(k[0], *chain(*zip(lists, k[1:], strict=True))): v for k, v in values.items()}
        if source.attribute in LINKS:
            return {k: absolute(v, self.pages[k[0]].page.base_url) for k, v in values.items()}
        return values

    def alternatives(self, node: int) -> list[int]:
        """Return the slots that other layouts of a page or a record have in place of this one.

        They have its tag, and one of its classes or its label, and never occur together with it.
        """
        matched, lists, inner = self.observed.matched, self.nesting.lists, node
        while len(only := self.children.get(inner, [])) == 1 and not self.words(inner):
            inner = only[0]
        signs = self.signs(inner)
        # A page has many more slots than a record, so there all of the classes must be the same.
        least = 1 if lists[node] else len(signs)
        peers = (
            n
            for n in self.slots
            if lists[n] == lists[node] and self.search_of(n) == self.search_of(node)
        )
        alike = (n for n in peers if len(signs & self.signs(n)) >= least > 0)
        return [n for n in alike if matched[n].keys().isdisjoint(matched[node])]

    def is_fragment(self, source: Source) -> bool:
        """Whether it is usually all the text of an element, but now and then only a part of it."""
        if (
            source.attribute
            or self.tag(source.node) not in ("", TEXT, "p")
            or self.words(source.node)
        ):
            return False  # A heading, or an element with a class, is a whole of its own.
        own = self.observed.column(source.node).values
        for element in reversed(self.observed.trails[source.node][-3:]):
            around = self.observed.column(element.id).values
            size = len(next(iter(around), ()))
            if (same := sum(around.get(key[:size]) == text for key, text in own.items())) < len(
                own
            ):
                return 2 * same >= len(own)
        return False

    @cached_property
    def label_counts(self) -> Counter[str]:
        return Counter(label for matched in self.pages for label in matched.labels)

    def grammar_for(self, read: frozenset[int]) -> Element:
        """Return the grammar, pruned to the nodes that are *read*.

        Searches have no say in whether a page fits. If nothing else is read, they therefore start
        from the deepest element that serves as well as the root, and a page must have that element.
        """
        grammar = pruned(self.grammar, read)
        if grammar.content or not grammar.searches:
            return grammar
        searches, find = [each.search for each in grammar.searches if each.search], Searcher().find

        def serves(node: int) -> bool:
            starts = ((each.root, each.reading.binding.scope.get(node)) for each in self.pages)
            return isinstance(self.slots[node], Element) and all(
                start is not None
                and all(find(each, start) == find(each, root) for each in searches)
                for root, start in starts
            )

        def moved(slot: Slot) -> Slot:
            if slot.id == path[-1] and isinstance(slot, Element):
                return replace(slot, searches=grammar.searches)
            if slot.id in path and isinstance(slot, Element):
                return replace(slot, content=map_slots(slot.content, moved))
            return slot

        path = [grammar.id]
        while inner := next(filter(serves, self.children.get(path[-1], ())), None):
            path.append(inner)
        root = moved(replace(self.grammar, searches=()))
        assert isinstance(root, Element)
        return pruned(root, read)
