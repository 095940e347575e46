import json
from dataclasses import replace
from random import Random

import pytest
from catalogue import each, key_of, pages, product
from demo_shop.catalog import book
from demo_shop.designs import Classic, Modern

from scrapy_prefixwrap.bind.examples.example import Example
from scrapy_prefixwrap.bind.resemblance.features import value_features
from scrapy_prefixwrap.columns.profiles import Profile
from scrapy_prefixwrap.learning import learn, relearn, widen
from scrapy_prefixwrap.page import Page
from scrapy_prefixwrap.wrapper import Style, Wrapper

OLD, NEW, UNSEEN = range(10), range(20, 30), 47


def carried(before, after, numbers=NEW, urls="/p/{}", examples=()):
    """An unseen page's values in the new layout, by what their keys meant in the old."""
    old = pages(before, OLD)
    wrapper = learn(old, examples=examples)
    new = Wrapper.loads(relearn(wrapper, old, pages(after, numbers, urls)).dumps())
    assert new.template == wrapper.template
    assert new.field_names[: len(wrapper.field_names)] == wrapper.field_names
    first, item = wrapper.extract(old[1]), new.extract(pages(after, [UNSEEN])[0])
    meant = {name: key_of(first, v) for name, v in product(1).items() if v in first.values()}
    return {name: item[key] for name, key in meant.items()}, new, item


def true(*names):
    return {name: product(UNSEEN)[name] for name in names}


def labelled(p):
    rows = (("Maker", "maker"), ("Seller", "seller"), ("Price", "price"))
    return f"<h1>{p['title']}</h1>" + "".join(f"<p><b>{a}:</b> {p[b]}</p>" for a, b in rows)


def table(*rows):
    return lambda p: "<main><table>{}</table><h1 class=x>{}</h1></main>".format(
        "".join(f"<tr><th>{label}</th><td>{p[name]}</td></tr>" for label, name in rows), p["title"]
    )


def test_labels_carry_names_to_other_markup_in_another_order():
    values, new, _ = carried(
        labelled, table(("Price", "price"), ("Seller", "seller"), ("Maker", "maker"))
    )
    assert values == true("title", "maker", "seller", "price")
    assert new.lost == ()


@pytest.mark.parametrize("urls", ["/p/{}", "/new/{}"], ids=["same URL", "same entity"])
def test_remembered_values_carry_names_without_any_label(urls):
    def bare(p):
        return each("<div class=c{0[0]}>{0[1]}</div>", zip("xyzw", map(p.get, names), strict=True))

    names = "seller", "price", "title", "maker"
    values, _, _ = carried(labelled, bare, OLD, urls)
    assert values == true(*names)


def test_fields_that_nothing_tells_apart_are_null_and_reported():
    def bare(p):
        return f"<h1>{p['title']}</h1><div><i>{p['seller']}</i></div><div><u>{p['maker']}</u></div>"

    values, new, item = carried(labelled, bare)
    assert values == true("title") | {"maker": None, "seller": None, "price": None}
    assert set(new.lost) == {"maker", "seller", "price"}
    assert "maker: not found since the layout changed" in item["_warnings"]


@pytest.mark.parametrize("prices", [1, 2])
def test_a_bare_price_is_carried_if_it_is_the_only_one(prices):
    def after(p):
        other = f"<div class=y>{product(p['k'] + 5)['price']}</div>" * (prices - 1)
        return f"<main><div class=x>{p['price']}</div>{other}<h1>{p['title']}</h1></main>"

    values, _, _ = carried(lambda p: f"<h1>{p['title']}</h1><div>{p['price']}</div>", after)
    assert values["price"] == (product(UNSEEN)["price"] if prices == 1 else None)


def test_new_data_of_the_same_shape_does_not_take_a_lost_name():
    after = table(("Maker", "maker"), ("Seller", "seller"), ("Shipping", "price"))
    values, new, item = carried(labelled, after)
    assert values["price"] is None
    assert new.lost == ("price",)
    assert item["shipping"] == product(UNSEEN)["price"]


