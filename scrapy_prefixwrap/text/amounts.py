"""Numbers and prices. A *reading* is one of the two decimal marks.

price-parser knows the currencies and converts the digits. It also finds a number in any text, drops
the sign and accepts "1,2,3", so the patterns here first decide what may be an amount.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator, Sequence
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


_NUMBER = re.compile(r"(?:(?<![\w.,])[-−])?(?:(?<![\w.,])\.)?\d+(?:[.,'٫٬]\d+)*")
_SPACED_NUMBER = re.compile(r"(?<![\d.,])\d{1,3}(?: \d{3})+(?:[.,]\d+)?(?!\d)")
_PLAIN_SIGNS = str.maketrans("−–’٫٬،", "--'.',")


def plain(text: str) -> str:
    """Return *text* with ASCII digits and signs."""
    if text.isascii():
        return text
    # Only full-width forms are folded: NFKC as a whole would read "10²" as 102.
    narrow = (unicodedata.normalize("NFKC", c) if "！" <= c <= "￦" else c for c in text)
    digits = (str(unicodedata.decimal(c)) if c.isdecimal() else c for c in narrow)
    return "".join(digits).translate(_PLAIN_SIGNS)


def numbers_in(text: str) -> Iterator[re.Match[str]]:
    """Yield the numbers in *text*. Digits with a space between count as one and also as several."""
    yield from _SPACED_NUMBER.finditer(text)
    yield from _NUMBER.finditer(text)


def number_in(text: str, marks: Sequence[str] = MARKS) -> int | float | None:
    """Return the first number in *text*. If both decimal *marks* suit, it is the whole number.

    >>> number_in("about -2.5 °C"), number_in("1 200,50 zł"), number_in("2,205"), number_in("none")
    (-2.5, 1200.5, 2205, None)
    """
    first = min(numbers_in(text), key=re.Match.start, default=None)
    readings = (read(first[0], mark) for mark in marks) if first else ()
    return max((each for each in readings if each is not None), key=abs, default=None)


def around_number(text: str) -> tuple[str, str] | None:
    """Return what stands before and after the only number in *text*, if there is just one."""
    found = re.fullmatch(r"(\D*?)[-−]?\d(?:[\d.,'٫٬ ]*\d)?(\D*)", text)
    return (found[1], found[2]) if found else None


def affix(text: str) -> str | None:
    """Return what stands beside the digits, or None if *text* is not shaped as an amount."""
    match = _AMOUNT.fullmatch(plain(text))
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
    """Return the amount in *text* if *mark* is the decimal mark. Only a fraction makes a float."""
    from price_parser.parser import parse_number

    if "٫" in text:  # The Arabic decimal mark never groups thousands.
        mark = "."
    match = _AMOUNT.fullmatch(plain(text))
    digits = match and _DIGITS[mark].fullmatch(match["digits"])
    if not match or not digits or mark in digits["whole"]:
        return None
    if sum(map(str.isdigit, digits[0])) > MAX_DIGITS:
        return None
    if (amount := parse_number(digits[0].replace("'", ""), mark)) is None:
        return None
    number = float(amount) if digits["fraction"] else int(amount)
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
