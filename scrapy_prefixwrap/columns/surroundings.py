"""Where a value stands on a page, and what the page has around it."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain, islice
from typing import NamedTuple, TypeVar
from urllib.parse import parse_qs, unquote, urlsplit

from lxml.etree import _Element

from scrapy_prefixwrap.page import Page
from scrapy_prefixwrap.page.index import PageIndex
from scrapy_prefixwrap.page.outline import HEADINGS
from scrapy_prefixwrap.page.scripts import MEMBER
from scrapy_prefixwrap.page.tokens import children
from scrapy_prefixwrap.page.virtual import Token
from scrapy_prefixwrap.text import MAX_LABEL, letters_of
from scrapy_prefixwrap.wrapper.values import absolute

_T = TypeVar("_T")

MAX_LEVELS = 5
"""Levels above a value at which an element may still be about it."""
MAX_CARD = 12
"""Texts in a teaser's card."""
MIN_SHARE_OF_SPOTS = 0.6
"""What fewer of a column's values have around them stands there by chance."""

_NAMING = ("class", "id", "itemprop", "name", "rel", "headers", "data-testid", "data-field")
_TAG_NAMES = {"address": ["address"], "time": ["time", "date"], "blockquote": ["quote"]}
_MENU = re.compile(r"nav|menu|button|toolbar|(?<![a-z])tabs?(?![a-z])(?!-?(?:pane|content))", re.I)
_ICON = re.compile(r"\b(?:fa|bi|mdi|\w*icon)[-_]+(\S+)")
_DIALOG = re.compile(r"modal|dialog|dropdown", re.I)


class PageTexts(PageIndex):
    """A page's index, with what the site says of the page: its title, URL, teasers and metadata."""

    def __init__(self, page: Page) -> None:
        super().__init__(page.root)
        self.page = page

    @cached_property
    def title(self) -> str:
        """The letters of the page's ``<title>``."""
        return letters_of(self.page.root.findtext("head/title") or "")

    @cached_property
    def url(self) -> str:
        return letters_of(unquote(self.page.url or "").partition("//")[2].partition("/")[2])

    @cached_property
    def teasers(self) -> str:
        return letters_of("".join(self.page.teasers))

    @cached_property
    def declared(self) -> dict[str, set[str]]:
        """By the letters of a value, its names in the page's JSON and ``meta`` elements."""
        names = defaultdict(set)
        for each in self.page.root.iter("meta"):
            name = each.get("property") or each.get("name") or each.get("itemprop") or ""
            names[letters_of(each.get("content", ""))].add(name)
        pending: list[tuple[Token, tuple[str, ...]]] = [
            (token, ())
            for parent in {each.getparent() for each in self.page.root.iter("script")}
            if parent is not None
            for token in children(parent)
            if not isinstance(token, str) and token.tag == MEMBER
        ]
        while pending:
            token, keys = pending.pop()
            if isinstance(token, str):
                names[letters_of(token)].add(" ".join(keys))
            else:
                is_key = token.tag == MEMBER and not token.get("rel")
                own = [token.get("name") or ""] if is_key else []
                pending += ((child, (*keys, *own)[-2:]) for child in children(token))
        return names

    @cached_property
    def heading(self) -> int:
        """The number of texts before the main heading: the one that the ``<title>`` repeats."""
        spans = [span for each in self.page.root.iter("h1", "h2") if (span := self.spans.get(each))]
        titles = [each for each in spans if letters_of(self.texts[each.start]) in self.title]
        longest = max(titles, key=lambda each: len(self.texts[each.start]), default=None)
        first = next(filter(None, map(self.spans.get, self.page.root.iter("h1"))), range(0))
        return (longest or first).start

    def spot(self, element: _Element, text: str = "") -> Spot | None:
        """Return the place of *element* or, if a *text* is given, of that text within it."""
        if (span := self.spans.get(element)) is None:
            return None
        if not text:
            return Spot(self, element, span)
        found = (at for at in span if _start_alike(self.texts[at], text))
        if (start := next(found, None)) is None:
            return None
        end = start + 1
        while end in span and self.texts[end] in text:
            end += 1
        return Spot(self, self.parents[start] if end == start + 1 else element, range(start, end))


def _start_alike(shown: str, value: str) -> bool:
    return value[:MAX_LABEL] in shown or (len(shown) > 1 and value.startswith(shown))


