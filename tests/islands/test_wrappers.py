import doctest
import json
from dataclasses import replace
from pathlib import Path

import pytest

from scrapy_prefixwrap import islands
from scrapy_prefixwrap.errors import WrapperError
from scrapy_prefixwrap.islands import (
    Extraction,
    Folding,
    Island,
    IslandWrapper,
    Region,
    extract,
    from_data,
    notation,
    to_data,
)
from scrapy_prefixwrap.islands.document import SourceText

A = Island("a", (("(",),), ((")",),), inline=True)
B = Island("b", (("[",),), (("]",), (";",)))
FULL = IslandWrapper(
    (A, Island("b", (("<a", ">"),), (("</a>",),), Region(("<p>",), ("\n",)), "markup", True)),
    Folding.B,
    markup=True,
)


def read(text, folding="A", fields=(A, B), **options):
    return extract(IslandWrapper(fields, Folding(folding), **options), text)


@pytest.mark.parametrize(
    ("folding", "text", "reason"),
    [
        ("A", "[1] (2) [3]", "'b' at '1' belongs to no record"),
        ("A", "(1 [2]\n(3) [4]", "has no right anchor"),
        ("A", "(1\n2) [3]", "has no right anchor"),
        ("A", "(1) [2", "has no right anchor"),
        ("B", "(1) (2) [3]", "2 records begin, but only 1 have 'b'"),
        ("B", "(1) [2] [3]", "'b' at '3' belongs to no record"),
        ("C", "(1) (2) [3]", "only 1 have 'b'"),
        ("D", "(1) (2) [3]", "only 1 have 'b'"),
        ("E", "(1) [2]", "does not say which values belong together"),
    ],
)
def test_a_misfit_gives_a_reason_and_no_guess(folding, text, reason):
    found = read(text, folding)
    assert found.records == []
    assert reason in found.misfit


def test_a_sequence_keeps_a_record_that_lacks_a_value():
    found = read("(1) (2)[3;")
    assert found.records == [{"a": "1", "b": None}, {"a": "2", "b": "3"}]
    assert found.misfit == "2 records begin, but only 1 have 'b'"


def test_an_empty_cell_keeps_its_place_in_a_column():
    assert read("(1)(2)[][4]", "B") == Extraction([{"a": "1", "b": None}, {"a": "2", "b": "4"}])


def test_fields_that_share_anchors_take_turns():
    found = read("(1)(2)(3)(4)", fields=(A, replace(A, name="b")))
    assert found.records == [{"a": "1", "b": "2"}, {"a": "3", "b": "4"}]


def test_a_loose_field_counts_only_where_it_is_due():
    found = read("[0] (1) [2] [3]", fields=(A, replace(B, loose=True)))
    assert found == Extraction([{"a": "1", "b": "2"}])


def test_one_value_must_be_one():
    assert read("(1) (1)", fields=(A,), many=False) == Extraction([{"a": "1"}])
    assert "2 different values" in read("(1) (2)", fields=(A,), many=False).misfit


def test_embedding_has_no_limit_of_depth():
    found = read("(x)" * 5000 + "".join(f"[{n}]" for n in range(5000)), "D")
    assert [record["b"] for record in found.records] == [str(n) for n in reversed(range(5000))]


def test_a_gap_stays_within_its_tag_and_off_other_words():
    found = extract(FULL, '(1)<p><abbr>no</abbr><a href="/x">yes</a>')
    assert found.records == [{"a": "1", "b": "yes"}]


@pytest.mark.parametrize("piece", ["1", "<a ", '<a b="', "<!--", "<script", "\\", '="', "[ "])
def test_repetitive_text_and_anchors_cause_no_backtracking(piece):
    island = Island("a", ((piece,) * 8 + ("!",),), (("!",),), spelling="markup")
    text = piece * 30_000
    assert read(text, fields=(island,), markup=True) == Extraction([])
    assert SourceText(f"x{text}", markup=True).shown(0, len(text), "markup").startswith("x")


def test_data_round_trip():
    assert from_data(json.loads(json.dumps(to_data(FULL)))) == FULL


@pytest.mark.parametrize(
    ("key", "value", "message"),
    [
        ("version", 2, "has version 2"),
        ("folding", "E", "folding must be A, B, C or D"),
        ("folding", [], r"got `array` - at `\$.folding`"),
        ("many", 1, r"Expected `bool`.*\.many"),
        ("islands", [], r"length >= 1 - at `\$.islands`"),
        ("islands", [None], r"Expected `object`.*islands\[0\]"),
        ("extra", 1, "a key is unknown"),
        ("name", "b", "name must be unique"),
        ("left", ["("], r"Expected `array`.*islands\[0\].left\[0\]"),
        ("right", [[""]], r"length >= 1.*right\[0\]\[0\]"),
        ("region", {"start": ["x"]}, "missing required field `end`"),
        ("spelling", "rot13", "'rot13' - at .*spelling"),
    ],
)
def test_damaged_data_is_refused(key, value, message):
    data = to_data(FULL)
    (data["islands"][0] if key in data["islands"][0] else data)[key] = value
    with pytest.raises(WrapperError, match=message):
        from_data(data)


def test_notation():
    assert notation(FULL) == r'B( "(" a ")" ; "<a…>" b? "</a>" in "<p>".."\n" )*'


def test_documented_examples():
    manual = Path(__file__).parents[2] / "docs" / "islands.md"
    for result in (
        doctest.testmod(islands),
        doctest.testmod(islands.folding),
        doctest.testfile(str(manual), module_relative=False),
    ):
        assert result.attempted
        assert not result.failed
