"""Check examples against their pages, against each other, and against the finished wrapper."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from scrapy_prefixwrap.bind.examples.example import Example
from scrapy_prefixwrap.bind.examples.expected import (
    Expected,
    Target,
    count_values,
    expected_of,
    has_shape,
    is_like,
    shared,
)
from scrapy_prefixwrap.bind.wanted import Wanted, values_at, wanted_in
from scrapy_prefixwrap.columns.matched import MatchedPage
from scrapy_prefixwrap.columns.values import Value
from scrapy_prefixwrap.errors import ExampleError
from scrapy_prefixwrap.islands.document import SourceText, is_markup
from scrapy_prefixwrap.islands.tokens import Tokens
from scrapy_prefixwrap.notes import Note
from scrapy_prefixwrap.wrapper import Extracted

NOT_GIVEN = "is on the page, but no rule gives it as typed"
MAX_ABSENT = 0.2
"""A field with a larger share of its values on no page is computed, not copied."""


@dataclass(eq=False)
class PageExample:
    """One example in the shape that all share. *rejected* has what must not come out, by path."""

    name: str
    matched: MatchedPage
    expected: Expected
    rejected: dict[str, list[Any]] = field(default_factory=dict)

    @classmethod
    def of(cls, example: Example, matched: MatchedPage, fields: dict[str, Wanted]) -> PageExample:
        found = cls(example.name, matched, expected_of(example.item, fields, matched.page.base_url))
        for record in example.reject:
            found._reject(record, fields)
        return found

    def _reject(self, record: Mapping[str, Any], fields: dict[str, Wanted]) -> None:
        """A rejection has the item's shape, or that of a record in one of its lists."""
        base_url = self.matched.page.base_url
        lists = [s for s in wanted_in(fields) if s.fields and has_shape(record, s.fields)]
        if has_shape(record, fields):
            for name, members in expected_of(record, fields, base_url).items():
                self.rejected.setdefault(name, []).extend(members)
        elif not lists:
            raise ExampleError(
                f"{self.name}: the rejected {dict(record)!r:.80} has the shape of neither the item "
                "nor a record in it"
            )
        for wanted in lists:
            self.rejected.setdefault(wanted.path, []).append(
                expected_of(record, wanted.fields, base_url)
            )

    def target(self, name: str) -> Target:
        return Target(self.matched.context, self.expected[name], self.rejected.get(name, ()))

    @cached_property
    def _tokens(self) -> Tokens:
        text = self.matched.page.text
        return Tokens(SourceText(text, is_markup(text)))

    def has(self, value: Value) -> bool:
        """Whether the page has the value, be it only in the source of a script."""
        occurrences = self.matched.occurrences(value)
        cells = sorted(occurrences, key=lambda each: (not each.whole, len(each.cell.text)))
        if value.is_flag or any(whole or value.spans(cell.text) for cell, whole in cells):
            return True
        if self.matched.has_only_in_comment(value):
            return True
        if value.is_number:
            return bool(value.spans(self.matched.page.text))
        return any(next(self._tokens.places(key), None) for key in value.keys)

    def absence(self, path: str, value: Value) -> str:
        nearest = self._tokens.nearest(str(value.typed))
        hint = f"the nearest text is {nearest!r}" if nearest else "no text there is like it"
        return f"{self.name}: {path} {value!r:.80} is not on the page; {hint}"

    def misses(self, extracted: Extracted, fields: dict[str, Wanted]) -> Iterator[Note]:
        """Yield a note for each field that is not read as the example has it."""
        item = extracted.values
        for name, expected in self.expected.items():
            got, count = item.get(name), count_values(expected)
            if shared(expected, got) == count and (expected or got in (None, [])):
                continue
            reason = "its values are read, but in other records"
            if not expected:
                reason = f"it reads {got!r:.60} where the example has nothing"
            for wanted, _, value in _values({name: expected}, fields):
                read = list(values_at(item, wanted.path))
                if not any(map(value.is_read_as, read)):
                    instead = f"it reads {read[0]!r:.60}" if len(read) == 1 else "it is not read"
                    reason = f"for {wanted.path} {value!r:.60} {instead}"
                    break
            warnings = [each.message for each in extracted.warnings if each.is_about(name)]
            reason = "; ".join([reason, *warnings[:1]])
            yield Note(name, "not_given", f"the value of {self.name} {NOT_GIVEN}: {reason}")

    def breaches(self, item: Mapping[str, Any], fields: dict[str, Wanted]) -> Iterator[str]:
        """Yield a message for each rejected record or value that *item* has."""
        for wanted in wanted_in(fields):
            for refused in self.rejected.get(wanted.path, ()):
                for got in values_at(item, wanted.path):
                    if is_like(refused, got) if wanted.fields else refused.is_read_as(got):
                        what = f"the rejected {wanted.path} {got!r:.120}"
                        yield f"{self.name}: nothing tells {what} from the wanted ones"


def _values(
    record: Expected, fields: dict[str, Wanted]
) -> Iterator[tuple[Wanted, Expected, Value]]:
    for name, members in list(record.items()):
        for member in list(members):
            if isinstance(member, Value):
                yield fields[name], record, member
            else:
                yield from _values(member, fields[name].fields)


def check(examples: Sequence[PageExample], fields: dict[str, Wanted]) -> None:
    """Raise `ExampleError` for a value that is not on its page, and for a contradiction."""
    for number, example in enumerate(examples):
        for wanted, _, value in _values(example.expected, fields):
            if not example.has(value):
                raise ExampleError(example.absence(wanted.path, value))
        for other in (each for each in examples[:number] if each.matched is example.matched):
            for name in sorted(example.expected.keys() & other.expected.keys()):
                one, two = (each.expected[name] for each in (other, example))
                if not fields[name].many and [v.keys for v in one] != [v.keys for v in two]:
                    raise ExampleError(
                        f"{other.name} and {example.name} want different values of {name} from "
                        "the same page"
                    )


def sift(examples: Sequence[PageExample], fields: dict[str, Wanted]) -> dict[str, str]:
    """Forget the values that are not on their pages. Returns why fields lost too many, by path."""
    counts: Counter[str] = Counter()
    absent: dict[str, list[tuple[PageExample, Value]]] = {}
    for example in examples:
        for wanted, record, value in _values(example.expected, fields):
            counts[wanted.path] += 1
            if not example.has(value):
                absent.setdefault(wanted.path, []).append((example, value))
                record[wanted.name].remove(value)
                if not record[wanted.name]:
                    del record[wanted.name]
    return {
        path: found[0][0].absence(path, found[0][1])
        for path, found in absent.items()
        if len(found) > MAX_ABSENT * counts[path]
    }


def leave_out(path: str, examples: Sequence[PageExample], fields: dict[str, Wanted]) -> None:
    """Take a field out of the shape and the examples, and with it a list that has no other."""

    def remove(records: list[Expected], fields: dict[str, Wanted]) -> None:
        for name, wanted in list(fields.items()):
            is_list = bool(wanted.fields)
            if is_list:
                remove(
                    [inner for record in records for inner in record.get(name, ())], wanted.fields
                )
            if wanted.path == path or (is_list and not wanted.fields):
                del fields[name]
                for record in records:
                    record.pop(name, None)

    remove([example.expected for example in examples], fields)
