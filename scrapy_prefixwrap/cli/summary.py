"""What ``prefixwrap crawl`` says at its end, so that a wrong table shows at a glance."""

from __future__ import annotations

import argparse
import json
import shlex
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from textwrap import shorten
from typing import Any

from scrapy.http import HtmlResponse, Response

from scrapy_prefixwrap.cli.keeping import offline_command
from scrapy_prefixwrap.fetch.links import LINK_KEY
from scrapy_prefixwrap.follow.sitemaps import SITEMAP
from scrapy_prefixwrap.report.coverage import Coverage
from scrapy_prefixwrap.report.text import table
from scrapy_prefixwrap.table.writer import Written
from scrapy_prefixwrap.wrapper.fields import Field

REASONS_SHOWN = 5
"""Lines for the rows without values, whose reasons may all differ."""
KINDS_SHOWN = 3
"""Kinds of page that are named beside the one that gave the rows."""
VALUES_SHOWN = 3
VALUE_WIDTH = 28
"""Characters of each, so that a field's line fits a terminal."""
SHELL_TEXT = 200
"""Characters. A page with scripts and less text than this, links aside, is an empty shell."""
SHELLS_CHECKED = 50
"""The pages, from the start of a crawl, that are checked for that."""
SHELLS = "the pages are empty shells that JavaScript fills: try --render"

_OWN_TEXT = "//body//text()[not(ancestor::script|ancestor::style|ancestor::noscript|ancestor::a)]"


class Summary:
    def __init__(self, options: argparse.Namespace) -> None:
        self._options = options
        self.pages = 0
        self.rows: Counter[str] = Counter()
        """The rows with values, by template."""
        self.unread: Counter[str] = Counter()
        """The rows without values, by the reason."""
        self._unread_urls: dict[str, str] = {}
        self._first_urls: dict[str, str] = {}
        self._coverage: dict[str, Coverage] = defaultdict(Coverage)
        self._values: dict[str, list[str]] = defaultdict(list)
        self._shell_texts: list[str] = []
        self.has_columns = bool(options.fields or options.examples)

    def add_response(self, response: Response) -> None:
        is_page = isinstance(response, HtmlResponse) and response.status < 300
        if not is_page or LINK_KEY not in response.meta or response.url.endswith(SITEMAP):
            return
        self.pages += 1
        if self.pages <= SHELLS_CHECKED and response.selector.type == "html":  # type: ignore[attr-defined]
            text = "".join("".join(response.xpath(_OWN_TEXT).getall()).split())
            if len(text) < SHELL_TEXT and response.xpath("//script"):
                self._shell_texts.append(text)

    def add_item(self, item: Mapping[str, Any]) -> None:
        template = item.get("_template") or ""
        if reason := item.get("_error"):
            self.unread[reason] += 1
            self._unread_urls.setdefault(reason, item["url"])
            return
        self.rows[template] += 1
        self._first_urls.setdefault(template, item.get("url") or "")
        self._coverage["" if self.has_columns else template].add(item)
        if self.has_columns:
            self._note_values(item, "")

    @property
    def has_shells(self) -> bool:
        """Whether most pages have scripts and the same few words, if any."""
        alike = max(map(self._shell_texts.count, self._shell_texts), default=0)
        return 2 * alike > min(self.pages, SHELLS_CHECKED) and not self._options.render

    def is_empty(self, name: str) -> bool:
        return not self._coverage[""].filled[name]

    def lines(self, written: Written, skipped: Counter[str]) -> Iterator[str]:
        if self.rows and self.has_columns:
            sources = " and ".join(map(str, written.kinds))
            yield f"{self.rows.total()} rows{f' from {sources}' if sources else ''}\n"
            yield f"{self._field_table(written)}\n"
            yield from self._advice(written)
        elif self.rows:
            yield f"{self._template_table()}\n"
        yield from self._other_kinds(written)
        for why, count in self.unread.most_common(REASONS_SHOWN):
            yield f"{count} without values, such as {self._unread_urls[why]}: {why}"
        if rest := sum(count for _, count in self.unread.most_common()[REASONS_SHOWN:]):
            yield f"{rest} more without values, as their _error says"
        for why, count in skipped.most_common():
            yield f"{count} without an item: {why}"

    def _note_values(self, record: Mapping[str, Any], path: str) -> None:
        for key, value in record.items():
            if isinstance(value, list) and value and isinstance(value[0], Mapping):
                self._note_values(value[0], f"{path}{key}.")
            elif value not in (None, []) and len(shown := self._values[path + key]) < VALUES_SHOWN:
                text = json.dumps(value, ensure_ascii=False, default=str)[: 2 * VALUE_WIDTH]
                text = text if len(text) <= VALUE_WIDTH else f"{text[: VALUE_WIDTH - 1]}…"
                shown += [text] if text not in shown else []

    def _field_table(self, written: Written) -> str:
        coverage, rows = self._coverage[""], []
        for name in coverage.seen:
            source = " (from teasers)" if name in written.from_teasers else ""
            rows.append((name + source, coverage.of(name), ", ".join(self._values[name])))
        return table([("field", "coverage", "values such as"), *rows])

    def _template_table(self) -> str:
        rows: list[tuple[object, ...]] = [("template", "items", "fields", "coverage", "such as")]
        for template, count in self.rows.most_common():
            coverage, url = self._coverage[template], self._first_urls[template]
            rows.append((template, count, len(coverage.leaves), coverage.overall, url))
        return table(rows)

    def _advice(self, written: Written) -> Iterator[str]:
        """Yield what is in doubt, and the command that takes the likeliest column of each."""
        chosen: dict[str, str] = {}
        for wrapper in written.wrappers.values():
            notes = (each for each in wrapper.doubts if each.field not in written.from_teasers)
            yield from map(str, notes if wrapper.asked else ())
            for each in wrapper.row_fields:
                if isinstance(each, Field) and each.nearest and self.is_empty(each.name):
                    chosen.setdefault(each.name, each.nearest[0].column)
        if chosen and isinstance(self._options.fields, str):
            names = [each.strip() for each in self._options.fields.split(",")]
            keys = [name.partition("=")[0].strip() for name in names]
            columns = [chosen.get(key.removesuffix("[]")) for key in keys]
            fields = (f"{k}={c}" if c else n for n, k, c in zip(names, keys, columns, strict=True))
            command = shlex.join(offline_command(self._options, ",".join(fields)))
            yield f"To take the first suggestion for each, with no request:\n  {command}\n"

    def _other_kinds(self, written: Written) -> Iterator[str]:
        near = [each for each in written.candidates if each.kind in written.others and each.points]
        for each in near[:KINDS_SHOWN]:
            names = ", ".join(name for name, score in each.scores.items() if score)
            yield f"No rows from {each.kind}, which came near with: {shorten(names, 70)}"
        for kind in () if near else written.others[:KINDS_SHOWN]:
            yield f"No rows from {kind}"
