"""Give columns the words that the template has for them: labels, headings and table headers.

This is the label that names a column in every mode. It needs a sample, to tell constants from data.
A single page is read by what stands before a value instead (`wrapper.places`).
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from itertools import islice, pairwise
from typing import TYPE_CHECKING, Any

from lxml.etree import _Element

from scrapy_prefixwrap.columns.column import (
    Candidate,
    Column,
    Key,
    Table,
    columns_in,
    texts_among,
)
from scrapy_prefixwrap.columns.unaided.classnames import names_data
from scrapy_prefixwrap.page.headers import Headers
from scrapy_prefixwrap.page.tables import CELLS
from scrapy_prefixwrap.page.text import CAPTIONS
from scrapy_prefixwrap.text import (
    COLONS,
    SEPARATORS,
    label_of,
    look_of,
    split_label,
    stems,
    terms,
    words_of,
)
from scrapy_prefixwrap.ufre.grammar import Element
from scrapy_prefixwrap.ufre.marks import has_digit
from scrapy_prefixwrap.wrapper.fields import Cut, Entry, Field, map_fields
from scrapy_prefixwrap.wrapper.places import cell_in

if TYPE_CHECKING:
    from scrapy_prefixwrap.columns.sample import Sample

MAX_WORDS = 6
"""Words in a label. More make a sentence."""
MAX_LABELLED = 3
"""Texts that one label names. Over more, it is the heading of a section."""
MAX_UNIT = 5
"""Characters. So short a heading, such as "mph", gives way to one further out."""
CELLS_TRIED = 3
"""Pages on which a column's header is looked up."""


def with_labels(parts: list[list[Candidate]], depth: int) -> list[list[Candidate]]:
    """Give each constant label to the neighbours that it names, and return the parts without it."""
    parts = list(map(_with_key, parts))
    labels = [_label_in(part, len(parts)) for part in parts]
    for index, (label, value) in enumerate(pairwise(labels), 1):
        if label and value and _has_colon(label) and not _has_colon(value):
            labels[index] = None  # a value that has not varied
    used: set[int] = set()
    for index, label in enumerate(labels):
        if label is None:
            continue
        end = next((k for k in range(index + 1, len(parts)) if labels[k]), len(parts))
        named = _named_by(label, parts[index + 1 : end], depth)
        if index == len(parts) - 1 and _is_unit(label, parts[:index], depth):
            named = _last(parts[:index])
        if named:
            _pass_on(label.distinct[0], named)
            used.add(id(label))
    return [[each for each in part if id(each) not in used] for part in parts]


def _sole_text(part: list[Candidate]) -> Column | None:
    """Return the one text of a part, if it could be a label by its place."""
    texts = texts_among(part)
    if len(texts) != 1 or isinstance(text := texts[0], Table) or text.label:
        return None
    # A menu that never varies is read as one text.
    is_menu = text.tag == "nav" or {"ul", "li"} & set(text.trail[-1].symbol.holds)
    return None if is_menu or text.is_metadata or text.is_in("h1") else text


def _varies(label: Column) -> bool:
    spellings = label.distinct
    return len(spellings) > 1 and len({stems(label_of(text)) for text in spellings}) > 1


def _with_key(part: list[Candidate]) -> list[Candidate]:
    """Labels that vary are the keys of a list of pairs."""
    key = _sole_text(part)
    if not (key and all(text.endswith(COLONS) for text in key.distinct) and _varies(key)):
        return part
    bare = replace(key.part(Cut(("", key.distinct[0][-1]), strict=False)), label="label")
    return [bare if each is key else each for each in part]


def _label_in(part: list[Candidate], neighbours: int) -> Column | None:
    if not (label := _sole_text(part)) or _varies(label):
        return None
    spellings = label.distinct
    if not label_of(spellings[0]) or len(spellings[0].split()) > MAX_WORDS:
        return None
    if any(split_label(text)[2].strip(SEPARATORS) for text in spellings):
        return None
    if label.in_list and label.tag == "td" and neighbours > MAX_LABELLED:
        return label if _is_marked(label) else None  # a column of a table that has not varied
    return label if len(label.values) > 1 or _is_marked(label) else None


def _is_marked(label: Column) -> bool:
    return _has_colon(label) or label.is_in(*CAPTIONS, levels=2)


def _has_colon(label: Column) -> bool:
    return label.distinct[0].endswith(COLONS)


def _named_by(label: Column, following: list[list[Candidate]], depth: int) -> list[Candidate]:
    """A label names what comes next, and what stands in for that or goes on after it."""
    present = label.keys(depth)
    # The text of a link or a button names nothing outside that element.
    controls = {each.id for each in label.trail if each.symbol.tag in ("a", "button", "option")}
    first = next(columns_in(entry for part in following for entry in part), label)
    if controls - first.ids and not _is_marked(label):
        return []
    named: list[Candidate] = []
    for part in following:
        keys = set().union(*(each.keys(depth) for each in part))
        if not keys <= present and len(keys & present) < len(keys) / 2:
            break
        if named and (not _is_marked(label) or any(each.label for each in part)):
            break
        named += part
    if all(
        isinstance(each, Column) and each.attribute and len(each.distinct) < 2 for each in named
    ):
        return []
    if not _is_marked(label) and all(column.attribute for column in columns_in(named)):
        return []
    if not _has_colon(label) and any(column.is_in("h1") for column in columns_in(named)):
        return []  # What stands above the main heading is a menu or a notice, and names nothing.
    found = set().union(*(each.keys(depth) for each in named))
    return named if 2 * len(found & present) >= len(present) or _is_marked(label) else []


