"""How often each field has a value in the items, counting every record.

`Field.filled` says that of a sample, and drift counts one record for a page, to stay cheap.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from typing import Any


class Coverage:
    """Counts by dotted name. A field of records is counted once for each record."""

    def __init__(self) -> None:
        self.filled: Counter[str] = Counter()
        self.seen: Counter[str] = Counter()

    def add(self, record: Mapping[str, Any], path: str = "") -> None:
        for key, value in record.items():
            name = path + key
            if key.startswith("_") or name == "url":
                continue
            self.seen[name] += 1
            self.filled[name] += value not in (None, [])
            for each in value if isinstance(value, list) else ():
                if isinstance(each, Mapping):
                    self.add(each, name + ".")

    def of(self, name: str) -> float:
        return self.filled[name] / (self.seen[name] or 1)

    def on_pages(self, name: str) -> float:
        """Like `of`, less for a field whose lists are often empty."""
        parent = name.rpartition(".")[0]
        return self.of(name) * (self.on_pages(parent) if parent else 1)

    @property
    def leaves(self) -> list[str]:
        """The fields that hold values, not records."""
        lists = {name.rpartition(".")[0] for name in self.seen}
        return [name for name in self.seen if name not in lists]

    @property
    def overall(self) -> float:
        """The mean of the fields' coverage."""
        return sum(map(self.of, self.leaves)) / (len(self.leaves) or 1)
