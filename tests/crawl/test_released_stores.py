"""Stores that the first release wrote: a pinned template with two layouts, and two held pages.

The Redis file has one command on each line, with bytes as Latin-1.
"""

import json
import shutil
from pathlib import Path

import pytest
from bookshop import assert_read, books, redesigned, truth

from scrapy_prefixwrap.store import open_store

RELEASED = Path(__file__).parents[1] / "released"


@pytest.fixture(params=["sqlite", "redis"])
def location(request, tmp_path):
    if request.param == "sqlite":
        return str(shutil.copy(RELEASED / "store-format-1.sqlite", tmp_path))
    server = request.getfixturevalue("redis_server")
    for line in (RELEASED / "store-format-1.redis.jsonl").read_text().splitlines():
        server.client.execute_command(*(word.encode("latin-1") for word in json.loads(line)))
    return server.url


def test_a_released_store_opens_whole_and_gives_the_same_items(crawl, location):
    with open_store(location) as store:
        assert [
            (each.number, each.cause) for name in store.templates() for each in store.in_use(name)
        ] == [
            (2, "redesign"),
            (1, "learned"),
        ]
        assert store.pins() == {"book": 2}
        assert [page.text for page in store.samples("book", 1)] == list(books(range(6)).values())
    items = crawl(books([30]) | books([31], redesigned), store=location)
    items = {path.removeprefix("http://shop.test"): item for path, item in items.items()}
    assert_read(items, [20, 21, 30, 31], {name: name for name in truth(0)})
    assert items["/book/30"].keys() == {"url", "_template", *truth(0)}
    assert items["/book/20"]["shop"] == "north"
