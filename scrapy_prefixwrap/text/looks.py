"""What values look like: prices, dates, prose and so on. A new kind of value is added here."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from scrapy_prefixwrap.text.signs import CURRENCIES

MIN_SHARE_WITH_LOOK = 0.8
"""The rest of a column may be texts such as "On request"."""
MIN_PROSE = 120
"""Characters, on average, in a text that describes something."""
VALUES_TRIED = 20

_CODES = (
    "USD|EUR|CHF|GBP|[ACNSH][UAZGK]D|[SND][EOK]K|PLN|CZK|HUF|RON|RUB|TRY|JPY|CNY|INR|BRL|MXN|ZAR|"
    "kr|zł|Kč|Ft|руб|грн|лв|lei|TL|Rs|Rp"
)
_MONEY = rf"(?:[A-Z]{{0,2}}[{CURRENCIES}₽₺₩₪₫₴元円원]|(?<![^\W\d])(?:{_CODES})(?![^\W\d])\.?)"
_PRICE = rf"{_MONEY} ?\d[\d.,'٫٬ -]*|\d[\d.,'٫٬ ]*-? ?{_MONEY}"
_MONTH = r"[^\W\d]{3,}\.?"
_WHOLE_DATE = (
    r"\d{4}[-/.]\d\d?[-/.]\d\d?|\b\d\d?[-/.]\d\d?[-/.]\d{2,4}\b|"
    r"(?:\d{4} ?[年년] ?)?\d+ ?[月월] ?\d+ ?[日일]|"
    rf"\b\d\d?\w{{0,2}}\.?[ -](?:de )?{_MONTH},?[ -](?:de )?\d{{4}}|"
    rf"{_MONTH} \d\d?\w{{0,2}},? \d{{4}}"
)
_DATE = rf"{_WHOLE_DATE}|\b\d\d? {_MONTH} \d\d$|^{_MONTH} (?:19|20)\d\d$"
_YEARLESS = r"\b[0-3]\d\.[01]\d\.(?!\d)|\d \w+ (?:ago|назад)|\b(?i:vor|il y a|hace|há) \d|\d\w+前"
_NUMBER = r"[-−+#(]?(?:\d[\d.,'٫٬ ]*|\.\d+)[kKM%+)]?"
_COUNTED = r"\D{0,12}\d[\d.,' –-]*\D{0,16}\d?"
_TEXT = r"(?=.*[^\W\d]{2})"
_SHORT_TEXT = rf"{_TEXT}(?!.{{0,10}}(?:{_DATE})).{{2,100}}"
_NAME = r"[A-ZÀ-ÞА-Я](?:[^\W\dA-Z]+(?:[-'][^\W\d]+)?|\.)"

# The kinds that a value shows by itself, with no other words around it. The first match counts.
_LOOKS = {
    "price": _PRICE,
    "year": r"(?:1[5-9]|20)\d\d",
    "date": rf"(?:\w{{3,}} |\w+\.?, )?(?:{_WHOLE_DATE})"
    rf"(?:T\S+|,? (?:at )?(?:\d.{{3,14}}|noon|midnight))?",
    "time": r"\d\d?:\d\d(?::\d\d)? ?(?:[ap]m|[AP]M)?(?: [A-Z]{3,4})?",
    "duration": r"(?:\d+ ?(?:h|hrs?|hours?) ?)?\d+ ?(?:[mM]ins?|[mM]inutes?)\.?",
    "email": r"[\w.+-]+@[\w-]+\.[\w.]+",
    "phone": r"\+\d[\d ()/-]{7,}|\(?\d{3}\)?[ /.-]? ?\d{3}[ .-]\d{4}",
    "link": r"(?:https?://|www\.)\S+",
    "percent": r"-?[\d.,٫]+ ?[%٪]",
    "number": r"[-−+#]?\d[\d.,٫٬]*",
}
# For each kind that may be wanted, a pattern of the values that surely are of it, perhaps among a
# few words, and a pattern of those that may be.
_PATTERNS = {
    "price": (rf".{{0,12}}(?:{_PRICE})[^/]{{0,12}}", r".{0,20}\d.{0,25}"),
    "date": (rf".{{0,14}}(?:{_DATE}|{_YEARLESS}).{{0,22}}", r"(?=.*\d).{4,45}"),
    "time": (r"\D{0,8}\d\d?(?:[:h]|\.(?=\d\d ?[^\d.]))\d\d(?!.*\d{4}).{0,16}", r"(?=.*\d).{3,30}"),
    "year": (r"\(?(?:1[5-9]|20)\d\d\)?", r".{0,12}\d{4}.{0,8}"),
    "duration": (r"(?i)\d+ ?(?:(?:h|hrs?|hours?|m|min\w*|мин)\b|分).{0,14}", r"(?=.*\d).{1,30}"),
    "phone": (
        r"(?!\d{4}-\d\d-)(?=(?:\D*\d){9})[+(]?\d+[ ()./-][\d ()./-]+",
        r"(?=(?:\D*\d){6}).{6,40}",
    ),
    "email": (r"\S+@\S+\.\w+", r".*@.*"),
    "area": (r"(?i)[\d.,' –-]+(?:[mм][²2]|㎡|sq\.? ?(?:ft|m)|ft²)\D{0,10}", _COUNTED),
    "address": (rf"{_TEXT}(?!.*(?:{_DATE}))(?=.*\d)(?=.*,).{{15,120}}", rf"{_TEXT}.{{5,160}}"),
    "rating": (r"\d(?:[.,]\d\d?)(?: ?/ ?(?:5|10))?|\d\d? ?/ ?(?:5|10)|\d\d%", r".{1,30}"),
    "coordinates": (r"-?\d+\.\d{3,}(?:, ?-?\d+\.\d{3,})?", r"(?=.*\d).{3,50}"),
    "rank": (r"#\d+|\d{1,3}\.?", _COUNTED),
    "number": (_NUMBER, _COUNTED),
    "measure": (r"\d[\d.,x× -]*[^\W\d]{1,6}\.?", r".{1,50}"),
    "code": (r"(?=.*\d)[A-Z\d][A-Z\d._-]{3,24}", r"(?=.*\d).{1,40}"),
    "prose": (r"(?=.*[^\W\d]{2}).{80,}", rf"{_TEXT}.{{20,}}"),
    "summary": ("", rf"{_TEXT}.{{8,}}"),
    "body": ("", rf"{_TEXT}.{{8,}}"),
    "person": (rf"(?:[Bb]y |[Vv]on |[Pp][ao]r )?{_NAME}(?: {_NAME}){{1,2}}", _SHORT_TEXT),
    "proper name": (
        r"(?!.*\d)(?!.*(?:^| )[a-zß-ÿа-я]\w{3})[A-ZÀ-ÞА-Я].{1,99}|[一-鿿가-힣]{2,8}",
        ".*",
    ),
    "short term": (r"[^\d ]+(?: [^\d ]+){0,2}", ".*"),
    "figure": (r".*\d.*", ".*"),
    "kicker": ("", _SHORT_TEXT),
    "subtitle": ("", rf"{_TEXT}.{{2,250}}"),
    "title": ("", rf"(?=.*[^\W\d])(?!(?:{_DATE})$).{{1,200}}"),
    "name": ("", _SHORT_TEXT),
    "place": (rf"{_NAME}(?: {_NAME})?(?:, | ?[-/] ?)(?:[A-Z]{{2}}|{_NAME}.{{0,30}})", _SHORT_TEXT),
    "region": (r"[A-Z]{2}", _SHORT_TEXT),
    "percent": (r"[-+]?[\d.,]+ ?%|0?\.\d+", _COUNTED),
    "pronunciation": (r".*[\u0250-\u02cc].*|/.+/|\[\D+\]", r".{1,80}"),
    "term": ("", rf"(?=.*[^\W\d])(?!.{{0,10}}(?:{_DATE})).{{1,70}}"),
}
TELLING_KINDS = frozenset({*_LOOKS, "area", "address", "coordinates", "pronunciation"}) - {
    "link",
    "number",
}
"""Kinds whose values need no label to be known."""
_compiled = cache(re.compile)
_LONGEST = 400
"""Characters of a value that are looked at. No pattern tells longer texts apart."""


def look_of(values: Sequence[str]) -> str:
    """Return the kind that most of *values* show by themselves, or "".

    It names a column of which nothing is known, so it is stricter than `suitability`.

    >>> look_of(["£5.99", "12,50 zł"]), look_of(["3 May 2001"]), look_of(["Oak", "Ash"])
    ('price', 'date', '')
    """
    if sum(map(len, values)) > MIN_PROSE * len(values):
        return "description"
    some = values[:VALUES_TRIED]
    if some and not _compiled(r"[\d@]|www\.|://").search("".join(some)):  # a short cut for words
        return ""
    for look, pattern in _LOOKS.items():
        matches = sum(map(bool, map(_compiled(pattern).fullmatch, some)))
        if matches >= MIN_SHARE_WITH_LOOK * len(some):
            return look
    return ""


def form_of(value: str, short: int = 3) -> str:
    """Return the signs of a value, with a letter for its words and a digit for its numbers.

    It tells two ways of writing one kind apart, which `look_of` does not. A number that is not
    *short* keeps its width.

    >>> form_of("12 May 2020"), form_of("$1,299.00"), form_of("Ann Lee"), form_of("415 ft", 0)
    ('9 a 9999', '$9,9.9', 'a', '999 a')
    """
    numbers = re.sub(r"\d+", lambda m: "9" * (len(m[0]) if len(m[0]) > short else 1), value[:60])
    return re.sub(r"[^\W\d_]+(?:[ '’-][^\W\d_]+)*", "a", numbers)[:16]


def prices_in(text: str) -> Iterator[re.Match[str]]:
    """Find the amounts in *text* that have a currency."""
    pattern: re.Pattern[str] = _compiled(_PRICE)
    return pattern.finditer(text)


class Suitability(NamedTuple):
    """The shares of some texts that surely are of a kind, and that cannot be."""

    sure: float = 0.0
    impossible: float = 0.0


def suitability(kind: str, texts: list[str]) -> Suitability:
    """Return how well *texts* suit a kind of value. Nothing is known of a kind without patterns.

    The kind is wanted already, so unlike `look_of` this allows a few words around a value.

    >>> suitability("price", ["$5", "7.50", "free", "12 €"])
    Suitability(sure=0.5, impossible=0.25)
    """
    if kind not in _PATTERNS:
        return Suitability()
    sure, possible = map(_compiled, _PATTERNS[kind])
    texts = [text[:_LONGEST].replace("\n", " ") for text in texts]
    others = [text for text in texts if not sure.fullmatch(text)]
    impossible = sum(not possible.fullmatch(text) for text in others)
    return Suitability(1 - len(others) / len(texts), impossible / len(texts))
