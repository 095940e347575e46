"""Learn the same layout from more pages, so that every field gives what it gave before."""

from __future__ import annotations

from dataclasses import replace

from scrapy_prefixwrap.bind.new_data import finished
from scrapy_prefixwrap.bind.redesign import with_lost_fields
from scrapy_prefixwrap.bind.renumbering import renumbered
from scrapy_prefixwrap.bind.same_values import rebound
from scrapy_prefixwrap.bind.sample import MatchedSample
from scrapy_prefixwrap.schema.model import nodes_of
from scrapy_prefixwrap.ufre.grammar import parts, pruned
from scrapy_prefixwrap.wrapper import Wrapper


def widened(wrapper: Wrapper, sample: MatchedSample) -> Wrapper:
    """Return *wrapper* under the sample's grammar.

    A field that this grammar cannot give as it was is still read by the grammar that could.
    """
    moved = rebound(wrapper, wrapper.fields, sample)
    offset, root = max(sample.nesting.rank) + 1, wrapper.grammar.id
    entries = tuple(
        moved.get(each.name) or renumbered(each, lambda n: n if n == root else n + offset)
        for each in wrapper.fields
    )
    grammars = (renumbered(each, offset.__add__) for each in (wrapper.grammar, *wrapper.earlier))
    earlier = tuple(kept for each in grammars if parts(kept := pruned(each, nodes_of(entries))))
    wider = replace(wrapper, fields=entries, grammar=sample.grammar, earlier=earlier)
    return finished(with_lost_fields(wider, sample) if wider.lost else wider, sample)
