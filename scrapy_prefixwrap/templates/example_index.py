"""Which examples teach which template, and which have been learned already."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from hashlib import sha256

from scrapy_prefixwrap.page import Page
from scrapy_prefixwrap.schema.examples import Example
from scrapy_prefixwrap.templates.layout import Layout
from scrapy_prefixwrap.templates.shape import ALIKE, Shape, Signature, sign

TemplateExamples = dict[str, Example]
"""The examples of one template, by their digests."""


class ExampleIndex:
    """The examples go by digests, which a taught layout keeps, so an edit of one is noticed."""

    def __init__(self, examples: Iterable[Example], templates: Mapping[str, list[Layout]]) -> None:
        self._examples = {_digest(example): example for example in examples}
        self._signatures: dict[str, Signature] = {}
        self._revised: set[str] = set()
        if not self._examples or _learned(templates) == self._examples.keys():
            self._examples = {}
        for digest, example in self._examples.items():
            if isinstance(example.page, Page):
                self._place(digest, example.page)

    @property
    def missing(self) -> set[str]:
        """The URLs of the examples that have no page yet."""
        return {each.url for each in self._examples.values() if each.url and each.page is None}

    def supply(self, url: str, page: Page) -> None:
        for digest, example in self._examples.items():
            if example.page is None and example.url == url:
                self._place(digest, page)

    def _place(self, digest: str, page: Page) -> None:
        # The example keeps a page without a tree, which can be sent to the subprocess.
        self._examples[digest] = replace(self._examples[digest], page=Page(page.text, page.url))
        self._signatures[digest] = sign(page)

    def like(self, shape: Shape, templates: Mapping[str, list[Layout]]) -> TemplateExamples:
        """The examples that no template has learned, and whose pages are like *shape*."""
        learned = _learned(templates) if self._signatures else set()
        return {
            digest: self._examples[digest]
            for digest, signature in self._signatures.items()
            if digest not in learned and shape.likeness(signature) >= ALIKE
        }

    def revisions(
        self, templates: Mapping[str, list[Layout]]
    ) -> Iterator[tuple[Layout, TemplateExamples]]:
        """The layouts whose examples have changed since they were learned."""
        for name, layouts in templates.items() if self._examples else ():
            for layout in layouts if name not in self._revised else ():
                had = layout.profile.lessons
                examples = {key: self._examples[key] for key in had if key in self._examples}
                examples |= self.like(layout.profile.shape, templates)
                if examples and examples.keys() != set(had) and not layout.pinned:
                    yield layout, examples

    def revised(self, template: str) -> None:
        """Once is enough. Two workers with different examples would take turns for ever."""
        self._revised.add(template)

    def unused(self, templates: Mapping[str, list[Layout]]) -> Sequence[Example]:
        learned = _learned(templates)
        return [example for digest, example in self._examples.items() if digest not in learned]


def _learned(templates: Mapping[str, list[Layout]]) -> set[str]:
    return {key for each in templates.values() for layout in each for key in layout.profile.lessons}


def _digest(example: Example) -> str:
    text = example.page.text if isinstance(example.page, Page) else example.page
    content = json.dumps([example.url, text, example.item, example.reject], default=str)
    return sha256(content.encode()).hexdigest()[:16]
