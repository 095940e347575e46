"""learn, extract, show, explain and edit."""

import json
import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest
from plants import fields, plant, truth

from scrapy_prefixwrap import Example, Page, Wrapper, learn
from scrapy_prefixwrap.editing import Edits
from scrapy_prefixwrap.learning import widen

pytestmark = pytest.mark.usefixtures("learned")


def test_extract_gives_a_line_for_each_page_in_order(run):
    result = run("extract w.json pages/05.html stranger.html pages")
    first, misfit, *rest = result.items
    assert [fields(item) for item in (first, *rest)] == [truth(k) for k in (5, *range(12))]
    assert set(fields(misfit).values()) == {None}
    assert (misfit["_file"], "no <main>" in misfit["_error"]) == ("stranger.html", True)
    assert (result.status, result.err) == (0, "1 of 14 pages did not fit: see their _error\n")


def test_extract_types_values(run):
    assert run("extract w.json pages/01.html --typed").items[0]["price"] == 10.23


def test_workers_give_what_one_process_gives(run, spawn):
    line = "extract w.json stranger.html" + " pages" * 20
    assert spawn(line, "-j", "2") == run(line, "-j", "1")


def test_extract_prints_before_it_has_read_everything_and_stops_with_its_reader(start):
    os.mkfifo("never.html")  # Opening it would wait for ever.
    process = start("extract w.json -j 2" + " pages" * 100, "never.html")
    assert fields(json.loads(process.stdout.readline())) == truth(0)
    process.stdout.close()
    assert (process.wait(60), process.stderr.read()) == (1, "")


def test_progress_shows_on_a_terminal(start):
    termios = pytest.importorskip("termios")
    fcntl = pytest.importorskip("fcntl")
    screen, terminal = os.openpty()
    fcntl.ioctl(terminal, termios.TIOCSWINSZ, bytes([24, 0, 80, 0, 0, 0, 0, 0]))
    process = start("extract w.json pages", stderr=terminal)
    os.close(terminal)
    assert len(process.stdout.readlines()) == 12
    shown = b""
    with suppress(OSError), os.fdopen(screen, "rb", buffering=0) as stream:
        while chunk := stream.read(1000):
            shown += chunk
    assert b"0/12" in shown


@pytest.mark.parametrize(
    "saved",
    [
        lambda page: page.encode("utf-8-sig"),
        lambda page: page.encode("utf-16"),
        lambda page: page.replace("><", ">\r\n\r\n<").encode(),
        lambda page: page.replace("utf-8", "windows-1252").encode("cp1252"),
        lambda page: page.replace(" café", "\xa0café").encode(),
    ],
    ids=["bom", "utf-16", "crlf", "cp1252", "no-break-space"],
)
def test_a_page_as_people_save_it(run, saved):
    Path("saved").mkdir()
    Path("saved/PAGE.HTM").write_bytes(saved(plant(20)))
    assert [fields(item) for item in run("extract w.json saved").items] == [truth(20)]


