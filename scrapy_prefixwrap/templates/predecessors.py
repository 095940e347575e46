"""Find the known templates of which unread pages may be a new layout.

The proof is that the template's fields can be found on the pages. How many must be found depends
on three signs: the pages have its URLs, they have its wording, and they came when it stopped.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from operator import itemgetter

from scrapy_prefixwrap.templates.layout import Layout, Profile
from scrapy_prefixwrap.templates.urls import is_flat
from scrapy_prefixwrap.templates.waiting import MIN_GROUP, Group

SAME_WORDING = 0.5
"""The share of their fixed words that two layouts of one template have in common."""
FEW_WORDS = 3
"""Pages with fewer fixed words than this say nothing for or against."""
MIN_SHARE_OF_TEXT = 0.25
"""A page with less than this share of a template's text is a block, error or maintenance page."""
MAX_OVERLAP = 0.2
"""The share of a group that may be out of order with a layout's pages, if one follows the other.
Responses overtake each other, and a cache may serve an old page long after a redesign."""
MAX_PREDECESSORS = 2
"""Templates that are tried for one group, for each try is a learning."""
MAX_TIED = 8
"""Signs that point at more templates alike point at none of them, so none is tried."""
NEEDED = {
    # (its URLs, its wording, it stopped): the share of its fields that must be found
    (True, True, True): 0.15,
    (True, True, False): 0.4,
    (True, False, True): 0.4,
    (False, True, True): 0.7,
}


@dataclass(frozen=True)
class Predecessor:
    layout: Layout
    needed: float
    """The share of its fields that must be found on the new pages."""
    has_stopped: bool

    @property
    def cause(self) -> str:
        return "redesign" if self.has_stopped else "layout"


def predecessors_of(group: Group, profile: Profile, layouts: Sequence[Layout]) -> list[Predecessor]:
    """Return the layouts that *group* may follow, one for each template, the likeliest first."""
    hosts, numbers = _hosts(profile), sorted(pending.number for pending in group.members)
    local = {layout for layout in layouts if hosts & _hosts(layout.profile)}
    users = _users_of_patterns(profile, local)
    near = {pending.near for pending in group.members}
    found, owners = [], _owners_of_words(profile, local)
    for layout in layouts:
        is_local = group.template is None and layout in local
        if not (is_local or group.template == layout.template) or is_thin(profile, layout.profile):
            continue
        stopped, before = _order(numbers, layout)
        wording = _wording(profile, layout, owners)
        if layout in near:
            wording = max(wording, SAME_WORDING)
        urls = set(profile.patterns).intersection(layout.profile.patterns)
        needed = NEEDED.get((bool(urls), wording >= SAME_WORDING, stopped or before))
        # A crawl goes through a site part by part, so one kind of page does stop for the next.
        # That proves little if the URLs are those of other kinds too.
        if needed and layout.last_page and all(is_flat(x) or len(users[x]) > 1 for x in urls):
            needed = None if layout.body else max(needed, NEEDED[False, True, True])
        stopped &= len(group.members) >= MIN_GROUP  # a few odd pages prove no redesign
        if group.template:
            found.append(((0.0, -wording), Predecessor(layout, 0, stopped)))
        elif needed and not is_thin(layout.profile, profile):
            found.append(((needed, -wording), Predecessor(layout, needed, stopped)))
    best: dict[str, tuple[tuple[float, float], Predecessor]] = {}
    for rank, predecessor in sorted(found, key=itemgetter(0)):
        best.setdefault(predecessor.layout.template, (rank, predecessor))
    ties = Counter(rank for rank, _ in best.values())
    return [each for rank, each in best.values() if ties[rank] <= MAX_TIED][:MAX_PREDECESSORS]


def is_thin(new: Profile, old: Profile) -> bool:
    return new.length < MIN_SHARE_OF_TEXT * old.length


def _order(numbers: Sequence[int], layout: Layout) -> tuple[bool, bool]:
    """Return whether these sorted arrivals came after the layout's pages, and whether before."""
    slack = int(MAX_OVERLAP * len(numbers))
    late = sum(number >= numbers[slack] for number in layout.latest_pages)
    allowed = min(slack, max(MAX_OVERLAP * len(layout.latest_pages), 1))
    return late <= allowed, numbers[-1 - slack] < layout.first_page


def _users_of_patterns(profile: Profile, layouts: Iterable[Layout]) -> dict[str, set[str]]:
    """Return the templates that have each of the pages' URL patterns, block pages aside."""
    users: dict[str, set[str]] = {pattern: set() for pattern in profile.patterns}
    for layout in layouts:
        for pattern in () if is_thin(layout.profile, profile) else layout.profile.patterns:
            users.get(pattern, set()).add(layout.template)
    return users


def _owners_of_words(profile: Profile, layouts: Iterable[Layout]) -> dict[str, set[str]]:
    """Return, for each of the pages' fixed words, the templates that have it too."""
    owners: dict[str, set[str]] = {word: set() for word in profile.words}
    for layout in layouts:
        for word in owners.keys() & layout.profile.words:
            owners[word].add(layout.template)
    return owners


def _wording(profile: Profile, layout: Layout, owners: Mapping[str, set[str]]) -> float:
    """Return the share of fixed words in common. Those that a third template has prove nothing."""
    new, old = set(profile.words), set(layout.profile.words)
    site = {word for word in new & old if len(owners[word]) > (layout.template in owners[word])}
    new, old = new - site, old - site
    most = max(len(new), len(old))
    return len(new & old) / most if most >= FEW_WORDS else SAME_WORDING


def _hosts(profile: Profile) -> set[str]:
    return {pattern.partition("/")[0] for pattern in profile.patterns}
