"""Put the places that were chosen for some fields into a wrapper.

Learning, widening, relearning and fixing differ in how they choose places. All of them end here.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import count
from typing import Any, TypeAlias

from scrapy_prefixwrap.bind.anchors import with_anchors
from scrapy_prefixwrap.bind.renumbering import renumbered
from scrapy_prefixwrap.bind.usual import with_caption, with_usual_values
from scrapy_prefixwrap.bind.wanted import values_at
from scrapy_prefixwrap.bind.wordings import with_wordings
from scrapy_prefixwrap.columns.column import Trail
from scrapy_prefixwrap.columns.sample import Sample
from scrapy_prefixwrap.columns.slots import SlotTree
from scrapy_prefixwrap.columns.unaided.captions import with_headers
from scrapy_prefixwrap.errors import LearningError
from scrapy_prefixwrap.ufre.grammar import (
    Element,
    Symbol,
    ids_in,
    parts,
    pruned,
)
from scrapy_prefixwrap.ufre.notation import notation
from scrapy_prefixwrap.wrapper import Style, Wrapper, unnamed
from scrapy_prefixwrap.wrapper.fields import (
    Entry,
    Field,
    Records,
    entries_in,
    map_fields,
    nodes_of,
    with_fields,
)

Placements: TypeAlias = Mapping[str, Entry]
"""How to read each of some fields, by its dotted name. The nodes are those of one sample."""

NO_GRAMMAR = Element(0, Symbol("html"))
"""The grammar of a wrapper that reads nothing yet, and of responses that have no tree."""
ALL_FIELDS = Style(furniture=True)


def with_placements(
    wrapper: Wrapper, placements: Placements, sample: Sample, only: Collection[str] | None = None
) -> Wrapper:
    """Return *wrapper* with some fields read from new places. A name that it lacks is added.

    Every other field is still read by the grammar that it was learned with. The sample's grammar
    decides from now on whether a page fits, unless the change is a fix of *only* some fields.
    Raise `LearningError` if a field that was not to change gives other values on the sample.
    """
    grammars = wrapper.grammars
    is_known = any(each is sample.grammar for each in grammars)
    # The nodes of a new grammar are numbered after those of the old ones. All share the root.
    offset = 0 if is_known else max(ids_in(*grammars))
    root = sample.grammar.id

    def number(node: int) -> int:
        return wrapper.grammar.id if node == root and not is_known else node + offset

    moved = {path: renumbered(each, number) for path, each in _described(placements, sample)}
    result = replace(
        wrapper, fields=placed_in(wrapper.fields, moved), sample_size=len(sample.pages)
    )
    new = renumbered(_grammar_for(result, sample, offset), number)
    read = nodes_of(result.fields)
    kept = [new if each is sample.grammar else pruned(each, read) for each in grammars]
    if not is_known:
        kept.insert(0 if only is None else len(kept), new)
    found = {path for path, entry in entries_in(result.fields) if not entry.absent}
    doubts = (n for n in wrapper.doubts if n.code != "not_found" or n.field not in found)
    result = _with_grammars(replace(result, doubts=tuple(doubts)), kept)
    _check(wrapper, result, sample, placements if only is None else only)
    if result.template:
        return result
    identity = notation(result.grammar, {}) + (" ".join(placements) if result.taught else "")
    return replace(result, template=unnamed(identity))


def _described(placements: Placements, sample: Sample) -> Iterator[tuple[str, Entry]]:
    """Yield each entry with what the sample shows of it: its header, label and usual values."""
    captioned = partial(with_caption, sample=sample)
    entries = [map_fields(e, captioned) for e in with_headers(tuple(placements.values()), sample)]
    own = tuple(e for path, e in zip(placements, entries, strict=True) if path == e.name)
    usual = {each.name: each for each in with_usual_values(own, sample.items(own), sample)}
    return ((path, usual.get(path, e)) for path, e in zip(placements, entries, strict=True))


def placed_in(
    entries: tuple[Entry, ...], placements: Placements, path: str = ""
) -> tuple[Entry, ...]:
    """Return *entries* with the *placements*. A field keeps its position, and stays dropped."""
    own = {e.name: e for name, e in placements.items() if name == path + e.name}
    merged = [_in_place_of(e, own.pop(e.name)) if e.name in own else e for e in entries]

    def with_inner(entry: Entry) -> Entry:
        if isinstance(entry, Field):
            return entry
        return with_fields(entry, lambda f: placed_in(f, placements, f"{path}{entry.name}."))

    return tuple(map(with_inner, (*merged, *own.values())))


def _in_place_of(old: Entry, new: Entry) -> Entry:
    """Return *new* with the user's choices for *old*. A field that a new list lacks is lost."""
    if isinstance(old, Field) or isinstance(new, Field):
        return replace(new, furniture=old.furniture)
    blank = tuple(map(unplaced, old.fields))
    new = with_fields(new, lambda inner: placed_in(blank, {each.name: each for each in inner}))
    return replace(new, furniture=old.furniture, main=old.main or (new.main and old.absent))


