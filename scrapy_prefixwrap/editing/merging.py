"""Put the fields of one wrapper into another, which then reads them with a second grammar."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import fields, is_dataclass, replace
from typing import Any, TypeVar

from scrapy_prefixwrap.schema.model import Entry, Field, Islands, Records, nodes_of, with_fields
from scrapy_prefixwrap.ufre.grammar import Element, Repeat, Slot, pruned, walk
from scrapy_prefixwrap.wrapper import Wrapper

_T = TypeVar("_T")
_NODE_IDS = frozenset({"id", "node", "nodes", "span"})
"""The attributes in which grammars and fields hold the ids of nodes."""


def merged(wrapper: Wrapper, other: Wrapper) -> Wrapper:
    """*wrapper*, with the fields of *other* in place of its own of the same names."""
    root = wrapper.grammar.id
    spare = max(node for each in (wrapper.grammar, *wrapper.earlier) for node in _ids(each)) + 1
    other_root = other.grammar.id
    other = _renumbered(other, lambda node: root if node == other_root else spare + 1 + node)
    by_name = {entry.name: entry for entry in other.fields}
    entries = tuple(
        _like(old, by_name[old.name]) if old.name in by_name else old for old in wrapper.fields
    )
    result = replace(wrapper, fields=entries)
    main, second = wrapper.grammar, other.grammar
    # The main grammar says whether a page fits, which it cannot do without a field in items.
    if nodes_of(result.shown()).isdisjoint(_ids(main) - {root}):
        main, second = second, main
    earlier = (replace(second, id=spare), *wrapper.earlier, *other.earlier)
    needed = (pruned(each, nodes_of(entries)) for each in earlier)
    return replace(
        result,
        grammar=main,
        earlier=tuple(each for each in needed if each.content),
        taught=wrapper.taught or not main.content,
    )


def _like(old: Entry, new: Entry | None) -> Entry:
    """*new*, with the fields of *old* in their order. Those that it lacks have no sources."""
    if isinstance(old, Field):
        return replace(new, furniture=old.furniture) if new else replace(old, sources=())

    def completed(entries: tuple[Entry, ...]) -> tuple[Entry, ...]:
        by_name = {entry.name: entry for entry in entries}
        return tuple(_like(each, by_name.get(each.name)) for each in old.fields)

    records = new if isinstance(new, Records) else Records(old.name, (), ())
    return replace(with_fields(records, completed), furniture=old.furniture, main=old.main)


def _ids(grammar: Element) -> set[int]:
    return {node.id for node in walk(grammar) if isinstance(node, Slot | Repeat)}


def _renumbered(data: _T, number: Callable[[int], int]) -> _T:
    """*data*, with the id of every node in it changed by *number*."""

    def change(value: Any, is_id: bool = False) -> Any:
        if type(value) is tuple:
            return tuple(change(each, is_id) for each in value)
        if is_id and type(value) is int:
            return number(value)
        if is_dataclass(value) and not isinstance(value, type | Islands):
            return _renumbered(value, number)
        return value

    own: Any = data
    changes = {f.name: change(getattr(own, f.name), f.name in _NODE_IDS) for f in fields(own)}
    return replace(own, **changes)  # type: ignore[no-any-return]
