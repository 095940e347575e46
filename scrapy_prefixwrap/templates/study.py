"""Learn a wrapper and check it. This is the slow part, which a crawl runs in a subprocess."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import mean
from typing import Any

from scrapy_prefixwrap.errors import LearningError
from scrapy_prefixwrap.learning import lacks, learn, widen
from scrapy_prefixwrap.page import Page
from scrapy_prefixwrap.templates.layout import Profile
from scrapy_prefixwrap.templates.watch import History, usual_fields, values_in
from scrapy_prefixwrap.wrapper import Wrapper

MIN_FITTING = 0.8
"""The share of its own pages that a candidate must read. A group may have a few strays."""
MIN_USUAL_FIELDS = 0.5
"""A page with fewer of the fields that its template always has is no variant of that layout."""
NAMES_SHOWN = 8
"""Fields that one line names."""


@dataclass(frozen=True)
class Known:
    """A layout in use, as plain data."""

    wrapper: str
    history: History
    samples: Sequence[Page]


@dataclass(frozen=True)
class Draft:
    """A candidate that has passed its checks."""

    wrapper: str
    profile: Profile
    note: str


@dataclass(frozen=True)
class Wanting:
    """What a sample has yet to show."""

    lacks: tuple[str, ...]


def first(
    pages: Sequence[Page], template: str, preprocess: bool, final: bool, before: Wanting | None
) -> Draft | Wanting:
    """A wrapper, if *pages* are rich, are *final*, or lack just what fewer lacked *before*."""
    wrapper = learn(pages, preprocess=preprocess, template=template)
    if not final and (wanting := Wanting(tuple(lacks(wrapper, pages)))).lacks and wanting != before:
        return wanting
    check_fit(wrapper, pages)
    names = wrapper.field_names
    return Draft(wrapper.dumps(), Profile.of(wrapper, pages), f"fields {listed(names)}")


def widened(known: Known, pages: Sequence[Page]) -> Draft:
    """A wrapper that reads more of *pages*, and the old samples as they were read before."""
    old, sample = Wrapper.loads(known.wrapper), [*known.samples, *pages]
    new = widen(old, sample)
    check_fit(new, pages)
    if changed := _changed(old, new, known.samples):
        raise LearningError(f"it would change what {listed(changed)} mean")
    added = [name for name in new.field_names if name not in old.field_names]
    if not added and _fit(new, pages) <= _fit(old, pages):
        raise LearningError("it would read no more")
    strangers = [page for page in pages if not old.match(page).fits]
    if strangers and _share_of_usual(known.history, new, strangers) < MIN_USUAL_FIELDS:
        raise LearningError("the pages lack most of the template's fields")
    # The new pages are the odd ones, so the crawl's own history is truer than this sample's.
    profile = Profile.of(new, sample)
    profile = replace(profile, history=profile.history | known.history)
    return Draft(new.dumps(), profile, f"new fields {listed(added)}" if added else "same fields")


def check_fit(wrapper: Wrapper, pages: Sequence[Page]) -> None:
    fitting = sum(wrapper.match(page).fits for page in pages)
    if fitting < MIN_FITTING * len(pages):
        raise LearningError(f"only {fitting} of the {len(pages)} pages fit what they taught")


def listed(names: Sequence[str]) -> str:
    rest = len(names) - NAMES_SHOWN
    return ", ".join(names[:NAMES_SHOWN]) + (f" and {rest} more" if rest > 0 else "")


def _fit(wrapper: Wrapper, pages: Sequence[Page]) -> float:
    return mean(wrapper.match(page).fit for page in pages)


def _read(wrapper: Wrapper, page: Page) -> dict[str, Any]:
    return dict(values_in(wrapper.extract(page)))


def _changed(old: Wrapper, new: Wrapper, pages: Sequence[Page]) -> list[str]:
    """The fields to which *new* mostly gives other values than *old*, or none."""
    filled, changed = Counter[str](), Counter[str]()
    for page in pages:
        after = _read(new, page)
        for name, value in _read(old, page).items():
            filled[name] += value is not None
            changed[name] += value is not None and after.get(name) != value
    return [name for name in filled if 2 * changed[name] > filled[name]]


def _share_of_usual(history: History, wrapper: Wrapper, pages: Sequence[Page]) -> float:
    usual = usual_fields(history)
    rows = [_read(wrapper, page) for page in pages]
    return mean([row.get(name) is not None for row in rows for name in usual] or [1])
