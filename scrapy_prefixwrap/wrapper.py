"""A wrapper: a grammar, and the schema that makes an item of a page that fits it."""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from hashlib import sha256
from itertools import filterfalse
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from scrapy_prefixwrap import islands
from scrapy_prefixwrap.errors import PageError, WrapperError
from scrapy_prefixwrap.notes import Note
from scrapy_prefixwrap.page import Page
from scrapy_prefixwrap.page.document import check_size
from scrapy_prefixwrap.page.formats import tree_of
from scrapy_prefixwrap.page.markdown import with_markdown
from scrapy_prefixwrap.page.text import text_of
from scrapy_prefixwrap.page.tokens import is_attribute
from scrapy_prefixwrap.schema.asked import Asked
from scrapy_prefixwrap.schema.checks import Checks
from scrapy_prefixwrap.schema.model import (
    Entry,
    Field,
    Records,
    entries_in,
    nodes_of,
    parts_in,
    sources_in,
    with_fields,
)
from scrapy_prefixwrap.schema.reading import Nesting, Reading
from scrapy_prefixwrap.stored import Stored
from scrapy_prefixwrap.text import letters_of, squeeze
from scrapy_prefixwrap.ufre.grammar import Element, Repeat, Slot, Text, walk
from scrapy_prefixwrap.ufre.marks import attribute_of
from scrapy_prefixwrap.ufre.matcher import QUOTED, Binding, Matcher

FORMAT = 3
"""The version of the wrapper file."""
MIN_FIT = 0.5
"""A page that has less in common with the grammar than it lacks is of another template."""
MAX_WARNINGS = 10
"""Warnings in one item. More would only repeat that the page has changed."""
MAX_UNREAD_WARNINGS = 3
"""Warnings of content that no field reads. They must leave room for those about fields."""
MAX_UNREAD_SHARE = 0.5
"""A wrapper that has no place for this share of a page's text is not that page's."""
MIN_UNREAD_LENGTH = 500
"""Characters. Less that is unread may be an optional part, even on a page with little else."""


class Style(NamedTuple):
    """How items are written. No choice changes what is learned."""

    furniture: bool = False
    typed: bool = False
    markdown: bool = False


_PLAIN = Style()
_WORD = re.compile(r"[^\W_]+")
_as_json = json.JSONEncoder(ensure_ascii=False).encode


class Extracted(NamedTuple):
    """The values of a page by field name, and what is wrong with them."""

    values: dict[str, Any]
    warnings: list[Note]


@dataclass(frozen=True)
class Match:
    """One page against one wrapper."""

    page: Page
    binding: Binding
    style: Style
    read: Extracted | None = None
    """The values and warnings, if matching had to read them."""
    causes: Sequence[str] = ()

    @property
    def fit(self) -> float:
        return self.binding.fit

    @property
    def fits(self) -> bool:
        return self.fit >= MIN_FIT

    @property
    def unread(self) -> int:
        """The number of places with content that no field reads."""
        return len(self.binding.unread) + len(self.binding.reworded)

    @cached_property
    def drops_the_text(self) -> bool:
        """Whether the page has the wrapper's frame, but something else in it."""
        unread = sum(len(text_of(token)) for _, token in self.binding.unread)
        return unread >= MIN_UNREAD_LENGTH and unread >= MAX_UNREAD_SHARE * len(
            text_of(self.page.root)
        )

    @property
    def reason(self) -> str:
        differences = "; ".join([*self.causes, *self.binding.differences()][:3])
        return f"the page fits {self.fit:.0%} of the wrapper: {differences}" if differences else ""


