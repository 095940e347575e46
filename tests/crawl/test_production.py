"""Crawls beside Scrapy's other features, and with a store or a subprocess that fails."""

import csv
import os
import select
import shutil
import signal
import sqlite3
import subprocess
import sys
import zlib
from contextlib import closing, suppress

import pytest
from bookshop import assert_read, blocked, book, books, redesigned, shelf

from scrapy_prefixwrap.store import StoredPage, open_store


def stalled(crawl, spider="class Spider(Base): pass", **settings):
    """Start a crawl of ten books that stops for `site.go` after five."""
    paths = [*books(range(5)), "/stall", *books(range(5, 10))]
    crawl.start(books(range(10)), spider, paths=paths, **settings)
    crawl.wait_for(lambda: "/stall" in crawl.site.asked and len(crawl.seen) == 5)


def stored_pages(path):
    with closing(sqlite3.connect(path)) as db:
        rows = db.execute("SELECT page FROM held UNION SELECT page FROM samples").fetchall()
    return [zlib.decompress(page).decode() for (page,) in rows]


def test_cached_responses_give_the_same_items(crawl):
    cache = {"HTTPCACHE_ENABLED": True, "HTTPCACHE_DIR": str(crawl.folder / "cache")}
    first = crawl(books(range(5)), store="first.db", **cache)
    assert crawl(books(range(5)), store="second.db", **cache) == first
    assert len(crawl.site.asked) == 5
    assert_read(first, range(5))


def test_a_paused_job_gives_each_page_once(crawl):
    spider = """
    class Spider(Base):
        async def start(self):
            for url in self.start_urls:
                yield scrapy.Request(url)
    """
    first = crawl(books(range(12)), spider, JOBDIR="job", CLOSESPIDER_PAGECOUNT=4)
    second = crawl(books(range(12)), spider, JOBDIR="job")
    assert 4 <= len(first) == 12 - len(second) < 12
    assert_read(first | second, range(12))


def test_two_crawlers_in_one_process_share_a_store(crawl):
    crawl.site.pages.update(books(range(8)))
    script = f"""
from scrapy import Spider
from scrapy.crawler import AsyncCrawlerProcess

class Books(Spider):
    def parse(self, response):
        pass

process = AsyncCrawlerProcess({{
    "ADDONS": {{"scrapy_prefixwrap.Addon": 500}},
    "PREFIXWRAP_STORE": "both.db",
    "FEEDS": {{"%(name)s.jsonl": {{"format": "jsonlines"}}}},
    "LOG_LEVEL": "WARNING",
    "REMOTE_CONTROL_ENABLED": False,
    "TELNETCONSOLE_ENABLED": False,
}})
for name, first in ("even", 0), ("odd", 1):
    urls = [f"{crawl.site.url}/book/{{k}}" for k in range(first, 8, 2)]
    process.crawl(type(name, (Books,), {{"name": name, "start_urls": urls}}))
process.start()
"""
    run = [sys.executable, "-c", script]
    done = subprocess.run(run, cwd=crawl.folder, capture_output=True, text=True, timeout=90)
    assert (done.returncode, done.stderr) == (0, "")
    even, odd = crawl.lines("even"), crawl.lines("odd")
    assert {item["url"][-1] for item in even} == set("0246")
    assert len(even + odd) == 8
    assert_read({item["url"].removeprefix(crawl.site.url): item for item in even + odd}, range(8))


def test_feeds_have_every_column_and_no_markup_and_the_store_has_no_headers(crawl):
    pages = books(range(4)) | {"/about": "<html><body><h1>About us</h1></body></html>"}
    feeds = {"all.csv": {"format": "csv"}, "by/%(template)s.jsonl": {"format": "jsonlines"}}
    spider = """
    class Spider(Base):
        async def start(self):
            for url in self.start_urls:
                yield scrapy.Request(url, headers={"X-Key": "hunter2"}, cookies={"id": "hunter2"})
    """
    crawl(pages, spider, store="pages.db", FEEDS=feeds, LOG_LEVEL="DEBUG")
    text = (crawl.folder / "all.csv").read_text("utf-8-sig")
    rows = {r["url"].removeprefix(crawl.site.url): r for r in csv.DictReader(text.splitlines())}
    assert_read(rows, range(4))
    assert rows["/about"]["_error"]
    assert (len(crawl.lines("by/book")), len(crawl.lines("by/_other"))) == (4, 1)
    assert "<h1" not in text + crawl.log
    stored = stored_pages(crawl.folder / "pages.db")
    assert len(stored) == 4
    assert "hunter2" not in "".join(stored)


