"""Name columns after what the page calls them."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from itertools import count
from keyword import iskeyword
from statistics import median, mode

from scrapy_prefixwrap.columns.column import Candidate, Column, Table, Trail, columns_in
from scrapy_prefixwrap.columns.unaided.classnames import telling_words
from scrapy_prefixwrap.columns.unaided.furniture import direction_of
from scrapy_prefixwrap.page.outline import HEADING, HEADINGS, TITLE
from scrapy_prefixwrap.page.ratings import DRAWN
from scrapy_prefixwrap.page.scripts import ENTRY, MEMBER
from scrapy_prefixwrap.page.units import word_of
from scrapy_prefixwrap.text import look_of, words_of
from scrapy_prefixwrap.text.words import BY_WORDS
from scrapy_prefixwrap.ufre.grammar import Element
from scrapy_prefixwrap.ufre.marks import unit_in
from scrapy_prefixwrap.wrapper.values import LINKS

MAX_WORDS = 5
"""Words in a name."""
MAX_NAME = 40
"""Characters in the text of a link that is a name. A longer one is a title."""

_SITE = re.compile(r"https?://(?:[\w-]+\.)*?([\w-]{4,})\.[a-z.]{2,6}/")
_PREPOSITIONS = frozenset("on in at of to for from".split())
_COUNTED = re.compile(r"[\d.,]+ ([^\W\d]{4,})")
_ROLES = {"h1": "title", "title": "page_title", "time": "date", "address": "address"}
_ROLES |= {"blockquote": "quote", "figcaption": "caption", "cite": "source", "dt": "label"}


def names_for(entries: list[Candidate], reserved: frozenset[str]) -> list[str]:
    """A name for each entry: unique, a valid identifier, and the same for the same sample."""
    entries = [_as_shown(entry) for entry in entries]
    sharing = Counter(
        e.id for each in entries if not each.attribute and not _is_whole(each) for e in each.trail
    )
    names: dict[Candidate, str] = {}
    taken = set(reserved)
    for entry in sorted(entries, key=_precedence):
        options = [_identifier(words) for words in _options(entry, sharing, names) if words]
        if isinstance(entry, Column) and entry.sources[0].separators:
            options = [f"{names[entries[entries.index(entry) - 1]].rstrip('_')}_list"]
        elif _is_whole(entry) and (parts := entries[entries.index(entry) + 1 :]):
            options = [f"full_{names.get(parts[0], options[0])}"]
        if 0 < len(section := words_of(entry.section)) < 3 and options[0] != "_".join(section):
            options.insert(1, _identifier((*section, options[0])))
        numbered = (f"{options[0]}_{number}" for number in count(2))
        name = next((o for o in options if o not in taken), None)
        names[entry] = name or next(each for each in numbered if each not in taken)
        taken.add(names[entry])
    return [names[entry] for entry in entries]


def _precedence(entry: Candidate) -> tuple[object, ...]:
    """Rank entries for a name: content before furniture, texts before links, usual before rare."""
    column = max(columns_in([entry]), key=lambda column: len(column.values))
    titled = isinstance(entry, Column) and (_is_title(entry) or entry.tag == "h1")
    size = len(column.values).bit_length()
    plain = not (column.in_document or column.is_body)
    return (
        entry.furniture,
        _is_whole(entry),
        bool(entry.attribute),
        plain,
        not entry.label,
        not titled,
        not (isinstance(entry, Table) or _is_headline(entry)),
        -size,
    )


def _is_headline(column: Column) -> bool:
    """Whether the column is a heading whose text differs in most pages or records."""
    return column.is_in(*HEADINGS - {TITLE}, levels=2) and 2 * len(column.distinct) > len(
        column.values
    )


def _is_title(column: Column) -> bool:
    """Whether the page's metadata has a column's values as the title."""
    return any(
        "title" in (copy.tag, *next(declared_names(copy.trail, copy.trail[-1:]), ()))
        for copy in column.copies
    )


def _as_shown(entry: Candidate) -> Candidate:
    """A value that is read from an attribute is named after the text that repeats it."""
    if isinstance(entry, Table) or entry.attribute in ("", *LINKS):
        return entry
    return next((copy for copy in entry.copies if not (copy.attribute or copy.in_head)), entry)


def _is_whole(entry: Candidate) -> bool:
    return isinstance(entry, Column) and entry.is_whole


def _identifier(words: tuple[str, ...]) -> str:
    name = "_".join(dict.fromkeys(filter(None, words[:MAX_WORDS]))) or "value"
    if not name.isidentifier():
        name = f"n_{name}"
    return f"{name}_" if iskeyword(name) else name


def _options(
    entry: Candidate, sharing: Counter[int], names: dict[Candidate, str]
) -> Iterator[tuple[str, ...]]:
    """Names, the best first. *sharing* counts the texts in each element."""
    own = tuple(e for e in entry.trail if sharing[e.id] <= (not entry.attribute))
    if isinstance(entry, Column) and entry.is_body:
        own = own or entry.trail[-1:]
    if part := _part_of_document(entry):
        yield (part,)
    elif isinstance(entry, Table):
        yield from _list_options(entry, own)
    elif entry.sources[0].index:  # only a breadcrumb is read by position
        yield from (("category",), ("breadcrumb", "category"))
    elif entry.attribute.startswith(DRAWN):
        yield from (words_of(entry.label), ("rating",))
    elif list(names.values()) == ["label"] and not (
        entry.attribute or entry.label or entry.is_in("dt", levels=3)
    ):
        yield ("value",)
    elif _is_sole_link(entry, own):
        yield ("name",) if median(map(len, entry.distinct)) < MAX_NAME else ("title",)
    elif entry.attribute in ("", "content", "class", "aria-label"):
        options = _text_options(entry, entry.trail[-1:] if entry.attribute and not own else own)
        # A text in an element of the class "image" is no image.
        is_shown = not (entry.attribute or entry.in_script)
        yield from (words for words in options if not (is_shown and words == ("image",)))
    else:
        yield from _attribute_options(entry, own, names)


def _part_of_document(entry: Candidate) -> str:
    column = next(columns_in([entry]))
    if not column.in_document:
        return ""
    if isinstance(entry, Table):
        return "sections"
    return {TITLE: "title", HEADING: "heading"}.get(column.tag, "text")


def _is_sole_link(column: Column, own: Trail) -> bool:
    """Whether a column is the only text in a list of links, which the list's name describes."""
    linked = column.is_in("a", levels=2)
    return linked and not column.attribute and len(own) == len(column.trail) and column.in_list


