"""A text made ready for matching: where anchors occur in it, and what a stretch of it shows."""

from __future__ import annotations

import html
import json
import re
from collections.abc import Iterator

from .model import Anchor, Spelling

Span = tuple[int, int]

# No pattern here can fail after it has scanned past the next "<", so all of them are linear.
TAG = re.compile(r"""<[/!?]?[^\W\d](?:[^<>=]|="[^<"]*"|=(?!"[^<"]*"))*>""")
ESCAPE = re.compile(r"""(?:\\u[0-9a-fA-F]{4})+|\\x[0-9a-fA-F]{2}|\\["'\\/bfnrt]""")
BLOCK = re.compile(
    r"</?(?:br|hr|p|div|li|[uod]l|d[dt]|t[dhr]|table|h[1-6]|pre|blockquote|section|article)\b",
    re.I,
)
_UNPARSED = re.compile(
    r"<!--.*?(?:-->|\Z)|<!\[CDATA\[(.*?)(?:\]\]>|\Z)|(<script\b.*?(?:</script|\Z))", re.S | re.I
)
_CODE = re.compile(r"<(script|style)\b.*?(?:</\1>|\Z)", re.S | re.I)
_BARRIER = re.compile(r"[<>\n]")
_LINE_END = re.compile(r"\r\n?")


def is_markup(text: str) -> bool:
    """Whether *text* is HTML or XML: it has a closing tag or a line break tag, and is not JSON."""
    opens_as_json = re.match(r'[\s\ufeff\[]*\{\s*"', text)
    return not opens_as_json and bool(re.search(r"</\w[\w:.-]*>|<(?:br|p|li) ?/?>", text, re.I))


class SourceText:
    """A normalised text. It has a line end on either side, so that its edges can be anchors."""

    def __init__(self, source: str, markup: bool) -> None:
        source = source.lstrip("\ufeff")
        if markup:
            source = " ".join(_UNPARSED.sub(_parsed, source).split())
        else:
            source = _LINE_END.sub("\n", source).replace("\xa0", " ").strip("\n")
        self.text = f"\n{source}\n"
        self.markup = markup
        self._found: dict[Anchor, list[Span]] = {}

    def find(self, anchor: Anchor) -> list[Span]:
        """Every occurrence of *anchor*, in order."""
        if anchor not in self._found:
            self._found[anchor] = list(_occurrences(self.text, anchor))
        return self._found[anchor]

    def after(self, anchor: Anchor) -> list[int]:
        """Where a value would begin after each occurrence of *anchor*: past any padding."""
        starts = [-1]
        for _, end in self.find(anchor):
            if end > starts[-1]:
                while self.text.startswith(" ", end):
                    end += 1
                starts.append(end)
        return [start for start in starts[1:] if start < len(self.text)]

    def shown(self, start: int, end: int, spelling: Spelling) -> str:
        """The stretch as a reader sees it."""
        source = self.text[start:end]
        if spelling == "markup":
            source = TAG.sub(lambda tag: " " if BLOCK.match(tag[0]) else "", _CODE.sub("", source))
            return " ".join(html.unescape(source).split())
        if spelling == "json":
            source = ESCAPE.sub(lambda escape: unescape(escape[0]), source)
        return source.strip()

    def is_inline(self, start: int, end: int) -> bool:
        """Whether the stretch stays within one line or block."""
        source = self.text[start:end].strip()
        return not (BLOCK.search(source) if self.markup else "\n" in source)


def unescape(escape: str) -> str:
    """What a match of `ESCAPE` stands for. Half a surrogate pair becomes a question mark."""
    decoded: str = json.loads('"' + escape.replace("\\x", "\\u00").replace("\\'", "'") + '"')
    return decoded.encode(errors="replace").decode()


def _parsed(match: re.Match[str]) -> str:
    """Nothing for a comment, escaped text for CDATA, and a script as it is."""
    return match[2] or html.escape(match[1] or "", quote=False)


def _occurrences(text: str, anchor: Anchor) -> Iterator[Span]:
    """Each piece has a cursor that only moves forwards, so the text is read once for each."""
    first, *rest = anchor
    cursors = [-1] * len(rest)
    barriers = [-1] * len(rest)
    start = -1
    while (start := text.find(first, start + 1)) >= 0:
        end = start + len(first)
        for k, piece in enumerate(rest):
            if cursors[k] < end:
                cursors[k] = text.find(piece, end)
                if cursors[k] < 0:
                    return
            if barriers[k] < end:
                barriers[k] = found.start() if (found := _BARRIER.search(text, end)) else len(text)
            if cursors[k] > barriers[k] or _splits_word(text, end):
                break
            end = cursors[k] + len(piece)
        else:
            if not _splits_word(text, start) and not _splits_word(text, end):
                yield start, end


def _splits_word(text: str, at: int) -> bool:
    pair = text[at - 1 : at + 1]
    return len(pair) == 2 and pair.isalpha() and pair.isascii()
