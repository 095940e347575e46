"""How a wrapper's values on some pages compare with its template's history."""

from __future__ import annotations

from scrapy_prefixwrap.templates.drift import FALL, FILLED, USUAL, History

ALWAYS = 0.9
"""A field that this share of the pages has is missed when it is absent."""


class Health:
    def __init__(self, before: History, after: History) -> None:
        rates = {name: _coverage(before, name) for name in before}
        self.usual = [name for name, rate in rates.items() if rate > USUAL]
        """The fields that most pages had."""
        filled = [name for name in self.usual if _coverage(after, name) >= rates[name] / 2]
        self.deformed = [
            name
            for name in filled
            for form in before[name].keys() - {FILLED}
            if _rate(before, name, form) >= ALWAYS and _rate(after, name, form) < USUAL
        ]
        """Those that are still filled, but with another kind of value."""
        self.sound = [name for name in filled if name not in self.deformed]
        """Those that are filled as they were."""
        self.gained = [x for x in after if x not in before and _coverage(after, x) > USUAL]
        """The fields that most pages have now, and that are new."""
        self.missing = [
            name for name in rates if rates[name] >= ALWAYS and _coverage(after, name) <= FALL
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
