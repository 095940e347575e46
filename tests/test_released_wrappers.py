"""Wrappers that the first release wrote give the items that it gave."""

import json
from pathlib import Path

import pytest

from scrapy_prefixwrap import Wrapper

RELEASED = Path(__file__).with_name("released")
ITEMS = json.loads((RELEASED / "wrapper-format-1-items.json").read_bytes())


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