def test_two_fields_alike_do_not_change_places_for_a_word_shared_by_chance():
    def pair(tag, lucky):
        def page(p):
            names = [p["maker"], p["seller"]]
            names[lucky] = names[lucky].split()[0] + " Brothers" if p["k"] % 3 else names[lucky]
            return f"<{tag}><h1>{p['title']}</h1>{each('<div><b>{}</b></div><hr>', names)}</{tag}>"

        return page

    old, new = pages(pair("div", 1), OLD), pages(pair("main", 0), NEW)
    wrapper = learn(old)
    name = key_of(wrapper.extract(old[0]), product(0)["seller"])
    assert relearn(wrapper, old, new).extract(new[1])[name] in (None, product(21)["seller"])


def test_a_label_that_has_lost_its_value_does_not_take_the_next_row():
    def before(p):
        return f"<h1>{p['title']}</h1><p><b>Date:</b> {p['maker'][:9]} {1990 + p['k']}</p>"

    def after(p):
        return (
            f"<main><h1>{p['title']}</h1><p><b>Date:</b></p><p>Page count: {p['k'] * 31}</p></main>"
        )

    assert carried(before, after)[1].lost == ("date",)


def test_a_label_that_has_lost_one_of_few_values_does_not_take_the_next_label():
    def before(p):
        status = ("Finished", "Running")[p["k"] % 2]
        return f"<h1>{p['title']}</h1><p><b>Status:</b> <i>{status}</i></p>"

    def after(p):
        rows = f"<div><b>Status</b></div><div><b>Premiere</b> <i>{1990 + p['k']}</i></div>"
        return f"<main><h1>{p['title']}</h1>{rows}</main>"

    old, new = pages(before, OLD), pages(after, NEW)
    assert relearn(learn(old), old, new).extract(new[0])["status"] is None


def test_metadata_carries_a_name_whose_label_is_gone():
    def described(layout):
        def page(p):
            data = json.dumps({"@type": "Product", "brand": p["maker"], "vendor": p["seller"]})
            return f'{layout(p)}<script type="application/ld+json">{data}</script>'

        return page

    after = table(("Sold by", "seller"), ("Made by", "maker"), ("Price", "price"))
    values, _, _ = carried(described(labelled), described(after))
    assert values == true("title", "maker", "seller", "price")


def test_a_shown_text_is_preferred_to_its_copy_in_a_script():
    def described(layout):
        def page(p):
            name = p["title"].replace("Isledune", "Isle &amp; dune")
            return f'{layout(p)}<script type="application/ld+json">{{"name": "{name}"}}</script>'

        return page

    values, _, _ = carried(described(labelled), described(table(("Price", "price"))))
    assert values["title"] == product(UNSEEN)["title"]


def test_two_values_that_swap_places_under_the_same_classes():
    def spans(first, second):
        return lambda p: (
            f"<h1>{p['title']}</h1><p class=one>{p[first]}</p><p class=two>{p[second]}</p>"
        )

    values, _, _ = carried(spans("code", "price"), spans("price", "code"))
    assert values == true("title", "code", "price")


def listed(p):
    offers = each("<tr><td class=shop>{shop}</td><td class=stock>{stock}</td></tr>", p["offers"])
    return (
        f"<h1>{p['title']}</h1><h2>Tags</h2><ul>{each('<li>{}</li>', p['tags'])}</ul>"
        f"<h2>Offers</h2><table class=offers>{offers}</table>"
    )


def cards(p):
    offers = each("<div class=a><em>{stock}</em><span>{shop}</span></div>", p["offers"])
    return (
        f"<main><h3>Offers</h3><section>{offers}</section><h1>{p['title']}</h1>"
        f"<aside><h3>Tags</h3><p>{each('<a class=b>{}</a> ', p['tags'])}</p></aside></main>"
    )


def test_lists_and_records_keep_their_shape():
    values, _, _ = carried(listed, cards)
    assert values == true("title", "tags", "offers")


def test_a_lost_list_is_null_and_not_empty():
    values, new, _ = carried(
        listed, lambda p: f"<main><h1>{p['title']}</h1><i>{p['code']}</i></main>"
    )
    assert values == true("title") | {"tags": None, "offers": None}
    assert "offers" in new.lost


