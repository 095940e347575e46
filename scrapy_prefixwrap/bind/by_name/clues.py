"""The clues that a column is the field which was asked for."""

from __future__ import annotations

from collections.abc import Container, Iterator
from functools import cached_property
from math import inf
from statistics import fmean

from scrapy_prefixwrap.bind.by_name.shortlist import MOST, Option, Scope, is_seen, is_shown
from scrapy_prefixwrap.bind.by_name.wording import Name
from scrapy_prefixwrap.bind.weights import BY_ORDER, NAMES, Feature, points
from scrapy_prefixwrap.page.outline import HEADINGS
from scrapy_prefixwrap.schema.asked import Asked
from scrapy_prefixwrap.schema.vocabulary import kinds_of, words_in_values
from scrapy_prefixwrap.text import COLONS

EARLY = 4
"""So many texts into the content, a column has half the penalty for being late."""

_TELLING = frozenset("price date time year duration phone email area address percent".split())
_TELLING |= {"coordinates", "pronunciation"}
_NAMING = ("", "title", "name", "person", "place")
_PROPER = ("name", "person", "place", "region")
_WORDY = (*_PROPER, "term", "title", "date", "summary")
_PROSE = ("summary", "body")
_BESIDE_HEADLINE = {"kicker": -1, "subtitle": 1}


