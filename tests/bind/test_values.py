import pytest

from scrapy_prefixwrap.columns.values import Value


@pytest.mark.parametrize(
    ("typed", "text"),
    [
        ("Red  fox", "red\xa0FOX"),
        ("Salt &amp; pepper", "Salt & pepper"),
        ("Write &amp; for &", "Write &amp; for &"),
        ("it's", "it’s"),
        ("Cafe\u0301", "Café"),
        (12.5, "12.50"),
        (1234.5, "1.234,50"),
        (1234, "1 234"),
        (0.416, ".416"),
        (-3, "−3"),
    ],
)
def test_a_value_is_found_as_people_type_it(typed, text):
    assert Value(typed).equals(text)


@pytest.mark.parametrize(("typed", "text"), [("1.5", "15"), (15, "1.5"), (3, "-3"), (3, "3 kg")])
def test_other_values_are_not(typed, text):
    assert not Value(typed).equals(text)


@pytest.mark.parametrize(
    ("typed", "link", "base", "same"),
    [
        ("https://a.example/x/y", "../x/y", "https://a.example/z/", True),
        ("/x/y", "https://a.example/x/y", "https://a.example/", True),
        ("https://b.example/x/y", "/x/y", "https://a.example/", False),
        ("https://a.example/x/y", "/x/y", None, True),
        ("https://a.example/x/y", "../x/y", None, True),
        ("https://a.example/x/y", "/y", None, False),
        ("https://a.example/x/", "#", None, False),
        ("/a b", "/a%20b", None, True),
        ("/x", "http://[", "https://a.example/", False),
    ],
)
def test_a_link_may_be_relative_on_either_side(typed, link, base, same):
    assert Value(typed, base).equals(link, link=True) is same


@pytest.mark.parametrize(
    ("typed", "text", "found"),
    [
        ("ann lee", "By Ann  Lee, Joann Leeds", ["Ann  Lee"]),
        ("12", "112 or 12kg", ["12"]),
        ("strasse", "Große Straße 4", ["Straße"]),
        ("東京", "日本東京都", ["東京"]),
        (9970, "from $9,970 to $9,970.5", ["9,970"]),
        (5, "3-5 days", ["5"]),
    ],
)
def test_a_part_of_a_text_splits_no_word(typed, text, found):
    assert [text[start:end] for start, end in Value(typed).spans(text)] == found
