"""Tell a page's content from what stands around it: menus, forms, adverts, tokens, tracking."""

from __future__ import annotations

import re
from collections import Counter

from scrapy_prefixwrap.page.scripts import MEMBER
from scrapy_prefixwrap.schema.columns import Candidate, Column, Table, Trail, columns_in
from scrapy_prefixwrap.schema.values import LINKS
from scrapy_prefixwrap.schema.words import words_of
from scrapy_prefixwrap.ufre.grammar import Element

MAX_SHARE = 0.4
"""A part with more of the page's varying text than this is content, whatever it is called."""
MIN_SHOWN = 6
"""Varying texts that make a page's visible part its content."""
LINKED_DATA = "[rel=ld]"

_TAGS = frozenset("nav select button input textarea iframe noscript link object".split())
_WORDS = frozenset(
    "ad ads advert advertisement adv banner sponsor sponsored promo cookie consent nav navbar "
    "navigation menu menubar submenu dropdown share sharing social pagination pager paging "
    "login newsletter modal popup toolbar tracking related recommendations recommended similar "
    "".split()
)
_ATTRIBUTES = LINKS | {"", "alt", "title", "content", "datetime", "class"}
_METAS = frozenset(
    "title description image author price amount currency published modified section tag date "
    "availability brand".split()
)
_NO_TARGET = re.compile(r"javascript:|#|data:|about:", re.IGNORECASE)
_TOKEN = re.compile(r"(?=.*\d)(?=.*[a-zA-Z])[\w+/=-]{32,}")


def mark_furniture(entries: list[Candidate]) -> None:
    columns = list(columns_in(entries))
    sizes: Counter[int] = Counter()
    for column in columns:
        if not column.attribute and not column.in_script:
            size = sum(map(len, column.distinct))
            sizes.update(dict.fromkeys((element.id for element in column.trail), size))
    shown = max(sizes.values(), default=0)
    around: dict[int, bool] = {}
    for column in columns:
        for index, element in enumerate(column.trail):
            if element.id not in around:
                small = sizes[element.id] <= MAX_SHARE * shown
                around[element.id] = small and _is_around(element, column.trail[:index])
        inside = any(around[element.id] for element in column.trail) and not leads_on(column)
        column.furniture |= inside or _is_plumbing(column)
    _mark_state(columns)
    settle_tables(entries)


def settle_tables(entries: list[Candidate]) -> None:
    for table in entries:
        if isinstance(table, Table):
            settle_tables(table.entries)
            table.furniture = all(entry.furniture for entry in table.entries)


def leads_on(column: Column) -> bool:
    """Whether it is the link to a listing's next page."""
    marks = (mark for element in column.trail[-2:] for mark in element.symbol.marks)
    return column.attribute == "href" and any("next" in words_of(mark) for mark in marks)


def _is_around(element: Element, trail: Trail) -> bool:
    symbol = element.symbol
    if symbol.tag == MEMBER:
        return False
    words = {word for mark in symbol.marks if mark[0] in ".#" for word in words_of(mark)}
    if symbol.tag == "footer" or "footer" in words:  # an article's own has its date and author
        return not any(map(_is_content, trail))
    return symbol.tag in _TAGS or not words.isdisjoint(_WORDS)


def _is_content(element: Element) -> bool:
    words = {word for mark in element.symbol.marks for word in words_of(mark)}
    return element.symbol.tag in ("article", "section", "li") or not words.isdisjoint(
        ("card", "post")
    )


def _is_plumbing(column: Column) -> bool:
    symbol, values = column.trail[-1].symbol, column.distinct
    if column.attribute not in _ATTRIBUTES:
        return True
    if column.attribute in LINKS:
        return 2 * sum(bool(_NO_TARGET.match(value)) for value in values) > len(values)
    if symbol.tag == "meta" and not any(mark.startswith("[itemprop") for mark in symbol.marks):
        names = [words_of(mark.partition("=")[2]) for mark in symbol.marks]
        return not any(name and not _METAS.isdisjoint(name[-2:]) for name in names)
    if column.in_script and column.trail[-1].symbol.marks[:1] in (("[name=@type]",),):
        return True
    return all(_TOKEN.fullmatch(value) for value in values)


def _mark_state(columns: list[Column]) -> None:
    """A script's state mostly repeats or configures the page, unless the page shows little."""
    state = [column for column in columns if column.in_script and not _describes(column)]
    shown = [c for c in columns if not (c.furniture or c.attribute or c.in_script or c.in_head)]
    if len(shown) >= MIN_SHOWN:
        for column in state:
            column.furniture = True


def _describes(column: Column) -> bool:
    """Whether it is JSON-LD, which a page has for its readers and not for its own scripts."""
    script = next(element for element in column.trail if element.symbol.tag == MEMBER)
    return LINKED_DATA in script.symbol.marks
