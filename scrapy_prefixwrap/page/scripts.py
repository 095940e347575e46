"""JSON in a script as a tree of elements, so that one grammar covers mark-up and data."""

from __future__ import annotations

import json
import re
from functools import partial

from lxml.etree import _Element

from scrapy_prefixwrap.page.virtual import Token, Virtual

MEMBER = "json"
"""The tag of a script's data and of an object's members. A member's key is its ``name``."""
ENTRY = "json-entry"
"""The tag of an array's entries."""

_ASSIGNMENT = re.compile(r"""\s*(?:(?:var|let|const)\s+)?([\w$.\[\]"']{1,80})\s*=\s*(?=[{\[])""")
# Numbers stay as they are written, like every other value.
_DECODER = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str, strict=False)


def data_of(script: _Element) -> Virtual | None:
    """The data of a script that is JSON, or that starts by assigning JSON to a name."""
    text, kind = script.text or "", script.get("type", "").lower()
    if "json" in kind:
        name, start = script.get("id") or "", len(text) - len(text.lstrip())
    elif assignment := _ASSIGNMENT.match(text):
        name, start = assignment[1], assignment.end()
    else:
        return None
    if "ld+json" in kind:
        # One page often has several of these, told apart by the type of what they describe.
        described = re.search(r'"@type"\s*:\s*"([^"]+)"', text)
        name = described[1] if described else ""
    attributes = {"name": name, "rel": "ld" if "ld+json" in kind else "state"}
    return Virtual(MEMBER, attributes, partial(_parse, text, start))


def data_in(text: str) -> Virtual:
    """A whole response of JSON. It has no children if it is anything else."""
    return Virtual(MEMBER, {}, partial(_parse, text.lstrip("\ufeff \t\r\n"), 0))


def _parse(text: str, start: int) -> list[Token]:
    try:
        return _children(_DECODER.raw_decode(text, start)[0])
    except (ValueError, RecursionError):
        return []


def _children(value: object) -> list[Token]:
    if isinstance(value, dict):
        members = sorted(value.items())
        return [Virtual(MEMBER, {"name": k}, partial(_children, v)) for k, v in members]
    if isinstance(value, list):
        return [Virtual(ENTRY, {}, partial(_children, entry)) for entry in value]
    if isinstance(value, bool):
        return [json.dumps(value)]
    return [value] if isinstance(value, str) and value.strip() else []
