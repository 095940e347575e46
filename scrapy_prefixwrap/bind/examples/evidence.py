"""The evidence of examples: some pages or records, and the values expected of each."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from heapq import nlargest

from scrapy_prefixwrap.bind.assignment import Evidence, Placement
from scrapy_prefixwrap.bind.examples.expected import Expected
from scrapy_prefixwrap.bind.examples.fields import propose
from scrapy_prefixwrap.bind.examples.finishing import finish
from scrapy_prefixwrap.bind.examples.known import KnownValues
from scrapy_prefixwrap.bind.examples.records import RecordsProposer
from scrapy_prefixwrap.bind.examples.signs import flags_for
from scrapy_prefixwrap.bind.features import features
from scrapy_prefixwrap.bind.wanted import Wanted, leaves_of
from scrapy_prefixwrap.columns.candidates import MAX_CONTEXTS, Candidates
from scrapy_prefixwrap.columns.column import Sources
from scrapy_prefixwrap.columns.matched import MatchedPage
from scrapy_prefixwrap.columns.sequences import spread
from scrapy_prefixwrap.text import typed_key
from scrapy_prefixwrap.wrapper.fields import Entry

SHARING_COST = 0.3
"""Points lost for reading what another field reads. Two fields are seldom meant to be one."""


class ExampleEvidence(Evidence):
    """Binds fields that are `known.taught`.

    *rejected* has the records that must not come out, by their list's path and page. If the
    examples are *complete*, a record that they lack is not wanted.
    """

    margin = 0.1

    def __init__(
        self, rejected: Mapping[tuple[str, MatchedPage], Sequence[Expected]], complete: bool
    ) -> None:
        self._rejected, self._complete = rejected, complete
        self._placed = cache(_placed)

    def propose(
        self, wanted: Wanted, candidates: Candidates, chosen: Placement | None
    ) -> Iterable[Placement]:
        if wanted.fields:
            rejected = {p: v for (path, p), v in self._rejected.items() if path == wanted.path}
            proposer = RecordsProposer(_known(wanted), candidates, rejected, self._complete, self)
            return proposer.propose(chosen)
        if wanted.is_flag:
            return () if chosen else flags_for(_known(wanted))
        placed = partial(self._placed, wanted, candidates)
        return propose(_known(wanted), chosen.sources if chosen else (), placed)

    def score_beside(self, placement: Placement, made: Sequence[Placement]) -> float:
        return -SHARING_COST * any(placement.sources == other.sources for other in made)

    def choose(self, ranked: Sequence[Placement], candidates: Candidates) -> Placement:
        """Take the best placement, since it gives the examples, and note any close rival."""

        def best_of(other: KnownValues) -> Sources:
            proposed = self.propose(other.wanted, candidates, None)
            return next((x.sources for x in nlargest(1, proposed, lambda x: x.points)), ())

        def finished(each: Placement) -> Entry:
            return each.entry if wanted.is_flag else finish(_known(wanted), each.sources, best_of)

        best, wanted = ranked[0], ranked[0].wanted
        if wanted.fields:
            return best
        close = (each for each in ranked[1:] if best.points - each.points < self.margin)
        rival = next((x for x in close if _difference(best.entry, x.entry, candidates)), None)
        entry = finished(best)
        doubt = _difference(entry, finished(rival), candidates) if rival else ""
        return replace(best, entry=entry, doubt=doubt)


def _placed(wanted: Wanted, candidates: Candidates, sources: Sources) -> Placement:
    column = _known(wanted).column(sources)
    return Placement.of(wanted, column, features(wanted, column, candidates))


def _difference(one: Entry, other: Entry, candidates: Candidates) -> str:
    """Describe where the two give different values. Return "" if they never do."""
    for context in spread(candidates.contexts, MAX_CONTEXTS):
        ours, theirs = (", ".join(map(str, leaves_of(context.read(e)))) for e in (one, other))
        if ours and theirs and typed_key(ours) != typed_key(theirs):
            return f"{ours[:60]!r} or {theirs[:60]!r} on {context.matched.name}"
    return ""


def _known(wanted: Wanted) -> KnownValues:
    assert wanted.known
    return wanted.known
