"""Print a wrapper as a Scrapy callback with plain selectors, or as a JSON Schema."""

from __future__ import annotations

import argparse
import json
import sys
from pathlib import Path

from scrapy_prefixwrap.cli import files
from scrapy_prefixwrap.errors import PrefixwrapError
from scrapy_prefixwrap.export.callback import callback
from scrapy_prefixwrap.export.json_schema import json_schema
from scrapy_prefixwrap.wrapper import Style, Wrapper


def add_arguments(parser: argparse.ArgumentParser) -> None:
    files.add_wrapper(parser)
    files.add_pages(parser, "*")
    parser.add_argument("--schema", action="store_true", help="a JSON Schema of the items")
    files.add_flags(parser, "furniture", "typed")
    parser.add_argument("-o", "--output", type=Path, metavar="FILE", help="default: print it")


def run(options: argparse.Namespace) -> int:
    wrapper = Wrapper.load(options.wrapper)
    if options.schema:
        schema = json_schema(wrapper, Style(options.furniture, options.typed))
        text = json.dumps(schema, ensure_ascii=False, indent=2) + "\n"
    elif options.typed:
        raise PrefixwrapError("a callback gives strings, so --typed goes only with --schema")
    else:
        text, left_out, checked = callback(wrapper, files.read_sample(options), options.furniture)
        for name, reason in left_out.items():
            print(f"{name} is not exported: {reason}", file=sys.stderr)
        note = f"the exported fields equal the wrapper's on {checked} pages"
        print(note if checked else "not checked: give pages that fit the wrapper", file=sys.stderr)
    if options.output:
        options.output.write_text(text, encoding="utf-8")
    else:
        sys.stdout.write(text)
    return 0
