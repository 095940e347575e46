"""What is wanted of one field, and how well the matches of an anchor meet it."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple

from .examples import Budget, LocatedExample
from .model import Anchor
from .tokens import TokenRange

#: Kinds of surroundings that anchors are proposed from, and places of each kind.
MAX_SETTINGS, SEEDS_PER_SETTING = 6, 3

#: An example's index and a position in its document.
Hit = tuple[int, int]
#: The mark-up around a value, and the label before it.
Setting = tuple[Hashable, str]


class Fit(NamedTuple):
    """What anchors match besides the wanted values."""

    #: Matches that are unlike the wanted ones, or outside their list.
    unrelated: int
    #: Matches that are alike, but that the example passed over between two wanted ones.
    skipped: int
    #: Matches that continue the list.
    peers: int

    @property
    def growth(self) -> int:
        """How well a list's one sample is continued. A wrong value outweighs a right one."""
        return self.peers - 2 * self.unrelated


class Targets:
    """Every place where a wanted value of the field *name* stands."""

    def __init__(
        self, name: str, examples: Sequence[LocatedExample], many: bool, budget: Budget
    ) -> None:
        self._examples, self._many, self._budget = examples, many, budget
        self.wanted = Counter(
            {
                (n, value): count
                for n, located in enumerate(examples)
                for value, count in located.values(name).items()
            }
        )
        self.several = any(located.values(name).total() > 1 for located in examples)
        self._settings: dict[Hit, Setting] = {}
        # Where a left anchor may end, and the wanted value that then follows; the longest wins.
        self.entries: dict[Hit, tuple[str, TokenRange]] = {}
        for n, value in sorted(self.wanted, key=lambda wanted: len(wanted[1])):
            tokens, contexts = examples[n].tokens, examples[n].contexts
            budget.spend(len(examples[n].places[value]))
            for place in examples[n].places[value]:
                for edge in contexts.edges(place.first, -1):
                    self.entries[n, tokens.all[edge + 1].start] = value, place

    def is_exact(self, fit: Fit) -> bool:
        """Whether just the wanted values match, and these are more than a list's one sample."""
        return not any(fit) and (self.several or not self._many)

    def seeds(self) -> list[tuple[int, TokenRange]]:
        """Places from the kinds of surroundings that hold the most wanted values."""
        groups: dict[Hashable, dict[tuple[int, str], TokenRange]] = defaultdict(dict)
        for n, value in self.wanted:
            located = self._examples[n]
            for place in located.places[value]:
                setting = self._setting((n, located.tokens.span(place)[0]))
                after = located.tokens.all[located.contexts.edges(place.last, 1)[-1]]
                groups[setting, after.kind == "tag"].setdefault((n, value), place)
        seeds, seen = [], Counter[tuple[int, str]]()
        for _ in range(min(MAX_SETTINGS, len(groups))):
            # Values that no chosen setting holds come first: they need an alternative anchor.
            best = max(groups, key=lambda g: (len(groups[g].keys() - seen), len(groups[g])))
            group = groups.pop(best)
            seen.update(group.keys())
            places = [(n, place) for (n, _), place in group.items()]
            seeds += [*places[:-1][: SEEDS_PER_SETTING - 1], places[-1]]
        return seeds

    def _setting(self, hit: Hit) -> Setting:
        """What the values of one field share, at whatever depth of a thread they stand."""
        if hit not in self._settings:
            located = self._examples[hit[0]]
            index = located.tokens.at(hit[1])
            index = located.contexts.first_shown(index)
            path = located.tokens.all[index].path
            # Pages leave these two open at will, so they tell nothing.
            names = frozenset(element.name for element in path) - {"p", "font"}
            is_separator = located.tokens.all[index].text in ",:;]}"
            label = located.contexts.label(index)
            self._settings[hit] = (names, path and path[-1][:2], is_separator), label
        return self._settings[hit]

    def hits(self, anchor: Anchor) -> tuple[Hit, ...]:
        hits = tuple(
            (n, at)
            for n, located in enumerate(self._examples)
            for at in located.document.after(anchor)
        )
        self._budget.spend(len(hits))
        return hits

    def covered(self, hits: Iterable[Hit]) -> Counter[tuple[int, str]]:
        places = {(hit[0], *self.entries[hit]) for hit in hits if hit in self.entries}
        return Counter((n, value) for n, value, _ in places) & self.wanted

    def fit(self, hits: Sequence[Hit]) -> Fit:
        self._budget.spend(len(hits))
        due, own, extras = self.wanted.copy(), defaultdict(list), []
        for hit in hits:
            wanted = (hit[0], self.entries[hit][0]) if hit in self.entries else None
            if wanted and due[wanted]:
                due[wanted] -= 1
                own[hit[0]].append(hit)
            elif self._many or not wanted:
                extras.append(hit)
        settings = {self._setting(hit) for found in own.values() for hit in found}
        unrelated = skipped = peers = 0
        for hit in extras:
            found = own[hit[0]]
            if not self._many or not self._is_like(hit, settings) or self._is_apart(hit, found):
                unrelated += 1
            elif found and found[0] < hit < found[-1]:
                skipped += 1
            else:
                peers += 1
        return Fit(unrelated, skipped, peers)

    def _is_like(self, hit: Hit, settings: set[Setting]) -> bool:
        """The first value of a text lacks the signs that end the record before the others."""
        markup, label = setting = self._setting(hit)
        return setting in settings or (
            not self.several and any(m == markup and label.endswith(own) for m, own in settings)
        )

    def _is_apart(self, hit: Hit, own: list[Hit]) -> bool:
        """Whether *hit* is outside the element that holds the list of its document."""
        located = self._examples[hit[0]]
        if not located.wanted:
            return True
        if len(own) < 2:
            return False
        tokens = located.tokens
        first, last, path = (tokens.all[tokens.at(at)].path for _, at in (own[0], own[-1], hit))
        shared = [a for a, b in zip(first, last, strict=False) if a == b]
        # In a thread, the first value's element holds the others but is only one of the list.
        return len(first) == len(last) and bool(shared) and shared[-1] not in path

    def counts_values(self, anchor: Anchor) -> bool:
        """Whether the anchor says no more than "the second value" by stepping over the first."""
        for n, located in enumerate(self._examples):
            for start, end in located.document.find(anchor) if len(anchor) > 1 else ():
                entries = (self.entries.get((n, at)) for at in range(start, end))
                if any(entry and located.tokens.span(entry[1])[1] < end for entry in entries):
                    return True
        return False