class Spot(NamedTuple):
    """One value on one page: the element that holds it, and its texts among the page's."""

    page: PageTexts
    element: _Element
    span: range

    @property
    def before(self) -> str:
        return self.page.texts[self.span.start - 1] if self.span.start else ""

    @property
    def first(self) -> str:
        return self.page.texts[self.span.start]

    @property
    def after(self) -> str:
        return "".join(self.page.texts[self.span.stop : self.span.stop + 1])

    @property
    def is_one_paragraph(self) -> bool:
        """Whether the value is a paragraph with another right before or after it."""
        beside = [x for x in (self.element.getprevious(), self.element.getnext()) if x is not None]
        return self.element.tag == "p" and any(x.tag == "p" and not x.attrib for x in beside)

    def icons(self) -> list[str]:
        """Return the names of the icons that stand with it alone: "phone" of ``fa-phone``."""
        inside = self.holders(0, ())[-1].iter("i", "span", "svg")
        classes = (each.get("class", "") for each in inside if not self.page.spans.get(each))
        return _ICON.findall(" ".join(classes))

    def outwards(self) -> Iterator[_Element]:
        """Yield the element and its ancestors, up to the one that has the main heading too."""
        for each in chain((self.element,), self.element.iterancestors()):
            span = self.page.spans[each]
            if each.tag == "body" or (span != self.span and self.page.heading in span):
                return
            yield each

    def holders(self, others: int, own: Container[str]) -> list[_Element]:
        """Return the elements around the value that have at most so many *others* texts.

        The *own* texts do not count: the value's label and unit, and the rest of its list.
        """
        found = [self.element]
        for each in islice(self.element.iterancestors(), MAX_LEVELS):
            texts = (self.page.texts[at] for at in self.page.spans[each] if at not in self.span)
            if each.tag == "body" or any(islice((t for t in texts if t not in own), others, None)):
                break
            found.append(each)
        return found

    @property
    def is_in_menu(self) -> bool:
        """Whether the value is in a dialog, or is something to click in a menu or a tab bar."""
        near = list(islice(self.outwards(), MAX_LEVELS))
        names = " ".join(f"{x.tag} {x.get('class', '')} {x.get('role', '')}" for x in near)
        is_control = any(each.tag in ("a", "button") for each in near)
        return bool(_DIALOG.search(names) or (is_control and _MENU.search(names)))

    @property
    def is_in_card(self) -> bool:
        """Whether the value is in a teaser: a small block that starts with another page's title.

        The title links to a page like the value's own. If the URLs are unknown, a picture must have
        the same link, and the block must be one of several.
        """
        for block in self.outwards():
            if len(span := self.page.spans[block]) > MAX_CARD or self.page.heading in span:
                break
            if self.page.is_label(span.start - 1) or self.page.is_label(span.start):
                break
            link = next((each for each in block.iter("a") if self.page.spans.get(each)), None)
            is_first = link is not None and self.page.spans[link].start <= span.start + 1
            if link is not None and is_first and len(span) > 1 and self._is_teaser(link, block):
                return True
        return False

    def _is_teaser(self, link: _Element, block: _Element) -> bool:
        page, href = self.page.page, link.get("href", "#")
        if href.startswith(("#", "?", "javascript:")):
            return False
        pictured = [each.get("href") for each in block.iter("a") if each.find(".//img") is not None]
        siblings = chain(*(block.itersiblings(block.tag, preceding=way) for way in (False, True)))
        is_in_row = href in pictured and any(x.get("class") == block.get("class") for x in siblings)
        if not page.url:
            return is_in_row
        is_title = href in pictured or " " in self.page.texts[self.page.spans[link].start]
        is_title |= next(block.iter(*HEADINGS), None) is not None
        return is_title and _are_alike(absolute(href, page.base_url), page.url, is_in_row)


def _are_alike(link: str, url: str, in_any_folder: bool) -> bool:
    """Whether two URLs differ only in their last step, their numbers or their query's values."""
    try:
        ours, theirs = urlsplit(url), urlsplit(link)
    except ValueError:
        return False
    one, other = (each.path.strip("/").split("/") for each in (ours, theirs))
    if one == other or ("." in one[-1] and ours.query):  # The query says which page it is.
        keys = [sorted(parse_qs(each.query)) for each in (ours, theirs)]
        return one == other and keys[0] == keys[1] and ours.query != theirs.query
    folders = {re.sub(r"\d+", "", "/".join(each[:-1])) for each in (one, other)}
    is_alike = len(one) == len(other) and (in_any_folder or len(folders) == 1)
    return ours.netloc == theirs.netloc and is_alike


def usual(spots: Sequence[Spot], traits: Callable[[Spot], Iterable[_T]]) -> list[_T]:
    """Return the *traits* that most of the spots have."""
    counts = Counter(trait for spot in spots for trait in dict.fromkeys(traits(spot)))
    return [trait for trait, count in counts.items() if count >= MIN_SHARE_OF_SPOTS * len(spots)]


def names_of(elements: Iterable[_Element]) -> Iterator[str]:
    """Yield the elements' classes, ids and other names, each also as its most particular part."""
    for element in elements:
        names = [name for key in _NAMING for name in element.get(key, "").split()]
        names += [element.tag] if "-" in element.tag else _TAG_NAMES.get(element.tag, ())
        yield from names
        yield from (name.rpartition("__")[2] for name in names if "__" in name)


def _href(spot: Spot) -> str:
    inner = (a for a in spot.element.iterdescendants("a") if spot.page.spans.get(a) == spot.span)
    near = chain(islice(spot.outwards(), 3), islice(inner, 1))
    return next((each.get("href", "") for each in near if each.tag == "a"), "")


def leads_away(spot: Spot) -> bool:
    return bool(_href(spot).partition("#")[0])


def link_words(spot: Spot) -> list[str]:
    """Return the steps or keys of the URL that the value links to: "genre" of ``/genre/war``."""
    path, _, query = re.sub(r"^\w*:?//[^/]*", "", _href(spot)).partition("?")
    return re.findall(r"([^&=]+)=", query)[:2] or re.split("[/:]", path.strip("/"))[:-1][-2:]
