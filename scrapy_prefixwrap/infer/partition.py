"""Disambiguation: split the occurrences of a symbol by what they enclose (Definition 2)."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import reduce
from itertools import combinations, islice, pairwise
from operator import or_

from lxml.etree import _Element

from scrapy_prefixwrap.infer.occurrences import (
    ALIKE,
    Occurrence,
    Occurrences,
    Row,
    coherence,
    flat,
    groups_of,
    is_record,
    linked_chars,
    similarity,
)
from scrapy_prefixwrap.infer.units import MAX_SIBLINGS
from scrapy_prefixwrap.page.tokens import TEXT
from scrapy_prefixwrap.ufre.marks import asker

MAX_STEPS = 500
"""Set partitioning is NP-complete, but a template's partition turns up in a few dozen steps."""
MAX_TRIED = 12
"""Partitions of one symbol that are weighed. They come best first."""
MAX_SHAPES = 200
"""With more different shapes than this, the occurrences are free text or the entries of a list."""
UNLIKE = 0.35
"""Subtrees that share less mark-up than this are different things wherever they stand."""


def partitioning_sets(clusters: Mapping[int, str], everything: int) -> Iterator[list[int]]:
    """Sets of *clusters* that have each element of *everything* exactly once.

    A cluster is the set of elements, as bits, that enclose some equivalent symbols. The search
    goes depth first, from the element with the fewest clusters left.

    >>> list(partitioning_sets({0b001: "hr", 0b110: "i", 0b010: "a"}, 0b111))
    [[1, 6]]
    """
    pending: list[tuple[list[int], int, list[int]]] = [([], everything, list(clusters))]
    for _ in range(MAX_STEPS):
        if not pending:
            return
        chosen, left, usable = pending.pop()
        if not left:
            yield chosen
            continue
        elements = (1 << k for k in range(left.bit_length()) if left >> k & 1)
        options = min(([c for c in usable if c & element] for element in elements), key=len)
        for cluster in sorted(options, key=int.bit_count):
            rest = [other for other in usable if not other & cluster]
            pending.append(([*chosen, cluster], left & ~cluster, rest))


def annotate_enclosed(rows: list[Row], sample: Occurrences) -> bool:
    """Split the occurrences of one symbol, given row by row. Says if it did."""
    shapes = groups_of(flat(rows), lambda each: (each.inside, _own_tests(each)))
    if not 1 < len(shapes) <= MAX_SHAPES:
        return False
    groups, everything = list(shapes.values()), (1 << len(shapes)) - 1
    clusters = _clusters(list(shapes), sample, everything)

    def members(cluster: int) -> Row:
        return flat(group for k, group in enumerate(groups) if cluster >> k & 1)

    # Past the paper: failing a partitioning set, one cluster may be set apart from all the rest.
    sizes = {c: sum(len(g) for k, g in enumerate(groups) if c >> k & 1) for c in clusters}
    singles = sorted(clusters, key=lambda cluster: abs(sizes[cluster] - len(rows)))
    once = [c for c in singles if sizes[c] == len(rows) > 2 and _is_in_each(members(c), rows)]
    for partition in (
        *islice(partitioning_sets(clusters, everything), MAX_TRIED),
        *([cluster, everything & ~cluster] for cluster in singles[:MAX_TRIED]),
    ):
        if any(0 != landmark & cluster != landmark for landmark in once for cluster in partition):
            continue  # What every row has once is one thing, whatever else it encloses.
        classes = [members(cluster) for cluster in partition]
        if all(_are_apart(a, b, rows) for a, b in combinations(classes, 2)):
            for cluster in filter(clusters.__contains__, partition):
                for member in members(cluster):
                    member.symbol = member.symbol.with_test(clusters[cluster])
            return True
    return False


def _is_in_each(members: Row, rows: list[Row]) -> bool:
    known = set(members)
    return not any(map(known.isdisjoint, rows))


def _own_tests(occurrence: Occurrence) -> tuple[str, ...]:
    if occurrence.tag == "tr":
        return (f"cells:{sum(cell.tag in ('td', 'th') for cell in occurrence.children)}",)
    return (f"has:{TEXT}",) if any(c.tag == TEXT for c in occurrence.children) else ()


