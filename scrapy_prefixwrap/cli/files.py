"""Saved pages, named on the command line."""

from __future__ import annotations

import argparse
from collections.abc import Iterable
from pathlib import Path

from scrapy_prefixwrap.errors import PageError
from scrapy_prefixwrap.page import Page

SUFFIXES = (".html", ".htm", ".xhtml")


def add_pages(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "pages", nargs="+", type=Path, metavar="PAGE", help="a saved page, or a folder of them"
    )


def page_files(paths: Iterable[Path]) -> list[Path]:
    """The files as given, and each folder's pages by name. A missing one fails at once."""
    files = []
    for path in paths:
        if not path.is_dir():
            path.stat()
            files.append(path)
        elif found := sorted(p for p in path.rglob("*") if p.suffix.lower() in SUFFIXES):
            files += found
        else:
            raise PageError(f"{path}: no {', '.join(SUFFIXES)} files in this folder")
    return files


def read_page(path: Path) -> Page:
    return Page(path.read_bytes(), name=str(path))
