"""Decide what a sample teaches: a new template, a new layout of one, or a wider layout."""

from __future__ import annotations

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

from scrapy_prefixwrap.crawl.config import Config
from scrapy_prefixwrap.crawl.process import LearningProcess, ProcessFailure
from scrapy_prefixwrap.crawl.registry import Registry
from scrapy_prefixwrap.crawl.reporter import Reporter
from scrapy_prefixwrap.errors import LearningError
from scrapy_prefixwrap.page import Page
from scrapy_prefixwrap.templates import asking, jobs
from scrapy_prefixwrap.templates.dispatcher import Dispatcher
from scrapy_prefixwrap.templates.example_index import (
    ExampleIndex,
    TemplateExamples,
    by_template,
    pages_of,
)
from scrapy_prefixwrap.templates.jobs import Draft, Shortfall
from scrapy_prefixwrap.templates.layout import Layout
from scrapy_prefixwrap.templates.predecessors import predecessors_of
from scrapy_prefixwrap.templates.sampling import PAGES_PER_WIDENING
from scrapy_prefixwrap.templates.urls import name_for
from scrapy_prefixwrap.templates.waiting import MIN_GROUP, Group, PendingPage

GROWTH = 3
"""A sample grows by widening to at most this many times its first limit."""
ALONE = "no other page was like it, and learning takes two"


@dataclass(frozen=True)
class GroupSample:
    """The pages of a group that are learned from. Other workers' pages may follow its own."""

    group: Group
    members: Sequence[PendingPage]
    pages: Sequence[Page]
    final: bool
    """Whether to make do with it, rich or not."""


