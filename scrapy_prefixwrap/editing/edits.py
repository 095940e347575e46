"""Rename, drop, keep and add the fields of a wrapper."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from typing import TypeVar

from scrapy_prefixwrap.errors import EditError
from scrapy_prefixwrap.heal.plan import ItemPlan
from scrapy_prefixwrap.wrapper import Wrapper
from scrapy_prefixwrap.wrapper.fields import Entry, Field, Records, entries_in

NAME = r"[^_.\s]([^.]*[^.\s])?"
"""Our own keys start with an underscore, and a dot parts a list's name from its field's."""
MAX_TOLD = 5
"""Dropped or kept fields that a message names. More come from a choice in bulk."""

_E = TypeVar("_E", Field, Records)


@dataclass(frozen=True)
class Edits:
    """Fields go by the dotted names that they have before any of the edits.

    A dropped field becomes furniture. It keeps its name and its place through every refresh, so
    that its values do not come back as new data, and it can be kept again.
    """

    rename: Mapping[str, str] = field(default_factory=dict)
    drop: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()
    add: tuple[Entry, ...] = ()
    """New fields without sources, under the dotted names that they have after the edits."""

    def __str__(self) -> str:
        changes = [f"renamed {old} to {new}" for old, new in self.rename.items() if old != new]
        for verb, names in ("dropped", self.drop), ("kept", self.keep):
            told = names if len(names) <= MAX_TOLD else [f"{len(names)} fields"]
            changes += [f"{verb} {each}" for each in told]
        return ", ".join(changes + [f"added {entry.name}" for entry in self.add])

    def __or__(self, other: Edits) -> Edits:
        return Edits(
            {**self.rename, **other.rename},
            self.drop + other.drop,
            self.keep + other.keep,
            self.add + other.add,
        )

    def check(self, names: list[str]) -> None:
        """Refuse edits to a field that is not among *names*."""
        for name in (*self.rename, *self.drop, *self.keep):
            if name not in names:
                raise unknown_field(name, names)
        for name in set(self.drop) & set(self.keep):
            raise EditError(f"{name!r} cannot be both dropped and kept")

    def apply(self, wrapper: Wrapper) -> Wrapper:
        """Return *wrapper* with these edits. They move no field, so they need no sample."""
        notes = tuple(replace(note, field=self.renamed(note.field)) for note in wrapper.doubts)
        edited = replace(wrapper, fields=self._entries(wrapper.fields, ""), doubts=notes)
        if wrapper.spider:  # The spider's keys stay as they are, and must find the renamed fields.
            plan = ItemPlan.loads(wrapper.spider)
            plan = replace(plan, types=tuple(each.renamed(self.rename) for each in plan.types))
            edited = replace(edited, spider=plan.dumps())
        if not edited.field_names:
            raise EditError("that would leave no field: keep at least one")
        return self._with_same_keys(wrapper, edited)

    def _with_same_keys(self, old: Wrapper, new: Wrapper) -> Wrapper:
        """With an item for each record, no edit may change the key of a field that it spares."""
        if old.listing is None or new.listing is None:
            return new
        path = f"{old.listing.name}."
        spared = {n: key for n, key in old.record_keys.items() if path + n not in self.rename}
        own = {"url", *(entry.name for entry in new.fields)}
        for name in (name for name, key in spared.items() if key == name and name in own):
            raise EditError(
                f"with an item for each record, {name!r} would take the key of {path}{name}; "
                "rename that too"
            )
        kept = tuple(name for name, key in spared.items() if key != name and name not in own)
        new = replace(new, prefixed=kept)
        keys = [*own, *new.record_keys.values()]
        for key in (key for key in keys if keys.count(key) > 1):
            raise EditError(f"with an item for each record, two fields would have the key {key!r}")
        return new

    def renamed(self, dotted: str) -> str:
        """
        >>> Edits({"rows": "books", "rows.text": "title"}).renamed("rows.text")
        'books.title'
        """
        parts = dotted.split(".")
        return ".".join(self.rename.get(".".join(parts[: k + 1]), p) for k, p in enumerate(parts))

    def _entries(self, entries: tuple[Entry, ...], path: str) -> tuple[Entry, ...]:
        edited = tuple(
            self._records(entry, path) if isinstance(entry, Records) else self._entry(entry, path)
            for entry in entries
        )
        edited += tuple(self._added(self.renamed(path.removesuffix("."))))
        names = [entry.name for entry in edited] + ([] if path else ["url"])
        for name in names:
            if names.count(name) > 1:
                raise EditError(f"the name {path + name!r} is taken, perhaps by a dropped field")
        return edited

    def _added(self, parent: str) -> Iterator[Entry]:
        for entry in self.add:
            path, _, name = entry.name.rpartition(".")
            if path == parent:
                yield replace(entry, name=name)

    def _entry(self, entry: _E, path: str) -> _E:
        dotted = path + entry.name
        name = self.rename.get(dotted, entry.name)
        if dotted in self.rename:
            check_name(name)
        wanted = any(f"{kept}.".startswith(f"{dotted}.") for kept in self.keep)
        furniture = dotted in self.drop or (entry.furniture and not wanted)
        return replace(entry, name=name, furniture=furniture)

    def _records(self, entry: Records, path: str) -> Records:
        inner = f"{path}{entry.name}."
        fields = self._entries(entry.fields, inner)
        more = tuple(replace(p, fields=self._entries(p.fields, inner)) for p in entry.more)
        if reader := entry.islands:
            islands = tuple(
                replace(island, name=self.rename.get(inner + island.name, island.name))
                for island in reader.wrapper.islands
            )
            links = tuple(self.rename.get(inner + name, name) for name in reader.links)
            reader = replace(reader, wrapper=replace(reader.wrapper, islands=islands), links=links)
        return replace(self._entry(entry, path), fields=fields, more=more, islands=reader)


def names_in(*wrappers: Wrapper) -> list[str]:
    """The dotted names of all fields, dropped ones too."""
    return list({name: None for each in wrappers for name, _ in entries_in(each.fields)})


def check_name(name: str) -> None:
    if not re.fullmatch(NAME, name):
        raise EditError(f"{name!r} is no name: it must not be blank, start with _ or have a dot")


def unknown_field(name: str, names: list[str]) -> EditError:
    hint = "".join(f": did you mean {x!r}?" for x in get_close_matches(name, names, 1))
    return EditError(f"there is no field {name!r}{hint}")
