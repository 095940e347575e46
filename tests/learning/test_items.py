"""What an item has, and what it calls it."""

import json
import random

import pytest
from samples import Maker, check, each, fields, html, learned

from scrapy_prefixwrap import Page, Style, Wrapper, learn
from scrapy_prefixwrap.errors import LearningError
from scrapy_prefixwrap.learning import lacks


def product(maker):
    title, price, slug, stars = maker.name(), maker.price(), maker.word(), maker.choice("ABCD")
    tabs = each(f'<a href="/p/{slug}/{{0}}">{{0}}</a>', ("Photos", "Edit", "Share"))
    page = html(
        f'<nav><a href="/login?back={slug}">Log in</a> <span>{maker.word()}</span></nav>'
        f'<div class="ad-slot"><a href="//ads.example/{maker.word()}">{maker.name()}</a></div>'
        f'<h1>{title}</h1><div class="tabs">{tabs}</div>'
        f'<img src="data:," data-src="/{slug}.jpg" alt="Picture of {title}">'
        f'<p class="mt-2 text-lg css-1x9ab Card_price__3xYz">{price}</p><p>Free delivery</p>'
        f'<p class="star-rating {stars}"></p>'
        f'<form><input type="hidden" name="token" value="{maker.getrandbits(160):x}"></form>',
        f'<title>{title} | Shop</title><meta property="og:title" content="{title}">',
    )
    return page, {
        "title": title,
        "image": f"/{slug}.jpg",
        "card_price": price,
        "star_rating": stars,
    }


def test_no_copies_constants_or_furniture():
    assert check(product).field_names[0] == "title"


def test_furniture_can_be_brought_back():
    page, item = product(Maker(99))
    whole = fields(learned(product).extract(page, Style(furniture=True)))
    assert whole.items() > item.items()
    assert any(str(value).startswith("//ads.example/") for value in whole.values())


def test_typed_values():
    page, item = product(Maker(99))
    typed = learned(product).extract(page, Style(typed=True))
    assert typed["card_price"] == float(item["card_price"][1:])


def test_links_are_absolute_where_the_url_is_known():
    page, item = product(Maker(99))
    found = learned(product).extract(Page(page, "https://shop.example/p/1"))
    assert found["image"] == "https://shop.example" + item["image"]


def test_a_shortened_title_gives_way_to_the_whole():
    def make(maker):
        rows = [
            {"title": maker.name(), "url": f"/{maker.word()}"} for _ in range(maker.randint(3, 6))
        ]
        links = (f'<a href="{r["url"]}" title="{r["title"]}">{r["title"][:9]}...</a>' for r in rows)
        return html(f"<ul>{each('<li><h3>{}</h3></li>', links)}</ul>"), rows

    page, rows = make(Maker(99))
    (records,) = fields(learned(make).extract(page)).values()
    assert [list(record.values()) for record in records] == [list(row.values()) for row in rows]


def test_an_articles_own_footer_and_the_next_link_are_content():
    def make(maker):
        title, date, link = maker.name(), f"{maker.randint(1, 28)} May 2021", f"/{maker.word()}"
        page = html(
            f"<article><h1>{title}</h1><footer><time>{date}</time></footer></article>"
            f'<nav class="pager"><a rel="next" href="{link}">Next</a></nav>'
        )
        return page, {"title": title, "date": date, "next_url": link}

    check(make)


def test_a_list_of_links_is_named_by_where_they_lead():
    def make(maker):
        rows = [{"name": name, "url": f"/genre/{maker.word()}"} for name in maker.names(1, 5)]
        return html("<div>" + each('<a href="{url}">{name}</a>', rows) + "</div>"), {"genres": rows}

    check(make)


def test_json_in_a_script():
    def make(maker):
        offers = [{"seller": name, "price": maker.price()} for name in maker.names(1, 4)]
        data = {"props": {"sku": maker.word(), "offers": offers}}
        script = f'<script id="state" type="application/json">{json.dumps(data)}</script>'
        return html(f'<div id="app"></div>{script}'), data["props"]

    check(make)


def test_metadata_adds_only_what_the_page_does_not_show():
    def make(maker):
        title, text, sku = maker.name(), maker.sentence() + maker.sentence(), maker.word()
        data = {"@type": "Product", "name": title, "description": text[:70], "sku": sku}
        script = f'<script type="application/ld+json">{json.dumps(data)}</script>'
        page = html(f'<h1>{title}</h1><p class="summary">{text}</p>', script)
        return page, {"title": title, "summary": text, "sku": sku}

    check(make)


