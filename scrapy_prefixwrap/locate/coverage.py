"""How the columns of a sample have each of its texts: as a value, inside one, or not at all."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator

from scrapy_prefixwrap.infer.sample import Occurrence, Row
from scrapy_prefixwrap.page.outline import SENTENCE
from scrapy_prefixwrap.page.scripts import MEMBER
from scrapy_prefixwrap.page.text import INLINE, letters_of, text_of
from scrapy_prefixwrap.page.tokens import TEXT
from scrapy_prefixwrap.schema.columns import Candidate, Column, Observed, columns_in

TEMPLATE = 0.8
"""A text that more than this share of the pages has is taken for the template's."""


class TextCoverage:
    def __init__(self, roots: Row, observed: Observed, entries: list[Candidate]) -> None:
        self._values: list[dict[str, list[Column]]] = [defaultdict(list) for _ in roots]
        longer = [[text_of(token) for _, token in each.unread] for each in observed.bindings]
        for column in columns_in(entries):
            if not (column.attribute or column.in_head or column.in_script):
                for (page, *_), value in column.values.items():
                    self._values[page][letters_of(value)].append(column)
                    longer[page] += [value] * (len(value) >= SENTENCE and not column.furniture)
        self._longer = ["\0".join(map(letters_of, texts)) for texts in longer]
        pages = Counter(text for root in roots for text in {t.text for t in texts_in(root)})
        most = max(1, TEMPLATE * len(roots))
        self._usual = {text for text, count in pages.items() if count > most}
        self.columns: dict[Occurrence, list[Column]] = {}
        """For each text, the columns that have it, or its line, as a value."""
        self.buried: set[Occurrence] = set()
        """The texts that are only a part of a long value, or that the grammar has no place for."""
        for page, root in enumerate(roots):
            self._note(root, page, [])

    def varying(self, occurrence: Occurrence) -> Row:
        """Its texts, less those of the template."""
        return [
            each
            for each in texts_in(occurrence)
            if self.columns[each] or (each in self.buried and each.text not in self._usual)
        ]

    def having(self, page: int, value: str) -> list[Column]:
        return self._values[page].get(letters_of(value), [])

    def is_buried(self, page: int, value: str) -> bool:
        return not self.having(page, value) and letters_of(value) in self._longer[page]

    def _note(self, occurrence: Occurrence, page: int, outer: list[Column]) -> None:
        if occurrence.tag == TEXT:
            self.columns[occurrence] = found = outer or self.having(page, occurrence.text)
            if not found and self.is_buried(page, occurrence.text):
                self.buried.add(occurrence)
            return
        if occurrence.texts > 1 and is_line(occurrence):
            whole = "".join(each.text for each in texts_in(occurrence))
            outer = self.having(page, whole) or outer
        for child in occurrence.children:
            if child.texts and child.tag not in ("head", MEMBER):
                self._note(child, page, outer)


def is_line(occurrence: Occurrence) -> bool:
    """Whether a browser shows all that is in it without a break."""
    worded = (each for each in occurrence.children if each.texts or each.tag == "br")
    return all(each.tag == TEXT or (each.tag in INLINE and is_line(each)) for each in worded)


def texts_in(occurrence: Occurrence) -> Iterator[Occurrence]:
    """The runs of text that a visitor sees in it."""
    pending = [occurrence]
    while pending:
        each = pending.pop()
        if each.tag == TEXT:
            yield each
        elif each.texts and each.tag not in ("head", MEMBER):
            pending += reversed(each.children)
