"""Infer a sample's grammar, and add searches for the content that it does not set apart."""

from __future__ import annotations

from collections.abc import Sequence

from scrapy_prefixwrap.columns.sample import Sample
from scrapy_prefixwrap.columns.searches.coverage import TextCoverage
from scrapy_prefixwrap.columns.searches.labels import propose_labels
from scrapy_prefixwrap.columns.searches.paths import SearchProposal, propose_paths
from scrapy_prefixwrap.columns.unaided.build import chosen, gathered
from scrapy_prefixwrap.errors import LearningError
from scrapy_prefixwrap.infer.engine import Learner
from scrapy_prefixwrap.infer.occurrences import Occurrences
from scrapy_prefixwrap.page import Page


def observe(pages: Sequence[Page], preprocess: bool = True, constants: bool = False) -> Sample:
    """Return the pages, matched against the grammar that is inferred from them.

    The sample's `chosen` columns are settled, so a search that is added later is not among them.
    """
    if not pages:
        raise LearningError("there are no pages to learn from")
    roots = [page.root for page in pages]
    occurrences = Occurrences(roots)
    learner = Learner(occurrences, preprocess, constants)
    sample = Sample(learner.grammar(), pages)
    entries, proposals = gathered(sample), list[SearchProposal]()
    if preprocess:  # MATCH alone may fall back to the whole body, and that is its result.
        coverage = TextCoverage(occurrences.roots, sample, entries)
        proposals = propose_paths(occurrences.roots, coverage) + propose_labels(roots, coverage)
    if proposals:
        sample.add_searches([learner.search(search, roots, many) for search, many in proposals])
        entries = gathered(sample)
    elif preprocess and len(pages) > 1 and not _has_template(sample):
        raise LearningError("the pages have no template in common. Give pages of one kind")
    sample.chosen = chosen(sample, entries)
    return sample


def _has_template(sample: Sample) -> bool:
    """Whether most pages share some element of their body."""
    return any(
        2 * len({key[0] for key in sample.matched[node]}) > len(sample.pages) and len(trail) > 2
        for node, trail in sample.trails.items()
        if trail[-1].id == node and trail[:2][-1].symbol.tag != "head"
    )
