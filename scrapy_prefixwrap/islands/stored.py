"""Wrappers as plain JSON data, and as a line for people."""

from __future__ import annotations

import json
from typing import Any

import msgspec

from ..errors import WrapperError
from .model import SIMPLEST_FIRST, Anchor, Island, IslandWrapper

VERSION = 1
_KEYS = ("folding", "markup", "many", "islands")
"""In the order of the file."""


def to_data(wrapper: IslandWrapper) -> dict[str, Any]:
    """The wrapper as dicts, lists, strings and booleans."""
    data = json.loads(json.dumps(msgspec.to_builtins(wrapper)))
    return {"version": VERSION, **{key: data[key] for key in _KEYS}}


def from_data(data: object) -> IslandWrapper:
    """The inverse of `to_data`. Anything else raises `WrapperError`."""
    if isinstance(data, dict) and data.get("version", VERSION) != VERSION:
        raise WrapperError(
            f"island wrapper has version {data['version']!r}; this release reads version {VERSION}"
        )
    try:
        wrapper = msgspec.convert(data, IslandWrapper)
    except (msgspec.ValidationError, ValueError) as error:
        raise WrapperError(f"damaged island wrapper: {error}") from None
    names = [island.name for island in wrapper.islands]
    _require(wrapper.folding in SIMPLEST_FIRST, "folding must be A, B, C or D")
    _require(len(set(names)) == len(names), "each island's name must be unique")
    _require(to_data(wrapper) == data, "a key is unknown or missing")
    return wrapper


def _require(holds: bool, rule: str) -> None:
    if not holds:
        raise WrapperError(f"damaged island wrapper: {rule}")


def notation(wrapper: IslandWrapper) -> str:
    """One line, such as ``A( "[" ship "]" ; "berth" berth ";"|"," )*``."""
    islands = " ; ".join(map(_island_notation, wrapper.islands))
    return f"{wrapper.folding.value}( {islands} ){'*' * wrapper.many}"


def _island_notation(island: Island) -> str:
    name = _quoted((island.name,))[1:-1] + "?" * island.optional
    text = f"{_quoted(*island.left)} {name} {_quoted(*island.right)}"
    if island.region:
        text += f" in {_quoted(island.region.start)}..{_quoted(island.region.end)}"
    return text


def _quoted(*anchors: Anchor) -> str:
    return "|".join(json.dumps("…".join(anchor), ensure_ascii=False) for anchor in anchors)
