"""Choose the sources of one field."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product
from statistics import fmean

from scrapy_prefixwrap.page.text import is_separator
from scrapy_prefixwrap.schema import amounts
from scrapy_prefixwrap.schema.kinds import Kind, kind_of
from scrapy_prefixwrap.schema.model import Field, Source, samples_of
from scrapy_prefixwrap.schema.sequences import spread
from scrapy_prefixwrap.teach.candidates import Proposer, rows
from scrapy_prefixwrap.teach.cuts import trimming
from scrapy_prefixwrap.teach.evidence import (
    CONSTANT,
    COVERAGE,
    PARTIAL,
    SLIGHT,
    Prior,
    is_figure,
)
from scrapy_prefixwrap.teach.positions import Trial, with_peers
from scrapy_prefixwrap.teach.sample import Sample, Spot
from scrapy_prefixwrap.teach.shape import Shape
from scrapy_prefixwrap.teach.values import Value, key
from scrapy_prefixwrap.teach.witness import PROBE, Case, Sources, Witness
from scrapy_prefixwrap.ufre.grammar import Text

MAX_SOURCES = 12
"""Places that one field is gathered from."""
MAX_FAILURES = 3
"""Rounds that add nothing, before the values still missing are given up."""
MAX_PROPOSED = 400
"""Sources that are tried in one round: the likeliest."""
SEEDS = 3
"""Values still missing that propose sources in each round."""
FINALISTS, MAX_OTHERS = 12, 200
"""The best sources are tried on all examples and on many other records."""
EXAMPLES = 12.0
"""What giving all the wanted values weighs, in the unit of `evidence`: more than all else."""
SPELLED = 1.0
"""For giving them letter for letter."""
WRONG, UNWANTED = 0.5, 0.9
"""What a value costs in place of the wanted one, and where none is wanted. A right one earns 1."""
UNLISTED = 0.3
"""A value beyond those typed is no fault, for one may stand for its list, but it is no merit."""
LIKELY = 0.5
"""The likeness to the examples that it takes to add a source which none of them shows."""
CLOSE, CLOSE_TWIN = 0.1, 1.0
"""A rival within this weight leaves the choice open; more so if two fields share their values."""


@dataclass
class Choice:
    field: Field
    faults: int = 0
    """Wanted values that it misses, and values that it gives against an example."""
    doubt: str = ""


class FieldSearch:
    """A greedy cover of the wanted values. *others* are the spots that no example speaks of."""

    def __init__(
        self, sample: Sample, shape: Shape, cases: Sequence[Case], others: Sequence[Spot]
    ) -> None:
        self._sample, self._shape, self._cases = sample, shape, cases
        self._others = spread(others, MAX_OTHERS)
        self._field = Field(shape.name, (), shape.many)
        self._wanted: list[Value] = [value for case in cases for value in case.wanted]
        self._witness = Witness(sample, shape, cases, self._others)
        self.read, self._fillers = self._witness.read, self._witness.fillers
        self._doubt = ""

    def run(self) -> Choice:
        if not self._wanted:
            return Choice(replace(self._field, absent=True))
        shown = [case.spot for case in self._cases if case.wanted]
        spots = [*spread(shown, PROBE), *spread(self._others, PROBE)]
        self._prior = Prior(self._sample, self._shape, spots)
        sources, self._doubt = self._cover(cutting=False)
        if not self._is_beyond_doubt(sources):
            rival, doubt = self._cover(cutting=True)
            if rival and (not sources or self._total(rival) > self._total(sources)):
                sources, self._doubt = rival, doubt
        return self.finished(
            tuple(map(self._trimmed, self._with_kin(self._with_namesakes(sources))))
        )

    def cautious(self, field: Field) -> Field:
        """*field*, reading nothing where only a place that may have moved singles a value out."""
        if self._shape.many or not self._wanted:
            return field
        # Every place may have been ruled out by the examples in which others had moved into it.
        shown = [case for case in self._cases if case.wanted]
        sources = field.sources or (
            FieldSearch(self._sample, self._shape, shown, self._others).run().field.sources
        )
        trials = [
            Trial(case.spot, case.wanted, not self._unmet(sources, case)) for case in self._cases
        ]
        held = tuple(
            with_peers(self._sample, source, trials, self._others, self._shape.is_shaky)
            for source in sources
        )
        return field if held == sources else self.finished(held).field

    def _unmet(self, sources: Sources, case: Case) -> bool:
        missing, extra = _unmatched(case.wanted, self.read(sources, case.spot))
        return bool(missing or set(extra) - self._fillers(sources).keys())

    def _total(self, sources: Sources) -> float:
        return self._weight(sources, self._cases, self._others)

    def _is_beyond_doubt(self, sources: Sources) -> bool:
        """Whether no part of a text could outweigh these whole ones."""
        count = len(self._wanted)
        most = max(EXAMPLES, UNLISTED * count) + SPELLED + COVERAGE * bool(self._others)
        return bool(sources) and self._total(sources) > most - PARTIAL

    def _cover(self, cutting: bool) -> tuple[Sources, str]:
        """Sources for as many values as can be given, and what is in doubt about the first."""
        sources: Sources = ()
        doubt, failures = "", 0
        tried: set[int] = set()
        while len(sources) < MAX_SOURCES and failures < MAX_FAILURES:
            missing = [(c, v) for c in self._cases for v in self._missing(sources, c)]
            seeds = spread([pair for pair in missing if id(pair[1]) not in tried], SEEDS)
            if not seeds:
                break
            if best := self._extended(sources, seeds, cutting):
                sources, doubt = best[0], doubt if sources else self._rivalry(best[0], best[1:])
            else:
                tried.update(id(value) for _, value in seeds)
                failures += 1
        return sources, doubt

    def _extended(
        self, sources: Sources, seeds: list[tuple[Case, Value]], cutting: bool
    ) -> list[Sources]:
        """*sources* with the one that adds most, then with those that do nearly as well."""
        probe = [case for case, _ in seeds] + spread(self._cases, PROBE)
        probe = list({id(case): case for case in probe}.values())
        options = [o for new in self._proposed(seeds, cutting) for o in self._joined(sources, new)]
        gains = {option: self._gain(option, probe) for option in options}
        # The unlabelled pages can make up for a slip in the examples, but not for many.
        floor = max(gains.values(), default=0) - len(probe) // 8
        few = spread(self._others, 2 * PROBE)
        options = [option for option in options if gains[option] >= floor]
        options.sort(key=lambda option: -self._weight(option, probe, few))
        before = self._gain(sources, self._cases)
        finalists = (o for o in options[:FINALISTS] if self._gain(o, self._cases) > before)
        weights = {option: self._total(option) for option in finalists}
        margin = CLOSE_TWIN if self._shape.has_twin else CLOSE
        close = [o for o in weights if weights[o] > max(weights.values()) - margin]
        return sorted(close, key=lambda option: -weights[option])

    def _proposed(self, seeds: list[tuple[Case, Value]], cutting: bool) -> list[Sources]:
        """What might be added: one source or, to a list, a row of them. The likeliest are first."""
        many = self._shape.many
        proposer = Proposer(self._sample, many, [(case.spot, value) for case, value in seeds])
        wholes = dict.fromkeys(proposer.wholes())
        found = [*wholes, *(proposer.parts() if cutting else ())]
        for spot, wanted, *_ in {id(c): c for c, _ in seeds if many and cutting}.values():
            found += proposer.lists(spot, wanted)
        ranked = sorted(dict.fromkeys(found), key=lambda source: -self._prior.of(source))
        spots = [case.spot for case in self._cases[:PROBE]] + self._others[:PROBE]
        groups = (row for source in wholes if many for row in rows(self._sample, source, spots))
        return [*dict.fromkeys(groups), *((source,) for source in ranked[:MAX_PROPOSED])]

    def _joined(self, sources: Sources, added: Sources) -> list[Sources]:
        layout = self._sample.layout
        if not all(self._is_in_reach(source, bool(sources)) for source in added):
            return []
        if not self._shape.many:
            return list(dict.fromkeys([(*sources, *added), (*added, *sources)]))
        # Every source of a list is read, so two that overlap would give a value twice.
        for old, new in product(sources, added):
            nested = old.node in layout.around[new.node] or new.node in layout.around[old.node]
            if nested and old.attribute == new.attribute:
                return []
        return [tuple(sorted((*sources, *added), key=lambda source: layout.rank[source.node]))]

    def _is_in_reach(self, source: Source, is_stopgap: bool) -> bool:
        """A list's entries take nothing from other lists, and fill no gaps from outside."""
        lists, spot = self._sample.layout.lists, self._cases[0].spot
        own, its = lists[spot.anchor], lists[source.node]
        if own == its[: len(own)]:
            return True
        return its == own[: len(its)] and not is_stopgap

    def _missing(self, sources: Sources, case: Case) -> list[Value]:
        return _unmatched(case.wanted, self.read(sources, case.spot))[0]

    def _gain(self, sources: Sources, cases: Sequence[Case]) -> float:
        """The wanted values that are given, less those given against the examples."""
        gain = 0.0
        for spot, wanted, rejected, length in cases:
            missing, extra = _unmatched(wanted, texts := self.read(sources, spot))
            gain += len(wanted) - len(missing)
            if extra and not wanted:
                extra = [text for text in extra if text not in self._fillers(sources)]
            if length and texts:
                gain -= WRONG * (len(texts) != length)
                extra = extra[:length]
            for text in extra:
                refused = any(value.is_read_as(text) for value in rejected)
                is_mild = self._shape.many and len(missing) < len(wanted) and not refused
                if not is_mild:
                    gain -= WRONG if wanted else UNWANTED
                elif not self._shape.is_start:
                    gain -= min(UNLISTED, UNWANTED / len(extra))
                elif self._witness.likeness.of(text) > 0:
                    gain += SLIGHT / len(self._cases)
        return gain

    def _weight(self, sources: Sources, cases: Sequence[Case], others: Sequence[Spot]) -> float:
        count = sum(len(case.wanted) for case in cases) or 1
        weight = self._gain(sources, cases) * max(EXAMPLES / count, UNLISTED)
        given = [(case, self.read(sources, case.spot)) for case in cases]
        spelled = sum(
            len(
                {"".join(str(v.typed).split()) for v in case.wanted}
                & {"".join(t.split()) for t in texts}
            )
            for case, texts in given
        )
        weight += SPELLED * spelled / count + fmean(map(self._prior.of, sources))
        weight -= max(self._fillers(sources).values(), default=0)
        if others:
            weight += COVERAGE * fmean(self._merit(sources, spot) for spot in others)
            read = [*(self.read(sources, spot) for spot in others), *(t for _, t in given)]
            counts = Counter(tuple(texts) for texts in read if texts)
            weight -= CONSTANT * (len(counts) == 1 and counts.total() > len(cases))
        return weight

    def _merit(self, sources: Sources, spot: Spot) -> float:
        texts = self.read(sources, spot)
        if not texts:  # A slot that is there, and empty, says that the page has no value.
            return float(
                "" in spot.sheet.reading.texts(Source(sources[0].node), spot.scopes)
                and not sources[0].attribute
            )
        if texts[0] in self._fillers(sources):
            return 1.0
        source = next(each for each in sources if self._witness.output(each, spot))
        if self._witness.is_foreign(source, spot):
            return -1.0
        return self._prior.trust(source) * fmean(
            map(self._witness.likeness.of, spread(texts, PROBE))
        )

    def _trimmed(self, source: Source) -> Source:
        if source.cut or source.attribute or not isinstance(self._sample.slots[source.node], Text):
            return source
        texts = [text for spot in self._others for text in self._witness.output(source, spot)]
        return replace(source, cut=trimming(texts, self._wanted))

    def _with_kin(self, sources: Sources) -> Sources:
        """Add the slots that other layouts have for the same column, if they fill some gap."""
        if not sources or all(self.read(sources, spot) for spot in self._others):
            return sources
        for source in self._sample.kin.of(sources):
            for more in self._joined(sources, (source,))[:1]:
                changed = [s for s in self._others if self.read(more, s) != self.read(sources, s)]
                if changed and self._is_sound(sources, more, changed):
                    sources = more
        return sources

    def _is_sound(self, sources: Sources, more: Sources, spots: Sequence[Spot]) -> bool:
        """Whether *more* does no harm to the examples, and gives likely values at *spots*."""
        is_likely = fmean(self._merit(more, spot) for spot in spots) > LIKELY
        return is_likely and self._gain(more, self._cases) >= self._gain(sources, self._cases)

    def _with_namesakes(self, sources: Sources) -> Sources:
        """Add the slots in which other pages have the same label, as no example showed them."""
        label = self._witness.label(sources[0]) if sources and not self._shape.many else ""
        for spot in self._others if label else ():
            if self.read(sources, spot) or label not in spot.sheet.labels or spot.anchor:
                continue
            model = sources[0]
            for node in dict.fromkeys(cell.node for cell in spot.sheet.cells):
                if self._sample.tag(node) == self._sample.tag(model.node):
                    more = (*sources, replace(model, node=node, label=label, index=None))
                    if self._is_sound(sources, more, [spot]):
                        sources = more
                        break
        return sources

    def _rivalry(self, best: Sources, rivals: list[Sources]) -> str:
        for spot in self._others:
            for rival in rivals:
                ours, theirs = self.read(best, spot), self.read(rival, spot)
                if ours and theirs and list(map(key, ours)) != list(map(key, theirs)):
                    one, other = (", ".join(texts)[:60] for texts in (ours, theirs))
                    return (
                        f"{self._shape.path} may be {one!r} or {other!r} on {spot.sheet.name}; "
                        "the first is taken, and an example of that page would settle it"
                    )
        return ""

    def finished(self, sources: Sources) -> Choice:
        """The field that reads *sources*, less the texts that the examples rule out."""
        every = [*(case.spot for case in self._cases), *self._others]
        counts = Counter(text for spot in every for text in set(self.read(sources, spot)))
        unless = {*self._shape.unless, *self._fillers(sources), *self._witness.uncut(sources)}
        faults = 0
        for spot, wanted, rejected, _ in self._cases:
            missing, extra = _unmatched(wanted, self.read(sources, spot))
            faults += len(missing)
            for text in extra:
                refused = any(value.is_read_as(text) for value in rejected)
                if refused or not wanted:
                    is_filler = refused or self._witness.likeness.rules_out(text)
                    is_filler |= counts[text] > 1 and not is_figure(text)
                    if is_filler and not any(value.is_read_as(text) for value in self._wanted):
                        unless.add(text)
                    faults += text not in unless
        if known := set(map(key, unless)):  # In any spelling, and so is a dash in its stead.
            unless |= {text for text in counts if key(text) in known or is_separator(text)}
        texts = [text for text in counts if text not in unless]
        field = replace(
            self._field, sources=sources, absent=not sources, unless=tuple(sorted(unless))
        )
        return Choice(described(field, self._shape, self._wanted, texts), faults, self._doubt)


