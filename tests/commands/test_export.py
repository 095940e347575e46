"""Exported code is run, and must give the items that the wrapper gives."""

import json
import runpy
from dataclasses import replace
from pathlib import Path

import jsonschema
import pytest
from demo_shop.catalog import book
from demo_shop.designs import Classic, Modern
from parsel import Selector
from plants import fields, framed, plant, shelf, truth, word
from scrapy.http import HtmlResponse

from scrapy_prefixwrap import Example, Page, Style, learn
from scrapy_prefixwrap.editing import Edits
from scrapy_prefixwrap.export.callback import callback, load
from scrapy_prefixwrap.export.json_schema import json_schema
from scrapy_prefixwrap.export.xpath import xpath_of

URL = "https://nursery.example/plants/1"


def repeated(k, make):
    return "".join(make(k * 10 + n) for n in range(2 + k % 3))


def labelled(k, row):
    labels = [label for n, label in enumerate(["Soil", "Light", "Don't mix"]) if (k + n) % 4]
    return "".join(row.format(label, word(k * 3 + len(label))) for label in labels)


LAYOUTS = {
    "plant": plant,
    "classic shop": lambda k: Classic().book(book(k + 1)),
    "modern shop": lambda k: Modern().book(book(k + 1)),
    "listing": lambda k: Classic().listing(
        "Poetry", [book(k * 9 + n + 1) for n in range(3 + k % 3)], None
    ),
    "labelled rows": lambda k: framed(
        f"<table>{labelled(k, '<tr><th>{}</th><td>{}</td></tr>')}</table>"
    ),
    "labels in a line": lambda k: framed(f"<p>{labelled(k, '<b>{}:</b> {}<br>')}</p>"),
    "columns": lambda k: framed(
        "<table><tr><th>Plant</th><th>Stock</th></tr>"
        + repeated(k, lambda n: f'<tr><td><a href="../p/{n}">{word(n)}</a></td><td>{n}</td></tr>')
        + "</table>"
    ),
    "groups of siblings": lambda k: framed(
        "<div>"
        + repeated(k, lambda n: f"<h2>{word(n)}</h2>" + repeated(n, lambda m: f"<p>{word(m)}</p>"))
        + "</div>"
    ),
    "records in two layouts": lambda k: framed(
        "<div>"
        + "".join(
            f'<article class="tall"><h2>{word(n)}</h2><p class="price">£{n}.50</p></article>'
            if n * n % 7 % 2
            else f'<section class="wide"><h3><a href="/{n}">{word(n)}</a></h3></section>'
            for n in range(k * 11, k * 11 + 6 + k % 3)
        )
        + "</div>"
    ),
    "records at any depth": lambda k: framed(
        "".join(
            "<div>" * (n * n % 5 % 3 + 1)
            + f'<article><h2>{word(n)}</h2><p class="price">£{n}.50</p></article>'
            + "</div>" * (n * n % 5 % 3 + 1)
            for n in range(k * 11, k * 11 + 6 + k % 3)
        )
    ),
    "sentence": lambda k: framed(
        f"<h1>{word(k)}</h1><p>Grown by {word(k * 7 + 20)} (since {1900 + k * 3})</p>"
    ),
    "odd tags": lambda k: framed(f"<o:p>{word(k)}</o:p><p class='a\"b'>{word(k + 40)}</p>"),
}


@pytest.mark.parametrize("checked", [False, True], ids=["unchecked", "checked"])
@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
def test_the_callback_gives_our_items_on_unseen_pages(layout, checked):
    sample = [Page(layout(k), URL) for k in range(12)]
    wrapper = learn(sample)
    exported = callback(wrapper, sample if checked else ())
    assert exported.left_out == {}
    extract = load(exported.source)
    for k in range(12, 24):
        ours = wrapper.extract(Page(layout(k), URL))
        assert any(fields(ours).values())
        assert extract(Selector(layout(k)), URL) == ours


def test_the_command_writes_a_scrapy_callback_that_needs_nothing_of_ours(run, learned):
    result = run("export w.json pages -o plants_spider.py")
    assert result.err == "the exported fields equal the wrapper's on 12 pages\n"
    assert "scrapy_prefixwrap" not in Path("plants_spider.py").read_text(encoding="utf-8")
    response = HtmlResponse(URL, body=plant(31), encoding="utf-8")
    items = list(runpy.run_path("plants_spider.py")["parse"](response))
    assert items == [{"url": URL, "_template": "plant", **truth(31)}]


