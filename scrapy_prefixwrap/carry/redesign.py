"""Another layout under the same schema: a name moves on evidence, or is lost."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import accumulate
from typing import NamedTuple

from scrapy_prefixwrap.carry.assemble import Path, finished, leaves
from scrapy_prefixwrap.carry.candidates import Candidate, Region, Supply
from scrapy_prefixwrap.carry.claims import Claim, Judge
from scrapy_prefixwrap.carry.documents import same_part
from scrapy_prefixwrap.carry.evidence import pair_pages
from scrapy_prefixwrap.carry.known import values_at
from scrapy_prefixwrap.carry.places import Survey, homes_of, medium_of
from scrapy_prefixwrap.carry.portraits import Portrait, Sheets
from scrapy_prefixwrap.page import Page
from scrapy_prefixwrap.page.scripts import MEMBER
from scrapy_prefixwrap.schema.columns import Observed
from scrapy_prefixwrap.schema.kinds import Kind, kind_of
from scrapy_prefixwrap.schema.model import Entry, Field, Records, map_fields, sources_in
from scrapy_prefixwrap.wrapper import Style, Wrapper

MAX_FURNITURE = 50
"""Fields of furniture that are looked for. A script's state has hundreds, which nobody reads."""
_ALL = Style(furniture=True)


class Redesigned(NamedTuple):
    wrapper: Wrapper
    pairs: dict[int, int]
    """The numbers of old and new pages that are about the same thing."""


def redesigned(
    wrapper: Wrapper, old: Sequence[Page], survey: Survey, suggested: tuple[Entry, ...]
) -> Redesigned:
    shown = [entry for entry in wrapper.fields if not entry.furniture]
    furniture = [entry for entry in wrapper.fields if entry.furniture]
    sizes = accumulate(len(list(leaves([entry]))) for entry in furniture)
    rest = [entry for entry, size in zip(furniture, sizes, strict=True) if size <= MAX_FURNITURE]
    portraits = _portraits(wrapper, [*shown, *rest], old)
    scripts = any(portraits[path].medium == MEMBER for path, f in leaves(shown) if not f.furniture)
    supply = Supply(survey, suggested, list(sources_in((*shown, *rest))), scripts)
    pairs = pair_pages(old, list(portraits.values()), survey.pages, supply.portraits)
    judge = Judge(portraits, supply, pairs)
    claims = judge.settle(shown)
    claims |= judge.settle(rest, settled=claims.values())
    fields = tuple(
        same_part(entry, wrapper.grammar, survey.observed.grammar)
        or _moved(entry, claims.get(entry.name, Claim(0, {})), portraits, survey)
        for entry in wrapper.fields
    )
    carried = replace(wrapper, fields=fields, grammar=survey.observed.grammar, earlier=(), notes=())
    return Redesigned(finished(carried, survey, suggested), pairs)


def recovered(wrapper: Wrapper, survey: Survey, suggested: tuple[Entry, ...]) -> Wrapper:
    """*wrapper*, which has the survey's grammar, with the lost fields that its pages now show."""
    portraits = _portraits(wrapper, [e for e in wrapper.fields if not e.furniture], survey.pages)
    judge = Judge(portraits, Supply(survey, suggested, ()), {})
    # What another field reads is taken.
    read = {path: [Candidate((), frozenset(), p)] for path, p in portraits.items() if p.values}
    settled = [Claim(0, read)]

    def again(entries: tuple[Entry, ...], path: Path, region: Region | None) -> tuple[Entry, ...]:
        lost = [entry for entry in entries if entry.is_lost and not entry.furniture]
        claims = judge.settle(lost, path, region, settled)
        found: list[Entry] = []
        for entry in entries:
            if entry.name in claims:
                entry = _moved(entry, claims[entry.name], portraits, survey, path)
            elif (
                type(entry) is Records
                and not entry.furniture
                and entry.nodes
                and set(entry.nodes) <= survey.order.keys()
            ):
                depth = max(len(survey.layout.lists[node]) for node in entry.nodes)
                own = Region(entry.nodes, depth, entry.across)
                entry = replace(entry, fields=again(entry.fields, (*path, entry.name), own))
            found.append(entry)
        return tuple(found)

    return replace(wrapper, fields=again(wrapper.fields, (), None))


def _portraits(
    wrapper: Wrapper, entries: Sequence[Entry], pages: Sequence[Page]
) -> dict[Path, Portrait]:
    spelled = replace(wrapper, fields=_as_texts(wrapper.fields))
    items = [spelled.extract(page, _ALL) for page in pages]
    sheets, observed = Sheets(pages), Observed(wrapper.grammar, [page.root for page in pages])
    portraits = {}
    for path, field in leaves(entries):
        values = {number: list(values_at(item, path)) for number, item in enumerate(items)}
        homes = homes_of(observed, field.sources)
        portraits[path] = Portrait.of(field, values, sheets, homes, in_records=len(path) > 1)
        for source in field.sources[:1]:
            portraits[path].medium = medium_of(observed, source)
    return portraits


def _as_texts(entries: tuple[Entry, ...]) -> tuple[Entry, ...]:
    """A value is looked for as its page spells it, and 12.5 is not found in "12.50"."""
    return tuple(map_fields(each, lambda field: replace(field, numeric=False)) for each in entries)


def _moved(
    entry: Entry, claim: Claim, portraits: Mapping[Path, Portrait], survey: Survey, path: Path = ()
) -> Entry:
    path = (*path, entry.name)
    if isinstance(entry, Records):
        regions = claim.regions.get(path, [])
        nodes = sorted(
            {n for region in regions for n in region.nodes}, key=survey.order.__getitem__
        )
        fields = tuple(_moved(each, claim, portraits, survey, path) for each in entry.fields)
        across = any(region.across for region in regions)
        return Records(
            entry.name,
            tuple(nodes),
            fields,
            entry.furniture,
            across,
            entry.main,
            absent=entry.absent,
        )
    candidates = claim.parts.get(path)
    if not candidates:
        known = path in portraits and not entry.furniture
        traits = entry.traits or (portraits[path].stored() if known else ())
        return replace(entry, sources=(), traits=traits)
    sources = list(dict.fromkeys(source for each in candidates for source in each.sources))
    if entry.many:
        sources.sort(key=lambda source: survey.order[source.node])
    values = [v for each in candidates for page in each.portrait.values.values() for v in page]
    return replace(
        entry, sources=tuple(sources), kind=_kind(entry, values), traits=(), absent=False
    )


def _kind(field: Field, values: list[str]) -> Kind | None:
    """The same type, read as the new layout writes it."""
    old, new = field.kind, kind_of(values)
    if old is None or new is None:
        return old
    if new.name != old.name and not (field.numeric and new.name != "date"):
        return old
    if all(old.read(value) == new.read(value) for value in values):
        return old
    return replace(new, fractions=old.fractions or new.fractions)
