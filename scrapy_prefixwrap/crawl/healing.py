"""``PREFIXWRAP_MODE = "heal"``: the session that completes a spider's own items."""

from __future__ import annotations

import logging
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any
from weakref import WeakKeyDictionary

from itemadapter import is_item
from scrapy.crawler import Crawler
from scrapy.http import Response, TextResponse
from scrapy.utils.httpobj import urlparse_cached

from scrapy_prefixwrap.crawl.callback_items import CallbackItems, given
from scrapy_prefixwrap.crawl.config import Config
from scrapy_prefixwrap.crawl.process import ProcessFailure
from scrapy_prefixwrap.crawl.session import Session
from scrapy_prefixwrap.crawl.trainer import GroupSample, Trainer
from scrapy_prefixwrap.errors import LearningError, PageError
from scrapy_prefixwrap.export.xpath import xpath_of
from scrapy_prefixwrap.heal import jobs
from scrapy_prefixwrap.heal.monitor import HealingMonitor, HealingOutcome
from scrapy_prefixwrap.heal.plan import ItemColumn, ItemType, is_empty
from scrapy_prefixwrap.heal.pools import Pool
from scrapy_prefixwrap.page import Page
from scrapy_prefixwrap.templates.dispatcher import Outcome
from scrapy_prefixwrap.templates.layout import Layout
from scrapy_prefixwrap.templates.urls import pattern_of
from scrapy_prefixwrap.templates.waiting import MIN_GROUP, Group, PendingPage, Urgency

MAX_TRIED = 2
"""Layouts of a callback that a redesign is compared with."""


class HealingSession(Session):
    """A page waits with those of its items that have an empty field, instead of for its own."""

    def __init__(self, crawler: Crawler, config: Config) -> None:
        config = replace(config, examples=None, typed=False)  # the spider's items decide
        super().__init__(crawler, config)
        self._monitor = HealingMonitor(self.dispatcher, config.policy)
        self._trainer = _HealingTrainer(*self._parts, self.reporter, self._monitor)
        self.coordinator.trainer = self._trainer
        self._cases: WeakKeyDictionary[Response, CallbackItems] = WeakKeyDictionary()
        self._said: set[tuple[str, str]] = set()

    def keeps(self, response: Response, item: Any) -> bool:
        """Note an item. True if it leaves later: it may need healing, or follows one that may."""
        if not is_item(item):
            return False
        case = self._cases.setdefault(response, CallbackItems())
        try:
            own, plans = given(item), self._monitor.plans(self._template_of(response))
            types = (item_type for plan in plans for item_type in plan.types if item_type.has(own))
            lacks = any(
                is_empty(own.values.get(c.key)) for item_type in types for c in item_type.taught
            )
            case.add(item, keep=lacks or bool(case.kept))
        except Exception as error:
            self.reporter.error(error)
            return False
        return bool(case.kept)

    def has_items_of(self, response: Response) -> bool:
        return response in self._cases

    def failed(self, response: Response) -> None:
        self._cases.setdefault(response, CallbackItems()).output.raised = True

    def _template_of(self, response: Response) -> str:
        """The callback and the host, unless the user has named the page's template."""
        if named := response.meta.get("prefixwrap_template") or self.config.template_of(
            response.url
        ):
            name = str(named)
        else:
            name = getattr(response.request and response.request.callback, "__name__", "parse")
            if "rule" in response.meta and name == "_callback":
                name = f"rule{response.meta['rule']}"
            name = f"{name}.{urlparse_cached(response).hostname}"
        return re.sub(r"^\W|[^\w .-]", "_", name)[:80]

    def _receive(self, response: TextResponse) -> dict[str, Any]:
        case = self._cases.pop(response, None) or CallbackItems()
        return super()._receive(response) | {"template": self._template_of(response), "case": case}

    def _offer(
        self, response: TextResponse, pending: PendingPage, meta: Mapping[str, Any]
    ) -> Outcome | Group:
        try:
            outcome = self._monitor.offer(
                Page(response.text, response.url), pending, _case_of(meta).output
            )
        except PageError:
            return HealingOutcome({})
        except Exception as error:
            self.reporter.error(error)
            return HealingOutcome({})
        if self._due(hurry=False):
            self._wake()
        return outcome

    def _items(
        self, outcome: Outcome, meta: Mapping[str, Any], response: TextResponse
    ) -> list[Any]:
        case = _case_of(meta)
        if not isinstance(outcome, HealingOutcome):
            return case.kept
        try:
            items = case.healed(outcome.repairs)
            self._report(outcome, meta.get("template", ""))
        except Exception as error:  # such as from an item class that refuses a value
            self.reporter.error(error)
            return case.kept
        return items

    def _report(self, remedy: HealingOutcome, template: str) -> None:
        reporter = self.reporter
        reporter.count("heal/pages", bool(remedy.repairs))
        for repair in remedy.repairs:
            reporter.count("heal/items_rebuilt", len(repair.items))
            for column in repair.columns:
                rebuilt = sum(not is_empty(each.values.get(column.key)) for each in repair.items)
                reporter.count("heal/values", count := rebuilt + len(repair.fills))
                reporter.count_by("heal/healed", f"{template}/{column.key}", count)
                self._advise(remedy, template, repair.item_type, column)
        for key in remedy.unhealed:
            reporter.count_by("heal/unhealed", f"{template}/{key}")
            reporter.once(logging.WARNING, f"{template}: {key!r} is empty, and was not found again")
        for key in remedy.disputed:
            reporter.count_by("heal/disputed", f"{template}/{key}")
            message = f"{template}: {key!r} is left as the spider gave it, but may be wrong now"
            reporter.once(logging.WARNING, message)

    def _advise(
        self, remedy: HealingOutcome, template: str, item_type: ItemType, column: ItemColumn
    ) -> None:
        if (template, column.key) in self._said or not (remedy.layout and remedy.page):
            return
        self._said.add((template, column.key))
        xpath = xpath_of(remedy.layout.wrapper, item_type.path(column), remedy.page)
        self.reporter.log(
            logging.WARNING,
            "%s: the selector of %r is broken, and the field is being healed. On %s it is at %s",
            template,
            column.key,
            remedy.page.url,
            xpath or "a place that no XPath reaches: see `prefixwrap show`",
        )

    def _due(self, hurry: bool) -> Pool | None:
        if self.config.freeze:
            return None
        return self._monitor.pools.due(hurry, set(self.registry.templates))

    async def _step(self) -> bool:
        # Pages that wait are healed from a wrapper, so whatever can teach one comes first.
        hurry = bool(self._urgency) or any(
            len(g.members) >= MIN_GROUP for g in self.dispatcher.groups
        )
        if (pool := self._due(hurry)) is None:
            return await super()._step()
        try:
            return await self.coordinator.under_lease(lambda: self._trainer.teach(pool))
        except Exception as error:
            self._monitor.pools.close(pool, failed=True)
            if isinstance(error, LearningError) and not isinstance(error, ProcessFailure):
                self.reporter.once(logging.WARNING, f"{pool.template} cannot be healed: {error}")
            else:
                self.reporter.error(error)
        return True

    @property
    def _is_busy(self) -> bool:
        return super()._is_busy or self._due(hurry=True) is not None

    async def _flush(self) -> None:
        self._urgency = Urgency.CLOSING
        self._wake()
        await super()._flush()


