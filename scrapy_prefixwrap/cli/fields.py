"""The options ``--fields`` and ``--schema``, which ``learn`` and ``crawl`` share."""

from __future__ import annotations

import argparse
from pathlib import Path


def add_fields(parser: argparse.ArgumentParser) -> None:
    """Add both options. Either is ``options.fields``, as `learn` takes it."""
    group = parser.add_mutually_exclusive_group()
    group.add_argument("--fields", metavar="NAMES", help="the fields that you want: title,price")
    group.add_argument(
        "--schema", dest="fields", type=Path, metavar="FILE", help="the same, as a JSON Schema"
    )