def test_a_taught_wrapper_keeps_its_shape_and_numbers():
    def wanted(k):
        item = truth(k)
        return {"cost": float(item["price"][1:]), "by": [r["author"] for r in item["reviews"]]}

    pages = [Page(plant(k)) for k in range(8)]
    wrapper = learn(pages, examples=[Example(pages[k], wanted(k)) for k in (1, 2)])
    assert fields(load(callback(wrapper).source)(Selector(plant(15)))) == wanted(15)


def test_names_from_a_page_stay_strings():
    name = 'it\'s "odd"\n# \\'
    wrapper = Edits({"title": name}).apply(replace(learn(map(plant, range(8))), template=name))
    item = load(callback(wrapper).source)(Selector(plant(9)))
    assert (item["_template"], item[name]) == (name, truth(9)["title"])


def test_a_field_that_xpath_cannot_express_is_named(run):
    for k in range(6):
        script = f'<script type="application/json" id="data">{{"sku": "{word(k + 99)}"}}</script>'
        Path(f"{k}.html").write_text(plant(k, script), encoding="utf-8")
    run("learn . -o w.json")
    result = run("export w.json")
    assert "sku is not exported: it is in JSON" in result.err
    assert '"sku": None,  # Not exported: it is in JSON.' in result.out


def test_a_field_that_comes_out_otherwise_on_a_page_is_named():
    wrapper = learn(map(plant, range(8)))
    # The wrapper knows a list under a new class by what it holds. XPath does not.
    pages = [Page(plant(k).replace('<ul class="reviews">', '<ul class="x">')) for k in range(4)]
    assert wrapper.extract(pages[0])["reviews"]
    exported = callback(wrapper, pages)
    assert {name.partition(".")[0] for name in exported.left_out} == {"reviews"}
    assert """# value(row.xpath('b[has-class("author")]'))""" in exported.source
    assert load(exported.source)(Selector(plant(1)))["price"] == truth(1)["price"]


def test_lost_and_island_fields_are_named():
    wrapper = learn(map(plant, range(8)))
    lost = replace(wrapper, fields=(replace(wrapper.fields[0], sources=()), *wrapper.fields[1:]))
    assert "layout changed" in callback(lost).left_out["title"]
    assert xpath_of(lost, "title") is None
    page = Page("Ada (36)\nBob (41)\n")
    people = [{"name": "Ada", "age": "36"}, {"name": "Bob", "age": "41"}]
    islands = learn([page], examples=[Example(page, {"people": people})])
    assert list(callback(islands, [page]).left_out) == ["people"]


def test_the_xpath_of_a_field_is_as_short_as_the_page_allows():
    wrapper, page = learn(map(plant, range(8))), Page(plant(10))
    assert xpath_of(wrapper, "title") == "//body/main/h1"
    assert xpath_of(wrapper, "title", page) == "//h1"
    assert xpath_of(wrapper, "reviews.author", page) == '//b[has-class("author")]'
    origin = Selector(page.text).xpath(xpath_of(wrapper, "origin", page))
    assert origin.xpath("string()").getall() == [truth(10)["origin"]]


@pytest.mark.parametrize("style", ["", "--typed"])
def test_items_are_valid_under_the_json_schema(run, learned, style):
    schema = json.loads(run(f"export w.json --schema {style}").out)
    jsonschema.Draft202012Validator.check_schema(schema)
    validator = jsonschema.Draft202012Validator(schema)
    items = run(f"extract w.json pages stranger.html {style}").items
    assert [validator.is_valid(item) for item in items] == [True] * 13
    assert not validator.is_valid(items[0] | {"price": "£3" if style else 3})
    assert not validator.is_valid(items[0] | {"reviews": [{"author": "Ann"}]})


def test_the_schema_of_a_listing_asked_for_by_name_is_that_of_one_record():
    wrapper = learn(map(shelf, range(3)), fields="title,price")
    validator = jsonschema.Draft202012Validator(json_schema(wrapper, Style()))
    items = wrapper.records(wrapper.extract(shelf(1)))
    assert [validator.is_valid(item) for item in items] == [True] * 4
    assert not validator.is_valid(items[0] | {"price": 3})
