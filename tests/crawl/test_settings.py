from dataclasses import dataclass, fields
from pathlib import Path

import attrs
import pytest
import scrapy
from itemadapter import ItemAdapter
from pydantic import BaseModel
from scrapy.settings import Settings

from scrapy_prefixwrap import PrefixwrapPipeline, signals
from scrapy_prefixwrap.crawl.config import Config
from scrapy_prefixwrap.crawl.pipeline import PageItem
from scrapy_prefixwrap.errors import SettingError


def config(**settings):
    return Config.from_settings(Settings({f"PREFIXWRAP_{k}": v for k, v in settings.items()}))


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("MODE", "guess"),
        ("STORE", 7),
        ("TYPED", "maybe"),
        ("SAMPLE_MIN", 1),
        ("SAMPLE_MIN", "2.5"),
        ("MAX_WAIT", "nan"),
        ("INCLUDE", ["("]),
        ("EXCLUDE", 5),
        ("TEMPLATES", ["/book/"]),
        ("TEMPLATES", {"../up": "/book/"}),
        ("ITEM_CLASS", "no.such.Class"),
        ("ITEM_CLASS", int),
    ],
)
def test_a_bad_setting_names_itself(name, value):
    with pytest.raises(SettingError, match=f"^PREFIXWRAP_{name}: "):
        config(**{name: value})


def test_a_misspelt_setting_is_refused():
    with pytest.raises(SettingError, match="did you mean PREFIXWRAP_FREEZE"):
        config(FREZE=True)


def test_settings_as_a_command_line_gives_them():
    given = config(MODE=" Extract", TYPED="TRUE", SAMPLE_MAX="5", TEMPLATES='{"a": ["x", "y"]}')
    assert (given.mode, given.typed, given.sample_min) == ("extract", True, 5)
    assert given.template_of("/y") == "a"
    assert config(INCLUDE='["x", "y"]').includes("/y")
    with pytest.raises(SettingError, match="SAMPLE_MIN is more than PREFIXWRAP_SAMPLE_MAX"):
        config(SAMPLE_MIN=9, SAMPLE_MAX=8)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"store": "settings.py"}, "PREFIXWRAP_STORE: cannot use the store"),
        ({"ITEM_PIPELINES": {"scrapy_prefixwrap.PrefixwrapPipeline": None}}, "PIPELINES lacks"),
    ],
)
def test_a_crawl_that_could_not_work_does_not_start(crawl, capfd, settings, message):
    crawl({"/": "<p>Hello</p>"}, errors=True, **settings)
    assert crawl.process.returncode != 0
    assert message in crawl.log + capfd.readouterr().err
    assert crawl.site.asked == []


class Plain(scrapy.Item):
    title = scrapy.Field()


@dataclass
class Data:
    title: str


@attrs.define
class Attrs:
    title: str


@pytest.mark.parametrize("item_class", [Plain, Data, Attrs])
def test_an_item_class_gets_the_fields_that_it_declares(item_class):
    pipeline = PrefixwrapPipeline(config(ITEM_CLASS={"book": item_class}).item_class)
    values = {"url": "u", "_template": "book", "title": "Dune", "other": "x"}
    item = pipeline.process_item(PageItem(values))
    assert (type(item), ItemAdapter(item).asdict()) == (item_class, {"title": "Dune"})
    for unchanged in values | {"_error": "no fit"}, values | {"_template": "shelf"}:
        assert pipeline.process_item(PageItem(unchanged)) == unchanged


@dataclass
class DataWithIsbn:
    title: str
    isbn: str


@attrs.frozen
class AttrsWithIsbn:
    title: str
    isbn: str
    _template: str = ""


class ModelWithIsbn(BaseModel):
    title: str
    isbn: str


@pytest.mark.parametrize("item_class", [DataWithIsbn, AttrsWithIsbn, ModelWithIsbn])
def test_a_required_field_that_no_page_has_costs_no_item(item_class, caplog):
    pipeline = PrefixwrapPipeline({None: item_class})
    for title in "Dune", "Emma":
        item = pipeline.process_item(PageItem({"url": "u", "_template": "book", "title": title}))
        assert (ItemAdapter(item)["title"], ItemAdapter(item).get("isbn")) == (title, None)
    assert caplog.text.count("requires 'isbn', which template 'book' does not have") == 1
    if item_class is ModelWithIsbn:  # None is no string.
        assert "ModelWithIsbn refused the values" in item["_warnings"][0]
    else:
        assert type(item) is item_class


def test_the_reference_has_every_setting_and_signal():
    reference = (Path(__file__).parents[2] / "docs" / "settings.md").read_text()
    names = [f"PREFIXWRAP_{each.name.upper()}" for each in fields(Config)]
    names += [name for name in vars(signals) if not name.startswith("_")]
    assert [name for name in names if f"`{name}`" not in reference] == []
