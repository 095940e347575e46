"""Whether a value still stands in the mark-up in which a spider's selector found it.

If it does, the selector still finds it, and the spider has left it out on purpose. Stored plans
have these descriptions as text, so their spelling must stay as it is.
"""

from __future__ import annotations

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate, islice
from typing import Any

from lxml.etree import iselement

from scrapy_prefixwrap.bind.wanted import leaves_of
from scrapy_prefixwrap.heal.plan import MIN_USUAL_SHARE
from scrapy_prefixwrap.page import Page
from scrapy_prefixwrap.page.scripts import MEMBER
from scrapy_prefixwrap.page.text import CAPTIONS
from scrapy_prefixwrap.page.tokens import children
from scrapy_prefixwrap.page.virtual import Token, Tree
from scrapy_prefixwrap.text import COLONS, MAX_LABEL
from scrapy_prefixwrap.ufre.grammar import MAX_DEPTH
from scrapy_prefixwrap.wrapper.values import LINKS, absolute

MAX_PLACES = 20
"""Places of one value that are described. A digit is all over a page."""

_EXACT = "="
_WORD = re.compile(r"[\u2e80-\ud7af]|[^\W_\u2e80-\ud7af]+")


class PageMarkup:
    """A page's texts and attributes as one run of words, each with the elements around it."""

    def __init__(self, page: Page) -> None:
        shown: list[tuple[str, tuple[Tree, ...]]] = []
        hidden = []
        pending: list[tuple[Token, tuple[Tree, ...]]] = [(page.root, ())]
        while pending:
            token, around = pending.pop()
            if isinstance(token, str):
                shown.append((token, around))
            elif token.tag != "select":  # Its options are every value that a field could have.
                around = (token, *around[:MAX_DEPTH])
                for name, value in token.items() if token.tag != MEMBER else ():
                    hidden.append(
                        (
                            absolute(str(value).strip(), page.base_url)
                            if name in LINKS
                            else str(value),
                            around,
                        )
                    )
                pending += [(child, around) for child in reversed(children(token))]
        self._pieces = [each for each in (*shown, *hidden) if _WORD.search(each[0])]
        texts = [_spaced(text) for text, _ in self._pieces]
        self._text, self._starts = "".join(texts) + " ", [0, *accumulate(map(len, texts))]

    def of(self, value: Any) -> set[str]:
        """Return the tags and classes above a value, its exact path, and the captions before it."""
        first = next(leaves_of(value), "")
        if isinstance(first, float):
            first = f"{first:.2f}" if first % 1 else f"{first:.0f}"
        wanted = _spaced(str(first))
        found = [
            each.start()
            for each in islice(
                re.finditer(re.escape(wanted) + "(?= )", self._text), 15 * MAX_PLACES
            )
            if wanted
        ]
        places = [(bisect_right(self._starts, at) - 1, at) for at in found]
        # A mention in a long text counts only if nothing else does.
        close = [
            p
            for p in places
            if self._starts[p[0] + 1] - self._starts[p[0]] <= len(wanted) + MAX_LABEL
        ]
        return {each for place in (close or places)[:MAX_PLACES] for each in self._at(*place)}

    def _at(self, number: int, offset: int) -> Iterator[str]:
        (_, around), (before, beside) = self._pieces[number], self._pieces[number - 1]
        caption = self._text[self._starts[number] : offset]
        if not caption and (before.rstrip().endswith(COLONS) or beside[0].tag in CAPTIONS):
            caption = _spaced(before)
        if caption:
            yield "caption " + "".join(caption.split()[-3:])[-MAX_LABEL:].removesuffix("s")
        steps = [_step(each) for each in around if each.tag not in ("html", "body")]
        yield (tags := "/".join(tag for tag, _, _ in steps))
        yield from (f"{tags} {up}.{mark}" for up, step in enumerate(steps) for mark in step[1])
        yield _EXACT + "/".join(f"{'.'.join([tag, *marks])}[{n}]" for tag, marks, n in steps)


def _spaced(text: str) -> str:
    return "".join(f" {word}" for word in _WORD.findall(text.casefold()))


def _step(element: Tree) -> tuple[str, list[str], int]:
    """Return an element's tag, its classes and id without digits, and its place among siblings."""
    marks = f"{element.get('class') or ''} {element.get('id') or ''}".split()
    earlier = element.itersiblings(element.tag, preceding=True) if iselement(element) else ()
    return element.tag, sorted(re.sub(r"\d+", "", each) for each in marks), len(list(earlier))


def usual_markup(values: Sequence[tuple[PageMarkup, Any]]) -> tuple[str, ...]:
    found = [markup for page, value in values if (markup := page.of(value))]
    counts = Counter(each for markup in found for each in markup)
    return tuple(
        sorted(each for each, count in counts.items() if count >= MIN_USUAL_SHARE * len(found))
    )


def has_moved(usual: Sequence[str], page: PageMarkup, value: Any, exactly: bool) -> bool:
    """Whether the value's mark-up has changed. *exactly* counts a new class or position."""
    wanted = {each for each in usual if exactly or not each.startswith(_EXACT)}
    return not wanted or not wanted <= page.of(value)
