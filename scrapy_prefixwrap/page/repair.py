"""Turn the tree that lxml parses into the one that a reader of the page meets in a browser."""

from __future__ import annotations

import re
from contextlib import suppress
from typing import Any
from urllib.parse import urlencode

from lxml import etree
from lxml.etree import _Element

from scrapy_prefixwrap.page.pictures import set_background, set_sources
from scrapy_prefixwrap.page.text import INLINE, text_of
from scrapy_prefixwrap.page.tokens import NO_TAGS
from scrapy_prefixwrap.text import CURRENCIES, MAX_LABEL, look_of, split_label

MAX_PRICE_PARTS = 6
"""Elements in a price: its currency, units, mark and cents, and a word on each side."""

_IN_HEAD = frozenset("base link meta noscript script style template title".split()) | NO_TAGS
_UNNESTED = {"tr": "table", "li": "ul ol menu", "p": "td th li dd div blockquote"}
"""Elements that end the open one of their tag, unless one of the others was opened since."""
_WORDS = INLINE - {"a"}
_HIDDEN_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
# Few elements have these attributes, and XPath finds them without a Python object for each element.
_STYLES: Any = etree.XPath("descendant::*/@style")
_HIDDEN_ATTRIBUTES: Any = etree.XPath("descendant::*/@hidden")
_WHOLE_AMOUNT = re.compile(r"(?<![\d.,])\d+(?:[.,]\d{3})*(?P<mark>[.,]?)$")


def repair(root: _Element) -> None:
    """Change *root* in place."""
    etree.strip_elements(root, "rt", "rp", with_tail=False)  # readings that are set above a line
    set_sources(root)
    # lxml does not know that the first two have no content, and nests what follows in them.
    etree.strip_tags(root, "wbr", "source", "ruby", "rb")
    steps = _end_head, _end_unclosed, _apply_styles, _lower_cents, _link_buttons
    for step in (_attach_shadow_roots, *steps):
        with suppress(ValueError):  # lxml parses control characters, but refuses to move them
            step(root)


def _end_head(root: _Element) -> None:
    """Without a ``<body>`` tag, lxml leaves elements that are new in HTML5 in the head."""
    head = next(root.iterchildren("head"), None)
    shown = [] if head is None else [e for e in head if e.tag not in _IN_HEAD]
    if shown:
        if (body := root.find("body")) is None:
            body = etree.SubElement(root, "body")
        shown[-1].tail, body.text = (shown[-1].tail or "") + (body.text or ""), None
        body[:0] = shown


def _end_unclosed(root: _Element) -> None:
    """After an unclosed ``<font>`` or the like, lxml nests each row in the one before."""
    for element in [e for e in root.iter(*_UNNESTED) if e.getparent().tag in INLINE]:  # type: ignore[union-attr]
        outer = next(element.iterancestors(element.tag, *_UNNESTED[element.tag].split()), None)
        if outer is not None and outer.tag == element.tag:
            for sibling in reversed([element, *element.itersiblings()]):
                outer.addnext(sibling)


def _attach_shadow_roots(root: _Element) -> None:
    """Show each component's template, with the component's own content in its slots."""
    for template in reversed([e for e in root.iter("template") if "shadowrootmode" in e.attrib]):
        host = _parent(template)
        content = [each for each in host.iterchildren("*") if each is not template]
        loose = (host.text or "") + (template.tail or "")
        for slot in template.findall(".//slot"):
            name = slot.get("name")
            given = [each for each in content if each.get("slot") == name]
            if given or (name is None and loose.strip()):
                slot.text, slot[:] = "" if name else loose, given
        host.text, host[:] = template.text, list(template)
        etree.strip_tags(host, "slot")


