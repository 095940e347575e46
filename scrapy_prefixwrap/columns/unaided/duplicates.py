"""Drop columns that say nothing of their own: constants, and copies of other columns.

A dropped column is gone from the items, so a copy must repeat every value. The shares of
`Overview.agreement` only say which columns are rivals for a wanted field.
"""

from __future__ import annotations

import re
from collections import defaultdict
from functools import lru_cache

from scrapy_prefixwrap.columns.column import Candidate, Column, Key, Table, columns_in
from scrapy_prefixwrap.columns.unaided.furniture import is_landmark
from scrapy_prefixwrap.page.outline import HEADINGS
from scrapy_prefixwrap.text import letters_of
from scrapy_prefixwrap.wrapper.values import LINKS

MIN_EVIDENCE = 3
"""Different values that two columns must share before one is taken for a copy."""
MIN_ECHO = 2
MAX_ECHO = 40
"""Letters and digits. Texts that start with the same, within these bounds, say the same."""
MIN_SHARE_REPEATED = 0.7
"""A hidden copy may be shortened or escaped in the rest of its values."""
MAX_BADGE = 30
"""Characters in a text whose presence is the data, such as "Sold out"."""

_ORIGIN = re.compile(r"^(?:https?:)?//[^/]+|^[./]+")


def without_constants(
    entries: list[Candidate], everywhere: set[Key], depth: int = 0
) -> list[Candidate]:
    """*everywhere* has the pages, or the records, that the entries belong to."""
    kept: list[Candidate] = []
    for entry in entries:
        if isinstance(entry, Table):
            entry.entries = without_constants(entry.entries, entry.keys(depth + 1), depth + 1)
            if entry.entries and not _is_menu(entry):
                kept.append(entry)
        elif entry.distinct != [entry.label] and (
            _varies(entry)
            or entry.in_document
            or (len(everywhere) == 1 and is_landmark(entry))
            or _is_occasional(entry, entries, everywhere, depth)
            or (depth and _is_fact(entry, entries, everywhere))
        ):
            kept.append(entry)
    return kept


def _varies(column: Column) -> bool:
    """Whether the values differ. Links must differ in more than ``../`` or a saved folder."""
    if column.attribute in LINKS:
        return len({link.lstrip("./").rpartition("_files/")[2] for link in column.distinct}) > 1
    return len(column.distinct) > 1


def _is_fact(column: Column, siblings: list[Candidate], records: set[Key]) -> bool:
    """Whether a constant in some records is likely to be data that has not varied yet.

    A labelled value is, among others that vary. So is any text of the records on a single page,
    since a page is often about one town or one brand.
    """
    labelled = [each for each in siblings if isinstance(each, Column) and each.label]
    varying = {each.label for each in labelled if len(each.distinct) > 1 and not each.attribute}
    plain = not column.attribute and column.tag not in ("a", "button")
    if len({key[0] for key in records}) == 1 and len(records) > MIN_EVIDENCE:
        return plain and any(isinstance(each, Column) and _varies(each) for each in siblings)
    return plain and column in labelled and column.label not in varying and len(varying) > 1


def _is_menu(table: Table) -> bool:
    """Whether every page has the same list."""
    columns = list(columns_in(table.entries))
    texts = [c.by_page for c in columns if not c.attribute] or [c.by_page for c in columns]
    if max(map(len, texts)) < (MIN_EVIDENCE if table.label else 2):
        return False
    return all(len(set(map(tuple, pages.values()))) == 1 for pages in texts)


def _is_occasional(
    column: Column, siblings: list[Candidate], everywhere: set[Key], depth: int
) -> bool:
    """Whether a constant is data because only some pages have it: a rare value, or a badge."""
    if column.attribute or not column.values or len(column.values) >= len(everywhere):
        return False
    if column.label or len(column.values) == 1:
        return len(column.values) < MIN_EVIDENCE or 2 * len(column.values) < len(everywhere)
    if len(column.distinct[0]) > MAX_BADGE or column.is_in("a"):
        return False
    if column.tag == "th":  # the header of a column that some tables lack
        return False
    keys = column.keys(depth)
    # A column with fewer values cannot have as many pages or records.
    others = (e for e in siblings if isinstance(e, Table) or len(e.values) >= len(keys))
    return not any(each is not column and each.keys(depth) == keys for each in others)


def without_copies(entries: list[Candidate]) -> list[Candidate]:
    """Of the entries with the same values, keep the one that people see."""
    copies = _copied_columns([each for each in entries if isinstance(each, Column)])
    copies |= _copied_tables([each for each in entries if isinstance(each, Table)])
    kept = [entry for entry in entries if entry not in copies]
    own = [each for each in kept if isinstance(each, Column) and not each.furniture]
    for table in (each for each in kept if isinstance(each, Table)):
        for column in (c for c in columns_in([table]) if c.attribute in ("alt", "title")):
            if any(_captions_with(column, other) for other in own):
                column.leave_out("it is a caption that repeats another field")
    return kept


def _captions_with(column: Column, outer: Column) -> bool:
    """Whether a list's pictures all have the title of the page or record as their caption."""
    if len(outer.distinct) < MIN_EVIDENCE:
        return False
    depth = len(next(iter(outer.values)))
    same = sum(outer.values.get(key[:depth], "\0") in value for key, value in column.values.items())
    return same >= MIN_SHARE_REPEATED * len(column.values)


