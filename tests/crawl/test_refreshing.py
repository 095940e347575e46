import re
from functools import reduce

import pytest
from bookshop import assert_read, blocked, book, books, redesigned, shelf, truth, word

from scrapy_prefixwrap.store import open_store

LEARNED = ["wrapper_learned", "book", None]


def refreshes(crawl):
    return [cause for name, _, cause in crawl.lines("signals") if name == "wrapper_refreshed"]


def moved(k):
    return book(k, f'<div class="buy"><b>Price:</b> <u>{truth(k)["price"]}</u></div>', price=None)


def swapped(k):
    return unlabelled(k, "isbn", "price")


def unlabelled(k, first="price", second="isbn"):
    extra = f"<ul><li>{truth(k)[first]}</li></ul><ol><li>{truth(k)[second]}</li></ol>"
    return book(k, extra, price=None, isbn=None)


@pytest.mark.parametrize(
    ("before", "after"), [(book, redesigned), (book, moved), (unlabelled, swapped)]
)
def test_names_keep_their_meaning_through_a_change(crawl, before, after):
    items = crawl.through_a_change(books(range(30), before), books(range(30, 60), after))
    assert_read(items, range(60))
    assert refreshes(crawl) == ["redesign"]
    assert crawl.stats["drifts"] == 1


def test_a_name_and_a_date_that_swap_places_keep_their_meaning(crawl):
    def facts(k):
        return f"{truth(k)['title'].split()[0]} Reader{'s' * (k % 7)}", f"March {k % 28 + 1}, 2021"

    def page(k):
        first, second = facts(k)[:: 1 if k < 30 else -1]
        return book(k, f"<div><span>{first}</span> <span>{second}</span></div>")

    items = crawl.through_a_change(books(range(30), page), books(range(30, 60), page))
    names = [next(n for n, v in items["/book/0"].items() if v == fact) for fact in facts(0)]
    assert [tuple(map(items[f"/book/{k}"].get, names)) for k in range(60)] == [
        facts(k) for k in range(60)
    ]


def test_a_redesign_between_two_crawls_and_the_way_back(crawl):
    names = assert_read(crawl(books(range(12))), range(12))
    assert_read(crawl(books(range(12), redesigned)), range(12), names)
    assert refreshes(crawl) == ["redesign"]
    items = crawl(books([20]) | books([21], redesigned))
    assert_read(items, [20, 21], names)
    assert crawl.lines("signals") == []


def test_layouts_side_by_side_share_one_schema(crawl):
    items = crawl(books(range(50), lambda k: redesigned(k) if k % 2 else book(k)))
    assert_read(items, range(50))
    assert crawl.lines("signals") == [LEARNED, ["wrapper_refreshed", "book", "layout"]]


@pytest.mark.parametrize("settings", [{}, {"templates": {"book": "/book/"}}])
def test_block_pages_and_new_kinds_of_page_leave_a_wrapper_alone(crawl, settings):
    pages = books(range(20)) | books(range(20, 45), blocked) | books(range(45, 50), shelf)
    items = crawl(pages, sample_max=20, **settings)
    assert_read(items, range(20))
    others = [items[f"/book/{k}"] for k in range(20, 50)]
    assert all(item["_template"] != "book" for item in others)
    assert refreshes(crawl) == []


def test_a_field_that_is_gone_is_null_and_reported_once(crawl):
    unpriced = books(range(40, 90), lambda k: book(k, price=None))
    items = crawl.through_a_change(books(range(40)), unpriced)
    price = assert_read(items, range(20))["price"]
    assert {items[f"/book/{k}"][price] for k in range(40, 90)} == {None}
    assert [each for each in crawl.lines("signals") if each[0] != "wrapper_refreshed"] == [
        LEARNED,
        ["wrapper_drifted", "book", [price]],
        ["field_lost", "book", price],
    ]
    assert f"'{price}' is filled on 0% of pages, down from 100%" in crawl.log
    assert crawl.stats[f"field_lost/book/{price}"] == 1


@pytest.mark.parametrize("lacking", [(), (3,)])
def test_an_optional_field_that_came_early_is_no_change_of_the_template(crawl, lacking):
    def page(k):
        return book(k, f"<p class=badge>{word(k + 9)} award</p>" * (k < 40 and k not in lacking))

    items = crawl.through_a_change(books(range(40), page), books(range(40, 100), page))
    assert [items[f"/book/{k}"]["badge"] is None for k in (39, 99)] == [False, True]
    assert "so it may be optional" in crawl.log
    assert "has changed" not in crawl.log
    assert "lost fields" not in crawl.log
    assert crawl.stats.keys().isdisjoint({"drifts", "fields_lost"}) == bool(lacking)


