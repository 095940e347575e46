"""The fields that are to be bound: their names and their shape."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from scrapy_prefixwrap.bind.by_name.wording import Name
from scrapy_prefixwrap.bind.weights import EXAMPLES, NAMES, REDESIGNS
from scrapy_prefixwrap.columns.profiles import Profile
from scrapy_prefixwrap.wrapper.fields import Asked, Entry, Field, Records, entries_in

if TYPE_CHECKING:
    from scrapy_prefixwrap.bind.examples.known import KnownValues


@dataclass(eq=False)
class Wanted:
    """A field: one value, *many* values, or a list of records that have *fields*."""

    name: str
    path: str
    """The dotted name, such as ``offers.price``."""
    many: bool = False
    numeric: bool = False
    fields: dict[str, Wanted] = field(default_factory=dict)
    is_flag: bool = False
    """Whether the field is true or false."""
    known: KnownValues | None = None
    """What some pages or records have for the field, if it is taught."""
    old: Entry | None = None
    """How an earlier wrapper read the field, if there is one."""
    profile: Profile | None = None
    """What the field was like in an earlier layout."""
    words: Name | None = None
    """What the name says, if the field was asked for by name."""

    @property
    def weights(self) -> Mapping[str, float]:
        """The table of weights for what is known of the field."""
        return NAMES if self.words else EXAMPLES if self.known else REDESIGNS

    @property
    def is_flat(self) -> bool:
        """Whether the field's records hold no lists."""
        return not any(each.many for each in self.fields.values())

    def unbound(self) -> Entry:
        """Return the field with no place to read it from, so that it is always null."""
        if self.fields:
            inner = tuple(each.unbound() for each in self.fields.values())
            return Records(self.name, (), inner, absent=True)
        return Field(self.name, (), self.many, absent=True)


def wanted_from(entries: Iterable[Entry], prefix: str = "") -> dict[str, Wanted]:
    """Return the fields of an existing wrapper, to be bound again."""
    found = {}
    for entry in entries:
        name, path = entry.name, prefix + entry.name
        if isinstance(entry, Field):
            found[name] = Wanted(
                name, path, entry.many, entry.numeric, is_flag=bool(entry.flag), old=entry
            )
        else:
            inner = wanted_from(entry.fields, f"{path}.")
            found[name] = Wanted(name, path, many=True, fields=inner, old=entry)
    return found


def wanted_by_name(asked: Asked, prefix: str = "", list_name: str = "") -> Wanted:
    path = prefix + asked.name
    inner = {each.name: wanted_by_name(each, f"{path}.", asked.name) for each in asked.fields}
    return Wanted(asked.name, path, asked.many, fields=inner, words=Name(asked, list_name))


def leaves_of(value: Any) -> Iterator[Any]:
    """Yield the values at any depth of an item, without nulls."""
    if isinstance(value, list | tuple | Mapping):
        for each in value.values() if isinstance(value, Mapping) else value:
            yield from leaves_of(each)
    elif value is not None:
        yield value


def values_at(value: Any, path: str) -> Iterator[Any]:
    """Yield the values or the records that an item has under a dotted name, without nulls.

    >>> list(values_at({"rows": [{"tags": ["a", "b"]}, {"tags": None}]}, "rows.tags"))
    ['a', 'b']
    """
    if isinstance(value, list):
        for each in value:
            yield from values_at(each, path)
    elif isinstance(value, dict) and path:
        # A taught name may itself have a dot.
        for name in (name for name in value if f"{path}.".startswith(f"{name}.")):
            yield from values_at(value[name], path[len(name) + 1 :])
    elif value is not None and not path:
        yield value


def texts_at(item: Any, path: str) -> list[str]:
    """Return the values that an item has under a dotted name, as strings."""
    return list(map(str, values_at(item, path)))


def fields_in(entries: tuple[Entry, ...]) -> Iterator[tuple[str, Field]]:
    """Yield the fields at every depth that are no lists of records, with their dotted names."""
    return ((path, each) for path, each in entries_in(entries) if isinstance(each, Field))


def wanted_in(fields: Mapping[str, Wanted]) -> Iterator[Wanted]:
    """Yield the fields at every depth."""
    for wanted in fields.values():
        yield wanted
        yield from wanted_in(wanted.fields)
