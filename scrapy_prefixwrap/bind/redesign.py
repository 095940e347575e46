"""Keep a wrapper's fields on another layout. A name moves on evidence, or its field is lost."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate
from typing import Any

from scrapy_prefixwrap.bind.assignment import Placement, bind
from scrapy_prefixwrap.bind.candidates import Candidates, RecordRegion
from scrapy_prefixwrap.bind.documents import same_part
from scrapy_prefixwrap.bind.placing import Placements, unplaced
from scrapy_prefixwrap.bind.resemblance.evidence import ResemblanceEvidence
from scrapy_prefixwrap.bind.same_values import rebound
from scrapy_prefixwrap.bind.sample import Sample
from scrapy_prefixwrap.bind.wanted import fields_in, texts_at, wanted_from
from scrapy_prefixwrap.page import Page
from scrapy_prefixwrap.schema.model import (
    Entry,
    Field,
    Records,
    entries_in,
    map_fields,
    parts_in,
    sources_in,
)
from scrapy_prefixwrap.text import Kind, kind_of
from scrapy_prefixwrap.wrapper import Wrapper

MAX_FURNITURE = 50
"""Fields of furniture that are looked for. A script's state has hundreds, which nobody reads."""


def redesigned(wrapper: Wrapper, old: Sequence[Page], sample: Sample) -> Placements:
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
    found = {
        entry.name: same_part(entry, wrapper.grammar, sample.grammar)
        or withheld.get(entry.name)
        or _moved(entry, _entry_of(placements.get(entry.name)), entry.name, evidence, sample)
        for entry in wrapper.fields
    }
    return {
        each.name: _without_rejected(wrapper, old, each, found[each.name])
        for each in wrapper.fields
    }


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
    shown, everywhere = wrapper.shown(), Candidates(sample)
    evidence = ResemblanceEvidence(wrapper, shown, [each.page for each in sample.pages], everywhere)
    entries = replace(wrapper, fields=tuple(placed.values())).shown()
    made = list(map(evidence.as_made, wanted_from(entries).values()))
    scopes = {"": everywhere}
    for path, entry in entries_in(entries):
        outer = scopes.get(path.removesuffix(entry.name))
        if outer and isinstance(entry, Records) and entry.nodes and not entry.more:
            scopes[f"{path}."] = outer.within(RecordRegion(entry.nodes, entry.across))
    found = {}
    for prefix, candidates in scopes.items():
        lost = {path: e for path, e in entries_in(shown) if e.is_lost and path == prefix + e.name}
        wanted = wanted_from(lost.values(), prefix).values()
        for each in bind(wanted, evidence, candidates, made).values():
            path = each.wanted.path
            found[path] = _moved(lost[path], each.entry, path, evidence, sample)
    return found


def _entry_of(placement: Placement | None) -> Entry | None:
    return placement.entry if placement else None


def _moved(
    old: Entry, new: Entry | None, path: str, evidence: ResemblanceEvidence, sample: Sample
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
    return replace(
        old, sources=sources, kind=_kind(old, values, sample.language), traits=(), absent=False
    )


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
