"""From sample pages to a wrapper."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace

from scrapy_prefixwrap.bind.asking import ask, asked_again, with_examples
from scrapy_prefixwrap.bind.by_name.sample import AskedSample
from scrapy_prefixwrap.bind.redesign import redesigned
from scrapy_prefixwrap.bind.resemblance.points import pair_pages
from scrapy_prefixwrap.bind.reteaching import is_better, retaught, taught_wider, unplaced
from scrapy_prefixwrap.bind.sample import MatchedSample
from scrapy_prefixwrap.bind.teaching import teach
from scrapy_prefixwrap.bind.widening import widened
from scrapy_prefixwrap.errors import LearningError
from scrapy_prefixwrap.infer.outliers import foreign_pages
from scrapy_prefixwrap.locate.anchors import with_anchors
from scrapy_prefixwrap.locate.constants import with_wordings
from scrapy_prefixwrap.locate.observing import observe
from scrapy_prefixwrap.notes import Note
from scrapy_prefixwrap.page import Page
from scrapy_prefixwrap.page.formats import format_of, tree_of
from scrapy_prefixwrap.schema.asked import Asked, Fields, asked_from
from scrapy_prefixwrap.schema.build import build_schema
from scrapy_prefixwrap.schema.captions import with_headers
from scrapy_prefixwrap.schema.columns import Observed
from scrapy_prefixwrap.schema.examples import Example
from scrapy_prefixwrap.schema.model import Entry, Records, nodes_of
from scrapy_prefixwrap.schema.richness import shortcomings
from scrapy_prefixwrap.ufre.grammar import Element, Symbol, pruned
from scrapy_prefixwrap.ufre.notation import notation
from scrapy_prefixwrap.wrapper import Wrapper, template_name, unnamed

GC_THRESHOLD = 2_000_000
"""Objects between collections, for a process that only learns. Nearly all live to the end."""


def learn(
    pages: Iterable[Page | str | bytes],
    *,
    examples: Iterable[Example] = (),
    fields: Fields | None = None,
    preprocess: bool = True,
    template: str | None = None,
) -> Wrapper:
    """A wrapper for pages of one template. Their order makes no difference.

    With *examples* it gives their fields in their shape, and their pages are part of the sample.
    With *fields* it gives exactly those. They are names, a JSON Schema or an item class.
    """
    if isinstance(pages, str | bytes):
        raise TypeError("pages must be several pages, not one text")
    if template is not None:
        try:
            template_name(template)
        except ValueError as error:
            raise LearningError(str(error)) from None
    asked = () if fields is None else asked_from(fields)
    if examples := list(examples):
        if not all(isinstance(example, Example) for example in examples):
            raise TypeError("each of examples must be an Example")
        given = [page if isinstance(page, Page) else Page(page) for page in pages]
        taught = teach(given, examples, preprocess=preprocess, template=template).wrapper
        if not asked:
            return taught
        return with_examples(_learn_by_name(as_sample(given), asked, preprocess, template), taught)
    if asked:
        return _learn_by_name(as_sample(pages), asked, preprocess, template)
    return _learn_unaided(as_sample(pages), preprocess, template)


def _learn_by_name(
    sample: list[Page], asked: tuple[Asked, ...], preprocess: bool, template: str | None
) -> Wrapper:
    foreign = foreign_pages([page.root for page in sample])
    sample = [page for number, page in enumerate(sample) if number not in foreign]
    matched = AskedSample(_observe(sample, preprocess), sample)
    return _with_anchors_and_wordings(ask(matched, asked, template), matched.observed)


def _learn_unaided(sample: list[Page], preprocess: bool, template: str | None) -> Wrapper:
    foreign = [sample[number] for number in foreign_pages([page.root for page in sample])]
    observed = _observe([page for page in sample if page not in foreign], preprocess)
    fields = with_headers(build_schema(observed), observed)
    if observed.pages == 1:
        fields = _listing_alone(fields)
    if all(entry.furniture for entry in fields):
        raise LearningError("the pages differ in nothing that could be a field")
    grammar = pruned(observed.grammar, nodes_of(fields))
    notes = tuple(
        Note("", "set_aside", f"{name} was set aside, for it has another template than the rest")
        for name in (page.name or "a page" for page in foreign)
    )
    name = template or unnamed(notation(grammar, {}))
    return _with_anchors_and_wordings(Wrapper(name, fields, grammar, doubts=notes), observed)


def _listing_alone(fields: tuple[Entry, ...]) -> tuple[Entry, ...]:
    """On a single page, only the records of a list can be compared with each other."""
    if not any(isinstance(entry, Records) and entry.main for entry in fields):
        raise LearningError(
            "it takes two different pages, or one with a list of records, "
            "to tell a template from its data"
        )
    return tuple(
        entry if isinstance(entry, Records) and entry.main else replace(entry, furniture=True)
        for entry in fields
    )


def _with_anchors_and_wordings(wrapper: Wrapper, observed: Observed) -> Wrapper:
    """*wrapper*, ready for later pages where a field has moved or a constant has changed."""
    grammar = with_anchors(wrapper.grammar, observed)
    if not wrapper.taught:
        grammar = with_wordings(grammar, observed, nodes_of(wrapper.shown()))
    return replace(wrapper, grammar=grammar)


def widen(wrapper: Wrapper, pages: Iterable[Page | str | bytes]) -> Wrapper:
    """*wrapper*, learned again from its sample and from pages that fit it only in part.

    Every field keeps its name, shape and meaning. New data gets new names, unless it was taught.
    """
    sample = as_sample(pages)
    if wrapper.asked or not wrapper.taught:
        matched = _matched(wrapper, sample)
        return _with_anchors_and_wordings(
            asked_again(widened(wrapper, matched), matched), matched.observed
        )
    wider = taught_wider(wrapper, sample)
    if wider.lost:
        with suppress(LearningError):
            if is_better(again := relearn(wider, sample, sample), wider, sample):
                return again
    return wider


def relearn(
    wrapper: Wrapper,
    old_pages: Iterable[Page | str | bytes],
    new_pages: Iterable[Page | str | bytes],
) -> Wrapper:
    """A wrapper for the layout of *new_pages*, with the template and the fields of *wrapper*.

    *old_pages* are pages that *wrapper* reads. A field that the evidence does not place is null
    and listed in `Wrapper.lost`. New data gets new names.
    """
    old, new = as_sample(old_pages), as_sample(new_pages)
    if wrapper.taught and any(format_of(page.text) != "html" for page in (*old[:1], *new[:1])):
        # Outside HTML nothing but the values of the same URLs is evidence.
        lost = tuple(map(unplaced, wrapper.fields))
        carried = replace(wrapper, fields=lost, grammar=Element(0, Symbol("html")), earlier=())
        pairs = pair_pages(old, (), new, ())
    else:
        matched = _matched(wrapper, new)
        carried, pairs = redesigned(wrapper, old, matched)
        carried = _with_anchors_and_wordings(asked_again(carried, matched), matched.observed)
        if wrapper.asked:
            return carried
    return retaught(wrapper, old, carried, new, pairs) if wrapper.taught else carried


def lacks(wrapper: Wrapper, pages: Iterable[Page | str | bytes]) -> list[str]:
    """What *pages* have yet to show to be a rich sample for *wrapper*, a line for each thing."""
    grammar = wrapper.grammar
    roots = [tree_of(page, grammar.symbol.tag, grammar.unrepaired) for page in as_sample(pages)]
    return shortcomings(Observed(grammar, roots), wrapper.fields)


def as_sample(pages: Iterable[Page | str | bytes]) -> list[Page]:
    """The different pages, in an order that depends only on their content."""
    given = (page if isinstance(page, Page) else Page(page) for page in pages)
    distinct = {page.text: page for page in given}
    return [distinct[text] for text in sorted(distinct)]


def _matched(wrapper: Wrapper, sample: list[Page]) -> MatchedSample:
    """Return the sample under a new grammar, of the kind that *wrapper* was learned with."""
    if wrapper.taught and wrapper.asked:
        return AskedSample(_observe(sample), sample)
    return MatchedSample.of(_observe(sample, constants=wrapper.taught), sample)


def _observe(sample: list[Page], preprocess: bool = True, constants: bool = False) -> Observed:
    if not sample:
        raise LearningError("there are no pages to learn from")
    return observe([page.root for page in sample], preprocess, constants)
