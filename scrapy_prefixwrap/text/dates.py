"""Whole dates, with or without a time. dateparser reads them.

A *reading* is the order of an all-digit date, or the language of a month's name. dateparser also
finds a date in "3 2020 4", so it gets only texts that are shaped as dates.
A date is never completed from the clock, so "yesterday" and "3 March" are not dates.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from datetime import date, datetime
from functools import cache, lru_cache
from itertools import takewhile
from typing import Any

ORDERS = {"day-first": "%d %m %Y", "month-first": "%m %d %Y"}
#: More languages would make a month of almost any short word.
LANGUAGES = (
    *("en", "bg", "ca", "cs", "da", "de", "el", "es", "et", "fi", "fr", "hr", "hu", "id", "it"),
    *("lt", "lv", "nb", "nl", "pl", "pt", "ro", "ru", "sk", "sl", "sr", "sv", "tr", "uk"),
    *("ar", "bn", "fa", "he", "hi", "hy", "ka", "ta", "th", "ur"),
)

_YEAR = r"(?:1[5-9]|2[01])\d\d"  # Other years are more likely of another calendar.
_DAY = r"\d\d?(?:st|nd|rd|th|er|\.)?"
_NAME = r"(?P<name>[^\s\d.,/-]{2,})\.?"  # \w would leave out the vowel signs of Indic scripts
_WEEKDAY = r"(?:(?P<weekday>[^\W\d_]+)\.?,? )?"
_TIME = (  # Zones other than UTC have ambiguous names, such as CST.
    r"(?:(?:t|,? |,? [^\W\d]{1,3}(?: las?)? )(?P<time>noon|midnight|"
    r"\d\d?(?::\d\d(?::\d\d(?:\.\d+)?)?(?: ?[ap]\.?m\.?)?| ?[ap]\.?m\.?)"
    r"(?: ?(?:z|utc|gmt|[+-][01]\d:?[0-5]\d))?)(?: uhr)?)?"
)
_YEAR_FIRST, _YEAR_LAST, _NAME_FIRST, *_ = _SHAPES = tuple(
    re.compile(f"(?P<date>{shape}){_TIME}")
    for shape in (
        rf"{_YEAR}[-/.年년] ?\d\d?[-/.月월] ?\d\d?[日일.]?",
        rf"\d\d?(?P<gap>[-/]|\. ?)\d\d?(?P=gap){_YEAR}\.?",
        rf"{_WEEKDAY}{_NAME} {_DAY},? {_YEAR}",
        rf"{_WEEKDAY}{_DAY}[ -](?:de |d'|of )?{_NAME},?[ -](?:del? )?{_YEAR}(?: ?[гр]?\.)?",
        rf"{_YEAR}(?:\.| m\.) {_NAME} {_DAY}(?: d\.)?",
        rf"{_YEAR}\. gada {_DAY} {_NAME}",
    )
)
_MONTHS = "january february march april may june july august september october november december"
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday"


def likely_readings(texts: Sequence[str]) -> tuple[str, ...]:
    """Return the readings that make a date of every text, or none if two of them disagree."""
    matches = list(filter(None, takewhile(bool, map(_match, texts))))
    if len(matches) < len(texts):
        return ()
    named = [match for match in matches if "name" in match.groupdict()]
    readings = LANGUAGES if named else tuple(ORDERS)
    # Only English puts the month first, so "Issue 3, 2020" need not load the other languages.
    if named and (any(m.re is _NAME_FIRST for m in named) or all(_day(m, "en") for m in named)):
        readings = ("en",)
    suited = tuple(each for each in readings if all(_day(match, each) for match in matches))
    return suited if all(len({_day(m, each) for each in suited}) == 1 for m in matches) else ()


def read(text: str, reading: str) -> str | None:
    """Return the date in *text* in ISO 8601, with the time and the offset that it states.

    >>> read("Dec. 28, 2023, 9 p.m.", "en"), read("01/02/2024", "day-first")
    ('2023-12-28T21:00:00', '2024-02-01')
    """
    match = _match(text)
    if not match or not (day := _day(match, reading)):
        return None
    if not match["time"]:
        return day.isoformat()
    moment = _parsed(f"{day} {match['time']}", "en")
    if moment is None or moment.date() != day:
        return None
    return re.sub(r"(?<=\.\d{3})000", "", moment.isoformat())


def _match(text: str) -> re.Match[str] | None:
    text = text.lower()
    return next(filter(None, (shape.fullmatch(text) for shape in _SHAPES)), None)


def _day(match: re.Match[str], reading: str) -> date | None:
    numbers, words = re.findall(r"\d+", match["date"]), match.groupdict()
    if "name" in words:
        # dateparser would also take "ten" for a month, and pass over the "after" of "after 3 May".
        if not (reading in LANGUAGES and words["name"] in _words(reading, _MONTHS)):
            return None
        if words.get("weekday") and words["weekday"] not in _words(reading, _WEEKDAYS):
            return None
        day, year = sorted(numbers, key=len)
        found = _parsed(f"{day} {words['name']} {year}", reading, "%d %B %Y", "%d %b %Y")
    else:
        order = "%Y %m %d" if match.re is _YEAR_FIRST else ORDERS.get(reading)
        found = _parsed(" ".join(numbers), "en", order) if order else None
    return found.date() if found else None


@lru_cache(maxsize=1 << 14)
def _parsed(text: str, language: str, *formats: str) -> datetime | None:
    """Without *formats* dateparser is slow, and swaps day and month where one order fails."""
    from dateparser.date import DateDataParser  # It takes a tenth of a second to import.

    settings: Any = {"PARSERS": ["custom-formats" if formats else "absolute-time"]}
    return DateDataParser([language], settings=settings).get_date_data(text, formats).date_obj


@cache
def _words(language: str, english: str) -> frozenset[str]:
    """Return all that a language has for some *english* names of months or weekdays."""
    from dateparser.languages.loader import default_loader

    names = default_loader.get_locale(language).info
    words = {word.lower() for each in english.split() for word in names[each]}
    return frozenset(words | {word[:4] for word in words})  # such as "Thur"
