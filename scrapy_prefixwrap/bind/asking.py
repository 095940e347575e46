"""From a sample and the names of fields to a wrapper that has exactly those fields."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace

from scrapy_prefixwrap.bind.assignment import Placement
from scrapy_prefixwrap.bind.by_name.evidence import (
    Answer,
    bind_by_name,
)
from scrapy_prefixwrap.bind.by_name.features import PROSE
from scrapy_prefixwrap.bind.placing import NO_GRAMMAR, Placements, counterparts, with_placements
from scrapy_prefixwrap.bind.wanted import Wanted, wanted_by_name
from scrapy_prefixwrap.columns.candidates import Candidates, RecordRegion
from scrapy_prefixwrap.columns.place import MAJORITY
from scrapy_prefixwrap.columns.sample import Sample
from scrapy_prefixwrap.columns.unaided.build import MAIN_SHARE
from scrapy_prefixwrap.notes import Note
from scrapy_prefixwrap.wrapper import Wrapper
from scrapy_prefixwrap.wrapper.fields import Asked, Entry, Records, entries_in, sources_in


def ask(sample: Sample, asked: tuple[Asked, ...], template: str | None) -> Wrapper:
    """Return the wrapper with the *asked* fields. One that is not found is null, and has a note.

    If the page is a listing whose records have the fields, each record becomes an item.
    """
    candidates = Candidates(sample)
    wanted, per_record = list(map(wanted_by_name, asked)), False
    found = bind_by_name(wanted, candidates)
    if not any(each.fields for each in asked):
        listed = bind_by_name(as_list := [_as_list(asked)], candidates)
        if per_record := any(_is_listing(each, found, candidates) for each in listed.placements):
            wanted, found = as_list, listed
    fields = found.entries
    lists = [each for each in fields if isinstance(each, Records) and each.nodes]
    if len(lists) == 1:
        fields = tuple(replace(lists[0], main=True) if e is lists[0] else e for e in fields)
    blank = Wrapper(template or "", (), NO_GRAMMAR, taught=True, asked=asked, per_record=per_record)
    wrapper = with_placements(blank, {each.name: each for each in fields}, sample)
    return replace(wrapper, doubts=tuple(_notes(wanted, fields)))


def asked_again(wrapper: Wrapper, placements: Placements, sample: Sample) -> Placements:
    """Return the asked fields that were never found, if the sample shows them in other places."""
    absent = {path for path, entry in entries_in(wrapper.fields) if entry.absent}
    if not (absent and wrapper.asked):
        return {}
    wanted = [_as_list(wrapper.asked)] if wrapper.per_record else map(wanted_by_name, wrapper.asked)
    answer = bind_by_name(list(wanted), Candidates(sample))
    placed = tuple(placements[each.name] for each in wrapper.fields if each.name in placements)
    taken = set(sources_in(placed))
    return {
        path + entry.name: entry
        for path, _, entry in counterparts(placed, answer.entries)
        if path + entry.name in absent
        and not entry.absent
        and taken.isdisjoint(sources_in((entry,)))
    }


def _notes(fields: Iterable[Wanted], entries: tuple[Entry, ...]) -> Iterator[Note]:
    for wanted, entry in zip(fields, entries, strict=True):
        if entry.absent:
            yield Note(wanted.path, "not_found", _advice(wanted, entry))
        elif isinstance(entry, Records):
            yield from _notes(wanted.fields.values(), entry.fields)


def _advice(wanted: Wanted, entry: Entry) -> str:
    if isinstance(entry, Records):
        return "no list of such records was found. Give an example, or pick it in the report"
    column = wanted.words.column if wanted.words else ""
    cause = f"the pages have no column or label {column!r}" if column else "not found"
    tries = " or ".join(f"{entry.name}={each.column} ({each.sample!r})" for each in entry.nearest)
    remedy = f"Try {tries}, give an example" if tries else "Give an example"
    return f"{cause}. {remedy}, or pick it in the report"


def _as_list(asked: tuple[Asked, ...]) -> Wanted:
    """Return a list of records that have the *asked* fields, under a name that none of them has."""
    name = "items"
    while any(each.name == name for each in asked):
        name += "_"
    return wanted_by_name(Asked(name, many=True, fields=asked))


def _is_listing(listed: Placement, own: Answer, page: Candidates) -> bool:
    """Whether the page's main list has the fields, and the page itself has fewer of them."""
    assert isinstance(listed.entry, Records)
    records = page.within(RecordRegion(listed.entry.nodes, listed.entry.across))
    overview = records.overview
    outside = [x for x in own.placements if not records.holds([s.node for s in x.sources])]
    kinds = {each.wanted.words.kind for each in listed.inner if each.wanted.words}
    if outside and kinds <= {"title", *PROSE} and not overview.has_linked_headline:
        return False  # Prose under headings without links is one text in sections.
    usual = sum(overview.coverage(each.column) > MAJORITY for each in listed.inner)
    is_main = overview.text_size > MAIN_SHARE * page.overview.text_size
    # Any record has something like a title, so one of several fields does not make a listing.
    return is_main and usual > len(outside) and usual >= min(2, len(own.entries))
