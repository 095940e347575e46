"""The links that wait, in groups, and what each group has been worth so far."""

from __future__ import annotations

import re
from collections import Counter, deque
from collections.abc import Callable, Container, Mapping
from dataclasses import dataclass, field
from enum import Enum
from itertools import islice

from scrapy_prefixwrap.follow.scan import RECORDS, ScannedLink
from scrapy_prefixwrap.follow.urls import is_next, link_pattern, new_keys, without_query_keys

RECENT = 6
"""Requests that a group is scored by. A pager that paid at first runs dry later."""
PATIENCE = 8
"""Misses in a row after which a group is passed over. Each entity that it gave adds one."""
KEY_PATIENCE = 24
"""The same for a query key, over all groups that change it. Sort orders and filters come in more
combinations than can be tried, so a group that changes only such keys needs no try of its own."""
PROMISING = 0.3
"""A group with this prior, such as a pager or a list on a page with news, is tried in any case."""
EXPLORE = 20
"""One request in so many goes to the group that has been tried least, even if it is passed over."""
LABEL = 3
"""Pages that must have a link text in one place, each with a new URL, before it is a label.
They must also be most of the pages that have new links there, or it is only a common title."""
MINOR = 0.25
"""The worth of a page that has little of its own, where that of a new entity is 1."""
FIRST = 2
"""The score of the start URLs, which no other group can reach."""
MAX_STORED = 2000
"""Groups that are kept for the next crawl, the most tried first."""
MAX_LISTING = 0.8
"""The worth of the best listing. The entities that are known already come first."""


class LinkOutcome(Enum):
    """What a request brought. The values are the words of the closing table."""

    ENTITY = "new content"
    LISTING = "new records or links"
    SUPPLEMENT = "more about a known page"
    NAME = "a new heading"
    NOTHING = "nothing new"
    VIEW = "other views of known pages"
    TOOL = "forms and tools marked noindex"
    UNWANTED = "pages that give no item"
    REFUSED = "no page"
    ERROR = "errors"


_GAINS = {
    LinkOutcome.ENTITY: 1,
    LinkOutcome.LISTING: 0.4,
    LinkOutcome.SUPPLEMENT: MINOR,
    LinkOutcome.NAME: MINOR,
}
# A view proves more than a dull page does, and a server's error proves nothing.
_MISSES = {LinkOutcome.VIEW: 2, LinkOutcome.TOOL: 2, LinkOutcome.ERROR: 0}


@dataclass(eq=False, slots=True)
class Link:
    url: str
    source: str | None
    """The key of the page that it was first found on."""
    depth: int
    groups: list[LinkGroup] = field(default_factory=list)
    is_pager: bool = False
    """Whether its markup says that it leads to a further page of the same thing."""
    may_be_next: bool = False
    """Whether its markup or its URL suggests that."""
    is_record: bool = False
    """Whether it is one of a list on a page that had something new."""
    has_teaser: bool = False
    is_asked: bool = False
    gain: float = 0
    """The worth of its own page."""
    led_to: float = 0
    """The worth of the pages that were first found on its page."""

    @property
    def tallies(self) -> set[LinkGroup]:
        """The groups and query keys that its result counts for."""
        return {each for group in self.groups for each in (group, *group.query_keys)}

    @property
    def worth(self) -> float:
        return max(self.gain, MAX_LISTING * self.led_to / (self.led_to + 1))


@dataclass(eq=False)
class LinkGroup:
    """Links that have the same place in a template and the same URL pattern."""

    name: str
    prior: float
    """What its links are expected to be worth before any is tried."""
    is_forced: bool = False
    query_keys: list[LinkGroup] = field(default_factory=list)
    """For each key that its links change, the results of all links that change it."""
    waiting: deque[str] = field(default_factory=deque)
    recent: deque[str] = field(default_factory=lambda: deque(maxlen=RECENT))
    outcomes: Counter[LinkOutcome] = field(default_factory=Counter)
    tries: int = 0
    paid: float = 0
    misses: float = 0
    """Since it last gave an entity. A page of minor worth takes back that share of them."""
    score: float = 0

    @property
    def is_passed_over(self) -> bool:
        if self.is_forced or self.misses >= PATIENCE + self.paid:
            return not self.is_forced
        is_doubtful = bool(self.query_keys) and self.prior < PROMISING and not self.paid
        return is_doubtful and all(key.misses >= KEY_PATIENCE + key.paid for key in self.query_keys)


