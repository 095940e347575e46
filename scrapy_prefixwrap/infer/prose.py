"""Free text: mark-up that a writer chose, which is part of one value and not of the template."""

from __future__ import annotations

import re
from collections import Counter
from statistics import fmean
from typing import Any

from lxml.etree import _Element

from scrapy_prefixwrap.infer.occurrences import Cue, Occurrence, Row, common_marks, flat, groups_of
from scrapy_prefixwrap.infer.squares import fold_runs
from scrapy_prefixwrap.page.outline import HEADINGS, SENTENCE
from scrapy_prefixwrap.page.text import INLINE, text_of
from scrapy_prefixwrap.page.tokens import TEXT
from scrapy_prefixwrap.text import split_label
from scrapy_prefixwrap.ufre.grammar import Symbol

BLOCKS = HEADINGS | {"p", "ul", "ol", "blockquote", "pre", "br", "hr"}
EMPHASIS = frozenset("b strong i em u mark sup sub code abbr acronym q kbd var samp tt".split())
MAX_SHARE_RECURRING = 0.3
"""With a larger share of texts that recur, or of labels, the mark-up is the template's."""
MIN_SHARE_REGULAR = 0.8
"""If this share of the paragraphs has the same mark-up of several values, they are records."""

_IN_A_LINE = EMPHASIS | {"a", TEXT}
_AMOUNT = re.compile(r"\D{0,4}\d[\d,. ]*[.,]\d\d\D{0,4}")


def is_running_text(rows: list[Row]) -> bool:
    """Whether the rows are lines of text with emphasis or links here and there."""
    every = flat(rows)
    elements = [each for each in every if each.tag != TEXT]
    texts = [each for each in every if each.tag == TEXT]
    if not texts or not elements:
        return False
    # What is often one long text is not a list where its writer added a link or broke a line.
    is_plain = (
        fmean(len(row) == 1 and row[0].tag == TEXT and is_paragraph(row[0]) for row in rows)
        > MAX_SHARE_RECURRING
    )
    if is_plain and all(each.tag == "br" or _is_inline(each) for each in elements):
        return _labelled(every) <= MAX_SHARE_RECURRING / 2
    if not all(map(_is_inline, elements)) or _labelled(every) > MAX_SHARE_RECURRING / 2:
        return False
    words = Counter(tuple(each.tag for each in row) for row in rows)
    wordy = sum(each.chars for each in texts) > sum(each.chars for each in elements)
    irregular = _is_irregular(Counter(map(fold_runs, words.elements())))
    if wordy and irregular and sum(e.chars for e in every) > SENTENCE * len(rows):
        return True
    if _recurring(texts) > MAX_SHARE_RECURRING:
        return False
    embedded = sum(len(word) > 2 and word[0] == word[-1] == TEXT for word in words.elements())
    if len(words) == 1:
        emphasis = all(each.tag in EMPHASIS for each in elements)
        emphasis |= wordy and sum(each.chars for each in texts) > 2 * SENTENCE * len(rows)
        return emphasis and embedded > 0 and fmean(t.chars for t in texts) > SENTENCE / 2
    marked = sum(len(word) > 1 for word in words.elements())
    if all(each.tag in EMPHASIS for each in elements):  # the words that a search highlights
        if len({word[0] for word in words if len(word) > 1}) > 1:
            return True
        return wordy and embedded >= MAX_SHARE_RECURRING * marked
    return wordy and embedded >= marked / 2 and fmean(t.chars for t in texts) > SENTENCE / 3


def is_one_text(members: Row, pages: int) -> bool:
    """Whether these elements are each one value: code, or a price or heading with mark-up in it."""
    tag, inside = members[0].tag, flat(member.children for member in members)
    if pages > 1 and len({each.digest for each in members}) == 1 and _has_paragraph(members[0]):
        return not members[0].lists  # one sight cannot tell a writer's mark-up from a template's
    if all(map(_is_amount, members)):
        return True
    if tag == "pre":
        return not any(member.links for member in members)
    tags = {each.tag for each in inside}
    if TEXT in tags and tags <= {TEXT, "code", "acronym", "abbr", "sub"}:
        return True
    if tags == {TEXT, "br"} and all(member.texts <= 1 for member in members):
        return True  # a later page may have a further line
    if any(map(_is_in_a_word, inside)):
        return all(map(_is_inline, inside))
    if (tag not in HEADINGS and tag != "dt") or any(member.links for member in members):
        return False
    return all(map(_is_inline, inside)) and _is_irregular(Counter(m.inside for m in members))


def _is_in_a_word(occurrence: Occurrence) -> bool:
    """Whether an element marks a letter or two in the middle of a word."""
    element = occurrence.token
    if occurrence.tag not in INLINE or not 0 < occurrence.chars <= 2:
        return False
    if not isinstance(element, _Element) or (parent := element.getparent()) is None:
        return False
    before = parent.text if (previous := element.getprevious()) is None else previous.tail
    return all(
        text.islower()
        for text in ((before or "")[-1:], element.text or "", (element.tail or "")[:1])
    )


def _is_amount(occurrence: Occurrence) -> bool:
    if not 1 < occurrence.texts <= 4 or not all(map(_is_inline, occurrence.children)):
        return False
    return _AMOUNT.fullmatch(text_of(occurrence.token)) is not None


def _is_irregular(shapes: Counter[Any]) -> bool:
    return len(shapes) > 2 and max(shapes.values()) < shapes.total() / 2


