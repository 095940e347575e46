import ast
import subprocess
import sys
from pathlib import Path

import pytest
from bookshop import assert_read, book, books, framed, names_in, shelf, truth, word

import scrapy_prefixwrap


def test_each_page_gives_one_item_and_a_second_crawl_needs_no_learning(crawl):
    shelves = {f"/book/shelf-{k}": shelf(k) for k in range(6)}
    shelves["/book/shelf-long"] = shelf(7, records=200)
    others = {"/": framed("Home", "<blockquote>Welcome</blockquote>"), "/data.json": "{}"}
    pages = books(range(25)) | shelves | books(range(25, 50)) | others
    items = crawl(pages, paths=[*pages, "/missing"])
    assert items.keys() == pages.keys() - {"/data.json"}
    names = assert_read(items, range(50))
    assert {items[path]["_template"] for path in shelves} == {"book-2"}
    assert items["/"] == {
        "url": f"{crawl.site.url}/",
        "_template": None,
        "_error": "no other page was like it, and learning takes two",
    }
    counts = {"pages": 58, "pages/read": 57, "pages/unread": 1, "template/book": 50}
    assert crawl.stats.items() >= (counts | {"wrappers/learned": 2, "templates": 2}).items()
    assert "Learned template 'book' (version 1) from" in crawl.log
    assert ["wrapper_learned", "book", None] in crawl.lines("signals")

    again = crawl(books([77]))
    assert again.keys() == {"/book/77"}
    assert_read(again, [77], names)
    assert "pages/held" not in crawl.stats


def test_later_pages_widen_the_wrapper_under_the_same_names(crawl):
    def make(k):
        return book(k, f'<p class="prize"><b>Prize:</b> <i>{word(k)} Medal</i></p>' * (k % 2))

    names = assert_read(crawl(books(range(6))), range(6))
    items = crawl(books(range(6, 12), make))
    assert_read(items, range(6, 12), names)
    assert all(f"{word(k)} Medal" in items[f"/book/{k}"].values() for k in (7, 9, 11))
    assert crawl.lines("signals") == [["wrapper_refreshed", "book", "widened"]]


def test_the_spiders_own_output_and_errors_pass_untouched(crawl):
    spider = """
    class Spider(Base):
        async def start(self):
            callbacks = [self.coroutine, self.raising, self.raising_late, self.generator]
            for k, url in enumerate(self.start_urls):
                yield scrapy.Request(url, callbacks[k % 4])

        async def coroutine(self, response):
            return [{"own": 1}]

        def raising(self, response):
            raise KeyError("early")

        def raising_late(self, response):
            yield {"own": 2}
            raise KeyError("late")

        async def generator(self, response):
            yield response.follow("/book/99")
    """
    items = crawl(books([*range(4), 99]), spider, paths=books(range(4)), errors=True)
    assert_read(items, [*range(4), 99])
    assert [item for item in crawl.lines("items") if "own" in item] == [{"own": 1}, {"own": 2}]
    assert crawl.log.count("Spider error processing") == 2


@pytest.mark.parametrize("kind", ["CrawlSpider", "SitemapSpider"])
def test_scrapys_generic_spiders(crawl, kind):
    links = "".join(f"<url><loc>{crawl.site.url}/book/{k}</loc></url>" for k in range(2))
    pages = books(range(2)) | {"/": shelf(0), "/map.xml": f"<urlset>{links}</urlset>"}
    spider = f"""
    from scrapy import spiders
    from scrapy.linkextractors import LinkExtractor

    class Spider(spiders.{kind}, Base):
        rules = [spiders.Rule(LinkExtractor("/book/"))]
        sitemap_urls = ["{crawl.site.url}/map.xml"]
    """
    assert_read(crawl(pages, spider, paths=["/"]), range(2))


def test_settings_and_meta_choose_pages_name_templates_and_add_fields(crawl):
    spider = """
    from decimal import Decimal

    class Spider(Base):
        async def start(self):
            metas = {"1": {"prefixwrap": False}, "2": {"prefixwrap": True}}
            for url in self.start_urls:
                yield scrapy.Request(url, meta=metas.get(url[-1]))

        def parse(self, response):
            response.meta["prefixwrap_fields"] = {"rank": Decimal(response.url[-1])}
            if "shelf" in response.url:
                response.meta["prefixwrap_template"] = "listing"

    class Double:
        def process_item(self, item):
            return item | {"rank": int(item["rank"] * 2)}
    """
    pages = books(range(6)) | {f"/shelf/{k}": shelf(k) for k in (5, 6)} | {"/other/0": book(9)}
    items = crawl(
        pages,
        spider,
        include=["/book/", "/shelf/"],
        exclude=r"/[23]{1,2}$",
        templates={"product": "/book/"},
        ITEM_PIPELINES={"spider.Double": 1},
    )
    assert {path: (item["_template"], item["rank"]) for path, item in items.items()} == {
        **{f"/book/{k}": ("product", 2 * k) for k in (0, 2, 4, 5)},
        **{f"/shelf/{k}": ("listing", 2 * k) for k in (5, 6)},
    }


def test_one_item_for_each_record_with_the_components_listed_by_hand(crawl):
    crawl.start(
        {f"/shelf/{k}": shelf(k) for k in range(4)},
        records=True,
        ADDONS={},
        SPIDER_MIDDLEWARES={"scrapy_prefixwrap.PrefixwrapMiddleware": 543},
        ITEM_PIPELINES={"scrapy_prefixwrap.PrefixwrapPipeline": 1},
    )
    crawl.process.wait(90)
    titles = [truth(k * 10 + n)["title"] for k in range(4) for n in range(2 + k)]
    items = crawl.lines("items")
    assert sorted(v for item in items for v in item.values() if v in titles) == sorted(titles)
    assert len(items) == len(titles)


def test_a_callback_that_drops_elements_does_not_change_what_is_read(crawl):
    spider = """
    class Spider(Base):
        def parse(self, response):
            response.css(".price").drop()
    """
    names = assert_read(crawl(books(range(4))), range(4))
    assert_read(crawl(books(range(4, 6)), spider), range(4, 6), names)


def test_a_crawl_of_one_listing_gives_its_records_each_time(crawl):
    for k in 1, 2:
        crawl.start({"/new": shelf(k, records=30)}, records=True)
        crawl.process.wait(90)
        items = crawl.lines("items")
        assert [item["price"] for item in items] == [truth(k * 10 + n)["price"] for n in range(30)]
        assert {item["_template"] for item in items} == {"new"}


def test_a_held_page_keeps_its_charset(crawl):
    def make(k):
        return book(k).replace("utf-8", "iso-8859-1").encode("latin-1")

    assert names_in(crawl(books(range(3), make))["/book/1"], 1).keys() == truth(1).keys()


def test_neither_the_package_nor_the_subprocess_imports_scrapy():
    modules = "scrapy_prefixwrap.crawl.worker, scrapy_prefixwrap.templates.jobs"
    code = f"import sys, {modules}; print({{'scrapy', 'twisted'}} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_no_module_imports_what_only_posix_has():
    posix = {"fcntl", "grp", "posix", "pty", "pwd", "resource", "syslog", "termios", "tty"}
    found = set()
    for file in Path(scrapy_prefixwrap.__file__).parent.rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_text("utf-8"))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                names = {getattr(node, "module", None), *(each.name for each in node.names)}
                found |= {(file.name, name) for name in names & posix}
    assert found == {("worker.py", "resource")}  # It is imported only on Linux.
