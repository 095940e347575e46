"""Learn the fields of a taught wrapper again, with the values that it gave as the examples.

Examples have more ways to read a value than a column has: guards, labels, spans and islands.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from scrapy_prefixwrap.bind.examples.example import Example
from scrapy_prefixwrap.bind.pairing import paired, shared_uniquely
from scrapy_prefixwrap.bind.placing import ALL_FIELDS, Placements, trails_of, with_placements
from scrapy_prefixwrap.bind.teaching import Teacher
from scrapy_prefixwrap.bind.wanted import Wanted, wanted_from
from scrapy_prefixwrap.columns.profiles import MIN_DISTINCTIVE_LENGTH
from scrapy_prefixwrap.columns.sample import Sample
from scrapy_prefixwrap.errors import LearningError
from scrapy_prefixwrap.page import Page
from scrapy_prefixwrap.page.formats import format_of
from scrapy_prefixwrap.page.text import text_of
from scrapy_prefixwrap.text import label_of, typed_key
from scrapy_prefixwrap.ufre.grammar import AnyOrder, Element, Slot, Text, walk
from scrapy_prefixwrap.wrapper import Wrapper
from scrapy_prefixwrap.wrapper.fields import Field

MIN_PAIRS = 2
"""Pages whose values must be known. On one, any text may be the old value by chance."""
MIN_SHARE_STILL_FILLED = 0.75
"""A field that is filled less than this share as often as before is taught again."""
MIN_SHARE_UNCHANGED = 0.25
"""The share of a field's old values that the new pages must still show."""


def taught_again(wrapper: Wrapper, pages: Sequence[Page]) -> tuple[Sample, Placements]:
    """Bind a wrapper's fields on more *pages*, with its items from those that it reads in full.

    Raise `LearningError` unless the new places give those items too.
    """
    matches = [wrapper.match(page, ALL_FIELDS) for page in pages]
    read = {match.page: (match, wrapper.read(match)) for match in matches if match.fits}
    items = {p: each.values for p, (m, each) in read.items() if m.fit == 1 and not each.warnings}
    if len(items) < MIN_PAIRS:  # Where a page fits in part, null may be what is to be mended.
        items = {page: _filled(each.values) for page, (_, each) in read.items()} | items
    fields = _without_lost(wanted_from(wrapper.fields))
    # A page without a field's label lacks the field, whatever else stands in its place.
    for name, labels in _labels(wrapper).items():
        for page, (_, each) in read.items():
            if each.values[name] is None and not any(_has_text(page, label) for label in labels):
                items[page] = {**items.get(page, {}), name: None}
    items = {page: {n: item[n] for n in item if n in fields} for page, item in items.items()}
    teacher = Teacher(pages, [Example(*each) for each in items.items()], fields, lenient=True)
    placements = {name: entry for name, entry in teacher.placements().items() if not entry.absent}
    wider = with_placements(wrapper, placements, teacher.sample)
    for page in read:
        item = wider.extract(page, ALL_FIELDS)
        if teacher.left_out or "_error" in item or not item.items() >= items.get(page, {}).items():
            raise LearningError("more pages would change the values that were taught")
    return teacher.sample, placements


def _labels(wrapper: Wrapper) -> dict[str, set[str]]:
    """Return the words by which each single value is known, for those that have any.

    A wrapper has no sample for `Place.label` to go by, so this collects the labels that it stores.
    """
    trails = trails_of(wrapper)
    # In a branch such as <h3{label:maker}/> <p/>, the label is the first slot's.
    nodes = (node for grammar in wrapper.grammars for node in walk(grammar))
    branches = (each for node in nodes if isinstance(node, AnyOrder) for each in node.branches)
    heads = {
        slot.id: (head,)
        for head, *rest in branches
        for slot in (inner for each in rest for inner in walk(each))
        if isinstance(head, Element | Text) and isinstance(slot, Slot)
    }
    labels: dict[str, set[str]] = {}
    for field in (each for each in wrapper.fields if isinstance(each, Field) and not each.many):
        words = {field.caption}
        for source in field.sources:
            near = (*trails[source.node][-2:], *heads.get(source.node, ()))
            tests = (test for each in near for test in each.symbol.tests)
            words.update(test.removeprefix("label:") for test in tests if test.startswith("label:"))
            words |= {source.label, source.cut.literals[source.cut.part] if source.cut else ""}
        if found := set(map(label_of, words)) - {""}:
            labels[field.name] = found
    return labels


def _without_lost(fields: dict[str, Wanted]) -> dict[str, Wanted]:
    """A lost field is null in every item, and must not be taught as null."""
    known = {name: each for name, each in fields.items() if each.old and not each.old.is_lost}
    for each in known.values():
        each.fields = _without_lost(each.fields)
    return known


def with_old_values(
    wrapper: Wrapper, old: Sequence[Page], carried: Wrapper, new: Sequence[Page]
) -> Wrapper:
    """Teach *carried* the fields of *wrapper* that it has lost, or now gives on far fewer pages.

    The examples are the *old* values, on those *new* pages that are about the same things.
    """
    before = [_filled(wrapper.extract(page)) for page in old]
    after = [_filled(carried.extract(page)) for page in new]
    names = wrapper.field_names
    lost = {path.partition(".")[0] for path in set(carried.lost) - set(wrapper.lost)}
    was, now = _shares(wrapper), _shares(carried)
    rarer = (name for name in names if now[name] < MIN_SHARE_STILL_FILLED * was[name])
    urls = ([[page.url] if page.url else [] for page in pages] for pages in (old, new))
    texts = ([_telling_texts(item, names) for item in items] for items in (before, after))
    pairs = paired(shared_uniquely(*texts)) | paired(shared_uniquely(*urls))
    typed: dict[Page, dict[str, Any]] = {}
    for name in sorted(lost.union(rarer)):
        known = {new[m]: before[n].get(name) for n, m in pairs.items() if "_error" not in before[n]}
        # A text that was rewritten since says nothing about its place.
        shown = {page: value for page, value in known.items() if _may_have(page, value)}
        if len(shown) >= max(MIN_PAIRS, MIN_SHARE_UNCHANGED * len(known)):
            for page, value in shown.items():
                typed.setdefault(page, {})[name] = value
    try:
        teacher = Teacher(new, [Example(*each) for each in typed.items()], lenient=True)
        found = {name: entry for name, entry in teacher.placements().items() if not entry.absent}
        shares = _shares(with_placements(carried, found, teacher.sample, only=found))
        found = {name: e for name, e in found.items() if name in lost or shares[name] > now[name]}
        taught = with_placements(carried, found, teacher.sample, only=found)
    except LearningError:
        return carried
    return taught if found and set(taught.lost) <= set(carried.lost) else carried


def _telling_texts(item: dict[str, Any], names: Sequence[str]) -> list[tuple[str, str]]:
    return [
        (n, item[n])
        for n in names
        if isinstance(item.get(n), str) and len(item[n]) >= MIN_DISTINCTIVE_LENGTH
    ]


def _filled(item: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in item.items() if value not in (None, [])}


def _shares(wrapper: Wrapper) -> dict[str, float]:
    return {each.name: 0 if each.is_lost else each.filled or 0 for each in wrapper.fields}


def _may_have(page: Page, value: object) -> bool:
    """Whether the page may still show a value. Only a text of several words is looked for."""
    if not isinstance(value, str) or " " not in value or format_of(page.text) != "html":
        return True
    return _has_text(page, value) or value in page.text


def _has_text(page: Page, text: str) -> bool:
    return typed_key(text) in typed_key(text_of(page.root))
