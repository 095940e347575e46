"""The learning subprocess: call one function, and send back what it gives or raises."""

from __future__ import annotations

import gc
import os
import pickle
import sys
import threading
from contextlib import suppress

from scrapy_prefixwrap.errors import PrefixwrapError


def main() -> None:
    answers, sys.stdout = sys.stdout.buffer, sys.stderr
    gc.set_threshold(100_000)  # learning makes many objects and few cycles
    function, arguments, megabytes = pickle.load(sys.stdin.buffer)
    threading.Thread(target=_die_with_parent, daemon=True).start()
    _limit_memory(megabytes << 20)
    try:
        answer = function(*arguments)
    except PrefixwrapError as error:
        answer = error
    pickle.dump(answer, answers)
    answers.flush()
    os._exit(0)


def _limit_memory(size: int) -> None:
    """So that it is this process that fails, and not the crawl that the system ends."""
    if sys.platform == "linux":
        import resource

        with suppress(ValueError):  # The limit is lower already.
            resource.setrlimit(resource.RLIMIT_DATA, (size, size))


def _die_with_parent() -> None:
    """The parent keeps our input open for as long as it lives."""
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)
