"""The report, in a real browser."""

import json
import shutil
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from plants import fields, framed, plant, truth, word

from scrapy_prefixwrap import Example, Page, learn

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("chromium is not installed")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


@pytest.fixture
def view(browser, run):
    """Runs a command that writes a report, and opens it."""
    tab, troubles = browser.new_page(), []
    tab.on("pageerror", troubles.append)
    tab.on("console", lambda message: troubles.append(message.text))
    tab.on("request", lambda r: r.url.endswith("/report.html") or troubles.append(r.url))

    def view(line):
        assert run(f"{line} -o report.html").status == 0
        tab.goto(Path("report.html").resolve().as_uri())
        return tab

    yield view
    tab.close()
    assert troubles == []


def marked(tab, name):
    return tab.frames[1].locator(f'mark[data-label="{name}"]').all_text_contents()


def test_it_shows_fields_values_and_misfits(view, learned):
    tab = view("report w.json pages stranger.html")
    assert "12 of 13 pages fit" in tab.inner_text(".title")
    assert tab.inner_text('[data-name="origin"] .share') == "67%"
    assert truth(11)["title"] in tab.inner_text(".items")
    assert "stranger.html" in tab.inner_text(".differences")
    assert "no <main> in <body>" in tab.inner_text(".differences")
    assert marked(tab, "price") == [truth(1)["price"]]
    assert marked(tab, "author") == [review["author"] for review in truth(1)["reviews"]]


def test_saved_edits_are_taken_by_the_edit_command(view, run, learned):
    tab = view("report w.json pages")
    assert tab.is_disabled("button")
    tab.get_by_label("Name of title").fill("price")
    assert (tab.is_disabled("button"), tab.inner_text("output")) == (
        True,
        "The name price is taken.",
    )
    tab.get_by_label("Name of title").fill("plant name")
    tab.get_by_label("Name of reviews.author").fill("by")
    tab.get_by_label("Keep origin").uncheck()
    assert marked(tab, "plant name") == [truth(1)["title"]]
    heads = tab.locator(".items .scroll > table > tbody > tr > th:visible").all_text_contents()
    assert heads == ["page", "plant name", "price", "reviews"]
    with tab.expect_download() as download:
        tab.click("button")
    download.value.save_as(download.value.suggested_filename)
    assert run(tab.inner_text("#next code").removeprefix("prefixwrap")).status == 0
    item = run("extract w.json pages/04.html").items[0]
    assert list(fields(item)) == ["plant name", "price", "reviews"]
    assert list(item["reviews"][0]) == ["by", "comment"]


def test_a_dropped_field_can_be_found_on_the_page_and_ticked_again(view, run, learned):
    run("edit w.json --drop price")
    tab = view("report w.json pages")
    tab.frames[1].click('mark[data-label="price"]')
    assert tab.evaluate("document.activeElement.value") == "price"
    tab.get_by_label("Keep price").check()
    with tab.expect_download() as download:
        tab.click("button")
    assert json.loads(download.value.path().read_text())["edits"]["plant"]["keep"] == ["price"]


def test_a_page_runs_no_script_and_loads_nothing(view, run):
    asked = []

    class Witness(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)

    with ThreadingHTTPServer(("127.0.0.1", 0), Witness) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        active = (
            f'<script>top.document.title = "ran"</script><script src="{url}/js"></script>'
            f'<link rel="stylesheet" href="{url}/css"><style>@import "{url}/import";</style>'
            f'<meta http-equiv="refresh" content="0;{url}/away"><iframe src="{url}/frame"></iframe>'
            f'<img src="{url}/picture" onerror="top.document.title = \'ran\'">'
            f'<p style="background: url({url}/back)"><a href="{url}/link">More</a></p>'
        )
        text = "</td></iframe>\"'><script>document.title='ran'</script>"
        for k in range(6):
            title = word(k) + text.replace("<", "&lt;") * (k == 1)
            Path(f"{k}.html").write_text(plant(k, active, title=title), encoding="utf-8")
        run("learn . -o w.json")
        tab = view("report w.json .")
        tab.frames[1].get_by_text("More").click()
        tab.wait_for_load_state("networkidle")
        server.shutdown()
    assert (asked, tab.title()) == ([], "prefixwrap report")
    assert tab.frames[1].locator("script, img, link, iframe, [href], [src]").count() == 0
    assert text in tab.inner_text(".items")
    assert tab.frames[1].inner_text("h1") == word(1) + text


def test_parts_of_a_text_and_attributes_are_marked_where_they_stand(view, run):
    for k in range(8):
        content = f'<h1>{word(k)}</h1><img src="/{k * 37}.png">'
        content += f"<p>Grown by {word(k + 30)} (since {1900 + k})</p>"
        Path(f"{k}.html").write_text(framed(content))
    run("learn . -o w.json")
    page = view("report w.json 3.html").frames[1]
    assert page.locator("p mark").all_text_contents() == [word(33), "1903"]
    assert page.locator(".picture + mark").all_text_contents() == ["/111.png"]


def test_islands_are_marked_in_a_plain_text(view):
    page = Page("Ada (36)\nBob (41)\n")
    people = [{"name": "Ada", "age": "36"}, {"name": "Bob", "age": "41"}]
    learn([page], examples=[Example(page, {"people": people})]).save("w.json")
    Path("new.txt").write_text("Cy (7)\nDi (7)\n")
    tab = view("report w.json new.txt")
    assert (marked(tab, "name"), marked(tab, "age")) == (["Cy", "Di"], ["7", "7"])


def test_a_store_s_report_has_its_history_and_the_crawl_s_misfits(view, run, learned):
    run("store import w.json --pages pages --store s.db")
    run("store edit plant --rename title=name --store s.db")
    feed = [
        {"url": "http://nursery.example/odd", "_template": "plant", "_error": "no heading"},
        {"url": "http://nursery.example/about", "_template": None, "_error": "the only one"},
    ]
    Path("items.jsonl").write_text("\r\n\r\n".join(map(json.dumps, feed)), encoding="utf-8-sig")
    tab = view("store report --store s.db --items items.jsonl")
    assert "renamed title to name" in tab.inner_text(".history")
    assert "no heading" in tab.inner_text(".unread:visible")
    tab.get_by_label("Keep price").uncheck()
    tab.click("nav >> text=no template")
    tab.get_by_text("the only one").wait_for()
    with tab.expect_download() as download:
        tab.click("button")
    download.value.save_as("edits.json")
    assert "dropped price" in run(tab.inner_text("#next code").removeprefix("prefixwrap")).out