def test_a_page_past_a_limit_gets_a_reason_and_harms_no_other(crawl):
    items = crawl(books(range(4)) | {"/deep": book(9, "<div>" * 5000), "/wide": "<br>" * 400_000})
    assert "limit of 2,000 levels" in items["/deep"]["_error"]
    assert "limit of 300,000 elements" in items["/wide"]["_error"]
    assert_read(items, range(4))


def test_a_damaged_held_page_costs_no_other(crawl):
    with open_store(crawl.folder / "pages.db", "test") as store:
        store.hold(
            {p: StoredPage(crawl.site.url + p, text).pack() for p, text in books(range(4)).items()}
        )
    with closing(sqlite3.connect(crawl.folder / "pages.db")) as db, db:
        db.execute("UPDATE held SET page = x'00' WHERE key = '/book/3'")
    assert_read(crawl({}, store="pages.db", errors=True), range(3))
    assert crawl.stats["pages/left_in_store"] == 1
    assert "Held pages are damaged" in crawl.log


def test_a_full_disk_costs_no_page_and_none_of_the_spiders_items(crawl):
    spider = """
    from scrapy_prefixwrap.crawl import coordinator
    from scrapy_prefixwrap.store.sqlite import SqliteStore

    def prepare(store, prepare=SqliteStore._prepare):
        prepare(store)
        store._db.execute("PRAGMA max_page_count = 1")

    SqliteStore._prepare, coordinator.MAX_OUTAGE = prepare, 0

    class Spider(Base):
        def parse(self, response):
            yield {"own": response.url}
    """
    items = crawl(books(range(20)), spider, errors=True)
    assert items.keys() == books(range(20)).keys()
    assert all("database or disk is full" in item["_error"] for item in items.values())
    assert sum("own" in item for item in crawl.lines("items")) == 20
    assert crawl.log.count(" ERROR: ") == 1


def test_a_store_that_stays_locked_delays_the_crawl_only_once(crawl):
    spider = """
    from scrapy_prefixwrap.crawl import coordinator
    from scrapy_prefixwrap.store import sqlite

    coordinator.MAX_OUTAGE = 0
    prepare = sqlite.SqliteStore._prepare

    def traced(store):
        prepare(store)
        store._db.set_trace_callback(lambda sql: "busy_timeout" in sql and note("waits.jsonl", sql))

    sqlite.SqliteStore._prepare, sqlite.BUSY_SECONDS = traced, 0.5

    class Spider(Base): pass
    """
    open_store(crawl.folder / "pages.db").close()
    with closing(sqlite3.connect(crawl.folder / "pages.db")) as other:
        other.execute("BEGIN IMMEDIATE")
        items = crawl(books(range(20)), spider, store="pages.db", errors=True)
    assert ["database is locked" in item["_error"] for item in items.values()] == [True] * 20
    assert crawl.lines("waits").count("PRAGMA busy_timeout = 500") == 1


def test_a_frozen_crawl_works_from_a_read_only_store(crawl, capfd):
    names = assert_read(crawl(books(range(3)), store="ro/pages.db"), range(3))
    if os.geteuid() == 0:
        if not shutil.which("setpriv"):
            pytest.skip("root can write to any file, and setpriv is not installed")
        crawl.launcher = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"]
    (crawl.folder / "ro/pages.db").chmod(0o444)
    (crawl.folder / "ro").chmod(0o555)
    spider = """
    class Spider(Base):
        def parse(self, response):
            if response.url.endswith("6"):
                raise scrapy.exceptions.CloseSpider
    """
    assert_read(crawl(books([5, 6]), spider, store="ro/pages.db", freeze=True), [5, 6], names)
    assert crawl(books([5]), store="ro/pages.db", errors=True) == {}
    assert "is read-only: set PREFIXWRAP_FREEZE" in crawl.log + capfd.readouterr().err


def test_an_item_class_without_a_template_is_split_by_template_and_csv_leaves_it_alone(crawl):
    spider = """
    from dataclasses import dataclass

    @dataclass
    class Book:
        url: str
        title: str
        tags: list

    class Spider(Base):
        def parse(self, response):
            response.meta["prefixwrap_fields"] = {"title": "=1+1", "tags": ["a", {"b": None}]}
            yield {"own": 1}
    """
    feeds = {"%(template)s.csv": {"format": "csv"}, "%(template)s.jsonl": {"format": "jsonlines"}}
    crawl(books(range(3)), spider, item_class="spider.Book", FEEDS=feeds)
    assert crawl.lines("_other") == [{"own": 1}] * 3
    assert [(item["title"], item["tags"]) for item in crawl.lines("book")] == [
        ("=1+1", ["a", {"b": None}])
    ] * 3
    assert (crawl.folder / "book.csv").read_text("utf-8").count("'=1+1") == 3


