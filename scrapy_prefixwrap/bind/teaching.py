"""From a sample and examples to a wrapper that gives the examples' fields, in their shape."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from scrapy_prefixwrap.bind.assignment import Placement, bind
from scrapy_prefixwrap.bind.examples.audit import NOT_GIVEN, PageExample, check, leave_out, sift
from scrapy_prefixwrap.bind.examples.evidence import ExampleEvidence
from scrapy_prefixwrap.bind.examples.example import Example
from scrapy_prefixwrap.bind.examples.expected import (
    Target,
    by_name,
    count_values,
    expected_of,
    faults,
    wanted_from_values,
)
from scrapy_prefixwrap.bind.examples.islands import is_held, with_islands
from scrapy_prefixwrap.bind.examples.known import taught
from scrapy_prefixwrap.bind.examples.searches import SearchProposer
from scrapy_prefixwrap.bind.placing import NO_GRAMMAR, with_placements
from scrapy_prefixwrap.bind.wanted import Wanted, wanted_in
from scrapy_prefixwrap.columns.candidates import Candidates
from scrapy_prefixwrap.columns.sample import Sample
from scrapy_prefixwrap.errors import ExampleError, LearningError
from scrapy_prefixwrap.infer import infer
from scrapy_prefixwrap.notes import Note
from scrapy_prefixwrap.page import Page
from scrapy_prefixwrap.page.formats import DATA, format_of, tree_of
from scrapy_prefixwrap.ufre.grammar import Symbol, ids_in
from scrapy_prefixwrap.wrapper import Wrapper
from scrapy_prefixwrap.wrapper.fields import Entry, Records, nodes_of

MAX_FAULTS = 0.1
"""A lenient teaching leaves out a field that misses a larger share of its values."""
BY_PLACE = "is known only by its place among look-alikes, and is null where they are more or fewer"
IN_DOUBT = "the first is taken, and an example of that page would settle it"


def teach(
    pages: Iterable[Page],
    examples: Iterable[Example],
    *,
    lenient: bool = False,
    preprocess: bool = True,
    template: str | None = None,
) -> Wrapper:
    """Learn the wrapper that gives the *examples*. The *pages* show it more of their template.

    `ExampleError` says that an example is malformed or cannot be given. A *lenient* teaching is
    for items that a program made: their lists are taken as complete, and a field that cannot be
    given is left out. The wrapper's ``doubts`` say so, and say what else remains in doubt.
    """
    teacher = Teacher(list(pages), list(examples), lenient=lenient, preprocess=preprocess)
    blank = Wrapper(template or "", (), NO_GRAMMAR, taught=True)
    wrapper = with_placements(blank, teacher.placements(), teacher.sample)
    notes = dict.fromkeys([*teacher.notes, *teacher.audit(wrapper)])
    return replace(wrapper, doubts=tuple(notes))


def with_page(example: Example, number: int, pages: Sequence[Page]) -> tuple[Example, Page]:
    """Return the example under the name that messages give it, and its page."""
    page = example.page
    if page is None:
        page = next((each for each in pages if example.url and each.url == example.url), None)
    elif not isinstance(page, Page):
        page = Page(page, example.url)
    name = example.name or f"example {number}" + (f" ({page.url})" if page and page.url else "")
    if page is None:
        raise ExampleError(f'{name}: no page of the sample has its URL; give the "page" as well')
    return replace(example, page=page, name=name), page


def notes_on(placement: Placement) -> Iterator[Note]:
    """Yield what the examples leave in doubt about a field, or about the fields of a list."""
    for each in placement.walk():
        if each.doubt:
            yield Note(each.wanted.path, "in_doubt", f"may be {each.doubt}; {IN_DOUBT}")
        if not each.wanted.fields and is_held(each.entry):
            yield Note(each.wanted.path, "by_place", BY_PLACE)


class Teacher:
    """Checks examples against their pages, and binds their fields.

    The fields have the shape of the examples' values, unless they are *known* from a wrapper.
    """

    def __init__(
        self,
        pages: Sequence[Page],
        examples: Sequence[Example],
        known: dict[str, Wanted] | None = None,
        lenient: bool = False,
        preprocess: bool = True,
    ) -> None:
        if not examples:
            raise ExampleError("there are no examples")
        located = [with_page(example, n, pages) for n, example in enumerate(examples, 1)]
        self._lenient = lenient
        self.notes: list[Note] = []
        self.fields = self._shape(located, known or {})
        self.sample = _sample(pages, located, self.fields, preprocess)
        matched = {each.page.text: each for each in self.sample.pages}
        self.examples = [PageExample.of(e, matched[page.text], self.fields) for e, page in located]
        if lenient:
            for path, reason in sift(self.examples, self.fields).items():
                self._leave_out(path, reason)
        else:
            check(self.examples, self.fields)

    def _shape(
        self, located: Sequence[tuple[Example, Page]], known: dict[str, Wanted]
    ) -> dict[str, Wanted]:
        fields = dict(known)
        given = by_name([(example.name, example.item) for example, _ in located])
        own = {None, *(page.url for _, page in located)}
        if not all(isinstance(url, str | None) and url in own for _, url in given.pop("url", ())):
            text = "is the page's own address, so give a link another name"
            self.notes.append(Note("url", "reserved", text))
        for name in (name for name in given if name not in known):
            try:
                fields[name] = wanted_from_values(name, given[name])
            except ExampleError as error:
                if not self._lenient:
                    raise
                self.notes.append(Note(name, "left_out", str(error)))
        for path, count in Counter(wanted.path for wanted in wanted_in(fields)).most_common(1):
            if count > 1:
                raise ExampleError(f"{path} names both a field and one in a list; rename either")
        return fields

    @property
    def left_out(self) -> list[str]:
        """Why a lenient teaching has left fields out."""
        return [note.text for note in self.notes if note.code == "left_out"]

    def targets(self, name: str) -> list[Target]:
        return [each.target(name) for each in self.examples if name in each.expected]

    def bind(self, targets: dict[str, list[Target]]) -> dict[str, Placement]:
        """Return the best way to read each field: by the grammar, or else by an island wrapper."""
        rejected = {(path, e.matched): v for e in self.examples for path, v in e.rejected.items()}
        candidates = Candidates(self.sample)
        by_field = {self.fields[name]: own for name, own in targets.items()}
        known = taught(self.sample, by_field, candidates.contexts)
        fields = [known[name] for name in targets if _size(targets[name])]
        found = bind(fields, ExampleEvidence(rejected, self._lenient), candidates)
        for wanted in fields:
            placement = found.get(wanted.name) or Placement(wanted, wanted.unbound(), 0)
            assert wanted.known
            try:
                entry = with_islands(wanted.known, placement.entry, self._lenient)
            except LearningError as error:
                found[wanted.name] = replace(placement, doubt=str(error))
            else:
                is_same = entry is placement.entry
                found[wanted.name] = placement if is_same else Placement(wanted, entry, 0)
        return found

    def placements(self) -> dict[str, Entry]:
        """Return how to read each field, but for those that a lenient teaching leaves out."""
        targets = {name: self.targets(name) for name in self.fields}
        found, entries = self.bind(targets), {}
        for name, own in targets.items():
            if name not in found:
                text = "stays empty, for no example has a value of it"
                self.notes.append(Note(name, "no_value", text))
                entries[name] = self.fields[name].unbound()
                continue
            entry = found[name].entry
            counts = {
                e.name: faults(entry, [e.target(name)]) for e in self.examples if name in e.expected
            }
            cause = "" if nodes_of((entry,)) else f": {found[name].doubt}"
            message = f"{max(counts, key=counts.__getitem__)}: {name} {NOT_GIVEN}{cause}"
            if self._lenient and sum(counts.values()) > MAX_FAULTS * _size(own):
                self._leave_out(name, message)
            elif cause:
                raise ExampleError(message)
            else:
                entries[name] = entry
                self.notes += notes_on(found[name])
        if not nodes_of(tuple(entries.values())):
            reasons = "; ".join(self.left_out[:3])
            raise ExampleError(reasons or "the examples have no value to learn from")
        lists = [entry for entry in entries.values() if isinstance(entry, Records)]
        if main := max(lists, key=lambda entry: _size(targets[entry.name]), default=None):
            entries[main.name] = replace(main, main=True)
        return entries

    def audit(self, wrapper: Wrapper) -> Iterator[Note]:
        """Run the finished wrapper on each example's page, and say what does not come back."""
        for example in self.examples:
            match = wrapper.match(example.matched.page)
            if not match.fits:
                yield Note("", "misfit", f"{example.name}: {match.reason}")
                continue
            read = wrapper.read(match)
            for breach in example.breaches(read.values, self.fields):
                raise ExampleError(breach)
            if not self._lenient:
                yield from example.misses(read, self.fields)

    def _leave_out(self, path: str, reason: str) -> None:
        self.notes.append(Note(path, "left_out", reason))
        leave_out(path, self.examples, self.fields)


