"""A section as the JSON data from which the report's script draws it."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from hashlib import sha256
from html import escape
from typing import Any

from scrapy_prefixwrap.editing.clicks import elements_of
from scrapy_prefixwrap.errors import PageError
from scrapy_prefixwrap.page import Page
from scrapy_prefixwrap.page.formats import format_of
from scrapy_prefixwrap.report.comparison import field_changes
from scrapy_prefixwrap.report.misfits import MisfitGroup, Misfits
from scrapy_prefixwrap.report.page_text import PageText, Place
from scrapy_prefixwrap.report.preview import preview
from scrapy_prefixwrap.report.ranking import likelihood
from scrapy_prefixwrap.report.section import Section
from scrapy_prefixwrap.report.spots import Spot, spots
from scrapy_prefixwrap.report.text import expression, when
from scrapy_prefixwrap.store import Version
from scrapy_prefixwrap.text import without_tokens
from scrapy_prefixwrap.wrapper import Wrapper
from scrapy_prefixwrap.wrapper.fields import Entry, Field, Records, entries_in
from scrapy_prefixwrap.wrapper.values import LINKS

MAX_ENTRIES = 100
"""Entries of one list that the table has."""
MAX_LETTERS = 300
"""Characters of one value that the table has."""
MAX_EXAMPLES = 10
"""Reasons for not fitting that come with a page. Each page makes the file larger."""
SIDE_WEIGHT = 0.5
"""Of a list that is not the page's main content, such as related products."""

_MAY_BE_TOKEN = re.compile(r"(?!https?://|/)\S{8,}")
_Data = dict[str, Any]


def content(section: Section) -> _Data:
    wrapper, pages, first_spots = section.wrapper, [], defaultdict(list)
    furniture = dict(entries_in(wrapper.fields)).keys() - dict(entries_in(wrapper.shown()))
    for key, match, item in section.fullest_first():
        text = _text_of(match.page, wrapper.grammar.unrepaired)
        found = list(spots(wrapper, match, text))
        for name, spot in {spot.name: spot for spot in reversed(found)}.items():
            first_spots[name].append(spot)
        marks = [{"field": spot.name, "record": spot.record} for spot in found]
        unseen = furniture - {spot.name for spot in found if isinstance(spot.place, tuple)}
        shown = _page(match.page, text, [spot.place for spot in found])
        pages.append({**shown, "key": key, "marks": marks, "item": _shown(item, unseen)})
    return {
        "template": wrapper.template,
        "label": section.label,
        "digest": sha256(wrapper.dumps().encode()).hexdigest()[:16],
        "version": section.version,
        "read": section.fitting,
        "rows": wrapper.listing.name if wrapper.listing and section.per_record else "",
        "fields": list(_fields(section, wrapper.fields, "", first_spots)),
        "pages": pages,
        "misfits": _misfits(section.faults, wrapper.grammar.unrepaired),
        "history": list(_history(section.history))[::-1],
        "expression": expression(wrapper),
    }


def content_without_template(misfits: Misfits) -> _Data:
    """The section for the pages of a crawl that no template was found for."""
    empty = dict.fromkeys(("fields", "pages", "history", "expression"), ())
    return {**empty, "label": "no template", "read": 0, "misfits": _misfits(misfits.groups)}


def _text_of(page: Page, unrepaired: bool) -> PageText:
    """The text of the tree that the wrapper reads. What is not HTML is shown as it is written."""
    if format_of(page.text) != "html":
        return PageText(Page(f"<pre>{escape(page.text)}</pre>").root)
    return PageText(page.parsed if unrepaired else page.root)


def _page(page: Page, text: PageText, places: Sequence[Place]) -> _Data:
    numbers = {element: number for number, element in enumerate(elements_of(page))}
    html = preview(text, places, numbers)
    name, base = (without_tokens(each or "") for each in (page.url or page.name, page.base_url))
    return {"name": name, "base": base or None, "html": html}


def _history(versions: Sequence[Version]) -> Iterator[list[object]]:
    """Yield each version, with how its fields differ from those of the version that it follows."""
    earlier: list[Wrapper] = []
    for version in versions:
        new = Wrapper.loads(version.wrapper)
        # An edit stores every layout again, so the version before may be of another layout.
        alike = [each for each in earlier if each.grammar == new.grammar]
        changes = [line for old in (alike or earlier)[-1:] for line in field_changes(old, new)]
        yield [version.number, when(version.time), version.cause, version.note, "\n".join(changes)]
        earlier.append(new)


def _fields(
    section: Section, entries: tuple[Entry, ...], path: str, first_spots: Mapping[str, list[Spot]]
) -> Iterator[_Data]:
    wrapper = section.wrapper
    for position, entry in enumerate(entries):
        key = path + entry.name
        data = {
            "key": key,
            "parent": path.removesuffix("."),
            "position": position,
            "name": entry.name,
            "furniture": entry.furniture,
            "coverage": section.coverage.of(key),
            "note": "; ".join(note.message for note in wrapper.doubts if note.field == key),
        }
        if isinstance(entry, Records):
            keys = wrapper.record_keys if entry is wrapper.listing else None
            yield {**data, "records": True, "unplaced": not entry.nodes, "recordKeys": keys}
            yield from _fields(section, entry.fields, f"{key}.", first_spots)
        else:
            score = likelihood(entry, section.values(key), first_spots.get(key, ()))
            # Fields that the user chose stay in the user's order.
            score *= 0 if wrapper.taught else _weight(section, key)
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
        "samples": () if field.furniture else field.samples,
    }


def _misfits(groups: Sequence[MisfitGroup], unrepaired: bool = False) -> list[_Data]:
    found = []
    for index, group in enumerate(groups):
        reason, page = group.reason, None
        if group.example and not reason.is_gap and index < MAX_EXAMPLES:
            with suppress(PageError):  # A page past a limit has no tree to show.
                text, place = _text_of(group.example, unrepaired), reason.place
                places = text.find(place) if isinstance(place, str) else [place]
                page = _page(group.example, text, [each for each in places if each is not None][:1])
        data: _Data = {"reason": reason.text, "detail": reason.detail, "fields": reason.fields}
        data |= {
            "read": group.is_read,
            "count": group.count,
            "names": list(map(without_tokens, group.pages)),
            "page": page,
        }
        found.append(data)
    return found


def _shown(value: Any, unseen: set[str], path: str = "") -> Any:
    """Return an item without long values, and without tokens, which are *unseen* furniture."""
    if isinstance(value, dict):
        return {key: _shown(each, unseen, f"{path}.{key}") for key, each in value.items()}
    if isinstance(value, list):
        return [_shown(each, unseen, path) for each in value[:MAX_ENTRIES]]
    if not isinstance(value, str):
        return value
    if path[1:] in unseen and _MAY_BE_TOKEN.fullmatch(value):
        return "(not shown)"
    return without_tokens(value[:MAX_LETTERS]) + ("…" if value[MAX_LETTERS:] else "")
