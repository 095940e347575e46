"""The report, in a real browser: from clicks to the items that `extract` gives."""

import json
import re
import shlex
import shutil
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from plants import fields, framed, plant, shelf, truth, word
from sites import FAST, crawled

from scrapy_prefixwrap import Example, Page, Wrapper, learn
from scrapy_prefixwrap.notes import Note
from scrapy_prefixwrap.wrapper.fields import Field

sync_api = pytest.importorskip("playwright.sync_api")
expect = sync_api.expect
expect.set_options(timeout=30_000)

QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


class Report:
    """An open report, and what a user does in it."""

    def __init__(self, tab, run, spawn=None):
        self.tab, self.run, self.spawn = tab, run, spawn
        self.page = tab.frame_locator("#frame")

    def open(self, line):
        assert self.run(f"{line} -o report.html").status == 0
        self.tab.goto(Path("report.html").resolve().as_uri())
        return self.loaded()

    def loaded(self):
        self.tab.wait_for_selector("#frame[aria-busy=false]")
        return self

    def __getitem__(self, label):
        return self.tab.locator(f'[aria-label="{label}"]')

    def press(self, label):
        self.tab.locator(f'button:text-is("{label}"), button[aria-label="{label}"]').click()

    def turn_to(self, name):
        self["Page"].select_option(
            label=self.tab.locator("option", has_text=re.compile(name)).inner_text()
        )
        self.loaded()

    def click(self, text):
        self.page.get_by_text(text, exact=True).click()

    def add(self, name, role=None):
        if role:
            self["Use it as"].select_option(label=role)
        self["Name of the field"].fill(name)
        self.tab.keyboard.press("Enter")

    def pick(self, name, target):
        self.press(f"Pick {name}")
        self.click(target) if isinstance(target, str) else target.click()
        self.press("Done")

    def marked(self, name):
        self[f"Name of {name}"].focus()
        return self.page.locator(".pw-active").all_text_contents()

    def listed(self):
        return [each.input_value() for each in self.tab.locator("#list [type=text]:visible").all()]

    def table(self):
        return [row.split("\t")[1:] for row in self.tab.locator("#table tr").all_inner_texts()]

    def apply(self, save=None):
        """Save the edits, and run the command that the report shows."""
        with self.tab.expect_download() as download:
            save() if save else self.press("Save edits")
        download.value.save_as(download.value.suggested_filename)
        return self.apply_again()

    def apply_again(self):
        said = ""
        for command in self.tab.inner_text("#next code").split(" && "):
            words = shlex.split(command)[1:]
            result = (self.spawn if words[0] == "crawl" else self.run)("", *words)
            assert result.status == 0, result.err
            said += result.out + result.err
        return said

    def apply_twice(self):
        self.apply()
        wrapper = Path("w.json").read_text()
        assert "nothing to change" in self.apply_again()
        assert Path("w.json").read_text() == wrapper

    def extract(self, html, wrapper="w.json"):
        Path("unseen.html").write_text(html, encoding="utf-8")
        item = self.run(f"extract {wrapper} unseen.html").items[0]
        assert not item.keys() & {"_warnings", "_error"}
        return fields(item)


@pytest.fixture(scope="module")
def tab():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("chromium is not installed")
    with sync_api.sync_playwright() as playwright:
        yield (
            playwright.chromium.launch(executable_path=chromium, args=QUIET)
            .new_context()
            .new_page()
        )


@pytest.fixture
def report(tab, run, spawn):
    """Tests share one tab, since a new one costs as much as a test."""
    errors = []
    tab.set_viewport_size({"width": 1100, "height": 900})
    tab.on("pageerror", lambda error: errors.append(error))
    yield Report(tab, run, spawn)
    tab.evaluate("localStorage.clear()")
    assert errors == []


def learn_from(run, page, count=8):
    Path("pages").mkdir()
    for k in range(count):
        Path(f"pages/{k:02}.html").write_text(page(k), encoding="utf-8")
    assert run("learn pages -o w.json --template plant").status == 0


def teach(page, item):
    """Leaves a wrapper that reads only what *item* has of page 1, so that the rest is no field."""
    Path("pages").mkdir()
    for k in range(8):
        Path(f"pages/{k:02}.html").write_text(page(k), encoding="utf-8")
    learn(map(page, range(8)), examples=[Example(page(1), item)], template="plant").save("w.json")


