"""The base of the frozen data in a wrapper file, which msgspec writes, reads and checks."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import msgspec


class _AlsoDataclass(msgspec.StructMeta):
    """Registers the attributes with `dataclasses`, so that one `replace` serves all frozen data."""

    def __init__(cls: Any, *_: Any, **__: Any) -> None:
        cls.__doc__ = cls.__doc__ or cls.__name__  # or `dataclass` would resolve annotations early
        dataclass(init=False, repr=False, eq=False, match_args=False)(cls)


class Stored(
    msgspec.Struct,
    metaclass=_AlsoDataclass,
    frozen=True,
    omit_defaults=True,
    forbid_unknown_fields=True,
):
    """A JSON object with a key for each attribute that does not have its default value."""


class Tagged(Stored, frozen=True, tag_field="is", tag=str.lower):
    """One of several classes that can stand in one place. Its key ``is`` names the class."""