def _copied_columns(columns: list[Column]) -> set[Candidate]:
    copies: set[Candidate] = set()
    kept: list[tuple[Column, dict[Key, str]]] = []
    for column in sorted(columns, key=_preference):
        is_link = column.attribute in LINKS
        values = {key: _plain(value, is_link) for key, value in column.values.items()}
        original = next((c for c, known in kept if _repeats(column, values, c, known)), None)
        if original is None:
            kept.append((column, values))
        else:
            copies.add(column)
            original.copies.append(column)
    for column, values in kept:
        if not _has_ellipsis(column):
            continue
        others = ((o, known) for o, known in kept if o is not column and o not in copies)
        if whole := next((o for o, known in others if _is_shortened(column, values, known)), None):
            copies.add(column)
            whole.copies.append(column)
    return copies


def _preference(column: Column) -> tuple[object, ...]:
    tags = {element.symbol.tag for element in column.trail}
    hidden = column.is_metadata
    cut = column.sources[0].cut
    return (
        column.furniture,
        -len(column.values) * (1 if hidden else 2),
        hidden,
        bool(column.attribute),
        min(tags & HEADINGS, default="no heading"),
        bool(cut and len(cut.literals) > 2),
        not column.label,
        sum(map(len, column.distinct)) if not column.attribute else 0,
    )


@lru_cache(maxsize=4096)
def _plain(value: str, is_link: bool) -> str:
    if is_link or value.startswith(("http://", "https://")):
        return _ORIGIN.sub("", value).lstrip("/")
    return letters_of(value)


def _repeats(column: Column, values: dict[Key, str], other: Column, known: dict[Key, str]) -> bool:
    if values.items() <= known.items():
        differently_labelled = column.label and other.label and column.label != other.label
        if differently_labelled and not column.furniture:
            return False
        return len(set(values.values())) >= min(MIN_EVIDENCE, max(2, len(set(known.values()))))
    # A column is not worth having for the template's words around another's values.
    key, value = next(iter(values.items()))
    if key not in known:
        return False
    hidden = column.attribute in ("alt", "title") or column.in_head
    if not hidden and known[key] not in value:
        return False
    if (column.label and not hidden) or column.attribute in LINKS or other.attribute in LINKS:
        return False
    if (
        not values.keys() <= known.keys()
        or min(len(set(known.values())), len(values)) < MIN_EVIDENCE
    ):
        return False
    within = sum(known[key] in value for key, value in values.items())
    if within < (MIN_SHARE_REPEATED if hidden else 1) * len(values) or _has_ellipsis(other):
        return False
    rests = {value.replace(known[key], "\0", 1) for key, value in values.items()}
    wordy = all(len(known[key]) > MIN_ECHO for key in values)
    return (len(rests) == 1 and (hidden or wordy)) or (hidden and wordy)


def mark_echoes(entries: list[Candidate]) -> None:
    """Metadata that mostly says what the page shows, whole or shortened, is furniture."""
    shown: dict[int, set[str]] = defaultdict(set)
    for column in columns_in(entries):
        if not (column.furniture or column.is_metadata):
            for key, value in column.values.items():
                shown[key[0]].add(_plain(value, column.attribute in LINKS)[:MAX_ECHO])
    for entry in entries:
        hidden = [c for c in columns_in([entry]) if c.is_metadata]
        if any(_is_echo(column, shown) for column in hidden[:1]):
            for column in hidden:
                column.leave_out("it is metadata that repeats what the page shows")


def _is_echo(column: Column, shown: dict[int, set[str]]) -> bool:
    echoes = 0
    for key, value in column.values.items():
        plain = _plain(value, False)[:MAX_ECHO]
        starts = (plain[:end] for end in range(len(plain), MIN_ECHO, -1) if 3 * end > len(plain))
        echoes += len(plain) > 2 and not shown[key[0]].isdisjoint((plain, *starts))
    return (
        echoes >= MIN_SHARE_REPEATED * len(column.values) and len(column.distinct) >= MIN_EVIDENCE
    )


def _is_shortened(column: Column, values: dict[Key, str], known: dict[Key, str]) -> bool:
    """Whether a column repeats another, but cuts the long values short with an ellipsis."""
    return all(
        known.get(key) == value
        or (column.values[key].endswith(("...", "…")) and known.get(key, "").startswith(value))
        for key, value in values.items()
    )


def _has_ellipsis(column: Column) -> bool:
    return any(value.endswith(("...", "…")) for value in column.values.values())


def _copied_tables(tables: list[Table]) -> set[Candidate]:
    """Lists that another has whole, as when a page has one for phones and one for desks."""
    copies: set[Candidate] = set()
    known: set[object] = set()

    def preference(table: Table) -> tuple[object, ...]:
        columns = list(columns_in(table.entries))
        return table.furniture, columns[0].is_metadata, -len(columns)

    for table in sorted(tables, key=preference):
        columns = [c for c in columns_in(table.entries) if table.furniture or not c.furniture]
        prints = set(map(_fingerprint, columns))
        if prints <= known:
            copies.add(table)
        known |= prints
    return copies


def _fingerprint(column: Column) -> object:
    is_link = column.attribute in LINKS
    return tuple((key[0], _plain(value, is_link)) for key, value in column.values.items())
