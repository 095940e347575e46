"""The shape that the examples share, and each example's values in that shape."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

from scrapy_prefixwrap.bind.wanted import Wanted, leaves_of
from scrapy_prefixwrap.columns.matched import Context
from scrapy_prefixwrap.columns.values import Value
from scrapy_prefixwrap.errors import ExampleError
from scrapy_prefixwrap.text import typed_key
from scrapy_prefixwrap.text.amounts import MAX_DIGITS
from scrapy_prefixwrap.wrapper.fields import Entry

MAX_NESTING = 6
"""Lists in lists. No page shows more levels, and a thread is taught as one flat list."""

FLAG = "true or false"
AS_TYPED = "give a text as the page has it, a number, or null"
_LIMIT = 10**MAX_DIGITS

Expected: TypeAlias = dict[str, list[Any]]
"""For each field that an example speaks of, its values or its records. Null is an empty list."""


class Target(NamedTuple):
    """What an example expects of one field on one page, or in one record."""

    context: Context
    expected: list[Any]
    rejected: Sequence[Any] = ()
    is_start: bool = False
    """The values are the first few of a longer list."""
    length: int = 0
    """How many values there are in all, if parallel lists show it."""


def wanted_from_values(
    name: str, given: Sequence[tuple[str, Any]], path: str = "", depth: int = 0
) -> Wanted:
    """Return the shape of a field, from its value in each example. *given* names the examples."""
    path = path or name
    if not isinstance(name, str) or not name.strip():
        raise ExampleError(f"{given[0][0]}: {name!r} cannot be a field's name")
    members = [(where, each) for where, value in given for each in _members(value)]
    kinds = {_kind(each, path, where): where for where, each in reversed(members)}
    if len(kinds) > 1:
        mixed = " and ".join(f"{kind} in {where}" for kind, where in kinds.items())
        raise ExampleError(f"{path} is {mixed}; it must be of one kind")
    many = any(isinstance(value, list | tuple) for _, value in given)
    if FLAG in kinds and (many or len({each for _, each in members}) < 2):
        where, value = members[0]
        raise ExampleError(
            f"{where}: {path} is {value}; {AS_TYPED}, or teach true and false once each"
        )
    if "a record" not in kinds:
        return Wanted(name, path, many, "a number" in kinds, is_flag=FLAG in kinds)
    if not many or depth >= MAX_NESTING:
        remedy = "is nested too deeply" if many else "is an object; put it in a list, or flatten it"
        raise ExampleError(f"{kinds['a record']}: {path} {remedy}")
    fields = {
        inner: wanted_from_values(inner, values, f"{path}.{inner}", depth + 1)
        for inner, values in by_name(members).items()
    }
    return Wanted(name, path, many=True, fields=fields)


def by_name(records: Sequence[tuple[str, Mapping[str, Any]]]) -> dict[str, list[tuple[str, Any]]]:
    """Return each field's values, with their examples. Names that start with ``_`` are metadata."""
    values: dict[str, list[tuple[str, Any]]] = {}
    for where, record in records:
        for name, value in record.items():
            if not str(name).startswith("_"):
                values.setdefault(name, []).append((where, value))
    return values


def _members(value: Any) -> list[Any]:
    members = value if isinstance(value, list | tuple) else [value]
    return [
        m for m in members if m is not None and m != {} and (type(m) is not str or typed_key(m))
    ]


def _kind(value: Any, path: str, where: str) -> str:
    if isinstance(value, Mapping):
        return "a record"
    if isinstance(value, str):
        return "a text"
    if isinstance(value, bool):
        return FLAG
    if type(value) in (int, float):
        if abs(value) < _LIMIT:
            return "a number"
        raise ExampleError(f"{where}: {path} is too long for a number; put it in quotes")
    raise ExampleError(f"{where}: {path} is {value!r:.40}; {AS_TYPED}")


def has_shape(record: Mapping[str, Any], fields: dict[str, Wanted]) -> bool:
    """Whether all that *record* names is taught, and of the kind that is taught."""

    def suits(member: Any, wanted: Wanted) -> bool:
        if wanted.fields:
            return isinstance(member, Mapping) and has_shape(member, wanted.fields)
        if wanted.is_flag:
            return isinstance(member, bool)
        return isinstance(member, str) or (type(member) in (int, float) and abs(member) < _LIMIT)

    return all(
        name in fields and all(suits(member, fields[name]) for member in _members(value))
        for name, value in record.items()
    )


def expected_of(
    record: Mapping[str, Any], fields: dict[str, Wanted], base_url: str | None
) -> Expected:
    found: Expected = {
        name: [
            expected_of(each, wanted.fields, base_url) if wanted.fields else Value(each, base_url)
            for each in _members(record[name])
        ]
        for name, wanted in fields.items()
        if name in record
    }
    single = [value for name in found if not fields[name].many for value in found[name]]
    for value in single:
        value.siblings = [other for other in single if other is not value]
    return found


def spelled_in(members: Sequence[Any]) -> Iterator[Value]:
    """Yield the values that a page spells out, which are all but true and false."""
    return (value for value in leaves_of(members) if not value.is_flag)


def shared(expected: Sequence[Any], got: Any) -> int:
    """Count the *expected* values that were read."""
    return sum(counts_of(expected, got).values())


def counts_of(expected: Sequence[Any], got: Any) -> dict[int, int]:
    """Pair the *expected* values or records with those read. Count the values of each pair.

    Most find their equal at once, which spares the table of all pairs that `paired` needs.
    """
    left = list(got) if isinstance(got, list) else [] if got is None else [got]
    counts = {}
    for number, member in enumerate(expected):
        best, at, most = 0, 0, count_values([member])
        for index, other in enumerate(left):
            if (common := _common(member, other)) > best:
                best, at = common, index
            if best == most:
                break
        # A record that has less than half of the values is another record.
        if best and 2 * best >= most:
            counts[number] = best
            del left[at]
    return counts


def count_values(members: Sequence[Any]) -> int:
    return sum(1 for _ in leaves_of(members))


def _common(member: Value | Expected, other: Any) -> int:
    if isinstance(member, Value):
        return member.is_read_as(other)
    return sum(shared(inner, other.get(name)) for name, inner in member.items() if inner)


def is_like(record: Expected, got: Mapping[str, Any]) -> bool:
    """Whether *got* has all that *record* names, and lacks what is null there."""
    return all(
        shared(inner, got.get(name)) == count_values(inner)
        if inner
        else got.get(name) in (None, [])
        for name, inner in record.items()
    )


def faults(entry: Entry, targets: Sequence[Target]) -> int:
    """Count the expected values that *entry* misses, and its values where none is expected."""
    count = 0
    for context, expected, *_ in targets:
        got = context.read(entry)
        count += count_values(expected) - shared(expected, got)
        count += not expected and got not in (None, [])
    return count