def _unmatched(wanted: Sequence[Value], texts: list[str]) -> tuple[list[Value], list[str]]:
    """The values that are not among the texts, and the texts that are left over."""
    missing, left = [], list(texts)
    keys = list(map(key, left))
    for value in wanted:
        if not value.is_number and value.keys[0] in keys:
            at = keys.index(value.keys[0])
        else:
            loose = left if value.is_loose else ()
            at = next((k for k, text in enumerate(loose) if value.equals(text, link=True)), -1)
        if at < 0:
            missing.append(value)
        else:
            del left[at], keys[at]
    return missing, left


def described(field: Field, shape: Shape, wanted: Sequence[Value], texts: Sequence[str]) -> Field:
    """*field* with samples of its *texts* and, if it was taught as numbers, how to read them."""
    field = replace(field, samples=samples_of(texts))
    if not shape.numeric:
        return replace(field, kind=kind_of(texts))
    fractions = any(isinstance(value.typed, float) for value in wanted)
    typed = {value.typed for value in wanted}
    votes = {}
    for mark in amounts.MARKS:
        numbers = [Kind("number", (mark,)).read(text) for text in texts]
        votes[mark] = len(typed.intersection(numbers)), sum(n is not None for n in numbers)
    marks = tuple(mark for mark in votes if votes[mark] == max(votes.values()))
    return replace(field, numeric=True, kind=Kind("number", marks, fractions=fractions))
