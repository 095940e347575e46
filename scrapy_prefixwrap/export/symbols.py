"""A symbol's questions as XPath predicates, with parsel's ``has-class`` and ``re:test``."""

from __future__ import annotations

import re

from scrapy_prefixwrap.page.prices import STRUCK_STYLE
from scrapy_prefixwrap.page.tokens import TEXT
from scrapy_prefixwrap.page.units import STEM
from scrapy_prefixwrap.text import CURRENCIES
from scrapy_prefixwrap.ufre.marks import attribute_of, has_digit

WORDS = rf'text()[re:test(., "[\w{CURRENCIES}]")]'
"""A text that is more than the punctuation between values."""

_NAME = re.compile(r"[A-Za-z_][\w.-]*", re.ASCII)


class Inexpressible(Exception):
    """XPath cannot say where a value is. The message says why."""


def literal(text: str) -> str:
    """XPath has no escapes.

    >>> print(literal("it's"), literal('''5' 3"'''))
    "it's" concat("5' 3", '"', "")
    """
    if '"' not in text:
        return f'"{text}"'
    return "concat(" + ", '\"', ".join(map(literal, text.split('"'))) + ")"


def node_test(tag: str) -> str:
    if tag == TEXT:
        return WORDS
    return tag if _NAME.fullmatch(tag) else f"*[name()={literal(tag)}]"


def attribute_test(name: str) -> str:
    return "@" + node_test(name)


def plainest(marks: set[str]) -> str:
    """The mark that a person would choose: a name before a style, and a word before a number."""
    return min(marks, key=lambda mark: (has_digit(mark), "[#.".find(mark[:1]), -len(mark), mark))


def mark_predicate(mark: str) -> str:
    if mark.startswith("."):
        return f"has-class({literal(mark[1:])})"
    value = mark[1:] if mark.startswith("#") else mark[:-1].partition("=")[2]
    return f"{attribute_test(attribute_of(mark))}={literal(value)}"


def question_predicate(test: str, tag: str) -> str:
    """One of a symbol's tests, for a node of *tag*."""
    edge = "last()" if test.startswith("last:") else "1"
    text = "." if tag == TEXT else f"descendant::text()[normalize-space()][{edge}]"
    match test.split(":", 1):
        case ["label", "*"]:
            return 'contains(., ":")' if tag == TEXT else "normalize-space()"
        case ["label" | "last", label] if label:
            words = r"\s+".join(re.sub(r"\W", lambda m: re.escape(m[0]), w) for w in label.split())
            pattern = literal(rf"^\W*{words}[s\W]*([:：]|\(\d|$)")
            return f're:test({text}, {pattern}, "i")'
        case ["has", "#text"]:
            return WORDS
        case ["has", what]:
            inner = f"*[{mark_predicate(what)}]" if what.startswith(".") else node_test(what)
            return f".//{inner}"
        case ["cells", count] if count.isdecimal():
            return f"count(td|th)={count}"
        case ["column", label] if label:
            header = f"(ancestor::table[1]//th[{question_predicate(f'label:{label}', 'th')}])[1]"
            before = "preceding-sibling::*"
            return f"{header} and count({before})=count({header}/{before})"
        case ["link", folder] if folder:
            pattern = rf"^{folder}:|^((https?:)?//[^/]*)?[./]*{re.escape(folder)}/"
            return f"re:test(@href, {literal(pattern)})"
        case ["struck", answer]:
            search = f're:test(concat(@class, " ", @style), {literal(STRUCK_STYLE)}, "i")'
            return search if answer == "yes" else f"not({search})"
        case ["unit", unit] if unit:
            return _unit_predicate(unit)
        case ["digits", answer]:
            search = rf're:test({text}, "\d")'
            return search if answer == "yes" else f"not({search})"
    raise Inexpressible(f"it is found by the test {test!r}")


def _unit_predicate(unit: str) -> str:
    if unit.startswith("@"):
        name, _, value = unit[1:].partition("=")
        found = f're:test({attribute_test(name)}, {literal(re.escape(value))}, "i")'
        return f"descendant-or-self::*[{found}]"
    return f're:test(normalize-space(), {literal(unit_pattern(unit))}, "i")'


def unit_pattern(unit: str) -> str:
    """For a text whose number has this unit."""
    letter = r"[^\W\d_]"
    word = re.escape(unit) + (f"{letter}*" if len(unit) == STEM else f"s?(?!{letter})")
    return rf"^\W*{word}.*\d|^\W*\d.*(?<!{letter}){word}[\W\d]*$"
