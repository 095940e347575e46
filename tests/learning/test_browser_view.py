"""A page gives the values that a reader sees in a browser, however its mark-up is written."""

import json
from html import escape

import pytest
from samples import Maker, check, each, fields, html, learned

from scrapy_prefixwrap import Page, Style, learn
from scrapy_prefixwrap.errors import PageError
from scrapy_prefixwrap.page.text import text_of
from scrapy_prefixwrap.page.tokens import children

ROW = "<tr><td class=name>{name}</td><td class=price>{price}</td></tr>"


def rows(maker):
    return [{"name": name, "price": maker.price()} for name in maker.names(3, 6)]


def value_of(markup):
    page = "<h1>Books</h1><p class=summary>{}</p>".format
    return learn([page("One text"), page("Another"), page("A third")]).extract(page(markup))


@pytest.mark.parametrize("sample", [["tbody"], [""], ["tbody", ""]])
@pytest.mark.parametrize("later", ["tbody", ""])
def test_a_tbody_may_come_or_go(sample, later):
    def page(records, tag):
        inside = each(ROW, records)
        return html(f"<table>{f'<{tag}>{inside}</{tag}>' if tag else inside}</table>")

    wrapper = learn(page(rows(Maker(k)), sample[k % len(sample)]) for k in range(8))
    assert fields(wrapper.extract(page(rows(Maker(99)), later))) == {"items": rows(Maker(99))}


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("Donau<wbr>dampf<wbr>schiff", "Donaudampfschiff"),
        ('<span style="display: none">000000001204</span>1,204', "1,204"),
        ("<span hidden>Sold out</span>In stock", "In stock"),
        ("Zu\xadcker&shy;rohr", "Zuckerrohr"),
        ("\u200e12 cm&rlm;", "12 cm"),
        ("<ruby>漢<rp>(</rp><rt>kan</rt><rp>)</rp></ruby>字", "漢字"),
        ("1.299<sup>95</sup> €", "1.299,95 €"),
        ("$19<sup>99</sup> was $99", "$19.99 was $99"),
        ("$49.99<sup>12</sup>", "$49.99 12"),
    ],
)
def test_a_value_is_what_a_person_reads_in_the_line(markup, text):
    assert fields(value_of(markup)) == {"summary": text}


def test_control_characters_stop_no_repair():
    page = Page("<form action='/a&#1;'><button name=p>Go</button></form><p>$5<sup>99</sup></p>")
    assert page.root.findtext("body/p") == "$5.99"


def test_a_page_without_head_and_body_tags():
    def make(maker):
        title, price = maker.name(), maker.price()
        page = f"<title>Shop</title><main><h1>{title}</h1><p class=price>{price}</p></main>"
        return page, {"title": title, "price": price}

    check(make)


def test_rows_after_an_unclosed_font():
    def make(maker):
        records = rows(maker)
        row = "<tr><td class=name>{name}<td class=price><font size=2>{price}"
        return html(f"<table>{each(row, records)}</table>"), {"items": records}

    check(make)


@pytest.mark.parametrize(
    "picture",
    [
        '<picture><source srcset="/{0}.webp"><img src="/{0}.jpg"></picture>',
        '<img src="data:image/gif;base64,R0" srcset="/s-{0}.jpg 320w, /{0}.jpg 900w">',
        '<img src="/{0}.jpg" data-lazy-placeholder="/blur-{0}.jpg">',
        '<img data-zoom-file="/{0}.jpg">',
        '<img src="/blank.gif" data-lazy="/{0}.jpg">',
    ],
)
def test_a_picture_however_it_is_named(picture):
    def make(maker):
        title, word = maker.name(), maker.word()
        page = html(f"<h1>{title}</h1>{picture.format(word)}")
        return page, {"title": title, "image": f"/{word}.jpg"}

    check(make)


@pytest.mark.parametrize(
    ("draw", "write"),
    [
        (lambda n: "<i class='star on'></i>" * n + "<i class='star off'></i>" * (5 - n), str),
        (lambda n: "<img src='/star.png'>" * n, str),
        (lambda n: f"<b class=stars style='width: {20 * n}%'></b>", lambda n: f"{20 * n}%"),
    ],
)
def test_a_rating_however_it_is_drawn(draw, write):
    def page(title, stars):
        return html(f"<h1>{title}</h1><div class=rating>{draw(stars)}</div>")

    wrapper = learn(page(Maker(k).name(), 1 + k % 5) for k in range(10))
    assert list(fields(wrapper.extract(page("Oak", 4))).values()) == ["Oak", write(4)]


@pytest.mark.parametrize(
    ("icons", "rating"), [("on on on half off", "3.5"), ("off on on on on", "4")]
)
def test_icons_count_by_their_names_and_not_by_their_order(icons, rating):
    def page(title, names):
        return html(f"<h1>{title}</h1><p>{each('<i class=star-{}></i>', names)}</p>")

    wrapper = learn(page(Maker(k).name(), ["on"] * k + ["off"] * (5 - k)) for k in range(1, 6))
    assert list(fields(wrapper.extract(page("Oak", icons.split()))).values()) == ["Oak", rating]


def test_hidden_microdata_is_a_field_and_no_part_of_its_line():
    def make(maker):
        title, sku = maker.name(), maker.word()
        page = html(f"<h1>{title}<span hidden itemprop=sku>{sku}</span></h1>")
        return page, {"title": title, "sku": sku}

    check(make)


