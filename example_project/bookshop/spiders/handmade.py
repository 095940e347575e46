from collections.abc import AsyncIterator, Iterator
from dataclasses import dataclass
from typing import Any

from scrapy import Request, Spider
from scrapy.http import TextResponse


@dataclass
class Book:
    url: str
    title: str | None
    authors: list[str]
    price: str | None
    old_price: str | None
    isbn: str | None


class HandmadeSpider(Spider):
    """Has selectors for the demo shop's first design, and is healed under its second."""

    name = "handmade"
    custom_settings = {"PREFIXWRAP_MODE": "heal"}

    async def start(self) -> AsyncIterator[Request]:
        yield Request(self.settings["SHOP_URL"])

    def parse(self, response: TextResponse) -> Iterator[Any]:
        yield from response.follow_all(css="a[href^='/category/']")
        yield from response.follow_all(css="a[href^='/book/']", callback=self.parse_book)

    def parse_book(self, response: TextResponse) -> Iterator[Book]:
        yield Book(
            url=response.url,
            title=response.css("h1.title::text").get(),
            authors=response.css("li.author::text").getall(),
            price=response.css(".buy .price::text").get(),
            old_price=response.css(".old-price::text").get(),
            isbn=response.xpath("//th[.='ISBN']/following-sibling::td/text()").get(),
        )