def _clusters(
    shapes: Sequence[tuple[int, tuple[str, ...]]], sample: Occurrences, everything: int
) -> dict[int, str]:
    """For each set of shapes that some symbols single out, the test for one of those symbols."""
    holders: dict[str, int] = defaultdict(int)
    for index, (inside, tests) in enumerate(shapes):
        while inside:
            lowest = inside & -inside
            inside ^= lowest
            feature = sample.features[lowest.bit_length() - 1]
            if not feature.startswith(" "):
                holders[f"has:{feature}"] |= 1 << index
        for test in tests:
            holders[test] |= 1 << index
    # Of equivalent symbols a tag is kept before a class: it is cheaper to find, and lasts longer.
    tests = tuple(sorted(holders, key=lambda test: (test.startswith("has:."), test), reverse=True))
    return {holders[test]: test for test in tests if holders[test] != everything}


def _are_apart(some: Row, others: Row, rows: list[Row]) -> bool:
    """Whether two classes are different things, and not one thing with and without an optional."""
    sides = dict.fromkeys(map(id, some), 0) | dict.fromkeys(map(id, others), 1)
    words = Counter(tuple(sides[id(o)] for o in row if id(o) in sides) for row in rows)
    del words[()]
    if max(map(len, words)) > MAX_SIBLINGS and _are_links_to_one_folder([*some, *others]):
        return False
    alike = similarity(some, others)
    if all(len(set(word)) == 1 for word in words):
        # Never together: a choice is found inside one slot as well as between two.
        return alike < UNLIKE and is_record(some) and is_record(others) and max(map(len, words)) > 1
    turns = {word: sum(a != b for a, b in pairwise(word)) for word in words}
    if max(turns.values()) == 1 and len({word[0] for word in words if turns[word]}) == 1:
        return _are_apart_in_order(some, others, words, alike)
    if _take_turns(words):
        return alike < 1
    empty = [all(not each.texts for each in group) for group in (some, others)]
    simple = not is_record(some) and not is_record(others) and not any(empty)
    once = any(all(word.count(side) == 1 for word in words) for side in (0, 1))
    if simple:  # `a` or plain text in the entries of a list, unless one of them heads the others
        return alike < UNLIKE and (once or len({word[0] for word in words}) == 1) and len(rows) > 3
    return alike < (ALIKE if once else UNLIKE) and max(map(coherence, (some, others))) >= ALIKE


def _are_links_to_one_folder(group: Row) -> bool:
    """Whether the members hold only links of one kind, so that emphasis sets none apart."""
    if not all(each.chars == linked_chars(each) > 0 for each in group):
        return False
    links = (a for e in group if isinstance(e.token, _Element) for a in e.token.iter("a"))
    folders = set(map(asker("link"), links))
    return len(folders) == 1 and "link:" not in folders


def _are_apart_in_order(
    some: Row, others: Row, words: Counter[tuple[int, ...]], alike: float
) -> bool:
    """One class always comes before the other, as two fields do, or a header and its list."""
    both = sum(count for word, count in words.items() if len(set(word)) == 2)
    longest = max(word.count(side) for word in words for side in (0, 1))
    if longest == 1:
        return True
    for side, (poorer, richer) in enumerate(((some, others), (others, some))):
        if _is_part_of(poorer, richer) and any(word.count(side) != 1 for word in words):
            return False  # a list that happens to be sorted by an optional
    if both < 2 or (is_record(some) and is_record(others) and alike >= ALIKE):
        return alike < UNLIKE and (is_record(some) or is_record(others))
    return alike < UNLIKE or both >= ALIKE * words.total()


def _is_part_of(some: Row, others: Row) -> bool:
    """Whether *some* have mark-up, all of which *others* have too."""
    own, theirs = (reduce(or_, (each.inside for each in group)) for group in (some, others))
    return own.bit_count() > 2 and not own & ~theirs


def _take_turns(words: Counter[tuple[int, ...]]) -> bool:
    """Whether the classes come in a fixed cycle, as in records that span several siblings."""
    longest = max(words, key=len)
    for size in range(2, min(len(longest) // 2, 6) + 1):
        cycle = longest[:size]
        if len(set(cycle)) == 2 and all(w == (cycle * len(w))[: len(w)] for w in words):
            return True
    return len(words) == 1 and words.total() > 2