class Frontier:
    """Holds the links back from Scrapy's scheduler, where a priority can no longer change.

    A link goes by its *key*, the normal form of its URL. It may be in several groups, and is passed
    over only if all of them are. A page that gives something new is credited to the pages through
    which it was found, so a listing pays and an empty calendar does not, whatever they look like.
    """

    def __init__(self, earlier: Mapping[str, float]) -> None:
        self.links: dict[str, Link] = {}
        self.groups: dict[str, LinkGroup] = {}
        self.asked = 0
        self._earlier = earlier
        self._open: dict[LinkGroup, None] = {}
        self._places: Counter[str] = Counter()
        self._labels: Counter[tuple[str, str]] = Counter()

    def add_first(self, key: str, url: str, source: str | None = None) -> None:
        """Add a link that is never passed over. Such links are followed first, and in order."""
        self._join(self._group("start", FIRST, is_forced=True), key, url, source)

    def add(
        self,
        source: str | None,
        anchors: list[tuple[str, ScannedLink]],
        is_fruitful: bool,
        is_forced: Callable[[str], bool],
    ) -> None:
        """Add the links of one page, with their keys."""
        new = [anchor for key, anchor in anchors if key not in self.links]
        self._places.update({anchor.place for anchor in new})
        self._labels.update({(anchor.place, _label(anchor)) for anchor in new if anchor.text})
        named: dict[tuple[str, bool], dict[str, ScannedLink]] = {}
        for key, anchor in anchors:
            name = self._name(key, anchor, source or "")
            named.setdefault((name, is_forced(anchor.url)), {})[key] = anchor
        for (name, forced), members in named.items():
            is_list, first = len(members) >= RECORDS, next(iter(members.values()))
            nexts = {key for key, each in members.items() if _is_next(key, each, source)}
            # The pager of a listing that still pays must not suffer for those that do not.
            name += " (run dry)" * (bool(nexts) and not is_fruitful) + " (asked for)" * forced
            prior = _prior(first, is_list, bool(nexts)) * (1 if is_fruitful else MINOR)
            group = self._group(name, self._earlier.get(name, prior), forced)
            if not group.tries:
                group.score = group.prior = self._earlier.get(name, max(prior, group.prior))
                keys = new_keys(next(iter(members)), source or "")
                group.query_keys = [self._group(f"?{each}", 0, False) for each in keys]
            for key, anchor in members.items():
                link = self._join(group, key, anchor.url, source)
                link.is_pager |= anchor.is_pager or anchor.text.isdigit()
                link.may_be_next |= link.is_pager or key in nexts
                link.has_teaser |= anchor.has_teaser
                link.is_record |= is_list and is_fruitful and not anchor.nofollow

    def _name(self, key: str, anchor: ScannedLink, source: str) -> str:
        """Name a link's group. A label, such as "Edit", is part of the name."""
        pattern, label = link_pattern(key, source), _label(anchor)
        pages = self._labels[anchor.place, label]
        if pages < LABEL or 2 * pages <= self._places[anchor.place]:
            return f"{pattern} in {anchor.place}"
        return f"{re.sub(r'^/[^/?]+', '/*', pattern)} in {anchor.place} {label!r}"

    def _group(self, name: str, prior: float, is_forced: bool) -> LinkGroup:
        if name not in self.groups:
            self.groups[name] = LinkGroup(name, prior, is_forced, score=prior)
        return self.groups[name]

    def _join(self, group: LinkGroup, key: str, url: str, source: str | None) -> Link:
        if key not in self.links:
            self.links[key] = Link(url, source, self.links[source].depth + 1 if source else 0)
        link = self.links[key]
        if not link.is_asked and group not in link.groups:
            link.groups.append(group)
            group.waiting.append(key)
            self._open[group] = None
        return link

    def best(self) -> LinkGroup | None:
        """Return the group to take the next link from, or None if all the rest is passed over."""
        for group in list(self._open):
            while group.waiting and self.links[group.waiting[0]].is_asked:
                group.waiting.popleft()
            if not group.waiting:
                del self._open[group]
        active = (group for group in self._open if not group.is_passed_over)
        best = max(active, key=lambda group: group.score, default=None)
        if best and self.asked % EXPLORE == EXPLORE - 1:
            return min(self._open, key=lambda group: (group.tries, -group.score))
        return best

    def take(self, group: LinkGroup, under_way: Container[str]) -> str | None:
        """Return the key of a link of the group that `best` gave, or None if it has to wait.

        Of a page and its views, the plain URL is to give the item, so it must be answered first.
        """
        plainer = [each for each in without_query_keys(group.waiting[0]) if each in self.links]
        if any(each in under_way for each in plainer):
            return None
        key = next(each for each in (*plainer, group.waiting[0]) if not self.links[each].is_asked)
        link = self.links[key]
        link.is_asked = True
        self.asked += 1
        for each in link.groups:
            each.tries += 1
            each.recent.append(key)
            self._rescore(each)
        return key

    def rule_out(self, key: str, url: str, source: str | None = None) -> None:
        """Note that a page has come, as by a redirect, so that no link to it is followed."""
        depth = self.links[source].depth if source else 0
        self.links.setdefault(key, Link(url, source, depth)).is_asked = True

    def record(self, key: str, outcome: LinkOutcome) -> None:
        """Note what the request for a link brought."""
        link = self.links[key]
        for group in link.tallies:
            group.outcomes[outcome] += 1
            group.misses += _MISSES.get(outcome, outcome not in _GAINS)
            if outcome not in _GAINS and not group.is_forced:
                # Neighbours are alike, so the next try is taken from further on.
                group.waiting.rotate(-(len(group.waiting) // PATIENCE))
        self.credit(key, _GAINS.get(outcome, 0))

    def credit(self, key: str, gain: float) -> None:
        """Raise the worth of a link's page to *gain*, and credit the pages that led to it."""
        link = self.links[key]
        added = gain - link.gain
        if added <= 0:
            return
        link.gain = gain
        self._pay(link, added, is_first=True)
        while link.source:
            link = self.links[link.source]
            was_credited = link.led_to > 0
            link.led_to += added
            self._pay(link, added, is_first=not (was_credited or link.gain))
            if was_credited:
                break

    def _pay(self, link: Link, amount: float, is_first: bool) -> None:
        for group in link.tallies:
            group.paid += amount * is_first
            group.misses *= 1 - amount
            self._rescore(group)

    def _rescore(self, group: LinkGroup) -> None:
        # A request under way counts as a miss, so that an untried group is not flooded.
        worths = [group.prior, *(self.links[key].worth for key in group.recent)]
        group.score = FIRST if group.prior == FIRST else sum(worths) / len(worths)

    def learned(self) -> dict[str, float]:
        """Return each group's mean worth, for the next crawl to start from."""
        totals: dict[LinkGroup, float] = dict.fromkeys(self.groups.values(), 0)
        for link in self.links.values():
            for group in link.groups:
                totals[group] += link.worth
        tried = sorted((group for group in totals if group.tries), key=lambda group: -group.tries)
        latest = {group.name: round(totals[group] / group.tries, 3) for group in tried}
        return dict(islice((latest | dict(self._earlier) | latest).items(), MAX_STORED))

    def passed_over(self) -> Counter[LinkGroup]:
        """Count the links that are left because of their groups, each under the first of those."""
        left = (link for link in self.links.values() if not link.is_asked)
        return Counter(x.groups[0] for x in left if all(g.is_passed_over for g in x.groups))


def _label(anchor: ScannedLink) -> str:
    return re.sub(r"\d+", "N", anchor.text)


def _is_next(key: str, anchor: ScannedLink, source: str | None) -> bool:
    return anchor.is_pager or is_next(key, source or "")


def _prior(anchor: ScannedLink, is_list: bool, is_pager: bool) -> float:
    """Guess the worth of a new group from the page alone. It orders, and excludes nothing."""
    has_query = "?" in anchor.url
    if is_list and anchor.has_teaser and not anchor.nofollow:
        return 0.5 if has_query else 0.75
    if is_pager:
        return 0.6 / (1 + anchor.nofollow)
    if anchor.nofollow:
        return 0.05
    return (0.4 if is_list else 0.3) - 0.1 * has_query
