"""Crawl the demo shop, which is redesigned half way, and show what came of it."""

import json
import re
import subprocess
import sys
from pathlib import Path
from pprint import pp
from tempfile import TemporaryDirectory

from demo_shop import Shop

from scrapy_prefixwrap import Wrapper
from scrapy_prefixwrap.report.text import describe
from scrapy_prefixwrap.store import open_store

BOOKS = 240


def heading(text: str) -> None:
    print(f"\n=== {text}\n", flush=True)


def crawl(shop: Shop, store: Path, feed: Path) -> None:
    """Run `scrapy crawl shop`, and pass on what the add-on logs, and any trouble."""
    command = [sys.executable, "-m", "scrapy", "crawl", "shop", "-O", str(feed)]
    command += ["-s", f"SHOP_URL={shop.url}", "-s", f"PREFIXWRAP_STORE={store}"]
    with subprocess.Popen(
        command, cwd=Path(__file__).parent, stderr=subprocess.PIPE, text=True
    ) as process:
        for line in process.stderr or ():
            if re.search(r"\[scrapy_prefixwrap\]| ERROR: |^[\w.]+Error: ", line):
                print(line, end="", flush=True)
    if process.returncode:
        sys.exit("The crawl failed.")


def main() -> None:
    with TemporaryDirectory() as folder, Shop(BOOKS, redesign_after=BOOKS // 2) as shop:
        path, feed = Path(folder, "wrappers.db"), Path(folder, "items.jsonl")
        heading(f"Crawling {shop.url} with a spider that only follows links")
        crawl(shop, path, feed)
        with open_store(path) as store:
            for template in store.templates():
                heading(f"The first wrapper of {template!r}")
                print(describe(Wrapper.loads(store.version(template, 1).wrapper)))
        items = {item["url"]: item for item in map(json.loads, feed.read_bytes().splitlines())}
    books = [items[f"{shop.url}book/{number}"] for number in shop.served]
    for when, some in ("before", books[: BOOKS // 2]), ("after", books[BOOKS // 2 :]):
        heading(f"A book from {when} the redesign")
        pp(sorted(some, key=lambda item: len(str(item)))[len(some) // 3], width=100)
    heading(f"{len(items)} pages gave an item")
    for item in items.values():
        if "_error" in item:
            print(f"{item['url']} was not read: {item['_error']}")


if __name__ == "__main__":
    main()
