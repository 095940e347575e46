"""Write an HTML report of a wrapper on saved pages, in which fields are chosen by clicking."""

from __future__ import annotations

import argparse
import json
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from scrapy_prefixwrap.cli import edit, files
from scrapy_prefixwrap.errors import PageError, PrefixwrapError
from scrapy_prefixwrap.page import Page
from scrapy_prefixwrap.report.misfits import Misfits, Reason
from scrapy_prefixwrap.report.rendering import render
from scrapy_prefixwrap.report.section import Section
from scrapy_prefixwrap.store import Store, curation, public_name
from scrapy_prefixwrap.table.kept import KeptPages, KeptTable
from scrapy_prefixwrap.templates.asking import gives_items
from scrapy_prefixwrap.templates.urls import pattern_of
from scrapy_prefixwrap.wrapper import MIN_FIT, Wrapper


def add_arguments(parser: argparse.ArgumentParser) -> None:
    files.add_wrapper(parser)
    files.add_pages(parser)
    add_output(parser)


def add_output(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="REPORT.html")


def run(options: argparse.Namespace) -> int:
    wrapper = Wrapper.load(options.wrapper)
    section = Section(wrapper, wrapper.template)
    pages = files.given_pages(options)
    with files.progress(len(pages)) as bar:
        for saved in pages:
            try:
                section.see(saved.read(), edit.page_key(saved, options.wrapper))
            except PageError as error:
                section.miss(str(saved), str(error))
            bar.update()
    command = ["prefixwrap", "edit", str(options.wrapper), "--from", "edits.json"]
    options.output.write_bytes(render([section], Misfits(), shlex.join(command)))
    return 0


def report(store: Store, options: argparse.Namespace) -> None:
    """Write an HTML report of the templates, on the pages of the last crawl."""
    templates = curation.chosen(store, options.template)
    named = ["--store", public_name(options.store)] if options.store else []
    command = shlex.join(["prefixwrap", "store", "edit", *named, "--from", "edits.json"])
    layouts, strays = {name: _sections(store, name) for name in templates}, Misfits()
    with edit.pages_beside(options.location) as kept:
        if kept and (table := kept.load(KeptTable)):
            with_rows = [name for name in table.templates if name in layouts]
            command += f" && {shlex.join(table.command)}"
            _see_kept_pages(kept, table, layouts, strays)
        else:
            with_rows = _giving_items({name: each[0].wrapper for name, each in layouts.items()})
    for name, sections in layouts.items():
        for section in sections:
            section.label += "" if name in with_rows else " (no rows)"
            section.per_record = section.wrapper.per_record or "--records" in command
            if not (section.fitting or section.misfits.groups):
                for page in curation.sample_of(store, store.version(name, section.version)):
                    section.see(page, edit.url_key(page.url or ""))
    for item in _feed(options.items) if options.items and not (kept and table) else ():
        if "_error" in item and "_template" in item:
            url, error = str(item.get("url")), str(item["_error"])
            if item["_template"] is None:
                strays.add(url, Reason(f"no template: {error}"))
            elif item["_template"] in layouts:
                layouts[item["_template"]][0].miss(url, error)
    ordered = [each for name in dict.fromkeys([*with_rows, *layouts]) for each in layouts[name]]
    options.output.write_bytes(render(ordered, strays, command))


def _sections(store: Store, template: str) -> list[Section]:
    """Return a section for each layout of a template."""
    versions, history, sections = store.in_use(template), store.history(template), []
    for number, version in enumerate(versions, 1):
        label = f"{template}, layout {number} of {len(versions)}" if versions[1:] else template
        sections.append(Section(Wrapper.loads(version.wrapper), label, version.number, history))
    return sections


def _giving_items(wrappers: dict[str, Wrapper]) -> list[str]:
    """Return the templates that give a project's items, those with the fewest doubts first."""
    if not any(each.taught or each.asked for each in wrappers.values()):
        return list(wrappers)
    names = (name for name, each in wrappers.items() if gives_items(each, wrappers.values()))
    return sorted(names, key=lambda name: len(wrappers[name].doubts))


def _see_kept_pages(
    kept: KeptPages, table: KeptTable, layouts: dict[str, list[Section]], strays: Misfits
) -> None:
    """Show each page that became a row to its layout, and the unread pages with like URLs too."""
    templates = {key: name for name, keys in table.templates.items() for key in keys}
    by_pattern = {pattern_of(key): name for key, name in reversed(templates.items())}
    keys = list(dict.fromkeys([*templates, *kept.keys()]))
    with files.progress(len(keys)) as bar:
        for key in keys:
            bar.update()
            template, error = (
                templates.get(key) or by_pattern.get(pattern_of(key)),
                table.unread.get(key),
            )
            if not (error or template in layouts) or not (stored := kept.page(key)):
                continue
            page = stored.page()
            if template is None:
                strays.add(stored.url, Reason(f"no template: {error}"), page)
            elif template in layouts:
                section = max(layouts[template], key=lambda each: _fit(each.wrapper, page))
                # A page that fits and gave no row repeats or continues another page.
                if key in templates or error or _fit(section.wrapper, page) < MIN_FIT:
                    section.see(page, edit.url_key(key), error)


def _fit(wrapper: Wrapper, page: Page) -> float:
    try:
        return wrapper.match(page).fit
    except PageError:
        return 0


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
