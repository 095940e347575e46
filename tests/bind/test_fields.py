"""Single values and lists of strings."""

import pytest
from catalogue import word

from scrapy_prefixwrap import Example, Page, learn
from scrapy_prefixwrap.errors import ExampleError
from scrapy_prefixwrap.ufre.grammar import Element, walk
from scrapy_prefixwrap.wrapper import Style
from scrapy_prefixwrap.wrapper.fields import nodes_of

TEAS = [("Sencha", "4.50"), ("Dark Oolong", "12.00"), ("Assam", "7.25"), ("White Peony", "9.10")]


def html(body, head=""):
    return f"<html><head>{head}</head><body><nav><a href='/'>Home</a></nav>{body}</body></html>"


def tea(name, price, more=""):
    body = f"<h1>{name}</h1><p class=price>Now ${price} a tin</p><p class=shop>Leaf Ltd</p>{more}"
    return html(body, f"<title>{name} - Leaf</title>")


PAGES = [tea(*each) for each in TEAS]


def test_the_item_has_the_taught_fields_in_their_order(taught):
    read = taught(PAGES, {"seller": "leaf\xa0LTD", "tea": "Sencha", "cost": "$4.50"})
    item = read(tea("Mate", "3.00"))
    assert list(item.items()) == [("seller", "Leaf Ltd"), ("tea", "Mate"), ("cost", "$3.00")]


def test_one_page_is_enough(taught):
    read = taught(PAGES[:1], {"tea": "Sencha", "cost": 4.5})
    assert read(tea("Earl Grey", "1,200.75")) == {"tea": "Earl Grey", "cost": 1200.75}


def test_a_number_keeps_the_decimal_mark_of_its_example(taught):
    pages = [html(f"<b>{n}</b>") for n in ("1.234,50", "7,25")]
    assert taught(pages, {"sum": 1234.5})(html("<b>2.000</b>")) == {"sum": 2000.0}


def test_a_text_of_another_form_is_null_with_a_reason(taught):
    item = taught(PAGES, {"cost": 4.5})(PAGES[1].replace("Now $12.00 a tin", "Sold out"))
    assert item["cost"] is None
    assert "'Sold out'" in item["_warnings"][0]


def test_only_the_subtrees_of_taught_fields_are_kept(taught):
    pages = [tea(*each, f"<div><ul><li>{each[0]}!</li></ul></div>") for each in TEAS]
    wrapper = taught(pages, {"cost": "4.50"}).wrapper
    entered = [n.symbol.tag for n in walk(wrapper.grammar) if isinstance(n, Element) and n.content]
    assert (entered, len(nodes_of(wrapper.fields))) == (["html", "body"], 1)


@pytest.mark.parametrize("typed", ["/t/1", "https://leaf.example/t/1"])
def test_a_link_is_typed_relative_or_absolute(taught, typed):
    pages = [tea(*each, f"<a class=b href='/t/{n + 1}'>Buy</a>") for n, each in enumerate(TEAS)]
    item = taught(pages, {"buy": typed})(pages[2], "https://leaf.example/x")
    assert item == {"buy": "https://leaf.example/t/3"}


def test_a_value_in_a_class_in_json_and_in_code(taught):
    def page(stars, sku, stock):
        data = f'<script type="application/json">{{"sku": "{sku}"}}</script>'
        return html(f"<p class='stars {stars}'></p>{data}<script>show({stock}, true);</script>")

    pages = [page("Two", "K-7", 31), page("Five", "M-9", 8), page("One", "B-1", 140)]
    read = taught(pages, {"stars": "Two", "sku": "K-7", "stock": 31})
    assert read(page("Four", "Z-3", 77)) == {"stars": "Four", "sku": "Z-3", "stock": 77}


def test_a_value_that_spans_elements(taught):
    def page(street, town, phone):
        parts = f"<span class=s>{street}</span>, <a>{town}</a><br><i>{phone}</i>"
        return html(f"<p><b>Shop</b><br>{parts}</p>")

    pages = [page("1 Elm St", "Ayr", "555"), page("22 Quay", "Hull", "901")]
    read = taught(pages, {"address": "1 Elm St, Ayr"})
    assert read(page("9 Long Lane", "St Ives", "3")) == {"address": "9 Long Lane, St Ives"}


def test_the_sample_tells_a_value_from_a_menu_entry_that_equals_it(taught):
    menu = "<ul><li>Green</li><li>Black</li></ul>"
    pages = [html(f"{menu}<p>Kind of tea: {kind}.</p>") for kind in ("Green", "Black", "White")]
    assert taught(pages, {"sort": "Green"})(pages[2]) == {"sort": "White"}


