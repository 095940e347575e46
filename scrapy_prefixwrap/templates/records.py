"""Give each record of a listing once, however many sort orders and filters show it."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from hashlib import blake2b
from typing import Any


class SeenRecords:
    """Knows a record by its values, unless one page has shown two records with equal values.

    The values then identify nothing, as when only a price is asked for. From then on, only a page
    that repeats all the records of another page is left out.
    """

    def __init__(self) -> None:
        self._seen: set[bytes] = set()
        self._values_identify = True

    def new_among(self, records: Sequence[Mapping[str, Any]]) -> list[Mapping[str, Any]]:
        digests = list(map(_digest, records))
        page = _digest([each.hex() for each in sorted(digests)])
        self._values_identify &= len(set(digests)) == len(digests)
        if page in self._seen:
            return []
        pairs = zip(records, digests, strict=True)
        new = [record for record, x in pairs if not (self._values_identify and x in self._seen)]
        self._seen.update([page, *digests])
        return new


def _digest(value: object) -> bytes:
    return blake2b(json.dumps(value, default=str).encode(), digest_size=12).digest()
