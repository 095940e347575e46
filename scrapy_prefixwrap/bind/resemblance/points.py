"""Score how much a candidate resembles an old field, in points.

No one trait is trusted alone, save for the values of the same pages. The weights were set on
redesigns of real sites, some with a field taken out: see docs/how-fields-are-found-again.md.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from math import exp, log, sqrt

from scrapy_prefixwrap.bind.resemblance.profiles import MIN_OWN, MIN_SHARE, Traits, ValueProfile
from scrapy_prefixwrap.page import Page
from scrapy_prefixwrap.text import letters_of

ENOUGH = 3.0
"""Points that carry a name: a label on values of the right shape, or several weaker signs."""
MARGIN = 0.75
"""Points by which a candidate must beat every other that has different values."""
MIN_SHAPE = 0.3
"""Values that look less alike than this are other data, whatever stands around them."""
MIN_SHARED = 0.3
"""The share of what sets an old page apart that a new one must have to be about the same thing."""
FEW = 4
"""With fewer values than this, what stands around them may be there by chance."""
THIN = 8
"""With fewer values than this, other data may look just the same by chance."""
FIXED = 0.9
"""A word or a caption that this share of the values has is the template's."""
PROSE = 100
"""Characters, on average, in a text that describes."""
LOOKALIKE = 0.7
"""How alike in form, length and amount two columns must be for one to pass for the other."""
STOCK = 3
"""Different values that two columns must share to draw on one stock."""
KNOWN = 0.5
"""Values that agree this well with the old ones are the same data, even under another label."""
TELLING = 4
"""Characters in a value that two fields will hardly share by chance."""

FOR = {"caption": 2.0, "label": 1.5, "declared": 2.5, "mark": 2.0, "after": 1.25}
FOR |= {"near": 0.75, "term": 1.0, "role": 1.0}
"""Points for a sign that both have."""
AGAINST = {"caption": 4.0, "declared": 1.0, "mark": 1.0}
"""Points lost if a sign of one is in the other's layout too, but stands at something else."""
JOINED = 1.0
"""Points lost for texts that hold something more, or less, than the field did."""
BARE, TRACE = 1.5, 0.25
"""Points lost by few values that only look alike: no sign around them gives a trace of a point."""
RENAMED = 2.5
"""Points lost for another caption: "Shipping" may stand just where "Price" stood."""
SAME_PAGE, SAME_VALUES, SAME_FORM, SAME_WORDS, SAME_TAGS, SHAPE, NEIGHBOUR = 6, 3, 1, 1.5, 1, 3, 1
_PLAIN = ("a", "9")


def pair_pages(
    old: Sequence[Page],
    fields: Sequence[ValueProfile],
    new: Sequence[Page],
    places: Sequence[ValueProfile],
) -> dict[int, int]:
    """Return old and new pages that have one URL, or are about one thing by their unique values."""
    urls = {page.url: number for number, page in enumerate(new) if page.url}
    pairs = {number: urls[page.url] for number, page in enumerate(old) if page.url in urls}
    before, after = _unique(fields), _unique(places)
    sizes = Counter(before.values())
    shared = Counter((page, after[value]) for value, page in before.items() if value in after)
    for (one, other), count in shared.most_common():
        if count >= max(2, MIN_SHARED * sizes[one]) and other not in pairs.values():
            pairs.setdefault(one, other)
    return pairs


def _unique(profiles: Sequence[ValueProfile]) -> dict[str, int]:
    pages = defaultdict(set)
    for profile in profiles:
        for page, keys in profile.keys.items():
            for value in keys:
                pages[value].add(page)
    return {v: min(on) for v, on in pages.items() if len(on) == 1 and len(v) >= TELLING}


def weigh(
    field: ValueProfile, candidate: ValueProfile, pairs: Mapping[int, int]
) -> dict[str, float]:
    """Return the points, by their cause. Empty if the candidate cannot be the field."""
    old, new = field.looks, candidate.looks
    if not old["measure"]:
        return {}
    same, shape = _same_pages(field, candidate, pairs), _shape(field, candidate)
    if max(shape, same) < MIN_SHAPE and not _is_free_form(field, candidate):
        return {}
    is_known = max(same, _same_values(old["value"], new["value"])) >= KNOWN
    offered = candidate.signs_as(field)
    if _is_next_row(old, new) or (not is_known and _is_renamed(field.signs, offered, "own label")):
        return {}
    sure = min(old["measure"]["seen"] / FEW, new["measure"]["seen"] / FEW, 1)
    points = {
        "page": SAME_PAGE * same,
        "shape": SHAPE * (max(shape, same) - 0.7),
        "values": SAME_VALUES * _same_values(old["value"], new["value"]),
        "form": SAME_FORM * _overlap(old["form"], new["form"], plain=_PLAIN),
        "words": SAME_WORDS * _words(old["word"], new["word"]) * sure,
        "tags": SAME_TAGS * (_alike(field.signs["tag"], candidate.signs["tag"]) - 0.25),
        "renamed": -RENAMED * _is_renamed(field.signs, offered, "caption"),
        "joined": -JOINED * _joined(old["form"], new["form"]) * sure,
        "amount": -_difference(old["measure"], new["measure"]),
    }
    for family in FOR:
        points[family] = _signs(family, field, candidate, 1 if family == "caption" else sure)
    if is_thin(field, candidate) and sum(max(points[each], 0) for each in ("page", *FOR)) < TRACE:
        points["bare"] = -BARE
    return points


