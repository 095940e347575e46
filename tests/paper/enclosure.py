"""Which symbols each occurrence of a tag encloses exactly once.

These are the *dom* relations of Crescenzi and Merialdo (2008), and the theory behind
`infer.partition`. That asks only whether a symbol is enclosed, which one later page can answer.
An occurrence is given by its tag, in page order.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence, Set
from typing import NamedTuple

from paper.encoding import TAG, Encoding
from paper.types import ROOT, ListType, OptionalType, children, nodes


class Enclosure(NamedTuple):
    tag: str
    symbols: frozenset[str]


def dom_over_encoding(encoding: Encoding) -> list[Enclosure]:
    """Definition 3. What is under a list or an optional inside the occurrence does not count."""
    types = nodes(encoding.type)

    def tags(label: str, depth: int) -> list[tuple[str, int]]:
        below = depth + isinstance(types[label], ListType | OptionalType)
        inner = [tag for child in children(types[label], label) for tag in tags(child, below)]
        start, end = encoding.delimiters[label]
        return [(start, depth), *inner, (end, depth)]

    return _enclosures(tags(ROOT, 0))


def dom_over_instance(page: str) -> list[Enclosure]:
    """Definition 4, for the page that encodes one instance."""
    return _enclosures([(page, 0)])


def dom_over_pages(pages: Iterable[str]) -> list[Enclosure]:
    """Definition 5."""
    return [enclosure for page in pages for enclosure in dom_over_instance(page)]


def is_distinguishing(symbols: Set[str], occurrences: Sequence[Enclosure]) -> bool:
    """Definition 7: whether *symbols* are a partitioning set that sets each occurrence apart."""
    shares = [each.symbols & symbols for each in occurrences]
    return all(len(share) == 1 for share in shares) and (
        len(set(shares)) == len(symbols) == len(occurrences)
    )


def _enclosures(pieces: Iterable[tuple[str, int]]) -> list[Enclosure]:
    """Each piece of mark-up comes with the number of lists and optionals around it."""
    found: list[tuple[str, int, Counter[str]]] = []
    unclosed: list[tuple[str, int, Counter[str]]] = []
    for markup, depth in pieces:
        for tag in TAG.finditer(markup):
            if tag["closing"]:
                unclosed.pop()
                continue
            for _, own_depth, inside in unclosed:
                inside[tag["name"]] += own_depth == depth
            found.append((tag["name"], depth, Counter()))
            unclosed += [] if tag["void"] else found[-1:]
    return [
        Enclosure(tag, frozenset(symbol for symbol, count in inside.items() if count == 1))
        for tag, _, inside in found
    ]
