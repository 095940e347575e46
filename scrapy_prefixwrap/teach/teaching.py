"""From a sample and examples to a wrapper that gives the examples' fields, in their shape."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from scrapy_prefixwrap.errors import ExampleError, LearningError
from scrapy_prefixwrap.infer import infer
from scrapy_prefixwrap.page import Page
from scrapy_prefixwrap.page.formats import DATA, format_of, tree_of
from scrapy_prefixwrap.page.tables import CELLS
from scrapy_prefixwrap.schema.captions import with_headers
from scrapy_prefixwrap.schema.columns import Observed
from scrapy_prefixwrap.schema.examples import Example
from scrapy_prefixwrap.schema.model import Entry, Field, Records, entries_in, nodes_of
from scrapy_prefixwrap.teach.anchored import anchored
from scrapy_prefixwrap.teach.lessons import Lesson, check, leave_out, sift
from scrapy_prefixwrap.teach.records import Learned, Search, blank, faults
from scrapy_prefixwrap.teach.sample import Sample, Spot
from scrapy_prefixwrap.teach.shape import Shape, by_name, relate, shape_of, shapes_in, values_in
from scrapy_prefixwrap.teach.values import key
from scrapy_prefixwrap.ufre.grammar import Element, Symbol, pruned, walk
from scrapy_prefixwrap.ufre.notation import notation
from scrapy_prefixwrap.wrapper import Wrapper, unnamed

LASTING = 0.5
"""Islands that read under this share of the pages that the grammar reads fit only the examples."""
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
    """The wrapper that gives the *examples*. The *pages* show it more of their template.

    `ExampleError` says that an example is malformed or cannot be given. A *lenient* teaching is
    for items that a program made: their lists are taken as complete, and a field that cannot be
    given is left out. What remains in doubt is in the wrapper's ``notes``.
    """
    pages = list(pages)
    located = [_located(example, n, pages) for n, example in enumerate(examples, 1)]
    if not located:
        raise ExampleError("there are no examples")
    fields, left_out = {}, {}
    given = by_name([(example.name, example.item) for example, _ in located])
    notes = _own_url(given, [page for _, page in located])
    for name, values in given.items():
        try:
            fields[name] = shape_of(name, values)
        except ExampleError as error:
            if not lenient:
                raise
            left_out[name] = str(error)
    for path, count in Counter(shape.path for shape in shapes_in(fields)).most_common(1):
        if count > 1:
            raise ExampleError(f"{path} names both a field and one in a list; rename either")
    teacher = _Teacher(pages, located, fields, lenient, preprocess)
    wrapper = teacher.wrapper(template)
    return Teaching(replace(wrapper, notes=(*notes, *wrapper.notes)), left_out | teacher.left_out)


def teach_again(wrapper: Wrapper, pages: Sequence[Page]) -> Wrapper:
    """A taught wrapper for more *pages*, from its own items of those that it reads in full.

    It stays as it is unless the new one gives those items too, and is no worse on the others.
    """
    matches = [wrapper.match(page) for page in pages]
    items = {match.page: wrapper.fill(match) for match in matches if match.fits}
    whole = [m.page for m in matches if m.fit == 1 and "_warnings" not in items[m.page]]
    wanted = {page: items[page] for page in whole}
    if len(wanted) < 2:  # Where a page fits in part, null may be what is to be mended.
        wanted = {page: _known(item) for page, item in items.items()} | wanted
    located = [(Example(page, item), page) for page, item in wanted.items()]
    try:
        teacher = _Teacher(pages, located, _shapes(wrapper.fields), True, True)
        new = teacher.wrapper(wrapper.template)
    except LearningError:
        return wrapper
    is_same = not teacher.left_out and all(
        new.extract(page).get(name) == item[name]
        for page, item in wanted.items()
        for name in item.keys() & set(wrapper.field_names)
    )
    return new if is_same and all(new.match(page).fits for page in items) else wrapper


def _known(item: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in item.items() if value not in (None, [])}


def _shapes(entries: tuple[Entry, ...], path: str = "") -> dict[str, Shape]:
    return {
        e.name: Shape(
            e.name, path + e.name, e.many, e.numeric, unless=e.unless, is_shaky=_is_held(e)
        )
        if isinstance(e, Field)
        else Shape(e.name, path + e.name, True, fields=_shapes(e.fields, f"{path}{e.name}."))
        for e in entries
    }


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


def _own_url(given: dict[str, list[tuple[str, Any]]], pages: list[Page]) -> list[str]:
    """Every item has its page's address as ``url``, so that name cannot be taught."""
    own = {None, *(page.url for page in pages)}
    if all(isinstance(url, str | None) and url in own for _, url in given.pop("url", ())):
        return []
    return ["url is not taught: it is the page's own address; give a link another name"]


def _sample(pages: Iterable[Page], examples: Sequence[Page], preprocess: bool) -> Sample:
    """The sample in an order that depends only on its content. An example's page keeps its URL."""
    names = {page.text: page.name or f"page {n}" for n, page in enumerate(pages, 1)}
    distinct = {page.text: page for page in (*pages, *examples)}
    ordered = [distinct[text] for text in sorted(distinct)]
    kind = format_of(examples[0].text)
    grammar = Element(0, Symbol("html"))
    if kind in ("html", DATA):
        roots = [tree_of(page, kind) for page in ordered]
        grammar = replace(infer(roots, preprocess=preprocess, constants=True), symbol=Symbol(kind))
    return Sample(grammar, [(page, names.get(page.text, "")) for page in ordered])


