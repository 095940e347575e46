"""Run learning in a subprocess, with a deadline. One subprocess serves the whole crawl.

A thread would starve the crawl, and multiprocessing hangs on Ctrl-C or runs an unguarded script
twice. Pickles only ever pass between a process and its own child.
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
    "import sys; sys.path[:] = sys.argv[2:]; "
    "from scrapy_prefixwrap.crawl.worker import main; main(int(sys.argv[1]))"
)


class ProcessFailure(LearningError):
    """The subprocess gave no answer, which says nothing about the pages."""


class LearningProcess:
    """Starts the subprocess for the first job, and again after it has crashed or timed out."""

    def __init__(self, timeout: float, megabytes: int) -> None:
        self._timeout = timeout
        self._megabytes = megabytes
        self._deadline: float | None = None
        self._thread = ThreadPoolExecutor(1, "prefixwrap-learning")
        self._child: _Child | None = None

    async def run(self, function: Callable[..., T], *arguments: Any) -> T:
        """Call a module's *function*. Any failure is raised as a `PrefixwrapError`."""
        answer = await result_of(self._thread.submit(self._run, function, arguments))
        if isinstance(answer, PrefixwrapError):
            raise answer
        return cast(T, answer)

    def set_deadline(self) -> None:
        """Make all further calls share one timeout."""
        self._deadline = monotonic() + self._timeout

    @property
    def time_left(self) -> float:
        return self._timeout if self._deadline is None else self._deadline - monotonic()

    def close(self) -> None:
        self._deadline = 0
        if child := self._child:
            child.kill()
        self._thread.submit(self._stop)
        self._thread.shutdown(wait=False)

    def _run(self, function: Callable[..., object], arguments: tuple[Any, ...]) -> object:
        late = ProcessFailure(f"learning took over {self._timeout:g} s (PREFIXWRAP_LEARN_TIMEOUT)")
        if (allowed := self.time_left) <= 0:
            return late
        start, job = monotonic(), pickle.dumps((function, arguments))
        try:
            if not (self._child and self._child.is_alive):
                self._stop()
                self._child = _Child(self._megabytes)
        except OSError as error:
            return ProcessFailure(f"learning could not start: {error}")
        with suppress(OSError, EOFError, pickle.UnpicklingError):
            return self._child.ask(job, allowed)
        reason = self._stop()
        if monotonic() - start >= allowed:
            return late
        if reason.startswith("MemoryError"):
            limit = f"{self._megabytes} MB (PREFIXWRAP_LEARN_MEMORY)"
            return ProcessFailure(f"learning took over {limit}")
        return ProcessFailure(f"learning crashed: {reason}")

    def _stop(self) -> str:
        child, self._child = self._child, None
        return child.stop() if child else ""


class _Child:
    def __init__(self, megabytes: int) -> None:
        self._errors = TemporaryFile()  # noqa: SIM115
        self._process: Any = subprocess.Popen(
            [sys.executable, "-c", _START, str(megabytes), *map(str, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._errors,
            start_new_session=True,  # Signals to the crawl's process group do not reach it.
        )

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def ask(self, job: bytes, seconds: float) -> object:
        """Return the answer to *job*. The process is killed if that takes too long."""
        self._errors.seek(0)
        self._errors.truncate()
        timer = Timer(seconds, self.kill)
        timer.daemon = True
        timer.start()
        try:
            pickle.dump(job, self._process.stdin)
            self._process.stdin.flush()
            return pickle.load(self._process.stdout)
        finally:
            timer.cancel()

    def kill(self) -> None:
        self._process.kill()

    def stop(self) -> str:
        """End the process, and return its last line of errors, or else its exit status."""
        self.kill()
        with suppress(OSError), self._process:  # This closes the pipes and waits.
            pass
        with self._errors as file:
            file.seek(0)
            errors = file.read().decode(errors="replace").strip()
        if errors:
            logger.debug("The learning subprocess said:\n%s", errors)
        return errors.rpartition("\n")[2] or f"exit status {self._process.returncode}"
