"""Put the links of each page into groups, and choose the link to follow next."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Container, Iterator, Mapping, Sequence
from itertools import islice
from pathlib import PurePosixPath
from urllib.parse import urlsplit

from scrapy_prefixwrap.follow.groups import (
    DOWNLOAD_FORMAT,
    MAX_FILTER_TEXTS,
    PATIENCE,
    LinkGroup,
    WaitingLink,
)
from scrapy_prefixwrap.follow.links import LinkOutcome
from scrapy_prefixwrap.follow.memory import DiskDict, without_rare
from scrapy_prefixwrap.follow.scan import RECORDS, ScannedLink
from scrapy_prefixwrap.follow.urls import link_pattern, new_parameters, path_of, without_query_keys

MAX_TABS = 4
"""A parameter to which a page gives so few values makes tabs, such as open and closed. Each of its
values is then a parameter of its own."""
MAX_REQUESTS_IN_VAIN = 40
"""Requests in a row without an entity after which only the promising groups are still tried. An
application has hundreds of tools, and a few tries of each would far outlast its entities."""
ENTITIES_PER_EXTRA_TRY = 10
"""A larger site is searched for longer, and a site with fewer entities than this is never left."""
PROMISING = 0.45
"""The least prior of a list of teasers or a link to a next page."""
EXPLORE_INTERVAL = 20
"""One request in so many goes to the group that has been tried least, even if it is passed over."""
MIN_PAGES_WITH_LABEL = 3
"""Pages that must have a link text in one place, each with a new URL, before it is a label.
They must also be most of the pages that have new links there, or it is only a common title."""
MAX_LABELS = 5000
"""Link texts that are counted. Beyond it the rare ones, which are no labels, are forgotten."""
MINOR_WORTH = 0.25
"""The worth of a page that has little of its own, where that of a new entity is 1."""
START_SCORE = 2
"""The score of the start URLs, which no other group can reach."""
MAX_STORED = 2000
"""Groups that are kept for the next crawl, the most tried first."""

FRUITFUL = LinkOutcome.ENTITY, LinkOutcome.LISTING, LinkOutcome.SUPPLEMENT
"""The outcomes of pages whose links are promising."""

_THE_REST = re.compile(
    r"\b(closed|resolved|solved|archived?|past|expired|sold|completed|finished|geschlossen|erledigt"
    r"|archiv|fermée?s?|cerrad[oa]s?|fechad[oa]s?|chius[oie]|gesloten|zamknięte|закрыт\w+)\b|已关闭",
    re.IGNORECASE,
)
_GAINS = {
    LinkOutcome.ENTITY: 1,
    LinkOutcome.LISTING: 0.4,
    LinkOutcome.SUPPLEMENT: MINOR_WORTH,
    LinkOutcome.NAME: MINOR_WORTH,
}
_IN_VAIN = {
    LinkOutcome.SUPPLEMENT: LinkOutcome.VARIANT,
    LinkOutcome.LISTING: LinkOutcome.NOTHING,
    LinkOutcome.NAME: LinkOutcome.NOTHING,
}
# A view proves more than a dull page does, a download more still, and a server's error nothing.
_MISSES = {
    **dict.fromkeys([LinkOutcome.VIEW, LinkOutcome.TOOL, LinkOutcome.UNWANTED], 2),
    **dict.fromkeys([LinkOutcome.VARIANT, LinkOutcome.FILE], 3),
    LinkOutcome.ERROR: 0,
}


class Frontier:
    """Holds the links back from Scrapy's scheduler, where a priority can no longer change.

    A link goes by its *key*, the normal form of its URL. It may be in several groups, and is passed
    over only if all of them are. A page that gives something new is credited to the pages through
    which it was found, so a listing pays and an empty calendar does not, whatever they look like.
    """

    def __init__(self, earlier: Mapping[str, float]) -> None:
        self.links: DiskDict[WaitingLink] = DiskDict()
        self.groups: dict[str, LinkGroup] = {}
        self.asked = 0
        self.unasked: dict[str, None] = {}
        self._entities = 0
        self._drought = 0
        self._earlier = earlier
        self._open: dict[LinkGroup, None] = {}
        self._places: Counter[str] = Counter()
        self._labels: Counter[tuple[str, str]] = Counter()

    def add_first(self, key: str, url: str, source: str | None = None) -> None:
        """Add a link that is never passed over. Such links are followed first, and in order."""
        self._join(self._group("start", START_SCORE, is_forced=True), key, url, source)

    def add(self, source: str | None, anchors: list[ScannedLink], is_fruitful: bool) -> None:
        """Add the links of one page."""
        lists_on = bool(source and self._lists_further_entities(source, anchors))
        page, base = self.links[source] if source else WaitingLink(""), source or ""
        is_variant = page.outcome in (LinkOutcome.VARIANT, LinkOutcome.VIEW) and "?" in base
        tabs = _tabs(anchors, base)
        is_plain_listing = "?" not in base and page.outcome is not LinkOutcome.VIEW
        new = [anchor for anchor in anchors if anchor.key not in self.links]
        self._places.update({anchor.place for anchor in new})
        self._labels.update({(anchor.place, _label(anchor)) for anchor in new if anchor.text})
        self._labels = without_rare(self._labels, MAX_LABELS)
        for anchor in anchors:
            if (link := self.links.get(anchor.key)) and link.is_asked:
                continue
            name, is_next = self._name(anchor, base), page.is_followed_by(base, anchor)
            stays = path_of(anchor.key) == path_of(base)
            is_known_kind = name in self.groups and self.groups[name].has_entities
            if is_variant and stays and not (is_known_kind or anchor.is_asked_for):
                continue  # To sort, filter or page through what was known gives no more than that.
            widens = is_plain_listing and stays and _shows_the_rest(anchor)
            goes_on = (is_next and lists_on) or (
                page.outcome in FRUITFUL and page.names_next(anchor)
            )
            forced = anchor.is_asked_for or goes_on or widens
            # The pager of a listing that still pays must not suffer for those that do not.
            name += " (next)" * is_next + " (run dry)" * (is_next and not is_fruitful)
            prior = _prior(anchor, is_next or widens) * (
                1 if is_fruitful or widens else MINOR_WORTH
            )
            group = self._group(name + " (asked for)" * forced, prior, forced, page.depth)
            if not group.tries:
                group.score = group.prior = self._earlier.get(group.name, max(prior, group.prior))
            joined = self._join(group, anchor.key, anchor.url, source)
            joined.note(anchor, base, page)
            if link is None:
                joined.parameters = self._parameters(anchor.key, base, tabs)

    def _parameters(self, key: str, source: str, tabs: Container[str]) -> tuple[LinkGroup, ...]:
        pairs = new_parameters(key, source).items()
        names = [f"?{name}={value}" if name in tabs else f"?{name}" for name, value in pairs]
        names += filter(DOWNLOAD_FORMAT.fullmatch, [PurePosixPath(urlsplit(key).path).suffix])
        return tuple(self._group(name, 0, is_forced=False) for name in names)

    def _lists_further_entities(self, key: str, anchors: list[ScannedLink]) -> bool:
        """Return whether a page lists other entities than the page before it, known ones or not.

        An archive may begin with what the home page has shown, and have the rest on later pages.
        But no pager lists more entities than there are, unless it shows them at random.
        """
        listed = {each.key for each in self._entity_links(anchors)}
        page = self.links[key]
        checksum, before = self.links[page.previous].relisted if page.previous else (0, 0)
        page.relisted = hash(frozenset(listed)), before + len(listed)
        known = sum(len(group.waiting) for group in self._open if group.has_entities)
        is_new = len(listed) >= RECORDS and page.relisted[0] != checksum
        return is_new and before <= 2 * (self._entities + known)

    def _entity_links(self, anchors: Sequence[ScannedLink]) -> Iterator[ScannedLink]:
        for anchor in anchors:
            if anchor.is_listed and (link := self.links.get(anchor.key)) and link.leads_to_entity:
                yield anchor

    def _name(self, anchor: ScannedLink, source: str) -> str:
        """Name a link's group. A label, such as "Edit", is part of the name."""
        pattern, label = link_pattern(anchor.key, source), _label(anchor)
        if len(anchor.card) > MAX_FILTER_TEXTS:
            # Two listings that are built alike may list different things, each in its own folder.
            folder = PurePosixPath(urlsplit(anchor.key).path).parent
            is_listing = folder == PurePosixPath(urlsplit(source).path)
            pattern = f"{folder.name}/{pattern}" if is_listing else pattern
        pages = self._labels[anchor.place, label]
        if pages < MIN_PAGES_WITH_LABEL or 2 * pages <= self._places[anchor.place]:
            return f"{pattern} in {anchor.place}"
        return f"{re.sub(r'^/[^/?]+', '/*', pattern)} in {anchor.place} {label!r}"

    def _group(self, name: str, prior: float, is_forced: bool, depth: int = 0) -> LinkGroup:
        if name not in self.groups:
            self.groups[name] = LinkGroup(name, prior, is_forced, depth=depth, score=prior)
        return self.groups[name]

    def _join(self, group: LinkGroup, key: str, url: str, source: str | None) -> WaitingLink:
        depth = self.links[source].depth + 1 if source else 0
        link = self.links.setdefault(key, WaitingLink(url, source, depth=depth))
        if not link.is_asked and group not in link.groups:
            self.unasked[key] = None
            link.groups.append(group)
            group.waiting.append(key)
            self._open[group] = None
        return link

    def best(self) -> LinkGroup | None:
        """Return the group to take the next link from, or None if all the rest is passed over."""
        for group in list(self._open):
            while group.waiting and self.links[group.waiting[0]].is_done:
                group.waiting.popleft()
            if not group.waiting:
                del self._open[group]
        active = (group for group in self._open if not self._is_left(group))
        best = max(active, key=lambda group: group.score, default=None)
        if best and self.asked % EXPLORE_INTERVAL == EXPLORE_INTERVAL - 1:
            return min(self._open, key=lambda group: (group.tries, -group.score))
        return best

    def _is_left(self, group: LinkGroup) -> bool:
        """Return whether a group is passed over, for its own results or for the whole crawl's."""
        extra = self._entities // ENTITIES_PER_EXTRA_TRY
        is_dry = extra > 0 and self._drought >= MAX_REQUESTS_IN_VAIN + extra
        is_promising = group.prior >= PROMISING or group.score >= PROMISING
        is_kept = group.is_forced or is_promising or group.paid >= RECORDS or not group.depth
        return group.is_passed_over or (is_dry and not is_kept)

    def take(self, group: LinkGroup, under_way: Container[str]) -> str | None:
        """Return the key of a link of the group that `best` gave, or None if it has to wait.

        Of a page and its views, the plain URL is to give the item, so it must be answered first.
        """
        plainer = [each for each in without_query_keys(group.waiting[0]) if each in self.links]
        if any(each in under_way for each in plainer):
            return None
        key = next(each for each in (*plainer, group.waiting[0]) if not self.links[each].is_asked)
        link = self.links[key]
        self.rule_out(key, link.url)
        link.is_wanted = any(each.is_forced or each.has_entities for each in link.groups)
        self.asked += 1
        for each in link.groups:
            each.tries += 1
            each.recent.append(key)
            self._rescore(each)
        return key

    def rule_out(self, key: str, url: str, source: str | None = None) -> None:
        """Note that a page has come, as by a redirect, so that no link to it is followed."""
        depth = self.links[source].depth if source else 0
        self.links.setdefault(key, WaitingLink(url, source, depth=depth)).is_asked = True
        self.unasked.pop(key, None)

    def record(self, key: str, outcome: LinkOutcome, anchors: Sequence[ScannedLink] = ()) -> None:
        """Note what the request for a link brought, and which links its page has."""
        link = self.links[key]
        is_named = outcome is LinkOutcome.NAME and link.is_record
        if "?" in key and outcome in _IN_VAIN and not (link.previous or is_named):
            # Whatever else a filtered listing says, only its entities count.
            places = {each.place for each in self._entity_links(anchors)}
            if places and all(each.key in self.links for each in anchors if each.place in places):
                outcome = _IN_VAIN[outcome]
        link = self.links[key]  # So many links may have been looked up that it has left the memory.
        link.outcome = outcome
        link.cards.clear()
        self._entities += outcome is LinkOutcome.ENTITY
        if outcome is LinkOutcome.ENTITY and (link.is_record or link.is_wanted):
            self._drought = 0
        elif not (is_named or outcome is LinkOutcome.ERROR):
            self._drought += 1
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
        self._pay(link, gain=added, is_first=True)
        while link.source:
            link = self.links[link.source]
            was_credited = link.led_to > 0
            self._pay(link, led_to=added, is_first=not (was_credited or link.gain))
            if was_credited:
                break

    def _pay(self, link: WaitingLink, is_first: bool, gain: float = 0, led_to: float = 0) -> None:
        before, amount = link.worth, gain + led_to
        link.gain, link.led_to = link.gain + gain, link.led_to + led_to
        for group in link.groups:
            group.worth += link.worth - before
        for group in link.tallies:
            group.paid += amount * is_first
            group.misses *= 1 - amount
            self._rescore(group)

    def _rescore(self, group: LinkGroup) -> None:
        # A request under way counts as a miss, so that an untried group is not flooded.
        worths = [group.prior, *(self.links[key].worth for key in group.recent)]
        group.score = START_SCORE if group.prior == START_SCORE else sum(worths) / len(worths)

    def listing_before(self, key: str) -> str | None:
        """Return the URL of a listing that has paid, if the link is the one to its next page."""
        previous = self.links[key].previous
        return self.links[previous].url if previous and self.links[previous].led_to >= 1 else None

    def learned(self) -> dict[str, float]:
        """Return each group's mean worth, for the next crawl to start from."""
        tried = sorted((x for x in self.groups.values() if x.tries), key=lambda x: -x.tries)
        latest = {group.name: round(group.worth / group.tries, 3) for group in tried}
        return dict(islice((latest | dict(self._earlier) | latest).items(), MAX_STORED))

    def passed_over(self) -> dict[LinkGroup, list[str]]:
        """Return the URLs that are left, each under the group or parameter that shows why."""
        left: dict[LinkGroup, list[str]] = {}
        for link in map(self.links.__getitem__, self.unasked):
            if link.is_hopeless or all(map(self._is_left, link.groups)):
                tallies = link.parameters if link.is_hopeless else link.tallies
                left.setdefault(max(tallies, key=lambda each: each.misses), []).append(link.url)
        return dict(sorted(left.items(), key=lambda pair: -len(pair[1])))


def _tabs(anchors: Sequence[ScannedLink], source: str) -> set[str]:
    """Return the parameters to which a page's links give only a few values."""
    pairs = {
        pair for x in anchors if "?" in x.key for pair in new_parameters(x.key, source).items()
    }
    return {
        name for name, values in Counter(name for name, _ in pairs).items() if values <= MAX_TABS
    }


def _shows_the_rest(anchor: ScannedLink) -> bool:
    """Return whether a link is a filter for what a listing hides, such as its closed issues."""
    query = anchor.key.partition("?")[2]
    return bool(query and _THE_REST.search(f"{anchor.text} {query}"))


def _label(anchor: ScannedLink) -> str:
    return re.sub(r"\d+", "N", anchor.text)


def _prior(anchor: ScannedLink, is_pager: bool) -> float:
    """Guess the worth of a new group from the page alone. It orders, and excludes nothing."""
    has_query = "?" in anchor.url
    if anchor.is_listed and anchor.card[1:] and not is_pager:
        return 0.5 if has_query or anchor.nofollow else 0.75
    if is_pager:
        return 0.6
    if anchor.nofollow:
        return 0.05
    return (0.4 if anchor.is_listed else 0.3) - 0.05 * has_query
