"""The spider that `crawling` runs. It writes what it measured to result.json."""

import json
import re
from pathlib import Path
from time import monotonic

from scrapy import Request, Spider, signals
from scrapy.utils.asyncio import create_looping_call

PULSE = 0.005
"""Seconds between looks at the clock, which show how long the event loop stalls."""
AHEAD = 100
"""Requests that wait at once, so that Scrapy's own memory does not grow with the crawl."""


class Measured(Spider):
    name = "measured"

    async def start(self):
        self.job = json.loads(Path("job.json").read_text())
        self.result = {"items": 0, "unread": 0, "stall": 0.0}
        self.crawler.signals.connect(self.count, signals.item_scraped)
        self.pulse, self.last = create_looping_call(self.feel), monotonic()
        if self.job["stalls"]:
            self.pulse.start(PULSE)
        for number in range(min(AHEAD, self.job["pages"])):
            yield self.request(number)

    def request(self, number):
        url = f"{self.job['url']}page/{number}"
        return Request(url, dont_filter=True, cb_kwargs={"number": number})

    def parse(self, response, number):
        if number + AHEAD < self.job["pages"]:
            yield self.request(number + AHEAD)
        if paths := self.job["selectors"]:
            yield {name: response.xpath(path).get("").strip() for name, path in paths.items()}

    def feel(self):
        last, self.last = self.last, monotonic()
        self.result["stall"] = max(self.result["stall"], self.last - last - PULSE)

    def count(self, item):
        self.result["items"] += 1
        self.result["unread"] += "_error" in item

    def closed(self, reason):
        if self.pulse.running:
            self.pulse.stop()
        # Not getrusage(), whose peak starts at that of the parent process.
        peak = re.search(r"VmHWM:\s*(\d+) kB", Path("/proc/self/status").read_text())
        self.result["megabytes"] = int(peak[1]) / 1024
        Path("result.json").write_text(json.dumps(self.result))
