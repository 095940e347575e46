"""The islands that could give one field, best first.

A typed value may stand in many places. No place is settled on beforehand: anchors are proposed
from several, and judged by which of the wanted values they lead to.
"""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import NamedTuple

from .contexts import Risk
from .document import Document
from .extraction import Mark, marks, within
from .lessons import Budget, Lesson
from .model import Anchor, Island, Region, Spelling
from .tokens import Place, key

#: Kinds of surroundings that anchors are proposed from, and places of each kind.
MAX_SETTINGS, SEEDS_PER_SETTING = 6, 3
#: Alternatives on one side. More than this is a list of the examples, not a rule.
MAX_ALTERNATIVES = 6
#: Starts and ends tried for a region, and left anchors tried within each.
MAX_EDGES, LEFTS_PER_REGION = 4, 12
#: Proposals that are run over all documents, and how many of them may agree on the examples.
MAX_FINALISTS, MAX_ALIKE = 36, 8

#: A lesson's index and a position in its document.
Hit = tuple[int, int]


class Fit(NamedTuple):
    """What anchors match besides the wanted values."""

    #: Matches that are unlike the wanted ones, or outside their list.
    strangers: int
    #: Matches that are alike, but that the example passed over between two wanted ones.
    skipped: int
    #: Matches that continue the list.
    peers: int


class Proposal(NamedTuple):
    left: tuple[Anchor, ...]
    region: Region | None
    hits: tuple[Hit, ...]
    risk: Risk


@dataclass(frozen=True)
class Candidate:
    """An island with its marks in every document, the labelled ones first."""

    island: Island
    marks: list[list[Mark]]
    fit: Fit
    #: Documents in which it finds nothing, an unclosed value, or several values for one.
    failures: int
    risk: Risk


