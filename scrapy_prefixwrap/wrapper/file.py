"""The wrapper file: its format number, its migrations, and the checks that types cannot make."""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence, Set
from dataclasses import replace
from hashlib import sha256
from typing import TYPE_CHECKING, Any

import msgspec

from scrapy_prefixwrap import islands
from scrapy_prefixwrap.errors import WrapperError
from scrapy_prefixwrap.notes import Note
from scrapy_prefixwrap.page.tokens import is_attribute
from scrapy_prefixwrap.text import checksum_of, squeeze
from scrapy_prefixwrap.ufre.grammar import Element, Repeat, Slot, Text, walk
from scrapy_prefixwrap.ufre.marks import attribute_of
from scrapy_prefixwrap.wrapper.fields import (
    Entry,
    Field,
    entries_in,
    nodes_of,
    parts_in,
    sources_in,
)

if TYPE_CHECKING:
    from scrapy_prefixwrap.wrapper.extraction import Wrapper

FORMAT = 3
"""The version of the wrapper file."""


def template_name(value: object) -> str:
    """Return *value*, if that is fit to name a template in a store, a stat and a file."""
    if not isinstance(value, str) or not re.fullmatch(r"\w[\w .-]{0,79}", value):
        raise ValueError(
            f"{value!r:.99} is no template name: use up to 80 letters, digits, spaces, . _ or -"
        )
    return value


def unnamed(identity: str) -> str:
    """The name of a template that was given none. It is the same for the same *identity*."""
    return "t" + sha256(identity.encode()).hexdigest()[:8]


def dumps(wrapper: Wrapper) -> str:
    data = {"format": FORMAT, **msgspec.to_builtins(wrapper)}
    text = json.dumps(data, ensure_ascii=False, indent=1) + "\n"
    return text.encode(errors="backslashreplace").decode()  # JSON in a page can halve an emoji


def loads(text: str | bytes, kind: type[Wrapper]) -> Wrapper:
    try:
        data = json.loads(text, object_hook=_migrated)
    except (ValueError, RecursionError) as error:
        raise WrapperError(f"not a wrapper, for it is not JSON: {error}") from None
    version = data.pop("format", None) if isinstance(data, dict) else None
    if type(version) is not int or version < 1:
        raise WrapperError("not a wrapper, for it has no format number")
    if version > FORMAT:
        raise WrapperError(f"a wrapper of format {version} needs a newer scrapy-prefixwrap")
    try:
        notes = msgspec.convert(data.pop("notes", []), list[str]) if version < 3 else []
        wrapper = msgspec.convert(data, kind)
        template_name(wrapper.template)
        for fault in _faults(wrapper):
            raise WrapperError(fault)
    except (WrapperError, ValueError, RecursionError) as error:
        raise WrapperError(f"a damaged wrapper: {squeeze(str(error)):.200}") from None
    if notes:
        wrapper = _with_notes_of_format_2(wrapper, notes)
    return _from_format_1(wrapper) if version == 1 else wrapper


def _from_format_1(wrapper: Wrapper) -> Wrapper:
    grammar, *earlier = (replace(each, unrepaired=True) for each in wrapper.grammars)
    return replace(wrapper, grammar=grammar, earlier=tuple(earlier))


def _migrated(data: dict[str, Any]) -> dict[str, Any]:
    """Bring one JSON object of format 1 or 2 up to date.

    There a node has its constant as text, and an island wrapper has its links among its own keys.
    """
    if "symbol" in data and isinstance(data.get("wording"), str):
        data["wording"] = checksum_of(data["wording"])
    if data.get("version") != 1 or "folding" not in data:
        return data
    return {"links": data.pop("links", []), "wrapper": data}


def _with_notes_of_format_2(wrapper: Wrapper, notes: Sequence[str]) -> Wrapper:
    """Formats 1 and 2 have notes as text. One about a field starts with the field's name."""
    names = sorted((name for name, _ in entries_in(wrapper.fields)), key=len, reverse=True)

    def note(text: str) -> Note:
        name = next((each for each in names if text.startswith((f"{each}: ", f"{each} "))), "")
        return Note(name, "migrated", text.removeprefix(name).lstrip(": "))

    return replace(wrapper, doubts=tuple(map(note, notes)))


def _faults(wrapper: Wrapper) -> Iterator[str]:
    """Yield each fault that would make the wrapper fail on a page."""
    nodes = [n for each in wrapper.grammars for n in walk(each) if isinstance(n, Slot | Repeat)]
    ids = {node.id for node in nodes}
    if len(ids) < len(nodes) or min(ids) < 0:
        yield "its nodes need ids of their own, from 0 up"
    marks = [m for node in nodes if isinstance(node, Element | Text) for m in node.symbol.marks]
    read = [source.attribute for source in sources_in(wrapper.fields) if source.attribute]
    for attribute in (*map(attribute_of, marks), *read):
        if not is_attribute(attribute):
            yield f"no attribute can have the name {attribute!r:.60}"
    for element in (node for node in nodes if isinstance(node, Element)):
        if not all(each.search for each in element.searches):
            yield "one of its searches has nothing to search for"
        steps = element.search.path if element.search else ()
        if any("" in symbol.marks for symbol in (element.anchor, *steps) if symbol):
            yield "an anchor or a search has an empty mark"
    for name, count in Counter(["url", *(name for name, _ in entries_in(wrapper.fields))]).items():
        if count > 1 or name.startswith("_"):
            yield f"the name {name!r} is taken"
    slots = {node.id for node in nodes if isinstance(node, Slot)}
    for entry in parts_in(wrapper.fields):
        yield from _faults_of_entry(entry, ids, slots)


def _faults_of_entry(entry: Entry, ids: Set[int], slots: Set[int]) -> Iterator[str]:
    if isinstance(entry, Field):
        readers = [source.islands for source in entry.sources]
        tested = {source.node for source in entry.sources}
        tested.update(node for each in entry.sources if each.among for node in each.among.nodes)
        if entry.kind and not entry.kind.is_sound:
            yield f"{entry.name!r} is of no known kind"
        if any((s.cut and not s.cut.is_sound) or "" in s.separators for s in entry.sources):
            yield f"{entry.name!r} is a part that its text cannot have"
    else:
        readers, tested = [entry.islands], {guard.node for guard in entry.guards}
    if not (nodes_of((entry,)) <= ids and tested <= slots):
        yield f"{entry.name!r} is read from a node that the grammar lacks"
    for reader in filter(None, readers):
        islands.from_data(islands.to_data(reader.wrapper))  # raises for one that is damaged