def test_a_list_of_records_that_shows_only_one_in_the_new_sample():
    def few(layout, most):
        return lambda p: layout(p | {"offers": p["offers"][: 1 + p["k"] % most]})

    old, new = pages(few(listed, 3), OLD), pages(few(cards, 1), NEW)
    item = relearn(learn(old), old, new).extract(new[0])
    assert item["offers"] == product(20)["offers"][:1]


def test_a_typed_field_follows_another_decimal_mark():
    def priced(mark):
        return lambda p: (
            f"<h1>{p['title']}</h1><p><b>Price:</b> 1{mark[0]}2{p['k']:02}{mark[1]}50 €</p>"
        )

    old, after = pages(priced(",."), OLD), lambda p: f"<main>{priced('.,')(p)}</main>"
    new = relearn(learn(old), old, pages(after, NEW))
    assert new.extract(pages(after, [UNSEEN])[0], Style(typed=True))["price"] == 1247.5


def test_words_that_the_new_layout_adds_to_a_value_are_cut_off():
    def after(p):
        return labelled(p).replace("<h1>", "<main><h1>").replace("</h1>", " at Lamps Online</h1>")

    assert carried(labelled, after)[0]["title"] == product(UNSEEN)["title"]


def test_a_colon_after_the_label_is_not_part_of_the_value():
    def after(p):
        return f"<main>{labelled(p).replace(':</b>', '</b>:')}</main>"

    assert carried(labelled, after)[0] == true("title", "maker", "seller", "price")


def test_a_field_that_a_few_new_pages_have_in_another_place():
    def after(p):
        rows = f"<dl><dt>Maker</dt><dd>{p['maker']}</dd><dt>Price</dt><dd>{p['price']}</dd></dl>"
        main, aside = ("", rows) if p["k"] % 5 == 2 else (rows, "")
        return f"<main><h1>{p['title']}</h1>{main}</main><hr><section id=s>{aside}</section>"

    assert carried(labelled, after)[0] == true("title", "maker", "price") | {"seller": None}


def test_a_title_does_not_gain_a_subtitle():
    def after(p):
        more = f" : {p['tags'][0]}" * (p["k"] % 3 == 2)
        return f"<main><h1>{p['title']}{more}</h1>{labelled(p).replace('h1', 'h2')}</main>"

    assert carried(labelled, after)[0]["title"] == product(UNSEEN)["title"]


def test_two_fields_that_the_new_layout_joins_in_one_text():
    def after(p):
        return f"<main><h1>{p['title']}</h1><p>{p['seller']}, {p['maker']}</p></main>"

    values, _, _ = carried(labelled, after, OLD)
    assert values == true("title", "maker", "seller") | {"price": None}


def test_a_taught_wrapper_keeps_only_its_fields():
    def example(k):
        wanted = {"by": product(k)["maker"], "cost": float(product(k)["price"][1:])}
        return Example(pages(labelled, [k])[0], wanted)

    after = table(("Price", "price"), ("Code", "code"), ("Seller", "seller"), ("Maker", "maker"))
    _, new, item = carried(labelled, after, examples=[example(0), example(1)])
    assert new.taught
    assert new.field_names == ("by", "cost")
    assert item["by"] == product(UNSEEN)["maker"]
    assert item["cost"] == float(product(UNSEEN)["price"][1:])


@pytest.mark.parametrize("numbers", [OLD, NEW], ids=["same pages", "other pages"])
def test_records_that_examples_rejected_do_not_come_back(numbers):
    def offers(tag, plain, paid):
        def page(p):
            rows = [(plain, offer) for offer in p["offers"]]
            rows.insert(p["k"] % 3, (paid, {"shop": f"{p['maker']} Store", "stock": "1 left"}))
            cells = (
                f"<{tag} class='{c}'><b>{o['shop']}</b><i>{o['stock']}</i></{tag}>" for c, o in rows
            )
            return f"<h1>{p['title']}</h1><h2>Offers</h2><div>{''.join(cells)}</div>"

        return page

    before, after = offers("p", "offer", "offer paid"), offers("li", "xa", "xa xb")
    examples = [
        Example(pages(before, [k])[0], {"offers": p["offers"]}, [{"shop": f"{p['maker']} Store"}])
        for k in range(3)
        if (p := product(k))
    ]
    values, _, _ = carried(before, after, numbers, examples=examples)
    assert values["offers"] == (product(UNSEEN)["offers"] if numbers is OLD else None)


