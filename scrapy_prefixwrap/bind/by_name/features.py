"""The features that say whether a column is the field that a user has named."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from math import exp

from scrapy_prefixwrap.bind.by_name.prices import is_former
from scrapy_prefixwrap.bind.by_name.wording import Name
from scrapy_prefixwrap.bind.columns import Column
from scrapy_prefixwrap.bind.description import MOST
from scrapy_prefixwrap.bind.overview import Overview
from scrapy_prefixwrap.bind.weights import Feature
from scrapy_prefixwrap.page.outline import HEADINGS
from scrapy_prefixwrap.schema.vocabulary import SYNONYM, words_in_values
from scrapy_prefixwrap.text import COLONS, stems

NEAR = 4
"""So many varying texts from the headline, a column has half the penalty for being far."""
MANY_PARTS = 6
"""Texts in an element that make it a part of the page, and no value."""

PROSE = ("summary", "body")
_TELLING = frozenset("price date time year duration phone email area address percent".split())
_TELLING |= {"coordinates", "pronunciation"}
"""Kinds that a value shows by itself."""
_PROPER = ("name", "person", "place", "region")
_WORDY = (*_PROPER, "term", "title", "date")
_BESIDE_HEADLINE = {"kicker": -1, "subtitle": 1}


def is_worth_scoring(name: Name, column: Column, overview: Overview) -> bool:
    """Whether a column's words, values or place could give it a chance of being the field."""
    description, place = column.description, column.description.place
    if name.kind in ("link", "image"):
        is_link = description.is_link or description.texts[0].startswith("www.")
        return is_link and description.is_image == (name.kind == "image")
    if description.is_link or (place.source.attribute == "class" and name.kind != "rating"):
        return False
    if (cut := place.source.cut) and not (place.suggested or cut.literals[2:]):
        # Words that the sample's texts share may be chance. They go only for a good reason.
        is_bare = name.kind in (*_TELLING, "number", "code") and description.suits(name.kind).sure
        if not (is_bare or name.match([stems(cut.literals[0])]) or ":" in cut.literals[0]):
            return False
    matches, is_in_list = name.matches(description), overview.is_in_list(column)
    if not (overview.depth or name.many or matches["label"]) and place.in_cards:
        return False
    if place.in_breadcrumb and name.is_category:
        return is_in_list
    if any(matches.values()):
        return True
    if name.kind in PROSE and place.source.node in column.sample.main_text:
        return True
    if place.name and place.is_seen and not place.is_furniture:
        return description.suits(name.kind).impossible < 1
    if not (place.is_shown and description.texts[1:]) or place.is_furniture:
        return False
    if name.kind == "title":
        return not place.tags.isdisjoint((*HEADINGS, "a"))
    is_telling = name.kind in (*_TELLING, *PROSE) or name.is_identifier
    return (
        is_telling and description.suits("prose" if name.kind in PROSE else name.kind).sure > MOST
    )


def name_features(name: Name, column: Column, overview: Overview) -> Iterator[Feature]:
    description = column.description
    matches = name.matches(description)
    yield from name.features(description)
    # A headline is a title under any label.
    if not (name.kind == "title" and column is overview.headline):
        is_own = overview.labels[description.place.label] <= 1
        yield "other label", is_own and name.is_contradicted(description)
    if name.kind in ("link", "image"):
        yield name.kind, 1
        is_plain = name.kind == "image" or not (name.qualifiers or name.words == ("website",))
        yield "main link", is_plain and column in overview.main_links
    else:
        yield from _form(name, column, overview, matches["label"])
        yield from _kind(name, column, overview, matches["label"])
        yield from _extent(name, column, matches["label"])
    yield from _place(column, overview, matches)
    yield from _ownership(name, column, overview)
    yield from _list_form(name, column, overview)