def teach_title(page):
    teach(page, {"title": truth(1)["title"]})


def test_the_page_the_fields_and_the_table_are_linked(report, learned):
    report.open("report w.json pages").turn_to("05.html")
    assert report.listed()[:2] == ["title", "price"]
    assert report.tab.inner_text('li[data-field="origin"] .share') == "66%"
    assert report.marked("reviews.author") == [each["author"] for each in truth(5)["reviews"]]
    assert report.table()[:2] == [["author", "comment"], [*truth(5)["reviews"][0].values()]]
    report.page.get_by_text(truth(5)["price"]).hover()
    expect(report.tab.locator("#tip")).to_have_text("price")
    expect(report.tab.locator("#list .hover")).to_have_attribute("data-field", "price")
    report.click(truth(5)["price"])
    expect(report["Name of the field"]).to_be_focused()
    report.tab.get_by_role("cell", name=truth(7)["title"]).click()
    expect(report.loaded().page.locator(".pw-active")).to_have_text(truth(7)["title"])


def test_rounds_of_edits_follow_each_other_and_survive_a_reload(report, learned):
    want = truth(20)
    report.open("report w.json pages")
    report["Name of title"].fill("price")
    expect(report.tab.locator("#list")).to_contain_text("The name price is taken.")
    expect(report.tab.locator("#save")).to_be_disabled()
    report["Name of price"].fill("title")
    report["Name of reviews.author"].fill("by")
    report["Keep origin"].uncheck()
    report.apply()
    assert "nothing to change" in report.apply_again()
    item = report.extract(plant(20))
    assert (list(item), item["title"]) == (["price", "title", "reviews"], want["price"])

    report.tab.reload()
    report.loaded()["Name of title"].fill("name")
    expect(report["Name of reviews.author"]).to_have_value("by")
    report.apply()
    assert report.extract(plant(20))["name"] == want["title"]

    report.press("Start over")
    report.apply()
    assert report.extract(plant(20)) == want


def test_an_applied_field_can_be_undone_and_its_name_used_again(report, learned):
    report.open("report w.json pages").turn_to("05.html")
    report.click(truth(5)["price"])
    report.add("cost", "One value of the page")
    report["Name of reviews.author"].fill("by")
    report.apply()
    report.press("Start over")
    report["Name of reviews.author"].fill("by")
    report["Name of price"].fill("cost")
    report["Name of origin"].fill("by")
    report.apply()
    assert list(report.extract(plant(20))) == ["title", "cost", "by", "reviews"]


def test_a_new_report_starts_from_the_edits(report, learned):
    report.open("report w.json pages")["Keep price"].uncheck()
    report["Name of origin"].fill("price")
    expect(report.open("report w.json pages")["Name of origin"]).to_have_value("price")
    report.apply()
    assert report.extract(plant(20))["price"] == truth(20)["origin"]
    report.open("report w.json pages").turn_to("05.html")
    expect(report.tab.locator("#save")).to_be_disabled()
    report.click(truth(5)["price"])
    report.tab.keyboard.type("cost")
    report.apply()
    assert report.extract(plant(20))["cost"] == truth(20)["price"]


def test_clicked_and_selected_values_become_fields(report):
    def tags(k):
        return [word(k * 3 + n + 500) for n in range(2 + k % 3)]

    def page(k):
        extra = f'<p>{"".join(f"<i>{tag}</i> " for tag in tags(k))}</p><img src="/{k * 37}.png">'
        return plant(k, f"{extra}<address>{1900 + k * 3} saw its first seeds</address>")

    teach_title(page)
    report.open("report w.json pages").turn_to("05.html")
    report.click(truth(5)["price"])
    expect(report["Name of the field"]).to_have_value("price")
    report.tab.keyboard.press("Enter")
    report.page.locator("address").dblclick(position={"x": 10, "y": 8})
    expect(report["Value"]).to_have_value("1915")
    report.add("title")
    expect(report.tab.locator("#picker")).to_contain_text("The name title is taken.")
    report.add("year")
    report.click(tags(5)[1])
    report.add("tags", "A list of values of the page")
    report.page.locator("img").click()
    report.add("photo")
    first = truth(5)["reviews"][0]
    report.click(first["author"])
    report.add("author", "One value of each record of a new list")
    report.click(first["comment"])
    report.add("comment", "One value of each record of items")
    report["Rows of the table"].select_option(label="A row for each page")
    assert report.table()[0] == ["price", "year", "tags", "photo", "items", "title"]
    assert "year has a value on 8 of 8 pages" in report.apply()
    assert "nothing to change" in report.apply_again()
    want = truth(22)
    assert report.extract(page(22)) == {
        "title": want["title"],
        "price": want["price"],
        "year": "1966",
        "tags": tags(22),
        "photo": "/814.png",
        "items": want["reviews"],
    }


