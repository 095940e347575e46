"""prefixwrap crawl, on sites on loopback."""

import json
import shutil
from itertools import pairwise
from pathlib import Path

import pytest
from plants import fields, framed, plant, truth, word
from sites import FAST, crawled


def plants(count):
    return {f"/plant/{k}": plant(k) for k in range(count)}


def test_it_stays_on_the_site_obeys_robots_and_sums_up(spawn, serve):
    other = serve(plants(1))
    odd = {"/gone": "", "/private": plant(99), "/away": other.url + "/", other.url + "/plant/0": ""}
    site = serve(plants(12) | odd | {"/robots.txt": "User-agent: *\nDisallow: /private"})
    result = spawn(f"crawl {site.url} -O items.jsonl")
    items = crawled(site)
    assert [fields(items[f"/plant/{k}"]) for k in range(12)] == list(map(truth, range(12)))
    assert (result.status, other.asked, "/private" in site.asked) == (0, [], False)
    lines = [" ".join(line.split()) for line in result.err.splitlines()]
    assert lines[:2] == [
        "template items fields coverage such as",
        f"plant 12 5 93% {site.url}/plant/0",
    ]
    assert "1 without an item: status 404 (Not Found)" in lines
    assert "1 without an item: Forbidden by robots.txt" in lines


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
    assert len(gaps) == 6  # with the guess at a sitemap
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


def test_components_are_added_and_no_other_host_is_asked(spawn, serve, monkeypatch):
    other = serve({})
    monkeypatch.setenv("TLDEXTRACT_PUBLIC_SUFFIX_LIST_URLS", f"{other.url}/suffixes")
    monkeypatch.setenv("TLDEXTRACT_CACHE", "suffix-cache")
    site = serve(plants(4) | {"/away": other.url + "/"})
    Path("mine.py").write_text(
        "class Note:\n    def process_request(self, request):\n        print('asked')\n"
    )
    settings = '-s ADDONS={} -s DOWNLOADER_MIDDLEWARES={"mine.Note":1} -s SPIDER_MIDDLEWARES={}'
    result = spawn(f"crawl {site.url} -O items.jsonl {FAST} {settings}")
    assert fields(crawled(site)["/plant/2"]) == truth(2)
    assert "asked" in result.out
    assert other.asked == []


def test_long_texts_as_markdown(spawn, serve):
    def care(k, mark):
        days = [f"On day {n} keep it {word(k + 20 * n)} and warm." for n in range(3 + k % 4)]
        days[k % 3] += f" Then {mark.format(word(k))} it for an hour."
        return " ".join(days)

    site = serve(
        {f"/plant/{k}": plant(k, f"<p class=care>{care(k, '<em>{}</em>')}</p>") for k in range(8)}
    )
    spawn(f"crawl {site.url} -O items.jsonl {FAST} --markdown")
    assert care(3, "*{}*") in crawled(site)["/plant/3"].values()


def test_a_crawl_without_items_says_why(spawn, serve):
    result = spawn(f"crawl {serve(plants(2)).url} -O items.jsonl {FAST} --include /nothing")
    assert result.status == 1
    assert result.err.endswith("--include and --exclude leave none\n")


def shell(content, extra=""):
    draw = f"document.getElementById('app').innerHTML = {json.dumps(content)}"
    script = f"fetch('/robots.txt').then(() => {{{draw}}})"
    return framed(f"<div id='app'></div><script>{script}</script>{extra}")


def test_empty_shells_are_told_and_drawn_by_a_browser(spawn, serve):
    if not shutil.which("chromium"):
        pytest.skip("chromium is not installed")
    other = serve({})
    foreign = f"<script src='{other.url}/a.js'></script><img src='/away.png'>"
    pages = {
        f"/plant/{k}": shell(f"<h1>{truth(k)['title']}</h1><p class=price>{truth(k)['price']}</p>")
        for k in range(3)
    }
    home = shell("".join(f"<a href='{path}'>Plant</a>" for path in [*pages, "/gone"]), foreign)
    site = serve(pages | {"/": home, "/away.png": other.url + "/b.png"})
    result = spawn(f"crawl {site.url} -O items.jsonl {FAST}")
    assert result.status == 1
    assert result.err.endswith("empty shells that JavaScript fills: try --render\n")
    result = spawn(f"crawl {site.url} -O items.jsonl {FAST} --render")
    assert [fields(crawled(site)[path]) for path in pages] == [
        {"title": truth(k)["title"], "price": truth(k)["price"]} for k in range(3)
    ]
    assert (result.status, other.asked, "/away.png" in site.asked) == (0, [], True)
    assert "Traceback" not in result.err
    assert "1 requests of the browser were refused" in result.err
