"""From a token to a letter: the slots that it could fill, and at what cost."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Sequence
from typing import Any, NamedTuple, TypeAlias

from scrapy_prefixwrap.page.prices import STRUCK, is_struck, says_struck
from scrapy_prefixwrap.page.tokens import TEXT, children, tag_of
from scrapy_prefixwrap.page.virtual import Token
from scrapy_prefixwrap.text import CONNECTORS, SEPARATORS
from scrapy_prefixwrap.ufre.grammar import Element, Free, Slot, Symbol, walk
from scrapy_prefixwrap.ufre.marks import (
    ANY_LABEL,
    IS_STRUCK,
    asker,
    attribute_of,
    is_labelled,
    marks_of,
    question,
    unit_in,
)

SKIP = 1000
"""The cost of passing over a token. Every other cost is a share of it."""
LACKING = 500
"""For lacking all of a symbol's marks or usual children: worse than a match, better than a skip."""
CLAIMED = 300
"""For a token that has what sets another symbol apart."""
UNEXPECTED = 50
"""For a class where the sample had none. It only breaks ties."""
LOOSE = 20
"""For each token of free text, so that a slot of its own is preferred."""
VOID = frozenset({"br", "hr"})
"""Tags that say nothing. They come and go at a tenth of the cost."""
SPACERS = frozenset({"div", "p", "span", "b", "font"})
"""Tags that say nothing when they are empty."""
LARGE = 30
"""Nodes. A part with so many is known by its build, and does not need its first words."""
MAX_REMEMBERED = 512
"""Entries in each cache. Ids and classes that carry data would otherwise fill the memory."""

SEPARATOR = 0
"""The letter of punctuation between values, which matching ignores."""

Word: TypeAlias = tuple[int, ...]
"""The letters of one element's children."""


class Letter(NamedTuple):
    costs: tuple[tuple[int, int], ...]
    """Slots by their position, each with the cost of filling it."""
    skip: int


class _Candidates:
    """The slots of one tag, and what to ask a token to choose among them."""

    def __init__(self, symbols: dict[int, Symbol]) -> None:
        self.symbols = symbols
        every = {mark for symbol in symbols.values() for mark in symbol.marks}
        self.attributes = sorted({"class", *map(attribute_of, every)})
        asked = {question(test) for symbol in symbols.values() for test in symbol.tests}
        self.askers = [asker(each) for each in sorted(asked)]
        self.letters: dict[Hashable, int] = {}
        self.key_of = self._key_function()
        """Tokens with one key have one letter. Without a function, the key is their class."""
        users: dict[str, set[tuple[str, ...]]] = defaultdict(set)
        for symbol in symbols.values():
            for mark in symbol.marks:
                users[mark].add(symbol.marks)
        self.own = {mark for mark in every if len(users[mark]) == 1}

    def _key_function(self) -> Callable[[Any], Hashable] | None:
        tags = {symbol.tag for symbol in self.symbols.values()}
        names, askers = self.attributes if tags - {TEXT} else [], self.askers
        if len(askers) == 1 >= len(names):  # as in labelled rows
            (ask,) = askers
            return (lambda token: (token.get("class"), ask(token))) if names else ask
        if askers:
            return lambda token: (*[token.get(n) for n in names], *[ask(token) for ask in askers])
        if len(names) == 2:  # a class and an id, mostly
            one, other = names
            return lambda token: (token.get(one), token.get(other))
        return (lambda token: tuple(map(token.get, names))) if len(names) > 1 else None

    def costs(self, marks: set[str], passed: set[str]) -> dict[int, int]:
        fitting = {
            position: symbol
            for position, symbol in self.symbols.items()
            if passed.issuperset(symbol.tests) and self._is_marked(symbol, marks)
        }
        if any(map(_has_own_label, fitting.values())):  # a known label is never a stray one
            fitting = {p: symbol for p, symbol in fitting.items() if ANY_LABEL not in symbol.tests}
        claims = {p: _specificity(symbol, marks) for p, symbol in fitting.items()}
        best = max(claims.values(), default=0)
        return {
            position: CLAIMED * (claims[position] < best) + _lacking(symbol.marks, marks)
            if symbol.marks
            else CLAIMED * (claims[position] < best) + UNEXPECTED * bool(marks)
            for position, symbol in fitting.items()
        }

    def _is_marked(self, symbol: Symbol, marks: set[str]) -> bool:
        telling = self.own.intersection(symbol.marks) or symbol.marks
        return not telling or not marks.isdisjoint(telling)


def _has_own_label(symbol: Symbol) -> bool:
    return is_labelled(symbol) and ANY_LABEL not in symbol.tests


def _is_for_struck(symbol: Symbol) -> bool:
    """Whether the sample had struck-out text in a slot. Other slots prefer a present price."""
    is_struck_tag = not STRUCK.isdisjoint((symbol.tag, *symbol.holds))
    return is_struck_tag or IS_STRUCK in symbol.tests or says_struck(" ".join(symbol.marks))


def _in_new_unit(candidates: _Candidates, token: Token) -> dict[int, int]:
    """What is always there is itself in any unit that no other slot has: "GB" for "MB"."""
    marks = set(() if isinstance(token, str) else marks_of(token))
    return {
        position: SKIP + LACKING
        for position, symbol in candidates.symbols.items()
        if unit_in(symbol)[:1] not in ("", "@") and marks.issuperset(symbol.marks)
    }


