"""prefixwrap crawl, on sites on loopback."""

import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import pairwise
from pathlib import Path

import pytest
from plants import fields, framed, plant, truth

FAST = "-s AUTOTHROTTLE_ENABLED=0"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        self.server.times.append(time.monotonic())
        body = self.server.pages.get(self.path, "")
        moved = body.startswith("http")
        self.send_response(302 if moved else 200 if body else 404)
        self.send_header(*("Location", body) if moved else ("Content-Type", "text/html"))
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def serve():
    servers = []

    def serve(pages):
        server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        links = "".join(f'<a href="{path}">{path}</a>' for path in pages if path != "/robots.txt")
        server.pages, server.asked = {"/": framed(links)} | pages, []
        server.times = []
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        servers.append(server)
        return server

    yield serve
    for server in servers:
        server.shutdown()
        server.server_close()


def plants(count):
    return {f"/plant/{k}": plant(k) for k in range(count)}


def crawled(site):
    items = map(json.loads, Path("items.jsonl").read_text(encoding="utf-8").splitlines())
    return {item["url"].removeprefix(site.url): item for item in items}


def test_it_stays_on_the_site_obeys_robots_and_sums_up(spawn, serve):
    other = serve(plants(1))
    odd = {"/gone": "", "/private": plant(99), "/away": other.url + "/", other.url + "/plant/0": ""}
    site = serve(plants(12) | odd | {"/robots.txt": "User-agent: *\nDisallow: /private"})
    result = spawn(f"crawl {site.url} -O items.jsonl")
    items = crawled(site)
    assert [fields(items[f"/plant/{k}"]) for k in range(12)] == list(map(truth, range(12)))
    assert (result.status, other.asked, "/private" in site.asked) == (0, [], False)
    lines = [" ".join(line.split()) for line in result.err.splitlines()]
    assert lines[:3] == [
        "template pages unread items fields coverage",
        "plant 12 0 12 5 93%",
        "(none) 1 1 1 0",
    ]
    assert {"1 without an item: status 404", "1 without an item: Forbidden by robots.txt"} < set(
        lines
    )


def test_a_manual_is_one_template_and_raises_no_alarm(spawn, serve):
    def chapter(k):
        kind = ["chapter", "reference", "appendix"][k // 12]
        text = f"<p class='{kind}-text'>{f'This is all there is to say of number {k}. ' * 9}</p>"
        parts = "".join(f"<h2>Part {k}.{n}</h2>{text}" for n in range(3 + k % 3))
        return framed(f"<div class='{kind}'><h1>Chapter {k}</h1>{text}{parts}</div>")

    site = serve({f"/{k}.html": chapter(k) for k in range(36)})
    result = spawn(f"crawl {site.url} -O items.jsonl {FAST} -s PREFIXWRAP_SAMPLE_MAX=6")
    items = [crawled(site)[f"/{k}.html"] for k in range(36)]
    assert [(item["_template"], item["title"], len(item["sections"])) for item in items] == [
        ("document", f"Chapter {k}", 3 + k % 3) for k in range(36)
    ]
    assert "WARNING" not in result.err


def test_it_keeps_the_crawl_delay(spawn, serve):
    site = serve(plants(3) | {"/gone": "", "/robots.txt": "User-agent: *\nCrawl-delay: 0.3"})
    spawn(f"crawl {site.url} -O items.jsonl {FAST}")
    gaps = [later - earlier for earlier, later in pairwise(site.times)]
    assert len(gaps) == 5
    assert min(gaps) >= 0.29  # a slow machine only makes them longer


def test_a_limit_patterns_and_settings(spawn, serve):
    site = serve(plants(30))
    options = f"--limit 9 --skip /plant/[01]$ --include /plant/ -s PREFIXWRAP_TYPED=1 {FAST}"
    spawn(f"crawl {site.url} -O items.jsonl {options}")
    assert len(set(site.asked) - {"/robots.txt"}) == 9
    assert crawled(site).keys() == {f"/plant/{k}" for k in range(2, 10)}
    assert crawled(site)["/plant/2"]["price"] == 17.36


def redesigned(k, extra=""):
    page = plant(k, extra).replace("main>", "article>").replace("h1>", "h2>")
    return page.replace('class="', 'class="new-').replace("dl>", "div>")


def test_edits_outlive_refreshes_and_exported_wrappers_deploy_frozen(run, spawn, serve):
    site = serve(plants(12))

    def crawl(layout, options=""):
        site.pages |= {f"/plant/{k}": layout(k) for k in range(12)}
        spawn(f"crawl {site.url} -O items.jsonl --include /plant/ {FAST} {options}")
        assert crawled(site)["/plant/4"].get("name", truth(4)["title"]) == truth(4)["title"]
        return list(fields(crawled(site)["/plant/4"]))

    def taller(k):
        return redesigned(k, f'<p class="height">{k * 9} cm</p>')

    crawl(plant)
    run("store edit plant --rename title=name --drop price")
    assert crawl(redesigned) == ["name", "origin", "reviews"]
    run("store export -o git")
    assert crawl(taller)[:-1] == ["name", "origin", "reviews"]
    causes = [
        line.split("UTC")[1].split()[0] for line in run("store history plant").out.splitlines()[1:]
    ]
    assert causes == ["learned", "edited", "redesign", "widened"]
    run("store import git --store deployed.db")
    frozen = "--store deployed.db -s PREFIXWRAP_FREEZE=1"
    assert crawl(taller, frozen) == ["name", "origin", "reviews"]


def test_examples(spawn, serve):
    site = serve(plants(12))
    wanted = {k: {"plant": truth(k)["title"], "cost": truth(k)["price"]} for k in range(12)}
    lines = (json.dumps({"url": f"{site.url}/plant/{k}", "item": wanted[k]}) for k in (1, 2))
    Path("examples.jsonl").write_text("\n".join(lines))
    spawn(f"crawl {site.url} -O items.jsonl --examples examples.jsonl {FAST}")
    assert {path: fields(item) for path, item in crawled(site).items()} == {
        f"/plant/{k}": item for k, item in wanted.items()
    }


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("/gone -O items.jsonl", "no page was fetched: status 404"),
        ("/ -O items.odd", "Unrecognized output format 'odd'"),
        ("/ -O items.jsonl -s PREFIXWRAP_TYPE=1", "did you mean PREFIXWRAP_TYPED?"),
        ("/ -O items.jsonl --store ftp://x", "neither a path nor a Redis URL"),
    ],
)
def test_an_error_is_one_line(spawn, serve, options, message):
    Path("items.jsonl").write_text("yesterday's")
    assert message in spawn(f"crawl {serve({}).url}{options} {FAST}").error
    assert Path("items.jsonl").read_text() == "yesterday's"
