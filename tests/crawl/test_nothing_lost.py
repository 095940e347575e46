import signal
import sys
from pathlib import Path

import pytest
import scrapy
from bookshop import assert_read, books

from scrapy_prefixwrap.store import open_store

STALLED = [*books(range(5)), "/stall", *books(range(5, 40))]
SABOTAGE = """
import sabotage
from scrapy_prefixwrap.templates import jobs

jobs.learn_first = sabotage.first

class Spider(Base): pass
"""


def stalled(crawl, **settings):
    crawl.start(books(range(40)), paths=STALLED, **settings)
    crawl.wait_for(lambda: "/stall" in crawl.site.asked and len(crawl.seen) == 5)


@pytest.mark.parametrize(
    "settings",
    [
        pytest.param({}, id="asyncio"),
        pytest.param({"TWISTED_REACTOR": None, "FORCE_CRAWLER_PROCESS": True}, id="no-asyncio"),
        pytest.param(
            {"TWISTED_REACTOR_ENABLED": False},
            id="no-reactor",
            marks=pytest.mark.skipif(scrapy.version_info < (2, 15), reason="needs Scrapy 2.15"),
        ),
    ],
)
def test_held_pages_come_out_at_a_page_limit(crawl, settings):
    items = crawl(books(range(40)), CLOSESPIDER_PAGECOUNT=4, **settings)
    assert items.keys() == crawl.seen
    assert_read(items, range(4))


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_held_pages_come_out_once_after_a_signal(crawl, number):
    stalled(crawl)
    crawl.process.send_signal(number)
    crawl.wait_for(lambda: "Closing spider (shutdown)" in crawl.log)
    crawl.site.go.set()
    items = crawl.finish()
    assert items.keys() == crawl.seen
    assert_read(items, range(5))
    assert crawl({}) == {}


def test_held_pages_come_out_at_least_once_after_a_second_ctrl_c(crawl):
    stalled(crawl, store="pages.db")
    with open_store(crawl.folder / "pages.db", "test") as store:
        crawl.wait_for(lambda: len(store.others(9)) == 5)
    crawl.process.send_signal(signal.SIGINT)
    crawl.wait_for(lambda: "Closing spider (shutdown)" in crawl.log)
    crawl.process.send_signal(signal.SIGINT)
    items = crawl.finish(errors=True)
    assert_read(items | crawl({}, store="pages.db"), range(5))


def test_held_pages_come_out_in_the_next_crawl_after_a_kill(crawl):
    spider = """
    class Spider(Base):
        def parse(self, response):
            response.meta["prefixwrap_fields"] = {"shop": "north"}
            super().parse(response)
    """
    stalled(crawl, spider=spider, store="pages.db")
    with open_store(crawl.folder / "pages.db", "test") as store:
        crawl.wait_for(lambda: len(store.others(9)) == 5)
    crawl.process.kill()
    assert crawl.finish() == {}
    items = crawl({}, store="pages.db")
    assert_read(items, range(5))
    assert {item["shop"] for item in items.values()} == {"north"}


def test_pages_stay_held_if_their_feed_cannot_be_stored(crawl):
    spider = """
    from scrapy.extensions.feedexport import FileFeedStorage

    class Failing(FileFeedStorage):
        def store(self, file):
            raise OSError("the upload failed")

    class Spider(Base): pass
    """
    storages = {"": "spider.Failing", "file": "spider.Failing"}
    crawl(books(range(3)), spider, errors=True, FEED_STORAGES=storages)
    assert_read(crawl({}), range(3))


def test_a_held_page_is_replaced_only_by_the_same_request_and_outlives_another_failure(crawl):
    spider = """
    from scrapy.exporters import JsonLinesItemExporter

    class Failing(JsonLinesItemExporter):
        def export_item(self, item):
            raise OSError("no space left")

    class Spider(Base):
        async def start(self):
            for url in self.start_urls:
                fields = {"prefixwrap_fields": {"form": self.settings["FORM"]}}
                yield scrapy.Request(url, body=self.settings["FORM"], meta=fields)
    """
    failing = {"FEED_EXPORTERS": {"jsonlines": "spider.Failing"}}
    for _ in range(2):
        crawl(books(range(3)), spider, errors=True, FORM="a", **failing)
    crawl.start(books([0]), spider, FORM="b")
    crawl.process.wait(90)
    found = sorted(item["url"][-1] + item["form"] for item in crawl.lines("items"))
    assert found == ["0a", "0b", "1a", "2a"]


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_pages_stay_held_until_a_full_disk_has_room(crawl):
    pages = books(range(120))  # Their items are more than a file's buffer holds.
    spider = """
    from scrapy_prefixwrap.crawl import receipts

    receipts.BUFFERED = 0

    class Spider(Base): pass
    """
    for kind in "csv", "jsonlines", "xml":
        feeds = {"/dev/full": {"format": kind}}
        crawl(pages, spider, errors=True, sample_min=200, FEEDS=feeds)
        assert "A feed was not stored, so 120 pages stay held" in crawl.log
        pages = {}
    assert_read(crawl({}), range(120))


