"""Whole dates, with or without a time.

Their *readings* are the orders of an all-digit date and the languages of a month's name. A date is
never completed from the clock, so "yesterday" and "3 March" are not dates.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from datetime import date, time
from functools import cache

ORDERS = ("day-first", "month-first")
#: More languages would make a month of almost any short word.
LANGUAGES = (
    *("en", "bg", "ca", "cs", "da", "de", "el", "es", "et", "fi", "fr", "hr", "hu", "id", "it"),
    *("lt", "lv", "nb", "nl", "pl", "pt", "ro", "ru", "sk", "sl", "sr", "sv", "tr", "uk"),
    *("ar", "bn", "fa", "he", "hi", "hy", "ka", "ta", "th", "ur"),
)

_MONTHS = (
    *("january", "february", "march", "april", "may", "june", "july", "august"),
    *("september", "october", "november", "december"),
)
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")

_YEAR = r"(?P<year>(?:1[5-9]|2[01])\d\d)"  # Others are likelier of another calendar.
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|er|\.)?"
_NAME = r"(?P<name>[^\s\d.,/-]{3,})\.?"  # \w would leave out the vowel signs of Indic scripts
_WEEKDAY = r"(?:(?P<weekday>[^\W\d_]+)\.?,? )?"
_TIME = (
    r"(?:(?:t|,? | at )(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d)(?P<part>\.\d+)?)?"
    r"(?: ?(?P<half>[ap])\.?m\.?)?(?: ?(?P<zone>z|utc|gmt|[+-][01]\d:?[0-5]\d))?)?"
)
_YEAR_FIRST, _YEAR_LAST, _NAME_SECOND, _NAME_FIRST = _SHAPES = tuple(
    re.compile(shape + _TIME)
    for shape in (
        rf"{_YEAR}[-/.年년] ?(?P<month>\d\d?)[-/.月월] ?(?P<day>\d\d?)[日일.]?",
        rf"(?P<day>\d\d?)(?P<gap>[-/]|\. ?)(?P<month>\d\d?)(?P=gap){_YEAR}",
        rf"{_WEEKDAY}{_DAY}[ -](?:de |of )?{_NAME},?[ -](?:de )?{_YEAR}(?: ?[гр]\.)?",
        rf"{_WEEKDAY}{_NAME} {_DAY},? {_YEAR}",
    )
)


def likely_readings(texts: Sequence[str]) -> tuple[str, ...]:
    """The readings worth trying: none unless every text is shaped as a date."""
    matches = []
    for text in texts:
        if not (match := _match(text)):
            return ()
        matches.append(match)
    named = [match for match in matches if "name" in match.groupdict()]
    if not named:
        return ORDERS
    # Only English puts the month first, so "Issue 3, 2020" need not load the other languages.
    if any(m.re is _NAME_FIRST for m in named) or all(read(text, "en") for text in texts):
        return ("en",)
    return LANGUAGES


def read(text: str, reading: str) -> str | None:
    """The date in *text* in ISO 8601, with the time and the offset that it states."""
    match = _match(text)
    if not match:
        return None
    day, month = _day_and_month(match, reading)
    try:
        return date(int(match["year"]), month, day).isoformat() + _time(match)
    except ValueError:
        return None


def _match(text: str) -> re.Match[str] | None:
    text = text.lower()
    return next(filter(None, (shape.fullmatch(text) for shape in _SHAPES)), None)


def _day_and_month(match: re.Match[str], reading: str) -> tuple[int, int]:
    """The month is 0 where the reading does not apply."""
    day = int(match["day"])
    if match.re is _YEAR_FIRST or (match.re is _YEAR_LAST and reading == "day-first"):
        return day, int(match["month"])
    if match.re is _YEAR_LAST:
        return int(match["month"]), day if reading == "month-first" else 0
    if reading in ORDERS:
        return day, 0
    months, weekdays = _words(reading)
    if match["weekday"] and match["weekday"] not in weekdays:
        return day, 0
    return day, months.get(match["name"], 0)


def _time(match: re.Match[str]) -> str:
    if not match["hour"]:
        return ""
    hour = int(match["hour"])
    if match["half"] and hour <= 12:
        hour = hour % 12 + (12 if match["half"] == "p" else 0)
    clock = time(hour, int(match["minute"]), int(match["second"] or 0))
    zone = match["zone"] or ""
    offset = "+00:00" if zone.isalpha() else zone and f"{zone[:3]}:{zone[-2:]}"
    return f"T{clock.isoformat()}{match['part'] or ''}{offset}"


@cache
def _words(language: str) -> tuple[dict[str, int], frozenset[str]]:
    """A language's months by name, and its weekdays. English does without dateparser's import."""
    if language == "en":
        names = {name: [name, name[:3], name[:4]] for name in _MONTHS + _WEEKDAYS}
    else:
        from dateparser.languages.loader import default_loader

        names = default_loader.get_locale(language).info
    months = {word.lower(): k for k, month in enumerate(_MONTHS, 1) for word in names[month]}
    return months, frozenset(word.lower() for day in _WEEKDAYS for word in names[day])
