"""Tell look-alike siblings apart by what their numbers count: "3 beds", "2 baths", "184 m²"."""

from __future__ import annotations

from collections import Counter, defaultdict
from itertools import combinations
from statistics import fmean

from scrapy_prefixwrap.infer.labels import CONSTANT, MOSTLY, RARE
from scrapy_prefixwrap.infer.occurrences import Occurrence, Row, flat
from scrapy_prefixwrap.page.text import text_of
from scrapy_prefixwrap.page.units import unit_of
from scrapy_prefixwrap.text import look_of
from scrapy_prefixwrap.ufre.grammar import Symbol
from scrapy_prefixwrap.ufre.marks import UNIT

MAX_TEXTS = 3
"""A number, its unit and its label. What has more texts is a record."""
MAX_SIBLINGS = 12
"""A longer row is a list, whatever its entries count."""
EXPECTED_TOGETHER = 2.5
"""Values that never meet are alternatives, if chance would have had them meet this often."""

_Word = tuple[str, ...]
"""The units of one row, with an empty one for a sibling that has none."""


def annotate_units(rows: list[Row]) -> bool:
    """Split the occurrences of one symbol, given row by row, by unit. Says if it did."""
    if max(map(len, rows)) > MAX_SIBLINGS or any(each.texts > MAX_TEXTS for each in flat(rows)):
        return False
    if all(each.tag == "tr" or (each.links and each.tag == "li") for each in flat(rows)):
        return False  # a table, or a menu that counts what its entries lead to
    if any(sum(child.is_declared for child in each.children) > 1 for each in flat(rows)):
        return False  # records, by the page's own account
    unit_at = {each: _unit(each) for each in flat(rows)}
    units = _telling([tuple(unit_at[each] for each in row) for row in rows])
    members = [each for each in unit_at if unit_at[each] in units]
    if len({(unit_at[each], each.wording) for each in members}) == len(units):
        return False  # constants
    for each in members:
        each.symbol = each.symbol.with_test(UNIT + unit_at[each])
    return True


def _unit(occurrence: Occurrence) -> str:
    """The month of a date is no unit."""
    unit = unit_of(occurrence.token)
    return "" if unit and look_of([text_of(occurrence.token)]) == "date" else unit


def under_icons(rows: list[Row]) -> dict[Symbol, list[Row]]:
    """For each icon, the runs that it heads, if the rows are icons and values in turn."""
    if any(row[0].texts for row in rows if row):
        return {}
    pairs = [[row[k : k + 2] for k in range(0, len(row), 2)] for row in rows]
    runs = [run for row in pairs for run in row]
    if max(map(len, pairs)) < 2 or any([each.texts for each in run] != [0, 1] for run in runs):
        return {}
    words = [tuple(unit_of(icon.token) for icon, _ in row) for row in pairs]
    units = [unit for word in words for unit in word]
    if not all(units) or any(len(set(word)) < len(word) for word in words):
        return {}
    values = {(unit, value.wording) for unit, (_, value) in zip(units, runs, strict=True)}
    if len(set(units)) > min(MAX_SIBLINGS, len(values) / 2):
        return {}  # pictures of the values, such as flags
    sections: dict[Symbol, list[Row]] = defaultdict(list)
    for unit, run in zip(units, runs, strict=True):
        run[0].symbol = run[0].symbol.with_test(UNIT + unit)
        sections[run[0].symbol].append(run)
    return sections


def _telling(words: list[_Word]) -> set[str]:
    """The units that each stand for a field: they recur, once in a row, and keep their order."""
    counts = Counter(unit for word in words for unit in word if unit)
    repeated = {unit for word in words for unit in word if word.count(unit) > 1}
    units = {unit for unit, count in counts.items() if count > 1} - repeated
    units -= _alternatives(words)
    shares = [counts[unit] / len(words) for unit in units]
    if not units or fmean(shares) < RARE or max(shares) < MOSTLY:
        return set()  # the ingredients of recipes recur too
    if any(
        fmean(word.count(u) > 1 for word in words if u in word) < MOSTLY for u in repeated - {""}
    ):
        return set()  # and only the entries of a list come twice now and then
    others = [sum(unit not in units for unit in word) for word in words]
    share = sum(counts[unit] for unit in units) / counts.total()
    if max(others) > 1 and (len(units) < 2 or share < MOSTLY):
        return set()
    pairs = {pair for word in words for pair in combinations(word, 2) if units.issuperset(pair)}
    keep_their_order = all((b, a) not in pairs for a, b in pairs)
    return units if keep_their_order or min(shares) >= CONSTANT else set()


def _alternatives(words: list[_Word]) -> set[str]:
    """The units that take turns in one place, as "MB" and "GB" do, or "beds" and "Studio"."""
    rows: dict[str, set[int]] = defaultdict(set)
    before: dict[str, set[str]] = defaultdict(set)
    for number, word in enumerate(words):
        for index, unit in enumerate(word):
            rows[unit].add(number)
            before[unit].update(word[:index])
    usual = [unit for unit in rows if len(rows[unit]) > 1]
    found: set[str] = set()
    for one, other in ((a, b) for a, b in combinations(rows, 2) if a in usual or b in usual):
        is_between = any(
            unit in before[a] and b in before[unit]
            for a, b in ((one, other), (other, one))
            for unit in usual
        )
        if rows[one].isdisjoint(rows[other]) and not is_between:
            fill = len(rows[one]) + len(rows[other]) == len(words)
            if fill or len(rows[one]) * len(rows[other]) >= EXPECTED_TOGETHER * len(words):
                found |= {one, other}
    return found
