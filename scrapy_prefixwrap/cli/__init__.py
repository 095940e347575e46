"""The ``prefixwrap`` command."""

from __future__ import annotations

import argparse
import io
import sys
from collections.abc import Sequence

from scrapy_prefixwrap.cli import extract, learn, show
from scrapy_prefixwrap.errors import PrefixwrapError

COMMANDS = (learn, extract, show)
"""Modules with ``add_arguments(parser)`` and ``run(options)``, which returns the exit status."""


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="prefixwrap", description="Scrape without selectors.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for module in COMMANDS:
        name = module.__name__.rpartition(".")[2]
        command = commands.add_parser(name, help=module.__doc__, description=module.__doc__)
        module.add_arguments(command)
        command.set_defaults(run=module.run)
    options = parser.parse_args(arguments)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        return int(options.run(options))
    except BrokenPipeError:  # the reader, such as `head`, has had enough
        sys.stderr.close()
    except PrefixwrapError as error:
        print(f"prefixwrap: {error}", file=sys.stderr)
    except OSError as error:
        print(f"prefixwrap: {error.filename or 'error'}: {error.strerror}", file=sys.stderr)
    return 1
