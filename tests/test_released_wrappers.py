"""Wrappers that earlier releases wrote give the items that they gave."""

import json
from pathlib import Path

import pytest

from scrapy_prefixwrap import Page, Style, Wrapper
from scrapy_prefixwrap.editing import Edits

RELEASED = Path(__file__).with_name("released")
ITEMS = json.loads((RELEASED / "wrapper-format-1-items.json").read_bytes())
FORMAT_2 = json.loads((RELEASED / "wrapper-format-2-items.json").read_bytes())


@pytest.mark.parametrize("kind", ["unaided", "taught"])
def test_format_1_reads_the_tree_that_it_was_learned_on(kind):
    wrapper = Wrapper.load(RELEASED / f"wrapper-format-1-{kind}.json")
    assert wrapper.extract(ITEMS["page"]) == ITEMS[kind]
    assert Wrapper.loads(wrapper.dumps()).extract(ITEMS["page"]) == ITEMS[kind]


@pytest.mark.parametrize(("key", "value"), [("text", "Riga"), ("year", "2001")])
def test_format_1_tells_two_fields_apart_by_their_digits(key, value):
    wrapper = Wrapper.load(RELEASED / "wrapper-format-1-digits.json")
    item = wrapper.extract(f"<h1>Riga chair</h1><div><span>{value}</span></div>")
    assert {name: item[name] for name in ("text", "year") if item[name]} == {key: value}


@pytest.mark.parametrize("kind", FORMAT_2)
def test_format_2_gives_its_items_also_when_saved_again(kind):
    stored, wrapper = FORMAT_2[kind], Wrapper.load(RELEASED / f"wrapper-format-2-{kind}.json")
    assert Wrapper.loads(wrapper.dumps()) == wrapper
    assert wrapper.extract(stored["page"]) == stored["item"]
    assert wrapper.extract(stored["page"], Style(typed=True)) == stored["typed"]


def test_a_note_of_format_2_follows_its_field_through_a_rename():
    wrapper = Wrapper.load(RELEASED / "wrapper-format-2-taught.json")
    [stored] = FORMAT_2["taught"]["notes"]
    assert Edits({"town": "city"}).apply(wrapper).notes == (stored.replace("town", "city:"),)


def test_a_constant_of_format_2_is_still_compared_but_saved_as_a_checksum():
    nodes = [
        {"is": "element", "id": 2, "symbol": {"tag": "h1"}},
        {"is": "element", "id": 3, "symbol": {"tag": "p"}, "wording": "Hello Ann"},
    ]
    body = {"is": "element", "id": 1, "symbol": {"tag": "body"}, "content": nodes}
    grammar = {"id": 0, "symbol": {"tag": "html"}, "content": [body]}
    fields = [{"is": "field", "name": "title", "sources": [{"node": 2}]}]
    stored = {"format": 2, "template": "tree", "fields": fields, "grammar": grammar}
    wrapper = Wrapper.loads(json.dumps(stored))
    assert "Ann" not in wrapper.dumps()
    matches = [wrapper.match(Page(f"<h1>Elm</h1><p>Hello {name}")) for name in ("Ann", "Bob")]
    assert [len(match.binding.reworded) for match in matches] == [0, 1]