def _last(parts: list[list[Candidate]]) -> list[Candidate]:
    """The last part that has columns, as a line break has not."""
    return next(filter(None, reversed(parts)), [])


def _is_unit(label: Column, before: list[list[Candidate]], depth: int) -> bool:
    """Whether the label is the unit or the role of a lone value before it: "12 <i>reviews</i>"."""
    texts = [c for part in before for c in columns_in(part) if not c.attribute]
    if len(texts) != 1 or texts[0] not in _last(before) or texts[0].label:
        return False
    if look_of(texts[0].distinct) == "price":  # it has its unit, and "In stock" may follow it
        return False
    is_role = any(map(names_data, words_of(label.distinct[0])[:1]))
    if texts[0].is_in("h1") or not (is_role or any(map(has_digit, texts[0].distinct))):
        return False
    return label.tag != "a" and texts[0].keys(depth) == label.keys(depth)


def _pass_on(text: str, named: list[Candidate]) -> None:
    label, colon, _ = split_label(text)
    # "No reviews" is what the template shows in place of the reviews.
    label = (label if colon else label.removeprefix("No ")).strip(SEPARATORS)
    texts = texts_among(named)
    direct = len(texts) <= MAX_LABELLED and not any(each.label for each in texts)
    for each in named:
        if direct and not each.label:
            each.label = label
        else:
            each.section = each.section if len(each.section) > MAX_UNIT else label


def label_cells(row: Element, entries: list[Candidate], sample: Sample) -> None:
    """Name the columns of a table's row by the header. The row's own label is their section."""
    depth = len(sample.trails[row.id])
    cells: dict[int, list[Candidate]] = {}
    for entry in entries:
        if len(entry.trail) > depth and entry.trail[depth].symbol.tag in CELLS:
            cells.setdefault(entry.trail[depth].id, []).append(entry)
    if len(cells) < 2 or len({entry.label for entry in entries} - {""}) >= len(cells):
        return  # each value has a label in its own row
    headers = Headers()
    own = next(iter(cells.values()))[0].label
    for inside in cells.values():
        matched = sample.matched[inside[0].trail[depth].id]
        header, *above = _usual_headers(matched, partial(headers.over, data=set(matched.values())))
        if header:
            if above and headers.is_repeated(next(iter(_first_cells(matched))), header):
                header = f"{above.pop(0)} {header}"
            for entry in inside:
                entry.label = "" if entry.label == own else entry.label
                entry.section = entry.section or own or "".join(above[:1])
            _pass_on(header, inside)


def with_headers(entries: tuple[Entry, ...], sample: Sample) -> tuple[Entry, ...]:
    """Give each field of a table cell the header that every page of the sample has over it."""
    headers = Headers()

    def headed(entry: Field) -> Field:
        if len(entry.sources) != 1 or entry.furniture:
            return replace(entry, header="")
        if (node := entry.sources[0].node) not in sample.trails:  # an earlier grammar reads it
            return entry
        cell = cell_in(sample.trails[node])
        if cell is None or _runs_across((matched := sample.matched[cell.id]).values()):
            return replace(entry, header="")
        header = _usual_headers(matched, partial(headers.over, data=set(matched.values())))[0]
        # Outside a list, what stands above is as often another row's value, or a page's layout.
        if len(next(iter(matched), ())) < 2 and header != entry.label:
            header = _usual_headers(matched, headers.over)[0]
        # A field that is named after its header is not what stands under another one.
        is_named = terms(header) & terms(f"{entry.name} {entry.label}")
        varies = (
            header
            and not is_named
            and any(headers.differs(each, header) for each in _first_cells(matched))
        )
        return replace(entry, header="" if varies or header in entry.samples else header)

    return tuple(map_fields(entry, headed) for entry in entries)


def _runs_across(cells: Iterable[object]) -> bool:
    """Whether the cells are a list within their row, and so stand under no one header."""
    rows = [each.getparent() for each in islice(cells, 2) if isinstance(each, _Element)]
    return len(set(rows)) < len(rows)


def _first_cells(matched: dict[Key, Any]) -> list[_Element]:
    """Return the first cell on each page."""
    cells = {key[0]: each for key, each in reversed(matched.items()) if isinstance(each, _Element)}
    return list(cells.values())


def _usual_headers(
    matched: dict[Key, Any], look_up: Callable[[_Element], list[str]]
) -> tuple[str, ...]:
    """Return the headers that several pages have over a cell, or one empty header."""
    cells = _first_cells(matched)[:CELLS_TRIED]
    found = Counter(tuple(look_up(each)) for each in cells)
    for texts, pages in found.most_common(1):
        if texts and pages >= min(2, len(cells)) and len(texts[0].split()) <= MAX_WORDS:
            return texts
    return ("",)
