"""What one page has at the nodes of a grammar: its records, texts and labels."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

from scrapy_prefixwrap.notes import Note
from scrapy_prefixwrap.page.tokens import markup_of
from scrapy_prefixwrap.page.units import by_unit
from scrapy_prefixwrap.ufre.matcher import Binding, Place, Scope
from scrapy_prefixwrap.wrapper.compiler import Compiler, Read
from scrapy_prefixwrap.wrapper.fields import (
    Entry,
    Field,
    Guard,
    Peers,
    Source,
)
from scrapy_prefixwrap.wrapper.nesting import PAGE, Nesting, Open
from scrapy_prefixwrap.wrapper.places import label_before, text_across
from scrapy_prefixwrap.wrapper.values import value_of

_NONE: frozenset[int] = frozenset()


@dataclass
class Reading:
    """The reading of one page. A text that cannot be read gives null, and a warning."""

    nesting: Nesting
    binding: Binding
    base_url: str | None = None
    typed: bool = False
    response: str = ""
    """The page's own text, for islands at the root."""
    warnings: list[Note] = field(default_factory=list)
    _carried: dict[int, dict[int, Any]] = field(default_factory=dict, init=False)

    def item(self, entries: tuple[Entry, ...]) -> dict[str, Any]:
        return self.record(entries, {PAGE: self.binding.scope})

    def record(
        self, entries: tuple[Entry, ...], scopes: Open, barred: frozenset[int] = _NONE
    ) -> dict[str, Any]:
        """*barred* are the nodes that give other records of the same list."""
        record: dict[str, Any] = self._compiled(Compiler.record, entries, barred)(self, scopes)
        return record

    def values(self, entry: Field, scopes: Open) -> Iterator[Any]:
        """What each source of a field has, with None where a slot is empty."""
        values: Iterator[Any] = self._compiled(Compiler.values, entry, _NONE)(self, scopes)
        return values

    def _compiled(
        self, compile_: Callable[..., Read], what: Hashable, barred: frozenset[int]
    ) -> Read:
        key, compiled = (what, self.typed, barred), self.nesting.compiled
        if key not in compiled:
            compiled[key] = compile_(Compiler(self.nesting, self.typed, barred), what)
        return compiled[key]

    def scopes(self, node: int, scopes: Open) -> list[tuple[Open, Scope]]:
        """Each scope that may have *node*, within the open records."""
        found = [(scopes, scopes[PAGE])]
        for repeat in self.nesting.lists[node]:
            if repeat in scopes:
                found = [(scopes, scopes[repeat])]
            else:
                found = [
                    ({**outer, repeat: record}, record)
                    for outer, scope in found
                    for record in scope.get(repeat, ())
                ]
        return found

    def records_in(self, lists: tuple[int, ...]) -> list[Scope]:
        """Every record on the page of the innermost of *lists*."""
        scopes = [self.binding.scope]
        for repeat in lists:
            scopes = [record for scope in scopes for record in scope.get(repeat, ())]
        return scopes

    def matched(self, node: int) -> list[Any]:
        """All that the page has for a slot."""
        return [scope[node] for scope in self.records_in(self.nesting.lists[node]) if node in scope]

    def occurrences(self, node: int, scopes: Open, headed: bool = False) -> list[Open]:
        """The open scopes of each record that *node* gives."""
        lists = self.nesting.lists[node]
        if not (headed and lists):
            is_list = self.nesting.is_list(node)
            return [each for each, s in self.scopes(node, scopes) if is_list or node in s]
        found = []
        owner, repeat = (PAGE, *lists)[-2:]
        for outer, scope in self.scopes(owner if lists[1:] else self.nesting.root, scopes):
            rows = scope.get(repeat, ())
            heads = [number for number, row in enumerate(rows) if node in row]
            for start, end in pairwise([*heads, len(rows)]):
                found.append({**outer, owner: {**scope, repeat: rows[start:end]}})
        return found

    def passes(self, guard: Guard, scopes: Open) -> bool:
        found = (s[guard.node] for _, s in self.scopes(guard.node, scopes) if guard.node in s)
        return guard.wanted == any(
            (not guard.text or value_of(each) == guard.text)
            and (not guard.style or guard.style in value_of(each, "class").split())
            for each in found
        )

    def markups(self, node: int, scopes: Open) -> list[str]:
        """The documents that an island wrapper reads at *node*."""
        if node == self.nesting.root:
            return [self.response]
        return [markup_of(scope[node]) for _, scope in self.scopes(node, scopes) if node in scope]

    def texts(self, source: Source, scopes: Open) -> list[str | None]:
        """The source's texts before any cut, with None where its slot is not matched."""
        texts: list[str | None] = []
        node = source.node
        for inner, scope in self.scopes(node, scopes):
            if source.carried:
                heading = self._headings(node).get(id(scope))
                texts.append(None if heading is None else value_of(heading, source.attribute))
            elif node not in scope:
                texts.append(None)
            elif source.label and source.label != self.label(node, inner):
                continue
            elif source.span:
                found = (s.get(~n) for n in source.span for _, s in self.scopes(n, inner))
                texts.append(text_across([place for place in found if place]))
            else:
                texts.append(value_of(scope[node], source.attribute))
        if source.unit:
            texts = [text and by_unit(text).get(source.unit, "") for text in texts]
        if source.joint:
            return [source.joint.join(filter(None, texts)) or None]
        if source.index is None:
            return texts
        texts = [text for text in texts if text is not None]
        return texts[source.index : source.index + 1 or None]

    def peers(self, source: Source, peers: Peers, scopes: Open) -> list[str]:
        """The texts of a source's look-alikes, its own among them."""
        if peers.separator:
            text = next(filter(None, self.texts(source, scopes)), "")
            return [part.strip() for part in text.split(peers.separator) if part.strip()]
        found = (self.texts(Source(node, source.attribute), scopes) for node in peers.nodes)
        return [text for texts in found for text in texts if text is not None]

    def _headings(self, node: int) -> dict[int, Any]:
        """What was last matched at *node* for each record of its list, by the record's identity."""
        if node not in self._carried:
            owner = (PAGE, PAGE, *self.nesting.lists[node])[-2]
            headings = self._carried[node] = {}
            last: dict[int, Any] = {}
            for inner, scope in self.scopes(node, {PAGE: self.binding.scope}):
                around = id(inner[owner])
                headings[id(scope)] = last[around] = scope.get(node, last.get(around))
        return self._carried[node]

    def label(self, node: int, scopes: Open) -> str:
        """The label before a slot."""
        return label_before(self.places(node, scopes))

    def places(self, node: int, scopes: Open) -> Iterator[Place]:
        """The places of a slot and of the elements around it, if the matcher has kept them."""
        owner, upwards = self.nesting.owner, self.nesting.upwards[node]
        return filter(None, (scopes[owner[each]].get(~each) for each in upwards))
