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
