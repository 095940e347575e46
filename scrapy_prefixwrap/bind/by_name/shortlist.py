"""The columns that a field may be read from, each with what the page says about it."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, islice

from scrapy_prefixwrap.bind.columns import MIN_LISTS, Sources
from scrapy_prefixwrap.page.outline import HEADINGS
from scrapy_prefixwrap.page.ratings import DRAWN
from scrapy_prefixwrap.schema.columns import Candidate, Column, Key, Table, Trail, columns_in
from scrapy_prefixwrap.schema.names import declared_names, names_for
from scrapy_prefixwrap.schema.sequences import spread
from scrapy_prefixwrap.schema.values import IMAGES, LINKS
from scrapy_prefixwrap.schema.vocabulary import likeness
from scrapy_prefixwrap.text import LIST_SEPARATORS, Suitability, letters_of, stems, suitability
from scrapy_prefixwrap.ufre.grammar import Element, Text, walk
from scrapy_prefixwrap.ufre.marks import unit_in

MAX_VALUES = 30
"""Values of a column that are enough to tell what kind they are."""
MAX_PHRASE = 40
"""Characters in a value whose recurring words may be its unit, as in "3 bedrooms"."""
NEAR = 4
"""Levels above a value at which an element's classes may still be about it."""
MAX_BESIDE = 12
"""Grammar nodes around a value that are searched for an icon or a word."""
MAX_LEADING = 4
"""Texts at the start of a page's content, or of a record, among which its headline is."""
MIN_PADDED = 3
"""Different texts that must share a word before it is taken for the template's."""
FEW = 4
"""An element with more texts is a part of the page, and its classes name none of them."""
MOST = 0.5
"""What more than this share of the values, pages or records has is usual for them."""

Phrase = tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Option:
    """One way to read a column, for a page or for one kind of record."""

    column: Column
    name: str
    """What the unaided learner would call it."""
    sources: Sources
    values: dict[Key, str]
    form: str
    """How the column is read: its "value", a "list" of all, the "first" or the "last" of a list,
    or a text that is "split" into a list."""
    phrases: dict[str, list[Phrase]]
    """The words that stand with the column, by where they stand."""
    scope: Scope

    @cached_property
    def texts(self) -> list[str]:
        return spread(list(dict.fromkeys(self.values.values())), MAX_VALUES)

    @cached_property
    def owners(self) -> dict[Key, str]:
        """The letters of its values, for each page or record that has some."""
        found: dict[Key, str] = {}
        for key, value in self.values.items():
            owner = key[: self.scope.depth + 1]
            found[owner] = found.get(owner, "") + letters_of(value)
        return found

    @cached_property
    def words(self) -> list[Phrase]:
        """The stems at the start of each of its texts."""
        return [stems(text[: 2 * MAX_PHRASE]) for text in self.texts]

    @cached_property
    def _suited(self) -> dict[str, Suitability]:
        return {}

    def suits(self, kind: str) -> Suitability:
        if kind not in self._suited:
            self._suited[kind] = suitability(kind, self.texts)
        return self._suited[kind]

    @property
    def is_content(self) -> bool:
        """Whether it is one text that a visitor sees, and no menu or the like."""
        column = self.column
        return (
            self.form == "value" and is_seen(column) and not (column.furniture or column.is_whole)
        )

    @property
    def coverage(self) -> float:
        return len(self.owners) / self.scope.size

    @cached_property
    def is_listed(self) -> bool:
        """Whether some page or record has several values in its column."""
        return len(self.column.values) > len(self.owners)

    @cached_property
    def variety(self) -> float:
        """How far the pages or records have values of their own, from 0 to 1."""
        return min(1, len(set(self.owners.values())) / min(len(self.owners), MAX_VALUES))

    @cached_property
    def is_padded(self) -> bool:
        """Whether all its texts start, or all end, with one word that the template has added."""
        words = [text.split() for text in self.texts]
        is_varied = len(words) >= MIN_PADDED and all(each[1:] for each in words)
        ends = ({each[end] for each in words} for end in (0, -1))
        return is_varied and any(len(end) == 1 and not end.pop().isdecimal() for end in ends)

    @cached_property
    def tags(self) -> set[str]:
        """The tags around it, and around its copies."""
        return {e.symbol.tag for c in (self.column, *self.column.copies) for e in c.trail[-3:]}

    def mentions(self, word: str) -> bool:
        """Whether any of its phrases has this stem, or one like it."""
        phrases = (phrase for each in self.phrases.values() for phrase in each)
        return any(likeness(word, seen) for phrase in phrases for seen in phrase)

    def share_with(self, words: frozenset[str]) -> float:
        """Return the share of its texts that have one of these stems near their start."""
        return sum(not words.isdisjoint(each) for each in self.words) / len(self.words)

    def describe(self) -> str:
        samples = ", ".join(repr(text[:MAX_PHRASE]) for text in self.texts[:2])
        return f"{self.name} ({samples})"

    @cached_property
    def size(self) -> float:
        return sum(map(len, self.owners.values())) / self.scope.size

    @cached_property
    def is_image(self) -> bool:
        is_declared = any("image" in phrase for phrase in self.phrases["declared"])
        return self.is_link and (self.column.attribute in IMAGES or is_declared)

    @cached_property
    def is_link(self) -> bool:
        return self.column.attribute in LINKS or self.texts[0].startswith(("http://", "https://"))


