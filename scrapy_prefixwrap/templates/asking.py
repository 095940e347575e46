"""Decide which templates have the fields that were asked for, and so give a crawl's items."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace

from scrapy_prefixwrap.learning import learn, with_asked
from scrapy_prefixwrap.page import Page
from scrapy_prefixwrap.templates.jobs import Draft, LayoutData, checked_history, listed
from scrapy_prefixwrap.templates.layout import Profile
from scrapy_prefixwrap.wrapper import Wrapper
from scrapy_prefixwrap.wrapper.fields import Asked

MIN_FOUND = 0.5
"""A template needs more than this share of the best one's fields. Any page has a title."""


def found_in(wrapper: Wrapper) -> set[str]:
    """Return the names of the item's fields that the wrapper has a place for."""
    return {each.name for each in wrapper.row_fields if not each.absent}


def gives_items(wrapper: Wrapper, others: Iterable[Wrapper]) -> bool:
    """Return whether a wrapper's pages give items, where the *others* compete with it.

    Own pages and a listing never both do, or each entity would come twice. Own pages win a tie.
    """
    if not (wrapper.taught and wrapper.asked):
        return wrapper.taught
    rivals = [wrapper, *(each for each in others if each.taught)]
    best = max(rivals, key=lambda each: (len(found_in(each)), not each.per_record))
    is_near = len(found_in(wrapper)) > MIN_FOUND * len(found_in(best))
    return is_near and wrapper.per_record == best.per_record


def first_asked(
    unaided: Draft, pages: Sequence[Page], asked: tuple[Asked, ...], preprocess: bool
) -> Draft:
    """Return the draft with the *asked* fields or, if the pages have none, the *unaided* one.

    That one then only serves to recognise its pages, and its notes say what they lack.
    """
    old = Wrapper.loads(unaided.wrapper)
    new = learn(pages, fields=asked, preprocess=preprocess, template=old.template)
    if found_in(new):
        return replace(_draft(new, pages, unaided.cause), template=unaided.template)
    note = "it has none of the fields"
    return replace(unaided, wrapper=replace(old, asked=asked, doubts=new.doubts).dumps(), note=note)


def asked_anew(known: LayoutData, asked: tuple[Asked, ...], preprocess: bool) -> Draft:
    """Return a stored layout with other *asked* fields. Those that it had keep their places."""
    old, pages, lessons = known.wrapper, known.samples, known.profile.lessons
    if not old.taught:
        return first_asked(Draft("taught", known.text, known.profile, ""), pages, asked, preprocess)
    if not lessons:
        unaided = learn(pages, preprocess=preprocess, template=old.template)
        draft = first_asked(_draft(unaided, pages, "taught"), pages, asked, preprocess)
        new = Wrapper.loads(draft.wrapper)
        if not new.taught or new.per_record or old.per_record:
            return draft
    return _draft(with_asked(old, asked, pages, preprocess), pages, "taught", lessons)


def _draft(
    wrapper: Wrapper, pages: Sequence[Page], cause: str, lessons: Sequence[str] = ()
) -> Draft:
    profile = Profile.of(pages, checked_history(wrapper, pages), lessons)
    note = f"fields {listed(sorted(found_in(wrapper)))}"
    return Draft(cause, wrapper.dumps(), profile, note)
