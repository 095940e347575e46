"""Choose the kinds of page that give rows, settle their wrappers, and send off the rows."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from scrapy.crawler import Crawler
from w3lib.url import canonicalize_url

from scrapy_prefixwrap.bind.examples.example import Example
from scrapy_prefixwrap.crawl.config import Config
from scrapy_prefixwrap.crawl.items import ItemMaker, digest_of
from scrapy_prefixwrap.crawl.learner import response_of
from scrapy_prefixwrap.crawl.loop import in_thread, in_turns
from scrapy_prefixwrap.crawl.process import ProcessFailure
from scrapy_prefixwrap.crawl.scrapy_internals import send_item
from scrapy_prefixwrap.errors import LearningError
from scrapy_prefixwrap.follow.links import LinkOutcome
from scrapy_prefixwrap.follow.seen import SeenPage
from scrapy_prefixwrap.follow.spider import NO_ITEM
from scrapy_prefixwrap.page import Page
from scrapy_prefixwrap.table.competition import Candidate, Trial, companions, ranked, try_fields
from scrapy_prefixwrap.table.kept import KeptPages
from scrapy_prefixwrap.table.kinds import Kind, kinds_of
from scrapy_prefixwrap.table.rows import OTHER_KIND, KindPages, KindRows
from scrapy_prefixwrap.table.settling import Settler
from scrapy_prefixwrap.table.survey import Survey
from scrapy_prefixwrap.templates.dispatcher import Outcome
from scrapy_prefixwrap.templates.sampling import MAX_CONSIDERED
from scrapy_prefixwrap.templates.shape import ALIKE
from scrapy_prefixwrap.templates.urls import pattern_of
from scrapy_prefixwrap.templates.waiting import MIN_GROUP
from scrapy_prefixwrap.wrapper import Wrapper

APPENDED = "its row is in the file from an earlier part of the job"


@dataclass
class Written:
    """How the table came about."""

    kinds: list[Kind] = field(default_factory=list)
    """The kinds that gave rows."""
    others: list[Kind] = field(default_factory=list)
    candidates: list[Candidate] = field(default_factory=list)
    wrappers: dict[str, Wrapper] = field(default_factory=dict)
    """For each template that gave rows, the wrapper of its first."""
    pages: dict[str, list[str]] = field(default_factory=dict)
    """For each such template, the keys of its pages."""
    unread: dict[str, str] = field(default_factory=dict)
    from_teasers: set[str] = field(default_factory=set)
    """The fields that were read from teasers."""
    rows: Counter[str] = field(default_factory=Counter)
    """The digests of all rows, if they are those of a job that appends."""


class TableWriter:
    def __init__(
        self, crawler: Crawler, config: Config, kept: KeptPages, appended: Counter[str] | None
    ) -> None:
        self._appended = appended
        self._crawler = crawler
        self._config = config
        self._kept = kept
        self._has_trials = bool(config.fields) and not config.freeze
        self.settler = Settler(crawler, config)
        self._item_maker = ItemMaker(crawler, config, self.settler.reporter, is_table=True)
        self._skip = self.settler.reporter.skip
        self._templates: dict[Kind, set[str]] = {}
        self.written = Written()

    async def run_trial(self, pages: list[Page]) -> Trial:
        process, config = self.settler.process, self._config
        try:
            return await process.run(try_fields, pages, config.fields, config.preprocess)
        except ProcessFailure as error:
            return Trial(failure=str(error))
        except LearningError:
            return Trial()

    async def write(self, keeps_views: bool) -> None:
        """Send every row through the pipelines. With *keeps_views*, each page is an entity."""
        self._survey = survey = Survey(self._kept)
        await survey.judge(self._config.includes, keeps_views)
        own_pages = [x for x in survey.pages.values() if not x.original]
        excluded = [page for page in own_pages if page in survey.excluded]
        self._skip("left out by --include or --exclude", "pages/excluded", len(excluded))
        pages = [page for page in own_pages if page not in survey.excluded]
        wanted = [x for x in pages if self._config.include or x.outcome is not LinkOutcome.TOOL]
        self._skip(NO_ITEM[LinkOutcome.TOOL][1], "pages/tools", len(pages) - len(wanted))
        by_layout = self._config.is_choosy and self._has_trials
        kinds = await in_thread(kinds_of, wanted, survey, by_layout)
        examples = self.settler.examples
        for key in examples.index.missing:
            if stored := self._kept.page(key):
                examples.index.supply(key, stored.page())
        await examples.fetch()
        chosen = self.written.kinds = await self._choose(kinds, excluded)
        self.written.others = [x for x in kinds if x not in chosen and self._config.is_choosy]
        untaught = sum(len(kind.with_dependents(survey)) for kind in self.written.others)
        self._skip(*OTHER_KIND, untaught)
        await self.settler.open(survey, sum(len(kind.pages) for kind in chosen))
        self._claim_stored_templates(chosen)
        for kind in chosen:
            await self._settle(kind)
        for kind in chosen:
            self._reserve_others(kind)
            rows = KindRows(kind, await in_thread(KindPages.of, kind, survey), survey, self.settler)
            for candidate in self.written.candidates:
                if candidate.kind is kind:
                    self.written.from_teasers |= rows.read_teasers(candidate.listings)
            async for page, outcome in in_turns(rows):
                await self._send(page, outcome)
        self.settler.report_end()

    async def _choose(self, kinds: list[Kind], excluded: list[SeenPage]) -> list[Kind]:
        """Return the kinds that give rows. Without fields or examples, all do."""
        if not self._config.is_choosy:
            singles = [page for kind in kinds if len(kind.pages) == 1 for page in kind.pages]
            rest = [Kind.of(singles, self._survey)] if singles else []
            return [*(kind for kind in kinds if len(kind.pages) > 1), *rest]
        taught = {self._kind_of(example, kinds) for example in self.settler.examples.all}
        if self._has_trials:
            others = await in_thread(kinds_of, excluded, self._survey)
            self.written.candidates = await ranked(kinds, others, self._survey, self.run_trial)
        best = next(iter(self.written.candidates), None)
        chosen = [kind for kind in kinds if kind in taught]
        chosen = chosen or ([best.kind] if best and best.points else [])
        # One page teaches little, but a wrapper from an earlier crawl may read it.
        chosen = chosen or [x for x in kinds if self.settler.examples.covers(x.pages[0].key)][:1]
        tried = {each.kind for each in self.written.candidates}
        for kind in companions(chosen, kinds, self.written.candidates):
            if kind in tried and kind.shares_urls_with(chosen[0]) and kind.is_like(chosen[0]):
                chosen[0].absorb(kind)  # It is another layout.
            else:
                chosen[0].guests += kind.pages
            kinds.remove(kind)
        return chosen

    def _kind_of(self, example: Example, kinds: Sequence[Kind]) -> Kind | None:
        """Return the kind of an example's page, which need not be among the kept pages."""
        url, page = example.url, example.page if isinstance(example.page, Page) else None
        own = self._survey.page_at(canonicalize_url(url or ""))
        for kind in kinds:
            if own and self._survey.pages[own.original or own.key] in kind.pages:
                return kind
        alike = [x for x in kinds if not page or self._survey.likeness(x.pages[0], page) >= ALIKE]
        near = [kind for kind in alike or kinds if url and pattern_of(url) in kind.shapes]
        return next(iter(near or (alike if page else ())), None)

    def _claim_stored_templates(self, kinds: Sequence[Kind]) -> None:
        """Give a stored template to the only kind with its URL pattern, so that names stay."""
        for name, layouts in self.settler.registry.templates.items():
            owners = [kind for kind in kinds if layouts[0].profile.patterns[0] in kind.shapes]
            if len(owners) == 1:
                self._templates.setdefault(owners[0], set()).add(name)

    def _reserve_others(self, kind: Kind) -> None:
        """Keep the templates of other kinds from reading this kind's pages."""
        taken = set().union(*self._templates.values()) - self._templates.get(kind, set())
        self.settler.dispatcher.router.reserve(() if self._config.is_choosy else taken)

    async def _settle(self, kind: Kind) -> None:
        """Learn from a fair sample of the kind's pages, and then from all that it does not read."""
        self._reserve_others(kind)
        pages = [page.key for page in await in_thread(kind.learning_order, self._survey)]
        typical = len(await in_thread(kind.typical))
        sample = min(typical, MAX_CONSIDERED) if typical >= MIN_GROUP else MAX_CONSIDERED
        for keys in pages[:sample], pages[sample:]:
            self._templates.setdefault(kind, set()).update(await self.settler.settle(keys))

    async def _send(self, page: SeenPage, outcome: Outcome) -> None:
        if outcome.layout:
            self.written.wrappers.setdefault(outcome.layout.template, outcome.layout.wrapper)
            self.written.pages.setdefault(outcome.layout.template, []).append(page.key)
        if reason := outcome.values.get("_error"):
            self.written.unread[page.key] = reason
        response = response_of(self._survey.stored(page.key))
        outcome.values["url"] = response.url
        for item in self._item_maker.items(outcome, {}, response):
            if self._was_appended(item.content, outcome):
                self._skip(APPENDED, "items/appended_before")
            else:
                await send_item(self._crawler, item, response)

    def _was_appended(self, row: Mapping[str, Any], outcome: Outcome) -> bool:
        """Count a row. A record is known by its values, since more pages may change its URL."""
        if self._appended is None:
            return False
        wrapper, keys = outcome.layout and outcome.layout.wrapper, ["url", "_error"]
        has_records = wrapper and (wrapper.per_record or self._config.records)
        if wrapper and wrapper.listing and has_records and "_error" not in row:
            keys = sorted(wrapper.record_keys.values())
        name = digest_of([row[key] for key in keys if row.get(key) not in (None, [])]).hex()
        self.written.rows[name] += 1
        return self.written.rows[name] <= self._appended[name]