class Scope:
    """A page, or the records of one *table*, with the options for its fields."""

    def __init__(
        self,
        entries: list[Candidate],
        table: Table | None = None,
        depth: int = 0,
        main_text: frozenset[Column] = frozenset(),
    ) -> None:
        self.main_text = main_text
        """The columns that have the page's main text, whole or in paragraphs."""
        self.entries, self.table, self.depth = entries, table, depth
        self.size = len(set().union(*(entry.keys(depth) for entry in entries)))
        """The number of pages or records in the sample."""

    @cached_property
    def lists(self) -> list[Scope]:
        """The lists of records in it, at any depth."""
        tables = (each for each in self.entries if isinstance(each, Table))
        inner = (Scope(each.entries, each, self.depth + 1) for each in tables)
        return [scope for each in inner for scope in (each, *each.lists)]

    @cached_property
    def _record(self) -> Trail:
        """The elements from the root down to a record."""
        depth = len(self.table.trail) + 1 if self.table else 0
        return next(columns_in(self.entries)).trail[:depth]

    @property
    def names(self) -> list[str]:
        """What the page calls the list and its records."""
        labels = (self.table.label, self.table.section) if self.table else ()
        return [*labels, *class_names(self._record[-3:])]

    def is_like(self, other: Scope) -> bool:
        """Whether the records of the two have one tag, and hold most of the same elements."""
        ours, theirs = (
            {
                (c.trail[-1].symbol.tag, c.trail[-1].symbol.marks)
                for c in each.entries
                if isinstance(c, Column)
            }
            for each in (self, other)
        )
        is_same_tag = self._record[-1].symbol.tag == other._record[-1].symbol.tag
        return is_same_tag and len(ours & theirs) > max(1, MOST * len(ours | theirs))

    @cached_property
    def text_size(self) -> int:
        """The characters of varying content that a visitor sees in it."""
        columns = (c for c in columns_in(self.entries) if is_shown(c) and not c.furniture)
        once = (each for each in columns if not (each.is_whole or each in self.main_text))
        return sum(len(text) for column in once for text in column.distinct)

    @cached_property
    def options(self) -> list[Option]:
        """The options in the order of the content, which starts at the main heading."""
        texts = (c for c in columns_in(self.entries) if not (c.attribute or c.is_whole))
        # The parts of one text count as one.
        places = {column.sources[0].node: column for column in texts}
        sharing = Counter(number for column in places.values() for number in column.ids)
        return list(self._options(self.entries, (), sharing))

    @cached_property
    def content(self) -> list[Option]:
        return [each for each in self.options if each.is_content]

    @cached_property
    def positions(self) -> dict[Column, int]:
        """The number of texts of the content that come before each column."""
        counts = accumulate((each.is_content for each in self.options), initial=0)
        return {each.column: count for each, count in zip(self.options, counts, strict=False)}

    @cached_property
    def text_indices(self) -> dict[Column, int]:
        """Each column's index among the visible texts. A whole has that of its first part."""
        columns = dict.fromkeys(each.column for each in self.options if not each.is_link)
        seen = [each for each in columns if is_seen(each) and not each.furniture]
        counts = accumulate((not each.is_whole for each in seen), initial=0)
        return dict(zip(seen, counts, strict=False))

    @cached_property
    def labels(self) -> Counter[str]:
        """The number of texts, however they are cut, that stand under each label."""
        texts = {(c.label, c.sources[0].node) for c in self.text_indices if not c.is_whole}
        return Counter(label for label, _ in texts)

    @cached_property
    def longest(self) -> float:
        """The characters that the longest text, or list of texts, has on average."""
        shown = (x for x in self.options if is_shown(x.column) and not x.column.furniture)
        return max((each.size for each in shown), default=1) or 1

    @cached_property
    def headline(self) -> Option | None:
        """Of the texts that most have one of their own, the longest heading, or else the first."""
        worded = (each for each in self.content if each.suits("title").impossible < MOST)
        own = [each for each in worded if each.coverage * each.variety > MOST]
        for tag in (*sorted(HEADINGS), "a")[: None if self.depth else -1]:
            if headed := [each for each in own[:MAX_LEADING] if tag in each.tags]:
                return max(headed, key=lambda each: each.size) if tag != "a" else headed[0]
        return own[0] if own else None

    @cached_property
    def wholes(self) -> dict[Column, Option]:
        """For each part of a text that is also offered whole, the shortest such whole."""
        wholes = [x for x in self.options if x.column.is_whole and x.form in ("value", "list")]
        by_node = {each.column.trail[-1].id: each for each in wholes}
        parts = (x.column for x in self.options if not (x.column.is_whole or x.column.attribute))
        return {c: by_node[e.id] for c in parts for e in c.trail[-3:] if e.id in by_node}

    @cached_property
    def main_links(self) -> list[Option]:
        """Of those that most have one of their own, the first picture and the headline's link.

        If the headline has no link, it is the first link.
        """
        own = [x for x in self.options if x.form == "value" and not x.column.furniture]
        own = [each for each in own if each.is_link and each.coverage * each.variety > MOST]
        pictures, links = [x for x in own if x.is_image], [x for x in own if not x.is_image]
        around = self.headline.column.ids if self.headline else frozenset()
        anchors = ((x, c.trail[-1].id) for x in links for c in (x.column, *x.column.copies))
        return pictures[:1] + [*(link for link, anchor in anchors if anchor in around), *links][:1]

    def _options(
        self, entries: list[Candidate], tables: tuple[Table, ...], sharing: Counter[int]
    ) -> Iterator[Option]:
        parts = [each for each in entries if not (isinstance(each, Column) and each.is_whole)]
        names = dict(zip(parts, names_for(parts, frozenset()), strict=True))
        for entry in entries:
            name = names.get(entry) or _name_of_whole(entry, names)
            if isinstance(entry, Table):
                yield from self._options(entry.entries, (*tables, entry), sharing)
            elif entry.values and not (tables and entry.is_whole and not _is_cut(entry, entries)):
                phrases = _phrases(entry, name, tables, sharing)
                sources = tuple(entry.sources)
                option = Option(entry, name, sources, entry.values, "value", phrases, self)
                yield from _forms(option, in_list=bool(tables))


