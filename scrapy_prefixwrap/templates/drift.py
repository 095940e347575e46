"""Notice when a field stops being filled, or its values stop looking as they did.

Each is a run of yes and no, tested against its own history by a cumulative sum of log odds
(CUSUM). The sum falls back to zero while things are as usual, so chance does not add up.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from math import log
from typing import Any

from scrapy_prefixwrap.text import CURRENCIES, look_of

FALL = 0.1
"""The change that is looked for: a rate that falls to this share of what it was."""
ALARM_ODDS = 16.0
"""Log odds. Chance gets there about once in ten million pages."""
SUSPECT_ODDS = 5.0
"""Log odds at which a page is worth keeping back: two rare things at once, or in a row."""
MIN_WATCHED_RATE = 0.5
"""A field that fewer pages have is not watched. It comes and goes with the section of a site."""
MIN_REQUIRED_RATE = 0.85
"""A field that fewer pages have is not missed on a page that fits in whole: it has not moved."""
MIN_STEADY_RATE = 0.9
"""What this share of the pages has is missed when it is absent, even on a single page."""
MAX_RATE = 0.99
"""The highest rate that is assumed, so that one exception never proves a change."""
MAX_HISTORY = 1000
"""Pages. Past this many, older ones count for half, so that a history follows slow change."""

FILLED = "filled"
History = dict[str, dict[str, tuple[float, float]]]
"""For each field, the hits and trials of being `FILLED` and of having its usual form."""

_LINK = re.compile(r"(?:https?:)?//")
_AMOUNT = re.compile(rf"\D{{0,3}}[{CURRENCIES}] ?\d|[\d., ]+[{CURRENCIES}]")
_SHORT_WITH_DIGIT = re.compile(r"(?=.{0,80}$).*\d")
_NUMBERS = re.compile(r"[\W_]*\d[\W\d_]*")


def form_of(value: object) -> str:
    """Return the value's form. Unlike the forms and looks of `text`, a field keeps to one."""
    text = str(value)
    if _LINK.match(text):
        return "links"
    if _AMOUNT.match(text):  # also a range, or a price with a remark after it
        return "amounts"
    if _NUMBERS.fullmatch(text):
        return "numbers"
    look = look_of([text]) if _SHORT_WITH_DIGIT.match(text) else ""  # That test is the slowest.
    return {"price": "amounts", "date": "dates"}.get(look, "words")