@dataclass
class Trainer:
    """Each public method stores a version and releases the pages that waited, or raises."""

    config: Config
    dispatcher: Dispatcher
    registry: Registry
    example_index: ExampleIndex
    process: LearningProcess
    reporter: Reporter

    def __post_init__(self) -> None:
        self._shortfalls: WeakKeyDictionary[Group, Shortfall] = WeakKeyDictionary()

    @property
    def learns_from_one_page(self) -> bool:
        """Whether to try a lone page, which may be a listing. A large crawl has too many."""
        return self.dispatcher.arrived < self.config.sample_min

    async def learn(self, sample: GroupSample) -> None:
        """Learn from pages that no wrapper reads. If the sample is poor, they go on waiting."""
        group, templates = sample.group, self.registry.templates
        taken = {*templates, *self.config.templates}
        if examples := self.example_index.like(group.shape, templates):
            name = group.template or name_for((page.url for page in sample.pages), taken)
            for layout, positions in await self._teach(name, sample.pages, examples):
                members = [sample.members[k] for k in positions if k < len(sample.members)]
                self.dispatcher.release(group, members, layout)
            return
        is_framed = self.dispatcher.has_document_for(sample.pages[: MIN_GROUP - 1], group.template)
        near = (
            self.dispatcher.nearest(group)
            if len(sample.pages) < MIN_GROUP and not is_framed
            else None
        )
        if near and await self._widens_for(near, sample):
            return
        if (draft := await self._first_draft(sample, taken)) is None:
            self.dispatcher.give_up(group, ALONE)
            return
        if isinstance(draft, Shortfall):
            self._shortfalls[group] = draft
            group.wanted = min(2 * len(sample.pages), self.config.sample_max)
            message = "Waiting for more pages like %s: %s"
            self.reporter.log(logging.DEBUG, message, sample.pages[0].url, draft.lacks[0])
        elif is_framed and jobs.adds_nothing_to_documents(draft, len(sample.pages)):
            self.dispatcher.give_up(group, "its pages are documents of a known template")
        elif not await self._is_new_layout(draft, sample):
            if draft.template in templates:
                raise LearningError(f"the pages lack the fields of template {draft.template!r}")
            if len(templates) >= self.config.max_templates:
                raise LearningError(f"PREFIXWRAP_MAX_TEMPLATES is reached: {len(templates)}")
            if asked := self.config.fields:
                draft = await self.process.run(
                    asking.first_asked, draft, sample.pages, asked, self.config.preprocess
                )
            await self._adopt(draft.template, draft, sample)

    async def _first_draft(self, sample: GroupSample, taken: set[str]) -> Draft | Shortfall | None:
        """Learn from the sample alone. Return None if it is one page, and that is not enough."""
        is_alone = len(sample.pages) < 2
        if is_alone and not self.learns_from_one_page:
            return None
        group, preprocess = sample.group, self.config.preprocess
        arguments = group.template, preprocess, sample.final, self._shortfalls.get(group), taken
        try:
            return await self.process.run(jobs.learn_first, sample.pages, *arguments)
        except LearningError as error:
            if is_alone and not isinstance(error, ProcessFailure):
                return None
            raise

    async def improve(self, layout: Layout, sample: GroupSample) -> None:
        """Learn from pages that are like *layout*'s, but fit it only in part."""
        known = await self.registry.known(layout)
        alarms = layout.monitor.alarms if sample.group.layout else []
        room = min(GROWTH * self.config.sample_max - len(known.samples), PAGES_PER_WIDENING)
        draft = await self.process.run(jobs.improved, known, sample.pages, bool(alarms), room)
        if draft.cause == "widened":
            pages = [*known.samples, *sample.pages[:room]]
            added = replace(sample, members=sample.members[:room], pages=pages)
            await self._adopt(layout.template, draft, added, [layout])
            return
        if alarms:
            draft = replace(draft, cause="redesign")
        await self._adopt(layout.template, draft, sample, [layout] * draft.replaces)
        layout.monitor.dismiss()

    async def revise(self, layout: Layout, examples: TemplateExamples) -> None:
        """Teach a stored template anew, since its examples have changed."""
        known = await self.registry.known(layout)
        await self._teach(layout.template, known.samples, examples, known)
        self.example_index.revised(layout.template)

    async def ask_anew(self, layout: Layout) -> None:
        """Learn a stored layout anew, since other fields are asked for."""
        known, config = await self.registry.known(layout), self.config
        draft = await self.process.run(asking.asked_anew, known, config.fields, config.preprocess)
        await self._store(layout.template, draft, known.samples, [layout])

    async def _teach(
        self,
        name: str,
        pages: Sequence[Page],
        examples: TemplateExamples,
        known: jobs.LayoutData | None = None,
    ) -> list[tuple[Layout, list[int]]]:
        """Teach the template *name*, and a new one for examples that are about other pages.

        Return each new layout, with the positions of the pages that it was learned from.
        """
        taken = {name, *self.registry.templates, *self.config.templates}
        drafts: list[tuple[str, Draft, list[Page], list[int]]] = []
        asked, preprocess = self.config.fields, self.config.preprocess
        for digests, positions in await self.process.run(by_template, examples, pages, bool(asked)):
            some = {digest: examples[digest] for digest in digests}
            # The examples' pages join the stored sample, so that widening keeps their values.
            both = (*pages_of(some), *(pages[k] for k in positions))
            own = list({page.url or page.text: page for page in both}.values())
            template = name_for((page.url for page in own), taken) if drafts else name
            draft = await self.process.run(
                jobs.taught, own, template, preprocess, some, asked, known
            )
            taken.add(template)
            drafts.append((template, draft, own, positions))
        # All are stored together, or the first would meanwhile be given the others' pages.
        layouts = []
        for template, draft, own, positions in drafts:
            replaced = self.registry.templates.get(template, ()) if known else ()
            layouts.append((await self._store(template, draft, own, replaced), positions))
        return layouts

    async def _widens_for(self, layout: Layout, sample: GroupSample) -> bool:
        """Whether *layout* could be widened to read a few pages that did not fit it."""
        try:
            await self.improve(layout, sample)
        except LearningError as error:
            layout.refusals += 1
            self._rule_out(layout, error)
            return False
        return True

    async def _is_new_layout(self, own: Draft, sample: GroupSample) -> bool:
        """Store the pages as a new layout of a known template, and return whether they are one."""
        templates, reserved = self.registry.templates, self.dispatcher.router.reserved
        layouts = [x for name in templates if name not in reserved for x in templates[name]]
        for predecessor in predecessors_of(sample.group, own.profile, layouts):
            known = await self.registry.known(predecessor.layout)
            try:
                draft = await self.process.run(
                    jobs.successor, known, sample.pages, own.profile, predecessor.needed
                )
            except LearningError as error:
                self._rule_out(predecessor.layout, error)
                continue
            if predecessor.has_stopped:
                self.reporter.drifted(predecessor.layout, ())
            if predecessor.layout.pinned:
                raise LearningError(
                    f"template {predecessor.layout.template!r} has changed, but is pinned"
                )
            await self._adopt(
                predecessor.layout.template, replace(draft, cause=predecessor.cause), sample
            )
            return True
        return False

    def _rule_out(self, layout: Layout, error: LearningError) -> None:
        if isinstance(error, ProcessFailure):  # It proves nothing, so no new template may follow.
            raise error
        self.reporter.log(logging.DEBUG, "Not pages of template %r: %s", layout.template, error)

    async def _store(
        self, template: str, draft: Draft, pages: Sequence[Page], replaced: Sequence[Layout] = ()
    ) -> Layout:
        layout = await self.registry.add(template, draft, pages, replaced)
        self.reporter.learned(layout, draft, len(pages))
        return layout

    async def _adopt(
        self, template: str, draft: Draft, sample: GroupSample, replaced: Sequence[Layout] = ()
    ) -> None:
        layout = await self._store(template, draft, sample.pages, replaced)
        self.dispatcher.release(sample.group, sample.members, layout)
