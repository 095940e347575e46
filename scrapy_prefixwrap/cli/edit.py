"""Rename or drop a wrapper's fields."""

from __future__ import annotations

import argparse
import sys
from pathlib import Path

from scrapy_prefixwrap.cli import files
from scrapy_prefixwrap.editing import Edits, names_in, read_edits
from scrapy_prefixwrap.errors import EditError
from scrapy_prefixwrap.wrapper import Wrapper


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


def edits_of(options: argparse.Namespace, template: str | None) -> dict[str, Edits]:
    """The edits of the file and of the flags: those for *template*, or all if it is None."""
    typed = Edits(dict(options.rename), tuple(options.drop), tuple(options.keep))
    try:
        saved = read_edits(options.saved.read_bytes()) if options.saved else {}
    except EditError as error:
        raise EditError(f"{options.saved}: {error}") from None
    if template is None:
        if typed != Edits() or not saved:
            raise EditError("name a template and its edits, or give --from")
        return saved
    if options.saved and template not in saved:
        raise EditError(f"{options.saved} has no edits for the template {template!r}")
    if (edits := saved.get(template, Edits()) | typed) == Edits():
        raise EditError("give --rename, --drop, --keep or --from")
    return {template: edits}


def run(options: argparse.Namespace) -> int:
    wrapper = Wrapper.load(options.wrapper)
    edits = edits_of(options, wrapper.template)[wrapper.template]
    edits.check(names_in(wrapper))
    edits.apply(wrapper).save(options.output or options.wrapper)
    print(edits, file=sys.stderr)
    return 0
