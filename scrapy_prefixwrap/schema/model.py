"""An item's fields as frozen data: what each is called, and where in a grammar it is read."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TypeAlias

from scrapy_prefixwrap.schema.kinds import Kind


@dataclass(frozen=True)
class Cut:
    """One part of a text, between the words that the template puts around it."""

    literals: tuple[str, ...]
    """One more than there are parts. The first and the last may be empty."""
    part: int = 0
    wide: int = 0
    """The part that may contain a literal itself. Others end at the one nearest the text's edge."""
    strict: bool = True
    """Whether a text without the outer literals is refused. If not, it is taken as it is."""

    @property
    def is_sound(self) -> bool:
        parts = range(len(self.literals) - 1)
        return self.part in parts and self.wide in parts and all(self.literals[1:-1])

    def split(self, text: str) -> list[str] | None:
        """All the parts, or None if *text* has another form.

        >>> Cut(("by ", " (", ")"), wide=0).split("by Ann (ed.) Lee (1999)")
        ['Ann (ed.) Lee', '1999']
        """
        first, *inner, last = self.literals
        if self.strict and not (text.startswith(first) and text.endswith(last)):
            return None
        text = text.removeprefix(first).removesuffix(last)
        before, after = [], []
        for literal in inner[: self.wide]:
            part, found, text = text.partition(literal)
            if not found:
                return None
            before.append(part)
        for literal in reversed(inner[self.wide :]):
            text, found, part = text.rpartition(literal)
            if not found:
                return None
            after.append(part)
        return [*before, text, *reversed(after)]


@dataclass(frozen=True)
class Source:
    """A place in a grammar: a slot's whole text or one of its attributes, or a part of that."""

    node: int
    attribute: str = ""
    cut: Cut | None = None


@dataclass(frozen=True)
class Field:
    """A string from the first of its sources that has one, or with *many* a list from all."""

    name: str
    sources: tuple[Source, ...]
    """Empty for a field that the present layout is not known to have."""
    many: bool = False
    kind: Kind | None = None
    furniture: bool = False
    """Part of the page around the content, and left out of items by default."""
    label: str = ""
    """What the page calls it."""
    samples: tuple[str, ...] = ()

    @property
    def is_lost(self) -> bool:
        return not self.sources


@dataclass(frozen=True)
class Records:
    """A list of records: one for each time that one of *nodes*, a list or a slot, is matched.

    A source under one of the nodes serves that node's records. Any other serves them all.
    """

    name: str
    nodes: tuple[int, ...]
    fields: tuple[Entry, ...]
    furniture: bool = False
    across: bool = False
    """The records run across parallel lists, one for each field, which must be equally long."""
    main: bool = False
    """The page is a listing of these."""

    @property
    def is_lost(self) -> bool:
        return not self.nodes


Entry: TypeAlias = Field | Records


def entries_in(entries: tuple[Entry, ...], path: str = "") -> Iterator[tuple[str, Entry]]:
    """Every entry at any depth, with its dotted name."""
    for entry in entries:
        yield path + entry.name, entry
        if isinstance(entry, Records):
            yield from entries_in(entry.fields, f"{path}{entry.name}.")


def nodes_of(entries: tuple[Entry, ...]) -> frozenset[int]:
    """The ids of the nodes that *entries* are read from."""
    return frozenset(
        node
        for _, entry in entries_in(entries)
        for node in (entry.nodes if isinstance(entry, Records) else (s.node for s in entry.sources))
    )
