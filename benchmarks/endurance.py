"""A long crawl in which much goes wrong. No page may be lost, and memory must not grow. Linux only.

The crawl is killed early, so that one process runs from the first measurement of memory to the
last. Before the kill the site stalls for a moment, and the feed is not buffered: what Scrapy has
in hand when it is killed is lost with or without the add-on.
"""

from __future__ import annotations

import argparse
import json
import os
import re
import signal
import sqlite3
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event, Thread

from benchmarks.generated import unlike
from example_project.demo_shop.catalog import book
from example_project.demo_shop.designs import Classic, Modern

# When each thing happens, as a share of the crawl.
KILL, MEASURE, BLOCKED, LOCK, KILL_LEARNER = 0.03, 0.1, (0.2, 0.8), 0.4, 0.6
BLOCK_PAGES = 300
HELD_AT_KILL = 12
"""Pages of a new template that come just before the kill. They are too few to learn from."""
LOCK_SECONDS = 20
BURSTS, BURST_SECONDS = (0.15, 0.3, 0.5, 0.7, 0.9), 3
"""At these shares the site answers 429 for a while, every other time with ``Retry-After``."""
MAX_GROWTH = 0.1


class Bursts:
    """Says when the site refuses all requests."""

    def __init__(self, pages: int) -> None:
        self.refused = 0
        self._starts = [share * pages for share in BURSTS]
        self._until = 0.0

    def refuses(self, handler: BaseHTTPRequestHandler, number: int) -> bool:
        """Answer 429 and return True if the request for this page falls in a burst."""
        if self._starts and number >= self._starts[0]:
            del self._starts[0]
            self._until = time.monotonic() + BURST_SECONDS
        if time.monotonic() >= self._until:
            return False
        self.refused += 1
        handler.send_response(429)
        if len(self._starts) % 2:
            handler.send_header("Retry-After", str(BURST_SECONDS))
        handler.send_header("Content-Length", "0")
        handler.end_headers()
        return True


class Site(ThreadingHTTPServer):
    """Books, listings and notes. Books are redesigned as the lock and the learner's kill come."""

    def __init__(self, pages: int) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.pages, self.stall = pages, int(KILL * pages)
        self.resumed, self.bursts = Event(), Bursts(pages)

    def kind(self, number: int) -> str:
        if any(0 <= number - share * self.pages < BLOCK_PAGES for share in BLOCKED):
            return "blocked"
        if 0 < self.stall - number <= HELD_AT_KILL:
            return "notice"
        return {0: "shelf", 1: "note"}.get(number % 10, "book")

    def page(self, number: int) -> str:
        kind, share = self.kind(number), number / self.pages
        if kind == "blocked":
            return f"<html><body><h3>Are you human?</h3><p>Ticket {number}</p></body></html>"
        if kind == "shelf":
            books = [book(number + k) for k in range(3 + number % 7)]
            return Classic().listing(books[0].publisher, books, None)
        if kind != "book":
            return unlike(len(kind), number)
        text = (Classic() if share < LOCK else Modern()).book(book(number))
        if share >= KILL_LEARNER:
            return re.sub(r'class="([^"]*)"', r'class="new-\1"', text)
        return text

    def handle_error(self, *_: object) -> None:
        """A killed crawl drops its connections."""


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    wbufsize = -1

    def do_GET(self) -> None:
        number = int(self.path.rpartition("/")[2])
        if number >= self.server.stall:
            self.server.resumed.wait()
        if self.server.bursts.refuses(self, number):
            return
        body = self.server.page(number).encode()
        self.send_response(200)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: object) -> None:
        pass


