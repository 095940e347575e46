"""Find the wrapper that reads a page, with as little work as is safe."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from scrapy_prefixwrap.page import Page
from scrapy_prefixwrap.templates.layout import Layout
from scrapy_prefixwrap.templates.shape import (
    ALIKE,
    ShapeIndex,
    Signature,
    alike_among,
    sign,
    unpack,
)
from scrapy_prefixwrap.templates.urls import pattern_of
from scrapy_prefixwrap.wrapper import Match, Style

PAGES_TO_TRUST = 10
"""Pages in a row that a URL pattern must lead to one layout before a perfect fit is enough."""
AUDIT_INTERVAL = 16
"""One trusted page in so many still gets a signature, to find new content anywhere on it."""
MAX_PATTERNS = 1000
"""URL patterns remembered. Beyond it the oldest is dropped, which costs only time."""


@dataclass
class Route:
    """A page, and the layout that reads it best if any is like it."""

    page: Page
    layout: Layout | None = None
    match: Match | None = None
    trusted: bool = False
    """Whether the URL and a perfect fit were enough, so that no signature was computed."""
    packed: bytes = b""
    """The page's signature, if it got one before it waited."""

    @cached_property
    def signature(self) -> Signature:
        return unpack(self.packed) if self.packed else sign(self.page)


class Router:
    def __init__(self, style: Style) -> None:
        self._style = style
        self._index: ShapeIndex[Layout] = ShapeIndex()
        self._streaks: dict[str, tuple[Layout, int]] = {}
        self.templates: dict[str, list[Layout]] = {}
        """Each template's layouts, the newest first."""
        self.reserved: frozenset[str] = frozenset()

    def use(self, layouts: Iterable[Layout]) -> list[Layout]:
        """Route to *layouts* from now on, and return those that were not in use before."""
        before = {layout for each in self.templates.values() for layout in each}
        after = dict.fromkeys(layouts)
        self.templates = {}
        for layout in after:
            self.templates.setdefault(layout.template, []).append(layout)
        for layout in before - after.keys():
            self._index.remove(layout)
        added = [layout for layout in after if layout not in before]
        for layout in added:
            self._index.add(layout, layout.profile.shape)
        self._streaks.clear()
        return added

    def reserve(self, templates: Iterable[str]) -> None:
        """Keep *templates* from the pages that come next, which are known to be of another kind."""
        self.reserved = frozenset(templates)
        self._streaks.clear()

    def route(
        self, page: Page, template: str | None, expected: Layout | None = None, packed: bytes = b""
    ) -> Route:
        """Find the page's layout, within *template* if given. *expected* is tried first."""
        route, pattern = Route(page, packed=packed), pattern_of(page.url)
        likely, streak = self._streaks.pop(pattern, (None, 0))
        matches: dict[Layout, Match] = {}
        if (
            likely
            and streak >= PAGES_TO_TRUST
            and streak % AUDIT_INTERVAL
            and template in (None, likely.template)
        ):
            matches[likely] = match = likely.wrapper.match(page, self._style)
            if match.fit == 1:
                route = Route(page, likely, match, trusted=True, packed=packed)
        if not route.trusted:
            self._search(route, template, expected, matches)
        if route.layout and route.match and route.match.fits:
            self._streaks[pattern] = route.layout, streak + 1 if route.layout is likely else 1
            if len(self._streaks) > MAX_PATTERNS:
                del self._streaks[next(iter(self._streaks))]
        return route

    def like(
        self, signature: Signature, template: str | None, least: float = ALIKE
    ) -> list[Layout]:
        """Return the layouts that a page is like, the most alike first."""
        if template is None:
            alike = self._index.like(signature, least)
            return [layout for layout in alike if layout.template not in self.reserved]
        own = self.templates.get(template, [])
        return alike_among({each: each.profile.shape for each in own}, signature, least)

    def _search(
        self,
        route: Route,
        template: str | None,
        expected: Layout | None,
        matches: dict[Layout, Match],
    ) -> None:
        alike = self.like(route.signature, template)
        if expected and expected not in (in_use := self.templates.get(expected.template, [])):
            expected = next(iter(in_use), None)  # It was widened while the page waited.
        for layout in dict.fromkeys([expected, *alike] if expected else alike):
            match = matches.get(layout) or layout.wrapper.match(route.page, self._style)
            if route.match is None or match.fit > route.match.fit:
                route.layout, route.match = layout, match
            if match.fit == 1:
                break
