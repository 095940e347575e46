"""The item pipeline, which turns a page item into the user's item."""

from __future__ import annotations

import logging
from collections.abc import Mapping
from functools import cache
from inspect import Parameter, signature
from typing import Any

from itemadapter import ItemAdapter
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.utils.conf import build_component_list
from scrapy.utils.misc import load_object

from scrapy_prefixwrap.crawl.config import Config
from scrapy_prefixwrap.errors import SettingError

logger = logging.getLogger("scrapy_prefixwrap")
_signature = cache(signature)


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
        self._warned: set[tuple[type, str]] = set()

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
        try:
            return self._build(item_class, values)
        except Exception as error:
            reason = f"{item_class.__name__} refused the values: {' '.join(str(error).split())}"
            self._warn_once(item_class, "", f"{reason:.500}. Such items stay dicts")
            return {**values, "_warnings": [*values.get("_warnings", ()), f"{reason:.500}"]}

    def _build(self, item_class: Any, values: Mapping[str, Any]) -> Any:
        names = ItemAdapter.get_field_names_from_class(item_class)
        if names is None or issubclass(item_class, Mapping):
            return item_class(**{k: v for k, v in values.items() if names is None or k in names})
        parameters, arguments, others = _signature(item_class).parameters, {}, {}
        for name in names:
            # attrs takes the field `_template` as the argument `template`.
            parameter = parameters.get(name) or parameters.get(name.lstrip("_"))
            if parameter and name in values:
                arguments[parameter.name] = values[name]
            elif name in values:
                others[name] = values[name]
            elif parameter and parameter.default is Parameter.empty:
                arguments[parameter.name] = None
                lack = f"requires {name!r}, which template {values['_template']!r} does not have"
                self._warn_once(item_class, name, f"{item_class.__name__} {lack}. It is None")
        item = item_class(**arguments)
        ItemAdapter(item).update(others)
        return item

    def _warn_once(self, item_class: type, subject: str, message: str) -> None:
        if (item_class, subject) not in self._warned:
            self._warned.add((item_class, subject))
            logger.warning("PREFIXWRAP_ITEM_CLASS: %s", message)


def require_pipeline(crawler: Crawler) -> None:
    listed = map(load_object, build_component_list(crawler.settings.getwithbase("ITEM_PIPELINES")))
    if not any(isinstance(each, type) and issubclass(each, PrefixwrapPipeline) for each in listed):
        raise SettingError("ITEM_PIPELINES lacks scrapy_prefixwrap.PrefixwrapPipeline")