def _name_of_whole(whole: Candidate, names: dict[Candidate, str]) -> str:
    """A text that was cut is named as its first part is."""
    node = next(columns_in([whole])).sources[0].node
    parts = (each for each in names if isinstance(each, Column) and each.sources[0].node == node)
    return next((names[each] for each in parts), "text")


def _is_cut(whole: Column, siblings: list[Candidate]) -> bool:
    nodes = (c.sources[0].node for c in columns_in(siblings) if c.sources[0].cut)
    return whole.sources[0].node in nodes


def is_shown(column: Column) -> bool:
    is_attribute = column.attribute and not column.attribute.startswith(DRAWN)
    return not (is_attribute or column.in_head or column.in_script)


def is_seen(column: Column) -> bool:
    """Whether a visitor sees its values, in it or in a copy."""
    return any(map(is_shown, (column, *column.copies)))


def _forms(option: Option, in_list: bool) -> Iterator[Option]:
    """Yield the ways to read a column: as it is, as one entry of its list, or split up."""
    yield replace(option, form="list") if in_list else option
    if in_list:
        for form, index in ("first", 0), ("last", -1):
            pairs = sorted(option.values.items(), reverse=index == 0)
            values = {key[: option.scope.depth + 1]: value for key, value in pairs}
            sources = tuple(replace(each, index=index or None) for each in option.sources)
            yield replace(option, sources=sources, values=dict(sorted(values.items())), form=form)
    elif not option.is_link:
        sign = max(LIST_SEPARATORS, key=lambda sign: sum(sign in text for text in option.texts))
        if sum(sign in text for text in option.texts) > MIN_LISTS * len(option.texts):
            values = {
                (*key, number): piece.strip()
                for key, text in option.values.items()
                for number, piece in enumerate(text.split(sign))
            }
            sources = tuple(replace(each, separators=(sign,)) for each in option.sources)
            yield replace(option, sources=sources, values=values, form="split")


