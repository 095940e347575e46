"""An item's fields as frozen data: what each is called, and where in a grammar it is read."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import islice
from typing import TypeAlias

from scrapy_prefixwrap import islands
from scrapy_prefixwrap.stored import Stored, Tagged
from scrapy_prefixwrap.text import Kind, without_tokens

SAMPLES = 3
"""Values that a field keeps, to show what it is."""
SAMPLE_LENGTH = 80


class Cut(Stored, frozen=True):
    """One part of a text, between the words that the template puts around it."""

    literals: tuple[str, ...]
    """One more than there are parts. The first and the last may be empty."""
    part: int = 0
    wide: int = 0
    """The part that may contain a literal itself. Others end at the one nearest the text's edge."""
    strict: bool = True
    """Whether a text without the outer literals is refused. If not, it is taken as it is."""

    @property
    def is_sound(self) -> bool:
        parts = range(len(self.literals) - 1)
        return self.part in parts and self.wide in parts and all(self.literals[1:-1])

    def split(self, text: str) -> list[str] | None:
        """All the parts, or None if *text* has another form.

        >>> Cut(("by ", " (", ")"), wide=0).split("by Ann (ed.) Lee (1999)")
        ['Ann (ed.) Lee', '1999']
        """
        first, last = self.literals[0], self.literals[-1]
        if self.strict and not (text.startswith(first) and text.endswith(last)):
            return None
        text = text.removeprefix(first).removesuffix(last)
        if len(self.literals) == 2:
            return [text]
        inner, before, after = self.literals[1:-1], [], []
        for literal in inner[: self.wide]:
            part, found, text = text.partition(literal)
            if not found:
                return None
            before.append(part)
        for literal in reversed(inner[self.wide :]):
            text, found, part = text.rpartition(literal)
            if not found:
                return None
            after.append(part)
        return [*before, text, *reversed(after)]


class Islands(Stored, frozen=True):
    """An island wrapper that reads a slot's mark-up or, at the grammar's root, the response."""

    wrapper: islands.IslandWrapper
    links: tuple[str, ...] = ()
    """The islands that hold URLs."""


class Peers(Stored, frozen=True):
    """Look-alikes: the matches of some slots, or the parts of a text between a separator."""

    nodes: tuple[int, ...] = ()
    separator: str = ""
    count: int = 0


class Source(Stored, frozen=True, cache_hash=True):
    """A place in a grammar: a slot's whole text or one of its attributes, or a part of that."""

    node: int
    attribute: str = ""
    cut: Cut | None = None
    span: tuple[int, ...] = ()
    """Children of the element. Only the text from the first of them to the last is read."""
    label: str = ""
    """The slot counts only where the text before it is this label."""
    index: int | None = None
    """Which one to take of a slot that is matched several times; -1 is the last."""
    carried: bool = False
    """The slot is a heading in a list, and holds for the records that follow it."""
    separators: tuple[str, ...] = ()
    """The text is a list, parted by these."""
    islands: Islands | None = None
    unit: str = ""
    """Of the phrases that the text strings together, only the one with this unit is read."""
    joint: str = ""
    """The slot is matched several times, and its texts are joined by this into one value."""
    among: Peers | None = None
    """Read by position. Give null if the number of similar siblings differs from the examples."""


class Guard(Stored, frozen=True):
    """A test of a record: that a slot is there, or has this text or this class."""

    node: int
    text: str = ""
    style: str = ""
    wanted: bool = True
    """Whether the records that pass are kept or dropped."""


class Flag(Stored, frozen=True, order=True):
    """Makes a field true or false, by whether the page has a value for it."""

    text: str = ""
    """If given, only a value that is exactly this text, or an element with this class, counts."""
    found: bool = True
    """What the field is where there is such a value. "Sold out" makes `in_stock` false."""

    def of(self, texts: Iterable[tuple[Source, str]]) -> bool:
        """Return the field's value, given each text that the page has at one of its sources."""
        signs = (self.is_in(_after_cut(source, text), source.attribute) for source, text in texts)
        return self.found == any(signs)

    def is_in(self, text: str, attribute: str) -> bool:
        return self.text in ("", text) or (attribute == "class" and self.text in text.split())


def _after_cut(source: Source, text: str) -> str:
    parts = source.cut.split(text) if source.cut else None
    return parts[source.cut.part].strip() if source.cut and parts else text


class Trait(Stored, frozen=True):
    """Something that a share of a field's values has: a label, a form, a word."""

    family: str
    name: str
    share: float


class Suggestion(Stored, frozen=True):
    """A column that a user may choose for a field, by asking for ``name=column``."""

    column: str
    sample: str


