"""Print a wrapper's expression, and its fields with sample values."""

from __future__ import annotations

import argparse

from scrapy_prefixwrap.cli import files
from scrapy_prefixwrap.report.text import describe
from scrapy_prefixwrap.wrapper import Wrapper


def add_arguments(parser: argparse.ArgumentParser) -> None:
    files.add_wrapper(parser)
    files.add_flags(parser, "furniture")


def run(options: argparse.Namespace) -> int:
    print(describe(Wrapper.load(options.wrapper), options.furniture))
    return 0
