"""Pages matched against a grammar, and the columns that they have."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice
from typing import Any

from lxml.etree import _Element

from scrapy_prefixwrap.columns.column import Candidate, Column, Key, Sources
from scrapy_prefixwrap.columns.description import Description
from scrapy_prefixwrap.columns.matched import MatchedPage
from scrapy_prefixwrap.columns.place import Places
from scrapy_prefixwrap.columns.profiles import Profile
from scrapy_prefixwrap.columns.slots import SlotTree
from scrapy_prefixwrap.columns.surroundings import PageTexts
from scrapy_prefixwrap.columns.unaided.build import build_schema, chosen, gathered
from scrapy_prefixwrap.page import Page
from scrapy_prefixwrap.page.formats import tree_of
from scrapy_prefixwrap.page.ratings import DRAWN, drawn_rating
from scrapy_prefixwrap.page.tokens import is_attribute
from scrapy_prefixwrap.ufre.grammar import Element, Free, Slot, map_slots, pruned, walk
from scrapy_prefixwrap.ufre.matcher import Matcher, Scope
from scrapy_prefixwrap.ufre.searching import Searcher
from scrapy_prefixwrap.wrapper.fields import Entry, Source
from scrapy_prefixwrap.wrapper.values import LINKS, absolute, reader_of

MAX_INSIDE = 60
"""An element with more grammar nodes inside is a part of the page, and its text is no field."""


class Sample(SlotTree):
    """Pages matched against a grammar. Every way of choosing fields starts from one.

    *names* are what messages call the pages, by their texts.
    """

    def __init__(
        self, grammar: Element, pages: Sequence[Page], names: Mapping[str, str] | None = None
    ) -> None:
        super().__init__(grammar)
        roots = [tree_of(page, grammar.symbol.tag, grammar.unrepaired) for page in pages]
        languages = {(root.get("lang") or "").strip() for root in roots}
        self.language = languages.pop() if len(languages) == 1 else ""
        self.page_keys: set[Key] = {(number,) for number in range(len(pages))}
        self.matched: dict[int, dict[Key, Any]] = defaultdict(dict)
        """For each slot its tokens, as in a `Scope`; for each list, its records' scopes."""
        self.profiles: dict[object, Profile] = {}
        self.main_text: frozenset[int] = frozenset()
        """The slots that have the page's main text, whole or in paragraphs."""
        self._texts: dict[tuple[int, str], dict[Key, str]] = {}
        self._attributes: dict[int, list[str]] = {}
        self._columns: dict[Sources, Column] = {}
        matcher, self.pages = self._matcher(), []
        for number, (page, root) in enumerate(zip(pages, roots, strict=True)):
            name = (names or {}).get(page.text) or page.name or f"page {number + 1}"
            self.pages.append(MatchedPage(self, number, page, name, matcher.match(root)))
            self._note(self.pages[-1].binding.scope, (number,))

    def add_searches(self, searches: Sequence[Element]) -> None:
        """Give the grammar further searches, before any source has been read by a page."""
        super().__init__(replace(self.grammar, searches=(*self.grammar.searches, *searches)))
        matcher = self._matcher()
        for number, binding in enumerate(each.binding for each in self.pages):
            known = set(binding.scope)
            matcher.add_searches(binding)
            self._note({k: v for k, v in binding.scope.items() if k not in known}, (number,))

    def _matcher(self) -> Matcher:
        elements = (trail[-1].id for trail in self.trails.values())
        return Matcher(self.grammar, frozenset((*self.slots, *self.lists, *elements)), places=True)

    def _note(self, scope: Scope, key: Key) -> None:
        for node, matched in scope.items():
            if node in self.lists:
                for number, record in enumerate(matched):
                    self.matched[node][(*key, number)] = record
                    self._note(record, (*key, number))
            elif node >= 0:  # The others are the slots' places among their siblings.
                self.matched[node][key] = matched

    def whole(self, node: int, attribute: str = "") -> Column:
        """Return a new column of a slot's texts, or of an attribute as the pages write it."""
        if (found := self._texts.get((node, attribute))) is None:
            read, matched = reader_of(attribute), self.matched[node]
            found = {key: value for key, each in matched.items() if (value := read(each))}
            self._texts[node, attribute] = found
        return Column((Source(node, attribute),), found, self)

    def attributes(self, node: int) -> list[str]:
        """Return the names of the attributes that an element has anywhere in the sample."""
        if node not in self._attributes:
            self._attributes[node] = _attributes_of(self.matched[node].values())
        return self._attributes[node]

    def describe(self, column: Column) -> Description:
        return Description(column)

    @cached_property
    def suggested(self) -> tuple[Entry, ...]:
        """The fields that the unaided learner finds in the sample."""
        return build_schema(self)

    @cached_property
    def chosen(self) -> list[Candidate]:
        """The columns and lists that the suggested fields are made of."""
        return chosen(self, gathered(self))

    @cached_property
    def texts(self) -> list[PageTexts]:
        return [PageTexts(each.page) for each in self.pages]

    @cached_property
    def places(self) -> Places:
        return Places(self)

    @cached_property
    def whole_columns(self) -> list[Column]:
        """Every whole text and every attribute, in the order of the page."""
        sources = []
        for node, slot in self.slots.items():
            if next(islice(walk(slot), MAX_INSIDE, None), None) is None:
                sources.append(Source(node))
            if not isinstance(slot, Free):
                sources += [Source(node, name) for name in self.attributes(node)]
        return [column for source in sources if (column := self.column((source,))).values]

    def items(self, entries: tuple[Entry, ...]) -> list[dict[str, Any]]:
        """Return what each page has for some fields."""
        return [each.reading.item(entries) for each in self.pages]

    def column(self, sources: Sources) -> Column:
        """Return all that *sources* give on the sample's pages, as items would have it."""
        if sources not in self._columns:
            values: dict[Key, str] = {}
            lists = [self.nesting.lists[source.node] for source in sources]
            for source, own in zip(sources, lists, strict=True):
                # The records of two lists have the same numbers, and are not the same records.
                apart = (lists.index(own),) if own and own != lists[0] else ()
                for key, value in self._read(source).values.items():
                    values.setdefault(key + apart, value)
            self._columns[sources] = Column(sources, values, self)
        return self._columns[sources]

    def _read(self, source: Source) -> Column:
        if source.separators:
            return self.column((replace(source, separators=()),)).split(source.separators)
        if source.cut:
            return self.column((replace(source, cut=None),)).part(source.cut)
        column = self.whole(source.node, source.attribute)
        if source.attribute in LINKS:
            links = column.values.items()
            column.values = {k: absolute(v, self.pages[k[0]].page.base_url) for k, v in links}
        return column.in_unit(source.unit) if source.unit else column

    def alternatives(self, source: Source) -> list[int]:
        """Return the slots that other layouts of a page or a record have in place of a source's.

        They have its tag, and its label or a class of it, or the unaided learner joins them.
        That learner alone is too cautious: it keeps a price that follows "Sale" apart.
        """
        matched, lists = self.matched, self.nesting.lists
        node, signs = source.node, self.signs(source.node)
        # A page has many more slots than a record, so there all of the classes must be the same.
        least = 1 if lists[node] else len(signs)
        peers = (n for n in self.slots if lists[n] == lists[node])
        alike = (n for n in peers if len(signs & self.signs(n)) >= least > 0)
        found = [*alike, *(each.node for each in self.places[source].layouts)]
        apart = (n for n in dict.fromkeys(found) if matched[n].keys().isdisjoint(matched[node]))
        return [n for n in apart if self.search_of(n) == self.search_of(node)]

    @cached_property
    def label_counts(self) -> Counter[str]:
        return Counter(label for matched in self.pages for label in matched.labels)

    def grammar_for(self, read: frozenset[int]) -> Element:
        """Return the grammar, pruned to the nodes that are *read*.

        Searches have no say in whether a page fits. If nothing else is read, they therefore start
        from the deepest element that serves as well as the root, and a page must have that element.
        """
        grammar = pruned(self.grammar, read)
        if grammar.content or not grammar.searches:
            return grammar
        searches, find = [each.search for each in grammar.searches if each.search], Searcher().find

        def serves(node: int) -> bool:
            scopes = (each.binding.scope for each in self.pages)
            starts = ((scope[self.grammar.id], scope.get(node)) for scope in scopes)
            return isinstance(self.slots[node], Element) and all(
                start is not None
                and all(find(each, start) == find(each, root) for each in searches)
                for root, start in starts
            )

        def moved(slot: Slot) -> Slot:
            if slot.id == path[-1] and isinstance(slot, Element):
                return replace(slot, searches=grammar.searches)
            if slot.id in path and isinstance(slot, Element):
                return replace(slot, content=map_slots(slot.content, moved))
            return slot

        path = [grammar.id]
        while inner := next(filter(serves, self.children.get(path[-1], ())), None):
            path.append(inner)
        root = moved(replace(self.grammar, searches=()))
        assert isinstance(root, Element)
        return pruned(root, read)


def _attributes_of(tokens: Iterable[Any]) -> list[str]:
    elements = [each for each in tokens if not isinstance(each, str | list)]
    names = set().union(*[each.keys() for each in elements])
    names = {name for name in names if not name.startswith(DRAWN)}
    if elements and all(isinstance(each, _Element) for each in elements):
        names.add(drawn_rating(elements))
    return sorted(filter(is_attribute, names))