def _phrases(
    column: Column, name: str, tables: Sequence[Table], sharing: Counter[int]
) -> dict[str, list[Phrase]]:
    """Collect the words of a column and its copies. *sharing* counts each element's texts."""
    found: dict[str, list[str]] = {
        "label": [column.caption],
        "name": [re.sub(r"_\d+$|^text(_\d+)?$", "", name)],
        "unit": list(_units(column)),
        "beside": [],
        "declared": [],
        "class": [*column.leads_to],
        "around": [column.section, *(table.section for table in tables)],
    }
    for table in tables:
        is_alone = sum(is_shown(each) for each in columns_in([table])) <= 1
        found["label" if is_alone else "around"].append(table.label)
    for each in (column, *column.copies):
        parts = sharing[each.trail[-1].id] if each.is_whole else 1
        own = tuple(e for e in each.trail[-NEAR:] if sharing[e.id] <= parts) or each.trail[-1:]
        found["label"].append(each.label)
        found["declared"] += map(" ".join, declared_names(each.trail, own))
        if each.attribute.startswith("data-") and each.attribute not in LINKS:
            found["declared"].append(each.attribute.removeprefix("data-"))
        if not each.in_script:
            found["class"] += class_names(own)
    if not column.in_script:
        found["beside"] += _beside(column, sharing)
        found["around"] += class_names(
            tuple(e for e in column.trail[-NEAR:] if sharing[e.id] <= FEW)
        )
    return {place: list(filter(None, map(stems, set(texts)))) for place, texts in found.items()}


def _beside(column: Column, sharing: Counter[int]) -> Iterator[str]:
    """Yield what tells the column's element apart: the icons in it, and its constant words."""
    own = [each for each in column.trail[-NEAR:] if sharing[each.id] <= 1]
    inside = (node for outer in own[:1] for node in islice(walk(outer), MAX_BESIDE))
    for element in (node for node in inside if isinstance(node, Element | Text)):
        yield from (test.partition(":")[2] for test in element.symbol.tests)
        if isinstance(element, Element) and element.id not in column.ids:
            yield from class_names((element,))


def class_names(trail: Trail) -> Iterator[str]:
    """Yield the classes, ids and naming attributes, each as its most particular part."""
    for element in trail:
        if element.symbol.tag not in ("html", "body"):
            yield element.symbol.tag * ("-" in element.symbol.tag)
            for mark in element.symbol.marks:
                name = mark.rpartition("=")[2]
                yield from (name, name.rpartition("__")[2])


def _units(column: Column) -> Iterator[str]:
    """Yield the template's words beside a value, and those that most of its values have."""
    if cut := column.sources[0].cut:
        before, after = cut.literals[cut.part : cut.part + 2]
        yield before
        yield after * (not after.rstrip().endswith(":"))
    yield column.sources[0].unit
    yield from (unit_in(element.symbol).rpartition("=")[2] for element in column.trail[-2:])
    texts = spread(column.distinct, MAX_VALUES)
    if column.attribute not in LINKS:
        short = (text for text in texts if len(text) <= MAX_PHRASE)
        counts = Counter(word for text in short for word in set(stems(text)))
        usual = (word for word, count in counts.items() if count > MOST * len(texts))
        yield from (word for word in usual if not word.isdecimal())
