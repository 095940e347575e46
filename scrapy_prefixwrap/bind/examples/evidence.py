"""The evidence of examples: some pages or records, and the values expected of each."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache

from scrapy_prefixwrap.bind.assignment import Evidence, Placement
from scrapy_prefixwrap.bind.examples.expected import Expected, Target, values_in
from scrapy_prefixwrap.bind.examples.fields import FieldScorer
from scrapy_prefixwrap.bind.examples.flags import FlagScorer
from scrapy_prefixwrap.bind.examples.records import RecordsProposer
from scrapy_prefixwrap.bind.wanted import Wanted
from scrapy_prefixwrap.columns.candidates import Candidates
from scrapy_prefixwrap.columns.column import Sources
from scrapy_prefixwrap.columns.matched import Context, MatchedPage
from scrapy_prefixwrap.columns.sample import Sample
from scrapy_prefixwrap.wrapper.fields import Field

SHARED = 0.3
"""Points lost for reading what another field reads. Two fields are seldom meant to be one."""


class ExampleEvidence(Evidence):
    """*targets* say what is expected of each field. *unlabelled* are the other pages
    or records. *rejected* has the records that must not come out, by their list's path and page.

    If the examples are *complete*, a record that they lack is not wanted.
    """

    enough = float("-inf")
    margin = 0.1
    guesses = True

    def __init__(
        self,
        sample: Sample,
        targets: Mapping[Wanted, Sequence[Target]],
        unlabelled: Sequence[Context],
        rejected: Mapping[tuple[str, MatchedPage], Sequence[Expected]],
        complete: bool,
    ) -> None:
        self._sample, self._targets, self._unlabelled = sample, targets, unlabelled
        self._rejected, self._complete = rejected, complete
        self._scorer = cache(self._new_scorer)

    def _new_scorer(self, wanted: Wanted) -> FieldScorer | FlagScorer:
        targets = self._targets[wanted]
        if wanted.is_flag:
            return FlagScorer(self._sample, wanted, targets, self.others(wanted))
        keys = {
            each: [[value.keys for value in values_in(target.expected)] for target in own]
            for each, own in self._targets.items()
        }
        twins = [each.name for each in keys if each is not wanted and keys[each] == keys[wanted]]

        def siblings() -> list[FieldScorer]:
            found = (self._scorer(e) for e in keys if keys[e] != keys[wanted] and not e.many)
            return [each for each in found if isinstance(each, FieldScorer)]

        return FieldScorer(self._sample, wanted, targets, self.others(wanted), twins, siblings)

    def others(self, wanted: Wanted) -> list[Context]:
        """Return the pages or records for which no example says what the field is."""
        known = {target.context for target in self._targets[wanted]}
        every = [t.context for targets in self._targets.values() for t in targets]
        return [each for each in dict.fromkeys([*self._unlabelled, *every]) if each not in known]

    def score(self, wanted: Wanted, sources: Sources, candidates: Candidates) -> float:
        return self._scorer(wanted).score(sources)

    def propose(self, wanted: Wanted, candidates: Candidates, chosen: Sources) -> Iterable[Sources]:
        has_values = any(target.expected for target in self._targets[wanted])
        return self._scorer(wanted).propose(chosen) if has_values else ()

    def propose_records(
        self, wanted: Wanted, candidates: Candidates, chosen: Placement | None
    ) -> Iterable[Placement]:
        def inside(targets: Mapping[Wanted, Sequence[Target]], rest: Sequence[Context]) -> Evidence:
            return ExampleEvidence(self._sample, targets, rest, self._rejected, self._complete)

        rejected = {page: v for (path, page), v in self._rejected.items() if path == wanted.path}
        targets, others = self._targets[wanted], self.others(wanted)
        return RecordsProposer(
            wanted, candidates, targets, others, rejected, self._complete, inside
        ).propose(chosen)

    def score_beside(
        self, placement: Placement, made: Sequence[Placement], candidates: Candidates
    ) -> float:
        return -SHARED * any(placement.sources == other.sources for other in made)

    def is_rival(self, best: Placement, other: Placement, candidates: Candidates) -> bool:
        if best.wanted.is_flag and best.points - other.points < self.margin:
            best, other = self.finish(best, candidates), self.finish(other, candidates)
        return isinstance(best.entry, Field) and super().is_rival(best, other, candidates)

    def finish(self, placement: Placement, candidates: Candidates) -> Placement:
        if isinstance(placement.entry, Field):
            return replace(
                placement, entry=self._scorer(placement.wanted).finish(placement.sources)
            )
        return placement
