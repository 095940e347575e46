"""Real crawls, each in a process of its own, of a site on loopback."""

import json
import os
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from textwrap import dedent

import pytest

import scrapy_prefixwrap

SPIDER = """
import json
import scrapy
from scrapy_prefixwrap import signals

def note(file, value):
    with open(file, "a") as lines:
        print(json.dumps(value), file=lines)

class Base(scrapy.Spider):
    name = "test"

    @classmethod
    def from_crawler(cls, crawler):
        spider = super().from_crawler(crawler)
        spider.start_urls = json.load(open("urls.json"))
        for name in "wrapper_learned", "wrapper_drifted", "wrapper_refreshed", "field_lost":
            def heard(name=name, template=None, cause=None, field=None, fields=None):
                note("signals.jsonl", [name, template, cause or field or fields])
            crawler.signals.connect(heard, getattr(signals, name), weak=False)
        return spider

    def parse(self, response):
        note("seen.jsonl", response.url)

    def closed(self, reason):
        stats = self.crawler.stats.get_stats()
        note("stats.jsonl", {k[11:]: v for k, v in stats.items() if k.startswith("prefixwrap/")})
"""
SETTINGS = {
    "ADDONS": {"scrapy_prefixwrap.Addon": 500},
    "CONCURRENT_REQUESTS": 1,
    "CONCURRENT_REQUESTS_PER_DOMAIN": 1,
    "SCHEDULER_MEMORY_QUEUE": "scrapy.squeues.FifoMemoryQueue",
    "LOG_FILE": "log.txt",
    "LOG_LEVEL": "INFO",
    "REMOTE_CONTROL_ENABLED": False,
    "TELNETCONSOLE_ENABLED": False,
    "FEEDS": {"items.jsonl": {"format": "jsonlines"}},
}


class Site:
    """Serves `pages`, a dict from paths to bodies. `/stall` answers once `go` is set."""

    def __init__(self):
        self.pages, self.asked, self.go = {}, [], threading.Event()
        site = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                site.asked.append(self.path)
                if self.path == "/stall":
                    site.go.wait(60)
                body = site.pages.get(self.path, "<html><body>Not found</body></html>")
                kind = {"json": "application/json", "xml": "text/xml", "txt": "text/plain"}
                self.send_response(200 if self.path in site.pages else 404)
                self.send_header("Content-Type", kind.get(self.path.split(".")[-1], "text/html"))
                self.end_headers()
                self.wfile.write(body.encode() if isinstance(body, str) else body)

            def log_message(self, *_):
                pass

        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.server.handle_error = lambda *_: None  # a killed crawl drops its connections
        self.url = f"http://127.0.0.1:{self.server.server_port}"
        threading.Thread(target=self.server.serve_forever, args=(0.01,), daemon=True).start()


class Crawl:
    def __init__(self, folder, site):
        self.folder, self.site, self.process = folder, site, None
        self.launcher = []

    def start(self, pages, spider="class Spider(Base): pass", paths=None, **settings):
        """Serve *pages*, and crawl them or else *paths*. Lower-case settings are ours."""
        self.site.pages.update(pages)
        for old in [*self.folder.glob("*.jsonl"), *self.folder.glob("log.txt")]:
            old.unlink()
        urls = [self.site.url + path for path in (pages if paths is None else paths)]
        (self.folder / "urls.json").write_text(json.dumps(urls))
        (self.folder / "base.py").write_text(SPIDER)
        (self.folder / "spider.py").write_text(f"from base import *\n{dedent(spider)}")
        named = {k if k.isupper() else f"PREFIXWRAP_{k.upper()}": v for k, v in settings.items()}
        lines = (f"{name} = {value!r}\n" for name, value in (SETTINGS | named).items())
        (self.folder / "settings.py").write_text("".join(lines))
        source = Path(scrapy_prefixwrap.__file__).parents[1]
        path = [str(self.folder), str(source), *filter(None, [os.environ.get("PYTHONPATH")])]
        self.process = subprocess.Popen(
            [*self.launcher, sys.executable, "-m", "scrapy", "runspider", "spider.py"],
            cwd=self.folder,
            env=os.environ
            | {"SCRAPY_SETTINGS_MODULE": "settings", "PYTHONPATH": os.pathsep.join(path)},
        )

    def finish(self, errors=False):
        """The items by their paths, after checking that no page gave two."""
        self.process.wait(90)
        assert errors or " ERROR: " not in self.log
        assert "DeprecationWarning" not in self.log
        items = [item for item in self.lines("items") if "url" in item]
        by_path = {item["url"].removeprefix(self.site.url): item for item in items}
        assert len(by_path) == len(items)
        return by_path

    def __call__(self, *args, errors=False, **kwargs):
        self.start(*args, **kwargs)
        return self.finish(errors)

    def through_a_change(self, before, after, **settings):
        """The site changes only once it has been learned, however slow this machine is."""
        self.start(before | after, paths=[*before, "/stall", *after], **settings)
        self.wait_for(lambda: self.lines("signals"))
        self.site.go.set()
        return self.finish()

    def wait_for(self, condition):
        deadline = time.monotonic() + 60
        while not condition():
            assert self.process.poll() is None, self.log
            assert time.monotonic() < deadline, self.log
            time.sleep(0.02)

    def lines(self, name):
        file = self.folder / f"{name}.jsonl"
        text = file.read_text() if file.exists() else ""
        return [json.loads(line) for line in text.split("\n")[:-1]]

    @property
    def seen(self):
        return {url.removeprefix(self.site.url) for url in self.lines("seen")}

    @property
    def stats(self):
        return self.lines("stats")[0]

    @property
    def log(self):
        file = self.folder / "log.txt"
        return file.read_text() if file.exists() else ""


@pytest.fixture
def crawl(tmp_path):
    crawl = Crawl(tmp_path, Site())
    yield crawl
    if crawl.process:
        crawl.process.kill()
        crawl.process.wait()
    crawl.site.go.set()
    crawl.site.server.shutdown()
    crawl.site.server.server_close()
