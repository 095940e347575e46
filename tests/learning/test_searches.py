"""What the grammar alone would lose: values in prose, split lists, outliers and later changes."""

from itertools import cycle

import pytest
from samples import Maker, check, each, fields, html, learned

from scrapy_prefixwrap import Page, Wrapper, learn
from scrapy_prefixwrap.cli.explain import explain
from scrapy_prefixwrap.errors import LearningError, WrapperError
from scrapy_prefixwrap.learning import widen

CARD = "<li class=card><a class=name href=/x>{name}</a> <b class=price>{price}</b></li>"


def cards(maker, least=3, most=6):
    return [{"name": name, "price": maker.price()} for name in maker.names(least, most)]


def paragraphs(maker):
    return each("<p>{}</p>", (maker.sentence() for _ in range(maker.randint(5, 9))))


def product(maker, stock="In stock", around="{}"):
    title, price = maker.name(), maker.price()
    box = around.format(f"<p class=price>{price}</p><p class=stock>{stock}</p>")
    body = f"<h1>{title}</h1><div class=buy>{box}</div><p class=summary>{maker.sentence()}</p>"
    return html(body), {"title": title, "price": price}


def test_labelled_lines_in_prose_are_fields():
    def page(maker, city):
        facts = f"<p>{maker.sentence()}<br>City: {city}<br>{maker.sentence()}</p>"
        text = paragraphs(maker) + facts + paragraphs(maker)
        return html(f"<h1>{maker.name()}</h1><div class=description>{text}</div>")

    wrapper = learn(page(Maker(k), Maker(k + 50).name()) for k in range(10))
    item = Wrapper.loads(wrapper.dumps()).extract(page(Maker(99), "Oslo"))
    assert item["city"] == "Oslo"
    assert "City: Oslo" in item["description"]


def test_a_post_keeps_its_comments_and_their_replies():
    def make(maker):
        comments = []

        def thread(depth):
            comments.append({"author": maker.name(), "message": maker.sentence()})
            own = "<div class=said><b class=author>{author}</b><p class=message>{message}</p></div>"
            own = own.format(**comments[-1])
            replies = thread(depth + 1) if depth < 4 and maker.random() < 0.5 else ""
            return f"<li class=comment>{own}{replies and f'<ol>{replies}</ol>'}</li>"

        threads = "".join(thread(0) for _ in range(maker.randint(1, 4)))
        post = f"<h1>{maker.name()}</h1><div class=story>{paragraphs(maker)}</div>"
        return html(f"<main>{post}<ol>{threads}</ol></main>"), comments

    wrapper = learned(make)
    for seed in range(100, 105):
        page, comments = make(Maker(seed))
        item = wrapper.extract(page)
        assert comments in item.values()
        assert comments[0]["message"] not in item["story"]


def test_a_value_in_a_part_called_nav_is_kept_if_it_has_a_label():
    def make(maker):
        title, brand = maker.name(), maker.name()
        side = f"<div class=nav><a href=/{maker.word()}>Back</a><p><b>Brand:</b> {brand}</p></div>"
        text = maker.sentence()
        page = html(f"<h1>{title}</h1>{side}<p class=summary>{text}</p>")
        return page, {"title": title, "brand": brand, "summary": text}

    check(make)


def test_a_breadcrumb_is_a_list_without_its_constant_start():
    def make(maker):
        title, steps, text = maker.name(), maker.names(1, 3), maker.sentence() * 4
        crumbs = each("<li><a href=/x>{}</a></li>", ["Home", *steps])
        page = f"<nav><ol class=breadcrumb>{crumbs}</ol></nav><h1>{title}</h1><p>{text}</p>"
        return html(page), steps

    page, steps = make(Maker(99))
    assert learned(make).extract(page)["breadcrumbs"] == steps