def test_a_choice_that_stays_open_names_the_page_that_would_settle_it():
    rows = [("Ayr", "Ayr"), ("Hull", "Bath")]
    pages = [Page(html(f"<b>{a}</b><i>{b}</i>"), f"https://a.example/{a}") for a, b in rows]
    (note,) = learn(pages, examples=[Example(None, {"town": "Ayr"}, url=pages[0].url)]).notes
    assert all(part in note for part in ("town", "'Hull'", "'Bath'", "https://a.example/Hull"))


def test_labels_tell_apart_two_fields_that_share_a_value(taught):
    def page(born, lives):
        return html(f"<p><b>Born:</b> {born}</p><p><b>Lives:</b> {lives}</p>")

    pages = [page("Ayr", "Ayr"), page("Hull", "Bath"), page("York", "Ely")]
    read = taught(pages, {"lives": "Ayr", "born": "Ayr"})
    assert read(page("Rye", "Deal")) == {"lives": "Deal", "born": "Rye"}


def test_a_row_that_one_page_has_is_found_by_its_label(taught):
    def page(**rows):
        cells = "".join(f"<tr><th>{label}</th><td>{text}</td></tr>" for label, text in rows.items())
        return html(f"<table>{cells}</table>")

    pages = [page(Model="K2", Maker="Ace", Colour="red"), page(Model="M4", Size="XL", Fit="slim")]
    read = taught(pages, {"by": "Ace"})
    assert read(page(Model="Z", Size="S", Colour="tan", Maker="Bolt")) == {"by": "Bolt"}
    assert read(page(Model="Z", Colour="tan", Fit="wide"))["by"] is None


def test_a_missing_cell_is_not_filled_from_its_neighbour(taught):
    def page(*cells):
        return html("<table><tr>" + "".join(f"<td>{cell}</td>" for cell in cells) + "</tr></table>")

    pages = [page("Oak", "31", "70"), page("Ash", "25", "64"), page("Elm", "18", "")]
    assert taught(pages, {"price": "70"}, {"price": "64"})(page("Fir", "9", ""))["price"] is None


def test_null_rules_out_a_filler(taught):
    pages = [html(f"<h1>{n}</h1><b>{x}</b>") for n, x in enumerate(["4.5", "n/a", "3.1", "n/a"])]
    read = taught(pages, {"rating": "4.5"}, {"rating": None})
    assert [read(page)["rating"] for page in pages] == ["4.5", None, "3.1", None]


@pytest.mark.parametrize(
    "listed",
    [
        lambda tags: "<ul>" + "".join(f"<li>{tag}</li>" for tag in tags) + "</ul>",
        lambda tags: "<p>Tags: " + ", ".join(tags) + "</p>",
        lambda tags: "<p>by " + " and ".join(f"<a>{tag}</a>" for tag in tags) + "</p>",
    ],
)
def test_a_list_of_strings(taught, listed):
    pages = [html(listed(t)) for t in (["mild", "green"], ["dark"], ["sweet", "red", "old leaf"])]
    read = taught(pages, {"tags": ["mild", "green"]})
    assert read(html(listed(["a b", "c", "d", "e"]))) == {"tags": ["a b", "c", "d", "e"]}


def test_a_value_that_is_not_there_names_the_field_the_page_and_the_nearest_text():
    example = Example(PAGES[1], {"tea": "Dark Olong"}, name="teas.jsonl, line 2")
    with pytest.raises(ExampleError, match=r"line 2: tea 'Dark Olong'.*nearest.*'Dark Oolong'"):
        learn(PAGES, examples=[example])


@pytest.mark.parametrize(
    ("items", "message"),
    [
        ([{"tea": True}], "tea is True; give a text"),
        ([{"tea": {"name": "Sencha"}}], "tea is an object"),
        ([{"tea": [["Sencha"]]}], "give a text"),
        ([{"cost": "4.50"}, {"cost": 4.5}], "must be of one kind"),
        ([{"tea": "Sencha"}, {"tea": "Leaf Ltd"}], "example 1 and example 2 want different"),
        ([{"tea": None}], "no value to learn from"),
    ],
)
def test_examples_that_cannot_be_taught(items, message):
    with pytest.raises(ExampleError, match=message):
        learn(PAGES, examples=[Example(PAGES[0], item) for item in items])


