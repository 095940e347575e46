"""What stands around a matched slot: its neighbours, the label before it, its mark-up."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from scrapy_prefixwrap.page.tables import CELLS
from scrapy_prefixwrap.page.text import edge_text, text_of, text_of_run
from scrapy_prefixwrap.page.virtual import Token
from scrapy_prefixwrap.text import label_of
from scrapy_prefixwrap.ufre.grammar import Element
from scrapy_prefixwrap.ufre.matcher import Place

MAX_BESIDE = 3
"""The siblings of a value in a pair: its label, and perhaps an icon and a separator."""
_CLOSING = {"(": ")", "[": "]", "（": "）"}


def text_across(places: Sequence[Place]) -> str:
    """The text from the first of some siblings to the last, with all that stands between."""
    if not places:
        return ""
    tokens = places[0].tokens
    end = max(place.end for place in places)
    text = text_of_run(tokens[min(place.start for place in places) : end])
    # A bracket that stands alone has no slot, but belongs to the text that opened it.
    after = text_of(tokens[end])[:1] if end < len(tokens) else ""
    is_open = any(after == b and text.count(a) > text.count(b) for a, b in _CLOSING.items())
    return text + after if is_open else text


def label_before(places: Iterable[Place]) -> str:
    """The last text before a slot, as a label. *places* are its own, then its ancestors'.

    It does not judge what is a label: it gives the text that an example's label is compared with.
    """
    for tokens, start, _ in places:
        for index in reversed(range(start)):
            if text := edge_text(tokens[index], last=True):
                return label_of(text)
    return ""


def cell_in(trail: Sequence[Element]) -> Element | None:
    """Return the innermost table cell among the elements around a slot."""
    return next((each for each in reversed(trail) if each.symbol.tag in CELLS), None)


def partners_of(places: Iterable[Place]) -> Iterator[Token]:
    """The other half of each pair that a slot is in, such as its label, going outwards.

    *places* are the slot's own, then those of its ancestors.
    """
    for tokens, start, end in places:
        if len(tokens) - (end - start) > MAX_BESIDE:
            return
        others = [each for each in (*tokens[:start], *tokens[end:]) if edge_text(each)]
        if len(others) > 1:
            return
        yield from others
