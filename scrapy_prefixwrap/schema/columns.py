"""A sample as tables: every value that its pages have at each place of the grammar."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from operator import itemgetter
from typing import Any, ClassVar, TypeAlias, TypeVar

from lxml.etree import _Element

from scrapy_prefixwrap.page.outline import HEADING, TITLE
from scrapy_prefixwrap.page.prices import STRUCK, says_struck
from scrapy_prefixwrap.page.ratings import DRAWN, drawn_rating
from scrapy_prefixwrap.page.scripts import ENTRY, MEMBER
from scrapy_prefixwrap.page.text import INLINE
from scrapy_prefixwrap.page.tokens import is_attribute
from scrapy_prefixwrap.page.virtual import Tree
from scrapy_prefixwrap.ufre.grammar import Element, Free, Node, Repeat, Slot, Symbol, parts, walk
from scrapy_prefixwrap.ufre.marks import IS_STRUCK
from scrapy_prefixwrap.ufre.matcher import Matcher, Scope
from scrapy_prefixwrap.wrapper.fields import Source
from scrapy_prefixwrap.wrapper.values import IMAGES, reader_of

Key: TypeAlias = tuple[int, ...]
"""A page's number, then a record's number in each list around a value."""
Trail: TypeAlias = tuple[Element, ...]
"""The elements from the root down to a place."""


@dataclass(eq=False)
class Column:
    """A candidate for a field: where it is read, and every value that the sample has there."""

    sources: list[Source]
    trail: Trail
    values: dict[Key, str]
    label: str = ""
    """The template's words for the column: a label, a header or a unit."""
    section: str = ""
    """The label of the part of the page that it shares with other columns."""
    reason: str = ""
    """Why it is furniture. It is content if there is no reason."""
    copies: list[Column] = field(default_factory=list)
    """Columns that were dropped for having the same values."""
    caption: str = ""
    """The constant text, or picture, that a link is on."""
    leads_to: tuple[str, ...] = ()
    """For the text of a link, what its URLs say that it is: "genre" of ``/genre/drama``."""
    language: str = ""
    """The language that the pages declare."""
    is_whole: bool = False
    """Whether other columns hold the parts of this one's texts."""
    _distinct: tuple[object, list[str]] = (None, [])

    @property
    def furniture(self) -> bool:
        return bool(self.reason)

    def leave_out(self, reason: str) -> None:
        """Make it furniture, if a *reason* is given. The first one is kept."""
        self.reason = self.reason or reason

    @property
    def tag(self) -> str:
        return self.trail[-1].symbol.tag

    def is_in(self, *tags: str, levels: int = 0) -> bool:
        """Whether an element around it has one of the *tags*, within so many *levels* if given."""
        return any(element.symbol.tag in tags for element in self.trail[-levels:])

    @property
    def ids(self) -> frozenset[int]:
        """The elements that it stands in."""
        return frozenset(element.id for element in self.trail)

    @property
    def block(self) -> Element:
        """The innermost element around it that is not inline."""
        return next(each for each in reversed(self.trail) if each.symbol.tag not in INLINE)

    @property
    def is_struck(self) -> bool:
        return any(_is_struck(element.symbol) for element in self.trail[-3:])

    @property
    def is_image(self) -> bool:
        is_embedded = self.tag in ("iframe", "video", "audio", "embed", "frame")
        return self.attribute in IMAGES and not is_embedded

    @property
    def in_list(self) -> bool:
        return len(next(iter(self.values), ())) > 1

    @property
    def is_searched(self) -> bool:
        return any(element.search for element in self.trail)

    @property
    def in_breadcrumb(self) -> bool:
        marks = (mark for element in self.trail for mark in element.symbol.marks)
        return any("breadcrumb" in mark.lower() for mark in marks)

    @property
    def in_head(self) -> bool:
        return self.trail[:2][-1].symbol.tag == "head"

    @property
    def in_script(self) -> bool:
        return self.tag in (MEMBER, ENTRY)

    @property
    def is_metadata(self) -> bool:
        return self.in_head or self.in_script

    @property
    def is_shown(self) -> bool:
        """Whether it is a text that a visitor sees."""
        return not (self.attribute or self.is_metadata)

    @property
    def in_document(self) -> bool:
        """Whether it is a document's title, or one of its headings or texts."""
        last = self.trail[-1]
        if last.document and last.has_sections:
            return self.sources[0].node != last.id
        is_heading = last.symbol.tag in (TITLE, HEADING)
        return is_heading and any(each.has_sections for each in self.trail[-2:-1])

    @property
    def is_body(self) -> bool:
        """Whether it is the whole text of a document that has no sections."""
        last = self.trail[-1]
        return last.document and not last.has_sections and self.sources[0].node != last.id

    @property
    def attribute(self) -> str:
        return self.sources[0].attribute

    @property
    def distinct(self) -> list[str]:
        """Its values, each once. `values` is replaced but never changed, so they can be kept."""
        if self._distinct[0] is not self.values:
            self._distinct = self.values, list(dict.fromkeys(self.values.values()))
        return self._distinct[1]

    def keys(self, depth: int) -> set[Key]:
        """The pages, or the records *depth* lists deep, that have a value."""
        if len(next(iter(self.values), ())) == depth + 1:
            return set(self.values)
        return set(map(itemgetter(slice(depth + 1)), self.values))

    def by_page(self) -> dict[int, list[str]]:
        pages = defaultdict(list)
        for key, value in self.values.items():
            pages[key[0]].append(value)
        return pages


