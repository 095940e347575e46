"""The features that say whether a column is the field that a user has named."""

from __future__ import annotations

from collections.abc import Iterator
from math import exp
from statistics import fmean

from scrapy_prefixwrap.bind.by_name.prices import is_former
from scrapy_prefixwrap.bind.by_name.wording import Name
from scrapy_prefixwrap.bind.weights import Feature
from scrapy_prefixwrap.columns.column import Column
from scrapy_prefixwrap.columns.overview import Overview
from scrapy_prefixwrap.columns.place import MAJORITY
from scrapy_prefixwrap.columns.vocabulary import SYNONYM, usual_words
from scrapy_prefixwrap.page.outline import HEADINGS
from scrapy_prefixwrap.text import COLONS, stems
from scrapy_prefixwrap.text.looks import TELLING_KINDS

HALF_DISTANCE = 4
"""So many varying texts from the headline, a column has half the penalty for being far."""
MAX_ARTICLE = 3
"""Letters in a word such as "The", which the texts of a sample may start with by chance."""
SHORT_TEXT = 20
"""Characters in a text that is hardly prose."""

PROSE = ("summary", "body")
_PROPER = ("name", "person", "place", "region")
_WORDY = (*_PROPER, "term", "title", "date")


def is_worth_scoring(name: Name, column: Column, overview: Overview) -> bool:
    """Whether a column's words, values or place could give it a chance of being the field."""
    description, place = column.description, column.place
    if name.kind in ("link", "image"):
        is_link = description.is_link or description.texts[0].startswith("www.")
        return is_link and description.is_image == (name.kind == "image")
    if description.is_link or (place.source.attribute == "class" and name.kind != "rating"):
        return False
    if (cut := place.source.cut) and not (place.suggested or cut.literals[2:]):
        # Words that the sample's texts share may be chance. They go only for a good reason.
        is_bare = (
            name.kind in (*TELLING_KINDS, "number", "code") and description.suits(name.kind).sure
        )
        if not (is_bare or name.match([stems(cut.literals[0])]) or ":" in cut.literals[0]):
            return False
    matches, is_in_list = name.matches(description), overview.is_in_list(column)
    if not (overview.depth or name.many or matches["label"]) and description.in_cards:
        return False
    if column.in_breadcrumb and name.is_category:
        return is_in_list
    if place.in_menu > MAJORITY >= overview.variety(column) and "option" not in place.tags:
        return False  # A menu offers the same choices on every page.
    is_main = name.kind in PROSE and column.in_main_text
    if is_main or any(matches.values()):
        return True
    if place.name and place.is_seen and not place.is_furniture:
        return description.suits(name.kind).impossible < 1
    if not (column.is_shown and description.texts[1:]) or place.is_furniture:
        return False
    if name.kind == "title":
        return not place.tags.isdisjoint((*HEADINGS, "a"))
    is_sure = description.suits("prose" if name.kind in PROSE else name.kind).sure > MAJORITY
    return is_sure and (name.kind in (*TELLING_KINDS, *PROSE) or name.is_identifier)


def name_features(name: Name, column: Column, overview: Overview) -> Iterator[Feature]:
    yield from name.features(column.description)
    for group in _link if name.kind in ("link", "image") else _text, _place, _list_form:
        yield from group(name, column, overview)


def _link(name: Name, column: Column, overview: Overview) -> Iterator[Feature]:
    yield name.kind, 1
    is_plain = name.kind == "image" or not (name.qualifiers or name.words == ("website",))
    yield "main link", is_plain and column in overview.main_links


def _text(name: Name, column: Column, overview: Overview) -> Iterator[Feature]:
    """Compare the values with the kind that the name suggests. A fitting label outweighs it."""
    kind, description = name.kind, column.description
    labelled = name.matches(description)["label"]
    sure, impossible = description.suits(kind)
    if kind == "date":
        months = usual_words(("month",), column.sample.language)
        sure = max(sure, description.share_with(months) - impossible)
    yield "wrong kind", impossible * (1 - labelled / 2)
    if kind and description.look in TELLING_KINDS:
        yield (
            "other kind",
            not (kind in (*TELLING_KINDS, "rating") and sure > MAJORITY) and 1 - labelled,
        )
    elif kind in (*_PROPER, "term"):
        yield "other kind", description.suits("date").sure
    is_key = not overview.depth and (name.is_identifier or kind == "name")
    yield "in URL", is_key and description.share_in("url")
    yield "label as value", description.texts[0].endswith(COLONS)
    first, last = description.template_words  # Dates may all end in "pm", and places in a city.
    is_padded = first if kind == "date" else len(first) > MAX_ARTICLE or (kind != "place" and last)
    is_wordy = kind in _WORDY and not (overview.depth and column is overview.headline)
    yield "template words", is_wordy and bool(is_padded) and 1 - labelled
    yield from _extent(name, column, labelled)
    if kind in PROSE:
        yield from _prose(name, column, overview)
    elif kind == "title":
        yield from _title(name, column, overview)
    elif column is overview.headline and kind not in TELLING_KINDS:
        yield "headline as other", kind not in ("", *_PROPER)
    else:
        yield from _short_value(name, column, overview, sure)


