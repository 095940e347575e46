"""Frozen data to JSON data and back, checked against its annotations.

A class is an object with its fields as keys, less those that have their default. Where several
classes can stand, the key ``is`` says which. A class may bring ``to_json`` and ``from_json``.
"""

from __future__ import annotations

from functools import cache
from inspect import Parameter, signature
from types import NoneType, UnionType
from typing import Any, TypeVar, cast, get_args, get_origin, get_type_hints

from scrapy_prefixwrap.errors import WrapperError

_T = TypeVar("_T")
_PLAIN = (str, int, float, bool, NoneType)


def to_data(value: Any, kind: Any = None) -> Any:
    if isinstance(value, _PLAIN):
        return value
    if hasattr(value, "to_json"):
        return value.to_json()
    if type(value) is tuple:
        return [to_data(each, get_args(kind)[0]) for each in value]
    data = {"is": type(value).__name__.lower()} if len(_classes(kind)) > 1 else {}
    for name, (inner, default) in _fields(type(value)).items():  # type: ignore[arg-type]
        if getattr(value, name) != default:
            data[name] = to_data(getattr(value, name), inner)
    return data


def from_data(data: object, kind: type[_T]) -> _T:
    try:
        return cast(_T, _read(data, kind, "the wrapper"))
    except RecursionError:
        raise WrapperError("it is nested too deeply") from None


def _read(data: Any, kind: Any, where: str) -> Any:
    if isinstance(kind, UnionType):
        if type(data) in get_args(kind):
            return data
        classes = _classes(kind)
        if len(classes) == 1:
            return _read(data, next(iter(classes.values())), where)
        if isinstance(data, dict) and str(data.get("is")) in classes:
            rest = {key: value for key, value in data.items() if key != "is"}
            return _read(rest, classes[data["is"]], where)
    elif get_origin(kind) is tuple:
        if isinstance(data, list):
            return tuple([_read(each, get_args(kind)[0], where) for each in data])
    elif kind in _PLAIN:
        if type(data) is kind or (kind is float and type(data) is int):
            return data
    elif hasattr(kind, "from_json"):
        return kind.from_json(data)
    elif isinstance(data, dict):
        return _read_object(data, kind, where)
    raise WrapperError(f"{where} cannot be {data!r:.60}")


def _read_object(data: dict[str, Any], kind: type, where: str) -> Any:
    fields = _fields(kind)
    for name in data.keys() - fields.keys():
        raise WrapperError(f"{where} has an unknown key {name!r:.60}")
    for name, (_, default) in fields.items():
        if default is Parameter.empty and name not in data:
            raise WrapperError(f"{where} lacks {name!r}")
    return kind(**{name: _read(value, fields[name][0], repr(name)) for name, value in data.items()})


@cache
def _fields(kind: type) -> dict[str, tuple[Any, Any]]:
    hints = get_type_hints(kind)
    return {name: (hints[name], p.default) for name, p in signature(kind).parameters.items()}


@cache
def _classes(kind: Any) -> dict[str, type]:
    options = get_args(kind) if isinstance(kind, UnionType) else ()
    return {option.__name__.lower(): option for option in options if option not in _PLAIN}
