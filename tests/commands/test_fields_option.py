"""--fields and --schema, on saved pages and in crawls on loopback."""

import dataclasses
import json
from pathlib import Path

from plants import fields, plant, shelf, truth
from scrapy.settings import Settings
from sites import FAST, crawled

from scrapy_prefixwrap.crawl.config import Config
from scrapy_prefixwrap.crawl.pipeline import PageItem, PrefixwrapPipeline


@dataclasses.dataclass
class Plant:
    title: str
    price: str


def part(k, *names):
    return {name: truth(k)[name] for name in names}


def test_learn_takes_names_or_a_schema(run, learned):
    result = run("learn pages -o w.json --fields", "price, title, isbn")
    assert result.err.startswith("prefixwrap: warning: isbn: not found")
    found = [fields(item) for item in run("extract w.json pages").items]
    assert part(3, "price", "title") | {"isbn": None} in found
    Path("s.json").write_text('{"properties": {"a": {"oneOf": []}}}')
    error = run("learn pages -o w.json --schema s.json").error
    assert error == "s.json: #/properties/a: oneOf is not supported"


def test_only_pages_with_the_fields_give_items_and_the_fields_may_change(spawn, serve):
    pages = {f"/plant/{k}": plant(k) for k in range(12)}
    site = serve(pages | {f"/shelf/{k}": shelf(k) for k in range(3)})
    for names in ("title", "price", "origin"), ("origin", "title"):
        result = spawn(f"crawl {site.url} -O items.jsonl {FAST} --fields {','.join(names)}")
        found = {path: fields(item) for path, item in crawled(site).items()}
        assert found == {f"/plant/{k}": part(k, *names) for k in range(12)}
        assert "origin 67%" in " ".join(result.err.split())


def test_each_crawl_tells_once_what_is_lacking_and_only_of_templates_that_give_items(spawn, serve):
    pages = {f"/plant/{k}": plant(k) for k in range(12)}
    site = serve(pages | {f"/shelf/{k}": shelf(k) for k in range(3)})
    for _ in range(2):
        result = spawn(f"crawl {site.url} -O items.jsonl {FAST} --fields title,price,isbn")
        assert result.err.count("isbn: not found") == 1


def test_records_are_items_where_only_a_listing_has_the_fields(spawn, serve):
    site = serve({f"/shelf/{k}": shelf(k, linked=False) for k in range(3)})
    spawn(f"crawl {site.url} -O items.jsonl {FAST} --fields title,price")
    items = [fields(json.loads(line)) for line in Path("items.jsonl").read_bytes().splitlines()]
    assert sorted(items, key=str) == sorted((part(k, "title", "price") for k in range(12)), key=str)


def test_the_best_kind_gives_rows_though_most_fields_are_not_found(spawn, serve):
    site = serve({f"/plant/{k}": plant(k) for k in range(6)})
    line = f"crawl {site.url} -O items.jsonl {FAST}"
    result = spawn(f"{line} --fields title,isbn,phone")
    assert (result.status, result.err.splitlines()[0]) == (0, "6 rows from 6 pages like /plant/*")
    assert fields(crawled(site)["/plant/3"]) == part(3, "title") | {"isbn": None, "phone": None}
    schema = {"properties": {"title": {}, "isbn": {}}, "required": ["isbn"]}
    Path("s.json").write_text(json.dumps(schema))
    result = spawn(f"{line} --schema s.json --offline")
    assert (result.status, len(crawled(site))) == (1, 6)
    assert result.err.endswith("required fields were not found: isbn\n")


def test_the_class_in_the_setting_is_that_of_the_items():
    config = Config.from_settings(Settings({"PREFIXWRAP_FIELDS": f"{__name__}.Plant"}))
    item = PageItem({"url": "/", "_template": "plant", "title": "Fern", "price": "£3"})
    assert [each.name for each in config.fields] == ["title", "price"]
    assert PrefixwrapPipeline(config.item_class).process_item(item) == Plant("Fern", "£3")