def test_a_taught_list_in_one_text_keeps_its_separator():
    def joined(form):
        return lambda p: form.format(p["title"], ", ".join(p["tags"]))

    before = joined("<h1>{}</h1><p><b>Tags:</b> {}</p>")
    examples = [Example(pages(before, [k])[0], {"tags": product(k)["tags"]}) for k in (0, 1)]
    after = joined("<main><h2>{}</h2><dl><dt>Tags</dt><dd>{}</dd></dl></main>")
    assert carried(before, after, examples=examples)[0] == true("tags")


def test_an_island_wrapper_of_plain_text_is_taught_again_from_the_same_urls():
    def texts(form, numbers):
        return [Page(form.format(**product(k)), f"http://shop.test/{k}.txt") for k in numbers]

    before, after = "name={title}; cost={price};\n", "[{price}] <{title}>\n"
    old = texts(before, OLD)
    examples = [
        Example(old[k], {key: product(k)[key] for key in ("title", "price")}) for k in (0, 1)
    ]
    new = relearn(learn(old, examples=examples), old, texts(after, OLD))
    item = new.extract(texts(after, [UNSEEN])[0])
    assert {key: item[key] for key in ("title", "price")} == true("title", "price")


@pytest.mark.parametrize("is_remembered", [True, False])
def test_a_field_that_no_old_page_has_is_lost(is_remembered):
    def page(number, tag, edition):
        row = f"<{tag}><b>Edition:</b> No. {number * 7}</{tag}>" * edition
        return f"<h1>Book {number}x</h1><{tag}><b>Price:</b> ${number}.50</{tag}>{row}"

    wrapper = learn([page(number, "p", number % 2) for number in OLD])
    if not is_remembered:  # as when the sample had a place for it, but no value
        wrapper = replace(wrapper, fields=tuple(replace(f, samples=()) for f in wrapper.fields))
    old = [page(number, "p", False) for number in OLD]
    new = relearn(wrapper, old, [page(number, "div", True) for number in NEW])
    assert new.lost == ("edition",)
    assert new.extract(page(UNSEEN, "div", True))["price"] == "$47.50"


@pytest.mark.parametrize("seed", [1, 7, 24, 32])
def test_a_bare_list_is_carried_if_it_alone_has_some_of_the_old_values(seed):
    """Nor is the element around it a rival, though on many pages it has the same one text."""

    def page(design, number):
        html = design.book(book(number)).replace(' itemprop="author"', "")
        return Page(html, f"http://shop.test/book/{number}")

    numbers = Random(seed).sample(range(1, 121), 50)
    old, new = [page(Classic(), k) for k in numbers[:20]], [page(Modern(), k) for k in numbers[20:]]
    wrapper = relearn(learn(old), old, new)
    for number in numbers[20:]:
        assert wrapper.extract(page(Modern(), number))["authors"] == book(number).authors


def test_a_few_values_that_only_look_alike_carry_no_name():
    def after(p):  # The price is gone, and another amount has come.
        return f"<main><h1>{p['title']}</h1><div>{product(p['k'] + 5)['price']}</div></main>"

    values, new, _ = carried(
        lambda p: f"<div>{p['price']}</div><h1>{p['title']}</h1>", after, range(20, 25)
    )
    assert values == true("title") | {"price": None}
    assert len(new.lost) == 1


def test_the_heading_of_a_list_is_not_the_caption_of_its_first_field():
    def layout(tag, row):
        return lambda p: f"<h1>{p['title']}</h1><h2>Offers</h2><{tag}>{each(row, p['offers'])}"

    old = pages(layout("ul", "<li><b>{shop}</b> <i>{stock}</i></li>"), OLD)
    after = layout("section", "<p><i>{stock}</i> <b>{shop}</b></p>")
    wanted = {"offers": product(0)["offers"]}
    new = relearn(learn(old, examples=[Example(old[0], wanted)]), old, pages(after, NEW))
    assert new.extract(pages(after, [UNSEEN])[0])["offers"] == product(UNSEEN)["offers"]