def test_one_subprocess_learns_every_template_and_is_replaced_if_it_dies(crawl):
    (crawl.folder / "counting.py").write_text(
        "import os\n"
        "from scrapy_prefixwrap.templates.jobs import learn_first as learn\n"
        "def first(*arguments):\n"
        "    print(os.getpid(), file=open('pids.jsonl', 'a'), flush=True)\n"
        "    return learn(*arguments)\n"
    )
    spider = """
    import counting
    from scrapy_prefixwrap.templates import jobs

    jobs.learn_first = counting.first

    class Spider(Base): pass
    """
    early = books(range(3)) | {f"/shelf/{k}": shelf(k) for k in range(3)}
    late = {f"/check/{k}": blocked(k) for k in range(3)}
    crawl.start(early | late, spider, [*early, "/stall", *late], sample_min=3, sample_max=3)
    crawl.wait_for(lambda: len(crawl.lines("signals")) == 2)
    (process,) = set(crawl.lines("pids"))
    os.kill(process, signal.SIGKILL)
    crawl.site.go.set()
    assert {item["_template"] for item in crawl.finish().values()} == {"book", "shelf", "check"}


def test_pages_outwait_a_redis_that_restarts_empty(crawl, redis_server):
    stalled(crawl, store=redis_server.url.replace("//", "//default:hunter2@"), LOG_LEVEL="DEBUG")
    redis_server.kill()
    crawl.site.go.set()
    crawl.wait_for(lambda: len(crawl.seen) == 10 and "cannot reach the store" in crawl.log)
    redis_server.start()
    assert_read(crawl.finish(errors=True), range(10))
    assert "hunter2" not in crawl.log
    with open_store(redis_server.url, "test") as store:
        assert (store.templates(), store.adopt()) == (["book"], [])


def test_a_worker_with_one_page_learns_with_those_of_another(crawl):
    with open_store(crawl.folder / "pages.db", "test") as other:
        other.hold(
            {p: StoredPage(crawl.site.url + p, text).pack() for p, text in books(range(4)).items()}
        )
        items = crawl(books([7]), store="pages.db")
        assert len(other.read(list(books(range(4))))) == 4
    assert list(items) == ["/book/7"]
    assert_read(items, [7])


@pytest.mark.skipif(sys.platform != "linux", reason="needs pidfd_open")
def test_a_killed_crawl_leaves_no_learning_process(crawl):
    (crawl.folder / "endless.py").write_text(
        "import os, pathlib\n"
        "def first(*_):\n"
        "    pathlib.Path('pid.jsonl').write_text(f'{os.getpid()}\\n')\n"
        "    while True: pass\n"
    )
    spider = """
    import endless
    from scrapy_prefixwrap.templates import jobs

    jobs.learn_first = endless.first

    class Spider(Base): pass
    """
    crawl.start(books(range(3)), spider)
    crawl.wait_for(lambda: crawl.lines("pid"))
    learner = os.pidfd_open(crawl.lines("pid")[0])
    crawl.process.kill()
    try:
        assert select.select([learner], [], [], 30)[0]
    finally:
        with suppress(ProcessLookupError):
            signal.pidfd_send_signal(learner, signal.SIGKILL)
        os.close(learner)


def test_stored_wrappers_stay_in_use_if_redis_loses_them(crawl, redis_server):
    first = crawl(books(range(20, 45)), store=redis_server.url)
    stalled(crawl, store=redis_server.url)
    redis_server.client.flushall()
    crawl.wait_for(lambda: "the store has lost the templates book" in crawl.log)
    crawl.site.go.set()
    assert_read(first | crawl.finish(errors=True), [20, *range(10)])
    assert "wrappers/learned" not in crawl.stats


def test_a_template_at_the_limit_of_versions_gives_reasons(crawl):
    spider = """
    from scrapy_prefixwrap.crawl import registry

    registry.MAX_VERSIONS = 1

    class Spider(Base): pass
    """
    items = crawl(books(range(20)) | books(range(20, 26), redesigned), spider)
    assert_read(items, range(20))
    assert all("limit of 1 versions" in items[path]["_error"] for path in books(range(20, 26)))


def test_old_pages_that_a_dead_worker_left_do_not_hide_a_redesign(crawl):
    pages = books(range(20)) | books(range(20, 26), redesigned)
    left = {
        p: StoredPage(crawl.site.url + p, t, {"arrival": 1}).pack()
        for p, t in books([30, 31]).items()
    }
    with open_store(crawl.folder / "pages.db", "test") as other:
        other.hold(left)
        crawl.start(pages, paths=[*pages, "/stall"], store="pages.db")
        crawl.wait_for(lambda: len(crawl.seen) == len(pages))
    crawl.wait_for(lambda: "Taking over 2 pages" in crawl.log)
    crawl.site.go.set()
    assert_read(crawl.finish(), [*range(26), 30, 31])
    assert crawl.stats["wrappers/redesign"] == 1
