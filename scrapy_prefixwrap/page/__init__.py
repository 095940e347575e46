"""A response or a file as an lxml tree."""

from scrapy_prefixwrap.page.document import Page

__all__ = ["Page"]
