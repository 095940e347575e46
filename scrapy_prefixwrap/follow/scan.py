"""What a page says about itself, its texts and its links, from one walk of its tree."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import TYPE_CHECKING
from urllib.parse import urlencode

from lxml.etree import _Element
from parsel import Selector

from scrapy_prefixwrap.follow.urls import absolute_url
from scrapy_prefixwrap.page.document import response_text
from scrapy_prefixwrap.templates.documents import is_written
from scrapy_prefixwrap.templates.shape import PLAIN_CLASS, pack, sign_tree
from scrapy_prefixwrap.text import digest

if TYPE_CHECKING:  # Commands that only read saved pages start without Scrapy.
    from scrapy.http import HtmlResponse

Path = tuple[str, ...]

PLACE_DEPTH = 4
"""Elements, from a link upwards, that make its place. Nested lists then share their places."""
MAX_PATH = 30
"""Ancestors of an element that are looked at. Unclosed tags can nest thousands deep."""
RECORDS = 3
"""Links in one place of a page that make a list."""
MAX_CARD_TEXTS = 30
"""Texts around a link that are its card. A larger record is a whole article, which starts alike."""

_HIDDEN = frozenset({"script", "style", "noscript", "template", "select"})
_URL_ATTRIBUTES = {"a": "href", "area": "href", "frame": "src", "iframe": "src"}
_ACTION_ATTRIBUTE = re.compile(r"(data-)?(.*-)?confirm(-.*)?|(data-)?hx-(post|put|patch|delete)")
_METHOD_ATTRIBUTE = re.compile(r"data-(.*-)?method")
_NEXT = re.compile(
    r"\W*(next|older|weiter|nächste|ältere|suivante?|siguiente|próxim[ao]|successiv[ao]|volgende"
    r"|następna|далее|следующая|次へ|下一页|다음)( page| posts| entries| seite)?\W*|[›»→>]",
    re.IGNORECASE,
)
_PAGE_NUMBER = re.compile(r"=(\d{1,9})(?=&|$)")


@dataclass
class ScannedLink:
    """A link as one page shows it."""

    url: str
    place: str
    text: str = ""
    nofollow: bool = False
    is_pager: bool = False
    """Whether it has ``rel=next``, says "Next", or is a form that picks a page."""
    is_listed: bool = False
    """Whether it is one of a list of links to different pages."""
    card: tuple[str, ...] = ()
    """The texts of the largest block around it that has no other link of its list."""
    key: str = ""
    """The normal form of its URL, once the link is known to be on the site."""
    label: str = ""
    """Its text, or else what a screen reader would say for it."""
    is_bare: bool = False
    """Whether it is an ``a`` element without a picture."""
    is_marked_as_action: bool = False
    """Whether its attributes make a script confirm it, or send it by another method than GET."""
    is_sitemap: bool = False
    is_asked_for: bool = False
    """Whether it matches the user's patterns of links to follow or of pages to include."""


@dataclass
class Scan:
    url: str
    signature: bytes = b""
    is_document: bool = False
    title: str = ""
    heading: str = ""
    """The last ``h1``, since the first may be the site's name, or else the title."""
    canonical: str | None = None
    noindex: bool = False
    texts: set[str] = field(default_factory=set)
    """The page's own texts and images, outside links and lists of links."""
    listed_texts: set[str] = field(default_factory=set)
    """Those beside the links of a list: teasers, comments and the like."""
    link_texts: set[str] = field(default_factory=set)
    anchors: list[ScannedLink] = field(default_factory=list)

    @classmethod
    def of(cls, response: HtmlResponse) -> Scan:
        # Not `response.selector`: it and the response refer to each other, so the tree would stay
        # in memory until the next collection of garbage.
        selector = Selector(response_text(response), type="html")
        scan, root, encoding = cls(response.url), selector.root, response.encoding
        if not isinstance(root, _Element):  # JSON that was served as HTML
            return scan
        # Scrapy looks for a <base> only at the start of a page.
        written = selector.xpath("(//base/@href)[1]").get()
        base = absolute_url(written, response.url, encoding) or response.url
        scan.signature, scan.is_document = pack(sign_tree(root)), is_written(root)
        elements = list(_walk(root))
        blocks, listed = _blocks([(each, path) for each, path in elements if each.tag == "a"])
        records = {blocks[link] for link in listed}
        cards = {block: _card(block) for block in set(blocks.values())}
        holders: dict[_Element | None, set[str]] = {}
        for element, path in elements:
            texts = holders.get(element.getparent(), scan.texts)
            if element in records and texts is not scan.link_texts:
                texts = scan.listed_texts
            if element.tag == "a" and "href" in element.attrib:
                texts = scan.link_texts
            holders[element] = texts
            parts = [element.text, element.get("src"), *(child.tail for child in element)]
            texts.update(" ".join(part.split()) for part in parts if part and part.strip())
            scan._read_facts(element, base, encoding)
            for anchor in _anchors(element, path, base, encoding):
                anchor.is_listed = element in listed
                anchor.card = cards[blocks[element]] if element in blocks else ()
                scan.anchors.append(anchor)
        return scan

    def lengths(self) -> dict[int, int]:
        """Return the length of each text, by its digest."""
        return {
            digest(text): len(text) for text in self.texts | self.listed_texts | self.link_texts
        }

    def _read_facts(self, element: _Element, base: str, encoding: str) -> None:
        if element.tag == "h1":
            self.heading = _text(element) or self.heading
        elif element.tag == "title" and not self.title:
            self.title = _text(element)
            self.heading = self.heading or self.title
        elif element.tag == "meta" and element.get("name", "").lower() == "robots":
            self.noindex |= "noindex" in element.get("content", "").lower()
        elif element.tag == "link" and element.get("rel", "").lower() == "canonical":
            self.canonical = absolute_url(element.get("href"), base, encoding)


