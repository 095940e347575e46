"""Print a line of JSON for each saved page, in order."""

from __future__ import annotations

import argparse
import json
import sys
from pathlib import Path

from scrapy_prefixwrap.cli.files import add_pages, page_files, read_page
from scrapy_prefixwrap.wrapper import Style, Wrapper


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("wrapper", type=Path, metavar="WRAPPER.json")
    add_pages(parser)
    parser.add_argument("--furniture", action="store_true", help="keep menus, tokens and the like")
    parser.add_argument("--typed", action="store_true", help="read numbers, prices and dates")
    parser.add_argument(
        "--records", action="store_true", help="a line for each record of a listing"
    )


def run(options: argparse.Namespace) -> int:
    wrapper, style = Wrapper.load(options.wrapper), Style(options.furniture, options.typed)
    files = page_files(options.pages)
    misfits = 0
    for path in files:
        item = wrapper.extract(read_page(path), style) | {"_file": str(path)}
        misfits += "_error" in item
        for each in wrapper.records(item) if options.records else [item]:
            print(json.dumps(each, ensure_ascii=False))
    if misfits:
        print(f"{misfits} of {len(files)} pages did not fit: see their _error", file=sys.stderr)
    return 0
