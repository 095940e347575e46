"""An item has a warning where a user should look at it, and only there."""

import pytest
from samples import Maker, html

from scrapy_prefixwrap import Example, Wrapper, learn

LABELS = ("Director", "Studio", "Genre", "Writer", "Country", "Editor")


def film(seed, labels=LABELS, extra="", stock="In stock"):
    maker = Maker(seed)
    rows = "".join(f"<dt>{label}</dt><dd>{maker.name()}</dd>" for label in labels)
    return html(f"<h1>{maker.name()}</h1><dl>{rows}</dl><p class=stock>{stock}</p>{extra}")


def warnings(wrapper, page):
    return Wrapper.loads(wrapper.dumps()).extract(page).get("_warnings", [])


def test_an_item_that_lacks_its_usual_fields_says_so_though_the_sample_had_such_pages():
    wrapper = learn(film(seed, LABELS if seed % 3 else ()) for seed in range(12))
    assert warnings(wrapper, film(20, LABELS[1:])) == []
    [warning] = warnings(wrapper, film(20, ()))
    assert warning.startswith("the page lacks the usual fields, such as director, studio")


def test_a_new_part_that_touches_no_field_is_no_warning_unless_it_is_a_price():
    wrapper = learn(map(film, range(12)))
    assert warnings(wrapper, film(20, extra="<h4>Now showing in Leeds</h4>")) == []
    assert warnings(wrapper, film(20, extra="<h4>$6.99</h4>")) == ["no field reads '$6.99'"]


@pytest.mark.parametrize("size", [4, 12])
def test_what_a_few_pages_had_in_common_is_no_rule(size):
    wrapper = learn(map(film, range(size)))
    found = warnings(wrapper, film(20, LABELS[1:], stock="Sold out"))
    expected = ["director: missing, though the sample always had it", "no field reads 'Sold out'"]
    assert found == (expected if size == 12 else [])


def test_something_unknown_in_the_place_of_a_field_is_a_warning_after_any_sample():
    wrapper = learn(map(film, range(4)))
    found = warnings(wrapper, film(20, ("Made by", *LABELS[1:])))
    assert found[0] == "director: missing, though the sample always had it"


@pytest.mark.parametrize("in_sample", [False, True])
@pytest.mark.parametrize("taught", [False, True])
def test_look_alikes_that_have_shifted_are_null(taught, in_sample):
    def page(seed, *facts):
        usual = ("Red", "Blue")[seed % 2], ("Oak", "Wool", "Tin")[seed % 3], "PQRS"[seed % 4] + "ia"
        spans = "".join(f"<span>{each}</span>" for each in facts or usual)
        return html(f"<h1>{Maker(seed).name()}</h1><div>{spans}</div>")

    item = {"colour": "Red", "material": "Oak", "origin": "Pia"}
    pages = [*map(page, range(18)), *[page(30, "Tin", "Ria", "Handmade")] * in_sample]
    wrapper = learn(pages, examples=[Example(page(0), item)] * taught)

    def read(*facts):
        found = wrapper.extract(page(20, *facts))
        return [found[name] for name in wrapper.field_names[-3:]], found.get("_warnings", [])

    assert read("Green", "Glass", "Tia") == (["Green", "Glass", "Tia"], [])
    values, told = read("Oak", "Qia", "Handmade")
    assert values == [None] * 3
    assert [each.endswith("another field's value is in its place") for each in told] == [True] * 3


@pytest.mark.parametrize(
    "pair",
    [
        "<div><span class=key>{}</span><span class=value>{}</span></div>",
        "<table><tr><td>{}</td><td>{}</td></tr></table>",
        "<div><h3>{}</h3><p>{}</p></div>",
        "<p><span>{}</span> <em>{}</em></p>",
    ],
)
@pytest.mark.parametrize("mode", ["unaided", "named", "taught"])
def test_a_lone_value_beside_another_label_is_null(pair, mode):
    def page(seed, label="Author"):
        return html(f"<h1>{Maker(-seed - 50).name()}</h1>{pair.format(label, Maker(seed).name())}")

    options = {
        "named": {"fields": "author"},
        "taught": {"examples": [Example(page(0), {"author": Maker(0).name()})]},
    }
    wrapper = learn(map(page, range(8)), **options.get(mode, {}))
    assert wrapper.extract(page(20, "Main authors"))["author"] == Maker(20).name()
    assert wrapper.extract(page(20, "Director"))["author"] is None
    assert "author: stands beside another label" in warnings(wrapper, page(20, "Director"))


def test_a_button_beside_a_value_is_not_its_label():
    def page(seed, button="Add to cart"):
        return html(f"<h1>{Maker(seed).name()}</h1><p><b>${seed}.50</b><a>{button}</a></p>")

    assert learn(map(page, range(8))).extract(page(20, "Sold out"))["price"] == "$20.50"


def test_a_value_whose_class_says_what_it_is_may_have_any_label():
    def page(seed, label="Price"):
        pair = f"<p><span>{label}:</span><b class=price>{seed}.50 €</b></p>"
        return html(f"<h1>{Maker(seed).name()}</h1>{pair}")

    wrapper = learn(map(page, range(8)), fields="title,price")
    assert wrapper.extract(page(20, "Preis"))["price"] == "20.50 €"


def test_a_second_value_is_not_the_label_of_the_first():
    def page(seed, more=""):
        link = f"<a>{Maker(seed).name()}</a>"
        return html(f"<h1>{seed}</h1><p><label>Director</label><span>{link}{more}</span></p>")

    wrapper = learn(map(page, range(8)), examples=[Example(page(0), {"director": Maker(0).name()})])
    assert wrapper.fields[0].caption == "director"
    assert wrapper.extract(page(20, " / <a>Ann Lee</a>"))["director"].startswith(Maker(20).name())


@pytest.mark.parametrize(
    "former", ["<p class='price old-price'>$90</p>", "<p class=price><s>$90</s></p>"]
)
def test_a_former_price_that_the_sample_never_had_leaves_no_doubt_of_the_price(former):
    def page(seed, before=""):
        return html(f"<h1>{Maker(seed).name()}</h1>{before}<p class=price>${seed}.50</p><hr>")

    wrapper = learn(map(page, range(12)), fields="title,price")
    assert wrapper.extract(page(20, former))["price"] == "$20.50"
    assert warnings(wrapper, page(20, former)) == []


def test_an_item_of_one_optional_field_may_be_blank():
    pages = [film(seed, LABELS[seed % 3 == 2 :]) for seed in range(12)]
    wrapper = learn(pages, fields="director")
    assert wrapper.extract(pages[2])["director"] is None
    assert warnings(wrapper, pages[2]) == []


def test_a_column_named_after_its_header_is_null_under_another_that_the_sample_has_too():
    def page(seed):
        head = f"<tr><th>Part</th><th>{'Weight' if seed % 6 else 'Length'}</th></tr>"
        rows = (
            f"<tr><td>{Maker(9 * seed + n).name()}</td><td>{seed + n}</td></tr>"
            for n in range(3 + seed % 3)
        )
        return html(f"<table>{head}{''.join(rows)}</table>")

    wrapper = learn(map(page, range(1, 15)))
    weights = [wrapper.records(wrapper.extract(page(seed)))[0]["weight"] for seed in (23, 24)]
    assert weights == ["23", None]
