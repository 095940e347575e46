from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scrapy_prefixwrap.islands import (
    Folding,
    Island,
    IslandExample,
    IslandWrapper,
    classify,
    extract,
    learn,
)
from scrapy_prefixwrap.islands.folding import holds

seeded = settings(derandomize=True, deadline=None, max_examples=60)
LAYOUTS = {
    "text": ("{}", "{name}=[{value}]\n"),
    "html": ("<html><body><h1>List</h1>{}</body></html>", '<p class="{name}">{value}</p>\n'),
    "json": ('{{"events": [{}null]}}', '{{"{name}": "{value}"}}, '),
}
NAMES = ["north", "east", "south", "west"]


def positions(notation):
    """'a1 b1 a2 b2' as the positions of each tuple's values."""
    words = notation.split()
    return [[k for k, w in enumerate(words) if w[1] == n] for n in sorted({w[1] for w in words})]


@st.composite
def folded(draw, folding):
    """Positions of tuples, built by moving on whichever tuples the folding lets move."""
    width, count = draw(st.integers(2, 4)), draw(st.integers(1, 6))
    rows = []
    for position in range(width * count):
        waiting = [row for row in rows if len(row) < width]
        columns = [[row for row in waiting if len(row) == k] for k in range(1, width)]
        movable = {
            "A": waiting,
            "B": [column[0] for column in columns if column],
            "C": [max(column, key=lambda row: row[-1]) for column in columns if column],
            "D": waiting[-1:],
            "E": waiting,
        }[folding]
        may_begin = len(rows) < count and not (folding == "A" and waiting)
        choice = draw(st.integers(0, len(movable) + may_begin - 1))
        if choice == len(movable):
            rows.append([position])
        else:
            movable[choice].append(position)
    return rows


def written(rows, layout):
    page, line = LAYOUTS[layout]
    fields = sorted((at, name) for row in rows for at, name in zip(row, NAMES, strict=False))
    text = page.format("".join(line.format(name=name, value=100 + at) for at, name in fields))
    return text, [{n: str(100 + at) for at, n in zip(row, NAMES, strict=False)} for row in rows]


@pytest.mark.parametrize(
    ("notation", "folding"),
    [
        ("a1 b1 a2 b2", "A"),
        ("a1 a2 b1 b2", "B"),
        ("a1 a2 b2 b1 c1 c2", "C"),
        ("a1 a2 b2 c2 b1 c1", "D"),
        ("a1 a2 a3 b2 b1 b3", "E"),
    ],
)
def test_classify(notation, folding):
    assert classify(positions(notation)) is Folding(folding)


@pytest.mark.parametrize("tuples", [[(0, 1), (2,)], [(1, 0)], [(0, 1), (1, 2)]])
def test_classify_refuses_what_are_not_tuples_of_a_document(tuples):
    with pytest.raises(ValueError, match="must"):
        classify(tuples)


@pytest.mark.parametrize(("folding", "wider"), {"A": "ABCDE", "B": "BE", "D": "DCE"}.items())
@seeded
@given(data=st.data())
def test_inclusions(folding, wider, data):
    rows = data.draw(folded(folding))
    assert all(holds(Folding(other), rows) for other in wider)


@settings(seeded, max_examples=300)
@given(folded("E"))
def test_relations_agree_with_their_definitions_on_pairs(rows):
    def catches_up(t, u):
        return all(u[i + 1] < t[i + 1] for i in range(len(t) - 1) if t[i] < u[i] < t[i + 1])

    pairs = list(combinations(rows, 2))
    expected = {
        "A": all(t[-1] < u[0] for t, u in pairs),
        "B": all(a < b for t, u in pairs for a, b in zip(t, u, strict=True)),
        "C": all(catches_up(t, u) and catches_up(u, t) for t, u in pairs),
        "D": not any(u[0] < at < u[-1] for t, u in pairs for at in t),
    }
    assert {name: holds(Folding(name), rows) for name in "ABCD"} == expected


@pytest.mark.parametrize("folding", "ABCD")
@seeded
@given(data=st.data())
def test_folded_tuples_are_extracted(folding, data):
    text, records = written(data.draw(folded(folding)), "text")
    islands = tuple(Island(name, ((f"{name}=[",),), (("]",),)) for name in records[0])
    assert extract(IslandWrapper(islands, Folding(folding)), text).records == records


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("folding", "ABCD")
@settings(seeded, max_examples=20)
@given(data=st.data())
def test_the_simplest_folding_is_learned(layout, folding, data):
    rows = data.draw(folded(folding))
    text, records = written(rows, layout)
    wrapper = learn([IslandExample(text, [dict(sorted(record.items())) for record in records])])
    assert wrapper.folding is classify(rows)
    assert extract(wrapper, text).records == records
    assert all(len(island.left) == len(island.right) == 1 for island in wrapper.islands)


def test_one_record_is_not_made_a_list_by_strangers():
    text, records = written([[0, 1]], "json")
    wrapper = learn([IslandExample(text, records)])
    assert wrapper.folding is Folding.A
    assert extract(wrapper, text).records == records
