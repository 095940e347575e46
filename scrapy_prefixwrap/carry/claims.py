"""Give each name to the one candidate that the evidence singles out, or to none."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from operator import attrgetter

from scrapy_prefixwrap.carry.assemble import Path
from scrapy_prefixwrap.carry.candidates import Candidate, Offer, Region, Supply
from scrapy_prefixwrap.carry.evidence import (
    ENOUGH,
    MARGIN,
    is_lookalike,
    is_thin,
    likeness,
    neighbours,
    weigh,
)
from scrapy_prefixwrap.carry.portraits import Portrait
from scrapy_prefixwrap.schema.model import Entry, Field, Records

SAME = 0.7
"""Two columns that share this many of their values are one piece of data, read in two ways."""
LIFT = 2.0
"""Points below ENOUGH from which neighbours can still lift a candidate."""
TURNED = 2.0
"""Further points that it takes to believe that two fields alike have changed places."""
SHORT_LIST = 4
"""A list with fewer entries on average may have only one on every page of a sample."""
SOLE = 1.25
"""Points for being the only price, say, or the only prose that is on as many pages."""
CUT = 0.3
"""Points lost by a part of a text. Where a whole text does as well, it is the likelier."""
IN_RECORD = 1.0
"""Points for standing in a list of records whose other fields match."""
_POINTS = attrgetter("points")


@dataclass
class Claim:
    """What one entry would be read from."""

    points: float
    parts: dict[Path, list[Candidate]]
    regions: dict[Path, list[Region]] = field(default_factory=dict)

    @cached_property
    def columns(self) -> set[Portrait]:
        return {each.portrait for _, each in self.candidates()}

    def candidates(self) -> Iterator[tuple[Path, Candidate]]:
        return ((path, each) for path, candidates in self.parts.items() for each in candidates)


class Judge:
    def __init__(
        self, portraits: Mapping[Path, Portrait], supply: Supply, pairs: Mapping[int, int]
    ) -> None:
        self._portraits = portraits
        self._supply = supply
        self._pairs = pairs
        self._likeness = cache(likeness)
        self._most = cache(self._greatest)
        self._is_lookalike = cache(is_lookalike)
        self._shortlist = cache(supply.shortlist)
        self._points = cache(self._weigh)

    def _weigh(self, path: Path, candidate: Portrait) -> float:
        return sum(weigh(self._portraits[path], candidate, self._pairs).values())

    def settle(
        self,
        entries: Sequence[Entry],
        path: Path = (),
        region: Region | None = None,
        settled: Iterable[Claim] = (),
    ) -> dict[str, Claim]:
        """A claim for those *entries* that have a clear one, the surest first.

        What one has taken is no longer a rival for the others, and is their neighbour.
        """
        options = {e.name: self._options(e, (*path, e.name), region) for e in entries}
        many = {e.name for e in entries if isinstance(e, Records) or e.many}
        bonus = IN_RECORD * bool(region) * (len(entries) > 1)
        taken = [pair for claim in settled for pair in claim.candidates()]
        won: dict[str, Claim] = {}
        while True:
            count = len(won)
            # A record's fields bear each other out, even before any of them is sure.
            likely = {n: max(each, key=_POINTS) for n, each in options.items() if each and region}
            ranked = {
                name: self._ranked(each, taken, [c for n, c in likely.items() if n != name], bonus)
                for name, each in options.items()
            }
            ranked = {name: claims for name, claims in ranked.items() if claims}
            for name in sorted(ranked, key=lambda name: -ranked[name][0].points):
                free = [claim for claim in ranked[name] if not self._clashes(claim, taken)]
                others = [c for other, c in ranked.items() if other != name and other in options]
                if claim := self._clear(free, others, name in many, region):
                    won[name] = claim
                    taken += claim.candidates()
                    del options[name]
            if len(won) == count:
                return won

    def _options(self, entry: Entry, path: Path, region: Region | None) -> list[Claim]:
        if isinstance(entry, Field):
            return self._field_options(path, self._supply.candidates(region, entry.many))
        short = self._most(path, "count") < SHORT_LIST * (
            self._most(path[:-1], "count") if region else 1
        )
        claims_of = (
            (r, self.settle(entry.fields, path, r)) for r in self._supply.regions(region, short)
        )
        return [self._joined(entry, path, r, parts) for r, parts in claims_of if parts]

    def _field_options(self, path: Path, offered: Offer) -> list[Claim]:
        old = self._portraits[path]
        if not old.looks["measure"]:  # the old pages have no value to know it by
            return []
        columns = [column for column in self._shortlist(old) if column in offered]
        if old.is_list:  # the element around a list has all its text, and is no rival
            texts = {column.joined for column in columns if column.is_list}
            columns = [column for column in columns if column.is_list or column.joined not in texts]
        listed = (each for column in columns for each in offered[column])
        scores = {each: self._points(path, each.portrait) for each in listed}
        scores = {each: points - CUT * each.is_part for each, points in scores.items()}
        alike = [each for each in scores if self._is_lookalike(old, each.portrait)]
        if all(self._likeness(alike[0].portrait, each.portrait) >= SAME for each in alike):
            scores |= {each: scores[each] + SOLE for each in alike}
        good = {each: points for each, points in scores.items() if points >= ENOUGH - LIFT}
        own = [each for each in good if each.medium == old.medium]
        # A copy in a script or an attribute differs now and then: it is shortened, or escaped.
        for copy in (each for each in good if each.medium != old.medium):
            for original in own:
                close = scores[original] > scores[copy] - LIFT
                if close and self._is_same(copy.portrait, original.portrait):
                    good[copy] = min(good[copy], scores[original] - MARGIN)
        return [Claim(points, {path: [each]}) for each, points in good.items()]

    def _joined(self, entry: Records, path: Path, region: Region, won: dict[str, Claim]) -> Claim:
        """A list is as sure as its fields are on average. One that it lacks counts half."""
        shown = [each for each in entry.fields if not each.furniture] or entry.fields
        weights = {each.name: self._most((*path, each.name), "seen") for each in shown}
        points = sum(weights.get(name, 0) * claim.points for name, claim in won.items())
        total = sum(weight if name in won else weight / 2 for name, weight in weights.items())
        joined = Claim(points / (total or 1), {}, {path: [region]})
        for claim in won.values():
            joined.parts |= claim.parts
            joined.regions |= claim.regions
        return joined

    def _greatest(self, path: Path, measure: str) -> float:
        under = (p for name, p in self._portraits.items() if name[: len(path)] == path)
        return max((p.looks["measure"].get(measure, 0) for p in under), default=0)

    def _ranked(
        self,
        claims: list[Claim],
        taken: list[tuple[Path, Candidate]],
        likely: list[Claim],
        bonus: float,
    ) -> list[Claim]:
        around = [*taken, *(next(claim.candidates()) for claim in likely)]
        carried = [(self._portraits[path], each.portrait) for path, each in around]
        free = [claim for claim in claims if not self._clashes(claim, taken)]
        free.sort(key=lambda claim: -claim.points)

        def lifted(claim: Claim) -> Claim:
            path, candidate = next(claim.candidates())
            near = neighbours(self._portraits[path], candidate.portrait, carried)
            return replace(claim, points=claim.points + near + bonus)

        close = (c for c in free if c.points >= min(free[0].points - 2 * LIFT, free[0].points / 2))
        return sorted(map(lifted, close), key=lambda claim: -claim.points)

    def _clear(
        self, claims: list[Claim], others: list[list[Claim]], many: bool, region: Region | None
    ) -> Claim | None:
        """The best claim, with those that complete it, unless it has a rival or is disputed."""
        if not claims or claims[0].points < ENOUGH:
            return None
        best = claims[0]
        if self._is_disputed(best, others):
            return None
        for claim in claims[1:]:
            if self._completes(best, claim, many, region):
                # A string's second place has few values, and so few points. It fills the gaps.
                least = max(ENOUGH, best.points - LIFT if many else best.points / 2)
                if claim.points >= least and not self._is_disputed(claim, others):
                    best = _merged(best, claim)
            elif self._is_rival(best, claim, others):
                return None
        return best

    def _is_rival(self, best: Claim, claim: Claim, others: list[list[Claim]]) -> bool:
        if claim.points < ENOUGH - MARGIN or self._repeats(best, claim):
            return False
        path, candidate = next(best.candidates())
        is_weak = best.points < ENOUGH + LIFT and is_thin(self._portraits[path], candidate.portrait)
        is_close = claim.points > best.points - MARGIN * (1 + is_weak)
        return is_close or any(self._swaps(best, claim, other) for other in others)

    def _swaps(self, best: Claim, second: Claim, other: list[Claim]) -> bool:
        """Whether another entry could change places with this one at hardly any loss."""
        ours, theirs = (
            next((c for c in other if c.columns == claim.columns), None) for claim in (best, second)
        )
        if not (ours and theirs):
            return False
        (path, mine), (other_path, other_one) = next(best.candidates()), next(theirs.candidates())
        before = self._portraits[path].precedes(self._portraits[other_path])
        turned = before != mine.portrait.precedes(other_one.portrait)
        gain = best.points + theirs.points - second.points - ours.points
        return gain < MARGIN + TURNED * turned

    def _is_disputed(self, claim: Claim, others: list[list[Claim]]) -> bool:
        close = (other[0] for other in others if other[0].points > claim.points - MARGIN)
        return self._clashes(claim, [pair for other in close for pair in other.candidates()])

    def _clashes(self, claim: Claim, taken: list[tuple[Path, Candidate]]) -> bool:
        """Whether it would make one piece of data of two that were different."""
        return any(
            self._is_same(mine.portrait, theirs.portrait)
            and self._likeness(self._portraits[path], self._portraits[other])
            < (SAME if mine.portrait is theirs.portrait else SAME / 2)
            for path, mine in claim.candidates()
            for other, theirs in taken
        )

    def _is_same(self, one: Portrait, other: Portrait) -> bool:
        sizes = sorted(each.looks["measure"]["seen"] for each in (one, other))
        return sizes[0] >= SAME * sizes[1] and self._likeness(one, other) >= SAME

    def _repeats(self, best: Claim, claim: Claim) -> bool:
        return any(
            self._likeness(mine.portrait, theirs.portrait) >= SAME
            for _, mine in best.candidates()
            for _, theirs in claim.candidates()
        )

    def _completes(self, best: Claim, claim: Claim, many: bool, region: Region | None) -> bool:
        """Whether the new layout has in two places what the old one had in one."""
        if self._repeats(best, claim):
            return False
        if not many:
            depth = 1 + (region.depth if region else 0)
            had = {key[:depth] for _, each in best.candidates() for key in each.keys}
            if any(key[:depth] in had for _, each in claim.candidates() for key in each.keys):
                return False
        # Together they must come nearer to the old number of values.
        shared = [path for path in claim.parts if path in best.parts]
        wanted = sum(_rate(self._portraits[path]) for path in shared)
        had_rate, more = (
            sum(_rate(each.portrait) for path in shared for each in c.parts[path])
            for c in (best, claim)
        )
        return bool(shared) and had_rate * (had_rate + more) < wanted**2


def _rate(portrait: Portrait) -> float:
    """Values a page."""
    return portrait.looks["measure"]["count"] * portrait.looks["measure"]["coverage"]


def _merged(one: Claim, other: Claim) -> Claim:
    return Claim(
        one.points,
        {p: one.parts.get(p, []) + other.parts.get(p, []) for p in one.parts | other.parts},
        {p: one.regions.get(p, []) + other.regions.get(p, []) for p in one.regions | other.regions},
    )
