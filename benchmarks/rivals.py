"""Field F1 of other scrapers and of ours, all taught by the same pages. It prints only totals.

    pip install autoscraper beautifulsoup4==4.12.3 scrapling

A rival is left out unless it is installed. It makes rules from the first value of each field on
each example page, for that value alone and for its like. A field gets the rule that does best on
the example pages, and a constant label beside its values is forgiven. Ours also sees the other
learning pages, without their values. The scored pages are those of `benchmarks.accuracy`.
"""

from __future__ import annotations

import argparse
import io
from collections.abc import Callable
from contextlib import redirect_stderr, suppress
from functools import partial
from importlib.metadata import version
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks import accuracy, scoring
from benchmarks.corpus import Site, plain, sites
from scrapy_prefixwrap import Page

MAX_PLACES = 8
"""Elements with an example's value that Scrapling makes rules for. A digit is everywhere."""

Extractor = Callable[[str], object]
Examples = list[tuple[str, list[str]]]
"""Pages, each with the values that are wanted from it."""
Rules = tuple[Callable[[str], Any], list[Callable[[Any], list[str]]]]
"""How a rival parses a page, and its ways to read values from that."""


def rivals(
    page: str, item: dict[str, str], selectors: dict[str, str], scratch: Path
) -> dict[str, Extractor]:
    """Each installed rival, set to read the same fields, for `benchmarks.speed`."""
    found: dict[str, Extractor] = {}
    with suppress(ImportError):
        found[f"frostwork {version('frostwork')}"] = _frostwork(selectors)
    with suppress(ImportError):
        found[f"autoscraper {version('autoscraper')}"] = _autoscraper(page, item)
    with suppress(ImportError):
        name = f"Scrapling {version('scrapling')}"
        found[name], found[f"{name}, relocating"] = _scrapling(page, selectors, scratch)
    return found


def _frostwork(selectors: dict[str, str]) -> Extractor:
    """It runs the selectors in one pass with no tree, but cannot choose among a node's texts."""
    from frostwork import Page as Fields

    fields = Fields()
    for name, path in selectors.items():
        fields = fields.field(name, path.rpartition("[")[0])
    return lambda text: fields.extract(text).to_dict()


def _autoscraper(page: str, item: dict[str, str]) -> Extractor:
    from autoscraper import AutoScraper

    scraper = AutoScraper()
    scraper.build(html=page, wanted_dict={name: [value] for name, value in item.items()})
    return lambda text: scraper.get_result_exact(html=text, group_by_alias=True)


def _scrapling(page: str, selectors: dict[str, str], scratch: Path) -> tuple[Extractor, Extractor]:
    """With selectors that work, and with ones that have broken."""
    from scrapling.parser import Selector

    storage = {"storage_file": str(scratch / "scrapling.db"), "url": "http://shop.test/"}
    first = Selector(page, adaptive=True, storage_args=storage)
    for name, path in selectors.items():
        first.xpath(path.rpartition("/")[0], identifier=name, auto_save=True)

    def plain(text: str) -> object:
        tree = Selector(text)
        return {name: tree.xpath(path).get() for name, path in selectors.items()}

    def relocating(text: str) -> object:
        tree = Selector(text, adaptive=True, storage_args=storage)
        return {name: tree.xpath("//gone", identifier=name, adaptive=True) for name in selectors}

    return plain, relocating


def _autoscraper_rules(examples: Examples, scratch: Path) -> Rules:
    from autoscraper import AutoScraper

    learner = AutoScraper()
    for page, values in examples:
        learner.build(html=page, wanted_list=values, update=True)
    scrapers = [AutoScraper([stack]) for stack in learner.stack_list]
    methods = [each.get_result_exact for each in scrapers]
    for is_wide in False, True:
        methods += [partial(s.get_result_similar, contain_sibling_leaves=is_wide) for s in scrapers]
    rules = [lambda soup, method=method: method(soup=soup, unique=False) for method in methods]
    return lambda page: learner._get_soup(html=page), rules


