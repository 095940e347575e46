"""How two wrappers of a template differ."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import unified_diff

from scrapy_prefixwrap.page import Page
from scrapy_prefixwrap.report.text import expression
from scrapy_prefixwrap.wrapper import Wrapper
from scrapy_prefixwrap.wrapper.fields import Field, entries_in


def field_changes(old: Wrapper, new: Wrapper) -> Iterator[str]:
    """What a reader of the items would notice in their keys."""
    before, after = dict(entries_in(old.shown())), dict(entries_in(new.shown()))
    added = [name for name in after if name not in before]
    for name, entry in before.items():
        if name in after:
            if entry.is_lost != after[name].is_lost:
                yield f"{'found again' if entry.is_lost else 'lost'}: {name}"
            continue
        same = (
            k for k in added if old.grammar == new.grammar and _place(after[k]) == _place(entry)
        )
        if other := next(same, None):
            added.remove(other)
        yield f"renamed: {name} to {other}" if other else f"gone: {name}"
    yield from (f"new: {name}" for name in added)


def _place(entry: object) -> object:
    return entry.sources if isinstance(entry, Field) else getattr(entry, "nodes", None)


def value_changes(old: Wrapper, new: Wrapper, pages: Sequence[Page]) -> Iterator[str]:
    """How many of *pages* each reads, and the fields in which they disagree."""
    pairs = [(old.extract(page), new.extract(page)) for page in pages]
    first, second = (sum("_error" not in pair[side] for pair in pairs) for side in (0, 1))
    yield f"of {len(pages)} sample pages, the first reads {first} and the second {second}"
    read = [(one, two) for one, two in pairs if "_error" not in one and "_error" not in two]
    names = [name for name in old.field_names if name in new.field_names]
    changed = Counter(name for one, two in read for name in names if one[name] != two[name])
    for name, count in changed.items():
        yield f"other values: {name}, on {count} of the {len(read)} that both read"


def grammar_changes(old: Wrapper, new: Wrapper) -> list[str]:
    lines = unified_diff(expression(old).splitlines(), expression(new).splitlines(), lineterm="")
    return list(lines)[2:]  # without the names of the files
