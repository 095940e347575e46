"""Another layout under the same schema: a name moves on evidence, or is lost."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace

from scrapy_prefixwrap.carry.assemble import Path, leaves, with_new_data
from scrapy_prefixwrap.carry.candidates import Supply
from scrapy_prefixwrap.carry.claims import Claim, Judge
from scrapy_prefixwrap.carry.evidence import pair_pages
from scrapy_prefixwrap.carry.known import values_at
from scrapy_prefixwrap.carry.places import Survey, homes_of
from scrapy_prefixwrap.carry.portraits import Portrait, Sheets
from scrapy_prefixwrap.page import Page
from scrapy_prefixwrap.schema.columns import Observed
from scrapy_prefixwrap.schema.kinds import Kind, kind_of
from scrapy_prefixwrap.schema.model import Entry, Records, nodes_of
from scrapy_prefixwrap.ufre.grammar import pruned
from scrapy_prefixwrap.wrapper import Style, Wrapper

_ALL = Style(furniture=True)


def redesigned(
    wrapper: Wrapper, old: Sequence[Page], survey: Survey, suggested: tuple[Entry, ...]
) -> Wrapper:
    portraits = _portraits(wrapper, old)
    cuts = (s.cut for _, field in leaves(wrapper.fields) for s in field.sources if s.cut)
    supply = Supply(survey, suggested, cuts)
    pairs = pair_pages(old, list(portraits.values()), survey.pages, supply.portraits)
    judge = Judge(portraits, supply, pairs)
    claims = judge.settle([entry for entry in wrapper.fields if not entry.furniture])
    rest = [entry for entry in wrapper.fields if entry.furniture]
    claims |= judge.settle(rest, settled=claims.values())
    fields = tuple(
        _moved(entry, claims.get(entry.name, Claim(0, {})), portraits, survey)
        for entry in wrapper.fields
    )
    carried = replace(wrapper, fields=fields, grammar=survey.observed.grammar, earlier=(), notes=())
    if not wrapper.taught:
        items = [carried.extract(page, _ALL) for page in survey.pages]
        fields = with_new_data(fields, suggested, survey, items)
    return replace(carried, fields=fields, grammar=pruned(carried.grammar, nodes_of(fields)))


def _portraits(wrapper: Wrapper, pages: Sequence[Page]) -> dict[Path, Portrait]:
    items = [wrapper.extract(page, _ALL) for page in pages]
    sheets, observed = Sheets(pages), Observed(wrapper.grammar, [page.root for page in pages])
    portraits = {}
    for path, field in leaves(wrapper.fields):
        values = {number: list(values_at(item, path)) for number, item in enumerate(items)}
        portraits[path] = Portrait.of(field, values, sheets, homes_of(observed, field.sources))
    return portraits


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
        return replace(entry, sources=(), traits=entry.traits or portraits[path].stored())
    sources = list(dict.fromkeys(source for each in candidates for source in each.sources))
    if entry.many:
        sources.sort(key=lambda source: survey.order[source.node])
    values = [v for each in candidates for page in each.portrait.values.values() for v in page]
    return replace(entry, sources=tuple(sources), kind=_kind(entry.kind, values), traits=())


def _kind(old: Kind | None, values: list[str]) -> Kind | None:
    """The same type, read as the new layout writes it."""
    new = kind_of(values)
    if old is None or new is None or new.name != old.name:
        return old
    if all(old.read(value) == new.read(value) for value in values):
        return old
    return replace(new, fractions=old.fractions or new.fractions)
