"""Examples, checked against their pages and against each other."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from scrapy_prefixwrap.errors import ExampleError
from scrapy_prefixwrap.islands.document import Document, is_markup
from scrapy_prefixwrap.islands.tokens import Tokens
from scrapy_prefixwrap.schema.examples import Example
from scrapy_prefixwrap.teach.sample import Sheet
from scrapy_prefixwrap.teach.shape import Shape, Wanted, has_shape, is_like, shapes_in, wanted_of
from scrapy_prefixwrap.teach.values import Value
from scrapy_prefixwrap.teach.witness import Case

MAX_ABSENT = 0.2
"""A field with a larger share of its values on no page is computed, not copied."""


@dataclass(eq=False)
class Lesson:
    """One example in the shape that all share. *rejected* has what must not come out, by path."""

    name: str
    sheet: Sheet
    wanted: Wanted
    rejected: dict[str, list[Any]] = field(default_factory=dict)

    @classmethod
    def of(cls, example: Example, sheet: Sheet, fields: dict[str, Shape]) -> Lesson:
        lesson = cls(example.name, sheet, wanted_of(example.item, fields, sheet.page.base_url))
        for record in example.reject:
            lesson._reject(record, fields)
        return lesson

    def _reject(self, record: Mapping[str, Any], fields: dict[str, Shape]) -> None:
        """A rejection has the item's shape, or that of a record in one of its lists."""
        base_url = self.sheet.page.base_url
        lists = [s for s in shapes_in(fields) if s.fields and has_shape(record, s.fields)]
        if has_shape(record, fields):
            for name, members in wanted_of(record, fields, base_url).items():
                self.rejected.setdefault(name, []).extend(members)
        elif not lists:
            raise ExampleError(
                f"{self.name}: the rejected {dict(record)!r:.80} has the shape of neither the item "
                "nor a record in it"
            )
        for shape in lists:
            self.rejected.setdefault(shape.path, []).append(
                wanted_of(record, shape.fields, base_url)
            )

    def case(self, name: str) -> Case:
        return Case(self.sheet.spot, self.wanted[name], self.rejected.get(name, ()))

    @cached_property
    def _tokens(self) -> Tokens:
        text = self.sheet.page.text
        return Tokens(Document(text, is_markup(text)))

    def has(self, value: Value) -> bool:
        """Whether the page has the value, be it only in the source of a script."""
        hits = self.sheet.hits(value)
        if any(whole for _, whole in hits):
            return True
        if any(value.spans(text) for text in sorted((cell.text for cell, _ in hits), key=len)):
            return True
        if value.is_number:
            return bool(value.spans(self.sheet.page.text))
        return any(next(self._tokens.places(key), None) for key in value.keys)

    def absence(self, path: str, value: Value) -> str:
        nearest = self._tokens.nearest(str(value.typed))
        hint = f"the nearest text is {nearest!r}" if nearest else "no text there is like it"
        return f"{self.name}: {path} {value!r:.80} is not on the page; {hint}"

    def breaches(self, item: Mapping[str, Any], fields: dict[str, Shape]) -> Iterator[str]:
        """The rejections that *item* goes against."""
        for shape in shapes_in(fields):
            for refused in self.rejected.get(shape.path, ()):
                for got in _at(item, shape.path, fields):
                    if is_like(refused, got) if shape.fields else refused.is_read_as(got):
                        what = f"the rejected {shape.path} {got!r:.120}"
                        yield f"{self.name}: nothing tells {what} from the wanted ones"


def _at(record: Mapping[str, Any], path: str, fields: dict[str, Shape]) -> Iterator[Any]:
    """The values or the records that an item has at *path*."""
    for name, shape in fields.items():
        members = record.get(name) or () if shape.many else [record.get(name)]
        for member in (each for each in members if each is not None):
            if shape.path == path:
                yield member
            elif shape.fields:
                yield from _at(member, path, shape.fields)


def _values(record: Wanted, fields: dict[str, Shape]) -> Iterator[tuple[Shape, Wanted, Value]]:
    for name, members in list(record.items()):
        for member in list(members):
            if isinstance(member, Value):
                yield fields[name], record, member
            else:
                yield from _values(member, fields[name].fields)


def check(lessons: Sequence[Lesson], fields: dict[str, Shape]) -> None:
    """Raise `ExampleError` for a value that is not on its page, and for a contradiction."""
    for number, lesson in enumerate(lessons):
        for shape, _, value in _values(lesson.wanted, fields):
            if not lesson.has(value):
                raise ExampleError(lesson.absence(shape.path, value))
        for other in (each for each in lessons[:number] if each.sheet is lesson.sheet):
            for name in sorted(lesson.wanted.keys() & other.wanted.keys()):
                one, two = (each.wanted[name] for each in (other, lesson))
                if not fields[name].many and [v.keys for v in one] != [v.keys for v in two]:
                    raise ExampleError(
                        f"{other.name} and {lesson.name} want different values of {name} from "
                        "the same page"
                    )


def sift(lessons: Sequence[Lesson], fields: dict[str, Shape]) -> dict[str, str]:
    """Forget the values that are not on their pages. Returns why fields lost too many, by path."""
    counts: Counter[str] = Counter()
    absent: dict[str, list[tuple[Lesson, Value]]] = {}
    for lesson in lessons:
        for shape, record, value in _values(lesson.wanted, fields):
            counts[shape.path] += 1
            if not lesson.has(value):
                absent.setdefault(shape.path, []).append((lesson, value))
                record[shape.name].remove(value)
                if not record[shape.name]:
                    del record[shape.name]
    return {
        path: found[0][0].absence(path, found[0][1])
        for path, found in absent.items()
        if len(found) > MAX_ABSENT * counts[path]
    }


def leave_out(path: str, lessons: Sequence[Lesson], fields: dict[str, Shape]) -> None:
    """Take a field out of the shape and the examples, and with it a list that has no other."""

    def remove(records: list[Wanted], fields: dict[str, Shape]) -> None:
        for name, shape in list(fields.items()):
            is_list = bool(shape.fields)
            if is_list:
                remove(
                    [inner for record in records for inner in record.get(name, ())], shape.fields
                )
            if shape.path == path or (is_list and not shape.fields):
                del fields[name]
                for record in records:
                    record.pop(name, None)

    remove([lesson.wanted for lesson in lessons], fields)