def _text_options(column: Column, own: Trail) -> Iterator[tuple[str, ...]]:
    kind, label = _kind(column), words_of(column.label)
    is_link, is_term = column.is_in("a", levels=2), column.is_in("dt", levels=3)
    marked = [*declared_names(column.trail, own), *_classes(own)]
    if " ".join(label) in BY_WORDS:
        yield from (*marked, ("author",))
    if label and label[0] in _PREPOSITIONS and len(label) == 1:
        yield from (*marked, kind if kind != ("number",) else (), column.leads_to)
    if label:
        yield label
        yield from ((*label, *words) for words in (*marked[:1], kind) if words)
        return
    yield _beside(column)
    yield _unit(column)
    yield _price_name(column, marked[0] if marked else ()) if kind == ("price",) else ()
    if column.is_in("h1"):
        yield ("title",)
    if any(element.has_sections for element in column.trail):  # one whose title is no heading
        yield from (words[-1:] for words in marked if words[-1:] == ("title",))
    yield from marked
    yield ("text",) if column.is_body else ()
    yield ("title",) if _is_title(column) else ()
    yield from (words for c in column.copies for words in declared_names(c.trail, c.trail[-1:]))
    yield kind if is_term or kind == ("date",) else ()
    yield ("title",) if is_term and is_link else ()
    yield from ((_ROLES[e.symbol.tag],) for e in column.trail[:-4:-1] if e.symbol.tag in _ROLES)
    if column.is_in(*HEADINGS - {TITLE}, levels=3) and not kind:
        yield from (("title",), ("heading",))
    if kind != ("number",):
        yield kind
    if is_link and not kind and column.in_list:
        yield ("name",) if max(map(len, column.distinct)) < MAX_NAME else ("title",)
    if len(column.distinct) == 1 and len(column.values) > 2:  # a badge, which says what it is
        yield words_of(column.distinct[0])[:3]
    yield column.leads_to or _counted(column)
    yield from _classes(own, known=False)
    icons = (test for test in column.trail[-1].symbol.tests if test.startswith("has:."))
    yield from (words_of(icon.partition("-")[2]) for icon in icons)  # "user", of fa-user
    if marked and kind:
        yield (*marked[0], *kind)
    context = next(_classes(column.trail[-3:]), ()) or words_of(column.section)[:2]
    if context:
        yield from (context, (*context, *(kind or ("text",))))
    yield kind or ("text",)


