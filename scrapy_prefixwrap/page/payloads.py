"""Put the JSON that a page keeps in other forms into plain scripts, where `scripts` reads it."""

from __future__ import annotations

import json
import re
from collections import Counter, defaultdict
from contextlib import suppress
from typing import Any

from lxml import etree
from lxml.etree import _Element

from scrapy_prefixwrap.page.scripts import AS_HTML, decode

MAX_COPIES = 20
"""Of one object that a payload refers to again and again. Copies of copies grow without bound."""

_JSON_ATTRIBUTE = re.compile(r"""\{(?:(?<==["']\{)|(?<==["']\[\{))\s*(?:"|&quot;|&#34;)""")
"""It starts at the brace, which a page has far less often than the equals sign before it."""
_BRACED_ATTRIBUTES: Any = etree.XPath("body/descendant::*/@*[contains(., '{')]")
_FLIGHT_CHUNK = re.compile(r'self\.__next_f\.push\(\[1,\s*(?=")')
_FLIGHT_ROW = re.compile(r"^[0-9a-f]+:(?=[\[{])", re.MULTILINE)


def unpack(root: _Element, text: str) -> None:
    """Change *root*, which was parsed from *text*, in place."""
    root.set(AS_HTML, "")
    for script in list(root.iter("script")):
        if "ld+json" in script.get("type", "").lower():
            with suppress(ValueError, RecursionError):  # broken JSON is reported where it is read
                _part_linked_data(script)
        elif script.get("id") == "__NUXT_DATA__":
            with suppress(ValueError, RecursionError):
                script.text = json.dumps(_unflattened(json.loads(script.text or "")))
    if "self.__next_f.push([1," in text:
        with suppress(ValueError, RecursionError):
            props = {k: v if v[1:] else v[0] for k, v in _flight_props(text).items()}
            root.append(script_with(json.dumps(props), "props"))
    if _JSON_ATTRIBUTE.search(text):
        for value in _BRACED_ATTRIBUTES(root):
            if value.startswith(('{"', "[{")):
                _append_attribute(value)


def script_with(data: str, name: str = "", kind: str = "application/json") -> _Element:
    script = etree.Element("script", {"type": kind, "id": name})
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
    if not isinstance(data := decode(text), dict | list):
        return
    things: Any = data
    if isinstance(data, dict):
        graph = data.pop("@graph", [])
        things = graph if isinstance(graph, list) else [graph]
        things += [data] if data.keys() - {"@context"} else []
    for thing in reversed(things):
        script.addnext(script_with(json.dumps(thing), kind="application/ld+json"))
    script.set("type", "")
    script.text = ""


def _unflattened(table: Any) -> Any:
    """Nuxt's payload is one array, whose objects and lists hold indexes into it."""
    visits: Counter[int] = Counter()

    def value(index: Any, around: frozenset[int]) -> Any:
        if type(index) is not int or not 0 <= index < len(table) or index in around:
            return None
        if not isinstance(entry := table[index], dict | list):
            return entry
        visits[index] += 1
        if visits[index] > MAX_COPIES:
            return None
        around |= {index}
        if isinstance(entry, dict):
            return {key: value(inner, around) for key, inner in entry.items()}
        if not entry or not isinstance(entry[0], str):
            return [value(inner, around) for inner in entry]
        # A type and its arguments, such as ["Reactive", 4], ["Date", "2020-…"] or ["Set", 2, 3].
        arguments = [each if isinstance(each, str) else value(each, around) for each in entry[1:]]
        return arguments[0] if len(arguments) == 1 and entry[0] != "Set" else arguments

    return value(0, frozenset()) if isinstance(table, list) else table


def _flight_props(text: str) -> dict[str, list[Any]]:
    """The objects and lists that Next.js passes to its components, by the name of the prop."""
    stream = "".join(decode(text, chunk.end()) for chunk in _FLIGHT_CHUNK.finditer(text))
    pending = [decode(stream, row.end()) for row in _FLIGHT_ROW.finditer(stream)][::-1]
    found = defaultdict(list)
    while pending:
        match pending.pop():
            case ["$", str(), _, dict(props), *_]:
                pending.append(props.pop("children", None))
                for name, prop in props.items():
                    if _is_data(prop):
                        found[name].append(prop)
            case list(entries):
                pending += reversed(entries)
    return found


def _is_data(prop: object) -> bool:
    return isinstance(prop, dict) or (isinstance(prop, list) and prop[:1] != ["$"])
