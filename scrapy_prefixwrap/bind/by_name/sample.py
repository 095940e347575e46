"""A sample with the shortlist of columns that asked fields are chosen from."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from scrapy_prefixwrap.bind.by_name.shortlist import Scope
from scrapy_prefixwrap.bind.by_name.wholes import main_text_columns, main_text_searches, with_wholes
from scrapy_prefixwrap.bind.sample import Sample
from scrapy_prefixwrap.page import Page
from scrapy_prefixwrap.schema.build import candidates
from scrapy_prefixwrap.schema.columns import Observed, columns_in


class AskedSample(Sample):
    """Pages under the grammar of the *unaided* learner, with searches for their main text."""

    def __init__(self, unaided: Observed, pages: Sequence[Page]) -> None:
        grammar, roots = unaided.grammar, [page.root for page in pages]
        self._unaided, self._searches = unaided, main_text_searches(unaided, roots)
        grammar = replace(grammar, searches=(*grammar.searches, *self._searches))
        super().__init__(grammar, pages, observed=None if self._searches else unaided)

    @cached_property
    def shortlist(self) -> Scope:
        entries = with_wholes(candidates(self._unaided), self._unaided)
        main_text = list(main_text_columns(self._searches, self.observed))
        return Scope([*entries, *main_text], main_text=frozenset(columns_in(main_text)))
