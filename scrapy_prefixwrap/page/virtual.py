"""Elements that the parser did not make: JSON values, and rows with their spans laid out."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from typing import TypeAlias

from lxml.etree import _Element


class Virtual:
    """Stands where an lxml element would. Its children are made on first use."""

    def __init__(
        self, tag: str, attributes: Mapping[str, str], make: Callable[[], list[Token]]
    ) -> None:
        self.tag = tag
        self._attributes = attributes
        self._make = make

    @cached_property
    def children(self) -> list[Token]:
        return self._make()

    def get(self, name: str) -> str | None:
        return self._attributes.get(name)

    def items(self) -> Iterable[tuple[str, str]]:
        return self._attributes.items()


Tree: TypeAlias = _Element | Virtual
Token: TypeAlias = str | Tree
"""One child of an element: a run of text, or a subtree."""
