"""CPU cost as ratios, on generated pages or on one site of a corpus. Less is better.

"By hand" is parsel with one XPath for each plain field, from a page's text to its item. Each time
outside a crawl is the least of three. The scaling figures always use generated pages.
"""

from __future__ import annotations

import argparse
import gc
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time
from typing import Any

from benchmarks import by_hand, generated
from benchmarks.corpus import Site, plain
from benchmarks.crawling import ADDON, crawl
from benchmarks.rivals import rivals
from scrapy_prefixwrap import Example, Page, Style, learn
from scrapy_prefixwrap.templates.layout import Layout, Profile
from scrapy_prefixwrap.templates.router import Router

SAMPLE = 20
TIMED = 300
"""Pages that are extracted for one time. A rival, which may be far slower, gets ten."""

Figures = Iterator[tuple[str, float]]


def cpu(work: Callable[[Any], object], inputs: Sequence[Any]) -> float:
    """Seconds for one input."""
    times = []
    for _ in range(3):
        start = process_time()
        for each in inputs:
            work(each)
        times.append(process_time() - start)
    return min(times) / len(inputs)


def extraction(pages: list[str], items: list[dict[str, Any]], selectors: dict[str, str]) -> Figures:
    many = list(islice(cycle(pages), TIMED))
    wanted = [{name: plain(item.get(name)) for name in selectors} for item in items[:2]]
    examples = [Example(page, item) for page, item in zip(pages, wanted, strict=False)]
    hand = partial(by_hand.extract, selectors=selectors)
    unit = cpu(hand, many)
    yield "parsing alone / by hand", cpu(partial(by_hand.extract, selectors={}), many) / unit
    taught = learn(pages[:SAMPLE], examples=examples)
    yield "taught fields / by hand", cpu(taught.extract, many) / unit
    yield "every field / by hand", cpu(learn(pages[:SAMPLE]).extract, many) / unit
    few = many[:10]
    with TemporaryDirectory() as scratch:
        for name, extract in rivals(pages[0], hand(pages[0]), selectors, Path(scratch)).items():
            yield f"{name} / by hand", cpu(extract, few) / cpu(hand, few)


def learning(pages: list[str]) -> Figures:
    sample = pages[:SAMPLE]
    seconds, parsing = cpu(learn, [sample]), cpu(lambda page: Page(page).root, sample) * len(sample)
    yield f"learning from {len(sample)} pages / parsing them", seconds / parsing
    if len(pages) >= 10 * SAMPLE:
        yield "learning from 200 pages / from 20", cpu(learn, [pages[: 10 * SAMPLE]]) / seconds


def scaling() -> Figures:
    short, long = ([generated.listing(k, size + k) for k in range(5)] for size in (100, 1020))
    yield "learning, 10 times the records", cpu(learn, [long]) / cpu(learn, [short])
    extract = learn(short).extract
    yield "extracting, 10 times the records", cpu(extract, long) / cpu(extract, short)
    yield "routing among 500 templates / among 5", routing(500) / routing(5)


def routing(templates: int) -> float:
    """Seconds to find a parsed page's wrapper and match it, with no hint from its URL."""
    layouts = []
    for template in range(templates):
        sample = [Page(generated.unlike(template, number)) for number in range(3)]
        wrapper = learn(sample, template=str(template))
        layouts.append(Layout(wrapper.template, 1, "learned", wrapper, Profile.of(sample, {})))
    router = Router(Style())
    router.use(layouts)
    pages = [Page(generated.unlike(number % 5, number)) for number in range(10, 110)]
    return cpu(lambda page: router.route(page, None), pages)


def crawls(pages: list[str], selectors: dict[str, str], size: int) -> Figures:
    run = partial(crawl, lambda number: pages[number % len(pages)], size)
    unit = run({}, selectors).cpu
    yield "a crawl, every field / with selectors", run(ADDON).cpu / unit
    healing = ADDON | {"PREFIXWRAP_MODE": "heal"}
    yield "a healthy crawl in heal mode / without", run(healing, selectors).cpu / unit
    yield "the event loop's longest stall, ms", 1000 * run(ADDON, stalls=True).stall
    yield "the same with selectors instead, ms", 1000 * run({}, selectors, stalls=True).stall


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("site", type=Path, nargs="?", help="a folder; see benchmarks/corpus.py")
    parser.add_argument("--crawl", type=int, default=2000, metavar="PAGES", help="0 for no crawls")
    options = parser.parse_args()
    gc.set_threshold(100_000)  # as the command and a crawl's learning subprocess have it
    if options.site:
        site = Site.load(options.site)
        pages, items = [Page(page.read_bytes()).text for page in site.pages], site.items
    else:
        pages = list(map(generated.book_page, range(10 * SAMPLE)))
        items = list(map(generated.book_item, range(10 * SAMPLE)))
    if not (selectors := by_hand.selectors_for(pages, items)):
        raise SystemExit("no field of this site has a plain selector to compare with")
    parts = [extraction(pages, items, selectors), learning(pages), scaling()]
    for part in parts + [crawls(pages, selectors, options.crawl)] * bool(options.crawl):
        for name, value in part:
            print(f"{name:<48}{value:>8.2f}", flush=True)


if __name__ == "__main__":
    main()
