"""Read a column as the type that was asked for."""

from __future__ import annotations

import re
from dataclasses import replace

from scrapy_prefixwrap.bind.by_name.shortlist import Option
from scrapy_prefixwrap.schema.asked import Asked
from scrapy_prefixwrap.schema.build import field_for
from scrapy_prefixwrap.schema.model import Cut, Field, Flag
from scrapy_prefixwrap.text import Kind, kind_of, stems

MIN_NUMBERS = 0.7
"""The share of a column's texts that must be numbers. Others, such as "On request", are null."""

_AROUND_NUMBER = re.compile(r"(\D*?)[-−]?\d(?:[\d.,'٫٬ ]*\d)?(\D*)")
_YES = frozenset("yes true y ja oui sí si sim да 是 ✓ ✔".split())


def typed_field(asked: Asked, option: Option) -> Field | None:
    """Return the field that reads *option* as the asked type, or None if it has no such values."""
    column = replace(option.column, sources=list(option.sources), values=option.values)
    field = replace(field_for(column, asked.name, asked.many), furniture=False)
    if option.form == "list" and any("breadcrumb" in p for p in option.phrases["around"]):
        # The first step of every path is the home page.
        firsts = {values[0] for values in column.by_page().values()}
        field = replace(field, unless=tuple(firsts) if len(firsts) == 1 else ())
    if asked.type == "boolean":
        return _as_flag(field, column.distinct)
    if asked.type in ("number", "integer"):
        return _as_number(field, column.distinct, asked.type == "integer")
    return replace(field, kind=None) if asked.type else field


def _as_flag(field: Field, texts: list[str]) -> Field | None:
    """A field is true where the page says "yes", or says the field's name, as in "In stock"."""
    for text in texts:
        is_name = stems(text) == stems(field.name) and not field.many
        if is_name or text.casefold() in _YES:
            return replace(field, kind=None, flag=Flag(text))
    return None


def _as_number(field: Field, texts: list[str], is_whole: bool) -> Field | None:
    forms = {text: found.groups() for text in texts if (found := _AROUND_NUMBER.fullmatch(text))}
    if len(forms) < MIN_NUMBERS * len(texts):
        return None
    kind = _number_kind(list(forms))
    if not kind and not any(source.cut for source in field.sources):
        # The words around the number are cut off. Another unit then gives null, with a warning.
        before, after = max(forms.values(), key=list(forms.values()).count)
        cut = Cut((before, after))
        kind = _number_kind([parts[0] for text in forms if (parts := cut.split(text))])
        field = replace(field, sources=tuple(replace(each, cut=cut) for each in field.sources))
    if not kind or (is_whole and kind.fractions):
        return None
    return replace(field, kind=kind, numeric=True)


def _number_kind(texts: list[str]) -> Kind | None:
    if all(text.isdecimal() for text in texts):  # also where they look like codes
        return Kind("number", (".", ","))
    kind = kind_of(texts)
    return kind if kind and kind.name != "date" else None
