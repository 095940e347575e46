"""JSON in a script as a tree of elements, so that one grammar covers mark-up and data."""

from __future__ import annotations

import json
import re
from collections.abc import Callable
from functools import partial
from html import unescape
from typing import Any

from chompjs import parse_js_object
from lxml import etree
from lxml.etree import _Element
from lxml.html import defs

from scrapy_prefixwrap.page.virtual import Token, Virtual

MEMBER = "json"
"""The tag of a script's data and of an object's members. A member's key is its ``name``."""
ENTRY = "json-entry"
"""The tag of an array's entries."""
AS_HTML = "data-as-html"
"""The attribute of a repaired tree's root. Entities and tags in its scripts' strings are read."""
BLANK = "\ufeff \t\r\n"

_ASSIGNMENT = re.compile(r"""\s*(?:(?:var|let|const)\s+)?([\w$.\[\]"']{1,80})\s*=\s*(?=[{\[])""")
_MARKUP = re.compile(r"</(?:p|div|span|a|li|tr|b|i|em|strong|h[1-6])>|<br\s*/?>", re.IGNORECASE)
_OPENING = re.compile(r"</?(?P<name>[A-Za-z][\w-]*)(?=[^<>]*(?P<end>>?))")
_FIRST_SIGN = re.compile(rf"[{BLANK}]*(.?)")
_GAP = re.compile(r"\s+")
_ENTITY = re.compile(r"&#?\w+;")
_PARSER = etree.HTMLParser(encoding="utf-8")
# Numbers stay as they are written, like every other value.
_DECODER = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str, strict=False)


def decode(text: str, start: int = 0) -> Any:
    """The JSON value that begins at *start*, whatever follows it."""
    return _DECODER.raw_decode(text, start)[0]


def is_json(text: str) -> bool:
    """Whether a whole response is a JSON object or array, or has one on each line."""
    first = _FIRST_SIGN.match(text)
    return first is not None and first[1] in ("[", "{") and bool(data_in(text).children)


def decode_all(text: str) -> Any:
    """A whole response. Several values, as in JSON Lines, are a list."""
    values, end, text = [], 0, text.strip(BLANK)
    while end < len(text):
        value, end = _DECODER.raw_decode(text, end)
        values.append(value)
        end = gap.end() if (gap := _GAP.match(text, end)) else end
    return values[0] if len(values) == 1 else values


def data_of(script: _Element) -> Virtual | None:
    """The data of a script that is JSON, or that starts by assigning a literal to a name."""
    text, kind = (script.text or "").lstrip(), script.get("type", "").lower()
    assignment = None if "json" in kind else _ASSIGNMENT.match(text)
    if not (assignment or "json" in kind):
        return None
    parse = partial(_parse, as_html=script.getroottree().getroot().get(AS_HTML) is not None)
    if assignment:
        read = partial(parse_js_object, loader=decode)
        attributes = {"name": assignment[1], "rel": "state"}
        return Virtual(MEMBER, attributes, partial(parse, read, text[assignment.end() :]))
    if "ld+json" in kind:
        # One page often has several of these, told apart by the type of what they describe.
        described = re.search(r'"@type"\s*:\s*"([^"]+)"', text)
        attributes = {"name": described[1] if described else "", "rel": "ld"}
    else:
        attributes = {"name": script.get("id") or "", "rel": "state"}
    return Virtual(MEMBER, attributes, partial(parse, decode, text))


def data_in(text: str, as_html: bool = True) -> Virtual:
    """A whole response of JSON. It has no children if it is anything else."""
    return Virtual(MEMBER, {}, partial(_parse, decode_all, text, as_html))


def _parse(read: Callable[[str], object], text: str, as_html: bool) -> list[Token]:
    try:
        return _children(read(text), as_html)
    except (ValueError, RecursionError):
        return []


def _children(value: object, as_html: bool) -> list[Token]:
    if isinstance(value, str):
        return [_as_html(value) if as_html else value] if value.strip() else []
    if isinstance(value, dict):
        members = sorted(value.items())
        return [Virtual(MEMBER, {"name": k}, partial(_children, v, as_html)) for k, v in members]
    if isinstance(value, list):
        return [Virtual(ENTRY, {}, partial(_children, entry, as_html)) for entry in value]
    return [str(value).lower()] if isinstance(value, bool) else []


def _as_html(text: str) -> Token:
    if "<" not in text or not _MARKUP.search(text):
        return _ENTITY.sub(lambda found: unescape(found[0]), text) if "&" in text else text
    markup = _OPENING.sub(lambda tag: tag[0] if _is_tag(tag) else "&lt;" + tag[0][1:], text)
    body = etree.fromstring(f"<body>{markup}".encode(errors="replace"), _PARSER)[0]
    body.tag = "div"
    return body


def _is_tag(opening: re.Match[str]) -> bool:
    """Not so the brackets of ``List<String>`` or ``a<b``."""
    name = opening["name"].lower()
    return bool(opening["end"]) and (name in defs.tags or "-" in name)
