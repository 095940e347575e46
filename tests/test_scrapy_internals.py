"""Each part of Scrapy that the package relies on though Scrapy does not promise it.

A failure here means that a release of Scrapy has changed that part, and names the code to adapt.
"""

import inspect
from importlib import import_module
from io import BytesIO
from types import SimpleNamespace

import pytest
from scrapy import Request, Spider
from scrapy.commands import parse
from scrapy.core import engine, scraper
from scrapy.downloadermiddlewares import cookies
from scrapy.exporters import XmlItemExporter
from scrapy.extensions.feedexport import FeedExporter, FeedSlot
from scrapy.http import HtmlResponse, Response

from scrapy_prefixwrap.crawl import scrapy_internals


def test_the_engine_has_a_slot_whose_close_waits_for_the_requests_in_progress(monkeypatch):
    """For `after_last_response`, `is_closing` and `recheck_idle`."""
    assert "await self._slot.close()" in inspect.getsource(
        engine.ExecutionEngine.close_spider_async
    )
    monkeypatch.setattr(engine, "create_looping_call", lambda _: None)  # It needs a reactor.
    slot = engine._Slot(True, nextcall := SimpleNamespace(schedule=None), None)
    slot.add_request(request := Request("data:,"))
    assert (slot.inprogress, slot.closing, slot.nextcall) == ({request}, None, nextcall)
    slot.remove_request(request)
    assert not slot.inprogress
    assert "self._slot.nextcall.schedule()" in inspect.getsource(engine.ExecutionEngine.crawl)


def test_the_scraper_takes_an_item_from_outside_a_callback():
    """For `send_item`."""
    assert inspect.iscoroutinefunction(scraper.Scraper.start_itemproc_async)
    inspect.signature(scraper.Scraper.start_itemproc_async).bind("self", {}, response=None)


def test_the_cookie_middleware_asks_the_suffix_list_that_is_put_in(monkeypatch):
    """For `use_bundled_suffix_list`."""
    monkeypatch.setattr(cookies, "_split_domain", cookies._split_domain)
    scrapy_internals.use_bundled_suffix_list()
    bundled, asked = cookies._split_domain, []
    assert not bundled.suffix_list_urls
    monkeypatch.setattr(cookies, "_split_domain", lambda name: asked.append(name) or bundled(name))
    response = Response("http://shop.example/", headers={"Set-Cookie": "a=1"})
    cookies.CookiesMiddleware().process_response(Request(response.url), response)
    assert asked == ["shop.example"]


@pytest.mark.parametrize("name", ["fetch", "check", "parse"])
def test_a_command_that_inspects_pages_replaces_the_start_of_the_spider(name):
    """For `inspecting_command`."""
    assert "spidercls.start = start" in inspect.getsource(import_module(f"scrapy.commands.{name}"))


def test_scrapy_parse_can_be_found_from_that_start_and_takes_items():
    """For `show_in_parse`."""
    command, spider = parse.Command(), type("Shop", (Spider,), {"name": "shop"})
    command.items, command.requests = {}, {}
    command.crawler_process = SimpleNamespace(spider_loader=SimpleNamespace(load=lambda _: spider))
    options = SimpleNamespace(spider="shop", output=["a.json"], pipelines=False, depth=1)
    command.set_spidercls("http://shop.example/", options)
    crawler = SimpleNamespace(spidercls=spider, spider=spider())
    assert scrapy_internals.inspecting_command(crawler) == "parse"
    response = Response("http://shop.example/", request=Request("http://shop.example/"))
    assert scrapy_internals.show_in_parse(crawler, response, [{"a": 1}]) == [{"a": 1}]
    assert command.items == {1: [{"a": 1}]}


def test_the_feed_extension_shows_its_feeds_and_their_open_files():
    """For `feeds.split.SplitFeeds` and `crawl.receipts.Receipts`."""
    source = inspect.getsource(FeedExporter)
    for part in "self.feeds.items()", "self.filters[", "self.slots", "slot.itemcount += 1":
        assert part in source
    assert "self.itemcount" in inspect.getsource(FeedSlot)


def test_a_response_keeps_the_encoding_that_it_was_made_with_apart_from_its_guess():
    """For `page.document.response_text`."""
    guessing = HtmlResponse("http://shop.example/", body=b"caf\xe9")
    assert (bool(guessing.encoding), guessing._encoding) == (True, None)
    assert HtmlResponse("http://shop.example/", encoding="koi8-r")._encoding == "koi8-r"


def test_the_xml_exporter_writes_each_nested_field_by_one_method():
    """For `feeds.exporters.XmlExporter`."""
    exporter, names = XmlItemExporter(BytesIO()), []
    write = exporter._export_xml_field

    def noting(name, serialized_value, depth):
        names.append(name)
        write(name, serialized_value, depth)

    exporter._export_xml_field = noting
    exporter.export_item({"outer": {"inner": "text"}})
    assert names == ["outer", "inner"]
