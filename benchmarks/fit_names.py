"""Fit the weights by which fields are found by name, on sites with known values.

    pip install numpy scipy
    python -m benchmarks.fit_names CORPUS [CORPUS ...] --cache features.json

The model is a conditional logit: each true field chooses among the columns and "not found". Each
site is also asked for fields that it lacks. No feature depends on the order of the names. The fit
is drawn towards the present weights, since some features are rare in any corpus. Those have seen
every site, so a fit that leaves sites out starts from their signs alone.

It prints, for sites that were left out of the fit, the share of the true fields that are found and
the share of the chosen columns that are wrong. Then come the present weights and the fitted ones.
With the features in the cache a fit takes seconds. Delete the cache when a feature changes.
"""

from __future__ import annotations

import argparse
import random
import re
from collections.abc import Iterator
from functools import partial
from itertools import groupby, islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from benchmarks import fitting, scoring
from benchmarks.accuracy import learning_size
from benchmarks.corpus import Site, plain, schema_of, sites
from scrapy_prefixwrap import Page
from scrapy_prefixwrap.bind.assignment import Placement
from scrapy_prefixwrap.bind.by_name.asked import asked_from
from scrapy_prefixwrap.bind.by_name.options import (
    MAX_OPTIONS,
    MIN_AGREEMENT,
    ranked_options,
    with_rivalry,
)
from scrapy_prefixwrap.bind.by_name.searches import with_named_searches
from scrapy_prefixwrap.bind.by_name.types import fillers
from scrapy_prefixwrap.bind.by_name.wording import Name
from scrapy_prefixwrap.bind.wanted import Wanted, wanted_by_name
from scrapy_prefixwrap.bind.weights import NAMES, NOT_FOUND
from scrapy_prefixwrap.columns.candidates import Candidates
from scrapy_prefixwrap.columns.column import Column
from scrapy_prefixwrap.columns.searches.observing import observe

RIGHT = 0.8
"""The F1 from which a column counts as the true field."""
MAX_PAGES, MANY_VALUES = 3, 100
"""A column with many values is judged on a few pages."""
RIVALS = 30
"""Columns that are kept for a field. The others have too few points to bear on the fit."""
BLIND_PULL, BLIND_WEIGHT = 0.5, 2.0
"""The pull, and the size of every weight that it pulls towards, where sites are left out."""
LACKING_FIELDS, LACKING_WEIGHT = 5, 0.4
"""How many fields that it lacks a page or a list is asked for, and how much each of them counts."""
LACKING = """altitude author bedrooms brand capacity category coach color cuisine date deadline
director discount email isbn location material mileage nickname old_price phone price publisher
rating salary sku sponsor status tags venue voltage warranty weight poll signature biography
requirements instructions shipping deposit updated founded subtitle logo video_url views fax
start_time review_count original_title company_name""".split()
"""Known values give no example of a field that is not on the page, so some of these are asked."""

MODEL = fitting.Model(NAMES, none=NOT_FOUND)


class Choice(NamedTuple):
    """The features and the F1 of each column that a field may take."""

    field: str
    is_true: bool
    features: list[dict[str, float]]
    scores: list[float]
    agreements: list[list[float | None]]
    """How far each two of the best columns have the same values."""


def choices_of(site: Site) -> list[Choice]:
    size = learning_size(site)
    pages = [Page(page.read_bytes()) for page in site.pages[:size]]
    asked = asked_from(schema_of([plain(item) for item in site.items[:size]]))
    sample = with_named_searches(observe(pages), asked)
    truths = [scoring.columns(item) for item in site.items[:size]]
    return list(choices_in(Candidates(sample), list(map(wanted_by_name, asked)), truths))


def choices_in(page: Candidates, wanted: list[Wanted], truths: list[dict]) -> Iterator[Choice]:
    """Yield the fields' choices on the page, or in the list of records that has most of them."""
    values = [each for each in wanted if not each.fields]
    scopes = [page] if "." not in wanted[0].path else list(map(page.within, page.regions()))
    scopes = [each for each in scopes if values and each.overview.content]

    def found_in(scope: Candidates) -> float:
        columns = scope.overview.columns
        return sum(max(_f1(column, each, truths) for column in columns) for each in values)

    if scopes:
        scope = max(scopes, key=found_in) if scopes[1:] else scopes[0]
        yield from _choices(scope, values, truths)
    for each in (each for each in wanted if each.fields):
        yield from choices_in(page, list(each.fields.values()), truths)


def _lacking(values: list[Wanted], scope: Candidates) -> list[Wanted]:
    """Return some fields that the page seems not to have."""

    def is_lacking(name: Name) -> bool:
        descriptions = (each.description for each in scope.overview.columns)
        is_named = any(max(name.matches(each).values()) > 0.5 for each in descriptions)
        is_shown = not (name.is_special or name.qualifiers) and scope.overview.of_kind(name.kind)
        return not (is_named or is_shown or any(x.words.words == name.words for x in values))

    names = random.Random(" ".join(each.name for each in values)).sample(LACKING, len(LACKING))
    kinds = {each.words.kind for each in values}  # These have a look-alike, so they come first.
    fields = [wanted_by_name(asked_from(name)[0]) for name in names]
    fields.sort(key=lambda each: each.words.kind not in kinds)
    return list(islice((each for each in fields if is_lacking(each.words)), LACKING_FIELDS))