def test_clicks_correct_and_add_fields_in_a_store(report, run, learned):
    run("store import w.json --pages pages --store s.db")
    report.open("store report --store s.db").turn_to("05.html")
    report.press("Pick origin")
    report.click(truth(5)["title"])
    report["Value"].fill(word(5))
    report.press("Done")
    report.click(truth(5)["reviews"][1]["comment"])
    report["Use it as"].select_option(label="One value of each record of reviews")
    report["Value"].fill(truth(5)["reviews"][1]["comment"].split()[0])
    report.add("variety")
    report["Keep price"].uncheck()
    assert "plant is at version 2" in report.apply()
    assert "nothing to change" in report.apply_again()
    run("store export --store s.db -o out")
    want = truth(23)
    reviews = [each | {"variety": each["comment"].split()[0]} for each in want["reviews"]]
    item = report.extract(plant(23), "out/plant.json")
    assert item == {"title": want["title"], "origin": word(23), "reviews": reviews}
    report.open("store report --store s.db").press("History")
    expect(report.tab.locator("#history")).to_contain_text("dropped price, added reviews.variety")


def test_wanted_fields_come_first_and_a_click_settles_each(report):
    teach_title(plant)
    wrapper = Wrapper.load("w.json")
    wanted = (*wrapper.fields, Field("cost", ()), Field("home", ()))
    doubts = Note("cost", "not_found", "in doubt"), Note("home", "not_found", "not found")
    replace(wrapper, fields=wanted, doubts=doubts).save("w.json")
    report.open("report w.json pages").turn_to("05.html")
    assert report.listed() == ["cost", "home", "title"]
    expect(report.tab.locator("#list li").first).to_contain_text("in doubt")
    for name, value in ("cost", truth(5)["price"]), ("home", truth(5)["origin"]):
        expect(report.tab.locator("#hint")).to_contain_text(f"Click the value of {name}")
        report.click(truth(5)["title"])
        report.click(value)  # A second try is for the same field.
        report.press("Done")
    report.apply()
    want = truth(20)
    assert [*report.extract(plant(20)).values()] == [want["title"], want["price"], want["origin"]]
    assert Wrapper.load("w.json").notes == ()


def test_a_crawls_report_shows_its_gaps_and_its_command_mends_the_table(report, spawn, serve):
    def page(k):
        price = f"<dt>Price:</dt><dd>{truth(k)['price']}</dd>"
        note = f"<aside>Ask for number <u>{900 + k}</u></aside>"
        return plant(k, note).replace(price, "") if k % 8 == 7 else plant(k)

    pages = {f"/plant/{k}": page(k) for k in range(48)}
    pages["/plant/48"] = "<html><body><center>This plant is no longer sold</center></body></html>"
    site = serve(pages | {f"/aisle/{k}": shelf(k) for k in range(3)})
    spawn(f"crawl {site.url} -O items.jsonl {FAST} --fields title,price,isbn")
    before, requests = crawled(site), len(site.asked)
    report.open("store report")
    assert report.tab.locator("#templates a").first.inner_text() == "plant"
    assert report.table()[0] == ["isbn", "title", "price"]
    counts = "48 pages read · 1 not read · 6 pages have no price"
    expect(report.tab.locator("#counts")).to_have_text(counts)
    report.turn_to("/plant/1$")
    report.pick("isbn", truth(1)["origin"])
    report.press("Pages to check")
    expect(report.tab.locator("#misfits")).to_contain_text("This plant is no longer sold")
    report.tab.get_by_text("Which pages").last.click()
    assert report.tab.get_by_role("button", name="Show", exact=True).count() == 6
    report.press("Pick its value there")
    report.loaded().page.locator("u").click()
    report.press("Done")
    report.page.locator(".author").first.click()
    report.add("reviewer", "One value of the page")
    report["Name of title"].fill("name")
    report.apply()
    after = crawled(site)
    assert (after.keys(), len(site.asked)) == (before.keys(), requests)
    for k in range(48):
        assert fields(after[f"/plant/{k}"]) == {
            "name": truth(k)["title"],
            "price": str(900 + k) if k % 8 == 7 else truth(k)["price"],
            "isbn": truth(k)["origin"],
            "reviewer": truth(k)["reviews"][0]["author"],
        }
    assert "nothing to change" in report.apply_again()
    assert crawled(site) == after


