"""A user's corrections to a wrapper: names, which fields items have, and values picked on pages."""

from scrapy_prefixwrap.editing.edits import Edits, names_in
from scrapy_prefixwrap.editing.saved import read_edits

__all__ = ["Edits", "names_in", "read_edits"]
