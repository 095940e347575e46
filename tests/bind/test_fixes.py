"""An example beside named fields, or a pick, changes its own field and nothing else."""

import pytest
from catalogue import each, pages, product
from hypothesis import given, settings
from hypothesis import strategies as st

from scrapy_prefixwrap import Example, Wrapper, learn
from scrapy_prefixwrap.bind.correcting import with_examples
from scrapy_prefixwrap.bind.fixing import Fix, with_fixes
from scrapy_prefixwrap.editing import Edits
from scrapy_prefixwrap.errors import EditError
from scrapy_prefixwrap.learning import relearn, widen
from scrapy_prefixwrap.templates.example_index import by_template


def detail(p, extra=""):
    was = f"<s class=before>$1{p['price'][1:]}</s>" * (p["k"] % 3 == 0)
    offers = each("<li><b class=shop>{shop}</b><i class=stock>{stock}</i></li>", p["offers"])
    return (
        f"<h1>{p['title']}</h1>{extra}<div>{was}<b class=price>{p['price']}</b></div>"
        f"<p><b>Maker:</b> {p['maker']}</p><p><b>Seller:</b> {p['seller']}</p>"
        f"<small>{p['code']}</small><ul class=offers>{offers}</ul>"
    )


def listing(p):
    card = "<li><h2>{title}</h2><b class=price>{price}</b><i>{maker}</i><u>{code}</u></li>"
    return f"<h1>Shop</h1><ul>{each(card, [product(6 * p['k'] + n) for n in range(6)])}</ul>"


SAMPLE, LATER = pages(detail, range(9)), pages(detail, range(30, 36))
UNAIDED = learn(SAMPLE)


def values(wrapper, page):
    return {name: wrapper.extract(page)[name] for name in wrapper.field_names}


def fix_of(path, key, number):
    if path.startswith("offers."):
        return Fix(path, SAMPLE[number], product(number)["offers"][1][key], (1,))
    return Fix(path, SAMPLE[number], product(number)[key])


NUMBERS = st.integers(0, len(SAMPLE) - 1)
TEXTS = st.sampled_from(["title", "price", "maker", "seller", "code"])
FIXES = st.builds(fix_of, st.sampled_from(["title", "price", "maker"]), TEXTS, NUMBERS) | st.builds(
    fix_of, st.just("offers.shop"), st.sampled_from(["shop", "stock"]), NUMBERS
)


@settings(max_examples=15, derandomize=True, deadline=None)
@given(st.lists(FIXES, min_size=1, max_size=3, unique_by=lambda fix: fix.path))
def test_a_fix_gives_its_value_and_leaves_all_else_as_it_was(fixes):
    def rest(wrapper, page, path):
        item = values(wrapper, page)
        for record in item["offers"] if "." in path else [item]:
            del record[path.rpartition(".")[2]]
        return item

    wrapper = UNAIDED
    for count, fix in enumerate(fixes, 1):
        fixed = Wrapper.loads(with_fixes(wrapper, [fix], SAMPLE).dumps())
        assert fixed.field_names == wrapper.field_names
        for page in SAMPLE + LATER:
            assert rest(fixed, page, fix.path) == rest(wrapper, page, fix.path)
        for path, page, value, record in fixes[:count]:
            item = values(fixed, page)
            assert (item["offers"][1]["shop"] if record else item[path]) == value
        wrapper = fixed


def test_an_example_of_a_former_price_leaves_the_price():
    example = Example(SAMPLE[3], {"was": "$1" + product(3)["price"][1:]})
    wrapper = learn(SAMPLE, fields="title,price,was", examples=[example])
    assert [values(wrapper, page)["price"] for page in LATER] == [
        product(k)["price"] for k in range(30, 36)
    ]
    assert values(wrapper, LATER[0])["was"] == "$1" + product(30)["price"][1:]
    assert values(wrapper, LATER[1])["was"] is None


@pytest.mark.parametrize("key", ["maker", "code"])
def test_an_example_is_one_row_of_a_listing(key):
    sample, (later,) = pages(listing, range(5)), pages(listing, [9])
    example = Example(sample[2], {"ref": product(15)[key]})
    wrapper = learn(sample, fields="title,price,ref", examples=[example])
    rows = wrapper.records(wrapper.extract(later))
    assert [(row["title"], row["price"], row["ref"]) for row in rows] == [
        (p["title"], p["price"], p[key]) for p in map(product, range(54, 60))
    ]


