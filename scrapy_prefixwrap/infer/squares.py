"""MATCH: explain how rows differ, as repeated squares or as optionals.

Rows are words of symbols here. Every way to read them is priced by its description length, in
bits: the grammar's size plus what it takes to say how each row uses it.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import pairwise
from math import inf, log2
from typing import NamedTuple, TypeVar

Word = tuple[int, ...]
_T = TypeVar("_T")

NODE_BITS = 10.0
"""Bits for one node of a grammar."""
LEFTOVER_BITS = 4.0
"""Bits for each token that a list leaves outside: a square that skips entries is a false one."""
OUT_OF_STEP = 3.0
"""Bits for each square that straddles two records."""
MAX_SQUARE = 12
"""Siblings in a record that is looked for inside another."""
MAX_COLUMNS = 80
"""Siblings in a row, or record, that is aligned. No template has more without a list."""
MAX_DELIMITERS = 8
"""The commonest symbols that are tried as the start or the end of a square."""
MAX_WORDS = 200
"""Different words that are aligned. With more, there is no grammar to find."""


class Squares(NamedTuple):
    """Words cut into a head, squares and a tail: for each word, the edges of its squares."""

    cost: float
    edges: dict[Word, list[int]]


def best_squares(words: Counter[Word], void: frozenset[int]) -> Squares:
    """The cheapest reading of *words* as a list. *void* symbols, such as breaks, carry no data."""
    repeats = Counter(s for word in words for s, n in Counter(word).items() if n > 1)
    starts, ends = {word[0] for word in words}, {word[-1] for word in words}
    ranked = sorted(repeats, key=lambda s: (s not in starts, s not in ends, -repeats[s]))
    candidates = (
        _squares(words, delimiter, opens, void)
        for delimiter in ranked[:MAX_DELIMITERS]
        for opens in (True, False)
    )
    return min(candidates, key=lambda squares: squares.cost, default=Squares(inf, {}))


def _squares(words: Counter[Word], delimiter: int, opens: bool, void: frozenset[int]) -> Squares:
    edges = {word: _edges(word, delimiter, opens) for word in words}
    _confirm_outer_squares(edges, opens, void)
    heads, squares, tails = Counter[Word](), Counter[Word](), Counter[Word]()
    lengths, leftovers = Counter[int](), 0
    for word, count in words.items():
        at = edges[word]
        head, tail = _trim(word[: at[0]], void), _trim(word[at[-1] :], void)
        heads[head] += count
        tails[tail] += count
        leftovers += count * (len(head) + len(tail))
        lengths[len(at)] += count
        for start, end in pairwise(at):
            squares[_trim(word[start:end], void)] += count
    if set(squares) <= {()}:
        return Squares(inf, edges)
    cost = sum(length_of(part, fold=True) for part in (heads, squares, tails))
    # A break inside a record is possible, but one at its edge is likelier.
    usual = squares.most_common(1)[0][0]
    breaks = sum(s in void for s in usual)
    if _is_out_of_step(usual, words, void):
        cost += OUT_OF_STEP * squares.total()
    if not opens and _strands_records(usual, tails):
        cost += OUT_OF_STEP * squares.total()
    return Squares(
        cost + NODE_BITS + entropy(lengths.values()) + LEFTOVER_BITS * leftovers + breaks, edges
    )


def _is_out_of_step(square: Word, words: Counter[Word], void: frozenset[int]) -> bool:
    """Whether the words start in the middle of *square* and end just before that."""
    trimmed = filter(None, (_trim(word, void) for word in words))
    seams = Counter((word[-1], word[0]) for word in trimmed).most_common(1)
    solid = [symbol for symbol in square if symbol not in void]
    return (
        seams[0][0] in pairwise(solid) and seams[0][0] != (solid[-1], solid[0]) if solid else False
    )


def _strands_records(square: Word, tails: Counter[Word]) -> bool:
    """Whether records go on after the list, which shows that the end of *square* is optional."""
    return len(square) > 1 and any(set(tail) == {square[0]} for tail in tails)


def _edges(word: Word, delimiter: int, opens: bool) -> list[int]:
    found = [index for index, symbol in enumerate(word) if symbol == delimiter]
    return [*found, len(word)] if opens else [0, *(index + 1 for index in found)]


def _confirm_outer_squares(edges: dict[Word, list[int]], opens: bool, void: frozenset[int]) -> None:
    """The square at the open end has no delimiter to stop it. Cut it to the size of the others."""
    inner = {
        _trim(word[start:end], void)
        for word, at in edges.items()
        for start, end in pairwise(at[:-1] if opens else at[1:])
    }
    trimmed = {}
    for word, at in edges.items():
        start, end = at[-2:] if opens and len(at) > 1 else (at * 2)[:2]
        options = range(end, start, -1) if opens else range(start, end)
        for edge in options[:MAX_COLUMNS]:
            if _trim(word[start:edge] if opens else word[edge:end], void) in inner:
                if edge != options[0]:
                    trimmed[word] = edge
                break
    # If only a few have more, it is an optional that no other record happens to show.
    if 2 * len(trimmed) > len(edges):
        for word, edge in trimmed.items():
            edges[word][-1 if opens else 0] = edge


def _trim(word: Word, void: frozenset[int]) -> Word:
    start, end = 0, len(word)
    while start < end and word[start] in void:
        start += 1
    while start < end and word[end - 1] in void:
        end -= 1
    return word[start:end]


def length_of(words: Counter[Word], fold: bool = False) -> float:
    """The description length of *words* as optionals; with *fold*, inner lists are allowed."""
    cost = 0.0
    if fold:
        folded = Counter[Word]()
        for word, count in words.items():
            short = fold_runs(word)
            folded[short] += count
            cost += count * log2(len(word) / len(short)) / 2 if word else 0
        words = folded
    columns = align(words)
    if columns is None:
        return inf
    total = words.total()
    present = {frozenset(column) for column in columns}  # neighbours that come and go together
    counts = (sum(words[word] for word in some) for some in present)
    return cost + NODE_BITS * len(columns) + sum(entropy((n, total - n)) for n in counts)


def length_as_choice(words: Counter[Word]) -> float:
    """The description length of *words* as a list whose every entry is any one of the symbols."""
    symbols, lengths = Counter[int](), Counter[int]()
    for word, count in words.items():
        lengths[len(word)] += count
        for symbol in word:
            symbols[symbol] += count
    return NODE_BITS * (len(symbols) + 2) + entropy(symbols.values()) + entropy(lengths.values())


def entropy(counts: Iterable[int]) -> float:
    seen = [count for count in counts if count]
    return sum(count * log2(sum(seen) / count) for count in seen)


@lru_cache(maxsize=4096)
def fold_runs(word: tuple[_T, ...]) -> tuple[_T, ...]:
    """*word* with each run of equal squares as one: found by its last symbol, confirmed backwards.

    >>> fold_runs((1, 2, 3, 2, 3, 2, 3, 4, 4))
    (1, 2, 3, 4)
    """
    kept: list[_T] = []
    for symbol in word:
        kept.append(symbol)
        for size in range(1, min(MAX_SQUARE, len(kept) // 2) + 1):
            if kept[-1 - size] == symbol and kept[-size:] == kept[-2 * size : -size]:
                del kept[-size:]
                break
    return tuple(kept)


def align(words: Counter[Word]) -> list[dict[Word, int]] | None:
    """Columns of equal symbols that hold every word: for each, its index in the words that have it.

    At a mismatch each side is searched for the other's symbols, and what lies between is optional.
    """
    if len(words) > MAX_WORDS or any(len(word) > MAX_COLUMNS for word in words):
        return None
    symbols: list[int] = []
    columns: list[dict[Word, int]] = []
    for word in sorted(words, key=lambda word: (-len(word), -words[word])):
        shift = 0
        differences = SequenceMatcher(None, symbols, word, autojunk=False).get_opcodes()
        for kind, _, end, low, high in differences:
            for index in range(low, high):
                at = end + shift - (high - index if kind == "equal" else 0)
                if kind != "equal":
                    symbols.insert(at, word[index])
                    columns.insert(at, {})
                    shift += 1
                columns[at][word] = index
        if len(columns) > MAX_COLUMNS:
            return None
    return columns