@pytest.mark.parametrize(
    ("page", "text"),
    [
        (json.dumps(["List<String> is <b>fast</b>"]), "List<String> is fast"),
        (json.dumps(["a<b or <br> c</div><p>d</p> e"]), "a<b or c d e"),
        ('{"id": 8}\n{"id": 9}\n', "8 9"),
        ("[1] Smith <p>hello</p>", "[1] Smith hello"),
        ('<body><script type=application/ld+json>{"sku": "K9", "@graph": [{"a": "b"}]}', "b K9"),
        ('<body><script type=application/json id=__NUXT_DATA__>[["Set", 1, 2], "a", "b"]', "a b"),
        ('<body><script type=application/json id=__NUXT_DATA__>[[1, 1], {"k": 2}, "a"]', "a a"),
    ],
)
def test_no_text_of_json_is_lost(page, text):
    assert " ".join(map(text_of, children(Page(page).root.find("body")))) == text


def test_a_shadow_root():
    card = (
        "<li><x-card><template shadowrootmode=open><h3 class=name><slot></slot></h3>"
        "<b class=price>{price}</b></template>{name}</x-card></li>"
    )
    check(lambda maker: (html(f"<ul>{each(card, (some := rows(maker)))}</ul>"), {"items": some}))


def test_a_cell_that_spans_all_further_rows():
    def page(group, records):
        first = each(ROW, records).replace("<tr>", f"<tr><td class=brand rowspan=0>{group}</td>", 1)
        return html(f"<table>{first}</table>")

    wrapper = learn(page(Maker(k).word(), rows(Maker(k + 20))) for k in range(6))
    expected = [{"brand": "Elm", **row} for row in rows(Maker(99))]
    assert fields(wrapper.extract(page("Elm", rows(Maker(99))))) == {"items": expected}


def test_a_pager_that_is_a_form():
    def page(number):
        button = f"<form class=pager action=/all><button name=p value={number + 1}>Next</button>"
        return html(f"<table>{each(ROW, rows(Maker(number)))}</table>{button}</form>")

    assert learn(map(page, range(6))).extract(page(8))["next_url"] == "/all?p=9"


def script(data, kind="application/ld+json", name=""):
    return f'<script type="{kind}" id="{name}">{json.dumps(data)}</script>'


def flight(data):
    row = "2:" + json.dumps(["$", "$L1", None, {"product": data}]) + "\n"
    halves = row[:30], row[30:]
    return "".join(f"<script>self.__next_f.push([1,{json.dumps(h)}])</script>" for h in halves)


@pytest.mark.parametrize(
    "place",
    [
        lambda data: f'<form data-product="{escape(json.dumps(data))}"></form>',
        lambda data: "<script>var product = {{sku: '{sku}', color: '{color}',}}</script>".format(
            **data
        ),
        lambda data: script(
            [["Reactive", 1], {"sku": 2, "color": 3, "self": 1}, *data.values()],
            "application/json",
            "__NUXT_DATA__",
        ),
        flight,
    ],
)
def test_json_wherever_a_page_keeps_it(place):
    def make(maker):
        data = {"sku": maker.word(), "color": maker.word()}
        return html(f"<div id=app>{place(data)}</div>"), data

    check(make)


def test_linked_data_in_any_shape():
    def page(maker, shape, count):
        offers = [{"seller": maker.name(), "price": maker.price()} for _ in range(count)]
        product = {"@type": "Product", "offers": offers if count > 1 else offers[0]}
        others = [{"@type": "WebSite", "name": "Shop"}]
        data = [product, [*others, product], {"@graph": [product, *others]}][shape]
        return html(f"<h1>{maker.name()}</h1>", script(data)), offers

    wrapper = learn(page(Maker(k), k % 3, 1 + k % 4)[0] for k in range(12))
    for shape, count in (0, 1), (1, 3), (2, 1):
        text, offers = page(Maker(99), shape, count)
        assert wrapper.extract(text)["offers"] == offers


def test_a_json_response_gives_no_escapes():
    def response(name, text):
        return json.dumps({"name": name, "summary": f"<p>{text}</p>"})

    wrapper = learn(response(Maker(k).name(), Maker(k).sentence()) for k in range(5))
    item = wrapper.extract(response('Café "Süd" &amp; Co', "Fish &amp; <b>chips</b>"))
    assert fields(item) == {"name": 'Café "Süd" & Co', "summary": "Fish & chips"}


@pytest.mark.parametrize(
    ("language", "texts", "typed"),
    [
        ("en", ["310", "1,204", "55,523"], 55523),
        ("de-DE", ["310", "1.204", "55.523"], 55523),
        ("en", ["310", "1.204", "55.523"], "55.523"),
        ("", ["310", "1,204", "55,523"], "55,523"),
        ("ar", ["٣١٠", "١٬٢٠٤", "٥٥٬٥٢٣٬٠٠٠"], 55523000),
        ("hi", ["3 मार्च 2021", "14 अगस्त 2020", "१ जनवरी २०२४"], "2024-01-01"),
    ],
)
def test_types_by_the_language_of_the_page(language, texts, typed):
    pages = [f"<html lang='{language}'><h1>Towns</h1><p class=total>{t}</p>" for t in texts]
    assert learn(pages).extract(pages[-1], Style(typed=True))["total"] == typed


def test_an_element_with_too_many_attributes_is_refused():
    def tag(count):
        return "<p " + " ".join(f'a{k}="x y"' for k in range(count)) + ">text"

    assert Page(tag(1000)).root.findtext("body/p") == "text"
    assert Page(f"<script>if (a<b) {'x y ' * 2000}</script>").root is not None
    with pytest.raises(PageError, match="1,000 attributes"):
        learned(lambda maker: (tag(1001) + maker.word(), None))
