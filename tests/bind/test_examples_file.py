import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from scrapy_prefixwrap.errors import ExampleError
from scrapy_prefixwrap.store.examples import read_examples

LINES = (
    '{"page": "pages/a.html", "item": {"name": "Café", "price": 3.5}}\n'
    '{"url": "https://shop.example/b", "item": {"tags": ["x"]}, "reject": [{"name": "Ad"}]}\n'
)
FUZZ = settings(
    max_examples=150,
    derandomize=True,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)


@pytest.fixture
def read(tmp_path):
    (tmp_path / "pages").mkdir()
    (tmp_path / "pages/a.html").write_text("<h1>Café</h1>", encoding="utf-8")

    def read(content):
        file = tmp_path / "examples.jsonl"
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_examples(file)

    return read


@pytest.mark.parametrize(
    "content",
    [
        LINES,
        LINES.rstrip(),
        LINES.encode("utf-8-sig"),
        LINES.encode("utf-16"),
        LINES.replace("\n", "\r\n"),
        LINES.replace("\n", "\r"),
        "\n" + LINES.replace("\n", "\n \t\n\n"),
        LINES.replace(": ", ":\xa0"),
        LINES.replace('"page"', '"Page"').replace('"url"', '"URL "'),
        json.dumps([json.loads(line) for line in LINES.splitlines()], indent=2),
    ],
)
def test_a_file_reads_the_same_however_it_is_saved(read, content):
    first, second = read(content)
    assert (first.page.text, first.item) == ("<h1>Café</h1>", {"name": "Café", "price": 3.5})
    assert (second.page, second.url) == (None, "https://shop.example/b")
    assert (second.item, second.reject) == ({"tags": ["x"]}, [{"name": "Ad"}])


def test_a_page_takes_the_url_beside_it(read):
    (example,) = read('{"page": "pages/a.html", "url": "https://a.example/", "item": {"a": "b"}}')
    assert example.page.url == "https://a.example/"


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"page": "pages/a.html", "item": {"a": "b"}', "not JSON"),
        ("{'page': 'pages/a.html'}", "not JSON.*double quotes"),
        ('"text"', "an example is"),
        ('{"page": "pages/a.html", "items": {}}', "unknown key 'items'"),
        ('{"item": {"a": "b"}}', '"page" or "url"'),
        ('{"page": 1, "item": {"a": "b"}}', '"page" must be a string'),
        ('{"url": "shop.example/a", "item": {"a": "b"}}', '"url" must be absolute'),
        ('{"page": "pages/a.html", "item": []}', '"item" must be an object'),
        ('{"page": "pages/a.html", "item": {"a": "b"}, "reject": ["b"]}', '"reject" must be'),
        ('{"page": "pages/a.html", "item": {"a": "b", "a": "c"}}', "'a' is given twice"),
        ('{"page": "pages/a.html", "item": {"a": NaN}}', "NaN is not a value"),
        ('{"page": "gone.html", "item": {"a": "b"}}', "cannot read the page .*gone.html"),
        ('{"a": ' * 100_000, "nested too deeply"),
    ],
    ids=lambda value: value[:30],
)
def test_an_error_names_its_line(read, line, message):
    with pytest.raises(ExampleError, match=rf"examples.jsonl, line 4: {message}"):
        read(f"{LINES}\r\n{line}\n")


def test_a_legacy_charset_is_named(read):
    with pytest.raises(ExampleError, match="line 1: not UTF-8"):
        read(LINES.encode("cp1252"))


def test_an_empty_or_missing_file(read, tmp_path):
    with pytest.raises(ExampleError, match="has no examples"):
        read("\n\n")
    with pytest.raises(ExampleError, match="cannot read the examples"):
        read_examples(tmp_path / "none.jsonl")


VALUES = st.recursive(
    st.none() | st.integers() | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=4), inner),
    max_leaves=6,
)


@FUZZ
@given(st.dictionaries(st.text(max_size=5), VALUES, min_size=1, max_size=3), st.booleans())
def test_any_item_comes_back_as_written(read, item, escaped):
    line = json.dumps({"url": "https://a.example/", "item": item}, ensure_ascii=escaped)
    assert [example.item for example in read(f"{line}\n{line}")] == [item, item]


@FUZZ
@given(st.integers(0, len(LINES)), st.integers(0, 9), st.binary(max_size=6))
def test_a_damaged_file_gives_examples_or_one_line_of_error(read, at, lost, added):
    data = LINES.encode()
    try:
        outcome = all(example.item for example in read(data[:at] + added + data[at + lost :]))
    except ExampleError as error:
        outcome = "examples.jsonl" in str(error) and "\n" not in str(error)
    assert outcome
