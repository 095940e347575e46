import sys
from pathlib import Path

import pytest
from scrapy.http import HtmlResponse

from scrapy_prefixwrap import Page, Style, learn
from scrapy_prefixwrap.columns.unaided import build
from scrapy_prefixwrap.errors import LearningError, PageError
from scrapy_prefixwrap.page.document import response_text


def book(title, before="", after=""):
    return f"<html><body>{before}<h1>{title}</h1><p>A book</p></body></html>{after}"


@pytest.fixture(scope="module")
def wrapper():
    return learn([book("Emma"), book("Ulysses"), book("Beloved")])


def values(item):
    return [value for name, value in item.items() if name != "url" and not name.startswith("_")]


PAST_A_LIMIT = {
    "20,000,000": lambda: book("x" * 20_000_000),
    "300,000 elements": lambda: book("Emma", "<br>" * 300_001),
    "2,000 levels": lambda: book("Emma", "<div>" * 5000),
}


@pytest.mark.parametrize("limit", PAST_A_LIMIT)
def test_a_page_past_a_limit_gives_an_item_that_names_it(wrapper, limit):
    item = wrapper.extract(PAST_A_LIMIT[limit]())
    assert f"limit of {limit}" in item["_error"]
    assert values(item) == [None]


@pytest.mark.parametrize("start", ["<table>", "<html><body><p>a</p></body></html><table>"])
def test_rows_that_the_parser_dropped_are_reported_also_for_a_crawls_tree(start):
    text = start + "<tr><td><font>row" * 3000
    response = HtmlResponse("http://shop.test/", body=text, encoding="utf-8")
    with pytest.raises(PageError, match="levels"):
        Page(text, root=response.selector.root).root  # noqa: B018


def test_a_deep_page_that_is_whole_is_read():
    pages = [book(title, "<div>" * 1500) for title in ("Emma", "Ulysses", "Beloved")]
    assert "Beloved" in str(values(learn(pages[:2]).extract(pages[2])))


def test_content_after_the_end_is_read():
    pages = [book("Emma", after=f"<b>{price}</b>") for price in ("£3", "£14", "£15")]
    assert values(learn(pages[:2]).extract(pages[2])) == ["£15"]


@pytest.mark.parametrize(("title", "read"), [("Em\0ma", "Emma"), ("Em\ud800ma", "Em?ma")])
def test_a_character_that_is_none_costs_no_text(wrapper, title, read):
    assert values(wrapper.extract(book(title))) == [read]


@pytest.mark.parametrize("body", [b"", b" \n", b"\0", b"<!-- nothing -->", b"\xff\xd8\xff\xe0"])
def test_a_file_without_markup_is_a_misfit(wrapper, body):
    assert "_error" in wrapper.extract(body)


@pytest.mark.parametrize(
    ("title", "codec", "declaration"),
    [
        ("Café €5", "cp1252", "<meta charset=iso-8859-1>"),
        ("Война", "koi8-r", '<meta http-equiv=Content-Type content="text/html; charset=KOI8-R">'),
        ("こころ", "shift_jis", "<meta charset='Shift_JIS'>"),
        ("红楼梦", "gb18030", '<?xml version="1.0" encoding="gb2312"?>'),
        ("Café", "utf-16", ""),
        ("Café Müller – £5", "cp1252", ""),
        ("Русский чайник со свистком", "cp1251", ""),
        ("Café", "utf-8-sig", "<meta charset=iso-8859-1>"),
    ],
)
def test_a_saved_page_reads_as_in_a_crawl(title, codec, declaration):
    if codec == "cp1251" and sys.version_info < (3, 11):
        pytest.skip("the w3lib that detects charsets needs Python 3.11")
    body = (declaration + book(title)).encode(codec)
    assert Page(body).text == response_text(HtmlResponse("http://shop.test/", body=body))
    assert Page(body).root.findtext(".//h1") == title


def test_a_rendered_response_is_read_in_the_encoding_that_it_was_made_with():
    source = "<meta charset=koi8-r>" + book("Война")
    assert response_text(HtmlResponse("http://shop.test/", body=source, encoding="utf-8")) == source


@pytest.mark.parametrize(("href", "base"), [("/b/", "/b/"), ("http://[broken", "/a")])
def test_the_base_of_links(href, base):
    page = Page(f'<head><base href="{href}"></head>', "http://shop.test/a")
    assert page.base_url == f"http://shop.test{base}"


def test_attributes_that_a_broken_template_left_are_passed_over():
    pages = [
        f'<p>A book</p><h1 {{{{shown}}}}="{k}" data-\x01="{k}" data-{{x="state">{k}</h1>'
        for k in ("Emma", "Ulysses", "Beloved")
    ]
    assert values(learn(pages[:2]).extract(pages[2])) == ["Beloved"]


def test_too_many_fields_are_refused(monkeypatch):
    monkeypatch.setattr(build, "MAX_FIELDS", 1)
    with pytest.raises(LearningError, match="2 fields, past the limit of 1"):
        learn([book("Emma", "<b>£3</b>"), book("Ulysses", "<b>£14</b>")])


def test_a_path_does_not_pass_for_a_page(wrapper):
    with pytest.raises(TypeError, match="str or bytes"):
        wrapper.extract(Path("emma.html"))


@pytest.mark.parametrize(
    ("markup", "text", "number"),
    [
        ("$5<sup>99</sup>", "$5.99", 5.99),
        ("$<b>5</b><sup>99</sup>", "$5.99", 5.99),
        ("$5<sup>1</sup>", "$5 1", None),
        ("$5.<sup>99</sup>", "$5.99", 5.99),
    ],
)
def test_raised_digits_do_not_lengthen_a_number(markup, text, number):
    page = "<h1>Books</h1><p class=price>{}</p>".format
    wrapper = learn([page("$12.50"), page("$7.25"), page("$30.10")])
    assert wrapper.extract(page(markup))["price"] == text
    assert wrapper.extract(page(markup), Style(typed=True))["price"] == number