def test_500_fields_are_searched_filtered_and_chosen_in_bulk(report, run):
    def page(k):
        rows = range(10 if k else 0, 500)
        cells = [f'<p class="{word(n)}">v{k}x{n * 7 + k}z</p>' * (n in rows) for n in range(500)]
        boxes = (
            f'<div id="{word(n)}">{"".join(cells[n : n + 20])}</div>' for n in range(0, 500, 20)
        )
        return framed("".join(boxes))

    learn_from(run, page, 4)
    report.open("report w.json pages")
    expect(report.tab.locator("#listed")).to_have_text("500 fields")
    report["Filter fields"].select_option(label="Under half")
    expect(report.tab.locator("#listed")).to_have_text("10 fields")
    report.press("Drop")
    expect(report.tab.locator("#status")).to_have_text("10 edits")
    report.press("Undo")
    expect(report.tab.locator("#save")).to_be_disabled()
    report["Filter fields"].select_option(label="All fields")
    last_row = report.tab.locator("#list li").nth(16)
    last_row.evaluate("""(row) => {
        const [list, tick] = [row.parentElement, row.querySelector("input")];
        list.scrollTop += tick.getBoundingClientRect().bottom - list.getBoundingClientRect().bottom;
    }""")
    box = last_row.get_by_role("checkbox").bounding_box()
    report.tab.mouse.click(box["x"] + 8, box["y"] + 8)
    expect(report.tab.locator("#status")).to_have_text("1 edit")
    report["Search fields"].fill("V1X2101")
    report.press("Keep only these")
    report["Search fields"].fill(word(77))
    report.press("Keep")
    report.apply()
    assert sorted(report.extract(page(9)).values()) == ["v9x2109z", "v9x548z"]


def test_it_is_worked_by_keyboard_at_a_phone_s_width(report):
    teach_title(plant)
    report.tab.set_viewport_size({"width": 390, "height": 800})
    keyboard = report.open("report w.json pages").tab.keyboard

    def tab_to(label):
        for _ in range(40):
            keyboard.press("Tab")
            if report.tab.locator(f"{label}:focus").count():
                return
        pytest.fail(f"Tab does not reach {label}")

    tab_to("#find")
    keyboard.type("£")
    keyboard.press("Enter")
    assert report.tab.evaluate("document.documentElement.scrollWidth") == 390
    keyboard.type("cost\n")
    tab_to("#list [type=text]")
    keyboard.press("ArrowDown")
    keyboard.press("Control+a")
    keyboard.type("wrong")
    keyboard.press("Control+z")
    expect(report["Name of title"]).to_have_value("title")
    keyboard.press("Shift+Tab")
    keyboard.press("Space")
    tab_to("#save")
    report.apply(lambda: keyboard.press("Enter"))
    assert report.extract(plant(20)) == {"cost": truth(20)["price"]}