def test_help_imports_no_scrapy(start):
    command = [sys.executable, "-X", "importtime", "-m", "scrapy_prefixwrap", "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "scrapy_prefixwrap.cli.files" in imported
    assert not imported & {"scrapy", "twisted"}


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("extract w.json pages gone.html", "gone.html: No such file"),
        ("extract gone.json pages", "gone.json: No such file"),
        ("extract w.json empty", "empty: no .html"),
        ("extract stranger.html pages", "stranger.html: not a wrapper"),
        ("show cut.json", "cut.json: not a wrapper"),
        ("show bare.json", "bare.json: a damaged wrapper"),
        ("show pages", "pages: Is a directory"),
        ("learn stranger.html -o new.json", "two different pages"),
        ("learn stranger.html stranger.html -o new.json", "two different pages"),
        ("learn pages/01.html stranger.html -o new.json", "in common"),
        ("learn pages -o gone/new.json", "gone/new.json: No such file"),
        ("report w.json gone.html -o new.json", "gone.html: No such file"),
        ("export w.json --typed", "only with --schema"),
        ("edit w.json", "give --rename"),
        ("edit w.json --drop prize", "no field 'prize': did you mean 'price'?"),
        ("edit w.json --rename title=price", "'price' is taken"),
        ("edit w.json --rename title=url", "'url' is taken"),
        ("edit w.json --rename title=_error", "is no name"),
        ("edit w.json --rename title=a.b", "is no name"),
        ("edit w.json --drop title --keep title", "both dropped and kept"),
        ("edit w.json --drop title --drop price --drop origin --drop reviews", "no field"),
        ("edit w.json --from cut.json", "cut.json: not a file of edits"),
        ("edit w.json --from other.json", "no edits for the template 'plant'"),
        ("edit w.json --from odd.json", "are damaged"),
        ("edit w.json --from newer.json", "need a newer"),
    ],
)
def test_an_error_is_one_line_and_changes_nothing(run, line, message):
    wrapper = Path("w.json").read_bytes()
    Path("empty").mkdir()
    Path("cut.json").write_bytes(wrapper[:200])
    Path("bare.json").write_text('{"format": 1}')
    Path("other.json").write_text('{"format": 1, "edits": {"tree": {}}}')
    Path("odd.json").write_text('{"format": 1, "edits": {"plant": {"drop": "title"}}}')
    Path("newer.json").write_text('{"format": 3}')
    assert message in run(line).error
    assert not Path("new.json").exists()
    assert Path("w.json").read_bytes() == wrapper


def test_show_prints_the_expression_and_sample_values(run):
    shown = run("show w.json").out
    assert "<h1>Δtitle</h1>" in shown
    assert "\nreviews[]\n  author " in shown
    assert " café'" in shown


def test_explain_says_where_a_page_parts_from_the_wrapper(run):
    Path("sale.html").write_text(plant(1, "<aside>Half price</aside>"), encoding="utf-8")
    said = run("explain w.json pages/00.html sale.html stranger.html").out
    assert "pages/00.html: fits\n  no value for origin\n" in said
    assert "sale.html: fits in part" in said
    assert "  unknown aside 'Half price' in <main>\n" in said
    assert "stranger.html: does not fit" in said


def test_explain_says_what_a_sample_lacks(run):
    said = run("explain w.json pages/01.html pages/05.html").out
    assert "the list that has reviews.author has not shown two lengths" in said
    assert run("explain w.json pages").out.endswith(
        "The 12 pages that fit leave nothing open as a sample.\n"
    )


def test_edit_renames_drops_and_keeps(run):
    run("edit w.json --rename title=price --rename price=title --rename reviews.author=by")
    run("edit w.json --drop origin --drop reviews.comment -o new.json")
    want = truth(4)
    assert fields(run("extract new.json pages/04.html").items[0]) == {
        "price": want["title"],
        "title": want["price"],
        "reviews": [{"by": want["reviews"][0]["author"]}],
    }
    run("edit new.json --keep origin --keep reviews.comment")
    assert Wrapper.load("new.json") == Wrapper.load("w.json")


def test_edits_outlive_widening():
    edited = Edits({"title": "name"}, ("price",)).apply(Wrapper.load("w.json"))
    pages = [plant(k, f'<p class="height">{k * 9} cm</p>' * (k > 8)) for k in range(16)]
    item = widen(edited, pages).extract(plant(20))
    assert item["name"] == truth(20)["title"]
    assert truth(20)["price"] not in item.values()
    assert list(fields(item)) == ["name", "origin", "reviews", "height"]


def test_island_fields_are_shown_renamed_and_dropped(run):
    page = Page("Ada (36) Oslo\nBob (41) Rome\n")
    people = [
        {"name": "Ada", "age": "36", "town": "Oslo"},
        {"name": "Bob", "age": "41", "town": "Rome"},
    ]
    learn([page], examples=[Example(page, {"people": people})]).save("w.json")
    assert "people = A( " in run("show w.json").out
    run("edit w.json --rename people.age=years --drop people.town")
    item = Wrapper.load("w.json").extract("Cy (7) Bern\n")
    assert item["people"] == [{"name": "Cy", "years": "7"}]
