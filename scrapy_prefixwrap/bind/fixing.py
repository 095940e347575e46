"""Teach a finished wrapper some values, and change nothing else.

A field of the page is learned with a grammar of its own, which the wrapper then keeps beside the
others. A field of records is learned inside the records that its list already gives.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import count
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
    has_shape,
    is_like,
    shared,
    wanted_from_values,
)
from scrapy_prefixwrap.bind.examples.known import taught
from scrapy_prefixwrap.bind.examples.searches import with_searches_in_records
from scrapy_prefixwrap.bind.pairing import paired
from scrapy_prefixwrap.bind.placing import ALL_FIELDS, with_placements
from scrapy_prefixwrap.bind.teaching import Teacher, notes_on, with_page
from scrapy_prefixwrap.bind.wanted import Wanted, leaves_of, wanted_from
from scrapy_prefixwrap.columns.candidates import MAX_CONTEXTS, Candidates
from scrapy_prefixwrap.columns.matched import Context
from scrapy_prefixwrap.columns.sample import Sample
from scrapy_prefixwrap.columns.sequences import spread
from scrapy_prefixwrap.columns.values import Value
from scrapy_prefixwrap.errors import EditError, LearningError
from scrapy_prefixwrap.notes import Note
from scrapy_prefixwrap.page import Page
from scrapy_prefixwrap.ufre.grammar import ids_in
from scrapy_prefixwrap.wrapper import Wrapper
from scrapy_prefixwrap.wrapper.fields import Entry, Field, Records, entries_in

MAX_TRIALS = 3
"""Present values that are each tried as the second example, where a fix alone shows no value."""
NO_RULE = "no rule gives it as it was typed or picked. Give its value on another page as well"
UNASKED = "is in an example, but is not asked for. Add it to the fields"
NO_GUARD = "nothing tells a rejected record from the wanted ones. Reject another like it too"


class Fix(NamedTuple):
    """The *value* that the field *path* is to have on a page, written as in an example."""

    path: str
    page: Page
    value: Any
    record: tuple[int, ...] = ()
    """For a field of records, the index of its record in each list, in an item with furniture."""


def with_fixes(wrapper: Wrapper, fixes: Sequence[Fix], pages: Sequence[Page]) -> Wrapper:
    """Return *wrapper* with exactly the values of the *fixes*, or raise `EditError`.

    Its other fields, and the records of its lists, stay as they are on all the *pages*.
    """
    fixed, refusals = _fixed(wrapper, fixes, pages)
    for path, reason in refusals.items():
        raise EditError(f"{path} was not changed: {reason}")
    return fixed


def with_examples(
    wrapper: Wrapper, examples: Sequence[Example], pages: Sequence[Page], preprocess: bool = True
) -> Wrapper:
    """Return *wrapper* with each key of the *examples* as a fix. One that fails leaves a note.

    If each record of a listing is an item, an example is one of those items.
    """
    located = [with_page(example, n, pages) for n, example in enumerate(examples, 1)]
    pages = [*pages, *(page for _, page in located)]
    entries, fixes, notes = dict(entries_in(wrapper.fields)), [], []
    for example, page in located:
        item = {name: value for name, value in example.item.items() if name != "url"}
        if wrapper.per_record and wrapper.listing and wrapper.listing.name not in item:
            item = {wrapper.listing.name: [item]}
        for fix in _fixes_in(wrapper, page, item):
            if fix.path in entries:
                fixes.append(fix)
            elif not fix.path.rpartition(".")[2].startswith("_"):
                notes.append(Note(fix.path, "unasked", UNASKED))
    fixed, refusals = _fixed(wrapper, fixes, pages, [each for each, _ in located], preprocess)
    shapes = wanted_from(fixed.shown())
    lists = [each for each in shapes.values() if each.fields]
    for example, record in ((each, record) for each, _ in located for record in each.reject):
        if not any(has_shape(record, each) for each in (shapes, *(x.fields for x in lists))):
            text = f"{example.name} rejects {dict(record)!r:.80}, whose keys are not those of a row"
            notes.append(Note("", "unasked", text))
    for wanted in lists if any(each.reject for each in examples) else ():
        try:
            fixed = _without_rejected(fixed, wanted, located, pages)
        except LearningError as error:
            refusals[wanted.name] = str(error)
    notes += [Note(path, "not_given", f"was not changed: {why}") for path, why in refusals.items()]
    return replace(fixed, doubts=tuple(dict.fromkeys([*fixed.doubts, *notes])))


def _fixes_in(wrapper: Wrapper, page: Page, item: Mapping[str, Any]) -> Iterator[Fix]:
    """Records that have all the fields of their list teach the list. Others fix their own keys."""
    lists = {each.name: each for each in wrapper.fields if isinstance(each, Records) and each.nodes}
    for name, value in item.items():
        typed = [each for each in value if isinstance(each, Mapping)] if type(value) is list else []
        keys = {key for record in typed for key in record}
        is_whole = name in lists and keys >= {each.name for each in lists[name].fields}
        if not typed or name not in lists or (is_whole and not wrapper.per_record):
            yield Fix(name, page, value)
            continue
        rows = wrapper.extract(page, ALL_FIELDS)[name] or [{}]
        sample = _own_sample(wrapper, lists[name], [page])
        records = _records(wrapper, sample, [name]) if sample else {}
        values = [[Value(each, page.base_url) for each in leaves_of(record)] for record in typed]
        shown = {
            (number, at): _count_shown(own, row, records.get((page.text, (at,))))
            for number, own in enumerate(values)
            for at, row in enumerate(rows)
        }
        pairs, further = paired(shown), count(len(rows))
        for number, record in enumerate(typed):
            place = (pairs[number] if number in pairs else next(further),)
            yield from (Fix(f"{name}.{key}", page, v, place) for key, v in record.items())


def _without_rejected(
    wrapper: Wrapper, wanted: Wanted, located: Sequence[tuple[Example, Page]], pages: Sequence[Page]
) -> Wrapper:
    """Learn a list anew if it gives a rejected record, from its other records on these pages."""

    def kept(source: Wrapper) -> Iterator[Fix]:
        for example, page in located:
            records = (each for each in example.reject if has_shape(each, wanted.fields))
            refused = [expected_of(each, wanted.fields, page.base_url) for each in records]
            rows = source.extract(page, ALL_FIELDS)[wanted.name] or []
            own = [row for row in rows if not any(is_like(each, row) for each in refused)]
            yield Fix(wanted.name, page, own)

    def is_met(source: Wrapper) -> bool:
        return all((_present(source, fix) or []) == fix.value for fix in kept(source))

    if is_met(wrapper):
        return wrapper
    examples = [
        replace(each, reject=[r for r in each.reject if has_shape(r, wanted.fields)])
        for each, _ in located
    ]
    fixed, refusals = _fixed(wrapper, list(kept(wrapper)), pages, examples)
    if not is_met(fixed):
        raise LearningError(refusals.get(wanted.name, NO_GUARD))
    return fixed


def _count_shown(values: Sequence[Value], row: Mapping[str, Any], record: Context | None) -> int:
    """Count the *values* that a row has already, and those that stand anywhere in its record."""
    known = sum(any(map(value.is_read_as, leaves_of(row))) for value in values)
    return known + sum(map(record.shows, values)) if record else known


def _fixed(
    wrapper: Wrapper,
    fixes: Sequence[Fix],
    pages: Sequence[Page],
    examples: Sequence[Example] = (),
    preprocess: bool = True,
) -> tuple[Wrapper, dict[str, str]]:
    """Return the wrapper with the fixes that can be had, and why the others cannot, by field."""
    pages = list({each.text: each for each in (*pages, *(fix.page for fix in fixes))}.values())
    entries, refusals = dict(entries_in(wrapper.fields)), {}
    groups: dict[str, list[Fix]] = defaultdict(list)
    for fix in fixes:
        groups[fix.path].append(fix)
    settled = tuple(note for note in wrapper.doubts if not any(map(note.is_about, groups)))
    wrapper, doubts = replace(wrapper, doubts=settled), wrapper.doubts
    has_rejections = any(each.reject for each in examples)
    on_pages: list[Fix] = []
    for path, own in groups.items():
        lists = [entry for name, entry in entries.items() if path.startswith(f"{name}.")]
        if all(_present(wrapper, fix) == fix.value for fix in own) and not has_rejections:
            continue
        try:
            if fixed := lists and _with_field_of_records(wrapper, lists, own, pages):
                wrapper = fixed
            else:
                on_pages += own
        except LearningError as error:
            refusals[path] = str(error)
    if on_pages:
        wrapper = _with_fields_of_page(wrapper, on_pages, pages, examples, preprocess, refusals)
    kept = (note for note in doubts if any(map(note.is_about, refusals)))
    return replace(wrapper, doubts=(*wrapper.doubts, *kept)), refusals


def _with_fields_of_page(
    wrapper: Wrapper,
    fixes: Sequence[Fix],
    pages: Sequence[Page],
    examples: Sequence[Example],
    preprocess: bool,
    refusals: dict[str, str],
) -> Wrapper:
    """Learn the top-level fields of the *fixes* anew, each list with all of its fields."""
    items = {page.text: wrapper.extract(page, ALL_FIELDS) for page in pages}
    # A list that is learned anew for one of its fields has its other fields as examples.
    lists = sorted({fix.path.partition(".")[0] for fix in fixes if fix.record})
    # A fix that fills a gap leaves the present values of its own field in force too.
    replacing = [fix for fix in fixes if _present(wrapper, fix) not in (None, [])]
    typed = {
        text: {name: _without(item[name], name, replacing) for name in lists if item[name]}
        for text, item in items.items()
    }
    if any(fix.record and not items[fix.page.text][fix.path.partition(".")[0]] for fix in fixes):
        # One record in a new place would count for nothing against the records of all pages.
        fullest = sorted(typed, key=lambda text: -len(list(leaves_of(typed[text]))))[:MAX_TRIALS]
        typed = {text: typed[text] for text in (*fullest, *(fix.page.text for fix in fixes))}
    for fix in fixes:
        _record_of(typed[fix.page.text], fix)[_key(fix)] = fix.value
    given = {page.text: Example(page, {}, name=page.name or "") for page in pages}
    given |= {each.page.text: each for each in examples if isinstance(each.page, Page)}
    examples = [replace(given[text], item=item) for text, item in typed.items() if item]
    old_fields = wanted_from(wrapper.fields)
    values = by_name([(each.name, each.item) for each in examples])
    shapes = {name: _shape(old_fields[name], values[name]) for name in values}
    teacher = Teacher(pages, examples, shapes, preprocess=preprocess)
    placements, changed = {}, set[str]()
    for name, wanted in shapes.items():
        paths = {fix.path for fix in fixes if f"{fix.path}.".startswith(f"{name}.")}
        present = {each.context: items[each.page.text][name] for each in teacher.sample.pages}
        try:
            found = _best(wanted, teacher.targets(name), present, partial(_bound, teacher, name))
            if name in lists and _is_across(old_fields[name].old) and not _is_across(found.entry):
                raise LearningError(
                    "its list is laid out by column, so give an example of the list"
                )
            with_placements(wrapper, {name: found.entry}, teacher.sample, only=paths)
        except LearningError as error:
            refusals |= dict.fromkeys(paths, str(error))
        else:
            placements[name], changed = found, changed | paths
    return _with_placed(wrapper, list(placements.values()), teacher.sample, changed)


def _bound(teacher: Teacher, name: str, targets: list[Target]) -> Placement | None:
    return teacher.bind({name: targets}).get(name)


def _with_field_of_records(
    wrapper: Wrapper, lists: Sequence[Entry], fixes: Sequence[Fix], pages: Sequence[Page]
) -> Wrapper | None:
    """Learn one field inside the records of its *lists*. Return None if they have no such records.

    The wrapper's grammar has no slots for what no field reads, so searches are added to it.
    """
    path, names = fixes[0].path, [each.name for each in lists]
    sample = _own_sample(wrapper, lists[0], pages) if all(map(_is_plain, lists)) else None
    records = _records(wrapper, sample, names) if sample else {}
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
    sample = Sample(grammar, pages)
    records = _records(wrapper, sample, names)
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
    sample: Sample, wanted: Wanted, records: list[Context], targets: list[Target]
) -> Placement | None:
    fields = taught(sample, {wanted: targets}, records).values()
    return bind(fields, ExampleEvidence({}, complete=False), Candidates(sample)).get(wanted.name)


def _best(
    wanted: Wanted,
    targets: list[Target],
    present: Mapping[Context, Any],
    bound: Callable[[list[Target]], Placement | None],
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
        found = bound([*targets, *more])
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


def _present(wrapper: Wrapper, fix: Fix) -> Any:
    return _record_of(wrapper.extract(fix.page, ALL_FIELDS), fix).get(_key(fix))


def _key(fix: Fix) -> str:
    return fix.path.rpartition(".")[2] if fix.record else fix.path


def _record_of(item: dict[str, Any], fix: Fix) -> dict[str, Any]:
    """Return the record of a fix. A list that is too short for it gets empty records."""
    for name, index in zip(fix.path.split("."), fix.record, strict=False):
        item[name] = records = item.get(name) or []
        records += [{} for _ in range(index + 1 - len(records))]
        item = records[index]
    return item


def _without(value: Any, path: str, fixes: Sequence[Fix]) -> Any:
    """Return a copy of a field's value, without the nulls and the fixed fields of its records."""
    if isinstance(value, list):
        return [_without(each, path, fixes) for each in value]
    if not isinstance(value, dict):
        return value
    fixed = {fix.path for fix in fixes}
    kept = (name for name in value if f"{path}.{name}" not in fixed and value[name] is not None)
    return {name: _without(value[name], f"{path}.{name}", fixes) for name in kept}


