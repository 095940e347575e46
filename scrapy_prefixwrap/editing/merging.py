"""Put the fields of one wrapper into another, which then reads them with a second grammar."""

from __future__ import annotations

from dataclasses import replace

from scrapy_prefixwrap.bind.renumbering import renumbered
from scrapy_prefixwrap.schema.model import Entry, Field, Records, nodes_of, with_fields
from scrapy_prefixwrap.ufre.grammar import Element, Repeat, Slot, parts, pruned, walk
from scrapy_prefixwrap.wrapper import Wrapper


def merged(wrapper: Wrapper, other: Wrapper) -> Wrapper:
    """*wrapper*, with the fields of *other* in place of its own of the same names."""
    root = wrapper.grammar.id
    spare = max(node for each in (wrapper.grammar, *wrapper.earlier) for node in ids_in(each)) + 1
    other_root = other.grammar.id
    other = renumbered(other, lambda node: root if node == other_root else spare + 1 + node)
    by_name = {entry.name: entry for entry in other.fields}
    entries = tuple(
        _like(old, by_name[old.name]) if old.name in by_name else old for old in wrapper.fields
    )
    result = replace(wrapper, fields=entries)
    main, second = wrapper.grammar, other.grammar
    # The main grammar says whether a page fits, which it cannot do without a field in items.
    if nodes_of(result.shown()).isdisjoint(ids_in(main) - {root}):
        main, second = second, main
    earlier = (replace(second, id=spare), *wrapper.earlier, *other.earlier)
    needed = (pruned(each, nodes_of(entries)) for each in earlier)
    return replace(
        result,
        grammar=main,
        earlier=tuple(each for each in needed if parts(each)),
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


def ids_in(grammar: Element) -> set[int]:
    return {node.id for node in walk(grammar) if isinstance(node, Slot | Repeat)}
