"""Find and read pages as people have them: files, browser archives, WARC and Scrapy's cache."""

from __future__ import annotations

import gzip
import os
import zlib
from ast import literal_eval
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from typing import Any

from w3lib.http import headers_raw_to_dict

from scrapy_prefixwrap.errors import PageError
from scrapy_prefixwrap.page import Page
from scrapy_prefixwrap.page.document import MAX_SIZE, decoded

HTML = (".html", ".htm", ".xhtml")
MHTML = (".mhtml", ".mht")
WARC = (".warc", ".warc.gz")
SUFFIXES = (*HTML, *(f"{suffix}.gz" for suffix in HTML), *MHTML, *WARC)
"""The files that are taken from a folder."""
CACHED_BODY = "response_body"
"""The file that makes a folder an entry of Scrapy's HTTP cache."""
MAX_BYTES = 4 * MAX_SIZE
"""No charset takes more than four bytes for a character, so a larger page is past the limit."""


@dataclass(frozen=True, slots=True)
class SavedPage:
    """Where one page is. It is small, so that a long list of them takes little memory."""

    path: Path
    offset: int | None = None
    """Where its record starts, if the file is a WARC."""
    canonical: bool = False
    """Whether a page that was saved without its URL takes that of its canonical link."""

    def __str__(self) -> str:
        return str(self.path) if self.offset is None else f"{self.path}#{self.offset}"

    def read(self) -> Page:
        """Return the page, or raise a `PageError` that gives the reason but not the path."""
        try:
            text, url = self._text_and_url()
        except (OSError, EOFError, ValueError, zlib.error) as error:
            reason = getattr(error, "strerror", None) or error
            raise PageError(f"the file cannot be read: {reason}") from None
        page = Page(text, url, name=str(self))
        if self.canonical and url is None:
            page.url = _canonical_url(page)
        return page

    def _text_and_url(self) -> tuple[str | bytes, str | None]:
        if self.offset is not None:
            return _read_warc_record(self.path, self.offset)
        if self.path.name == CACHED_BODY:
            return _read_cache_entry(self.path.parent)
        _check_length(size := self.path.stat().st_size)
        if size and _has_suffix(self.path, HTML):  # A pipe or a device has no size.
            return self.path.read_bytes(), None
        with (gzip.open if _has_suffix(self.path, ".gz") else open)(self.path, "rb") as file:
            data = _read_limited(file)
        return _read_mhtml(data) if _has_suffix(self.path, MHTML) else (data, None)


def find_pages(paths: Sequence[Path], canonical: bool = False) -> list[SavedPage]:
    """Return the pages in these files and folders, in order. A missing path fails at once."""
    pages = []
    for path in paths:
        path.stat()
        if path.is_dir() and _holds_assets(path) and len(paths) > 1:  # as from `saved/*`
            continue
        files = sorted(_files_in(path)) if path.is_dir() else [path]
        found = [SavedPage(file, offset, canonical) for file in files for offset in _offsets(file)]
        if not found:
            raise PageError(f"{path}: no .html, .html.gz or .mhtml files, and no HTML responses")
        pages += found
    return pages


def _has_suffix(path: Path, suffixes: str | tuple[str, ...]) -> bool:
    return path.name.lower().endswith(suffixes)


def _holds_assets(folder: Path) -> bool:
    """Whether a browser made the folder, for the frames and pictures of a page that it saved."""
    return folder.name.endswith("_files")


def _files_in(folder: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not _holds_assets(Path(name))]
        for path in (Path(parent, name) for name in names):
            if (path.name == CACHED_BODY or _has_suffix(path, SUFFIXES)) and path.is_file():
                yield path


def _offsets(file: Path) -> list[int | None]:
    """Return an entry for each page in *file*: its offset in a WARC, or else None."""
    if _has_suffix(file, WARC):
        from scrapy_prefixwrap.store.warc import responses_in

        return [at for at, status, headers in responses_in(file) if _is_page(status, headers)]
    if file.name != CACHED_BODY:
        return [None]
    try:
        status, _, headers = _cache_entry(file.parent)
    except (OSError, EOFError, ValueError, zlib.error):
        return [None]  # Reading it will report the damage.
    return [None] if _is_page(status, headers) else []


def _is_page(status: object, headers: Mapping[str, str]) -> bool:
    """Archives also have redirects, error pages, pictures and scripts."""
    return str(status) == "200" and "html" in headers.get("content-type", "html").lower()


def _check_length(length: int) -> None:
    if length > MAX_BYTES:
        raise PageError(f"the page is past the limit of {MAX_BYTES:,} bytes")


def _read_limited(stream: Any) -> bytes:
    """Read a stream whose length is not known, as that of a compressed one."""
    data: bytes = stream.read(MAX_BYTES + 1)
    _check_length(len(data))
    return data


def _read_mhtml(data: bytes) -> tuple[str, str | None]:
    from email import message_from_bytes

    parts = message_from_bytes(data.removeprefix(b"\xef\xbb\xbf").lstrip()).walk()
    part: Any = next((each for each in parts if "html" in each.get_content_subtype()), None)
    if part is None:
        raise ValueError("it is no MHTML file, or has no HTML part")
    text = decoded(part.get_payload(decode=True), part["Content-Type"])
    return text, _absolute("".join(str(part.get("Content-Location", "")).split()))


def _read_body(stream: Any, headers: Mapping[str, str]) -> str:
    """Return the text of an HTTP response that was stored as it was sent."""
    from urllib3 import HTTPResponse, exceptions

    encoding = {"content-encoding": headers.get("content-encoding", "")}
    try:
        body = _read_limited(HTTPResponse(stream, encoding, preload_content=False))
    except exceptions.HTTPError as error:
        raise ValueError(error.args[0]) from None
    return decoded(body, headers.get("content-type"))


def _read_warc_record(file: Path, offset: int) -> tuple[str, str]:
    from scrapy_prefixwrap.store.warc import response_at

    with response_at(file, offset) as (url, headers, body):
        return _read_body(BytesIO(_read_limited(body)), headers), url


def _open_cached(folder: Path, name: str) -> Any:
    """With ``HTTPCACHE_GZIP`` every file of an entry is compressed."""
    with (folder / "meta").open("rb") as meta:
        is_compressed = meta.read(1) != b"{"
    return (gzip.open if is_compressed else open)(folder / name, "rb")


def _cache_entry(folder: Path) -> tuple[int, str, dict[str, str]]:
    """Return a cached response's status, URL and headers.

    Scrapy's own storage reads ``pickled_meta``, and unpickling someone's files can run code.
    """
    with _open_cached(folder, "meta") as meta, _open_cached(folder, "response_headers") as raw:
        lists = headers_raw_to_dict(raw.read()) or {}
        headers = {k.decode().lower(): v[-1].decode("latin-1") for k, v in lists.items()}
        try:
            facts = literal_eval(meta.read().decode())
            return facts["status"], facts["response_url"], headers
        except (SyntaxError, LookupError, TypeError):
            raise ValueError("its meta file is damaged") from None


def _read_cache_entry(folder: Path) -> tuple[str, str]:
    _, url, headers = _cache_entry(folder)
    with _open_cached(folder, CACHED_BODY) as body:
        return _read_body(body, headers), url


def _canonical_url(page: Page) -> str | None:
    links = (x for x in page.root.iter("link") if "canonical" in x.get("rel", "").lower().split())
    return next((_absolute(link.get("href", "").strip()) for link in links), None)


def _absolute(url: str) -> str | None:
    return url if url.lower().startswith(("http://", "https://")) else None