def _options(scope: Candidates, wanted: list[Wanted]) -> dict[Wanted, list[Placement]]:
    """Ask for the true fields together, and then for them with one lacking field at a time."""
    alone = {each: ranked_options(each, scope)[:RIVALS] for each in wanted}
    found = with_rivalry(alone)
    for each in _lacking(wanted, scope):
        found[each] = with_rivalry(alone | {each: ranked_options(each, scope)[:RIVALS]})[each]
    return found


def _choices(scope: Candidates, wanted: list[Wanted], truths: list[dict]) -> Iterator[Choice]:
    for each, options in _options(scope, wanted).items():
        columns = [option.column for option in options]
        if options:
            yield Choice(
                each.path,
                any(tuple(each.path.split(".")) in truth for truth in truths),
                [dict(option.reasons) for option in options],
                [_f1(column, each, truths) for column in columns],
                [
                    [scope.overview.agreement(a, b) for b in columns[:MAX_OPTIONS]]
                    for a in columns[:MAX_OPTIONS]
                ],
            )


def _f1(column: Column, wanted: Wanted, truths: list[dict]) -> float:
    field, unless = tuple(wanted.path.split(".")), fillers(wanted, column)
    pages = range(min(len(truths), MAX_PAGES) if len(column.values) > MANY_VALUES else len(truths))
    outputs = [{field: [x for x in column.by_page.get(n, ()) if x not in unless]} for n in pages]
    given, true = (
        sum(len(x.get(field, ())) for x in each) for each in (outputs, truths[: len(pages)])
    )
    if not true or scoring.f1(min(given, true), given, true) < RIGHT / 2:
        return 0.0
    return scoring.f1(*scoring.Pairing(field, field).tally(truths[: len(pages)], outputs))


def _for_model(choice: Choice) -> fitting.Choice:
    features = [list(each.items()) for each in choice.features]
    return fitting.Choice(features, [score >= RIGHT for score in choice.scores])


def fitted(choices: list[Choice], start: Any = None, pull: float = fitting.PULL) -> Any:
    # A special name that the page has no word for is null whatever the weights are.
    choices = [x for x in choices if any(each.get("unnamed", 0) < 1 for each in x.features)]
    counts = [1 if each.is_true else LACKING_WEIGHT for each in choices]
    return MODEL.fitted(list(map(_for_model, choices)), counts, start, pull)


def outcome(choice: Choice, weights: Any) -> tuple[float, float]:
    """Return the chance of the best column, and its F1."""
    odds = np.exp(MODEL.matrix(_for_model(choice))[:MAX_OPTIONS] @ weights - NOT_FOUND)
    agreements = np.array(choice.agreements[odds.argmax()], float)
    chance = odds[agreements >= MIN_AGREEMENT].sum() / (1 + odds[agreements >= 0].sum())
    chance = min(chance, 1 - choice.features[odds.argmax()].get("unnamed", 0) / 2)
    return chance, choice.scores[odds.argmax()]


def report(by_site: list[list[Choice]]) -> Any:
    blind = partial(fitted, start=BLIND_WEIGHT * np.sign(MODEL.present), pull=BLIND_PULL)
    every = [choice for some in by_site for choice in some]
    left_out = [outcome(*each) for each in fitting.left_out(by_site, blind)]
    true = sum(each.is_true for each in every)
    print(f"{true} true fields; a column is right for {sum(max(x.scores) >= RIGHT for x in every)}")
    for title, outcomes in (
        ("present", [outcome(x, MODEL.present) for x in every]),
        ("left out", left_out),
    ):
        for least in 0.3, 0.4, 0.5, 0.6, 0.7:
            taken = np.array([score >= RIGHT for chance, score in outcomes if chance >= least])
            print(f"{title}, {least}: found {taken.sum() / true:.3f}, wrong {1 - taken.mean():.3f}")
    return fitted(every)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("corpora", type=Path, nargs="+", help="see benchmarks/corpus.py")
    parser.add_argument("--cache", type=Path, help="a file that keeps the features")
    options = parser.parse_args()
    every = (site for each in options.corpora for site in sites(each, []))
    # A site before and after its redesign is left out as one.
    versions = groupby(every, key=lambda site: re.sub("-(before|after)$", "", site.name))
    found = fitting.cached(
        options.cache, lambda: [[x for site in v for x in choices_of(site)] for _, v in versions]
    )
    MODEL.show(report([[Choice(*x) for x in some] for some in found]))


if __name__ == "__main__":
    main()
