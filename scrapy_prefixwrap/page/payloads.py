"""Put the JSON that a page keeps in other forms into plain scripts, where `scripts` reads it."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from lxml import etree
from lxml.etree import _Element

from scrapy_prefixwrap.page.scripts import decode

_JSON_ATTRIBUTE = re.compile(r"""=["']\[?\{\s*(?:"|&quot;|&#34;)""")
_JSON_ATTRIBUTES = etree.XPath(
    """body/descendant::*/@*[starts-with(., '{"') or starts-with(., '[{')]"""
)
_FLIGHT_CHUNK = re.compile(r'self\.__next_f\.push\(\[1,\s*(?=")')
_FLIGHT_ROW = re.compile(r"^[0-9a-f]+:(?=[\[{])", re.MULTILINE)


def unpack(root: _Element, text: str) -> None:
    """Change *root*, which was parsed from *text*, in place."""
    for script in list(root.iter("script")):
        with suppress(ValueError, RecursionError):  # broken JSON is reported where it is read
            if "ld+json" in script.get("type", "").lower():
                _part_linked_data(script)
            elif script.get("id") == "__NUXT_DATA__":
                script.text = json.dumps(_unflattened(json.loads(script.text or "")))
    if "__next_f" in text:
        with suppress(ValueError, RecursionError):
            root.append(script_with(json.dumps(dict(_flight_props(text))), "props"))
    if _JSON_ATTRIBUTE.search(text):
        for value in _JSON_ATTRIBUTES(root):  # type: ignore[union-attr]
            _append_attribute(value)


def script_with(data: str, name: str = "", kind: str = "application/json") -> _Element:
    script = etree.Element("script", type=kind, id=name)
    script.text = data
    return script


def _append_attribute(value: Any) -> None:
    with suppress(ValueError, RecursionError):
        data = json.dumps(decode(str(value)))
        value.getparent().append(script_with(data, value.attrname.removeprefix("data-")))


def _part_linked_data(script: _Element) -> None:
    """Give each thing in a ``@graph`` or a list a script of its own, as other pages have it."""
    text = (script.text or "").lstrip()
    if not text.startswith("[") and '"@graph"' not in text:
        return
    data = decode(text)
    things = data.get("@graph", data) if isinstance(data, dict) else data
    for thing in reversed(things if isinstance(things, list) else [things]):
        script.addnext(script_with(json.dumps(thing), kind="application/ld+json"))
    script.set("type", "")
    script.text = ""


def _unflattened(table: Any) -> Any:
    """Nuxt's payload is one array, whose objects and lists hold indexes into it."""
    opened: set[int] = set()

    def value(index: Any) -> Any:
        if type(index) is not int or not 0 <= index < len(table) or index in opened:
            return None
        if not isinstance(entry := table[index], dict | list):
            return entry
        opened.add(index)  # each is given once, for the references may form cycles
        if isinstance(entry, dict):
            return {key: value(inner) for key, inner in entry.items()}
        if entry and isinstance(entry[0], str):  # a wrapper, such as ["Reactive", 4]
            return entry[-1] if isinstance(entry[-1], str) else value(entry[-1])
        return list(map(value, entry))

    return value(0) if isinstance(table, list) else table


def _flight_props(text: str) -> Iterator[tuple[str, Any]]:
    """The objects and lists that Next.js passes to its components, by the name of the prop."""
    stream = "".join(decode(text, chunk.end()) for chunk in _FLIGHT_CHUNK.finditer(text))
    pending = [decode(stream, row.end()) for row in _FLIGHT_ROW.finditer(stream)]
    while pending:
        match pending.pop():
            case ["$", str(), _, dict(props), *_]:
                pending.append(props.pop("children", None))
                yield from (each for each in props.items() if _is_data(each[1]))
            case list(entries):
                pending += entries


def _is_data(prop: object) -> bool:
    return isinstance(prop, dict) or (isinstance(prop, list) and prop[:1] != ["$"])
