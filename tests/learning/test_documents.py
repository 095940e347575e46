"""Manuals and articles: a title, a text and sections, however each writer built the page."""

import pytest
from samples import Maker, check, each, fields, html, learned

from scrapy_prefixwrap import Page, Wrapper, learn
from scrapy_prefixwrap.learning import relearn, widen

BLOCKS = [
    "<p>{}</p>",
    "<pre class='listing'>{}</pre>",
    "<div class='note'><p>{}</p></div>",
    "<ul><li><p>{}</p></li></ul>",
    "<dl><dt></dt><dd><p>{}</p></dd></dl>",
]


def writing(maker):
    blocks = ["<p>{}</p>"] * 2 + maker.choices(BLOCKS, k=maker.randint(1, 4))
    texts = [maker.sentence() for _ in blocks]
    return "".join(map(str.format, blocks, texts)), " ".join(texts)


def chapter(maker, sections=(0, 5), byline="", kind=None):
    title, (body, text) = maker.name(), writing(maker)
    item = {"title": title, "text": text, "sections": []}
    for heading in maker.names(*sections):
        (mark_up, text), rank = writing(maker), maker.choice("23")
        body += f"<section><h{rank}>{heading}<a href='#x'>¶</a></h{rank}>{mark_up}</section>"
        item["sections"].append({"heading": heading, "text": text})
    before, after = f"/{maker.word()}", f"/{maker.word()}"
    bar = f"<div class='bar'><a href='{before}'>Prev</a> <a href='{after}'>Next</a></div>"
    kind = kind or maker.choice(["chapter", "appendix"])
    head = f"<div class='head'><h1>{title}</h1>{byline}</div>"
    page = html(f"{bar}<div class='{kind}'>{head}{body}</div>{bar}")
    return page, item | {"previous_url": before, "next_url": after}


def test_a_document_is_a_title_a_text_and_sections():
    wrapper = check(chapter)
    assert wrapper.field_names == ("title", "text", "sections", "previous_url", "next_url")
    page, item = chapter(Maker(50), kind="glossary")
    assert fields(Wrapper.loads(wrapper.dumps()).extract(page)) == item


def test_a_value_of_the_template_is_taken_out_of_a_document():
    def make(maker):
        author = maker.name()
        page, item = chapter(maker, byline=f"<span class='author'>{author}</span>")
        return page, item | {"author": author}

    check(make)


def test_labelled_links_among_the_facts_of_a_document_are_data():
    def make(maker):
        topics, level = maker.names(1, 3), maker.word()
        links = each("<a href='/t/{0}'>{0}</a> ", topics)
        facts = f"<li><b>Level:</b> {level}</li><li><b>Cuisine:</b> {links}</li>"
        page, item = chapter(maker)
        page = page.replace("</body>", f"<ul>{facts}</ul></body>")
        return page, item | {"level": level, "cuisine": topics}

    check(make)


def test_sections_that_the_sample_lacked_are_read_also_after_widening():
    def plain(maker):
        long = "".join(writing(maker)[0] for _ in range(6))
        return chapter(maker, (0, 0))[0].replace("</h1></div>", "</h1></div>" + long)

    sample = [plain(Maker(seed)) for seed in range(8)]
    page, item = chapter(Maker(50), (2, 3))
    for wrapper in learn(sample), widen(learn(sample), [*sample, plain(Maker(9))]):
        assert fields(wrapper.extract(page)) == item


def test_a_box_with_a_heading_among_paragraphs_starts_no_section():
    box = "<div class='tip'><h4>Tip</h4><p>Rest.</p></div><p>Go on.</p>"
    page, item = chapter(Maker(50), (0, 0))
    found = learned(chapter).extract(page.replace("</h1></div>", "</h1></div>" + box))
    assert (found["text"], found["sections"]) == (f"Tip Rest. Go on. {item['text']}", [])


@pytest.mark.parametrize(
    ("record", "key"),
    [
        ("<div><h2><a href='/{word}'>{name}</a></h2><p>{text}</p></div>", "url"),
        ("<div><h2>{name}</h2><span class='author'>{word}</span><p>{text}</p></div>", "author"),
    ],
)
def test_teasers_and_reviews_stay_records(record, key):
    def make(maker):
        rows = [
            {"word": maker.word(), "name": name, "text": maker.sentence() + maker.sentence()}
            for name in maker.names(5, 9)
        ]
        return html(f"<h1>{maker.name()}</h1>{each(record, rows)}"), None

    _, records = fields(learned(make).extract(Page(make(Maker(50))[0]))).values()
    assert all(row[key] for row in records)


def test_a_link_that_differs_only_in_its_depth_is_no_field():
    def make(maker):
        logo, title = "../" * maker.randint(0, 2) + "logo.png", maker.name()
        return html(f"<img src='{logo}'><h1>{title}</h1>"), {"title": title}

    check(make)


def test_the_class_of_the_body_parts_nothing():
    def make(maker):
        title, price, is_sale = maker.name(), maker.price(), maker.random() < 0.5
        more = "<form><label><input></label><select></select></form>" * is_sale
        body = f"<h1>{title}</h1><span class='price'>{price}</span>{more}"
        return f"<body id='{'sale' if is_sale else 'plain'}'>{body}", {
            "title": title,
            "price": price,
        }

    assert check(make).dumps().count('"body"') < 3