def _scrapling_rules(examples: Examples, scratch: Path) -> Rules:
    """Its generated selectors, which it relocates where they find nothing."""
    from scrapling.parser import Selector

    storage = {"storage_file": str(scratch / "scrapling.db"), "url": "http://shop.test/"}

    def parse(page: str) -> Any:  # It refuses a string with an XML declaration.
        return Selector(page.encode(errors="replace"), adaptive=True, storage_args=storage)

    def read(path: str, attribute: str, is_list: bool, tree: Any) -> list[str]:
        found = list(tree.xpath(path, adaptive=True))[:1]
        found += found[0].find_similar() if found and is_list else []
        return [e.attrib.get(attribute, "") if attribute else e.get_all_text(" ") for e in found]

    places = {}
    for page, values in examples:
        tree = parse(page)
        for value in values:
            whole, part = (tree.find_by_text(value, False, partial=p) for p in (False, True))
            found = [(each, "") for each in (*whole, *part)]
            for each in tree.xpath("//*[@* = $value]", value=value):
                found += [(each, name) for name, own in each.attrib.items() if own == value]
            for element, attribute in found[:MAX_PLACES]:
                with suppress(ValueError):  # for some tags it generates no valid XPath
                    tree.xpath(path := element.generate_xpath_selector, auto_save=True)
                    places[path, attribute] = None
    return parse, [partial(read, *place, is_list) for is_list in (False, True) for place in places]


def field_f1(teach: Callable[[Examples, Path], Rules], site: Site, examples: int) -> float:
    """One rival's score on one site."""
    taught, size = accuracy.example_pages(site, examples), accuracy.learning_size(site)
    pages = [Page(page.read_bytes()).text for page in site.pages]
    truths = [scoring.columns(item) for item in site.items]
    wanted = [(pages[k], [str(plain(some[0])) for some in truths[k].values()]) for k in taught]
    with TemporaryDirectory() as scratch:
        parse, rules = teach(wanted, Path(scratch))

        def output(page: str, names: set[str]) -> dict[scoring.Column, list[Any]]:
            tree = parse(page)
            return scoring.columns(
                {name: rules[int(name)](tree) for name in sorted(names, key=int)}
            )

        tried = [output(pages[k], set(map(str, range(len(rules))))) for k in taught]
        fields = dict.fromkeys(field for k in taught for field in truths[k])
        pairings = [scoring.best_pairing(f, [truths[k] for k in taught], tried) for f in fields]
        chosen = {name for pairing in pairings for name in pairing.column}
        outputs = [output(page, chosen) for page in pages[size:]]
    return fmean(scoring.f1(*pairing.tally(truths[size:], outputs)) for pairing in pairings)


def _rival_row(teach: Callable[[Examples, Path], Rules], site: Site, examples: int) -> accuracy.Row:
    try:
        return {"field": field_f1(teach, site, examples), "failed": 0}
    except Exception:
        return {"field": 0.0, "failed": 1}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("corpus", type=Path, help="see benchmarks/corpus.py")
    parser.add_argument("sites", nargs="*", help="names or glob patterns")
    parser.add_argument("--examples", type=int, default=2, metavar="N")
    options = parser.parse_intermixed_args()
    chosen = sites(options.corpus, options.sites)
    scorers = {"scrapy-prefixwrap": accuracy.score}
    for name, teach in ("autoscraper", _autoscraper_rules), ("Scrapling", _scrapling_rules):
        with suppress(ImportError):
            scorers[f"{name} {version(name)}"] = partial(_rival_row, teach)
    print(accuracy.line("scraper", ["sites", "field", "failed"]))
    for name, score in scorers.items():
        with redirect_stderr(io.StringIO()):  # A failure's message would name its site.
            row = accuracy.total([score(site, options.examples) for site in chosen])
        print(accuracy.line(name, [len(chosen), row["field"], row["failed"]]), flush=True)


if __name__ == "__main__":
    main()
