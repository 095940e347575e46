import json

from bookshop import books, framed, redesigned, shelf, truth, word


def teach(crawl, *examples):
    lines = (json.dumps({"url": crawl.site.url + path, "item": item}) for path, item in examples)
    (crawl.folder / "examples.json").write_text("\n".join(lines))
    return "examples.json"


def wanted(k, **names):
    return {name: truth(k)[field] for name, field in names.items()}


def fields_of(items):
    return {
        path: {key: value for key, value in item.items() if key not in ("url", "_template")}
        for path, item in items.items()
    }


def test_examples_name_the_fields_through_a_redesign_and_can_be_edited(crawl):
    names = {"name": "title", "cost": "price"}
    crawl.site.pages |= books([99])
    file = teach(crawl, *((f"/book/{k}", wanted(k, **names)) for k in (1, 99)))
    shelves = {f"/shelf/{k}": shelf(k) for k in range(3)}
    items = crawl(books(range(10)) | shelves, examples=file)
    assert fields_of(items) == {f"/book/{k}": wanted(k, **names) for k in range(10)}
    assert (crawl.site.asked.count("/book/1"), crawl.site.asked.count("/book/99")) == (1, 1)
    assert crawl.stats["pages/untaught"] == 3
    assert "3 pages gave no item: template 'shelf' has no examples" in crawl.log

    names["by"] = "author"
    file = teach(crawl, ("/book/99", wanted(99, **names)))
    items = crawl(books([10]) | shelves, examples=file, untaught=True)
    assert fields_of(items)["/book/10"] == wanted(10, **names)
    assert [item["_template"] for item in items.values()] == ["book", *["shelf"] * 3]

    crawl.site.asked.clear()
    items = crawl(books(range(10), redesigned), examples=file)
    assert fields_of(items) == {f"/book/{k}": wanted(k, **names) for k in range(10)}
    assert "/book/99" not in crawl.site.asked


def test_details_and_indexes_that_look_alike_each_give_their_own_examples_keys(crawl):
    def item(k):
        if k % 2:
            return {"title": word(k), "entries": [word(k * 9 + n + 99) for n in range(2 + k % 3)]}
        return {"title": word(k), "text": f"All about {word(k + 50)} and {word(k + 70)}"}

    def page(k):
        entries = "".join(f"<li>{each}</li>" for each in item(k).get("entries", ()))
        content = f"<ul>{entries}</ul>" if entries else f"<p>{item(k)['text']}</p>"
        return framed(word(k), f"<h1>{word(k)}</h1>{content}")

    file = teach(crawl, ("/book/0", item(0)), ("/book/1", item(1)))
    for numbers in range(24), range(24, 60):
        items = crawl(books(numbers, page), examples=file)
        assert fields_of(items) == {f"/book/{k}": item(k) for k in numbers}
    assert len({item["_template"] for item in items.values()}) == 2


def test_an_example_is_fetched_even_if_the_crawl_is_cut_short(crawl):
    spider = """
    from pydantic import BaseModel

    class Book(BaseModel):
        url: str
        title: str

    class Spider(Base): pass
    """
    file = teach(crawl, ("/book/39", wanted(39, title="title", isbn="isbn")))
    settings = {"CLOSESPIDER_PAGECOUNT": 2, "item_class": "spider.Book"}
    items = crawl(books(range(40)), spider, examples=file, **settings)
    assert items.keys() == crawl.seen
    assert items["/book/1"] == {"url": f"{crawl.site.url}/book/1", "title": truth(1)["title"]}


def test_a_wrong_example_stops_the_crawl_and_its_pages_wait_for_the_next(crawl):
    file = teach(crawl, ("/book/0", {"name": "No Such Title"}))
    assert crawl(books(range(3)), examples=file, errors=True) == {}
    assert "PREFIXWRAP_EXAMPLES: examples.json, line 1" in crawl.log
    assert "Spider closed (prefixwrap_examples)" in crawl.log
    file = teach(crawl, ("/book/0", wanted(0, name="title")))
    items = crawl({}, examples=file)
    assert fields_of(items) == {f"/book/{k}": wanted(k, name="title") for k in range(3)}


def test_a_held_page_is_kept_if_a_repeated_request_gives_another(crawl):
    spider = """
    class Spider(Base):
        async def start(self):
            yield scrapy.Request(self.start_urls[0], self.more)

        def more(self, response):
            yield response.follow("/next", dont_filter=True)
    """
    file = teach(crawl, ("/book/0", {"name": "No Such Title"}))
    crawl(books([0]) | {"/next": books([1])["/book/1"]}, spider, examples=file, errors=True)
    file = teach(crawl, ("/book/0", wanted(0, name="title")))
    crawl.start(books([0]) | {"/next": books([2])["/book/2"]}, spider, examples=file)
    crawl.process.wait(90)
    names = sorted(item["name"] for item in crawl.lines("items"))
    assert names == sorted(wanted(k, name="title")["name"] for k in range(3))


def test_a_page_that_is_held_and_fetched_again_gives_one_item_from_its_new_copy(crawl):
    file = teach(crawl, ("/book/0", {"name": "No Such Title"}))
    for numbers in range(6), range(4):
        assert crawl(books(numbers), examples=file, errors=True) == {}
    file = teach(crawl, ("/book/0", wanted(0, name="title")))
    changed = {"/book/2": books([9])["/book/9"]}
    items = crawl(books(range(3)) | changed, examples=file)
    assert fields_of(items) == {
        f"/book/{k}": wanted(9 if k == 2 else k, name="title") for k in range(6)
    }
    assert crawl({}, examples=file) == {}


def test_examples_teach_responses_that_are_not_html(crawl):
    texts = {f"/text/{k}.txt": "Title: {title}\nPrice: 5\n".format(**truth(k)) for k in range(4)}
    data = {f"/api/{k}.json": json.dumps({"book": truth(k)}) for k in range(4)}
    file = teach(
        crawl, *((path, wanted(0, name="title")) for path in ("/text/0.txt", "/api/0.json"))
    )
    items = crawl(texts | data | {"/robots.txt": "Allow: /"}, examples=file)
    assert fields_of(items) == {
        path: wanted(k, name="title") for pages in (texts, data) for k, path in enumerate(pages)
    }
