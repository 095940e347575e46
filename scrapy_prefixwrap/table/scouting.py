"""Find out during the crawl which pages lack the wanted fields, so that few of them are fetched."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Awaitable, Callable, Sequence

from scrapy.crawler import Crawler
from scrapy.utils.defer import deferred_from_coro

from scrapy_prefixwrap.bind.examples.example import Example
from scrapy_prefixwrap.crawl.config import Config
from scrapy_prefixwrap.crawl.scrapy_internals import DownloadPause
from scrapy_prefixwrap.follow.seen import SeenPage
from scrapy_prefixwrap.page import Page
from scrapy_prefixwrap.table.competition import MAX_TRIALS, TRIAL_PAGES, Trial
from scrapy_prefixwrap.templates.asking import MIN_FOUND
from scrapy_prefixwrap.templates.shape import ALIKE, Shape, sign
from scrapy_prefixwrap.templates.urls import pattern_of

MAX_CLUSTERS = 50
"""Clusters whose first pages wait in memory for a trial. Later ones are never unwanted."""


class Scout:
    """Tries the fields on the first pages of each cluster, while the downloads wait.

    A cluster is unwanted only once a better one is known: one with the examples' pages, or one that
    has most of the fields and twice as many. Until then, any page may become a row.
    """

    def __init__(
        self,
        config: Config,
        examples: Sequence[Example],
        run_trial: Callable[[list[Page]], Awaitable[Trial]],
    ) -> None:
        self._fields = len(config.fields)
        self._run_trial = run_trial
        self._patterns = {pattern_of(each.url) for each in examples if each.url}
        self._shapes = [Shape.of([sign(x.page)]) for x in examples if isinstance(x.page, Page)]
        self._taught: set[int] = set()
        self._samples: dict[int, list[Page]] = defaultdict(list)
        self._trials: dict[int, Trial] = {}
        self._is_trying = False

    def is_unwanted(self, page: SeenPage) -> bool:
        if page.cluster in self._taught or pattern_of(page.key) in self._patterns:
            return False
        if not self._fields:
            return bool(self._taught) and len(self._samples[page.cluster]) == TRIAL_PAGES
        own_pages = (each.total for each in self._trials.values() if not each.listing)
        best, trial = max(own_pages, default=0), self._trials.get(page.cluster)
        if trial is None or trial.failure:
            return False
        return best > MIN_FOUND * self._fields and trial.total <= MIN_FOUND * best

    def add(self, page: SeenPage, text: Page, crawler: Crawler) -> None:
        """Take a page with new content into its cluster's sample."""
        if pattern_of(page.key) in self._patterns:
            self._taught.add(page.cluster)
        if page.cluster > MAX_CLUSTERS:
            return
        if page.cluster in self._trials or len(self._samples[page.cluster]) == TRIAL_PAGES:
            return
        self._samples[page.cluster].append(Page(text.text, text.url))
        if any(shape.likeness(sign(text)) >= ALIKE for shape in self._shapes):
            self._taught.add(page.cluster)
        # One cluster alone has nothing to be compared with.
        if self._due() and len(self._due()) + len(self._trials) > 1 and not self._is_trying:
            self._is_trying = True
            deferred_from_coro(self._try(DownloadPause(crawler)))

    def _due(self) -> list[int]:
        if not self._fields or len(self._trials) >= MAX_TRIALS:
            return []
        return [cluster for cluster, pages in self._samples.items() if len(pages) == TRIAL_PAGES]

    async def _try(self, pause: DownloadPause) -> None:
        pause.start()
        try:
            while due := self._due():
                self._trials[due[0]] = await self._run_trial(self._samples[due[0]])
                del self._samples[due[0]]
        finally:
            self._is_trying = False
            pause.end()
