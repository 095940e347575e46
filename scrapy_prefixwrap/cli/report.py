"""Write an HTML report of a wrapper on saved pages, in which fields are chosen by clicking."""

from __future__ import annotations

import argparse
import json
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from scrapy_prefixwrap.cli import edit, files
from scrapy_prefixwrap.cli.progress import progress
from scrapy_prefixwrap.errors import PageError, PrefixwrapError
from scrapy_prefixwrap.report.rendering import render
from scrapy_prefixwrap.report.section import Section
from scrapy_prefixwrap.store import Store, curation, public_name
from scrapy_prefixwrap.templates.asking import gives_items
from scrapy_prefixwrap.wrapper import Wrapper


def add_arguments(parser: argparse.ArgumentParser) -> None:
    files.add_wrapper(parser)
    files.add_pages(parser)
    add_output(parser)


def add_output(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="REPORT.html")


def run(options: argparse.Namespace) -> int:
    section = Section(Wrapper.load(options.wrapper))
    pages = files.page_files(options.pages, options.canonical)
    with progress(len(pages)) as bar:
        for saved in pages:
            try:
                section.see(saved.read(), edit.page_key(saved, options.wrapper))
            except PageError as error:
                section.miss(str(saved), error)
            bar.update()
    command = ["prefixwrap", "edit", str(options.wrapper), "--from", "edits.json"]
    options.output.write_bytes(render([section], shlex.join(command)))
    return 0


def run_on_store(store: Store, templates: list[str], options: argparse.Namespace) -> None:
    sections = []
    for template in _wanted_first(store, templates):
        history, pinned = store.history(template), template in store.pins()
        for version in curation.in_use(store, template):
            sections.append(
                Section(Wrapper.loads(version.wrapper), history, version.number, pinned)
            )
            for page in curation.sample_of(store, version):
                sections[-1].see(page, page.url or "")
    named = ["--store", public_name(options.store)] if options.store else []
    command = shlex.join(["prefixwrap", "store", "edit", *named, "--from", "edits.json"])
    feed = _feed(options.items) if options.items else ()
    options.output.write_bytes(render(sections, command, feed))


def _wanted_first(store: Store, templates: list[str]) -> list[str]:
    """Put the templates that give items first, and then those that lack the fewest asked fields."""
    wrappers = {name: Wrapper.loads(curation.in_use(store, name)[0].wrapper) for name in templates}

    def rank(name: str) -> tuple[bool, int]:
        wrapper = wrappers[name]
        doubts = len(wrapper.notes) if wrapper.asked else 0
        return not gives_items(wrapper, wrappers.values()), doubts

    return sorted(templates, key=rank)


def _feed(path: Path) -> Iterator[dict[str, Any]]:
    with path.open("rb") as lines:
        for number, line in enumerate(lines, 1):
            try:
                item = json.loads(line) if line.strip() else {}
            except ValueError:
                item = None
            if not isinstance(item, dict):
                raise PrefixwrapError(f"{path}, line {number}: not an item in JSON Lines")
            yield item
