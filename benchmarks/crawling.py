"""A real crawl of pages on loopback, in a process of its own, and what it cost. Linux only."""

from __future__ import annotations

import json
import os
import resource
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from time import monotonic

from example_project.demo_shop import Shop

ADDON = {"ADDONS": '{"scrapy_prefixwrap.Addon": 500}'}
DEADLINE = 1800
"""Seconds for one crawl."""
_SETTINGS = {
    "CONCURRENT_REQUESTS_PER_DOMAIN": "8",
    "FEEDS": '{"items.jsonl": {"format": "jsonlines"}}',
    "LOG_LEVEL": "WARNING",
    "REMOTE_CONTROL_ENABLED": "0",
    "TELNETCONSOLE_ENABLED": "0",
}


@dataclass(frozen=True)
class Cost:
    items: int
    unread: int
    stall: float
    """The longest that the event loop was kept, in seconds."""
    megabytes: float
    """The peak resident memory of the crawl's own process."""
    cpu: float
    """Seconds, with those of the learning subprocesses."""
    seconds: float


class _Site(Shop):
    def __init__(self, make: Callable[[int], str]) -> None:
        super().__init__()
        self._make = make

    def page(self, path: str) -> str:
        return self._make(int(path.rpartition("/")[2]))


def crawl(
    make: Callable[[int], str],
    pages: int,
    settings: dict[str, str],
    selectors: dict[str, str] | None = None,
    *,
    stalls: bool = False,
    megabytes: int | None = None,
) -> Cost:
    """Crawl ``make(0)`` and so on. With *megabytes*, a process that needs more fails."""
    command = [sys.executable, "-m", "scrapy", "runspider", Path(__file__).with_name("spider.py")]
    command += [f"--set={name}={value}" for name, value in (_SETTINGS | settings).items()]
    with TemporaryDirectory() as folder, _Site(make) as site:
        job = {"url": site.url, "pages": pages, "selectors": selectors, "stalls": stalls}
        Path(folder, "job.json").write_text(json.dumps(job))
        start, before = monotonic(), os.times()
        with subprocess.Popen(command, cwd=folder) as process:
            if megabytes:
                resource.prlimit(process.pid, resource.RLIMIT_DATA, (megabytes << 20,) * 2)
            try:
                process.wait(DEADLINE)
            finally:
                process.kill()
        seconds, cpu = monotonic() - start, sum(os.times()[2:4]) - sum(before[2:4])
        cost = Cost(**json.loads(Path(folder, "result.json").read_text()), cpu=cpu, seconds=seconds)
    if (settings or selectors) and cost.items != pages:
        raise SystemExit(f"the crawl gave {cost.items} items for {pages} pages")
    return cost
