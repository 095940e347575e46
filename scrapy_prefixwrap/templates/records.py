"""Give each record of a listing once, however many sort orders and filters show it."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from hashlib import blake2b
from typing import Any

MIN_IDENTIFYING = 20
"""Characters of a record's values, from which no other record has the same by chance."""


class SeenRecords:
    """Knows a record by its values.

    Short values identify nothing once one page has shown two records with the same, as when only a
    price is asked for. Such records are then left out only if their whole page has come before.
    """

    def __init__(self) -> None:
        self._seen: set[bytes] = set()
        self._values_identify = True

    def new_among(self, records: Sequence[Mapping[str, Any]]) -> list[Mapping[str, Any]]:
        digests = list(map(digest_of, records))
        page = digest_of([each.hex() for each in sorted(digests)])
        self._values_identify &= len(set(digests)) == len(digests)
        if page in self._seen:
            return []
        pairs = zip(records, digests, strict=True)
        new = [each for each, x in pairs if not (x in self._seen and self._is_identified(each))]
        self._seen.update([page, *digests])
        return new

    def _is_identified(self, record: Mapping[str, Any]) -> bool:
        length = sum(len(str(value)) for value in record.values() if value)
        return self._values_identify or length >= MIN_IDENTIFYING


def digest_of(value: object) -> bytes:
    return blake2b(json.dumps(value, default=str).encode(), digest_size=12).digest()
