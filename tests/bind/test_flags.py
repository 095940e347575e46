"""Fields that are taught as true and false."""

import pytest

from scrapy_prefixwrap import Page
from scrapy_prefixwrap.errors import ExampleError
from scrapy_prefixwrap.learning import learn, relearn, widen

NAMES = "Anvil Bucket Chisel Drill Easel Funnel Gimlet Hammer Iron Jack Kettle Ladle".split()
SIGNS = {
    "a badge": ("<span class=badge>Bestseller</span>", ""),
    "an icon": ("<i class=star></i>", ""),
    "a badge for false": ("", "<em>Sold out</em>"),
    "two texts": ("<em>In stock</em>", "<em>Sold out</em>"),
    "a class": ("<em class='dot on'>Stock</em>", "<em class=dot>Stock</em>"),
}


def card(signs, k):
    return f"<h2>{NAMES[k % 12]}</h2>{signs[k % 3 > 0]}<p class=price>${k + 30}.99</p>"


def item(k):
    return {"name": NAMES[k % 12], "top": k % 3 == 0}


@pytest.mark.parametrize("signs", SIGNS.values(), ids=SIGNS)
def test_a_page_is_true_or_false_by_its_sign(taught, signs):
    read = taught([card(signs, k) for k in range(9)], item(0), item(1))
    assert [read(card(signs, k)) for k in range(20, 24)] == list(map(item, range(20, 24)))


@pytest.mark.parametrize("signs", SIGNS.values(), ids=SIGNS)
def test_each_record_is_true_or_false_by_its_sign(taught, signs):
    def listing(first):
        rows = (f"<li>{card(signs, k)}</li>" for k in range(first, first + 4 + first % 2))
        return f"<ul>{''.join(rows)}</ul>"

    read = taught([listing(k) for k in (0, 5, 10)], {"tools": [item(0), item(1)]})
    assert read(listing(20)) == {"tools": list(map(item, range(20, 24)))}


def test_it_outlives_a_widening_and_a_redesign(taught):
    signs = SIGNS["a badge"]
    old = [Page(card(signs, k)) for k in range(12)]
    wider = widen(taught([page.text for page in old], item(0), item(1)).wrapper, old)
    new = [f"<main><div>{card(signs, k)}</div></main>" for k in range(20, 34)]
    moved = relearn(wider, old, new[2:])
    assert [moved.extract(page)["top"] for page in new[:2]] == [False, True]


def test_pages_that_show_no_sign_of_it_are_an_error(taught):
    pages = [f"<h2>{'A long name of a tool, ' * 3}{name}</h2>" for name in NAMES]
    with pytest.raises(ExampleError, match="top is on the page, but no rule gives it"):
        taught(pages, {"top": True}, {"top": False})


@pytest.mark.parametrize("line", ["{}", "Status: {}"])
def test_a_negated_word_is_not_true(line):
    states = ["Available" if number % 2 else "Not Available" for number in range(8)]
    pages = [
        f'<h1>Lamp {"abcdefgh"[number] * 3}</h1><p class="stock">{line.format(state)}</p>'
        for number, state in enumerate(states)
    ]
    types = {"title": {"type": "string"}, "available": {"type": "boolean"}}
    wrapper = learn(pages, fields={"type": "object", "properties": types})
    assert [wrapper.extract(page)["available"] for page in pages] == [False, True] * 4
