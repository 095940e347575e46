"""A field that is asked for by name gets the page's own value, whole, from where the user says."""

import pytest
from catalogue import pages, product
from test_by_name import page, price, sample, schema, tree, values

from scrapy_prefixwrap import Example, Page, Wrapper, learn
from scrapy_prefixwrap.errors import LearningError


def name(k):
    return f"{tree(k)} {tree(2 * k + 1)} {k}"


def read(fields, content, *numbers, count=8):
    wrapper = Wrapper.loads(learn(sample(content, count), fields=fields).dumps())
    return [values(wrapper, content, k) for k in numbers]


def card(k):
    return f"<a href=/{k + 50}>{name(k + 50)}</a><p class=price>{price(k + 50)}</p>"


@pytest.mark.parametrize("cards", [1, 3])
def test_a_product_without_a_price_does_not_get_that_of_a_teaser(cards):
    def item(k):
        own = f"<p class=price>{price(k)}</p>" if k % 4 else ""
        others = "".join(f"<li>{card(k + n)}</li>" for n in range(cards))
        return f"<div><h1>{name(k)}</h1>{own}<p>SKU: A{k}7</p><ul class=more>{others}</ul></div>"

    assert [each["price"] for each in read("title,price", item, 12, 13)] == [None, price(13)]


@pytest.mark.parametrize("instead", ["<div class=upsell>{}</div>", "<p class=stock>Sold out</p>"])
def test_what_stands_in_the_place_of_a_missing_price_is_no_price(instead):
    def item(k):
        own = f"<p class=price>{price(k)}</p>" if k % 3 else instead.format(card(k))
        return f"<div class=product><h1>{name(k)}</h1>{own}<p>SKU: A{k}7</p></div>"

    found = read("title,price", item, 21, 22, count=12)
    assert [each["price"] for each in found] == [None, price(22)]


def test_free_is_a_price():
    def item(k):
        return f"<h1>{name(k)}</h1><p class=price>{price(k) if k % 3 else 'Free'}</p>"

    assert read("title,price", item, 9)[0]["price"] == "Free"


def test_a_price_is_null_if_only_teasers_have_one():
    def item(k):
        return f"<h1>{name(k)}</h1><p>Sold out</p><div>{card(k)}</div>"

    assert read("title,price", item, 9) == [{"title": name(9), "price": None}]


@pytest.mark.parametrize(
    "sale",
    [
        '<p class="price old">{}</p><p class="price special">{}</p>',
        "<p class=price>{}</p><p class=offer>Sale: {}</p>",
        "<p class=price><span class=a>{}</span> <span class=b>{}</span></p>",
        "<p class=price>Was {} Now {}</p>",
    ],
)
def test_the_price_on_a_sale_is_the_reduced_one(sale):
    def item(k):
        usual = f"<p class=price>{price(k)}</p>"
        return f"<h1>{name(k)}</h1>{usual if k % 3 else sale.format(f'${500 + k}.00', price(k))}"

    found = read("title,price", item, 21, 22, count=12)
    assert [each["price"] for each in found] == [price(21), price(22)]


def test_the_teasers_of_a_page_say_which_of_two_prices_is_its_own():
    def item(k):
        return f"<h1>{name(k)}</h1><div>{price(k + 9)}</div><p>{price(k)}</p>"

    pages = [Page(page(item(k)).text, teasers=(name(k), price(k))) for k in range(6)]
    assert values(learn(pages, fields="title,price"), item)["price"] == price(8)


def test_a_count_in_a_menu_and_a_class_are_no_values():
    def issue(k):
        tabs = f"<div class=tabs><a href=/i>Issues <span class=label>{k + 3}</span></a></div>"
        return f"{tabs}<h1>{name(k)}</h1><div class='box type-{tree(k % 3).lower()}'></div>"

    assert read("title,labels,type", issue, 9) == [{"title": name(9), "labels": [], "type": None}]


def test_several_values_that_are_asked_for_as_one_are_joined():
    def book(k):
        authors = "".join(
            f"<a href=/by/{n}>{tree(n)} {tree(n + 3)}</a> " for n in range(k, k + 1 + k % 3)
        )
        return f"<h1>{name(k)}</h1><p class=authors>{authors}</p>"

    assert read("title,author", book, 8)[0]["author"] == "Rowan Oak, Maple Ash, Pine Elm"


@pytest.mark.parametrize("heading", ["h1", "h2"])
def test_a_heading_keeps_the_word_that_the_sample_shares(heading):
    def book(k):
        return f"<{heading}>The {name(k)}</{heading}><p>{price(k)}</p>"

    assert read("title,price", book, 9)[0]["title"] == f"The {name(9)}"


