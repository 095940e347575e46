"""The cheapest alignment of one element's children with its grammar.

This is Viterbi's algorithm. Its steps are remembered, which makes it a deterministic automaton
built on demand: a list of any length costs one look-up a token.
"""

from __future__ import annotations

from collections.abc import Callable
from collections.abc import Sequence as Seq
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import NamedTuple

from scrapy_prefixwrap.page.text import edge_text
from scrapy_prefixwrap.page.tokens import children_by, tag_of
from scrapy_prefixwrap.page.virtual import Token, Tree
from scrapy_prefixwrap.ufre.alphabet import CLAIMED, MAX_REMEMBERED, SEPARATOR, SKIP, Alphabet, Word
from scrapy_prefixwrap.ufre.automaton import END, START, Automaton
from scrapy_prefixwrap.ufre.grammar import Element, Free, Node, Slot
from scrapy_prefixwrap.ufre.implied import as_learned
from scrapy_prefixwrap.ufre.unwrapping import tokens_under

BEAM = 12 * SKIP
"""Alignments this much dearer than the best are given up, which keeps the steps finite."""
MAX_WORD = 64
"""Longer sequences of children seldom come twice, and are not remembered whole."""

_Front = tuple[tuple[int, int], ...]  # positions that a prefix can end in, with their costs


@dataclass(slots=True)
class Step:
    slot: Slot
    start: int
    end: int
    """The slot takes ``tokens[start:end]``: one token, unless it is free text."""
    opens: tuple[tuple[int, int], ...]
    depth: int


class Alignment(NamedTuple):
    steps: tuple[Step, ...]
    skipped: tuple[int, ...]
    """Tokens that the grammar has no place for."""
    missed: tuple[Node, ...]
    found: int
    """Slots that were filled, needed or not."""
    doubtful: frozenset[int] = frozenset()
    """Tokens that another alignment, just as cheap, puts elsewhere."""
    crowded: frozenset[int] = frozenset()
    """The ids of slots that a skipped token would also have filled."""
    by_word: bool = True
    """Whether the tokens' letters decided it, without a closer look."""


class Aligner:
    def __init__(self, element: Element, needed: frozenset[int] | None = None) -> None:
        """Alignments have steps only for the *needed* slots, and for those that open a record."""
        self._needed = needed
        self._automaton = Automaton(element.content)
        self._alphabet = Alphabet(self._automaton.slots)
        self.spell = self._alphabet.spell
        self._advance = lru_cache(MAX_REMEMBERED)(self._advance_once)
        self._remembered = lru_cache(MAX_REMEMBERED)(self._solve)
        self.tokens: Callable[[Tree], list[Token]] = children_by(element.symbol.tag)
        if element.unwrap or element.scattered or element.document:
            self.tokens = partial(tokens_under, element)
        self.tokens = as_learned(element, self.tokens)

    def align(self, tokens: Seq[Token], word: Word | None = None) -> Alignment:
        """*word* is their spelling, if the caller has it."""
        solve = self._remembered if len(tokens) <= MAX_WORD else self._solve
        word = self.spell(tokens) if word is None else word
        alignment = solve(word, False)
        if not alignment.skipped and not alignment.missed:
            return alignment
        word = self._alphabet.spell_closely(tokens, word)
        early, late = solve(word, False), solve(word, True)
        others = {(step.slot.id, step.start) for step in late.steps}
        doubtful = frozenset(
            step.start
            for step in early.steps
            if (step.slot.id, step.start) not in others and not _leads_a_list(step, tokens, early)
        )
        rivals = (
            self._alphabet.letters[word[k]].costs for k in early.skipped if edge_text(tokens[k])
        )
        places = {position for costs in rivals for position, cost in costs if cost < CLAIMED}
        crowded = frozenset(self._automaton.slots[position].id for position in places)
        return early._replace(doubtful=doubtful, crowded=crowded, by_word=False)

    def _advance_once(
        self, front: _Front, letter: int, late: bool
    ) -> tuple[_Front, dict[int, int]]:
        """The front after one more token, and where each position that took it came from.

        Of equal ways, the default fills early slots with early tokens; *late* does the opposite.
        """
        costs, skip = self._alphabet.letters[letter]
        self._automaton.spend(len(front) * len(costs))
        best = {position: cost + skip for position, cost in front}
        origins: dict[int, int] = {}
        for origin, so_far in front:
            moves = self._automaton.moves(origin)
            for position, cost in costs:
                if position in moves:
                    total = so_far + moves[position].cost + cost
                    if position not in best or total < best[position] + late:
                        best[position], origins[position] = total, origin
        least = min(best.values())
        kept = ((p, cost - least) for p, cost in best.items() if cost - least <= BEAM)
        return tuple(sorted(kept)), origins

    def _solve(self, word: Word, late: bool) -> Alignment:
        front: _Front = ((START, 0),)
        self._automaton.renew_budget()
        history = []
        for index, letter in enumerate(word):
            if letter != SEPARATOR:
                front, origins = self._advance(front, letter, late)
                history.append((index, origins))
        moves = self._automaton.moves
        position, _ = min(front[:: -1 if late else 1], key=lambda e: e[1] + moves(e[0])[END].cost)
        missed = list(moves(position)[END].missed)
        taken, skipped = [], []
        for index, origins in reversed(history):
            if position in origins:
                move = moves(origins[position])[position]
                taken.append((index, position, move.opens))
                missed += move.missed
                position = origins[position]
            elif self._alphabet.letters[word[index]].skip >= SKIP:
                skipped.append(index)
        steps = self._steps(taken[::-1], word)
        kept = tuple(step for step in steps if self._matters(step))
        return Alignment(kept, tuple(skipped[::-1]), tuple(missed), len(steps))

    def _matters(self, step: Step) -> bool:
        needed = self._needed is None or step.slot.id in self._needed
        return needed or bool(step.opens) or (isinstance(step.slot, Free) and step.slot.stray)

    def _steps(
        self, taken: list[tuple[int, int, tuple[tuple[int, int], ...]]], word: Word
    ) -> tuple[Step, ...]:
        steps: list[Step] = []
        for index, position, opens in taken:
            slot, end = self._automaton.slots[position], index + 1
            if isinstance(slot, Free):
                end += word[end : end + 1] == (SEPARATOR,)  # a sentence's full stop
                if steps and steps[-1].slot is slot and not opens:
                    steps[-1].end = end
                    continue
            steps.append(Step(slot, index, end, opens, self._automaton.depths[position]))
        return tuple(steps)


def _leads_a_list(step: Step, tokens: Seq[Token], alignment: Alignment) -> bool:
    """Free text is never in doubt, nor is the first of several links where the sample had one."""
    several = tag_of(tokens[step.start]) == "a" and any(
        tag_of(tokens[index]) == "a" for index in alignment.skipped if index > step.start
    )
    return several or isinstance(step.slot, Free)
