"""Cut texts at the words and signs that the sample shows to be template.

No wanted field can overrule this cut, so it is the only one and must be sure. `columns.parts`
offers a wanted field many likely cuts, and `bind.examples.cuts` those that give a typed value.
`Column.part` applies all of them.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from scrapy_prefixwrap.columns.column import Candidate, Column, Table
from scrapy_prefixwrap.columns.sequences import MIN_VALUES, shared_start
from scrapy_prefixwrap.page.outline import HEADINGS
from scrapy_prefixwrap.text import (
    COLONS,
    CURRENCIES,
    SEPARATORS,
    is_separator,
    label_of,
    look_of,
    split_label,
)
from scrapy_prefixwrap.wrapper.fields import Cut

MAX_SHARE_OF_OUTLIERS = 0.1
"""The share of the texts that may have another form without preventing a cut."""
MAX_LENGTH = 400
"""Characters, on average. Longer texts are prose, whose common words are no template."""
MAX_WORDS = 5
"""Words, on average, in a value that stands inside a sentence."""

_AMOUNT = re.compile(r"\d[\d,.]*[.,]\d\d")
_NUMBER = re.compile(r"[\W\d_][^ ]*(?: [\W\d]+)?(?: \S+){0,2}")
_COLON_NAME = re.compile(r":+[a-z]")
_CJK = "\u2e80-\u9fff\uac00-\ud7af"
_TOKEN = re.compile(
    rf"(?:https?://|www\.)\S+[^\s.,;)]|[{_CJK}]|"
    rf"[^\W{_CJK}]+(?:(?:[-'’./@&]|(?<=\d)[,:](?=\d))[^\W{_CJK}]+)*|\S"
)
_WORD = re.compile(rf"[^\W\d_]{{2}}|[{_CJK}]")
_STRONG = re.compile(r"[|;·•()\[\]（）｜]| [-–—/] |[:：](?!\d)")
_PREPOSITIONS = frozenset({"By", "Of", "In", "From", "On", "Von", "Par", "Por"})
_IN_NAMES = frozenset("of the and in on a to for de la der von van".split())
_DATE_WORDS = re.compile(
    r"(?i)\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
    r"(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?\b|\b[ap]m\b|[年月日]"
)


def with_parts(entries: list[Candidate]) -> Iterator[Candidate]:
    """Replace each column whose texts have a template by its parts."""
    for entry in entries:
        if isinstance(entry, Table) or not _may_be_cut(entry):
            yield entry
        else:
            texts = entry.distinct
            yield from _parts(entry, texts) or _parts(entry, _without_outliers(texts)) or [entry]


def _may_be_cut(column: Column) -> bool:
    if column.attribute or column.furniture or column.is_whole:
        return False
    if column.in_document or column.in_script or any(s.cut or s.unit for s in column.sources):
        return False
    texts = column.distinct
    return sum(map(len, texts)) <= MAX_LENGTH * len(texts) and look_of(texts) in ("", "description")


def strings_values(text: str) -> bool:
    """Whether *text* has a sign that stands between values and never within one."""
    return not set(text).isdisjoint("|·•｜")


def _parts(column: Column, usual: list[str]) -> list[Column]:
    """The parts that all the *usual* texts have, after the whole if that is still of use."""
    for literals in _choices(column, usual) if usual else ():
        cut = _settled(literals, usual)
        pieces = {text: found for text in column.distinct if (found := cut.split(text))}
        if pieces.keys() >= set(usual) and not _shreds(literals, list(pieces.values())):
            parts = [_part(column, replace(cut, part=k)) for k in range(len(literals) - 1)]
            # A dash or a bracket may be part of a value, and a text of another form is not lost.
            is_sure = _are_apart(literals, parts)
            is_kept = len(pieces) < len(column.distinct) or (len(parts) > 1 and not is_sure)
            return [replace(column, is_whole=True), *parts] if is_kept else parts
    return []


def _are_apart(literals: tuple[str, ...], parts: list[Column]) -> bool:
    """Whether the parts are surely several values: by a label, a sign or a price."""
    return any(strings_values(run) or split_label(run)[1] for run in literals) or any(
        look_of(part.distinct) == "price" for part in parts
    )


def _without_outliers(texts: list[str]) -> list[str]:
    """The texts that have all the tokens that nearly all have. None if those are too few."""
    tokens = [set(_TOKEN.findall(text)) for text in texts]
    counts = Counter(token for each in tokens for token in each)
    least = (1 - MAX_SHARE_OF_OUTLIERS) * len(texts)
    usual = {token for token, count in counts.items() if count >= least}
    kept = [text for text, each in zip(texts, tokens, strict=True) if each >= usual]
    return kept if least <= len(kept) < len(texts) else []


def _choices(column: Column, texts: list[str]) -> list[tuple[str, ...]]:
    """Return the sets of literals that the texts could be cut at, the finest cut first."""
    if _start_with_own_colon(column, texts):
        return []
    tags = {element.symbol.tag for element in column.trail[-3:]}
    if len(texts) < MIN_VALUES:
        return [literals for literals in [_label_only(texts)] if any(literals) and "h1" not in tags]
    first, *inner, last = _literals(texts)
    if tags & HEADINGS and _starts_a_title(first, "h1" in tags):
        first = ""
    named = column.label or split_label(first)[1] or not tags.isdisjoint(("h1", "title"))
    if named and not any(split_label(run)[1] and _has_word(run) for run in inner):
        inner = []  # the page says that this is one value
    outer = (first, last if (is_separator(last) and last != ".") or "title" in tags else "")
    if outer[1].strip() in (")", "]", "）") and set(first).isdisjoint("([（"):
        outer = (first, "")
    if inner and inner[-1].endswith("(") and not last and all(")" in text for text in texts):
        inner.append(")")  # some texts end there, and others go on
    choices = [(first, *inner, last), outer] if inner else [outer]
    finer = _between_kinds(choices[0], texts)
    return [literals for literals in (*finer, *choices) if any(literals)]


def _starts_a_title(run: str, is_main: bool) -> bool:
    """Whether the words that some headings share are their own, as "How to" and "Review:" are."""
    if is_main:
        return _has_word(run)
    return run[:1].isupper() and run.strip() not in _PREPOSITIONS and not _STRONG.search(run)


def _start_with_own_colon(column: Column, texts: list[str]) -> bool:
    """Whether the texts are names such as ``:hover``, in an element that follows no label."""
    fills_element = column.sources[0].node == column.trail[-1].id
    return fills_element and not column.label and all(map(_COLON_NAME.match, texts))


def _between_kinds(literals: tuple[str, ...], texts: list[str]) -> list[tuple[str, ...]]:
    """Return a further cut at a space, between a date and a time or an amount and a name."""
    rows = [Cut(literals, wide=len(literals) - 2).split(text) or [""] for text in texts]
    halves = [row[-1].partition(" ") for row in rows]
    firsts, rests = [half[0] for half in halves], [half[2] for half in halves]
    stamp = len(literals) > 2 and (look_of(firsts), look_of(rests)) == ("date", "time")
    counted = all(map(_AMOUNT.fullmatch, firsts)) and all(rest.istitle() for rest in rests)
    if stamp or (counted and len(set(rests)) >= MIN_VALUES):
        return [(*literals[:-1], " ", literals[-1])]
    return []


def _shreds(literals: tuple[str, ...], rows: list[list[str]]) -> bool:
    """Whether the words cut at are those of prose: the parts are clauses and not values."""
    if not any(_has_word(run) and not split_label(run)[1] for run in literals[1:-1]):
        return False
    return any(
        sum(len(piece.split()) for piece in part) > MAX_WORDS * len(part)
        or any(piece.startswith((".", ",")) for piece in part)
        or 2 * sum(piece[:1].islower() and " " in piece for piece in part) > len(part)
        for part in zip(*rows, strict=True)
    )


def _part(column: Column, cut: Cut) -> Column:
    before = cut.literals[cut.part]
    label = column.label
    if split_label(before)[1]:
        label = re.split(r"[|;,.·•()]", before[: before.replace("：", ":").rindex(":")])[-1]
    return replace(
        column.part(cut),
        label=label.strip(SEPARATORS) or column.label,
        section=column.section if label == column.label else column.label or column.section,
    )


def _label_only(texts: list[str]) -> tuple[str, ...]:
    if all(text.startswith(COLONS) and text[1:] for text in texts):  # it stands in another element
        return texts[0][0], ""
    labels = {"".join(split_label(text)[:1]) for text in texts}
    label = labels.pop()
    if labels or not label_of(label) or not all(split_label(text)[2].strip() for text in texts):
        return "", ""
    return texts[0][: len(label) + 1], ""


def _settled(literals: tuple[str, ...], texts: list[str]) -> Cut:
    """The cut, with the part that varies most in length as the one that may hold a literal."""
    strict = len(literals) > 2 or bool(split_label(literals[0])[1])
    cut = Cut(literals, strict=strict)
    if len(literals) == 2 or " " in literals:
        return replace(cut, wide=len(literals) - 2)
    plain = [t for t in texts if all(t.count(x) == literals.count(x) for x in literals[1:-1])]
    rows = [row for row in map(cut.split, plain or texts) if row]
    lengths = [sum(len(piece) for piece in part) for part in zip(*rows, strict=True)]
    return replace(cut, wide=lengths.index(max(lengths))) if lengths else cut


def _literals(texts: list[str]) -> tuple[str, ...]:
    runs = _common_runs(texts)
    first = runs.pop(0)
    last = runs.pop()
    worded = any(_has_word(run) or ":" in run for run in (first, *runs)) or first.strip() == "("
    inner = [run for run in runs if _parts_values(run, worded, texts)]
    if len(inner) == 1 and not first and set(inner[0].split()) <= _IN_NAMES:
        inner = []
    first, last = _prefix(first, texts), _suffix(last, first, inner)
    return first, *(run.rstrip(CURRENCIES) for run in inner), last


def _has_word(run: str) -> bool:
    return _WORD.search(_DATE_WORDS.sub("", run)) is not None


def _parts_values(run: str, worded: bool, texts: list[str]) -> bool:
    if any(map(str.isdigit, run)) or not run.strip(CURRENCIES + " "):
        return False
    if _STRONG.search(run):
        return True
    if _has_word(run):
        return len(texts) > MIN_VALUES + 1 and not _DATE_WORDS.search(run)
    return worded and run.strip() in ",、，" and not any(map(_DATE_WORDS.search, texts))


def _prefix(run: str, texts: list[str]) -> str:
    if split_label(run)[1]:
        return run[: run.replace("：", ":").rindex(":") + 1]
    run = run.rstrip(CURRENCIES)
    if not run.strip(SEPARATORS):
        return "" if run.strip() in (".", "-") and not run.endswith(" ") else run
    if any(map(str.isdigit, run)) or _DATE_WORDS.search(run) or not _has_word(run):
        return ""
    # A name may go on with a digit too, as the models of one maker do.
    numbers = all(_NUMBER.fullmatch(text[len(run) :].strip()) for text in texts)
    return (
        run
        if numbers
        or run.split()[-1].islower()
        or run.strip() in _PREPOSITIONS
        or _STRONG.search(run)
        else ""
    )


def _suffix(run: str, first: str, inner: list[str]) -> str:
    """A unit stays with its value, and a sentence keeps its full stop."""
    opened = any(sign in "".join((first, *inner)) for sign in "([（")
    if not run.strip(SEPARATORS):
        return run if inner or opened or run.strip() in (",", ";", "|", ":", "-", "/") else ""
    if (strong := _STRONG.search(run)) and (opened or strong[0] not in ")]）"):
        return run[strong.start() :]
    return run if len(run.split()) > 2 or (inner and _has_word(run) and len(run) > 8) else ""


def _common_runs(texts: list[str]) -> list[str]:
    """The runs of tokens that all texts have, in order. The first and last are at the edges."""
    rows = [list(_TOKEN.finditer(text)) for text in sorted(texts, key=len)]
    words = [[token[0] for token in row] for row in rows]
    head = _shared(words)
    tail = _shared([word[head:][::-1] for word in words])
    middles = [word[head : len(word) - tail] for word in words]
    places = _places(middles)
    shortest, row = rows[0][0].string, rows[0]

    def run(start: int, end: int) -> str:
        low = row[start - 1].end() if start else 0
        return shortest[low : row[end].start() if end < len(row) else None] if end > start else ""

    runs = [run(0, head)]
    start = 0
    for k in range(len(places[0])):
        if k + 1 == len(places[0]) or any(at[k + 1] != at[k] + 1 for at in places):
            runs.append(run(head + places[0][start], head + places[0][k] + 1))
            start = k + 1
    runs.append(run(len(row) - tail, len(row)))
    return [_as_all_spell_it(each, texts) for each in runs]


def _as_all_spell_it(run: str, texts: list[str]) -> str:
    spellings = (run and run + ":", run, run.rstrip(), run.lstrip(), run.strip())
    return next((each for each in spellings if all(each in text for text in texts)), "")


def _shared(words: list[list[str]]) -> int:
    """How many tokens all words start with, leaving each at least one."""
    return shared_start([word[:-1] for word in words])


def _places(middles: list[list[str]]) -> list[list[int]]:
    """Return where each text has the tokens that all texts have, equally often and in one order."""
    counts = [Counter(word[1:-1]) for word in middles]
    common = set(counts[0]).intersection(*counts)
    least = {token: min(count[token] for count in counts) for token in common}
    steady = {
        t for t in common if sum(count[t] == least[t] for count in counts) > 0.8 * len(counts)
    }
    model = min(middles, key=lambda word: sum(token in steady for token in word))
    order = [token for token in model[1:-1] if token in steady]
    places = []
    for word in middles:
        at = [0]
        for token in order:
            if token not in word[at[-1] + 1 : -1]:
                return [[]]
            at.append(word.index(token, at[-1] + 1))
        places.append(at[1:])
    return places if all(a < b for at in places for a, b in pairwise(at)) else [[]]
