"""Fit the weights for examples or for redesigns, on sites with known values.

    pip install numpy scipy
    python -m benchmarks.fit_weights examples CORPUS [CORPUS ...] --cache features.json

Each true field chooses among the options that binding scores for it. For redesigns, each field is
also shown without its right options, and must then choose none. Each site is learned from a few
pages and from many, and each real redesign is also made backwards. Those show the same entities in
both layouts, which a crawl seldom does, so every site also gets a made-up redesign of its later
pages. `benchmarks.fitting` has the model.

It prints how many fields get a right option and how many a wrong one, by the present weights and
by those fitted without the field's site. Then come the present weights and the fitted ones.
Every fit is drawn towards the present weights, which have seen all the sites.
"""

from __future__ import annotations

import argparse
import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import permutations, product
from math import inf
from pathlib import Path
from typing import Any
from unittest.mock import patch

from benchmarks import scoring
from benchmarks.accuracy import MIN_RIGHT, example_pages, learning_size
from benchmarks.corpus import Site, plain, sites
from benchmarks.fitting import Choice, Model, cached, left_out
from benchmarks.restyling import restyled
from scrapy_prefixwrap import Example, Page
from scrapy_prefixwrap.bind import assignment
from scrapy_prefixwrap.bind.resemblance.evidence import MIN_POINTS
from scrapy_prefixwrap.bind.wanted import leaves_of
from scrapy_prefixwrap.bind.weights import EXAMPLES, REDESIGNS
from scrapy_prefixwrap.errors import ExampleError, LearningError
from scrapy_prefixwrap.learning import learn, relearn

MAX_VALUES = 300
"""An option is judged on the pages that have so many true values between them."""
AS_GOOD = 0.01
"""An option with so little less F1 than the best one is right too."""
OTHER_DATA = 0.1
"""An option with less F1 reads other data than the field, and not a poorer copy."""
SAMPLE_SIZES = (3, 6, 12)
"""Weights that are fitted on large samples alone are too low for small ones."""
LACKING_WEIGHT = 0.05
"""What a field without its right options counts. A redesign drops few of a page's fields."""
PULL = 5
"""A choice does not show two fields' rivalry, so the present weights count for much."""
MODELS = {
    # A tenth of a point decides between examples' options, and most of a point in a redesign.
    # The fixed weights do their work outside one field's choice, or on pages that are rare in a
    # corpus: a layout that the sample lacks, or a title that gains a subtitle.
    "examples": Model(
        EXAMPLES,
        none=-inf,
        sharpness=5,
        fixed=("examples", "tie", "searched", "searched list", "likely values", "fills every gap"),
    ),
    "redesigns": Model(
        REDESIGNS,
        none=MIN_POINTS,
        sharpness=1.5,
        fixed=("further place", "of several slots", "joined"),
    ),
}


def choices_during(
    learning: Callable[[], object], items: dict[Page, dict], pairings: dict[str, scoring.Pairing]
) -> Iterator[tuple[Choice, list[float]]]:
    """Yield the options that *learning* scores for each field, with the F1 of each.

    *items* has the true item of each page that the fields are bound on.
    """
    truths = {page.text: scoring.columns(item) for page, item in items.items()}
    best: dict[str, tuple[list[float], list[Any]]] = {}
    find = assignment._options

    def noted(wanted: Any, evidence: Any, candidates: Any) -> Any:
        options = find(wanted, evidence, candidates)
        if options and not wanted.fields and (pairing := pairings.get(wanted.path)):
            scores = [_f1(each.entry, candidates, pairing, truths) for each in options]
            if max(scores) > max(best.get(wanted.path, ([0], []))[0]):
                best[wanted.path] = scores, options
        return options

    with patch.object(assignment, "_options", noted):
        learning()
    for scores, options in best.values():
        if max(scores) >= MIN_RIGHT:
            right = [score >= max(scores) - AS_GOOD for score in scores]
            yield Choice([list(each.reasons) for each in options], right), scores


