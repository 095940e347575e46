"""The selectors that a person would write for a site, to compare with."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from statistics import fmean
from typing import Any

from parsel import Selector

from benchmarks.scoring import key

RELIABLE = 0.95
"""The share of pages on which a selector must be right."""


def selectors_for(pages: Sequence[str], items: Sequence[dict[str, Any]]) -> dict[str, str]:
    """For each plain field that allows it, an XPath from the nearest class or id."""
    trees = [Selector(page) for page in pages]
    votes: Counter[tuple[str, str]] = Counter()
    for tree, item in zip(trees[:10], items, strict=False):
        names = {key(v): name for name, v in item.items() if isinstance(v, str) and key(v)}
        texts = tree.root.xpath("//body//text()", smart_strings=True)
        votes.update((names[key(text)], _path(text)) for text in texts if key(text) in names)
    chosen: dict[str, str] = {}
    for (name, path), _ in votes.most_common():
        found = (key(tree.xpath(path).get("")) for tree in trees)
        right = (f == key(item.get(name) or "") for f, item in zip(found, items, strict=True))
        if name not in chosen and fmean(right) >= RELIABLE:
            chosen[name] = path
    return chosen


def extract(page: str, selectors: dict[str, str]) -> dict[str, str]:
    tree = Selector(page)
    return {name: tree.xpath(path).get("").strip() for name, path in selectors.items()}


def _path(text: Any) -> str:
    element, before = text.getparent(), 0
    if text.is_tail:
        element, before = element.getparent(), len(element.xpath("preceding-sibling::text()"))
    steps = [f"text()[{before + 1}]"]
    while element.tag != "body":
        for name in "class", "id":
            if (value := element.get(name)) and '"' not in value:
                return "/".join([f'//{element.tag}[@{name}="{value}"]', *steps])
        place = len(list(element.itersiblings(element.tag, preceding=True))) + 1
        steps.insert(0, f"{element.tag}[{place}]")
        element = element.getparent()
    return "/".join(["//body", *steps])
