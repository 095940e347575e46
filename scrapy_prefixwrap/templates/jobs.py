"""Learn a wrapper and check it. This is the slow part, which a crawl runs in a subprocess."""

from __future__ import annotations

from collections.abc import Container, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import mean

from scrapy_prefixwrap.bind.correcting import with_examples
from scrapy_prefixwrap.bind.examples.example import Example
from scrapy_prefixwrap.bind.placing import placed_in
from scrapy_prefixwrap.errors import LearningError
from scrapy_prefixwrap.learning import lacks, learn, relearn, widen
from scrapy_prefixwrap.page import Page
from scrapy_prefixwrap.templates.documents import body_of
from scrapy_prefixwrap.templates.drift import Health, History, filled_in, history_of
from scrapy_prefixwrap.templates.layout import Profile
from scrapy_prefixwrap.templates.predecessors import is_thin
from scrapy_prefixwrap.templates.urls import name_for
from scrapy_prefixwrap.templates.waiting import MIN_GROUP
from scrapy_prefixwrap.ufre.grammar import documents_in
from scrapy_prefixwrap.wrapper import Wrapper
from scrapy_prefixwrap.wrapper.fields import Asked, Entry, Field, Records, entries_in

MIN_FITTING = 0.8
"""The share of its own pages that a candidate must read. A group may have a few odd ones."""
MIN_USUAL_FIELDS = 0.5
"""A page with no more of the fields that its template always has is no variant of that layout."""
MIN_MOVED = 3
"""Pages that must lack a field before it is looked for elsewhere. Fewer are too little evidence."""
NAMES_SHOWN = 8
"""Fields that one line names."""


@dataclass(frozen=True)
class LayoutData:
    """A layout in use, as plain data that can be sent to the subprocess."""

    text: str
    profile: Profile
    samples: Sequence[Page]
    others: Sequence[str] = ()
    """The template's other wrappers, whose names are taken."""

    @cached_property
    def wrapper(self) -> Wrapper:
        wrapper = Wrapper.loads(self.text)
        for other in () if wrapper.taught else map(Wrapper.loads, self.others):
            wrapper = _with_names(wrapper, other)
        return wrapper


@dataclass(frozen=True)
class Draft:
    """A new wrapper that has passed its checks, and is yet to be stored."""

    cause: str
    wrapper: str
    profile: Profile
    note: str
    lost: Sequence[str] = ()
    doubts: Sequence[str] = ()
    replaces: bool = False
    """Whether the layout that it was learned from goes out of use."""
    template: str = ""
    """The name of its template, if that is a new one."""


@dataclass(frozen=True)
class Shortfall:
    """What a sample has yet to show."""

    lacks: tuple[str, ...]


def learn_first(
    pages: Sequence[Page],
    template: str | None,
    preprocess: bool,
    final: bool,
    before: Shortfall | None,
    taken: Container[str] = (),
) -> Draft | Shortfall:
    """Return a wrapper if *pages* are rich, are *final*, or lack what fewer lacked *before*.

    Without a *template*, it is named by its URLs or its kind of page, with a name not yet *taken*.
    """
    wrapper = learn(pages, preprocess=preprocess, template=template)
    if not final and (lacking := tuple(lacks(wrapper, pages))) and Shortfall(lacking) != before:
        return Shortfall(lacking)
    if template is None:
        kind, urls = _kind(wrapper), (page.url for page in pages)
        # The first wrapper for documents will read those of every folder.
        is_first = kind == "document" and kind not in taken
        wrapper = replace(wrapper, template=kind if is_first else name_for(urls, taken, kind))
    profile = Profile.of(pages, checked_history(wrapper, pages))
    note = f"fields {listed(wrapper.field_names)}"
    return Draft("learned", wrapper.dumps(), profile, note, template=wrapper.template)


def adds_nothing_to_documents(draft: Draft, pages: int) -> bool:
    """Whether a draft's pages are as well read as documents. A few odd pages teach no better."""
    return pages < MIN_GROUP or _kind(Wrapper.loads(draft.wrapper)) == "document"