def test_an_extracted_item_can_be_pasted_as_an_example(taught):
    item = {"url": None, "_template": "t1", "tea": "Sencha", "note": None}
    read = taught(PAGES, item)
    assert read(PAGES[2]) == {"tea": "Assam", "note": None}
    assert read.wrapper.notes == ("note: stays empty, for no example has a value of it",)


def test_the_sign_before_an_optional_neighbour_is_no_part_of_the_value(taught):
    def page(phone, site=""):
        return html(f"<p><b>Phone:</b> {phone}{site and f' | <a>{site}</a>'}</p>")

    pages = [page("555 01"), page("555 02", "a.example"), page("555 03"), page("7", "b.example")]
    assert taught(pages, {"phone": "555 01"})(page("555 09", "c.example")) == {"phone": "555 09"}


def test_a_letter_is_cut_from_the_text_that_has_it_on_every_page(taught):
    def page(letter):
        names = "".join(f"<li>{letter}-{n} {letter}</li>" * n for n in range(ord(letter) - 62))
        return html(f"<h3>Index of all the bands: {letter}</h3><ul>{names}</ul>")

    read = taught(list(map(page, "ABCD")), {"letter": "A"}, {"letter": "B"})
    assert read(html("<h3>Index of all the bands: Q</h3><ul><li>Quo</li></ul>")) == {"letter": "Q"}


def test_an_attribute_with_a_broken_name_is_passed_over(taught):
    pages = [tea(*each, '<a {href="x">More</a>') for each in TEAS]
    assert taught(pages, {"tea": "Sencha"})(pages[2]) == {"tea": "Assam"}


@pytest.mark.parametrize(
    ("form", "sample", "large"),
    [("${}", "80", "1,250"), ("{} €", "2.400", "1.250"), ("{} pcs", "2,400", "1,250")],
)
def test_whole_numbers_teach_that_a_mark_groups_thousands(taught, form, sample, large):
    pages = [html(f"<b>{form.format(n)}</b>") for n in ("560", "75", sample)]
    assert taught(pages, {"sum": 560})(html(f"<b>{form.format(large)}</b>")) == {"sum": 1250}


def test_a_value_that_does_not_come_back_is_named_with_its_example(taught):
    pages = [
        html(f"<b>{a}</b><i>{b}</i>") for a, b in (("Oak", "Fir"), ("Ash", "Yew"), ("Elm", "Box"))
    ]
    (note,) = taught(pages, {"tree": "Oak"}, {"tree": "Yew"}, {"tree": "Elm"}).wrapper.notes
    assert note.startswith("tree: the value of example 2")
    assert note.endswith("for tree 'Yew' it reads 'Ash'")


def test_a_rating_is_not_read_from_an_attribute_that_has_its_digit_by_chance(taught):
    def page(name, stars, columns):
        rated = f"<p>Rated {stars} of 5</p>" * bool(stars)
        return html(f"<h1>{name}</h1><div data-c={columns}>{rated}</div>")

    rows = [("Oak", 4, 4), ("Ash", 0, 2), ("Elm", 0, 3), ("Fir", 2, 6), ("Yew", 0, 1)]
    assert taught([page(*row) for row in rows], {"stars": 4})(page("Box", 3, 8)) == {"stars": 3}


def test_a_text_with_thousands_is_typed_by_the_language_of_its_pages():
    pages = [f"<html lang=en><h1>Oak {k}</h1><b>2,{205 + k}</b></html>" for k in range(4)]
    wrapper = learn(pages, examples=[Example(pages[0], {"count": "2,205"})])
    assert wrapper.extract(pages[1], Style(typed=True))["count"] == 2206


@pytest.mark.parametrize(
    "layout",
    [
        "<p><b>{0}</b><br>{1}<br>{2}<br><a href='/map'>{3}</a></p>",
        "<div><h4>{0}</h4><i class=a>{1}</i> <i class=b>{2}</i> <i class=c>{3}</i></div>",
    ],
)
def test_a_value_that_runs_over_some_siblings_is_read_whatever_their_lengths(taught, layout):
    def texts(k):
        return [
            " ".join(word(k * 20 + n * 4 + w) for w in range(1 + (k + n) % 3)) for n in range(4)
        ]

    items = [{"address": " ".join(texts(k)[1:3])} for k in range(12)]
    pages = [f"<html><body>{layout.format(*texts(k))}</body></html>" for k in range(12)]
    read = taught(pages[:6], *items[:2])
    assert list(map(read, pages[6:])) == items[6:]
