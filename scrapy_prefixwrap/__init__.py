"""Scrape with Scrapy without writing selectors."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from scrapy_prefixwrap.bind.examples.example import Example
from scrapy_prefixwrap.errors import PrefixwrapError
from scrapy_prefixwrap.page import Page
from scrapy_prefixwrap.wrapper import Style, Wrapper

if TYPE_CHECKING:
    from scrapy_prefixwrap.crawl.addon import Addon, PrefixwrapMiddleware, PrefixwrapPipeline
    from scrapy_prefixwrap.follow.spider import SiteSpider
    from scrapy_prefixwrap.learning import learn

__all__ = [
    "Addon",
    "Example",
    "Page",
    "PrefixwrapError",
    "PrefixwrapMiddleware",
    "PrefixwrapPipeline",
    "SiteSpider",
    "Style",
    "Wrapper",
    "learn",
]


def __getattr__(name: str) -> Any:
    """Import Scrapy and the learner only when they are asked for."""
    if name in __all__:
        module = {"SiteSpider": "follow.spider", "learn": "learning"}.get(name, "crawl.addon")
        return getattr(import_module(f"scrapy_prefixwrap.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