def _form(name: Name, column: Column, overview: Overview, labelled: float) -> Iterator[Feature]:
    """Compare how the values are written with what the name suggests."""
    kind, description = name.kind, column.description
    yield "label as value", description.texts[0].endswith(COLONS)
    yield "figure", not kind and description.suits("figure").sure
    if kind in _WORDY and any(description.template_words[: 1 if kind == "date" else 2]):
        yield "template words", 1 - labelled
    if kind in _PROPER and column is not overview.headline:
        yield "proper name", description.suits("proper name").sure
    if kind in (*_PROPER, "term") and column is not overview.headline:
        yield "linked name", "a" in description.place.tags
    if kind == "term":
        yield "short term", description.suits("short term").sure
    if kind in ("term", "region") and description.texts[1:]:
        yield "repeated term", (1 - overview.variety(column)) * description.suits("short term").sure
    yield "repeated code", name.is_identifier and 1 - overview.variety(column)


def _kind(name: Name, column: Column, overview: Overview, labelled: float) -> Iterator[Feature]:
    """Compare the kind of the values with the name's. A label like the name outweighs the kind."""
    kind, description = name.kind, column.description
    named = max(name.matches(description).values())
    sure, impossible = description.suits(kind)
    if kind == "date":
        months = words_in_values("month", description.place.language)
        sure = max(sure, description.share_with(months) - impossible)
    yield "wrong kind", impossible * (1 - MOST * labelled)
    if kind and description.look in _TELLING:
        is_other = description.look != kind and not (kind in _TELLING and sure > MOST)
        yield "other kind", is_other * (1 - labelled)
        yield "bare kind", description.look == kind
    if kind in PROSE:
        yield "prose", description.suits("prose").sure
        yield f"long {kind}", min(1, overview.length(column) / overview.longest)
        yield "main text", description.source.node in column.sample.main_text
        yield "runs on", description.place.runs_on
        yield "headline as other", column is overview.headline
    elif kind in _BESIDE_HEADLINE:
        is_beside = overview.distance(column) == _BESIDE_HEADLINE[kind]
        yield "beside the headline", is_beside and column in overview.content
    elif kind == "title":
        yield from _prominence(name, column, overview)
    elif column is overview.headline and kind not in _TELLING:
        yield "headline as name" if kind in ("", *_PROPER) else "headline as other", 1
    else:
        yield "telling kind" if kind in _TELLING else "common kind", sure
        # A page has many a number and name, where a record has few.
        if (kind in _TELLING or overview.depth) and sure > MOST and description.place.is_seen:
            group, alike = "telling" if kind in _TELLING else "common", overview.of_kind(kind)
            yield f"only {group} kind", overview.coverage(column) / max(1, len(alike))
            is_first = not alike or alike[0].description.place.overlaps(description.place)
            yield f"first {group} kind", is_first * (1 - named)
    if kind == "price" and name.is_former:
        was_higher = is_former(column, overview) or named >= SYNONYM
        yield ("former price", 1) if was_higher else ("present price for former", 2)
    elif kind == "price":
        yield "former price for present", is_former(column, overview)


def _prominence(name: Name, column: Column, overview: Overview) -> Iterator[Feature]:
    """A title is a heading or a link, comes first, and is another on each page or record."""
    place, weight = column.description.place, MOST if name.qualifiers else 1
    yield "main heading", weight * ("h1" in place.tags)
    yield "heading", weight * (not place.tags.isdisjoint(HEADINGS))
    yield "linked", overview.depth > 0 and "a" in place.tags
    if overview.headline and overview.headline.description.place.overlaps(place):
        yield "headline", weight
    yield "repeated title", 1 - overview.variety(column)