def test_a_taught_number_is_known_by_the_digits_that_its_page_shows():
    def priced(form):
        return lambda p: form.format(p["title"], f"{11 + p['k']}.{p['k'] % 5}0", 40 + p["k"])

    before = priced("<h1>{}</h1><p>Price: <b>£{}</b></p><p>Freight: <b>£{}.25</b></p>")
    after = priced("<h2>{0}</h2><dl><dt>Freight<dd>£{2}.25<dt>Price<dd>£{1}</dl>")
    examples = [Example(pages(before, [k])[0], {"cost": 11 + k + k / 10}) for k in (1, 2)]
    assert carried(before, after, examples=examples)[2]["cost"] == 58.2


def test_a_common_word_that_one_sample_has_throughout_is_no_unit():
    def profile(*words):
        texts = [f"{k}{k} {words[k % len(words)]} {k}" for k in range(10)]
        return Profile({k: [text] for k, text in enumerate(texts)}, len(texts), [])

    assert dict(value_features(profile("and"), profile("and", "or")))["same words"] == 0
    assert dict(value_features(profile("kg"), profile("and", "or")))["same words"] < 0


ROWS = {
    "cells": "<table><tr><th>{}</th><td>{}</td></tr><tr><th>Code</th><td>{}</td></tr></table>",
    "colons": "<p><b>{}:</b> {}</p><p><b>Code:</b> {}</p>",
    "one text": "<p>{}: {}</p><p>Code: {}</p>",
    "terms": "<dl><dt>{}</dt><dd>{}</dd><dt>Code</dt><dd>{}</dd></dl>",
    "spans": "<p><span>{}</span> <i class=v>{}</i></p><p><span>Code</span> <i class=v>{}</i></p>",
}


@pytest.mark.parametrize("rows", ROWS.values(), ids=ROWS)
def test_a_value_beside_another_label_takes_no_name_though_all_else_is_the_same(rows):
    def layout(label):
        return lambda p: f"<h1>{p['title']}</h1>{rows.format(label, p['maker'], p['code'])}"

    values, new, item = carried(layout("Author"), layout("Director"))
    assert values == true("title", "code") | {"maker": None}
    assert new.lost == ("author",)
    assert item["director"] == product(UNSEEN)["maker"]


def test_a_field_keeps_its_place_while_a_notice_stands_in_it():
    def shop(notice=""):
        return lambda p: f"<h1>{p['title']}</h1><p class=price>{notice or p['price']}</p>"

    _, new, _ = carried(shop(), shop("Sign in to see the price"))
    assert new.extract(pages(shop("Sign in to see the price"), [1])[0])["price"] is None
    assert new.extract(pages(shop(), [UNSEEN])[0])["price"] == product(UNSEEN)["price"]
    later = pages(shop("Sign in to see the price"), NEW) + pages(shop(), range(30, 34))
    assert new.field_names == widen(new, later).field_names == ("title", "price")


def test_a_text_does_not_break_off_at_a_link_that_a_few_new_pages_have_in_it():
    def note(p, link):
        end = link.format(p["seller"]) + " and others" if p["k"] % 5 == 2 else ""
        return f"Made in the works of {p['maker']} for {end}".strip()

    def layout(form, link):
        return lambda p: form.format(p["title"], note(p, link))

    old = pages(layout("<h1>{}</h1><p class=note>{}</p>", "{}"), OLD)
    after = layout("<main><h1>{}</h1><div class=note>{}</div></main>", "<a class=s>{}</a>")
    examples = [Example(old[k], {"note": note(product(k), "{}")}) for k in (0, 2)]
    new = relearn(learn(old, examples=examples), old, pages(after, range(20, 40)))
    assert new.extract(pages(after, [UNSEEN])[0])["note"] == note(product(UNSEEN), "{}")


