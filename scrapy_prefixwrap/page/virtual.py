"""Elements that the parser did not make: JSON values, and rows with their spans laid out."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import TypeAlias

from lxml.etree import _Element


class Virtual:
    """Stands where an lxml element would. Its children are made on first use."""

    __slots__ = ("_attributes", "_children", "_make", "tag")

    def __init__(
        self, tag: str, attributes: Mapping[str, str], make: Callable[[], list[Token]]
    ) -> None:
        self.tag = tag
        self._attributes = attributes
        self._make = make
        self._children: list[Token] | None = None

    @property
    def children(self) -> list[Token]:
        if self._children is None:
            self._children = self._make()
        return self._children

    def get(self, name: str) -> str | None:
        return self._attributes.get(name)

    def keys(self) -> Iterable[str]:
        return self._attributes.keys()

    def items(self) -> Iterable[tuple[str, str]]:
        return self._attributes.items()


Tree: TypeAlias = _Element | Virtual
Token: TypeAlias = str | Tree
"""One child of an element: a run of text, or a subtree."""
