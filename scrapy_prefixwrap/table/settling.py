"""Learn and read kept pages with the parts that a streaming crawl uses, one step at a time."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from itertools import count

from scrapy.crawler import Crawler

from scrapy_prefixwrap.crawl.config import Config
from scrapy_prefixwrap.crawl.learner import Learner
from scrapy_prefixwrap.crawl.loop import POLL, in_turns, sleep
from scrapy_prefixwrap.crawl.spool import Spool
from scrapy_prefixwrap.store import StoredPage
from scrapy_prefixwrap.table.survey import Survey
from scrapy_prefixwrap.templates.dispatcher import Outcome
from scrapy_prefixwrap.templates.layout import Layout
from scrapy_prefixwrap.templates.waiting import PendingPage, Urgency


class _KeptSpool(Spool):
    """The store, where the pages that wait for a wrapper are kept pages."""

    load: Callable[[str], StoredPage]

    async def read(self, keys: Sequence[str]) -> dict[str, StoredPage]:
        return {key: self.load(key) for key in keys}


class Settler(Learner):
    """Nothing here depends on the clock, so the same pages always give the same wrappers."""

    spool: _KeptSpool

    def __init__(self, crawler: Crawler, config: Config) -> None:
        super().__init__(crawler, config, _KeptSpool)
        self._numbers = count(1)
        self._doubted: dict[str, PendingPage] = {}
        """The pages that learning gave up, or whose values looked wrong, by their keys."""

    async def open(self, survey: Survey, pages: int) -> None:
        """Bring the stored wrappers in line with the examples and the fields."""
        self.spool.load, self._load = survey.with_teasers, survey.stored
        self.dispatcher.arrived = pages
        await self.registry.sync()
        while not self.examples.is_settled:
            if not await self.revise():
                await sleep(POLL)

    async def close(self) -> None:
        self.process.close()
        await self.spool.close()

    async def settle(self, keys: Iterable[str]) -> set[str]:
        """Learn until every page is read or given up, and return the templates that read them."""
        dispatcher, templates = self.dispatcher, set()
        async for key in in_turns(keys):
            templates |= self._offer(PendingPage(next(self._numbers), 0, key=key))
            if dispatcher.is_full:
                templates |= await self._learn()
        return templates | await self._learn()

    def read(self, key: str, expected: Layout | None = None) -> Outcome:
        """Return what the settled wrappers read from a page. *expected* is tried first."""
        stored, earlier = self._load(key), self._doubted.get(key, PendingPage(0, 0))
        pending = PendingPage(0, 0, self.config.template_of(stored.url), key, last=True)
        pending.reason, pending.deformed, pending.is_reread = earlier.reason, earlier.deformed, True
        pending.expected = expected
        outcome = self.offer(stored.page(), pending)
        assert isinstance(outcome, Outcome)
        return outcome

    async def _learn(self) -> set[str]:
        dispatcher, templates = self.dispatcher, set()
        while True:
            while dispatcher.ready:
                templates |= self._offer(dispatcher.ready.popleft())
                await sleep(0)
            if (due := dispatcher.groups.due(0, Urgency.CLOSING)) is None:
                return templates
            self.spool.keep_alive()
            if not await self.coordinator.process_group(*due):
                await sleep(POLL)

    def _offer(self, pending: PendingPage) -> set[str]:
        stored = self._load(pending.key)
        pending.template = self.config.template_of(stored.url)
        outcome = self.offer(stored.page(), pending)
        if not isinstance(outcome, Outcome):
            return set()
        if pending.reason or pending.deformed:
            self._doubted[pending.key] = pending
        return {outcome.layout.template} if outcome.layout else set()