def is_thin(field: ValueProfile, candidate: ValueProfile) -> bool:
    return min(each.looks["measure"]["seen"] for each in (field, candidate)) < THIN


def neighbours(
    field: ValueProfile,
    candidate: ValueProfile,
    carried: Sequence[tuple[ValueProfile, ValueProfile]],
) -> float:
    """Points for standing right before or after what was *carried* already, as the field did."""

    def alike(
        one: ValueProfile, other: ValueProfile, new_one: ValueProfile, new_other: ValueProfile
    ) -> float:
        share, gap = one.follows(other, field.in_records)
        if share < MIN_SHARE:
            return 0
        new_share, new_gap = new_one.follows(new_other, field.in_records)
        return min(share, new_share) ** 2 / (1 + (gap != new_gap))

    before = (alike(field, old, candidate, new) for old, new in carried)
    after = (alike(old, field, new, candidate) for old, new in carried)
    return NEIGHBOUR * (max(before, default=0) + max(after, default=0))


def is_lookalike(field: ValueProfile, candidate: ValueProfile) -> bool:
    """Whether both are prose, have a telling form such as a price's, or draw on one stock of
    values, as authors and cities do. And that on as many pages."""
    old, new = field.looks, candidate.looks
    is_telling = (
        min(old["measure"]["length"], new["measure"]["length"]) > log(PROSE)
        or _overlap(old["form"], new["form"], plain=_PLAIN) >= LOOKALIKE
        or sum(len(value) >= TELLING for value in old["value"].keys() & new["value"].keys())
        >= STOCK
    )
    return (
        min(old["measure"]["seen"], new["measure"]["seen"]) >= FEW
        and is_telling
        and _shape(field, candidate) >= LOOKALIKE
        and _difference(old["measure"], new["measure"]) < 1 - LOOKALIKE
    )


def likeness(one: ValueProfile, other: ValueProfile) -> float:
    """Return the share of the smaller one's values that the other has too, whole or in part."""
    sizes = [sum(map(len, each.keys.values())) for each in (one, other)]
    small, large = (one, other) if sizes[0] <= sizes[1] else (other, one)
    shared = sum(
        value in known or (len(known) == 1 and _within(value, next(iter(known))))
        for page, values in small.keys.items()
        if (known := large.keys.get(page))
        for value in values
    )
    return shared / (min(sizes) or 1)


def _within(one: str, other: str) -> bool:
    return min(len(one), len(other)) >= TELLING and (one in other or other in one)


def _same_pages(field: ValueProfile, candidate: ValueProfile, pairs: Mapping[int, int]) -> float:
    """Say how well the values agree on paired pages, less what chance would give."""
    agreed: Counter[object] = Counter()
    total = 0
    for old, new in pairs.items():
        one, other = field.keys.get(old), candidate.keys.get(new)
        total += (one.total() if one else 0) + (other.total() if other else 0)
        if one and other and not one.keys().isdisjoint(other):
            agreed.update(one & other)
        elif one and other and field.kind and candidate.kind:
            agreed.update(_typed(field, old) & _typed(candidate, new))
    surprise = sum(min(len(str(value)) / TELLING, 2) for value in agreed)
    return (2 * agreed.total() / (total or 1)) ** 2 * min(surprise / 3, 1)


def _typed(profile: ValueProfile, page: int) -> Counter[object]:
    return Counter(map(profile.kind.read, profile.values[page]) if profile.kind else ())


def _shape(field: ValueProfile, candidate: ValueProfile) -> float:
    old, new = field.looks["measure"], candidate.looks["measure"]
    room = 0.4 + (old["spread"] + new["spread"]) / 2 + 0.5 / min(old["seen"], new["seen"])
    length = exp(-(((old["length"] - new["length"]) / room) ** 2) / 2)
    shape = length * _overlap(field.looks["character"], candidate.looks["character"]) ** 3
    kinds = field.kind, field.kind and candidate.kind
    if kinds[0] and kinds[1] and kinds[0].name == kinds[1].name != "number":
        return max(shape, 0.7)  # a date or a price, written in another way
    return shape


def _joined(old: Mapping[str, float], new: Mapping[str, float]) -> float:
    """Say how far just one of them joins two things, such as a title and a subtitle."""
    shares = (
        sorted(sum(s for form, s in each.items() if sign in form) for each in (old, new))
        for sign in ":|("
    )
    return min(max(most / MIN_SHARE * (not least) for least, most in shares), 1)


