"""What an exported callback needs. The source of these functions is copied into it."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Any
from urllib.parse import urljoin

from scrapy_prefixwrap.page.text import INLINE
from scrapy_prefixwrap.page.tokens import UNSEEN


def shown(node: Any) -> str:
    """The text of a node, with a space wherever a browser breaks a word."""
    if isinstance(node, str):
        return node
    if not isinstance(node.tag, str) or node.tag in UNSEEN:
        return ""
    edge = "" if node.tag in INLINE else " "
    inside = "".join(shown(child) + (child.tail or "") for child in node)
    return edge + (node.text or "") + inside + edge


def joined(nodes: Iterable[Any]) -> str:
    """Neighbouring nodes as one text."""
    return "".join(shown(node.root) for node in nodes)


def cells(
    nodes: Iterable[Any],
    part: str = "(.*)",
    split: str | None = None,
    unless: Iterable[str] = (),
    base: str | None = None,
) -> list[str | None]:
    """The group of the pattern *part* in each node's text. With a *base*, it is a link."""
    found = []
    for node in nodes:
        text = " ".join((node if isinstance(node, str) else shown(node.root)).split())
        text = match[1] if (match := re.fullmatch(part, text)) else ""
        for piece in map(str.strip, re.split(split, text) if split else [text]):
            is_value = piece and piece not in unless
            found.append((urljoin(base, piece) if base else piece) if is_value else None)
    return found


def values(nodes: Iterable[Any], **how: Any) -> list[str]:
    return [text for text in cells(nodes, **how) if text]


def value(nodes: Iterable[Any], **how: Any) -> str | None:
    return next(filter(None, cells(nodes, **how)), None)


def phrases(nodes: Iterable[Any], split: str, having: str) -> list[str]:
    """The parts of the nodes' texts that have a pattern."""
    return [text for text in values(nodes, split=split) if re.search(having, text, re.I)]


def among(count: int, peers: list[Any], nodes: list[Any]) -> list[Any]:
    """Nodes that are known by their place, which holds only among so many look-alikes."""
    return nodes if len(peers) == count else []


def number(text: str | list[str] | None, point: str) -> Any:
    if isinstance(text, list):
        return [number(each, point) for each in text]
    found = re.findall(r"[-−]?[.,]?\d(?:[\d.,' ]*\d)?", text or "")
    digits = re.sub(rf"[^\d{point}-]", "", "".join(found).replace("−", "-")).replace(point, ".")
    if len(found) != 1 or digits.count(".") > 1:
        return None
    return float(digits) if "." in digits else int(digits)


def records(found: Iterable[dict[str, Any]]) -> list[dict[str, Any]]:
    return [record for record in found if any(v not in (None, []) for v in record.values())]


def across(columns: dict[str, list[str | None]]) -> list[dict[str, Any]]:
    """Records from parallel lists. There are none if the lists have different lengths."""
    lengths = {len(column) for column in columns.values() if column}
    return [
        {name: column[index] if column else None for name, column in columns.items()}
        for index in range(lengths.pop() if len(lengths) == 1 else 0)
    ]
