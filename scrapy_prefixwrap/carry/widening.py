"""The same layout, learned from more pages: every field must give what it gave before."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from typing import Any

from scrapy_prefixwrap.carry.assemble import Path, finished, leaves, placed
from scrapy_prefixwrap.carry.documents import same_part
from scrapy_prefixwrap.carry.known import cover, values_at
from scrapy_prefixwrap.carry.places import Place, Survey
from scrapy_prefixwrap.carry.redesign import recovered
from scrapy_prefixwrap.schema.columns import Observed, Trail
from scrapy_prefixwrap.schema.model import Entry, Field, Records, Source, nodes_of
from scrapy_prefixwrap.ufre.grammar import (
    AnyOrder,
    Choice,
    Element,
    Node,
    Optional,
    Repeat,
    pruned,
)
from scrapy_prefixwrap.wrapper import Style, Wrapper

_ALL = Style(furniture=True)


def widened(wrapper: Wrapper, survey: Survey, suggested: tuple[Entry, ...]) -> Wrapper:
    """*wrapper* under the survey's grammar.

    A field that this grammar cannot give as it was is still read by the grammar that could.
    """
    matches = [wrapper.match(page, _ALL) for page in survey.pages]
    items = [wrapper.fill(match) for match in matches]
    whole = [k for k, m in enumerate(matches) if not (m.binding.unread or m.binding.missed)]
    trails = {
        node: trail
        for grammar in (wrapper.grammar, *wrapper.earlier)
        for node, trail in Observed(grammar, ()).trails.items()
    }
    offset = max(survey.observed.trails) + 1
    fields, kept = [], set[int]()
    for entry in wrapper.fields:
        found = {
            path: _find(survey, path, field, items, whole, trails)
            for path, field in leaves([entry])
        }
        same = same_part(entry, wrapper.grammar, survey.observed.grammar)
        moved = same or placed(entry, found)
        old = [item[entry.name] for item in items]
        complete = all(found[path] or not field.sources for path, field in leaves([entry]))
        if not ((same or complete) and _agrees(old, survey.read(moved), whole)):
            moved = _shifted_entry(entry, offset)
            kept |= nodes_of((moved,))
        fields.append(moved)
    shifted = (_shifted(each, offset) for each in (wrapper.grammar, *wrapper.earlier))
    earlier = (pruned(each, frozenset(kept)) for each in shifted if isinstance(each, Element))
    carried = replace(
        wrapper,
        fields=tuple(fields),
        grammar=survey.observed.grammar,
        earlier=tuple(each for each in earlier if each.content),
    )
    if carried.lost:
        carried = recovered(carried, survey, suggested)
    return finished(carried, survey, suggested)


def _find(
    survey: Survey,
    path: Path,
    field: Field,
    items: Sequence[dict[str, Any]],
    whole: list[int],
    trails: dict[int, Trail],
) -> list[Place]:
    if not field.sources:
        return []
    known = {page: list(values_at(item, path)) for page, item in enumerate(items)}
    steps = _steps(trails[field.sources[0].node], field.sources[0].attribute)

    def likeness(place: Place) -> float:
        same_cut = place.source.cut == field.sources[0].cut
        other = _steps(place.trail, place.source.attribute)
        return SequenceMatcher(None, steps, other).ratio() + same_cut / 100

    cuts = list(dict.fromkeys(source.cut for source in field.sources if source.cut))
    complete = [page for page, values in known.items() if values or page in whole]
    return cover(
        survey, known, complete if len(path) == 1 and not field.many else whole, cuts, likeness
    )


def _steps(trail: Trail, attribute: str) -> list[str]:
    symbols = (element.symbol for element in trail)
    return [*(step for s in symbols for step in (s.tag, *s.marks, *s.tests)), "@" + attribute]


def _agrees(old: list[Any], new: list[Any], whole: list[int]) -> bool:
    """A page that fitted in whole gives the same. One that fitted in part may give more."""
    pairs = enumerate(zip(old, new, strict=True))
    return all(one == other if k in whole else _within(one, other) for k, (one, other) in pairs)


def _within(old: Any, new: Any) -> bool:
    if isinstance(old, dict):
        return all(_within(value, new[name]) for name, value in old.items())
    if isinstance(old, list):
        rest = iter(new or ())
        return all(any(_within(each, other) for other in rest) for each in old)
    return old is None or bool(old == new)


def _shifted_records(entry: Records, offset: int) -> Records:
    return replace(
        entry,
        nodes=tuple(node + offset for node in entry.nodes),
        fields=tuple(_shifted_entry(each, offset) for each in entry.fields),
        guards=tuple(replace(guard, node=guard.node + offset) for guard in entry.guards),
        more=tuple(_shifted_records(each, offset) for each in entry.more),
    )


def _shifted_entry(entry: Entry, offset: int) -> Entry:
    if isinstance(entry, Records):
        return _shifted_records(entry, offset)
    return replace(entry, sources=tuple(_shifted_source(each, offset) for each in entry.sources))


def _shifted_source(source: Source, offset: int) -> Source:
    if among := source.among:
        among = replace(among, nodes=tuple(node + offset for node in among.nodes))
    span = tuple(node + offset for node in source.span)
    return replace(source, node=source.node + offset, span=span, among=among)


def _shifted(node: Node, offset: int) -> Node:
    """*node* with higher ids, so that two grammars can serve one schema."""

    def each(nodes: tuple[Node, ...]) -> tuple[Node, ...]:
        return tuple(_shifted(part, offset) for part in nodes)

    match node:
        case Element():
            return replace(node, id=node.id + offset, content=each(node.content))
        case Repeat():
            return replace(node, id=node.id + offset, body=each(node.body))
        case Optional():
            return replace(node, body=each(node.body))
        case Choice() | AnyOrder():
            return replace(node, branches=tuple(map(each, node.branches)))
    return replace(node, id=node.id + offset)
