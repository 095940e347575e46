"""Add rows to a CSV file that has a header already, each value under its own column."""

from __future__ import annotations

import codecs
import csv
import logging
import shutil
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from io import BufferedWriter, StringIO
from pathlib import Path
from typing import Any

from scrapy_prefixwrap.errors import PrefixwrapError

logger = logging.getLogger("scrapy_prefixwrap")

_DELIMITERS = ",;\t"
"""A spreadsheet saves a file with the one that is usual in its language."""


def local_path(file: Any) -> Path | None:
    """Return the path of a feed's file, unless that is remote, compressed or a pipe."""
    is_local = isinstance(file, BufferedWriter) and Path(str(file.name)).is_file()
    return Path(file.name) if is_local else None


def earlier_csv(file: Any, encoding: str, delimiter: str | None) -> EarlierCsv | None:
    """Return what a feed's file has already, if it has a header that can be read."""
    if (path := local_path(file)) is None or not file.tell():
        return None
    try:
        earlier = EarlierCsv(path, encoding, delimiter)
    except PrefixwrapError as error:  # To fail now would lose the items.
        logger.error("%s. The new rows are added under a header of their own", error)
        return None
    return earlier if earlier.headers else None


class EarlierCsv:
    """The file that a feed appends to."""

    def __init__(self, path: Path, encoding: str, delimiter: str | None = None) -> None:
        self._path = path
        self._encoding = "utf-8" if codecs.lookup(encoding).name == "utf-8-sig" else encoding
        try:
            with self._open() as lines:
                first = next((line for line in lines if line.strip("\ufeff\r\n")), "")
                # The whole file must decode, or it would end up with two charsets.
                self._last_line = "".join(deque(lines, maxlen=1)) or first
        except UnicodeError:
            advice = f"save it as {self._encoding}, or write to a new file"
            raise PrefixwrapError(f"{path} has another charset: {advice}") from None
        self.delimiter = delimiter or max(_DELIMITERS, key=first.count)
        self.headers = next(csv.reader([first.lstrip("\ufeff")], delimiter=self.delimiter), [])

    def fit(self, headers: Mapping[str, str]) -> dict[str, str]:
        """Give the file any of *headers* that it lacks, and return all by field, in its order."""
        unused, columns = dict(headers), {}
        for number, header in enumerate(self.headers):
            same = [name for name in unused if _key(unused[name]) == _key(header)]
            name = min(same, key=lambda each: unused[each] != header, default=f"\0{number}")
            columns[name] = unused.pop(name, header)
        if unused or not self._last_line.endswith(("\r", "\n")):
            self._add_columns(list(unused.values()))
        return columns | unused

    def _add_columns(self, headers: list[str]) -> None:
        """Rewrite the file in place, since the feed has it open. A copy outlives a crash."""
        copy = self._path.with_name(f"{self._path.name}.copy")
        added, padding = self._cells(headers), self.delimiter * len(headers)
        with self._open() as lines, copy.open("w", encoding=self._encoding, newline="") as out:
            for row in _rows(lines):
                if row.strip("\ufeff\r\n"):
                    row, added = row.rstrip("\r\n") + added + "\r\n", padding
                out.write(row)
        shutil.copyfile(copy, self._path)
        copy.unlink()

    def _cells(self, texts: list[str]) -> str:
        line = StringIO()
        csv.writer(line, delimiter=self.delimiter, quoting=csv.QUOTE_ALL).writerow(texts)
        return self.delimiter + line.getvalue().rstrip("\r\n") if texts else ""

    def _open(self) -> Any:
        return self._path.open(encoding=self._encoding, newline="")


def _key(header: str) -> str:
    return header.strip().casefold()


def _rows(lines: Iterable[str]) -> Iterator[str]:
    """Yield each row as it is written. One goes on for as long as a quote is open."""
    row, quotes = [], 0
    for line in lines:
        row.append(line)
        quotes += line.count('"')
        if quotes % 2 == 0:
            yield "".join(row)
            row.clear()
    yield "".join(row)
