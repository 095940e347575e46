"""What classes and ids say about the data, as opposed to its looks."""

from __future__ import annotations

import re
from collections.abc import Iterator

from scrapy_prefixwrap.schema.words import words_of

_UTILITY = re.compile(
    r"[:\[/]|^(?:[mp][trblxyse]?|[whdzg]|col|text|bg|font|fs|fw|flex|grid|gap|justify|items|align|"
    r"self|border|rounded|shadow|leading|tracking|space|overflow|float|pull|btn|fa[srb]?|icon|"
    r"glyphicon|is|has|u|uk|js|sc|css|jsx|svelte|ng|max|min|line|opacity|order|offset|hidden|"
    r"visible|object|cursor|transition|duration|inset|top|left|right|bottom|table|list|whitespace|"
    r"position|sr|no|pure|ui)-"
)
_LOOKS = frozenset(
    "active alt auto bar big black block blue body bold border bottom box btn button caps cell "
    "center centered cf clear clearfix col color column container content contents current dark "
    "default desktop div el element even field first fix flex float fluid font full gray green grey "
    "grid group half hidden holder horizontal hover icon img info inline inner italic item items "
    "large last layout lazy lazyload left lg li light line link list main md medium middle mobile "
    "mod module muted normal nowrap odd outer pad padding page pane panel primary red relative "
    "absolute responsive right row section secondary sm small span strong style table tbl td text "
    "tiny top tr truncate txt ul underline uppercase val value vertical white wide widget wrap "
    "wrapper xl xs data entry detail details js".split()
)
_VOWEL = re.compile(r"[aeiouy]|[^\x00-\x7f]")
_HASH = re.compile(r"\d[A-Za-z]|[A-Za-z]\d+[A-Za-z]|(?:[A-Z][a-z]?){3}[a-z]?$")


def telling_words(marks: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
    """Names from an element's marks, the best first.

    >>> list(telling_words((".mt-2", ".css-1x9ab", ".Card_price__3xYz", ".product-card__old-price")))
    [('card', 'price'), ('old', 'price')]
    """
    for mark in marks:
        if mark[0] in ".#":
            name = mark[1:]
        elif mark.startswith(("[data-test", "[data-qa=", "[data-stat=", "[data-field=")):
            name = mark[:-1].partition("=")[2]
        else:
            continue
        if _UTILITY.search(name):
            continue
        pieces = [p for p in name.split("--")[0].split("__") if not _HASH.search(p)]
        for piece in reversed(pieces):
            if words := tuple(filter(_is_telling, words_of(piece))):
                yield words[-3:]
                break


def _is_telling(word: str) -> bool:
    word = word.rstrip("0123456789")
    return len(word) > 2 and word.isalpha() and word not in _LOOKS and bool(_VOWEL.search(word))
