"""`edit --from`, with files as a report saves them."""

import json
from dataclasses import replace
from pathlib import Path
from random import Random

import pytest
from plants import fields, framed, plant, truth, word

from scrapy_prefixwrap import Example, Page, Wrapper, learn
from scrapy_prefixwrap.editing.clicks import elements_of
from scrapy_prefixwrap.learning import widen
from scrapy_prefixwrap.notes import Note

RELEASED = Path(__file__).parents[1] / "released" / "edits-format-1.json"

pytestmark = pytest.mark.usefixtures("learned")


@pytest.fixture
def apply(run):
    def apply(*saved):
        edits = {"fields": saved, "pages": [f"pages/{k:02}.html" for k in range(8)]}
        Path("edits.json").write_text(json.dumps({"format": 2, "edits": {"plant": edits}}))
        return run("edit w.json --from edits.json")

    return apply


def item(html):
    return fields(Wrapper.load("w.json").extract(html))


def pick(page, value, *record):
    return {"page": f"pages/{page:02}.html", "values": value.split("\n"), "record": record}


def save_pages(make):
    for k in range(8):
        Path(f"pages/{k:02}.html").write_text(make(k), encoding="utf-8")
    return [make(k) for k in range(8)]


def test_edits_of_format_1_apply_and_may_be_repeated(run):
    run("edit w.json --drop price")
    want = truth(4)
    reviews = [{"by": want["reviews"][0]["author"]}]
    for said in "renamed title to name", "nothing to change":
        assert said in run("edit w.json --from", str(RELEASED)).err
        assert item(plant(4)) == {"name": want["title"], "price": want["price"], "reviews": reviews}


def test_edits_of_format_2_apply_and_may_be_repeated(run):
    want = truth(20)
    reviews = [{"by": each["author"]} for each in want["reviews"]]
    for said in "renamed title to name", "nothing to change":
        assert said in run("edit w.json --from", str(RELEASED.with_stem("edits-format-2"))).err
        assert item(plant(20)) == {
            "name": want["title"],
            "price": want["price"],
            "reviews": reviews,
            "genus": word(20),
        }


def test_swapped_names_stay_swapped(apply):
    for _ in range(2):
        apply(
            {"name": "price", "was": ["title"], "position": 0},
            {"name": "title", "was": ["price"], "position": 1},
        )
        assert item(plant(4))["price"] == truth(4)["title"]


def test_a_field_that_has_moved_is_known_by_its_name_unless_that_is_ambiguous(apply):
    assert apply({"name": "from", "was": ["origin"], "position": 0}).status == 0
    assert list(item(plant(4))) == ["title", "price", "from", "reviews"]
    assert "make a new report" in apply({"name": "title", "was": ["price"], "position": 9}).error


def test_a_picked_field_leaves_the_others_as_they_are_and_outlives_widening(apply):
    old = Wrapper.load("w.json")
    new = {"name": "genus", "new": True, "picks": [pick(1, word(1))]}
    assert "genus has a value on 8 of 8 pages" in apply(new).err
    assert "nothing to change" in apply(new).err
    wrapper = Wrapper.load("w.json")
    assert wrapper.fields[:-1] == old.fields
    assert item(plant(20)) == truth(20) | {"genus": word(20)}
    wider = widen(wrapper, [plant(k, f"<p>{k * 9} cm</p>" * (k > 8)) for k in range(16)])
    assert wider.extract(plant(20))["genus"] == word(20)


def test_a_picked_field_alone_still_tells_which_pages_fit(apply, run):
    dropped = [{"name": name, "keep": False} for name in truth(0)]
    apply(*dropped, {"name": "genus", "new": True, "picks": [pick(1, word(1))]})
    assert item(plant(20)) == {"genus": word(20)}
    assert "_error" in run("extract w.json stranger.html").items[0]
    run("edit w.json --keep price")
    assert item(plant(20)) == {"genus": word(20), "price": truth(20)["price"]}


def test_a_field_of_records_is_corrected_beside_a_dropped_one(apply):
    comment = {"name": "comment", "picks": [pick(1, truth(1)["reviews"][1]["comment"][:-5], 1)]}
    apply({"name": "reviews", "fields": [{"name": "author", "keep": False}, comment]})
    wanted = [{"comment": each["comment"][:-5]} for each in truth(23)["reviews"]]
    assert item(plant(23))["reviews"] == wanted
    apply({"name": "reviews", "fields": [{"name": "author", "keep": True}]})
    assert item(plant(23))["reviews"][0]["author"] == truth(23)["reviews"][0]["author"]