def _kind(wrapper: Wrapper) -> str:
    """Return a word for what the wrapper's pages are. What has a price is taken for a product."""
    if any(each.has_sections for each in documents_in(wrapper.grammar)):
        return "document"
    for entry in wrapper.fields:
        if isinstance(entry, Records) and entry.main:
            return "category" if _has_price(entry.fields) else "listing"
    return "product" if _has_price(wrapper.fields) else "page"


def _has_price(entries: tuple[Entry, ...]) -> bool:
    fields = (each for each in entries if isinstance(each, Field) and not each.furniture)
    return any(field.kind and field.kind.name == "price" for field in fields)


def taught(
    pages: Sequence[Page],
    template: str,
    preprocess: bool,
    examples: Mapping[str, Example],
    asked: tuple[Asked, ...] = (),
    known: LayoutData | None = None,
) -> Draft:
    """Return a wrapper that gives the *examples*, and the *asked* fields if there are any.

    Further examples of asked fields change a *known* layout only in those fields.
    """
    if known and _takes_fixes(known, examples, asked):
        wrapper = with_examples(known.wrapper, list(examples.values()), pages, preprocess)
    else:
        wrapper = learn(
            pages,
            examples=examples.values(),
            fields=asked or None,
            preprocess=preprocess,
            template=template,
        )
    profile = Profile.of(pages, checked_history(wrapper, pages), list(examples))
    note = f"fields {listed(wrapper.field_names)}"
    return Draft("taught", wrapper.dumps(), profile, note, doubts=wrapper.notes)


def _takes_fixes(known: LayoutData, examples: Container[str], asked: tuple[Asked, ...]) -> bool:
    """Whether the layout has the asked fields, and none of its examples has been taken back."""
    has_fields = known.wrapper.taught and bool(asked) and known.wrapper.asked == asked
    return has_fields and all(digest in examples for digest in known.profile.lessons)


def successor(known: LayoutData, pages: Sequence[Page], own: Profile, needed: float) -> Draft:
    """Return *known*'s fields on another layout, if the *needed* share is common to the two.

    *own* is the profile of *pages* under a wrapper that was learned from them alone.
    """
    if known.wrapper.taught and needed and set(own.patterns).isdisjoint(known.profile.patterns):
        # A few taught fields, such as a title and a price, are on other kinds of page too.
        whole = learn_first(known.samples, known.wrapper.template, True, True, None)
        assert isinstance(whole, Draft)
        successor(LayoutData(whole.wrapper, whole.profile, known.samples), pages, own, needed)
    new = relearn(known.wrapper, known.samples, pages)
    draft = moved(known, new, pages)
    health = Health(known.profile.history, draft.profile.history)
    fields = len(health.usual)
    if not new.taught:
        fields = max(fields, len(Health(own.history, own.history).usual))
    # One field, such as a heading, is found on any page. But if the template was named by the user
    # and first learned from block pages, there is nothing to find.
    if not is_thin(known.profile, own) and len(health.sound) < max(
        needed * fields, min(2, len(health.usual))
    ):
        raise LearningError(f"only {len(health.sound)} of {fields} fields are common to both")
    return draft


def improved(known: LayoutData, pages: Sequence[Page], alarmed: bool, room: int) -> Draft:
    """Return a better wrapper for *pages*, which are like *known*'s but fit it only in part.

    If fields have moved, they are found again. Widening would give them second names. Otherwise
    the first pages join the sample, as many as there is *room* for.
    """
    old, history = known.wrapper, known.profile.history
    before = Health(history, history_of(map(old.extract, pages)))
    if len(pages) >= MIN_MOVED and (alarmed or before.missing):
        with suppress(LearningError):
            new = relearn(old, known.samples, pages)
            draft = moved(known, new, pages)
            after = Health(history, draft.profile.history)
            # If the old wrapper fits them as well, nothing tells which wrapper a page needs.
            same_markup = _fit(old, pages) >= _fit(new, pages)
            # Without an alarm these may be just the odd pages, so the gain must be plain.
            is_plain = not same_markup and 2 * len(after.missing) <= len(before.missing)
            # A wrapper that fits the old pages too would take them over, without the lost fields.
            takes_over = draft.lost and _fit(new, known.samples) >= _fit(old, known.samples)
            least = max((len(before.usual) - len(before.sound)) / 2 if takes_over else 0, 1)
            if after.score - before.score >= least and (alarmed or is_plain):
                return replace(draft, replaces=same_markup)
    if room <= 0:
        raise LearningError("its sample is full")
    return _widened(known, pages[:room])