def test_one_odd_text_does_not_prevent_a_cut_and_is_not_lost():
    def page(line):
        return html(f"<h1>Books</h1><p class=byline>{line}</p>")

    lines = [f"Written by {Maker(k).name()} | {1990 + k}" for k in range(19)]
    wrapper = learn(map(page, [*lines, "Anonymous"]))
    assert {"Ann Lee", "2020"} < {*wrapper.extract(page("Written by Ann Lee | 2020")).values()}
    assert "Anonymous" in wrapper.extract(page("Anonymous")).values()


def test_one_odd_page_makes_no_list_of_labelled_rows():
    def page(maker, tables=1):
        table = f"<table><tr><th>Wood<td>{maker.word()}<tr><th>Town<td>{maker.name()}</table>"
        return html(f"<h1>{maker.name()}</h1>{table * tables}")

    wrapper = learn([*(page(Maker(k)) for k in range(19)), page(Maker(50), tables=2)])
    assert wrapper.field_names == ("title", "wood", "town")


def test_a_line_that_mark_up_divides_is_also_given_whole():
    def page(street, town):
        return html(f"<h1>Shops</h1><p class=address>{street}<br>{town}</p>")

    wrapper = learn(page(*Maker(k).names(2, 2)) for k in range(8))
    assert wrapper.extract(page("Elm Row", "Leith"))["full_address"] == "Elm Row Leith"


def test_a_header_that_a_table_repeats_is_no_record():
    def page(records):
        head = "<tr><td>Name</td><td>Price</td></tr>"
        body = [f"<tr><td>{r['name']}</td><td>{r['price']}</td></tr>" for r in records]
        body.insert(4, head)
        return html(f"<table><thead>{head.replace('td', 'th')}</thead><tbody>{''.join(body)}")

    wrapper = learn(page(cards(Maker(k), 6, 9)) for k in range(6))
    assert fields(wrapper.extract(page(cards(Maker(99), 6, 9)))) == {
        "items": cards(Maker(99), 6, 9)
    }


def test_records_of_two_rows_that_only_their_classes_tell_apart():
    def make(maker):
        records = cards(maker, 2, 6)
        two = "<tr class=name><td>{name}</td></tr><tr class=price><td>{price}</td></tr>"
        return html(f"<table>{each(two, records)}</table>"), records

    page, records = make(Maker(99))
    assert list(fields(learned(make).extract(page)).values()) == [records]


@pytest.mark.parametrize("fields", [None, "title,price"])
def test_pages_of_other_sites_are_set_aside_and_named(fields):
    own = [Page(product(Maker(k))[0]) for k in range(17)]
    others = [
        Page(each(f"<div class=s{k}-{{0}}><i>{{0}}</i></div>", range(12)), name=f"other{k}.html")
        for k in range(3)
    ]
    wrapper = learn([*own, *others], fields=fields)
    assert wrapper.fields == learn(own, fields=fields).fields
    assert sorted(note.split()[0] for note in wrapper.notes) == [page.name for page in others]


def test_a_field_is_found_though_the_way_to_it_has_changed():
    page, item = product(Maker(99), around="<section class=sale><div>{}</div></section>")
    found = learned(product).extract(page)
    assert found["price"] == item["price"]
    assert "price: found in another place than the sample had it" in found["_warnings"]


def test_a_constant_that_changes_is_warned_of_and_learned_from():
    sample = [product(Maker(k))[0] for k in range(12)]
    wrapper, (sold_out, _) = learn(sample), product(Maker(99), "Out of stock")
    assert "_warnings" not in wrapper.extract(product(Maker(99))[0])
    assert wrapper.extract(sold_out)["_warnings"] == ["no field reads 'Out of stock'"]
    assert widen(wrapper, [*sample, sold_out]).extract(sold_out)["stock"] == "Out of stock"


@pytest.mark.parametrize(
    ("usual", "later"), [("✓", "✗"), ("Availability: In stock", "Availability: None")]
)
def test_any_constant_that_changes_is_warned_of(usual, later):
    def page(maker, text):
        return html(f"<h1>{maker.name()}</h1><p>Code: {maker.word()}</p><p>{text}</p>")

    wrapper = learned(lambda maker: (page(maker, usual), None))
    assert wrapper.extract(page(Maker(99), later))["_warnings"] == [f"no field reads {later!r}"]


