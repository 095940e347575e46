"""Crawls that meet outsize pages, each under a cap on memory and time.

Every page must give an item. An outsize page comes among 60 ordinary ones, after the first 50.
"""

from __future__ import annotations

import argparse
from collections.abc import Callable

from benchmarks import generated
from benchmarks.crawling import ADDON, crawl

MEGABYTES = 1000
"""For the crawl, and again for its learning subprocess."""


def _among_books(extra: str) -> Callable[[int], str]:
    def make(number: int) -> str:
        page = generated.book_page(number)
        mark = '<ul class="authors">'
        return page.replace(mark, mark + extra) if number == 50 else page

    return make


TRIALS = {
    "ordinary": (_among_books(""), 61),
    "50-MB": (_among_books("<p>" + "word " * 10_000_000 + "</p>"), 61),
    "100000-siblings": (_among_books('<li class="author">Ann Lee</li>' * 100_000), 61),
    "5000-levels": (_among_books("<div>" * 5000), 61),
    "20000-unlike": (generated.unlike, 20_000),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("trials", nargs="*", metavar="TRIAL", help=", ".join(TRIALS))
    settings = ADDON | {"DOWNLOAD_WARNSIZE": "0"}
    for name in parser.parse_args().trials or TRIALS:
        cost = crawl(*TRIALS[name], settings, megabytes=MEGABYTES)
        print(
            f"{name:<16} {cost.items:>6} items, {cost.unread:>6} with an _error,"
            f" {cost.cpu:>6.1f} s of CPU, {cost.megabytes:>4.0f} MB",
            flush=True,
        )


if __name__ == "__main__":
    main()
