"""A link as the whole site shows it: where it stands, and what it says of its page."""

from __future__ import annotations

from array import array
from dataclasses import dataclass, field
from enum import Enum
from typing import NamedTuple

from scrapy_prefixwrap.follow.scan import Scan, ScannedLink
from scrapy_prefixwrap.follow.urls import is_next
from scrapy_prefixwrap.text import digest

MAX_CARDS = 8
"""Places whose cards are kept for one link. A site has few ways to list one thing."""
MIN_TEASER_TEXT = 3
"""Characters. A shorter text, such as a page number, is on any page by chance."""


class LinkOutcome(Enum):
    """What a request brought. The values are the words of the closing table."""

    ENTITY = "new content"
    LISTING = "new records or links"
    SUPPLEMENT = "more about a known page"
    NAME = "a new heading"
    NOTHING = "nothing new"
    VARIANT = "known pages, sorted or filtered"
    VIEW = "other views of known pages"
    TOOL = "forms and tools marked noindex"
    UNWANTED = "pages that give no item"
    FILE = "downloads"
    REFUSED = "no page"
    ERROR = "errors"


class Card(NamedTuple):
    """A link with the texts around it. It is a *teaser* if the link's page has such a text too."""

    source: str
    link_text: str
    texts: array[int]


@dataclass(eq=False, slots=True)
class Link:
    url: str
    source: str | None = None
    """The key of the page that it was first found on."""
    previous: str | None = None
    """The key of a page that has this link as the one to its next page."""
    number: int = 1
    """The page number that a pager gives it."""
    is_pager: bool = False
    """Whether its markup says that it leads to a further page of the same thing."""
    is_record: bool = False
    """Whether it is one of a list."""
    is_wanted: bool = False
    """Whether the user asked for it, or links like it have led to entities."""
    cards: dict[str, Card] = field(default_factory=dict)
    """Its first card in each place."""

    @property
    def may_be_next(self) -> bool:
        """Whether its markup or its URL suggests a further page."""
        return self.is_pager or self.previous is not None

    def is_followed_by(self, key: str, anchor: ScannedLink) -> bool:
        """Return whether *anchor* may lead to the next page after this link's, which has *key*."""
        return self.names_next(anchor) or (not anchor.is_listed and is_next(anchor.key, key))

    def names_next(self, anchor: ScannedLink) -> bool:
        """Return whether a link on this link's page says that it leads to the next page."""
        return anchor.is_pager or anchor.text == str(self.number + 1)

    def note(self, anchor: ScannedLink, source: str, source_link: Link) -> None:
        """Take in what one page says of the link."""
        is_numbered = anchor.text.isdecimal() and not anchor.card[1:]
        self.is_pager |= anchor.is_pager or is_numbered
        self.is_record |= anchor.is_listed and not anchor.nofollow
        if self.previous is None and source_link.is_followed_by(source, anchor):
            self.previous, self.number = source, source_link.number + 1
        if anchor.place not in self.cards and len(self.cards) < MAX_CARDS:
            texts = (text for text in (anchor.text, *anchor.card) if len(text) >= MIN_TEASER_TEXT)
            self.cards[anchor.place] = Card(source, anchor.text, array("I", map(digest, texts)))

    def teased_texts(self, scan: Scan) -> dict[str, set[int]]:
        """Return, for each place with a teaser of the link's page, the texts that both have."""
        own, teased = set(map(digest, scan.texts | scan.listed_texts)), {}
        for place, card in self.cards.items():
            shared, name = own.intersection(card.texts), card.link_text.rstrip(".… ")
            if len(name) >= MIN_TEASER_TEXT and (name in scan.heading or name in scan.title):
                shared.add(digest(scan.heading))
            if shared:
                teased[place] = shared
        return teased
