"""Redesign any site's pages, so that redesigns can be fitted on more sites than have a real one."""

from __future__ import annotations

import re
from zlib import crc32

import lxml.html

from scrapy_prefixwrap import Page

OTHER_TAGS = {"b": "strong", "i": "em", "h2": "h3", "h3": "h4", "div": "section", "span": "small"}
SHARE_OF_CLASSES_KEPT = 0.3
"""Real redesigns keep some class names, and others none. The seed decides which kind this is."""


def restyled(page: Page, seed: int) -> Page:
    """Return the page with other classes and tags, further wrappers, and some blocks reversed.

    Each change depends on an element's tag and classes, so all of a site's pages change alike.
    """

    def dice(*about: object) -> float:
        return crc32(re.sub(r"\d", "", repr(about)).encode(), seed) / 2**32

    def renamed(name: str) -> str:
        is_kept = seed % 2 and dice("keep", name) < SHARE_OF_CLASSES_KEPT
        return name if is_kept else f"s-{crc32(name.encode(), seed):x}"

    root = lxml.html.document_fromstring(page.text.encode(), lxml.html.HTMLParser(encoding="utf-8"))
    for element in list(root.iterfind("body//*")):
        tag, look = element.tag, (element.tag, element.get("class"))
        is_bare = not "".join(element.xpath("text()")).strip()
        # Like blocks are the records of a list, which keep their order.
        if is_bare and len({x.get("class") for x in element.findall("div")}) == len(element):
            element[:] = element[:: -1 if dice("order", look) < 0.5 else 1]
        for name in {"class", "id"}.intersection(element.attrib):
            element.set(name, " ".join(map(renamed, element.get(name).split())))
        if dice("tag", look) < 0.3:
            element.tag = OTHER_TAGS.get(tag, tag)
        if tag in ("div", "ul", "table") and dice("wrap", look) < 0.3:
            wrapper = lxml.html.Element("div")
            wrapper.tail, element.tail = element.tail, None
            element.addprevious(wrapper)
            wrapper.append(element)
    return Page(lxml.html.tostring(root, encoding="unicode"))