def _is_across(entry: Entry | None) -> bool:
    return isinstance(entry, Records) and entry.across


def _is_plain(entry: Entry) -> bool:
    """Whether it is a list with one record for each match of its nodes."""
    return isinstance(entry, Records) and not (entry.across or entry.more or entry.islands)


def _own_sample(wrapper: Wrapper, entry: Entry, pages: Sequence[Page]) -> Sample | None:
    """Return the pages under the one of the wrapper's grammars that has the records of a list."""
    nodes = set(entry.nodes) if isinstance(entry, Records) and _is_plain(entry) else set()
    own = (each for each in wrapper.grammars if nodes and nodes <= ids_in(each))
    return next((Sample(grammar, pages) for grammar in own), None)


def _records(
    wrapper: Wrapper, sample: Sample, names: Sequence[str]
) -> dict[tuple[str, tuple[int, ...]], Context]:
    """Return the records of the last of the lists *names*, by their page's text and indices."""
    found: dict[tuple[str, tuple[int, ...]], Context]
    found = {(each.page.text, ()): each.context for each in sample.pages}
    entries = wrapper.fields
    for name in names:
        entry = next(each for each in entries if each.name == name)
        assert isinstance(entry, Records)
        found = {
            (text, (*indices, index)): record
            for (text, indices), context in found.items()
            for index, record in enumerate(context.given_records(entry))
        }
        entries = entry.fields
    return found