def test_every_later_page_that_is_out_of_stock_says_so(crawl):
    def page(k):
        state = "Out of stock" if k >= 30 and k % 6 == 0 else "In stock"
        return book(k, f'<p class="stock">{state}</p>')

    items = crawl.through_a_change(books(range(30), page), books(range(30, 130), page))
    assert {items[f"/book/{k}"].get("stock") for k in range(30, 130, 6)} == {"Out of stock"}
    assert "pages/with_unread_content" not in crawl.stats

    def signed(k):
        return page(k).replace("Open daily", "Signed by the author" if k % 2 else "Open daily")

    crawl(books(range(8), signed), freeze=True)
    assert crawl.stats["pages/with_unread_content"] == 4


def test_a_changed_text_in_a_long_constant_block_is_found_by_the_audit(crawl):
    def page(k):
        maker = word(k + 900) if k >= 60 else "Acme"
        return book(
            k, f"<div><p>{'We ship to every country. ' * 20}</p><p class=by>{maker}</p></div>"
        )

    items = crawl.through_a_change(books(range(30), page), books(range(30, 130), page))
    assert all(word(k + 900) in items[f"/book/{k}"].values() for k in range(90, 130))


def test_another_kind_of_product_on_the_same_template_gets_its_own_fields(crawl):
    def facts(k):
        labels = "author editor series" if k < 30 else "designer material finish colour origin"
        return {label: word(k * 7 + n) for n, label in enumerate(labels.split())}

    def page(k):
        rows = "".join(f"<tr><th>{x.title()}</th><td>{v}</td></tr>" for x, v in facts(k).items())
        about = f"<table>{rows}</table><div>All about {word(k + 900)}</div>"
        return book(k, about, author=None, isbn=None)

    items = crawl.through_a_change(books(range(30), page), books(range(30, 100), page))
    for k in range(100):
        assert items[f"/book/{k}"].items() >= (facts(k) | {"_template": "book"}).items()
    assert {items[f"/book/{k}"]["author"] for k in range(30, 100)} == {None}


def test_a_site_that_drifts_step_by_step_loses_no_field(crawl):
    steps = [
        ('class="price"', 'class="cost"'),
        ("(<h1.*</h1>)", r"<header>\1</header>"),
        ('class="facts"', 'class="specs"'),
        ('(<p class="cost">.*?</p>)', r"<div>\1</div>"),
        ('class="cost"', 'class="amount"'),
    ]

    def page(k):
        return reduce(lambda text, step: re.sub(*step, text), steps[: k // 25], book(k))

    items = crawl.through_a_change(books(range(25), page), books(range(25, 150), page))
    assert_read(items, range(150))
    assert "fields_lost" not in crawl.stats


def test_a_crash_while_a_moved_field_is_looked_for_costs_no_value(crawl):
    (crawl.folder / "once.py").write_text(
        "import os, pathlib\n"
        "from scrapy_prefixwrap.templates.jobs import improved as original\n"
        "def improved(*arguments):\n"
        "    if not pathlib.Path('crashed').exists():\n"
        "        pathlib.Path('crashed').touch()\n"
        "        os._exit(9)\n"
        "    return original(*arguments)\n"
    )
    spider = """
    import once
    from scrapy_prefixwrap.templates import jobs

    jobs.improved = once.improved

    class Spider(Base): pass
    """
    names = assert_read(crawl(books(range(20))), range(20))
    assert_read(crawl(books(range(20, 50), moved), spider, errors=True), range(20, 50), names)
    assert "learning crashed: exit status 9" in crawl.log


def test_typed_values_are_no_change(crawl):
    items = crawl.through_a_change(books(range(25)), books(range(25, 60)), typed=True)
    assert {type(item["price"]) for item in items.values()} == {float}
    assert crawl.stats.keys().isdisjoint({"drifts", "pages/with_warnings"})


def test_a_frozen_crawl_and_a_pinned_template_learn_nothing(crawl):
    crawl(books(range(20), unlabelled), store="store.db")
    pages = books(range(20, 30), swapped) | books(range(30, 36), redesigned)
    items = crawl(pages, store="store.db", freeze=True)
    assert all("_warnings" in items[f"/book/{k}"] for k in range(20, 30))
    assert all("_error" in items[f"/book/{k}"] for k in range(30, 36))
    assert {name for name, *_ in crawl.lines("signals")} == {"wrapper_drifted"}
    with open_store(crawl.folder / "store.db") as store:
        store.pin("book", 1)
        items = crawl(books(range(10), redesigned), store="store.db")
        assert all("has changed, but is pinned" in item["_error"] for item in items.values())
        assert [
            (each.template, each.number)
            for name in store.templates()
            for each in store.in_use(name)
        ] == [("book", 1)]


def test_pages_that_were_left_out_of_the_sample_are_no_change(crawl):
    def page(k):
        if k % 2:
            return book(k, "<form><p><em>Be the first</em> <a>to write</a> <u>one</u></p></form>")
        rows = "".join(
            f"<li><b>{word(k + n)}</b><q>{word(3 * k + n)} it is</q></li>" for n in range(2 + k % 3)
        )
        return book(k, f"<section><h3>{word(k + 7)}</h3><ul class=reviews>{rows}</ul></section>")

    items = crawl(books(range(40), page))
    assert_read(items, range(40))
    assert "drifts" not in crawl.stats
