"""Peak memory of a short and a long crawl, with the add-on and with selectors instead."""

from __future__ import annotations

import argparse

from benchmarks import generated
from benchmarks.by_hand import selectors_for
from benchmarks.crawling import ADDON, crawl


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", type=int, nargs="*", default=[5_000, 50_000])
    sample = range(20)
    selectors = selectors_for(
        list(map(generated.book_page, sample)), list(map(generated.book_item, sample))
    )
    for pages in parser.parse_args().pages:
        ours = crawl(generated.book_page, pages, ADDON)
        theirs = crawl(generated.book_page, pages, {}, selectors)
        print(
            f"{pages:>7,} pages: {ours.megabytes:.0f} MB with the add-on "
            f"({ours.unread} unread), {theirs.megabytes:.0f} MB without",
            flush=True,
        )


if __name__ == "__main__":
    main()