def _place(column: Column, overview: Overview, matches: dict[str, float]) -> Iterator[Feature]:
    """Judge how much the column looks like content. That counts less if its words name it."""
    description, place = column.description, column.description.place
    named, unlabelled = max(matches.values()), 1 - matches["label"]
    is_drawn = description.is_link and not place.in_head
    # Where a script draws the whole page or record, its data is what a visitor sees.
    is_drawn |= place.in_script and not overview.content
    yield "hidden", not (place.is_seen or is_drawn or place.source.attribute == "class")
    yield "undisplayed", place.undisplayed
    yield "missing", (1 - overview.coverage(column)) * (1 - named)
    yield "missing though named", (1 - overview.coverage(column)) * named
    yield "constant", len(description.texts) == 1 < len(column.values)
    if not place.suggested:
        yield "uncut" if place.is_uncut else "not suggested", 1
    yield "in a record", overview.depth > 0
    if place.is_shown and not overview.depth:
        yield "far", unlabelled * (1 - NEAR / (NEAR + abs(overview.distance(column))))
        yield "close", unlabelled * exp(-abs(place.offset) / (2 * NEAR))
        yield "above the headline", place.offset < 0 and not place.in_breadcrumb


def _ownership(name: Name, column: Column, overview: Overview) -> Iterator[Feature]:
    """A page's own values are in its title, its URL and its teasers, and not in menus or cards."""
    description, place = column.description, column.description.place
    yield "furniture", place.is_furniture
    yield "in a menu", place.in_menu
    if overview.depth or description.is_link:
        return
    yield "in a card", place.in_cards
    said = description.said_by_site
    yield "title in page title" if name.kind == "title" else "in page title", said.title
    yield "in URL", said.url * (name.is_identifier or name.kind == "name")
    yield "in teasers", said.teasers
    yield "declared too", place.is_shown and not all(each.is_shown for each in place.copies)


def _extent(name: Name, column: Column, labelled: float) -> Iterator[Feature]:
    """Judge whether the value is too much of a text, or too little."""
    description, place, cut = column.description, column.description.place, column.sources[0].cut
    if cut and cut.literals[cut.part] == "#":
        yield "numbered", 1
    elif cut and len(cut.literals) > 2:
        whole = column.sample.column((replace(place.source, cut=None),)).description
        yield "part of prose" if name.kind in PROSE else "part", 1
        yield "part of its kind", whole.suits(name.kind).sure
        yield "part of a labelled text", bool(place.label) and not description.suits(name.kind).sure
    elif cut:
        start, end = map(str.strip, cut.literals)
        is_heading = name.kind == "title" and not place.tags.isdisjoint(HEADINGS)
        is_worded = start[-1:].isalpha() or end[:1].isalpha()
        yield "cut words", (is_heading or name.kind in PROSE) and is_worded
        yield "cut end", bool(end)
        yield "cut start", bool(start) and not start.endswith(COLONS)
    elif len(place.parts) > 1 and name.kind not in PROSE:
        yield "whole title" if name.kind == "title" else "whole", 1 - MOST * labelled
        yield "whole of blocks", len({each.block.id for each in place.parts}) > 1
        yield "whole of many", min(1, len(place.parts) / MANY_PARTS)
    yield "holds labels", min(1, len({each.label for each in place.parts} - {"", place.label}))
    yield "holds furniture", any(each.furniture for each in place.parts) and not place.is_furniture
    yield "holds a list", name.kind not in PROSE and place.holds_list


def _list_form(name: Name, column: Column, overview: Overview) -> Iterator[Feature]:
    place, source = column.description.place, column.sources[0]
    if source.separators:
        yield "split", 1
    elif not overview.is_in_list(column):
        yield "joined list" if name.kind in PROSE or place.parts else "list of one", name.many
    elif place.in_breadcrumb and name.is_category:
        yield "breadcrumb", 1
    elif source.index == 0 and name.kind in (*PROSE, "person", "date") and overview.opens(column):
        yield "opening record", 1
    else:
        yield "entry of records", place.is_among_others
        if overview.is_listed(column.sample.column((place.source,))):
            yield "one of a list", source.index is not None
            yield "last of a list", source.index == -1
            yield (
                "paragraphs as one" if name.kind in PROSE else "several as one",
                bool(source.joint),
            )
