"""Crawl a site and write a row for each product, post or the like. It needs no Scrapy project."""

from __future__ import annotations

import argparse
import re
from urllib.parse import urlsplit

from scrapy_prefixwrap.cli import files


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("urls", nargs="+", type=_url, metavar="URL", help="where to start")
    output = parser.add_mutually_exclusive_group(required=True)
    for flag, name, verb in ("-O", "overwrite", "write"), ("-o", "append", "append"):
        text = f"{verb} items to FILE, in the format of its suffix"
        output.add_argument(flag, dest=name, action="append", metavar="FILE", help=text)
    parser.add_argument("--limit", type=files.positive, metavar="N", help="ask for N pages at most")
    for flag, text in (
        ("--follow", "follow only links that match"),
        ("--skip", "follow no link that matches"),
        ("--include", "make items only of pages that match"),
        ("--exclude", "make no items of pages that match, but follow their links"),
    ):
        parser.add_argument(
            flag, action="append", default=[], type=_pattern, metavar="REGEX", help=text
        )
    mode = parser.add_mutually_exclusive_group()
    for group, flag, text in (
        (parser, "--follow-all", "follow every link, and give every page an item"),
        (mode, "--offline", "read the last crawl's pages, and send no request"),
        (mode, "--stream", "keep no pages, and write items as they come"),
        (parser, "--render", "let a browser draw each page"),
        (parser, "--child-files", "in CSV, give each list of records its own file"),
    ):
        group.add_argument(flag, action="store_true", help=text)
    files.add_wanted(parser)
    parser.add_argument("--store", metavar="PATH|URL", help="default: .scrapy/prefixwrap/HOST.db")
    files.add_flags(parser, "furniture", "typed", "markdown", "records")
    parser.add_argument(
        "-s",
        "--set",
        dest="settings",
        action="append",
        default=[],
        type=files.pair,
        metavar="NAME=VALUE",
        help="any Scrapy or PREFIXWRAP_ setting",
    )


def run(options: argparse.Namespace) -> int:
    from scrapy_prefixwrap.cli.site import crawl_site

    return crawl_site(options)


def _url(text: str) -> str:
    parts = urlsplit(text.strip())
    try:
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return parts.geturl()
    except ValueError:  # from the port
        pass
    shown = text.rpartition("@")[2]  # What comes before may be a password.
    raise argparse.ArgumentTypeError(f"{shown!r} is not a URL that starts with http:// or https://")


def _pattern(text: str) -> re.Pattern[str]:
    try:
        return re.compile(text)
    except re.error as error:
        raise argparse.ArgumentTypeError(f"{text!r} is no regular expression: {error}") from None