def busy_listing(k):
    """Rows of which some are given twice, have a badge or a list, or name their shop elsewhere."""

    def row(n):
        badge = f"<em class=badge>{word(n + 300)}</em>" * (n % 3 == 0)
        shop = f"<span class={'near' if n % 2 else 'far'}>{word(n % 3 + 600)}</span>"
        shop = f"<address>{shop}</address>" if n % 2 else f"<footer><small>{shop}</small></footer>"
        sizes = "".join(f"<li><b>{n + s} cm</b><i>£{n + 2 * s}</i></li>" for s in range(n % 4))
        inside = f"<h3>{word(n)}</h3>{badge}{shop}<ul>{sizes}</ul><div><p><u>In stock</u></p></div>"
        return f"<div class=row>{inside}</div>" * (1 + (n % 5 == 0))

    rows = "".join(map(row, range(9 * k, 9 * k + 9)))
    return framed(f"<h1>{word(k + 900)}</h1><main>{rows}</main>")


def test_a_pick_is_refused_if_a_list_by_column_would_repeat_one_cell_in_every_record(apply):
    def rows(k):
        return [{"size": f"{k + n} cm", "name": word(9 * k + n)} for n in range(3 + k % 2)]

    def page(k):
        lines = ("".join(f"<td>{row[key]}</td>" for row in rows(k)) for key in ("size", "name"))
        return framed("<table><tr class=size>{}</tr><tr class=name>{}</tr></table>".format(*lines))

    pages = save_pages(page)
    learn(pages, examples=[Example(pages[1], {"rows": rows(1)})], template="plant").save("w.json")
    assert Wrapper.load("w.json").listing.across
    size = {"name": "size", "picks": [pick(1, "2", 1)]}
    assert "laid out by column" in apply({"name": "rows", "fields": [size]}).error
    assert item(page(21))["rows"] == rows(21)


@pytest.mark.parametrize("value", [word(10), "In stock"])
def test_a_pick_in_a_record_leaves_a_busy_list_as_it_is(apply, run, value):
    save_pages(busy_listing)
    run("learn pages -o w.json --template plant")
    name, before = Wrapper.load("w.json").listing.name, item(busy_listing(20))
    new = {"name": "picked", "new": True, "picks": [pick(1, value, 1)]}
    assert apply({"name": name, "fields": [new, {"name": "badge", "keep": False}]}).status == 0
    run(f"edit w.json --keep {name}.badge")
    after = item(busy_listing(20))
    picked = [record.pop("picked") for record in after[name]]
    assert after == before
    assert picked == [value if value == "In stock" else each["title"] for each in before[name]]


def test_a_pick_finds_its_record_where_a_round_of_edits_has_moved_it(apply, run):
    def page(k):
        unsigned = f'<li class="review"><p class="comment">{word(k + 700)} grew</p></li>'
        return plant(k).replace('"reviews">', f'"reviews">{unsigned * (k % 2)}')

    save_pages(page)
    run("learn pages -o w.json --template plant")
    author = truth(1)["reviews"][0]["author"]
    picks = [pick(1, author, 1) | {"beside": [author]}]
    edits = [{"name": "comment", "keep": False}, {"name": "by", "new": True, "picks": picks}]
    assert apply({"name": "reviews", "fields": edits}).status == 0
    assert item(page(1))["reviews"][0] == {"author": author, "by": author}
    assert "nothing to change" in apply({"name": "reviews", "fields": edits}).err


def test_a_store_learns_a_pick_on_a_page_of_an_earlier_sample(run):
    run("store import w.json --store s.db --pages pages/00.html pages/01.html pages/02.html")
    run("edit w.json --rename title=name")
    run("store import w.json --store s.db --pages pages/03.html pages/04.html pages/05.html")
    new = {"name": "genus", "new": True, "picks": [pick(1, word(1))]}
    Path("edits.json").write_text(json.dumps({"format": 2, "edits": {"plant": {"fields": [new]}}}))
    assert "genus has a value on 4 of 4" in run("store edit --store s.db --from edits.json").out


def test_a_list_is_picked_with_its_entries(apply):
    def tags(k):
        return [word(k * 3 + n + 500) for n in range(2 + k % 3)]

    def page(k):
        return plant(k, f"<p>{''.join(f'<i>{tag}</i> ' for tag in tags(k))}</p>")

    save_pages(page)
    apply({"name": "tags", "new": True, "many": True, "picks": [pick(2, "\n".join(tags(2)))]})
    assert item(page(22))["tags"] == tags(22)


def test_a_corrected_number_stays_a_number(apply):
    def page(k):
        return framed(f"<h1>{word(k)}</h1><s>£{k + 20}.50</s><p>Now <b>£{k + 10}.25</b></p>")

    pages = save_pages(page)
    learn(pages, examples=[Example(pages[0], {"price": 20.5})], template="plant").save("w.json")
    apply({"name": "price", "picks": [pick(1, "£11.25")]})
    assert item(page(30)) == {"price": 40.25}


