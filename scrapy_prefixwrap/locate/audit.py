"""Check a finished wrapper against pages: is each text that varies among them in a field?"""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence

from lxml.etree import _Element

from scrapy_prefixwrap.page import Page
from scrapy_prefixwrap.page.scripts import MEMBER
from scrapy_prefixwrap.page.tokens import children
from scrapy_prefixwrap.page.virtual import Token
from scrapy_prefixwrap.schema.model import Field, entries_in
from scrapy_prefixwrap.text import squeeze
from scrapy_prefixwrap.wrapper import Style, Wrapper

_WORD = re.compile(r"\d+|[^\W\d]+")


def unread_texts(wrapper: Wrapper, pages: Sequence[Page]) -> list[list[str]]:
    """For each page, the visible texts that it alone has and that no field or furniture has.

    A text may be parted over several fields and lose its label, so it is compared word by word.
    """
    texts = [dict.fromkeys(_visible_texts(page.root)) for page in pages]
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


def _visible_texts(root: _Element) -> Iterator[str]:
    pending: list[Token] = [root]
    while pending:
        token = pending.pop()
        if isinstance(token, str):
            yield squeeze(token)
        elif token.tag not in ("head", MEMBER):
            pending += reversed(children(token))
