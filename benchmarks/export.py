"""Compare exported callbacks with their wrappers, on pages that neither has seen.

A wrapper is learned from every other page of a site, ten at most. A field is

    right      if the callback gives the wrapper's value on each of the other pages that fit
    named      if the export says that it leaves the field out
    different  otherwise

Shares are means over sites. `checked` gives the export the pages that the wrapper was learned from.
"""

from __future__ import annotations

import argparse
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from statistics import fmean

from parsel import Selector

from benchmarks.corpus import sites
from scrapy_prefixwrap import Page, Wrapper, learn
from scrapy_prefixwrap.export.callback import callback, differences, load
from scrapy_prefixwrap.wrapper.fields import Field, entries_in

SAMPLE = 10
UNSEEN = 20
OUTCOMES = ("right", "named", "different")


def outcomes(wrapper: Wrapper, sample: Sequence[Page], unseen: Sequence[Page]) -> Counter[str]:
    exported = callback(wrapper, sample)
    extract, different = load(exported.source), set[str]()
    for page in unseen:
        if "_error" not in (ours := wrapper.extract(page)):
            theirs = extract(Selector(page.text), page.url)
            different.update(differences(wrapper.shown(), ours, theirs, exported.left_out))

    def among(name: str, names: Iterable[str]) -> bool:
        return any(f"{name}.".startswith(f"{each}.") for each in names)

    return Counter(
        "named"
        if among(name, exported.left_out)
        else "different"
        if among(name, different)
        else "right"
        for name, entry in entries_in(wrapper.shown())
        if isinstance(entry, Field)
    )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("corpus", type=Path)
    parser.add_argument("sites", nargs="*", help="patterns of names")
    options = parser.parse_args()
    counts = defaultdict(list)
    for site in sites(options.corpus, options.sites):
        pages = [Page(path.read_bytes(), "https://site.example/a/b") for path in site.pages]
        sample, unseen = pages[::2][:SAMPLE], pages[1::2][:UNSEEN]
        wrapper = learn(sample)
        for way, given in ("unchecked", ()), ("checked", sample):
            counts[way].append(found := outcomes(wrapper, given, unseen))
            print(f"{site.name:28}{way:11}", *(f"{found[k]:4} {k}" for k in OUTCOMES), flush=True)
    for way, rows in counts.items():
        shares = (f"{fmean(row[k] / row.total() for row in rows):.1%} {k}" for k in OUTCOMES)
        print(f"{f'{len(rows)} sites':28}{way:11}", *shares)


if __name__ == "__main__":
    main()
