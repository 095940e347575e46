"""The kept pages and the files of one run of ``prefixwrap crawl``, before and after its crawl."""

from __future__ import annotations

import argparse
import glob
import re
import shutil
import sys
from contextlib import AbstractContextManager
from hashlib import sha256
from pathlib import Path
from typing import IO

from filelock import FileLock, Timeout
from scrapy import Spider
from scrapy.extensions.feedexport import FileFeedStorage

from scrapy_prefixwrap.errors import PrefixwrapError
from scrapy_prefixwrap.follow.urls import site_of, without_password
from scrapy_prefixwrap.report.text import when
from scrapy_prefixwrap.table.kept import KeptCrawl, KeptPages

_CHANGES_PAGES = re.compile("HEADERS|COOKIE|USER_AGENT|MIDDLEWARES")
"""The settings under which a site may serve other pages, as it does behind a login."""


class PartialFiles:
    """Has ``items.csv`` written as ``items.partial.csv`` until it is whole. So are child files."""

    def __init__(self, has_child_files: bool) -> None:
        self._has_child_files = has_child_files
        self.targets: dict[Path, Path] = {}
        """For each partial file, the file that it is to replace."""

    def storages(self) -> dict[str, type]:
        """Return the value for ``FEED_STORAGES``."""
        begin = self._begin

        class Storage(FileFeedStorage):
            def open(self, spider: Spider) -> IO[bytes]:
                target, appends = Path(self.path), "a" in self.write_mode
                target.parent.mkdir(parents=True, exist_ok=True)
                return begin(target, appends).open(self.write_mode)

        return {"": Storage, "file": Storage}

    def put_in_place(self) -> None:
        for partial, target in self.targets.items():
            for old, new in _files(partial, target, has_children=True):
                if new.exists():
                    shutil.copymode(new, old)
                old.replace(new)

    def discard(self) -> None:
        for partial in self.targets:
            _remove(partial)

    def _begin(self, target: Path, appends: bool) -> Path:
        if target.exists() and not target.is_file():  # A device or a pipe cannot be replaced.
            return target
        target = target.resolve() if target.is_symlink() else target
        partial = target.with_name(f"{target.stem}.partial{target.suffix}")
        _remove(partial)
        for old, new in _files(target, partial, self._has_child_files) if appends else ():
            shutil.copy(old, new)
        self.targets[partial] = target
        return partial


def _remove(partial: Path) -> None:
    for path, _ in _files(partial, partial, has_children=True):
        path.unlink()


def _files(old: Path, new: Path, has_children: bool) -> list[tuple[Path, Path]]:
    """Pair the file *old* and its child files with their names as those of *new*."""
    children = old.parent.glob(f"{glob.escape(old.stem)}.*{glob.escape(old.suffix)}")
    paths = [*(children if has_children else ()), *([old] if old.exists() else ())]
    return [(path, new.with_name(new.stem + path.name[len(old.stem) :])) for path in paths]


def only_crawl(path: Path) -> AbstractContextManager[object]:
    """Wait for any other crawl that uses the pages at *path*, and so the same stored wrappers."""
    path.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(path.with_suffix(".lock"))
    try:
        return lock.acquire(blocking=False)
    except Timeout:
        print("Waiting for another crawl of this site from this folder to end", file=sys.stderr)
        return lock.acquire()


def earlier_crawl(kept: KeptPages, options: argparse.Namespace) -> tuple[KeptCrawl, bool]:
    """Return what the last run of this crawl has left, and whether this run uses its pages."""
    earlier, scope = kept.load(KeptCrawl), _scope_of(options)
    if options.offline and not (earlier and site_of(earlier.scope[0]) == site_of(options.urls[0])):
        advice = "run the command once without --offline"
        raise PrefixwrapError(f"{kept.path} has no pages of this site: {advice}")
    if not (earlier and (options.offline or earlier.scope == scope)):
        return KeptCrawl(scope), False
    if has_pages := options.offline or earlier.may_resume:
        verb, pages = "Reading" if options.offline else "Going on from", len(kept)
        print(f"{verb} the {pages} pages of the crawl of {when(earlier.started)}", file=sys.stderr)
    return earlier, has_pages


def offline_command(options: argparse.Namespace, fields: str | None = None) -> list[str]:
    """Return the arguments that write the table again, perhaps with other *fields*."""
    words = ["prefixwrap", "crawl", *map(without_password, options.urls)]
    if options.fields is not None:
        is_schema = isinstance(options.fields, Path) and not fields
        words += ["--schema" if is_schema else "--fields", fields or str(options.fields)]
    for name in "include", "exclude":
        words += (word for each in getattr(options, name) for word in (f"--{name}", each.pattern))
    for name in "examples", "store":
        words += (
            [f"--{name}", value] if (value := getattr(options, name)) and "@" not in value else []
        )
    flags = "typed", "markdown", "records", "furniture", "child_files", "follow_all"
    words += (f"--{name.replace('_', '-')}" for name in flags if getattr(options, name))
    for name, value in options.settings:
        words += ["-s", f"{name}={value}"] if re.match("PREFIXWRAP_(?!STORE)|FEED_", name) else []
    # To append the same rows again would double them.
    renamed = (re.sub(r"(?=\.\w+$)", ".new", name) for name in options.append or ())
    for name in options.overwrite or renamed:
        words += ["-O", without_password(name)]
    return [*words, "--offline"]


def _scope_of(options: argparse.Namespace) -> list[str]:
    """Return what two crawls must have in common for one to go on from the other."""
    settings = sorted(pair for pair in options.settings if _CHANGES_PAGES.search(pair[0]))
    choices = options.follow, options.skip, options.follow_all, options.render, settings
    return [*map(without_password, options.urls), sha256(repr(choices).encode()).hexdigest()]
