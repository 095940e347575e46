"""The learning subprocess. It calls one function after another, and sends back each result."""

from __future__ import annotations

import gc
import os
import pickle
import signal
import sys
import threading
from contextlib import suppress
from queue import SimpleQueue

from scrapy_prefixwrap.errors import PrefixwrapError
from scrapy_prefixwrap.learning import GC_THRESHOLD


def main(megabytes: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Held pages still need learning after Ctrl-C.
    answers, sys.stdout = sys.stdout.buffer, sys.stderr
    gc.set_threshold(GC_THRESHOLD)
    gc.freeze()
    jobs: SimpleQueue[bytes] = SimpleQueue()
    threading.Thread(target=_receive, args=(jobs,), daemon=True).start()
    _limit_memory(megabytes << 20)
    try:
        while True:
            answers.write(pickle.dumps(_run(jobs.get())))
            answers.flush()
            gc.collect()  # The job's sample has cycles, and the next may be long in coming.
    except BaseException as error:
        sys.excepthook(type(error), error, error.__traceback__)
        os._exit(1)  # An ordinary exit would wait for the thread that reads the input.


def _run(job: bytes) -> object:
    function, arguments = pickle.loads(job)
    try:
        return function(*arguments)
    except PrefixwrapError as error:
        return error


def _receive(jobs: SimpleQueue[bytes]) -> None:
    """Queue the jobs. The input ends when the crawl does, and then so does this process."""
    try:
        while True:
            jobs.put(pickle.load(sys.stdin.buffer))
    finally:
        os._exit(1)


def _limit_memory(size: int) -> None:
    """Make this process fail when memory runs short, so that the system does not end the crawl."""
    if sys.platform == "linux":
        import resource

        with suppress(ValueError):  # The limit is lower already.
            resource.setrlimit(resource.RLIMIT_DATA, (size, size))
