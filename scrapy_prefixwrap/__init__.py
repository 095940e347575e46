"""Scrape with Scrapy without writing selectors."""

from scrapy_prefixwrap.errors import PrefixwrapError
from scrapy_prefixwrap.learning import learn
from scrapy_prefixwrap.page import Page
from scrapy_prefixwrap.wrapper import Style, Wrapper

__all__ = ["Page", "PrefixwrapError", "Style", "Wrapper", "learn"]
