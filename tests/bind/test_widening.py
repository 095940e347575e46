from catalogue import each, key_of, pages, product

from scrapy_prefixwrap import Example
from scrapy_prefixwrap.learning import learn, relearn, widen
from scrapy_prefixwrap.wrapper import Wrapper


def plain(p, extra=""):
    tags, offers = each("<li>{}</li>", p["tags"]), p["offers"]
    rows = each("<tr><td class=shop>{shop}</td><td class=stock>{stock}</td></tr>", offers)
    return (
        f"<h1>{p['title']}</h1>{extra}<p class=price>{p['price']}</p>"
        f"<ul class=tags>{tags}</ul><table class=offers>{rows}</table>"
    )


def assert_same_items(old, new, sample):
    for page in sample:
        before = old.extract(page)
        assert {key: new.extract(page)[key] for key in before} == before


def test_a_rare_optional_gets_a_new_name_and_the_others_stay():
    sample = pages(plain, range(8))
    more = pages(lambda p: plain(p, f"<h2 class=price>{p['code']}</h2>"), range(20, 24))
    old = learn(sample)
    new = Wrapper.loads(widen(old, sample + more).dumps())

    assert new.template == old.template
    assert new.field_names[: len(old.field_names)] == old.field_names
    assert_same_items(old, new, sample)
    item = new.extract(more[0])
    assert key_of(item, product(20)["code"]) not in old.field_names
    assert key_of(item, product(20)["price"]) == key_of(old.extract(sample[0]), product(0)["price"])
    assert new.match(more[0]).fit == 1


def test_the_same_pages_add_nothing():
    sample = pages(plain, range(8))
    old = learn(sample)
    new = widen(old, sample)
    assert new.field_names == old.field_names
    assert not new.earlier
    assert_same_items(old, new, sample)


def test_a_record_gets_a_new_field_in_its_own_list():
    def noted(p):
        return plain(p).replace("</td></tr>", f"</td><td class=note>{p['code']}</td></tr>", 1)

    sample, more = pages(plain, range(8)), pages(noted, range(20, 25))
    old = learn(sample)
    name = key_of(old.extract(sample[0]), product(0)["offers"])
    first, second = widen(old, sample + more).extract(more[0])[name]

    assert first == product(20)["offers"][0] | {"note": product(20)["code"]}
    assert second["note"] is None


def test_strings_stay_strings_when_they_turn_out_to_be_a_list():
    def credits(count):
        return lambda p: "<h1>{}</h1><ul>{}</ul>".format(
            p["title"], each("<li>{}</li>", [p["maker"], p["seller"], *p["tags"]][:count])
        )

    sample = pages(credits(1), range(8))
    more = pages(credits(3), range(20, 23)) + pages(credits(4), range(30, 33))
    old = learn(sample)
    new = widen(old, sample + more)

    assert_same_items(old, new, sample)
    assert [product(20)["maker"], product(20)["seller"], product(20)["tags"][0]] in (
        new.extract(more[0]).values()
    )


def test_a_field_that_the_new_grammar_cannot_give_is_read_by_the_old():
    def cells(*names):
        return lambda p: "<h1>{}</h1><div>{}</div>".format(
            p["title"], each("<p>{}</p>", [p[name] for name in names])
        )

    def prose(p):
        return f"<h1>{p['title']}</h1><div>{each('<p>{}</p>', p['tags'] * (p['k'] % 4 + 1))}</div>"

    sample = pages(cells("code", "price"), range(6))
    old = learn(sample)
    new = Wrapper.loads(widen(old, sample + pages(prose, range(20, 34))).dumps())

    assert new.earlier
    assert_same_items(old, new, sample + pages(cells("code", "price"), [50]))


def test_a_lost_field_is_found_again_when_pages_show_it():
    def first(p):
        return (
            f"<h1>{p['title']}</h1><p><b>Price:</b> {p['price']}</p><p><b>Code:</b> {p['code']}</p>"
        )

    def second(p, code=False):
        row = f"<dt>Code</dt><dd>{p['code']}</dd>" * code
        return (
            f"<main><h1>{p['title']}</h1><dl><dt>Price</dt><dd>{p['price']}</dd>{row}</dl></main>"
        )

    old, new = pages(first, range(8)), pages(second, range(10, 18))
    lacking = Wrapper.loads(relearn(learn(old), old, new).dumps())
    assert lacking.lost == ("code",)

    more = pages(lambda p: second(p, code=True), range(20, 26))
    whole = widen(lacking, new + more)
    assert whole.lost == ()
    assert whole.field_names == lacking.field_names
    assert whole.extract(more[0])["code"] == product(20)["code"]


def test_a_new_field_of_the_page_takes_no_key_from_its_records():
    def page(k, extra=""):
        rows = (
            f"<li><b>Seller {k}{n}</b> <i class=price>${k + 1}{n}.10</i></li>" for n in range(3)
        )
        return f"<h1>Item {k}</h1>{extra}<ul>{''.join(rows)}</ul>"

    old = [page(k) for k in range(6)]
    new = [page(k, f"<div class=price>${k}.99</div>") for k in range(6, 10)]
    wrapper = learn(old)
    wider = widen(wrapper, old + new)
    before, after = (each.records(each.extract(new[0]))[0] for each in (wrapper, wider))
    assert before["price"] == "$70.10"
    assert before.pop("_warnings") == ["no field reads '$6.99'"]
    assert after == {**before, "price_2": "$6.99"}


def discussed(number, deepest):
    """Return a post and its comments. Its header has the same layout classes as they have."""
    comments = []

    def comment(depth):
        p = product(100 * number + len(comments))
        comments.append([p["title"], p["code"], p["price"]])
        own = "<b class=who>{}</b><i class=ref>{}</i><p class=bid>{}</p>".format(*comments[-1])
        replies = f"<ol>{comment(depth + 1)}</ol>" if depth < deepest else ""
        return f"<li class=comment><div class=row>{own}</div>{replies}</li>"

    thread = "".join(comment(k % 3) for k in range(2 + number % 3))
    return f"<h1>{product(number)['title']}</h1><ol class=comments>{thread}</ol>", comments


def test_replies_that_the_first_sample_lacked_join_the_comments():
    sample = [discussed(number, 0)[0] for number in range(1, 9)]
    more = [discussed(number, 2)[0] for number in range(10, 18)]
    old = learn(sample)
    new = widen(old, sample + more)
    page, comments = discussed(30, 4)
    assert new.field_names == old.field_names
    assert [list(each.values()) for each in new.extract(page)["comments"]] == comments


def test_a_taught_value_under_a_heading_stays_null_where_the_heading_is_missing():
    def layout(p):
        names = [name for name in ("maker", "seller") if name != "maker" or p["k"] % 10 < 8]
        return f"<h1>{p['title']}</h1>" + "".join(
            f"<h3>{x.title()}</h3><p>{p[x]}</p>" for x in names
        )

    first = pages(layout, range(8))
    wrapper = learn(first, examples=[Example(first[0], {"maker": product(0)["maker"]})])
    wider = widen(wrapper, pages(layout, range(20)))

    found = [wider.extract(page)["maker"] for page in pages(layout, [27, 28])]
    assert found == [product(27)["maker"], None]
