"""Teach a finished wrapper some values, and change nothing else.

A field of the page is learned with a grammar of its own, which the wrapper then keeps beside the
others. A field of records is learned inside the records that its list already gives.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, NamedTuple

from scrapy_prefixwrap.bind.assignment import Placement, bind
from scrapy_prefixwrap.bind.examples.evidence import ExampleEvidence
from scrapy_prefixwrap.bind.examples.example import Example
from scrapy_prefixwrap.bind.examples.expected import (
    Target,
    by_name,
    count_values,
    expected_of,
    faults,
    shared,
    wanted_from_values,
)
from scrapy_prefixwrap.bind.examples.known import taught
from scrapy_prefixwrap.bind.examples.searches import with_searches_in_records
from scrapy_prefixwrap.bind.placing import ALL_FIELDS, with_placements
from scrapy_prefixwrap.bind.teaching import Teacher, notes_on
from scrapy_prefixwrap.bind.wanted import Wanted, leaves_of, wanted_from
from scrapy_prefixwrap.columns.candidates import MAX_CONTEXTS, Candidates
from scrapy_prefixwrap.columns.matched import Context
from scrapy_prefixwrap.columns.sample import Sample
from scrapy_prefixwrap.columns.sequences import spread
from scrapy_prefixwrap.columns.values import Value
from scrapy_prefixwrap.errors import EditError, LearningError
from scrapy_prefixwrap.page import Page
from scrapy_prefixwrap.ufre.grammar import ids_in
from scrapy_prefixwrap.wrapper import Wrapper
from scrapy_prefixwrap.wrapper.fields import Entry, Field, Records, entries_in

MAX_TRIALS = 3
"""Present values that are each tried as the second example, where a fix alone shows no value."""
NO_RULE = "no rule gives it as it was typed or picked. Give its value on another page as well"
BY_COLUMN = "its list is laid out by column, so give an example of the list"


class Fix(NamedTuple):
    """The *value* that the field *path* is to have on a page, written as in an example."""

    path: str
    page: Page
    value: Any
    record: tuple[int, ...] = ()
    """For a field of records, the index of its record in each list, in an item with furniture."""

    def present_in(self, wrapper: Wrapper) -> Any:
        """Return the value that *wrapper* gives now."""
        record, key = self.place_in(wrapper.extract(self.page, ALL_FIELDS))
        return record.get(key)

    def place_in(self, item: dict[str, Any]) -> tuple[dict[str, Any], str]:
        """Return the record and the key of the value. A list that is too short gets records."""
        *lists, key = self.path.split(".", len(self.record))
        for name, index in zip(lists, self.record, strict=True):
            item[name] = records = item.get(name) or []
            records += [{} for _ in range(index + 1 - len(records))]
            item = records[index]
        return item, key


def with_fixes(wrapper: Wrapper, fixes: Sequence[Fix], pages: Sequence[Page]) -> Wrapper:
    """Return *wrapper* with exactly the values of the *fixes*, or raise `EditError`.

    Its other fields, and the records of its lists, stay as they are on all the *pages*.
    """
    fixed = (fixer := Fixer(pages)).fixed(wrapper, fixes)
    for path, reason in fixer.refusals.items():
        raise EditError(f"{path} was not changed: {reason}")
    return fixed


@dataclass
class Fixer:
    """Applies fixes on a sample of *pages*. The *examples* give their names and rejections."""

    pages: Sequence[Page]
    examples: Sequence[Example] = ()
    preprocess: bool = True
    refusals: dict[str, str] = field(default_factory=dict)
    """Why some fixes could not be had, by field."""

    def fixed(self, wrapper: Wrapper, fixes: Sequence[Fix]) -> Wrapper:
        """Return *wrapper* with the fixes that can be had."""
        pages = list({each.text: each for each in (*self.pages, *(x.page for x in fixes))}.values())
        doubts = wrapper.doubts
        groups = {fix.path: [each for each in fixes if each.path == fix.path] for fix in fixes}
        settled = tuple(note for note in doubts if not any(map(note.is_about, groups)))
        wrapper, on_pages = replace(wrapper, doubts=settled), list[Fix]()
        has_rejections = any(each.reject for each in self.examples)
        for path, own in groups.items():
            lists = [
                entry for name, entry in entries_in(wrapper.fields) if path.startswith(f"{name}.")
            ]
            if all(fix.present_in(wrapper) == fix.value for fix in own) and not has_rejections:
                continue
            try:
                if fixed := lists and _with_field_of_records(wrapper, lists, own, pages):
                    wrapper = fixed
                else:
                    on_pages += own
            except LearningError as error:
                self.refusals[path] = str(error)
        if on_pages:
            wrapper = self._with_fields_of_page(wrapper, on_pages, pages)
        kept = (note for note in doubts if any(map(note.is_about, self.refusals)))
        return replace(wrapper, doubts=(*wrapper.doubts, *kept))

    def _with_fields_of_page(
        self, wrapper: Wrapper, fixes: list[Fix], pages: list[Page]
    ) -> Wrapper:
        """Learn the top-level fields of the *fixes* anew, each list with all of its fields."""
        items = {page.text: wrapper.extract(page, ALL_FIELDS) for page in pages}
        given = {page.text: Example(page, {}, name=page.name or "") for page in pages}
        given |= {each.page.text: each for each in self.examples if isinstance(each.page, Page)}
        typed = _as_items(wrapper, fixes, items)
        examples = [replace(given[text], item=item) for text, item in typed.items() if item]
        old, values = wanted_from(wrapper.fields), by_name([(x.name, x.item) for x in examples])
        shapes = {name: _shape(old[name], values[name]) for name in values}
        teacher = Teacher(pages, examples, shapes, preprocess=self.preprocess)
        placements, changed = [], set[str]()
        for name, wanted in shapes.items():
            own = [fix for fix in fixes if f"{fix.path}.".startswith(f"{name}.")]
            paths = {fix.path for fix in own}
            present = {each.context: items[each.page.text][name] for each in teacher.sample.pages}
            try:
                found = _best(wanted, teacher.targets(name), present, teacher.bind)
                was, now = (
                    isinstance(e, Records) and e.across for e in (old[name].old, found.entry)
                )
                if was and not now and any(fix.record for fix in own):
                    raise LearningError(BY_COLUMN)
                with_placements(wrapper, {name: found.entry}, teacher.sample, only=paths)
            except LearningError as error:
                self.refusals |= dict.fromkeys(paths, str(error))
            else:
                placements.append(found)
                changed |= paths
        return _with_placed(wrapper, placements, teacher.sample, changed)


def _as_items(
    wrapper: Wrapper, fixes: Sequence[Fix], items: Mapping[str, dict[str, Any]]
) -> dict[str, dict[str, Any]]:
    """Return an example's item for each page's text, given the *items* that the pages have now."""
    # A list that is learned anew for one of its fields has its other fields as examples.
    lists = sorted({fix.path.partition(".")[0] for fix in fixes if fix.record})
    # A fix that fills a gap leaves the present values of its own field in force too.
    replaced = {fix.path for fix in fixes if fix.present_in(wrapper) not in (None, [])}
    typed = {
        text: {name: _without(item[name], name, replaced) for name in lists if item[name]}
        for text, item in items.items()
    }
    if any(fix.record and not items[fix.page.text][fix.path.partition(".")[0]] for fix in fixes):
        # One record in a new place would count for nothing against the records of all pages.
        fullest = sorted(typed, key=lambda text: -count_values([typed[text]]))[:MAX_TRIALS]
        typed = {text: typed[text] for text in (*fullest, *(fix.page.text for fix in fixes))}
    for fix in fixes:
        record, key = fix.place_in(typed[fix.page.text])
        record[key] = fix.value
    return typed


def _with_field_of_records(
    wrapper: Wrapper, lists: Sequence[Entry], fixes: Sequence[Fix], pages: Sequence[Page]
) -> Wrapper | None:
    """Learn one field inside the records of its *lists*. Return None if they have no such records.

    The wrapper's grammar has no slots for what no field reads, so searches are added to it.
    """
    path, (sample, records) = fixes[0].path, records_of(wrapper, lists, pages)
    typed = {(fix.page.text, fix.record): fix.value for fix in fixes}
    if sample is None or not typed.keys() <= records.keys():
        return None
    old = dict(entries_in(wrapper.fields))[path]
    (known,) = wanted_from([old], path.removesuffix(old.name)).values()
    wanted = _shape(known, [(fix.page.name or "the fix", fix.value) for fix in fixes])
    first_id = max(ids_in(*wrapper.grammars)) + 1
    targets = [_target(records[place], wanted, value) for place, value in typed.items()]
    grammar = with_searches_in_records(sample.grammar, first_id, wanted, targets, records.values())
    grammars = [grammar if each is sample.grammar else each for each in wrapper.grammars]
    wrapper = replace(wrapper, grammar=grammars[0], earlier=tuple(grammars[1:]))
    sample, records = records_of(wrapper, lists, pages)
    assert sample
    entry, found = old, []
    # A list has a node for each layout of its records, and the field has sources in each.
    for node in dict.fromkeys(records[place].anchor for place in typed):
        alike = {place: each for place, each in records.items() if each.anchor == node}
        targets = [_target(alike[p], wanted, value) for p, value in typed.items() if p in alike]
        some = spread(list(alike.values()), MAX_CONTEXTS)
        present = {each: each.read(old) for each in (*some, *(t.context for t in targets))}
        placement = _best(wanted, targets, present, partial(_bound_in, sample, wanted, [*present]))
        if isinstance(entry, Field) and isinstance(placement.entry, Field):
            layouts = {each.anchor for each in records.values()} - {node}
            others = tuple(s for s in entry.sources if layouts & sample.nesting.around[s.node])
            placement = replace(
                placement, entry=replace(placement.entry, sources=others + placement.sources)
            )
        entry = placement.entry
        found.append(placement)
    return _with_placed(wrapper, found, sample, {path})


def _bound_in(
    sample: Sample, wanted: Wanted, records: list[Context], targets: dict[str, list[Target]]
) -> dict[str, Placement]:
    fields = taught(sample, {wanted: targets[wanted.name]}, records).values()
    return bind(fields, ExampleEvidence({}, complete=False), Candidates(sample))


def _best(
    wanted: Wanted,
    targets: list[Target],
    present: Mapping[Context, Any],
    bound: Callable[[dict[str, list[Target]]], dict[str, Placement]],
) -> Placement:
    """Return a way to give exactly the *targets*, or raise `LearningError`.

    A fix that replaces a value shows that the *present* values may all be wrong. One that fills a
    gap, or that empties the field, leaves them in force, and they serve as further examples.
    """
    fixed = {each.context for each in targets}
    known = [
        _target(context, wanted, value)
        for context, value in present.items()
        if context not in fixed
        and value not in (None, [])
        and isinstance(value, list) == wanted.many
    ]

    def exact(more: Sequence[Target]) -> Placement | None:
        found = bound({wanted.name: [*targets, *more]}).get(wanted.name)
        is_exact = found and all(_is_as_expected(t.context.read(found.entry), t) for t in targets)
        return found if is_exact else None

    alone = exact(()) if any(each.expected for each in targets) else None
    if alone:
        missed = [each for each in known if faults(alone.entry, [each])]
        is_other_data = 2 * sum(bool(t.context.read(alone.entry)) for t in missed) > len(known)
        had = ((present.get(each.context), each) for each in targets if each.expected)
        replaces = any(old not in (None, []) and not _is_as_expected(old, t) for old, t in had)
        if replaces or is_other_data or not missed:
            return alone
    trials = [known, *([each] for each in spread(known, MAX_TRIALS))] if known else []
    found = [each for each in (alone, *map(exact, trials[:1] if alone else trials)) if each]
    if not found:
        raise LearningError(NO_RULE)
    return min(found, key=lambda each: faults(each.entry, known))


def _is_as_expected(got: Any, target: Target) -> bool:
    """Whether a field has just the values of a target. A record stands for its whole list."""
    expected, read = target.expected, list(leaves_of(got))
    if expected and not isinstance(expected[0], Value):
        return shared(expected, got) == count_values(expected)
    return shared(expected, got) == len(expected) == len(read)


def _with_placed(
    wrapper: Wrapper, placements: Sequence[Placement], sample: Sample, changed: set[str]
) -> Wrapper:
    if not placements:
        return wrapper
    entries = {each.wanted.path: each.entry for each in placements}
    fixed = with_placements(wrapper, entries, sample, only=changed)
    notes = [note for each in placements for note in notes_on(each)]
    return replace(fixed, doubts=(*fixed.doubts, *notes))


def _shape(old: Wanted, values: Sequence[tuple[str, Any]]) -> Wanted:
    """Return the shape of the fixed *values* or, if they cannot show one, the *old* shape."""
    leaves = list(leaves_of([value for _, value in values]))
    if not leaves or (old.is_flag and all(isinstance(each, bool) for each in leaves)):
        return old
    return wanted_from_values(old.name, values, old.path)


def _target(context: Context, wanted: Wanted, value: Any) -> Target:
    base_url = context.matched.page.base_url
    expected = expected_of({wanted.name: value}, {wanted.name: wanted}, base_url)
    return Target(context, expected[wanted.name])


def _without(value: Any, path: str, fixed: Set[str]) -> Any:
    """Return a copy of a field's value, without the nulls and the fixed fields of its records."""
    if isinstance(value, list):
        return [_without(each, path, fixed) for each in value]
    if not isinstance(value, dict):
        return value
    kept = (name for name in value if f"{path}.{name}" not in fixed and value[name] is not None)
    return {name: _without(value[name], f"{path}.{name}", fixed) for name in kept}


def records_of(
    wrapper: Wrapper, lists: Sequence[Entry], pages: Sequence[Page]
) -> tuple[Sample | None, dict[tuple[str, tuple[int, ...]], Context]]:
    """Match *pages* by the grammar of some nested *lists*, and return the innermost records.

    A record goes by its page's text and its indices. Only a plain list has such records.
    """
    plain = [e for e in lists if isinstance(e, Records) and not (e.across or e.more or e.islands)]
    nodes = set(plain[0].nodes) if plain == lists else set()
    grammar = next((each for each in wrapper.grammars if nodes and nodes <= ids_in(each)), None)
    if grammar is None:
        return None, {}
    sample = Sample(grammar, pages)
    found = {(each.page.text, tuple[int, ...]()): each.context for each in sample.pages}
    for entry in plain:
        found = {
            (text, (*indices, index)): record
            for (text, indices), context in found.items()
            for index, record in enumerate(context.given_records(entry))
        }
    return sample, found
