"""Look into a crawl's store, and change what it has learned."""

from __future__ import annotations

import argparse
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from scrapy_prefixwrap.cli import edit, explain, files, report
from scrapy_prefixwrap.errors import PrefixwrapError, StoreError
from scrapy_prefixwrap.report import comparison
from scrapy_prefixwrap.report.text import count_fields, describe, table, when
from scrapy_prefixwrap.store import Store, curation, open_store
from scrapy_prefixwrap.templates.layout import Profile
from scrapy_prefixwrap.wrapper import Wrapper

_Options = argparse.Namespace
_Action = Callable[[Store, _Options], None]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(required=True, metavar="ACTION")

    def add(action: _Action, template: str | None = "") -> argparse.ArgumentParser:
        name, text = action.__name__.strip("_"), action.__doc__
        command = actions.add_parser(name, help=text, description=text)
        command.set_defaults(action=action, template=None)
        command.add_argument(
            "--store", metavar="PATH|URL", help="default: the project's, or the one in .scrapy"
        )
        if template is not None:
            command.add_argument("template", metavar="TEMPLATE", nargs=template or None)
        return command

    version: dict[str, Any] = {"type": files.positive, "metavar": "VERSION"}
    add(_list, None)
    command = add(_show)
    command.add_argument("version", nargs="?", **version)
    files.add_flags(command, "furniture")
    files.add_pages(add(_explain), "*")
    command = add(report.report, "?")
    report.add_output(command)
    command.add_argument(
        "--items", type=Path, metavar="ITEMS.jsonl", help="a project's feed, for the pages not read"
    )
    edit.add_edits(add(edit.edit, "?"))
    add(_history)
    command = add(_diff)
    command.add_argument("old", **version)
    command.add_argument("new", nargs="?", **version)
    add(_rollback).add_argument("version", **version)
    add(_pin).add_argument("version", nargs="?", **version)
    add(_unpin)
    add(_export, "?").add_argument("-o", "--output", type=Path, required=True, metavar="FOLDER")
    command = add(_import, None)
    command.add_argument(
        "wrappers", nargs="+", type=Path, metavar="WRAPPER.json", help="or a folder of them"
    )
    command.add_argument(
        "--pages", nargs="+", default=[], type=Path, metavar="PAGE", help="if it has no profile"
    )
    files.add_flags(command, "canonical")


def run(options: _Options) -> int:
    location = options.location = options.store or _usual_location()
    if "://" not in location and options.action is not _import:
        Path(location).expanduser().stat()  # A mistyped path must not become an empty store.
    with open_store(location) as store:
        if options.template is not None:
            curation.require(store, options.template)
        options.action(store, options)
    return 0


def _usual_location() -> str:
    from scrapy.utils.project import get_project_settings

    from scrapy_prefixwrap.crawl.config import Config

    config = Config.from_settings(get_project_settings())
    if config.store:
        return config.store
    found = sorted(map(str, Path(config.store_of("any")).parent.glob("*.db")))
    if len(found) != 1:
        raise StoreError(f"name a store with --store: found {', '.join(found) or 'none here'}")
    return found[0]


def _current(store: Store, template: str) -> Wrapper:
    return Wrapper.loads(store.in_use(template)[0].wrapper)


def _list(store: Store, options: _Options) -> None:
    """List the templates."""
    rows: list[tuple[object, ...]] = [("template", "version", "layouts", "fields", "state", "urls")]
    for template in store.templates():
        versions = store.in_use(template)
        wrapper, profile = _current(store, template), Profile.loads(versions[0].profile)
        state = [versions[0].cause] + (["pinned"] if template in store.pins() else [])
        state += [f"{len(wrapper.lost)} lost"] if wrapper.lost else []
        counts = versions[0].number, len(versions), count_fields(wrapper)
        rows.append((template, *counts, ", ".join(state), " ".join(profile.patterns[:2])))
    print(table(rows))


