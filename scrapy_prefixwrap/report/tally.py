"""What a crawl's items add up to."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from scrapy_prefixwrap.report.coverage import Coverage
from scrapy_prefixwrap.report.text import table


@dataclass
class Counts:
    pages: set[str] = field(default_factory=set)
    items: int = 0
    unread: int = 0
    coverage: Coverage = field(default_factory=Coverage)


class Tally:
    def __init__(self, items: Iterable[Mapping[str, Any]] = ()) -> None:
        self.templates: dict[str | None, Counts] = defaultdict(Counts)
        """Pages that no template was found for are under None."""
        self.reasons: Counter[str] = Counter()
        """Why they have none."""
        for item in items:
            self.add(item)

    def add(self, item: Mapping[str, Any]) -> None:
        if "_template" not in item:  # the spider's own
            return
        counts, url = self.templates[item["_template"]], str(item.get("url"))
        counts.pages.add(url)
        counts.items += 1
        if "_error" not in item:
            counts.coverage.add(item)
            return
        counts.unread += 1
        if item["_template"] is None:
            self.reasons[item["_error"]] += 1

    def __str__(self) -> str:
        rows: list[tuple[object, ...]] = [
            ("template", "pages", "unread", "items", "fields", "coverage")
        ]
        ranked = sorted(self.templates.items(), key=lambda e: (e[0] is None, -len(e[1].pages)))
        for template, each in ranked:
            fields = len(each.coverage.leaves)
            share = each.coverage.overall if fields else ""
            rows.append(
                (template or "(none)", len(each.pages), each.unread, each.items, fields, share)
            )
        return table(rows)
