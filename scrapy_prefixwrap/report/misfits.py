"""Why pages were not read or lack values, in plain words, with the pages grouped by reason."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from lxml.etree import _Element

from scrapy_prefixwrap.page import Page
from scrapy_prefixwrap.page.text import text_of
from scrapy_prefixwrap.ufre.grammar import Element, Node, Repeat, Slot, own_nodes, walk
from scrapy_prefixwrap.ufre.matcher import QUOTED, Binding
from scrapy_prefixwrap.wrapper import Match, Wrapper
from scrapy_prefixwrap.wrapper.fields import Field, entries_in
from scrapy_prefixwrap.wrapper.nesting import PAGE, Nesting
from scrapy_prefixwrap.wrapper.reading import Reading

MAX_LISTED = 20
"""Pages that are named for one reason. All are counted."""
MAX_NAMED = 3
"""Fields that one reason names."""
UNKNOWN_PART = "a part that no field reads"
OTHER_KIND = "none of the fields, and may be of another kind"


class Reason(NamedTuple):
    text: str
    """It completes "12 pages have"."""
    fields: Sequence[str] = ()
    place: _Element | str | None = None
    """The element or the text to mark on the page."""
    detail: str = ""
    is_gap: bool = False
    """A field is null, though the page is as the wrapper expects."""


@dataclass
class MisfitGroup:
    """The pages that have one reason, and are read or not read."""

    reason: Reason
    is_read: bool
    example: Page | None
    """The page on which the reason has its place. A crawl's feed has no pages."""
    count: int = 0
    pages: list[str] = field(default_factory=list)


class Misfits:
    def __init__(self) -> None:
        self._groups: dict[tuple[str, bool], MisfitGroup] = {}

    @property
    def groups(self) -> list[MisfitGroup]:
        """Those that are not read come first, and then the largest."""
        return sorted(self._groups.values(), key=lambda group: (group.is_read, -group.count))

    def add(
        self, name: str, reason: Reason, page: Page | None = None, is_read: bool = False
    ) -> MisfitGroup:
        group = self._groups.setdefault((reason.text, is_read), MisfitGroup(reason, is_read, page))
        group.count += 1
        if len(group.pages) < MAX_LISTED:
            group.pages.append(name)
        return group


class Reasons:
    """Says how pages differ from one wrapper."""

    def __init__(self, wrapper: Wrapper) -> None:
        self._wrapper = wrapper
        self._nesting = Nesting(wrapper.grammar)
        entries = entries_in(wrapper.shown())
        self._fields = {name: each for name, each in entries if isinstance(each, Field)}
        self._judging = [n for part in wrapper.grammar.content for n in self._fields_under(part)]
        """The fields whose places say whether a page fits."""

    def of_page(self, match: Match) -> list[Reason]:
        """Return all reasons of a page that fits. Of another, the rest follow from the gravest."""
        reasons = list(self._differences(match))
        if not match.fits:
            gravest = max(reasons, key=lambda r: len(r.fields), default=Reason(OTHER_KIND))
            unread = [text for _, token in match.binding.unread if (text := text_of(token))]
            text = unread[0] if unread else text_of(match.page.root)
            return [gravest._replace(detail=f"One says “{text[: 2 * QUOTED]}”")]
        values, warnings, _ = self._wrapper.read(match)
        explained = {name for reason in reasons for name in reason.fields}
        explained.update(name for name, each in self._fields.items() if not each.sources)
        for note in warnings:
            if note.field in self._fields and note.field not in explained:
                problem = f"its text {note.text}" if note.quote else note.text
                text = f"a problem with {note.field}: {problem}"
                reasons.append(Reason(text, [note.field], note.quote or None))
        for name, value in values.items():
            if value in (None, []) and name not in explained:
                reasons.append(Reason(f"no {name}", [name], is_gap=True))
        return list({each.text: each for each in reversed(reasons)}.values())

    def of_error(self, error: str) -> Reason:
        """Return the reason of a page of which only the ``_error`` is known, as from a feed."""
        named = (reason for line, reason in self._by_difference.items() if line in error)
        other = Reason("another problem", detail=f"such as: {error}")
        return max(named, key=lambda each: len(each.fields), default=other)

    def _differences(self, match: Match) -> Iterator[Reason]:
        for parent, node in {id(each[1]): each for each in match.binding.missed}.values():
            if reason := self._lack(node):
                yield reason._replace(place=self._holder(match, parent, node))
        for _, token in [*match.binding.unread, *match.binding.reworded][:1]:
            text = text_of(token)
            place = token if isinstance(token, _Element) else text
            yield Reason(UNKNOWN_PART, place=place, detail=f"such as “{text[:QUOTED]}”")

    def _lack(self, node: Node) -> Reason | None:
        """What a page without *node* lacks, if that is any field."""
        if not (names := self._fields_under(node)):
            return None
        if len(names) == 1:
            return Reason(f"no {names[0]}", names)
        if set(names) >= set(self._judging):
            return Reason(OTHER_KIND, names)
        more = [f"{len(names) - MAX_NAMED} more fields"] if len(names) > MAX_NAMED + 1 else []
        *first, last = names[:MAX_NAMED] + more if more else names
        return Reason(f"no {', '.join(first)} or {last}", names)

    def _fields_under(self, node: Node) -> list[str]:
        ids = _ids(node)
        return [n for n, f in self._fields.items() if any(s.node in ids for s in f.sources)]

    def _holder(self, match: Match, parent: Element, node: Node) -> _Element | None:
        """The element that should have had *node*."""
        reading, ids = Reading(self._nesting, match.binding), _ids(node)
        for _, scope in reading.scopes(parent.id, {PAGE: match.binding.scope}):
            if ids.isdisjoint(scope) and isinstance(element := scope.get(parent.id), _Element):
                return element
        return None

    @cached_property
    def _by_difference(self) -> dict[str, Reason]:
        """The reason for each line that an ``_error`` can have about a missing part."""
        return {
            Binding(missed=[(parent, node)]).differences()[0]: reason
            for parent in walk(self._wrapper.grammar)
            if isinstance(parent, Element)
            for node in own_nodes(parent)
            if (reason := self._lack(node))
        }


def _ids(node: Node) -> set[int]:
    return {each.id for each in walk(node) if isinstance(each, Slot | Repeat)}
