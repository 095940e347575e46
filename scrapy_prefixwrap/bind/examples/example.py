"""What a user wants from a page."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from scrapy_prefixwrap.page import Page


@dataclass(frozen=True)
class Example:
    """The *item* that is wanted from a *page*.

    Without a page, *url* names one of the sample's, or one that a crawl is to fetch.
    """

    page: Page | str | None
    item: Mapping[str, Any]
    reject: Sequence[Mapping[str, Any]] = ()
    """Records, or values of the item, that must not come out. Some of their fields will do."""
    url: str | None = None
    name: str = ""
    """What messages call the example."""
