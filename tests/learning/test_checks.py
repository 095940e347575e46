"""A page that fits, but cannot give a field, has null there and says why."""

import json

import pytest
from samples import Maker, each, fields, html

from scrapy_prefixwrap import Example, Wrapper, learn
from scrapy_prefixwrap.learning import relearn, widen

HEADS = ("Team", "Won", "Lost")
SWAPPED = ("Team", "Lost", "Won")
MOVED = "its cell stands under another header"


def teams(seed):
    maker = Maker(seed)
    return [
        {"Team": name, "Won": str(maker.randint(10, 49)), "Lost": str(maker.randint(50, 99))}
        for name in maker.names(3, 6)
    ]


def table(seed, heads=HEADS, tag="th", most=None):
    rows = (each("<td>{}</td>", [row[head] for head in heads]) for row in teams(seed)[:most])
    top = each(f"<{tag}>{{}}</{tag}>", heads)
    return html(f"<h1>Round {seed}</h1><table>{each('<tr>{}</tr>', [top, *rows])}</table>")


def wrapper_of(page, item=None):
    pages = [page(seed) for seed in range(8)]
    return Wrapper.loads(learn(pages, examples=[Example(pages[0], item)] if item else ()).dumps())


@pytest.mark.parametrize("tag", ["th", "td"])
def test_a_taught_field_is_null_when_its_column_has_moved(tag):
    first = teams(0)[0]
    wanted = {"rows": [{"name": first["Team"], "wins": first["Won"]}]}
    wrapper = wrapper_of(lambda seed: table(seed, tag=tag), wanted)
    rows = [{"name": row["Team"], "wins": row["Won"]} for row in teams(20)]
    assert fields(wrapper.extract(table(20, tag=tag))) == {"rows": rows}
    assert fields(wrapper.extract(table(20, SWAPPED, tag))) == {
        "rows": [{**row, "wins": None} for row in rows],
        "_warnings": [f"wins: {MOVED}"],
    }


def test_a_column_taught_as_a_list_of_strings_is_checked_too():
    wrapper = wrapper_of(table, {"wins": [row["Won"] for row in teams(0)]})
    item = fields(wrapper.extract(table(20, SWAPPED)))
    assert item == {"wins": [], "_warnings": [f"wins: {MOVED}"]}


@pytest.mark.parametrize("item", [None, {"won": teams(0)[0]["Won"]}])
def test_a_table_of_one_row_is_checked_too(item):
    wrapper = wrapper_of(lambda seed: table(seed, most=1), item)
    assert wrapper.extract(table(20, most=1))["won"] == teams(20)[0]["Won"]
    swapped = wrapper.extract(table(20, SWAPPED, most=1))
    assert swapped["won"] is None
    assert f"won: {MOVED}" in swapped["_warnings"]


def test_headers_are_checked_after_a_widening_and_follow_a_redesign():
    wrapper = wrapper_of(table, {"wins": [row["Won"] for row in teams(0)]})
    old = [table(seed) for seed in range(10)]
    assert widen(wrapper, old).extract(table(20, SWAPPED))["wins"] == []
    moved = relearn(wrapper, old, [table(seed, SWAPPED) for seed in range(10, 20)])
    assert moved.extract(table(20, SWAPPED))["wins"] == [row["Won"] for row in teams(20)]
    assert moved.extract(table(20))["wins"] == []


@pytest.mark.parametrize("row", ["<dt>{}</dt><dd>{}</dd>", "<b>{}:</b> {}<br>", "<p>{}: {}</p>"])
@pytest.mark.parametrize("item", [None, {"team": teams(0)[0]["Team"], "round": "Round 0"}])
def test_translated_labels_give_null_with_a_reason(row, item):
    def page(seed, labels=HEADS):
        rows = map(row.format, labels, teams(seed)[0].values())
        return html(f"<nav>x</nav><h1>Round {seed}</h1><hr><div>{''.join(rows)}</div><p>y</p>")

    wrapper = wrapper_of(page, item)
    found = wrapper.extract(page(20, ("Verein", "Siege", "Niederlagen")))
    assert found["team"] is None
    assert "team: its label is not there, and unknown ones are" in found["_warnings"]
    one_new = wrapper.extract(page(20, ("Team", "Won", "Drawn")))
    assert one_new["team"]
    # Whoever teaches a wrapper has said which values they want.
    told = [each.partition(" ")[0] for each in one_new.get("_warnings", ())]
    assert told == ([] if item else ["lost:", "no"])
    assert "_warnings" not in wrapper.extract(page(20, ()))


def test_broken_json_gives_null_with_a_reason():
    def page(seed, end=None):
        maker = Maker(seed)
        data = {"@type": "Product"} | ({"color": maker.word()} if seed % 3 else {})
        script = f'<script type="application/ld+json">{json.dumps(data)[:end]}</script>'
        return html(f"<h1>{maker.name()}</h1><p>{maker.sentence()}</p>", script)

    wrapper = wrapper_of(page)
    assert wrapper.extract(page(20))["color"]
    assert "_warnings" not in wrapper.extract(page(21))
    item = wrapper.extract(page(20, -1))
    assert item["color"] is None
    assert item["_warnings"] == ["color: the JSON in its script is broken or empty"]


def test_a_row_that_is_a_list_stands_under_no_one_header():
    def page(seed, start=0):
        days = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"][start : 4 + seed % 3]
        highs = each("<td>{}</td>", range(seed * 10, seed * 10 + len(days)))
        return html(f"<table><tr>{each('<th>{}</th>', days)}</tr><tr>{highs}</tr></table>")

    pages = [page(seed, 1) for seed in range(1, 7)]
    wrapper = learn(pages, examples=[Example(pages[0], {"highs": ["10", "11", "12", "13"]})])
    assert fields(wrapper.extract(page(9))) == {"highs": ["90", "91", "92", "93"]}
