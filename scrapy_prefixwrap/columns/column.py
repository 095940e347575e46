"""A column is a place on the page together with every value that the sample has there."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from operator import itemgetter
from typing import TYPE_CHECKING, Any, ClassVar, TypeAlias, TypeVar

from scrapy_prefixwrap.page.outline import HEADING, TITLE
from scrapy_prefixwrap.page.prices import STRUCK, says_struck
from scrapy_prefixwrap.page.ratings import DRAWN
from scrapy_prefixwrap.page.scripts import ENTRY, MEMBER
from scrapy_prefixwrap.page.text import INLINE
from scrapy_prefixwrap.page.units import by_unit
from scrapy_prefixwrap.ufre.grammar import Element, Symbol, walk
from scrapy_prefixwrap.ufre.marks import IS_STRUCK
from scrapy_prefixwrap.wrapper.fields import Cut, Source
from scrapy_prefixwrap.wrapper.values import IMAGES, LINKS

if TYPE_CHECKING:
    from scrapy_prefixwrap.columns.description import Description
    from scrapy_prefixwrap.columns.place import Place
    from scrapy_prefixwrap.columns.sample import Sample

Sources: TypeAlias = tuple[Source, ...]
Key: TypeAlias = tuple[int, ...]
"""A page's number, then a record's number in each list around a value."""
Trail: TypeAlias = tuple[Element, ...]
"""The elements from the root down to a place."""

MIN_SINGLE = 0.9
"""The share of its values that must be alone in their record for a column to give one value."""

_BREADCRUMB = re.compile(r"^(?!.(?:has|with|no)[-_]).*crumb(?!l)", re.IGNORECASE)
"""A class or id such as ``breadcrumbs``, but neither ``has-breadcrumbs`` nor ``crumble``."""


@dataclass(eq=False)
class Column:
    """A candidate for a field. The unaided learner fills in all that follows its *sample*."""

    sources: Sources
    values: dict[Key, str]
    sample: Sample = field(repr=False)
    label: str = ""
    """The template's words for the column: a label, a header or a unit."""
    section: str = ""
    """The label of the part of the page that it shares with other columns."""
    reason: str = ""
    """Why the column is furniture. A column without a reason is content."""
    copies: list[Column] = field(default_factory=list)
    """Columns that were dropped for having the same values."""
    caption: str = ""
    """The constant text, or picture, that a link is on."""
    leads_to: tuple[str, ...] = ()
    """For the text of a link, what its URLs say that it is: "genre" of ``/genre/drama``."""
    is_whole: bool = False
    """Whether other columns hold the parts of this one's texts."""

    @cached_property
    def trail(self) -> Trail:
        return self.sample.trails[self.sources[0].node]

    @cached_property
    def description(self) -> Description:
        return self.sample.describe(self)

    @cached_property
    def place(self) -> Place:
        return self.sample.places[self.sources[0]]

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
        """Whether an element around the slot has one of the *tags*, within *levels* if given."""
        return any(element.symbol.tag in tags for element in self.trail[-levels:])

    @property
    def ids(self) -> frozenset[int]:
        """The ids of the elements around the slot."""
        return frozenset(element.id for element in self.trail)

    @property
    def block(self) -> Element:
        """The innermost element around the slot that is not inline."""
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

    @cached_property
    def in_breadcrumb(self) -> bool:
        steps = (step for each in self.trail if each.search for step in each.search.path)
        own = (e for e in self.trail if is_breadcrumb(e.symbol) and not _holds_title(e))
        return any(map(is_breadcrumb, steps)) or any(own)

    @property
    def in_main_text(self) -> bool:
        return self.sources[0].node in self.sample.main_text

    @property
    def is_composite(self) -> bool:
        """Whether the slot's text is made of the texts of several slots."""
        return not self.attribute and self.sample.is_composite(self.sources[0].node)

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
        """Whether a visitor sees the values: as texts, or as a drawn rating."""
        return (not self.attribute or self.attribute.startswith(DRAWN)) and not self.is_metadata

    @property
    def is_hidden(self) -> bool:
        """Whether the values are neither shown nor links to follow. Choices must be opened."""
        is_link = self.attribute in LINKS and not self.is_metadata
        return not (self.is_shown or is_link) or self.is_in("select")

    @property
    def in_document(self) -> bool:
        """Whether the column is a document's title, or one of its headings or texts."""
        last = self.trail[-1]
        if last.document and last.has_sections:
            return self.sources[0].node != last.id
        is_heading = last.symbol.tag in (TITLE, HEADING)
        return is_heading and any(each.has_sections for each in self.trail[-2:-1])

    @property
    def is_body(self) -> bool:
        """Whether the column is the whole text of a document that has no sections."""
        last = self.trail[-1]
        return last.document and not last.has_sections and self.sources[0].node != last.id

    @property
    def attribute(self) -> str:
        return self.sources[0].attribute

    @cached_property
    def distinct(self) -> list[str]:
        """The column's values, each once."""
        return list(dict.fromkeys(self.values.values()))

    @cached_property
    def by_page(self) -> dict[int, list[str]]:
        return {key[0]: values for key, values in self._lists(0).items()}

    def keys(self, depth: int) -> set[Key]:
        """Return the pages, or the records *depth* lists deep, that have a value."""
        if len(next(iter(self.values), ())) == depth + 1 and not self.sources[1:]:
            return set(self.values)
        return set(map(itemgetter(slice(depth + 1)), self.values))

    def is_single(self, depth: int) -> bool:
        """Whether a page, or a record that is *depth* lists deep, has one value at most."""
        is_alone = len(self.keys(depth)) >= MIN_SINGLE * len(self.values)
        return is_alone and not self.sources[0].separators

    def template_texts(self, label: str, many: bool) -> tuple[str, ...]:
        """Return the texts that are no values: a repeated header, or "Home" in a breadcrumb."""
        firsts = {values[0] for values in self.by_page.values()}
        has_root = many and self.in_breadcrumb and len(firsts) == 1
        return (*{label}.intersection(self.distinct), *(firsts if has_root else ()))

    def part(self, cut: Cut) -> Column:
        """Return the column of the parts that *cut* takes from these texts."""
        pieces = ((text, cut.split(text)) for text in self.distinct)
        return self._mapped({text: p[cut.part].strip() for text, p in pieces if p}, cut=cut)

    def in_unit(self, unit: str) -> Column:
        """Return the column of the phrases that have a *unit*, such as "2 baths"."""
        return self._mapped({text: by_unit(text).get(unit) for text in self.distinct}, unit=unit)

    def split(self, separators: tuple[str, ...]) -> Column:
        """Return the column of the entries that these texts list."""
        pattern = "|".join(map(re.escape, separators))
        values = {
            (*key, number): piece.strip()
            for key, value in self.values.items()
            for number, piece in enumerate(re.split(pattern, value))
            if piece.strip()
        }
        return self._with(values, separators=separators)

    def entry(self, index: int, depth: int) -> Column:
        """Return the column of one value from each page, or each record *depth* lists deep."""
        lists = self._lists(depth).items()
        values = {key: each[index] for key, each in lists if -len(each) <= index < len(each)}
        return self._with(values, index=index)

    def joined(self, joint: str, depth: int) -> Column:
        """Return the column that has the values of each page, or record, as one text."""
        return self._with({k: joint.join(v) for k, v in self._lists(depth).items()}, joint=joint)

    def or_else(self, other: Column) -> Column:
        """Return the column that has the *other's* value wherever this one has none."""
        values = dict(sorted((other.values | self.values).items()))
        return replace(self, sources=self.sources + other.sources, values=values)

    def _lists(self, depth: int) -> dict[Key, list[str]]:
        lists = defaultdict(list)
        for key, value in self.values.items():
            lists[key[: depth + 1]].append(value)
        return lists

    def _mapped(self, texts: Mapping[str, str | None], **reading: Any) -> Column:
        values = {key: new for key, old in self.values.items() if (new := texts.get(old))}
        return self._with(values, **reading)

    def _with(self, values: dict[Key, str], **reading: Any) -> Column:
        sources = tuple(replace(source, **reading) for source in self.sources)
        return replace(self, sources=sources, values=values)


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


def is_breadcrumb(symbol: Symbol) -> bool:
    return symbol.tag not in ("html", "body") and any(map(_BREADCRUMB.search, symbol.marks))


def _holds_title(element: Element) -> bool:
    """Whether an element has the main heading, other than as the last step of a list."""
    inside = (node.symbol.tag for node in walk(element) if isinstance(node, Element))
    return element.symbol.tag not in ("nav", "ol", "ul") and "h1" in inside


@lru_cache(maxsize=1024)
def _is_struck(symbol: Symbol) -> bool:
    return symbol.tag in STRUCK or IS_STRUCK in symbol.tests or any(map(says_struck, symbol.marks))