def _apply_styles(root: _Element) -> None:
    """Show the backgrounds of elements as pictures, and drop some of what is hidden."""
    hidden = [attribute.getparent() for attribute in _HIDDEN_ATTRIBUTES(root)]
    for style in _STYLES(root):
        if "url(" in style:
            set_background(style.getparent(), style)
        if _HIDDEN_STYLE.search(style):
            hidden.append(style.getparent())
    _drop_hidden_words(root, [each for each in hidden if each.tag in _WORDS])
    _drop_hidden_prices([each for each in hidden if each.tag in ("li", "div", "p")])


def _drop_hidden_words(root: _Element, hidden: list[_Element]) -> None:
    """A hidden block may be a tab and a long hidden text the rest of an excerpt, so those stay."""
    words = [each for each in dict.fromkeys(hidden) if len(text_of(each)) <= MAX_LABEL]
    for each in words:
        if each.get("itemprop") or each.get("datetime"):  # data for machines stays, as metadata
            each.set("content", each.get("content") or each.get("datetime") or text_of(each))
            each.set("itemprop", each.get("itemprop") or "date")
            each.tag, each.text, each[:] = "meta", None, []
    _replace(root, {each: "" for each in words if each.tag != "meta"})


def _drop_hidden_prices(hidden: list[_Element]) -> None:
    """A shop may send the price of each variant, and hide all but that of the chosen one."""
    for each in hidden:
        siblings = _parent(each).iterchildren(each.tag)
        if _is_price(each) and any(_is_price(e) for e in siblings if not _is_hidden(e)):
            each.text, each[:] = None, []


def _is_price(element: _Element) -> bool:
    """Whether an element shows a price and at most a label."""
    if len(element) > MAX_PRICE_PARTS:
        return False
    before, _, after = split_label(text_of(element))
    return look_of([(after or before).strip()]) == "price"


def _is_hidden(element: _Element) -> bool:
    style = element.get("style")
    return element.get("hidden") is not None or bool(style and _HIDDEN_STYLE.search(style))


def _lower_cents(root: _Element) -> None:
    """Write ``$71<sup>49</sup>`` as ``$71.49``."""
    _replace(root, {each: cents for each in root.iter("sup") if (cents := _as_cents(each))})


def _as_cents(raised: _Element) -> str:
    cents = (raised.text or "").strip()
    if len(raised) or not re.fullmatch(r"\d\d", cents) or len(_parent(raised)) > MAX_PRICE_PARTS:
        return ""
    line = text_of(_parent(raised))
    if len(line) > MAX_LABEL or set(CURRENCIES).isdisjoint(line):
        return ""
    before = _parent(raised).text or ""
    for sibling in reversed(list(raised.itersiblings(preceding=True))):
        before += text_of(sibling) + (sibling.tail or "")
    if not (whole := _WHOLE_AMOUNT.search(before.rstrip())):
        return ""
    return cents if whole["mark"] else ("," if "." in whole[0] else ".") + cents


def _link_buttons(root: _Element) -> None:
    """A button that is all there is to a GET form is a link, as in many pagers."""
    named = [button for button in root.iter("button") if button.get("name") is not None]
    for form in dict.fromkeys(form for each in named for form in each.iterancestors("form")):
        inputs = form.findall(".//input")
        if form.get("method", "get").lower() != "get" or form.find(".//select") is not None:
            continue
        if any(each.get("type") != "hidden" for each in inputs):
            continue
        for button in form.findall(".//button[@name]"):
            sent = (each for each in (*inputs, button) if each.get("name"))
            query = urlencode([(each.get("name", ""), each.get("value", "")) for each in sent])
            button.set("href", f"{form.get('action', '').partition('?')[0]}?{query}")


def _parent(element: _Element) -> _Element:
    parent = element.getparent()
    return element if parent is None else parent


def _replace(root: _Element, texts: dict[_Element, str]) -> None:
    """Put each text in the place of its element."""
    for element, text in texts.items():
        element.tag, element.text, element[:] = "replaced", text, []
    if texts:
        etree.strip_tags(root, "replaced")
