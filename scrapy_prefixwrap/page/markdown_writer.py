"""HTML as Markdown, by markdownify, with the changes that keep a text's meaning."""

from __future__ import annotations

import re
from collections import Counter
from textwrap import indent
from typing import Any

from lxml.etree import strip_elements, tostring
from lxml.html import fragment_fromstring
from markdownify import MarkdownConverter

from scrapy_prefixwrap.page.tokens import HIDDEN

_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")  # lxml cannot write these
_READ_AS_HTML = re.compile(r"<(?=[a-zA-Z/!?])|&(?=#?\w+;)")

_Base: Any = MarkdownConverter  # Its type stubs leave out the methods that are meant to be changed.


def markdown_of(markup: str, base_url: str | None) -> str | None:
    """Return the Markdown, or None if the elements are nested too deeply for markdownify."""
    fragment = fragment_fromstring(_CONTROL.sub("", markup), create_parent="div")
    if not len(fragment):  # It may be a long URL or a code, in which a backslash would be wrong.
        return _READ_AS_HTML.sub(r"\\\g<0>", " ".join(fragment.text_content().split()))
    strip_elements(fragment, *(tag for tag in HIDDEN if isinstance(tag, str)), with_tail=False)
    if base_url:
        fragment.make_links_absolute(base_url, handle_failures="ignore")
    try:
        return str(_Converter().convert(tostring(fragment, encoding="unicode"))).strip()
    except RecursionError:
        return None


class _Converter(_Base):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__(heading_style="ATX", sup_symbol="<sup>", sub_symbol="<sub>")
        self._items_so_far: Counter[int] = Counter()

    def escape(self, text: str, parent_tags: set[str]) -> str:
        return _READ_AS_HTML.sub(r"\\\g<0>", super().escape(text, parent_tags))

    def convert_img(self, el: Any, text: str, parent_tags: set[str]) -> Any:
        """Keep a picture in a cell or a heading too."""
        return super().convert_img(el, text, parent_tags - {"_inline"})

    def convert_td(self, el: Any, text: str, parent_tags: set[str]) -> Any:
        """Keep a bar from ending the cell."""
        return super().convert_td(el, text.replace("|", r"\|"), parent_tags)

    convert_th = convert_td

    def convert_li(self, el: Any, text: str, parent_tags: set[str]) -> Any:
        """Number an item by a counter. markdownify counts its siblings, in quadratic time."""
        if el.parent.name != "ol":
            return super().convert_li(el, text, parent_tags)
        start = el.parent.get("start", "")
        first = int(start[:9]) if start.isdecimal() else 1
        bullet = f"{first + self._items_so_far[id(el.parent)]}. "
        self._items_so_far[id(el.parent)] += 1
        return f"{bullet}{indent(text.strip(), ' ' * len(bullet)).lstrip()}\n"
