"""Let the kinds of page compete for the fields that were asked for."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Awaitable, Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from scrapy_prefixwrap.bind.by_name.evidence import confidence_of
from scrapy_prefixwrap.crawl.loop import in_thread
from scrapy_prefixwrap.errors import LearningError
from scrapy_prefixwrap.follow.scan import ScannedLink
from scrapy_prefixwrap.follow.seen import SeenPage
from scrapy_prefixwrap.learning import learn
from scrapy_prefixwrap.page import Page
from scrapy_prefixwrap.table.kinds import Kind
from scrapy_prefixwrap.table.survey import Survey
from scrapy_prefixwrap.text import letters_of
from scrapy_prefixwrap.wrapper import Style, Wrapper
from scrapy_prefixwrap.wrapper.fields import Asked

Record = Mapping[str, Any]

TRIAL_PAGES = 8
"""Pages that show which fields a kind has. Rare fields hardly ever decide between two kinds."""
MAX_TRIALS = 12
"""Kinds that are tried, the largest first. Each trial is a learning."""
SIZE_EXPONENT = 0.2
"""A kind with 32 times the entities wins with half of the fields. Nearly any page has a
title and a text, and nobody crawls a site for its three legal pages."""
RECORDS_PER_OWN_PAGE = 5
"""So many records count as one entity with a page of its own. Most sites list far more things, such
as posts and changes, than they are about."""
CONSTANT_WORTH = 0.25
"""A field with the same value on every page is more likely the site's than an entity's."""
LISTING_WORTH = 0.5
"""A page that is mostly teasers has many a field only because the pages behind those have it."""
MIN_SHARE_WITH_OWN_PAGE = 0.75
"""Records are teasers if this share of them each link to a different page of one kind. Quotations
that link to their authors do not, since an author has several."""
MIN_SURE_SCORE = 0.8
"""The score that a field needs to be taken from teasers. A teaser has few values and fewer labels,
so a name easily settles on the wrong one."""
NEARLY_AS_GOOD = 0.7
"""The share of the best kind's fields that a related kind needs to give rows beside it."""
COMPARED_LETTERS = 30
"""The start of a value that is looked for in a teaser."""


@dataclass(frozen=True)
class Trial:
    """What learning by name found on a few pages of one kind."""

    scores: Mapping[str, float] = field(default_factory=dict)
    """From 0 to 1 for each field: how sure it is, and how often it has a value."""
    listing: str = ""
    """The wrapper's file, if the fields are in the records of a list."""
    failure: str = ""
    """Why the learning process gave no answer, which says nothing about the pages."""

    @property
    def sure_scores(self) -> dict[str, float]:
        return {name: score for name, score in self.scores.items() if score >= MIN_SURE_SCORE}

    @property
    def total(self) -> float:
        return sum(self.scores.values())


def try_fields(pages: Sequence[Page], asked: tuple[Asked, ...], preprocess: bool) -> Trial:
    wrapper = learn(pages, fields=asked, preprocess=preprocess)
    rows = [row for page in pages for row in records_on(page, wrapper, Style())]
    scores = {}
    for entry in wrapper.row_fields:
        name, confidence = entry.name, confidence_of(entry)
        values = [json.dumps(row[name]) for row in rows if row.get(name) not in (None, [])]
        worth = CONSTANT_WORTH if len(set(values)) == 1 and len(values) == len(rows) else 1
        scores[name] = worth * confidence * (1 + len(values) / len(rows)) / 2 if values else 0
    return Trial(scores, wrapper.dumps() if wrapper.per_record else "")


def records_on(page: Page, wrapper: Wrapper, style: Style) -> list[Record]:
    """Return the rows that a wrapper of asked fields reads from a page."""
    item = wrapper.extract(page, style)
    return (item[wrapper.listing.name] or []) if wrapper.per_record and wrapper.listing else [item]


@dataclass(eq=False)
class Candidate:
    kind: Kind
    trial: Trial
    entities: float
    worth: float = 1
    listings: list[Candidate] = field(default_factory=list)
    """The kinds whose records are teasers of this kind's pages."""

    @property
    def scores(self) -> dict[str, float]:
        """The trial's scores, where a field that only the teasers have counts too."""
        scores = dict(self.trial.scores)
        for listing in self.listings:
            scores |= {k: v for k, v in listing.trial.sure_scores.items() if not scores.get(k)}
        return scores

    @property
    def has_every_field(self) -> bool:
        """Whether its own pages surely have all the fields."""
        is_own = self.worth == 1 and not self.trial.listing
        return is_own and len(self.trial.sure_scores) == len(self.trial.scores) > 0

    @property
    def points(self) -> float:
        return float(self.worth * sum(self.scores.values()) * self.entities**SIZE_EXPONENT)


