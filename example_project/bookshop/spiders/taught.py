from pathlib import Path

from bookshop.items import Book
from bookshop.spiders import shop


class TaughtSpider(shop.ShopSpider):
    """Gives only books, with the names and the shape that the examples have."""

    name = "taught"
    custom_settings = {
        "PREFIXWRAP_EXAMPLES": Path(__file__).parents[1] / "examples.jsonl",
        "PREFIXWRAP_ITEM_CLASS": Book,
    }
