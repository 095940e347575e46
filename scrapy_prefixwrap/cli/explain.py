"""Say why each page fits a wrapper or not, and what the pages lack as a sample."""

from __future__ import annotations

import argparse
from collections.abc import Iterable, Iterator

from scrapy_prefixwrap.cli import files
from scrapy_prefixwrap.columns.unread import unread_texts
from scrapy_prefixwrap.errors import PageError
from scrapy_prefixwrap.learning import lacks
from scrapy_prefixwrap.page import Page
from scrapy_prefixwrap.report.text import reasons
from scrapy_prefixwrap.ufre.matcher import QUOTED
from scrapy_prefixwrap.wrapper import MIN_FIT, Match, Wrapper
from scrapy_prefixwrap.wrapper.fields import Field, entries_in

MAX_LINES = 10
"""Reasons for one page. They come gravest first, and the rest follow from those."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    files.add_wrapper(parser)
    files.add_pages(parser)


def run(options: argparse.Namespace) -> int:
    wrapper = Wrapper.load(options.wrapper)
    explain(wrapper, map(files.read_page, files.given_pages(options)))
    return 0


def explain(wrapper: Wrapper, pages: Iterable[Page]) -> None:
    sample = []
    for page in pages:
        name = page.url or page.name
        try:
            match = wrapper.match(page)
        except PageError as error:
            print(f"{name}: cannot be read: {error}")
            continue
        print(f"{name}: {_verdict(match)}")
        for line in _details(wrapper, match):
            print(f"  {line}")
        if match.fits:
            sample.append(page)
    if len(sample) < 2:
        return
    if not wrapper.taught:
        print(*_audit(wrapper, sample), sep="\n")
    if lacking := lacks(wrapper, sample):
        print(f"\nAs a sample, the {len(sample)} pages that fit leave this open; add others:")
        print(*(f"  {line}" for line in lacking), sep="\n")
    else:
        print(f"\nThe {len(sample)} pages that fit leave nothing open as a sample.")


def _audit(wrapper: Wrapper, sample: list[Page]) -> Iterator[str]:
    fields = ((name, each) for name, each in entries_in(wrapper.fields) if isinstance(each, Field))
    if furniture := [(name, field) for name, field in fields if field.furniture]:
        yield "\nLeft out as furniture:"
    for name, field in furniture:
        such = "".join(f" (such as {value[:QUOTED]!r})" for value in field.samples[:1])
        yield f"  {name}{such}: {field.reason or 'it was dropped'}"
    unread = [
        (p, texts) for p, texts in zip(sample, unread_texts(wrapper, sample), strict=True) if texts
    ]
    yield "\nIn no field:" if unread else "\nEach text that only one page has is in a field."
    for page, texts in unread:
        yield f"  {page.url or page.name}: " + ", ".join(
            repr(t[:QUOTED]) for t in texts[:MAX_LINES]
        )


def _verdict(match: Match) -> str:
    if not match.fits:
        return f"does not fit ({match.fit:.0%}, and it takes {MIN_FIT:.0%})"
    return f"fits in part ({min(match.fit, 0.99):.0%})" if match.fit < 1 else "fits"


def _details(wrapper: Wrapper, match: Match) -> Iterator[str]:
    item = wrapper.fill(match)
    unreadable = wrapper.read(match).unreadable if match.fits else []
    lines = list(dict.fromkeys([*reasons(match, item), *(note.brief for note in unreadable)]))
    yield from lines[:MAX_LINES]
    if lines[MAX_LINES:]:
        yield f"and {len(lines) - MAX_LINES} more differences"
    if match.fits and (empty := [name for name in wrapper.field_names if item[name] in (None, [])]):
        yield f"no value for {', '.join(empty)}"