class Wrapper(Stored, frozen=True, dict=True):
    template: str
    fields: tuple[Entry, ...]
    grammar: Element
    earlier: tuple[Element, ...] = ()
    """Former grammars of this layout, for the fields that only they can give. They never judge."""
    taught: bool = False
    """Examples chose its fields, so learning again adds none."""
    doubts: tuple[Note, ...] = ()
    """What learning left in doubt."""
    spider: str = ""
    """If a spider's items taught it, how its fields map to theirs, as JSON."""
    prefixed: tuple[str, ...] = ()
    """Fields of a listing's records whose keys stay prefixed, though the page's was renamed."""
    asked: tuple[Asked, ...] = ()
    """The fields that were asked for by name. Learning again looks for those not yet found."""
    per_record: bool = False
    """The asked fields are in the records of its listing, so each record is an item."""

    @property
    def notes(self) -> tuple[str, ...]:
        """The warnings from learning, as they are shown."""
        return tuple(map(str, self.doubts))

    @property
    def lost(self) -> tuple[str, ...]:
        """The dotted names of the fields that the present layout is not known to have."""
        return tuple(name for name, entry in entries_in(self._shown[False]) if entry.is_lost)

    @property
    def field_names(self) -> tuple[str, ...]:
        """The keys of an item, besides ``url`` and ``_template``."""
        return tuple(entry.name for entry in self._shown[False])

    @cached_property
    def listing(self) -> Records | None:
        """The list of records that is the page's main content."""
        return next(
            (e for e in self.fields if isinstance(e, Records) and e.main and not e.furniture), None
        )

    @cached_property
    def record_keys(self) -> dict[str, str]:
        """The key that each field of the listing has in `records`."""
        if (listing := self.listing) is None:
            return {}
        taken = {"url", *self.prefixed, *(entry.name for entry in self.fields)}
        names = (entry.name for entry in listing.fields)
        return {name: f"{listing.name}_{name}" if name in taken else name for name in names}

    def shown(self, furniture: bool = False) -> tuple[Entry, ...]:
        """The fields that items have."""
        return self._shown[furniture]

    def extract(self, page: Page | str | bytes, style: Style = _PLAIN) -> dict[str, Any]:
        """The page's item. If it does not fit, the fields are null and ``_error`` says why."""
        page = page if isinstance(page, Page) else Page(page)
        try:
            return self.fill(self.match(page, style))
        except PageError as error:
            return self.blank(page.url, str(error), style)

    def match(self, page: Page, style: Style = _PLAIN) -> Match:
        if style.furniture not in self._matchers:
            shown = self._shown[style.furniture]
            places = any(source.span or source.label for source in sources_in(shown))
            self._matchers[style.furniture] = [
                Matcher(each, nodes_of(shown), places=places)
                for each in (self.grammar, *self.earlier)
            ]
        if self.taught and not self.grammar.content:
            return self._match_islands(page, style)
        grammars = self.grammar, *self.earlier
        binding, *others = (
            matcher.match(tree_of(page, grammar.symbol.tag, grammar.unrepaired))
            for matcher, grammar in zip(self._matchers[style.furniture], grammars, strict=True)
        )
        for other in others:
            binding.scope |= other.scope
            binding.doubtful |= other.doubtful
        return Match(page, binding, style)

    def _match_islands(self, page: Page, style: Style) -> Match:
        """Without a grammar, a page fits as far as the anchors of its fields are found."""
        check_size(page.text)
        reading = Reading(self._nesting, Binding(), page.base_url, style.typed, page.text)
        values, warnings = self._checks[style.furniture].read(reading)
        absent = [name for name, value in values.items() if value in (None, [])]
        binding = Binding(found=len(values) - len(absent), lacking=len(warnings))
        causes = list(map(str, warnings)) or [f"no anchors of {name}" for name in absent]
        return Match(page, binding, style, Extracted(values, warnings), causes)

    def fill(self, match: Match) -> dict[str, Any]:
        """The item of a matched page."""
        page, style = match.page, match.style
        if not match.fits:
            return self.blank(page.url, match.reason, style)
        values, warnings = self.read(match)
        if style.markdown:
            values = with_markdown(values, page)
        item = {"url": page.url, "_template": self.template, **values}
        if warnings:
            # A record may become an item of its own, so a warning leaves out the list's name.
            own = (replace(note, field=note.field.rpartition(".")[2]) for note in warnings)
            item["_warnings"] = list(dict.fromkeys(map(str, own)))[:MAX_WARNINGS]
        return item

    def read(self, match: Match) -> Extracted:
        """The values and warnings of a page that fits."""
        page, style = match.page, match.style
        reading = Reading(self._nesting, match.binding, page.base_url, style.typed, page.text)
        values, warnings = match.read or self._checks[style.furniture].read(reading)
        if match.binding.unread and not self.taught and match.drops_the_text:
            text = f"most of the page's text was not read: {match.reason}"
            warnings = [Note("", "mostly_unread", text), *warnings]
        if not (self.taught or self.grammar.unrepaired):
            warnings = [*warnings, *_unread_content(match, values)]
        return Extracted(values, warnings)

    def blank(self, url: str | None, reason: str, style: Style = _PLAIN) -> dict[str, Any]:
        """The item of a page that cannot be read."""
        nulls = dict.fromkeys(entry.name for entry in self._shown[style.furniture])
        return {"url": url, "_template": self.template, **nulls, "_error": reason}

    def records(self, item: dict[str, Any]) -> list[dict[str, Any]]:
        """One item for each record of a listing, with the page's own fields on each.

        A listing is a page whose first field of records is its main content. A record's field is
        prefixed with its list's name if the page has one of the same name.
        """
        if (listing := self.listing) is None:
            return [item]
        own = {key: value for key, value in item.items() if key != listing.name}
        names = self.record_keys
        empty = dict.fromkeys(entry.name for entry in listing.fields if not entry.furniture)
        records = item[listing.name] or [empty]
        return [own | {names[key]: value for key, value in each.items()} for each in records]

    def dumps(self) -> str:
        data = {"format": FORMAT, **msgspec.to_builtins(self)}
        text = json.dumps(data, ensure_ascii=False, indent=1) + "\n"
        return text.encode(errors="backslashreplace").decode()  # JSON in a page can halve an emoji

    @classmethod
    def loads(cls, text: str | bytes) -> Wrapper:
        try:
            data = json.loads(text, object_hook=_with_nested_islands)
        except (ValueError, RecursionError) as error:
            raise WrapperError(f"not a wrapper, for it is not JSON: {error}") from None
        version = data.pop("format", None) if isinstance(data, dict) else None
        if type(version) is not int or version < 1:
            raise WrapperError("not a wrapper, for it has no format number")
        if version > FORMAT:
            raise WrapperError(f"a wrapper of format {version} needs a newer scrapy-prefixwrap")
        try:
            notes = msgspec.convert(data.pop("notes", []), list[str]) if version < 3 else []
            wrapper = msgspec.convert(data, cls)
            wrapper._check()
        except (WrapperError, ValueError, RecursionError) as error:
            raise WrapperError(f"a damaged wrapper: {squeeze(str(error)):.200}") from None
        if notes:
            wrapper = _with_notes_of_format_2(wrapper, notes)
        return _from_format_1(wrapper) if version == 1 else wrapper

    def save(self, path: str | PathLike[str]) -> None:
        Path(path).write_text(self.dumps(), encoding="utf-8")

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Wrapper:
        try:
            return cls.loads(Path(path).read_bytes())
        except WrapperError as error:
            raise WrapperError(f"{path}: {error}") from None

    def _check(self) -> None:
        template_name(self.template)
        grammars = self.grammar, *self.earlier
        nodes = [n for each in grammars for n in walk(each) if isinstance(n, Slot | Repeat)]
        slots = {node.id for node in nodes if isinstance(node, Slot)}
        ids = {node.id for node in nodes}
        if len(ids) < len(nodes) or min(ids) < 0:
            raise WrapperError("its nodes need ids of their own, from 0 up")
        marks = [m for node in nodes if isinstance(node, Element | Text) for m in node.symbol.marks]
        read = [source.attribute for source in sources_in(self.fields) if source.attribute]
        for attribute in filterfalse(is_attribute, [*map(attribute_of, marks), *read]):
            raise WrapperError(f"no attribute can have the name {attribute!r:.60}")
        _check_searches([node for node in nodes if isinstance(node, Element)])
        for part in (*parts_in(self.fields), *sources_in(self.fields)):
            if isinstance(part, Field):
                if part.kind and not part.kind.is_sound:
                    raise WrapperError(f"{part.name!r} is of no known kind")
            elif part.islands:
                islands.from_data(islands.to_data(part.islands.wrapper))
        entries = list(entries_in(self.fields))
        for name, count in Counter(["url", *(name for name, _ in entries)]).items():
            if count > 1 or name.startswith("_"):
                raise WrapperError(f"the name {name!r} is taken")
        for name, entry in entries:
            sources = list(sources_in((entry,)))
            guards = (
                g for part in parts_in((entry,)) if type(part) is Records for g in part.guards
            )
            tested = {*(source.node for source in sources), *(guard.node for guard in guards)}
            tested.update(node for each in sources if each.among for node in each.among.nodes)
            if not ids >= nodes_of((entry,)) or not slots >= tested:
                raise WrapperError(f"{name!r} is read from a node that the grammar lacks")
            if not all(source.cut.is_sound for source in sources if source.cut) or any(
                "" in source.separators for source in sources
            ):
                raise WrapperError(f"{name!r} is a part that its text cannot have")

    @cached_property
    def _shown(self) -> dict[bool, tuple[Entry, ...]]:
        return {True: self.fields, False: _without_furniture(self.fields)}

    @cached_property
    def _checks(self) -> dict[bool, Checks]:
        grammars = self.grammar, *self.earlier
        return {key: Checks(shown, grammars, self._nesting) for key, shown in self._shown.items()}

    @cached_property
    def _matchers(self) -> dict[bool, list[Matcher]]:
        return {}

    @cached_property
    def _nesting(self) -> Nesting:
        return Nesting(self.grammar, *self.earlier)