class FieldSearch:
    """Proposes, judges and ranks the islands for one field."""

    def __init__(
        self,
        name: str,
        lessons: Sequence[Lesson],
        documents: Sequence[Document],
        many: bool,
        budget: Budget,
    ) -> None:
        self.name = name
        self._lessons, self._documents, self._many, self._budget = lessons, documents, many, budget
        self._wanted = Counter(
            {
                (n, value): count
                for n, lesson in enumerate(lessons)
                for value, count in lesson.values(name).items()
            }
        )
        self._several = any(lesson.values(name).total() > 1 for lesson in lessons)
        self._settings: dict[Hit, Hashable] = {}
        # Where a left anchor may end, and the wanted value that then follows; the longest wins.
        self._entries: dict[Hit, tuple[str, Place]] = {}
        for n, value in sorted(self._wanted, key=lambda wanted: len(wanted[1])):
            tokens, contexts = lessons[n].tokens, lessons[n].contexts
            budget.spend(len(lessons[n].places[value]))
            for place in lessons[n].places[value]:
                for edge in contexts.edges(place.first, -1):
                    self._entries[n, tokens.all[edge + 1].start] = value, place

    def candidates(self) -> list[Candidate]:
        seeds = self._seeds()
        risks: dict[Anchor, Risk] = {}
        for n, place in seeds:
            risks = self._lessons[n].contexts.lefts(place) | risks
        singles = [
            Proposal((anchor,), None, self._hits(anchor), risks[anchor])
            for anchor in sorted(risks, key=risks.__getitem__)
        ]
        proposals = list(self._covers(singles))
        if not self._many or not any(self._is_exact(self._fit(p.hits)) for p in proposals):
            proposals += self._in_regions(singles, proposals)
        proposals.sort(key=lambda p: self._rank(self._fit(p.hits), len(p.left), p.risk))
        found = list(islice(filter(None, map(self._close, _varied(proposals))), MAX_FINALISTS))
        return sorted(found, key=self.rank)

    def rank(self, candidate: Candidate) -> tuple[object, ...]:
        island = candidate.island
        anchors = len(island.left) + len(island.right)
        strangers, *rest = self._rank(candidate.fit, anchors, candidate.risk)
        return (strangers, candidate.failures, *rest)

    def _rank(self, fit: Fit, anchors: int, risk: Risk) -> tuple[object, ...]:
        return fit.strangers, anchors, not self._is_exact(fit), fit.skipped, -fit.peers, risk

    def _is_exact(self, fit: Fit) -> bool:
        """Whether just the wanted values match, and these are more than a list's one sample."""
        return not any(fit) and (self._several or not self._many)

    def _seeds(self) -> list[tuple[int, Place]]:
        """Places from the kinds of surroundings that hold the most wanted values."""
        groups: dict[Hashable, dict[tuple[int, str], Place]] = defaultdict(dict)
        for n, value in self._wanted:
            lesson = self._lessons[n]
            for place in lesson.places[value]:
                setting = self._setting((n, lesson.tokens.span(place)[0]))
                after = lesson.tokens.all[lesson.contexts.edges(place.last, 1)[-1]]
                groups[setting, after.kind == "tag"].setdefault((n, value), place)
        seeds, seen = [], Counter[tuple[int, str]]()
        for _ in range(min(MAX_SETTINGS, len(groups))):
            # Values that no chosen setting holds come first: they need an alternative anchor.
            best = max(groups, key=lambda g: (len(groups[g].keys() - seen), len(groups[g])))
            group = groups.pop(best)
            seen.update(group.keys())
            places = [(n, place) for (n, _), place in group.items()]
            seeds += [*places[:-1][: SEEDS_PER_SETTING - 1], places[-1]]
        return seeds

    def _setting(self, hit: Hit) -> Hashable:
        """What the values of one field share, at whatever depth of a thread they stand."""
        if hit not in self._settings:
            lesson = self._lessons[hit[0]]
            index = lesson.tokens.at(hit[1])
            path = lesson.tokens.all[index].path
            names = frozenset(element.name for element in path)
            self._settings[hit] = names, path and path[-1][:2], lesson.contexts.label(index)
        return self._settings[hit]

    def _hits(self, anchor: Anchor) -> tuple[Hit, ...]:
        hits = tuple(
            dict.fromkeys(
                (n, end)
                for n, lesson in enumerate(self._lessons)
                for _, end in lesson.document.find(anchor)
                if end < len(lesson.document.text)
            )
        )
        self._budget.spend(len(hits))
        return hits

    def _covered(self, hits: Iterable[Hit]) -> Counter[tuple[int, str]]:
        places = {(hit[0], *self._entries[hit]) for hit in hits if hit in self._entries}
        return Counter((n, value) for n, value, _ in places) & self._wanted

    def _fit(self, hits: Sequence[Hit]) -> Fit:
        self._budget.spend(len(hits))
        due, own, extras = self._wanted.copy(), defaultdict(list), []
        for hit in hits:
            wanted = (hit[0], self._entries[hit][0]) if hit in self._entries else None
            if wanted and due[wanted]:
                due[wanted] -= 1
                own[hit[0]].append(hit)
            elif self._many or not wanted:
                extras.append(hit)
        settings = {self._setting(hit) for found in own.values() for hit in found}
        strangers = skipped = peers = 0
        for hit in extras:
            found = own[hit[0]]
            if not self._many or self._setting(hit) not in settings or self._is_apart(hit, found):
                strangers += 1
            elif found and found[0] < hit < found[-1]:
                skipped += 1
            else:
                peers += 1
        return Fit(strangers, skipped, peers)

    def _is_apart(self, hit: Hit, own: list[Hit]) -> bool:
        """Whether *hit* is outside the element that holds the list of its document."""
        lesson = self._lessons[hit[0]]
        if not lesson.wanted:
            return True
        if len(own) < 2:
            return False
        tokens = lesson.tokens
        first, last, path = (tokens.all[tokens.at(at)].path for _, at in (own[0], own[-1], hit))
        shared = [a for a, b in zip(first, last, strict=False) if a == b]
        # In a thread, the first value's element holds the others but is only one of the list.
        return len(first) == len(last) and bool(shared) and shared[-1] not in path

    def _covers(self, singles: Sequence[Proposal]) -> Iterator[Proposal]:
        """Anchors that lead to every wanted value, and sets of those that lead to some."""
        partial: dict[tuple[Hit, ...], Proposal] = {}
        for single in singles:
            covered = self._covered(single.hits)
            if covered == self._wanted:
                yield single
            elif covered:
                partial.setdefault(single.hits, single)
        strangers = {hits: self._fit(hits).strangers for hits in partial}
        for tolerance in (0, self._wanted.total()):
            parts = [part for hits, part in partial.items() if strangers[hits] <= tolerance]
            if union := self._union(parts):
                yield union
                return

    def _union(self, parts: list[Proposal]) -> Proposal | None:
        """A greedy cover of the wanted values, less the anchors that later ones made needless."""

        def gain(some: Iterable[Proposal]) -> int:
            hits = [hit for part in some for hit in part.hits]
            self._budget.spend(len(hits))
            return self._covered(hits).total()

        chosen: list[Proposal] = []
        while gain(chosen) < self._wanted.total():
            best = max(parts, key=lambda part: gain([*chosen, part]), default=None)
            if not best or len(chosen) == MAX_ALTERNATIVES or gain([*chosen, best]) == gain(chosen):
                return None
            chosen.append(best)
        for part in chosen[:]:
            if gain(other for other in chosen if other is not part) == self._wanted.total():
                chosen.remove(part)
        hits = tuple(sorted({hit for part in chosen for hit in part.hits}))
        left = tuple(part.left[0] for part in chosen)
        return Proposal(left, chosen[0].region, hits, max(part.risk for part in chosen))

    def _in_regions(self, singles: list[Proposal], covers: list[Proposal]) -> Iterator[Proposal]:
        """The plainest anchors again, confined to regions around the wanted values."""
        plainest = sorted(singles, key=lambda single: (single.risk.doubtful, len("".join(single.left[0]))))
        best = sorted(covers, key=lambda p: self._fit(p.hits).strangers)[:2]
        lefts = [*islice(_varied([*best, *plainest], 1), LEFTS_PER_REGION)]
        regions: dict[Region, Risk] = {}
        for cover in best:
            regions |= self._regions(cover)
        for region, risk in regions.items():
            yield from self._covers([self._confine(left, region, risk) for left in lefts])

    def _confine(self, proposal: Proposal, region: Region, risk: Risk) -> Proposal:
        self._budget.spend(len(proposal.hits))
        hits = tuple(
            (n, at)
            for n, lesson in enumerate(self._lessons)
            for at in within([at for m, at in proposal.hits if m == n], region, lesson.document)
        )
        both = Risk(proposal.risk.doubtful or risk.doubtful, proposal.risk.size + risk.size)
        return Proposal(proposal.left, region, hits, both)

    def _regions(self, cover: Proposal) -> Iterator[tuple[Region, Risk]]:
        """From landmarks that stand once in a document to the first ends past all its values."""
        n = max(range(len(self._lessons)), key=lambda n: self._lessons[n].values(self.name).total())
        lesson = self._lessons[n]
        by_value = defaultdict(list)
        for hit in cover.hits:
            if hit[0] == n and hit in self._entries:
                by_value[self._entries[hit][0]].append(self._entries[hit][1])
        sure = [p for v, ps in by_value.items() if len(ps) <= self._wanted[n, v] for p in ps]
        places = sorted(sure or [ps[0] for ps in by_value.values()])
        taught = [other.document for other in self._lessons if other.values(self.name)]
        landmarks = lesson.contexts.landmarks(places[0].first, -1)
        starts = (found for found in landmarks if all(self._once(found[0], d) for d in taught))
        limit = lesson.tokens.span(places[-1])[1]
        ends = dict(lesson.contexts.landmarks(places[-1].last, 1))
        for start, risk in _distinct(starts, lesson.document):
            begin = lesson.document.find(start)[0][1]
            past = (
                (end, doubt)
                for end, doubt in ends.items()
                if not lesson.document.markup or (not doubt.doubtful and len(end) == 1)
                if next((at for at, _ in lesson.document.find(end) if at >= begin), 0) >= limit
            )
            for end, doubt in _distinct(past, lesson.document):
                yield Region(start, end), risk._replace(doubtful=risk.doubtful or doubt.doubtful)

    def _once(self, anchor: Anchor, document: Document) -> bool:
        found = document.find(anchor)
        self._budget.spend(0)
        return len(found) == 1

    def _close(self, proposal: Proposal) -> Candidate | None:
        """Add the right anchors, and run the island over all documents."""
        entered = [(hit, self._entries[hit][1]) for hit in proposal.hits if hit in self._entries]
        rights = self._rights(entered)
        (n, _), place = entered[0]
        island = Island(
            self.name,
            proposal.left,
            (),
            proposal.region,
            _spelling(self._lessons[n], place),
            optional=any(self.name not in r for lesson in self._lessons for r in lesson.wanted),
        )
        inline = all(
            self._lessons[n].document.is_inline(at, self._lessons[n].tokens.span(place)[1])
            for (n, at), place in entered
        )
        options = []
        for right in rights:
            bounded = all(anchor[0].startswith(("</", '"')) for anchor in right)
            closed = replace(island, right=right, inline=inline and not bounded)
            candidate = self.run(closed, self._fit(proposal.hits), proposal.risk)
            if self._gives_wanted(candidate):
                options.append(candidate)
                if all(mark.closed for found in candidate.marks for mark in found):
                    return candidate
        return min(options, key=lambda option: option.failures, default=None)

    def _rights(self, entered: list[tuple[Hit, Place]]) -> Iterator[tuple[Anchor, ...]]:
        """Anchors that end every wanted value and cut none short, or else a set of such."""
        ended: dict[Anchor, set[Hit]] = defaultdict(set)
        cutting = set()
        for (n, at), place in entered:
            for anchor in self._lessons[n].contexts.rights(place):
                ended[anchor].add((n, at))
        for anchor, hits in ended.items():
            self._budget.spend(len(entered))
            for (n, at), place in entered:
                lesson = self._lessons[n]
                text, end = lesson.document.text, lesson.tokens.span(place)[1]
                if anchor[0].isspace() and not text.startswith(anchor[0], end):
                    hits.discard((n, at))
                if anchor[0] not in "\"'" and _cuts(lesson.document, anchor, at, end):
                    cutting.add(anchor)
        usable = [anchor for anchor in ended if anchor not in cutting]
        whole = [anchor for anchor in usable if self._covered(ended[anchor]) == self._wanted]
        yield from ((anchor,) for anchor in whole[:3] if anchor != (" ",) or len(whole) == 1)
        parts = [
            Proposal((anchor,), None, tuple(ended[anchor]), Risk(False, 0))
            for anchor in usable
            if anchor not in whole
        ]
        if union := self._union(parts):
            yield union.left

    def run(self, island: Island, fit: Fit, risk: Risk) -> Candidate:
        marked = [marks(island, document) for document in self._documents]
        self._budget.spend(sum(map(len, marked)))
        failures = 0
        for document, found in zip(self._documents, marked, strict=True):
            if not self._many and len(found) > 1:
                values = {document.shown(m.start, m.end, island.spelling) for m in found}
                failures += len(values) > 1
            failures += not found or not all(mark.closed for mark in found)
        return Candidate(island, marked, fit, failures, risk)

    def _gives_wanted(self, candidate: Candidate) -> bool:
        given = Counter(
            (n, key(lesson.document.shown(mark.start, mark.end, candidate.island.spelling)))
            for n, lesson in enumerate(self._lessons)
            for mark in candidate.marks[n]
            if mark.closed
        )
        return given >= self._wanted