def _price_name(column: Column, marked: tuple[str, ...]) -> tuple[str, ...]:
    """Name a price whose classes say no more than that it is an amount."""
    if column.is_struck and marked in ((), ("price",), ("amount",)):
        return "old", "price"
    return ("price",) if marked == ("amount",) else ()


def _counted(column: Column) -> tuple[str, ...]:
    """Return the word after all of a column's numbers: "beds", of "2 beds"."""
    units = {found[1] if (found := _COUNTED.fullmatch(text)) else "" for text in column.distinct}
    return words_of(units.pop()) if len(units) == 1 else ()


def _unit(column: Column) -> tuple[str, ...]:
    """Return the unit by which the grammar tells the column from similar siblings."""
    if not any(unit_in(element.symbol).isalpha() for element in column.trail[-2:]):
        return ()
    word = mode(map(word_of, column.distinct))
    return words_of(word) if len(word) > 2 else ()


def _beside(column: Column) -> tuple[str, ...]:
    """The template's words next to a part of a text: "reviews" after a number, "by" before."""
    cut = column.sources[0].cut
    if not cut or column.attribute:
        return ()
    before, after = (words_of(each) for each in cut.literals[cut.part : cut.part + 2])
    if _kind(column) == ("number",) and after and len(after[0]) > 2:
        return after[:1]
    if " ".join(before) in BY_WORDS:
        return ("author",)
    telling = [word for word in before if len(word) > 3]
    return (telling[-1],) if telling else ()


def _attribute_options(
    column: Column, own: Trail, names: dict[Candidate, str]
) -> Iterator[tuple[str, ...]]:
    element, attribute = column.trail[-1], column.attribute
    role = words_of(attribute.removeprefix("data-")) or ("attribute",)
    if attribute in LINKS:
        role = ("image",) if column.is_image else ("url",)
    elif element.symbol.tag == "img":
        role = ("image", *role)
    if direction := direction_of(column):
        yield direction, "url"
    links = {link.trail[-1].id for link in (column, *column.copies)}
    texts = [
        n
        for e, n in names.items()
        if not e.attribute and not links.isdisjoint(x.id for x in e.trail)
    ]
    if attribute == "href" and texts and column.in_list:
        first = next(name for entry, name in names.items() if not entry.attribute)
        yield ("url",) if texts[0] in (first, "title", "name") else ()
    if attribute == "datetime" or (attribute.startswith("data-") and attribute not in LINKS):
        yield role
    if texts:
        yield (texts[0], *role)
    if role[0] == "image":
        yield words_of(column.label) and (*words_of(column.label), *role)
        yield role
    caption = words_of(column.caption)[:3]
    marked = (*declared_names(column.trail, own), *_classes(own))
    for words in (words_of(column.label), caption, *marked):
        if words:
            yield words if words[-1] == role[-1] else (*words, *role)
    if role == ("url",) and (site := _site(column)):
        yield *site, "url"
    yield role
    if role == ("url",):
        yield ("link",)


