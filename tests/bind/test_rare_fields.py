"""A field that few pages have, asked for by name."""

from scrapy_prefixwrap import learn


def article(k):
    updated = f'<abbr class="modified">Updated: {k + 3} May 2022</abbr>' * (k % 12 == 5)
    return (
        f"<html><body><h1>Notes on plot {'abcdefghijklmnopqrstuvwx'[k] * 4}</h1><footer>"
        f'<abbr class="published">Published: {k + 1} April 2022</abbr><br>{updated}</footer>'
        f"<p>Row {k} of the garden has {k * 7} plants this year.</p></body></html>"
    )


def test_a_rare_field_is_found_by_its_own_label():
    wrapper = learn(map(article, range(24)), fields="title,updated,published")
    assert [wrapper.extract(article(k))["updated"] for k in (4, 5)] == [None, "8 May 2022"]