def _is_next_row(old: Traits, new: Traits) -> bool:
    """Whether the candidate is the next row's label, as follows a label that has no value."""
    labelled = [
        sum(s for f, s in each["form"].items() if f.startswith("a: ")) for each in (old, new)
    ]
    is_constant = len(new["value"]) == 1 and new["measure"]["seen"] >= FEW
    is_strange = len(old["value"]) >= FEW and old["value"].keys().isdisjoint(new["value"])
    return labelled[1] >= FIXED > 2 * labelled[0] or (is_constant and is_strange)


def _is_free_form(field: ValueProfile, candidate: ValueProfile) -> bool:
    """Whether values of no one form stand under the same caption, so that shape says little."""
    return max(field.looks["form"].values()) <= 0.5 and any(
        min(share, candidate.signs["label"].get(name, 0)) >= FIXED
        for name, share in field.signs["caption"].items()
    )


def _same_values(old: Mapping[str, float], new: Mapping[str, float]) -> float:
    shared = old.keys() & new.keys()
    return sum(sqrt(old[v] * new[v]) * min(len(letters_of(v)) / TELLING, 1) for v in shared)


def _overlap(
    old: Mapping[str, float], new: Mapping[str, float], plain: Sequence[str] = ()
) -> float:
    """Return Bhattacharyya's coefficient, without the *plain* traits that any data may have."""
    return sum(sqrt(old[name] * new[name]) for name in old.keys() & new.keys() if name not in plain)


def _alike(old: Mapping[str, float], new: Mapping[str, float]) -> float:
    shared = sum(min(old[name], new[name]) ** 2 for name in old.keys() & new.keys())
    return shared and 2 * shared / sum(share**2 for share in (*old.values(), *new.values()))


def _words(old: Mapping[str, float], new: Mapping[str, float]) -> float:
    """Score the fixed words, such as a unit: for those that both have, against any other."""
    gone, added = (
        any(share >= FIXED and word not in other for word, share in one.items())
        for one, other in ((old, new), (new, old))
    )
    old, new = ({w: share for w, share in each.items() if share >= MIN_OWN} for each in (old, new))
    firm = max((min(old[word], new[word]) for word in old.keys() & new.keys()), default=0)
    left_over = 1 if gone != added else gone / 2  # both: the unit is spelled anew
    return _alike(old, new) * firm**2 - left_over


def _difference(old: Mapping[str, float], new: Mapping[str, float]) -> float:
    """Return points lost for having more or fewer values, or for being much less varied."""
    count = abs(log(old["count"] / new["count"])) / (1 + old["count spread"] + new["count spread"])
    coverage = abs(old["coverage"] - new["coverage"])
    variety = abs(old["variety"] - new["variety"]) * (min(old["seen"], new["seen"]) > 3)
    return 2 * (1 - exp(-count / 2)) + 1.5 * coverage + 3 * variety**2


def _signs(family: str, field: ValueProfile, candidate: ValueProfile, sure: float) -> float:
    own, offered = field.signs, candidate.signs_as(field)
    old, new = own[family], offered[family]
    count = candidate.looks["measure"]["count"]

    def rarity(name: str) -> float:
        """Discount a sign that the page has in many places. Twice is still usual."""
        return min(2 * count / (candidate.indexes.count(family, name) or 1), 1)

    shared = old.keys() & new.keys()
    support = max((min(old[name], new[name]) ** 2 * rarity(name) for name in shared), default=0)
    points = FOR[family] * sure * support * (0.7 + 0.3 * _alike(old, new))
    if family in AGAINST:
        moved = (
            *_moved(family, field, own, candidate, offered),
            *_moved(family, candidate, offered, field, own),
        )
        points -= AGAINST[family] * max(moved, default=0) * (1 - support)
    return points


def _moved(
    family: str, one: ValueProfile, own: Traits, other: ValueProfile, others: Traits
) -> Iterator[float]:
    """For each sign of *one* that the *other's* layout has too, how much the other lacks it."""
    had = others["label" if family == "caption" else family]
    if family == "caption" and (one.in_records or other.in_records):
        had = others["near"] | had  # it may be the heading of the list
    for name, share in own[family].items():
        there = min(other.indexes.count(family, name) / one.looks["measure"]["coverage"], 1)
        yield max(share**2 - had.get(name, 0), 0) * there


def _is_renamed(old: Traits, new: Traits, family: str) -> bool:
    """Whether each has a label of its own, and no metadata says that they are the same."""
    if any(min(share, new["declared"].get(n, 0)) >= FIXED for n, share in old["declared"].items()):
        return False
    captions = [[n for n, share in each[family].items() if share >= FIXED] for each in (old, new)]
    return all(captions) and not any(
        one in other or other in one or one[:TELLING] == other[:TELLING]
        for one in old["label"]
        for other in new["label"]
    )
