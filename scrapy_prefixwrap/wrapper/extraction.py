"""A wrapper: a grammar, and the schema that makes an item of a page that fits it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

from scrapy_prefixwrap.errors import PageError, WrapperError
from scrapy_prefixwrap.notes import Note
from scrapy_prefixwrap.page import Page
from scrapy_prefixwrap.page.document import check_size
from scrapy_prefixwrap.page.formats import tree_of
from scrapy_prefixwrap.page.markdown import with_markdown
from scrapy_prefixwrap.page.text import text_of
from scrapy_prefixwrap.stored import Stored
from scrapy_prefixwrap.ufre.grammar import Element
from scrapy_prefixwrap.ufre.matcher import Binding, Matcher
from scrapy_prefixwrap.wrapper import file
from scrapy_prefixwrap.wrapper.checks import Checks
from scrapy_prefixwrap.wrapper.fields import (
    Asked,
    Entry,
    Records,
    entries_in,
    nodes_of,
    with_fields,
)
from scrapy_prefixwrap.wrapper.nesting import Nesting
from scrapy_prefixwrap.wrapper.reading import Reading
from scrapy_prefixwrap.wrapper.warnings import Warnings

MIN_FIT = 0.5
"""A page that has less in common with the grammar than it lacks is of another template."""
MAX_WARNINGS = 10
"""Warnings in one item. More would only repeat that the page has changed."""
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


class Extracted(NamedTuple):
    """The values of a page by field name, and what is wrong with them."""

    values: dict[str, Any]
    warnings: list[Note]
    unreadable: list[Note]
    """Each text that gave null in place of a value, whether or not that is worth a warning."""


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
        """The number of places with content that no field reads, as the matcher has noted them."""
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
    """Further grammars, for the fields that only they give. They have no say in a page's fit."""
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
    sample_size: int = 0
    """The number of pages that it was learned from."""

    @property
    def grammars(self) -> tuple[Element, ...]:
        return self.grammar, *self.earlier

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

    @property
    def row_fields(self) -> tuple[Entry, ...]:
        """The fields of an item, which are those of a record if each record is an item."""
        return self.listing.fields if self.per_record and self.listing else self.shown()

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
        if self.taught and not self.grammar.content:
            return self._match_islands(page, style)
        binding, *others = (
            matcher.match(tree_of(page, grammar.symbol.tag, grammar.unrepaired))
            for matcher, grammar in zip(self._plan(style).matchers, self.grammars, strict=True)
        )
        for other in others:
            binding.scope |= other.scope
            binding.doubtful |= other.doubtful
        return Match(page, binding, style)

    def _match_islands(self, page: Page, style: Style) -> Match:
        """Without a grammar, a page fits as far as the anchors of its fields are found."""
        check_size(page.text)
        values, warnings, _ = read = self.read(Match(page, Binding(), style))
        absent = [name for name, value in values.items() if value in (None, [])]
        misfits = [str(note) for note in warnings if note.field and note.code != "missing"]
        binding = Binding(found=len(values) - len(absent), lacking=len(misfits))
        return Match(page, binding, style, read, misfits or [f"no anchors of {n}" for n in absent])

    def fill(self, match: Match) -> dict[str, Any]:
        """The item of a matched page."""
        page, style = match.page, match.style
        if not match.fits:
            return self.blank(page.url, match.reason, style)
        values, warnings, _ = self.read(match)
        if style.markdown:
            values = with_markdown(values, page)
        item = {"url": page.url, "_template": self.template, **values}
        if warnings:
            item["_warnings"] = list(dict.fromkeys(note.brief for note in warnings))[:MAX_WARNINGS]
        return item

    def read(self, match: Match) -> Extracted:
        """The values and warnings of a page that fits."""
        if match.read:
            return match.read
        page, binding, plan = match.page, match.binding, self._plan(match.style)
        reading = Reading(plan.nesting, binding, page.base_url, match.style.typed, page.text)
        values, notes = plan.checks.read(reading)
        notes = plan.warnings.of(values, reading, notes)
        if match.unread and not self.taught:
            if match.drops_the_text:
                text = f"most of the page's text was not read: {match.reason}"
                notes.insert(0, Note("", "mostly_unread", text))
            if not self.grammar.unrepaired:
                notes += plan.warnings.of_unread_texts(values, reading, notes)
        return Extracted(values, list(dict.fromkeys(notes)), reading.warnings)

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
        return file.dumps(self)

    @classmethod
    def loads(cls, text: str | bytes) -> Wrapper:
        return file.loads(text, cls)

    def save(self, path: str | PathLike[str]) -> None:
        Path(path).write_text(self.dumps(), encoding="utf-8")

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Wrapper:
        try:
            return cls.loads(Path(path).read_bytes())
        except WrapperError as error:
            raise WrapperError(f"{path}: {error}") from None

    @cached_property
    def _shown(self) -> dict[bool, tuple[Entry, ...]]:
        return {True: self.fields, False: _without_furniture(self.fields)}

    @cached_property
    def _plans(self) -> dict[bool, _Plan]:
        return {}

    def _plan(self, style: Style) -> _Plan:
        if style.furniture not in self._plans:
            entries, nesting = self._shown[style.furniture], Nesting(*self.grammars)
            places = nesting.places_for(entries)
            self._plans[style.furniture] = _Plan(
                nesting,
                [Matcher(each, nodes_of(entries), places=places) for each in self.grammars],
                Checks(entries, self.grammars, nesting),
                Warnings(entries, nesting, self.taught, self.sample_size),
            )
        return self._plans[style.furniture]


class _Plan(NamedTuple):
    """All that is worked out once to read a wrapper's fields, with or without its furniture."""

    nesting: Nesting
    matchers: list[Matcher]
    checks: Checks
    warnings: Warnings


def _without_furniture(entries: tuple[Entry, ...]) -> tuple[Entry, ...]:
    shown = (entry for entry in entries if not entry.furniture)
    return tuple(with_fields(e, _without_furniture) if type(e) is Records else e for e in shown)
