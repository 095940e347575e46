"""Rename or drop a wrapper's fields, or apply what was clicked in a report."""

from __future__ import annotations

import argparse
import os
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, closing, nullcontext
from dataclasses import replace
from pathlib import Path

from scrapy_prefixwrap.bind.wanted import values_at
from scrapy_prefixwrap.cli import files
from scrapy_prefixwrap.editing import Edits, names_in, read_edits
from scrapy_prefixwrap.editing.picks import Pick, with_picks
from scrapy_prefixwrap.editing.saved import Saved
from scrapy_prefixwrap.errors import EditError
from scrapy_prefixwrap.page import Page
from scrapy_prefixwrap.report.text import quoted
from scrapy_prefixwrap.store import Store, StoredPage, curation
from scrapy_prefixwrap.store.saved_pages import WARC, SavedPage
from scrapy_prefixwrap.table.kept import KeptPages, kept_path
from scrapy_prefixwrap.templates.drift import history_of
from scrapy_prefixwrap.text import checksum_of, without_tokens
from scrapy_prefixwrap.wrapper import Wrapper
from scrapy_prefixwrap.wrapper.fields import samples_of

UNCHANGED = "nothing to change: the fields are as the edits say"

_Picks = Mapping[str, Sequence[Pick]]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    files.add_wrapper(parser)
    add_edits(parser)
    parser.add_argument(
        "-o", "--output", type=Path, metavar="NEW.json", help="default: the same file"
    )


def add_edits(parser: argparse.ArgumentParser) -> None:
    for flag, kind, metavar, text in (
        ("--rename", files.pair, "FIELD=NAME", "a field of records is written LIST.FIELD"),
        ("--drop", str, "FIELD", "leave it out of items"),
        ("--keep", str, "FIELD", "put a dropped field, or furniture, into items"),
    ):
        parser.add_argument(
            flag, action="append", default=[], type=kind, metavar=metavar, help=text
        )
    parser.add_argument(
        "--from", dest="saved", type=Path, metavar="EDITS.json", help="edits saved in a report"
    )


def run(options: argparse.Namespace) -> int:
    wrapper = Wrapper.load(options.wrapper)
    saved = _saved(options, wrapper.template)[wrapper.template]
    edits = saved.edits(wrapper) | _typed(options)
    edits.check(names_in(wrapper))
    names = [*saved.pages, *_pages_of(saved.picks)] if saved.picks else []
    pages = {name: files.read_page(_saved_page(name, options.wrapper)) for name in names}
    edited = edits.apply(wrapper)
    taught = with_picks(edited, saved.picks, pages)
    if options.output or taught != wrapper:
        taught.save(options.output or options.wrapper)
    lines = [str(edits), *_outcome(edited, taught, saved.picks, pages)]
    lines += _unplaced(wrapper, taught)
    print(*filter(None, lines) if taught != wrapper else [UNCHANGED], sep="\n", file=sys.stderr)
    return 0


def edit(store: Store, options: argparse.Namespace) -> None:
    """Rename or drop fields for good, or apply what was clicked in a report."""
    changes = []
    for template, saved in _saved(options, options.template).items():
        curation.require(store, template)
        layouts = [Wrapper.loads(each.wrapper) for each in store.in_use(template)]
        edits = saved.edits(*layouts) | _typed(options)
        pages = _picked_pages(store, template, saved.picks, options.location)
        entries, lines = _taught(curation.edited(store, template, edits), saved.picks, pages)
        note = ", ".join(filter(None, [str(edits), *(f"picked {n}" for n in saved.picks if lines)]))
        is_new = [entry.wrapper for entry in entries] != layouts
        for layout, entry in zip(layouts, entries, strict=True):
            lines += _unplaced(layout, entry.wrapper)
        changes.append((template, entries if is_new else [], note, lines))
    for template, entries, note, lines in changes:  # only once all are known to be sound
        if entries:
            number = curation.put(store, entries, "edited", note, pin=False)
            print(f"{template} is at version {number}: {note}", *lines, sep="\n")
        else:
            print(f"{template}: {UNCHANGED}")


def page_key(page: SavedPage, wrapper: Path) -> str:
    """What a file of edits calls a page: its path from the wrapper's folder."""
    return str(replace(page, path=Path(os.path.relpath(page.path, wrapper.resolve().parent))))


def url_key(url: str) -> str:
    """What a file of edits calls a page of a store. Reports are shared, so it has no token."""
    return url if without_tokens(url) == url else checksum_of(url)


def pages_beside(location: str) -> AbstractContextManager[KeptPages | None]:
    """Open the pages that ``prefixwrap crawl`` has kept beside a store's file, if there are any."""
    is_kept = "://" not in location and kept_path(location, location).exists()
    return closing(KeptPages(kept_path(location, location))) if is_kept else nullcontext()


