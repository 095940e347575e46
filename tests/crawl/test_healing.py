"""Spiders with selectors of their own, under PREFIXWRAP_MODE = "heal"."""

import re

import pytest
from bookshop import blocked, book, books, framed, redesigned, shelf, truth
from parsel import Selector

from scrapy_prefixwrap.cli import main

HEAL = {"mode": "heal", "sample_min": 8}
OLD, NEW = range(12), range(20, 32)
BOOKS = """
    class Spider(Base):
        def parse(self, response):
            yield {
                "url": response.url,
                "title": response.css("h1.title::text").get(),
                "author": response.css(".author span::text").get(),
                "price": response.css(".price span::text").get(),
            }
"""


def values(item, *names):
    return {name: item.get(name) for name in names or ("title", "author", "price")}


def assert_true(items, numbers, *names):
    for k in numbers:
        assert values(items[f"/book/{k}"], *names) == values(truth(k), *names)


def test_empty_fields_are_filled_and_each_is_logged_once_with_its_xpath(crawl):
    items = crawl(books(OLD) | books(NEW, redesigned), BOOKS, **HEAL)

    assert len(items) == 24
    assert_true(items, [*OLD, *NEW])
    assert all(list(item) == ["url", "title", "author", "price"] for item in items.values())
    assert crawl.stats["heal/healed/parse.127.0.0.1/price"] == len(NEW)
    [xpath] = re.findall(r"the selector of 'price' is broken.* it is at (.*)", crawl.log)
    assert Selector(text=redesigned(99)).xpath(f"string({xpath})").get() == truth(99)["price"]


def test_a_redesign_between_two_crawls(crawl):
    crawl(books(range(5)), BOOKS, **HEAL)
    assert "heal/values" not in crawl.stats
    assert_true(crawl(books(NEW, redesigned), BOOKS, **HEAL), NEW)
    assert_true(crawl(books([40], redesigned), BOOKS, **HEAL), [40])
    assert "pages/held" not in crawl.stats


def test_one_renamed_class(crawl):
    renamed = books(NEW, lambda k: book(k).replace('class="price"', 'class="cost"'))
    assert_true(crawl(books(OLD) | renamed, BOOKS, **HEAL), NEW)
    assert "heal/healed/parse.127.0.0.1/title" not in crawl.stats


@pytest.mark.parametrize("ending", ["yield item", "return item"])
def test_items_of_a_callback_that_raises_are_rebuilt_in_their_class(crawl, ending):
    spider = f"""
        from dataclasses import dataclass
        from decimal import Decimal
        from hashlib import md5

        @dataclass(frozen=True)
        class Book:
            url: str
            title: str
            price: Decimal
            digest: str

        class Spider(Base):
            def parse(self, response):
                title = response.css("h1.title::text").get().upper()
                price = Decimal(response.css(".price span::text").get()[1:])
                item = Book(response.url, title, price, md5(title.encode()).hexdigest())
                {ending}

        class Check:
            def process_item(self, item):
                assert type(item) is Book and type(item.price) is Decimal
                return item
    """
    pages = books(OLD) | books(NEW, redesigned)
    items = crawl(pages, spider, errors=True, ITEM_PIPELINES={"spider.Check": 1}, **HEAL)

    for k in NEW:
        item = items[f"/book/{k}"]
        assert item["title"] == truth(k)["title"].upper()
        assert float(item["price"]) == float(truth(k)["price"][1:])
        assert item["digest"] is None
    assert crawl.log.count("ERROR: Spider error processing") == len(NEW)
    assert "digest: cannot be healed" in crawl.log


