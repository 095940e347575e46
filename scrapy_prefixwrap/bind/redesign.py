"""Keep a wrapper's fields on another layout. A name moves on evidence, or its field is lost."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate
from typing import NamedTuple

from scrapy_prefixwrap.bind.assignment import Placement, bind
from scrapy_prefixwrap.bind.candidates import Candidates, RecordRegion
from scrapy_prefixwrap.bind.documents import same_part
from scrapy_prefixwrap.bind.new_data import finished
from scrapy_prefixwrap.bind.resemblance.evidence import ResemblanceEvidence
from scrapy_prefixwrap.bind.same_values import rebound
from scrapy_prefixwrap.bind.sample import MatchedSample
from scrapy_prefixwrap.bind.wanted import fields_in, wanted_from
from scrapy_prefixwrap.page import Page
from scrapy_prefixwrap.schema.model import Entry, Field, Records, sources_in
from scrapy_prefixwrap.text import Kind, kind_of
from scrapy_prefixwrap.wrapper import Wrapper

MAX_FURNITURE = 50
"""Fields of furniture that are looked for. A script's state has hundreds, which nobody reads."""


class Redesigned(NamedTuple):
    wrapper: Wrapper
    pairs: dict[int, int]
    """The numbers of old and new pages that are about the same thing."""


def redesigned(wrapper: Wrapper, old: Sequence[Page], sample: MatchedSample) -> Redesigned:
    """Bind the fields that *wrapper* reads from the *old* pages to the layout of *sample*."""
    shown = tuple(entry for entry in wrapper.fields if not entry.furniture)
    furniture = [entry for entry in wrapper.fields if entry.furniture]
    sizes = accumulate(len(list(fields_in((entry,)))) for entry in furniture)
    rest = tuple(each for each, size in zip(furniture, sizes, strict=True) if size <= MAX_FURNITURE)
    candidates = Candidates(sample, list(sources_in(shown + rest)))
    evidence = ResemblanceEvidence(wrapper, shown + rest, old, candidates)
    placements = bind(wanted_from(shown).values(), evidence, candidates)
    placements |= bind(wanted_from(rest).values(), evidence, candidates, list(placements.values()))
    withheld = _withheld(wrapper, [each for each in shown if each.name not in placements], sample)
    fields = tuple(
        same_part(entry, wrapper.grammar, sample.grammar)
        or withheld.get(entry.name)
        or _moved(entry, _entry_of(placements.get(entry.name)), entry.name, evidence, sample)
        for entry in wrapper.fields
    )
    carried = replace(wrapper, fields=fields, grammar=sample.grammar, earlier=(), doubts=())
    return Redesigned(finished(carried, sample), evidence.pairs)


def _withheld(wrapper: Wrapper, lost: Sequence[Entry], sample: MatchedSample) -> dict[str, Entry]:
    """Return the *lost* fields whose place is still there, but holds a notice instead of a value.

    "Sign in to see the price" is such a notice. The field keeps its place, and is null while the
    notice stands in it.
    """
    items = [wrapper.extract(each.page) for each in sample.pages]
    notices = {}
    for field in (each for each in lost if isinstance(each, Field) and not each.many):
        counts = Counter(item[field.name] for item in items if isinstance(item[field.name], str))
        for text, count in counts.most_common(1):
            if 2 * count > len(items) and text not in field.samples:
                notices[field] = text
    found = rebound(wrapper, tuple(notices), sample) if notices else {}
    return {
        field.name: replace(moved, unless=(*field.unless, text))
        for field, text in notices.items()
        if isinstance(moved := found.get(field.name), Field)
    }


def with_lost_fields(wrapper: Wrapper, sample: MatchedSample) -> Wrapper:
    """Return *wrapper*, which has the sample's grammar, with the lost fields that it now shows."""
    shown = tuple(entry for entry in wrapper.fields if not entry.furniture)
    everywhere = Candidates(sample)
    evidence = ResemblanceEvidence(wrapper, shown, [each.page for each in sample.pages], everywhere)
    made = list(map(evidence.as_made, wanted_from(shown).values()))

    def again(entries: tuple[Entry, ...], path: str, candidates: Candidates) -> tuple[Entry, ...]:
        lost = wanted_from((each for each in entries if each.is_lost and not each.furniture), path)
        placements = bind(lost.values(), evidence, candidates, made)
        found: list[Entry] = []
        for entry in entries:
            name = path + entry.name
            if entry.name in placements:
                entry = _moved(entry, placements[entry.name].entry, name, evidence, sample)
            elif (
                isinstance(entry, Records)
                and not (entry.furniture or entry.more)
                and sample.has(entry.nodes)
            ):
                within = candidates.within(RecordRegion(entry.nodes, entry.across))
                entry = replace(entry, fields=again(entry.fields, f"{name}.", within))
            found.append(entry)
        return tuple(found)

    return replace(wrapper, fields=again(wrapper.fields, "", everywhere))


def _entry_of(placement: Placement | None) -> Entry | None:
    return placement.entry if placement else None


def _moved(
    old: Entry, new: Entry | None, path: str, evidence: ResemblanceEvidence, sample: MatchedSample
) -> Entry:
    """Return the *old* entry at the places of the *new*. With none, it is lost."""
    if isinstance(old, Records):
        new = new if isinstance(new, Records) else Records(old.name, (), ())
        inner = {each.name: each for each in new.fields}
        fields = tuple(
            _moved(each, inner.get(each.name), f"{path}.{each.name}", evidence, sample)
            for each in old.fields
        )
        nodes = tuple(sorted(set(new.nodes), key=sample.nesting.rank.__getitem__))
        kept = replace(new, furniture=old.furniture, main=old.main, absent=old.absent)
        return replace(kept, nodes=nodes, fields=fields)
    values = list(sample.column(new.sources).values.values()) if isinstance(new, Field) else []
    if not (isinstance(new, Field) and values) or (
        old.flag and not any(old.flag.is_in(text, new.sources[0].attribute) for text in values)
    ):
        is_known = path in evidence.old and not old.furniture
        traits = old.traits or (evidence.old[path].stored() if is_known else ())
        return replace(old, sources=(), traits=traits)
    sources = tuple(dict.fromkeys(new.sources))
    sources = sample.in_order(sources) if old.many else sources
    return replace(old, sources=sources, kind=_kind(old, values), traits=(), absent=False)


def _kind(field: Field, values: list[str]) -> Kind | None:
    """Return the field's type, read as the new layout writes it."""
    old, new = field.kind, kind_of(values)
    if old is None or new is None:
        return old
    if new.name != old.name and not (field.numeric and new.name != "date"):
        return old
    if old == new or all(old.read(value) == new.read(value) for value in values):
        return old
    return replace(new, fractions=old.fractions or new.fractions)
