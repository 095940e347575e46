"""Other scrapers, set to the same fields. Each is left out unless it is installed.

pip install autoscraper beautifulsoup4==4.12.3 scrapling
"""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

Extractor = Callable[[str], object]


def rivals(
    page: str, item: dict[str, str], selectors: dict[str, str], scratch: Path
) -> dict[str, Extractor]:
    found: dict[str, Extractor] = {}
    with suppress(ImportError):
        found[f"autoscraper {version('autoscraper')}"] = _autoscraper(page, item)
    with suppress(ImportError):
        name = f"Scrapling {version('scrapling')}"
        found[name], found[f"{name}, relocating"] = _scrapling(page, selectors, scratch)
    return found


def _autoscraper(page: str, item: dict[str, str]) -> Extractor:
    from autoscraper import AutoScraper

    scraper = AutoScraper()
    scraper.build(html=page, wanted_dict={name: [value] for name, value in item.items()})
    return lambda text: scraper.get_result_exact(html=text, group_by_alias=True)


def _scrapling(page: str, selectors: dict[str, str], scratch: Path) -> tuple[Extractor, Extractor]:
    """With selectors that work, and with ones that have broken."""
    from scrapling.parser import Selector

    storage = {"storage_file": str(scratch / "scrapling.db"), "url": "http://shop.test/"}
    first = Selector(page, adaptive=True, storage_args=storage)
    for name, path in selectors.items():
        first.xpath(path.rpartition("/")[0], identifier=name, auto_save=True)

    def plain(text: str) -> object:
        tree = Selector(text)
        return {name: tree.xpath(path).get() for name, path in selectors.items()}

    def relocating(text: str) -> object:
        tree = Selector(text, adaptive=True, storage_args=storage)
        return {name: tree.xpath("//gone", identifier=name, adaptive=True) for name in selectors}

    return plain, relocating
