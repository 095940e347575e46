"""The fields that a user asks for: as names, as a JSON Schema, or as an item class."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias
from urllib.parse import unquote

from scrapy_prefixwrap.columns.vocabulary import names_a_list
from scrapy_prefixwrap.errors import LearningError
from scrapy_prefixwrap.wrapper.fields import Asked

MAX_ASKED = 500
"""Fields at any depth. A few ``$ref`` that each use the next twice would make millions."""
MAX_DEPTH = 50
"""Steps into a schema. One that goes deeper refers to itself."""

_VALUE_TYPES = ("string", "number", "integer", "boolean")
_UNSUPPORTED = ("oneOf", "not", "if", "prefixItems", "patternProperties", "$dynamicRef")


Fields: TypeAlias = str | Iterable[str | Asked] | Mapping[str, Any] | PathLike[str] | type


def asked_from(fields: Fields) -> tuple[Asked, ...]:
    """Return the fields that are given as names, a JSON Schema, a schema's file or an item class.

    >>> [(each.name, each.many) for each in asked_from("Title, tags, sizes[] ,")]
    [('Title', False), ('tags', True), ('sizes', True)]
    """
    if isinstance(fields, PathLike):
        return _from_file(Path(fields))
    if isinstance(fields, type):
        found = _from_class(fields)
    elif isinstance(fields, Mapping):
        found = _SchemaReader(fields).fields()
    else:
        given = re.split(r"[,;，\n]", fields) if isinstance(fields, str) else fields
        found = [each if isinstance(each, Asked) else _from_name(each) for each in given]
    # Every item has its page's url, and the keys that start with _ are ours.
    own = {e.name: e for e in found if e.name and e.name != "url" and not e.name.startswith("_")}
    if not own:
        raise LearningError("no field is asked for, apart from those that every item has")
    return tuple(own.values())


def _from_name(text: object) -> Asked:
    if not isinstance(text, str):
        raise LearningError(f"{text!r:.60} is not the name of a field")
    text = " ".join(text.replace("\ufeff", "").split())
    typed, equals, column = map(str.strip, text.partition("="))
    if equals and not (typed and column):
        raise LearningError(
            f"{text!r:.60} needs a name before the = and a column or label after it"
        )
    name = typed.removesuffix("[]").strip()
    return Asked(name, many=name != typed or names_a_list(name), column=column)


def _from_file(path: Path) -> tuple[Asked, ...]:
    try:
        schema = json.loads(path.read_bytes())
        if not isinstance(schema, dict):
            raise LearningError("a JSON Schema must be an object")
        return asked_from(schema)
    except OSError as error:
        raise LearningError(f"{path}: {error.strerror}") from None
    except (ValueError, RecursionError) as error:
        raise LearningError(f"{path}: not JSON: {error}") from None
    except LearningError as error:
        raise LearningError(f"{path}: {error}") from None


def _from_class(item_class: type) -> list[Asked]:
    from itemadapter import ItemAdapter  # It imports Scrapy, which learning does without.

    if not ItemAdapter.is_item_class(item_class):
        raise LearningError(f"{item_class.__name__} is not an item class")
    fields = _SchemaReader(ItemAdapter.get_json_schema(item_class)).fields()
    # A field without a default says how the class is built, and nothing about the pages.
    return [replace(each, required=False) for each in fields]


class _SchemaReader:
    """Reads a JSON Schema. An error names its place as a JSON Pointer."""

    def __init__(self, root: Mapping[str, Any]) -> None:
        self._root = root
        self._count = 0

    def fields(self) -> list[Asked]:
        """Return the fields of an item. The schema may also describe a list of items."""
        schema, place = self._resolved(self._root, "#"), "#"
        if "items" in schema:
            schema, place = self._resolved(schema["items"], "#/items"), "#/items"
        return self._properties(schema, place)

    def _properties(self, schema: Mapping[str, Any], place: str) -> list[Asked]:
        properties, required = schema.get("properties"), schema.get("required", [])
        if not properties or not isinstance(properties, Mapping):
            raise LearningError(f'{place}: it needs "properties", an object that names the fields')
        if not isinstance(required, list):
            raise LearningError(f"{place}/required: it must be a list of names")
        return [
            self._field(name, each, f"{place}/properties/{name}", name in required)
            for name, each in properties.items()
        ]

    def _field(self, name: str, schema: object, place: str, required: bool) -> Asked:
        self._count += 1
        if self._count > MAX_ASKED or place.count("/") > MAX_DEPTH:
            raise LearningError(f"{place:.80}: it refers to itself, or is past {MAX_ASKED} fields")
        outer = self._resolved(schema, place)
        words = (outer.get(key) for key in ("title", "description", "format"))
        description = " ".join(each for each in words if isinstance(each, str))
        kind = _type_of(outer, place)
        required = required and "null" not in _types(outer)
        if not isinstance(column := outer.get("x-column", ""), str):
            raise LearningError(f"{place}/x-column: it must be the name of a column, or a label")
        many = not kind and names_a_list(name)
        asked = Asked(name, kind, many, description, required, column=column.strip())
        if kind == "object":
            raise LearningError(f"{place}: an object must be in an array; or list its fields here")
        if kind != "array":
            return asked
        place += "/items"
        inner = self._resolved(outer.get("items", {}), place)
        if (kind := _type_of(inner, place)) == "array":
            raise LearningError(f"{place}: an array of arrays is not supported")
        if kind == "object":
            return replace(asked, type="", many=True, fields=tuple(self._properties(inner, place)))
        return replace(asked, type=kind, many=True)

    def _resolved(self, schema: object, place: str) -> dict[str, Any]:
        """Return *schema* with its ``$ref`` followed, and "this or null" as a type."""
        schema = {} if schema is True else schema
        for _ in range(MAX_DEPTH):
            if not isinstance(schema, Mapping):
                raise LearningError(f"{place}: a schema must be an object")
            for keyword in (each for each in _UNSUPPORTED if each in schema):
                raise LearningError(f"{place}: {keyword} is not supported")
            rest = dict(schema)
            if "$ref" in rest:
                schema = {**self._target(rest.pop("$ref"), place), **rest}
            elif keyword := next((each for each in ("anyOf", "allOf") if each in rest), ""):
                match rest.pop(keyword):
                    case [dict(only)]:
                        schema = {**only, **rest}
                    case [dict(only), {"type": "null"}] | [{"type": "null"}, dict(only)]:
                        only = {**only, **rest}
                        schema = {**only, "type": [*_types(only), "null"]}
                    case _:
                        raise LearningError(f"{place}: {keyword} may only add null to one type")
            else:
                return rest
        raise LearningError(f"{place}: its $ref leads back to itself")

    def _target(self, reference: object, place: str) -> Mapping[str, Any]:
        if not isinstance(reference, str) or reference.split("/")[0] != "#":
            raise LearningError(f"{place}: $ref {reference!r:.80} is not a place in this schema")
        target: object = self._root
        for step in reference.split("/")[1:]:
            key = unquote(step).replace("~1", "/").replace("~0", "~")
            target = target.get(key) if isinstance(target, Mapping) else None
        if not isinstance(target, Mapping):
            raise LearningError(f"{place}: $ref {reference!r:.80} leads to no schema")
        return target


def _types(schema: Mapping[str, Any]) -> list[Any]:
    given = schema.get("type", [])
    return given if isinstance(given, list) else [given]


def _type_of(schema: Mapping[str, Any], place: str) -> str:
    """Return the one type that *schema* has besides null, or "" if it names none."""
    match [each for each in _types(schema) if each != "null"]:
        case []:
            return "object" if "properties" in schema else "array" if "items" in schema else ""
        case [str(only)] if only in (*_VALUE_TYPES, "array", "object"):
            return only
        case ["integer", "number"] | ["number", "integer"]:
            return "number"
    raise LearningError(
        f"{place}/type: {schema['type']!r:.60} is not one JSON type, or one and null"
    )
