from collections.abc import AsyncIterator, Iterator
from typing import Any

from scrapy import Request, Spider
from scrapy.http import TextResponse


class ShopSpider(Spider):
    """Follows every link of the demo shop. The items are the add-on's work."""

    name = "shop"

    async def start(self) -> AsyncIterator[Request]:
        yield Request(self.settings["SHOP_URL"])

    def parse(self, response: TextResponse) -> Iterator[Any]:
        yield from response.follow_all(css="a")
