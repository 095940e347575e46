"""Fit the points by which fields are found by name, on sites with known values.

    pip install numpy scipy
    python -m benchmarks.fit_names CORPUS [CORPUS ...]

The model is a conditional logit: each true field chooses among "not found" and the columns that
surer fields leave to it. Each site is also asked for a field that it lacks. The fit is drawn
towards the present points, since some clues are rare in any corpus. It prints the share of the
fields that are rightly taken or left null, on sites that were left out of the fit, and the points.
"""

from __future__ import annotations

import argparse
import random
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import minimize

from benchmarks import scoring
from benchmarks.accuracy import learning_size
from benchmarks.corpus import Site, plain, schema_of, sites
from scrapy_prefixwrap import Page
from scrapy_prefixwrap.bind.by_name.evidence import NameEvidence
from scrapy_prefixwrap.bind.by_name.sample import AskedSample
from scrapy_prefixwrap.bind.by_name.shortlist import Option, Scope
from scrapy_prefixwrap.bind.weights import NAMES, NOT_FOUND
from scrapy_prefixwrap.locate.observing import observe
from scrapy_prefixwrap.schema.asked import Asked, asked_from

RIGHT = 0.7
"""The F1 from which a column counts as the true field."""
RIVALS = 60
"""Columns that are kept for a field. The others have too few points to bear on the fit."""
PULL = 8.0
"""The weight of the squared distance from the present points."""
FOLDS = 4
LACKING = """altitude bedrooms brand capacity coach color cuisine deadline director discount email
isbn material mileage nickname phone publisher salary sku sponsor venue voltage warranty weight"""
"""Names that few pages have. Known values give no example of a field that is not on the page."""

PRESENT = np.array(list(NAMES.values()))


class Choice(NamedTuple):
    """The strengths of the clues for each column that a field may take, and which are right."""

    clues: Any
    right: Any


def choices_of(site: Site) -> list[Choice]:
    size = learning_size(site)
    pages = [Page(page.read_bytes()) for page in site.pages[:size]]
    scope = AskedSample(observe([page.root for page in pages]), pages).shortlist
    asked = asked_from(schema_of([plain(item) for item in site.items[:size]]))
    truths = [scoring.columns(item) for item in site.items[:size]]
    return list(_choices(asked, (), scope, truths))


def _choices(
    asked: tuple[Asked, ...], path: tuple[str, ...], page: Scope, truths: list[dict]
) -> Iterator[Choice]:
    """Yield the fields' choices in the list of records that has most of them."""
    found = {x: list(_choices_in(x, asked, path, truths)) for x in (page.lists if path else [page])}
    if found:
        scope = max(found, key=lambda scope: sum(x.right.any() for x in found[scope]))
        yield from found[scope]
        names = " ".join(each.name for each in asked)
        draw = random.Random(names)
        lacking = Asked(draw.choice([name for name in LACKING.split() if name not in names]))
        at = draw.randint(1, len(asked))
        if any(not each.fields for each in asked):
            yield from _choices_in(
                scope, (*asked[:at], lacking, *asked[at:]), path, truths, lacking
            )
    for each in (each for each in asked if each.fields):
        yield from _choices(each.fields, (*path, each.name), page, truths)


def _choices_in(
    scope: Scope,
    asked: tuple[Asked, ...],
    path: tuple[str, ...],
    truths: list[dict],
    only: Asked | None = None,
) -> Iterator[Choice]:
    questions = NameEvidence(asked, scope, *path[-1:]).questions.values()
    values = [each for each in questions if each.options and not each.asked.fields]
    taken: set[Option] = set()
    for question in sorted(values, key=lambda each: -max(map(each.points, each.options))):
        free = (each for each in question.options if each not in taken)
        options = sorted(free, key=question.points, reverse=True)[:RIVALS]
        if options and only in (None, question.asked):
            field = (*path, question.asked.name)
            strengths = [dict(question.clues(each)) for each in options]
            yield Choice(
                np.array([[each.get(clue, 0) for clue in NAMES] for each in strengths], float),
                np.array([_f1(each, field, truths) >= RIGHT for each in options]),
            )
        taken.update(x for x in options[:1] if question.points(x) >= NameEvidence.enough)


def _f1(option: Option, field: tuple[str, ...], truths: list[dict]) -> float:
    outputs: list[dict] = [defaultdict(list) for _ in truths]
    for (page, *_), value in option.values.items():
        outputs[page][field].append(value)
    return scoring.f1(*scoring.Pairing(field, field).tally(truths, outputs))


def fitted(choices: list[Choice]) -> Any:
    def loss(points: Any) -> tuple[float, Any]:
        total, slope = PULL / 2 * ((points - PRESENT) ** 2).sum(), PULL * (points - PRESENT)
        for clues, right in choices:
            odds = np.exp(clues @ points - NOT_FOUND)
            every, true = 1 + odds.sum(), odds[right].sum() or 1
            total += np.log(every / true)
            slope += (odds / every - odds * right / true) @ clues
        return total, slope

    return minimize(loss, PRESENT, jac=True, method="L-BFGS-B").x


def is_right(choice: Choice, points: Any) -> bool:
    """Whether the best column is right and is taken, or none is right and none is taken."""
    scores = choice.clues @ points
    is_taken = scores.max() >= NameEvidence.enough
    return bool(choice.right[scores.argmax()] if is_taken else not choice.right.any())


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("corpora", type=Path, nargs="+", help="see benchmarks/corpus.py")
    by_site = [choices_of(site) for each in parser.parse_args().corpora for site in sites(each, [])]
    left_out = []
    for fold in range(FOLDS):
        points = fitted([x for k, some in enumerate(by_site) if k % FOLDS != fold for x in some])
        left_out += [is_right(each, points) for some in by_site[fold::FOLDS] for each in some]
    every = [each for some in by_site for each in some]
    print(f"right with the present points: {np.mean([is_right(x, PRESENT) for x in every]):.3f}")
    print(f"right with points fitted to other sites: {np.mean(left_out):.3f}")
    for clue, old, new in zip(NAMES, PRESENT, fitted(every), strict=True):
        print(f"{clue:<26}{old:>6.1f}{new:>6.1f}")


if __name__ == "__main__":
    main()
