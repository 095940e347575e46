"""Move a document's fields to a new grammar. That takes no evidence: all documents read alike."""

from __future__ import annotations

from dataclasses import replace

from scrapy_prefixwrap.page.outline import HEADINGS
from scrapy_prefixwrap.schema.model import Entry, Field, Source
from scrapy_prefixwrap.ufre.grammar import Element, Free, Repeat, documents_in, own_nodes


def same_part(entry: Entry, old: Element, new: Element) -> Entry | None:
    """Return *entry* under the *new* grammar, if it reads a document that both grammars have."""
    before, after = _parts(old), _parts(new)
    if list(before.values()) != list(after.values()):
        return None
    return _moved(entry, dict(zip(before, after, strict=True)))


def _parts(grammar: Element) -> dict[int, str]:
    """Return the kind of each node in the grammar's documents, leaving out their frames."""
    nodes = (node for document in documents_in(grammar) for node in own_nodes(document))
    return {
        node.id: node.symbol.tag if isinstance(node, Element) else type(node).__name__
        for node in nodes
        if isinstance(node, Free | Repeat)
        or (isinstance(node, Element) and node.symbol.tag in HEADINGS)
    }


def _moved(entry: Entry, places: dict[int, int]) -> Entry | None:
    if isinstance(entry, Field):
        whole = (each.node for each in entry.sources if each == Source(each.node))
        sources = tuple(Source(places[node]) for node in whole if node in places)
        return replace(entry, sources=sources) if 0 < len(sources) == len(entry.sources) else None
    fields = tuple(filter(None, (_moved(each, places) for each in entry.fields)))
    is_plain = places.keys() >= set(entry.nodes) and not (entry.guards or entry.more)
    if not is_plain or len(fields) < len(entry.fields):
        return None
    return replace(entry, nodes=tuple(places[node] for node in entry.nodes), fields=fields)
