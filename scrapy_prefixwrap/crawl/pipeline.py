"""The item pipeline, which turns a page item into the user's item."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from itemadapter import ItemAdapter
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.utils.conf import build_component_list
from scrapy.utils.misc import load_object

from scrapy_prefixwrap.crawl.config import Config
from scrapy_prefixwrap.errors import SettingError


class PageItem(dict[str, Any]):
    """Stands for a page until the pipeline fills it. Logs and feeds do not see the slot."""

    __slots__ = ("content",)

    def __init__(self, content: Mapping[str, Any]) -> None:
        super().__init__(url=content["url"], _template=content["_template"])
        self.content = content


class PrefixwrapPipeline:
    """Fills page items, and lets all others pass. It must come before any that reads fields."""

    def __init__(self, classes: Mapping[str | None, type]) -> None:
        self._classes = classes

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> PrefixwrapPipeline:
        config = Config.from_settings(crawler.settings)
        if not config.enabled:
            raise NotConfigured
        return cls(config.item_class)

    def process_item(self, item: Any) -> Any:
        if not isinstance(item, PageItem):
            return item
        values = {**item, **item.content, **item}  # with what an earlier component has set
        item_class = self._classes.get(values["_template"], self._classes.get(None))
        # A class may have no place for the reason, and nulls alone would pass for values.
        if item_class is None or "_error" in values:
            return values
        names = ItemAdapter.get_field_names_from_class(item_class)
        return item_class(**{k: v for k, v in values.items() if names is None or k in names})


def require_pipeline(crawler: Crawler) -> None:
    listed = map(load_object, build_component_list(crawler.settings.getwithbase("ITEM_PIPELINES")))
    if not any(isinstance(each, type) and issubclass(each, PrefixwrapPipeline) for each in listed):
        raise SettingError("ITEM_PIPELINES lacks scrapy_prefixwrap.PrefixwrapPipeline")
