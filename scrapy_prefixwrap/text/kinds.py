"""Typing, decided for a whole column: numbers, prices and dates.

One value can often be read in several ways: ``2.125``, ``01/02/2024``. A column keeps the readings
that suit all of its values, and a value has a type only where those readings agree.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from scrapy_prefixwrap.text import amounts, dates
from scrapy_prefixwrap.text.compare import squeeze

#: No number or date is longer, so prose is dismissed unread.
MAX_LENGTH = 64

_READINGS = {
    "number": amounts.MARKS,
    "price": amounts.MARKS,
    "date": (*dates.ORDERS, *dates.LANGUAGES),
}


@dataclass(frozen=True)
class Kind:
    """How the values of one column are read."""

    #: "number", "price" or "date".
    name: str
    #: The decimal marks, date orders or languages that suit the whole column.
    readings: tuple[str, ...]
    #: A price's currency, as the page writes it.
    currency: str = ""
    #: Whether the column has shown a fraction, which makes all of its amounts floats.
    fractions: bool = False

    def read(self, value: str) -> int | float | str | None:
        """The typed value, or None if it is of another kind or currency, or is ambiguous."""
        text = _tidy(value)
        if self.name != "date" and amounts.affix(text) != self.currency:
            return None
        results = {self._read(text, reading) for reading in self.readings} - {None}
        result = results.pop() if len(results) == 1 else None
        return float(result) if self.fractions and isinstance(result, int) else result

    def _read(self, text: str, reading: str) -> int | float | str | None:
        if self.name == "date":
            return dates.read(amounts.plain(text), reading)
        return amounts.read(text, reading)

    @property
    def is_sound(self) -> bool:
        """Whether the name, readings and currency go together, as those in a file may not."""
        known = set() < set(self.readings) <= set(_READINGS.get(self.name, ()))
        return known and bool(self.currency) == (self.name == "price")


def kind_of(values: Sequence[str], language: str = "") -> Kind | None:
    """The kind that reads every value, blanks aside, in one way. None: they stay strings.

    The *language* of the pages settles whether ``1,204`` is a whole number. A kind converts values,
    so unlike `look_of` it allows no exception.
    """
    if any(len(value.strip()) > MAX_LENGTH for value in values):
        return None
    texts = [text for text in map(_tidy, dict.fromkeys(values)) if text]
    if not texts:
        return None
    if readings := dates.likely_readings(list(map(amounts.plain, texts))):
        return Kind("date", readings)
    return _amount_kind(texts, language)


def _amount_kind(texts: Sequence[str], language: str) -> Kind | None:
    currency = amounts.affix(texts[0])
    if currency is None or any(amounts.affix(text) != currency for text in texts):
        return None
    name = "price" if currency else "number"
    kind = _narrow(Kind(name, amounts.likely_marks(texts, currency), currency), texts)
    if kind is None and language:
        kind = _narrow(Kind(name, amounts.marks_in(language, texts), currency), texts)
    if kind is None:
        return None
    fractions = any(isinstance(kind.read(text), float) for text in texts)
    typed = amounts.is_currency(currency) if currency else not amounts.are_codes(texts, fractions)
    return replace(kind, fractions=fractions) if typed else None


def _narrow(kind: Kind, texts: Sequence[str]) -> Kind | None:
    """The kind with the readings that suit every text, if there are some and they agree."""
    suited = (r for r in kind.readings if all(kind._read(text, r) is not None for text in texts))
    kind = replace(kind, readings=tuple(suited))
    return kind if all(kind.read(text) is not None for text in texts) else None


def _tidy(value: str) -> str:
    """Return the value with plain spaces, or nothing if it is too long to have a type."""
    text = squeeze(value)
    return text if len(text) <= MAX_LENGTH else ""
