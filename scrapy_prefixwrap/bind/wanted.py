"""The fields that are to be bound: their names and their shape."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from scrapy_prefixwrap.schema.model import Entry, Field, Records


@dataclass(eq=False)
class Wanted:
    """A field: one value, *many* values, or a list of records that have *fields*."""

    name: str
    path: str
    """The dotted name, such as ``offers.price``."""
    many: bool = False
    numeric: bool = False
    fields: dict[str, Wanted] = field(default_factory=dict)
    old: Entry | None = None
    """How an earlier wrapper read the field, if there is one."""

    @property
    def is_flat(self) -> bool:
        """Whether its records hold no lists."""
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
            found[name] = Wanted(name, path, entry.many, entry.numeric, old=entry)
        else:
            inner = wanted_from(entry.fields, f"{path}.")
            found[name] = Wanted(name, path, many=True, fields=inner, old=entry)
    return found


def wanted_in(fields: Mapping[str, Wanted]) -> Iterator[Wanted]:
    """Yield the fields at every depth."""
    for wanted in fields.values():
        yield wanted
        yield from wanted_in(wanted.fields)
