import pytest
from demo_shop.catalog import book
from demo_shop.designs import Classic, Modern

from scrapy_prefixwrap import Example, Page
from scrapy_prefixwrap.errors import LearningError
from scrapy_prefixwrap.templates import jobs


def successor_of_taught_books(pages):
    books = [Page(Classic().book(book(k)), f"http://shop.test/book/{k}") for k in range(1, 31)]
    example = Example(books[6], {"book": book(7).title, "cost": float(book(7).price[1:])})
    taught = jobs.taught(books, "book", True, {"example": example})
    own = jobs.learn_first(pages, "other", True, True, None)
    known = jobs.LayoutData(taught.wrapper, taught.profile, books)
    return jobs.successor(known, pages, own.profile, 0.7)


def test_listings_do_not_pass_for_a_taught_template_that_has_few_fields():
    shelves = "Fiction", "History", "Poetry", "Science", "Travel", "Cookery"
    listings = [
        Page(
            Classic().listing(name, list(map(book, range(k + 1, 41, 6))), None),
            f"http://shop.test/shelf/{k}",
        )
        for k, name in enumerate(shelves)
    ]
    with pytest.raises(LearningError, match="fields are common to both"):
        successor_of_taught_books(listings)


def test_a_taught_template_is_followed_to_new_urls():
    moved = [Page(Modern().book(book(k)), f"http://shop.test/item/{k}") for k in range(31, 61)]
    assert not successor_of_taught_books(moved).lost
