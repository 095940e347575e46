"""Decide for each page whether its spider's output passes, is mended, or waits for a wrapper."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from weakref import WeakKeyDictionary

from scrapy_prefixwrap.heal.examples import ScrapedPage
from scrapy_prefixwrap.heal.plan import ItemPlan, SpiderItem
from scrapy_prefixwrap.heal.pools import Pools
from scrapy_prefixwrap.heal.repairs import ITEMS, Comparison, Repair, Selectors
from scrapy_prefixwrap.page import Page
from scrapy_prefixwrap.templates.dispatcher import Dispatcher, Outcome
from scrapy_prefixwrap.templates.layout import Layout
from scrapy_prefixwrap.templates.router import AUDIT_INTERVAL, PAGES_TO_TRUST, Route
from scrapy_prefixwrap.templates.urls import pattern_of
from scrapy_prefixwrap.templates.waiting import MIN_GROUP, Group, PendingPage, Policy

MAX_PATTERNS = 100
"""URL patterns that are remembered for one callback."""


@dataclass
class Output:
    """What a callback has given for one page."""

    items: list[SpiderItem] = field(default_factory=list)
    raised: bool = False
    offered: bool = False
    missed: set[str] = field(default_factory=set)
    """The keys whose miss is counted already, for a page that has waited is offered again."""


@dataclass(frozen=True)
class HealingOutcome(Outcome):
    page: Page | None = None
    repairs: Sequence[Repair] = ()
    unhealed: Sequence[str] = ()
    """Keys that the spider usually fills, and that stay empty."""
    disputed: Sequence[str] = ()
    """Keys for which the broken spider has another value than the wrapper."""


@dataclass
class _Callback:
    selectors: Selectors = field(default_factory=Selectors)
    itemless: set[str] = field(default_factory=set)
    with_items: set[str] = field(default_factory=set)
    last_sound: int = 0
    """Where in the crawl it last worked."""
    agreed: int = 0
    """Pages in a row that a wrapper has read as it does."""
    routine: int = 0


class HealingMonitor:
    """Watches the callbacks. A template stands for one, and its layouts for its kinds of page."""

    def __init__(self, dispatcher: Dispatcher, policy: Policy) -> None:
        self._dispatcher = dispatcher
        self._policy = policy
        self._callbacks: defaultdict[str, _Callback] = defaultdict(_Callback)
        self._plans: WeakKeyDictionary[Layout, ItemPlan] = WeakKeyDictionary()
        self.pools = Pools(policy.sample_min)

    def layouts(self, template: str) -> list[Layout]:
        return [x for x in self._dispatcher.router.templates.get(template, ()) if x.wrapper.spider]

    def plan(self, layout: Layout) -> ItemPlan:
        if layout not in self._plans:
            self._plans[layout] = ItemPlan.loads(layout.wrapper.spider)
        return self._plans[layout]

    def plans(self, template: str) -> list[ItemPlan]:
        """Return what the callback is known to give, taught or not."""
        pools = (pool for pool in self.pools.untaught(template) if pool.misread > 1)
        return [*map(self.plan, self.layouts(template)), *(pool.plan for pool in pools)]

    def itemless(self, template: str) -> set[str]:
        """Return the URL patterns for which the working callback has given nothing."""
        stored = (self.plan(layout).itemless for layout in self.layouts(template))
        return self._callbacks[template].itemless.union(*stored)

    def with_items(self, template: str) -> set[str]:
        stored = (layout.profile.patterns for layout in self.layouts(template))
        return self._callbacks[template].with_items.union(*stored)

    def has_worked_since(self, template: str, number: int) -> bool:
        return self._callbacks[template].last_sound > number

    def taught(self, template: str) -> None:
        self._callbacks[template].selectors.retaught()

    def offer(self, page: Page, pending: PendingPage, output: Output) -> HealingOutcome | Group:
        template = pending.template or ""
        is_new, output.offered = not output.offered, True
        if is_new:
            self._callbacks[template].selectors.saw(output.items, output.raised)
        if not output.items and self._is_itemless(template, page):
            return HealingOutcome({})
        if is_new and self._is_routine(template, page, output):
            self._worked(pending, page)
            return HealingOutcome({})
        route = self._dispatcher.router.route(page, template, pending.expected)
        if route.layout and route.layout.wrapper.spider and route.match and route.match.fits:
            read = route.layout.wrapper.fill(route.match)
            plan = self.plan(route.layout)
            comparison = Comparison(plan, page, read, output.items, output.raised)
            return self._known(route.layout, route, comparison, pending, output, is_new)
        return self._unknown(route, pending, output)

    def _is_itemless(self, template: str, page: Page) -> bool:
        """Whether no item is to be expected, as from a page of links."""
        pattern = pattern_of(page.url)
        if not self.plans(template):
            _remember(self._callbacks[template].itemless, pattern)
            return True
        return pattern in self.itemless(template) - self.with_items(template)

    def _is_routine(self, template: str, page: Page, output: Output) -> bool:
        """Whether the page need not be read: its items lack nothing, and could teach nothing."""
        callback = self._callbacks[template]
        if callback.agreed < PAGES_TO_TRUST or output.raised or not output.items:
            return False
        if pattern_of(page.url) not in callback.with_items:
            return False
        if not any(plan.is_met_by(output.items) for plan in self.plans(template)):
            return False
        callback.routine += 1
        return bool(callback.routine % AUDIT_INTERVAL)

    def _may_wait(self, pending: PendingPage) -> bool:
        pinned = any(layout.pinned for layout in self.layouts(pending.template or ""))
        return not (pending.last or self._policy.freeze or pinned)

    def _worked(self, pending: PendingPage, page: Page) -> None:
        callback = self._callbacks[pending.template or ""]
        callback.last_sound = max(callback.last_sound, pending.number)
        _remember(callback.with_items, pattern_of(page.url))

    def _note_gaps(self, template: str, plan: ItemPlan, output: Output) -> None:
        """Count the misses of a page that waits, for it may be the first to be let go."""
        keys = {column.key for _, column in plan.gaps(output.items)} if output.items else {ITEMS}
        for key in keys - output.missed:
            self._callbacks[template].selectors.missed(key, None)
        output.missed |= keys

    def _unknown(
        self, route: Route, pending: PendingPage, output: Output
    ) -> HealingOutcome | Group:
        """Keep an unread page as an example, unless its items lack what others had."""
        template, items = pending.template or "", output.items
        self._callbacks[template].agreed = 0
        pool = self.pools.like(template, route.signature)
        plans = [pool.plan] * (pool.misread >= MIN_GROUP) if pool else self.plans(template)
        plans = [plan for plan in plans if not items or any(plan.by_type(items))]
        suspect = plans and all(any(plan.gaps(items, usual=bool(pool))) for plan in plans)
        if (suspect or (plans and output.raised)) and self._may_wait(pending):
            self._note_gaps(template, plans[0], output)
            pending.near, pending.suspect = route.layout, bool(items) or output.raised
            return self._dispatcher.groups.add(pending, route.signature)
        unhealed = min(
            ([c.key for _, c in plan.gaps(items)] for plan in plans), key=len, default=[]
        )
        if items and not (unhealed or output.raised):
            self._worked(pending, route.page)
            self.pools.add(template, ScrapedPage(route.page, items), route.signature)
        return HealingOutcome({}, unhealed=unhealed if items else ())

    def _known(
        self,
        layout: Layout,
        route: Route,
        comparison: Comparison,
        pending: PendingPage,
        output: Output,
        is_new: bool,
    ) -> HealingOutcome | Group:
        plan, may_wait = self.plan(layout), self._may_wait(pending)
        layout.saw(pending.number)
        offered = list(comparison.repairs())
        sure, doubtful = self._sift(layout, comparison, offered, output, at_last=not may_wait)
        gaps = [
            (item_type.path(column), column.key) for item_type, column in plan.gaps(output.items)
        ]
        found = {column.key for repair in offered for column in repair.columns}
        missing = [
            path for path, key in gaps if key not in found and path not in layout.wrapper.lost
        ]
        pending.has_news = bool(missing and route.match and route.match.fit < 1)
        if pending.has_news and layout.resting:
            layout.resting, pending.has_news = layout.resting - 1, False
        if may_wait and (doubtful or pending.has_news):
            self._note_gaps(layout.template, plan, output)
            return self._dispatcher.groups.add(pending, route.signature, layout)
        if is_new and output.items and not (gaps or sure or doubtful or output.raised):
            self._learn_from(layout, comparison, pending, output)
        healed = {column.key for repair in sure for column in repair.columns}
        unhealed = [
            key
            for path, key in gaps
            if key not in healed and (sure or doubtful or path in layout.wrapper.lost)
        ]
        disputed = comparison.disputed() if sure else []
        return HealingOutcome({}, layout, route.page, sure, unhealed, disputed)

    def _sift(
        self,
        layout: Layout,
        comparison: Comparison,
        repairs: list[Repair],
        output: Output,
        at_last: bool,
    ) -> tuple[list[Repair], list[Repair]]:
        """Return the repairs of broken selectors, and those that further pages will settle.

        A value that stands where it always stood was left out on purpose, and is neither.
        """
        selectors = self._callbacks[layout.template].selectors
        sure: list[Repair] = []
        doubtful: list[Repair] = []
        for repair in (each for each in repairs if selectors.is_trusted(each.key)):
            if not selectors.is_broken(repair.key, layout):
                if not comparison.has_moved(repair):
                    continue
                if repair.key not in output.missed:
                    output.missed.add(repair.key)
                    selectors.missed(repair.key, layout)
            is_broken = selectors.is_broken(repair.key, layout, at_last)
            broken = is_broken or comparison.is_redesigned(repair.item_type)
            (sure if broken else doubtful).append(_trusted(repair, selectors))
        return sure, doubtful

    def _learn_from(
        self, layout: Layout, comparison: Comparison, pending: PendingPage, output: Output
    ) -> None:
        """The spider has worked, so what it gave is what the wrapper should give."""
        plan = self.plan(layout)
        self._worked(pending, comparison.page)
        callback = self._callbacks[layout.template]
        callback.selectors.compared(comparison.tally)
        misread = (
            any(not agreed for _, agreed in comparison.tally)
            or plan.pages < self._policy.sample_min
            or not plan.covers_keys(output.items)
        )
        callback.agreed = 0 if misread else callback.agreed + 1
        self.pools.add_to(layout, ScrapedPage(comparison.page, output.items), misread)


def _trusted(repair: Repair, selectors: Selectors) -> Repair:
    if repair.key != ITEMS:
        return repair
    items = [
        SpiderItem(
            item.cls, {k: v if selectors.is_trusted(k) else None for k, v in item.values.items()}
        )
        for item in repair.items
    ]
    return replace(repair, items=items)


def _remember(patterns: set[str], pattern: str) -> None:
    if len(patterns) < MAX_PATTERNS:
        patterns.add(pattern)
