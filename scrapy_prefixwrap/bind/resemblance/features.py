"""The features by which a column resembles an old field.

No one of them is trusted alone, save for the values of the same pages.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from math import exp, log, sqrt

from scrapy_prefixwrap.bind.weights import REDESIGNS, Feature, points
from scrapy_prefixwrap.columns.column import Column
from scrapy_prefixwrap.columns.profiles import (
    MIN_DISTINCTIVE_LENGTH,
    MIN_LIKENESS,
    MIN_LOOKALIKE,
    Profile,
    in_common,
)
from scrapy_prefixwrap.text import stems

MIN_KNOWN = 0.5
"""Values that agree this well with the old ones are the same data, even under another label."""
MIN_SHARE_FIXED = 0.9
"""A word that this share of the values has is the template's."""
MIN_VALUES_FOR_SIGNS = 4
"""With fewer values than this, what stands around them may be there by chance."""
MIN_VALUES_FOR_LOOKS = 8
"""With fewer values than this, other data may look just the same by chance."""
MIN_RARE_LENGTH = 100
"""Characters, on average. A page has few texts this long, so the length alone tells."""

_SIGNS = ("label", "before", "after", "declared", "class", "around", "term", "role")
_PLAIN_FORMS = ("a", "9")

_Shares = Mapping[str, float]


def value_features(old: Profile, new: Profile) -> Iterator[Feature]:
    """Yield what the values alone say. These are cheap, and so narrow the columns down."""
    same, shape = _same_pages(old, new), old.likeness(new)
    yield "same pages", same
    yield "shape", max(shape, same) - MIN_LOOKALIKE
    if max(shape, same) < MIN_LIKENESS:
        is_free_form = max(old.looks["form"].values()) <= 0.5
        yield "other data", not (is_free_form and _has_label(old, new))
        return
    sure = _sureness(old, new)
    yield "same values", _same_values(old, new)
    yield "same form", in_common(old.looks["form"], new.looks["form"], _PLAIN_FORMS)
    yield "same words", _words(old.looks["word"], new.looks["word"]) * sure
    yield "joined", _joined(old.looks["form"], new.looks["form"]) * sure
    yield from _differences(old.measures, new.measures)
    yield "other data", _is_next_row(old, new)


def old_field_features(old: Profile, column: Column, in_record: bool) -> Iterator[Feature]:
    new = column.description.profile
    values = dict(value_features(old, new))
    yield from values.items()
    shared = {family: old.signs[family].keys() & new.signs[family].keys() for family in _SIGNS}
    labels = [{*(each.signs["label"] or each.signs["before"])} for each in (old, new)]
    shared["label"] = labels[0] & labels[1] & {*old.signs["label"], *new.signs["label"]}
    shared["before"] |= shared["label"]
    if in_record:  # What stands before a list's first value may be the heading of the list.
        shared["label"] = old.signs["label"].keys() & new.signs["label"].keys()
        shared["around"], shared["before"] = shared["around"] | shared["before"], shared["label"]
    for family, names in shared.items():
        yield f"same {family}", bool(names) * (1 if family == "label" else _sureness(old, new))
    is_related = any(_are_related(one, other) for one in labels[0] for other in labels[1])
    if old.signs["label"] and new.signs["label"] and not (shared["declared"] or is_related):
        is_known = max(values["same pages"], values.get("same values", 0)) >= MIN_KNOWN
        yield "other label" if is_known else "other data", 1
    has_sign = values["same pages"] or any(shared[family] for family in _SIGNS)
    yield "bare", is_thin(old, new) and not has_sign
    yield "part", bool((cut := column.sources[0].cut) and cut.literals[2:])
    for own in old.columns[:1]:
        yield "other medium", medium_of(own) != medium_of(column)


def neighbours(old: Profile, new: Profile, taken: Sequence[tuple[Profile, Profile]]) -> float:
    """Say how far a column stands right before and right after what its field stood beside."""

    def alike(one: tuple[float, int], other: tuple[float, int]) -> float:
        return min(one[0], other[0]) ** 2 / (1 + (one[1] != other[1]))

    before = (alike(old.follows(a), new.follows(b)) for a, b in taken)
    after = (alike(a.follows(old), b.follows(new)) for a, b in taken)
    return max(before, default=0) + max(after, default=0)


def is_thin(old: Profile, new: Profile) -> bool:
    return min(old.measures["seen"], new.measures["seen"]) < MIN_VALUES_FOR_LOOKS


