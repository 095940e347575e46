"""Check a finished wrapper against pages: is each text that varies among them in a field?"""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Sequence

from scrapy_prefixwrap.page import Page
from scrapy_prefixwrap.page.index import PageIndex
from scrapy_prefixwrap.wrapper import Style, Wrapper
from scrapy_prefixwrap.wrapper.fields import Field, entries_in

_WORD = re.compile(r"\d+|[^\W\d]+")


def unread_texts(wrapper: Wrapper, pages: Sequence[Page]) -> list[list[str]]:
    """For each page, the visible texts that it alone has and that no field or furniture has.

    A text may be parted over several fields and lose its label, so it is compared word by word.
    This finds what learning has missed. An item's warnings come from the matcher instead, which
    sees one page at a time and so cannot know which of its texts vary.
    """
    texts = [dict.fromkeys(PageIndex(page.root).texts) for page in pages]
    counts = Counter(word for own in texts for word in _words(" ".join(own)))
    fields = (entry for _, entry in entries_in(wrapper.fields) if isinstance(entry, Field))
    labels = _words(" ".join(f"{field.label} {field.name}" for field in fields))
    unread = []
    for page, own in zip(pages, texts, strict=True):
        item = wrapper.extract(page, Style(furniture=True))
        values = [value for key, value in item.items() if key != "url" and key[0] != "_"]
        read = json.dumps(values, ensure_ascii=False).casefold()
        lost = {w for w in _words(" ".join(own)) - labels if counts[w] == 1 and w not in read}
        unread.append([text for text in own if not lost.isdisjoint(_words(text))])
    return unread


def _words(text: str) -> set[str]:
    return set(_WORD.findall(text.casefold()))
