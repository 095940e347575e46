"""A grammar in the paper's notation: tags, Δ for data, ``( )?`` and ``( )+``."""

from __future__ import annotations

from collections.abc import Mapping

from scrapy_prefixwrap.page.tokens import TEXT
from scrapy_prefixwrap.ufre.grammar import (
    AnyOrder,
    Choice,
    Element,
    Free,
    Node,
    Optional,
    Repeat,
    Sequence,
    Symbol,
    parts,
)

WIDTH = 100
SHOWN_MARKS = 2
"""Utility classes come by the dozen, and two are enough to recognise an element."""


def symbol_notation(symbol: Symbol) -> str:
    tests = "".join(f"{{{test}}}" for test in symbol.tests)
    if symbol.tag == TEXT:
        return tests or "text"
    return f"<{symbol.tag}{''.join(symbol.marks[:SHOWN_MARKS])}{tests}>"


def notation(grammar: Element, data: Mapping[int, str]) -> str:
    """*data* has what to print for the nodes that hold fields or are named lists."""
    return "\n".join(_lines(grammar, data, 0))


def _lines(node: Node, data: Mapping[int, str], indent: int) -> list[str]:
    match node:
        case Element():
            start = symbol_notation(node.symbol)
            if node.search:
                path = [*map(symbol_notation, node.search.path), node.search.label]
                start = f"<{node.symbol.tag} {' '.join(path).strip()}>"
            if not parts(node) and node.id not in data:
                return [start[:-1] + "/>"]
            start += data.get(node.id, "")
            return _group(start, [parts(node)], "", f"</{node.symbol.tag}>", data, indent)
        case Optional():
            return _group("(", [node.body], "", ")?", data, indent)
        case Repeat():
            return _group(data.get(node.id, "") + "(", [node.body], "", ")+", data, indent)
        case Choice() | AnyOrder():
            joint = "|" if isinstance(node, Choice) else "&"
            return _group("(", list(node.branches), joint, ")", data, indent)
        case Free():
            return [data.get(node.id, "…")]
    return [data.get(node.id) or symbol_notation(node.symbol)]


def _group(
    start: str, branches: list[Sequence], joint: str, end: str, data: Mapping[int, str], indent: int
) -> list[str]:
    inner: list[str] = []
    for index, branch in enumerate(branches):
        inner += [joint] * (index > 0)
        inner += [line for node in branch for line in _lines(node, data, indent + 2)]
    line = start + " ".join(each.strip() for each in inner) + end
    return [line] if indent + len(line) <= WIDTH else [start, *("  " + e for e in inner), end]
