"""Kill ``prefixwrap crawl`` and run it again. Each row must come once, in flat memory.

Linux only.
"""

from __future__ import annotations

import argparse
import json
import os
import re
import subprocess
import sys
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from example_project.demo_shop import Shop
from example_project.demo_shop.catalog import book

KILL = 0.4
"""The share of the books that have been served when the first run is killed."""
MAX_GROWTH = 1.2
"""The most that the largest crawl's memory may be, as a multiple of the smallest's."""


def run(site: Shop, folder: Path, kill_after: float) -> tuple[int, float]:
    """Run the command until it ends or so many books are served. Return its status and peak MB."""
    command = [sys.executable, "-m", "scrapy_prefixwrap", "crawl", site.url, "-O", "items.jsonl"]
    command += ["--fields", "title,price", "-s", "AUTOTHROTTLE_ENABLED=0"]
    kilobytes = 0
    with subprocess.Popen(command, cwd=folder) as process:
        while process.poll() is None:
            with suppress(TypeError):  # A process that has just ended has no such line.
                status = Path(f"/proc/{process.pid}/status").read_text()
                kilobytes = int(re.search(r"VmHWM:\s*(\d+)", status)[1])
            if len(site.served) >= kill_after:
                process.kill()
            time.sleep(0.1)
    return process.returncode, round(kilobytes / 1024, 1)


def measure(books: int) -> dict[str, float]:
    with TemporaryDirectory() as name, Shop(books) as site:
        folder, before = Path(name), os.times()
        _, killed = run(site, folder, KILL * books)
        status, resumed = run(site, folder, float("inf"))
        rows = Counter(
            (item["url"].removeprefix(site.url.rstrip("/")), item["title"], item["price"])
            for item in map(json.loads, (folder / "items.jsonl").read_text("utf-8").splitlines())
        )
        disk = sum(each.stat().st_size for each in (folder / ".scrapy").rglob("*"))
    wanted = Counter((b.path, b.title, b.price) for b in map(book, range(1, books + 1)))
    return {
        "books": books,
        "status": status,
        "lost": (wanted - rows).total(),
        "wrong_or_twice": (rows - wanted).total(),
        "fetched_again": len(site.served) - books,
        "memory_mb": max(killed, resumed),
        "disk_mb": round(disk / 2**20, 1),
        "cpu_seconds": round(sum(os.times()[2:4]) - sum(before[2:4])),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("books", type=int, nargs="*", default=[5_000, 50_000])
    results = []
    for books in sorted(parser.parse_args().books):
        results.append(measure(books))
        print(json.dumps(results[-1]), flush=True)
    if any(each["status"] or each["lost"] or each["wrong_or_twice"] for each in results):
        raise SystemExit("the rows are not the books, each once")
    if results[-1]["memory_mb"] > MAX_GROWTH * results[0]["memory_mb"]:
        raise SystemExit("memory grew with the crawl")


if __name__ == "__main__":
    main()
