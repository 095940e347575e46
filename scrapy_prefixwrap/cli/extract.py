"""Print a line of JSON for each saved page, in order."""

from __future__ import annotations

import argparse
import json
import os
import signal
import sys
from collections import deque
from collections.abc import Callable, Iterator
from concurrent import futures
from functools import cache, partial
from typing import Any

import msgspec

from scrapy_prefixwrap.cli import files
from scrapy_prefixwrap.errors import PageError, PrefixwrapError
from scrapy_prefixwrap.store.saved_pages import SavedPage
from scrapy_prefixwrap.wrapper import Style, Wrapper

BATCH = 32
"""Pages that a worker gets at once. Sending them costs little beside reading so many."""
PAGES_A_WORKER = 1000
"""About a second's work. With less, starting a worker and warming its caches saves little."""
AHEAD = 2
"""Batches under way for each worker: one in hand and the next. This is what bounds the memory."""

_Batch = list[SavedPage]
_Result = tuple[str, int]
"""A batch's lines, and the number of its pages that did not fit."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    files.add_wrapper(parser)
    files.add_pages(parser)
    files.add_flags(parser, "furniture", "typed", "markdown", "records")
    parser.add_argument(
        "-j", "--jobs", type=files.positive, metavar="N", help="processes (default: every core)"
    )


def run(options: argparse.Namespace) -> int:
    style = Style(options.furniture, options.typed, options.markdown)
    wrapper = Wrapper.load(options.wrapper)
    read = partial(_read, style, options.records)
    pages = files.given_pages(options)
    workers = options.jobs or min(_cores(), len(pages) // PAGES_A_WORKER)
    batches = (pages[start : start + BATCH] for start in range(0, len(pages), BATCH))
    done: Iterator[_Result] = (read(wrapper, batch) for batch in batches)
    if workers > 1:
        done = _in_parallel(partial(read, wrapper.dumps()), batches, workers)
    misfits = 0
    with files.progress(len(pages), wanted=not sys.stdout.isatty()) as bar:
        for lines, unread in done:
            sys.stdout.write(lines)
            misfits += unread
            bar.update(min(BATCH, len(pages) - bar.n))
    if misfits:
        print(f"{misfits} of {len(pages)} pages did not fit: see their _error", file=sys.stderr)
    return 0


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _in_parallel(
    read: Callable[[_Batch], _Result], batches: Iterator[_Batch], workers: int
) -> Iterator[_Result]:
    # Ctrl-C reaches every process of the group. Only this one should answer it.
    ignore = signal.SIGINT, signal.SIG_IGN
    with futures.ProcessPoolExecutor(workers, initializer=signal.signal, initargs=ignore) as pool:
        pending: deque[futures.Future[_Result]] = deque()
        try:
            for batch in batches:
                pending.append(pool.submit(read, batch))
                if len(pending) > AHEAD * workers:
                    yield pending.popleft().result()
            yield from (each.result() for each in pending)
        except futures.BrokenExecutor:
            raise PrefixwrapError(
                "a worker was killed, so the output is not complete. Try -j 1"
            ) from None


_loads = cache(Wrapper.loads)


def _dumps(item: dict[str, Any]) -> str:
    """Return what `json.dumps` would, in a fifth of the time."""
    try:
        return msgspec.json.format(msgspec.json.encode(item), indent=0).decode()
    except UnicodeEncodeError:  # half of a surrogate pair, from JSON in the page
        return json.dumps(item, ensure_ascii=False)


def _read(style: Style, records: bool, given: Wrapper | str, pages: _Batch) -> _Result:
    """Read pages. A worker is *given* the wrapper as its file, which it loads once."""
    wrapper, lines, misfits = _loads(given) if isinstance(given, str) else given, [], 0
    for saved in pages:
        try:
            item = wrapper.extract(saved.read(), style)
        except PageError as error:
            item = wrapper.blank(None, str(error), style)
        item["_file"] = str(saved)
        items = wrapper.records(item) if records or wrapper.per_record else [item]
        lines += [_dumps(each) + "\n" for each in items]
        misfits += "_error" in item
    return "".join(lines), misfits
