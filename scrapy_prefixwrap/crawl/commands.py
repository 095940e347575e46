"""Scrapy's commands that look at single pages: shell, fetch, view, check and parse.

They must leave the store as it is. Scrapy does not tell a component which command runs, but each
of them leaves a sign: the shell has no spider yet, and the others replace the spider's ``start``.
"""

from __future__ import annotations

from inspect import getclosurevars
from typing import Any

from scrapy.crawler import Crawler
from scrapy.http import Response


def inspecting_command(crawler: Crawler) -> str | None:
    """Return the name of the command, or None in a real crawl. ``view`` counts as ``fetch``."""
    if crawler.spider is None:
        return "shell"
    package, _, name = str(crawler.spidercls.start.__module__).rpartition(".")
    return name if package == "scrapy.commands" and name != "bench" else None


def show_in_parse(crawler: Crawler, response: Response, items: list[Any]) -> list[Any]:
    """Add *items* to those that ``scrapy parse`` prints, and return those that are for its feed."""
    scope = getclosurevars(crawler.spidercls.start).nonlocals
    command, options, depth = scope["self"], scope["opts"], response.meta.get("_depth", 1)
    return list(command.scraped_data((items, [], options, depth, crawler.spider, None)))
