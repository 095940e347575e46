"""A wrapper in plain text."""

from __future__ import annotations

import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime, timezone
from typing import Any

from scrapy_prefixwrap import islands
from scrapy_prefixwrap.ufre.grammar import pruned
from scrapy_prefixwrap.ufre.notation import notation
from scrapy_prefixwrap.wrapper import Match, Wrapper
from scrapy_prefixwrap.wrapper.fields import Entry, Field, Records, entries_in, nodes_of, parts_in

SHOWN = 30
"""Characters of a sample value."""


def describe(wrapper: Wrapper, furniture: bool = False) -> str:
    fields = [*_lines(wrapper.shown(furniture), ""), *_methods(wrapper)]
    return "\n".join(
        [f"template {wrapper.template}", "", expression(wrapper, furniture), "", *fields]
    )


def count_fields(wrapper: Wrapper) -> int:
    """Those that hold values, at any depth."""
    return sum(isinstance(entry, Field) for _, entry in entries_in(wrapper.shown()))


def expression(wrapper: Wrapper, furniture: bool = False) -> str:
    """The grammar in the paper's notation, earlier ones that fields still use, and islands."""
    fields = wrapper.shown(furniture)
    data: dict[int, str] = defaultdict(str)
    for entry in parts_in(fields):
        for node in entry.nodes if isinstance(entry, Records) and entry.islands else ():
            data[node] += f"Δ{entry.name} "
        for source in entry.sources if isinstance(entry, Field) else ():
            data[source.node] += f"{source.attribute}=" * bool(source.attribute) + f"Δ{entry.name} "
    names = {node: text.strip() for node, text in data.items()}
    grammars = (pruned(each, nodes_of(fields)) for each in (wrapper.grammar, *wrapper.earlier))
    parts = [notation(each, names) for each in grammars if each.content]
    readers = [
        f"{name} = {islands.notation(reader.wrapper)}"
        for name, entry in entries_in(fields)
        for reader in (
            [entry.islands] if isinstance(entry, Records) else [s.islands for s in entry.sources]
        )
        if reader
    ]
    return "\n\n".join(filter(None, [*parts, "\n".join(readers)]))


def _lines(entries: tuple[Entry, ...], indent: str) -> Iterator[str]:
    for entry in entries:
        listed = isinstance(entry, Records) or entry.many
        notes = ["(lost)"] * entry.is_lost + ["(left out)"] * entry.furniture
        if isinstance(entry, Field):
            notes.append(quoted(entry.samples))
        yield f"{indent + entry.name + '[]' * listed:<24} {' '.join(notes)}".rstrip()
        if isinstance(entry, Records):
            yield from _lines(entry.fields, indent + "  ")


def quoted(samples: Iterable[str]) -> str:
    return ", ".join(repr(s if len(s) <= SHOWN else s[: SHOWN - 1] + "…") for s in samples)


def _methods(wrapper: Wrapper) -> Iterator[str]:
    """Which kind of wrapper each taught field uses, and what teaching left in doubt."""
    if wrapper.taught:
        yield ""
        yield from _method_lines(wrapper.fields, "")
    yield from (f"warning: {note}" for note in wrapper.notes)


def _method_lines(entries: tuple[Entry, ...], path: str) -> Iterator[str]:
    for entry in entries:
        yield f"{path + entry.name:<24} {_method(entry)}"
        if isinstance(entry, Records) and not entry.islands:
            yield from _method_lines(entry.fields, f"{path}{entry.name}.")


def _method(entry: Entry) -> str:
    if entry.absent or entry.is_lost:
        return "not read"
    if isinstance(entry, Records):
        return "islands" if entry.islands else "UFRE" + ", by column" * entry.across
    if any(source.islands for source in entry.sources):
        return "islands"
    return "UFRE" + ", part of a text" * any(s.cut or s.separators for s in entry.sources)


def table(rows: Sequence[Sequence[object]]) -> str:
    """The first row is the header. Columns of whole numbers and percentages are set right.

    >>> print(table([["template", "pages", "coverage"], ["book", 120, 0.985]]))
    template  pages  coverage
    book        120       98%
    """
    cells = [[f"{c:.0%}" if isinstance(c, float) else str(c) for c in row] for row in rows]
    widths = [max(map(_width, column)) for column in zip(*cells, strict=True)]
    right = [any(isinstance(c, int | float) for c in column) for column in zip(*rows, strict=True)]
    lines = []
    for row in cells:
        pads = [" " * (width - _width(cell)) for cell, width in zip(row, widths, strict=True)]
        padded = (p + c if r else c + p for c, p, r in zip(row, pads, right, strict=True))
        lines.append("  ".join(padded).rstrip())
    return "\n".join(lines)


def _width(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(letter) in "WF" else 1 for letter in text)


def when(time: float) -> str:
    return datetime.fromtimestamp(time, timezone.utc).strftime("%Y-%m-%d %H:%M UTC")


def reasons(match: Match, item: Mapping[str, Any]) -> list[str]:
    """Where a page parts from the wrapper that made *item* of it."""
    lines = *match.causes, *item.get("_warnings", ()), *match.binding.differences()
    return list(dict.fromkeys(lines))
