"""The slow parts of healing, which a crawl runs in a subprocess."""

from __future__ import annotations

from collections.abc import Sequence

from scrapy_prefixwrap.errors import LearningError
from scrapy_prefixwrap.heal import examples
from scrapy_prefixwrap.heal.examples import ScrapedPage
from scrapy_prefixwrap.heal.plan import ItemPlan
from scrapy_prefixwrap.learning import relearn
from scrapy_prefixwrap.page import Page
from scrapy_prefixwrap.templates.jobs import Draft, LayoutData, checked_history, listed, moved
from scrapy_prefixwrap.templates.layout import Profile

MIN_FOUND = 0.6
"""The share of a spider's usual fields that other pages must have to be a redesign of its own.
Any page has a heading, and half of two fields would do."""


def taught(
    given: Sequence[ScrapedPage], template: str, itemless: Sequence[str], preprocess: bool
) -> Draft:
    wrapper = examples.taught(given, template, itemless, preprocess)
    pages = [scraped.page for scraped in given]
    keys = [
        column.key
        for item_type in ItemPlan.loads(wrapper.spider).types
        for column in item_type.taught
    ]
    profile = Profile.of(pages, checked_history(wrapper, pages))
    return Draft(
        "taught", wrapper.dumps(), profile, f"can heal {listed(keys)}", doubts=wrapper.notes
    )


def redesigned(known: LayoutData, pages: Sequence[Page]) -> Draft:
    wrapper = relearn(known.wrapper, known.samples, pages)
    types = ItemPlan.loads(wrapper.spider).types
    usual = [item_type.path(c) for item_type in types for c in item_type.taught if c.usual]
    found = [name for name in usual if name not in wrapper.lost]
    if len(found) < MIN_FOUND * len(usual):
        raise LearningError(f"the pages have only {len(found)} of the spider's {len(usual)} fields")
    return moved(known, wrapper, pages)