@pytest.mark.parametrize(
    "damage", ['"search": null', '"search": {"path": [{"tag": "p", "marks": [""]}]}']
)
def test_a_damaged_search_is_refused(damage):
    search = f'"searches": [{{"id": 999, "symbol": {{"tag": "#search"}}, {damage}}}],'
    with pytest.raises(WrapperError, match="search"):
        Wrapper.loads(learned(product).dumps().replace('"grammar": {', '"grammar": {' + search))


def test_one_page_is_enough_for_a_listing():
    def page(maker):
        menu = each("<li><a href=/{0}>{0}</a> <i>(12)</i></li>", Maker(7).names(40, 40))
        records = cards(maker, 30, 30)
        return html(f"<ul>{menu}</ul><h1>Shop</h1><ul>{each(CARD, records)}</ul>"), records

    wrapper = learn([page(Maker(0))[0]])
    later, records = page(Maker(1))
    assert list(fields(wrapper.extract(later)).values()) == ["Shop", records]


def test_one_page_without_a_list_is_refused():
    with pytest.raises(LearningError, match="two different pages, or one with a list"):
        learn([product(Maker(0))[0]])


def test_explain_says_what_is_left_out_and_why(capsys):
    def page(maker, extra=""):
        menu = f"<nav><a href=/all>{maker.word()}</a></nav>"
        return Page(product(maker)[0].replace("<h1>", f"{menu}{extra}<h1>"), name="p.html")

    sample = [page(Maker(k)) for k in range(8)]
    explain(learn(sample), [*sample, page(Maker(9), "<aside>Closed today</aside>")])
    said = capsys.readouterr().out
    assert "it is in <nav>" in said
    assert "In no field:\n  p.html: 'Closed today'" in said


def test_a_wrapper_from_pages_with_an_empty_id_can_be_loaded():
    def page(maker):
        return html(f'<h1>{maker.name()}</h1><p id="">{maker.price()}</p>')

    wrapper = learn(page(Maker(k)) for k in range(5))
    assert Wrapper.loads(wrapper.dumps()) == wrapper


def comment_threads(maker, least, most):
    """The mark-up of comments with nested replies, and all of them as records."""
    comments = []

    def thread(depth):
        comments.append({"author": maker.name(), "message": maker.sentence()})
        own = "<b class=author>{author}</b><p class=message>{message}</p>"
        own = f"<div class=row>{own.format(**comments[-1])}</div>"
        replies = f"<ol>{thread(depth + 1)}</ol>" if depth < 3 and maker.random() < 0.5 else ""
        return f"<li class=comment>{own}{replies}</li>"

    return "".join(thread(0) for _ in range(maker.randint(least, most))), comments


def test_replies_are_found_though_the_rest_of_the_page_has_their_layout_class():
    def make(maker):
        threads, comments = comment_threads(maker, 5, 9)
        staff = "".join(
            f"<div class=row><b class=author>{maker.name()}</b><{tag}>{maker.name()}</{tag}></div>"
            for tag, _ in zip(cycle("uq"), comments)
        )
        body = f"<h1>{maker.name()}</h1><aside>{staff}</aside><ol>{threads}</ol>"
        return html(f"<main>{body}</main>"), comments

    wrapper = learned(make)
    for seed in range(100, 105):
        page, comments = make(Maker(seed))
        assert comments in wrapper.extract(page).values()


def test_a_posts_own_details_are_no_comment_though_they_have_the_layout_class():
    def make(maker):
        threads, comments = comment_threads(maker, 1, 3)
        details = f"<p class=message>{maker.name()}</p><u>{maker.name()}</u>"
        count = f"<h2 class=comments-title>{len(comments)} responses</h2>"
        body = f"<h1>{maker.name()}</h1><div class=row>{details}</div>{count}<ol>{threads}</ol>"
        return html(f"<main>{body}</main>"), comments

    wrapper = learned(make)
    for seed in range(100, 105):
        page, comments = make(Maker(seed))
        assert wrapper.extract(page)["comments"] == comments
