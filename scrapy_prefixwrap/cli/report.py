"""Write an HTML report of a wrapper on saved pages, in which fields can be renamed and dropped."""

from __future__ import annotations

import argparse
import shlex
from pathlib import Path

from scrapy_prefixwrap.cli import files
from scrapy_prefixwrap.cli.progress import progress
from scrapy_prefixwrap.report.rendering import render
from scrapy_prefixwrap.report.section import Section
from scrapy_prefixwrap.wrapper import Wrapper


def add_arguments(parser: argparse.ArgumentParser) -> None:
    files.add_wrapper(parser)
    files.add_pages(parser)
    add_output(parser)


def add_output(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="REPORT.html")


def run(options: argparse.Namespace) -> int:
    section = Section(Wrapper.load(options.wrapper))
    paths = files.page_files(options.pages)
    with progress(len(paths)) as bar:
        for path in paths:
            section.see(files.read_page(path))
            bar.update()
    command = ["prefixwrap", "edit", str(options.wrapper), "--from", "edits.json"]
    options.output.write_bytes(render([section], shlex.join(command)))
    return 0
