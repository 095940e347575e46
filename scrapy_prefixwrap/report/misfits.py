"""Why pages do not fit a wrapper, in plain words, with the pages grouped by reason."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from lxml.etree import _Element

from scrapy_prefixwrap.notes import Note
from scrapy_prefixwrap.page.text import text_of
from scrapy_prefixwrap.schema.model import Field, entries_in
from scrapy_prefixwrap.schema.reading import PAGE, Nesting, Reading
from scrapy_prefixwrap.ufre.grammar import Element, Node, Repeat, Slot, own_nodes, walk
from scrapy_prefixwrap.ufre.matcher import QUOTED, Binding
from scrapy_prefixwrap.wrapper import Match, Wrapper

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


@dataclass
class MisfitGroup:
    """The pages that have one reason, and are read or not read."""

    reason: Reason
    is_read: bool
    example: Match | None
    """The page on which the reason has its place. A crawl's feed has no pages."""
    count: int = 0
    pages: list[str] = field(default_factory=list)


class Misfits:
    def __init__(self, wrapper: Wrapper) -> None:
        self._grammar = wrapper.grammar
        self._nesting = Nesting(wrapper.grammar)
        self._groups: dict[tuple[str, bool], MisfitGroup] = {}
        entries = entries_in(wrapper.shown())
        self._fields = {name: each for name, each in entries if isinstance(each, Field)}
        self._judging = [n for part in wrapper.grammar.content for n in self._fields_under(part)]
        """The fields whose places say whether a page fits."""

    @property
    def groups(self) -> list[MisfitGroup]:
        """Those that are not read come first, and then the largest."""
        return sorted(self._groups.values(), key=lambda group: (group.is_read, -group.count))

    def add_page(self, name: str, match: Match, warnings: Sequence[Note]) -> bool:
        """Note the reasons of a page, and say whether it has any."""
        reasons = list(self._reasons(match, warnings))
        if not match.fits:  # The rest follows from the gravest.
            reasons = [max(reasons, key=lambda r: len(r.fields), default=Reason(OTHER_KIND))]
        for reason in {each.text: each for each in reversed(reasons)}.values():
            self._add(name, reason, match)
        return bool(reasons)

    def add_error(self, name: str, error: str) -> None:
        """Note a page of which only the ``_error`` is known."""
        differences = error.partition(" of the wrapper: ")[2].split("; ")
        known = [self._by_difference[each] for each in differences if each in self._by_difference]
        other = UNKNOWN_PART if differences[0].startswith("unknown") else OTHER_KIND
        default = Reason(other if differences[0] else f"a problem: {error}")
        self._add(name, max(known, key=lambda r: len(r.fields), default=default), None)

    def _add(self, name: str, reason: Reason, match: Match | None) -> None:
        is_read = bool(match and match.fits)
        group = self._groups.setdefault((reason.text, is_read), MisfitGroup(reason, is_read, match))
        group.count += 1
        if len(group.pages) < MAX_LISTED:
            group.pages.append(name)

    def _reasons(self, match: Match, warnings: Sequence[Note]) -> Iterator[Reason]:
        explained: set[str] = set()
        for parent, node in {id(each[1]): each for each in match.binding.missed}.values():
            if reason := self._lack(node):
                explained.update(reason.fields)
                yield reason._replace(place=self._holder(match, parent, node))
        for _, token in [*match.binding.unread, *match.binding.reworded][:1]:
            text = text_of(token)
            place = token if isinstance(token, _Element) else text
            yield Reason(UNKNOWN_PART, place=place, detail=f"such as “{text[:QUOTED]}”")
        for note in warnings:
            fields = [each for each in self._fields if each == note.field]
            if explained.isdisjoint(fields) and not all(self._fields[f].is_lost for f in fields):
                problem = f"its text {note.text}" if note.quote else note.text
                yield Reason(f"a problem with {note.field}: {problem}", fields, note.quote or None)

    def _lack(self, node: Node) -> Reason | None:
        """What a page without *node* lacks, if that is any field."""
        if not (names := self._fields_under(node)):
            return None
        if len(names) == 1:
            return Reason(f"no {names[0]} box", names)
        if set(names) >= set(self._judging):
            return Reason(OTHER_KIND, names)
        more = [f"{len(names) - MAX_NAMED} more fields"] if len(names) > MAX_NAMED + 1 else []
        *first, last = names[:MAX_NAMED] + more if more else names
        return Reason(f"no box with {', '.join(first)} and {last}", names)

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
            for parent in walk(self._grammar)
            if isinstance(parent, Element)
            for node in own_nodes(parent)
            if (reason := self._lack(node))
        }


def _ids(node: Node) -> set[int]:
    return {each.id for each in walk(node) if isinstance(each, Slot | Repeat)}
