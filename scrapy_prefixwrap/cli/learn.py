"""Learn a wrapper from saved pages of one template."""

from __future__ import annotations

import argparse
import gc
import sys
from pathlib import Path

from scrapy_prefixwrap.cli.files import add_pages, add_wanted, read_sample
from scrapy_prefixwrap.errors import PrefixwrapError
from scrapy_prefixwrap.learning import GC_THRESHOLD, learn
from scrapy_prefixwrap.report.text import count_fields
from scrapy_prefixwrap.store.examples import read_examples
from scrapy_prefixwrap.store.saved_pages import HTML


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_pages(parser)
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="WRAPPER.json")
    add_wanted(parser)
    parser.add_argument("--template", metavar="NAME", help="what items have as _template")
    parser.add_argument(
        "--no-preprocess",
        dest="preprocess",
        action="store_false",
        help="run MATCH alone, without segmentation and disambiguation",
    )


def run(options: argparse.Namespace) -> int:
    if options.output.suffix.lower() in HTML:  # as from `-o pages/*.html`
        raise PrefixwrapError(
            f"{options.output}: -o names the wrapper to write, and this is a page"
        )
    gc.set_threshold(GC_THRESHOLD)
    pages = read_sample(options)
    examples = read_examples(options.examples) if options.examples else ()
    wrapper = learn(
        pages,
        examples=examples,
        fields=options.fields,
        preprocess=options.preprocess,
        template=options.template,
    )
    wrapper.save(options.output)
    for note in wrapper.notes:
        print(f"prefixwrap: warning: {note}", file=sys.stderr)
    print(f"{count_fields(wrapper)} fields from {len(pages)} pages", file=sys.stderr)
    return 0
