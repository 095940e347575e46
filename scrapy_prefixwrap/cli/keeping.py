"""The kept pages and the files of one run of ``prefixwrap crawl``, before and after its crawl."""

from __future__ import annotations

import argparse
import re
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from hashlib import sha256
from pathlib import Path

from filelock import FileLock, Timeout

from scrapy_prefixwrap.errors import PrefixwrapError
from scrapy_prefixwrap.follow.urls import site_of, without_password
from scrapy_prefixwrap.report.text import when
from scrapy_prefixwrap.table.kept import KeptPages

_CHANGES_PAGES = re.compile("HEADERS|COOKIE|USER_AGENT|MIDDLEWARES")
"""The settings under which a site may serve other pages, as it does behind a login."""


@contextmanager
def only_crawl(path: Path) -> Iterator[None]:
    """Wait for any other crawl that uses the pages at *path*, and so the same stored wrappers."""
    path.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(path.with_suffix(".lock"))
    try:
        lock.acquire(blocking=False)
    except Timeout:
        print("Waiting for another crawl of this site from this folder to end", file=sys.stderr)
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


@contextmanager
def kept_pages(path: Path, options: argparse.Namespace) -> Iterator[tuple[KeptPages, bool]]:
    """Open the kept pages, and say whether this run uses those that are there."""
    advice = "run the command once without --offline"
    lack = PrefixwrapError(f"{path} has no pages of this site: {advice}")
    if options.offline and not path.exists():
        raise lack
    with closing(KeptPages(path)) as kept:
        earlier, scope = kept.crawl, scope_of(options)
        is_same_site = earlier and site_of(earlier.scope[0]) == site_of(options.urls[0])
        if options.offline and not is_same_site:
            raise lack
        if earlier is None or not (options.offline or earlier.may_resume(scope)):
            yield kept, False
            return
        verb = "Reading" if options.offline else "Going on from"
        print(
            f"{verb} the {len(kept)} pages of the crawl of {when(earlier.started)}", file=sys.stderr
        )
        yield kept, True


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


def scope_of(options: argparse.Namespace) -> list[str]:
    """Return what two crawls must have in common for one to go on from the other."""
    settings = sorted(pair for pair in options.settings if _CHANGES_PAGES.search(pair[0]))
    choices = options.follow, options.skip, options.follow_all, options.render, settings
    return [*map(without_password, options.urls), sha256(repr(choices).encode()).hexdigest()]
