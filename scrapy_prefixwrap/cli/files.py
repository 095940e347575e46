"""What several commands share: options, saved pages and a count of those."""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import Any

from scrapy_prefixwrap.errors import PageError
from scrapy_prefixwrap.page import Page
from scrapy_prefixwrap.page.document import check_size
from scrapy_prefixwrap.store.saved_pages import SavedPage, find_pages

_FLAGS = {
    "canonical": "take a page's URL from its canonical link",
    "furniture": "also menus, tokens and dropped fields",
    "typed": "read numbers, prices and dates",
    "markdown": "write long texts as Markdown",
    "records": "an item for each record of a listing",
}


def add_flags(parser: argparse.ArgumentParser, *names: str) -> None:
    for name in names:
        parser.add_argument(f"--{name}", action="store_true", help=_FLAGS[name])


def add_wrapper(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("wrapper", type=Path, metavar="WRAPPER.json")


def add_pages(parser: argparse.ArgumentParser, nargs: str = "+") -> None:
    parser.add_argument(
        "pages",
        nargs=nargs,
        type=Path,
        metavar="PAGE",
        help="an HTML, MHTML or WARC file, a folder of them, or Scrapy's HTTP cache",
    )
    add_flags(parser, "canonical")


def add_wanted(parser: argparse.ArgumentParser) -> None:
    """Add the ways to say what is wanted. ``--schema`` is ``options.fields`` too."""
    group = parser.add_mutually_exclusive_group()
    group.add_argument("--fields", metavar="NAMES", help="the fields that you want: title,price")
    text = "the same, as a JSON Schema"
    group.add_argument("--schema", dest="fields", type=Path, metavar="FILE", help=text)
    parser.add_argument("--examples", metavar="FILE", help="JSON Lines: the items that you want")


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from 1 up")
    return int(text)


def pair(text: str) -> tuple[str, str]:
    name, found, value = text.partition("=")
    if not found:
        raise argparse.ArgumentTypeError(f"{text!r} has no =")
    return name.strip(), value.strip()


def given_pages(options: argparse.Namespace) -> list[SavedPage]:
    return find_pages(options.pages, options.canonical)


def read_page(saved: SavedPage, is_sample: bool = False) -> Page:
    """Return a page that is needed, or raise an error that names it. A sample's has size limits."""
    try:
        page = saved.read()
        if is_sample:
            check_size(page.text)
    except PageError as error:
        raise PageError(f"{saved}: {error}") from None
    return page


def read_sample(options: argparse.Namespace) -> list[Page]:
    return [read_page(saved, is_sample=True) for saved in given_pages(options)]


def progress(total: int | None, wanted: bool = True) -> Any:
    """Return a count of pages, which shows on a terminal only."""
    from tqdm import tqdm

    tqdm.monitor_interval = 0  # Its thread would be running when workers are forked.
    return tqdm(total=total, unit=" pages", leave=False, disable=None if wanted else True)
