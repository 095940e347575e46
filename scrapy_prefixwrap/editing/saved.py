"""The file of edits that a report saves.

Format 2 says what each field is to be, whatever it is now. So a file can be applied twice, and a
later file from the same report can follow an earlier one. Format 1 says what to do to a field.
"""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import reduce
from operator import or_
from typing import Annotated

import msgspec

from scrapy_prefixwrap.editing.edits import Edits, check_name, names_in, unknown_field
from scrapy_prefixwrap.editing.picks import Pick
from scrapy_prefixwrap.errors import EditError
from scrapy_prefixwrap.wrapper import Wrapper
from scrapy_prefixwrap.wrapper.fields import Entry, Field, Records

FORMAT = 2

_Siblings = Sequence[tuple[Entry, ...]]
"""The fields of the page, or of one list, in each layout of a template."""


class SavedField(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    name: str
    was: tuple[str, ...] = ()
    """The field's name in the report, and its names in the files that were saved before."""
    position: Annotated[int, msgspec.Meta(ge=0)] | None = None
    """The field's index among its siblings, which tells apart two fields that swapped names."""
    keep: bool | None = None
    new: bool = False
    many: bool = False
    picks: tuple[Pick, ...] = ()
    fields: tuple[SavedField, ...] = ()


class Saved(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The edits of one template."""

    fields: tuple[SavedField, ...] = ()
    pages: tuple[str, ...] = ()
    """Files to learn the picks from, relative to the wrapper's. A store has pages of its own."""

    def edits(self, *layouts: Wrapper) -> Edits:
        """What is still to be renamed, dropped, kept and added."""
        changes = _changes(self.fields, [nesting.fields for nesting in layouts], "", "")
        return reduce(or_, changes, Edits())

    @property
    def picks(self) -> dict[str, tuple[Pick, ...]]:
        """The picks of the kept fields, by the dotted names that these have after the edits."""
        return dict(_picks(self.fields, ""))


class SavedFormat1(Saved, frozen=True):
    rename: dict[str, str] = msgspec.field(default_factory=dict)
    drop: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()

    def edits(self, *layouts: Wrapper) -> Edits:
        """The steps, less the renaming if the fields already have their new names."""
        steps, names = Edits(self.rename, self.drop, self.keep), set(names_in(*layouts))
        if names >= steps.rename.keys() or not names >= set(map(steps.renamed, steps.rename)):
            return steps
        drop, keep = (tuple(map(steps.renamed, each)) for each in (steps.drop, steps.keep))
        return Edits({}, drop, keep)


def _changes(
    saved: Sequence[SavedField], siblings: _Siblings, old_path: str, new_path: str
) -> Iterator[Edits]:
    for field, name in zip(saved, _present_names(saved, siblings, old_path), strict=True):
        if name is None:
            if field.keep is not False:
                # The first list of a page is the one that gives an item for each record.
                has_listing = any(isinstance(e, Records) and e.main for s in siblings for e in s)
                entry = _new_entry(field, main=not (new_path or has_listing))
                yield Edits(add=(replace(entry, name=new_path + field.name),))
            continue
        dotted = old_path + name
        entries = [entry for each in siblings for entry in each if entry.name == name]
        # A name that an earlier round gave still counts as chosen, which frees a record's key.
        if name != field.name or field.was or field.new:
            yield Edits({dotted: field.name})
        if any(entry.furniture is field.keep for entry in entries):
            yield Edits(keep=(dotted,)) if field.keep else Edits(drop=(dotted,))
        inner = [entry.fields for entry in entries if isinstance(entry, Records)]
        yield from _changes(field.fields, inner, f"{dotted}.", f"{new_path}{field.name}.")


def _new_entry(field: SavedField, main: bool = False) -> Entry:
    check_name(field.name)
    if not field.fields:
        return Field(field.name, (), field.many)
    fields = tuple(_new_entry(each) for each in field.fields if each.keep is not False)
    return Records(field.name, (), fields, main=main)


def _present_names(saved: Sequence[SavedField], siblings: _Siblings, path: str) -> list[str | None]:
    """The name that each of the *saved* fields has now, or None for one that is yet to be added."""
    names = [_name_at_position(field, siblings) for field in saved]
    present = list(dict.fromkeys(entry.name for each in siblings for entry in each))
    # A kept field has the first claim to a name that a dropped one has had too.
    for index, field in sorted(enumerate(saved), key=lambda each: each[1].keep is False):
        if names[index] is None:
            found = [n for n in present if n in (field.name, *field.was) and n not in names]
            if len(found) > 1:
                raise EditError(
                    f"{path + field.name!r} may be {found[0]!r} or {found[1]!r}, since the "
                    "fields have changed: make a new report"
                )
            if not found and not (field.new and siblings):
                first_name = (*field.was, field.name)[0]
                raise unknown_field(path + first_name, [path + name for name in present])
            names[index] = found[0] if found else None
    return names


def _name_at_position(field: SavedField, siblings: _Siblings) -> str | None:
    if field.position is None:
        return None
    names = (each[field.position].name for each in siblings if field.position < len(each))
    return next((name for name in names if name in (field.name, *field.was)), None)


def _picks(saved: Sequence[SavedField], path: str) -> Iterator[tuple[str, tuple[Pick, ...]]]:
    for field in saved:
        if field.keep is not False:
            if field.picks:
                yield path + field.name, field.picks
            yield from _picks(field.fields, f"{path}{field.name}.")


def read_edits(text: str | bytes) -> dict[str, Saved]:
    """A file of edits, by template."""
    try:
        data = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise EditError(f"not a file of edits, for it is not JSON: {error}") from None
    match data:
        case {"format": int(version)} if version > FORMAT:
            raise EditError(f"edits of format {version} need a newer scrapy-prefixwrap")
        case {"format": int(version), "edits": dict(templates)}:
            kind = Saved if version == FORMAT else SavedFormat1
            return {template: _read(template, each, kind) for template, each in templates.items()}
    raise EditError("not a file of edits, for it lacks 'format' or 'edits'")


def _read(template: str, data: object, kind: type[Saved]) -> Saved:
    try:
        return msgspec.convert(data, kind)
    except (msgspec.ValidationError, RecursionError) as error:
        raise EditError(f"the edits of {template!r} are damaged: {error}") from None
