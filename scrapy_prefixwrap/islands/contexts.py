"""Anchors proposed from the context of a value: template is kept, data becomes a gap."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import groupby, islice
from typing import NamedTuple

from .document import SourceText
from .model import Anchor
from .tokens import Token, TokenRange, Tokens

#: Tags between a value and its anchor, as in ``<td><a><b>value``. They are dropped from it.
MAX_WRAPPING = 3
#: Tags, words and signs in a left anchor: enough to count the cells of a wide row.
MAX_UNITS = 24
#: Units added to an anchor that is already unique here, since other documents may need them.
SPARE_UNITS = 3
#: Tokens searched for a left anchor or a region's edge.
REACH = 1500
#: Short anchors last longest. These count as so many more characters: a gap, which the next
#: document may fill with a tag; each edge passed over; having no label or class at all; and
#: leading to a place that readers do not see.
GAP_COST, WRAPPING_COST, NAMELESS_COST, HIDDEN_COST = 10, 3, 20, 25

_OWN_TO_A_RECORD = re.compile(
    r" ?(?:href|src|srcset|alt|title|style|value|content|on\w+|id=\D*\d+)\b", re.I
)


class AnchorStyle(NamedTuple):
    """What an anchor keeps besides tag names and nearby signs."""

    attributes: bool
    labels: bool
    words: bool = True
    doubtful: bool = False


STYLES = (
    AnchorStyle(attributes=True, labels=True),
    AnchorStyle(attributes=True, labels=False),
    AnchorStyle(attributes=False, labels=True),
    AnchorStyle(attributes=False, labels=False),
    AnchorStyle(attributes=False, labels=False, words=False),
    AnchorStyle(attributes=True, labels=True, doubtful=True),
)


class Risk(NamedTuple):
    """How likely an anchor is to fail on another document; less is better."""

    doubtful: bool
    size: int


class Vocabulary:
    """Tells template from data by what the documents of a template have in common."""

    def __init__(self, documents: Sequence[SourceText]) -> None:
        self._texts = list(dict.fromkeys(document.text for document in documents))
        self._known: dict[str, bool] = {}

    def __contains__(self, text: str) -> bool:
        if text not in self._known:
            if len(self._texts) == 1:
                # Nothing to compare with: a capital letter seen only once is likely a name.
                self._known[text] = text == text.lower() or self._texts[0].count(text) > 1
            else:
                count = sum(text in other for other in self._texts)
                self._known[text] = count >= max(2, len(self._texts) / 2)
        return self._known[text]


class Contexts:
    """Proposes anchors in one labelled document. *data* are the tokens of taught values."""

    def __init__(self, tokens: Tokens, vocabulary: Vocabulary, data: set[int]) -> None:
        self._tokens = tokens.all
        self._vocabulary = vocabulary
        self._data = data
        self._document = tokens.document
        self._rights: dict[TokenRange, list[Anchor]] = {}

    def edges(self, index: int, step: int) -> list[int]:
        """The tokens at which an anchor may touch the value that ends or begins with *index*."""
        found, tags = [], 0
        in_text = self._tokens[index].kind == "text"
        for k in self._walk(index + step, step):
            token = self._tokens[k]
            if token.kind == "tag" and (not in_text or (token.text == ">") == (step < 0)):
                found.append(k)
                tags += 1
                if tags > MAX_WRAPPING or not in_text:
                    break
            elif token.kind != "tag" and not (in_text and token.kind == "attribute"):
                found.append(k)
                if token.text not in (" ", "\t", "&nbsp;"):
                    break
        return found

    def _outer_edges(self, place: TokenRange, step: int) -> list[int]:
        """The edges, less those inside an element that holds only a part of the value."""
        edges = self.edges(place.first if step < 0 else place.last, step)
        depth = min(len(token.path) for token in self._tokens[place.first : place.last + 1])

        def is_inner(edge: int) -> bool:
            token = self._tokens[edge + (step < 0)]
            deeper = len(token.path) > depth
            return deeper and (step < 0 or token.text.lower() == f"</{token.path[-1].name}")

        return [edge for edge in edges if not is_inner(edge)] or edges

    def lefts(self, place: TokenRange) -> dict[Anchor, Risk]:
        found: dict[Anchor, Risk] = {}
        hidden = HIDDEN_COST * (self._tokens[place.first].kind != "text")
        for depth, edge in enumerate(self._outer_edges(place, -1)):
            if self._tokens[edge].text == " " and self._tokens[edge - 1].kind == "tag":
                continue
            cost = hidden + WRAPPING_COST * depth
            for style in STYLES:
                for anchor, risk in self._until_unique(self._grow(edge, -1, style)):
                    found.setdefault(anchor, Risk(risk.doubtful, risk.size + cost))
        return found

    def _until_unique(self, grown: Iterator[tuple[Anchor, Risk]]) -> Iterator[tuple[Anchor, Risk]]:
        spare = SPARE_UNITS
        for anchor, risk in islice(grown, MAX_UNITS):
            yield anchor, risk
            spare -= len(self._document.find(anchor)) <= 1
            if spare < 0:
                return

    def rights(self, place: TokenRange) -> list[Anchor]:
        """The safest first. A sign that a value may contain is safer with the word after it."""
        if place not in self._rights:
            self._rights[place] = list(self._propose_rights(place))
        return self._rights[place]

    def _propose_rights(self, place: TokenRange) -> Iterator[Anchor]:
        edges = self._outer_edges(place, 1)
        for edge in edges:
            token = self._tokens[edge]
            if token.kind == "tag":
                yield (token.text + ">" * token.text.startswith("</"),)
            elif token.text != " ":
                run = "".join(t.text for t in self._tokens[edge : edge + 3])
                phrase = re.match(r"([,.;:/-] )([^\W\d]+)$|[,.](?:\s|</\w+>)", run)
                if phrase and phrase[2] and self._is_template(edge + 2) and token.kind == "text":
                    yield (phrase[0],)
                if phrase:
                    yield (phrase[1] or phrase[0],)
                if not token.text.isdigit() and edge not in self._data:
                    yield (token.text,)
        for edge in edges[:1]:
            for style in (STYLES[0], STYLES[-1]):
                yield from (anchor for anchor, _ in islice(self._grow(edge, 1, style), 4))
        yield from (("  ",), (" ",))

    def landmarks(self, index: int, step: int) -> Iterator[tuple[Anchor, Risk]]:
        """Short anchors ever further from the token *index*, as edges for a region."""
        for k in self._walk(index + step, step):
            token = self._tokens[k]
            if token.kind == "tag":
                usable = token.text == ">" if step < 0 else token.text != ">"
            elif step < 0 and token.chunk is not self._tokens[index].chunk and self._is_label(k):
                usable = False  # It is safer with its tags, and comes with them.
            else:
                usable = token.kind != "attribute" and token.text != " " and k not in self._data
            if usable:
                units = 1 if step > 0 and self._document.markup and token.kind != "code" else 3
                yield from islice(self._grow(k, step, STYLES[0]), units)
                if token.text.isalpha():
                    yield from islice(self._grow(k, step, STYLES[-1]), 1)

    def first_shown(self, index: int) -> int:
        """Where the value after an anchor begins, past its tags. An empty one is at its end tag."""
        if self._tokens[index].kind == "attribute":
            return index
        for k in self._walk(index, 1):
            token = self._tokens[k]
            if token.text.startswith("</") or (
                token.kind in ("text", "code") and token.text != " "
            ):
                return k
        return index

    def label(self, index: int) -> str:
        """The signs and template word before the token *index*: in its text, or with a colon."""
        label = ""
        edges = self.edges(index, -1)
        start = edges[-1] if edges and self._tokens[edges[-1]].text == ":" else index - 1
        for k in islice(self._walk(start, -1), 4):
            token = self._tokens[k]
            if token.kind == "tag" or token.text == "\n":
                break
            if token.text.isalnum():
                is_label = token.text.isalpha() and self._is_template(k)
                return token.text + label if is_label else label
            label = token.text.strip() + label
        return label

    def _walk(self, index: int, step: int) -> range:
        return range(index, -1 if step < 0 else len(self._tokens), step)[:REACH]

    def _grow(self, edge: int, step: int, style: AnchorStyle) -> Iterator[tuple[Anchor, Risk]]:
        """Ever longer anchors that begin at the token *edge*. None ends within a tag."""
        parts: list[str | None] = []
        near, doubtful, named = True, False, False
        for k in self._walk(edge, step):
            token = self._tokens[k]
            near = near and token.kind != "tag" and token.chunk is self._tokens[edge].chunk
            sure = self._is_sure(k, near, style)
            if not sure and not (style.doubtful and self._may_keep(k, near)):
                if not parts:
                    return
                parts.append(None)
                continue
            parts.append(token.text)
            if parts[-3:] == [" "] * 3:
                return  # How wide padding is depends on the data.
            is_word = token.kind != "tag" and token.text.isalpha()
            doubtful, named = doubtful or not sure, named or is_word
            if self._ends_unit(k, step, near):
                anchor = _pieces(parts[::step])
                size = sum(map(len, anchor)) + GAP_COST * (len(anchor) - 1)
                yield anchor, Risk(doubtful, size + NAMELESS_COST * (not named))
            if token.text == "\n" and named:
                return

    def _ends_unit(self, index: int, step: int, near: bool) -> bool:
        token = self._tokens[index]
        if token.kind == "tag":
            return (token.text == ">") == (step > 0)
        beyond = self._tokens[index + step : index + step + 1]
        if near:
            return token.text != " " or token.kind == "text"
        return token.kind != "attribute" and all(t.kind == "tag" for t in beyond)

    def _may_keep(self, index: int, near: bool) -> bool:
        token = self._tokens[index]
        if near:
            return index not in self._data and (token.kind != "text" or not token.text.isdigit())
        return not _is_filler(token) and not self._in_data_chunk(index)

    def _is_sure(self, index: int, near: bool, style: AnchorStyle) -> bool:
        token = self._tokens[index]
        if token.kind == "tag":
            return True
        if near:
            if token.text.isalnum():
                return style.words and token.text.isalpha() and self._is_template(index)
            return index not in self._data
        if not (style.attributes if token.kind == "attribute" else style.labels):
            return token.text == "\n"
        return self._is_label(index)

    def _is_label(self, index: int) -> bool:
        """Whether the token's whole text or attribute is template."""
        chunk = self._tokens[index].chunk
        return self._may_keep(index, False) and (
            chunk.endswith((":", ": ")) or chunk in self._vocabulary
        )

    def _is_template(self, index: int) -> bool:
        after = "".join(token.text for token in self._tokens[index + 1 : index + 3])
        is_label = after.startswith((":", "=", '":'))
        return index not in self._data and (
            is_label or self._tokens[index].text in self._vocabulary
        )

    def _in_data_chunk(self, index: int) -> bool:
        token = self._tokens[index]
        if token.kind == "attribute":
            return False
        for step in (-1, 1):
            for k in self._walk(index, step):
                if self._tokens[k].kind == "tag":
                    break
                if k in self._data:
                    return True
        return False


def _is_filler(token: Token) -> bool:
    """Whether the token's whole chunk is useless in an anchor: no label, or prose, or code."""
    if token.kind == "attribute":
        return bool(_OWN_TO_A_RECORD.match(token.chunk)) or len(token.chunk) > 120
    return token.kind == "code" or len(token.chunk) > 40 or not any(map(str.isalpha, token.chunk))


def _pieces(parts: list[str | None]) -> Anchor:
    """Join the runs of text. A lone space between two gaps is part of the data."""
    runs = groupby(parts, lambda part: part is None)
    pieces = ["".join(filter(None, run)) for is_gap, run in runs if not is_gap]
    return tuple(p for k, p in enumerate(pieces) if p != " " or k in (0, len(pieces) - 1))
