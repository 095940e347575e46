"""The URLs of a sitemap, in each form of the protocol: XML, RSS, Atom and plain text.

Sites serve sitemaps with any content type and with broken XML, so only the content is trusted.
"""

from __future__ import annotations

import re
import zlib
from collections.abc import Iterator
from urllib.parse import urlsplit

from lxml import etree
from scrapy.http import Response

from scrapy_prefixwrap.follow.scan import ScannedLink
from scrapy_prefixwrap.follow.urls import absolute_url, site_of
from scrapy_prefixwrap.page.document import decoded

SITEMAP = "/sitemap.xml"
"""Where a sitemap usually is. It is tried once the pages' own links have run dry."""

_NAMED_AS_SITEMAP = re.compile(r"sitemap[^/]*\.(xml|txt)(\.gz)?$", re.I)
_ROOT = re.compile(r"<(?:\w+:)?(urlset|sitemapindex|rss|feed|RDF|html)[\s>]", re.I)
_BARE_AMPERSAND = re.compile(r"(<!\[CDATA\[[^<]*?]]>)|&(?!(?:amp|lt|gt|quot|apos|#\w+);)")
_ADDRESSES = {("url", "loc"), ("sitemap", "loc"), ("item", "link"), ("entry", "link")}
"""The elements that hold an entry's URL, each with its parent."""


def is_named_as_sitemap(url: str) -> bool:
    return bool(_NAMED_AS_SITEMAP.search(urlsplit(url).path))


def sitemap_address(written: str, site: str) -> str | None:
    """Return the URL of a sitemap that the robots.txt of *site* names.

    A crawl stays on its site. So a sitemap on another host, which is often an old or an internal
    name of the same server, is looked for under the same path on this one.

    >>> [sitemap_address(each, "https://a.example/") for each in ("map.xml", "a.example/map.xml")]
    ['https://a.example/map.xml', 'https://a.example/map.xml']
    >>> sitemap_address("<http://localhost:3000/map.xml>", "https://a.example/")
    'https://a.example/map.xml'
    """
    written = written.strip("<>\"' ")
    if written.removeprefix("www.").startswith(urlsplit(site).netloc.removeprefix("www.") + "/"):
        written = f"//{written}"
    url = absolute_url(written, site)
    if url is None or site_of(url) == site_of(site):
        return url
    return urlsplit(site)._replace(path=urlsplit(url).path, query=urlsplit(url).query).geturl()


def sitemap_links(response: Response, max_size: int) -> list[ScannedLink]:
    """Return the entries of a sitemap, or none if the response is something else."""
    body = response.body
    if body.startswith(b"\x1f\x8b"):
        try:
            body = zlib.decompressobj(wbits=31).decompress(body, max_size)
        except zlib.error:
            return []
    text = decoded(body)
    root = _ROOT.search(text)
    if root and root[1].lower() != "html":
        entries = list(_xml_entries(text[root.start() :]))
    else:
        lines = [] if "<" in text else map(str.strip, text.splitlines())
        entries = [("url", line) for line in lines if line.startswith(("http://", "https://"))]
    return [
        ScannedLink(url, f"sitemap {entry}", is_sitemap=entry == "sitemap")
        for entry, written in entries
        if (url := absolute_url(written, response.url))
    ]


def _xml_entries(xml: str) -> Iterator[tuple[str, str]]:
    """Yield the tag of each entry with its URL."""
    escaped = _BARE_AMPERSAND.sub(lambda found: found[1] or "&amp;", xml)
    parser = etree.XMLParser(recover=True, resolve_entities=False, remove_comments=True)
    root = etree.fromstring(escaped.encode(errors="replace"), parser)
    for element in root.iter(etree.Element) if root is not None else ():
        parent = element.getparent()
        if parent is not None and (_name(parent), _name(element)) in _ADDRESSES:
            written = element.get("href") or element.text
            if written and element.get("rel", "alternate") == "alternate":
                yield _name(parent), written


def _name(element: etree._Element) -> str:
    return re.split("[}:]", element.tag)[-1].lower()
