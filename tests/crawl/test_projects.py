"""A Scrapy project with the add-on, under Scrapy's other commands and under Scrapyd."""

import json
import os
import socket
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, suppress
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener
from zipfile import ZipFile

import pytest
from bookshop import book, books, shelf, truth

from scrapy_prefixwrap.store import StoredPage, open_store

SETTINGS = """
ADDONS = {"scrapy_prefixwrap.Addon": 500}
SPIDER_MODULES = ["shop.spiders"]
REMOTE_CONTROL_ENABLED = TELNETCONSOLE_ENABLED = False
"""
SPIDER = '''
import scrapy

class Shop(scrapy.Spider):
    name = "test"
    start_urls = {urls}

    def parse(self, response):
        """
        @url {urls[0]}
        @returns requests 0 0
        """
'''


def project_files(crawl, paths, settings=""):
    urls = [crawl.site.url + path for path in paths]
    return {
        "shop/__init__.py": "",
        "shop/settings.py": SETTINGS + settings,
        "shop/spiders.py": SPIDER.format(urls=urls),
    }


def test_commands_that_look_at_a_page_leave_the_store_alone(crawl):
    crawl(books(range(4)), store="pages.db")
    crawl.site.pages |= books([7]) | {"/shelf/1": shelf(1)}
    (crawl.folder / "shop").mkdir()
    files = project_files(crawl, ["/shelf/1"], "PREFIXWRAP_STORE = 'pages.db'")
    for name, text in (files | {"scrapy.cfg": "[settings]\ndefault = shop.settings"}).items():
        (crawl.folder / name).write_text(text)
    with open_store(crawl.folder / "pages.db", "test") as store:
        store.hold({"left": StoredPage(crawl.site.url + "/book/9", book(9)).pack()})

    def contents():
        with closing(sqlite3.connect(crawl.folder / "pages.db")) as db:
            return list(db.iterdump())

    def scrapy(command, *arguments):
        done = subprocess.run(
            [sys.executable, "-m", "scrapy", command, *arguments],
            cwd=crawl.folder,
            env=os.environ | {"BROWSER": "true"},
            capture_output=True,
            encoding="utf-8",
            timeout=60,
        )
        assert (done.returncode, "Traceback" in done.stderr) == (0, False), done.stderr
        assert contents() == before
        return done.stdout + done.stderr

    before, unknown = contents(), crawl.site.url + "/shelf/1"
    assert "\n200\n" in "\n" + scrapy("shell", unknown, "-c", "response.status")
    assert shelf(1) in scrapy("fetch", "--spider=test", unknown)
    assert "Spider closed (finished)" in scrapy("view", "--spider=test", unknown)
    assert "Ran 1 contract" in scrapy("check")
    assert "No stored wrapper reads" in scrapy("parse", "--spider=test", unknown)
    shown = scrapy("parse", "--spider=test", "--nolog", crawl.site.url + "/book/7")
    assert truth(7)["isbn"] in shown.partition("# Scraped Items")[2]


@pytest.fixture
def scrapyd(tmp_path):
    """A function that calls the API of a real Scrapyd, which runs in `tmp_path / "scrapyd"`."""
    pytest.importorskip("scrapyd")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    (folder := tmp_path / "scrapyd").mkdir()
    options = (
        f"bind_address = 127.0.0.1\nhttp_port = {port}\nitems_dir = items\npoll_interval = 0.1"
    )
    (folder / "scrapyd.conf").write_text(f"[scrapyd]\n{options}")

    def call(action, **form):
        url, data = f"http://127.0.0.1:{port}/{action}.json", urlencode(form).encode()
        with build_opener(ProxyHandler({})).open(url, data or None, timeout=60) as response:
            answer = json.load(response)
        assert answer["status"] == "ok", answer
        return answer

    with subprocess.Popen([sys.executable, "-m", "scrapyd"], cwd=folder) as server:
        try:
            while server.poll() is None:
                with suppress(OSError):
                    call("daemonstatus")
                    break
                time.sleep(0.1)
            yield call
        finally:
            server.terminate()


def test_a_project_that_is_deployed_as_an_egg_learns_from_its_examples(crawl, scrapyd):
    crawl.site.pages |= books(range(6))
    example = {"page": "saved/9.html", "item": {"name": truth(9)["title"]}}
    packed = {
        "EGG-INFO/PKG-INFO": "Metadata-Version: 1.0\nName: shop\nVersion: 1",
        "EGG-INFO/entry_points.txt": "[scrapy]\nsettings = shop.settings",
        "shop/examples.jsonl": json.dumps(example),
        "shop/saved/9.html": book(9),
    }
    setting = (
        "PREFIXWRAP_EXAMPLES = __import__('pathlib').Path(__file__).with_name('examples.jsonl')"
    )
    with ZipFile(crawl.folder / "shop.egg", "w") as egg:
        for name, text in (project_files(crawl, books(range(6)), setting) | packed).items():
            egg.writestr(name, text)
    scrapyd("addversion", project="shop", version="1", egg=(crawl.folder / "shop.egg").read_bytes())
    relative = {"setting": "PREFIXWRAP_EXAMPLES=shop/examples.jsonl"}
    for count, more in enumerate([{}, relative], 1):
        job = scrapyd("schedule", project="shop", spider="test", **more)["jobid"]
        deadline = time.monotonic() + 60
        while scrapyd("daemonstatus")["finished"] < count and time.monotonic() < deadline:
            time.sleep(0.1)
        log = (crawl.folder / f"scrapyd/logs/shop/test/{job}.log").read_text("utf-8")
        assert ("Learned from the examples" in log) == (count == 1), log
        lines = (crawl.folder / f"scrapyd/items/shop/test/{job}.jl").read_text("utf-8").splitlines()
        assert {json.loads(x)["name"] for x in lines} == {truth(k)["title"] for k in range(6)}
