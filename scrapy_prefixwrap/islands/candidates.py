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

from scrapy_prefixwrap.text import typed_key

from .contexts import Risk
from .document import SourceText
from .examples import Budget, LocatedExample
from .extraction import Mark, marks, within
from .model import Anchor, Island, Region, Spelling
from .regions import regions_around
from .targets import Fit, Hit, Targets
from .tokens import TokenRange

#: Alternatives on one side. More than this is a list of the examples, not a rule.
MAX_ALTERNATIVES = 6
#: Left anchors tried within each region.
LEFTS_PER_REGION = 12
#: Proposals that are run over all documents, and how many of them may agree on the examples.
MAX_FINALISTS, MAX_ALIKE = 48, 8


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
    #: It finds the same in every document, as it would in a menu that names the value too.
    constant: bool
    risk: Risk


class FieldSearch:
    """Proposes, judges and ranks the islands for one field."""

    def __init__(
        self,
        name: str,
        examples: Sequence[LocatedExample],
        documents: Sequence[SourceText],
        many: bool,
        budget: Budget,
    ) -> None:
        self.name = name
        self._examples, self._documents, self._many, self._budget = (
            examples,
            documents,
            many,
            budget,
        )
        self._targets = Targets(name, examples, many, budget)

    def candidates(self) -> list[Candidate]:
        seeds = self._targets.seeds()
        risks: dict[Anchor, Risk] = {}
        for n, place in seeds:
            risks = self._examples[n].contexts.lefts(place) | risks
        singles = [
            Proposal((anchor,), None, self._targets.hits(anchor), risks[anchor])
            for anchor in sorted(risks, key=risks.__getitem__)
        ]
        proposals = list(self._covers(singles))
        settled = (
            self._targets.is_exact(self._targets.fit(p.hits)) for p in proposals if len(p.left) == 1
        )
        if not self._many or not any(settled):
            proposals += self._in_regions(singles, proposals)
        proposals.sort(key=lambda p: self._rank(self._targets.fit(p.hits), len(p.left), p.risk))
        found = list(islice(filter(None, map(self._close, _varied(proposals))), MAX_FINALISTS))
        distinct: dict[Hashable, Candidate] = {}
        for candidate in sorted(found, key=self.rank):
            distinct.setdefault(tuple(map(tuple, candidate.marks)), candidate)
        return list(distinct.values())

    def rank(self, candidate: Candidate) -> tuple[object, ...]:
        island = candidate.island
        anchors = len(island.left) + len(island.right)
        unrelated, *rest = self._rank(candidate.fit, anchors, candidate.risk)
        return (unrelated, candidate.failures, candidate.constant, *rest)

    def _rank(self, fit: Fit, anchors: int, risk: Risk) -> tuple[object, ...]:
        if self._many and not self._targets.several:
            return (risk.doubtful, -fit.growth), anchors, risk
        return (
            fit.unrelated,
            anchors,
            not self._targets.is_exact(fit),
            fit.skipped,
            -fit.peers,
            risk,
        )

    def _covers(self, singles: Sequence[Proposal]) -> Iterator[Proposal]:
        """Anchors that lead to every wanted value, and sets of those that lead to some."""
        partial: dict[tuple[Hit, ...], Proposal] = {}
        whole = []
        for single in singles:
            covered = self._targets.covered(single.hits)
            if covered == self._targets.wanted:
                whole.append(single)
            elif covered and not self._targets.counts_values(single.left[0]):
                partial.setdefault(single.hits, single)
        yield from whole
        unrelated = {hits: self._targets.fit(hits).unrelated for hits in partial}
        # A value that a list repeats can hide that its first place needs an anchor of its own.
        for single in whole[:1] if self._targets.several else ():
            reached = {self._targets.entries.get(hit) for hit in single.hits}
            for hits, part in partial.items():
                if (
                    not unrelated[hits]
                    and {self._targets.entries.get(hit) for hit in hits} - reached
                ):
                    both = tuple(sorted({*single.hits, *hits}))
                    yield single._replace(left=single.left + part.left, hits=both)
                    break
        for tolerance in (0, self._targets.wanted.total()):
            parts = [part for hits, part in partial.items() if unrelated[hits] <= tolerance]
            if union := self._union(parts):
                yield union
                return

    def _union(self, parts: list[Proposal]) -> Proposal | None:
        """A greedy cover of the wanted values, less the anchors that later ones made needless."""

        def gain(some: Iterable[Proposal]) -> int:
            hits = [hit for part in some for hit in part.hits]
            self._budget.spend(len(hits))
            return self._targets.covered(hits).total()

        chosen: list[Proposal] = []
        while gain(chosen) < self._targets.wanted.total():
            best = max(parts, key=lambda part: gain([*chosen, part]), default=None)
            if not best or len(chosen) == MAX_ALTERNATIVES or gain([*chosen, best]) == gain(chosen):
                return None
            chosen.append(best)
        for part in chosen[:]:
            if gain(other for other in chosen if other is not part) == self._targets.wanted.total():
                chosen.remove(part)
        hits = tuple(sorted({hit for part in chosen for hit in part.hits}))
        left = tuple(part.left[0] for part in chosen)
        return Proposal(left, chosen[0].region, hits, max(part.risk for part in chosen))

    def _in_regions(self, singles: list[Proposal], covers: list[Proposal]) -> Iterator[Proposal]:
        """The plainest anchors again, confined to regions around the wanted values."""
        plainest = sorted(
            singles, key=lambda single: (single.risk.doubtful, len("".join(single.left[0])))
        )
        best = sorted(covers, key=lambda p: self._targets.fit(p.hits).unrelated)[:2]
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
            for n, located in enumerate(self._examples)
            for at in within([at for m, at in proposal.hits if m == n], region, located.document)
        )
        both = Risk(proposal.risk.doubtful or risk.doubtful, proposal.risk.size + risk.size)
        return Proposal(proposal.left, region, hits, both)

    def _regions(self, cover: Proposal) -> Iterator[tuple[Region, Risk]]:
        """Regions around the wanted values of the example that has the most."""
        n = max(
            range(len(self._examples)), key=lambda n: self._examples[n].values(self.name).total()
        )
        located = self._examples[n]
        by_value = defaultdict(list)
        for hit in cover.hits:
            if hit[0] == n and hit in self._targets.entries:
                by_value[self._targets.entries[hit][0]].append(self._targets.entries[hit][1])
        sure = [
            p for v, ps in by_value.items() if len(ps) <= self._targets.wanted[n, v] for p in ps
        ]
        places = sorted(sure or [ps[0] for ps in by_value.values()])
        taught = [other.document for other in self._examples if other.values(self.name)]
        return regions_around(located, places[0], places[-1], taught)

    def _close(self, proposal: Proposal) -> Candidate | None:
        """Add the right anchors, and run the island over all documents."""
        entered = [
            (hit, self._targets.entries[hit][1])
            for hit in proposal.hits
            if hit in self._targets.entries
        ]
        rights = list(self._rights(entered))
        if proposal.region:
            # A separator ends each value but the last, which examples may not have shown.
            rights += [(*right, proposal.region.end) for right in rights[:2]]
        (n, _), place = entered[0]
        island = Island(
            self.name,
            proposal.left,
            (),
            proposal.region,
            _spelling(self._examples[n], place),
            optional=any(self.name not in r for located in self._examples for r in located.wanted),
        )
        inline = all(
            self._examples[n].document.is_inline(at, self._examples[n].tokens.span(place)[1])
            for (n, at), place in entered
        )
        options = []
        for right in rights:
            bounded = all(anchor[0].startswith(("</", '"')) for anchor in right)
            closed = replace(island, right=right, inline=inline and not bounded)
            candidate = self.run(closed, self._targets.fit(proposal.hits), proposal.risk)
            if self._gives_wanted(candidate):
                options.append(candidate)
                if all(mark.closed for found in candidate.marks for mark in found):
                    return candidate
        return min(options, key=lambda option: option.failures, default=None)

    def _rights(self, entered: list[tuple[Hit, TokenRange]]) -> Iterator[tuple[Anchor, ...]]:
        """Anchors that end every wanted value and cut none short, or else a set of such."""
        ended: dict[Anchor, set[Hit]] = defaultdict(set)
        cutting = set()
        for (n, at), place in entered:
            for anchor in self._examples[n].contexts.rights(place):
                ended[anchor].add((n, at))
        for anchor, hits in ended.items():
            self._budget.spend(len(entered))
            for (n, at), place in entered:
                located = self._examples[n]
                text, end = located.document.text, located.tokens.span(place)[1]
                if anchor[0].isspace() and not text.startswith(anchor[0], end):
                    hits.discard((n, at))
                if anchor[0] not in "\"'" and _cuts(located.document, anchor, at, end):
                    cutting.add(anchor)
        usable = [anchor for anchor in ended if anchor not in cutting]
        whole = [
            anchor
            for anchor in usable
            if self._targets.covered(ended[anchor]) == self._targets.wanted
        ]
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
        texts = {
            tuple(document.text[mark.start : mark.end] for mark in found)
            for document, found in zip(self._documents, marked, strict=True)
        }
        return Candidate(island, marked, fit, failures, len(texts - {()}) == 1, risk)

    def _gives_wanted(self, candidate: Candidate) -> bool:
        given = Counter(
            (n, typed_key(located.document.shown(mark.start, mark.end, candidate.island.spelling)))
            for n, located in enumerate(self._examples)
            for mark in candidate.marks[n]
            if mark.closed
        )
        return given >= self._targets.wanted


def _cuts(document: SourceText, anchor: Anchor, start: int, end: int) -> bool:
    found = document.find(anchor)
    k = bisect_left(found, (start, start))
    return k < len(found) and found[k][0] < end


def _spelling(located: LocatedExample, place: TokenRange) -> Spelling:
    if located.tokens.all[place.first].kind == "code":
        return "json"
    return "markup" if located.document.markup else "text"


def _varied(proposals: Iterable[Proposal], alike: int = MAX_ALIKE) -> Iterator[Proposal]:
    """The proposals, less the surplus of those that agree; the leading ones keep the most."""
    seen: Counter[Hashable] = Counter()
    for proposal in proposals:
        kind = proposal.hits, proposal.region is None
        seen[kind] += 1
        if seen[kind] <= (alike if kind in list(seen)[:2] else min(alike, 2)):
            yield proposal
