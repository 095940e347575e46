"""An element's children as a reader meets them. Learning and matching both see pages this way."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from html import escape
from typing import Any

from lxml.etree import Comment, Entity, ProcessingInstruction, _Element, tostring

from scrapy_prefixwrap.page.scripts import ENTRY, MEMBER, data_of
from scrapy_prefixwrap.page.tables import CELLS, grid, has_spans
from scrapy_prefixwrap.page.virtual import Token, Tree, Virtual

TEXT = "#text"
"""The tag of a run of text."""
FRAME = "#frame"
"""The tag of the virtual element that gathers the template's parts of a document."""
SEARCH = "#search"
"""The tag of the virtual element that holds what a search has found."""
UNSEEN = frozenset({"script", "style", "svg", "template", "wbr", "source", "base", "colgroup"})
"""Elements that show nothing, and hold no data unless they are JSON."""
is_attribute = re.compile(r"[^{\x00-\x20\ud800-\udfff\ufffe\uffff]+").fullmatch
"""Whether lxml can look a name up. The parser also keeps others, such as ``{{checked}}``."""
NO_TAGS = frozenset({Comment, Entity, ProcessingInstruction})
"""What lxml gives as the tag of a node that is no element."""
HIDDEN = UNSEEN | NO_TAGS
_MAYBE_VIRTUAL = frozenset({MEMBER, ENTRY, FRAME, SEARCH, "h1", "h2", "dd", "tbody", "tr", *CELLS})


def tag_of(token: Token) -> str:
    return TEXT if isinstance(token, str) else token.tag


def children(element: Tree) -> list[Token]:
    """Subtrees and runs of text, without comments, styles, code or blank runs."""
    if isinstance(element, Virtual):
        return element.children
    return _SPECIAL.get(element.tag, _plain)(element)


def children_by(tag: str) -> Callable[[Any], list[Token]]:
    """`children` for elements that are known to have *tag*."""
    return children if tag in _MAYBE_VIRTUAL else _SPECIAL.get(tag, _plain)


def leading_text(element: _Element) -> str | None:
    """The first run of text in *element*, if it takes no search to find. It nearly never does."""
    while element.tag not in _SPECIAL:
        text, child = element.text, element[0] if len(element) else None
        if child is None:
            return text
        if child.tag in HIDDEN:
            return None
        if text and not text.isspace():
            return text
        element = child
    return None


def markup_of(matched: Token | list[Token]) -> str:
    if isinstance(matched, list):
        return "".join(map(markup_of, matched))
    if isinstance(matched, str):
        return escape(matched, quote=False)
    if isinstance(matched, _Element):
        return tostring(matched, encoding="unicode", method="html", with_tail=False)
    attributes = "".join(f' {name}="{escape(value)}"' for name, value in matched.items())
    return f"<{matched.tag}{attributes}>{markup_of(matched.children)}</{matched.tag}>"


def _plain(element: _Element) -> list[Token]:
    tokens: list[Token] = []
    text = element.text
    for child in element[:]:  # type: ignore[index]  # a third faster than its iterator
        token: Token | None = child
        if child.tag in HIDDEN:
            token = data_of(child) if child.tag == "script" else None
            if token is None:
                text = (text or "") + (child.tail or "")
                continue
        if text and not text.isspace():
            tokens.append(text)
        tokens.append(token)  # type: ignore[arg-type]
        text = child.tail
    if text and not text.isspace():
        tokens.append(text)
    return tokens


def _document(root: _Element) -> list[Token]:
    """lxml makes what follows ``</html>`` a sibling of the root."""
    return [token for part in (root, *root.itersiblings("html")) for token in _plain(part)]


def _definitions(element: _Element) -> list[Token]:
    """lxml nests each unclosed ``dd`` in the one before, where a browser makes them siblings."""
    tokens: list[Token] = []
    pending = _plain(element)[::-1]
    while pending:
        token = pending.pop()
        if isinstance(token, _Element) and token.tag == "dd" and "dd" in [e.tag for e in token]:
            inner = _plain(token)
            end = next(k for k, child in enumerate(inner) if tag_of(child) == "dd")
            token = _virtual(token, inner[:end])
            pending += inner[end:][::-1]
        tokens.append(token)
    return tokens


def _rows(table: _Element) -> list[Token]:
    """Rows with a cell in every column, so that a span shifts no neighbour."""
    tokens = _plain(table)
    if not has_spans(table):
        return tokens
    rows = list(table.iterchildren("tr"))
    laid_out: dict[Token, Token] = {
        row: _virtual(row, _once_across(cells))
        for row, cells in zip(rows, grid(rows), strict=True)
        if len(set(cells)) > 1  # one cell across the table is a heading, not a row of the grid
    }
    return [laid_out.get(token, token) for token in tokens]


def _once_across(cells: list[_Element]) -> Iterable[Token]:
    for before, cell in zip([None, *cells], cells, strict=False):
        yield Virtual(cell.tag, {}, list) if cell is before else cell


def _virtual(element: _Element, tokens: Iterable[Token]) -> Virtual:
    attributes = {str(name): str(value) for name, value in element.items()}
    return Virtual(element.tag, attributes, list(tokens).copy)


_SPECIAL: dict[str, Callable[[_Element], list[Token]]] = {
    "html": _document,
    "dl": _definitions,
    "table": _rows,
    "tbody": _rows,
}