def test_a_write_that_fails_once_keeps_the_pages_held(crawl):
    spider = """
    from scrapy.exporters import JsonLinesItemExporter

    class Failing(JsonLinesItemExporter):
        def export_item(self, item):
            if item["url"].endswith("1"):
                raise OSError("no space left")

    class Spider(Base): pass
    """
    crawl(books(range(3)), spider, errors=True, FEED_EXPORTERS={"jsonlines": "spider.Failing"})
    assert_read(crawl({}), range(3))


@pytest.mark.skipif(scrapy.version_info < (2, 19), reason="batches may be stored only at the end")
def test_pages_leave_the_store_as_their_batches_are_stored(crawl):
    spider = """
    from scrapy_prefixwrap.crawl import receipts

    receipts.BUFFERED = 0

    class Spider(Base): pass
    """
    feeds = {"%(batch_id)d.csv": {"format": "csv", "batch_item_count": 3}}
    stalled(crawl, spider=spider, store="pages.db", sample_min=5, sample_max=5, FEEDS=feeds)
    with open_store(crawl.folder / "pages.db", "test") as store:
        crawl.wait_for(lambda: store.templates() and len(store.others(9)) <= 2)
        assert len(store.others(9)) == 2


def test_a_pipeline_can_download_for_items_that_leave_as_the_spider_closes(crawl):
    spider = """
    from scrapy.pipelines.files import FilesPipeline

    class Covers(FilesPipeline):
        def get_media_requests(self, item, info):
            return [scrapy.Request(item["url"] + ".txt")]

    class Spider(Base): pass
    """
    crawl.site.pages |= {f"/book/{k}.txt": "A cover" for k in range(9)}
    settings = {"ITEM_PIPELINES": {"spider.Covers": 1}, "FILES_STORE": "covers"}
    items = crawl(books(range(9)), spider, CLOSESPIDER_PAGECOUNT=3, **settings)
    assert items.keys() == crawl.seen
    assert {item["files"][0]["status"] for item in items.values()} == {"downloaded"}


def test_a_projects_own_item_processor_gets_the_held_pages(crawl):
    spider = """
    from scrapy.pipelines import ItemPipelineManager

    class Processor(ItemPipelineManager):
        async def process_item_async(self, item):
            return await super().process_item_async(item) | {"stamped": True}

    class Spider(Base):
        def parse(self, response):
            if response.url.endswith("3"):
                raise scrapy.exceptions.CloseSpider
    """
    items = crawl(books(range(4)), spider, ITEM_PROCESSOR="spider.Processor")
    assert_read(items, range(4))
    assert all(item["stamped"] for item in items.values())


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        ("__import__('os').abort()", "learning crashed: exit status -6"),
        pytest.param(
            "bytearray(2500 << 20)",
            "learning took over 2000 MB (PREFIXWRAP_LEARN_MEMORY)",
            marks=pytest.mark.skipif(sys.platform != "linux", reason="only Linux has the limit"),
        ),
        ("__import__('time').sleep(600)", "learning took over 2 s (PREFIXWRAP_LEARN_TIMEOUT)"),
    ],
)
def test_learning_that_breaks_down_costs_no_page(crawl, fault, reason):
    (crawl.folder / "sabotage.py").write_text(f"def first(*_): {fault}")
    timeout = 2 if "sleep" in fault else 60
    items = crawl(books(range(3)), SABOTAGE, errors=True, learn_timeout=timeout)
    assert [item["_error"] for item in items.values()] == [
        f"no wrapper could be learned: {reason}"
    ] * 3


def test_pages_wait_neither_too_long_nor_in_too_great_numbers(crawl):
    stalled(crawl, max_held=2, max_wait=1, LOG_LEVEL="DEBUG")
    crawl.wait_for(lambda: crawl.log.count("Scraped from") == 5)
    crawl.site.go.set()
    assert crawl.finish().keys() == books(range(40)).keys()
    assert "<html" not in crawl.log
