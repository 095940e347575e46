"""The pages on which a spider has worked, kept until there are enough to teach a wrapper."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Iterator
from dataclasses import dataclass, field

from scrapy_prefixwrap.heal.examples import ScrapedPage
from scrapy_prefixwrap.heal.plan import ItemPlan
from scrapy_prefixwrap.page import Page
from scrapy_prefixwrap.templates.layout import Layout
from scrapy_prefixwrap.templates.shape import Shape, Signature, alike_among
from scrapy_prefixwrap.templates.waiting import MIN_GROUP

MAX_POOLS = 20
"""Kinds of page whose examples are in memory at once. Beyond it the smallest pool is dropped."""


@dataclass(eq=False)
class Pool:
    """Pages that are alike, with their items. Those of a *layout* serve to teach it again."""

    template: str
    size: int
    layout: Layout | None = None
    shape: Shape = field(default_factory=Shape)
    misread: int = 0
    """Pages since the last teaching that no wrapper reads as the spider does."""

    def __post_init__(self) -> None:
        self.wanted = self.size
        self._examples = {kind: deque[ScrapedPage](maxlen=self.size) for kind in (True, False)}
        self._plan: ItemPlan | None = None

    def add(self, scraped: ScrapedPage, misread: bool) -> None:
        page = Page(scraped.page.text, scraped.page.url)  # without its tree
        self._examples[misread].append(ScrapedPage(page, scraped.items))
        self.misread += misread
        if self.misread <= MIN_GROUP or self.misread.bit_count() == 1:
            self._plan = None  # drawing it up for every page would slow a crawl of listings

    @property
    def examples(self) -> list[ScrapedPage]:
        return [*self._examples[False], *self._examples[True]]

    @property
    def plan(self) -> ItemPlan:
        self._plan = self._plan or ItemPlan.of([(x.page.url, x.items) for x in self.examples])
        return self._plan


class Pools:
    def __init__(self, size: int) -> None:
        self._size = size
        self._pools: list[Pool] = []
        self._attempts: defaultdict[str, int] = defaultdict(int)

    def untaught(self, template: str) -> Iterator[Pool]:
        return (pool for pool in self._pools if pool.template == template and not pool.layout)

    def like(self, template: str, signature: Signature) -> Pool | None:
        shapes = {pool: pool.shape for pool in self.untaught(template)}
        return next(iter(alike_among(shapes, signature)), None)

    def add(self, template: str, scraped: ScrapedPage, signature: Signature) -> None:
        """Add a page that no wrapper reads."""
        pool = self.like(template, signature) or self._new(template)
        if pool.shape.pages < self._size:
            pool.shape.add(signature)
        pool.add(scraped, misread=True)

    def add_to(self, layout: Layout, scraped: ScrapedPage, misread: bool) -> None:
        pool = next((pool for pool in self._pools if pool.layout is layout), None)
        (pool or self._new(layout.template, layout)).add(scraped, misread)

    def _new(self, template: str, layout: Layout | None = None) -> Pool:
        if len(self._pools) >= MAX_POOLS:
            self._pools.remove(min(self._pools, key=lambda pool: pool.misread))
        self._pools.append(pool := Pool(template, self._size, layout))
        pool.wanted <<= self._attempts[template]
        return pool

    def due(self, hurry: bool, taught: set[str]) -> Pool | None:
        """The pool to teach from next. In a *hurry*, a callback's first makes do with two pages."""
        for pool in sorted(self._pools, key=lambda pool: -pool.misread):
            is_first = pool.template not in taught
            eager = hurry and not pool.layout and pool.wanted == self._size
            if pool.misread >= ((2 if is_first else MIN_GROUP) if eager else pool.wanted):
                return pool
        return None

    def close(self, pool: Pool, failed: bool) -> None:
        """Drop a pool that was taught from. The next teaching may take twice the pages."""
        self._attempts[pool.template] += failed or bool(pool.layout)
        if pool in self._pools:
            self._pools.remove(pool)
