"""Which templates give a project's items, when fields are asked for by name."""

from bookshop import book, books, shelf, truth

from scrapy_prefixwrap.store import open_store


def test_the_best_template_gives_items_though_it_lacks_most_fields(crawl):
    shelves = {f"/shelf/{k}": shelf(k, 6) for k in range(4)}
    items = crawl(shelves | books(range(6)), fields="title,price,weight,phone,email", sample_max=4)
    assert {path: (item["title"], item["weight"]) for path, item in items.items()} == {
        f"/book/{k}": (truth(k)["title"], None) for k in range(6)
    }
    assert "4 pages gave no item: template 'shelf'" in crawl.log


def test_a_field_that_the_first_pages_lack_is_found_on_later_ones(crawl):
    early = books(range(6), lambda k: book(k, isbn=None))
    items = crawl.through_a_change(early, books(range(6, 12)), fields="title,isbn", sample_max=6)
    assert [items[f"/book/{k}"]["isbn"] for k in range(12)] == [
        truth(k)["isbn"] if k >= 6 else None for k in range(12)
    ]


def test_held_pages_give_no_item_in_a_crawl_that_leaves_them_out(crawl):
    crawl.start(books(range(3)), paths=[*books(range(3)), "/stall"], store="pages.db")
    with open_store(crawl.folder / "pages.db", "test") as store:
        crawl.wait_for(lambda: len(store.others(9)) == 3)
    crawl.process.kill()
    crawl.process.wait()
    items = crawl(books(range(10, 14)), include=r"/book/1\d", store="pages.db")
    assert (items.keys(), crawl.stats["pages/excluded"]) == (books(range(10, 14)).keys(), 3)