def test_alternative_blocks_in_one_place():
    def make(maker):
        title, price = maker.name(), maker.price()
        tag = f'<span class="price">{price}</span>'
        block = maker.choice(
            [f'<div class="plain">{tag}</div>', f"<section><em>{tag}</em></section>"]
        )
        return html(f"<h1>{title}</h1>{block}"), {"title": title, "price": price}

    check(make)


def test_an_unseen_banner_shifts_nothing():
    page, item = product(Maker(99))
    found = learned(product).extract(page.replace("<h1>", "<p>Closed on Monday</p><h1>"))
    assert fields(found) == item


def test_a_page_of_another_template_is_null_with_a_reason():
    wrapper = learned(product)
    item = wrapper.extract(html("<table><tr><td>Not found</td></tr></table>"))
    assert [item[name] for name in wrapper.field_names] == [None] * 4
    assert item["_error"].startswith("the page fits ")


def test_the_order_of_the_pages_makes_no_difference():
    pages = [product(Maker(seed))[0] for seed in range(8)]
    assert learn(pages).dumps() == learn(random.Random(1).sample(pages, 8)).dumps()


def test_a_saved_wrapper_is_the_same_wrapper(tmp_path):
    wrapper = learned(product)
    wrapper.save(tmp_path / "wrapper.json")
    assert Wrapper.load(tmp_path / "wrapper.json") == wrapper


@pytest.mark.parametrize(
    ("pages", "message"),
    [
        ([html("<p>One</p>")] * 2, "two different pages"),
        ([html("<h1>One</h1>"), html("<ul><li>Two</li></ul>")], "no template in common"),
    ],
)
def test_what_cannot_be_learned(pages, message):
    with pytest.raises(LearningError, match=message):
        learn(pages)


def test_a_sample_says_what_it_lacks():
    def page(seed, tags, note):
        maker = Maker(seed)
        items = each('<li class="tag">{}</li>', maker.names(tags, tags))
        return html(
            f"<h1>{maker.name()}</h1><ul>{items}</ul>"
            + f'<p class="note">{maker.name()}</p>' * note
        )

    poor = [page(seed, 3, True) for seed in range(3)]
    rich = [*poor, page(3, 5, False), page(4, 2, True)]
    wrapper = learn(rich)
    assert lacks(wrapper, rich) == []
    assert lacks(wrapper, poor) == [
        "the list that has tags has not shown two lengths",
        "note has not been both there and missing",
    ]


def test_a_struck_price_never_passes_for_the_price():
    def make(maker):
        price, old = maker.price(), maker.choice([None, maker.price()])
        tag = '<span class="price">{}</span>'.format
        block = f"<del>{tag(old)}</del> <ins>{tag(price)}</ins>" if old else tag(price)
        return html(f"<p>{block}</p>"), {"price": price, "old_price": old}

    check(make)


def test_the_part_with_the_title_is_content_under_any_class():
    def make(maker):
        title, sku, text = maker.name(), maker.word(), maker.sentence()
        top = f'<div class="promo-banner" data-sku="{sku}"><h1>{title}</h1></div>'
        page = html(f'{top}<p class="summary">{text}</p>')
        return page, {"title": title, "sku": sku, "summary": text}

    check(make)


def priced(maker):
    return html(f'<h1>{maker.name()}</h1><p class="price">{maker.price()}</p>'), None


def test_a_field_that_the_sample_always_had_is_missed_aloud():
    item = learned(priced).extract(html("<h1>Oak</h1>"))
    assert item["_warnings"] == ["price: missing, though the sample always had it"]


def test_struck_text_is_no_part_of_the_value_around_it():
    page = html('<h1>Oak</h1><p class="price"><del>$9.00</del> <ins>$5.00</ins></p>')
    assert learned(priced).extract(page)["price"] == "$5.00"


def test_a_count_is_named_by_what_it_counts():
    def make(maker):
        item = {unit: f"{maker.randint(2, 99)} {unit}" for unit in ("beds", "baths")}
        return html(f"<p>{each('<span>{}</span> ', item.values())}</p>"), item

    check(make)
