"""A reduced price is the price, whatever mark-up sets the former one beside it."""

import pytest
from samples import Maker, each, html, learned

from scrapy_prefixwrap import Example, Page, learn

SALES = {
    "classes of their own": (
        "<p class='price'>{now}</p>",
        "<p class='price-was'>{was}</p><p class='price-sale'>{now}</p>",
    ),
    "further classes": (
        "<b class='price'>{now}</b>",
        "<b class='price price--old'>{was}</b> <b class='price price--new'>{now}</b>",
    ),
    "other tags": (
        "<div><span class='regular'><b>{now}</b></span></div>",
        "<div><p class='old-price'><b>{was}</b></p><p class='special'><b>{now}</b></p></div>",
    ),
    "utility classes": (
        "<div><b class='text-lg'>{now}</b></div>",
        "<div><b class='text-lg line-through'>{was}</b> <b class='text-lg red'>{now}</b></div>",
    ),
    "a style": (
        "<div><span>{now}</span></div>",
        "<div><span style='text-decoration: line-through'>{was}</span> <span>{now}</span></div>",
    ),
    "within the price": (
        "<p class='price'>{now}</p>",
        "<p class='price'><i class='price-new'>{now}</i> <i class='price-old'>{was}</i></p>",
    ),
    "hashed classes": (
        "<div><b class='a7f'>{now}</b></div>",
        "<div><b class='k2c'>{was}</b><b class='z9d'>{now}</b></div>",
    ),
}


def product(maker, mark_ups, is_reduced=None):
    now = maker.randint(10, 500)
    mark_up = mark_ups[maker.random() < 0.4 if is_reduced is None else is_reduced]
    prices = mark_up.format(now=f"${now}.50", was=f"${now + now // 3}.00")
    title = maker.name()
    return f"<h1>{title}</h1>{prices}", {"title": title, "price": f"${now}.50"}


@pytest.mark.parametrize("mark_ups", SALES.values(), ids=SALES)
@pytest.mark.parametrize("is_taught", [False, True])
def test_on_a_page(mark_ups, is_taught):
    sample = [html(product(Maker(seed), mark_ups)[0]) for seed in range(16)]
    usual = (product(Maker(seed), mark_ups, False) for seed in (20, 21) * is_taught)
    wrapper = learn(sample, examples=[Example(Page(html(page)), item) for page, item in usual])
    for is_reduced in False, True:
        page, item = product(Maker(50), mark_ups, is_reduced)
        assert wrapper.extract(html(page))["price"] == item["price"]


@pytest.mark.parametrize("mark_ups", SALES.values(), ids=SALES)
def test_in_a_listing(mark_ups):
    def make(maker):
        products = [product(maker, mark_ups) for _ in range(maker.randint(4, 8))]
        cards = each("<article>{}</article>", [card.replace("h1", "h3") for card, _ in products])
        return html(cards), [item["price"] for _, item in products]

    page, prices = make(Maker(50))
    assert [card["price"] for card in learned(make).extract(page)["articles"]] == prices


def test_values_under_different_labels_are_not_joined():
    mark_ups = "<p>Price: {now}</p>", "<p>Was: {was}</p><p>Now: {now}</p>"
    wrapper = learn(html(product(Maker(seed), mark_ups)[0]) for seed in range(16))
    page, item = product(Maker(50), mark_ups, True)
    found = wrapper.extract(html(page))
    assert (found["price"], found["now"]) == (None, item["price"])


def test_the_reduced_price_of_another_layout_joins_the_usual_price():
    mark_ups = "<p class='a7f'>{now}</p>", "<section><i>{was}</i><b>{now}</b></section>"
    wrapper = learn(html(product(Maker(seed), mark_ups)[0]) for seed in range(16))
    for is_reduced in False, True:
        page, item = product(Maker(50), mark_ups, is_reduced)
        assert wrapper.extract(html(page))["price"] == item["price"]