def _size(targets: Sequence[Target]) -> int:
    return sum(count_values(each.expected) for each in targets)


def _sample(
    pages: Sequence[Page],
    examples: Sequence[tuple[Example, Page]],
    fields: dict[str, Wanted],
    preprocess: bool,
) -> Sample:
    """Return the sample, in an order that depends only on its content."""
    names = {page.text: page.name or f"page {n}" for n, page in enumerate(pages, 1)}
    names = {page.text: example.name for example, page in examples} | names
    labelled = {page.text: page for _, page in examples}  # An example's page keeps its URL.
    distinct = {page.text: page for page in pages} | labelled
    ordered = [distinct[text] for text in sorted(distinct)]
    kind, grammar = format_of(examples[0][1].text), NO_GRAMMAR
    if kind in ("html", DATA):
        roots = [tree_of(page, kind) for page in ordered]
        grammar = replace(infer(roots, preprocess=preprocess, constants=True), symbol=Symbol(kind))
    if kind == "html":
        typed = [
            (page.root, expected_of(each.item, fields, page.base_url)) for each, page in examples
        ]
        others = [page.root for page in ordered if page.text not in labelled]
        proposer = SearchProposer(max(ids_in(grammar)) + 1)
        grammar = replace(grammar, searches=proposer.searches(fields, typed, others))
    return Sample(grammar, ordered, names)
