"""How the URLs of one site relate to each other."""

from __future__ import annotations

import re
from collections import Counter
from functools import lru_cache
from itertools import combinations
from urllib.parse import SplitResult, parse_qsl, unquote, urljoin, urlsplit

from w3lib.url import safe_url_string

MAX_STEPS = 4
"""Steps of a path that tell link patterns apart. Some sites make ever longer paths."""
MAX_KEYS = 6
"""Query keys that are left out in pairs as well as singly. The pairs grow quadratically."""
CACHED_URLS = 2000
"""Results that are remembered, since most links of a page are in the menus of all pages."""

_INDEX = re.compile(r"/(index\.\w+)?$")
_FROM_ROOT = re.compile(r"/\w|(https?:)?//\w")
_HASH = re.compile(r"(?=.*[a-f])[\da-f]{7,}")


def site_of(url: str) -> tuple[str, int | None]:
    """Return the host without ``www.``, and the port unless it is a default one."""
    parts = urlsplit(url)
    port = None if parts.port in (80, 443) else parts.port
    return (parts.hostname or "").removeprefix("www."), port


def without_password(url: str) -> str:
    """Return a URL without its user and password.

    >>> without_password("https://ann:p@ss@shop.example/a@b")
    'https://shop.example/a@b'
    """
    return re.sub(r"(?<=://)[^/?#]*@", "", url, count=1) if "@" in urlsplit(url).netloc else url


def absolute_url(href: str | None, base: str, encoding: str = "utf-8") -> str | None:
    """Return the URL that a link leads to, without its fragment, or None if it is no URL."""
    if href is None:
        return None
    root = "/".join(base.split("/", 3)[:3])
    return _joined(href.strip(), root if _FROM_ROOT.match(href) else base, encoding)


@lru_cache(CACHED_URLS)
def _joined(href: str, base: str, encoding: str) -> str | None:
    try:
        url = safe_url_string(urljoin(base, href), encoding)
    except ValueError:
        return None
    return without_password(url.partition("#")[0])


def link_pattern(url: str, source: str) -> str:
    """Return the form of a link's URL, as far as it differs from that of the page that has it.

    >>> link_pattern("/tea/green/12?sort=name&page=2", "/?sort=name")
    '/tea/*/N?page'
    >>> link_pattern("/tea/12/reviews", "/tea/12"), link_pattern("/tea/12?print=1", "/tea/12")
    ('./*', '.?print')
    """
    parts = urlsplit(url)
    steps, above = _steps(parts), _steps(urlsplit(source))
    masks = ["N" if step.isdigit() else "*" for step in steps]
    if steps == above or (above and steps[: len(above)] == above):
        masks = [".", *masks[len(above) :]]
    else:
        is_section = masks[:1] == ["*"] and (len(steps) > 1 or parts.query)
        masks = ["", steps[0], *masks[1:]] if is_section else ["", *masks]
    keys = "&".join(sorted(new_parameters(url, source)))
    return "/".join(masks[: MAX_STEPS + 1]) + (f"?{keys}" if keys else "")


def path_of(url: str) -> str:
    """Return a URL without its query."""
    return url.partition("?")[0]


def new_parameters(url: str, source: str) -> dict[str, str]:
    """Return what a link adds to the query of its page, or gives another value.

    >>> new_parameters("/bugs?state=closed&sort=age", "/bugs?state=open&sort=age")
    {'state': 'closed'}
    """
    present = set(parse_qsl(urlsplit(source).query))
    return dict(pair for pair in parse_qsl(urlsplit(url).query) if pair not in present)


def changed_keys(url: str, other: str) -> set[str]:
    """Return the query keys that do not have the same values in both URLs."""
    ours, theirs = (set(parse_qsl(urlsplit(each).query)) for each in (url, other))
    return {key for key, _ in ours ^ theirs}


def without_query_keys(url: str) -> list[str]:
    """Return the URL without its query, and without any one or two of its keys.

    >>> without_query_keys("/show?id=4&print=1")
    ['/show', '/show?id=4', '/show?print=1']
    """
    path, _, query = url.partition("?")
    if not query:
        return []
    pairs = query.split("&")
    sizes = [len(pairs) - 2, len(pairs) - 1] if len(pairs) <= MAX_KEYS else [len(pairs) - 1]
    kept = (each for size in sizes if size > 0 for each in combinations(pairs, size))
    return [path, *(f"{path}?{'&'.join(each)}" for each in kept)]


def shorter_forms(url: str) -> list[str]:
    """Return the URLs that this one extends by query keys or by one or two steps."""
    path = path_of(url).rstrip("/")
    folders = [path.rsplit("/", steps)[0] for steps in (0, 1, 2)]
    forms = [*without_query_keys(url), *(each + end for each in folders for end in ("", "/"))]
    return [form for form in forms if form != url]


def mentions(url: str, other: str) -> bool:
    """Return whether *url* has what names the page *other*: its query values or its last step.

    >>> mentions("/show?title=Fern&revision=3", "/wiki/Fern"), mentions("/wiki/Fern-2", "/Fern")
    (True, False)
    """
    ours, theirs = urlsplit(url), urlsplit(other)
    name = set(_values(theirs) or _steps(theirs)[-1:])
    return bool(name) and name <= {*_steps(ours), *_values(ours)}


def may_be_alias(url: str, other: str) -> bool:
    """Return whether two paths end in one name, as a product's do under each of its categories.

    >>> may_be_alias("/sale/fern", "/fern/"), may_be_alias("/p/7", "/p/7-fern")
    (True, True)
    >>> may_be_alias("/commit/3ab7014e46", "/commit/3ab7014"), may_be_alias("/p/7", "/p/71")
    (True, False)
    """
    ours, theirs = urlsplit(url), urlsplit(other)
    short, long = sorted(
        (_INDEX.sub("", x.path).rpartition("/")[2] for x in (ours, theirs)), key=len
    )
    is_abbreviated = _HASH.fullmatch(short) and long.startswith(short)
    has_title_added = short.isdecimal() and long.startswith(f"{short}-")
    return ours.query == theirs.query and bool(short == long or is_abbreviated or has_title_added)


def is_next(url: str, source: str) -> bool:
    """Return whether *url* is *source* with one number raised by one, or with a 2 added.

    >>> is_next("/tea?page=2", "/tea"), is_next("/tea/p/4", "/tea/p/3"), is_next("/tea/3", "/tea")
    (True, True, False)
    """
    ours, theirs = (Counter(re.findall(r"[^/?&=._-]+", each)) for each in (url, source))
    added, lost = list(ours - theirs), list(theirs - ours)
    if not lost:
        return "2" in added and len(added) <= 2
    return len(lost) == 1 and lost[0].isdecimal() and added == [str(int(lost[0][:9]) + 1)]


def _steps(parts: SplitResult) -> list[str]:
    return [unquote(step) for step in parts.path.split("/") if step]


def _values(parts: SplitResult) -> list[str]:
    return [value for _, value in parse_qsl(parts.query)]
