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
from scrapy_prefixwrap.report.misfits import Misfits, Reason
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
    wrapper = Wrapper.load(options.wrapper)
    section = Section(wrapper, wrapper.template)
    pages = files.page_files(options.pages, options.canonical)
    with progress(len(pages)) as bar:
        for saved in pages:
            try:
                section.see(saved.read(), edit.page_key(saved, options.wrapper))
            except PageError as error:
                section.miss(str(saved), str(error))
            bar.update()
    command = ["prefixwrap", "edit", str(options.wrapper), "--from", "edits.json"]
    options.output.write_bytes(render([section], Misfits(), shlex.join(command)))
    return 0


def run_on_store(store: Store, templates: list[str], options: argparse.Namespace) -> None:
    sections, strays = _sections(store, templates), Misfits()
    for section in sections:
        for page in curation.sample_of(
            store, store.version(section.wrapper.template, section.version)
        ):
            section.see(page, page.url or "")
    first_layouts = {section.wrapper.template: section for section in reversed(sections)}
    for item in _feed(options.items) if options.items else ():
        if "_error" in item and "_template" in item:
            url, error = str(item.get("url")), str(item["_error"])
            if item["_template"] is None:
                strays.add(url, Reason(f"no template: {error}"))
            elif item["_template"] in first_layouts:
                first_layouts[item["_template"]].miss(url, error)
    named = ["--store", public_name(options.store)] if options.store else []
    command = shlex.join(["prefixwrap", "store", "edit", *named, "--from", "edits.json"])
    options.output.write_bytes(render(sections, strays, command))


def _sections(store: Store, templates: list[str]) -> list[Section]:
    """Return a section for each layout. The templates that give rows come first."""
    layouts = {name: curation.in_use(store, name) for name in templates}
    wrappers = {name: Wrapper.loads(versions[0].wrapper) for name, versions in layouts.items()}
    is_asked = any(each.taught or each.asked for each in wrappers.values())
    idle = {
        n for n, each in wrappers.items() if is_asked and not gives_items(each, wrappers.values())
    }
    sections = []
    for name in sorted(templates, key=lambda name: (name in idle, len(wrappers[name].doubts))):
        for number, version in enumerate(layouts[name], 1):
            label = (
                name
                if len(layouts[name]) == 1
                else f"{name}, layout {number} of {len(layouts[name])}"
            )
            label += " (no rows)" if name in idle else ""
            wrapper = Wrapper.loads(version.wrapper)
            sections.append(Section(wrapper, label, version.number, store.history(name)))
    return sections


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
