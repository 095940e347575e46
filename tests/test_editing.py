"""Names: what an edit may do to the keys of a listing's records, and what a template may have."""

import pytest

from scrapy_prefixwrap import Example, Page, PrefixwrapError, Wrapper, learn
from scrapy_prefixwrap.editing import Edits
from scrapy_prefixwrap.editing.picks import Pick, with_picks
from scrapy_prefixwrap.learning import widen


def page(k, extra=""):
    rows = (f"<li><b>Tea {k}{n}</b> <i>${k + 1}{n}.10</i></li>" for n in range(2 + k % 3))
    return f"<h1>Shop {k}</h1>{extra}<ul>{''.join(rows)}</ul>"


PAGES = [page(k) for k in range(6)]


@pytest.fixture(scope="module")
def wrapper():
    item = {"name": "Shop 0", "teas": [{"name": "Tea 00", "price": "$10.10"}]}
    return learn(PAGES, examples=[Example(PAGES[0], item)], template="shop")


def first_record(wrapper):
    wrapper = Wrapper.loads(wrapper.dumps())
    record = wrapper.records(wrapper.extract(page(7)))[0]
    return {key: value for key, value in record.items() if key not in ("url", "_template")}


def test_renaming_a_field_of_the_page_leaves_the_keys_of_its_records(wrapper):
    assert first_record(wrapper) == {"name": "Shop 7", "teas_name": "Tea 70", "price": "$80.10"}
    edited = Edits({"name": "shop"}).apply(wrapper)
    wanted = {"shop": "Shop 7", "teas_name": "Tea 70", "price": "$80.10"}
    assert first_record(edited) == wanted
    assert first_record(widen(edited, [*PAGES, page(8, "<p>Sale</p>")])) == wanted
    assert first_record(Edits({"teas.name": "name"}).apply(edited))["name"] == "Tea 70"
    assert Edits({"shop": "name"}).apply(edited) == wrapper


@pytest.mark.parametrize(
    ("rename", "message"),
    [
        ({"name": "price"}, "'price' would take the key of teas.price"),
        ({"name": "teas_name"}, "two fields would have the key 'teas_name'"),
        ({"teas.price": "teas_name"}, "two fields would have the key 'teas_name'"),
    ],
)
def test_no_edit_takes_the_key_of_a_record(wrapper, rename, message):
    with pytest.raises(PrefixwrapError, match=message):
        Edits(rename).apply(wrapper)


@pytest.mark.parametrize("name", ["", "a/b", "-x", "x" * 81])
def test_learning_refuses_a_template_name_that_a_crawl_would(name):
    with pytest.raises(PrefixwrapError, match="no template name"):
        learn(PAGES, template=name)


def test_a_negative_number_can_be_picked():
    pages = {
        str(k): Page(f"<h1>Lake {k}</h1><p>High <i>{k + 20}.5</i></p><p>Low <b>-{k + 2}.5</b></p>")
        for k in range(5)
    }
    wrapper = learn(pages.values(), examples=[Example(pages["0"], {"degrees": 20.5})])
    picked = with_picks(wrapper, {"degrees": [Pick("0", ("-2.5",))]}, pages)
    assert picked.extract(pages["1"])["degrees"] == -3.5