class Question:
    """A field that is asked for in a *scope*: on a page, or in the records of a named list."""

    def __init__(
        self, asked: Asked, scope: Scope, list_name: str = "", is_first: bool = False
    ) -> None:
        self.asked, self._scope, self._is_first = asked, scope, is_first
        self.name = Name(asked, list_name)
        self.kind = "" if asked.type == "boolean" else self.name.kind
        self.chances: dict[str, list[float]] = {}
        """For the clues that come from the other fields, their strength at each of the texts."""
        self._clues: dict[Option, list[Feature]] = {}

    @cached_property
    def options(self) -> list[Option]:
        """The options that give a list, or one value, as was asked."""
        forms = ("list", "split", "value") if self.asked.many else ("value", "first", "last")
        return [each for each in self._scope.options if each.form in forms]

    @cached_property
    def _alike(self) -> float:
        """The number of texts in the content that surely are of the field's kind."""
        return sum(each.suits(self.kind).sure * each.coverage for each in self._scope.content)

    def points(self, option: Option, ignored: Container[str] = ()) -> float:
        return points((each for each in self.clues(option) if each[0] not in ignored), NAMES)

    def lead(self, best: Option, other: Option) -> float:
        """Return the points by which *best* leads. Place does not decide between two labels."""
        is_named = all(self.name.match(each.phrases["label"]) for each in (best, other))
        ignored = (*BY_ORDER, "late") if is_named else ()
        return self.points(best, ignored) - self.points(other, ignored)

    def points_by_text(self) -> list[float]:
        """Return the points of the best option at each of the texts that a visitor sees."""
        indices = self._scope.text_indices
        points = [-inf] * (max(indices.values(), default=0) + 1)
        for option in (each for each in self.options if each.column in indices):
            at = indices[option.column]
            points[at] = max(points[at], self.points(option))
        return points

    def clues(self, option: Option) -> Iterator[Feature]:
        """Yield the names of the clues that *option* has, each with its strength."""
        if option not in self._clues:
            self._clues[option] = [each for each in self._own_clues(option) if each[1]]
        yield from self._clues[option]
        at = self._scope.text_indices.get(option.column)
        if at is not None and self._may_be(option):
            yield from ((clue, strengths[at]) for clue, strengths in self.chances.items())

    def _may_be(self, option: Option) -> bool:
        """Whether neither its label nor its values rule it out."""
        is_of_kind = option.suits(self.kind).impossible <= MOST
        return is_of_kind and ("other label", True) not in self._clues[option]

    def _own_clues(self, option: Option) -> Iterator[Feature]:
        yield from self.name.clues(option)
        # A headline is a title under any label.
        is_title = self.kind == "title" and option is self._scope.headline
        yield "other label", not is_title and self.name.is_contradicted(option)
        labelled = self.name.match(option.phrases["label"])
        if self.kind in ("link", "image"):
            yield from self._link(option)
        else:
            yield from self._text(option, labelled)
        yield from self._place(option)
        yield from self._form(option, is_labelled=labelled == 1)

    def _link(self, option: Option) -> Iterator[Feature]:
        is_link = option.is_link or option.texts[0].startswith("www.")
        if not is_link or option.is_image != (self.kind == "image"):
            yield "wrong kind", 2
            return
        yield self.kind, 1
        is_plain = self.kind == "image" or (
            not self.name.qualifiers and self.name.words != ("website",)
        )
        yield "main link", is_plain and option in self._scope.main_links

    def _text(self, option: Option, labelled: float) -> Iterator[Feature]:
        """A label that is like the name outweighs what the name led us to expect."""
        kind = self.kind
        sure, impossible = option.suits(kind)
        if kind == "date":
            months = words_in_values("month", option.column.language)
            sure = max(sure, option.share_with(months) - impossible)
        yield "wrong kind", 2 if option.is_link else impossible * (1 - labelled)
        yield "label as value", fmean(text.endswith(COLONS) for text in option.texts)
        yield "named first", self._is_first and option is self._scope.headline and kind in _NAMING
        is_proper = kind in _PROPER and option is not self._scope.headline
        yield "proper name", is_proper and option.suits("proper name").sure
        yield "figure", not kind and option.suits("figure").sure
        yield "template words", kind in _WORDY and option.is_padded and 1 - max(sure, labelled)
        yield "short term", kind == "term" and option.suits("short term").sure
        if kind in ("term", "region") and option.texts[1:]:
            yield "repeated term", (1 - option.variety) * (1 - impossible)
        if whole := self._scope.wholes.get(option.column):
            yield "part of its kind", whole.suits(kind).sure
        if kind in _PROSE:
            yield "prose", option.suits("prose").sure
            yield f"long {kind}", min(1, option.size / self._scope.longest)
            yield "main text", kind == "body" and option.column in self._scope.main_text
        elif kind in _BESIDE_HEADLINE and (headline := self._scope.headline):
            positions = self._scope.positions
            distance = positions[option.column] - positions[headline.column]
            yield "beside the headline", option.is_content and distance == _BESIDE_HEADLINE[kind]
        elif kind == "title":
            yield from self._prominence(option)
        elif option is not self._scope.headline or kind in _TELLING:
            yield "telling kind" if kind in _TELLING else "common kind", sure
            # A page has many a number and name, where a record has few.
            if is_shown(option.column) and (kind in _TELLING or self._scope.depth):
                yield "only of its kind", sure * option.coverage / max(1, self._alike)
        if kind == "price":
            yield "former price", self._former_price(option)

    def _former_price(self, option: Option) -> float:
        """Return how far it counts against a price that it is, or is not, a former one."""
        former = [word for word in self.name.words if "former" in kinds_of(word)]
        if option.column.is_struck:
            return -1 if former else 1
        return 2 * any(not option.mentions(word) for word in former)

    def _prominence(self, option: Option) -> Iterator[Feature]:
        """A title is a heading or a link, comes first, and is another on each page or record."""
        yield "main heading", "h1" in option.tags
        yield "heading", not option.tags.isdisjoint(HEADINGS)
        yield "page title", "title" in option.tags
        yield "linked", self._scope.depth > 0 and "a" in option.tags
        yield "headline", option is self._scope.headline
        yield "repeated title", 1 - option.variety

    def _place(self, option: Option) -> Iterator[Feature]:
        column = option.column
        is_drawn = column.attribute == "class" or (option.is_link and not column.in_head)
        yield "furniture", column.furniture
        # Where a script draws the whole page or record, its data is what a visitor sees.
        is_drawn |= column.in_script and not self._scope.content
        yield "hidden", not (is_seen(column) or is_drawn)
        yield "missing", 1 - option.coverage
        yield "constant", len(option.texts) == 1 < len(option.owners)
        yield "late", 1 - EARLY / (EARLY + self._scope.positions[column])

    def _form(self, option: Option, is_labelled: bool) -> Iterator[Feature]:
        column, cut = option.column, option.sources[0].cut
        yield "one of a list", option.form in ("first", "last") and option.is_listed
        yield "last of a list", option.form == "last"
        if self.asked.many and option.form == "value":
            is_joined = self.kind in _PROSE or column.is_whole
            yield "joined list" if is_joined else "list of one", 1
        yield "split", option.form == "split"
        yield "part", bool(cut and len(cut.literals) > 2)
        is_part = bool(cut and column.label) and column in self._scope.wholes
        yield "part of a labelled text", is_part and not option.suits(self.kind).sure
        if column.is_whole and not is_labelled and self.kind not in _PROSE:
            yield "whole title" if self.kind == "title" else "whole", 1
