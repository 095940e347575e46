"""A section as the JSON data from which the report's script draws it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from hashlib import sha256
from html import escape
from typing import Any

from scrapy_prefixwrap.page import Page
from scrapy_prefixwrap.page.formats import format_of
from scrapy_prefixwrap.report.misfits import MisfitGroup
from scrapy_prefixwrap.report.page_text import PageText
from scrapy_prefixwrap.report.preview import preview
from scrapy_prefixwrap.report.ranking import likelihood
from scrapy_prefixwrap.report.section import Section
from scrapy_prefixwrap.report.spots import Spot, spots
from scrapy_prefixwrap.report.text import expression, when
from scrapy_prefixwrap.schema.model import Entry, Field, Records
from scrapy_prefixwrap.schema.values import LINKS
from scrapy_prefixwrap.wrapper import Wrapper

MAX_ENTRIES = 100
"""Entries of one list that the table has."""
MAX_LETTERS = 300
"""Characters of one value that the table has."""
MAX_EXAMPLES = 10
"""Reasons for not fitting that come with a page. Each page makes the file larger."""
SIDE_WEIGHT = 0.5
"""Of a list that is not the page's main content, such as related products."""

_Data = dict[str, Any]
_Seen = Mapping[str, Sequence[tuple[PageText, Spot]]]


def content(section: Section) -> _Data:
    wrapper, pages, seen = section.wrapper, [], defaultdict(list)
    for key, match, item in section.fullest_first():
        text = _text_of(match.page, wrapper)
        found = list(spots(wrapper, match, text))
        for name, spot in {spot.name: spot for spot in reversed(found)}.items():
            seen[name].append((text, spot))
        marks = [{"field": spot.name, "record": spot.record} for spot in found]
        shown = _page(match.page, preview(text, [spot.place for spot in found]))
        pages.append({**shown, "key": key, "marks": marks, "item": _shortened(item)})
    groups = section.misfits.groups
    return {
        "template": wrapper.template,
        "digest": sha256(wrapper.dumps().encode()).hexdigest()[:16],
        "version": section.version,
        "pinned": section.pinned,
        "counts": {"pages": section.pages, "fitting": section.fitting, "partial": section.partial},
        "fields": list(_fields(section, wrapper.fields, "", seen)),
        "pages": pages,
        "misfits": [_misfit(group, section, k < MAX_EXAMPLES) for k, group in enumerate(groups)],
        "history": [[v.number, when(v.time), v.cause, v.note] for v in reversed(section.history)],
        "expression": expression(wrapper),
    }


def _text_of(page: Page, wrapper: Wrapper) -> PageText:
    """The text of the tree that the wrapper reads. What is not HTML is shown as it is written."""
    if format_of(page.text) != "html":
        return PageText(Page(f"<pre>{escape(page.text)}</pre>").root)
    return PageText(page.parsed if wrapper.grammar.unrepaired else page.root)


def _page(page: Page, html: str) -> _Data:
    return {"name": page.url or page.name, "base": page.base_url, "html": html}


def _fields(
    section: Section, entries: tuple[Entry, ...], path: str, seen: _Seen
) -> Iterator[_Data]:
    wrapper = section.wrapper
    for position, entry in enumerate(entries):
        key = path + entry.name
        notes = [note.message for note in wrapper.doubts if note.field == key]
        data = {
            "key": key,
            "parent": path.removesuffix("."),
            "position": position,
            "name": entry.name,
            "furniture": entry.furniture,
            "coverage": section.coverage.of(key),
            "note": "; ".join(notes),
        }
        if isinstance(entry, Records):
            keys = wrapper.record_keys if entry is wrapper.listing else None
            yield {**data, "records": True, "unplaced": not entry.nodes, "recordKeys": keys}
            yield from _fields(section, entry.fields, f"{key}.", seen)
        else:
            score = likelihood(entry, _weight(section, key), section.values(key), seen.get(key, ()))
            yield {**data, **_field(entry), "likelihood": score}


def _weight(section: Section, name: str) -> float:
    """How often a field has a value, and how much its part of the page matters."""
    listing = section.wrapper.listing
    is_main = "." not in name or (listing and name.startswith(f"{listing.name}."))
    return section.coverage.on_pages(name) * (1 if is_main else SIDE_WEIGHT)


def _field(field: Field) -> _Data:
    return {
        "many": field.many,
        "kind": field.kind and field.kind.name,
        "link": any(source.attribute in LINKS for source in field.sources),
        "unplaced": not field.sources,
        "samples": field.samples,
    }


def _misfit(group: MisfitGroup, section: Section, with_page: bool) -> _Data:
    reason, page = group.reason, None
    if group.example and with_page:
        text = _text_of(group.example.page, section.wrapper)
        places = text.find(reason.place) if isinstance(reason.place, str) else [reason.place]
        marked = [place for place in places if place is not None][:1]
        page = _page(group.example.page, preview(text, marked))
    example = group.example and group.example.page
    keys = (each.key for each in section.samples if each.match.page is example)
    return {
        "reason": reason.text,
        "detail": reason.detail,
        "fields": reason.fields,
        "read": group.is_read,
        "count": group.count,
        "names": group.pages,
        "page": page,
        "sample": next(keys, None),
    }


def _shortened(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _shortened(each) for key, each in value.items()}
    if isinstance(value, list):
        return [_shortened(each) for each in value[:MAX_ENTRIES]]
    return value[:MAX_LETTERS] + "…" if isinstance(value, str) and value[MAX_LETTERS:] else value
