"""Turn a group of waiting pages into a wrapper, or into a reason why there is none."""

from __future__ import annotations

import logging
from collections.abc import Awaitable, Callable, Sequence
from time import monotonic

from scrapy_prefixwrap.crawl.config import Config
from scrapy_prefixwrap.crawl.courses import ALONE, Courses, Sample
from scrapy_prefixwrap.crawl.learner import Breakdown, Learner
from scrapy_prefixwrap.crawl.library import Library
from scrapy_prefixwrap.crawl.pooling import Pool
from scrapy_prefixwrap.crawl.reporter import Reporter
from scrapy_prefixwrap.crawl.spool import Spool
from scrapy_prefixwrap.errors import ExampleError, LearningError, PrefixwrapError, StoreError
from scrapy_prefixwrap.page import Page
from scrapy_prefixwrap.templates.desk import Desk
from scrapy_prefixwrap.templates.layout import Layout
from scrapy_prefixwrap.templates.lessons import Lesson, Lessons
from scrapy_prefixwrap.templates.sampling import sample_of
from scrapy_prefixwrap.templates.waiting import Group
from scrapy_prefixwrap.templates.watch import Drift

ATTEMPTS = 2
"""Failures after which a group's pages stop waiting."""
PATIENCE = 60
"""Seconds for a store to come back, as after a restart, before pages stop waiting for it."""


class Tutor:
    def __init__(
        self,
        config: Config,
        desk: Desk,
        spool: Spool,
        library: Library,
        lessons: Lessons,
        reporter: Reporter,
    ) -> None:
        self._config = config
        self._desk = desk
        self._spool = spool
        self._library = library
        self._reporter = reporter
        self._lessons = lessons
        self._pool = Pool(spool, desk.router)
        self._outage: float | None = None
        self.learner = Learner(config.learn_timeout, config.learn_memory)
        self.courses = Courses(config, desk, library, lessons, self.learner, reporter)

    async def attend(self, group: Group, final: bool) -> bool:
        """Learn from *group*, or settle its fate. False if that has to wait for the store."""
        try:
            if reason := await self._is_pointless(group):
                self._desk.give_up(group, reason)
                return True
            return await self.under_lease(lambda: self._study(group, final))
        except ExampleError:
            raise
        except Exception as error:
            if isinstance(error, StoreError) and self._sits_out(error):
                return False
            self._fail(group, final, error)
        return True

    async def revise(self, layout: Layout, lesson: Lesson) -> bool:
        """Teach a stored template from changed examples. False if that has to wait."""

        async def work() -> None:
            await self.courses.revise(layout, lesson)
            self._lessons.revised(layout.template)

        try:
            return await self.under_lease(work)
        except PrefixwrapError as error:
            if isinstance(error, StoreError) and self._sits_out(error):
                return False
            raise ExampleError(str(error)) from None

    async def _is_pointless(self, group: Group) -> str:
        """Why no subprocess need be started, if so."""
        if group.layout:
            has_news = group.layout.watch.is_uneasy or any(each.has_news for each in group.tickets)
            return "" if has_news else "the pages show nothing new"
        if (
            len(group.tickets) > 1
            or group.tickets[0].near
            or self._desk.nearest(group)
            or self._lessons.like(group.shape, self._library.templates)
            or await self._pool.like(group)
        ):
            return ""
        return ALONE

    async def under_lease(self, work: Callable[[], Awaitable[None]]) -> bool:
        if not await self._spool.call(lambda store: store.take_lease()):
            if self.learner.time_left > 0:
                return False
            raise Breakdown("another worker was still learning when this one had to stop")
        try:
            # The worker that had the lease may have learned what these pages wait for.
            if not await self._library.sync():
                await work()
        finally:
            await self._spool.call(lambda store: store.drop_lease())
        self._outage = None
        return True

    def _sits_out(self, error: StoreError) -> bool:
        """Whether pages go on waiting for a store that has failed."""
        self._reporter.error(error)
        self._outage = self._outage or monotonic()
        return monotonic() - self._outage < PATIENCE and self.learner.time_left > 0

    async def _study(self, group: Group, final: bool) -> None:
        if not group.tickets:  # they were let go while we waited for the lease
            return
        if layout := group.layout:
            alarms = layout.watch.alarms
            sample = await self._sample(group, self._config.sample_min, final)
            await self.courses.mend(layout, sample)
            self._accept(layout, alarms)
            return
        # After a crash or a timeout, fewer pages stand a better chance.
        size = max(self._config.sample_max // (4 if group.failures else 1), 2)
        await self.courses.learn(await self._sample(group, size, final))

    async def _sample(self, group: Group, size: int, final: bool) -> Sample:
        tickets = sample_of(group, size)
        final = final or len(tickets) < len(group.tickets)  # it is full, or its layout has passed
        stored = await self._spool.read([ticket.key for ticket in tickets])
        pages = [Page(page.text, page.url) for page in stored.values()]
        if not group.layout and len(pages) < size:
            pages = [*pages, *await self._pool.like(group)][:size]
        return Sample(group, tickets, pages, final or len(pages) >= size)

    def _accept(self, layout: Layout, alarms: Sequence[Drift]) -> None:
        """Of the *alarms* that were looked into, those that still ring are how things are now."""
        tried = {(drift.field, drift.trait) for drift in alarms}
        ringing = [drift for drift in layout.watch.alarms if (drift.field, drift.trait) in tried]
        self._reporter.lost(layout.template, [drift.field for drift in ringing if drift.is_loss])
        layout.watch.accept(ringing)

    def _fail(self, group: Group, final: bool, error: Exception) -> None:
        broke = isinstance(error, Breakdown)
        foreseen = isinstance(error, LearningError) and not broke
        reason = str(error) if foreseen else self._reporter.error(error)
        if group.layout:
            self._reporter.count("wrappers/kept")
            message = "Template %r stays as it is: %s"
            self._reporter.log(logging.DEBUG, message, group.layout.template, reason)
            group.layout.back_off()
            if foreseen:
                self._accept(group.layout, group.layout.watch.alarms)
            self._desk.give_up(group, reason)
            return
        self._reporter.count("wrappers/failed")
        self._desk.room.fail(group)
        if group.failures >= ATTEMPTS or (final and not broke):
            self._reporter.once(logging.WARNING, f"No wrapper for a group of pages: {reason}")
            self._desk.give_up(group, f"no wrapper could be learned: {reason}")
