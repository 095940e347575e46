"""A copy of a crawled page that keeps its look, has its values marked, and can do nothing.

The copy has no script, handler, frame, form or address to follow. The addresses of links, pictures
and style sheets move to attributes of our own, for the report to use if the user asks. Styles stay
as they are: the frame's security policy keeps them from fetching anything.

Reports are passed on, so the copy also lacks tokens and the box of a logged-in account.
"""

from __future__ import annotations

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from html import escape
from itertools import islice, pairwise, takewhile

from lxml.etree import _Element

from scrapy_prefixwrap.follow.actions import is_logout
from scrapy_prefixwrap.page.text import text_of
from scrapy_prefixwrap.report.page_text import PageText, Place, Run
from scrapy_prefixwrap.text import without_tokens
from scrapy_prefixwrap.wrapper.values import IMAGES

_OWN = "data-pw"
"""The prefix of our attributes. Alone, it lists the numbers of the marks on an element."""
_REMOVED = frozenset("noscript script template title".split())
"""Elements that go with their content."""
_UNWRAPPED = frozenset("base embed meta param source track".split())
"""Empty elements that go. lxml gives some of them the content that follows."""
_RENAMED = {
    **dict.fromkeys("applet audio canvas frame iframe object video".split(), "pw-box"),
    **dict.fromkeys("form frameset noembed noframes".split(), "div"),
    **dict.fromkeys("plaintext textarea xmp".split(), "pre"),
}
_VOID = frozenset("area br col hr img input link wbr".split())
_NAME = re.compile(r"[a-z_][\w.:-]*", re.ASCII)
_UNWANTED = re.compile(
    rf"on.*|{_OWN}.*|.*(href|src|srcset|action)|autofocus|background|command.*|contenteditable"
    r"|disabled|inert|name|ping|popovertarget|poster|rel|tabindex|value|content|nonce"
)
"""Attributes that run, fetch, take the focus or clicks, shadow the DOM's, or hold a form's data."""
_STYLE_HOOK = re.compile(r"[a-z-]{0,15}")
"""The values of unknown attributes that style sheets may select by. Others may be secrets."""
MAX_ACCOUNT_BOX = 200
"""Characters in the menu that has the account's name and the link to log out."""


def preview(text: PageText, places: Sequence[Place], numbers: Mapping[_Element, int]) -> str:
    """Return the page's markup. A mark is known by the index of its place in *places*.

    The elements carry their *numbers*, by which a pick says what was clicked.
    """
    on_element: dict[_Element, list[int]] = defaultdict(list)
    in_run: dict[int, list[tuple[int, int, int]]] = defaultdict(list)
    for number, place in enumerate(places):
        if not isinstance(place, tuple):
            on_element[place].append(number)
            continue
        first = bisect_right(text.runs, place[0], key=lambda run: run.end)
        last = bisect_right(text.runs, place[1] - 1, key=lambda run: run.start)
        for index in range(first, last):
            in_run[index].append((*place, number))
    pieces, removed_depth, account = [], 0, set(_account_boxes(text))
    for index, run in enumerate(text.runs):
        if run.element.tag in _REMOVED or run.element in account:
            removed_depth += 1 if run.event == "start" else -1
        if not removed_depth:
            if run.element not in account:
                pieces.append(_tag(run, on_element[run.element], numbers.get(run.element)))
            pieces += _text(run, in_run.get(index, []))
    return "".join(pieces)


def _account_boxes(text: PageText) -> Iterator[_Element]:
    """Yield the small box around each link that logs out, or else the link and what precedes it."""

    def is_small(element: _Element) -> bool:
        start, end = text.extents[element][0], text.extents[element][-1]
        return end - start <= MAX_ACCOUNT_BOX and next(element.iter("h1", "main"), None) is None

    for link in text.runs[0].element.iter("a", "button"):
        if is_logout(link.get("href", ""), text_of(link)):
            boxes = [link, *takewhile(is_small, link.iterancestors())]
            yield boxes[-1]
            if text_of(boxes[-1]) == text_of(link):
                yield from filter(is_small, islice(boxes[-1].itersiblings("*", preceding=True), 1))


def _tag(run: Run, marks: list[int], number: int | None) -> str:
    own = run.element.tag
    if run.event == "comment" or own in _REMOVED or own in _UNWRAPPED:
        return ""
    name = _RENAMED.get(own, own) if _NAME.fullmatch(own) else "span"
    if run.event == "end":
        return "" if name in _VOID else f"</{name}>"
    attributes = dict(_attributes(run.element))
    if number is not None:
        attributes[f"{_OWN}-n"] = str(number)
    if marks:
        attributes[_OWN] = " ".join(map(str, marks))
    return f"<{name}" + "".join(f' {k}="{escape(v)}"' for k, v in attributes.items()) + ">"


def _attributes(element: _Element) -> Iterator[tuple[str, str]]:
    given = {str(name): without_tokens(str(value)) for name, value in element.items()}
    for name, value in given.items():
        is_icon = element.tag == "use" and name.endswith("href") and value.startswith("#")
        is_data = name.startswith(
            ("data-", "hx-", "x-", "v-", "ng-")
        ) and not _STYLE_HOOK.fullmatch(value)
        if is_icon or (_NAME.fullmatch(name) and not (_UNWANTED.fullmatch(name) or is_data)):
            yield name, value
    if element.tag in ("button", "input", "select", "summary"):
        yield "tabindex", "-1"
    if given.get("type") in ("submit", "button"):
        yield "value", given.get("value", "")
    if element.tag == "img":
        yield f"{_OWN}-src", next(filter(None, map(given.get, IMAGES)), "").strip()
    elif element.tag == "a" and "href" in given:
        yield f"{_OWN}-href", given["href"].strip()
    elif element.tag == "link" and "stylesheet" in given.get("rel", "").lower().split():
        yield f"{_OWN}-sheet", given.get("href", "").strip()


def _text(run: Run, marks: list[tuple[int, int, int]]) -> Iterator[str]:
    if run.event == "start" and run.element.tag == "style":
        # Entities mean nothing in a style, and within <svg> a browser would take this for a tag.
        yield re.sub(r"<(?=[a-zA-Z/!?])", r"\\3c ", run.text)
    elif not marks or run.start == run.end:
        yield escape(run.text, quote=False)
    else:
        offsets = [k for k, letter in enumerate(run.text) if not letter.isspace()]
        stretches = [
            (offsets[max(start - run.start, 0)], offsets[min(end, run.end) - run.start - 1] + 1, n)
            for start, end, n in marks
        ]
        edges = {0, len(run.text), *(edge for each in stretches for edge in each[:2])}
        for start, end in pairwise(sorted(edges)):
            piece = escape(run.text[start:end], quote=False)
            numbers = " ".join(str(n) for low, high, n in stretches if low <= start < high)
            yield f'<pw-value {_OWN}="{numbers}">{piece}</pw-value>' if numbers else piece