def is_prose(rows: list[Row]) -> bool:
    """Whether the rows are paragraphs, with whatever lists and headings go between them."""
    worded = [each for each in flat(rows) if each.texts]
    if not worded or max(sum(each.texts > 0 for each in row) for row in rows) < 2:
        return False
    if any(test.startswith("look:") and test != "look:" for e in worded for test in e.symbol.tests):
        return False  # a price or a date recurs among them, so they are records
    inserts = _inserts(rows)
    written = [each for each in worded if _is_written(each) or each.symbol in inserts]
    if sum(each.chars for each in written) < MIN_SHARE_REGULAR * sum(each.chars for each in worded):
        return False
    lengths = [max(_longest_text(each) for each in row) for row in rows]
    if fmean(length >= SENTENCE for length in lengths) < 0.5:
        return False
    heads = Counter(
        each.symbol for each in worded if each.head and not each.symbol.tests[-1].endswith("*")
    )
    if heads and max(heads.values()) >= (1 - MAX_SHARE_RECURRING) * len(rows):
        return False
    return not _are_records(rows, worded)


def printed_beside_prose(rows: list[Row]) -> set[Symbol]:
    """Return the template's optional parts before and after a text, such as a price or a form.

    Such a part has a class or an id, and no row has it twice or among its paragraphs.
    """
    written: set[Symbol] = set()
    for row in rows:
        at = [k for k, each in enumerate(row) if each.texts and not each.marks]
        written.update(each.symbol for each in (row[at[0] : at[-1]] if at else ()))
        written.update(s for s, count in Counter(each.symbol for each in row).items() if count > 1)
    return {
        symbol
        for symbol, group in groups_of(flat(rows)).items()
        if (common_marks(group) or symbol.tag == "form")
        and symbol not in written
        and len(group) > 1
        if len(group) >= MAX_SHARE_RECURRING * len(rows)
        or len({each.wording for each in group}) == 1
    }


def are_paragraphs(rows: list[Row]) -> bool:
    """Whether these are sentences in any number, which nothing that they enclose tells apart."""
    every = flat(rows)
    return len(set(map(len, rows))) > 1 and fmean(map(is_paragraph, every)) > 0.5


def are_lines(rows: list[Row]) -> bool:
    """Whether these are texts in any number, some of which have a link or emphasis in them."""
    return len(set(map(len, rows))) > 2 and all(map(_is_plain_line, flat(rows)))


def _is_plain_line(occurrence: Occurrence) -> bool:
    """Whether an element has a text of its own, and no icon or other part that could name it."""
    parts = occurrence.children
    has_text = any(each.tag == TEXT for each in parts)
    return has_text and all(each.texts and each.tag in _IN_A_LINE for each in parts)


def is_paragraph(occurrence: Occurrence) -> bool:
    if occurrence.tag not in ("p", TEXT) or occurrence.chars < SENTENCE:
        return False
    own = sum(child.chars for child in occurrence.children if child.tag == TEXT)
    return occurrence.tag == TEXT or 2 * own > occurrence.chars


def _has_paragraph(occurrence: Occurrence) -> bool:
    return is_paragraph(occurrence) or any(map(_has_paragraph, occurrence.children))


def _inserts(rows: list[Row]) -> set[Symbol]:
    """Tables, notes and figures that a writer put among paragraphs, or at times next to them."""
    places = [[k for k, each in enumerate(row) if is_paragraph(each)] for row in rows]
    if max(map(len, places)) < 2:
        return set()
    among = (row[at[0] : at[-1]] for row, at in zip(rows, places, strict=True) if at)
    seen = Counter(symbol for row in rows for symbol in {e.symbol for e in row if not e.head})
    rare = {symbol for symbol, count in seen.items() if count < MAX_SHARE_RECURRING * len(rows)}
    return {each.symbol for each in flat(among)} | (rare if max(map(len, places)) > 2 else set())


def _is_inline(occurrence: Occurrence) -> bool:
    if occurrence.tag != TEXT and occurrence.tag not in INLINE:
        return False
    flowing = occurrence.width < 2 or occurrence.tag in EMPHASIS or occurrence.chars < SENTENCE
    return flowing and (occurrence.width < 2 or all(map(_is_inline, occurrence.children)))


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
    if holders.bit_count() > 1 and count >= MIN_SHARE_REGULAR * len(worded):
        return True
    if {each.symbol for each in worded} == {worded[0].symbol}:
        # Paragraphs that every row has as many of are fields of their own.
        return len({len(row) for row in rows}) == 1 and len(rows) > 2
    if any(each.tag == "pre" for each in worded):
        return False
    # Records that span siblings: each kind of sibling is nearly always followed by the same kind.
    steps = Counter((e.symbol, e.after.symbol) for e in worded if e.after)
    usual: dict[object, int] = {}
    for (symbol, after), n in steps.items():
        usual[symbol] = max(usual.get(symbol, 0), n if after != symbol else 0)
    alternating = sum(usual.values()) >= MIN_SHARE_REGULAR * steps.total()
    if 2 * sum([each.symbol for each in row] == [Symbol("p")] for row in rows) > len(rows):
        return False  # short comments, some of which quote another
    return alternating and not all(_starts_and_ends_in_text(row) for row in rows)


def _starts_and_ends_in_text(row: Row) -> bool:
    worded = [each for each in row if each.texts]
    inline = all(each.tag == TEXT or each.tag in INLINE for each in row)
    return not worded or (inline and worded[0].tag == worded[-1].tag == TEXT)


def _recurring(texts: Row) -> float:
    counts = Counter(each.text for each in texts)
    usual = sum(n * len(text) for text, n in counts.items() if n > max(2, len(texts) / 20))
    return usual / sum(each.chars for each in texts)


def _labelled(every: Row) -> float:
    firsts = [each.first for each in every if each.first]
    labels = Counter(split_label(f.text)[0] for f in firsts if f.cue is Cue.EXPLICIT)
    return sum(n for n in labels.values() if n > 1) / len(firsts)
