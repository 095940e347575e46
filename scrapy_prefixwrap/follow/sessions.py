"""Session ids in URLs, which would make every link look new."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import lru_cache
from urllib.parse import urlsplit

from w3lib.url import canonicalize_url

from scrapy_prefixwrap.follow.urls import CACHED_URLS

MIN_LINKS = 3
"""Links to different pages that must have an id in one position before it counts as a session's."""

_STANDARD_NAME = r"(?:jsessionid|phpsessid|aspsessionid\w*|sessid|oscsid|zenid|cfid|cftoken)"
_STANDARD = re.compile(
    rf";{_STANDARD_NAME}=[^/?;&]*|(?<=[?&]){_STANDARD_NAME}=[^&]*&?", re.IGNORECASE
)
_IN_FOLDER = re.compile(r"/\((?:[A-Z]\(\w+\))+\)(?=/)")
"""The way of ASP.NET, as in ``/(S(lit3py55t21z5v55vlm25s55))/page``. Relative links need it."""
_POSITION = re.compile(
    r"(?P<named>[/?&;](?:s|sid|\w*sess(?:ion)?[_-]?(?:id)?)[=/])(?=[a-z]*\d)[\w.,-]{8,}(?=$|[/?&;])"
    r"|(?P<unnamed>/|[?&;][\w.-]+=)(?=[a-z-]*\d)(?:[a-z\d]{16,}|[a-f\d-]{36})(?=$|[/?&;])",
    re.IGNORECASE,
)
_canonical = lru_cache(CACHED_URLS)(canonicalize_url)


def without_session_id(url: str) -> str:
    """Remove the parameters that web frameworks use for a session and for nothing else.

    >>> without_session_id("/tea;jsessionid=1A2B?PHPSESSID=3c4d&page=2")
    '/tea?page=2'
    """
    cleaned = _STANDARD.sub("", url)
    return url if cleaned == url else cleaned.rstrip("?&")


class SessionIds:
    """Learns where else a site's URLs have a session id.

    A long id in a URL may as well name an entity, and to ignore that would merge entities. So a
    position needs a name such as ``sid``, or else one id that is in all links of a page though the
    page's own URL lacks it. A position is never ignored once two links have differed only there.
    """

    def __init__(self) -> None:
        self._positions: set[str] = set()
        self._identifying: set[str] = set()

    def key(self, url: str) -> str:
        """Return the normal form of a URL, which has no session id."""
        return _canonical(_without(_IN_FOLDER.sub("", url), self._positions))

    def for_item(self, url: str) -> str:
        """Return a URL without its session id, unless that is a folder, which links may need."""
        return _without(url, {each for each in self._positions if "=" in each})

    def learn(self, page_url: str, urls: Collection[str]) -> None:
        """Learn from the distinct *urls* by which a page links to its own site."""
        found: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
        for url in urls:
            for position, value, rest in _ids(url):
                found[position][rest].add(value)
        for position, by_rest in found.items():
            values = set().union(*by_rest.values())
            if any(len(each) > 1 for each in by_rest.values()):
                self._identifying.add(position)
            elif len(by_rest) >= MIN_LINKS:
                has_home = any(urlsplit(rest)[2:4] in (("/", ""), ("", "")) for rest in by_rest)
                is_everywhere = len(by_rest) * (2 if has_home else 1) >= len(urls)
                is_new = len(values) == 1 and values.pop() not in page_url
                if position.startswith("named") or (is_everywhere and is_new):
                    self._positions.add(position)
        self._positions -= self._identifying


def _without(url: str, positions: set[str]) -> str:
    url = without_session_id(url)
    for position in positions:
        url = next((rest for at, _, rest in _ids(url) if at == position), url)
    return url


def _ids(url: str) -> Iterator[tuple[str, str, str]]:
    """Yield what may be a session id: its position, its text, and the URL without it."""
    for found in _POSITION.finditer(url, url.find("/", len("https://"))):
        before, after = url[: found.start()], url[found.end() :]
        if found[0].startswith("?") and after:
            after = f"?{after[1:]}"
        position = f"named {found['named']}" if found["named"] else found["unnamed"]
        if position == "/":
            position = f"step {before.count('/')}"
        yield position.replace("?", "&"), found[0][1:], before + after