def test_pages_that_did_not_fit_are_grouped_and_the_place_is_marked(report, run):
    def page(k, price=True, extra=""):
        box = f'<p class="price">{truth(k)["price"]}</p>' * price
        extra += f"<em>{truth(k)['price']}</em>" * (not price)
        details = f'<div id="buy">{box}<b class="maker">{word(k + 40)}</b></div>'
        return framed(f"<h1>{word(k)}</h1>{details}{extra}")

    learn_from(run, page)
    for k in range(3):
        Path(f"pages/sold{k}.html").write_text(page(k, price=False))
    Path("pages/sale.html").write_text(page(9, extra="<aside>Half price</aside>"))
    Path("pages/closed.html").write_text("<center>Back in an hour</center>")
    report.open("report w.json pages").press("Pages to check")
    assert report.tab.locator("#misfits strong").all_inner_texts() == [
        "1 page has none of the fields, and may be of another kind",
        "4 pages have a part that no field reads",
        "3 pages have no price",
    ]
    places = report.tab.get_by_role("button", name="Show one")
    places.nth(1).click()
    expect(report.page.locator(".pw-misfit")).to_have_text("Half price")
    places.nth(2).click()
    expect(report.page.locator(".pw-misfit")).to_have_id("buy")
    report.press("Pick its value there")
    report.loaded().page.locator("em").click()
    report.apply()
    for has_box in True, False:
        assert report.extract(page(20, has_box))["price"] == truth(20)["price"]

    run("store import w.json --pages pages/00.html pages/01.html --store s.db")
    feed = run("extract w.json pages/closed.html pages/closed.html").items
    feed.append({"url": "http://nursery.example/a", "_template": None, "_error": "the only one"})
    Path("items.jsonl").write_text("\r\n\r\n".join(map(json.dumps, feed)), encoding="utf-8-sig")
    report.open("store report --store s.db --items items.jsonl")
    expect(report.tab.locator("#misfits")).to_contain_text("2 pages have none of the fields")
    report.tab.get_by_role("link", name="no template").click()
    expect(report.tab.get_by_text("1 page has no template: the only one")).to_be_visible()
    report.tab.get_by_role("link", name="plant").click()
    report["Name of price"].fill("cost")
    report.tab.get_by_role("link", name="no template").click()
    report.tab.reload()
    assert "renamed price to cost" in report.apply()


def test_the_clicked_one_of_equal_values_is_learned(report):
    def rows(k):
        days = [(1 + (k + n) % 9, 1 + (k + n) % 9 + 3 * n) for n in range(3)]
        return [
            {"case": word(3 * k + n), "day": f"{a} May", "posted": f"{b} May"}
            for n, (a, b) in enumerate(days)
        ]

    def page(k):
        cells = ("".join(f"<td>{each}</td>" for each in row.values()) for row in rows(k))
        table = "".join(f"<tr>{each}</tr>" for each in cells)
        counts = f"<b class=count>{k + 2}</b><p>Part {k + 2}, <i>{2 * k - 3} Episodes</i></p>"
        return framed(f"<h1>{word(k)}</h1>{counts}<table>{table}</table>")

    teach(page, {"rows": [{"case": each["case"], "day": each["day"]} for each in rows(1)]})
    report.open("report w.json pages").turn_to("05.html")
    report.page.locator("td").nth(2).click()
    report.add("posted", "One value of each record of rows")
    report.page.locator("i").dblclick(position={"x": 3, "y": 8})
    expect(report["Value"]).to_have_value("7")
    report.add("episodes")
    report.apply_twice()
    for k in 5, 20:
        assert report.extract(page(k)) == {"rows": rows(k), "episodes": str(2 * k - 3)}
    report.pick("rows.day", report.page.locator("td").nth(2))
    report.apply_twice()
    assert [row["day"] for row in report.extract(page(20))["rows"]] == [
        row["posted"] for row in rows(20)
    ]


def test_of_equal_values_the_one_that_a_field_reads_is_marked(report):
    def page(k):
        days = (1 + (k + n * (k != 5)) % 9 for n in range(3 + k % 3))
        return framed(f"<h1>{word(k)}</h1><ol>{''.join(f'<li>{n} May</li>' for n in days)}</ol>")

    teach(page, {"second": "3 May"})
    assert Wrapper.load("w.json").fields[0].sources[0].index == 1
    report.open("report w.json pages").turn_to("05.html")
    expect(report.page.locator("li:nth-child(2) .pw-kept")).to_have_text("6 May")


def game(k):
    """Labelled rows of links. The tags have another label on every fourth page."""
    return {
        "Platforms": [word(k + n + 100) for n in range(1 + (k + 1) % 2)],
        "Keywords" if k % 4 == 2 else "Tags": [word(3 * k + n + 200) for n in range(2 + k % 3)],
        "Makers": [word(2 * k + n + 400) for n in range(2)],
    }


def game_page(k):
    def links(names):
        return ", ".join(f'<a href="/find/{name.lower()}">{name}</a>' for name in names)

    rows = (f"<tr><td>{label}</td><td>{links(each)}</td></tr>" for label, each in game(k).items())
    return framed(f"<h1>{word(k)}</h1><table>{''.join(rows)}</table>")