def _show(store: Store, options: _Options) -> None:
    """Print a template's expression and fields."""
    versions = store.in_use(options.template)
    if options.version:
        versions = [store.version(options.template, options.version)]
    for number, version in enumerate(versions):
        print("\n" * bool(number) + f"version {version.number} of", end=" ")
        print(describe(Wrapper.loads(version.wrapper), options.furniture))


def _explain(store: Store, options: _Options) -> None:
    """Say why pages fit a template or not. Without pages, say what its sample lacks."""
    paths = files.given_pages(options)
    for number, version in enumerate(store.in_use(options.template)):
        print("\n" * bool(number) + f"version {version.number}")
        pages = map(files.read_page, paths) if paths else curation.sample_of(store, version)
        explain.explain(Wrapper.loads(version.wrapper), pages)


def _history(store: Store, options: _Options) -> None:
    """List a template's versions, each with its cause."""
    used = {version.number for version in store.in_use(options.template)}
    mark = "pinned" if options.template in store.pins() else "in use"
    rows = [
        (each.number, mark * (each.number in used), when(each.time), each.cause, each.note)
        for each in store.history(options.template)
    ]
    print(table([("version", "state", "time", "cause", "what changed"), *rows]))


def _diff(store: Store, options: _Options) -> None:
    """Compare two versions, or one with the version in use."""
    numbers = options.old, options.new or store.in_use(options.template)[0].number
    versions = [store.version(options.template, number) for number in numbers]
    old, new = (Wrapper.loads(version.wrapper) for version in versions)
    pages = {page.text: page for each in versions for page in curation.sample_of(store, each)}
    print(*list(comparison.field_changes(old, new)) or ["the same fields"], sep="\n")
    print(*comparison.value_changes(old, new, list(pages.values())), sep="\n")
    print("", *comparison.grammar_changes(old, new) or ["the same expression"], sep="\n")


@contextmanager
def _telling(store: Store, template: str) -> Iterator[None]:
    """Say which version is in use afterwards, and what that does to the keys of items."""
    before = _current(store, template) if template in store.templates() else None
    yield
    state = "pinned to" if template in store.pins() else "at"
    print(f"{template} is {state} version {store.in_use(template)[0].number}")
    for line in comparison.field_changes(before, _current(store, template)) if before else ():
        print(f"  {line}")


def _rollback(store: Store, options: _Options) -> None:
    """Go back to an earlier version. Learning goes on from there."""
    with _telling(store, options.template):
        curation.roll_back(store, options.template, options.version)


def _pin(store: Store, options: _Options) -> None:
    """Use one version, by default the present one, and learn no other."""
    with _telling(store, options.template):
        present = store.in_use(options.template)[0]
        store.pin(options.template, options.version or present.number)


def _unpin(store: Store, options: _Options) -> None:
    """Use the newest version, and let the template learn again."""
    with _telling(store, options.template):
        store.pin(options.template, None)


def _export(store: Store, options: _Options) -> None:
    """Write the wrappers in use to a folder, to keep in git."""
    for template in curation.chosen(store, options.template):
        print(*curation.export_to(options.output, store, template), sep="\n")


def _import(store: Store, options: _Options) -> None:
    """Add wrappers to the store, pinned. The store is made if there is none."""
    paths = [p for each in options.wrappers for p in _wrapper_files(each)]
    pages = files.read_sample(options)
    for template, entries in curation.read_entries(paths, pages).items():
        present = store.in_use(template) if template in store.templates() else []
        with _telling(store, template):
            if [Wrapper.loads(v.wrapper) for v in present] == [each.wrapper for each in entries]:
                store.pin(template, present[0].number)
            else:
                curation.put(store, entries, "imported", "", pin=True)


def _wrapper_files(path: Path) -> list[Path]:
    if found := list(path.glob("*.json")) if path.is_dir() else [path]:
        return found
    raise PrefixwrapError(f"{path}: no .json files in this folder")
