"""Notice when a field stops being filled, or its values stop looking as they did.

Each is a run of yes and no, tested against its own history by a cumulative sum of log odds
(CUSUM). The sum falls back to zero while things are as usual, so chance does not add up.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from math import log
from typing import Any

FALL = 0.1
"""The change that is looked for: a rate that falls to this share of what it was."""
ALARM = 16.0
"""Log odds. Chance gets there about once in ten million pages."""
SUSPECT = 5.0
"""Log odds at which a page is worth keeping back: two rare things at once, or in a row."""
USUAL = 0.5
"""What fewer pages have comes and goes with the section that a crawl is in, and is not watched."""
SUREST = 0.99
"""No history makes one exception a proof."""
MEMORY = 1000
"""Pages. Past this many, older ones count for half, so that a history follows slow change."""

FILLED = "filled"
History = dict[str, dict[str, tuple[float, float]]]
"""For each field, the hits and trials of being `FILLED` and of having its usual form."""

_FORMS = (
    ("links", re.compile(r"(https?:)?//").match),
    ("amounts", re.compile(r"\D{0,3}[$€£¥₹] ?\d|[\d., ]+[$€£¥₹]").match),
    ("numbers", re.compile(r"[\W_]*\d[\W\d_]*$").match),
)


def form_of(value: object) -> str:
    """A class of values so coarse that a field keeps to one."""
    text = str(value)
    return next((form for form, fits in _FORMS if fits(text)), "words")


def values_in(record: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Each field's dotted name and value, or None. A list's first entry stands for it."""
    for name, value in record.items():
        if name[0] == "_" or (name == "url" and not prefix):
            continue
        if type(value) is list:
            value = value[0] if value else None
            if type(value) is dict:
                yield from values_in(value, f"{prefix}{name}.")
                value = ""
        yield prefix + name, value


@dataclass(frozen=True)
class Drift:
    """How one field has changed: the share of pages on which it has *trait*."""

    field: str
    trait: str
    before: float
    after: float

    def __str__(self) -> str:
        what = "is filled" if self.trait == FILLED else f"holds {self.trait}"
        return f"{self.field!r} {what} on {self.after:.0%} of pages, down from {self.before:.0%}"


@dataclass(slots=True)
class _Series:
    hits: float
    trials: float
    odds: float = 0.0
    # What came since the odds left zero joins the history only once it has proved harmless.
    open_hits: int = 0
    open_trials: int = 0

    @property
    def rate(self) -> float:
        return min((self.hits + 1) / (self.trials + 2), SUREST)

    def see(self, hit: bool) -> None:
        self.open_hits += hit
        self.open_trials += 1
        if (self.odds or not hit) and (rate := self.rate) > USUAL:
            self.odds += log(FALL if hit else (1 - rate * FALL) / (1 - rate))
        if self.odds <= 0:
            self.settle()

    def settle(self) -> None:
        weight = 0.5 if self.trials > MEMORY else 1
        self.hits = self.hits * weight + self.open_hits
        self.trials = self.trials * weight + self.open_trials
        self.odds = self.open_hits = self.open_trials = 0


class Watch:
    """The fields of one wrapper, page after page."""

    def __init__(self, history: History) -> None:
        self._fields = {
            name: {trait: _Series(*counts) for trait, counts in traits.items()}
            for name, traits in history.items()
        }
        self.odds = 0.0
        """The strongest evidence of a change, as of the last page."""

    def see(self, item: Mapping[str, Any]) -> bool:
        """Take in an item. True if it may have a wrong or a missing value."""
        odd_forms, worst, strongest = 0.0, 0.0, 0.0
        for name, value in values_in(item):
            for trait, series in self._fields.get(name, {}).items():
                if trait != FILLED and not value:
                    continue
                hit = value is not None if trait == FILLED else form_of(value) == trait
                if hit and not series.odds and series.trials <= MEMORY:
                    series.hits += 1
                    series.trials += 1
                    continue
                series.see(hit)
                strongest = max(strongest, series.odds)
                if not hit:
                    worst = max(worst, series.odds)
                    odd_forms += series.odds * (trait != FILLED)
        self.odds = strongest
        return max(worst, odd_forms) >= SUSPECT

    def drifts(self, odds: float) -> list[Drift]:
        """The changes for which there is that much evidence."""
        return [
            Drift(name, trait, each.hits / each.trials, each.open_hits / each.open_trials)
            for name, traits in self._fields.items()
            for trait, each in traits.items()
            if each.odds >= odds
        ]

    def accept(self, drifts: Iterable[Drift]) -> None:
        """Take these changes as the way things are now."""
        for drift in drifts:
            series = self._fields[drift.field][drift.trait]
            series.hits = series.trials = 0
            series.settle()
        self.odds = 0.0

    @property
    def history(self) -> History:
        return {
            name: {trait: (series.hits, series.trials) for trait, series in traits.items()}
            for name, traits in self._fields.items()
        }


def history_of(items: Iterable[Mapping[str, Any]]) -> History:
    seen: dict[str, list[Any]] = defaultdict(list)
    for item in items:
        for name, value in values_in(item):
            seen[name].append(value)
    history: History = {}
    for name, values in seen.items():
        history[name] = {FILLED: (sum(value is not None for value in values), len(values))}
        forms = Counter(form_of(value) for value in values if value)
        for form, times in forms.most_common(1):
            history[name][form] = times, forms.total()
    return history


def usual_fields(history: History) -> list[str]:
    """The fields that most pages have."""
    counts = {name: traits[FILLED] for name, traits in history.items()}
    return [name for name, (hits, trials) in counts.items() if hits > USUAL * trials]
