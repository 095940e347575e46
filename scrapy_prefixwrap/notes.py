"""Doubts about a wrapper and warnings about an item, as data."""

from __future__ import annotations

from msgspec.structs import force_setattr

from scrapy_prefixwrap.stored import Stored
from scrapy_prefixwrap.text import without_tokens


class Note(Stored, frozen=True):
    """Something that a user should know. Code tests `field` and `code`, and never the text.

    >>> print(Note("offers.price", "unknown_form", "has an unknown form", "Sold out"))
    offers.price: 'Sold out' has an unknown form
    """

    field: str
    """The dotted name of the field. It is empty in a note about a page or the whole wrapper."""
    code: str
    """The kind of note, such as ``not_found``."""
    text: str
    """What happened and what to do. It leaves out the field's name, which an edit may change."""
    quote: str = ""
    """The text of the page that the note is about."""

    def __post_init__(self) -> None:
        # The text may show a link of a logged-in page, and it is saved with the wrapper.
        force_setattr(self, "text", without_tokens(self.text))

    def __str__(self) -> str:
        return f"{self.field}: {self.message}" if self.field else self.message

    @property
    def brief(self) -> str:
        """The note without the names of the lists around its field, as a record would have it."""
        return str(self).removeprefix(self.field[: self.field.rfind(".") + 1])

    @property
    def message(self) -> str:
        """The note without the name of its field."""
        return f"{self.quote!r} {self.text}" if self.quote else self.text

    def is_about(self, path: str) -> bool:
        """Whether the note is about the field at *path*, or about a field of its records."""
        return f"{self.field}.".startswith(f"{path}.")