@dataclass
class _HealingTrainer(Trainer):
    monitor: HealingMonitor

    async def teach(self, pool: Pool) -> None:
        template, examples = pool.template, pool.examples
        layouts = self.registry.templates.get(template, [])
        if any(each.pinned for each in layouts) or (pool.layout and pool.layout not in layouts):
            self.monitor.pools.close(pool, failed=False)
            return
        if not layouts and len(self.registry.templates) >= self.config.max_templates:
            raise LearningError("PREFIXWRAP_MAX_TEMPLATES is reached")
        itemless = sorted(self.monitor.itemless(template))
        draft = await self.process.run(
            jobs.taught, examples, template, itemless, self.config.preprocess
        )
        pages = [scraped.page for scraped in examples]
        await self._store(template, draft, pages, [pool.layout] if pool.layout else [])
        self.monitor.pools.close(pool, failed=False)
        self.monitor.taught(template)

    async def learn(self, sample: GroupSample) -> None:
        """Pages that no wrapper reads are a redesign of some layout, or nothing to us."""
        template, error = sample.group.template or "", "the spider has not worked on two pages yet"
        near = sample.members[0].near
        if near and len(sample.pages) < MIN_GROUP and await self._widens_for(near, sample):
            return
        if self._are_strangers(sample):
            raise LearningError("the spider still works, so they are another kind of page")
        for layout in self._likeliest(template, sample)[:MAX_TRIED]:
            known = await self.registry.known(layout)
            try:
                draft = await self.process.run(jobs.redesigned, known, sample.pages)
            except LearningError as failure:
                self._rule_out(layout, failure)
                error = str(failure)
            else:
                self.reporter.drifted(layout, ())
                await self._adopt(template, replace(draft, cause="redesign"), sample)
                return
        raise LearningError(error)

    def _likeliest(self, template: str, sample: GroupSample) -> list[Layout]:
        pattern = pattern_of(sample.pages[0].url)
        return sorted(
            self.monitor.layouts(template),
            key=lambda each: (pattern not in each.profile.patterns, len(each.wrapper.lost)),
        )

    def _are_strangers(self, sample: GroupSample) -> bool:
        """Whether the pages gave no item, as may be right at such URLs, while others still do."""
        template = sample.group.template or ""
        if any(pending.suspect for pending in sample.members):
            return False
        patterns = {pattern_of(page.url) for page in sample.pages}
        if patterns <= self.monitor.with_items(template) - self.monitor.itemless(template):
            return False
        numbers = sorted(pending.number for pending in sample.group.members)
        return self.monitor.has_worked_since(template, numbers[len(numbers) // 2])


def _case_of(meta: Mapping[str, Any]) -> CallbackItems:
    case = meta.get("case") or CallbackItems()
    return case if isinstance(case, CallbackItems) else CallbackItems.loads(case)
