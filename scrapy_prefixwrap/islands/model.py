"""Island wrappers as frozen data."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum
from typing import Annotated, Literal

from msgspec import Meta

_NOT_EMPTY = Meta(min_length=1)

#: Literal pieces. Between two pieces any text may stand that leaves neither its tag nor its line.
Anchor = Annotated[tuple[Annotated[str, _NOT_EMPTY], ...], _NOT_EMPTY]

#: How a value is spelled in the source: as it is, with tags and entities, or with JSON escapes.
Spelling = Literal["text", "markup", "json"]


class Folding(str, Enum):
    """How tuples lie among each other. In the comments, letters are fields and digits tuples."""

    A = "A"  # sequence: a1 b1 a2 b2
    B = "B"  # same order: a1 a2 b1 b2
    C = "C"  # catching up: a1 a2 b2 b1 c1 c2
    D = "D"  # embedding: a1 a2 b2 c2 b1 c1
    E = "E"  # unrestricted: no rule pairs the values


#: The foldings that pair values, none before one that it includes.
SIMPLEST_FIRST = (Folding.A, Folding.B, Folding.D, Folding.C)


@dataclass(frozen=True)
class Region:
    """The stretches from each *start* to the nearest *end*."""

    start: Anchor
    end: Anchor


@dataclass(frozen=True)
class Island:
    """A field. Its values run from any *left* anchor to the nearest *right* one."""

    name: str
    left: Annotated[tuple[Anchor, ...], _NOT_EMPTY]
    right: Annotated[tuple[Anchor, ...], _NOT_EMPTY]
    region: Region | None = None
    spelling: Spelling = "text"
    #: A tuple may lack this field.
    optional: bool = False
    #: A value that crosses a line or block has lost its right anchor.
    inline: bool = False
    #: The anchors also enclose other things, so a match counts only where this field is due.
    loose: bool = False


@dataclass(frozen=True)
class IslandWrapper:
    """Islands in the order that each tuple has them in a document, and their folding."""

    islands: Annotated[tuple[Island, ...], _NOT_EMPTY]
    folding: Folding = Folding.A
    #: Documents are HTML or XML, in which comments and the amount of white space mean nothing.
    markup: bool = False
    #: A document has a list of tuples, not just one.
    many: bool = True
