"""A bookshop of made-up books to crawl on loopback. It can be redesigned in mid-crawl."""

from .server import Shop

__all__ = ["Shop"]
