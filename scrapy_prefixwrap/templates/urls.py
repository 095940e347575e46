"""What a URL hints about its page's template. A hint orders the search and decides nothing."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Container, Iterable
from itertools import count
from urllib.parse import unquote, urlsplit

_SECTION = re.compile(r"[^\W\d_]{1,20}([-_][^\W\d_]{1,20})?")
_FIRST_WORD = re.compile(r"^[^\W\d_]{3,20}(?![^\W\d_])")
_PREFIX = re.compile(r"[^\W\d_]{3,}(?=\d+(?:\.\w+)?$|:[^\W_])")
_KEY = re.compile(r"(?:^|&)([^=&]{1,20})=")


def pattern_of(url: str | None) -> str:
    """Return the URL with a star for each step that looks like one page's own.

    >>> pattern_of("https://shop.example:8443/books/dune-1965/reviews?page=2")
    'shop.example/books/*/*?page'
    """
    parts = urlsplit(url or "")
    *folders, last = parts.path.strip("/").split("/")
    steps = [step if _SECTION.fullmatch(step) else "*" for step in folders]
    # In /search?q=... the query picks the page. In /books/dune the last step does.
    steps.append(last if not last or (not folders and parts.query) else "*")
    keys = "&".join(sorted(set(_KEY.findall(parts.query))))
    return "/".join([parts.hostname or "", *steps]) + (f"?{keys}" if keys else "")


def prefix_of(url: str) -> str:
    """Return the word by which the end of a URL says what kind of thing it names, if it has one.

    >>> [prefix_of(url) for url in ("/issue12", "/User:Ann", "/?id=docs%3Aintro", "/dune-1965")]
    ['issue', 'User', 'docs', '']
    """
    found = _PREFIX.match(re.split("[/=]", unquote(url).rstrip("/"))[-1])
    return found[0] if found else ""


def is_flat(pattern: str) -> bool:
    """Whether the pattern has no folder, so that pages of any template may have it."""
    return pattern.partition("/")[2] == "*"


def name_for(urls: Iterable[str | None], taken: Container[str], kind: str = "page") -> str:
    """Return a name for a new template: the last word that most URLs have, or else *kind*."""
    paths = list(map(_words, urls))
    shared = Counter(word for path in paths for word in dict.fromkeys(reversed(path)))
    usual = [word for word, times in shared.items() if 2 * times > len(paths)]
    stem = usual[0].lower() if usual else kind
    names = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
    return next(name for name in names if name not in taken)


def _words(url: str | None) -> list[str]:
    """Return a URL's folders, or else the first word of its file: ``sql`` in /sql-abort.html."""
    *folders, last = urlsplit(url or "").path.strip("/").split("/")
    sections = [step for step in folders if _SECTION.fullmatch(step)]
    return sections or _FIRST_WORD.findall(last)
