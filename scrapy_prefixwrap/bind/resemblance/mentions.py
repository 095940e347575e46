"""A page as one run of words, to find a value in it and say what stands around it.

Nothing here knows a grammar, so two layouts are described in the same terms.
"""

from __future__ import annotations

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Container, Iterator
from functools import cache, lru_cache
from itertools import accumulate, islice
from typing import NamedTuple, TypeAlias

from lxml.etree import iselement

from scrapy_prefixwrap.page import Page
from scrapy_prefixwrap.page.headers import Headers
from scrapy_prefixwrap.page.outline import HEADINGS
from scrapy_prefixwrap.page.scripts import ENTRY, MEMBER
from scrapy_prefixwrap.page.text import CAPTIONS
from scrapy_prefixwrap.page.tokens import children
from scrapy_prefixwrap.page.virtual import Token, Tree
from scrapy_prefixwrap.schema.values import LINKS, absolute
from scrapy_prefixwrap.text import COLONS, MAX_LABEL, letters_of, terms

Sign: TypeAlias = tuple[str, str]
"""Something that stands at or near a value: its family, and its name."""

MAX_SPANS = 300
MAX_MENTIONS = 20
"""Places of one value that are looked at, and that are described. More would tell nothing."""
SHORT = 5
"""Letters and digits in a value that a page does not repeat by chance."""
REACH = 3
"""Elements above a value, and texts before it, that still say what it is."""

_WORD = re.compile(r"[\u2e80-\ud7af]|[^\W_\u2e80-\ud7af]+")
_NAMING = ("itemprop", "property", "name", "rel", "data-testid")
_NO_DATA = frozenset({"style", "srcset", "sizes", "id", *_NAMING})
_PLAIN = frozenset({"div", "span", "section", "font"})
_IMAGES = LINKS - {"href"}
_SAME_TAG = {
    "section": "div",
    "article": "div",
    "strong": "b",
    "em": "i",
    "font": "span",
    "s": "del",
}
_SAME_TAG |= dict.fromkeys(("h3", "h4", "h5", "h6"), "h2")


class Ancestry:
    """An element together with its ancestors."""

    __slots__ = ("element", "keys", "near", "parent")

    def __init__(self, element: Tree, parent: Ancestry | None) -> None:
        self.element = element
        self.parent = parent
        self.near: tuple[Tree, ...] = (element, *parent.near[:REACH]) if parent else (element,)
        """The element and those just above it."""
        self.keys: tuple[str, ...] = parent.keys if parent else ()
        """In JSON, the last two keys that lead to it."""
        if element.tag == MEMBER and not element.get("rel"):
            self.keys = (*self.keys[-1:], element.get("name") or "")

    def steps(self) -> Iterator[tuple[str, list[str], int]]:
        """Yield each ancestor's tag, its classes and id, and its position among siblings."""
        ancestry: Ancestry | None = self
        while ancestry and (element := ancestry.element).tag not in ("html", "body"):
            marks = sorted(re.sub(r"\d+", "", mark) for mark in _marks(element))
            earlier = (
                element.itersiblings(element.tag, preceding=True) if iselement(element) else ()
            )
            yield element.tag, marks, sum(1 for _ in earlier)
            ancestry = ancestry.parent


class _Piece(NamedTuple):
    text: str
    words: list[str]
    ancestry: Ancestry
    attribute: str
    at: int
    """How many shown texts come before it."""
    is_caption: bool = False


class Mention(NamedTuple):
    """One place of a value."""

    first: int
    last: int
    """The shown texts at which it starts and ends. Negative outside the page's body."""
    signs: frozenset[Sign]
    ancestry: Ancestry