def moved(known: LayoutData, new: Wrapper, pages: Sequence[Page]) -> Draft:
    """Return the draft of a wrapper that has *known*'s fields in other places."""
    old = known.wrapper
    lost = [name for name in new.lost if name not in old.lost]
    names = _value_names(old)
    found = f"found {len(set(names) - set(new.lost))} of {len(names)} fields again"
    note = found + (f", lost {listed(lost)}" if lost else "") + f", {_news(old, new)}"
    profile = Profile.of(pages, checked_history(new, pages), known.profile.lessons)
    return Draft("layout", new.dumps(), profile, note, lost)


def _widened(known: LayoutData, pages: Sequence[Page]) -> Draft:
    old, sample = known.wrapper, [*known.samples, *pages]
    new = widen(old, sample)
    gain = sum(len(filled_in(new.extract(x))) - len(filled_in(old.extract(x))) for x in pages)
    reads_more = gain > 0 or _fit(new, pages) > _fit(old, pages)
    if new.fields == old.fields or (new.field_names == old.field_names and not reads_more):
        raise LearningError("more pages would change nothing")
    if body_of(new) != body_of(old) and body_of(old):
        raise LearningError("the documents' text would be in other fields")
    health = Health(known.profile.history, checked_history(new, pages))
    # Pages that fit may have other fields in place of those that they lack, as another kind of
    # product does.
    fit_before = all(old.match(page).fits for page in pages)
    fields = len(health.sound) + len(health.gained) * fit_before
    if health.usual and fields <= MIN_USUAL_FIELDS * len(health.usual):
        raise LearningError("the pages lack most of the template's fields")
    # The new pages are the odd ones, so the crawl's own history is truer than this sample's.
    profile = Profile.of(
        sample, checked_history(new, sample) | known.profile.history, known.profile.lessons
    )
    return Draft("widened", new.dumps(), profile, _news(old, new), replaces=True)


def listed(names: Sequence[str]) -> str:
    rest = len(names) - NAMES_SHOWN
    return ", ".join(names[:NAMES_SHOWN]) + (f" and {rest} more" if rest > 0 else "")


def _news(old: Wrapper, new: Wrapper) -> str:
    added = [name for name in _value_names(new) if name not in _value_names(old)]
    return f"new fields {listed(added)}" if added else "no new fields"


def _value_names(wrapper: Wrapper) -> list[str]:
    """Return the dotted names of the fields that hold values, at any depth."""
    return [name for name, entry in entries_in(wrapper.shown()) if isinstance(entry, Field)]


def checked_history(wrapper: Wrapper, pages: Sequence[Page]) -> History:
    """Return what a new wrapper reads from its pages. It must read nearly all of them."""
    items = [item for item in map(wrapper.extract, pages) if "_error" not in item]
    if len(items) < MIN_FITTING * len(pages):
        raise LearningError(f"only {len(items)} of the {len(pages)} pages fit what they taught")
    return history_of(items)


def _fit(wrapper: Wrapper, pages: Sequence[Page]) -> float:
    return mean(wrapper.match(page).fit for page in pages)


def _with_names(wrapper: Wrapper, other: Wrapper) -> Wrapper:
    """Return *wrapper*, and a field that is always null for each name that only *other* has."""
    own = dict(entries_in(wrapper.fields))
    blank = {
        path: Field(each.name, (), each.many, furniture=each.furniture, absent=True)
        if isinstance(each, Field)
        else Records(each.name, (), (), each.furniture, absent=True)
        for path, each in entries_in(other.fields)
        if path not in own
    }
    return replace(wrapper, fields=placed_in(wrapper.fields, blank))