def _specificity(symbol: Symbol, marks: set[str]) -> int:
    exact = sum(not test.endswith("*") for test in symbol.tests)
    return len(marks.intersection(symbol.marks)) + len(symbol.tests) + 100 * exact


def _lacking(expected: Sequence[str], found: set[str]) -> int:
    return LACKING * sum(each not in found for each in expected) // (len(expected) or 1)


class Alphabet:
    """The letters of one element's content, numbered as they are met."""

    def __init__(self, slots: Sequence[Slot]) -> None:
        self.letters = [Letter((), 0)]
        self._slots = slots
        self._numbers: dict[Letter, int] = {}
        self._free = {k: LOOSE for k, slot in enumerate(slots) if isinstance(slot, Free)}
        by_tag: dict[str, dict[int, Symbol]] = defaultdict(dict)
        for position, slot in enumerate(slots):
            if not isinstance(slot, Free):
                by_tag[slot.symbol.tag][position] = slot.symbol
        symbols = {k: slot.symbol for k, slot in enumerate(slots) if not isinstance(slot, Free)}
        self._labelled = {k for k, symbol in symbols.items() if _has_own_label(symbol)}
        self._sole = {k for k, slot in enumerate(slots) if isinstance(slot, Element) and slot.sole}
        self._large = {k for k in self._labelled if sum(1 for _ in walk(slots[k])) >= LARGE}
        self._candidates = {tag: _Candidates(symbols) for tag, symbols in by_tag.items()}

    def spell(self, tokens: Sequence[Any]) -> Word:
        """Every child of every element that is entered comes by here, so it makes few calls."""
        word, by_tag = [], self._candidates
        for token in tokens:
            if type(token) is not str:
                candidates = by_tag.get(tag := token.tag) or self._strangers(tag)
                key = key_of(token) if (key_of := candidates.key_of) else token.get("class")
            elif token.strip(SEPARATORS) in CONNECTORS:
                word.append(SEPARATOR)
                continue
            else:
                candidates = by_tag.get(TEXT) or self._strangers(TEXT)
                key = key_of(token) if (key_of := candidates.key_of) else None
            word.append(candidates.letters.get(key) or self._meet(token, candidates, key))
        return tuple(word)

    def _strangers(self, tag: str) -> _Candidates:
        known = tag if len(self._candidates) < MAX_REMEMBERED else ""
        return self._candidates.setdefault(known, _Candidates({}))

    def _meet(self, token: Token, candidates: _Candidates, key: Hashable) -> int:
        """The letter of a token whose like has not been seen."""
        marks = () if isinstance(token, str) else marks_of(token)
        asked = {mark for mark in marks if attribute_of(mark) in candidates.attributes}
        costs = candidates.costs(asked, {ask(token) for ask in candidates.askers})
        if len(candidates.letters) >= MAX_REMEMBERED:
            candidates.letters.clear()
        return candidates.letters.setdefault(key, self._number(tag_of(token), costs))

    def spell_closely(self, tokens: Sequence[Token], word: Word) -> Word:
        """*word* again, after a look at each element's children. For pages that leave a doubt."""
        tags = Counter(map(tag_of, tokens))
        closer = list(word)
        for index, token in enumerate(tokens):
            if isinstance(token, str):
                continue
            candidates = self._candidates.get(token.tag) or _Candidates({})
            inside = set(map(tag_of, children(token)))
            is_former = is_struck(token) or set() < inside <= STRUCK
            costs = dict(self.letters[word[index]].costs)
            if len(candidates.symbols) == 1 and tags[token.tag] == 1:
                costs = self._restyled(candidates, inside) | costs
            costs = self._reworded(candidates, inside) | (costs or _in_new_unit(candidates, token))
            for position in costs.keys() & candidates.symbols.keys():
                symbol = candidates.symbols[position]
                costs[position] += _lacking(symbol.holds, inside) // 2
                costs[position] += LACKING * (is_former and not _is_for_struck(symbol))
            blank = not inside and token.tag in SPACERS
            closer[index] = self._number(token.tag, costs, blank)
        return tuple(closer)

    def _reworded(self, candidates: _Candidates, inside: set[str]) -> dict[int, int]:
        """A large part of the page is itself under any first words, if it holds what it did."""
        return {
            position: SKIP + LACKING
            for position, symbol in candidates.symbols.items()
            if position in self._large and symbol.holds and inside.issuperset(symbol.holds)
        }

    def _restyled(self, candidates: _Candidates, inside: set[str]) -> dict[int, int]:
        """The one container of its tag is itself under any class, if it holds what it did."""
        ((position, symbol),) = candidates.symbols.items()
        holds = set(symbol.holds) - {TEXT}
        plain = isinstance(self._slots[position], Element) and not symbol.tests
        styled = all(mark.startswith((".", "#")) for mark in symbol.marks)
        # Dearer than a skip, so that it never fills an optional.
        return {position: SKIP + LACKING} if plain and styled and holds and holds <= inside else {}

    def _number(self, tag: str, costs: dict[int, int], blank: bool = False) -> int:
        # A known label is never passed over lightly, nor swallowed by free text.
        labelled = any(costs[position] < SKIP for position in self._labelled.intersection(costs))
        skip = SKIP // 10 if blank or tag in VOID else SKIP * (2 if labelled else 1)
        claimed = labelled or any(costs.get(position) == 0 for position in self._sole)
        letter = Letter(tuple(sorted((costs if claimed else self._free | costs).items())), skip)
        if letter not in self._numbers:
            self._numbers[letter] = len(self.letters)
            self.letters.append(letter)
        return self._numbers[letter]