def _cuts(document: Document, anchor: Anchor, start: int, end: int) -> bool:
    found = document.find(anchor)
    k = bisect_left(found, (start, start))
    return k < len(found) and found[k][0] < end


def _spelling(lesson: Lesson, place: Place) -> Spelling:
    if lesson.tokens.all[place.first].kind == "code":
        return "json"
    return "markup" if lesson.document.markup else "text"


def _varied(proposals: Iterable[Proposal], alike: int = MAX_ALIKE) -> Iterator[Proposal]:
    """The proposals, less the surplus of those that agree on the examples."""
    seen: Counter[Hashable] = Counter()
    for proposal in proposals:
        kind = proposal.hits, proposal.region is None
        seen[kind] += 1
        if seen[kind] <= alike:
            yield proposal


def _distinct(
    landmarks: Iterable[tuple[Anchor, Risk]], document: Document
) -> Iterator[tuple[Anchor, Risk]]:
    """The first few landmarks that do not merely extend an earlier one."""
    seen: set[int] = set()
    count = 0
    for anchor, risk in landmarks:
        edges = {at for span in document.find(anchor) for at in span}
        if not (len(edges) == 2 and edges & seen):
            seen |= edges if len(edges) == 2 else set()
            count += 1
            yield anchor, risk
            if count == MAX_EDGES:
                return
