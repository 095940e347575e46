"""The rows of one kind of page: one for each entity, with its further pages and its teaser."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import takewhile
from statistics import median, mode
from typing import Any, NamedTuple
from urllib.parse import urljoin

from scrapy_prefixwrap.follow.frontier import FRUITFUL
from scrapy_prefixwrap.follow.links import LinkOutcome
from scrapy_prefixwrap.follow.seen import SeenPage
from scrapy_prefixwrap.follow.spider import NO_ITEM
from scrapy_prefixwrap.table.competition import Candidate, Record, records_on, with_links
from scrapy_prefixwrap.table.kinds import MANY_SHAPES, Kind
from scrapy_prefixwrap.table.settling import Settler
from scrapy_prefixwrap.table.survey import Survey, natural_order
from scrapy_prefixwrap.templates.asking import MIN_FOUND, found_in, gives_items
from scrapy_prefixwrap.templates.dispatcher import Outcome
from scrapy_prefixwrap.templates.drift import filled_in
from scrapy_prefixwrap.templates.urls import pattern_of
from scrapy_prefixwrap.templates.waiting import MIN_GROUP
from scrapy_prefixwrap.text import digest
from scrapy_prefixwrap.wrapper import Style, Wrapper

PAGES_COMPARED = 15
"""Typical pages whose rows show how many values a row of their kind has."""
OTHER_KIND = "of another kind than the rows", "pages/untaught"

_VIEW = NO_ITEM[LinkOutcome.VIEW][1], "pages/views"
_FURTHER = "a further page, whose lists continue those of its first page", "pages/further"
_UNLIKE = "the page is built unlike the others of its kind"


class KindPages(NamedTuple):
    in_order: list[SeenPage]
    typical: list[SeenPage]
    unsure: set[SeenPage]
    """The pages that give a row only if they turn out to have the kind's values."""

    @classmethod
    def of(cls, kind: Kind, survey: Survey) -> KindPages:
        typical, has_any_url = kind.typical(), len(kind.shapes) >= MANY_SHAPES
        sure = {x for x in typical if has_any_url or kind.shapes[pattern_of(x.key)] > 1}
        # A home page may be built like the articles.
        sure -= {survey.page_at(urljoin(kind.pages[0].key, "/"))}
        pages = sorted([*kind.pages, *kind.guests], key=natural_order)
        return cls(pages, typical[:PAGES_COMPARED], {x for x in pages if x not in sure})


