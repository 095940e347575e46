import csv
import io
import json
import subprocess
import sys
from collections import defaultdict
from dataclasses import make_dataclass
from datetime import date
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree
from scrapy import Field, Item
from scrapy.settings import Settings

from scrapy_prefixwrap.feeds import CsvExporter, XmlExporter, install

seeded = settings(derandomize=True, database=None, deadline=None)


def exported(kind, items, **options):
    file = io.BytesIO()
    exporter = kind(file, **options)
    exporter.start_exporting()
    for item in items:
        exporter.export_item(item)
    exporter.finish_exporting()
    return file.getvalue()


def table(data, encoding="utf-8-sig"):
    return list(csv.reader(io.StringIO(data.decode(encoding), newline="")))


def test_later_fields_get_columns():
    items = [{"url": "a", "title": "Emma"}, {"url": "b", "price": 3.5, "title": None}]
    assert table(exported(CsvExporter, items)) == [
        ["url", "title", "price"],
        ["a", "Emma", ""],
        ["b", "", "3.5"],
    ]


def test_nested_values_survive():
    item = {"tags": ["a,b", "é"], "offers": [{"price": "3", "notes": [None]}], "empty": []}
    assert dict(zip(*table(exported(CsvExporter, [item])), strict=True)) == {
        name: json.dumps(value, ensure_ascii=False) for name, value in item.items()
    }


@pytest.mark.parametrize("fields", [None, ["v"]])
@pytest.mark.parametrize("text", ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =1", "\tx", "\n=1", "＝1"])
def test_page_text_is_no_formula(text, fields):
    assert table(exported(CsvExporter, [{"v": text}], fields_to_export=fields))[1] == [f"'{text}"]


def test_a_header_is_no_formula_and_a_negative_number_stays_one():
    assert table(exported(CsvExporter, [{"=a": "-1,200.5", "b": -3}])) == [
        ["'=a", "b"],
        ["-1,200.5", "-3"],
    ]


def test_listed_fields_are_written_at_once():
    file = io.BytesIO()
    exporter = CsvExporter(file, fields_to_export={"b": "B"}, bom=False)
    exporter.start_exporting()
    exporter.export_item({"a": "1", "b": ["2"]})
    assert table(file.getvalue(), "utf-8") == [["B"], ['["2"]']]


def test_a_serializer_runs_once():
    class Book(Item):
        price = Field(serializer=lambda price: f"${price}")
        day = Field()

    book = Book(price=3, day=date(2020, 1, 2))
    assert table(exported(CsvExporter, [book]))[1] == ["$3", "2020-01-02"]


def test_encodings():
    assert exported(CsvExporter, [{"a": "é"}]) == '\ufeff"a"\r\n"é"\r\n'.encode()
    legacy = exported(CsvExporter, [{"a": "é本"}, {"a": "next"}], encoding="cp1252")
    assert table(legacy, "cp1252") == [["a"], ["é\\u672c"], ["next"]]


@seeded
@given(st.lists(st.text(st.characters(codec="utf-8")), min_size=1))
def test_any_text_is_one_cell(texts):
    rows = table(exported(CsvExporter, [{"v": text} for text in texts]))[1:]
    assert len(rows) == len(texts)
    for (cell,), text in zip(rows, texts, strict=True):
        assert cell in (text.replace("\0", "\ufffd"), "'" + text.replace("\0", "\ufffd"))


def test_xml_keeps_what_it_can():
    item = {"list price": "a\x0bb<", "2nd": None, "作者": [{"a:b": "x"}]}
    root = ElementTree.fromstring(exported(XmlExporter, [item]))
    assert [(element.tag, element.text) for element in root[0].iter()][1:] == [
        ("list_price", "a\ufffdb<"),
        ("_2nd", None),
        ("作者", None),
        ("value", None),
        ("a_b", "x"),
    ]


@seeded
@given(st.dictionaries(st.text(), st.dictionaries(st.text(), st.text(st.characters()))))
def test_xml_is_well_formed(item):
    assert len(etree.fromstring(exported(XmlExporter, [item]))[0]) == len(item)


def test_a_projects_exporter_stays():
    project = Settings({"FEED_EXPORTERS": {"csv": "mine.Exporter"}})
    install(project)
    assert dict(project["FEED_EXPORTERS"]) == {"csv": "mine.Exporter", "xml": XmlExporter}


SPIDER = """
import scrapy
from scrapy_prefixwrap import feeds

class Addon:
    def update_settings(self, settings):
        feeds.install(settings)

class Spider(scrapy.Spider):
    name = "shop"
    custom_settings = {"ADDONS": {Addon: 0}, "TELNETCONSOLE_ENABLED": False}

    async def start(self):
        yield scrapy.Request("data:,")

    def parse(self, response):
        for k, template in enumerate(["book", "list", "book", None, "../Book", "book"]):
            yield {"_template": template, f"field{k}": k}
"""


def crawl(folder, *arguments):
    (folder / "shop.py").write_text(SPIDER)
    command = [sys.executable, "-m", "scrapy", "runspider", "shop.py", "-L", "WARNING", *arguments]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=60)
    assert (done.returncode, done.stderr) == (0, "")
    return {path.name: path.read_bytes() for path in (folder / "out").iterdir()}


def test_a_crawl_writes_a_file_for_each_template(tmp_path):
    files = crawl(tmp_path, "-O", "out/%(name)s-%(template)s.csv", "-O", "out/all.jsonl")
    assert len(files.pop("all.jsonl").splitlines()) == 6
    assert table(files.pop("shop-book.csv"))[0] == ["_template", "field0", "field2", "field5"]
    assert table(files.pop("shop-list.csv")) == [["_template", "field1"], ["list", "1"]]
    assert table(files.pop("shop-_other.csv"))[1] == ["", "3"]
    assert [table(data)[1] for data in files.values()] == [["../Book", "4"]]


def test_each_template_has_its_own_batches(tmp_path):
    uri = "out/%(template)s-%(batch_id)d.jsonl"
    files = crawl(tmp_path, "-O", uri, "-s", "FEED_EXPORT_BATCH_ITEM_COUNT=2")
    sizes = {name: len(data.splitlines()) for name, data in files.items()}
    assert sizes.items() >= {"book-1.jsonl": 2, "book-2.jsonl": 1, "list-1.jsonl": 1}.items()
    assert sum(sizes.values()) == 6


@pytest.mark.parametrize("fields", [None, ["name", "parts", "absent"]])
@pytest.mark.parametrize("exporter", [CsvExporter, XmlExporter])
def test_an_exporter_leaves_the_item_as_it_is(exporter, fields):
    class Product(Item):
        name = Field(serializer=str.upper)
        parts = Field()

    data = make_dataclass("Data", ["name", "parts"])
    for kind in dict, Product, data, lambda **values: defaultdict(list, values):
        item, untouched = (kind(name="=a\0", parts=[{"b": "-c"}, None]) for _ in range(2))
        assert b"-c" in exported(exporter, [item], fields_to_export=fields)
        assert item == untouched
