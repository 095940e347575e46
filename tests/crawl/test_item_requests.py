"""The requests that a spider's parse_page_item gives."""

SPIDER = """
class Spider(Base):
    def parse_page_item(self, item, response):
        for path in "/short", "/" + "long" * 30:
            yield scrapy.Request(response.urljoin(path), meta={"prefixwrap": False})
"""


def test_they_keep_the_limit_on_the_length_of_urls(crawl):
    pages = {f"/book/{k}": f"<h1>Book {k}</h1><p class=price>£{k}.50</p>" for k in range(4)}
    crawl(pages, SPIDER, URLLENGTH_LIMIT=100)
    assert set(crawl.site.asked) == {*pages, "/short"}
    assert "longer than URLLENGTH_LIMIT" in crawl.log
