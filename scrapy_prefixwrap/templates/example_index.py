"""Which examples teach which template, and which have been learned already."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import replace
from hashlib import sha256
from itertools import starmap

from w3lib.url import canonicalize_url

from scrapy_prefixwrap.bind.examples.example import Example
from scrapy_prefixwrap.page import Page
from scrapy_prefixwrap.templates.layout import Layout
from scrapy_prefixwrap.templates.shape import ALIKE, Shape, Signature, alike_among, sign

TemplateExamples = dict[str, Example]
"""The examples of one template, by their digests."""


class ExampleIndex:
    """The examples by their digests. A taught layout keeps those, so an edit is noticed."""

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
    def missing(self) -> dict[str, str]:
        """The URLs of the examples that have no page yet, by their normal forms."""
        urls = (each.url for each in self._examples.values() if each.page is None)
        return {canonicalize_url(url): url for url in urls if url}

    def supply(self, key: str, page: Page) -> None:
        """Give *page* to the examples that lack one, and whose URL has the normal form *key*."""
        for digest, example in self._examples.items():
            if example.page is None and canonicalize_url(example.url or "") == key:
                self._place(digest, page)

    def _place(self, digest: str, page: Page) -> None:
        # The example keeps a page without a tree, which can be sent to the subprocess.
        self._examples[digest] = replace(self._examples[digest], page=Page(page.text, page.url))
        self._signatures[digest] = sign(page)

    def like(self, shape: Shape, templates: Mapping[str, list[Layout]]) -> TemplateExamples:
        """Return the examples that no template has learned, and whose pages are like *shape*."""
        learned = _learned(templates) if self._signatures else set()
        return {
            digest: self._examples[digest]
            for digest, signature in self._signatures.items()
            if digest not in learned and shape.likeness(signature) >= ALIKE
        }

    def revisions(
        self, templates: Mapping[str, list[Layout]]
    ) -> Iterator[tuple[Layout, TemplateExamples]]:
        """Yield the layouts whose examples have changed since they were learned."""
        for name, layouts in templates.items() if self._examples else ():
            for layout in layouts if name not in self._revised else ():
                had = layout.profile.lessons
                examples = {key: self._examples[key] for key in had if key in self._examples}
                for key, example in self.like(layout.profile.shape, templates).items():
                    if self._nearest(key, templates) == name:
                        examples[key] = example
                if examples and examples.keys() != set(had) and not layout.pinned:
                    yield layout, examples

    def _nearest(self, digest: str, templates: Mapping[str, list[Layout]]) -> str:
        """Return the template that an example's page is most like."""
        shapes = {layout: layout.profile.shape for each in templates.values() for layout in each}
        return alike_among(shapes, self._signatures[digest])[0].template

    def revised(self, template: str) -> None:
        """Note that *template* is done. Two workers with different examples must not take turns."""
        self._revised.add(template)

    def unused(self, templates: Mapping[str, list[Layout]]) -> Sequence[Example]:
        learned = _learned(templates)
        return [example for digest, example in self._examples.items() if digest not in learned]


def by_template(
    examples: TemplateExamples, pages: Sequence[Page], are_fixes: bool = False
) -> list[tuple[list[str], list[int]]]:
    """Split examples whose pages look alike into those of different templates.

    Each list of digests comes with the positions of the *pages* that are nearest to it, the
    largest first. Details (a heading and a text) and indexes (a heading and a list) can look alike,
    and then only their examples tell them apart: both are whole items, with a key in common and
    others of their own. Examples that *are_fixes* of named fields never do.
    """
    spots = {key: sign(page).keys() for key, page in zip(examples, pages_of(examples), strict=True)}

    def disagree(one: str, other: str) -> bool:
        keys = examples[one].item.keys(), examples[other].item.keys()
        shares_little = 0 < 2 * len(keys[0] & keys[1]) <= len(keys[0] | keys[1])
        differ = all(starmap(_each_has_its_own, [keys, (spots[one], spots[other])]))
        return shares_little and differ and not are_fixes

    parts: list[list[str]] = []
    for key in examples:
        if part := next((x for x in parts if not all(disagree(key, other) for other in x)), None):
            part.append(key)
        else:
            parts.append([key])
    if len(parts) == 1:
        return [(parts[0], list(range(len(pages))))]
    positions: list[list[int]] = [[] for _ in parts]
    for position, page in enumerate(pages):
        own = sign(page).keys()
        distances = [min(len(own ^ spots[key]) for key in part) for part in parts]
        positions[distances.index(min(distances))].append(position)
    return sorted(zip(parts, positions, strict=True), key=lambda pair: -len(pair[1]))


def pages_of(examples: TemplateExamples) -> list[Page]:
    return [each.page for each in examples.values() if isinstance(each.page, Page)]


def _each_has_its_own(one: Set[object], other: Set[object]) -> bool:
    return not (one <= other or other <= one)


def _learned(templates: Mapping[str, list[Layout]]) -> set[str]:
    return {key for each in templates.values() for layout in each for key in layout.profile.lessons}


def _digest(example: Example) -> str:
    text = example.page.text if isinstance(example.page, Page) else example.page
    content = json.dumps([example.url, text, example.item, example.reject], default=str)
    return sha256(content.encode()).hexdigest()[:16]