@pytest.mark.parametrize("section", ["{}", "<section>{}</section>"])
def test_a_manual_page_is_one_row_with_its_whole_text(section):
    def text(k):
        return f"The {tree(k)} grows best where the soil is deep and damp, as {k} growers found."

    def manual(k):
        parts = (f"<h2>{name(k + n)}</h2><p>{text(k + n)}</p>" for n in range(1, 5 + k % 3))
        sections = "".join(map(section.format, parts))
        return f"<div class=doc><h1>{name(k)}</h1><p>{text(k)}</p>{sections}</div>"

    wrapper = learn(sample(manual), fields="title,body")
    item = values(wrapper, manual, 9)
    assert not wrapper.per_record
    assert item["title"] == name(9)
    assert all(text(9 + n) in item["body"] for n in range(5))


def test_the_usual_names_of_a_tracker():
    def ticket(k):
        due = f"2024-04-{10 + k}" if k % 3 else "No due date set."
        return (
            f"<h2>Bug #{90 + k}</h2><h1>{name(k)}</h1><dl><dt>Due date:</dt><dd>{due}</dd></dl>"
            f"<p>Added by <a href=/users/{k}>{tree(k + 3).lower()}</a></p>"
        )

    assert read("number,author,due_date,subject", ticket, 9, 10) == [
        {"number": "99", "author": "ash", "due_date": None, "subject": name(9)},
        {"number": "100", "author": "elm", "due_date": "2024-04-20", "subject": name(10)},
    ]


def test_sizes_are_the_options_of_a_drop_down():
    def shirt(k):
        options = "".join(f"<option>{each}</option>" for each in "S M L XL".split()[k % 3 :])
        menu = f"<select id=o1><option value=''>Bitte wählen</option>{options}</select>"
        return f"<h1>{name(k)}</h1><form><label for=o1>Größe</label>{menu}</form>"

    assert read("title,sizes", shirt, 10)[0]["sizes"] == ["M", "L", "XL"]


def test_a_category_is_the_step_of_the_breadcrumb_above_the_page():
    def topic(k):
        steps = "Home", tree(k % 2), tree(k % 3 + 4), name(k)
        path = "".join(f"<li><a href=/f/{n}/>{each}</a></li>" for n, each in enumerate(steps))
        return f"<nav><ol class=breadcrumb>{path}</ol></nav><h1>{name(k)}</h1>"

    assert read("subject,forum", topic, 9) == [{"subject": name(9), "forum": "Birch"}]


def flat(k):
    rows = f"<dt>Površina:</dt><dd>{40 + k}</dd><dt>Godište:</dt><dd>{k + 2}</dd>"
    return f"<h1>{name(k)}</h1><dl>{rows}</dl>"


@pytest.mark.parametrize(
    "fields",
    [
        "what=title, extent = POVRŠINA",
        schema(what={"x-column": "title"}, extent={"x-column": "Površina"}),
    ],
)
def test_a_name_may_be_bound_to_a_learned_column_or_to_a_label(fields):
    assert read(fields, flat, 9) == [{"what": name(9), "extent": "49"}]


def test_a_suggestion_can_be_used_as_it_is_given():
    [field] = learn(sample(flat), fields="bedrooms").fields
    found = [read(f"bedrooms={each.column}", flat, 9)[0]["bedrooms"] for each in field.nearest]
    assert sorted(found) == ["11", "49"]


def test_a_column_that_the_page_lacks_gives_null_and_not_a_guess():
    wrapper = learn(sample(flat), fields="title=naslov")
    assert values(wrapper, flat) == {"title": None}
    assert wrapper.notes[0].startswith("title: the pages have no column or label 'naslov'.")


def test_an_equals_sign_needs_a_column():
    with pytest.raises(LearningError, match="needs a name before the ="):
        learn(sample(flat), fields="title=")


def test_an_example_teaches_the_own_value_where_a_teaser_happens_to_have_it_too():
    def layout(p):
        other = product(p["k"] + 60)
        cost = (p if p["k"] == 0 else other)["price"]
        card = f"<a href=/p/{other['k']}>{other['title']}</a><p class=price>{cost}</p>"
        return f"<main><h1>{p['title']}</h1><p>{p['price']}</p></main><div>{card}</div>"

    given = pages(layout, range(8))
    wrapper = learn(given, examples=[Example(given[0], {"price": product(0)["price"]})])
    assert wrapper.extract(pages(layout, [20])[0])["price"] == product(20)["price"]


def test_an_icon_names_a_value():
    def item(k):
        facts = {"coach": name(k + 20), "sponsor": name(k + 40)}
        rows = "".join(f"<li><i class='fa fa-{key}'></i> {facts[key]}</li>" for key in facts)
        return f"<h1>{name(k)}</h1><ul>{rows}</ul>"

    assert read("sponsor,coach", item, 9) == [{"sponsor": name(49), "coach": name(29)}]


def test_a_body_does_not_start_with_the_title():
    def text(k):
        return [
            f"The {name(k + n)} grew tall beside the {name(k + n + 9)}." * 3
            for n in range(k % 3 + 1)
        ]

    def item(k):
        return (
            f"<article class=content><h1>{name(k)}</h1><p>{'</p><p>'.join(text(k))}</p></article>"
        )

    assert read("body", item, 11) == [{"body": " ".join(text(11))}]
