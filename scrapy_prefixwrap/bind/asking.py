"""From a sample and the names of fields to a wrapper that has exactly those fields."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from statistics import fmean

from scrapy_prefixwrap.bind.assignment import Placement, bind
from scrapy_prefixwrap.bind.by_name.evidence import NameEvidence
from scrapy_prefixwrap.bind.by_name.sample import AskedSample
from scrapy_prefixwrap.bind.candidates import Candidates
from scrapy_prefixwrap.bind.placing import NO_GRAMMAR, Placements, counterparts, with_placements
from scrapy_prefixwrap.bind.sample import Sample
from scrapy_prefixwrap.bind.wanted import Wanted
from scrapy_prefixwrap.notes import Note
from scrapy_prefixwrap.schema.asked import Asked
from scrapy_prefixwrap.schema.build import MAIN_SHARE
from scrapy_prefixwrap.schema.model import Entry, Records, entries_in, sources_in
from scrapy_prefixwrap.wrapper import Wrapper

SETTLE = "Give an example of it, or pick it in the report"
CHECK = "If that is wrong, give an example of it, or pick it in the report"


def ask(sample: AskedSample, asked: tuple[Asked, ...], template: str | None) -> Wrapper:
    """Return the wrapper with the *asked* fields. One that is not found is null, and has a note.

    If the page is a listing whose records have the fields, each record becomes an item.
    """
    found, per_record = _Answer(asked, sample), False
    if not any(each.fields for each in asked):
        listed = _Answer(_as_list(asked), sample)
        if per_record := _is_listing(listed, found):
            found = listed
    fields = found.entries
    lists = [each for each in fields if isinstance(each, Records) and each.nodes]
    if len(lists) == 1:
        fields = tuple(replace(lists[0], main=True) if e is lists[0] else e for e in fields)
    blank = Wrapper(template or "", (), NO_GRAMMAR, taught=True, asked=asked, per_record=per_record)
    wrapper = with_placements(blank, {each.name: each for each in fields}, sample)
    return replace(wrapper, doubts=tuple(found.notes()))


def confidences(wrapper: Wrapper) -> dict[str, float]:
    """Return for each key of an item the chance that it is right, or 0 if it was not found."""
    entries = wrapper.listing.fields if wrapper.per_record and wrapper.listing else wrapper.shown()
    return {each.name: _confidence(each) for each in entries}


def _confidence(entry: Entry) -> float:
    if entry.absent or entry.is_lost:
        return 0.0
    return fmean(map(_confidence, entry.fields)) if isinstance(entry, Records) else entry.confidence


def asked_again(wrapper: Wrapper, placements: Placements, sample: Sample) -> Placements:
    """Return the asked fields that were never found, if the sample shows them in other places."""
    absent = {path for path, entry in entries_in(wrapper.fields) if entry.absent}
    if not (absent and isinstance(sample, AskedSample)):
        return {}
    answer = _Answer(_as_list(wrapper.asked) if wrapper.per_record else wrapper.asked, sample)
    placed = tuple(placements[each.name] for each in wrapper.fields if each.name in placements)
    taken = set(sources_in(placed))
    return {
        path + entry.name: entry
        for path, _, entry in counterparts(placed, answer.entries)
        if path + entry.name in absent
        and not entry.absent
        and taken.isdisjoint(sources_in((entry,)))
    }


class _Answer:
    """The choices that the evidence of names makes for some fields of a page."""

    def __init__(self, asked: Sequence[Asked], sample: AskedSample) -> None:
        self.wanted = [_wanted(each) for each in asked]
        self.evidence = NameEvidence(asked, sample.shortlist)
        self.choices = bind(self.wanted, self.evidence, Candidates(sample))

    @property
    def entries(self) -> tuple[Entry, ...]:
        made = list(self.choices.values())
        return tuple(
            self.choices[each.name].entry
            if each.name in self.choices
            else self.evidence.unbound(each, made)
            for each in self.wanted
        )

    def notes(self) -> Iterator[Note]:
        return _notes(self.wanted, list(self.choices.values()), self.evidence)


def _notes(
    wanted: Sequence[Wanted], made: Sequence[Placement], evidence: NameEvidence
) -> Iterator[Note]:
    choices = {choice.wanted: choice for choice in made}
    for each in wanted:
        if each not in choices:
            yield Note(each.path, "not_found", f"{evidence.explain(each, made)}. {SETTLE}")
        elif doubt := choices[each].doubt:
            text = f"only the order of the names points to {doubt}. {CHECK}"
            yield Note(each.path, "by_order", text)
        elif each.fields:
            choice = choices[each]
            yield from _notes(list(each.fields.values()), choice.inner, evidence.within(choice))


def _wanted(asked: Asked, prefix: str = "") -> Wanted:
    path = prefix + asked.name
    inner = {each.name: _wanted(each, f"{path}.") for each in asked.fields}
    return Wanted(asked.name, path, asked.many, fields=inner)


def _as_list(asked: tuple[Asked, ...]) -> tuple[Asked]:
    """Return a list of records that have the *asked* fields, under a name that none of them has."""
    name = "items"
    while any(each.name == name for each in asked):
        name += "_"
    return (Asked(name, many=True, fields=asked),)


def _is_listing(listed: _Answer, own: _Answer) -> bool:
    """Whether the page's main list has the fields, and the page itself has no more of them."""
    for choice in listed.choices.values():
        records = listed.evidence.within(choice).scope
        is_main = records.text_size > MAIN_SHARE * listed.evidence.scope.text_size
        outside = [each for each in own.choices.values() if not own.evidence.is_in(each, records)]
        # Any record has something like a title, so one field does not make a listing.
        sure = sum(map(listed.evidence.within(choice).is_sure, choice.inner))
        return is_main and sure >= (max(2, len(outside)) if outside else 1)
    return False
