"""What a wrapper that a spider's items have taught adds to them, without a crawl."""

import pytest

from scrapy_prefixwrap.errors import LearningError
from scrapy_prefixwrap.heal.compare import paired
from scrapy_prefixwrap.heal.examples import ScrapedPage, taught
from scrapy_prefixwrap.heal.plan import ItemPlan, SpiderItem
from scrapy_prefixwrap.heal.repairs import ITEMS, Comparison, Fill
from scrapy_prefixwrap.page import Page

NAMES = [
    "Alder",
    "Beech",
    "Cherry",
    "Elm",
    "Fir",
    "Hazel",
    "Larch",
    "Maple",
    "Oak",
    "Pine",
    "Rowan",
    "Willow",
    "Yew",
]


def trees(k):
    numbers = range(k * 5, k * 5 + 3 + k % 3)
    return [
        {"name": f"{NAMES[n % 13]} {n}", "height": 100 + n * 7, "link": f"/t/{n}"} for n in numbers
    ]


def page(k, mark="height"):
    form = '<li><a href="{link}">{name}</a> <i class="{mark}">{height} cm</i></li>'
    rows = "".join(form.format(**tree, mark=mark) for tree in trees(k))
    return Page(f"<html><body><h1>Wood {NAMES[k]}</h1><ul>{rows}</ul></body>", f"http://w.test/{k}")


def given(rows):
    return [SpiderItem("builtins:dict", row) for row in rows]


def compared(spider, items, raised=False, mark="height"):
    wrapper = taught([ScrapedPage(page(k), given(spider(k))) for k in range(6)], "t")
    new = page(9, mark)
    plan = ItemPlan.loads(wrapper.spider)
    return Comparison(plan, new, wrapper.extract(new), given(items), raised), wrapper


def test_one_record_of_a_listing_is_filled_with_a_number_and_a_relative_link():
    items = trees(9)
    items[1] |= {"height": None, "link": " "}
    comparison, _ = compared(trees, items)
    assert [fill for repair in comparison.repairs() for fill in repair.fills] == [
        Fill(1, "height", trees(9)[1]["height"]),
        Fill(1, "link", trees(9)[1]["link"]),
    ]


def test_after_an_error_only_the_remaining_records_are_rebuilt():
    comparison, _ = compared(trees, trees(9)[:1], raised=True)
    [repair] = comparison.repairs()
    assert (repair.key, repair.items) == (ITEMS, given(trees(9)[1:]))


def test_a_value_in_its_old_markup_was_left_out_on_purpose():
    items = [tree | {"height": None} for tree in trees(9)]
    for mark, has_moved in ("height", False), ("height tall", True):
        comparison, _ = compared(trees, items, mark=mark)
        [repair] = comparison.repairs()
        assert comparison.has_moved(repair) is has_moved


def test_two_sorts_of_item_from_one_page():
    def spider(k):
        return [{"wood": f"Wood {NAMES[k]}", "_source": f"http://w.test/{k}"}, *trees(k)]

    comparison, _ = compared(spider, [])
    assert [item for repair in comparison.repairs() for item in repair.items] == given(spider(9))


def test_a_reworked_field_is_named_and_never_filled():
    def spider(k):
        return [tree | {"metres": tree["height"] / 100} for tree in trees(k)]

    comparison, wrapper = compared(spider, [tree | {"metres": None} for tree in trees(9)])
    assert not list(comparison.repairs())
    assert wrapper.notes == ("metres: cannot be healed, for it is reworked or is not on the page",)


def test_a_spider_that_picks_among_records_gets_none_rebuilt():
    def spider(k):
        return [tree for tree in trees(k) if tree["height"] % 2]

    comparison, wrapper = compared(spider, [])
    assert not list(comparison.repairs())
    assert "picks among" in wrapper.notes[-1]


def test_items_with_nothing_from_the_page_teach_nothing():
    with pytest.raises(LearningError):
        compared(lambda k: [{"serial": f"x-{k}-y"}], [])


def test_items_are_paired_by_their_values_and_never_by_a_guess():
    rows = [{"a": "x", "b": "1"}, {"a": "y", "b": "2"}, {"a": "y", "b": "3"}]
    assert paired([{"a": None}] * 3, rows) == [0, 1, 2]
    assert paired([{"a": None}] * 2, rows) == [None, None]
    assert paired([{"b": "3"}, {"a": "y"}, {"a": "x"}], rows) == [2, None, 0]
