"""Sites on loopback."""

import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from plants import framed

FAST = "-s AUTOTHROTTLE_ENABLED=0"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        self.server.times.append(time.monotonic())
        body = self.server.pages.get(self.path) or self.server.make_page(self.path) or ""
        status, headers, body = body(self.headers) if callable(body) else self.reply(body)
        self.send_response(status)
        for name, value in ({"Content-Type": "text/html"} | headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body.encode() if isinstance(body, str) else body)

    def reply(self, body):
        headers = {"Set-Cookie": "visit=1"}
        if body.startswith("http"):
            return 302, headers | {"Location": body}, body
        kind = "text/xml" if self.path.endswith(".xml") else "text/html"
        return 200 if body else 404, headers | {"Content-Type": kind}, body

    def do_POST(self):
        self.server.asked.append(f"POST {self.path}")
        self.send_error(405)

    def log_message(self, *_):
        pass


class Site(ThreadingHTTPServer):
    """Serves *pages*, under a home page that links to them all, and whatever *make_page* gives.

    A page is its text, a URL to redirect to, or a function from the request's headers to a status,
    headers and a body.
    """

    def handle_error(self, *_):
        """A crawl drops the connection of a download that it does not want."""

    def __init__(self, pages, make_page=lambda path: None):
        super().__init__(("127.0.0.1", 0), Handler)
        links = "".join(f'<a href="{path}">{path}</a>' for path in pages if path != "/robots.txt")
        self.pages, self.make_page = {"/": framed(links)} | pages, make_page
        self.asked, self.times = [], []
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()


def crawled(site):
    items = map(json.loads, Path("items.jsonl").read_text(encoding="utf-8").splitlines())
    return {item["url"].removeprefix(site.url): item for item in items}