def _f1(entry: Any, candidates: Any, pairing: scoring.Pairing, truths: dict[str, dict]) -> float:
    true, given, count = [], {}, 0
    for page in candidates.sample.pages:
        if count < MAX_VALUES:
            true.append(truths[page.page.text])
            given[page] = []
            count += len(true[-1].get(pairing.field, ()))
    for context in (each for each in candidates.contexts if each.matched in given):
        given[context.matched] += leaves_of(context.read(entry))
    return scoring.f1(*pairing.tally(true, [{pairing.column: each} for each in given.values()]))


def examples_of(site: Site) -> Iterator[Choice]:
    items = _items(site, 0, learning_size(site))
    pages = list(items)
    examples = [Example(pages[k], plain(site.items[k])) for k in example_pages(site, 2)]
    fields = {field for item in site.items for field in scoring.columns(item)}
    pairings = {".".join(field): scoring.Pairing(field, field) for field in fields}
    for some, taught in (pages, examples), (pages[: SAMPLE_SIZES[1]], examples[:1]):
        with suppress(ExampleError):  # One example cannot teach true and false.
            found = choices_during(partial(learn, some, examples=taught), items, pairings)
            yield from (choice for choice, _ in found)


def redesigns_of(site: Site) -> Iterator[Choice]:
    size = min(SAMPLE_SIZES[1], len(site.pages) // 2)
    later = _items(site, size, 2 * size).items()
    made_up = {restyled(page, len(site.name)): item for page, item in later}
    yield from _redesign(_items(site, 0, size), made_up)
    if site.name.endswith("-before"):
        other = Site.load(Path(re.sub("-before$", "-after", str(site.folder))))
        for pair, size in product(permutations((site, other)), SAMPLE_SIZES):
            yield from _redesign(*(_items(each, 0, size) for each in pair))


def _items(site: Site, start: int, end: int) -> dict[Page, dict]:
    pairs = zip(site.pages[start:end], site.items[start:end], strict=True)
    return {Page(page.read_bytes()): item for page, item in pairs}


def _redesign(old: dict[Page, dict], new: dict[Page, dict]) -> Iterator[Choice]:
    try:
        wrapper = learn(old)
    except LearningError:
        return
    truths = list(map(scoring.columns, old.values()))
    was = truths, [scoring.columns(wrapper.extract(page)) for page in old]
    found = (scoring.best_pairing(field, *was) for field in scoring.varying_fields(truths))
    pairings = {".".join(p.column): p for p in found if scoring.f1(*p.tally(*was)) >= MIN_RIGHT}
    for choice, scores in choices_during(lambda: relearn(wrapper, old, new), new, pairings):
        yield choice
        if rest := [x for x, f1 in zip(choice.features, scores, strict=True) if f1 < OTHER_DATA]:
            yield Choice(rest, [False] * len(rest))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("table", choices=MODELS)
    parser.add_argument("corpora", type=Path, nargs="+", help="see benchmarks/corpus.py")
    parser.add_argument("--cache", type=Path, help="a file that keeps the features")
    options = parser.parse_args()
    collect = examples_of if options.table == "examples" else redesigns_of
    every = (site for each in options.corpora for site in sites(each, []))
    found = cached(options.cache, lambda: [list(collect(site)) for site in every])
    model, by_site = MODELS[options.table], [[Choice(*x) for x in some] for some in found if some]

    def fitted(choices: list[Choice]) -> Any:
        counts = [1 if any(each.right) else LACKING_WEIGHT for each in choices]
        return model.fitted(choices, counts, pull=PULL)

    present = [(choice, model.present) for some in by_site for choice in some]
    for title, tried in ("present", present), ("left out", left_out(by_site, fitted)):
        taken = Counter((any(x.right), model.outcome(x, weights)) for x, weights in tried)
        print(
            f"{title}: {taken[True, True]} right, {taken[True, False]} wrong, "
            f"{taken[True, None]} not found. Of the fields that a page lacks, "
            f"{taken[False, False]} take other data and {taken[False, None]} take none"
        )
    model.show(fitted([choice for some in by_site for choice in some]))


if __name__ == "__main__":
    main()