def template_name(value: object) -> str:
    """*value*, if it is fit to name a template in a store, a stat and a file."""
    if not isinstance(value, str) or not re.fullmatch(r"\w[\w .-]{0,79}", value):
        raise ValueError(
            f"{value!r:.99} is no template name: use up to 80 letters, digits, spaces, . _ or -"
        )
    return value


def unnamed(identity: str) -> str:
    """The name of a template that was given none. It is the same for the same *identity*."""
    return "t" + sha256(identity.encode()).hexdigest()[:8]


def _check_searches(elements: list[Element]) -> None:
    if not all(each.search for element in elements for each in element.searches):
        raise WrapperError("one of its searches has nothing to search for")
    anchors = (each.anchor for each in elements if each.anchor)
    steps = (step for each in elements if each.search for step in each.search.path)
    if any("" in symbol.marks for symbol in (*anchors, *steps)):
        raise WrapperError("an anchor or a search has an empty mark")


def _unread_content(match: Match, values: dict[str, Any]) -> list[Note]:
    """A warning for each text that stands among the fields and is in none of them."""
    texts = [text_of(token) for _, token in match.binding.reworded]
    if match.binding.unread:  # A search or an anchor may have read what alignment did not.
        whole = _as_json(values)
        letters = letters_of(whole)
        unread = (text_of(token) for _, token in match.binding.unread)
        texts += [t for t in unread if _as_json(t) not in whole and not _is_among(t, letters)]
    texts = list(dict.fromkeys(texts))[:MAX_UNREAD_WARNINGS]
    return [Note("", "unread", f"no field reads {text[:QUOTED]!r}") for text in texts]


def _is_among(text: str, read: str) -> bool:
    """Whether the words of a text are all in what was read. One or two may be there by chance."""
    words = _WORD.findall(text.casefold())
    return len(words) > 2 and all(word in read for word in words)


def _from_format_1(wrapper: Wrapper) -> Wrapper:
    grammar, *earlier = (replace(g, unrepaired=True) for g in (wrapper.grammar, *wrapper.earlier))
    return replace(wrapper, grammar=grammar, earlier=tuple(earlier))


def _with_nested_islands(data: dict[str, Any]) -> dict[str, Any]:
    """In formats 1 and 2, an island wrapper has a version, and its links among its own keys."""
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


def _without_furniture(entries: tuple[Entry, ...]) -> tuple[Entry, ...]:
    shown = (entry for entry in entries if not entry.furniture)
    return tuple(with_fields(e, _without_furniture) if type(e) is Records else e for e in shown)
