"""Questions about plain strings, each with one answer that every part of the package uses.

| question | answer |
| --- | --- |
| What do these values look like? | `look_of`, and `suitability` for one kind that is wanted |
| How is this value written? | `form_of` |
| Which number or date is this? | `kind_of` for a column, `number_in` and `numbers_in` for a text |
| Is this the same text? | `letters_of` across layouts, `typed_key` for a value that was typed |
| Is this the same word? | `stem`, and `stems` or `terms` for a phrase |
| Is this a label? | `label_of`, `split_label` |
| What separates the entries of a list? | `LIST_SEPARATORS`, `is_separator` |
| What of this may be shared? | `without_tokens`, and `checksum_of` in place of a text |
"""

from scrapy_prefixwrap.text.amounts import number_in, numbers_in
from scrapy_prefixwrap.text.compare import letters_of, squeeze, typed_key
from scrapy_prefixwrap.text.kinds import Kind, kind_of
from scrapy_prefixwrap.text.looks import Suitability, form_of, look_of, prices_in, suitability
from scrapy_prefixwrap.text.secrets import checksum_of, digest, without_tokens
from scrapy_prefixwrap.text.signs import (
    COLONS,
    CONNECTORS,
    CURRENCIES,
    LIST_SEPARATORS,
    MAX_LABEL,
    SEPARATORS,
    is_separator,
    label_of,
    split_label,
)
from scrapy_prefixwrap.text.words import stem, stems, terms, words_of

__all__ = [
    "COLONS",
    "CONNECTORS",
    "CURRENCIES",
    "LIST_SEPARATORS",
    "MAX_LABEL",
    "SEPARATORS",
    "Kind",
    "Suitability",
    "checksum_of",
    "digest",
    "form_of",
    "is_separator",
    "kind_of",
    "label_of",
    "letters_of",
    "look_of",
    "number_in",
    "numbers_in",
    "prices_in",
    "split_label",
    "squeeze",
    "stem",
    "stems",
    "suitability",
    "terms",
    "typed_key",
    "without_tokens",
    "words_of",
]
