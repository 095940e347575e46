"""Walk a grammar and gather the columns of its sample, each with the label that it stands under."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from scrapy_prefixwrap.columns.column import (
    Candidate,
    Column,
    Table,
    columns_in,
)
from scrapy_prefixwrap.columns.sequences import shared_words
from scrapy_prefixwrap.columns.slots import is_leaf
from scrapy_prefixwrap.columns.unaided.captions import label_cells, with_labels
from scrapy_prefixwrap.columns.unaided.classnames import known_folder
from scrapy_prefixwrap.columns.unaided.merging import merge_alternatives
from scrapy_prefixwrap.columns.unaided.wholes import as_one_text, says_something
from scrapy_prefixwrap.page.ratings import DRAWN
from scrapy_prefixwrap.page.scripts import ENTRY, MEMBER
from scrapy_prefixwrap.ufre.grammar import (
    AnyOrder,
    Choice,
    Element,
    Free,
    Node,
    Optional,
    Repeat,
    Sequence,
    Text,
    walk,
)
from scrapy_prefixwrap.wrapper.fields import Cut
from scrapy_prefixwrap.wrapper.values import IMAGES, LINKS

if TYPE_CHECKING:
    from scrapy_prefixwrap.columns.sample import Sample

MAX_CLASS_VALUES = 12
"""Classes that vary more than this are ids or hashes, and not a rating or a state."""

STYLING = "it is a class that only styles"

_GRADE = re.compile(r"star|rat(?:e|ing)|score|grade|level|status|stock|avail|flag", re.IGNORECASE)


def gather(sample: Sample) -> list[Candidate]:
    return _Gatherer(sample).node(sample.grammar, 0)


class _Gatherer:
    def __init__(self, sample: Sample) -> None:
        self._sample = sample

    def node(self, node: Node, depth: int) -> list[Candidate]:
        match node:
            case Element():
                return self._element(node, depth)
            case Text() | Free():
                return self._text(node.id)
            case Optional():
                return self._sequence(node.body, depth)
            case Repeat():
                entries = self._sequence(node.body, depth + 1)
                return [Table([node.id], self._sample.trails[node.id], entries)] if entries else []
            case Choice() | AnyOrder():
                branches = [self._sequence(branch, depth) for branch in node.branches]
                return merge_alternatives(branches, depth)

    def _text(self, node: int) -> list[Candidate]:
        column = self._sample.whole(node)
        return [column] if any(map(says_something, column.distinct)) else []

    def _sequence(self, nodes: Sequence, depth: int) -> list[Candidate]:
        parts = with_labels([self.node(node, depth) for node in nodes], depth)
        return merge_alternatives(parts, depth)

    def _element(self, node: Element, depth: int) -> list[Candidate]:
        if node.document:  # nothing in it is a label, or an alternative
            return [entry for part in node.content for entry in self._in_document(part, depth)]
        inner = self._text(node.id) if is_leaf(node) else self._sequence(node.content, depth)
        if node.symbol.tag == "tr":
            label_cells(node, inner, self._sample)
        attributes = list(self._attributes(node))
        for link in (each for each in attributes if each.attribute == "href"):
            texts = [c.distinct for c in columns_in(inner) if not c.attribute]
            captions = [text for each in texts for text in each] or self._pictured(node)
            link.caption = captions[0] if len(captions) == 1 else ""
            folder = known_folder(link.distinct) if texts else ()
            for column in columns_in(inner):
                column.leads_to = () if column.attribute else folder
        if attributes and any(not c.attribute and len(c.distinct) > 1 for c in columns_in(inner)):
            for column in attributes:  # a class only tells what no text does
                column.leave_out(STYLING if column.attribute == "class" else "")
        if any(each.attribute.startswith(DRAWN) for each in attributes):
            for column in columns_in(inner):
                column.leave_out("it is a part of a drawn rating")
        searched = [entry for each in node.searches for entry in self._searched(each, depth)]
        return [*as_one_text(node, inner, self._sample, depth), *attributes, *searched]

    def _searched(self, node: Element, depth: int) -> list[Candidate]:
        entries = self._sequence(node.content, depth)
        for entry in entries:
            entry.label = node.search.label if node.search else ""
        return entries

    def _in_document(self, node: Node, depth: int) -> list[Candidate]:
        if not isinstance(node, Optional | Repeat):
            return self.node(node, depth)
        entries = [entry for part in node.body for entry in self._in_document(part, depth)]
        if isinstance(node, Repeat):
            return [Table([node.id], self._sample.trails[node.id], entries)] if entries else []
        return entries

    def _pictured(self, link: Element) -> list[str]:
        images = (each for each in walk(link) if isinstance(each, Element))
        return [text for each in images for text in self._sample.whole(each.id, "alt").distinct]

    def _attributes(self, node: Element) -> Iterator[Column]:
        if node.symbol.tag in (MEMBER, ENTRY):
            return
        names = sorted(self._sample.attributes(node.id), key=LINKS.__contains__)
        # An image that is loaded late has a placeholder as its source.
        images = [name for name in IMAGES if name in names]
        for name in (name for name in names if name not in images[1:]):
            column = self._sample.whole(node.id, name)
            for other in images[1:] if name in images else ():
                column = column.or_else(self._sample.whole(node.id, other))
            if name == "class":
                column = _class_as_data(column)
            if len(column.distinct) > 1 or (column.values and name in ("href", "src", "content")):
                yield column


def _class_as_data(column: Column) -> Column:
    """The part of a ``class`` that varies: "Three" of ``star-rating Three``.

    `unaided.cuts` is for sentences, and would keep the shared words as the start of a name.
    """
    distinct = column.distinct
    if not 1 < len(distinct) <= MAX_CLASS_VALUES:
        return replace(column, values={})
    first, last = shared_words(distinct)
    before, after = "".join(f"{word} " for word in first), "".join(f" {word}" for word in last)
    one_word = all(len(each.split()) == len(first + last) + 1 for each in distinct)
    graded = all(_GRADE.search(value) for value in distinct)
    column.leave_out("" if one_word and graded else STYLING)
    return column.part(Cut((before, after), strict=False)) if before or after else column
