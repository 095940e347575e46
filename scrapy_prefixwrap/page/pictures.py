"""The URL of a picture, wherever the page keeps it."""

from __future__ import annotations

import re
from contextlib import suppress

from lxml.etree import _Element

_IMAGE_FILE = re.compile(r"[^\s]+\.(?:jpe?g|png|webp|avif|gif)(?:\?\S*)?", re.IGNORECASE)
_STAND_IN = re.compile("placeholder|blur|fallback|error")
_CANDIDATE = re.compile(r"(?P<url>[^\s,]\S*[^\s,])(?:\s+(?P<size>\d+(?:\.\d+)?)[wx])?")
_BACKGROUND = re.compile(r"""background(?:-image)?\s*:[^;]*?url\(\s*(["']?)(?P<url>.+?)\1\s*\)""")


def set_sources(root: _Element) -> None:
    """Give each ``img`` that is loaded late, or has only a ``srcset``, its picture as ``src``."""
    for image in root.iter("img"):
        is_plain = _is_shown(image.get("src", "").strip()) and image.get("data-lazy") is None
        if not is_plain and (source := _late_source(image)):
            with suppress(ValueError):  # a URL with control characters
                image.set("src", source)


def set_background(element: _Element, style: str) -> None:
    """Give an element the picture that its *style* has as a background, as its ``src``."""
    found = _BACKGROUND.search(style)
    if found and _is_shown(found["url"]) and element.get("src") is None:
        with suppress(ValueError):
            element.set("src", found["url"].strip())


def _is_shown(source: str) -> bool:
    return source[:5] not in ("", "data:")


def _late_source(image: _Element) -> str:
    attributes = {str(name): str(value).strip() for name, value in image.items()}
    is_shown = _is_shown(attributes.get("src", ""))
    for name, value in attributes.items():
        is_late = name.startswith("data-") and (not is_shown or name == "data-lazy")
        if is_late and not _STAND_IN.search(name) and _IMAGE_FILE.fullmatch(value):
            return value
    if is_shown:
        return ""
    alternatives = (
        image,
        *image.iterancestors("source"),
        *image.itersiblings("source", preceding=True),
    )
    sets = (each.get(name) for each in alternatives for name in ("data-srcset", "srcset"))
    return next(filter(None, map(largest_in, filter(None, sets))), "")


def largest_in(srcset: str) -> str:
    """
    >>> largest_in("/a.jpg 320w, /c,1.jpg 1280w,/b.jpg 640w")
    '/c,1.jpg'
    """
    found = [each for each in _CANDIDATE.finditer(srcset) if not each["url"].startswith("data:")]
    return max(found, key=lambda each: float(each["size"] or 1))["url"] if found else ""