class KindRows:
    """Reads a kind's pages with the settled wrappers."""

    def __init__(self, kind: Kind, pages: KindPages, survey: Survey, settler: Settler) -> None:
        self._kind, self._survey, self._config = kind, survey, settler.config
        self._settler, self._skip = settler, settler.reporter.skip
        self._pages = pages
        sample = [settler.read(page.key) for page in pages.typical]
        self._layout = mode([each.layout for each in sample if each.layout] or [None])
        self._wrappers = [each.layout.wrapper for each in sample if each.layout]
        self._usual_values = median(map(_count_values, sample))
        self._has_records = self._config.records or any(x.per_record for x in self._wrappers)
        # A site's one catalogue is no entity, so its pages are not put together.
        is_catalogue = len(kind.pages) < MIN_GROUP and not self._config.is_choosy
        self._joins_pages = not (self._has_records or is_catalogue)
        self._teaser_values: dict[str, dict[SeenPage, Any]] = {}

    def __iter__(self) -> Iterator[tuple[SeenPage, Outcome]]:
        """Yield what the pages give, in the order of their URLs. Filtered listings come last."""
        filtered: list[SeenPage] = []
        for page in self._pages.in_order:
            further = self._survey.further_pages.get(page, [])
            for other in set(self._survey.dependents.get(page, ())).difference(further):
                if self._has_records or (not self._joins_pages and other.outcome in FRUITFUL):
                    filtered.append(other)
                else:
                    self._skip(*_VIEW)
            if (outcome := self._checked(page)) is None:
                self._skip(*OTHER_KIND, 1 + len(further))
            elif self._joins_pages:
                self._skip(*_FURTHER, len(further))
                yield page, self._whole(page, outcome, further)
            else:
                yield page, outcome
                for each in (x for x in further if x not in self._survey.excluded):
                    yield each, self._checked(each) or Outcome.unread(each.key, None, _UNLIKE)
        for page in sorted(filtered, key=natural_order):
            if page not in self._survey.excluded and (outcome := self._checked(page)):
                yield page, outcome
            else:
                self._skip(*_VIEW)

    def read_teasers(self, listings: Sequence[Candidate]) -> set[str]:
        """Take the fields that the own pages lack from their teasers, and return their names."""
        lacking = {name for each in self._wrappers for name in each.field_names}
        lacking.difference_update(*map(found_in, self._wrappers))
        found: dict[str, dict[SeenPage, Any]] = defaultdict(dict)
        on_own_page: Counter[str] = Counter()
        for listing in listings:
            names = lacking.intersection(listing.trial.sure_scores)
            for own, plain, styled in self._teasers(listing) if names else ():
                for name in (
                    x for x in names if plain[x] not in (None, []) and own not in found[x]
                ):
                    found[name][own] = styled[name]
                    on_own_page[name] += digest(str(plain[name])) in self._survey.texts_of(own)
        # The own pages have more labels, so a value that they show as well is theirs to name.
        for name, values in found.items():
            if 2 * on_own_page[name] < len(values) and 2 * len(values) > len(self._kind.pages):
                self._teaser_values[name] = values
        return set(self._teaser_values)

    def _teasers(self, listing: Candidate) -> Iterator[tuple[SeenPage, Record, Record]]:
        """Yield each record of a listing with its own page: as it is shown, and in the style."""
        wrapper, survey = Wrapper.loads(listing.trial.listing), self._survey
        for page in listing.kind.with_dependents(survey):
            text = survey.with_teasers(page.key).page()
            plain, styled = (records_on(text, wrapper, x) for x in (Style(), self._config.style))
            for number, link in with_links(plain, survey.links_on(page, self._kind.usual_places)):
                if own := survey.page_at(link.key):
                    yield own, plain[number], styled[number]

    def _read(self, page: SeenPage) -> Outcome:
        """Read a page. If it is unlike every template, the kind's own may still fit it."""
        outcome = self._settler.read(page.key)
        if self._layout and (outcome.layout is None or not self._is_wanted(outcome)):
            second = self._settler.read(page.key, self._layout)
            return second if self._has_values(second) else outcome
        return outcome

    def _is_wanted(self, outcome: Outcome) -> bool:
        if not self._config.is_choosy:
            return True
        return bool(outcome.layout and gives_items(outcome.layout.wrapper, self._wrappers))

    def _has_values(self, outcome: Outcome) -> bool:
        return _count_values(outcome) > MIN_FOUND * self._usual_values

    def _checked(self, page: SeenPage) -> Outcome | None:
        """Return a page's outcome, or None if the page only looked like one of the kind.

        A page with the kind's URL shape and teaser always gives a row, if only one with an error.
        """
        outcome = self._read(page)
        if not self._config.is_choosy:
            return outcome
        if page in self._pages.unsure or page.original:
            return outcome if self._is_wanted(outcome) and self._has_values(outcome) else None
        if self._is_wanted(outcome):
            return outcome
        return Outcome.unread(page.key, None, outcome.values.get("_error", _UNLIKE))

    def _whole(self, page: SeenPage, first: Outcome, further: Sequence[SeenPage]) -> Outcome:
        if "_error" in first.values:
            return first
        items, warnings = [], list(first.values.get("_warnings", ()))
        for item in (self._read(each).values for each in further):
            if "_error" in item or item["_template"] != first.values["_template"]:
                warnings.append(f"its lists are short, for {item['url']} could not be read")
            else:
                items.append(item)
        if page in self._survey.cut_short:
            warnings.append("its lists are short, for its next page was not fetched")
        row = joined_row(first.values, items)
        row |= {
            name: values[page] for name, values in self._teaser_values.items() if page in values
        }
        return replace(first, values=row | ({"_warnings": warnings} if warnings else {}))


def joined_row(first: Mapping[str, Any], further: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    """Return the first page's item, with its lists continued by those of the further pages.

    What every page repeats comes once, be it a whole list of tags or a topic's opening post.

    >>> joined_row({"tags": [1], "posts": [2, 3]}, [{"tags": [1], "posts": [2, 4]}])
    {'tags': [1], 'posts': [2, 3, 4]}
    >>> joined_row({"by": ["Ann"], "said": ["Hi"]}, [{"by": ["Ann"], "said": ["Bye"]}])
    {'by': ['Ann', 'Ann'], 'said': ['Hi', 'Bye']}
    """
    row, earlier = dict(first), []
    for item in further:
        lists = {k: v for k, v in item.items() if v and isinstance(v, list) and k in first}
        lists.pop("_warnings", None)
        if lists in earlier:  # Some pagers serve their last page for any higher number.
            continue
        earlier.append(lists)
        repeated = {name: _common_start(first[name] or [], lists[name]) for name in lists}
        # Plain lists of equal lengths may be the columns of one list, and must stay in step.
        sizes = {
            k: (len(first[k] or []), len(v)) for k, v in lists.items() if not isinstance(v[0], dict)
        }
        for name, entries in lists.items():
            peers = [other for other in sizes if sizes[other] == sizes.get(name)] or [name]
            row[name] = [*(row[name] or []), *entries[min(repeated[x] for x in peers) :]]
    return row


def _common_start(one: list[Any], other: list[Any]) -> int:
    pairs = zip(one, other, strict=False)
    return len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))


def _count_values(outcome: Outcome) -> int:
    return sum("." not in name for name in filled_in(outcome.values))
