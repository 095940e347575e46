"""Whether pages that no wrapper reads are a known template in a new layout, or something else.

The proof is that the template's fields can be found on them. How many must be found depends on
three witnesses: the pages have its URLs, they have its wording, and they came when it stopped.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from scrapy_prefixwrap.templates.layout import Layout, Profile
from scrapy_prefixwrap.templates.urls import is_flat
from scrapy_prefixwrap.templates.waiting import MIN_GROUP, Group

SAME_WORDING = 0.5
"""The share of their fixed words that two layouts of one template have in common."""
FEW_WORDS = 3
"""Pages with fewer fixed words than this say nothing for or against."""
THIN = 0.25
"""A page with less than this share of a template's text is a block, error or maintenance page."""
SUCCEEDED = 0.8
"""The share of a group that must come after a layout's last page. Responses overtake each other."""
MAX_PREDECESSORS = 2
"""Templates that are tried for one group, for each try is a learning."""
NEEDED = {
    # (its URLs, its wording, it stopped): the share of fields that must be found
    (True, True, True): 0.15,
    (True, True, False): 0.4,
    (True, False, True): 0.4,
    (False, True, True): 0.7,
}


@dataclass(frozen=True)
class Predecessor:
    layout: Layout
    needed: float
    has_stopped: bool

    @property
    def cause(self) -> str:
        return "redesign" if self.has_stopped else "layout"


def predecessors_of(group: Group, profile: Profile, layouts: Sequence[Layout]) -> list[Predecessor]:
    """The layouts that *group* may be a new form of, one for each template, the likeliest first."""
    found = []
    for layout in layouts:
        is_local = group.template is None and _hosts(profile) & _hosts(layout.profile)
        if not (is_local or group.template == layout.template) or is_thin(profile, layout.profile):
            continue
        stopped, before = _order(group, layout)
        wording = _wording(profile, layout, layouts)
        if any(pending.near is layout for pending in group.members):
            wording = max(wording, SAME_WORDING)
        urls = set(profile.patterns).intersection(layout.profile.patterns)
        needed = NEEDED.get((bool(urls), wording >= SAME_WORDING, stopped or before))
        # A crawl goes through a site part by part, so one kind of page does stop for the next.
        if needed and layout.last_page and all(map(is_flat, urls)):
            needed = None if layout.body else max(needed, NEEDED[False, True, True])
        stopped &= len(group.members) >= MIN_GROUP  # a few odd pages prove no redesign
        if group.template:
            found.append((-wording, Predecessor(layout, 0, stopped)))
        elif needed and not is_thin(layout.profile, profile):
            found.append((-wording, Predecessor(layout, needed, stopped)))
    best: dict[str, Predecessor] = {}
    for _, predecessor in sorted(found, key=lambda pair: (pair[1].needed, pair[0])):
        best.setdefault(predecessor.layout.template, predecessor)
    return list(best.values())[:MAX_PREDECESSORS]


def is_thin(new: Profile, old: Profile) -> bool:
    return new.length < THIN * old.length


def _order(group: Group, layout: Layout) -> tuple[bool, bool]:
    """Whether the group came after the layout's pages, and whether before them."""
    numbers = [pending.number for pending in group.members]
    after = sum(number > layout.last_page for number in numbers)
    before = sum(number < layout.first_page for number in numbers)
    return after >= SUCCEEDED * len(numbers), before >= SUCCEEDED * len(numbers)


def _wording(profile: Profile, layout: Layout, layouts: Iterable[Layout]) -> float:
    """Words that a third template has too are the site's, and prove nothing."""
    new, old = set(profile.words), set(layout.profile.words)
    for other in layouts:
        if other.template != layout.template and _hosts(other.profile) & _hosts(profile):
            site = new.intersection(old, other.profile.words)
            new, old = new - site, old - site
    most = max(len(new), len(old))
    return len(new & old) / most if most >= FEW_WORDS else SAME_WORDING


def _hosts(profile: Profile) -> set[str]:
    return {pattern.partition("/")[0] for pattern in profile.patterns}