def test_a_listing_that_yields_nothing_is_rebuilt(crawl):
    spider = """
        class Spider(Base):
            def parse(self, response):
                for hit in response.css("li.hit"):
                    yield {
                        "url": response.urljoin(hit.css("a::attr(href)").get()),
                        "title": hit.css("a::text").get(),
                        "price": hit.css("em::text").get(),
                        "shelf": response.css("h2::text").get(),
                    }
    """

    def cards(k):
        page = shelf(k).replace('<li class="hit">', '<div class="card"><p>')
        return page.replace("</em></li>", "</em></p></div>").replace('class="hits"', 'id="grid"')

    pages = {f"/shelf/{k}": shelf(k) for k in OLD} | {f"/shelf/{k}": cards(k) for k in NEW}
    items = crawl(pages, spider, **HEAL)

    numbers = [k * 10 + n for k in (*OLD, *NEW) for n in range(2 + k % 5)]
    assert len(items) == len(numbers)
    assert_true(items, numbers, "title", "price")
    assert items["/book/201"]["shelf"] == Selector(text=cards(20)).css("h2::text").get()


def test_what_is_rightly_empty_or_left_out_stays_so(crawl):
    spider = """
        class Spider(Base):
            def parse(self, response):
                if response.css(".gone"):
                    return
                price = response.css(".price span::text").get()
                yield {
                    "url": response.url,
                    "title": response.css("h1.title::text").get(),
                    "author": response.css(".author span::text").get(),
                    "price": None if response.css(".ask") else price,
                }
    """
    pages = books(OLD) | books(range(12, 18), lambda k: book(k, '<p class="gone">Sold out</p>'))
    pages |= books(range(50, 56), lambda k: book(k, '<p class="ask">Ask us</p>'))
    pages |= books(range(60, 66), lambda k: book(k, author=None))
    pages |= books(range(70, 80), blocked)
    items = crawl(pages, spider, **HEAL)

    assert not items.keys() & {f"/book/{k}" for k in range(12, 18)}
    assert {items[f"/book/{k}"]["price"] for k in range(50, 56)} == {None}
    assert {items[f"/book/{k}"]["author"] for k in range(60, 66)} == {None}
    assert all(set(values(items[f"/book/{k}"]).values()) == {None} for k in range(70, 80))
    assert not crawl.stats.get("heal/values")


def test_a_field_that_the_new_layout_lacks_is_reported(crawl):
    items = crawl(books(OLD) | books(NEW, lambda k: redesigned(k, author=None)), BOOKS, **HEAL)

    assert_true(items, NEW, "title", "price")
    assert {items[f"/book/{k}"]["author"] for k in NEW} == {None}
    assert crawl.stats["heal/unhealed/parse.127.0.0.1/author"] == len(NEW)


def test_pages_of_links_give_no_items(crawl):
    spider = BOOKS.replace("yield {", 'if response.css("h1.title"): yield {')
    pages = {"/about/0": framed("About", "<h1>About</h1>")} | books(OLD)
    pages |= {f"/shelf/{k}": shelf(k) for k in range(10)} | books(range(12, 16))
    assert len(crawl(pages, spider, **HEAL)) == 16


def test_items_that_wait_outlast_a_killed_crawl(crawl):
    pages = books(OLD) | books(range(20, 24), redesigned)
    crawl.start(pages, BOOKS, [*pages, "/stall"], **HEAL)
    crawl.wait_for(lambda: "/stall" in crawl.site.asked and "can heal" in crawl.log)
    crawl.process.kill()
    crawl.process.wait()

    assert_true(crawl({}, BOOKS, **HEAL), range(20, 24))


def test_a_frozen_crawl_holds_nothing_and_changes_nothing(crawl):
    items = crawl(books(OLD) | books(NEW, redesigned), BOOKS, freeze=True, **HEAL)
    assert_true(items, OLD)
    assert items["/book/20"]["title"] is None
    assert "pages/held" not in crawl.stats


def test_neither_asked_fields_nor_a_renaming_stop_the_healing(crawl):
    settings = {**HEAL, "store": str(crawl.folder / "wrappers.db")}
    crawl(books(OLD), BOOKS, **settings)
    rename = ["parse.127.0.0.1", "--rename", "price=cost", "--store", settings["store"]]
    assert main(["store", "edit", *rename]) == 0
    assert_true(crawl(books(NEW, redesigned), BOOKS, fields="title", **settings), NEW)