def is_lookalike(old: Profile, new: Profile) -> bool:
    """Whether both are prose, have a telling form such as a price's, or draw on one stock of
    values, as authors and cities do. And that on as many pages."""
    stock = old.looks["value"].keys() & new.looks["value"].keys()
    is_telling = (
        min(old.measures["length"], new.measures["length"]) > log(MIN_RARE_LENGTH)
        or in_common(old.looks["form"], new.looks["form"], _PLAIN_FORMS) >= MIN_LOOKALIKE
        or sum(len(value) >= MIN_DISTINCTIVE_LENGTH for value in stock) >= MIN_VALUES_FOR_SIGNS - 1
    )
    sameness = 1 + points(_differences(old.measures, new.measures), REDESIGNS)
    is_alike = min(old.likeness(new), sameness) >= MIN_LOOKALIKE
    return is_telling and is_alike and _sureness(old, new) == 1


def _sureness(old: Profile, new: Profile) -> float:
    return (
        min(old.measures["seen"], new.measures["seen"], MIN_VALUES_FOR_SIGNS) / MIN_VALUES_FOR_SIGNS
    )


def _has_label(old: Profile, new: Profile) -> bool:
    labels = ("".join(stems(each.place.label)) for each in new.columns)
    return any(label in old.signs["label"] for label in labels)


def _are_related(one: str, other: str) -> bool:
    return (
        one in other
        or other in one
        or one[:MIN_DISTINCTIVE_LENGTH] == other[:MIN_DISTINCTIVE_LENGTH]
    )


def medium_of(column: Column) -> tuple[bool, ...]:
    return column.in_script, column.in_head, bool(column.attribute)


def _same_pages(old: Profile, new: Profile) -> float:
    """Say how well the values agree on paired pages, less what chance would give."""
    agreed: Counter[object] = Counter()
    total = 0
    for before, after in old.same_pages.items():
        total += len(old.values.get(before, ())) + len(new.values.get(after, ()))
        for ours, theirs in (old.keys, new.keys), (old.typed, new.typed):
            if shared := ours.get(before, {}).keys() & theirs.get(after, {}).keys():
                agreed.update({x: min(ours[before][x], theirs[after][x]) for x in shared})
                break
    surprise = sum(min(len(str(value)) / MIN_DISTINCTIVE_LENGTH, 2) for value in agreed)
    return (2 * agreed.total() / (total or 1)) ** 2 * min(surprise / 3, 1)


def _joined(old: _Shares, new: _Shares) -> float:
    """Say how far just one of two columns joins two things, such as a title and a subtitle."""
    shares = (
        sorted(sum(s for form, s in each.items() if sign in form) for each in (old, new))
        for sign in (": ", "|", "(")
    )
    return min(max(most / MIN_LIKENESS * (not least) for least, most in shares), 1)


def _is_next_row(old: Profile, new: Profile) -> bool:
    """Whether the column is the next row's label, as follows a label that has no value."""
    labelled = [
        sum(s for f, s in e.looks["form"].items() if f.startswith("a: ")) for e in (old, new)
    ]
    before, after = old.looks["value"], new.looks["value"]
    is_constant = len(after) == 1 and new.measures["seen"] >= MIN_VALUES_FOR_SIGNS
    is_strange = len(before) > 1 and before.keys().isdisjoint(after)
    return labelled[1] >= MIN_SHARE_FIXED > 2 * labelled[0] or (is_constant and is_strange)


def _same_values(old: Profile, new: Profile) -> float:
    one, other = old.looks["value"], new.looks["value"]
    return sum(
        sqrt(one[v] * other[v]) * min(len(v) / MIN_DISTINCTIVE_LENGTH, 1)
        for v in one.keys() & other.keys()
    )


def _words(old: _Shares, new: _Shares) -> float:
    """Score the fixed words, such as a unit: for those that both have, against any other."""
    gone, added = (
        any(share >= MIN_SHARE_FIXED and word not in other for word, share in one.items())
        for one, other in ((old, new), (new, old))
    )
    firm = max((min(old[word], new[word]) for word in old.keys() & new.keys()), default=0)
    left_over = 1 if gone != added else gone / 2  # With both, the unit is spelled anew.
    return firm**2 * (firm > MIN_KNOWN) - left_over


def _differences(old: _Shares, new: _Shares) -> Iterator[Feature]:
    """Compare the values on a page, the share of pages that have any, and how varied they are."""
    count = abs(log(old["count"] / new["count"])) / (1 + old["count spread"] + new["count spread"])
    yield "other count", 1 - exp(-count / 2)
    yield "other coverage", abs(old["coverage"] - new["coverage"])
    if min(old["seen"], new["seen"]) >= MIN_VALUES_FOR_SIGNS:
        yield "other variety", (old["variety"] - new["variety"]) ** 2
