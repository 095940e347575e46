"""From a sample and examples to a wrapper that gives the examples' fields, in their shape."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from scrapy_prefixwrap.bind.assignment import Placement, bind
from scrapy_prefixwrap.bind.candidates import Candidates
from scrapy_prefixwrap.bind.examples.audit import NOT_GIVEN, PageExample, check, leave_out, sift
from scrapy_prefixwrap.bind.examples.evidence import ExampleEvidence
from scrapy_prefixwrap.bind.examples.expected import (
    by_name,
    expected_of,
    faults,
    values_in,
    wanted_from_values,
)
from scrapy_prefixwrap.bind.examples.islands import is_held, with_islands
from scrapy_prefixwrap.bind.examples.searches import pruned_with_searches, with_searches
from scrapy_prefixwrap.bind.sample import MatchedSample
from scrapy_prefixwrap.bind.wanted import Wanted, wanted_in
from scrapy_prefixwrap.errors import ExampleError, LearningError
from scrapy_prefixwrap.infer import infer
from scrapy_prefixwrap.locate.anchors import with_anchors
from scrapy_prefixwrap.notes import Note
from scrapy_prefixwrap.page import Page
from scrapy_prefixwrap.page.formats import DATA, format_of, tree_of
from scrapy_prefixwrap.schema.captions import with_headers
from scrapy_prefixwrap.schema.columns import Observed
from scrapy_prefixwrap.schema.examples import Example
from scrapy_prefixwrap.schema.model import Entry, Field, Records, entries_in, nodes_of
from scrapy_prefixwrap.text import typed_key
from scrapy_prefixwrap.ufre.grammar import Element, Symbol
from scrapy_prefixwrap.ufre.notation import notation
from scrapy_prefixwrap.wrapper import Wrapper, unnamed

MAX_FAULTS = 0.1
"""A lenient teaching leaves out a field that misses a larger share of its values."""
BY_PLACE = "is known only by its place among look-alikes, and is null where they are more or fewer"


@dataclass(frozen=True)
class Teaching:
    wrapper: Wrapper
    left_out: dict[str, str] = field(default_factory=dict)
    """Why a lenient teaching has left each field out, by its dotted name."""


def teach(
    pages: Iterable[Page],
    examples: Iterable[Example],
    *,
    lenient: bool = False,
    preprocess: bool = True,
    template: str | None = None,
) -> Teaching:
    """Learn the wrapper that gives the *examples*. The *pages* show it more of their template.

    `ExampleError` says that an example is malformed or cannot be given. A *lenient* teaching is
    for items that a program made: their lists are taken as complete, and a field that cannot be
    given is left out. What remains in doubt is in the wrapper's ``doubts``.
    """
    pages = list(pages)
    located = [_located(example, n, pages) for n, example in enumerate(examples, 1)]
    fields, left_out = {}, {}
    given = by_name([(example.name, example.item) for example, _ in located])
    notes = _own_url(given, [page for _, page in located])
    for name, values in given.items():
        try:
            fields[name] = wanted_from_values(name, values)
        except ExampleError as error:
            if not lenient:
                raise
            left_out[name] = str(error)
    for path, count in Counter(wanted.path for wanted in wanted_in(fields)).most_common(1):
        if count > 1:
            raise ExampleError(f"{path} names both a field and one in a list; rename either")
    teacher = Teacher(pages, located, fields, lenient, preprocess)
    wrapper = teacher.wrapper(template)
    return Teaching(replace(wrapper, doubts=(*notes, *wrapper.doubts)), left_out | teacher.left_out)


def in_doubt(path: str, choices: str) -> Note:
    """The note that the examples allow several *choices* for a field."""
    advice = "the first is taken, and an example of that page would settle it"
    return Note(path, "in_doubt", f"may be {choices}; {advice}")


def _located(example: Example, number: int, pages: list[Page]) -> tuple[Example, Page]:
    page = example.page
    if page is None:
        page = next((each for each in pages if example.url and each.url == example.url), None)
    elif not isinstance(page, Page):
        page = Page(page, example.url)
    name = example.name or f"example {number}" + (f" ({page.url})" if page and page.url else "")
    if page is None:
        raise ExampleError(f'{name}: no page of the sample has its URL; give the "page" as well')
    return replace(example, name=name), page


def _own_url(given: dict[str, list[tuple[str, Any]]], pages: list[Page]) -> list[Note]:
    """Every item has its page's address as ``url``, so that name cannot be taught."""
    own = {None, *(page.url for page in pages)}
    if all(isinstance(url, str | None) and url in own for _, url in given.pop("url", ())):
        return []
    return [Note("url", "reserved", "is the page's own address, so give a link another name")]


def _sample(
    pages: Sequence[Page],
    examples: Sequence[tuple[Example, Page]],
    fields: dict[str, Wanted],
    preprocess: bool,
) -> MatchedSample:
    """Return the sample, in an order that depends only on its content."""
    names = {page.text: page.name or f"page {n}" for n, page in enumerate(pages, 1)}
    labelled = {page.text: page for _, page in examples}  # An example's page keeps its URL.
    distinct = {page.text: page for page in pages} | labelled
    ordered = [distinct[text] for text in sorted(distinct)]
    kind = format_of(examples[0][1].text)
    grammar = Element(0, Symbol("html"))
    if kind in ("html", DATA):
        roots = [tree_of(page, kind) for page in ordered]
        grammar = replace(infer(roots, preprocess=preprocess, constants=True), symbol=Symbol(kind))
    if kind == "html":
        typed = [
            (page.root, expected_of(each.item, fields, page.base_url)) for each, page in examples
        ]
        others = [page.root for page in ordered if page.text not in labelled]
        grammar = with_searches(grammar, fields, typed, others)
    return MatchedSample(grammar, ordered, names)


