"""Infer a sample's grammar, and add searches for the content that it does not set apart."""

from __future__ import annotations

from collections.abc import Sequence

from lxml.etree import _Element

from scrapy_prefixwrap.errors import LearningError
from scrapy_prefixwrap.infer.engine import Learner
from scrapy_prefixwrap.infer.sample import Sample
from scrapy_prefixwrap.locate.coverage import TextCoverage
from scrapy_prefixwrap.locate.labels import propose_labels
from scrapy_prefixwrap.locate.paths import propose_paths
from scrapy_prefixwrap.schema.build import drafted
from scrapy_prefixwrap.schema.columns import Observed


def observe(
    roots: Sequence[_Element], preprocess: bool = True, constants: bool = False
) -> Observed:
    """The grammar of some pages, with what they have at each of its slots."""
    sample = Sample(roots)
    learner = Learner(sample, preprocess, constants)
    observed = Observed(learner.grammar(), roots)
    if not preprocess:  # MATCH alone may fall back to the whole body, and that is its result
        return observed
    observed.draft = drafted(observed)
    coverage = TextCoverage(sample.roots, observed, observed.draft)
    proposals = *propose_paths(sample.roots, coverage), *propose_labels(roots, coverage)
    searches = tuple(learner.search(search, roots, many) for search, many in proposals)
    if len(roots) > 1 and not (searches or observed.has_template):
        raise LearningError("the pages have no template in common")
    if searches:
        observed.add_searches(searches)
    return observed