def test_a_picked_list_has_exactly_the_entries_of_its_row(report):
    teach(game_page, {"tags": game(1)["Tags"]})
    assert report.extract(game_page(22))["tags"] == []
    report.open("report w.json pages").turn_to("05.html")
    report.click(game(5)["Platforms"][0])
    report.add("platforms", "A list of values of the page")
    report.press("Pick tags")
    report.click(game(5)["Tags"][1])
    expect(report.tab.locator("#picker")).to_contain_text("tags is already so on this page")
    expect(report.tab.locator("#status")).to_have_text("1 edit")
    report.press("Go to a page where it is missing")
    report.loaded().click(game(2)["Keywords"][0])
    report.apply_twice()
    for k in 2, 5, 20, 21, 22:
        platforms, tags, _ = game(k).values()
        assert report.extract(game_page(k)) == {"tags": tags, "platforms": platforms}


def test_the_values_of_all_records_become_a_list_of_the_page(report, learned):
    report.open("report w.json pages").turn_to("07.html")
    report.click(truth(7)["reviews"][1]["author"])
    report.add("names", "A list of values of the page")
    report.apply_twice()
    names = [each["author"] for each in truth(22)["reviews"]]
    assert report.extract(plant(22)) == truth(22) | {"names": names}


def test_a_field_of_records_is_picked_on_a_page_where_its_list_has_none(report):
    def page(k):
        own = plant(k).replace('<li class="review"><b class="author">', "<dt class=guest><u>")
        return own.replace("</b><p", "</u><p").replace("</li>", "</dt>") if k == 6 else plant(k)

    teach(page, {"reviews": truth(1)["reviews"]})
    assert report.extract(page(6))["reviews"] == []
    report.open("report w.json pages").turn_to("06.html")
    for name, value in truth(6)["reviews"][1].items():
        report.pick(f"reviews.{name}", value)
    report.apply_twice()
    for k in 6, 21:
        assert report.extract(page(k)) == {"reviews": truth(k)["reviews"]}


def test_picks_in_two_cards_are_two_records(report):
    teach_title(plant)
    report.open("report w.json pages").turn_to("07.html")
    reviews = truth(7)["reviews"]
    report.click(reviews[2]["author"])
    report.add("author", "One value of each record of a new list")
    report.click(reviews[0]["comment"])
    report.add("comment", "One value of each record of items")
    rows = [
        [reviews[2]["author"], "learned on applying"],
        ["learned on applying", reviews[0]["comment"]],
    ]
    assert report.table()[1:] == rows
    report.apply_twice()
    for k in 7, 22:
        assert report.extract(plant(k))["items"] == truth(k)["reviews"]


def test_picks_in_two_rows_of_a_plain_table_are_two_records(report):
    def cast(k):
        return [{"actor": word(5 * k + n), "role": word(5 * k + n + 300)} for n in range(3 + k % 2)]

    def page(k):
        rows = "".join(
            "<tr><td>{actor}</td><td>{role}</td></tr>".format(**each) for each in cast(k)
        )
        return plant(k, f"<table>{rows}</table>")

    teach_title(page)
    report.open("report w.json pages").turn_to("05.html")
    report.click(cast(5)[0]["actor"])
    report.add("actor", "One value of each record of a new list")
    report.click(cast(5)[2]["role"])
    report.add("role", "One value of each record of items")
    report.apply_twice()
    assert report.extract(page(20))["items"] == cast(20)


def test_a_selection_neither_keeps_a_dropped_field_nor_may_cut_a_word(report, learned):
    report.open("report w.json pages").turn_to("05.html")
    report["Keep title"].uncheck()
    report.page.locator("h1").dblclick(position={"x": 10, "y": 15})
    expect(report["Value"]).to_have_value(word(5))
    report["Value"].fill(word(5)[:-2])
    expect(report.tab.locator("#picker")).to_contain_text("Take whole words")
    expect(report.tab.locator("#use")).to_be_disabled()
    expect(report["Keep title"]).not_to_be_checked()
    report.click(truth(5)["title"])
    report.press("Keep field")
    expect(report["Keep title"]).to_be_checked()


def test_banners_and_overlays_do_not_take_the_clicks(report):
    style = "inset: 0; background: white"
    covers = (
        f'<noscript><div style="position: fixed; {style}">Turn on scripts</div>'
        "<style>main { display: none }</style></noscript>"
        f'<div style="position: absolute; {style}">Loading</div>'
        f'<div style="position: fixed; {style}; height: 40%">We use cookies</div>'
    )
    teach_title(lambda k: plant(k, covers))
    report.open("report w.json pages").turn_to("05.html")
    report.click(truth(5)["price"])
    expect(report["Value"]).to_have_value(truth(5)["price"])


