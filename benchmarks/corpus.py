"""Sites with known values.

A corpus is a folder of sites. A site is a folder with its pages and ``truth.jsonl``, whose lines
are ``{"page": FILE, "item": {...}}``. A true value with several spellings is ``{"$any": [...]}``.
An optional ``site.json`` may have the figures of the 2008 paper under ``paper``.
"""

from __future__ import annotations

import json
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Site:
    folder: Path
    pages: list[Path]
    items: list[dict[str, Any]]
    paper: dict[str, int] | None = None

    @property
    def name(self) -> str:
        return self.folder.name

    @classmethod
    def load(cls, folder: Path) -> Site:
        lines = [json.loads(line) for line in (folder / "truth.jsonl").read_bytes().splitlines()]
        about = folder / "site.json"
        paper = json.loads(about.read_bytes()).get("paper") if about.exists() else None
        pages = [folder / line["page"] for line in lines]
        return cls(folder, pages, [line["item"] for line in lines], paper)


def sites(corpus: Path, patterns: list[str]) -> list[Site]:
    folders = [path.parent for path in sorted(corpus.resolve().glob("*/truth.jsonl"))]
    chosen = [each for each in folders if any(fnmatch(each.name, p) for p in patterns or ["*"])]
    if not chosen:
        raise SystemExit(f"no site in {corpus} matches {patterns or '*'}")
    return list(map(Site.load, chosen))


def plain(node: Any) -> Any:
    """The truth as a person would type it: one spelling for each value."""
    if isinstance(node, dict):
        return node["$any"][0] if "$any" in node else {k: plain(v) for k, v in node.items()}
    return [plain(child) for child in node] if isinstance(node, list) else node


def schema_of(values: list[Any]) -> dict[str, Any]:
    """A JSON Schema with the names and the shape of some true values, and none of the values."""
    if lists := [each for each in values if isinstance(each, list)]:
        return {"type": "array", "items": schema_of([entry for each in lists for entry in each])}
    records = [each for each in values if isinstance(each, dict)]
    names = dict.fromkeys(name for each in records for name in each)
    fields = {name: schema_of([each.get(name) for each in records]) for name in names}
    return {"type": "object", "properties": fields} if records else {"type": "string"}
