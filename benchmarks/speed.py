"""CPU cost as ratios, on generated pages or on one site of a corpus. Less is better.

"By hand" is parsel with one XPath for each plain field, from a page's text to its item, and
"parsing" is parsel's. Each figure but a crawl's CPU time is the least of three. A crawl's time
includes its start and its learning subprocess. The scaling figures always use generated pages.
"""

from __future__ import annotations

import argparse
import gc
import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import process_time
from typing import Any

from parsel import Selector

from benchmarks import by_hand, generated
from benchmarks.corpus import Site, plain, sites
from benchmarks.crawling import ADDON, crawl
from benchmarks.rivals import rivals
from scrapy_prefixwrap import Example, Page, Style, learn
from scrapy_prefixwrap.errors import LearningError
from scrapy_prefixwrap.learning import GC_THRESHOLD
from scrapy_prefixwrap.templates.layout import Layout, Profile
from scrapy_prefixwrap.templates.router import Router

SAMPLE = 20
RUNS = 3
PARTS = ("extraction", "learning", "corpus", "scaling", "crawls", "stalls")
TIMED = 300
"""Pages that are extracted for one time. A rival, which may be far slower, gets ten."""

Figures = Iterator[tuple[str, float]]


def cpu(work: Callable[[Any], object], inputs: Sequence[Any]) -> float:
    """Seconds for one input."""
    times = []
    for _ in range(RUNS):
        gc.collect()
        start = process_time()
        for each in inputs:
            work(each)
        times.append(process_time() - start)
    return min(times) / len(inputs)


def extraction(pages: list[str], selectors: dict[str, str], examples: list[Example]) -> Figures:
    many = list(islice(cycle(pages), TIMED))
    hand = partial(by_hand.extract, selectors=selectors)
    unit = cpu(hand, many)
    yield "parsing alone / by hand", cpu(partial(by_hand.extract, selectors={}), many) / unit
    taught = learn(pages[:SAMPLE], examples=examples)
    yield "taught fields / by hand", cpu(taught.extract, many) / unit
    named = learn(pages[:SAMPLE], fields=list(selectors))
    yield "named fields / by hand", cpu(named.extract, many) / unit
    yield "every field / by hand", cpu(learn(pages[:SAMPLE]).extract, many) / unit
    few = many[:10]
    with TemporaryDirectory() as scratch:
        for name, extract in rivals(pages[0], hand(pages[0]), selectors, Path(scratch)).items():
            yield f"{name} / by hand", cpu(extract, few) / cpu(hand, few)


def learning(pages: list[str]) -> Figures:
    sample = pages[:SAMPLE]
    seconds = cpu(learn, [sample])
    yield f"learning from {len(sample)} pages / parsing them", seconds / parsing(sample)
    if len(pages) >= 10 * SAMPLE:
        yield "learning from 200 pages / from 20", cpu(learn, [pages[: 10 * SAMPLE]]) / seconds


def parsing(pages: list[str]) -> float:
    """Seconds for parsel to parse them all."""
    return cpu(Selector, pages) * len(pages)


def learning_each(corpus: Path) -> Figures:
    """Each site is learned from its first pages. One that cannot be learned unaided is left out."""
    ratios = {}
    for site in sites(corpus, []):
        sample = [Page(page.read_bytes()).text for page in site.pages[:SAMPLE]]
        with suppress(LearningError):
            ratios[site.name] = cpu(learn, [sample]) / parsing(sample)
    yield f"learning / parsing, median of {len(ratios)} sites", median(ratios.values())
    worst = max(ratios, key=ratios.__getitem__)
    yield f"the same on the worst, {worst}", ratios[worst]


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


def crawls(
    pages: list[str], selectors: dict[str, str], examples: list[Example], size: int
) -> Figures:
    def make(number: int) -> str:
        return pages[number % len(pages)]

    unit = crawl(make, size, {}, selectors).cpu
    yield "a crawl from an empty store / with selectors", crawl(make, size, ADDON).cpu / unit
    with TemporaryDirectory() as scratch:
        taught = ADDON | _taught_by(examples, Path(scratch))
        crawl(make, min(size, 10 * SAMPLE), taught)
        yield "a crawl, taught, warm store / with selectors", crawl(make, size, taught).cpu / unit
    healing = ADDON | {"PREFIXWRAP_MODE": "heal"}
    yield "a healthy crawl in heal mode / without", crawl(make, size, healing, selectors).cpu / unit


def _taught_by(examples: list[Example], folder: Path) -> dict[str, str]:
    """The settings of a crawl that has its examples and its store in *folder*."""
    file = folder / "examples.jsonl"
    with file.open("w") as lines:
        for number, example in enumerate(examples):
            (folder / f"{number}.html").write_text(str(example.page), encoding="utf-8-sig")
            print(json.dumps({"page": f"{number}.html", "item": example.item}), file=lines)
    return {"PREFIXWRAP_EXAMPLES": str(file), "PREFIXWRAP_STORE": str(folder / "store.db")}


def stalls(pages: list[str], selectors: dict[str, str], size: int) -> Figures:
    """These are times on the clock, so they need an idle machine."""
    run = partial(crawl, lambda number: pages[number % len(pages)], size, stalls=True)
    pairs = [(run(ADDON).stall, run({}, selectors).stall) for _ in range(RUNS)]
    own, unit = map(min, zip(*pairs, strict=True))
    yield "the event loop's longest stall, ms", 1000 * own
    yield "the same / that with selectors", own / unit


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("site", type=Path, nargs="?", help="a folder; see benchmarks/corpus.py")
    parser.add_argument("--crawl", type=int, default=2000, metavar="PAGES", help="0 for no crawls")
    parser.add_argument("--corpus", type=Path, help="also learn each site of this folder")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS, help="parts to measure")
    options = parser.parse_args()
    gc.set_threshold(GC_THRESHOLD)  # as the command and a crawl's learning subprocess have it
    if options.site:
        site = Site.load(options.site)
        pages, items = [Page(page.read_bytes()).text for page in site.pages], site.items
    else:
        pages = list(map(generated.book_page, range(10 * SAMPLE)))
        items = list(map(generated.book_item, range(10 * SAMPLE)))
    if not (selectors := by_hand.selectors_for(pages, items)):
        raise SystemExit("no field of this site has a plain selector to compare with")
    wanted = [{name: plain(item.get(name)) for name in selectors} for item in items[:2]]
    examples = [Example(page, item) for page, item in zip(pages, wanted, strict=False)]
    parts = {
        "extraction": extraction(pages, selectors, examples),
        "learning": learning(pages),
        "corpus": learning_each(options.corpus) if options.corpus else (),
        "scaling": scaling(),
        "crawls": crawls(pages, selectors, examples, options.crawl) if options.crawl else (),
        "stalls": stalls(pages, selectors, options.crawl) if options.crawl else (),
    }
    for part in options.only:
        for name, value in parts[part]:
            print(f"{name:<48}{value:>8.2f}", flush=True)


if __name__ == "__main__":
    main()
