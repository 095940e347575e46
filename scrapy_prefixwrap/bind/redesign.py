"""Keep a wrapper's fields on another layout. A name moves on evidence, or its field is lost."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate
from math import inf
from typing import Any

from scrapy_prefixwrap.bind.assignment import Placement, bind
from scrapy_prefixwrap.bind.placing import Placements, unplaced
from scrapy_prefixwrap.bind.resemblance.evidence import ResemblanceEvidence, remembered
from scrapy_prefixwrap.bind.same_values import rebound
from scrapy_prefixwrap.bind.wanted import Wanted, fields_in, texts_at, wanted_in
from scrapy_prefixwrap.columns.candidates import Candidates, RecordRegion
from scrapy_prefixwrap.columns.sample import Sample
from scrapy_prefixwrap.page import Page
from scrapy_prefixwrap.text import Kind, kind_of
from scrapy_prefixwrap.wrapper import Wrapper
from scrapy_prefixwrap.wrapper.fields import (
    Entry,
    Field,
    Records,
    entries_in,
    map_fields,
    parts_in,
    sources_in,
)

MAX_FURNITURE = 50
"""Fields of furniture that are looked for. A script's state has hundreds, which nobody reads."""


def redesigned(wrapper: Wrapper, old: Sequence[Page], sample: Sample) -> Placements:
    """Bind the fields that *wrapper* reads from the *old* pages to the layout of *sample*."""
    fields, evidence = remembered(wrapper, old, sample), ResemblanceEvidence()
    shown = [fields[name] for name in wrapper.field_names]
    furniture = [each for each in fields.values() if each not in shown]
    sizes = accumulate(len(list(wanted_in({"": each}))) for each in furniture)
    rest = [each for each, size in zip(furniture, sizes, strict=True) if size <= MAX_FURNITURE]
    candidates = Candidates(sample, list(sources_in(wrapper.shown())))
    placements = bind(shown, evidence, candidates)
    placements |= bind(rest, evidence, candidates, list(placements.values()))
    withheld = _withheld(wrapper, [e for e in wrapper.shown() if e.name not in placements], sample)
    found = {}
    for entry in wrapper.fields:
        new = placements[entry.name].entry if entry.name in placements else None
        moved = withheld.get(entry.name) or _moved(fields[entry.name], new, sample)
        found[entry.name] = _without_rejected(wrapper, old, entry, moved)
    return found


def _without_rejected(wrapper: Wrapper, old: Sequence[Page], entry: Entry, moved: Entry) -> Entry:
    """Return a *moved* list as lost, if it would let in records that *entry* was taught to drop.

    A record that most pages had, such as a row of headings, is still known by its texts.
    """
    is_guarded = any(isinstance(e, Records) and e.guards for e in parts_in((entry,)))
    if moved.is_lost or not (is_guarded and wrapper.taught):
        return moved
    lax = replace(wrapper, fields=tuple(map(_unguarded, wrapper.fields)))
    dropped: Counter[tuple[str, str]] = Counter()
    for kept, every in ((wrapper.extract(page), lax.extract(page)) for page in old):
        for path, field in fields_in((entry,)):
            extra = set(texts_at(every, path)) - set(texts_at(kept, path))
            dropped.update((field.name, text) for text in sorted(extra))
    if any(2 * pages <= len(old) for pages in dropped.values()):
        return unplaced(moved)
    return map_fields(
        moved,
        lambda f: replace(f, unless=(*f.unless, *(t for name, t in dropped if name == f.name))),
    )


def _unguarded(entry: Any) -> Any:
    if not isinstance(entry, Records):
        return entry
    fields, more = tuple(map(_unguarded, entry.fields)), tuple(map(_unguarded, entry.more))
    return replace(entry, fields=fields, more=more, guards=())


def _withheld(wrapper: Wrapper, lost: Sequence[Entry], sample: Sample) -> dict[str, Entry]:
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


def found_again(wrapper: Wrapper, placed: Placements, sample: Sample) -> Placements:
    """Return the places of the lost fields that the sample shows, beside those *placed* already."""
    fields = remembered(wrapper, [each.page for each in sample.pages], sample)
    wanted, evidence = {each.path: each for each in wanted_in(fields)}, ResemblanceEvidence()
    entries = dict(entries_in(replace(wrapper, fields=tuple(placed.values())).shown()))
    values = ((path, each) for path, each in entries.items() if isinstance(each, Field))
    made = [Placement(wanted[path], e, inf, (sample.column(e.sources),)) for path, e in values]
    scopes = {"": Candidates(sample)}
    for path, entry in entries.items():
        outer = scopes.get(path.removesuffix(entry.name))
        if outer and isinstance(entry, Records) and entry.nodes and not entry.more:
            scopes[f"{path}."] = outer.within(RecordRegion(entry.nodes, entry.across))
    found = {}
    for prefix, candidates in scopes.items():
        lost = [wanted[path] for path in wrapper.lost if path == prefix + wanted[path].name]
        for each in bind(lost, evidence, candidates, made).values():
            found[each.wanted.path] = _moved(each.wanted, each.entry, sample)
    return found


def _moved(wanted: Wanted, new: Entry | None, sample: Sample) -> Entry:
    """Return the old entry at the places of the *new*. With none it is lost, but remembered."""
    if isinstance(old := wanted.old, Records):
        new = new if isinstance(new, Records) else Records(old.name, (), ())
        inner = {each.name: each for each in new.fields}
        fields = tuple(
            _moved(each, inner.get(name), sample) for name, each in wanted.fields.items()
        )
        nodes = tuple(sorted(set(new.nodes), key=sample.nesting.rank.__getitem__))
        return replace(new, nodes=nodes, fields=fields, absent=old.absent and not nodes)
    assert old
    assert wanted.profile
    sources = tuple(dict.fromkeys(sources_in((new,) if new else ())))
    values = list(sample.column(sources).values.values()) if sources else []
    if not values or (
        old.flag and old.flag.of((sources[0], each) for each in values) != old.flag.found
    ):
        traits = old.traits or (() if old.furniture else wanted.profile.stored())
        return replace(old, sources=(), traits=traits)
    kind = _kind(old, values, sample.language)
    sources = sample.in_order(sources) if old.many else sources
    return replace(old, sources=sources, kind=kind, traits=(), absent=False)


def _kind(field: Field, values: list[str], language: str) -> Kind | None:
    """Return the field's type, read as the new layout writes it."""
    old, new = field.kind, kind_of(values, language)
    if old is None or new is None:
        return old
    if new.name != old.name and not (field.numeric and new.name != "date"):
        return old
    if old == new or all(old.read(value) == new.read(value) for value in values):
        return old
    return replace(new, fractions=old.fractions or new.fractions)