def test_a_correction_says_where_it_leaves_no_value_and_a_second_pick_mends_that(apply):
    def page(k):
        offer = f"<div class=offer>Today <b>£{k + 10}.50</b></div>" if k % 3 == 0 else ""
        return framed(f"<h1>{word(k)}</h1><p class=price>£{k + 30}.00</p>{offer}")

    pages = save_pages(page)
    learn(pages, examples=[Example(pages[1], {"price": "£31.00"})], template="plant").save("w.json")
    picks = [pick(6, "£16.50"), pick(1, "£31.00")]
    assert "price is now null on 5 of them" in apply({"name": "price", "picks": picks[:1]}).err
    assert "warning" not in apply({"name": "price", "picks": picks}).err
    assert [item(page(k))["price"] for k in (20, 21)] == ["£50.00", "£31.50"]


@pytest.mark.parametrize("seed", range(4))
def test_a_clicked_cell_gives_its_column_whatever_other_cells_equal_it(apply, seed):
    chance = Random(seed)
    tables = [[chance.choices("123", k=4) for _ in range(3)] for _ in range(9)]
    row, column = chance.randrange(3), chance.randrange(4)
    tables[1] = [["2"] * 4] * 3

    def page(k):
        cells = ("".join(f"<td>{cell}</td>" for cell in each) for each in tables[k])
        rows = (f"<tr><th>{word(3 * k + n)}</th>{each}</tr>" for n, each in enumerate(cells))
        return framed(f"<table>{''.join(rows)}</table>")

    pages = save_pages(page)
    names = [{"name": word(3 + n)} for n in range(3)]
    learn(pages, examples=[Example(pages[1], {"rows": names})], template="plant").save("w.json")
    cells = [n for n, each in enumerate(elements_of(Page(pages[1]))) if each.tag == "td"]
    clicked = pick(1, "2", row) | {"elements": [cells[4 * row + column]], "beside": ["2"]}
    edits = {"name": "rows", "fields": [{"name": "score", "new": True, "picks": [clicked]}]}
    assert apply(edits).status == 0
    assert "nothing to change" in apply(edits).err
    assert [each["score"] for each in item(page(8))["rows"]] == [r[column] for r in tables[8]]


def test_a_value_and_a_part_of_it_are_picked_in_one_element(apply):
    def page(k):
        return plant(
            k, f"<p>{k + 2} of {word(k)}</p><p>{k + 2} of {word(k) if k == 1 else 'all'}</p>"
        )

    clicked = {"elements": [len(elements_of(Page(save_pages(page)[1]))) - 2]}
    values = {"size": f"3 of {word(1)}", "count": "3", "kind": word(1)}
    apply(*({"name": k, "new": True, "picks": [pick(1, v) | clicked]} for k, v in values.items()))
    assert item(page(20)) == truth(20) | {"size": "22 of all", "count": "22", "kind": "all"}


def test_a_pick_that_fills_a_gap_is_refused_if_other_pages_would_change(apply):
    error = apply({"name": "origin", "picks": [pick(3, truth(3)["price"])]}).error
    assert "would lose its present value" in error
    assert item(plant(20)) == truth(20)


def test_a_note_follows_its_field_until_a_pick_settles_it(apply):
    wrapper = Wrapper.load("w.json")
    wanted = replace(wrapper.fields[0], name="genus", sources=())
    note = Note("genus", "not_found", "not found")
    replace(wrapper, fields=(*wrapper.fields, wanted), doubts=(note,)).save("w.json")
    apply({"name": "kind", "was": ["genus"]})
    assert Wrapper.load("w.json").notes == ("kind: not found",)
    apply({"name": "kind", "was": ["genus"], "picks": [pick(1, word(1))]})
    assert (Wrapper.load("w.json").notes, item(plant(20))["kind"]) == ((), word(20))


@pytest.mark.parametrize(
    ("saved", "message"),
    [
        ({"name": "cost", "was": ["prize"]}, "no field 'prize': did you mean 'price'?"),
        ({"name": "_x", "new": True}, "is no name"),
        ({"name": "url", "new": True}, "'url' is taken"),
        ({"name": "title", "keep": "yes"}, "are damaged: Expected `bool | null`"),
        ({"name": "title", "picks": [pick(1, "Nowhere")]}, "is not on the page"),
        ({"name": "title", "picks": [pick(99, "Gone")]}, "99.html: the file cannot be read"),
        ({"name": "reviews", "picks": [pick(1, "Home")]}, "no field 'reviews'"),
        ({"name": "title", "fields": [{"name": "x", "new": True}]}, "no field 'title.x'"),
        (
            {"name": "reviews", "fields": [{"name": "author", "picks": [pick(1, "Home", 7)]}]},
            "lacks the record of reviews.author",
        ),
    ],
)
def test_an_error_is_one_line_and_changes_nothing(apply, saved, message):
    wrapper = Path("w.json").read_bytes()
    assert message in apply(saved).error
    assert Path("w.json").read_bytes() == wrapper
