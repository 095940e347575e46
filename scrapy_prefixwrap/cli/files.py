"""What several commands take: a wrapper's file, saved pages and a style."""

from __future__ import annotations

import argparse
from collections.abc import Iterable
from pathlib import Path
from stat import S_ISDIR

from scrapy_prefixwrap.errors import PageError
from scrapy_prefixwrap.page import Page
from scrapy_prefixwrap.page.document import check_size

SUFFIXES = (".html", ".htm", ".xhtml")


def add_wrapper(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("wrapper", type=Path, metavar="WRAPPER.json")


def add_pages(parser: argparse.ArgumentParser, nargs: str = "+") -> None:
    parser.add_argument(
        "pages", nargs=nargs, type=Path, metavar="PAGE", help="a saved page, or a folder of them"
    )


def add_furniture(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--furniture", action="store_true", help="also menus, tokens and dropped fields"
    )


def add_style(parser: argparse.ArgumentParser) -> None:
    add_furniture(parser)
    parser.add_argument("--typed", action="store_true", help="read numbers, prices and dates")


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


def page_files(paths: Iterable[Path]) -> list[Path]:
    """The files as given, and each folder's pages by name. A missing one fails at once."""
    files = []
    for path in paths:
        if not S_ISDIR(path.stat().st_mode):
            files.append(path)
        elif found := sorted(filter(_is_page, path.rglob("*"))):
            files += found
        else:
            raise PageError(f"{path}: no {', '.join(SUFFIXES)} files in this folder")
    return files


def _is_page(path: Path) -> bool:
    return path.suffix.lower() in SUFFIXES and path.is_file()


def read_page(path: Path) -> Page:
    return Page(path.read_bytes(), name=str(path))


def read_sample(paths: Iterable[Path]) -> list[Page]:
    """Pages that are all needed, so that one past a limit is an error that names it."""
    pages = []
    for path in page_files(paths):
        pages.append(read_page(path))
        try:
            check_size(pages[-1].text)
        except PageError as error:
            raise PageError(f"{path}: {error}") from None
    return pages
