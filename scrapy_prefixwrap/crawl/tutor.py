"""Turn a group of waiting pages into a wrapper, or into a reason why there is none."""

from __future__ import annotations

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from time import monotonic
from weakref import WeakKeyDictionary

from scrapy_prefixwrap.crawl.config import Config
from scrapy_prefixwrap.crawl.learner import Breakdown, Learner
from scrapy_prefixwrap.crawl.library import Library
from scrapy_prefixwrap.crawl.pooling import borrowed
from scrapy_prefixwrap.crawl.reporter import Reporter
from scrapy_prefixwrap.crawl.spool import Spool
from scrapy_prefixwrap.errors import LearningError, StoreError
from scrapy_prefixwrap.page import Page
from scrapy_prefixwrap.templates import study
from scrapy_prefixwrap.templates.desk import Desk
from scrapy_prefixwrap.templates.layout import Layout
from scrapy_prefixwrap.templates.shape import unpack, varied
from scrapy_prefixwrap.templates.study import Draft, Wanting
from scrapy_prefixwrap.templates.urls import name_for
from scrapy_prefixwrap.templates.waiting import Group, Ticket

ATTEMPTS = 2
"""Failures after which a group's pages stop waiting."""
WIDENING = 10
"""Pages that one widening adds to a sample."""
GROWTH = 3
"""A sample grows by widening to at most this many times its first limit."""
CONSIDERED = 200
"""A sample is picked from so many of a group's pages, which bounds the work on the loop."""
PATIENCE = 60
"""Seconds for a store to come back, as after a restart, before pages stop waiting for it."""


@dataclass(frozen=True)
class Sample:
    group: Group
    tickets: Sequence[Ticket]
    pages: Sequence[Page]
    final: bool
    """Whether to make do with it, rich or not."""


class Tutor:
    def __init__(
        self, config: Config, desk: Desk, spool: Spool, library: Library, reporter: Reporter
    ) -> None:
        self._config = config
        self._desk = desk
        self._spool = spool
        self._library = library
        self._reporter = reporter
        self._wanting: WeakKeyDictionary[Group, Wanting] = WeakKeyDictionary()
        self._outage: float | None = None
        self.learner = Learner(config.learn_timeout, config.learn_memory)

    async def attend(self, group: Group, final: bool) -> bool:
        """Learn from *group*, or settle its fate. False if another worker is learning."""
        try:
            alone = len(group.tickets) == 1 and not group.layout and not group.tickets[0].near
            if alone and not await borrowed(group, 1, self._spool, self._desk.router):
                self._desk.give_up(group, "no other page was like it, and learning takes two")
                return True
            if not await self._spool.call(lambda store: store.take_lease()):
                if self.learner.time_left > 0:
                    return False
                raise Breakdown("another worker was still learning when this one had to stop")
            try:
                # The worker that had the lease may have learned what these pages wait for.
                if not await self._library.sync():
                    await self._study(group, final)
            finally:
                await self._spool.call(lambda store: store.drop_lease())
            self._outage = None
        except Exception as error:
            if isinstance(error, StoreError) and self._sits_out(error):
                return False
            self._fail(group, final, error)
        return True

    def _sits_out(self, error: StoreError) -> bool:
        """Whether pages go on waiting for a store that has failed."""
        self._reporter.error(error)
        self._outage = self._outage or monotonic()
        return monotonic() - self._outage < PATIENCE and self.learner.time_left > 0

    async def _study(self, group: Group, final: bool) -> None:
        if group.layout:
            await self._widen(group.layout, await self._sample(group, WIDENING, final))
            return
        # After a crash or a timeout, fewer pages stand a better chance.
        size = max(self._config.sample_max >> 2 * min(group.failures, 1), 2)
        await self._learn(await self._sample(group, size, final))

    async def _sample(self, group: Group, size: int, final: bool) -> Sample:
        considered = group.tickets[:: len(group.tickets) // CONSIDERED + 1]
        places = varied([unpack(ticket.signature) for ticket in considered], size)
        tickets = [considered[place] for place in places]
        stored = await self._spool.read([ticket.key for ticket in tickets])
        pages = [Page(page.text, page.url) for page in stored.values()]
        if not group.layout:
            pages += await borrowed(group, size - len(pages), self._spool, self._desk.router)
        return Sample(group, tickets, pages, final or len(pages) >= size)

    async def _learn(self, sample: Sample) -> None:
        group, templates = sample.group, self._library.templates
        if len(templates) >= self._config.max_templates:
            raise LearningError(f"there are {len(templates)} templates (PREFIXWRAP_MAX_TEMPLATES)")
        taken = {*templates, *self._config.templates}
        name = group.template or name_for((page.url for page in sample.pages), taken)
        before = self._wanting.get(group)
        outcome = await self.learner.run(
            study.first, sample.pages, name, self._config.preprocess, sample.final, before
        )
        if isinstance(outcome, Wanting):
            self._wanting[group] = outcome
            group.wanted = min(2 * len(sample.pages), self._config.sample_max)
            message = "Waiting for more pages like %s: %s"
            self._reporter.log(logging.DEBUG, message, sample.pages[0].url, outcome.lacks[0])
        else:
            await self._adopt(name, "learned", outcome, sample)

    async def _widen(self, layout: Layout, sample: Sample) -> None:
        known = await self._library.known(layout)
        if len(known.samples) + len(sample.pages) > GROWTH * self._config.sample_max:
            raise LearningError("its sample is full")
        draft = await self.learner.run(study.widened, known, sample.pages)
        wider = await self._adopt(layout.template, "widened", draft, sample, layout, known.samples)
        wider.follow(layout)

    async def _adopt(
        self,
        template: str,
        cause: str,
        draft: Draft,
        sample: Sample,
        replaced: Layout | None = None,
        earlier: Sequence[Page] = (),
    ) -> Layout:
        pages = [*earlier, *sample.pages]
        layout = await self._library.add(template, cause, draft, pages, replaced)
        self._desk.call(sample.group, sample.tickets, layout)
        self._reporter.learned(layout, cause, len(pages), draft.note)
        return layout

    def _fail(self, group: Group, final: bool, error: Exception) -> None:
        broke = isinstance(error, Breakdown)
        foreseen = isinstance(error, LearningError) and not broke
        reason = str(error) if foreseen else self._reporter.error(error)
        if group.layout:
            self._reporter.count("wrappers/kept")
            message = "Template %r stays as it is: %s"
            self._reporter.log(logging.DEBUG, message, group.layout.template, reason)
            group.layout.back_off()
            self._desk.give_up(group, reason)
            return
        self._reporter.count("wrappers/failed")
        self._desk.room.fail(group)
        if group.failures >= ATTEMPTS or (final and not broke):
            self._reporter.once(logging.WARNING, f"No wrapper for a group of pages: {reason}")
            self._desk.give_up(group, f"no wrapper could be learned: {reason}")
