"""Feeds for items that are nested, and whose fields are not known when the crawl starts."""

from scrapy.extensions.feedexport import FeedExporter
from scrapy.settings import BaseSettings

from scrapy_prefixwrap.feeds.exporters import CsvExporter, XmlExporter
from scrapy_prefixwrap.feeds.split import PLACEHOLDER, SplitFeeds

__all__ = ["CsvExporter", "SplitFeeds", "XmlExporter"]


def install(settings: BaseSettings) -> None:
    """Stand in for Scrapy's own feed components. Those that a project chose are left alone."""
    settings["FEED_EXPORTERS"].setdefault("csv", CsvExporter)
    settings["FEED_EXPORTERS"].setdefault("xml", XmlExporter)
    if any(PLACEHOLDER in str(uri) for uri in settings.getdict("FEEDS")):
        settings.setdefault_in_component_priority_dict("EXTENSIONS", FeedExporter, None)
        settings.setdefault_in_component_priority_dict("EXTENSIONS", SplitFeeds, 0)