def test_a_document_keeps_its_fields_through_a_redesign():
    old = [chapter(Maker(seed))[0] for seed in range(8)]
    new = [chapter(Maker(seed))[0].replace("div", "article") for seed in range(10, 19)]
    wrapper = relearn(learn(old), old, new[1:])
    assert fields(wrapper.extract(new[0])) == chapter(Maker(10))[1]


def article(maker, before="", after="", container="{}"):
    """A title and a long text with headings, between some parts of the template."""
    title, (body, text), sections = maker.name(), writing(maker), []
    for heading in maker.names(3, 5):
        mark_up, words = writing(maker)
        body += f"<h2>{heading}</h2>{mark_up}"
        sections.append({"heading": heading, "text": words})
    page = html(f"<article><h1>{title}</h1>{before}{container.format(body)}{after}</article>")
    return page, {"title": title, "text": text, "sections": sections}


def test_a_description_with_headings_is_one_value_beside_the_facts():
    def make(maker):
        price, images = maker.price(), [f"/{word}.jpg" for word in maker.names(1, 3)]
        before = f"<div class='gallery'>{each('<img src={!r}>', images)}</div>"
        before += f"<p class='price'>{price}</p>"
        page, item = article(maker, before, container="<div class='description'>{}</div>")
        parts = [item["text"], *(text for part in item["sections"] for text in part.values())]
        facts = {"title": item["title"], "images": images, "price": price}
        return page, facts | {"description": " ".join(parts)}

    check(make)


def test_pictures_and_rare_parts_beside_the_writing_are_fields():
    def make(maker):
        image, salary = f"/{maker.word()}.png", maker.price() if maker.random() < 0.25 else None
        before = f"<img src='{image}'>" + f"<p class='salary'>{salary}</p>" * bool(salary)
        page, item = article(maker, before)
        return page, item | {"image": image, "salary": salary}

    check(make)


def test_a_short_line_that_every_document_starts_with_is_a_field():
    def make(maker):
        author = maker.name()
        page, item = article(maker, f"<p>By {author}</p>")
        return page, item | {"author": author}

    wrapper = check(make)
    assert wrapper.extract(article(Maker(50), "<p class='price'>$5</p>")[0])["author"] is None


def test_a_link_to_a_file_is_a_field():
    def make(maker):
        link = f"/files/{maker.word()}.pdf"
        page, item = article(maker, after=f"<a class='get' href='{link}'>Download</a>")
        return page, item | {"download_url": link}

    check(make)


def test_a_part_of_the_frame_that_comes_again_amid_the_writing_is_text():
    def make(maker):
        author = maker.name()
        page, item = article(maker, f"<p class='author'>{author}</p>")
        return page, item | {"author": author}

    page, item = make(Maker(50))
    found = learned(make).extract(page.replace("</h2>", "</h2><p class='author'>Quoted</p>", 1))
    assert found["author"] == item["author"]
    assert found["sections"][0]["text"] == f"Quoted {item['sections'][0]['text']}"


@pytest.mark.parametrize("is_long", [True, False])
def test_a_text_does_not_hide_a_second_value_of_a_kind(is_long):
    def make(maker, more=""):
        before = f"{more}<p class='price'>{maker.price()}</p>"
        if is_long:
            return article(maker, before)
        texts = [maker.sentence() for _ in range(maker.randint(1, 3))]
        return html(f"<h1>{maker.name()}</h1>{before}{each('<p>{}</p>', texts)}"), None

    found = learned(make).extract(make(Maker(50), "<p class='price list'>$1</p>")[0])
    assert found["price"] is None
    assert "price: the page can be read in two ways" in found["_warnings"]


def test_a_page_with_the_frame_and_other_content_says_that_it_was_not_read():
    def make(maker):
        facts = "".join(f"<p class='{name}'>{maker.word()}</p>" for name in "abcdefghij")
        return article(maker)[0].replace("<article>", f"{facts}<article>"), None

    other = make(Maker(50))[0].replace("article>", "blockquote>")
    warning = learned(make).extract(other)["_warnings"][0]
    assert warning.startswith("most of the page's text was not read")


def test_the_heading_of_a_sidebar_is_no_field():
    def make(maker):
        links = each("<li><a href='/{0}'>{0}</a></li>", maker.names(2, 4))
        heading = maker.choice(["Topics", "See also", "Further reading", "Related", "More"])
        return article(maker, f"<div id='side'><h3>{heading}</h3><ul>{links}</ul></div>")

    check(make)


def test_teasers_with_labelled_parts_are_records_and_no_document():
    def make(maker):
        rows = [
            {"title": name, "date": f"2020-01-{maker.randint(10, 28)}"}
            for name in maker.names(1, 1)
        ]
        teaser = (
            "<section><h3><a href='/notices/{title}'>{title}</a></h3><time>{date}</time>"
            f"<p>{' '.join(maker.sentence() for _ in range(8))}</p>"
            f"<h5>Products</h5><p>{maker.sentence()}</p><h5>Amount</h5><p>{maker.sentence()}</p></section>"
        )
        return html(f"<h1>{maker.name()}</h1><div>{each(teaser, rows)}</div>"), rows[0]

    page, row = make(Maker(99))
    assert set(row.values()) <= set(map(str, learned(make).extract(page).values()))