def _saved_page(key: str, wrapper: Path) -> SavedPage:
    path, _, offset = key.rpartition("#")
    if path.lower().endswith(WARC) and offset.isdecimal():
        return SavedPage(wrapper.resolve().parent / path, int(offset))
    return SavedPage(wrapper.resolve().parent / key)


def _typed(options: argparse.Namespace) -> Edits:
    return Edits(dict(options.rename), tuple(options.drop), tuple(options.keep))


def _saved(options: argparse.Namespace, template: str | None) -> dict[str, Saved]:
    """The edits in the file: those for *template*, or all if it is None."""
    try:
        saved = read_edits(options.saved.read_bytes()) if options.saved else {}
    except EditError as error:
        raise EditError(f"{options.saved}: {error}") from None
    has_flags = _typed(options) != Edits()
    if template is None:
        if has_flags or not saved:
            raise EditError("name a template and its edits, or give --from")
        return saved
    if options.saved and template not in saved:
        raise EditError(f"{options.saved} has no edits for the template {template!r}")
    if not (options.saved or has_flags):
        raise EditError("give --rename, --drop, --keep or --from")
    return {template: saved.get(template, Saved())}


def _pages_of(picks: _Picks) -> list[str]:
    return list({pick.page: None for each in picks.values() for pick in each})


def _taught(
    entries: list[curation.NewVersion], picks: _Picks, picked: Mapping[str, StoredPage]
) -> tuple[list[curation.NewVersion], list[str]]:
    """A template's layouts, each taught the picks on its own pages, and what to say of that."""
    urls = {page.url for page in picked.values()}
    samples = [{url_key(p.url): p for p in each.samples if p.url not in urls} for each in entries]
    for key, page in picked.items():
        fits = [entry.wrapper.match(page.page()).fit for entry in entries]
        samples[fits.index(max(fits))][key] = page
    taught, lines = [], list[str]()
    for entry, sample in zip(entries, samples, strict=True):
        pages = {key: page.page() for key, page in sample.items()}
        own = {name: [pick for pick in picks[name] if pick.page in pages] for name in picks}
        own = {name: each for name, each in own.items() if each}
        wrapper = with_picks(entry.wrapper, own, pages)
        lines += _outcome(entry.wrapper, wrapper, own, pages)
        if wrapper != entry.wrapper:  # A crawl compares its values with those of the sample.
            history = history_of(map(wrapper.extract, pages.values()))
            profile = replace(entry.profile, history=history)
            entry = curation.NewVersion(wrapper, profile, list(sample.values()))
        taught.append(entry)
    return taught, lines


def _picked_pages(
    store: Store, template: str, picks: _Picks, location: str
) -> dict[str, StoredPage]:
    """Return the pages that a report showed: those that a crawl kept, or those of any sample."""
    keys, found = _pages_of(picks), dict[str, StoredPage]()
    with pages_beside(location) as kept:
        for url in kept.keys() if kept and keys else ():
            if url_key(url) in keys and kept and (page := kept.page(url)):
                found[url_key(url)] = page
    for version in reversed(store.history(template)):
        if found.keys() != set(keys):
            found = {
                url_key(p.url): p
                for p in store.samples(template, version.number)
                if url_key(p.url) in keys
            } | found
    for key in (key for key in keys if key not in found):
        raise EditError(f"{key} is not among the store's pages: make a new report")
    return found


def _unplaced(old: Wrapper, new: Wrapper) -> Iterator[str]:
    if len(new.lost) > len(old.lost):
        yield f"warning: a layout has no place for {', '.join(new.lost)}: pick it in a new report"


def _outcome(old: Wrapper, new: Wrapper, picks: _Picks, pages: Mapping[str, Page]) -> Iterator[str]:
    """What the picked fields give on the sample, so that a wrong rule is seen at once."""
    if new == old:
        return
    items = [new.extract(page) for page in pages.values()]
    for name in picks:
        found = [values for item in items if (values := list(values_at(item, name)))]
        samples = quoted(samples_of(str(values[0]) for values in found))
        yield f"{name} has a value on {len(found)} of {len(items)} pages: {samples}"
        empty = (
            key for key, item in zip(pages, items, strict=True) if not [*values_at(item, name)]
        )
        if lost := [key for key in empty if [*values_at(old.extract(pages[key]), name)]]:
            yield (
                f"warning: {name} is now null on {len(lost)} of them, such as {lost[0]}, for they "
                "lack the picked place. If they should have a value, pick it there too"
            )
    yield from (f"warning: {note}" for note in new.notes if note not in old.notes)
