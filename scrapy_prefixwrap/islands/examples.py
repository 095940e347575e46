"""Examples, checked and located in their documents."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from scrapy_prefixwrap.text import typed_key

from ..errors import ExampleError, LearningError
from .contexts import Contexts, Vocabulary
from .document import SourceText
from .tokens import TokenRange, Tokens

Typed = Mapping[str, str | None]

#: A value that stands in more places than this many for each use is too common to mark data.
MAX_ECHOES = 3


@dataclass(frozen=True)
class IslandExample:
    """A document with records that are *wanted* from it and records that are *rejected*.

    In a wanted record, None or a missing key says that the record lacks the field. A rejected
    record rules out every record that has the values it names. Unless the example is *complete*,
    the wanted records stand for all that are like them. *name* is for error messages.
    """

    text: str
    wanted: Sequence[Typed]
    rejected: Sequence[Typed] = ()
    name: str = ""
    complete: bool = False


class Budget:
    """The steps that are left to all searches of one learning task."""

    def __init__(self, steps: int) -> None:
        self._steps = self._left = steps

    def spend(self, steps: int) -> None:
        self._left -= steps + 1
        if self._left < 0:
            raise LearningError(f"no island wrapper was found within {self._steps:,} steps")


def keyed(record: Typed) -> dict[str, str]:
    """The keys of the values that *record* has."""
    return {field: found for field, value in record.items() if (found := typed_key(value or ""))}


class LocatedExample:
    """An example with every place where each of its wanted values stands."""

    def __init__(
        self, example: IslandExample, name: str, document: SourceText, vocabulary: Vocabulary
    ) -> None:
        self.example, self.name, self.document = example, name, document
        for record in (*example.wanted, *example.rejected):
            if not isinstance(record, Mapping) or not all(
                isinstance(field, str) and isinstance(value, str | None)
                for field, value in record.items()
            ):
                raise ExampleError(f"{name}: {record!r} must map names to strings or None")
        self.tokens = Tokens(document)
        self.wanted = [found for record in example.wanted if (found := keyed(record))]
        self.places: dict[str, list[TokenRange]] = {}
        for record in example.wanted:
            for field, value in keyed(record).items():
                self._locate(field, value, record[field] or "")
        uses = Counter(value for record in self.wanted for value in record.values())
        data = {
            index
            for value, places in self.places.items()
            if len(places) <= MAX_ECHOES * uses[value]
            for place in places
            if self.tokens.all[place.first].kind == self.tokens.all[places[0].first].kind
            for index in range(place.first, place.last + 1)
        }
        self.contexts = Contexts(self.tokens, vocabulary, data)

    def _locate(self, field: str, value: str, typed: str) -> None:
        if value not in self.places:
            self.places[value] = list(self.tokens.places(value))
        if not self.places[value]:
            nearest = self.tokens.nearest(typed)
            hint = f"; the nearest text is {nearest!r}" if nearest else ""
            raise ExampleError(f"{self.name}: {field} {typed!r} is not in the document{hint}")

    def values(self, field: str) -> Counter[str]:
        return Counter(record[field] for record in self.wanted if field in record)

    def faults(self, records: Sequence[Typed]) -> list[str]:
        """How *records* go against the example."""
        found = [keyed(record) for record in records]
        left = Counter(frozenset(record.items()) for record in found)
        faults = []
        for record in self.example.wanted:
            if values := frozenset(keyed(record).items()):
                left[values] -= 1
                if left[values] < 0:
                    faults.append(f"wanted {dict(record)} in {self.name}")
        for record in self.example.rejected:
            named = {field: typed_key(value or "") for field, value in record.items()}
            if named and any(all(r.get(f, "") == v for f, v in named.items()) for r in found):
                faults.append(f"rejected {dict(record)} in {self.name}")
        if self.example.complete and +left:
            faults.append(f"the complete list in {self.name}")
        return faults
