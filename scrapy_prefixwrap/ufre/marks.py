"""The questions that a symbol asks of a token, written as short strings.

========================  ==============================================================
``.price``, ``#main``     it has this class or id
``[itemprop=name]``       it has this naming attribute
``label:price``           its first text is this label; ``label:*``, any label
``last:price``            its last text is this label
``has:img``, ``has:.ad``  it encloses this tag or class; ``has:#text``, a text of its own
``cells:4``               it is a row with so many cells
``column:age``            it is a cell under this header
``link:genre``            it is a link to this folder, or with this scheme, such as ``tel``
``struck:yes``            it is struck out (or ``no``)
``unit:bed``              its number counts this; ``unit:@alt=bed``, by its icon
``look:price``            its text looks like this (`text.look_of`); ``look:``, like no value
``digits:yes``            its first text has a digit (or ``no``), in older wrappers
========================  ==============================================================
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from typing import cast

from lxml.etree import _Element

from scrapy_prefixwrap.page.prices import is_struck
from scrapy_prefixwrap.page.tables import CELLS, header_of
from scrapy_prefixwrap.page.text import edge_text, text_of
from scrapy_prefixwrap.page.tokens import TEXT, children, is_attribute, tag_of
from scrapy_prefixwrap.page.units import unit_of
from scrapy_prefixwrap.page.virtual import Token, Tree
from scrapy_prefixwrap.text import MAX_LABEL, is_separator, label_of, look_of, split_label
from scrapy_prefixwrap.ufre.grammar import Symbol

ANY_LABEL = "label:*"
IS_STRUCK = "struck:yes"
UNIT = "unit:"
NAMING = ("itemprop", "property", "name", "rel", "http-equiv")
"""Attributes by which an author says what an element is."""

_DIGIT = re.compile(r"\d")
_FOLDER = re.compile(r"(mailto|tel):|(?:(?:https?:)?//[^/]*)?[./]*([a-z_-]+)/[^?#]")
_IDENTIFIER = re.compile(r"[A-Za-z][\w-]{1,39}")
_OF_THE_VISITOR = re.compile(
    r"\[data-(.*[-_])?(user|login|account|token|csrf|nonce|session|secret|api-?key)-?(name|id)?="
)


def marks_of(element: Tree) -> list[str]:
    marks = []
    for name, value in cast("Iterable[tuple[str, str]]", element.items()):
        if name == "class":
            marks += ["." + word for word in value.split()]
        elif name == "id":
            marks.append("#" + value)
        elif name in NAMING or (name.startswith("data-") and _IDENTIFIER.fullmatch(value)):
            marks += [f"[{name}={value}]"] if is_attribute(name) else []
    return marks


def learnable_marks(element: Tree) -> list[str]:
    """Leave out the marks that name the visitor. They change, and a wrapper must not tell them."""
    return [mark for mark in marks_of(element) if not _OF_THE_VISITOR.match(mark)]


def attribute_of(mark: str) -> str:
    return {".": "class", "#": "id"}.get(mark[:1]) or mark[1:].partition("=")[0]


def has_digit(text: str) -> bool:
    return _DIGIT.search(text) is not None


def is_labelled(symbol: Symbol) -> bool:
    return any(test.startswith("label:") for test in symbol.tests)


def unit_in(symbol: Symbol) -> str:
    return next((test.removeprefix(UNIT) for test in symbol.tests if test.startswith(UNIT)), "")


def question(test: str) -> str:
    """What to ask once for all the tests that differ only in the answer they expect."""
    return test if test.startswith("has:") or test == ANY_LABEL else test.partition(":")[0]


def asker(asked: str) -> Callable[[Token], str]:
    """A function from a token to the test that it passes, of those that *asked* stands for."""
    if asked.startswith("has:"):
        return lambda token: asked if _encloses(token, asked[4:]) else ""
    return _ASKERS.get(asked, lambda token: "")


def passes(token: Token, symbol: Symbol) -> bool:
    """Whether *token* is an element with the symbol's tag and all its marks and tests."""
    if isinstance(token, str) or token.tag != symbol.tag:
        return False
    if not set(symbol.marks).issubset(marks_of(token)):
        return False
    return all(asker(question(test))(token) == test for test in symbol.tests)


def _any_label(token: Token) -> str:
    labelled = split_label(token)[1] if isinstance(token, str) else edge_text(token)
    return ANY_LABEL if labelled else ""


def _cells(token: Token) -> str:
    inside = [] if isinstance(token, str) else children(token)
    return f"cells:{sum(tag_of(child) in CELLS for child in inside)}"


def _column(token: Token) -> str:
    header = header_of(token) if isinstance(token, _Element) else None
    return "column:" + ("" if header is None else label_of(edge_text(header)))


def _link(token: Token) -> str:
    found = None if isinstance(token, str) else _FOLDER.match(token.get("href") or "")
    return "link:" + (found[1] or found[2] if found else "")


def _look(token: Token) -> str:
    text = text_of(token)
    look = look_of([text]) if len(text) <= MAX_LABEL else ""
    return "look:" + (look if look in ("price", "date", "phone", "email") else "")


def _struck(token: Token) -> str:
    return IS_STRUCK if not isinstance(token, str) and is_struck(token) else "struck:no"


_ASKERS: dict[str, Callable[[Token], str]] = {
    ANY_LABEL: _any_label,
    "label": lambda token: "label:" + label_of(edge_text(token)),
    "last": lambda token: "last:" + label_of(edge_text(token, last=True)),
    "digits": lambda token: "digits:yes" if has_digit(edge_text(token)) else "digits:no",
    "unit": lambda token: UNIT + unit_of(token),
    "look": _look,
    "cells": _cells,
    "column": _column,
    "link": _link,
    "struck": _struck,
}


def _encloses(token: Token, what: str) -> bool:
    if isinstance(token, str):
        return False
    if what == TEXT:
        return any(isinstance(c, str) and not is_separator(c) for c in children(token))
    if isinstance(token, _Element) and what.isalnum():
        return next(token.iterdescendants(what), None) is not None
    if what.startswith("."):
        return any(what[1:] in (e.get("class") or "").split() for e in _descendants(token))
    return any(element.tag == what for element in _descendants(token))


def _descendants(element: Tree) -> Iterator[Tree]:
    if isinstance(element, _Element):
        yield from element.iterdescendants("*")
        return
    for child in element.children:
        if not isinstance(child, str):
            yield child
            yield from _descendants(child)
