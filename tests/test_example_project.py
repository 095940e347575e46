"""The example project, crawled as its README says."""

import json
import os
import subprocess
import sys
import time
from collections import Counter
from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path

import pytest
from demo_shop import Shop
from demo_shop.catalog import book

from scrapy_prefixwrap.store import open_store

PROJECT = Path(__file__).parents[1] / "example_project"
USUAL_URL = "http://127.0.0.1:8765/"


@pytest.fixture
def start(tmp_path):
    """Starts `scrapy crawl`, with NAME.jsonl for its feed and NAME.log for its log."""
    with ExitStack() as stack:

        def start(spider, shop, *options, name="items", **environment):
            command = [sys.executable, "-m", "scrapy", "crawl", spider, *options]
            command += ["-O", f"{name}.jsonl", "--logfile", f"{name}.log"]
            command += ["-s", f"SHOP_URL={shop.url}", "-s", "REMOTE_CONTROL_ENABLED=0"]
            path = os.pathsep.join(map(str, [tmp_path, PROJECT, PROJECT.parent]))
            environment |= {"PYTHONPATH": path}
            environment = os.environ | {"SCRAPY_SETTINGS_MODULE": "bookshop.settings"} | environment
            process = stack.enter_context(subprocess.Popen(command, cwd=tmp_path, env=environment))
            stack.callback(process.kill)
            return process

        yield start


def feed(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def books_in(items):
    """Each book's number and item."""
    found = (item for item in items if "/book/" in item["url"])
    return [(int(item["url"].rpartition("/")[2]), item) for item in found]


def values(node):
    """A value without its names, and with a record's fields in any order."""
    if isinstance(node, dict):
        return sorted(map(values, node.values()), key=repr)
    return list(map(values, node)) if isinstance(node, list) else node


def assert_one_schema(books):
    """Each true field is under one name of one template, in all the items."""
    assert {item["_template"] for _, item in books} == {"book"}
    for field in "title", "authors", "price", "old_price", "publisher", "isbn", "pages", "editions":
        names = set(books[0][1])
        for number, item in books:
            true = values(asdict(book(number))[field])
            names = {name for name in names if name in item and values(item[name]) == true}
            assert names, (field, item)


def test_the_demo_shows_a_wrapper_and_items():
    command = [sys.executable, PROJECT / "demo.py"]
    environment = os.environ | {"PYTHONPATH": str(PROJECT.parent)}
    shown = subprocess.check_output(command, env=environment, text=True, timeout=200)
    before, _, after = shown.partition("A book from after the redesign")
    assert "Δtitle" in before
    assert "'_template': 'book'" in after
    assert " ERROR: " not in shown


def test_the_shop_spider_carries_on_through_a_redesign(start, tmp_path):
    with Shop(books=120, redesign_after=60) as shop:
        assert start("shop", shop).wait(200) == 0
    books = books_in(feed(tmp_path / "items.jsonl"))
    assert sorted(number for number, _ in books) == list(range(1, 121))
    assert_one_schema(books)


def test_the_handmade_spider_is_healed(start, tmp_path):
    with Shop(books=120, redesign_after=60) as shop:
        assert start("handmade", shop).wait(200) == 0
    books = books_in(feed(tmp_path / "items.jsonl"))
    assert sorted(number for number, _ in books) == list(range(1, 121))
    for number, item in books:
        assert item == {"url": item["url"]} | {
            name: getattr(book(number), name)
            for name in ("title", "authors", "price", "old_price", "isbn")
        }


def test_three_workers_share_a_crawl_through_a_redesign_and_a_death(start, tmp_path, redis_server):
    (tmp_path / "hasty.py").write_text(
        "from bookshop.workers.settings import *\n"
        "from scrapy_prefixwrap.store import redis\n"
        "redis.LIFE_SECONDS, MAX_IDLE_TIME_BEFORE_CLOSE = 5, 8\n"
        "DOWNLOAD_DELAY, CONCURRENT_REQUESTS = 0.1, 2\n"
    )
    options = {"SCRAPY_SETTINGS_MODULE": "hasty", "REDIS_URL": redis_server.url}
    with (
        Shop(books=300, redesign_after=150) as shop,
        open_store(redis_server.url, "worker") as store,
    ):
        victim, *others = (start("worker", shop, name=name, **options) for name in "abc")
        while len(shop.served) < 175:
            assert victim.poll() is None
            time.sleep(0.01)
        victim.kill()
        victim.wait()
        assert len(redis_server.client.keys("prefixwrap:held:*")) == 3
        held = {page.url for page in store.others(1000)}
        assert [worker.wait(200) for worker in others] == [0, 0]
        causes = Counter(version.cause for version in store.history("book"))
        assert (store.templates(), store.adopt()) == (["book", "category"], [])
    items = feed(tmp_path / "b.jsonl") + feed(tmp_path / "c.jsonl")
    assert held <= {item["url"] for item in items}
    assert "Taking over" in (tmp_path / "b.log").read_text() + (tmp_path / "c.log").read_text()
    assert (causes["learned"], causes["redesign"] + causes["layout"]) == (1, 1)
    assert_one_schema(books_in(items))


def test_the_taught_spider_keeps_its_own_names_through_a_redesign(start, tmp_path):
    with Shop(books=120, redesign_after=70) as shop:
        examples = (PROJECT / "bookshop" / "examples.jsonl").read_text("utf-8")
        (tmp_path / "examples").write_text(examples.replace(USUAL_URL, shop.url), "utf-8")
        assert start("taught", shop, "-s", "PREFIXWRAP_EXAMPLES=examples").wait(200) == 0
    items = feed(tmp_path / "items.jsonl")
    assert len(books_in(items)) == 120
    for number, item in books_in(items):
        true = book(number)
        offers = [offer for edition in true.editions for offer in edition.offers]
        assert item == {
            "url": shop.url + true.path[1:],
            "name": true.title,
            "writers": true.authors,
            "pounds": float(true.price[1:]),
            "second_hand": [{"shop": offer.seller, "price": offer.price} for offer in offers],
        }
    assert len(items) == 120
