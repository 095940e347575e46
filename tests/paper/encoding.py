"""Mark-up encodings: the model of how a site turns instances of a type into pages.

Inference goes the other way, so an encoding makes pages whose right wrapper is known.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from html import escape
from typing import Literal

from paper.types import (
    ROOT,
    BasicType,
    Instance,
    ListType,
    OptionalType,
    Type,
    children,
    nodes,
    parts,
)

TAG = re.compile(r"<(?P<closing>/?)(?P<name>[a-zA-Z][^\s/<>]*)[^<>]*?(?P<void>/?)>")


@dataclass(frozen=True)
class Violation:
    """A constraint that the delimiters of the node with this label break."""

    label: str
    constraint: Literal["well-formed", "wrapping", "point-of-choice"]
    reason: str

    def __str__(self) -> str:
        return f"{self.label} breaks the {self.constraint} constraint: {self.reason}"


@dataclass(frozen=True)
class Encoding:
    """A type, with a start and an end delimiter for the label of each of its nodes.

    A delimiter is a string of tags, in which ``<br/>`` both opens and closes. As in the paper, a
    tag's symbol is its name.
    """

    type: Type
    delimiters: Mapping[str, tuple[str, str]]

    def __post_init__(self) -> None:
        if missing := self._nodes.keys() - self.delimiters.keys():
            raise ValueError(f"no delimiters for {', '.join(sorted(missing))}")
        if unknown := self.delimiters.keys() - self._nodes.keys():
            raise ValueError(f"{self.type} has no node {', '.join(sorted(unknown))}")

    @cached_property
    def _nodes(self) -> dict[str, Type]:
        return nodes(self.type)

    def encode(self, instance: Instance, label: str = ROOT) -> str:
        """The page of an instance, or the part of a page that one node gives."""
        node = self._nodes[label]
        inner = "".join(self.encode(part, below) for below, part in parts(node, label, instance))
        start, end = self.delimiters[label]
        return start + (escape(str(instance)) if isinstance(node, BasicType) else inner) + end

    def ufre(self, label: str = ROOT) -> str:
        """The union-free regular expression of all the pages, in the paper's notation."""
        node = self._nodes[label]
        inner = "".join(map(self.ufre, children(node, label)))
        start, end = self.delimiters[label]
        match node:
            case BasicType():
                inner = "Δ⁺"
            case ListType():
                inner = f"({inner})⁺"
            case OptionalType():
                inner = f"({inner})?"
        return start + inner + end

    def violations(self) -> list[Violation]:
        """What keeps this from being a prefix mark-up encoding, parents first."""
        return [violation for label in self._nodes for violation in self._violations(label)]

    def _violations(self, label: str) -> Iterator[Violation]:
        node = self._nodes[label]
        start, end = self.delimiters[label]
        if fault := _fault(start, end):
            yield Violation(label, "well-formed", fault)
        elif not isinstance(node, BasicType) and not _unmatched(start):
            yield Violation(label, "wrapping", f"no tag of {start} is closed in {end}")
        if isinstance(node, ListType | OptionalType):
            child = f"{label}.0"
            if shared := self._symbols(label) & self._symbols(child):
                tags = ", ".join(f"<{name}>" for name in sorted(shared))
                yield Violation(label, "point-of-choice", f"it shares {tags} with {child}")

    def _symbols(self, label: str) -> set[str]:
        return {tag["name"].lower() for tag in TAG.finditer("".join(self.delimiters[label]))}


def _fault(start: str, end: str) -> str | None:
    """Why the two delimiters, with data between them, are not well formed."""
    if not (start.strip() and end.strip()):
        return "a delimiter is empty"
    if text := TAG.sub("", start + end).strip():
        return f"{text!r} is not a tag"
    if tags := _unmatched(start + end):
        return f"{''.join(tags)} is not balanced"
    return None


def _unmatched(markup: str) -> list[str]:
    """The tags that remain when properly nested pairs are taken out."""
    stack: list[str] = []
    for tag in TAG.finditer(markup):
        name = tag["name"].lower()
        if tag["closing"] and stack[-1:] == [f"<{name}>"]:
            stack.pop()
        elif not tag["void"]:
            stack.append(f"<{tag['closing']}{name}>")
    return stack