class WordIndex:
    def __init__(self, page: Page) -> None:
        self.signs: Counter[Sign] = Counter()
        """How often the page has each sign, with any value or none."""
        self._shown: list[_Piece] = []
        self._hidden: list[_Piece] = []
        self._gather(page)
        self._pieces = [*self._shown, *self._hidden]
        texts = ["".join(piece.words) for piece in self._pieces]
        self._text = "".join(texts)
        self._starts = [0, *accumulate(map(len, texts))]
        self._edges = {0, *accumulate(len(word) for piece in self._pieces for word in piece.words)}
        self._found: dict[str, list[tuple[int, int]]] = {}
        self._headers = Headers()
        self._mention = cache(self._describe)

    def _gather(self, page: Page) -> None:
        pending: list[tuple[Token, Ancestry, bool]] = [(page.root, Ancestry(page.root, None), True)]
        while pending:
            token, ancestry, shown = pending.pop()
            if isinstance(token, str):
                self._add(token, ancestry, "", shown)
                continue
            if token.tag == "select":  # its options are every value that a field could have
                continue
            ancestry = Ancestry(token, ancestry)
            shown = shown and token.tag not in ("head", MEMBER)
            if not ancestry.keys and (marks := _marks(token)):
                self.signs.update(_signs_of(" ".join(marks)))
            for name, value in token.items() if token.tag != MEMBER else ():
                if name not in _NO_DATA:
                    text = absolute(str(value).strip(), page.base_url) if name in LINKS else value
                    self._add(str(text), ancestry, str(name), shown)
            pending += [(child, ancestry, shown) for child in reversed(children(token))]

    def _add(self, text: str, ancestry: Ancestry, attribute: str, shown: bool) -> None:
        if words := _WORD.findall(text.casefold()):
            is_caption = text.rstrip().endswith(COLONS) or ancestry.element.tag in CAPTIONS
            piece = _Piece(
                text, words, ancestry, attribute, len(self._shown) if shown else -1, is_caption
            )
            for name in _declared(piece):
                self.signs["declared", name] += 1
            if shown and not attribute:
                labels = {_label(words), _label(_WORD.findall(text.partition(":")[0].casefold()))}
                self.signs.update(("text", label) for label in labels)
                self.signs.update(("term", term) for term in terms(" ".join(words[-3:])))
            if shown:
                self.signs["role", _role(piece)] += 1
            (self._shown if shown and not attribute else self._hidden).append(piece)

    def mentions(self, value: str, elements: Container[Tree] = ()) -> list[Mention]:
        """Where the page has *value*. A mention in a long text counts only if nothing else does.

        A short value is all over a page by chance, so it counts only in its own *elements*.
        """
        wanted = letters_of(value)
        if wanted not in self._found:
            spans = list(islice(self._spans(wanted), MAX_SPANS)) if wanted else []
            close = [span for span in spans if self._slack(*span) <= MAX_LABEL]
            self._found[wanted] = close or spans
        spans = self._found[wanted]
        if elements and len(wanted) < SHORT and len(spans) > 1:
            own = (
                s
                for s in spans
                if any(each in elements for each in self._piece(s[0]).ancestry.near)
            )
            spans = list(islice(own, REACH)) or spans
        return [self._mention(*span) for span in spans[:MAX_MENTIONS]]

    def _piece(self, offset: int) -> _Piece:
        return self._pieces[self._index(offset)]

    def _spans(self, wanted: str) -> Iterator[tuple[int, int]]:
        start = -1
        while (start := self._text.find(wanted, start + 1)) >= 0:
            if start in self._edges and start + len(wanted) in self._edges:
                yield start, start + len(wanted)

    def _index(self, offset: int) -> int:
        return bisect_right(self._starts, offset) - 1

    def _slack(self, start: int, end: int) -> int:
        low, high = self._starts[self._index(start)], self._starts[self._index(end - 1) + 1]
        return high - low - (end - start)

    def _describe(self, start: int, end: int) -> Mention:
        first, last = self._index(start), self._index(end - 1)
        piece = self._pieces[first]
        lead = _words_in(piece.words, start - self._starts[first])
        closing = self._pieces[last].words
        trail = closing[len(_words_in(closing, end - self._starts[last])) :]
        signs = {("declared", name) for name in _declared(piece) if not piece.attribute or not lead}
        signs |= {("term", term) for _, name in signs for term in terms(name.rpartition(".")[2])}
        if piece.attribute and (lead or trail):
            signs.add(("tag", f"in@{piece.attribute}"))
        else:
            signs.update(_structure(piece))
        if piece.at < 0 or (piece.attribute and (lead or trail) and piece.attribute != "class"):
            return Mention(-1, -1, frozenset(signs), piece.ancestry)
        following = piece.at if piece.attribute else last + 1
        before = [each.words for each in self._shown[max(piece.at - REACH, 0) : piece.at]]
        after = [each.words for each in self._shown[following : following + 1]]
        if not piece.attribute:
            before, after = before + [lead] * bool(lead), [trail] * bool(trail) + after
        labels = [*before[-1:], *self._header(piece.ancestry)]
        signs.update(("label", _label(words)) for words in labels)
        captioned = lead or (before and self._shown[piece.at - 1].is_caption)
        signs.update(("caption", _label(words)) for words in labels[not captioned :])
        is_labelled = not piece.attribute and self._is_labelled(piece, bool(lead))
        signs.update(("own label", _label(words)) for words in labels[bool(before) - is_labelled :])
        signs.update(("term", term) for words in labels for term in terms(" ".join(words[-3:])))
        signs.update(("near", _label(words)) for words in before[:-1])
        signs.update(("after", _label(words[:3])) for words in after[:1])
        return Mention(piece.at, following - 1, frozenset(signs), piece.ancestry)

    def _is_labelled(self, piece: _Piece, has_lead: bool) -> bool:
        """Whether the words right before a value are there only to say what it is.

        They are if they end in a colon, or if they are the first text of the value's row. A
        heading is not such a label, and has none.
        """
        if has_lead:
            return ":" in piece.text
        if piece.at < 1 or any(each.tag == "h1" for each in piece.ancestry.near):
            return False
        label = self._shown[piece.at - 1]
        if label.text.rstrip().endswith(COLONS):
            return True
        row = next(
            (each for each in label.ancestry.near[:REACH] if each in piece.ancestry.near), None
        )
        if row is None or any(each.tag in HEADINGS for each in label.ancestry.near[:2]):
            return False
        is_first = piece.at < 2 or row not in self._shown[piece.at - 2].ancestry.near
        return is_first or label.ancestry.element.tag in ("dt", "th", "label")

    def _header(self, ancestry: Ancestry) -> Iterator[list[str]]:
        cell = next((each for each in ancestry.near if each.tag == "td"), None)
        for header in filter(None, self._headers.over(cell)[:1] if iselement(cell) else ()):
            yield _WORD.findall(header.casefold())


