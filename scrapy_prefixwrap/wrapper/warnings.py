"""Tell a user what may be wrong with an item, by comparing its page with the sample.

Pages differ from any sample all the time, and a warning on every item is read by no one. So a
difference counts only if it touches a field that the user chose, or that nearly all items have.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from scrapy_prefixwrap.notes import Note
from scrapy_prefixwrap.page.text import text_of
from scrapy_prefixwrap.text import MAX_LABEL, letters_of, look_of
from scrapy_prefixwrap.ufre.grammar import Slot, own_nodes
from scrapy_prefixwrap.ufre.matcher import QUOTED
from scrapy_prefixwrap.wrapper.fields import Entry, Field, Records, entries_in, nodes_of
from scrapy_prefixwrap.wrapper.nesting import Nesting
from scrapy_prefixwrap.wrapper.reading import Reading

MIN_FILLED_TO_WATCH = 0.9
"""The share of the sample that must have a field which no user chose, to warn about the field."""
MIN_FILLED_OF_USUAL = 0.5
"""The share of the sample that has a usual field."""
MAX_LACKING_SHARE = 0.65
"""An item that lacks more of the usual fields has little but a heading."""
MIN_LACKING = 5
"""Fewer usual fields may all be lacking by chance."""
MIN_SAMPLE_FOR_RULES = 10
"""What fewer pages have in common is often chance, so that a page without it is no news."""
MAX_QUOTED_TEXTS = 3
"""Warnings of texts that no field reads. They must leave room for those about fields."""

_EMPTY: tuple[Any, ...] = None, []


class Warnings:
    """Finds the warnings for one wrapper's items. *chosen* says that a user chose its fields.

    A wrapper of format 1 or 2 has a *sample_size* of 0, and does not know how often its fields
    were filled. All of its fields are watched.
    """

    def __init__(
        self, entries: tuple[Entry, ...], nesting: Nesting, chosen: bool, sample_size: int
    ) -> None:
        self._entries, self._nesting, self._chosen = entries, nesting, chosen
        self._is_large = not 0 < sample_size < MIN_SAMPLE_FOR_RULES
        self._is_strict = chosen or self._is_large
        """Whether a value of another form, or in another place, than in the sample is news."""
        placed = [each for each in entries if not each.is_lost]
        self._usual = [e.name for e in placed if (e.filled or 0) >= MIN_FILLED_OF_USUAL]
        self._always = {each.name for each in placed if each.filled == 1}
        self._has_lost = any(entry.is_lost for _, entry in entries_in(entries))
        self._watched = dict(self._watched_in(entries, ""))
        """By dotted name, the nodes around each field that is worth a warning."""

    def _watched_in(
        self, entries: tuple[Entry, ...], prefix: str
    ) -> Iterator[tuple[str, frozenset[int]]]:
        for entry in entries:
            if self._chosen or entry.filled is None or entry.filled >= MIN_FILLED_TO_WATCH:
                nodes = nodes_of((entry,)) if isinstance(entry, Field) else entry.nodes
                around = (self._nesting.around[node] for node in nodes)
                yield prefix + entry.name, frozenset().union(*around)
                if isinstance(entry, Records):
                    yield from self._watched_in(entry.fields, f"{prefix}{entry.name}.")

    def of(self, values: dict[str, Any], reading: Reading, known: Sequence[Note]) -> list[Note]:
        """The warnings about the *values* of a *reading*, starting with those *known* already."""
        notes = [*known, *filter(self._is_news, reading.warnings)]
        lacking = [name for name in self._usual if values[name] in _EMPTY]
        is_troubled = self._has_lost or reading.binding.has_troubled_nodes or reading.binding.unread
        if is_troubled or not self._always.isdisjoint(lacking):
            explained = {note.field for note in notes}
            found = self._about_fields(self._entries, [values], reading, "")
            notes += (n for n in found if n.code != "missing" or n.field not in explained)
        most = max(MIN_LACKING, MAX_LACKING_SHARE * len(self._usual))
        is_blank = lacking == self._usual and (lacking[1:] or self._always) and not notes
        if len(lacking) >= most or is_blank:
            names = ", ".join(lacking[:MIN_LACKING])
            notes.insert(0, Note("", "sparse", f"the page lacks the usual fields, such as {names}"))
        return notes

    def _is_news(self, note: Note) -> bool:
        """A value that was refused always is. A text of another form may be just rare."""
        return note.code != "unknown_form" or (self._is_strict and note.field in self._watched)

    def _about_fields(
        self, entries: tuple[Entry, ...], records: Sequence[Any], reading: Reading, prefix: str
    ) -> Iterator[Note]:
        for entry in entries if records else ():
            path, values = prefix + entry.name, [each[entry.name] for each in records]
            if entry.is_lost:
                yield Note(path, "lost", "not found since the layout changed")
                continue
            if path in self._watched and self._is_interrupted(entry, reading):
                yield Note(path, "interrupted", "something unknown in the list was not read")
            if isinstance(entry, Records):
                inner = [record for each in values for record in each]
                yield from self._about_fields(entry.fields, inner, reading, f"{path}.")
            elif path in self._watched:
                yield from self._about_field(entry, path, values, reading)

    def _is_interrupted(self, entry: Entry, reading: Reading) -> bool:
        if isinstance(entry, Records):
            nodes: Sequence[int] = entry.nodes
        else:
            nodes = [source.node for source in entry.sources if entry.many]
        return any(self._nesting.owner[node] in reading.binding.interrupted for node in nodes)

    def _about_field(
        self, field: Field, path: str, values: list[Any], reading: Reading
    ) -> Iterator[Note]:
        """*values* has the field's value in each record, or its one value on the page."""
        binding, around = reading.binding, self._watched[path]
        nulls = sum(value in _EMPTY for value in values)
        if nulls and around & binding.doubtful:
            yield Note(path, "ambiguous", "the page can be read in two ways")
        # One record of many may well do without a picture or a price.
        elif 2 * nulls > len(values) and self._is_missed(field, around, reading):
            yield Note(path, "missing", "missing, though the sample always had it")
        if nulls < len(values) and self._is_strict:
            if any(s.node in binding.crowded and s.index is None for s in field.sources):
                yield Note(path, "crowded", "the page has more values than the sample had")
            if around & binding.moved:
                yield Note(path, "moved", "found in another place than the sample had it")

    def _is_missed(self, field: Field, around: frozenset[int], reading: Reading) -> bool:
        """Whether a field that the page lacks should have been there."""
        if not self._chosen and all(source.attribute for source in field.sources):
            return False  # A last page has no next one, and a product may have no picture.
        is_required = not around.isdisjoint(reading.binding.absent)
        if field.filled != 1:
            return field.filled is None and is_required
        if self._is_large or (self._chosen and is_required):
            return True
        # Otherwise only something unknown in its place is a reason.
        return any(
            len(reading.matched(slot.id)) < len(reading.matched(parent.id))
            for parent in {each.id: each for each, _ in reading.binding.unread}.values()
            for slot in own_nodes(parent)
            if isinstance(slot, Slot) and slot.id in around
        )

    def of_unread_texts(
        self, values: dict[str, Any], reading: Reading, notes: Sequence[Note]
    ) -> list[Note]:
        """A warning for each text that is in no field, and that a user is likely to miss.

        Such a text may be what other *notes* are about, is a price, or is a short one that replaces
        a constant, as "Sold out" does "In stock". It chooses among those of `Match.unread`.
        """
        unread = (text_of(token) for _, token in reading.binding.unread)
        texts = [t for t in unread if notes or (len(t) <= MAX_LABEL and look_of([t]) == "price")]
        reworded = (text_of(token) for _, token in reading.binding.reworded if self._is_large)
        texts[:0] = (text for text in reworded if len(text) <= MAX_LABEL)
        if texts:  # A search or another field may have read them.
            read = str(values)
            letters = letters_of(read)
            texts = [t for t in texts if t and repr(t) not in read and not _is_among(t, letters)]
        quotes = list(dict.fromkeys(text[:QUOTED] for text in texts))[:MAX_QUOTED_TEXTS]
        return [Note("", "unread", f"no field reads {quote!r}") for quote in quotes]


def _is_among(text: str, letters: str) -> bool:
    """Whether all the words of a text are in *letters*. One or two may be there by chance."""
    words = text.split()
    return len(words) > 2 and all(letters_of(word) in letters for word in words)