def _walk(root: _Element) -> Iterator[tuple[_Element, Path]]:
    """Yield the elements that a reader may see, each with the tags and classes down to it."""
    # What follows </html> is a sibling of the root.
    stack: list[tuple[_Element, Path]] = [(each, ()) for each in [root, *root.itersiblings()][::-1]]
    while stack:
        element, above = stack.pop()
        if isinstance(element.tag, str) and element.tag not in _HIDDEN:
            name = PLAIN_CLASS.search(element.get("class", "")) if len(above) > 1 else None
            path = (*above[-MAX_PATH:], f"{element.tag}.{name[0]}" if name else element.tag)
            yield element, path
            # A drawing's links can be clicked. Its titles and shapes say nothing of the page.
            children = list(element.iter("a")) if element.tag == "svg" else element
            stack += ((child, path) for child in reversed(children))


def _blocks(links: list[tuple[_Element, Path]]) -> tuple[dict[_Element, _Element], set[_Element]]:
    """Return the block of each link that has others like it, and the links that make lists.

    A link's block is the largest element in which no link of its list leads elsewhere.
    """
    lists: dict[Path, list[_Element]] = defaultdict(list)
    for link, path in links:
        lists[path].append(link)
    blocks: dict[_Element, _Element] = {}
    listed: set[_Element] = set()
    for members in lists.values():
        if (targets := len({link.get("href") for link in members})) < 2:
            continue
        lines = [[link, *islice(link.iterancestors(), MAX_PATH)] for link in members]
        pairs = {(each, line[0].get("href")) for line in lines for each in line}
        counts = Counter(element for element, _ in pairs)
        for line in lines:
            blocks[line[0]] = [each for each in line if counts[each] == 1 or each is line[0]][-1]
        listed.update(members if targets >= RECORDS else ())
    return blocks, listed


def _card(block: _Element) -> tuple[str, ...]:
    texts = filter(None, (" ".join(str(text).split()) for text in block.itertext()))
    return tuple(islice(texts, MAX_CARD_TEXTS))


def _anchors(element: _Element, path: Path, base: str, encoding: str) -> Iterator[ScannedLink]:
    if element.tag not in ("form", "link", *_URL_ATTRIBUTES):
        return
    place = " ".join(path[-PLACE_DEPTH:])
    rel = element.get("rel", "").lower().split()
    if element.tag == "form":
        buttons = element.xpath(".//button//text() | .//input[@type='submit']/@value")
        label = " ".join(map(str, buttons))  # type: ignore[arg-type]
        urls = (absolute_url(each, base, encoding) for each in _pager_targets(element, base))
        yield from (ScannedLink(url, place, is_pager=True, label=label) for url in urls if url)
        return
    attribute = "href" if "next" in rel else _URL_ATTRIBUTES.get(element.tag)
    if attribute is None or "download" in element.attrib:
        return
    if url := absolute_url(element.get(attribute, element.get("xlink:href")), base, encoding):
        text = _text(element) or element.get("title", "")
        picture = element.find(".//img")
        alt = "" if picture is None else picture.get("alt", "")
        label = element.get("aria-label") or text or alt
        yield ScannedLink(
            url,
            place,
            text,
            nofollow="nofollow" in rel,
            is_pager="next" in rel or bool(_NEXT.fullmatch(label) or _NEXT.fullmatch(text)),
            label=label,
            is_bare=element.tag == "a" and picture is None,
            is_marked_as_action=any(_marks_action(str(k), str(v)) for k, v in element.items()),
        )


def _marks_action(name: str, value: str) -> bool:
    if _METHOD_ATTRIBUTE.fullmatch(name):
        return value.strip().lower() in ("post", "put", "patch", "delete")
    return bool(_ACTION_ATTRIBUTE.fullmatch(name)) or (name == "onclick" and "confirm" in value)


def _pager_targets(form: _Element, base: str) -> Iterator[str]:
    """Yield the URLs that a GET form asks for when a reader only picks a page by its number."""
    if form.get("method", "").strip().lower() not in ("", "get"):
        return
    fixed: dict[str, str] = {}
    choices: list[dict[str, str]] = []
    for control in form.iter("input", "button", "select", "textarea"):
        name, value = control.get("name"), control.get("value", "")
        kind = control.get("type", "submit" if control.tag == "button" else control.tag).lower()
        if not name or "disabled" in control.attrib or "formmethod" in control.attrib:
            continue
        if kind == "hidden":
            fixed[name] = value
        elif kind == "submit":
            choices.append({name: value})
        elif kind == "select":
            options = (each.get("value", _text(each)) for each in control.iter("option"))
            choices += ({name: option} for option in options if option.isdigit())
        elif kind in ("input", "text", "number") and value in ("1", *_PAGE_NUMBER.findall(base)):
            choices.append({name: str(int(value) + 1)})
        else:
            return  # It wants something typed, as a search does.
    action = (form.get("action") or base).partition("#")[0].partition("?")[0]
    for choice in choices or [{}]:
        if any(value.isdigit() for value in (fixed | choice).values()):
            yield f"{action or base.partition('?')[0]}?{urlencode(fixed | choice)}"


def _text(element: _Element) -> str:
    return " ".join("".join(map(str, element.itertext())).split())