class _Teacher:
    def __init__(
        self,
        pages: Sequence[Page],
        examples: Sequence[tuple[Example, Page]],
        fields: dict[str, Shape],
        lenient: bool,
        preprocess: bool,
    ) -> None:
        if not examples:
            raise ExampleError("there are no examples")
        self._fields, self._lenient = fields, lenient
        self._sample = _sample(pages, [page for _, page in examples], preprocess)
        sheets = {sheet.page.text: sheet for sheet in self._sample.sheets}
        self._lessons = [Lesson.of(e, sheets[page.text], fields) for e, page in examples]
        self._notes: list[str] = []
        self.left_out: dict[str, str] = {}

    def wrapper(self, template: str | None) -> Wrapper:
        try:
            entries = self._entries()
        finally:
            key.cache_clear()
        grammar = pruned(self._sample.grammar, nodes_of(entries))
        if any(isinstance(node, Element) and node.symbol.tag in CELLS for node in walk(grammar)):
            roots = [sheet.root for sheet in self._sample.sheets]
            entries = with_headers(entries, Observed(grammar, roots))
        identity = notation(grammar, {}) + " ".join(self._fields)
        wrapper = Wrapper(template or unnamed(identity), entries, grammar, taught=True)
        for lesson in self._lessons:
            item = wrapper.extract(lesson.sheet.page)
            for breach in lesson.breaches(item, self._fields):
                raise ExampleError(breach)
            if "_error" in item:
                self._notes.append(f"{lesson.name}: {item['_error']}")
        return replace(wrapper, notes=tuple(dict.fromkeys(self._notes)))

    def _entries(self) -> tuple[Entry, ...]:
        if self._lenient:
            for path, reason in sift(self._lessons, self._fields).items():
                self._leave_out(path, reason)
        else:
            check(self._lessons, self._fields)
        relate(self._fields, [lesson.wanted for lesson in self._lessons])
        entries = [entry for shape in list(self._fields.values()) if (entry := self._entry(shape))]
        if not nodes_of(tuple(entries)):
            reasons = "; ".join(list(self.left_out.values())[:3])
            raise ExampleError(reasons or "the examples have no value to learn from")
        lists = [entry for entry in entries if isinstance(entry, Records)]
        main = max(lists, key=lambda e: len(self._values(self._fields[e.name])), default=None)
        return tuple(replace(main, main=True) if main and e is main else e for e in entries)

    def _leave_out(self, path: str, reason: str) -> None:
        self.left_out[path] = reason
        leave_out(path, self._lessons, self._fields)

    def _values(self, shape: Shape) -> list[Any]:
        return [v for each in self._lessons for v in values_in(each.wanted.get(shape.name, ()))]

    def _entry(self, shape: Shape) -> Entry | None:
        if not (count := len(self._values(shape))):
            self._notes.append(f"{shape.path} stays empty, for no example has a value of it")
            return blank(shape)
        learned = self._learned(shape)
        self._notes += learned.doubts
        if not learned.faults:
            return learned.entry
        lesson = next(
            each
            for each in self._lessons
            if shape.name in each.wanted and faults(learned.entry, [each.case(shape.name)])
        )
        missed = f"{lesson.name}: {shape.path} is on the page, but no rule gives it as typed"
        if self._lenient and learned.faults > MAX_FAULTS * count:
            self._leave_out(shape.path, missed)
            return None
        if not nodes_of((learned.entry,)):
            raise ExampleError(f"{missed}: {learned.cause}")
        self._notes.append(f"{missed} ({learned.faults} faults in {count} values)")
        return learned.entry

    def _learned(self, shape: Shape) -> Learned:
        """The field from the grammar or, where that falls short, from islands."""
        lessons = [lesson for lesson in self._lessons if shape.name in lesson.wanted]
        cases = [lesson.case(shape.name) for lesson in lessons]
        taught = {lesson.sheet for lesson in lessons}
        others = [sheet.spot for sheet in self._sample.sheets if sheet not in taught]
        paths = [each.path for each in shapes_in({shape.name: shape})]
        rejected = {(p, each.sheet): each.rejected.get(p, []) for each in lessons for p in paths}
        search = Search(self._sample, rejected, complete=self._lenient)
        learned = search.entry(shape, cases, others)
        learned.faults = faults(learned.entry, cases)
        is_open, reach = search.is_open(learned.entry), _reach(learned.entry, others)
        is_exact, entry = not learned.faults, search.cautious(learned.entry)
        if entry != learned.entry:
            learned = replace(learned, entry=entry, faults=faults(entry, cases))
        held = [name for name, each in entries_in((entry,)) if _is_held(each)]
        learned.doubts += [f"{name} {BY_PLACE}" for name in held]
        # Anchors would only count the look-alikes of a single value in another way.
        if is_open and (is_exact or _is_held(entry)):
            return learned
        try:
            entry = anchored(self._sample, shape, cases, others, complete=self._lenient)
        except LearningError as error:
            return replace(learned, cause=str(error))
        rival = Learned(entry, faults(entry, cases))
        is_better = rival.faults < learned.faults or (
            rival.faults == learned.faults and not is_open
        )
        is_lasting = _reach(entry, others) >= LASTING * reach
        return rival if is_better and is_lasting and not (held and rival.faults) else learned


def _is_held(entry: Entry) -> bool:
    return isinstance(entry, Field) and any(source.among for source in entry.sources)


def _reach(entry: Entry, spots: Sequence[Spot]) -> int:
    """On how many pages the field has a value."""
    values = (spot.sheet.reading.record((entry,), spot.scopes)[entry.name] for spot in spots)
    return sum(value not in (None, []) for value in values)
