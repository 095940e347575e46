"""Read a column as the type that was asked for."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace

from scrapy_prefixwrap.bind.wanted import Wanted
from scrapy_prefixwrap.columns.column import Column
from scrapy_prefixwrap.columns.surroundings import Spot, usual
from scrapy_prefixwrap.text import MAX_LABEL, Kind, kind_of, stems
from scrapy_prefixwrap.text.amounts import around_number
from scrapy_prefixwrap.ufre.marks import has_digit
from scrapy_prefixwrap.wrapper.fields import Cut, Field, Flag, samples_of

MIN_NUMBERS = 0.7
"""The share of a column's texts that must be numbers. Others, such as "On request", are null."""

_NO = frozenset("no none kein keine aucun aucune sin sem nessun nessuna geen brak нет без".split())
_SPELLED = frozenset("today yesterday tomorrow free grati kostenlo gratuit бесплатно".split())
"""The stems of dates and prices that have no digit."""
_YES = frozenset("yes true y ja oui sí si sim да 是 ✓ ✔".split())


def can_be_typed(wanted: Wanted, column: Column) -> bool:
    is_text = not wanted.words or wanted.words.type in ("", "string")
    return is_text or typed_field(wanted, column) is not None


def typed_field(wanted: Wanted, column: Column) -> Field | None:
    """Return the field that reads *column* as the asked type, or None if it has no such values."""
    json_type = wanted.words.type if wanted.words else ""
    unless = fillers(wanted, column)
    texts = [text for text in column.distinct if text not in unless]
    field = Field(wanted.name, column.sources, wanted.many, label=column.place.label)
    field = replace(field, samples=samples_of(texts), unless=unless)
    if json_type == "boolean":
        return _as_flag(field, texts)
    if json_type in ("number", "integer"):
        return _as_number(field, texts, json_type == "integer")
    return field if json_type else replace(field, kind=kind_of(texts, column.sample.language))


def fillers(wanted: Wanted, column: Column) -> tuple[str, ...]:
    """Return the template's texts that stand in the place of a value.

    They are a repeated header, "Home" in a breadcrumb, "Choose a size", "No due date set", or
    "Sold out" in the place of a price.
    """
    counts = Counter(column.values.values())
    if not wanted.words or wanted.words.type == "boolean" or len(counts) == 1:
        return ()
    found = list(column.template_texts(column.place.label, wanted.many))
    found += usual(column.place.spots, _prompt) if wanted.many else ()
    needs_digit = wanted.words.kind in ("date", "year", "rating", "price") and any(
        map(has_digit, counts)
    )
    for text, count in counts.most_common(1):
        first, *rest = stems(text[:MAX_LABEL]) or ("",)
        is_denial = count > 1 and first in _NO and wanted.words.match([tuple(rest)])
        is_dateless = needs_digit and count > 1 and not (has_digit(text) or first in _SPELLED)
        found += [text] if is_denial or is_dateless else []
    return tuple(found)


def _prompt(spot: Spot) -> list[str]:
    return [spot.first] if spot.element.tag == "option" and spot.element.get("value") == "" else []


def _as_flag(field: Field, texts: list[str]) -> Field | None:
    """A field is true where the page says "yes", or says the field's name, as in "In stock"."""
    for text in texts:
        is_name = stems(text) == stems(field.name) and not field.many
        if is_name or text.casefold() in _YES:
            return replace(field, kind=None, flag=Flag(text))
    return None


def _as_number(field: Field, texts: list[str], is_whole: bool) -> Field | None:
    forms = {text: found for text in texts if (found := around_number(text))}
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
