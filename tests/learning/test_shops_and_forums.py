"""Shapes that shop and forum software gives its pages."""

import pytest
from samples import Maker, check, each, fields, html, learned

from scrapy_prefixwrap import learn

SIZES = ["XS", "S", "M", "L", "XL"]


def test_a_description_ends_before_the_optional_parts_of_the_template():
    def make(r):
        title, texts = r.name(), [r.sentence() for _ in range(r.randint(1, 3))]
        price = r.price() if r.random() < 0.7 else None
        offer = f"<ul id=offer><li class=price>{price}</li></ul>" if price else ""
        page = html(f"<h1>{title}</h1><div>{each('<p>{}</p>', texts)}{offer}</div>")
        return page, {"title": title, "description": " ".join(texts), "price": price}

    check(make)


def test_the_hidden_prices_of_other_variants_are_left_out():
    def make(r):
        title, price = r.name(), r.price()
        hidden = [r.price() for _ in range(r.randint(0, 3))]
        others = each("<li style='display:none'>{}</li>", hidden)
        page = html(f"<h1>{title}</h1><ul><li>{price}</li>{others}</ul>")
        return page, {"title": title, "price": price}

    check(make)


def test_a_labelled_sale_price_is_the_price():
    def make(r):
        title, number, is_reduced = r.name(), r.randint(20, 90), r.random() < 0.3
        price, old = f"${number}.00", f"${number + 9}.00" if is_reduced else None
        sale = f"<s>{old}</s> Now: " if old else ""
        page = html(f"<h1>{title}</h1><p>{sale}<span class=price>{price}</span></p>")
        return page, {"title": title, "old_price": old, "price": price}

    check(make, pages=16)


@pytest.mark.parametrize(
    "choice", ["<button>{}</button>", "<input type=radio name=size><label>{}</label>"]
)
def test_choices_are_a_list(choice):
    def make(r):
        title, sizes = r.name(), r.sample(SIZES, r.randint(2, 5))
        form = f"<fieldset><legend>Size</legend>{each(choice, sizes)}</fieldset>"
        page = html(f"<h1>{title}</h1>{form}<button>Add to cart</button>")
        return page, {"title": title, "size": sizes}

    check(make)


def test_a_background_is_a_picture():
    def make(r):
        title, image = r.name(), f"/{r.word()}.jpg"
        hero = f"""<div class=hero style="background: #fff url('{image}') no-repeat"></div>"""
        return html(f"<h1>{title}</h1>{hero}"), {"title": title, "image": image}

    check(make)


def test_the_step_above_the_page_in_a_breadcrumb_is_its_category():
    def make(r):
        title, steps = r.name(), [r.name(), r.choice(["Lamps", "Desks", "Rugs"])][r.randint(0, 1) :]
        trail = each("<li><a href=/>{}</a></li>", ["Home", *steps, title])
        return html(f"<ol class=breadcrumb>{trail}</ol><h1>{title}</h1>"), steps[-1]

    page, category = make(Maker(100))
    assert learned(make).extract(page)["category"] == category


def test_replies_are_records_like_the_first_post():
    def make(r):
        title = r.name()
        posts = [
            {
                "subject": f"Re: {title}" if number else title,
                "author": r.name(),
                "date": f"{r.randint(1, 28)} May 2020",
                "message": " ".join(r.sentence() for _ in range(3)),
            }
            for number in range(r.randint(3, 6))
        ]
        post = (
            "<div class=post><h4 class=subject>{subject}</h4><div class=author>{author}</div>"
            "<time>{date}</time><div class=message><p>{message}</p></div></div>"
        )
        page = html(f"<h1>{title}</h1><div><div class=row>{each(post, posts)}</div></div>")
        return page, {"title": title, "posts": posts}

    check(make)


@pytest.mark.parametrize("start", ["How to", "Review:", "Bug"])
def test_a_main_heading_keeps_the_words_that_the_sample_shares(start):
    def make(r):
        title, price = f"{start} {r.randint(1, 999)}", r.price()
        page = html(f"<div><h1>{title}</h1><p>Product</p></div><p class=price>{price}</p>")
        return page, {"title": title, "price": price}

    check(make)


@pytest.mark.parametrize("tag", ["div", "p"])
def test_a_recurring_price_makes_records_of_bare_siblings(tag):
    def make(r):
        rows = [{"text": name, "price": r.price()} for name in r.names(3, 6)]
        record = f"<{tag}>{{text}}</{tag}><{tag}>{{price}}</{tag}>"
        return html(f"<main>{each(record, rows)}</main>"), {"items": rows}

    check(make)


@pytest.mark.parametrize("label", ["<th>{}</th>", "<td>{}:</td>", "<td>{}</td>"])
def test_labels_that_flow_through_the_rows_of_a_table_are_never_values(label):
    def make(r):
        names = ["colour", "origin", "material", "brand", "finish"]
        facts = {name: r.name() if r.random() < 0.75 else None for name in names}
        pairs = [f"{label.format(k.title())}<td>{v}</td>" for k, v in facts.items() if v]
        rows = ["".join(pairs[k : k + 2]) for k in range(0, len(pairs), 2)]
        return html(f"<table>{each('<tr>{}</tr>', rows)}</table>"), facts

    check(make)


