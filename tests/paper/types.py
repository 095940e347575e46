"""The nested types of Crescenzi and Merialdo (2008), and their instances.

An instance is plain Python: a string for the basic type, a tuple for a tuple, a list for a list,
and None for an optional that is absent. A node's *label* is its path: the root is ``root``, a
tuple's members count from 1, and the child of a list or an optional is 0.

>>> book = TupleType(BasicType(), ListType(TupleType(BasicType(), OptionalType(BasicType()))))
>>> print(book)
[U, ⟨[U, (U)?]⟩]
>>> list(nodes(book))[-1]
'root.2.0.2.0'
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import TypeAlias

ROOT = "root"


@dataclass(frozen=True)
class BasicType:
    def __str__(self) -> str:
        return "U"


@dataclass(frozen=True, init=False)
class TupleType:
    members: tuple[BasicType | ListType | OptionalType, ...]

    def __init__(self, *members: BasicType | ListType | OptionalType) -> None:
        if not all(isinstance(member, BasicType | ListType | OptionalType) for member in members):
            raise TypeError("a tuple's members are basic, list or optional types")
        if all(isinstance(member, OptionalType) for member in members):
            raise TypeError("a tuple needs a member that is not optional")
        object.__setattr__(self, "members", members)

    def __str__(self) -> str:
        return f"[{', '.join(map(str, self.members))}]"


@dataclass(frozen=True)
class ListType:
    child: TupleType

    def __post_init__(self) -> None:
        if not isinstance(self.child, TupleType):
            raise TypeError("a list's entries are tuples")

    def __str__(self) -> str:
        return f"⟨{self.child}⟩"


@dataclass(frozen=True)
class OptionalType:
    child: BasicType | ListType

    def __post_init__(self) -> None:
        if not isinstance(self.child, BasicType | ListType):
            raise TypeError("only a basic type or a list can be optional")

    def __str__(self) -> str:
        return f"({self.child})?"


Type: TypeAlias = BasicType | TupleType | ListType | OptionalType
Instance: TypeAlias = "str | tuple[Instance, ...] | list[Instance] | None"


def children(node: Type, label: str) -> dict[str, Type]:
    """The children of the node that has this label, by their own labels."""
    if isinstance(node, TupleType):
        return {f"{label}.{k}": member for k, member in enumerate(node.members, 1)}
    return {} if isinstance(node, BasicType) else {f"{label}.0": node.child}


def nodes(node: Type, label: str = ROOT) -> dict[str, Type]:
    """Every node of a type by its label, parents first."""
    found = {label: node}
    for child_label, child in children(node, label).items():
        found |= nodes(child, child_label)
    return found


def parts(node: Type, label: str, instance: Instance) -> list[tuple[str, Instance]]:
    """The instances directly below *instance*, with their labels. ValueError if it does not fit.

    An empty string or list does not fit: ``Δ⁺`` and ``(…)⁺`` both stand for one or more.
    """
    match node, instance:
        case (BasicType(), str(text)) if text:
            return []
        case (TupleType(members), tuple(values)) if len(values) == len(members):
            return list(zip(children(node, label), values, strict=True))
        case (ListType(), list(entries)) if entries:
            return [(f"{label}.0", entry) for entry in entries]
        case (OptionalType(), _):
            return [] if instance is None else [(f"{label}.0", instance)]
    raise ValueError(f"{label}: {instance!r:.60} is not an instance of {node}")