def _words_in(words: list[str], length: int) -> list[str]:
    """Return the first of *words*, up to *length* characters."""
    count = 0
    while length > 0:
        length -= len(words[count])
        count += 1
    return words[:count]


def _label(words: list[str]) -> str:
    return "".join(words[-3:])[-MAX_LABEL:].removesuffix("s")


def _marks(element: Tree) -> list[str]:
    return f"{element.get('class') or ''} {element.get('id') or ''}".split()


@lru_cache(maxsize=4096)
def _signs_of(marks: str) -> tuple[Sign, ...]:
    return (*(("mark", mark) for mark in marks.split()), *(("term", term) for term in terms(marks)))


def _declared(piece: _Piece) -> Iterator[str]:
    """Yield what the page calls a value for machines: JSON keys, microdata, meta and data names."""
    near = piece.ancestry.near
    if near[0].tag in (MEMBER, ENTRY):
        yield ".".join(piece.ancestry.keys)
    elif piece.attribute.startswith("data-") and piece.attribute not in LINKS:
        yield piece.attribute
    elif near[0].tag == "title":
        yield "title"
    elif piece.attribute != "class":
        named = (each.get(name) for each in near[: 1 if piece.attribute else 2] for name in _NAMING)
        yield from (f"{name} {piece.attribute}".strip() for name in named if name)


def _role(piece: _Piece) -> str:
    """Return the nearest element that says what it holds, such as a heading, a link or an image."""
    tag = next((each.tag for each in piece.ancestry.near if each.tag not in _PLAIN), "")
    attribute = "src" if piece.attribute in _IMAGES else piece.attribute
    return f"{_SAME_TAG.get(tag, tag)}@{attribute}"


def _structure(piece: _Piece) -> Iterator[Sign]:
    near = piece.ancestry.near
    if near[0].tag in (MEMBER, ENTRY) or piece.at < 0:
        return
    tags = [_SAME_TAG.get(each.tag, each.tag) for each in near]
    yield "role", _role(piece)
    yield from (("tag", f"{'<'.join(tags[:count])}@{piece.attribute}") for count in (1, 2))
    yield "tag", "<".join(tag for tag in tags if tag not in _PLAIN)
    marked = [marks for marks in map(_marks, near) if marks]
    yield from (("mark", mark) for marks in marked[:2] for mark in marks)
    yield from (("term", term) for marks in marked[:1] for term in terms(" ".join(marks)))