def test_an_example_of_only_null_empties_the_pages_that_are_like_it():
    def page(p):
        return f"<h1>{p['title']}</h1><p><b>Maker:</b> {p['maker'] if p['k'] % 3 else 'Ask us'}</p>"

    sample, later = pages(page, range(9)), pages(page, [30, 31])
    wrapper = learn(sample, fields="title,maker", examples=[Example(sample[3], {"maker": None})])
    assert [values(wrapper, each)["maker"] for each in later] == [None, product(31)["maker"]]


def test_a_fix_that_no_rule_gives_changes_nothing_and_says_so():
    named = learn(SAMPLE, fields="title,price")
    wrapper = with_examples(named, [Example(SAMPLE[1], {"price": None})], SAMPLE)
    assert wrapper.fields == named.fields
    assert wrapper.notes[-1].startswith("price: was not changed: no rule gives it")
    with pytest.raises(EditError, match="price was not changed"):
        with_fixes(named, [Fix("price", SAMPLE[1], None)], SAMPLE)


def test_a_fix_outlives_widening_and_a_redesign():
    def redesigned(p):
        return f"<main><h2>{p['title']}</h2><dl><dt>Seller</dt><dd>{p['seller']}</dd></dl></main>"

    example = Example(SAMPLE[1], {"maker": product(1)["seller"]})
    wrapper = learn(SAMPLE, fields="title,maker", examples=[example])
    wider = widen(wrapper, SAMPLE + pages(lambda p: detail(p, "<p>Sale</p>"), range(10, 14)))
    moved = relearn(wider, SAMPLE, pages(redesigned, range(20, 30)))
    assert values(wider, LATER[0])["maker"] == product(30)["seller"]
    assert values(moved, pages(redesigned, [40])[0])["maker"] == product(40)["seller"]


def test_a_dropped_field_of_a_taught_wrapper_stays_dropped_when_it_is_widened():
    item = {key: product(1)[key] for key in ("title", "maker")}
    dropped = Edits(drop=("maker",)).apply(learn(SAMPLE, examples=[Example(SAMPLE[1], item)]))
    wider = widen(dropped, SAMPLE + pages(lambda p: detail(p, "<p>Sale</p>"), range(10, 14)))
    assert wider.grammar != dropped.grammar
    assert values(wider, LATER[0]) == {"title": product(30)["title"]}
    assert values(Edits(keep=("maker",)).apply(wider), LATER[0])["maker"] == product(30)["maker"]


@pytest.mark.parametrize("are_fixes", [True, False])
def test_examples_of_different_fields_on_different_pages_teach_one_template(are_fixes):
    on_sale, noted = SAMPLE[0], pages(lambda p: detail(p, "<p class=note>Last one</p>"), [1])[0]
    shared = {"title": "any"} if are_fixes else {}
    examples = {
        "a": Example(on_sale, {"was": "$15.10", **shared}),
        "b": Example(noted, {"note": "Last one", **shared}),
    }
    assert by_template(examples, SAMPLE, are_fixes) == [(["a", "b"], list(range(len(SAMPLE))))]


def with_advert(p):
    advert = f"<li class=paid><h2>Advert {p['k']}</h2><b class=price>$0.9{p['k'] % 10}</b>"
    advert += f"<i>Sponsor {p['k']}</i><u>AD-{p['k']}</u></li>"
    return listing(p).replace("</li>", "</li>" + advert, 1)


def test_a_record_that_is_rejected_beside_names_leaves_the_rows():
    sample, (later,) = pages(with_advert, range(6)), pages(with_advert, [9])
    example = Example(sample[0], {"title": product(0)["title"]}, [{"title": "Advert 0"}])

    before = learn(sample, fields="title,price").extract(later)["items"]
    after = learn(sample, fields="title,price", examples=[example]).extract(later)["items"]

    assert "Advert 9" in [row["title"] for row in before]
    assert after == [row for row in before if row["title"] != "Advert 9"]


def test_a_rejection_with_a_misspelt_key_is_reported():
    sample = pages(with_advert, range(6))
    example = Example(sample[0], {"title": product(0)["title"]}, [{"titel": "Advert 0"}])
    (note,) = learn(sample, fields="title,price", examples=[example]).notes
    assert "example 1" in note
    assert "'titel'" in note
