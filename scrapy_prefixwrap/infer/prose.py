"""Free text: mark-up that a writer chose, which is part of one value and not of the template."""

from __future__ import annotations

from collections import Counter
from statistics import fmean

from scrapy_prefixwrap.infer.sample import HEADINGS, Cue, Occurrence, Row, flat
from scrapy_prefixwrap.page.text import INLINE, split_label
from scrapy_prefixwrap.page.tokens import TEXT

BLOCKS = HEADINGS | {"p", "ul", "ol", "blockquote", "pre", "br", "hr"}
EMPHASIS = frozenset({"b", "strong", "i", "em", "u", "mark", "sup", "sub", "code", "abbr", "q"})
SENTENCE = 50
"""Characters. Paragraphs are longer on average, and names, labels and list entries shorter."""
TEMPLATE = 0.3
"""With a larger share of texts that recur, or of labels, the mark-up is the template's."""
REGULAR = 0.8
"""If this share of the paragraphs has the same mark-up of several values, they are records."""


def is_running_text(rows: list[Row]) -> bool:
    """Whether the rows are lines of text with emphasis or links here and there."""
    every = flat(rows)
    elements = [each for each in every if each.tag != TEXT]
    texts = [each for each in every if each.tag == TEXT]
    if not texts or not elements or any(e.tag not in INLINE or e.width > 1 for e in elements):
        return False
    if _recurring(texts) > TEMPLATE or _labelled(every) > TEMPLATE / 2:
        return False
    words = Counter(tuple(each.tag for each in row) for row in rows)
    embedded = sum(len(word) > 2 and word[0] == word[-1] == TEXT for word in words.elements())
    if len(words) == 1:
        emphasis = all(each.tag in EMPHASIS for each in elements)
        return emphasis and embedded > 0 and fmean(t.chars for t in texts) > SENTENCE / 2
    wordy = sum(each.chars for each in texts) > sum(each.chars for each in elements)
    marked = sum(len(word) > 1 for word in words.elements())
    if all(each.tag in EMPHASIS for each in elements):  # the words that a search highlights
        if len({word[0] for word in words if len(word) > 1}) > 1:
            return True
        return wordy and embedded >= TEMPLATE * marked
    return wordy and embedded >= marked / 2 and fmean(t.chars for t in texts) > SENTENCE / 3


def is_prose(rows: list[Row]) -> bool:
    """Whether the rows are paragraphs, with whatever lists and headings go between them."""
    worded = [each for each in flat(rows) if each.texts]
    if not worded or max(sum(each.texts > 0 for each in row) for row in rows) < 2:
        return False
    written = [each for each in worded if _is_written(each)]
    if sum(each.chars for each in written) < REGULAR * sum(each.chars for each in worded):
        return False
    lengths = [max(_longest_text(each) for each in row) for row in rows]
    if fmean(length >= SENTENCE for length in lengths) < 0.5:
        return False
    heads = Counter(
        each.symbol for each in worded if each.head and not each.symbol.tests[-1].endswith("*")
    )
    if heads and max(heads.values()) >= (1 - TEMPLATE) * len(rows):
        return False
    return not _are_records(rows, worded)


def _is_written(occurrence: Occurrence) -> bool:
    if occurrence.tag == TEXT or occurrence.tag in BLOCKS or occurrence.tag in INLINE:
        return True
    return occurrence.tag in ("div", "center") and not occurrence.marks and occurrence.width < 4


def _longest_text(occurrence: Occurrence) -> int:
    if occurrence.chars < SENTENCE or occurrence.tag == "a":
        return 0
    return max(map(_longest_text, occurrence.children), default=occurrence.chars)


def _are_records(rows: list[Row], worded: Row) -> bool:
    shapes = Counter((each.tag, each.holders) for each in worded)
    (_, holders), count = shapes.most_common(1)[0]
    if holders.bit_count() > 1 and count >= REGULAR * len(worded):
        return True
    if {each.symbol for each in worded} == {worded[0].symbol}:
        # Paragraphs that every row has as many of are fields of their own.
        return len({len(row) for row in rows}) == 1 and len(rows) > 2
    # Records that span siblings: each kind of sibling is nearly always followed by the same kind.
    steps = Counter((e.symbol, e.after.symbol) for e in worded if e.after)
    usual: dict[object, int] = {}
    for (symbol, after), n in steps.items():
        usual[symbol] = max(usual.get(symbol, 0), n if after != symbol else 0)
    alternating = sum(usual.values()) >= REGULAR * steps.total()
    return alternating and not all(_starts_and_ends_in_text(row) for row in rows)


def _starts_and_ends_in_text(row: Row) -> bool:
    worded = [each for each in row if each.texts]
    inline = all(each.tag == TEXT or each.tag in INLINE for each in row)
    return not worded or (inline and worded[0].tag == worded[-1].tag == TEXT)


def _recurring(texts: Row) -> float:
    counts = Counter(each.text for each in texts)
    return sum(n for n in counts.values() if n > max(2, len(texts) / 20)) / len(texts)


def _labelled(every: Row) -> float:
    firsts = [each.first for each in every if each.first]
    labels = Counter(split_label(f.text)[0] for f in firsts if f.cue is Cue.EXPLICIT)
    return sum(n for n in labels.values() if n > 1) / len(firsts)