class Crawl:
    def __init__(self, folder: Path, site: Site, first: int) -> None:
        self._seen = folder / "seen.txt"
        spider = Path(__file__).with_name("endurance_spider.py")
        arguments = {"port": site.server_port, "first": first, "pages": site.pages}
        self.process = subprocess.Popen(
            [sys.executable, "-m", "scrapy", "runspider", "--logfile=log.txt", spider]
            + [f"-a{name}={value}" for name, value in arguments.items()],
            cwd=folder,
        )

    def wait_for(self, condition: Callable[[], object]) -> None:
        while not condition():
            if self.process.poll() is not None:
                raise SystemExit("the crawl ended early")
            time.sleep(0.02)

    def reach(self, pages: float) -> None:
        """Wait until so many pages have reached the spider. Each adds ten bytes to the file."""
        self.wait_for(lambda: self._seen.exists() and self._seen.stat().st_size >= 10 * pages)

    def learner(self) -> int | None:
        files = Path(f"/proc/{self.process.pid}/task").glob("*/children")
        return next((int(pid) for file in files for pid in file.read_text().split()), None)

    def megabytes(self) -> dict[str, float]:
        processes = {"crawl": self.process.pid, "learner": self.learner()}
        return {name: _resident(pid) for name, pid in processes.items() if pid}


def _resident(pid: int) -> float:
    kilobytes = re.search(r"VmRSS:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]
    return round(int(kilobytes) / 1024, 1)


def _is_learning(folder: Path) -> bool:
    with closing(sqlite3.connect(folder / "store.db")) as db:
        return db.execute("SELECT lessee FROM state").fetchone()[0] is not None


def run(folder: Path, site: Site) -> list[dict[str, float]]:
    """Crawl the site through every mishap, and return the two measurements of memory."""
    crawl = Crawl(folder, site, 0)
    try:
        crawl.reach(site.stall)
        time.sleep(3)
        crawl.process.kill()
        crawl.process.wait()
        site.resumed.set()
        crawl = Crawl(folder, site, site.stall)
        crawl.reach(MEASURE * site.pages)
        early = crawl.megabytes()
        crawl.reach(LOCK * site.pages - 200)
        with closing(sqlite3.connect(folder / "store.db", timeout=60)) as db:
            db.execute("BEGIN IMMEDIATE")
            time.sleep(LOCK_SECONDS)
        crawl.reach(KILL_LEARNER * site.pages)
        crawl.wait_for(lambda: _is_learning(folder) and crawl.learner())
        time.sleep(0.1)
        os.kill(crawl.learner(), signal.SIGKILL)
        crawl.reach(site.pages - 200)
        late = crawl.megabytes()
        crawl.process.wait()
    finally:
        crawl.process.kill()
    return [early, late]


def account(folder: Path, site: Site) -> dict[str, object]:
    seen = set(map(int, (folder / "seen.txt").read_text().split()))
    given, unread, wrong, templates = Counter(), 0, 0, Counter()
    with (folder / "items.jsonl").open(encoding="utf-8") as lines:
        for item in map(json.loads, lines):
            given[number := int(item["url"].rpartition("/")[2])] += 1
            unread += "_error" in item
            templates[f"{site.kind(number)} as {item['_template']}"] += 1
            if site.kind(number) == "book" and "_error" not in item:
                true = book(number)
                wrong += (item.get("title"), item.get("price")) != (true.title, true.price)
    return {
        "pages": len(seen),
        "refused": site.bursts.refused,
        "lost": site.pages - len(given),
        "twice": sum(count > 1 for count in given.values()),
        "unread": unread,
        "books_without_their_title_or_price": wrong,
        "templates": templates,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", type=int, nargs="?", default=200_000)
    with TemporaryDirectory() as name, Site(parser.parse_args().pages) as site:
        Thread(target=site.serve_forever, daemon=True).start()
        early, late = run(Path(name), site)
        figures = account(Path(name), site)
        log = Path(name, "log.txt").read_text("utf-8").splitlines()
    print(*(line for line in log if "[scrapy_prefixwrap" in line), sep="\n")
    growth = round(late["crawl"] / early["crawl"] - 1, 3)
    print(json.dumps(figures | {"early_mb": early, "late_mb": late, "growth": growth}))
    if figures["lost"] or growth > MAX_GROWTH:
        raise SystemExit("pages were lost, or memory grew")


if __name__ == "__main__":
    main()
