"""Walk a grammar and gather the columns of its sample, each with the label that it stands under."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any
from unicodedata import category

from lxml.etree import _Element

from scrapy_prefixwrap.columns.column import (
    Candidate,
    Column,
    Table,
    columns_in,
    texts_among,
)
from scrapy_prefixwrap.columns.sequences import shared_end, shared_start
from scrapy_prefixwrap.columns.slots import is_leaf
from scrapy_prefixwrap.columns.unaided.captions import label_cells, with_labels
from scrapy_prefixwrap.columns.unaided.classnames import known_folder
from scrapy_prefixwrap.columns.unaided.merging import merge_alternatives
from scrapy_prefixwrap.page.ratings import DRAWN
from scrapy_prefixwrap.page.scripts import ENTRY, MEMBER
from scrapy_prefixwrap.page.text import text_of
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
GOING_ON = 0.25
"""If fewer lines go on after their link, it is a value of its own at the end of some."""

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
        return [column] if any(map(_says_something, column.distinct)) else []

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
        return [*self._as_one_text(node, inner, depth), *attributes, *searched]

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

    def _as_one_text(self, node: Element, inner: list[Candidate], depth: int) -> list[Candidate]:
        """An element that shows one text at a time is one value, whatever its mark-up."""
        texts = texts_among(inner)
        if len(texts) < 2 or node.symbol.tag in (MEMBER, ENTRY):
            return inner
        if any(isinstance(each, Table) or each.label for each in texts):
            return inner
        keys = [each.keys(depth) for each in texts]
        whole = self._sample.whole(node.id)
        if sum(map(len, keys)) > len(set().union(*keys)):
            if not _is_linked_at_times(self._sample.matched[node.id].values()):
                return inner
            # The bare texts are the whole line in one place, and the rest of it in another.
            return [whole, *(e for e in inner if e not in texts or e.trail[-1] is not node)]
        parts = {k: v for each in texts if isinstance(each, Column) for k, v in each.values.items()}
        if any(parts.get(key, "") != value for key, value in whole.values.items()):
            return inner
        return [whole, *(each for each in inner if each not in texts)]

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


def _is_linked_at_times(lines: Collection[Any]) -> bool:
    """Whether some lines are plain, and others go on after a link whose text varies."""
    if not all(isinstance(each, _Element) for each in lines):
        return False
    marked = [each for each in lines if len(each)]
    children = [child for each in marked for child in each]
    if len(marked) == len(lines) or any(each.tag != "a" for each in children):
        return False
    go_on = sum(any(_says_something(child.tail or "") for child in each) for each in marked)
    return go_on >= GOING_ON * len(marked) and 2 * len(set(map(text_of, children))) > len(children)


def _says_something(text: str) -> bool:
    """Whether it has more than punctuation: a letter, a digit, or a sign such as a star."""
    return any(category(each)[0] in "LN" or category(each) in ("So", "Sc") for each in text)


def _class_as_data(column: Column) -> Column:
    """The part of a ``class`` that varies: "Three" of ``star-rating Three``."""
    distinct = column.distinct
    if not 1 < len(distinct) <= MAX_CLASS_VALUES:
        return replace(column, values={})
    words = [value.split() for value in distinct]
    before = "".join(word + " " for word in words[0][: shared_start(words)])
    after = "".join(" " + word for word in words[0][len(words[0]) - shared_end(words) :])
    one_word = all(len(each) == len(before.split() + after.split()) + 1 for each in words)
    graded = all(_GRADE.search(value) for value in distinct)
    column.leave_out("" if one_word and graded else STYLING)
    return column.part(Cut((before, after), strict=False)) if before or after else column
