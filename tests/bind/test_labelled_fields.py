"""Fields whose label is the very name that is asked for."""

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


def test_the_table_around_a_labelled_value_is_no_rival():
    def screw(k):
        rows = (
            f"<tr><th>Brand</th><td>Acme Ltd</td></tr><tr><th>SKU</th><td>SKU{k * 7919}</td></tr>"
        )
        return (
            f"<h1>Screw {'abcd'[k // 10]}</h1><p class=price>${k + 5}.20</p><table>{rows}</table>"
        )

    assert (
        learn(map(screw, range(2, 40)), fields="title,price,sku").extract(screw(2))["sku"]
        == "SKU15838"
    )
