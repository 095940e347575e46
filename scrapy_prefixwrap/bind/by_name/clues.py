"""The clues that a column is the field which was asked for, and the points that each is worth."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cached_property
from math import sqrt

from scrapy_prefixwrap.bind.by_name.shortlist import Option, Phrase, Scope, is_shown
from scrapy_prefixwrap.page.outline import HEADINGS
from scrapy_prefixwrap.schema.asked import Asked
from scrapy_prefixwrap.schema.vocabulary import SYNONYM, kinds_of, known_words, likeness, stems

# Fitted to sites with known values by a conditional logit, then adjusted for the fields that a
# page does not have, of which those sites hold no example.
POINTS = {
    # The words that stand with the column.
    "label": 7.4,
    "declared": 3.9,
    "class": 3.8,
    "unit": 3.4,
    "beside": 2.6,
    "name": 2.0,
    "around": 4.0,
    "further words": 0.4,
    "exact words": 0.6,
    "description": 4.0,
    "missing word": -1.5,
    "other label": -0.4,
    # The kind of its values.
    "telling kind": 2.6,
    "common kind": 1.2,
    "only of its kind": 2.8,
    "wrong kind": -4.1,
    "prose": 1.9,
    "long summary": 0.7,
    "long body": 4.1,
    "main text": 2.1,
    "link": 3.1,
    "image": 3.4,
    "former price": -3.0,
    # Its prominence, for a title or a link.
    "main heading": 4.3,
    "heading": 2.1,
    "page title": 1.4,
    "linked": 2.2,
    "headline": 2.0,
    "beside the headline": 3.7,
    "repeated title": -2.6,
    "main link": 2.4,
    # Its place and its form.
    "few texts": 1.5,
    "furniture": -1.8,
    "hidden": -2.6,
    "missing": -2.8,
    "late": -0.5,
    "one of a list": -2.3,
    "last of a list": -1.3,
    "list of one": -4.3,
    "split": -2.2,
    "part": -0.1,
    "part of a labelled text": -0.9,
    "whole": -0.8,
    "whole title": -0.5,
}

GENERIC = 0.35
"""The weight of a word such as "name" in ``brand_name``, which a page may well leave out."""
PRECISION = 0.35
"""What a phrase loses, at most, by having other words beside the wanted ones."""
EARLY = 4
"""So many texts into the content, a column has half the penalty for being late."""

_GENERIC = frozenset("name number count url link text date total value type main".split())
_TELLING = frozenset("price date time year duration phone email area address coordinates".split())
_BESIDE_HEADLINE = {"kicker": -1, "subtitle": 1}
_PLACES = ("label", "declared", "class", "unit", "beside", "name", "around")

Clue = tuple[str, float]


class Question:
    """A field that is asked for in a *scope*: on a page, or in the records of a named list."""

    def __init__(self, asked: Asked, scope: Scope, list_name: str = "") -> None:
        self.asked, self._scope = asked, scope
        self._words, self._list_words = stems(asked.name), stems(list_name)
        self._described = set(stems(asked.description)) - {*self._words, *self._list_words}
        self._matches: dict[Phrase, float] = {}

    @cached_property
    def _qualifiers(self) -> list[str]:
        """The words before the last that say more than the list's name does."""
        return [word for word in self._words[:-1] if word not in self._list_words]

    @cached_property
    def kind(self) -> str:
        """The kind of value, by the last word that has one: ``price_date`` is a date."""
        kinds = [kind for word in self._words for kind in kinds_of(word)[:1] if kind != "former"]
        if self.asked.type == "boolean":
            return ""
        if kinds[-2:] == ["image", "link"]:
            return "image"
        if kinds[-1:] == ["title"] and self._qualifiers and kinds[:-1]:
            return "title" if kinds[-2] in ("title", "body", "summary") else "name"
        return kinds[-1] if kinds else ""

    @cached_property
    def _alike(self) -> float:
        """The number of texts in the content that surely are of the field's kind."""
        return sum(each.suits(self.kind).sure * each.coverage for each in self._scope.content)

    def match(self, phrases: Iterable[Phrase]) -> float:
        """Return how nearly the best of *phrases* says what the name says, from 0 to 1."""
        best = 0.0
        for phrase in phrases if self._words else ():
            if phrase not in self._matches:
                self._matches[phrase] = self._match(phrase)
            best = max(best, self._matches[phrase])
        return best

    def _match(self, phrase: Phrase) -> float:
        words, known = self._words, (*self._words, *self._list_words)
        if "".join(words) == "".join(phrase):
            return 1.0
        if len(phrase) > 1 and likeness("".join(words), "".join(phrase)) == SYNONYM:
            return SYNONYM
        weights = [GENERIC if w in _GENERIC or w in self._list_words else 1.0 for w in words]
        found = [max(likeness(word, seen) for seen in phrase) for word in words]
        recall = sum(w * f for w, f in zip(weights, found, strict=True)) / sum(weights)
        unused = sum(not any(likeness(word, seen) for word in known) for seen in phrase)
        share = sum(w for w, f in zip(weights, found, strict=True) if f) / sum(weights)
        return recall * sqrt(share) * (1 - PRECISION * unused / len(phrase))

    def points(self, option: Option) -> float:
        return sum(POINTS[clue] * strength for clue, strength in self.clues(option))

    def lead(self, best: Option, other: Option) -> float:
        """Return the points by which *best* leads. Order does not decide between two labels."""
        ignored = "late" if best.column.label and other.column.label else ""
        ours, theirs = (
            sum(POINTS[clue] * strength for clue, strength in self.clues(each) if clue != ignored)
            for each in (best, other)
        )
        return ours - theirs

    def clues(self, option: Option) -> Iterator[Clue]:
        """Yield the names of the clues that *option* has, each with its strength."""
        matches = {place: self.match(option.phrases[place]) for place in _PLACES}
        yield from self._wording(option, matches)
        is_labelled = matches["label"] == 1
        if self.kind in ("link", "image"):
            yield from self._link(option)
        else:
            yield from self._text(option, is_labelled)
        yield from self._form(option, is_labelled)

    def _wording(self, option: Option, matches: dict[str, float]) -> Iterator[Clue]:
        best = max(matches, key=lambda place: POINTS[place] * matches[place])
        yield best, matches[best]
        yield "further words", sum(matches.values()) - matches[best]
        yield "exact words", matches[best] == 1
        named = (p for place in ("label", "declared", "unit") for p in option.phrases[place])
        yield "description", any(map(self._described.issuperset, named)) * (1 - matches[best])
        telling = (word for word in self._qualifiers if word not in _GENERIC)
        yield "missing word", any(not option.mentions(word) for word in telling)
        is_known = not known_words().isdisjoint(stems(option.column.label))
        yield "other label", is_known and not matches["label"]

    def _link(self, option: Option) -> Iterator[Clue]:
        is_link = option.is_link or option.texts[0].startswith("www.")
        if not is_link or option.is_image != (self.kind == "image"):
            yield "wrong kind", 2
            return
        yield self.kind, 1
        is_plain = self.kind == "image" or (not self._qualifiers and self._words != ("website",))
        yield "main link", is_plain and option in self._scope.main_links

    def _text(self, option: Option, is_labelled: bool) -> Iterator[Clue]:
        """A label that is the very name outweighs what the name led us to expect."""
        kind = self.kind
        sure, impossible = option.suits(kind)
        yield "wrong kind", 2 if option.is_link else impossible * (not is_labelled)
        if kind in ("summary", "body"):
            yield "prose", option.suits("prose").sure
            yield f"long {kind}", min(1, option.size / self._scope.longest)
            yield "main text", kind == "body" and option.column in self._scope.main_text
        elif kind in _BESIDE_HEADLINE and (headline := self._scope.headline):
            places = self._scope.positions
            distance = places[option.column] - places[headline.column]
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
        former = [word for word in self._words if "former" in kinds_of(word)]
        if option.column.is_struck:
            return -1 if former else 1
        return 2 * any(not option.mentions(word) for word in former)

    def _prominence(self, option: Option) -> Iterator[Clue]:
        """A title is a heading or a link, comes first, and is another on each page or record."""
        yield "main heading", "h1" in option.tags
        yield "heading", not option.tags.isdisjoint(HEADINGS)
        yield "page title", "title" in option.tags
        yield "linked", self._scope.depth > 0 and "a" in option.tags
        yield "headline", option is self._scope.headline
        yield "repeated title", 1 - option.variety

    def _form(self, option: Option, is_labelled: bool) -> Iterator[Clue]:
        column, cut = option.column, option.sources[0].cut
        is_visible = is_shown(column) or (option.is_link and not column.in_head)
        yield "furniture", column.furniture
        yield "hidden", column.in_script or not is_visible
        yield "missing", 1 - option.coverage
        yield "late", 1 - EARLY / (EARLY + self._scope.positions[column])
        yield "few texts", option.is_content and 1 / len(self._scope.content)
        yield "one of a list", option.form in ("first", "last")
        yield "last of a list", option.form == "last"
        yield "list of one", self.asked.many and option.form == "value"
        yield "split", option.form == "split"
        yield "part", bool(cut and len(cut.literals) > 2)
        is_part = bool(cut and column.label) and option.sources[0].node in self._scope.cut_nodes
        yield "part of a labelled text", is_part and not option.suits(self.kind).sure
        yield (
            "whole title" if self.kind == "title" else "whole",
            column.is_whole and not is_labelled,
        )
