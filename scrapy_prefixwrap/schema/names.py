"""Name columns after what the page calls them."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from itertools import count
from keyword import iskeyword

from scrapy_prefixwrap.page.scripts import ENTRY, MEMBER
from scrapy_prefixwrap.schema.classnames import telling_words
from scrapy_prefixwrap.schema.columns import Candidate, Column, Table, Trail, columns_in
from scrapy_prefixwrap.schema.furniture import leads_on
from scrapy_prefixwrap.schema.looks import look_of
from scrapy_prefixwrap.schema.values import LINKS
from scrapy_prefixwrap.schema.words import words_of
from scrapy_prefixwrap.ufre.grammar import Element

MAX_WORDS = 5
"""Words in a name."""
MAX_NAME = 40
"""Characters in the text of a link that is a name. A longer one is a title."""

_HEADINGS = ("h2", "h3", "h4", "h5", "h6")
_ROLES = {"h1": "title", "title": "page_title", "time": "date", "address": "address"}
_ROLES |= {"blockquote": "quote", "figcaption": "caption", "cite": "source", "dt": "label"}


def names_for(entries: list[Candidate], reserved: frozenset[str]) -> list[str]:
    """A name for each entry: unique, a valid identifier, and the same for the same sample."""
    entries = [_as_shown(entry) for entry in entries]
    sharing = Counter(e.id for each in entries if _is_text(each) for e in each.trail)
    names: dict[Candidate, str] = {}
    taken = set(reserved)
    # Content before furniture, labels before guesses, and a link after the text that it is on.
    for entry in sorted(entries, key=lambda e: (e.furniture, not _is_text(e), not e.label)):
        options = [_identifier(words) for words in _options(entry, sharing, names) if words]
        if 0 < len(section := words_of(entry.section)) < 3 and options[0] != "_".join(section):
            options.insert(1, _identifier((*section, options[0])))
        numbered = (f"{options[0]}_{number}" for number in count(2))
        name = next((o for o in options if o not in taken), None)
        names[entry] = name or next(each for each in numbered if each not in taken)
        taken.add(names[entry])
    return [names[entry] for entry in entries]


def _as_shown(entry: Candidate) -> Candidate:
    """A value that is read from an attribute is named after the text that repeats it."""
    if isinstance(entry, Table) or entry.attribute in ("", *LINKS):
        return entry
    return next((copy for copy in entry.copies if not (copy.attribute or copy.in_head)), entry)


def _is_text(entry: Candidate) -> bool:
    return isinstance(entry, Table) or not entry.attribute


def _identifier(words: tuple[str, ...]) -> str:
    name = "_".join(words[:MAX_WORDS])
    if not name.isidentifier():
        name = f"n_{name}"
    return f"{name}_" if iskeyword(name) else name


def _options(
    entry: Candidate, sharing: Counter[int], names: dict[Candidate, str]
) -> Iterator[tuple[str, ...]]:
    """Names, the best first. *sharing* counts the texts in each element."""
    own = tuple(e for e in entry.trail if sharing[e.id] <= _is_text(entry))
    if isinstance(entry, Table):
        yield from _list_options(entry, own)
    elif entry.attribute in ("", "content", "class"):
        yield from _text_options(entry, own or entry.trail[-1:] * bool(entry.attribute))
    else:
        yield from _attribute_options(entry, own, names)


def _text_options(column: Column, own: Trail) -> Iterator[tuple[str, ...]]:
    kind, label = _kind(column), words_of(column.label)
    tags = [element.symbol.tag for element in column.trail]
    marked = [*_declared(column.trail, own), *_classes(own)]
    if label:
        yield label
        yield from ((*label, *words) for words in (*marked[:1], kind) if words)
        return
    yield _beside(column)
    if "h1" in tags and not any(_declared(column.trail, own)):
        yield ("title",)
    yield from marked
    yield from ((_ROLES[tag],) for tag in reversed(tags[-3:]) if tag in _ROLES)
    if set(_HEADINGS).intersection(tags[-3:]) and not kind:
        yield from (("title",), ("heading",))
    if kind != ("number",):
        yield kind
    yield from _classes(own, known=False)
    if marked and kind:
        yield (*marked[0], *kind)
    context = next(_classes(column.trail[-3:]), ()) or words_of(column.section)[:2]
    if "a" in tags[-2:] and not kind and len(next(iter(column.values))) > 1:
        yield ("name",) if max(map(len, column.distinct)) < MAX_NAME else ("title",)
    if context:
        yield from (context, (*context, *(kind or ("text",))))
    yield kind or ("text",)


def _beside(column: Column) -> tuple[str, ...]:
    """The template's words next to a part of a text: "reviews" after a number, "by" before."""
    cut = column.sources[0].cut
    if not cut or column.attribute:
        return ()
    before, after = (words_of(each) for each in cut.literals[cut.part : cut.part + 2])
    if _kind(column) == ("number",) and after and len(after[0]) > 2:
        return after[:1]
    telling = [word for word in before if len(word) > 3]
    return (telling[-1],) if telling else ()


