"""Give a grammar's nodes other ids, so that two grammars can serve one wrapper."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import fields, is_dataclass, replace
from typing import Any, TypeVar

from scrapy_prefixwrap.wrapper.fields import Islands

_T = TypeVar("_T")
_NODE_IDS = frozenset({"id", "node", "nodes", "span"})
"""The attributes in which grammars and fields hold the ids of nodes."""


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