def test_content_comes_before_links_and_buttons(report, run):
    def page(k):
        tags = "".join(f"<li class=tag>{word(k % 3 + n + 500)}</li>" for n in range(k % 4))
        return framed(
            f'<a class=account href="//accounts.example/in?next=/{k}">Log in</a>'
            f"<p class=follow><a class=btn>{word(k + 700)} {k}</a></p>"
            f"<h1>{word(k)}</h1><b class=author>{word(k % 3 + 50)}</b><ul class=tags>{tags}</ul>"
        )

    learn_from(run, page)
    report.open("report w.json pages")["Filter fields"].select_option(label="All fields")
    report.press("Keep")
    assert report.listed()[:3] == report.table()[0][:3] == ["title", "author", "tags"]
    assert len(report.listed()) > 4


def test_edits_belong_to_their_template_and_two_tabs_share_them(report, run):
    teach(plant, {"title": truth(1)["title"], "price": truth(1)["price"]})
    run("learn pages -o other.json --template bush")
    run("store import w.json other.json --pages pages --store s.db")
    report.open("store report --store s.db")["Name of title"].fill("name")
    assert report.tab.locator("#templates a").all_inner_texts() == ["plant", "bush (no rows)"]
    report["Search fields"].fill("name")
    second = Report(report.tab.context.new_page(), run)
    second.tab.goto(report.tab.url)
    second.loaded()["Name of price"].fill("cost")
    expect(report.tab.locator("#status")).to_have_text("2 edits")
    second.tab.close()
    report["Name of title"].fill("heading")
    report.tab.get_by_role("link", name="bush").click()
    expect(report["Search fields"]).to_have_value("")
    report.tab.keyboard.press("Control+z")
    expect(report.tab.locator("#undo")).to_be_disabled()
    assert "renamed title to heading, renamed price to cost" in report.apply()
    report.open("store report --store s.db").press("History")
    expect(report.tab.locator("#history")).to_contain_text("renamed: price to cost")


def test_two_layouts_are_named_and_a_pick_corrects_the_one_in_view(report, run):
    def boxed(k):
        item = truth(k)
        return f"<div id=top><h2>{item['title']}</h2><s>£{k + 50}</s><em>{item['price']}</em></div>"

    for name, page, price in ("plant", plant, truth(1)["price"]), ("plant+1", boxed, "£51"):
        Path(name).mkdir()
        for k in range(6):
            Path(f"{name}/{k}.html").write_text(page(k), encoding="utf-8")
        example = Example(page(1), {"title": truth(1)["title"], "price": price})
        learn(map(page, range(6)), examples=[example], template="plant").save(f"{name}.json")
    run("store import plant.json plant+1.json --pages plant plant+1 --store s.db")
    report.open("store report --store s.db").tab.get_by_text("plant, layout 2 of 2").click()
    report.press("Pick price")
    expect(report.tab.locator("#hint")).to_contain_text("That corrects layout 2 of 2 only")
    report.page.locator("em").click()
    report.apply()
    run("store export --store s.db -o out")
    for name, page in ("plant", plant), ("plant+1", boxed):
        assert report.extract(page(20), f"out/{name}.json")["price"] == truth(20)["price"]


def test_a_field_is_renamed_where_it_is_clicked_on_a_small_screen(report, run, learned):
    report.tab.set_viewport_size({"width": 390, "height": 700})
    names = ["plant", *(f"shrubs-of-kind-{n}" for n in range(4))]
    for name in names:
        replace(Wrapper.load("w.json"), template=name).save(f"{name}.json")
    run("store import --store s.db", *(f"{name}.json" for name in names), "--pages", "pages")
    report.open("store report --store s.db").turn_to("05.html")
    expect(report.tab.locator("#templates a").last).to_be_in_viewport(ratio=1)
    report.click(truth(5)["price"])
    expect(report["Name of the field"]).to_be_in_viewport(ratio=1)
    report.tab.keyboard.type("cost")
    assert report["Keep price"].bounding_box()["height"] >= 24
    assert "renamed price to cost" in report.apply()


