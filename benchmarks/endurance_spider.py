"""The spider that `endurance` runs. It notes each page that reaches it in seen.txt."""

from pathlib import Path
from typing import ClassVar

from scrapy import Request, Spider
from scrapy.extensions.feedexport import FileFeedStorage

AHEAD = 50
"""Requests that wait at once, so that Scrapy's own memory does not grow with the crawl."""


class Unbuffered(FileFeedStorage):
    def open(self, spider):
        return Path(self.path).open("ab", buffering=0)


class Enduring(Spider):
    name = "enduring"
    custom_settings: ClassVar = {
        "ADDONS": {"scrapy_prefixwrap.Addon": 500},
        "DOWNLOADER_MIDDLEWARES": {"scrapy_prefixwrap.fetch.back_off.BackOff": 560},
        "PREFIXWRAP_STORE": "store.db",
        "FEEDS": {"items.jsonl": {"format": "jsonlines"}},
        "FEED_STORAGES": {"": Unbuffered},
        "CONCURRENT_ITEMS": 1,  # Scrapy starts so many tasks for each response.
        "COOKIES_ENABLED": False,
        "LOG_LEVEL": "INFO",
        "REMOTE_CONTROL_ENABLED": False,
        "TELNETCONSOLE_ENABLED": False,
    }

    async def start(self):
        self.seen = Path("seen.txt").open("a", buffering=1)  # noqa: SIM115
        for number in range(int(self.first), int(self.first) + AHEAD):
            yield self.request(number)

    def request(self, number):
        section = {0: "shelf", 1: "note"}.get(number % 10, "book")
        url = f"http://127.0.0.1:{self.port}/{section}/{number}"
        return Request(url, dont_filter=True, priority=-number, cb_kwargs={"number": number})

    def parse(self, response, number):
        print(f"{number:9}", file=self.seen)
        if number + AHEAD < int(self.pages):
            yield self.request(number + AHEAD)