async def ranked(
    kinds: Sequence[Kind],
    excluded: Sequence[Kind],
    survey: Survey,
    run_trial: Callable[[list[Page]], Awaitable[Trial]],
) -> list[Candidate]:
    """Return the kinds that may give the rows, the best first. A listing of teasers may not.

    The *excluded* kinds only count as such listings.
    """
    candidates: dict[Kind, Candidate] = {}
    teased: dict[Candidate, Kind] = {}
    pages_of = {x: await in_thread(x.learning_order, survey) for x in (*kinds, *excluded)}
    for kind in sorted(pages_of, key=lambda x: (x in excluded, -len(pages_of[x])))[:MAX_TRIALS]:
        first = next(iter(candidates.values()), None)
        if first and first.has_every_field and not first.kind.may_include(kind):
            continue  # A smaller kind cannot do better.
        sample = {
            page: survey.with_teasers(page.key).page() for page in pages_of[kind][:TRIAL_PAGES]
        }
        trial = await run_trial(list(sample.values()))
        if trial.failure and not candidates:
            raise LearningError(f"the {kind} could not be compared: {trial.failure}")
        candidates[kind] = candidate = Candidate(kind, trial, len(kind.pages))
        targets = {target for page in sample for target in survey.teased_by(page)}
        if trial.listing:
            wrapper = Wrapper.loads(trial.listing)
            records = {page: records_on(text, wrapper, Style()) for page, text in sample.items()}
            per_page = sum(map(len, records.values())) / len(sample)
            candidate.entities = max(per_page / RECORDS_PER_OWN_PAGE, 1) * len(pages_of[kind])
            linked = [x for x in kinds if x is not kind and not targets.isdisjoint(x.pages)]
            if own := _kind_of_own_pages(records, linked, survey):
                teased[candidate] = own
        elif kind.is_listing or _repeat(list(sample), targets.difference(kind.pages), survey):
            candidate.worth = LISTING_WORTH
    own_pages = {page for x in candidates.values() if not x.trial.listing for page in x.kind.pages}
    for kind in (kind for kind, each in candidates.items() if each.trial.listing):
        # Such as a member's posts, which are in their topics.
        if _repeat(pages_of[kind][:TRIAL_PAGES], own_pages, survey):
            candidates[kind].worth = LISTING_WORTH
    for listing, own in teased.items():
        candidates.setdefault(own, Candidate(own, Trial(), len(own.pages))).listings.append(listing)
    rest = (each for each in candidates.values() if each not in teased and each.kind in kinds)
    return sorted(rest, key=lambda each: -each.points)


def _repeat(pages: Sequence[SeenPage], others: Collection[SeenPage], survey: Survey) -> bool:
    return 2 * sum(survey.is_listing_of(page, others) for page in pages) > len(pages)


def _kind_of_own_pages(
    records: Mapping[SeenPage, Sequence[Record]], kinds: Sequence[Kind], survey: Survey
) -> Kind | None:
    """Return the kind whose pages the records are teasers of, if there is one."""
    distinct = {json.dumps(record) for each in records.values() for record in each}
    links: Counter[Kind] = Counter()
    for kind in kinds:
        if len(kind.pages) > 1:
            places = kind.usual_places
            pairs = (with_links(each, survey.links_on(x, places)) for x, each in records.items())
            links[kind] = len({link.key for each in pairs for _, link in each})
    least = MIN_SHARE_WITH_OWN_PAGE * len(distinct)
    return next((kind for kind, count in links.most_common(1) if count >= least), None)


def with_links(
    records: Sequence[Record], links: Sequence[ScannedLink]
) -> Iterator[tuple[int, ScannedLink]]:
    """Pair each record's position with the first free link whose card has most of its values."""
    cards = [(link, letters_of(" ".join(link.card or [link.text]))) for link in links]
    for number, record in enumerate(records):
        values = [letters_of(x)[:COMPARED_LETTERS] for x in record.values() if isinstance(x, str)]
        shown = [sum(value in card for value in values) for _, card in cards]
        if 2 * max(shown, default=0) >= max(len(values), 1):
            link = cards[shown.index(max(shown))][0]
            cards = [each for each in cards if each[0].key != link.key]
            yield number, link


def companions(
    chosen: Sequence[Kind], kinds: Sequence[Kind], ranking: Sequence[Candidate]
) -> list[Kind]:
    """Return the kinds that are the *chosen* ones elsewhere, such as another type of product.

    A kind that had no trial is given the benefit of the doubt, since each of its rows is checked.
    """
    tried = {each.kind: each for each in ranking}
    best = next((tried[kind] for kind in chosen if kind in tried), None)
    least = NEARLY_AS_GOOD * best.trial.total if best else 0

    def is_companion(kind: Kind) -> bool:
        rival = tried.get(kind)
        lists = bool(rival and rival.trial.listing)
        if best and best.trial.listing:
            if kind.clusters <= best.kind.clusters:  # The same records may be listed under any URL.
                return lists or not rival or len(kind.pages) == 1
            if not (lists and kind.shares_urls_with(best.kind)):
                return False
        if rival and (rival.worth < 1 or rival.trial.total < least):
            return False
        return any(each.may_include(kind) for each in chosen)

    return [kind for kind in kinds if kind not in chosen and is_companion(kind)]
