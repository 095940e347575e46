"""A labelled document as tokens, and the places in it where a typed value stands.

Islands read a response's source, which need not have a tree for `page.index` to go by.
"""

from __future__ import annotations

import html
import re
from bisect import bisect_right
from collections.abc import Iterator
from difflib import get_close_matches
from itertools import accumulate
from typing import Literal, NamedTuple

from scrapy_prefixwrap.text import typed_key

from .document import BLOCK, ESCAPE, TAG, SourceText, unescape

Kind = Literal["text", "code", "tag", "attribute"]

# Scripts written without spaces have no word ends to go by, so each of their letters is a token.
_WORD = r"\d+|[^\W\d_\u0e00-\u0eff\u2e80-\ud7ff]+|."
# These are compiled on first use, since those ranges would add a fifth to every command's start.
_MARKUP_TOKEN = rf"(?s)&#?\w{{1,32}};|&(?:nbsp|amp)|{_WORD}"
_CODE_TOKEN = rf"(?s){ESCAPE.pattern}|{_WORD}"
_PLAIN_TOKEN = rf"(?s){_WORD}"
_TAG_NAME = re.compile(r"<([/!?]?)([^\s/>]*)")
_ATTRIBUTE = re.compile(r""" ?[^\s=]+(?: ?= ?(?:"[^"]*"|'[^']*'|\S*))?|.""")
_CLASS = re.compile(r"""\bclass=["']?([^\s"'>\d]*)""")
_VOID = {"area", "base", "br", "col", "embed", "hr", "img", "input", "meta", "source", "wbr"}
# Elements that need no end tag: what the next one ends, and where the search for that stops.
_ENDS = {"dd": "dd dt", "dt": "dd dt", "td": "td th", "th": "td th"}
_ENDS |= {name: name for name in ("li", "option", "tr")}
_SCOPES = {"dl", "ol", "select", "table", "ul"}

#: Elements deeper than this, which unclosed tags produce, are not told apart.
MAX_DEPTH = 64


class OpenTag(NamedTuple):
    name: str
    style: str
    start: int


class Token(NamedTuple):
    """A word, a number, a sign or a tag's bracket. *chunk* is the text or attribute it is from."""

    start: int
    text: str
    kind: Kind
    chunk: str
    path: tuple[OpenTag, ...]


class TokenRange(NamedTuple):
    """The first and the last token of a value."""

    first: int
    last: int


class Tokens:
    """The tokens of a document, searchable by what they show."""

    def __init__(self, document: SourceText) -> None:
        self.document = document
        self.all = list(_markup_tokens(document.text) if document.markup else _plain(document.text))
        self._starts = [token.start for token in self.all]
        self._views = [self._view(kind) for kind in ("text", "attribute", "code")]

    def _view(self, kind: Kind) -> tuple[str, dict[int, int], dict[int, int]]:
        """The keys of one kind of token, joined, and the token that starts and ends where."""
        keys: dict[int, str] = {}
        for index, token in enumerate(self.all):
            if token.kind == kind and (shown := typed_key(self._shown(token))):
                keys[index] = shown
            elif token.kind == "tag" and kind != "text":
                keys[index] = "\0"
        offsets = [0, *accumulate(map(len, keys.values()))]
        firsts, lasts = (dict(zip(at, keys, strict=False)) for at in (offsets, offsets[1:]))
        return "".join(keys.values()), firsts, lasts

    def _shown(self, token: Token) -> str:
        if token.kind == "code":
            return unescape(token.text) if ESCAPE.fullmatch(token.text) else token.text
        return html.unescape(token.text)

    def at(self, position: int) -> int:
        """The index of the token at *position*."""
        return bisect_right(self._starts, position) - 1

    def span(self, place: TokenRange) -> tuple[int, int]:
        last = self.all[place.last]
        return self.all[place.first].start, last.start + len(last.text)

    def places(self, value: str) -> Iterator[TokenRange]:
        """Where the value with this key stands as whole tokens; visible text comes first."""
        for view, firsts, lasts in self._views:
            at = -1
            while (at := view.find(value, at + 1)) >= 0:
                if at in firsts and at + len(value) in lasts:
                    yield TokenRange(firsts[at], lasts[at + len(value)])

    def nearest(self, value: str) -> str | None:
        """The run of words that is most like *value*, for an error message."""
        spelling: Literal["markup", "text"] = "markup" if self.document.markup else "text"
        spaced = SourceText(self.document.text.replace("<", " <"), self.document.markup)
        words, size = spaced.shown(0, len(spaced.text), spelling).split(), len(value.split())
        # Comparing is quadratic in the length, and the first words are enough to find the place.
        size = min(size, 6)
        runs = {" ".join(words[k : k + size]) for k in range(len(words))}
        return next(iter(get_close_matches(" ".join(value.split()[:size]), runs, 1)), None)


def _plain(text: str) -> Iterator[Token]:
    is_code = re.search(r"""[{,\[]\s*["']?\w+["']?\s*:\s*["'\[{]|"\s*:\s*\d|=\s*\[?["']""", text)
    pattern = re.compile(_CODE_TOKEN if is_code else _PLAIN_TOKEN)
    for match in pattern.finditer(text):
        yield Token(match.start(), match[0], "code" if is_code else "text", text, ())


def _markup_tokens(text: str) -> Iterator[Token]:
    path: tuple[OpenTag, ...] = ()
    at = 0
    for tag in TAG.finditer(text):
        name = next(_TAG_NAME.finditer(tag[0]))
        in_code = bool(path) and path[-1].name in ("script", "style")
        if in_code and name[0].lower() != f"</{path[-1].name}":
            continue
        yield from _chunk(text[at : tag.start()], at, "code" if in_code else "text", path)
        yield Token(tag.start(), name[0], "tag", "", path)
        for part in _ATTRIBUTE.finditer(text, tag.start() + name.end(), tag.end() - 1):
            yield from _chunk(part[0], part.start(), "attribute", path)
        yield Token(tag.end() - 1, ">", "tag", "", path)
        path, at = _after(path, tag, name[1], name[2].lower()), tag.end()
    yield from _chunk(text[at:], at, "text", path)


def _chunk(chunk: str, at: int, kind: Kind, path: tuple[OpenTag, ...]) -> Iterator[Token]:
    for match in re.finditer(_CODE_TOKEN if kind == "code" else _MARKUP_TOKEN, chunk):
        yield Token(at + match.start(), match[0], kind, chunk, path)


def _after(
    path: tuple[OpenTag, ...], tag: re.Match[str], sign: str, name: str
) -> tuple[OpenTag, ...]:
    """The open elements after *tag*."""
    if sign == "/":
        return next((path[:k] for k in reversed(range(len(path))) if path[k].name == name), path)
    if sign or name in _VOID or tag[0].endswith("/>"):
        return path
    if path and path[-1].name == "p" and BLOCK.match(tag[0]):
        path = path[:-1]
    for k in reversed(range(len(path) if name in _ENDS else 0)):
        if path[k].name in _ENDS[name].split():
            path = path[:k]
            break
        if path[k].name in _SCOPES:
            break
    style = _CLASS.search(tag[0])
    return (*path[: MAX_DEPTH - 1], OpenTag(name, style[1] if style else "", tag.start()))
