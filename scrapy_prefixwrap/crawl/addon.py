"""The one line that a project needs."""

from __future__ import annotations

from scrapy.settings import Settings

from scrapy_prefixwrap import feeds
from scrapy_prefixwrap.crawl.config import Config
from scrapy_prefixwrap.crawl.middleware import PrefixwrapMiddleware
from scrapy_prefixwrap.crawl.pipeline import PrefixwrapPipeline

__all__ = ["Addon", "PrefixwrapMiddleware", "PrefixwrapPipeline"]

MIDDLEWARE_PRIORITY = 60
"""Just inside HttpErrorMiddleware: error pages pass by, and no other middleware sees our items."""
PIPELINE_PRIORITY = 0


class Addon:
    """Installs the spider middleware and the item pipeline, unless the project lists them."""

    def update_settings(self, settings: Settings) -> None:
        settings.setdefault_in_component_priority_dict(
            "SPIDER_MIDDLEWARES", PrefixwrapMiddleware, MIDDLEWARE_PRIORITY
        )
        settings.setdefault_in_component_priority_dict(
            "ITEM_PIPELINES", PrefixwrapPipeline, PIPELINE_PRIORITY
        )
        config = Config.from_settings(settings)
        if config.enabled and config.mode == "extract":
            feeds.install(settings)