def _site(column: Column) -> tuple[str, ...]:
    """Return the name of the one site that a page's link always leads to."""
    hosts = {found[1] if (found := _SITE.match(value)) else "" for value in column.distinct}
    return words_of(hosts.pop()) if len(hosts) == 1 and not column.in_list else ()


def _list_options(table: Table, own: Trail) -> Iterator[tuple[str, ...]]:
    label = words_of(table.label)
    if " ".join(label) in BY_WORDS:
        yield ("authors",)
    elif not _PREPOSITIONS.issuperset(label):
        yield label
    columns = list(columns_in(table.entries))
    if columns[0].in_script:
        yield from declared_names(table.trail, own)
    entry = columns[0].trail[len(table.trail) :]
    if len(columns) > 1:
        entry = tuple(e for e in entry if all(e in column.trail for column in columns))
    yield from map(_plural, declared_names(entry, entry))
    yield from map(_plural, _classes(entry[::-1]))
    for step in (step for e in table.trail[-1:] if e.search for step in e.search.path):
        yield from map(_plural, telling_words(step.marks, known=True))
    yield from map(_plural, _shared_block(columns))
    yield from map(_plural, _classes(own))
    yield _plural(next((c.leads_to for c in columns[:2] if c.leads_to), ()))
    if entry and entry[0].symbol.tag == "article":
        yield ("articles",)
    yield words_of(table.section)
    if len(table.entries) == 1 and isinstance(only := table.entries[0], Column):
        yield _plural(next(filter(None, _options(only, Counter(), {}))))
    if all(column.attribute for column in columns):
        yield ("images",) if any(column.is_image for column in columns) else ("links",)
    yield ("items",)


def _shared_block(columns: list[Column]) -> Iterator[tuple[str, ...]]:
    """Yield the start of most fields' classes: "recipe" of ``recipe__title``."""
    blocks: Counter[str] = Counter()
    for column in columns:
        marks = (mark for element in column.trail[-2:] for mark in element.symbol.marks)
        blocks.update(sorted({mark.partition("__")[0] for mark in marks if "__" in mark}))
    for block, fields in blocks.most_common(1):
        if fields > max(1, len(columns) / 2):
            yield from telling_words((block,), known=True)


def _plural(words: tuple[str, ...]) -> tuple[str, ...]:
    if not words:
        return ()
    *rest, last = words
    if last.endswith(("s", "data", "info", "cast")) or not last.isascii() or not last.isalpha():
        return words
    if re.search(r"[^aeiou]y$", last):
        return (*rest, last[:-1] + "ies")
    return (*rest, last + ("es" if last.endswith(("x", "ch", "sh")) else "s"))


def declared_names(trail: Trail, own: Trail) -> Iterator[tuple[str, ...]]:
    """Names that the author gave for machines: JSON keys, microdata and meta properties."""
    if trail and trail[-1].symbol.tag in (MEMBER, ENTRY):
        keys = [key for e in trail if e.symbol.tag == MEMBER and (key := _property(e))][1:]
        if len(keys) > 1 and keys[-1] in (("name",), ("value",), ("text",)):
            yield keys[-2]
        yield from keys[-1:]
        yield tuple(word for key in keys[-2:] for word in key)
    else:
        yield from filter(None, map(_property, reversed(own)))


def _property(element: Element) -> tuple[str, ...]:
    naming = (
        "[itemprop=",
        "[property=",
        *(["[name="] if element.symbol.tag in ("meta", MEMBER) else []),
    )
    for mark in element.symbol.marks:
        if mark.startswith(naming):
            words = words_of(mark.partition("=")[2])
            return words[1:] if words[:1] in (("og",), ("twitter",), ("v",), ("dc",)) else words
    return ("",) if element.symbol.tag == MEMBER else ()


def _classes(trail: Trail, known: bool = True) -> Iterator[tuple[str, ...]]:
    for element in reversed(trail):
        if element.symbol.tag not in ("html", "body", MEMBER):
            yield from telling_words(element.symbol.marks, known)


def _kind(column: Column) -> tuple[str, ...]:
    return words_of(look_of(column.distinct))
