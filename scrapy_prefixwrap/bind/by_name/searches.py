"""Searches for asked fields that the unaided learner may not set apart.

A name makes an element worth a search even where its text is in some column already, which
`columns.searches` passes over. There is no value to check the search by, as an example has.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import count, islice
from string import digits
from typing import Any

from lxml.etree import _Element

from scrapy_prefixwrap.bind.by_name.wording import Name
from scrapy_prefixwrap.columns.column import is_breadcrumb
from scrapy_prefixwrap.columns.sample import Sample
from scrapy_prefixwrap.columns.surroundings import PageTexts
from scrapy_prefixwrap.columns.vocabulary import SYNONYM
from scrapy_prefixwrap.page.outline import HEADINGS
from scrapy_prefixwrap.page.prices import STRUCK
from scrapy_prefixwrap.page.text import text_of
from scrapy_prefixwrap.text import stems
from scrapy_prefixwrap.ufre.grammar import Element, Search, Symbol
from scrapy_prefixwrap.ufre.marks import has_digit
from scrapy_prefixwrap.ufre.searching import Searcher, search_node, steps_to
from scrapy_prefixwrap.wrapper.fields import Asked

MIN_TEXT = 100
"""Characters in the paragraphs of a page's main text."""
MAX_SEARCHES = 3
"""Searches for one name."""

_UNDER_HEADINGS = "../*[self::h1 or self::h2 or self::h3]/following-sibling::*[1][self::div][p]"


def with_named_searches(sample: Sample, asked: Sequence[Asked]) -> Sample:
    """Add searches for the *asked* fields to the *sample*. Unaided learning does not see them."""
    ids, roots = count(max(sample.trails) + 1), [each.page.root for each in sample.pages]
    names = [Name(each) for each in asked if not each.fields]
    main = [_node(each, ids, roots) for each in _main_text_searches(roots)]
    named = [_node(each, ids, roots) for each in _named_searches(names, sample.texts)]
    if main or named:
        sample.add_searches([*main, *named])
    ours = {each.id for each in main}
    sample.main_text = frozenset(node for node in sample.slots if sample.search_of(node) in ours)
    return sample


def _node(search: Search, ids: Iterator[int], roots: Sequence[_Element]) -> Element:
    """Return the search as a node of the grammar. It is a list if a page has several results."""
    is_list = any(Searcher().find(search, root)[1:] for root in roots)
    return search_node(search, Element(next(ids), search.path[-1]), is_list, ids)


def _main_text_searches(roots: Sequence[_Element]) -> list[Search]:
    """Return searches for the element that holds the pages' main text, and for its paragraphs.

    A grammar reads such a text in pieces: as a document's sections, or as a list of blocks.
    """
    counts = Counter(symbol for root in roots for symbol in _main_text(root))
    for symbol in (symbol for symbol, pages in counts.most_common() if 2 * pages > len(roots)):
        if all(len(Searcher().find(Search((symbol,)), root)) <= 1 for root in roots):
            return [Search((symbol,)), Search((symbol, Symbol("p")))]
    return []


def _main_text(root: _Element) -> list[Symbol]:
    """Return the symbols of the element whose own paragraphs and sections are the longest."""
    sizes: Counter[_Element] = Counter()
    for paragraph in root.iter("p"):
        holders = (each for each in paragraph.iterancestors() if not _is_section(each))
        sizes[next(holders, root)] += len(text_of(paragraph))
    longest = (element for element, size in sizes.most_common(1) if size >= MIN_TEXT)
    return [each for element in longest for each in steps_to(element) or [Symbol(element.tag)]]


def _is_section(element: _Element) -> bool:
    """Whether an element starts with a subheading, or is one of similar blocks under headings."""
    first = next((each for each in element.iterchildren("*") if each.text or len(each)), None)
    if element.tag == "section" or "sect" in element.get("class", ""):
        return first is not None and first.tag in HEADINGS - {"h1"}
    headed: Any = element.xpath(_UNDER_HEADINGS)
    looks = [x.get("class", "").rstrip(digits) for x in headed]  # such as "level1" and "level2"
    return element in headed and looks.count(looks[headed.index(element)]) > 1


def _named_searches(names: Sequence[Name], pages: Sequence[PageTexts]) -> list[Search]:
    """Return searches for the elements whose class is a name, for struck prices and breadcrumbs."""
    found: dict[Symbol, list[tuple[PageTexts, _Element]]] = defaultdict(list)
    for page in pages:
        for element in (each for each, span in page.spans.items() if span and each.attrib):
            for symbol in steps_to(element):
                found[symbol].append((page, element))
    searches: list[Search] = []
    for name in names:
        phrases = {each: stems(each.marks[0].rpartition("=")[2]) for each in found}
        named = (
            s for s in found if not has_digit(s.marks[0]) and name.match([phrases[s]]) >= SYNONYM
        )
        searches += islice(filter(None, (_outside_cards(s, found[s]) for s in named)), MAX_SEARCHES)
    if any(name.is_former for name in names):
        for tag in sorted(STRUCK):
            struck = [(page, each) for page in pages for each in page.page.root.iter(tag)]
            searches += filter(None, [_outside_cards(Symbol(tag), struck)])
    if any(name.is_category for name in names):
        paths = (s for s in found if s.tag != "li" and is_breadcrumb(s))
        searches += (Search((each, Symbol("a"))) for each in islice(paths, 1))
    return list(dict.fromkeys(searches))


def _outside_cards(symbol: Symbol, found: Sequence[tuple[PageTexts, _Element]]) -> Search | None:
    """Return a search for those of the *found* elements that are in no teaser, if there is one."""
    own: list[set[Symbol]] = []
    foreign: list[set[Symbol]] = []
    for page, element in found[:1000]:
        around = {each for outer in element.iterancestors() for each in steps_to(outer)}
        spot = page.spot(element)
        (foreign if spot and spot.is_in_card else own).append(around)
    if not (own and foreign):
        return Search((symbol,)) if own else None
    steps = sorted(set.intersection(*own).difference(*foreign), key=repr)
    return Search((steps[0], symbol)) if steps else None
