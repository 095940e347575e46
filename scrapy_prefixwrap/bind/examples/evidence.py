"""The evidence of examples: some pages or records, and the values expected of each."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from math import inf

from scrapy_prefixwrap.bind.assignment import Evidence, Placement
from scrapy_prefixwrap.bind.examples.expected import Expected
from scrapy_prefixwrap.bind.examples.fields import propose
from scrapy_prefixwrap.bind.examples.finishing import finish
from scrapy_prefixwrap.bind.examples.flags import flag_features, flags_for
from scrapy_prefixwrap.bind.examples.known import KnownValues
from scrapy_prefixwrap.bind.examples.records import RecordsProposer
from scrapy_prefixwrap.bind.features import features
from scrapy_prefixwrap.bind.wanted import Wanted
from scrapy_prefixwrap.bind.weights import EXAMPLES, Feature
from scrapy_prefixwrap.columns.candidates import Candidates
from scrapy_prefixwrap.columns.column import Sources
from scrapy_prefixwrap.columns.matched import MatchedPage
from scrapy_prefixwrap.wrapper.fields import Field

SHARING_COST = 0.3
"""Points lost for reading what another field reads. Two fields are seldom meant to be one."""


class ExampleEvidence(Evidence):
    """Binds fields that are `known.taught`.

    *rejected* has the records that must not come out, by their list's path and page. If the
    examples are *complete*, a record that they lack is not wanted.
    """

    weights, enough, margin, guesses = EXAMPLES, -inf, 0.1, True

    def __init__(
        self, rejected: Mapping[tuple[str, MatchedPage], Sequence[Expected]], complete: bool
    ) -> None:
        self._rejected, self._complete = rejected, complete
        self._reasons, self._flags = cache(self._reasons_for), cache(flags_for)

    def reasons(self, wanted: Wanted, sources: Sources, candidates: Candidates) -> list[Feature]:
        return self._reasons(_known(wanted), sources, candidates)

    def _reasons_for(
        self, known: KnownValues, sources: Sources, scope: Candidates
    ) -> list[Feature]:
        if known.wanted.is_flag:
            return list(flag_features(known, sources[0], self._flags(known)[sources[0]]))
        return features(known.wanted, known.column(sources), scope)

    def propose(self, wanted: Wanted, candidates: Candidates, chosen: Sources) -> Iterable[Sources]:
        if wanted.is_flag:
            return () if chosen else ((source,) for source in self._flags(_known(wanted)))
        return propose(_known(wanted), chosen, lambda s: self.placed(wanted, s, candidates).points)

    def propose_records(
        self, wanted: Wanted, candidates: Candidates, chosen: Placement | None
    ) -> Iterable[Placement]:
        rejected = {page: v for (path, page), v in self._rejected.items() if path == wanted.path}
        targets, others = _known(wanted).targets, _known(wanted).all_others
        return RecordsProposer(
            wanted, candidates, targets, others, rejected, self._complete, self
        ).propose(chosen)

    def score_beside(
        self, placement: Placement, made: Sequence[Placement], candidates: Candidates
    ) -> float:
        return -SHARING_COST * any(placement.sources == other.sources for other in made)

    def is_rival(self, best: Placement, other: Placement, candidates: Candidates) -> bool:
        if best.wanted.is_flag and best.points - other.points < self.margin:
            best, other = self.finish(best, candidates), self.finish(other, candidates)
        return isinstance(best.entry, Field) and super().is_rival(best, other, candidates)

    def finish(self, placement: Placement, candidates: Candidates) -> Placement:
        def best(other: KnownValues) -> Sources:
            proposed = self.propose(other.wanted, candidates, ())
            scored = {s: self.placed(other.wanted, s, candidates).points for s in proposed}
            return max(scored, key=scored.__getitem__, default=())

        known, entry = _known(placement.wanted), placement.entry
        if not isinstance(entry, Field):
            return placement
        if known.wanted.is_flag:
            return replace(
                placement, entry=replace(entry, flag=self._flags(known)[entry.sources[0]])
            )
        return replace(placement, entry=finish(known, entry.sources, best))


def _known(wanted: Wanted) -> KnownValues:
    assert wanted.known
    return wanted.known