class Teacher:
    """Binds the *fields* of some examples, each of which is given with its page."""

    def __init__(
        self,
        pages: Sequence[Page],
        examples: Sequence[tuple[Example, Page]],
        fields: dict[str, Wanted],
        lenient: bool,
        preprocess: bool,
    ) -> None:
        if not examples:
            raise ExampleError("there are no examples")
        self._fields, self._lenient = fields, lenient
        self._sample = _sample(pages, examples, fields, preprocess)
        matched = {each.page.text: each for each in self._sample.pages}
        self._examples = [PageExample.of(e, matched[page.text], fields) for e, page in examples]
        self._notes: list[Note] = []
        self.left_out: dict[str, str] = {}

    def wrapper(self, template: str | None) -> Wrapper:
        try:
            entries = self._entries()
        finally:
            typed_key.cache_clear()
        grammar = pruned_with_searches(self._sample, nodes_of(entries))
        observed = Observed(grammar, [each.root for each in self._sample.pages])
        entries, grammar = with_headers(entries, observed), with_anchors(grammar, observed)
        identity = notation(grammar, {}) + " ".join(self._fields)
        wrapper = Wrapper(template or unnamed(identity), entries, grammar, taught=True)
        self._audit(wrapper)
        return replace(wrapper, doubts=tuple(dict.fromkeys(self._notes)))

    def _audit(self, wrapper: Wrapper) -> None:
        """Run the finished wrapper on each example's page, and note what does not come back."""
        for example in self._examples:
            item = wrapper.extract(example.matched.page)
            for breach in example.breaches(item, self._fields):
                raise ExampleError(breach)
            if "_error" in item:
                self._notes.append(Note("", "misfit", f"{example.name}: {item['_error']}"))
            elif not self._lenient:
                read = wrapper.read(wrapper.match(example.matched.page))
                self._notes += example.misses(read, self._fields)

    def _entries(self) -> tuple[Entry, ...]:
        examples, sample = self._examples, self._sample
        if self._lenient:
            for path, reason in sift(examples, self._fields).items():
                self._leave_out(path, reason)
        else:
            check(examples, self._fields)
        targets = {n: [e.target(n) for e in examples if n in e.expected] for n in self._fields}
        rejected = {(path, e.matched): v for e in examples for path, v in e.rejected.items()}
        candidates = Candidates(sample)
        evidence = ExampleEvidence(sample, targets, candidates.contexts, rejected, self._lenient)
        fields = list(self._fields.values())
        placements = bind(fields, evidence, candidates)
        entries = [
            e for each in fields if (e := self._entry(each, placements.get(each.name), evidence))
        ]
        if not nodes_of(tuple(entries)):
            reasons = "; ".join(list(self.left_out.values())[:3])
            raise ExampleError(reasons or "the examples have no value to learn from")
        lists = [entry for entry in entries if isinstance(entry, Records)]
        main = max(lists, key=lambda entry: self._size(entry.name), default=None)
        return tuple(replace(main, main=True) if main and e is main else e for e in entries)

    def _leave_out(self, path: str, reason: str) -> None:
        self.left_out[path] = reason
        leave_out(path, self._examples, self._fields)

    def _size(self, name: str) -> int:
        """Count the values that the examples have for a field."""
        return sum(1 for each in self._examples for _ in values_in(each.expected.get(name, ())))

    def _entry(
        self, wanted: Wanted, placement: Placement | None, evidence: ExampleEvidence
    ) -> Entry | None:
        """Return the field as it was bound or as an island wrapper, or None to leave it out."""
        name, entry, cause = wanted.name, placement.entry if placement else wanted.unbound(), ""
        if not self._size(name):
            self._notes.append(
                Note(name, "no_value", "stays empty, for no example has a value of it")
            )
            return wanted.unbound()
        examples = [each for each in self._examples if name in each.expected]
        targets, others = [each.target(name) for each in examples], evidence.others(wanted)
        try:
            entry = with_islands(self._sample, wanted, entry, targets, others, self._lenient)
        except LearningError as error:
            cause = f": {error}"
        for each in placement.walk() if placement and entry is placement.entry else ():
            if each.doubt:
                self._notes.append(in_doubt(each.wanted.path, each.doubt))
        held = (
            path for path, each in entries_in((entry,)) if type(each) is Field and is_held(each)
        )
        self._notes += [Note(path, "by_place", BY_PLACE) for path in held]
        counts = [faults(entry, [target]) for target in targets]
        message = f"{examples[counts.index(max(counts))].name}: {name} {NOT_GIVEN}{cause}"
        if self._lenient and sum(counts) > MAX_FAULTS * self._size(name):
            self._leave_out(name, message)
            return None
        if not nodes_of((entry,)):
            raise ExampleError(message)
        return entry
