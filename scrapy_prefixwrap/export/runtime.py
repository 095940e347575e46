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


def cells(nodes: Iterable[Any], part: str = "", base: str | None = None) -> list[str | None]:
    """Each node's text, or the group of the pattern *part* in it. With a *base*, it is a link."""
    found = []
    for node in nodes:
        text = " ".join((node if isinstance(node, str) else shown(node.root)).split())
        if part:
            match = re.fullmatch(part, text)
            text = match[1].strip() if match else ""
        found.append((urljoin(base, text) if base else text) if text else None)
    return found


def values(nodes: Iterable[Any], part: str = "", base: str | None = None) -> list[str]:
    return [text for text in cells(nodes, part, base) if text]


def value(nodes: Iterable[Any], part: str = "", base: str | None = None) -> str | None:
    return next(iter(values(nodes, part, base)), None)


def records(found: Iterable[dict[str, Any]]) -> list[dict[str, Any]]:
    return [record for record in found if any(record.values())]


def across(columns: dict[str, list[str | None]]) -> list[dict[str, Any]]:
    """Records from parallel lists. There are none if the lists have different lengths."""
    lengths = {len(column) for column in columns.values() if column}
    return [
        {name: column[index] if column else None for name, column in columns.items()}
        for index in range(lengths.pop() if len(lengths) == 1 else 0)
    ]
