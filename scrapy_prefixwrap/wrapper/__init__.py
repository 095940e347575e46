"""A wrapper: its fields, how it reads a page, and its file."""

from scrapy_prefixwrap.wrapper.extraction import MIN_FIT, Extracted, Match, Style, Wrapper
from scrapy_prefixwrap.wrapper.file import template_name, unnamed

__all__ = ["MIN_FIT", "Extracted", "Match", "Style", "Wrapper", "template_name", "unnamed"]
