"""Note the texts that never varied in the sample, so that a page where one does is noticed."""

from __future__ import annotations

from dataclasses import replace

from scrapy_prefixwrap.columns.sample import Sample
from scrapy_prefixwrap.columns.unaided.furniture import is_around
from scrapy_prefixwrap.page.scripts import MEMBER
from scrapy_prefixwrap.page.text import text_of
from scrapy_prefixwrap.text import MAX_LABEL, checksum_of, label_of
from scrapy_prefixwrap.ufre.grammar import Element, Free, Slot, leading_to, map_slots
from scrapy_prefixwrap.ufre.marks import ANY_LABEL


def with_wordings(grammar: Element, sample: Sample, read: frozenset[int]) -> Element:
    """Return *grammar* with the wording of each constant beside the slots that are *read*."""
    entered = leading_to(grammar, read)

    def noted(slot: Slot) -> Slot:
        if isinstance(slot, Free) or slot.symbol.tag in ("head", MEMBER):
            return slot
        if isinstance(slot, Element) and slot.id in entered:
            return replace(slot, content=map_slots(slot.content, noted))
        # A row with a rare label stands for all unknown ones, so one sight of it is enough.
        least = 1 if ANY_LABEL in slot.symbol.tests else 2
        if slot.id in entered or len(found := sample.matched[slot.id]) < least:
            return slot
        if isinstance(slot, Element) and is_around(slot, sample.trails[slot.id][:-1]):
            return slot
        texts = map(text_of, found.values())
        first = next(texts)
        if f"label:{label_of(first.replace(':', ' '))}" in slot.symbol.tests:
            return slot  # a bare label, which may be reworded: "Author", "Authors"
        is_constant = len(first) <= MAX_LABEL and all(text == first for text in texts)
        return replace(slot, wording=checksum_of(first)) if is_constant else slot

    return replace(grammar, content=map_slots(grammar.content, noted))
