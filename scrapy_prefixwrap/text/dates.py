"""Whole dates, with or without a time. dateparser reads them.

A *reading* is the order of an all-digit date, or the language of a month's name. dateparser takes
a millisecond for a text, and finds a date in "3 2020 4", so it gets only texts that are shaped as
dates. A date is never completed from the clock, so "yesterday" and "3 March" are not dates.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from datetime import date, datetime
from functools import lru_cache
from typing import Any

ORDERS = {"day-first": "DMY", "month-first": "MDY"}
#: More languages would make a month of almost any short word.
LANGUAGES = (
    *("en", "bg", "ca", "cs", "da", "de", "el", "es", "et", "fi", "fr", "hr", "hu", "id", "it"),
    *("lt", "lv", "nb", "nl", "pl", "pt", "ro", "ru", "sk", "sl", "sr", "sv", "tr", "uk"),
    *("ar", "bn", "fa", "he", "hi", "hy", "ka", "ta", "th", "ur"),
)

_YEAR = r"(?:1[5-9]|2[01])\d\d"  # Other years are more likely of another calendar.
_DAY = r"\d\d?(?:st|nd|rd|th|er|\.)?"
_NAME = r"[^\s\d.,/-]{2,}\.?"  # \w would leave out the vowel signs of Indic scripts
_WEEKDAY = r"(?:[^\W\d_]+\.?,? )?"
_TIME = (  # Zones other than UTC have ambiguous names, such as CST.
    r"(?:(?:t|,? |,? [^\W\d]{1,3}(?: las?)? )(?P<time>noon|midnight|"
    r"\d\d?(?::\d\d(?::\d\d(?:\.\d+)?)?(?: ?[ap]\.?m\.?)?| ?[ap]\.?m\.?)"
    r"(?: ?(?:z|utc|gmt|[+-][01]\d:?[0-5]\d))?)(?: uhr)?)?"
)
_SHAPES = {
    "year_first": rf"{_YEAR}[-/.年년] ?\d\d?[-/.月월] ?\d\d?[日일.]?",
    "year_last": rf"\d\d?(?P<gap>[-/]|\. ?)\d\d?(?P=gap){_YEAR}\.?",
    "name_first": rf"{_WEEKDAY}{_NAME} {_DAY},? {_YEAR}",
    "named": rf"{_WEEKDAY}{_DAY}[ -](?:de |d'|of )?{_NAME},?[ -](?:del? )?{_YEAR}(?: ?[гр]?\.)?"
    rf"|{_YEAR}(?:\.| m\.) {_NAME} {_DAY}(?: d\.)?|{_YEAR}\. gada {_DAY} {_NAME}",
}
_DATE = re.compile(f"(?:{'|'.join(f'(?P<{name}>{x})' for name, x in _SHAPES.items())}){_TIME}")
_YEAR_WORDS = re.compile(r"(?<=\d{4})(?: m\.|\. gada| ?[гр]\.)| d\.$")
"""The words for "year" and "day" in Baltic and Slavic dates. dateparser takes them for units."""


def likely_readings(texts: Sequence[str]) -> tuple[str, ...]:
    """Return the readings that make a date of every text, or none if two of them disagree."""
    if not all(_DATE.fullmatch(text.lower()) for text in texts):
        return ()
    matches = list(_with_new_parts(texts))
    named = [match for match in matches if match["named"] or match["name_first"]]
    readings = LANGUAGES if named else tuple(ORDERS)
    # Only English puts the month first, so "Issue 3, 2020" need not load the other languages.
    if named and (any(m["name_first"] for m in named) or all(_day(m, "en") for m in named)):
        readings = ("en",)
    suited = tuple(each for each in readings if all(_day(match, each) for match in matches))
    return suited if all(len({_day(m, each) for each in suited}) == 1 for m in matches) else ()


def read(text: str, reading: str) -> str | None:
    """Return the date in *text* in ISO 8601, with the time and the offset that it states.

    >>> read("Dec. 28, 2023, 9 p.m.", "en"), read("01/02/2024", "day-first")
    ('2023-12-28T21:00:00', '2024-02-01')
    """
    match = _DATE.fullmatch(text.lower())
    if not match or not (day := _day(match, reading)):
        return None
    if not match["time"]:
        return day.isoformat()
    moment = _parsed(f"{day} {match['time']}", "en", "YMD")
    return re.sub(r"(?<=\.\d{3})000", "", moment.isoformat()) if moment else None


def _with_new_parts(texts: Sequence[str]) -> Iterator[re.Match[str]]:
    """Yield the dates that have a word or a number where no earlier date has it.

    The others can rule out no further reading, and a column may have thousands.
    """
    seen: set[tuple[int, str]] = set()
    for match in filter(None, (_DATE.fullmatch(text.lower()) for text in texts)):
        if parts := set(enumerate(re.split(r"[ ./-]", _without_time(match)))) - seen:
            seen |= parts
            yield match


def _without_time(match: re.Match[str]) -> str:
    return next(filter(None, match.group(*_SHAPES)))


def _day(match: re.Match[str], reading: str) -> date | None:
    text = _without_time(match)
    if match["year_first"] or (match["year_last"] and reading in ORDERS):
        numbers = re.findall(r"\d+", text)
        order = "YMD" if match["year_first"] else ORDERS[reading]
        found = _parsed("/".join(numbers), "en", order)
        # Where an order fails, dateparser swaps the day and the month.
        return found.date() if found and found.month == int(numbers[order.index("M")]) else None
    if match["year_last"] or reading not in LANGUAGES:
        return None
    found = _parsed(_YEAR_WORDS.sub("", text), reading, "DMY")
    return found.date() if found else None


@lru_cache(maxsize=4096)
def _parsed(text: str, language: str, order: str) -> datetime | None:
    from dateparser.date import DateDataParser  # It takes a tenth of a second to import.

    settings: Any = {"PARSERS": ["absolute-time"], "STRICT_PARSING": True, "DATE_ORDER": order}
    return DateDataParser([language], settings=settings).get_date_data(text).date_obj
