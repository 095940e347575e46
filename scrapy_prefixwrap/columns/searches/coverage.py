"""How the columns of a sample have each of its texts: as a value, inside one, or not at all.

It goes by inference's occurrences, which know how their elements are built. `PageIndex` does not.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Set
from itertools import chain

from scrapy_prefixwrap.columns.column import Candidate, Column, columns_in
from scrapy_prefixwrap.columns.sample import Sample
from scrapy_prefixwrap.infer.occurrences import Occurrence, Row, texts_in
from scrapy_prefixwrap.page.outline import SENTENCE
from scrapy_prefixwrap.page.scripts import MEMBER
from scrapy_prefixwrap.page.text import INLINE, text_of
from scrapy_prefixwrap.page.tokens import TEXT
from scrapy_prefixwrap.text import letters_of

MAX_SHARE_OF_PAGES = 0.8
"""A text that more than this share of the pages has is taken for the template's."""
_NONE: frozenset[Column] = frozenset()


class TextCoverage:
    def __init__(self, roots: Row, sample: Sample, entries: list[Candidate]) -> None:
        self._values: list[dict[str, set[Column]]] = [defaultdict(set) for _ in roots]
        longer = [[text_of(token) for _, token in each.binding.unread] for each in sample.pages]
        for column in columns_in(entries):
            if column.is_shown:
                for (page, *_), value in column.values.items():
                    self._values[page][letters_of(value)].add(column)
                    if len(value) >= SENTENCE and not column.furniture:
                        longer[page].append(value)
        self._longer = ["\0".join(map(letters_of, texts)) for texts in longer]
        self.single = {column for column in columns_in(entries) if not column.in_list}
        """The columns that have one value on a page."""
        self.columns: dict[Occurrence, Set[Column]] = {}
        """For each text, the columns that have it, or its line, as a value."""
        self.buried: set[Occurrence] = set()
        """The texts that are only a part of a long value, or that the grammar has no place for."""
        self._texts: Row = []
        self._spans: dict[Occurrence, slice] = {}
        """Where each element's texts are among all of them."""
        for page, root in enumerate(roots):
            self._note(root, page, _NONE)
        shown = ({each.text for each in self._texts[self._spans[root]]} for root in roots)
        pages, most = Counter(chain.from_iterable(shown)), max(1, MAX_SHARE_OF_PAGES * len(roots))
        self._varying = {
            each
            for each, columns in self.columns.items()
            if columns or (each in self.buried and pages[each.text] <= most)
        }

    def varying(self, element: Occurrence) -> Row:
        """Return an element's texts, less those of the template."""
        return list(filter(self._varying.__contains__, self._texts[self._spans[element]]))

    def having(self, page: int, value: str) -> Set[Column]:
        return self._values[page].get(letters_of(value), _NONE)

    def is_buried(self, page: int, value: str) -> bool:
        letters = letters_of(value)
        return letters not in self._values[page] and letters in self._longer[page]

    def _note(self, element: Occurrence, page: int, outer: Set[Column]) -> None:
        if element.texts > 1 and is_line(element):
            outer = self.having(page, "".join(each.text for each in texts_in(element))) or outer
        start = len(self._texts)
        for child in element.children:
            if child.tag == TEXT:
                self._texts.append(child)
                letters = letters_of(child.text)
                self.columns[child] = found = outer or self._values[page].get(letters, _NONE)
                if not found and letters in self._longer[page]:
                    self.buried.add(child)
            elif child.texts and child.tag not in ("head", MEMBER):
                self._note(child, page, outer)
        self._spans[element] = slice(start, len(self._texts))


def is_line(occurrence: Occurrence) -> bool:
    """Whether a browser shows an element's content without a line break."""
    for each in occurrence.children:
        is_shown = each.texts or each.tag == "br"
        if is_shown and each.tag != TEXT and not (each.tag in INLINE and is_line(each)):
            return False
    return True
