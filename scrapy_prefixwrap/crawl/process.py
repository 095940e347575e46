"""Run learning in a subprocess with a deadline.

A thread would starve the crawl, and multiprocessing hangs on Ctrl-C or runs an unguarded script
twice. Pickle only ever passes between a process and its own child.
"""

from __future__ import annotations

import logging
import pickle
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from tempfile import TemporaryFile
from threading import Timer
from time import monotonic
from typing import Any, TypeVar, cast

from scrapy_prefixwrap.crawl.loop import result_of
from scrapy_prefixwrap.errors import LearningError, PrefixwrapError

logger = logging.getLogger(__name__)
T = TypeVar("T")

_START = (
    "import sys; sys.path[:] = sys.argv[1:]; "
    "from scrapy_prefixwrap.crawl.worker import main; main()"
)


class ProcessFailure(LearningError):
    """The subprocess gave no answer, which says nothing about the pages."""


class LearningProcess:
    def __init__(self, timeout: float, megabytes: int) -> None:
        self._timeout = timeout
        self._megabytes = megabytes
        self._deadline: float | None = None
        self._thread = ThreadPoolExecutor(1, "prefixwrap-learner")
        self._process: subprocess.Popen[bytes] | None = None

    async def run(self, function: Callable[..., T], *arguments: Any) -> T:
        """Call a module's *function*. Any failure is raised as a `PrefixwrapError`."""
        answer = await result_of(self._thread.submit(self._run, function, arguments))
        if isinstance(answer, PrefixwrapError):
            raise answer
        return cast(T, answer)

    def wind_up(self) -> None:
        """From now on, all further calls share one timeout."""
        self._deadline = monotonic() + self._timeout

    @property
    def time_left(self) -> float:
        return self._timeout if self._deadline is None else self._deadline - monotonic()

    def close(self) -> None:
        self._deadline = 0
        if self._process:
            self._process.kill()
        self._thread.shutdown(wait=False)

    def _run(self, function: Callable[..., object], arguments: tuple[Any, ...]) -> object:
        late = ProcessFailure(f"learning took over {self._timeout:g} s (PREFIXWRAP_LEARN_TIMEOUT)")
        if (allowed := self.time_left) <= 0:
            return late
        start, question = monotonic(), pickle.dumps((function, arguments, self._megabytes))
        try:
            status, answer, complaints = self._ask(question, allowed)
        except OSError as error:
            return ProcessFailure(f"learning could not start: {error}")
        if status == 0:
            return pickle.loads(answer)
        if monotonic() - start >= allowed:
            return late
        logger.debug("The learning subprocess said:\n%s", complaints)
        last_words = complaints.strip().rpartition("\n")[2] or f"exit status {status}"
        if last_words.startswith("MemoryError"):
            return ProcessFailure(
                f"learning took over {self._megabytes} MB (PREFIXWRAP_LEARN_MEMORY)"
            )
        return ProcessFailure(f"learning crashed: {last_words}")

    def _ask(self, question: bytes, seconds: float) -> tuple[int, bytes, str]:
        with TemporaryFile() as answer, TemporaryFile() as complaints:
            # In a session of its own, Ctrl-C does not reach it: held pages still need it then.
            self._process = process = subprocess.Popen(
                [sys.executable, "-c", _START, *map(str, sys.path)],
                stdin=subprocess.PIPE,
                stdout=answer,
                stderr=complaints,
                start_new_session=True,
            )
            timer = Timer(seconds, process.kill)
            timer.daemon = True
            timer.start()
            with suppress(BrokenPipeError), cast(Any, process.stdin) as pipe:
                pipe.write(question)
                pipe.flush()
                process.wait()
            timer.cancel()
            status = process.wait()
            answer.seek(0)
            complaints.seek(0)
            return status, answer.read(), complaints.read().decode(errors="replace")
