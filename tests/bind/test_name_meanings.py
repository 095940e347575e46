"""What a name asks for, however it is worded, and what it must not take."""

import pytest
from test_by_name import found, price, records, sample, schema, tree, values

from scrapy_prefixwrap import learn
from scrapy_prefixwrap.bind.by_name.asked import asked_from


def prose(k):
    return f"The {tree(k)} grows best where the soil is deep and damp, and costs little. " * 3


def post(k):
    return (
        f"<p class=author>Eva {tree(k + 4)}</p><p>{k + 10} May 2021</p><p>{price(k)}</p>"
        f"<p>+44 20 7946 010{k}</p><p class=reviews>{k + 3}</p>"
        f"<div class=description>{prose(k)}</div>"
    )


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("posted_by", "Eva Ash"),
        ("written_by", "Eva Ash"),
        ("author_name", "Eva Ash"),
        ("date_text", "18 May 2021"),
        ("timestamp", "18 May 2021"),
        ("price_text", "$68.34"),
        ("price_usd", "$68.34"),
        ("precio", "$68.34"),
        ("phone_number", "+44 20 7946 0108"),
        ("num_reviews", "11"),
        ("desc", prose(8).strip()),
    ],
)
def test_a_field_is_found_under_its_other_names(name, value):
    assert found(name, post) == value


@pytest.mark.parametrize("name", ["deposit", "salary", "due_date", "founded", "etymology"])
def test_a_special_name_does_not_take_the_only_value_of_its_kind(name):
    def content(k):
        return f"<h1>{tree(k)} {tree(2 * k + 1)}</h1>{post(k).replace('description', 'x')}"

    item = values(learn(sample(content), fields=["title", "author", name]), content)
    assert item == {"title": "Rowan Larch", "author": "Eva Ash", name: None}


def test_a_link_with_a_qualifier_is_not_any_link():
    def row(n):
        return f"<h3><a href=/{n}>{tree(n)} {n}</a></h3>", price(n)

    assert records("title price video_url", row)[0]["video_url"] is None


def thread(k):
    def post(n):
        editor = f"<u class=author>{tree(k + n + 7)}{n}{k}</u>" * (n > 0 and (k + n) % 2)
        return (
            f"<div class=post><b class=author>{tree(k + n)}{k}{n}</b>"
            f"<i>{n + 1} May 20{k + 10}</i>{editor}<p>{k}{n}: {prose(k + n)}</p></div>"
        )

    return f"<h1>{tree(k)} {tree(2 * k + 1)}</h1><div>{''.join(map(post, range(3 + k % 3)))}</div>"


def test_the_opening_post_gives_a_thread_its_author_but_no_poll():
    item = values(learn(sample(thread), fields="title,author,poll"), thread)
    assert item == {"title": "Rowan Larch", "author": "Rowan80", "poll": None}


def test_the_choices_of_a_menu_are_no_values():
    def issue(k):
        users = "".join(f"<a class=item href=/u/{n}>{tree(n)}</a>" for n in range(4 + k // 5))
        return f"<p>{price(k)}</p><h4>Assignees</h4><div class='menu assignees'>{users}</div>"

    assert found("assignees", issue) == []


def test_a_name_with_several_meanings_takes_the_one_that_the_page_has():
    assert found("size", lambda k: f"<p>{price(k)}</p><div>{k + 30} m²</div>") is None
    assert found("size", lambda k: f"<dl><dt>Wohnfläche:</dt><dd>{k + 30} m²</dd></dl>") == "38 m²"


def test_a_header_may_abbreviate_a_name():
    def table(k):
        rows = (f"<tr><td>{3 * n + 20}</td><td>{2 * n + 1}</td></tr>" for n in range(k, k + 4))
        return f"<table><tr><th>PtsW</th><th>PtsL</th></tr>{''.join(rows)}</table>"

    fields = schema(games={"items": schema(loser_points={}, winner_points={})})
    first = values(learn(sample(table), fields=fields), table)["games"][0]
    assert first == {"loser_points": "17", "winner_points": "44"}


def test_a_rank_counts_up():
    first, _ = records("rank price", lambda n: (7 * n % 23 + 2, n + 1, price(n)))
    assert first["rank"] == "9"


def test_a_value_with_a_unit_is_read_wherever_it_stands_in_its_list():
    def flat(k):
        facts = [f"{k + 2} bedrooms", f"{k % 3 + 2} baths", f"{k + 3} floors"][k % 2 :]
        return f"<ul>{''.join(f'<li>{each}</li>' for each in facts)}</ul>"

    assert found("bathrooms", flat) == "4 baths"


def test_a_body_has_all_the_blocks_under_its_headings():
    def wiki(k):
        blocks = (
            f"<h2>Step {k + n}</h2><div class=level2><p>{prose(k + n)}</p></div>"
            for n in range(1, 3 + k % 2)
        )
        first = f"<h1>{tree(k)}</h1><div class=level1><p>{prose(k)}</p></div>"
        return f"<p>Edited {k + 1} May 2021</p><div class=page>{first}{''.join(blocks)}</div>"

    body = values(learn(sample(wiki), fields="title,body"), wiki)["body"]
    assert all(prose(8 + n).strip() in body for n in range(3))
    assert "Edited" not in body


def test_a_count_and_a_singular_that_ends_in_s_are_no_lists():
    asked = asked_from("number_of_images,series,status,directed_by,images")
    assert [each.name for each in asked if each.many] == ["images"]


def test_a_block_of_another_kind_under_a_heading_is_not_of_the_body():
    def article(k):
        own = f"<h1>{tree(k)}</h1><div class=entry><p>{prose(k)}</p><p>{prose(k + 1)}</p></div>"
        return f"<div class=page>{own}<h3>Replies</h3><div class=talk><p>{k} agree</p></div></div>"

    body = values(learn(sample(article), fields="title,body"), article)["body"]
    assert body.split() == (prose(8) + prose(9)).split()


@pytest.mark.parametrize(("name", "label"), [("round", "Spieltag"), ("played", "Spiele")])
def test_the_words_of_a_league_table_are_known_in_other_languages(name, label):
    assert found(name, lambda k: f"<dl><dt>{label}:</dt><dd>{k + 3}</dd></dl>") == "11"


def test_an_abbreviated_class_names_a_message_beside_a_longer_text():
    def content(k):
        other = f"<div class=diff>{prose(k + 1) * 2}</div>"
        return f"<h1>{tree(k)}</h1><div class=commit-msg>{prose(k)}</div>{other}"

    assert found("message", content) == prose(8).strip()


@pytest.mark.parametrize("mark", ["has-breadcrumbs", "page breadcrumbs-on", "crumble"])
@pytest.mark.parametrize("fields", ["title,category,tags", None])
def test_a_class_around_the_whole_content_makes_no_breadcrumb_of_its_lists(mark, fields):
    def tags(k):
        return ["sale", *(tree(3 * k + n).lower() for n in range(1 + k % 3))]

    def content(k):
        links = "".join(f"<li><a href='/t/{each}'>{each}</a></li>" for each in tags(k))
        facts = f"<ul class=tags>{links}</ul><p>Category: <b>{tree(k % 3)}</b></p>"
        return f"<div class='{mark}'><h1>{tree(k)} {tree(2 * k + 1)}</h1>{facts}</div>"

    item = values(learn(sample(content), fields=fields), content)
    assert item["category"] == tree(8 % 3)
    assert [each["name"] if fields is None else each for each in item["tags"]] == tags(8)
