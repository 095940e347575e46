"""From sample pages to a wrapper."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

from scrapy_prefixwrap.bind.asking import ask, asked_again
from scrapy_prefixwrap.bind.by_name.asked import Fields, asked_from
from scrapy_prefixwrap.bind.by_name.searches import with_named_searches
from scrapy_prefixwrap.bind.correcting import with_examples
from scrapy_prefixwrap.bind.examples.example import Example
from scrapy_prefixwrap.bind.new_data import new_data
from scrapy_prefixwrap.bind.placing import NO_GRAMMAR, Placements, unplaced, with_placements
from scrapy_prefixwrap.bind.redesign import found_again, redesigned
from scrapy_prefixwrap.bind.reteaching import taught_again, with_old_values
from scrapy_prefixwrap.bind.same_values import rebound
from scrapy_prefixwrap.bind.teaching import teach
from scrapy_prefixwrap.columns.richness import shortcomings
from scrapy_prefixwrap.columns.sample import Sample
from scrapy_prefixwrap.columns.searches.observing import observe
from scrapy_prefixwrap.errors import LearningError
from scrapy_prefixwrap.infer.outliers import foreign_pages
from scrapy_prefixwrap.notes import Note
from scrapy_prefixwrap.page import Page
from scrapy_prefixwrap.page.formats import format_of
from scrapy_prefixwrap.wrapper import Wrapper, template_name
from scrapy_prefixwrap.wrapper.fields import Asked, Entry, Records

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
    examples = list(examples)
    if not all(isinstance(example, Example) for example in examples):
        raise TypeError("each of examples must be an Example")
    given = [page if isinstance(page, Page) else Page(page) for page in pages]
    if examples and not asked:
        return teach(given, examples, preprocess=preprocess, template=template)
    distinct = as_sample(given)
    foreign = [distinct[number] for number in foreign_pages([page.root for page in distinct])]
    own = [page for page in distinct if page not in foreign]
    sample = observe(own, preprocess)
    if asked:
        wrapper = ask(with_named_searches(sample, asked), asked, template)
    else:
        wrapper = _unaided(sample, template)
    notes = (
        Note("", "set_aside", f"{name} was set aside, for it has another template than the rest")
        for name in (page.name or "a page" for page in foreign)
    )
    wrapper = replace(wrapper, doubts=(*wrapper.doubts, *notes))
    return with_examples(wrapper, examples, given, preprocess) if examples else wrapper


def _unaided(sample: Sample, template: str | None) -> Wrapper:
    fields = sample.suggested
    if len(sample.pages) == 1:
        fields = _listing_alone(fields)
    if all(entry.furniture for entry in fields):
        raise LearningError(
            "the pages differ in nothing that could be a field. Give pages about different things"
        )
    blank = Wrapper(template or "", (), NO_GRAMMAR)
    return with_placements(blank, {entry.name: entry for entry in fields}, sample)


def _listing_alone(fields: tuple[Entry, ...]) -> tuple[Entry, ...]:
    """One page shows what varies only in a list. Its title and next page are data on any page."""
    if not any(isinstance(entry, Records) and entry.main for entry in fields):
        raise LearningError(
            "it takes two different pages, or one with a list of records, "
            "to tell a template from its data"
        )
    return tuple(
        replace(each, furniture=True)
        if not (each.main if isinstance(each, Records) else each.name in ("title", "next_url"))
        else each
        for each in fields
    )


def widen(wrapper: Wrapper, pages: Iterable[Page | str | bytes]) -> Wrapper:
    """*wrapper*, learned again from its sample and from pages that fit it only in part.

    Every field keeps its name, shape and meaning. New data gets new names, unless it was taught.
    """
    if wrapper.taught and not wrapper.asked:
        try:
            sample, placements = taught_again(wrapper, as_sample(pages))
        except LearningError:
            return wrapper
    else:
        sample = _sample_for(wrapper, as_sample(pages))
        placements = rebound(wrapper, wrapper.fields, sample)
    if wrapper.lost and _is_html(each.page for each in sample.pages):
        placements = {**placements, **found_again(wrapper, placements, sample)}
    return _with_additions(wrapper, placements, sample)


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
    lost = tuple(map(unplaced, wrapper.fields))
    carried = replace(wrapper, fields=lost, grammar=NO_GRAMMAR, earlier=(), doubts=())
    # Outside HTML, nothing but the old values is evidence.
    if not wrapper.taught or _is_html([*old[:1], *new[:1]]):
        sample = _sample_for(wrapper, new)
        carried = _with_additions(carried, redesigned(wrapper, old, sample), sample)
    return with_old_values(wrapper, old, carried, new) if wrapper.taught else carried


def with_asked(
    wrapper: Wrapper, asked: tuple[Asked, ...], pages: Iterable[Page], preprocess: bool = True
) -> Wrapper:
    """A taught *wrapper* with just the *asked* fields. Those that it has keep their places."""
    sample = with_named_searches(observe(as_sample(pages), preprocess), asked)
    named = ask(sample, asked, wrapper.template)
    changed = {each.name for each in wrapper.asked if each not in asked}
    kept = {e.name: e for e in wrapper.fields if not e.absent and e.name not in changed}
    found = {each.name: each for each in named.fields if each.name not in kept}
    fields = tuple(kept.get(each.name) or unplaced(each) for each in named.fields)
    doubts = tuple(note for note in named.doubts if not any(map(note.is_about, kept)))
    blank = replace(wrapper, fields=fields, asked=asked, per_record=named.per_record, doubts=doubts)
    return with_placements(blank, found, sample, only=found)


def _with_additions(wrapper: Wrapper, placements: Placements, sample: Sample) -> Wrapper:
    """Place the fields that *wrapper* had, and those that only the new sample shows."""
    more = (asked_again if wrapper.taught else new_data)(wrapper, placements, sample)
    return with_placements(wrapper, {**placements, **more}, sample)


def _is_html(pages: Iterable[Page]) -> bool:
    return all(format_of(page.text) == "html" for page in pages)


def lacks(wrapper: Wrapper, pages: Iterable[Page | str | bytes]) -> list[str]:
    """What *pages* have yet to show to be a rich sample for *wrapper*, a line for each thing."""
    return shortcomings(Sample(wrapper.grammar, as_sample(pages)), wrapper.fields)


def as_sample(pages: Iterable[Page | str | bytes]) -> list[Page]:
    """The different pages, in an order that depends only on their content."""
    given = (page if isinstance(page, Page) else Page(page) for page in pages)
    distinct = {page.text: page for page in given}
    return [distinct[text] for text in sorted(distinct)]


def _sample_for(wrapper: Wrapper, pages: list[Page]) -> Sample:
    """Return the pages under a new grammar, of the kind that *wrapper* was learned with."""
    if wrapper.taught and wrapper.asked:
        return with_named_searches(observe(pages), wrapper.asked)
    return observe(pages, constants=wrapper.taught)
