"""Feeds for items that are nested, and whose fields are not known when the crawl starts."""

from scrapy.extensions.feedexport import FeedExporter
from scrapy.settings import BaseSettings

from scrapy_prefixwrap.feeds.exporters import CsvExporter, XmlExporter
from scrapy_prefixwrap.feeds.split import PLACEHOLDER, SplitFeeds

__all__ = ["CsvExporter", "SplitFeeds", "XmlExporter"]

# By its path, since in Scrapy 2.14 a class does not override the path in EXTENSIONS_BASE.
_SCRAPYS = "scrapy.extensions.feedexport.FeedExporter"


def install(settings: BaseSettings) -> None:
    """Stand in for Scrapy's own feed components. Those that a project chose are left alone."""
    settings["FEED_EXPORTERS"].setdefault("csv", CsvExporter)
    settings["FEED_EXPORTERS"].setdefault("xml", XmlExporter)
    is_split = any(PLACEHOLDER in str(uri) for uri in settings.getdict("FEEDS"))
    if is_split and not any(key in settings["EXTENSIONS"] for key in (_SCRAPYS, FeedExporter)):
        settings["EXTENSIONS"][_SCRAPYS] = None
        settings.setdefault_in_component_priority_dict("EXTENSIONS", SplitFeeds, 0)