@dataclass(eq=False)
class Table:
    """A candidate for a list of records."""

    nodes: list[int]
    trail: Trail
    entries: list[Candidate] = field(default_factory=list)
    label: str = ""
    section: str = ""
    across: bool = False
    attribute: ClassVar[str] = ""
    """A list counts among the texts of a page, as a column without an attribute does."""

    @property
    def furniture(self) -> bool:
        return all(entry.furniture for entry in self.entries)

    def keys(self, depth: int) -> set[Key]:
        return set().union(*(entry.keys(depth) for entry in self.entries))


Candidate: TypeAlias = Column | Table
_C = TypeVar("_C", bound=Candidate)


def columns_in(entries: Iterable[Candidate]) -> Iterator[Column]:
    for entry in entries:
        if isinstance(entry, Table):
            yield from columns_in(entry.entries)
        else:
            yield entry


def texts_among(entries: Iterable[_C]) -> list[_C]:
    """Return the lists, and the columns that are no attributes."""
    return [entry for entry in entries if not entry.attribute]


def at_every_depth(
    change: Callable[[list[Candidate]], Iterable[Candidate]], entries: list[Candidate]
) -> list[Candidate]:
    """Apply a *change* to the entries of each list, from the inside out, and then to *entries*."""
    for table in entries:
        if isinstance(table, Table):
            table.entries = at_every_depth(change, table.entries)
    return list(change(entries))


class Observed:
    """What the sample has at every slot of its grammar."""

    def __init__(self, grammar: Element, roots: Sequence[Tree]) -> None:
        self.grammar = grammar
        self.pages = len(roots)
        self.page_keys: set[Key] = {(page,) for page in range(self.pages)}
        self.matched: dict[int, dict[Key, Any]] = defaultdict(dict)
        """For each slot its tokens, as in a `Scope`; for each list, its records' scopes."""
        self.trails: dict[int, Trail] = {}
        languages = {(root.get("lang") or "").strip() for root in roots}
        self.language = languages.pop() if len(languages) == 1 else ""
        self.draft: list[Candidate] | None = None
        """Its columns and lists, if they have been drafted and no one has changed them yet."""
        self._values: dict[tuple[int, str], dict[Key, str]] = {}
        self._attributes: dict[int, list[str]] = {}
        self.bindings = list(map(self._prepare().match, roots))
        for number, binding in enumerate(self.bindings):
            self._note(binding.scope, (number,))

    def add_searches(self, searches: tuple[Element, ...]) -> None:
        """Give the grammar its searches. What has been matched and read stays as it is."""
        self.grammar, self.draft = replace(self.grammar, searches=searches), None
        matcher = self._prepare()
        for number, binding in enumerate(self.bindings):
            known = set(binding.scope)
            matcher.add_searches(binding)
            self._note({k: v for k, v in binding.scope.items() if k not in known}, (number,))

    def _prepare(self) -> Matcher:
        """Index the grammar, and return a matcher for all of it."""
        nodes = list(walk(self.grammar))
        self._lists = {node.id for node in nodes if isinstance(node, Repeat)}
        self._trace(self.grammar, ())
        # A text that is an element's whole content is read from the element, without entering.
        whole = {n.content[0].id for n in nodes if is_leaf(n) and n.content}  # type: ignore[union-attr]
        strays = {node.id for node in nodes if isinstance(node, Free) and node.stray}
        return Matcher(self.grammar, frozenset(self.trails.keys() - whole - strays), places=True)

    def _trace(self, node: Node, trail: Trail) -> None:
        if isinstance(node, Element):
            trail = (*trail, node)
        if isinstance(node, Slot | Repeat):
            self.trails[node.id] = trail
        for part in parts(node):
            self._trace(part, trail)

    def _note(self, scope: Scope, key: Key) -> None:
        for node, matched in scope.items():
            if node in self._lists:
                for number, record in enumerate(matched):
                    self.matched[node][(*key, number)] = record
                    self._note(record, (*key, number))
            elif node >= 0:  # The others are the slots' places among their siblings.
                self.matched[node][key] = matched

    @property
    def has_template(self) -> bool:
        """Whether most pages share some element of their body."""
        return any(
            2 * len({key[0] for key in self.matched[node]}) > self.pages and len(trail) > 2
            for node, trail in self.trails.items()
            if trail[-1].id == node and trail[:2][-1].symbol.tag != "head"
        )

    def column(self, node: int, attribute: str = "") -> Column:
        """A slot's whole texts, or one of its attributes. Empty values are left out."""
        if (found := self._values.get((node, attribute))) is None:
            read, matched = reader_of(attribute), self.matched[node]
            found = {key: value for key, each in matched.items() if (value := read(each))}
            self._values[node, attribute] = found
        return Column([Source(node, attribute)], self.trails[node], found, language=self.language)

    def attributes(self, node: int) -> list[str]:
        """The names of the attributes that an element has anywhere in the sample."""
        if node not in self._attributes:
            self._attributes[node] = _attributes_of(self.matched[node].values())
        return self._attributes[node]


def _attributes_of(tokens: Iterable[Any]) -> list[str]:
    elements = [each for each in tokens if not isinstance(each, str)]
    names = set().union(*[each.keys() for each in elements])
    names = {name for name in names if not name.startswith(DRAWN)}
    if elements and all(isinstance(each, _Element) for each in elements):
        names.add(drawn_rating(elements))
    return sorted(filter(is_attribute, names))


@lru_cache(maxsize=1024)
def _is_struck(symbol: Symbol) -> bool:
    return symbol.tag in STRUCK or IS_STRUCK in symbol.tests or any(map(says_struck, symbol.marks))


def is_leaf(node: Node) -> bool:
    """Whether it is an element whose content, if any, is one text."""
    return isinstance(node, Element) and (
        not node.content or (len(node.content) == 1 and isinstance(node.content[0], Free))
    )
