import pytest

from scrapy_prefixwrap import Example, Page, Wrapper, learn


@pytest.fixture
def taught():
    """Teach the first pages with the items, and return what reads a page's taught fields."""

    def taught(pages, *items, reject=()):
        examples = [Example(page, item, reject) for page, item in zip(pages, items, strict=False)]
        wrapper = Wrapper.loads(learn(pages, examples=examples).dumps())

        def read(page, url=None):
            item = wrapper.extract(Page(page, url))
            return {name: item[name] for name in item if name not in ("url", "_template")}

        read.wrapper = wrapper
        return read

    return taught