def values_in(record: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Yield each field's dotted name and value. A list is represented by its first entry."""
    for name, value in record.items():
        if name[0] == "_" or (name == "url" and not prefix):
            continue
        if type(value) is list:
            value = value[0] if value else None
            if type(value) is dict:
                yield from values_in(value, f"{prefix}{name}.")
                value = ""
        yield prefix + name, value


def filled_in(record: Mapping[str, Any]) -> dict[str, Any]:
    """Return those of `values_in` that are not null."""
    return {name: value for name, value in values_in(record) if value is not None}


@dataclass(frozen=True)
class Drift:
    """How one field has changed: the share of pages on which it has *trait*."""

    field: str
    trait: str
    before: float
    after: float
    pages: int
    """Since the change."""
    is_absence: bool = False
    """The field is merely missing: its pages have nothing that the wrapper has no place for."""

    @property
    def is_optional(self) -> bool:
        """Whether the change is the absence of a field that earlier pages have lacked too."""
        return self.is_absence and self.before < MAX_RATE

    @property
    def is_loss(self) -> bool:
        return self.trait == FILLED and self.after <= FALL * self.before and not self.is_optional

    def __str__(self) -> str:
        what = "is filled" if self.trait == FILLED else f"holds {self.trait}"
        return f"{self.field!r} {what} on {self.after:.0%} of pages, down from {self.before:.0%}"


@dataclass
class Observation:
    """What the monitor makes of one item."""

    suspect: bool = False
    """Whether the item may have a wrong or a missing value."""
    deformed: list[str] = field(default_factory=list)
    """The fields whose values look wrong, if that is beyond chance."""
    alarms: list[Drift] = field(default_factory=list)
    """The changes that it has made certain."""


@dataclass(slots=True)
class _Series:
    hits: float
    trials: float
    odds: float = 0.0
    bar: float = ALARM_ODDS
    """The odds that raise an alarm. Each alarm doubles them, for a field that comes in runs."""
    alarmed: bool = False
    # What came since the odds left zero joins the history only once it has proved harmless.
    open_hits: int = 0
    open_trials: int = 0
    missed_beside_unknown: bool = False

    @property
    def is_steady(self) -> bool:
        return self.hits >= MIN_STEADY_RATE * self.trials

    def see(self, hit: bool, least: float) -> None:
        self.open_hits += hit
        self.open_trials += 1
        if (rate := min((self.hits + 1) / (self.trials + 2), MAX_RATE)) > (
            MIN_WATCHED_RATE if hit else least
        ):
            step = log(FALL if hit else (1 - rate * FALL) / (1 - rate))
            self.odds = min(self.odds + step, 2 * self.bar)  # so that a recovery is seen soon
        if self.odds <= 0:
            if self.alarmed:  # an outage is not the history to judge the next one by
                self.open_hits = self.open_trials = 0
            self.settle(0.5 if self.trials > MAX_HISTORY else 1)

    def settle(self, weight: float) -> None:
        self.hits = self.hits * weight + self.open_hits
        self.trials = self.trials * weight + self.open_trials
        self.odds = self.open_hits = self.open_trials = 0
        self.bar *= 1 + self.alarmed
        self.alarmed = self.missed_beside_unknown = False

    def drift(self, name: str, trait: str) -> Drift:
        rates = self.hits / self.trials, self.open_hits / self.open_trials
        is_absence = trait == FILLED and not self.missed_beside_unknown
        return Drift(name, trait, *rates, self.open_trials, is_absence)


class DriftMonitor:
    """Compares the values of one wrapper's fields with their history, page after page."""

    def __init__(self, history: History, unwatched: Container[str] = ()) -> None:
        """*unwatched* are the fields of a document's text. Then no optional field is watched."""
        self._unwatched = unwatched
        self._optional = 1 if unwatched else MIN_REQUIRED_RATE
        self._fields: dict[str, dict[str, _Series]] = {}
        self.extend(history)
        self.suspects_change = False
        """Whether, as of the last page, something may have changed."""

    def extend(self, history: History) -> None:
        """Watch the fields that are new in *history* too."""
        for name, traits in history.items():
            self._fields.setdefault(name, {key: _Series(*each) for key, each in traits.items()})

    def see(self, item: Mapping[str, Any], is_whole: bool = False) -> Observation:
        """Add an item. *is_whole* says that the wrapper had a place for all of its page."""
        observation, strongest = Observation(), 0.0
        deformed: dict[str, float] = {}
        for name, trait, series, hit in self._trials(item):
            if hit and not series.odds and series.trials <= MAX_HISTORY:  # nearly always
                series.hits += 1
                series.trials += 1
                continue
            series.missed_beside_unknown |= not (hit or is_whole)
            series.see(hit, self._optional if is_whole and trait == FILLED else MIN_WATCHED_RATE)
            strongest = max(strongest, series.odds)
            if series.odds >= series.bar and not series.alarmed:
                series.alarmed = True
                observation.alarms.append(series.drift(name, trait))
            observation.suspect |= not hit and series.odds >= SUSPECT_ODDS
            if not hit and trait != FILLED and series.is_steady:
                deformed[name] = series.odds
        if sum(deformed.values()) >= SUSPECT_ODDS:
            observation.suspect, observation.deformed = True, list(deformed)
        self.suspects_change = observation.suspect or strongest >= SUSPECT_ODDS
        return observation

    def remember(self, item: Mapping[str, Any]) -> None:
        """Add an item to the history, without testing it."""
        for _, _, series, hit in self._trials(item):
            series.hits += hit
            series.trials += 1

    def finds_odd(self, item: Mapping[str, Any]) -> bool:
        """Whether an item lacks something that nearly all have. It is not taken in."""
        return any(not hit and series.is_steady for _, _, series, hit in self._trials(item))

    def _trials(self, item: Mapping[str, Any]) -> Iterator[tuple[str, str, _Series, bool]]:
        if self._unwatched:
            item = {name: value for name, value in item.items() if name not in self._unwatched}
        for name, value in values_in(item):
            for trait, series in self._fields.get(name, {}).items():
                if trait == FILLED:
                    yield name, trait, series, value is not None
                elif value:
                    yield name, trait, series, form_of(value) == trait

    @property
    def alarms(self) -> list[Drift]:
        """The changes that are certain, and neither over nor accepted."""
        return [
            series.drift(name, trait)
            for name, traits in (self._fields.items() if self.suspects_change else ())
            for trait, series in traits.items()
            if series.alarmed
        ]

    def accept(self, drifts: Iterable[Drift]) -> None:
        """Take these changes as the way things are now."""
        for drift in drifts:
            self._fields[drift.field][drift.trait].settle(weight=0)

    def dismiss(self) -> None:
        """Forget what was odd lately: another wrapper reads those pages."""
        for traits in self._fields.values():
            for series in traits.values():
                series.open_hits = series.open_trials = 0
                series.settle(weight=1)
        self.suspects_change = False

    @property
    def history(self) -> History:
        return {
            name: {trait: (series.hits, series.trials) for trait, series in traits.items()}
            for name, traits in self._fields.items()
        }


def history_of(items: Iterable[Mapping[str, Any]]) -> History:
    """Count the filled values and their forms, which the monitor tests later items against.

    `Field.filled` is only a share, and a test of significance needs the counts.
    """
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


class Health:
    """How a wrapper's values on some pages compare with its template's history."""

    def __init__(self, before: History, after: History) -> None:
        rates = {name: _coverage(before, name) for name in before}
        self.usual = [name for name, rate in rates.items() if rate > MIN_WATCHED_RATE]
        """The fields that most pages had."""
        filled = [name for name in self.usual if _coverage(after, name) >= rates[name] / 2]
        self.deformed = [
            name
            for name in filled
            for form in before[name].keys() - {FILLED}
            if _rate(before, name, form) >= MIN_STEADY_RATE
            and _rate(after, name, form) < MIN_WATCHED_RATE
        ]
        """Those that are still filled, but with another kind of value."""
        self.sound = [name for name in filled if name not in self.deformed]
        """Those that are filled as they were."""
        self.gained = [
            x for x in after if x not in before and _coverage(after, x) > MIN_WATCHED_RATE
        ]
        """The fields that most pages have now, and that are new."""
        self.missing = [
            name
            for name in rates
            if rates[name] >= MIN_STEADY_RATE and _coverage(after, name) <= FALL
        ]
        """The fields that nearly all pages had, and nearly none has now."""

    @property
    def score(self) -> int:
        """Higher is better. A wrong value counts as worse than none."""
        return len(self.sound) - len(self.deformed)


def _coverage(history: History, name: str) -> float:
    """Return the share of all pages that have a field, also one inside a list of records."""
    parent = name.rpartition(".")[0]
    return _rate(history, name, FILLED) * (_coverage(history, parent) if parent else 1)


def _rate(history: History, name: str, trait: str) -> float:
    hits, trials = history.get(name, {}).get(trait, (0, 0))
    return hits / (trials or 1)
