"""What a wrapper's items look like, as a JSON Schema."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from scrapy_prefixwrap.wrapper import Style, Wrapper
from scrapy_prefixwrap.wrapper.fields import Entry, Field, Records

DIALECT = "https://json-schema.org/draft/2020-12/schema"


def json_schema(wrapper: Wrapper, style: Style) -> dict[str, Any]:
    """Items may have more keys than it names, since a wrapper that is widened gains fields."""
    record = _record(_columns(wrapper, style), style)
    return {
        "$schema": DIALECT,
        "title": wrapper.template,
        "type": "object",
        "properties": {
            "url": {"type": ["string", "null"]},
            "_template": {"const": wrapper.template},
            **record["properties"],
            "_error": {"type": "string", "description": "Why every field is null."},
            "_warnings": {"type": "array", "items": {"type": "string"}},
        },
        "required": ["url", "_template", *record["required"]],
    }


def _columns(wrapper: Wrapper, style: Style) -> tuple[Entry, ...]:
    """The fields of an item. Those of a listing's records stand in for it, if each is an item."""
    shown, listing = wrapper.shown(style.furniture), wrapper.listing
    if not (wrapper.per_record and listing):
        return shown
    own = [entry for entry in shown if entry.name != listing.name]
    inner = (entry for entry in listing.fields if style.furniture or not entry.furniture)
    return *own, *(replace(entry, name=wrapper.record_keys[entry.name]) for entry in inner)


def _record(entries: tuple[Entry, ...], style: Style) -> dict[str, Any]:
    properties = {entry.name: _entry(entry, style) for entry in entries}
    return {"type": "object", "properties": properties, "required": list(properties)}


def _entry(entry: Entry, style: Style) -> dict[str, Any]:
    if isinstance(entry, Records):
        return {"type": ["array", "null"], "items": _record(entry.fields, style)}
    value = _value(entry, style)
    about = {"description": entry.label} if entry.label else {}
    if entry.many:
        return {**about, "type": ["array", "null"], "items": value}
    return {**about, **value, "type": [value["type"], "null"]}


def _value(entry: Field, style: Style) -> dict[str, Any]:
    if entry.flag:
        return {"type": "boolean"}
    if entry.kind and (style.typed or entry.numeric):
        return {"type": "string" if entry.kind.name == "date" else "number"}
    return {"type": "string", **({"examples": list(entry.samples)} if entry.samples else {})}
