"""The learner of the 2008 paper: from sample pages to a grammar."""

from scrapy_prefixwrap.infer.engine import infer

__all__ = ["infer"]
