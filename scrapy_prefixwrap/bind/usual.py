"""Keep with each field what is usual for it in the sample, to judge later pages by."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from scrapy_prefixwrap.columns.sample import Sample
from scrapy_prefixwrap.page.text import LABEL_TAGS, text_of
from scrapy_prefixwrap.page.tokens import tag_of
from scrapy_prefixwrap.page.virtual import Token
from scrapy_prefixwrap.text import COLONS, MAX_LABEL, label_of, terms
from scrapy_prefixwrap.ufre.marks import is_labelled
from scrapy_prefixwrap.wrapper.fields import Entry, Field, with_fields
from scrapy_prefixwrap.wrapper.nesting import PAGE
from scrapy_prefixwrap.wrapper.places import partners_of

MAX_CHOICES = 12
"""A field with more distinct values is not one of a few categories."""
MIN_REPEATS = 3
"""How often the sample must have a field's values, on average, to know most of them."""
MIN_UNSHIFTED_SHARE = 0.85
"""If fewer records keep each value to one field, the fields share their values, as two teams do."""


def with_usual_values(
    entries: tuple[Entry, ...], records: Sequence[dict[str, Any]], sample: Sample
) -> tuple[Entry, ...]:
    """*entries* with their `filled` and `choices`, given the *records* that they read.

    These are stored with the wrapper. The drift monitor and the report count later pages instead.
    """
    values = {
        each.name: [value for record in records if (value := record[each.name]) not in (None, [])]
        for each in entries
    }
    choices = dict(_choices(entries, records, sample))

    def noted(entry: Entry) -> Entry:
        found = values[entry.name]
        if not found:
            return entry
        entry = replace(entry, filled=round(len(found) / len(records), 2))
        if isinstance(entry, Field):
            return replace(entry, choices=choices.get(entry.name, ()))
        inner = [defaultdict(list, record) for each in found for record in each]
        return with_fields(entry, lambda fields: with_usual_values(fields, inner, sample))

    return tuple(map(noted, entries))


def with_caption(field: Field, sample: Sample) -> Field:
    """Return *field* with the label that is paired with the field on every page.

    None is needed if the grammar tests the label, or if a class says what the value is.
    """
    field = replace(field, caption="")
    if len(field.sources) != 1 or field.many or field.flag or field.furniture or field.header:
        return field
    node = field.sources[0].node
    symbols = [element.symbol for element in sample.trails.get(node, ())]
    declared = terms(" ".join(mark for symbol in symbols[-2:] for mark in symbol.marks))
    if any(map(is_labelled, symbols)) or declared & terms(f"{field.name} {field.label}"):
        return field
    partners = (
        next(partners_of(reading.places(node, scopes)), None)
        for reading in (each.reading for each in sample.pages)
        for scopes in reading.occurrences(node, {PAGE: reading.binding.scope})
    )
    first = next(partners, None)
    if first is None or not _is_label(first, field):
        return field
    labels = ["" if each is None else label_of(text_of(each)) for each in partners]
    label = label_of(text_of(first))
    return replace(field, caption=label) if set(labels) == {label} else field


def _is_label(token: Token, field: Field) -> bool:
    """A constant beside a value may also be a button or a state, which can change freely."""
    text = text_of(token)
    if len(text) > MAX_LABEL:
        return False
    is_marked = tag_of(token) in LABEL_TAGS or text.endswith(COLONS)
    return is_marked or set() < set(terms(text)) <= set(terms(f"{field.name} {field.label}"))


def _choices(
    entries: tuple[Entry, ...], records: Sequence[dict[str, Any]], sample: Sample
) -> Iterator[tuple[str, tuple[str, ...]]]:
    """Yield the values of the fields that only their order and their values tell apart."""
    alike: dict[Hashable, list[str]] = defaultdict(list)
    for field in (each for each in entries if isinstance(each, Field) and len(each.sources) == 1):
        if not (field.many or field.header or field.label or field.furniture):
            found = [value for each in records if isinstance(value := each[field.name], str)]
            words = {each for each in found if not each[0].isdigit()}
            if 2 <= len(words) <= min(MAX_CHOICES, len(found) / MIN_REPEATS):
                trail = sample.trails[field.sources[0].node]
                alike[tuple(element.symbol for element in trail)].append(field.name)
    for names in (each for each in alike.values() if len(each) > 1):
        rows = [[(name, each[name]) for name in names if each[name]] for each in records]
        counts = Counter(cell for row in rows for cell in row)
        owners = {value: name for (name, value), _ in reversed(counts.most_common())}
        # The sample may have shifted records too. Those have a value that is usually another's.
        sound = [row for row in rows if all(owners[value] == name for name, value in row)]
        if len(sound) >= MIN_UNSHIFTED_SHARE * len(rows):
            cells = sorted({cell for row in sound for cell in row})
            yield from ((name, tuple(v for own, v in cells if own == name)) for name in names)
