"""Turn a group of waiting pages into a wrapper, or into a reason why there is none."""

from __future__ import annotations

import logging
from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from time import monotonic

from scrapy_prefixwrap.crawl.loop import sleep
from scrapy_prefixwrap.crawl.process import ProcessFailure
from scrapy_prefixwrap.crawl.spool import Spool
from scrapy_prefixwrap.crawl.trainer import ALONE, GroupSample, Trainer
from scrapy_prefixwrap.errors import (
    ExampleError,
    LearningError,
    PageError,
    PrefixwrapError,
    StoreError,
)
from scrapy_prefixwrap.page import Page
from scrapy_prefixwrap.store import StoredPage
from scrapy_prefixwrap.templates.drift import MIN_WATCHED_RATE, Drift, filled_in
from scrapy_prefixwrap.templates.layout import Layout
from scrapy_prefixwrap.templates.router import Router
from scrapy_prefixwrap.templates.sampling import sample_of
from scrapy_prefixwrap.templates.shape import ALIKE, Signature
from scrapy_prefixwrap.templates.waiting import Group

ATTEMPTS = 2
"""Failures after which a group's pages stop waiting."""
MAX_OUTAGE = 50
"""Seconds for a store to come back, as after a restart, before pages stop waiting for it."""
MAX_PEER_PAGES = 100
"""How many of the other workers' pages are looked at. Each has to be parsed."""
FRESH_SECONDS = 2.0
"""Seconds for which one look at them serves, since hundreds of groups may ask in a row."""


class PeerPages:
    """The others' pages that no wrapper reads. Their items remain their holders' job."""

    def __init__(self, spool: Spool, router: Router) -> None:
        self._spool = spool
        self._router = router
        self._pages: list[tuple[StoredPage, Signature]] = []
        self._until = 0.0

    async def like(self, group: Group) -> list[Page]:
        """Return the pages that would wait in *group*."""
        if monotonic() >= self._until:
            await self._look()
        return [
            page.page()
            for page, signature in self._pages
            if page.meta.get("template") == group.template
            and group.shape.likeness(signature) >= ALIKE
        ]

    async def _look(self) -> None:
        self._pages = []
        for page in await self._spool.call(lambda store: store.others(MAX_PEER_PAGES)):
            with suppress(PageError):
                route = self._router.route(page.page(), page.meta.get("template"))
                if route.match is None or not route.match.fits:
                    self._pages.append((page, route.signature))
            await sleep(0)
        self._until = monotonic() + FRESH_SECONDS


