"""The ways to cut a value out of a longer text, and to part a text into a list.

These start from where a typed value stands, and so work on one text. `columns.parts` needs several.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise, product

from scrapy_prefixwrap.columns.values import Span, Value
from scrapy_prefixwrap.text import LIST_SEPARATORS
from scrapy_prefixwrap.wrapper.fields import Cut

MAX_TOKENS = 4
"""Words and signs in a literal. More add nothing to tell it apart, and break sooner."""
MAX_HOPS = 3
"""Times that a literal may be passed on the way to a value. More is counting, not reading."""
MAX_SEPARATOR = 7
"""Characters between the entries of a list, as in ``, and``."""

_LEADING, _TRAILING = re.compile(r"^[|,;·•] "), re.compile(r" ?[|,;·•]$")
_TOKEN = re.compile(r"\d+|[^\W\d]+|.", re.S)


def cuts(text: str, span: Span, data: Sequence[Span] = ()) -> Iterator[Cut]:
    """Yield the cuts that give this part of *text*, with no word of other *data* as a literal."""
    before, value, after = text[: span[0]], text[span[0] : span[1]], text[span[1] :]
    lefts = _literals(_TOKEN.findall(before[-80:])[::-1], backwards=True) if before else [""]
    rights = _literals(_TOKEN.findall(after[:80])) if after else [""]
    found = [
        Cut((before, after), strict=strict) for strict in (True, False) if _fixed(before + after)
    ]
    for left, right in product(lefts, rights):
        found += _between(before, value, after, left, right)
    for cut in dict.fromkeys(found):
        left, right = cut.literals[cut.part : cut.part + 2]
        edges = *range(span[0] - len(left), span[0]), *range(span[1], span[1] + len(right))
        if any(text[k].isalpha() and start <= k < end for start, end in data for k in edges):
            continue
        if (pieces := cut.split(text)) and pieces[cut.part].strip() == value:
            yield cut


def _fixed(text: str) -> bool:
    return len(text.split()) <= MAX_TOKENS and not any(map(str.isdigit, text))


def _literals(tokens: list[str], backwards: bool = False) -> list[str]:
    """Return the first few tokens, joined. Numbers are data, so they end a literal."""
    literals, literal, count = [], "", 0
    for token in tokens:
        count += not token.isspace()
        if token.isdigit() or count > MAX_TOKENS:
            break
        literal = token + literal if backwards else literal + token
        if not token.isspace() or count < 2:
            literals.append(literal)
    return literals


def _between(before: str, value: str, after: str, left: str, right: str) -> Iterator[Cut]:
    """Yield the value between two literals, counted from the start, from the end, or from both."""
    passed, to_pass = before.count(left) if left else 0, after.count(right) if right else 0
    one_left, one_right = (left,) if left else (), (right,) if right else ()
    if passed <= MAX_HOPS:
        inner = (*(left,) * passed, *one_right)
        yield Cut(("", *inner, ""), passed, len(inner))
    if to_pass <= MAX_HOPS:
        yield Cut(("", *one_left, *(right,) * to_pass, ""), len(one_left), 0)
    if left and right and passed + to_pass <= MAX_HOPS:
        yield Cut(("", *(left,) * passed, *(right,) * to_pass, ""), passed, passed)


def trimming(texts: Sequence[str], expected: Sequence[Value]) -> Cut | None:
    """Return a cut that drops the punctuation which some *texts* have beside an optional value."""
    edges = []
    for pattern in (_LEADING, _TRAILING):
        found = Counter(sign[0] for text in texts if (sign := pattern.search(text)))
        is_own = any(pattern.search(value.text) for value in expected)
        edges.append("" if is_own or not found else found.most_common(1)[0][0])
    return Cut(tuple(edges), strict=False) if any(edges) else None


def listings(text: str, values: Sequence[Value]) -> Iterator[tuple[Span, tuple[str, ...]]]:
    """Yield the stretch of *text* that lists the values, with separators that may split it."""
    spans: list[Span] = []
    for value in values:
        later = (span for span in value.spans(text) if not spans or span[0] >= spans[-1][1])
        span = next(later, None)
        if span and (not spans or 0 < span[0] - spans[-1][1] <= MAX_SEPARATOR):
            spans.append(span)
    if not spans:
        return
    gaps = {text[a[1] : b[0]] for a, b in pairwise(spans)}
    if not gaps:  # one entry stands for its list
        # A bare slash is also found in dates and units, so it keeps its spaces.
        bare = (each if "/" in each else each.strip() for each in reversed(LIST_SEPARATORS))
        options: list[tuple[str, ...]] = [(separator,) for separator in bare]
    else:
        signs = {gap if any(map(str.isalpha, gap)) else gap.strip() or gap for gap in gaps}
        options = [tuple(sorted(each, key=lambda s: (-len(s), s))) for each in (gaps, signs)]
    for separators in dict.fromkeys(options):
        yield (spans[0][0], spans[-1][1]), separators
        if any(text[spans[-1][1] :].lstrip().startswith(s.strip() or "\0") for s in separators):
            yield (spans[0][0], len(text)), separators
