"""The shop's HTTP server."""

from __future__ import annotations

import re
import threading
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from . import catalog
from .designs import Classic, Modern

BOOKS = 240
PER_PAGE = 7


class Shop(ThreadingHTTPServer):
    """Serves, in a ``with`` block, the books from 1 to *books*.

    The design changes once *redesign_after* book pages have been served.
    """

    request_queue_size = 128

    def __init__(
        self, books: int = BOOKS, redesign_after: int | None = None, port: int = 0
    ) -> None:
        super().__init__(("127.0.0.1", port), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/"
        self.books, self.redesign_after = books, redesign_after
        self.served: list[int] = []
        """The numbers of the books that were served, in order."""
        self._lock = threading.Lock()

    def __enter__(self) -> Shop:
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *error: object) -> None:
        self.shutdown()
        self.server_close()

    def page(self, path: str) -> str | None:
        with self._lock:
            changed = self.redesign_after is not None and len(self.served) >= self.redesign_after
            design = Modern() if changed else Classic()
            if found := re.fullmatch(r"/category/([a-z]+)/([1-9]\d*)", path):
                return self._listing(design, found[1].title(), int(found[2]))
            if (found := re.fullmatch(r"/book/([1-9]\d*)", path)) and int(found[1]) <= self.books:
                self.served.append(int(found[1]))
                return design.book(catalog.book(int(found[1])))
        return design.page("Welcome", "<h1>Choose a shelf</h1>") if path == "/" else None

    def _listing(self, design: Classic | Modern, category: str, page: int) -> str | None:
        if category not in catalog.CATEGORIES:
            return None
        step = len(catalog.CATEGORIES)
        shelf = range(catalog.CATEGORIES.index(category) or step, self.books + 1, step)
        rest = shelf[(page - 1) * PER_PAGE :]
        following = f"/category/{category.lower()}/{page + 1}" if len(rest) > PER_PAGE else None
        return design.listing(category, list(map(catalog.book, rest[:PER_PAGE])), following)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    wbufsize = -1  # One packet for headers and body, or each response waits for a delayed ACK.
    server: Shop

    def handle(self) -> None:
        try:
            super().handle()
        except ConnectionError:  # The crawler was stopped.
            self.close_connection = True

    def do_GET(self) -> None:
        page = self.server.page(self.path)
        body = (page or "No such page").encode()
        self.send_response(HTTPStatus.OK if page else HTTPStatus.NOT_FOUND)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: object) -> None:
        pass
