from collections.abc import Iterator
from typing import Any

from scrapy.http import TextResponse

from bookshop.spiders import shop


class ByHandSpider(shop.ShopSpider):
    """Its selectors find nothing after the shop's redesign. Heal mode then fills its items."""

    name = "by_hand"
    custom_settings = {"PREFIXWRAP_MODE": "heal"}

    def parse(self, response: TextResponse) -> Iterator[Any]:
        yield from super().parse(response)
        if "/book/" in response.url:
            yield {
                "url": response.url,
                "title": response.css("h1.title::text").get(),
                "authors": response.css("li.author::text").getall(),
                "price": response.css(".buy .price::text").get(),
                "isbn": response.xpath("//th[.='ISBN']/../td/text()").get(),
            }
