"""A null that is taught where the page has a filler in the value's place."""

import pytest
from parsel import Selector

from scrapy_prefixwrap.export.callback import callback, load

NAMES = "Anvil Bucket Chisel Drill Easel Funnel Gimlet Hammer Iron Jack Kettle Ladle".split()
LAYOUTS = {
    "a class": "<p class=maker>{}</p>",
    "a row": "<table><tr><th>Sold</th><td>New</td></tr><tr><th>Fact</th><td>{}</td></tr></table>",
    "a label": "<p><b>Fact:</b> {}</p>",
    "a sentence": "<p>Fact: {}</p>",
}
VALUES = {
    "a text": lambda k: (f"{k + 2}.5 kg",) * 2,
    "a number": lambda k: (f"{k + 2}.5 kg", k + 2.5),
    "a name": lambda k: (f"{NAMES[(k + 5) % 12]}son",) * 2,
}


def page(layout, k, text):
    body = f"<h1>{NAMES[k % 12]}</h1>{layout.format(text)}<p class=price>${k + 30}.99</p>"
    return f"<html><body><nav><a href='/'>Home</a></nav><main>{body}</main></body></html>"


@pytest.mark.parametrize("recurs", [False, True], ids=["once", "often"])
@pytest.mark.parametrize("filler", ["N/A", "—"])
@pytest.mark.parametrize("value", VALUES.values(), ids=VALUES)
@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
def test_the_field_stays_in_its_place_and_the_filler_is_null(taught, layout, value, filler, recurs):
    lacking = (1, 5, 8) if recurs else (1,)
    pages = [page(layout, k, filler if k in lacking else value(k)[0]) for k in range(10)]
    read = taught(pages, {"wanted": value(0)[1]}, {"wanted": None})
    extract = load(callback(read.wrapper).source)
    for text, wanted in (value(20), (filler, None)):
        assert read(page(layout, 20, text)) == {"wanted": wanted}
        assert extract(Selector(page(layout, 20, text)))["wanted"] == wanted


def test_other_spellings_of_the_filler_in_the_sample_are_null_too(taught):
    layout, texts = LAYOUTS["a class"], ["2 kg", "N/A", "7 kg", "n/a", "9 kg", "-", "4 kg"]
    pages = [page(layout, k, text) for k, text in enumerate(texts)]
    read = taught(pages, {"weight": "2 kg"}, {"weight": None})
    found = [read(page(layout, 9, text))["weight"] for text in ("n/a", "-", "30 kg")]
    assert found == [None, None, "30 kg"]


def test_a_first_entry_that_every_page_has_and_no_example_is_left_out(taught):
    def page(*steps):
        links = "".join(f"<li><a href='/{step}'>{step}</a></li>" for step in ("Start", *steps))
        return f"<html><body><ul>{links}</ul><h1>All about {steps[-1]}</h1></body></html>"

    paths = [["Trees", "Oak"], ["Birds", "Owls", "Barn"], ["Fish"], ["Trees", "Pines", "Fir"]]
    read = taught([page(*each) for each in paths], {"path": paths[0]}, {"path": paths[1]})
    assert read(page("Moths", "Hawk")) == {"path": ["Moths", "Hawk"]}


def test_a_word_for_nothing_among_figures_is_null_without_an_example_of_it(taught):
    pages = [page(LAYOUTS["a class"], k, f"{k + 2}.5" if k % 4 < 3 else "N/A") for k in range(9)]
    read = taught(pages, {"rating": "2.5"})
    assert [read(each)["rating"] for each in pages[2:4]] == ["4.5", None]
