"""What several commands take: a wrapper's file, saved pages and a style."""

from __future__ import annotations

import argparse
from collections.abc import Sequence
from pathlib import Path

from scrapy_prefixwrap.errors import PageError
from scrapy_prefixwrap.page import Page
from scrapy_prefixwrap.page.document import check_size
from scrapy_prefixwrap.store.saved_pages import SavedPage, find_pages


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
    add_canonical(parser)


def add_canonical(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--canonical", action="store_true", help="take a page's URL from its canonical link"
    )


def add_furniture(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--furniture", action="store_true", help="also menus, tokens and dropped fields"
    )


def add_style(parser: argparse.ArgumentParser) -> None:
    add_furniture(parser)
    parser.add_argument("--typed", action="store_true", help="read numbers, prices and dates")


def add_markdown(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--markdown", action="store_true", help="write long texts as Markdown")


def add_records(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--records", action="store_true", help="an item for each record of a listing"
    )


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from 1 up")
    return int(text)


def pair(text: str) -> tuple[str, str]:
    name, found, value = text.partition("=")
    if not found:
        raise argparse.ArgumentTypeError(f"{text!r} has no =")
    return name.strip(), value.strip()


def page_files(paths: Sequence[Path], canonical: bool = False) -> list[SavedPage]:
    return find_pages(paths, canonical)


def read_page(saved: SavedPage) -> Page:
    """Return a page that is needed, so that failing to read it is an error that names it."""
    try:
        return saved.read()
    except PageError as error:
        raise PageError(f"{saved}: {error}") from None


def read_sample(paths: Sequence[Path], canonical: bool = False) -> list[Page]:
    """Return pages that are all needed. One past a limit is an error that names it."""
    pages = []
    for saved in find_pages(paths, canonical):
        try:
            pages.append(saved.read())
            check_size(pages[-1].text)
        except PageError as error:
            raise PageError(f"{saved}: {error}") from None
    return pages