def test_a_report_has_no_token_and_no_account_but_its_links_can_be_picked(report, run):
    def page(k):
        head = f'<meta name=csrf content=SECRETmeta{k}><script>key = "SECRETscript"</script>'
        account = (
            '<div><b title=SECRETann>SECRETann</b><a href="/bye?token=SECRETlink">Log out</a></div>'
        )
        extra = (
            f'<p data-csrf=SECRET+1><input type=hidden name=csrf value="SECRETinput{k}"></p>'
            f'<a class=leaflet href="/{k}.pdf?access_token=SECRETfile">Leaflet</a>'
        )
        return plant(k, extra).replace("</head><body>", f"{head}</head><body>{account}")

    learn_from(run, page)
    report.open("report w.json pages").turn_to("05.html")
    assert "SECRET" not in Path("report.html").read_text()
    report.click("Leaflet")
    report["Use it as"].select_option(label="One value of the page")
    report.press("Link")
    report.add("paper")
    report.apply_twice()
    assert report.extract(page(20))["paper"] == "/20.pdf?access_token=SECRETfile"


@pytest.fixture
def witness():
    """A server on loopback that notes each connection, and each path that is asked for."""

    class Handler(BaseHTTPRequestHandler):
        def setup(self):
            self.server.connections += 1
            super().setup()

        def do_GET(self):
            self.server.paths.add(self.path)
            self.send_response(200)
            self.send_header("Content-Type", "text/css")
            self.end_headers()
            self.wfile.write(b"h1 { font-size: 50px }")

        do_POST = do_GET

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.connections, server.paths = 0, set()
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def test_a_page_keeps_its_look_but_runs_nothing_and_requests_nothing(report, run, witness):
    url, ran = f"http://127.0.0.1:{witness.server_port}", "top.document.title = 'ran'"
    active = f"""
        <script>{ran}</script><script src="{url}/js"></script><base href="{url}/">
        <link rel="stylesheet" href="{url}/css"><link rel="preconnect" href="{url}">
        <link rel="prefetch" href="{url}/next"><meta http-equiv="refresh" content="0;{url}/away">
        <style>@import "{url}/import"; @font-face {{ font-family: f; src: url({url}/font) }}
        h1 {{ color: rgb(1, 2, 3); font-family: f }}</style>
        <iframe src="{url}/frame"></iframe><object data="{url}/object"></object>
        <video src="{url}/video" poster="{url}/poster" autoplay></video>
        <img name="querySelectorAll" src="{url}/picture" width="90" height="70" onerror="{ran}">
        <svg onload="{ran}"><image href="{url}/svg"/></svg>
        <p style="background: url({url}/back); margin-left: 33px" onclick="{ran}">
        <a href="{url}/link" ping="{url}/ping">More</a> <a href="javascript:{ran}">Less</a></p>
        <form action="{url}/form" method="post"><input name="q"><button>Send</button></form>
        <div style="position: fixed; inset: 0; background: white">Loading</div>"""
    text = "</script></style><!--<script>\"'$data"

    def page(k):
        return plant(k, active, title=word(k) + text.replace("<", "&lt;") * (k == 1))

    learn_from(run, page, 6)
    report.open("report w.json pages").turn_to("01.html")
    for label in "More", "Less", "Send":
        report.click(label)
    expect(report.page.locator("h1")).to_have_text(word(1) + text)
    expect(report.page.locator("h1")).to_have_css("color", "rgb(1, 2, 3)")
    expect(report.page.locator("p[style]")).to_have_css("margin-left", "33px")
    assert report.page.locator("img").bounding_box()["height"] == 70
    expect(report.tab.locator('li[data-field="title"]')).to_contain_text(text)
    report.tab.wait_for_load_state("networkidle")
    assert (witness.connections, report.tab.title()) == (0, "prefixwrap report")

    report["Look of the page"].select_option(label="Fetch styles and pictures")
    expect(report.page.locator("h1")).to_have_css("font-size", "50px")
    report.loaded().click("Send")
    looks = {"/css", "/import", "/font", "/picture", "/back"}
    assert {"/css", "/import"} <= witness.paths <= looks
    assert report.tab.title() == "prefixwrap report"


def test_values_are_marked_by_their_text_where_a_source_gives_no_element(report):
    page = Page("Ada (36)\nBob (41)\n")
    people = [{"name": "Ada", "age": "36"}, {"name": "Bob", "age": "41"}]
    learn([page], examples=[Example(page, {"people": people})]).save("w.json")
    Path("new.txt").write_text("Cy (17)\nDi (7)\nEd (7)\n")
    report.open("report w.json new.txt")
    assert report.marked("people.age") == ["17", "7", "7"]
