"""The CPU that each further template costs a crawl, beside that of learning it alone."""

from __future__ import annotations

import argparse
from time import process_time

from benchmarks.crawling import ADDON, crawl
from benchmarks.generated import unlike
from scrapy_prefixwrap import learn

PAGES = 5
"""Pages of each template."""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("templates", type=int, nargs="*", default=[30, 300])
    for templates in parser.parse_args().templates:
        start = process_time()
        for template in range(templates):
            learn(unlike(template, number) for number in range(PAGES))
        learning = process_time() - start
        many = crawl(lambda k: unlike(k // PAGES, k), templates * PAGES, ADDON)
        one = crawl(lambda k: unlike(0, k), templates * PAGES, ADDON)
        print(
            f"{templates} templates: {many.cpu:.1f} s of CPU ({many.unread} pages unread), and "
            f"{one.cpu:.1f} s with one. A further one costs "
            f"{1000 * (many.cpu - one.cpu) / (templates - 1):.0f} ms, "
            f"and learning it alone {1000 * learning / templates:.0f} ms",
            flush=True,
        )


if __name__ == "__main__":
    main()
