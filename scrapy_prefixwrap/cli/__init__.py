"""The ``prefixwrap`` command. It imports only the subcommand that is run, to start quickly."""

from __future__ import annotations

import argparse
import atexit
import gc
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from scrapy_prefixwrap.errors import PrefixwrapError

COMMANDS = ("crawl", "learn", "extract", "show", "explain", "report", "edit", "export", "store")
"""Modules with ``add_arguments(parser)`` and ``run(options)``, which returns the exit status."""
INTERRUPTED = 130
"""The status that a shell gives to a program ended by Ctrl-C."""


class _Version(argparse.Action):
    """Looks the version up only when it is asked for, since that slows every start."""

    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version

        print(parser.prog, version("scrapy-prefixwrap"))
        parser.exit()


def build_parser(names: Sequence[str] = COMMANDS) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="prefixwrap", description="Scrape without selectors.")
    parser.add_argument("--version", action=_Version, nargs=0, help="print the version and exit")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name in names:
        module = import_module(f"{__name__}.{name}")
        command = commands.add_parser(name, help=module.__doc__, description=module.__doc__)
        command.set_defaults(run=module.run)
        module.add_arguments(command)
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    gc.set_threshold(100_000)  # reading and learning make many objects and few cycles
    atexit.register(gc.freeze)  # collecting a sample at exit would take a third as long as learning
    arguments = sys.argv[1:] if arguments is None else arguments
    named = [name for name in arguments[:1] if name in COMMANDS]
    options = build_parser(named or COMMANDS).parse_args(arguments)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        status = int(options.run(options))
        sys.stdout.flush()
        return status
    except BrokenPipeError:  # The reader, such as `head`, has had enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except KeyboardInterrupt:
        return INTERRUPTED
    except PrefixwrapError as error:
        print(f"prefixwrap: {error}", file=sys.stderr)
    except OSError as error:
        print(f"prefixwrap: {error.filename or 'error'}: {error.strerror}", file=sys.stderr)
    return 1
