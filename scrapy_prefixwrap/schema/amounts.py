"""Numbers and prices. Their *readings* are the two decimal marks."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

MARKS = (".", ",")
#: A float holds this many digits exactly, and so does a spreadsheet.
MAX_DIGITS = 15
#: Quantities this long are printed in groups; a bare run is an ISBN, a phone number or an id.
CODE_RUN = 9
#: Whole numbers that all have one width, of at least this, are postcodes or article numbers.
CODE_WIDTH = 5
#: Before three digits, a comma in these currencies groups thousands: "$18,500".
POINT_CURRENCIES = frozenset({"$", "US$", "£", "¥", "₹"})

_AMOUNT = re.compile(
    r"(?P<sign>[-+]?)(?P<before>[^\d\s+-]{0,4}?) ?(?P<inner_sign>-?)"
    r"(?P<digits>(?:(?<!\w)\.)?\d(?:[\d.,' ]*\d)?)"  # The point of "Rs.12" is not a decimal mark.
    r"(?:[.,]-)? ?(?P<after>[^\d\s]{0,4})"
)
_DIGITS = {
    mark: re.compile(
        r"(?P<whole>0|(?!0)(?:\d*"
        rf"|\d{{1,3}}(?P<group>[{other}' ])\d{{3}}(?:(?P=group)\d{{3}})*"
        r"|\d{1,2}(?:,\d\d)+,\d{3}))"  # lakhs and crores
        rf"(?:[{mark}](?P<fraction>\d+))?"
    )
    for mark, other in (".,", ",.")
}


def affix(text: str) -> str | None:
    """What stands beside the digits, perhaps nothing. None if *text* is not shaped as an amount."""
    match = _AMOUNT.fullmatch(text)
    if not match or (match["before"] and match["after"]) or (match["sign"] and match["inner_sign"]):
        return None
    return match["before"] or match["after"]


@lru_cache(maxsize=256)
def is_currency(symbol: str) -> bool:
    if len(symbol) == 1 and unicodedata.category(symbol) == "Sc":
        return True
    if len(symbol) == 1 and symbol.isascii():  # "12K" and "2 L" are seldom kwacha and lei
        return False
    from price_parser import Price

    return Price.fromstring(f"1 {symbol}").currency in (symbol, symbol.removesuffix("."))


def read(text: str, mark: str) -> int | float | None:
    """The amount in *text* if *mark* is the decimal mark: a float only if it has a fraction.

    price-parser is not asked, since it finds a number in any text and drops the sign.
    """
    match = _AMOUNT.fullmatch(text)
    digits = match and _DIGITS[mark].fullmatch(match["digits"])
    if not match or not digits or mark in digits["whole"]:
        return None
    whole, fraction = re.sub(r"\D", "", digits["whole"]), digits["fraction"] or ""
    if len(whole + fraction) > MAX_DIGITS:
        return None
    number = float(f"{whole}.{fraction}") if fraction else int(whole)
    return -number if "-" in (match["sign"], match["inner_sign"]) else number


def likely_marks(texts: Sequence[str], currency: str) -> tuple[str, ...]:
    if currency in POINT_CURRENCIES and all(
        re.fullmatch(r"[^\d.]*\d+(,\d{3})*", text) for text in texts
    ):
        return (".",)
    return MARKS


def marks_in(language: str, texts: Sequence[str]) -> tuple[str, ...]:
    """The decimal mark of *language*, if that makes whole numbers of *texts*.

    Many pages declare English whatever they are in, so it is not trusted to make a fraction.
    """
    from babel import Locale, UnknownLocaleError
    from babel.numbers import get_decimal_symbol

    try:
        mark = get_decimal_symbol(Locale.parse(language.replace("-", "_")))
    except (ValueError, TypeError, UnknownLocaleError):
        return ()
    return (mark,) if mark in MARKS and all(mark not in text for text in texts) else ()


def are_codes(texts: Sequence[str], fractions: bool) -> bool:
    """Whether a column of bare numbers names things, so that its spelling matters."""
    if fractions:  # Versions: a column of quantities would not print both 3.9 and 3.10.
        tails = [text.partition(".")[2] for text in texts]
        return (
            all(re.fullmatch(r"\d+\.\d\d?", text) for text in texts)
            and any(len(tail) == 1 for tail in tails)
            and any(tail[1:] == "0" for tail in tails)
        )
    widths = {sum(map(str.isdigit, text)) for text in texts}
    return any(
        re.fullmatch(rf"\d{{{CODE_RUN},}}|\+[\d ]{{{CODE_RUN},}}", text) for text in texts
    ) or (len(widths) == 1 and min(widths) >= CODE_WIDTH and "," not in "".join(texts))
