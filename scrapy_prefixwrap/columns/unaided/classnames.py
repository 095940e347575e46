"""What classes, ids and URLs say about the data, as opposed to its looks."""

from __future__ import annotations

import re
from collections.abc import Iterator

from scrapy_prefixwrap.columns.sequences import shared_start
from scrapy_prefixwrap.text import stem, terms, words_of

MAX_CLASSES = 2
"""An element with more is styled by utility classes. Only known words name it."""
MAX_QUALIFIED = 4
"""Of more classes, the shortest names the thing, and the rest give its state: ``status-open``."""

_KNOWN = terms(
    """abstract actor address age album amount answer article artist author availability avatar
    award badge bio birthday book brand breadcrumb byline caption cast category character city code
    comment company condition count country cover creator credit currency date day
    description desc dimension director discount distance district duration edition email employer
    episode event excerpt fact feature format genre headline height hour image ingredient intro
    isbn job keyword language length locality location logo manufacturer member message
    model movie name news note offer organization overview owner phone photo place player plot
    position post postal poster price product publisher published quantity question quote rank
    rating reason recipe region release reply result review role runtime salary score season seller
    shipping size sku song source speaker spec star stat state status stock story street studio
    subject subtitle summary synopsis tag tagline team teaser tel thumbnail time title topic total
    track type updated user username variant vendor venue version video view vote website weight
    width year zip"""
)
_UTILITY = re.compile(
    r"[:\[/]|^(?:[mp][trblxyse]?|[whdzgl]|col|text|bg|font|fs|fw|flex|grid|gap|justify|items|align|"
    r"self|border|rounded|shadow|leading|tracking|space|overflow|float|pull|btn|fa[srb]?|icon|"
    r"glyphicon|is|has|u|uk|js|sc|css|jsx|svelte|ng|max|min|line|opacity|order|offset|hidden|ease|"
    r"visible|object|cursor|transition|duration|inset|top|left|right|bottom|table|list|whitespace|"
    r"position|sr|no|pure|ui|size|place|same)-"
)
_LOOKS = frozenset(
    """absolute active alt area auto bar big black block blue body bold border bottom box btn button
    caps cell center centered clear clearfix col color column container content contents current
    dark data default desktop detail details div element entry even field first fix flex
    float fluid font full gray green grey grid group half head header hidden holder horizontal hover
    icon img info inline inner isolate italic item items large last layout lazy lazyload left light
    line link list main medium middle mobile mod module muted normal nowrap odd outer pad padding
    page pane panel primary red relative responsive right row secondary section small span standard
    strong style tab table tbl text tiny top truncate txt underline uppercase val value vertical
    white wide widget wrap wrapper""".split()
)
_VOWEL = re.compile(r"[aeiouy]|[^\x00-\x7f]")
_HASH = re.compile(r"\d[A-Za-z]|[A-Za-z]\d+[A-Za-z]|(?:[A-Z][a-z]?){3}[a-z]?$")
_TEST_IDS = ("[data-test", "[data-qa=", "[data-field=")


def telling_words(marks: tuple[str, ...], known: bool) -> Iterator[tuple[str, ...]]:
    """Names from an element's marks: with a word *known* to name data, or else the others.

    >>> marks = ".mt-2", ".css-1x9ab", ".Card_price__3xYz", ".card__old-price"
    >>> list(telling_words(marks, known=True))
    [('card', 'price'), ('old', 'price')]
    """
    classes = sum(mark[0] == "." for mark in marks)
    styled = classes > MAX_CLASSES
    for mark in sorted(marks, key=len) if classes > MAX_QUALIFIED else marks:
        name = mark[:-1].partition("=")[2] if mark.startswith(_TEST_IDS) else mark[1:]
        if (mark[0] == "[" and not mark.startswith(_TEST_IDS)) or _UTILITY.search(name):
            continue
        pieces = [p for p in name.split("--")[0].split("__") if not _HASH.search(p)]
        spelled = (tuple(filter(_is_telling, words_of(piece))) for piece in reversed(pieces))
        words = next(filter(None, spelled), ())
        places = [index for index, word in enumerate(words) if names_data(word)]
        if known and places:
            yield words[: places[-1] + 1][-2:]
        elif not (known or places or (styled and mark[0] == ".")) and 0 < len(words) < 3:
            yield words


def known_folder(links: list[str]) -> tuple[str, ...]:
    """The last folder in the path of all *links* that is known to name data.

    >>> known_folder(["/films/genre/drama", "/films/genre/war"])
    ('genre',)
    """
    folders = "".join(links[:1])[: shared_start(links)].partition("?")[0].split("/")[:-1]
    return tuple(folder for folder in folders if names_data(folder))[-1:]


def names_data(word: str) -> bool:
    return stem(word) in _KNOWN


def _is_telling(word: str) -> bool:
    return len(word) > 2 and word.isalpha() and word not in _LOOKS and bool(_VOWEL.search(word))