def test_records_in_the_same_markup_under_another_heading_stay_out():
    def after(p):
        lists = [("Offers", p["offers"])]
        lists += [(h, product(p["k"] + 50)["offers"][:1]) for h in ("Used", "Hire")[: p["k"] % 3]]
        row = "<li><b class=shop>{shop}</b><i class=stock>{stock}</i></li>"
        boxes = (f"<div><p>{head}</p><ul>{each(row, offers)}</ul></div>" for head, offers in lists)
        return f"<h1>{p['title']}</h1><main>{''.join(boxes)}</main>"

    assert carried(listed, after)[0]["offers"] == product(UNSEEN)["offers"]


def test_a_taught_text_is_found_by_the_pages_that_still_have_it_unchanged():
    def lead(p, changed=False):
        return f"A lamp {'sold' if changed else 'made'} by {p['maker']}."

    def after(p):
        more = each("<p>It suits a {} room.</p>", p["tags"])
        return f"<main><h1>{p['title']}</h1><div><p>{lead(p, p['k'] % 2)}</p>{more}</div></main>"

    old = pages(lambda p: f"<h1>{p['title']}</h1><b>{lead(p)}</b>", OLD)
    wrapper = learn(
        old, examples=[Example(old[0], {"title": product(0)["title"], "lead": lead(product(0))})]
    )
    new = relearn(wrapper, old, pages(after, OLD, "/new/{}"))
    assert new.extract(pages(after, [UNSEEN])[0])["lead"] == lead(product(UNSEEN), changed=True)


def test_a_value_that_the_new_layout_joins_to_another_by_a_word():
    def after(p):
        return labelled(p).replace(p["maker"], f"{p['maker']} at {p['code']}").replace("p>", "div>")

    assert carried(labelled, after, OLD)[0]["maker"] == product(UNSEEN)["maker"]


def test_a_list_that_the_new_layout_has_in_two_places():
    def many(p):
        return [*p["offers"], *product(p["k"] + 100)["offers"]]

    def rows(offers, row, first, second):
        cells = f"<{first} class=shop>{{shop}}</{first}><{second} class=stock>{{stock}}</{second}>"
        return each(f"<{row}>{cells}</{row}>", offers)

    def before(p):
        return f"<h1>{p['title']}</h1><ul>{rows(many(p), 'li', 'b', 'i')}</ul>"

    def after(p):
        first = rows(p["offers"], "p", "em", "q")
        rest = rows(many(p)[len(p["offers"]) :], "div", "u", "span")
        return f"<section>{first}</section><h1>{p['title']}</h1><aside>{rest}</aside>"

    _, _, item = carried(before, after, OLD)
    assert many(product(UNSEEN)) in item.values()


def test_a_field_of_records_that_was_lost_comes_back_with_more_pages():
    def layout(form):
        return lambda p: f"<h1>{p['title']}</h1><ul>{each(form, p['offers'])}</ul>"

    full = layout("<li><b class=shop>{shop}</b><i class=stock>{stock}</i><q>{shop}s</q></li>")
    bare = layout("<li><u class=shop>{shop}</u><q>{shop}s</q></li>")
    back = layout("<li><u class=shop>{shop}</u><q>{shop}s</q><s class=stock>{stock}</s></li>")
    old, new = pages(full, OLD), pages(bare, NEW)
    moved = relearn(learn(old), old, new)
    (lost,) = moved.lost
    wider = widen(moved, new + pages(back, range(30, 40)))
    records, name = lost.split(".")
    found = [each[name] for each in wider.extract(pages(back, [UNSEEN])[0])[records]]
    assert found == [offer["stock"] for offer in product(UNSEEN)["offers"]]


def test_a_price_that_is_gone_does_not_become_that_of_a_teaser():
    def before(p):
        return (
            f"<h1>{p['title']}</h1><p><b>Maker:</b> {p['maker']}</p><p class=price>{p['price']}</p>"
        )

    def after(p):
        other = product(p["k"] + 60)
        card = f"<a href=/p/{other['k']}>{other['title']}</a><p class=price>{other['price']}</p>"
        return f"<main><h1>{p['title']}</h1><i>Maker: {p['maker']}</i></main><div>{card}</div>"

    assert carried(before, after)[0] == true("title", "maker") | {"price": None}
