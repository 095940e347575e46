"""Print a wrapper's expression, and its fields with sample values."""

from __future__ import annotations

import argparse
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from scrapy_prefixwrap.schema.model import Entry, Field, Records, entries_in, nodes_of
from scrapy_prefixwrap.ufre.grammar import pruned
from scrapy_prefixwrap.ufre.notation import notation
from scrapy_prefixwrap.wrapper import Wrapper

SHOWN = 30
"""Characters of a sample value."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("wrapper", type=Path, metavar="WRAPPER.json")
    parser.add_argument("--furniture", action="store_true", help="also menus, tokens and the like")


def run(options: argparse.Namespace) -> int:
    print(describe(Wrapper.load(options.wrapper), options.furniture))
    return 0


def describe(wrapper: Wrapper, furniture: bool = False) -> str:
    fields = wrapper.shown(furniture)
    data: dict[int, str] = defaultdict(str)
    for _, entry in entries_in(fields):
        for source in entry.sources if isinstance(entry, Field) else ():
            data[source.node] += f"{source.attribute}=" * bool(source.attribute) + f"Δ{entry.name} "
    expression = notation(
        pruned(wrapper.grammar, nodes_of(fields)), {node: s.strip() for node, s in data.items()}
    )
    return "\n".join([f"template {wrapper.template}", "", expression, "", *_lines(fields, "")])


def _lines(entries: tuple[Entry, ...], indent: str) -> Iterator[str]:
    for entry in entries:
        if isinstance(entry, Records):
            yield f"{indent}{entry.name}[]"
            yield from _lines(entry.fields, indent + "  ")
        else:
            name = indent + entry.name + "[]" * entry.many
            samples = (s if len(s) <= SHOWN else s[: SHOWN - 1] + "…" for s in entry.samples)
            yield f"{name:<24} {', '.join(map(repr, samples))}"
