"""The responses in a WARC file. A damaged record costs no other."""

from __future__ import annotations

import logging
import mmap
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from warcio.archiveiterator import ArchiveIterator  # type: ignore[import-untyped]
from warcio.bufferedreaders import BufferedReader  # type: ignore[import-untyped]
from warcio.exceptions import ArchiveLoadFailed  # type: ignore[import-untyped]

from scrapy_prefixwrap.errors import PageError

logger = logging.getLogger("scrapy_prefixwrap")

_GZIP_MEMBER = b"\x1f\x8b\x08"
# warcio raises AttributeError for a record without a target.
_DAMAGE = ArchiveLoadFailed, EOFError, zlib.error, ValueError, AttributeError


def responses_in(file: Path) -> Iterator[tuple[int, str, dict[str, str]]]:
    """Yield the offset, the status and the headers of each HTTP response."""
    damaged, has_records = [], False
    with file.open("rb") as stream:
        is_packed, start = stream.read(3) == _GZIP_MEMBER, 0
        while start >= 0:
            stream.seek(start)
            records = ArchiveIterator(stream)
            try:
                for record in records:
                    if record.length is None and not is_packed:
                        raise ValueError("nothing says where the record ends")
                    has_records = True
                    if record.rec_type == "response" and (http := record.http_headers):
                        yield records.get_record_offset(), http.get_statuscode(), _headers(record)
                break
            except _DAMAGE as error:
                if "non-chunked" in str(error):
                    advice = "it is packed as a whole: unpack it with gunzip"
                    raise PageError(f"{file}: cannot be read as a WARC: {advice}") from None
                damaged.append(max(records.offset, start))
                with mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as data:
                    start = data.find(_GZIP_MEMBER if is_packed else b"WARC/1.", damaged[-1] + 1)
    if damaged and not has_records:
        raise PageError(f"{file}: cannot be read as a WARC: it has no sound record")
    if damaged:
        message = "%s: %d damaged parts were left out, the first at byte %d"
        logger.warning(message, file, len(damaged), damaged[0])


@contextmanager
def response_at(file: Path, offset: int) -> Iterator[tuple[str, dict[str, str], IO[bytes]]]:
    """Open a response: its URL, its headers in lower case, and its body.

    ``content-encoding`` is there only if the body still has that encoding. Once the body has been
    read, ValueError is raised if the file ended within it.
    """
    with file.open("rb") as stream:
        stream.seek(offset)
        record = next(ArchiveIterator(stream))
        headers = _headers(record)
        encoding = headers.get("content-encoding", "").lower()
        if encoding in BufferedReader.get_supported_decompressors():
            del headers["content-encoding"]
        yield record.rec_headers["WARC-Target-URI"], headers, record.content_stream()
        if record.length and not record.raw_stream.read() and record.raw_stream.limit:
            raise ValueError("the archive ends within this record")


def _headers(record: Any) -> dict[str, str]:
    return {name.lower(): value for name, value in record.http_headers.headers}
