"""Learn the same layout from more pages, so that every field gives what it gave before."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import fields, is_dataclass, replace
from typing import Any, TypeVar

from scrapy_prefixwrap.bind.new_data import finished
from scrapy_prefixwrap.bind.redesign import with_lost_fields
from scrapy_prefixwrap.bind.same_values import rebound
from scrapy_prefixwrap.bind.sample import Sample
from scrapy_prefixwrap.schema.model import Islands, nodes_of
from scrapy_prefixwrap.ufre.grammar import parts, pruned
from scrapy_prefixwrap.wrapper import Wrapper

_T = TypeVar("_T")
_NODE_IDS = frozenset({"id", "node", "nodes", "span"})
"""The attributes in which grammars and fields hold the ids of nodes."""


def widened(wrapper: Wrapper, sample: Sample) -> Wrapper:
    """Return *wrapper* under the sample's grammar.

    A field that this grammar cannot give as it was is still read by the grammar that could.
    """
    moved = rebound(wrapper, wrapper.fields, sample)
    offset, root = max(sample.layout.rank) + 1, wrapper.grammar.id
    entries = tuple(
        moved.get(each.name) or renumbered(each, lambda n: n if n == root else n + offset)
        for each in wrapper.fields
    )
    grammars = (renumbered(each, offset.__add__) for each in (wrapper.grammar, *wrapper.earlier))
    earlier = tuple(kept for each in grammars if parts(kept := pruned(each, nodes_of(entries))))
    wider = replace(wrapper, fields=entries, grammar=sample.grammar, earlier=earlier)
    return finished(with_lost_fields(wider, sample) if wider.lost else wider, sample)


def renumbered(data: _T, number: Callable[[int], int]) -> _T:
    """Return a grammar, a field or a wrapper with the id of every node changed by *number*."""

    def change(value: Any, is_id: bool = False) -> Any:
        if type(value) is tuple:
            return tuple(change(each, is_id) for each in value)
        if is_id and type(value) is int:
            return number(value)
        if is_dataclass(value) and not isinstance(value, type | Islands):
            return renumbered(value, number)
        return value

    own: Any = data
    changes = {f.name: change(getattr(own, f.name), f.name in _NODE_IDS) for f in fields(own)}
    return replace(own, **changes)  # type: ignore[no-any-return]
