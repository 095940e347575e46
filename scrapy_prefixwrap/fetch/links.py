"""What happens to the request for a link on its way: redirects, logins and downloads."""

from __future__ import annotations

import re
from mimetypes import guess_type
from urllib.parse import unquote, urlsplit

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import StopDownload
from scrapy.http import Headers, HtmlResponse, Response
from scrapy.utils.response import get_meta_refresh
from w3lib.url import canonicalize_url

from scrapy_prefixwrap.fetch.base import Middleware
from scrapy_prefixwrap.fetch.failures import LOGIN, NotFetched
from scrapy_prefixwrap.follow.actions import url_acts

LINK_KEY = "prefixwrap_link"
"""The meta key that ties a request to its link."""
MAY_BE_SITEMAP = "prefixwrap/may_be_sitemap"
"""The meta key of a request whose answer is wanted whatever its content type."""
LONGEST_REFRESH = 5
"""Seconds. A page that refreshes later than this is meant to be read, and is no redirect."""

_LOGIN_WORDS = (
    r"log[ _-]?[io]n|sign[ _-]?in|sso|authori[sz]e|authenticate|anmeld(en|ung)|einloggen|inloggen"
    r"|connexion|iniciar[ _-]?sesi[oó]n|entrar|accedi|logowanie|вход|ログイン|登录|登入|로그인"
)
_LOGIN_PATH = re.compile(rf"/(\w+[_-])?({_LOGIN_WORDS}|auth|sessions?/new)(\.\w+)?/?$", re.I)
_LOGIN_HEADING = re.compile(rf"\b({_LOGIN_WORDS})\b", re.I)
_READABLE_TYPE = re.compile(r"html|xml|json|javascript|^text/", re.I)


def robots_host(request: Request) -> str | None:
    """Return the host whose robots.txt the request asks for, wherever it has been redirected."""
    first = urlsplit(request.meta.get("redirect_urls", [request.url])[0])
    is_robots = request.meta.get("dont_obey_robotstxt") and first.path == "/robots.txt"
    return first.netloc if is_robots else None


def is_login_redirect(request: Request, response: Response | None = None) -> bool:
    """Return whether a request for some other page has ended at a login page."""
    first = request.meta.get("redirect_urls", [request.url])[0]
    last = (response or request).url  # A browser follows redirects within one request.
    if canonicalize_url(first) == canonicalize_url(last) or _is_login_url(first):
        return False
    if isinstance(response, HtmlResponse) and response.selector.type == "html":
        headings = " ".join(response.xpath("//title//text() | //h1//text()").getall())
        if _LOGIN_HEADING.search(headings) and response.css("input[type=password]"):
            return True
    return _is_login_url(last)


def _is_login_url(url: str) -> bool:
    return bool(_LOGIN_PATH.search(unquote(urlsplit(url).path).partition(";")[0]))


class LinkRequests(Middleware):
    """Looks after the requests that have `LINK_KEY`. A spider's other requests pass untouched."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._longest_url = crawler.settings.getint("URLLENGTH_LIMIT")
        crawler.signals.connect(self._allow_return, signals.request_scheduled)
        crawler.signals.connect(self._stop_download, signals.headers_received)

    def process_request(self, request: Request) -> None:
        if LINK_KEY not in request.meta:
            return
        # Scrapy checks this in a spider middleware, which these requests do not pass through.
        if 0 < self._longest_url < len(request.url):
            raise NotFetched("the URL is longer than URLLENGTH_LIMIT")
        earlier = request.meta.get("redirect_urls")
        if earlier and url_acts(request.url) and not url_acts(earlier[0]):
            raise NotFetched("redirected to a link that acts, such as one that logs out")

    def process_response(self, request: Request, response: Response) -> Response:
        if LINK_KEY not in request.meta or not isinstance(response, HtmlResponse):
            return response
        delay, target = get_meta_refresh(response)
        if delay is None or target is None:
            if is_login_redirect(request, response):
                raise NotFetched(LOGIN)
        elif delay > LONGEST_REFRESH or _is_among(target, request.meta.get("redirect_urls", [])):
            # A page that reloads itself is loaded twice, since the first time may set a cookie.
            request.meta["dont_redirect"] = True
        url = self._spider.link_filter.memory.sessions.for_item(response.url)
        if url == response.url:
            return response
        # Scrapy's guess at a charset must not become a given one. A browser's is no guess.
        encoding = response.encoding if "playwright" in response.flags else None
        return response.replace(url=url, encoding=encoding)

    def _allow_return(self, request: Request) -> None:
        """Keep the duplicate filter from dropping a redirect that comes back to its own URL."""
        earlier = request.meta.get("redirect_urls", [])
        if LINK_KEY in request.meta and _is_among(request.url, earlier):
            request.dont_filter = True

    def _stop_download(self, headers: Headers, request: Request) -> None:
        """Stop a picture, a film or an archive as soon as its headers say what it is."""
        if LINK_KEY not in request.meta or request.meta.get(MAY_BE_SITEMAP):
            return
        kind = (headers.get("Content-Type") or b"").decode("latin-1")
        if not kind or "octet-stream" in kind:  # The server does not know.
            kind = guess_type(urlsplit(request.url).path)[0] or "text/html"
        if not _READABLE_TYPE.search(kind):
            raise StopDownload(fail=False)


class StayOnSite(Middleware):
    """Refuses redirects to other sites. Scrapy's own check allows other ports and subdomains."""

    def process_request(self, request: Request) -> None:
        # A site may keep its robots.txt elsewhere, and the rules hold all the same.
        if not robots_host(request) and not self._spider.link_filter.is_on_site(request.url):
            host = urlsplit(request.url).netloc.rpartition("@")[2]
            off_site = f"redirected off the site, to {host}"
            raise NotFetched(LOGIN if is_login_redirect(request) else off_site)


def _is_among(url: str, urls: list[str]) -> bool:
    return any(canonicalize_url(url) == canonicalize_url(each) for each in urls)