def _short_value(name: Name, column: Column, overview: Overview, sure: float) -> Iterator[Feature]:
    """*sure* is the share of the values that surely are of the name's kind."""
    kind, description = name.kind, column.description
    named = max(n for where, n in name.matches(description).items() if where != "name")
    yield "telling kind" if kind in TELLING_KINDS else "common kind", sure
    yield "counted", kind == "number" and name.matches(description)["unit"] >= SYNONYM > sure
    yield "counts up", kind == "rank" and description.counts_up
    yield "kicker", kind == "kicker" and overview.distance(column) == -1 and not description.look
    if kind in TELLING_KINDS and sure > MAJORITY and description.place.is_seen:
        first = overview.of_kind(kind)[:1]
        is_first = all(each.place.overlaps(description.place) for each in first)
        yield "first telling kind", is_first * (1 - named)
    yield "figure", not kind and description.suits("figure").sure
    yield "proper name", kind in _PROPER and description.suits("proper name").sure
    yield "short term", kind in ("term", "region") and description.suits("short term").sure
    if kind == "price" and name.is_former:
        is_said = is_former(column, overview) or (named >= SYNONYM and name.qualifiers)
        yield "former price" if is_said else "present price for former", 1
    elif kind == "price":
        yield "former price for present", is_former(column, overview)


def _prose(name: Name, column: Column, overview: Overview) -> Iterator[Feature]:
    description, place = column.description, column.place
    yield "prose", description.suits("prose").sure
    yield "short prose", exp(-fmean(map(len, description.texts)) / SHORT_TEXT)
    yield f"long {name.kind}", min(1, overview.length(column) / overview.longest)
    yield "main text", column.in_main_text
    yield "runs on", max(place.runs_on, overview.adds_only_headline(column))
    yield "headline as other", not place.tags.isdisjoint(HEADINGS)
    if not (name.many or description.source.joint):
        yield "one paragraph", place.share(lambda spot: spot.is_one_paragraph)


def _title(name: Name, column: Column, overview: Overview) -> Iterator[Feature]:
    """A title is a heading or a link, comes first, and is another on each page or record."""
    description, place = column.description, column.place
    weight = 0.5 if name.qualifiers else 1
    yield "main heading", weight * ("h1" in place.tags)
    yield "heading", weight * (not place.tags.isdisjoint(HEADINGS))
    yield "linked", overview.depth > 0 and "a" in place.tags
    if overview.headline and overview.headline.place.overlaps(place):
        yield "headline", weight
    yield "in page title", not overview.depth and weight * description.share_in("title")
    yield "numbered title", description.is_numbering


def _place(name: Name, column: Column, overview: Overview) -> Iterator[Feature]:
    """Judge how much the column looks like content. That counts less if its words name it."""
    description, place = column.description, column.place
    matches = name.matches(description)
    is_drawn = place.source.attribute == "class" or (description.is_link and not column.in_head)
    # Where a script draws the whole page or record, its data is what a visitor sees.
    is_drawn |= column.in_script and not overview.content
    yield "hidden", not (place.is_seen or is_drawn)
    yield "missing", (1 - overview.coverage(column)) * (1 - max(matches.values()))
    yield "missing though named", (1 - overview.coverage(column)) * max(matches.values())
    if name.many or name.kind not in ("term", "region", "number"):
        yield "repeated title" if name.kind == "title" else "repeated", 1 - overview.variety(column)
    yield "constant", len(description.texts) == 1 < len(column.values) and 1 - matches["label"]
    if not place.suggested:
        is_whole_prose = name.kind in PROSE and len(place.parts) > 1
        yield "uncut" if place.is_uncut or is_whole_prose else "not suggested", 1
    yield "in a record" if overview.depth else "on the page", 1
    if column.is_shown and not overview.depth:
        distance = abs(overview.distance(column))
        yield "far", (1 - matches["label"]) * distance / (HALF_DISTANCE + distance)


def _extent(name: Name, column: Column, labelled: float) -> Iterator[Feature]:
    """Judge whether the value is too much of a text, or too little."""
    place, cut = column.place, column.sources[0].cut
    if cut and name.is_identifier and cut.literals[cut.part].endswith("#"):
        yield "numbered", 1
    elif cut and cut.literals[0] == f"{place.caption} ":
        yield "without its caption", 1
    elif cut and len(cut.literals) > 2:
        yield "part of prose", name.kind in PROSE
        matches = name.matches(column.description)  # A label or a class is for the whole text.
        yield "part of a named text", max(matches[x] for x in ("label", "class", "declared"))
    elif cut:
        start, end = map(str.strip, cut.literals)
        is_heading = name.kind == "title" and not place.tags.isdisjoint(HEADINGS)
        is_worded = start[-1:].isalpha() or end[:1].isalpha()
        yield "cut words", (is_heading or name.kind in PROSE) and is_worded
        yield "cut end", bool(end)
        yield "cut start", bool(start) and not start.endswith(COLONS)
    elif len(place.parts) > 1 and name.kind not in PROSE:
        yield "whole title" if name.kind == "title" else "whole", 1 - labelled / 2
        yield "whole of blocks", len({each.block.id for each in place.parts}) > 1


def _list_form(name: Name, column: Column, overview: Overview) -> Iterator[Feature]:
    place, source = column.place, column.sources[0]
    if source.separators:
        yield "split", 1
    elif not overview.is_in_list(column):
        yield "joined list" if name.kind in PROSE or place.parts else "list of one", name.many
    elif column.in_breadcrumb and name.is_category:
        yield "breadcrumb", 0.5 if name.many else 1
    elif source.index == 0 and name.kind in (*PROSE, "person", "date") and overview.opens(column):
        yield (
            "opening record",
            not name.is_special or max(name.matches(column.description).values()),
        )
    else:
        is_in_records = place.is_among_others(overview.depth)
        yield "entry of records" if name.many else "value of a record", is_in_records
        if overview.is_listed(column.sample.column((place.source,))):
            yield "one of a list", source.index is not None
            yield "last of a list", source.index == -1
            yield "several as one", bool(source.joint)
