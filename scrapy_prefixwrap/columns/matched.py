"""One page of a sample: where a value stands on it, and what a source reads there."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import accumulate
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar, cast

from lxml.etree import Comment

from scrapy_prefixwrap.columns.values import Value
from scrapy_prefixwrap.page import Page
from scrapy_prefixwrap.text import MAX_LABEL, typed_key
from scrapy_prefixwrap.ufre.matcher import Binding, Scope
from scrapy_prefixwrap.wrapper.fields import Entry, Records, Source
from scrapy_prefixwrap.wrapper.nesting import PAGE, Open
from scrapy_prefixwrap.wrapper.reading import Reading
from scrapy_prefixwrap.wrapper.values import LINKS, value_of

if TYPE_CHECKING:
    from scrapy_prefixwrap.columns.sample import Sample

_T = TypeVar("_T")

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
            *(source.index, source.carried, source.unit, source.joint),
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

    def __init__(
        self, sample: Sample, number: int, page: Page, name: str, binding: Binding
    ) -> None:
        self.page, self.name, self.binding, self._sample = page, name, binding, sample
        self.number, self.context = number, Context(self, {PAGE: binding.scope})
        self._occurrences: dict[str | float, list[ValueCell]] = {}

    @cached_property
    def reading(self) -> Reading:
        page = self.page
        return _CachedReading(self._sample.nesting, self.binding, page.base_url, response=page.text)

    @cached_property
    def cells(self) -> list[Cell]:
        return list(self._cells(self.context.scopes[PAGE], ()))

    def _cells(self, scope: Scope, rows: tuple[int, ...]) -> Iterator[Cell]:
        rows = (*rows, id(scope))
        for node, tokens in scope.items():
            if node in self._sample.slots:
                for attribute in ("", *self._sample.attributes(node)):
                    if text := value_of(tokens, attribute):
                        yield Cell(node, attribute, text, rows)
            elif node in self._sample.lists:
                for record in tokens:
                    yield from self._cells(record, rows)

    @cached_property
    def _index(self) -> tuple[str, list[int]]:
        """The texts of the cells. `PageIndex` knows no slots, attributes or scripts."""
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
        return self._sample.texts[self.number].labels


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

    def shows(self, value: Value) -> bool:
        """Whether the value stands in this record."""
        own = id(self.scopes[self.reading.nesting.owner[self.anchor]])
        return any(own in cell.rows for cell, _ in self.matched.occurrences(value))
