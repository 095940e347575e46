"""Run many ``SiteSpider`` crawls in one process, since starting one takes most of a test's time.

It reads the spiders' attributes as JSON, by name, and prints what each crawl has found.
"""

import json
import sys

from scrapy.crawler import AsyncCrawlerProcess

from scrapy_prefixwrap import SiteSpider
from scrapy_prefixwrap.crawl.scrapy_internals import use_bundled_suffix_list
from scrapy_prefixwrap.fetch import back_off

SETTINGS = {
    "LOG_LEVEL": "ERROR",
    "PREFIXWRAP_FREEZE": True,
    "PREFIXWRAP_STORE": "unused.db",
    "REMOTE_CONTROL_ENABLED": False,
    "ROBOTSTXT_OBEY": True,
    "TELNETCONSOLE_ENABLED": False,
}


class Noting(SiteSpider):
    def parse_page(self, response):
        self.pages.append(response.url)


def main():
    use_bundled_suffix_list()
    back_off.FIRST_WAIT = 0.02
    process, crawlers = AsyncCrawlerProcess(SETTINGS), {}
    for name, attributes in json.load(sys.stdin).items():
        spider = type(name, (Noting,), {"name": name, "pages": [], **attributes})
        crawlers[name] = process.create_crawler(spider)
        process.crawl(crawlers[name])
    process.start()
    found = {
        name: {key: getattr(crawler.spider, key) for key in ("pages", "failures", "unfetched")}
        for name, crawler in crawlers.items()
    }
    print(json.dumps(found))


if __name__ == "__main__":
    main()