def counterparts(
    placed: tuple[Entry, ...],
    found: tuple[Entry, ...],
    path: str = "",
    around: Records | None = None,
) -> Iterator[tuple[str, Records | None, Entry]]:
    """Yield the entries that were *found*, each with the *placed* list that it could join.

    A list that is placed already is not yielded, but its fields are, with the path of that list.
    """
    lists = {frozenset(e.nodes): e for e in placed if isinstance(e, Records) and e.nodes}
    for entry in found:
        known = lists.get(frozenset(entry.nodes)) if isinstance(entry, Records) else None
        if known and isinstance(entry, Records) and known.across == entry.across:
            yield from counterparts(known.fields, entry.fields, f"{path}{known.name}.", known)
        else:
            yield path, around, entry


def unplaced(entry: Entry) -> Entry:
    """Return *entry* with no place to read it from."""
    if isinstance(entry, Field):
        return replace(entry, sources=())
    inner = tuple(map(unplaced, entry.fields))
    return Records(entry.name, (), inner, entry.furniture, main=entry.main, absent=entry.absent)


def _grammar_for(wrapper: Wrapper, sample: Sample, offset: int) -> Element:
    """Return the part of the sample's grammar that the fields read, ready for pages that differ."""
    read, shown = (
        frozenset(node - offset for node in nodes_of(entries) if node > offset)
        for entries in (wrapper.fields, wrapper.shown())
    )
    if not wrapper.taught:
        grammar = with_anchors(pruned(sample.grammar, read), sample)
        return with_wordings(grammar, sample, shown)
    if not nodes_of(wrapper.fields):
        return sample.grammar  # Pages must still fit, so that the fields are looked for again.
    return with_anchors(sample.grammar_for(read), sample)


def _with_grammars(wrapper: Wrapper, grammars: Sequence[Element]) -> Wrapper:
    """The first grammar that reads a field of the items decides whether a page fits."""
    shown = nodes_of(wrapper.shown())
    judges = (each for each in grammars if not shown.isdisjoint(ids_in(each) - {each.id}))
    main = next(judges, grammars[0])
    spare = count(max(ids_in(*grammars)) + 1)
    earlier = [replace(g, id=next(spare)) for g in grammars if g is not main and parts(g)]
    return replace(wrapper, grammar=replace(main, id=wrapper.grammar.id), earlier=tuple(earlier))


def _check(before: Wrapper, after: Wrapper, sample: Sample, changed: Collection[str]) -> None:
    """Compare the fields and the records that are not *changed* on each page that was readable."""
    kept = [
        path
        for path, entry in entries_in(before.shown())
        if nodes_of((entry,)) and not any(f"{path}.".startswith(f"{name}.") for name in changed)
    ]
    for each in sample.pages if kept else ():
        old, new = before.extract(each.page), after.extract(each.page)
        for path in kept if "_error" not in old else ():
            # A fix may give a list its first records on a page.
            top = path.partition(".")[0]
            is_filled = not old[top] and any(name.startswith(f"{top}.") for name in changed)
            if not is_filled and _outline(old, path) != _outline(new, path):
                raise LearningError(f"that would change {path} on {each.name}")


def _outline(item: Mapping[str, Any], path: str) -> list[Any]:
    """Return the values of a field, or an empty record for each record of a list."""
    return [{} if isinstance(each, dict) else each for each in values_at(item, path)]


def trails_of(wrapper: Wrapper) -> dict[int, Trail]:
    """Return the elements around each node of the wrapper's grammars."""
    return {n: t for each in wrapper.grammars for n, t in SlotTree(each).trails.items()}
