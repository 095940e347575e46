"""The downloader middlewares that ``SiteSpider`` adds, so that a real site's pages all arrive."""

from scrapy.settings import BaseSettings

from scrapy_prefixwrap.fetch.back_off import BackOff
from scrapy_prefixwrap.fetch.links import LinkRequests
from scrapy_prefixwrap.fetch.passwords import StartUrlPasswords
from scrapy_prefixwrap.fetch.robots import RobotsStatus

_PRIORITIES = {
    RobotsStatus: 110,  # After RobotsTxtMiddleware has waited for the file.
    BackOff: 560,  # It sees a response before RetryMiddleware does.
    LinkRequests: 585,  # It sees a page once that is unpacked, and before MetaRefreshMiddleware.
    StartUrlPasswords: 940,  # Past HttpCacheMiddleware, which would store the header.
}


def install(settings: BaseSettings) -> None:
    """Add the middlewares, unless the project lists them itself."""
    for middleware, priority in _PRIORITIES.items():
        settings.setdefault_in_component_priority_dict(
            "DOWNLOADER_MIDDLEWARES", middleware, priority
        )
