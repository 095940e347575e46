"""Whole dates, with or without a time.

A *reading* is the order of an all-digit date, or the language of a month's name. dateparser reads
names and times. It also finds a date in "3 2020 4", and swaps day and month where one order fails,
and takes 1.4 ms for a date. So the patterns here first decide what may be a date, in 0.01 ms.
A date is never completed from the clock, so "yesterday" and "3 March" are not dates.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from datetime import date
from functools import cache, lru_cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from dateparser.date import DateDataParser

ORDERS = ("day-first", "month-first")
#: More languages would make a month of almost any short word.
LANGUAGES = (
    *("en", "bg", "ca", "cs", "da", "de", "el", "es", "et", "fi", "fr", "hr", "hu", "id", "it"),
    *("lt", "lv", "nb", "nl", "pl", "pt", "ro", "ru", "sk", "sl", "sr", "sv", "tr", "uk"),
    *("ar", "bn", "fa", "he", "hi", "hy", "ka", "ta", "th", "ur"),
)
MONTHS = "january february march april may june july august september october november december"

_YEAR = r"(?P<year>(?:1[5-9]|2[01])\d\d)"  # Other years are more likely of another calendar.
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|er|\.)?"
_NAME = r"(?P<name>[^\s\d.,/-]{2,})\.?"  # \w would leave out the vowel signs of Indic scripts
_WEEKDAY = r"(?:(?P<weekday>[^\W\d_]+)\.?,? )?"
_TIME = (  # Zones other than UTC have ambiguous names, such as CST.
    r"(?:(?:t|,? |,? [^\W\d]{1,3}(?: las?)? )(?P<time>noon|midnight|"
    r"\d\d?(?::\d\d(?::\d\d(?:\.\d+)?)?(?: ?[ap]\.?m\.?)?| ?[ap]\.?m\.?)"
    r"(?: ?(?:z|utc|gmt|[+-][01]\d:?[0-5]\d))?)(?: uhr)?)?"
)
_YEAR_FIRST, _YEAR_LAST, _NAME_FIRST, *_ = _SHAPES = tuple(
    re.compile(shape + _TIME)
    for shape in (
        rf"{_YEAR}[-/.年년] ?(?P<month>\d\d?)[-/.月월] ?(?P<day>\d\d?)[日일.]?",
        rf"(?P<day>\d\d?)(?P<gap>[-/]|\. ?)(?P<month>\d\d?)(?P=gap){_YEAR}\.?",
        rf"{_WEEKDAY}{_NAME} {_DAY},? {_YEAR}",
        rf"{_WEEKDAY}{_DAY}[ -](?:de |d'|of )?{_NAME},?[ -](?:del? )?{_YEAR}(?: ?[гр]?\.)?",
        rf"{_YEAR}(?:\.| m\.) {_NAME} {_DAY}(?: d\.)?",
        rf"{_YEAR}\. gada {_DAY} {_NAME}",
    )
)


def likely_readings(texts: Sequence[str]) -> tuple[str, ...]:
    """Return the readings that make a date of every text, or none if two of them disagree."""
    matches = []
    for text in texts:
        if not (match := _match(text)):
            return ()
        matches.append(match)
    named = [match for match in matches if "name" in match.groupdict()]
    readings: tuple[str, ...] = LANGUAGES if named else ORDERS
    # Only English puts the month first, so "Issue 3, 2020" need not load the other languages.
    if named and (any(m.re is _NAME_FIRST for m in named) or all(_date(m, "en") for m in named)):
        readings = ("en",)
    dates = {reading: tuple(_date(match, reading) for match in matches) for reading in readings}
    suited = tuple(reading for reading in readings if all(dates[reading]))
    return suited if len({dates[reading] for reading in suited}) == 1 else ()


def read(text: str, reading: str) -> str | None:
    """Return the date in *text* in ISO 8601, with the time and the offset that it states.

    >>> read("Dec. 28, 2023, 9 p.m.", "en"), read("01/02/2024", "day-first")
    ('2023-12-28T21:00:00', '2024-02-01')
    """
    match = _match(text)
    if not match or not (day := _date(match, reading)):
        return None
    return _with_time(day, match["time"]) if match["time"] else day.isoformat()


def _match(text: str) -> re.Match[str] | None:
    text = text.lower()
    return next(filter(None, (shape.fullmatch(text) for shape in _SHAPES)), None)


def _date(match: re.Match[str], reading: str) -> date | None:
    parts = match.groupdict()
    day, month = int(parts["day"]), int(parts.get("month", 0))
    if match.re is _YEAR_LAST and reading != "day-first":
        day, month = month, day if reading == "month-first" else 0
    elif "name" in parts and reading in LANGUAGES:
        months, weekdays = _names(reading)
        if not parts.get("weekday") or parts["weekday"] in weekdays:
            month = months.get(parts["name"], 0)
    try:
        return date(int(parts["year"]), month, day)
    except ValueError:
        return None


@lru_cache(maxsize=1024)
def _with_time(day: date, time: str) -> str | None:
    moment = _parser().get_date_data(f"{day} {time}").date_obj
    if moment is None or moment.date() != day:
        return None
    return re.sub(r"(?<=\.\d{3})000", "", moment.isoformat())


@cache
def _parser() -> DateDataParser:
    from dateparser.date import DateDataParser

    return DateDataParser(languages=["en"], settings={"PARSERS": ["absolute-time"]})


@cache
def _names(language: str) -> tuple[dict[str, int], frozenset[str]]:
    """Return a language's months by name, and its weekdays. English needs no import."""
    months = MONTHS.split()
    weekdays = "monday tuesday wednesday thursday friday saturday sunday".split()
    if language == "en":
        names = {name: [name, name[:3], name[:4]] for name in months + weekdays}
    else:
        from dateparser.languages.loader import default_loader

        names = default_loader.get_locale(language).info
    numbers = {word.lower(): k for k, month in enumerate(months, 1) for word in names[month]}
    return numbers, frozenset(word.lower() for day in weekdays for word in names[day])