def _attribute_options(
    column: Column, own: Trail, names: dict[Candidate, str]
) -> Iterator[tuple[str, ...]]:
    element, attribute = column.trail[-1], column.attribute
    role = words_of(attribute.removeprefix("data-")) or ("attribute",)
    if attribute in LINKS:
        role = ("image",) if element.symbol.tag == "img" else ("url",)
    elif element.symbol.tag == "img":
        role = ("image", *role)
    if leads_on(column):
        yield "next", "url"
    links = {link.trail[-1].id for link in (column, *column.copies)}
    texts = [
        n for e, n in names.items() if _is_text(e) and not links.isdisjoint(x.id for x in e.trail)
    ]
    if attribute == "href" and texts and texts[0] in ("title", "name"):
        yield from (("url",), ("link",))
    if texts:
        yield (texts[0], *role)
    if element.symbol.tag == "img":
        yield words_of(column.label) and (*words_of(column.label), *role)
        yield role
    for words in (words_of(column.label), *_declared(column.trail, own), *_classes(own)):
        if words:
            yield words if words[-1] == role[-1] else (*words, *role)
    yield role
    if role == ("url",):
        yield ("link",)


def _list_options(table: Table, own: Trail) -> Iterator[tuple[str, ...]]:
    yield words_of(table.label)
    columns = list(columns_in(table.entries))
    if columns[0].in_script:
        yield from _declared(table.trail, own)
    entry = columns[0].trail[len(table.trail) :]
    if len(columns) > 1:
        entry = tuple(e for e in entry if all(e in column.trail for column in columns))
    yield from map(_plural, _declared(entry, entry))
    yield from map(_plural, _classes(entry[::-1]))
    yield from map(_plural, _classes(own))
    if entry and entry[0].symbol.tag == "article":
        yield ("articles",)
    yield words_of(table.section)
    if len(table.entries) == 1 and isinstance(only := table.entries[0], Column):
        yield _plural(next(filter(None, _options(only, Counter(), {}))))
    yield ("items",)


def _plural(words: tuple[str, ...]) -> tuple[str, ...]:
    if not words:
        return ()
    *rest, last = words
    if last.endswith(("s", "data", "info", "cast")) or not last.isascii() or not last.isalpha():
        return words
    if re.search(r"[^aeiou]y$", last):
        return (*rest, last[:-1] + "ies")
    return (*rest, last + ("es" if last.endswith(("x", "ch", "sh")) else "s"))


def _declared(trail: Trail, own: Trail) -> Iterator[tuple[str, ...]]:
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
    naming = ("[itemprop=", "[property=", *(("[name=",) * (element.symbol.tag in ("meta", MEMBER))))
    for mark in element.symbol.marks:
        if mark.startswith(naming):
            words = words_of(mark.partition("=")[2])
            return words[1:] if words[:1] in (("og",), ("twitter",), ("v",), ("dc",)) else words
    return ("",) * (element.symbol.tag == MEMBER)


def _classes(trail: Trail, known: bool = True) -> Iterator[tuple[str, ...]]:
    for element in reversed(trail):
        if element.symbol.tag not in ("html", "body", MEMBER):
            yield from telling_words(element.symbol.marks, known)


def _kind(column: Column) -> tuple[str, ...]:
    return words_of(look_of(column.distinct))
