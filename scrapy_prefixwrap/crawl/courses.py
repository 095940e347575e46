"""What is learned from a group of pages: a template, a layout of one, or more of a layout."""

from __future__ import annotations

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

from scrapy_prefixwrap.crawl.config import Config
from scrapy_prefixwrap.crawl.learner import Breakdown, Learner
from scrapy_prefixwrap.crawl.library import Library
from scrapy_prefixwrap.crawl.reporter import Reporter
from scrapy_prefixwrap.errors import LearningError
from scrapy_prefixwrap.page import Page
from scrapy_prefixwrap.templates import study
from scrapy_prefixwrap.templates.desk import Desk
from scrapy_prefixwrap.templates.kinship import kin_of
from scrapy_prefixwrap.templates.layout import Layout
from scrapy_prefixwrap.templates.lessons import Lesson, Lessons
from scrapy_prefixwrap.templates.sampling import WIDENING
from scrapy_prefixwrap.templates.study import Draft, Wanting
from scrapy_prefixwrap.templates.urls import name_for
from scrapy_prefixwrap.templates.waiting import STRAYS, Group, Ticket

GROWTH = 3
"""A sample grows by widening to at most this many times its first limit."""
ALONE = "no other page was like it, and learning takes two"


@dataclass(frozen=True)
class Sample:
    group: Group
    tickets: Sequence[Ticket]
    pages: Sequence[Page]
    final: bool
    """Whether to make do with it, rich or not."""


@dataclass
class Courses:
    """Each method stores a version and calls the pages that waited for it, or raises."""

    config: Config
    desk: Desk
    library: Library
    lessons: Lessons
    learner: Learner
    reporter: Reporter

    def __post_init__(self) -> None:
        self._wanting: WeakKeyDictionary[Group, Wanting] = WeakKeyDictionary()

    async def learn(self, sample: Sample) -> None:
        """From pages that no wrapper reads. If they are not rich yet, they go on waiting."""
        group, templates = sample.group, self.library.templates
        taken = {*templates, *self.config.templates}
        name = group.template or name_for((page.url for page in sample.pages), taken)
        if lesson := self.lessons.like(group.shape, templates):
            await self._adopt(name, await self._taught(name, sample.pages, lesson), sample)
            return
        is_framed = self.desk.has_document_for(sample.pages[: STRAYS - 1], group.template)
        near = self.desk.nearest(group) if len(sample.pages) < STRAYS and not is_framed else None
        if near and await self._absorbs(near, sample):
            return
        if len(sample.pages) < 2:
            self.desk.give_up(group, ALONE)
            return
        before = self._wanting.get(group)
        draft = await self.learner.run(
            study.first, sample.pages, name, self.config.preprocess, sample.final, before
        )
        if isinstance(draft, Wanting):
            self._wanting[group] = draft
            group.wanted = min(2 * len(sample.pages), self.config.sample_max)
            message = "Waiting for more pages like %s: %s"
            self.reporter.log(logging.DEBUG, message, sample.pages[0].url, draft.lacks[0])
        elif is_framed and study.adds_nothing_to_documents(draft, len(sample.pages)):
            self.desk.give_up(group, "its pages are documents of a known template")
        elif not await self._succeeds(draft, sample):
            if name in templates:
                raise LearningError(f"the pages lack the fields of template {name!r}")
            if len(templates) >= self.config.max_templates:
                raise LearningError(f"PREFIXWRAP_MAX_TEMPLATES is reached: {len(templates)}")
            if not group.template:
                name, draft = study.named(draft, sample.pages, taken)
            await self._adopt(name, draft, sample)

    async def mend(self, layout: Layout, sample: Sample) -> None:
        """From pages that are like *layout*'s, but fit it only in part."""
        known = await self.library.known(layout)
        alarms = layout.watch.alarms if sample.group.layout else []
        room = min(GROWTH * self.config.sample_max - len(known.samples), WIDENING)
        draft = await self.learner.run(study.mended, known, sample.pages, bool(alarms), room)
        if draft.cause == "widened":
            added = replace(sample, tickets=sample.tickets[:room], pages=sample.pages[:room])
            await self._adopt(layout.template, draft, added, [layout], known.samples)
            return
        if alarms:
            draft = replace(draft, cause="redesign")
        await self._adopt(layout.template, draft, sample, [layout] * draft.replaces)
        layout.watch.dismiss()

    async def revise(self, layout: Layout, lesson: Lesson) -> None:
        """Teach a stored template anew, since its examples have changed."""
        pages = (await self.library.known(layout)).samples
        draft = await self._taught(layout.template, pages, lesson)
        new = await self.library.add(
            layout.template, draft, pages, self.library.templates[layout.template]
        )
        self.reporter.learned(new, draft, len(pages))

    async def _taught(self, template: str, pages: Sequence[Page], lesson: Lesson) -> Draft:
        return await self.learner.run(study.taught, pages, template, self.config.preprocess, lesson)

    async def _absorbs(self, layout: Layout, sample: Sample) -> bool:
        """Whether *layout* could be widened to read a few pages that did not fit it."""
        try:
            await self.mend(layout, sample)
        except LearningError as error:
            layout.refusals += 1
            self._rule_out(layout, error)
            return False
        return True

    async def _succeeds(self, own: Draft, sample: Sample) -> bool:
        """Whether the pages turn out to be a new layout of a known template."""
        layouts = [layout for each in self.library.templates.values() for layout in each]
        for kin in kin_of(sample.group, own.profile, layouts):
            known = await self.library.known(kin.layout)
            try:
                draft = await self.learner.run(
                    study.successor, known, sample.pages, own.profile, kin.needed
                )
            except LearningError as error:
                self._rule_out(kin.layout, error)
                continue
            if kin.has_stopped:
                self.reporter.drifted(kin.layout, ())
            if kin.layout.pinned:
                raise LearningError(f"template {kin.layout.template!r} has changed, but is pinned")
            await self._adopt(kin.layout.template, replace(draft, cause=kin.cause), sample)
            return True
        return False

    def _rule_out(self, layout: Layout, error: LearningError) -> None:
        if isinstance(error, Breakdown):  # which must not found a second template for the same
            raise error
        self.reporter.log(logging.DEBUG, "Not pages of template %r: %s", layout.template, error)

    async def _adopt(
        self,
        template: str,
        draft: Draft,
        sample: Sample,
        replaced: Sequence[Layout] = (),
        earlier: Sequence[Page] = (),
    ) -> None:
        pages = [*earlier, *sample.pages]
        layout = await self.library.add(template, draft, pages, replaced)
        self.desk.call(sample.group, sample.tickets, layout)
        self.reporter.learned(layout, draft, len(pages))
