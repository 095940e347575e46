"""Switch each heuristic of the unaided learner off in turn, and show what that costs.

A heuristic is a function that a constant can stand in for. A first run notes on which sites each
one ever gives another answer than that constant, and only those are learned again. The changes in
field and record F1 are summed over them. A heuristic that gains nothing should be deleted, unless
a test in ``tests/learning`` shows a page that is misread without it.
"""

from __future__ import annotations

import argparse
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from importlib import import_module
from pathlib import Path
from statistics import fmean
from typing import Any
from unittest.mock import patch

from benchmarks import scoring
from benchmarks.accuracy import learning_size
from benchmarks.corpus import Site, sites
from scrapy_prefixwrap import Page, PrefixwrapError, learn

PACKAGE = "scrapy_prefixwrap"
HEURISTICS: dict[str, Any] = {
    "infer.classes._alternate": False,
    "infer.classes._is_former": False,
    "infer.classes._is_repeated_record": False,
    "infer.roles.annotate_struck": False,
    "infer.documents._are_labelled": False,
    "infer.documents._are_records": False,
    "infer.documents._have_body": False,
    "infer.documents._have_wording": False,
    "infer.documents.document_in": None,
    "infer.edges._between_blank_lines": [],
    "infer.edges._headed_lists": [],
    "infer.edges._in_turns": [],
    "infer.labels._annotate_alternatives": False,
    "infer.labels._annotate_sole_label": False,
    "infer.labels._annotate_trailing": False,
    "infer.labels._are_records": False,
    "infer.labels._constants": [],
    "infer.labels._divide_a_listing": False,
    "infer.labels._have_two_labels": False,
    "infer.labels._numbering": set(),
    "infer.labels._start_some_records": False,
    "infer.labels._take_turns": False,
    "infer.lists._are_wide": False,
    "infer.lists._has_constant": False,
    "infer.lists._have_own_looks": False,
    "infer.lists._is_series": False,
    "infer.lists.has_long_run": False,
    "infer.lists.is_short_list": False,
    "infer.outliers.without_odd_row": [],
    "infer.partition._are_links_to_one_folder": False,
    "infer.partition._is_part_of": False,
    "infer.partition._take_turns": False,
    "infer.prose._inserts": set(),
    "infer.prose._is_amount": False,
    "infer.prose._is_in_a_word": False,
    "infer.prose.printed_beside_prose": set(),
    "infer.roles.annotate_columns": False,
    "infer.roles.annotate_links": False,
    "infer.roles.annotate_looks": False,
    "infer.segment._interrupts": False,
    "infer.squares._is_out_of_step": False,
    "infer.units._alternatives": set(),
    "infer.units.annotate_units": False,
    "infer.units.under_icons": {},
    "infer.wrapping.mark_flowing_labels": False,
    "infer.wrapping.scattered_records": {},
    "infer.wrapping.wrappers_in": (),
    "columns.searches.labels.propose_labels": [],
    "columns.searches.paths.propose_paths": [],
    "columns.unaided.across._fixed_rows": [],
    "columns.unaided.across._lists_of_cells": [],
    "columns.unaided.cuts._between_kinds": [],
    "columns.unaided.cuts._shreds": False,
    "columns.unaided.furniture._is_among_facts": False,
    "columns.unaided.furniture.is_around": False,
    "columns.unaided.merging._is_reduced": False,
    "columns.unaided.derived._by_unit": [],
    "columns.unaided.wholes._whole": None,
}


@contextmanager
def replaced(name: str, make: Callable[[Any], Any]) -> Iterator[None]:
    """Put what *make* makes of a function in its place, in every module that has imported it."""
    module, _, attribute = name.rpartition(".")
    function = getattr(import_module(f"{PACKAGE}.{module}"), attribute)
    with ExitStack() as stack:
        for each in [each for key, each in sys.modules.items() if key.startswith(PACKAGE)]:
            if vars(each).get(attribute) is function:
                stack.enter_context(patch.object(each, attribute, make(function)))
        yield


def score(site: Site) -> tuple[float, float]:
    """Field and record F1, as `benchmarks.accuracy` has them."""
    pages, size = [Page(path.read_bytes()) for path in site.pages], learning_size(site)
    try:
        items = list(map(learn(pages[:size]).extract, pages))
    except PrefixwrapError:
        return 0, 0
    truths, outputs = (list(map(scoring.columns, each)) for each in (site.items, items))
    fields = scoring.varying_fields(truths[:size])
    pairings = [scoring.best_pairing(field, truths[:size], outputs[:size]) for field in fields]
    field = fmean(scoring.f1(*each.tally(truths[size:], outputs[size:])) for each in pairings)
    return field, scoring.record_f1(pairings, site.items[size:], items[size:]) or 0


def baseline(site: Site, names: list[str]) -> tuple[tuple[float, float], set[str]]:
    """The site's score, and the heuristics that had a say in it."""
    used = set()

    def watcher(name: str) -> Callable[[Any], Any]:
        def watched(function: Any, *arguments: Any) -> Any:
            if (answer := function(*arguments)) != HEURISTICS[name]:
                used.add(name)
            return answer

        return lambda function: lambda *arguments: watched(function, *arguments)

    with ExitStack() as stack:
        for name in names:
            stack.enter_context(replaced(name, watcher(name)))
        return score(site), used


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, nargs="+", help="see benchmarks/corpus.py")
    parser.add_argument("--only", nargs="+", choices=HEURISTICS, metavar="HEURISTIC")
    parser.add_argument("--most", type=int, help="skip the heuristics that more sites use")
    options = parser.parse_args()
    names = options.only or list(HEURISTICS)
    chosen = [site for corpus in options.corpora for site in sites(corpus, [])]
    runs = [(site, *baseline(site, names)) for site in chosen]
    print(f"{'heuristic':<40}{'sites':>6}{'field':>8}{'record':>8}")
    for name in sorted(names, key=lambda name: sum(name in used for *_, used in runs)):
        users = [(site, scores) for site, scores, used in runs if name in used]
        gains = ""
        if len(users) <= (options.most or len(users)):
            with replaced(name, lambda _, off=HEURISTICS[name]: lambda *_: off):
                pairs = [(scores, score(site)) for site, scores in users]
            gains = "".join(f"{sum(on[k] - off[k] for on, off in pairs):>+8.2f}" for k in (0, 1))
        print(f"{name:<40}{len(users):>6}{gains}", flush=True)


if __name__ == "__main__":
    main()
