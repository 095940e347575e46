"""Tell the user what happens: log lines, stats and signals."""

from __future__ import annotations

import logging
from collections import Counter
from collections.abc import Sequence
from typing import Any

from scrapy.crawler import Crawler

from scrapy_prefixwrap import signals
from scrapy_prefixwrap.errors import PrefixwrapError
from scrapy_prefixwrap.templates.drift import Drift
from scrapy_prefixwrap.templates.jobs import NAMES_SHOWN, Draft, listed
from scrapy_prefixwrap.templates.layout import Layout

logger = logging.getLogger("scrapy_prefixwrap")

MAX_NAMED = 50
"""Templates, and lost fields, that get stats of their own. The rest are counted as ``_other``."""
MAX_SAID = 100
"""Different complaints in one crawl. Stats go on counting after that."""
_HEADLINES = {
    "learned": "Learned",
    "taught": "Learned from the examples",
    "widened": "Widened",
    "layout": "Learned another layout of",
    "redesign": "Learned the redesign of",
}


class Reporter:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._named: dict[str, set[str]] = {}
        self._said: set[str] = set()
        self.skipped: Counter[str] = Counter()
        """Why pages gave no item."""

    def skip(self, reason: str, key: str, pages: int = 1) -> None:
        if pages:
            self.skipped[reason] += pages
            self.count(key, pages)

    def count(self, key: str, amount: int = 1) -> None:
        if self._crawler.stats:
            self._crawler.stats.inc_value(f"prefixwrap/{key}", amount)

    def gauge(self, key: str, value: int) -> None:
        if self._crawler.stats:
            self._crawler.stats.set_value(f"prefixwrap/{key}", value)

    def count_by(self, key: str, name: str, amount: int = 1) -> None:
        names = self._named.setdefault(key, set())
        if len(names) < MAX_NAMED:
            names.add(name)
        self.count(f"{key}/{name if name in names else '_other'}", amount)

    def log(self, level: int, message: str, *values: object, trace: bool = False) -> None:
        logger.log(level, message, *values, exc_info=trace, extra={"spider": self._crawler.spider})

    def once(self, level: int, message: str, trace: bool = False) -> None:
        if message not in self._said and len(self._said) < MAX_SAID:
            self._said.add(message)
            self.log(level, "%s", message, trace=trace)

    def error(self, error: Exception) -> str:
        """Log the exception being handled, and return its message as one line."""
        foreseen = isinstance(error, PrefixwrapError)
        line = str(error) if foreseen else f"a fault in scrapy-prefixwrap: {error!r}"
        self.count("errors")
        self.once(logging.ERROR, line, trace=not foreseen)
        return line

    def learned(self, layout: Layout, draft: Draft, pages: int) -> None:
        cause = draft.cause
        self.count(f"wrappers/{cause}")
        self.log(
            logging.INFO,
            "%s template %r (version %d) from %d pages like %s: %s",
            _HEADLINES[cause],
            layout.template,
            layout.number,
            pages,
            layout.profile.patterns[0],
            draft.note,
        )
        self.doubts(layout.template, draft.doubts)
        details = {"template": layout.template, "version": layout.number, "wrapper": layout.wrapper}
        if layout.number == 1:
            self._send(signals.wrapper_learned, **details)
        else:
            self._send(signals.wrapper_refreshed, cause=cause, **details)
        if cause == "redesign":
            self.lost(layout.template, draft.lost)

    def doubts(self, template: str, notes: Sequence[str]) -> None:
        for note in notes:
            self.once(logging.WARNING, f"Template {template!r}: {note}")

    def drifted(self, layout: Layout, drifts: Sequence[Drift], is_news: bool = True) -> None:
        """Report a change. It shows in one field after another, and only the first *is_news*."""
        reason = "; ".join(map(str, drifts[:NAMES_SHOWN])) or "its pages are built differently"
        message = "Template %r has changed: %s"
        if drifts and all(drift.is_absence for drift in drifts):
            message = "In template %r, %s. The pages have nothing new, so it may be optional"
            if all(drift.is_optional for drift in drifts):
                self.log(logging.INFO, message, layout.template, reason)
                return
        if is_news:
            self.count("drifts")
            self.log(logging.WARNING, message, layout.template, reason)
        else:
            self.log(logging.INFO, "In template %r also: %s", layout.template, reason)
        names = list(dict.fromkeys(drift.field for drift in drifts))
        self._send(signals.wrapper_drifted, template=layout.template, fields=names, reason=reason)

    def lost(self, template: str, names: Sequence[str], is_news: bool = True) -> None:
        if names and is_news:
            message = "Template %r has lost fields, which are null now: %s"
            self.log(logging.WARNING, message, template, listed(names))
        for name in names:
            self.count("fields_lost")
            self.count_by("field_lost", f"{template}/{name}")
            self._send(signals.field_lost, template=template, field=name)

    def feeds_failed(self, pages: int) -> None:
        self.count("feeds_failed")
        if pages:
            self.count("pages/left_in_store", pages)
            message = "A feed was not stored, so %d pages stay held. The next crawl delivers them"
            self.log(logging.ERROR, message, pages)

    def _send(self, signal: object, **details: Any) -> None:
        self._crawler.signals.send_catch_log(signal, spider=self._crawler.spider, **details)
