"""Wrappers as plain JSON data, and as a line for people."""

from __future__ import annotations

import json
from collections.abc import Collection
from typing import Any, get_args

from ..errors import WrapperError
from .model import SIMPLEST_FIRST, Anchor, Folding, Island, IslandWrapper, Region, Spelling

VERSION = 1
_FLAGS = ("optional", "inline", "loose")


def to_data(wrapper: IslandWrapper) -> dict[str, Any]:
    """The wrapper as dicts, lists, strings and booleans."""
    return {
        "version": VERSION,
        "folding": wrapper.folding.value,
        "markup": wrapper.markup,
        "many": wrapper.many,
        "islands": [_island_data(island) for island in wrapper.islands],
    }


def _island_data(island: Island) -> dict[str, Any]:
    region = island.region
    return {
        "name": island.name,
        "left": [list(anchor) for anchor in island.left],
        "right": [list(anchor) for anchor in island.right],
        "region": region and {"start": list(region.start), "end": list(region.end)},
        "spelling": island.spelling,
        **{flag: getattr(island, flag) for flag in _FLAGS},
    }


def from_data(data: object) -> IslandWrapper:
    """The inverse of `to_data`. Anything else raises `WrapperError`."""
    if isinstance(data, dict) and data.get("version", VERSION) != VERSION:
        raise WrapperError(
            f"island wrapper has version {data['version']!r}; this release reads version {VERSION}"
        )
    top = _object(data, "the top level", ("version", "folding", "markup", "many", "islands"))
    _require(top["folding"] in SIMPLEST_FIRST, "folding", "A, B, C or D")
    islands = tuple(
        _island(island, f"islands[{i}]")
        for i, island in enumerate(_list(top["islands"], "islands"))
    )
    _require(len({i.name for i in islands}) == len(islands), "each island's name", "unique")
    return IslandWrapper(
        islands, Folding(top["folding"]), _flag(top["markup"], "markup"), _flag(top["many"], "many")
    )


def _island(data: object, where: str) -> Island:
    found = _object(data, where, ("name", "left", "right", "region", "spelling", *_FLAGS))
    _require(isinstance(found["name"], str), f"{where}.name", "a string")
    spellings = get_args(Spelling)
    _require(found["spelling"] in spellings, f"{where}.spelling", " or ".join(spellings))
    left, right = (
        tuple(_anchor(a, f"{where}.{side}") for a in _list(found[side], f"{where}.{side}"))
        for side in ("left", "right")
    )
    region = None
    if found["region"] is not None:
        ends = _object(found["region"], f"{where}.region", ("start", "end"))
        region = Region(*(_anchor(ends[end], f"{where}.region") for end in ("start", "end")))
    flags = {flag: _flag(found[flag], f"{where}.{flag}") for flag in _FLAGS}
    return Island(found["name"], left, right, region, found["spelling"], **flags)


def _anchor(data: object, where: str) -> Anchor:
    pieces = _list(data, f"an anchor of {where}")
    sound = all(isinstance(piece, str) and piece for piece in pieces)
    _require(sound, f"an anchor of {where}", "a list of strings, none of them empty")
    return tuple(pieces)


def _object(data: Any, where: str, keys: Collection[str]) -> dict[str, Any]:
    sound = isinstance(data, dict) and set(data) == set(keys)
    _require(sound, where, f"an object with the keys {', '.join(keys)}")
    return dict(data)


def _list(data: Any, where: str) -> list[Any]:
    _require(isinstance(data, list) and bool(data), where, "a list that is not empty")
    return list(data)


def _flag(data: object, where: str) -> bool:
    _require(isinstance(data, bool), where, "true or false")
    return bool(data)


def _require(holds: bool, where: str, expected: str) -> None:
    if not holds:
        raise WrapperError(f"damaged island wrapper: {where} must be {expected}")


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