def table(r, head):
    rows = [
        {"club": name, "cells": each("<td>{}</td>", r.sample(range(10, 99), 4))}
        for name in r.names(3, 6)
    ]
    body = each("<tr><td>{club}</td>{cells}</tr>", rows)
    return html(f"<table><thead>{head}</thead><tbody>{body}</tbody></table>")


def test_a_column_under_two_header_rows_is_named_by_both():
    top = "<tr><th rowspan=2>Club</th><th colspan=2>Home</th><th colspan=2>Away</th></tr>"
    head = f"{top}<tr>{each('<th>{}</th>', ['Won', 'Lost'] * 2)}</tr>"
    pages = [table(Maker(seed), head) for seed in range(4)]
    record = learn(pages).extract(pages[0])["items"][0]
    assert list(record) == ["club", "home_won", "home_lost", "away_won", "away_lost"]


def test_a_value_under_another_header_is_null():
    def head(*names):
        return f"<tr>{each('<th>{}</th>', ['Club', *names, 'Drawn', 'Goals'])}</tr>"

    wrapper = learn([table(Maker(seed), head("Won", "Lost")) for seed in range(4)])
    item = wrapper.extract(table(Maker(9), head("Won", "Fouls")))
    assert all(row["won"] and row["lost"] is None for row in item["items"])
    assert any("another header" in warning for warning in item["_warnings"])


def test_groups_of_links_that_fill_a_page_are_one_list():
    def make(r):
        groups = [
            (heading, [f"<a href=/bands/{r.word()}>{name}</a>" for name in r.names(3, 20)])
            for heading in ("Best matches", "Other matches")
        ]
        parts = (f"<p><b>{heading}</b></p>{each('<p>{}</p>', links)}" for heading, links in groups)
        return html("".join(parts)), [len(links) for _, links in groups]

    page, sizes = make(Maker(100))
    (groups,) = fields(learned(make).extract(page)).values()
    assert [len(list(group.values())[1]) for group in groups] == sizes


def test_one_page_of_bare_records_is_enough():
    def make(r):
        title = r.name()
        rows = [
            {"title": f"{r.name()} {r.name()}", "url": f"/{r.word()}", "text": r.sentence()}
            for _ in range(8)
        ]
        results = each("<a href={url}>{title}</a><br>{text}<hr>", rows)
        return html(f"<h1>{title}</h1>{results}<p><a rel=next href=/2>Next</a></p>"), title, rows

    page, title, rows = make(Maker(100))
    item = learn([make(Maker(0))[0]]).extract(page)
    assert (item["title"], item["next_url"]) == (title, "/2")
    assert [list(row.values()) for row in item["items"]] == [list(row.values()) for row in rows]


def test_labels_that_take_turns_in_one_place_are_two_fields():
    def make(r):
        title, name, values = r.name(), r.choice(["size", "colour"]), r.names(2, 4)
        options = f"<label>{name.title()}</label><select>{each('<option>{}', values)}</select>"
        page = html(f"<h1>{title}</h1><div class=option>{options}</div>")
        return page, {"title": title, "size": [], "colour": []} | {name: values}

    check(make)


def test_a_list_of_labelled_rows_is_one_list_whichever_row_comes_first():
    def make(r):
        facts = {"brand": r.name() if r.random() < 0.6 else None, "code": r.word()}
        facts["points"] = r.word() if r.random() < 0.3 else None
        rows = [f"{name.title()}: {value}" for name, value in facts.items() if value]
        price = r.price()
        page = html(f"<ul>{each('<li>{}</li>', rows)}</ul><ul><li class=price>{price}</li></ul>")
        return page, facts | {"price": price}

    check(make)


def test_the_authors_of_posts_are_no_labels():
    def make(r):
        authors = r.sample(["ann", "bob", "cyd", "dee", "eli"], r.randint(2, 4))
        post = (
            "<div class=post><dl><dt>{0}</dt><dd class=rank>{1}</dd><dd class=city>{2}</dd></dl>"
            "<h3>{3}</h3><time>{4} May 2020</time><div class=message>{5}</div></div>"
        )
        values = ((each, r.word(), r.name(), r.name(), r.randint(1, 28)) for each in authors)
        return html("".join(post.format(*each, r.sentence()) for each in values)), authors

    page, authors = make(Maker(100))
    item = fields(learned(make).extract(page))
    assert list(item) == ["posts"]
    assert [next(iter(post.values())) for post in item["posts"]] == authors


def test_a_labelled_date_is_one_field_whatever_its_month():
    def make(r):
        day = f"{r.choice(['Apr', 'Jun'])} {r.randint(1, 28)}, 2020"
        facts = {"salary": r.price(), "town": r.name(), "closes": day if r.random() < 0.7 else None}
        rows = (
            f"<dt>{name.title()}</dt><dd>{value}</dd>" for name, value in facts.items() if value
        )
        return html(f"<dl>{''.join(rows)}</dl>"), facts

    check(make, pages=20)