class Field(Tagged, frozen=True, cache_hash=True):
    """A string from the first of its sources that has one, or with *many* a list from all."""

    name: str
    sources: tuple[Source, ...]
    """Empty for a field that the present layout is not known to have."""
    many: bool = False
    kind: Kind | None = None
    furniture: bool = False
    """Part of the page around the content, and left out of items by default."""
    label: str = ""
    """The page's words for the field."""
    samples: tuple[str, ...] = ()
    header: str = ""
    """The header over the field's cell. If the header is over another column, the field is null."""
    traits: tuple[Trait, ...] = ()
    """The traits by which a lost field may be found again."""
    numeric: bool = False
    """Whether the field was taught as a number, so that its kind applies in every style."""
    unless: tuple[str, ...] = ()
    """Texts that stand in its place and are no value."""
    absent: bool = False
    """No example has it here, so it has no sources and is null without a warning."""
    flag: Flag | None = None
    reason: str = ""
    """Why the learner took it for furniture."""
    caption: str = ""
    """The label that it was paired with. Beside a label with other words, it is null."""
    filled: float | None = None
    """The share of the sample's pages, or of its list's records, that had a value."""
    choices: tuple[str, ...] = ()
    """The field's few values in the sample, if nothing else tells the field from a look-alike."""
    confidence: float = 1.0
    """If it was found by its name, the chance that it reads what the user meant."""
    nearest: tuple[Suggestion, ...] = ()
    """If its name found no column for certain, the columns that it may be, the likeliest first."""

    @property
    def is_lost(self) -> bool:
        return not (self.sources or self.absent)


class Records(Tagged, frozen=True, cache_hash=True):
    """A list of records: one for each time that one of *nodes*, a list or a slot, is matched.

    A source under one of the nodes serves that node's records. Any other serves them all.
    """

    name: str
    nodes: tuple[int, ...]
    fields: tuple[Entry, ...]
    furniture: bool = False
    across: bool = False
    """The records run across parallel lists, one for each field, which must be equally long."""
    main: bool = False
    """The page is a listing of these."""
    headed: bool = False
    """The node is a heading in a list, and its record runs on to the next heading."""
    guards: tuple[Guard, ...] = ()
    more: tuple[Records, ...] = ()
    """Further parts of the list, which read the same fields elsewhere on the page."""
    islands: Islands | None = None
    """What reads the records from the node, instead of the fields' sources."""
    absent: bool = False
    filled: float | None = None

    @property
    def is_lost(self) -> bool:
        return not (self.nodes or self.absent)


class Asked(Stored, frozen=True):
    """A field that is asked for: one value, *many* values, or a list of records with *fields*."""

    name: str
    type: str = ""
    """The JSON type of its values, if one was given."""
    many: bool = False
    description: str = ""
    required: bool = False
    fields: tuple[Asked, ...] = ()
    column: str = ""
    """If the user has said where it is: the name of a learned column, or a label on the page."""


Entry: TypeAlias = Field | Records


def samples_of(values: Iterable[str]) -> tuple[str, ...]:
    first = islice(dict.fromkeys(values), SAMPLES)
    return tuple(without_tokens(value)[:SAMPLE_LENGTH] for value in first)


def with_fields(
    entry: Records, change: Callable[[tuple[Entry, ...]], tuple[Entry, ...]]
) -> Records:
    """Return *entry* with the *change* to its fields in each of its parts."""
    more = tuple(with_fields(part, change) for part in entry.more)
    return replace(entry, fields=change(entry.fields), more=more)


def map_fields(entry: Entry, change: Callable[[Field], Field]) -> Entry:
    """Return *entry* with the *change* to every field at any depth."""
    if isinstance(entry, Field):
        return change(entry)
    return with_fields(entry, lambda fields: tuple(map_fields(each, change) for each in fields))


def entries_in(entries: tuple[Entry, ...], path: str = "") -> Iterator[tuple[str, Entry]]:
    """Every entry at any depth, with its dotted name."""
    for entry in entries:
        yield path + entry.name, entry
        if isinstance(entry, Records):
            yield from entries_in(entry.fields, f"{path}{entry.name}.")


def nodes_of(entries: tuple[Entry, ...]) -> frozenset[int]:
    """The ids of the nodes that *entries* are read from."""
    nodes: set[int] = set()
    for entry in parts_in(entries):
        if isinstance(entry, Records):
            nodes.update(entry.nodes, (guard.node for guard in entry.guards))
        else:
            for source in entry.sources:
                nodes.update((source.node,), source.span, (source.among or Peers()).nodes)
    return frozenset(nodes)


def parts_in(entries: tuple[Entry, ...]) -> Iterator[Entry]:
    """Every entry at any depth, and those of every further part of a list."""
    for entry in entries:
        yield entry
        if isinstance(entry, Records):
            yield from parts_in((*entry.fields, *entry.more))


def sources_in(entries: tuple[Entry, ...]) -> Iterator[Source]:
    return (s for entry in parts_in(entries) if isinstance(entry, Field) for s in entry.sources)