@dataclass
class Coordinator:
    """Picks a group's sample, takes the lease, runs the trainer, and deals with failure."""

    trainer: Trainer
    spool: Spool

    def __post_init__(self) -> None:
        self._config, self._dispatcher = self.trainer.config, self.trainer.dispatcher
        self._registry, self._reporter = self.trainer.registry, self.trainer.reporter
        self._peers = PeerPages(self.spool, self._dispatcher.router)
        self._outage: float | None = None

    async def process_group(self, group: Group, final: bool) -> bool:
        """Learn from *group*, or give up on it. Return False if that has to wait."""
        try:
            if reason := await self._reason_to_skip(group):
                self._dispatcher.give_up(group, reason)
                return True
            return await self.under_lease(lambda: self._learn_from(group, final))
        except ExampleError:
            raise
        except Exception as error:
            if isinstance(error, StoreError) and self._outlasts(error):
                return False
            self._fail(group, final, error)
        return True

    async def before_reading(self, work: Callable[[], Awaitable[None]]) -> bool:
        """Do *work* that the crawl cannot go on without. Return False if it has to wait."""
        try:
            return await self.under_lease(work)
        except PrefixwrapError as error:
            if isinstance(error, StoreError) and self._outlasts(error):
                return False
            raise ExampleError(str(error)) from None

    async def _reason_to_skip(self, group: Group) -> str:
        """Return why nothing can be learned from the group, or an empty string."""
        if group.layout:
            has_news = any(each.has_news for each in group.members)
            is_suspect = group.layout.monitor.suspects_change
            return "" if has_news or is_suspect else "the pages show nothing new"
        if (
            len(group.members) > 1
            or self.trainer.learns_from_one_page
            or group.members[0].near
            or self._dispatcher.nearest(group)
            or self.trainer.example_index.like(group.shape, self._registry.templates)
            or await self._peers.like(group)
        ):
            return ""
        return ALONE

    async def under_lease(self, work: Callable[[], Awaitable[None]]) -> bool:
        """Do *work* as the only worker that learns. Return False if another one is learning."""
        if not await self.spool.call(lambda store: store.take_lease()):
            if self.trainer.process.time_left > 0:
                return False
            raise ProcessFailure("another worker was still learning when this one had to stop")
        try:
            # The worker that had the lease may have learned what these pages wait for.
            if not await self._registry.sync():
                await work()
        finally:
            await self.spool.call(lambda store: store.drop_lease())
        self._outage = None
        return True

    def _outlasts(self, error: StoreError) -> bool:
        """Whether pages go on waiting for a store that has failed."""
        self._reporter.error(error)
        self._outage = self._outage or monotonic()
        return monotonic() - self._outage < MAX_OUTAGE and self.trainer.process.time_left > 0

    async def _learn_from(self, group: Group, final: bool) -> None:
        if not group.members:  # they were let go while we waited for the lease
            return
        if layout := group.layout:
            alarms = layout.monitor.alarms
            sample = await self._sample(group, self._config.sample_min, final)
            try:
                await self.trainer.improve(layout, sample)
            except LearningError as error:
                if not isinstance(error, ProcessFailure):
                    self._accept(layout, layout.monitor.alarms, sample.pages)
                raise
            self._accept(layout, alarms, sample.pages)
            return
        # After a crash or a timeout, fewer pages stand a better chance.
        size = max(self._config.sample_max // (4 if group.failures else 1), 2)
        await self.trainer.learn(await self._sample(group, size, final))

    async def _sample(self, group: Group, size: int, final: bool) -> GroupSample:
        members = sample_of(group, size)
        final = final or len(members) < len(group.members)  # it is full, or its layout has passed
        stored = await self.spool.read([pending.key for pending in members])
        pages = [each.page() for each in stored.values()]
        if not group.layout and len(pages) < size:
            pages = [*pages, *await self._peers.like(group)][:size]
        return GroupSample(group, members, pages, final or len(pages) >= size)

    def _accept(self, layout: Layout, alarms: Sequence[Drift], pages: Sequence[Page]) -> None:
        """Settle the *alarms* that learning from *pages* has looked into and has not cleared.

        A field is reported lost only if no layout of the template, the new one included, reads it.
        """
        tried = {(drift.field, drift.trait) for drift in alarms}
        left = [drift for drift in layout.monitor.alarms if (drift.field, drift.trait) in tried]
        losses = [drift for drift in left if drift.is_loss]
        items = (self._dispatcher.values_of(page, layout.template) for page in pages if losses)
        filled = Counter(name for item in items for name in filled_in(item))
        found = [drift for drift in losses if filled[drift.field] > MIN_WATCHED_RATE * len(pages)]
        lost = [each for each in losses if each not in found]
        is_news = not all(each.is_absence for each in lost)
        self._reporter.lost(layout.template, [each.field for each in lost], is_news)
        layout.monitor.accept(drift for drift in left if drift not in found)
        if found:
            layout.monitor.dismiss()

    def _fail(self, group: Group, final: bool, error: Exception) -> None:
        crashed = isinstance(error, ProcessFailure)
        foreseen = isinstance(error, LearningError) and not crashed
        reason = str(error) if foreseen else self._reporter.error(error)
        if group.layout and crashed and group.failures + 1 < ATTEMPTS:
            group.failures += 1  # It is still due, so it is tried again at once.
            return
        if group.layout:
            self._reporter.count("wrappers/kept")
            message = "Template %r stays as it is: %s"
            self._reporter.log(logging.DEBUG, message, group.layout.template, reason)
            group.layout.back_off(each for page in group.members for each in page.novelties)
            self._dispatcher.give_up(group, reason)
            return
        self._reporter.count("wrappers/failed")
        self._dispatcher.groups.fail(group)
        if group.failures >= ATTEMPTS or (final and not crashed):
            self._reporter.once(logging.WARNING, f"No wrapper for a group of pages: {reason}")
            self._dispatcher.give_up(group, f"no wrapper could be learned: {reason}")
