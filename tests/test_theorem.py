"""Theorem 1 of Crescenzi and Merialdo (2008), and the example that motivates it.

Pages of a distinguishable rich set of instances, under a distinguishable encoding, give a wrapper
that recovers any other instance.
"""

import itertools
import random
import re
from collections import defaultdict

from hypothesis import HealthCheck, given, note, settings
from hypothesis import strategies as st
from paper.enclosure import (
    dom_over_encoding,
    dom_over_instance,
    dom_over_pages,
    is_distinguishing,
)
from paper.encoding import Encoding
from paper.types import (
    ROOT,
    BasicType,
    ListType,
    OptionalType,
    TupleType,
    children,
    nodes,
    parts,
)

from scrapy_prefixwrap import Page, Wrapper, learn
from scrapy_prefixwrap.columns.column import Column
from scrapy_prefixwrap.columns.sample import Sample
from scrapy_prefixwrap.columns.unaided.gather import gather
from scrapy_prefixwrap.infer import infer
from scrapy_prefixwrap.wrapper.fields import Field, Records

U = BasicType()
seeded = settings(
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.too_slow],
)


def tuple_types(depth):
    plain = st.just(U) | tuple_types(depth - 1).map(ListType) if depth else st.just(U)
    members = st.lists(plain | plain.map(OptionalType), min_size=1, max_size=4)
    return members.filter(lambda some: not all(isinstance(m, OptionalType) for m in some)).map(
        lambda some: TupleType(*some)
    )


def wrapped(*tags):
    return "".join(f"<{tag}>" for tag in tags), "".join(f"</{tag}>" for tag in reversed(tags))


def empty(*tags):
    return "".join(wrapped(*tags))


@st.composite
def encodings(draw, faults=()):
    """A distinguishable encoding, which may break the constraints named in *faults*.

    Tags are custom elements, which the parser nests as written. A wrapping fault puts a member of
    a tuple between two landmarks, which segmentation finds. A point-of-choice fault opens a list
    or an optional with its child's tag, around a symbol by which disambiguation knows it.
    """
    root = draw(tuple_types(depth=2))
    fresh = (f"x-{k}" for k in itertools.count())
    delimiters = {}

    def delimit(node, label, pair):
        start, end = pair
        if isinstance(node, TupleType):
            shared = next(fresh), next(fresh)
            for below, member in children(node, label).items():
                delimit(member, below, member_pair(member, *shared))
        elif node != U:
            tag = next(fresh)
            ambiguous = "point-of-choice" in faults and draw(st.booleans())
            start += empty(tag, next(fresh)) if ambiguous else ""
            inner = wrapped(tag, next(fresh)) if ambiguous else wrapped(tag)
            delimit(node.child, f"{label}.0", inner)
        delimiters[label] = start, end

    def member_pair(member, cell, twin):
        pairs = [wrapped(next(fresh)), wrapped(cell, next(fresh))]
        if member == U:
            pairs.append(wrapped(twin))
        elif "wrapping" in faults:
            pairs += [(empty(next(fresh)), empty(next(fresh)))] * 2
        return draw(st.sampled_from(pairs))

    delimit(root, ROOT, wrapped("html", "body"))
    return Encoding(root, delimiters)


class Instances:
    """Instances of one type. Each value is a new word, and *places* remembers its label."""

    def __init__(self, root, seed):
        self.root, self.random, self.places = root, random.Random(seed), {}

    def rich(self):
        """A set that meets Definitions 1 and 6 by construction.

        The first two hold every optional, with two lengths of every list. Each of the next lacks
        just one optional, so that it poses as no landmark.
        """
        optionals = [at for at, node in nodes(self.root).items() if isinstance(node, OptionalType)]
        instances = [self._make(self.root, ROOT, [n], lambda _: True) for n in (1, 3)]
        instances += [self._make(self.root, ROOT, [1, 2], absent.__ne__) for absent in optionals]
        return instances + self.any(3)

    def any(self, count):
        return [self._make(self.root, ROOT, [1, 2, 4], self._toss) for _ in range(count)]

    def _toss(self, _label):
        return self.random.random() < 0.5

    def _make(self, node, label, lengths, present):
        def below():
            return [self._make(n, at, lengths, present) for at, n in children(node, label).items()]

        if isinstance(node, TupleType):
            return tuple(below())
        if isinstance(node, ListType):
            return [below()[0] for _ in range(self.random.choice(lengths))]
        if isinstance(node, OptionalType):
            return below()[0] if present(label) else None
        word = "".join(self.random.choices("abcdefghijklmnopqrstuvwxyz", k=10))
        self.places[word] = label
        return word


def as_item(node, instance, label=ROOT):
    """The instance in the shape of an item, with labels for names."""
    types = children(node, label)
    below = [(at, as_item(types[at], part, at)) for at, part in parts(node, label, instance)]
    if isinstance(node, TupleType):
        return below[0][1] if node == TupleType(U) and label != ROOT else dict(below)
    if isinstance(node, ListType):
        return [entry for _, entry in below]
    return below[0][1] if below else instance


def nameless(items, places):
    """The items, with each name replaced by the places of the values it has in any of them."""
    held = defaultdict(set)

    def rename(value, path):
        if isinstance(value, dict):
            fields = [((*path, name), child) for name, child in value.items()]
            return sorted(((sorted(held[at]), rename(child, at)) for at, child in fields), key=repr)
        if isinstance(value, list):
            return [rename(entry, path) for entry in value] or None
        for depth in range(len(path) if value else 0):
            held[path[: depth + 1]].add(places.get(value, "elsewhere"))
        return value

    rename(items, ())  # The first pass fills `held`.
    return rename(items, ())


def nested_wrapper(pages, preprocess):
    """The learned grammar with a field for each of its data slots and lists, none tidied away."""

    def entry(candidate, number):
        if isinstance(candidate, Column):
            return Field(f"f{number}", tuple(candidate.sources))
        inner = candidate.entries
        if len(inner) == 1 and isinstance(inner[0], Column):
            return Field(f"f{number}", tuple(inner[0].sources), many=True)
        return Records(f"f{number}", tuple(candidate.nodes), entries(inner))

    def entries(candidates):
        return tuple(map(entry, candidates, itertools.count()))

    given = list(map(Page, pages))
    grammar = infer([page.root for page in given], preprocess=preprocess)
    return Wrapper("t", entries(gather(Sample(grammar, given))), grammar)


def has_bare_nesting(root):
    """Whether a list holds nothing but a list. Items have those as one list."""
    lists = (node.child.members for node in nodes(root).values() if isinstance(node, ListType))
    return any(len(members) == 1 and members[0] != U for members in lists)


def recovered_and_true(encoding, seed, preprocess=True):
    instances = Instances(encoding.type, seed)
    sample, unseen = instances.rich(), instances.rich() + instances.any(3)
    pages = [encoding.encode(instance) for instance in sample]
    learner = nested_wrapper if has_bare_nesting(encoding.type) else learn
    wrapper = learner(pages, preprocess=preprocess)
    items = [wrapper.extract(encoding.encode(instance)) for instance in unseen]
    found = [{k: v for k, v in item.items() if k not in ("url", "_template")} for item in items]
    true = [as_item(encoding.type, instance) for instance in unseen]
    return nameless(found, instances.places), nameless(true, instances.places)


def broken(encoding):
    return {violation.constraint for violation in encoding.violations()}


def breaking(*faults):
    return encodings(faults).filter(lambda encoding: broken(encoding) == set(faults))


def assert_recovered(encoding, seed):
    note(encoding.ufre())
    found, true = recovered_and_true(encoding, seed)
    assert found == true


@seeded
@given(encodings(), st.integers(0, 999))
def test_a_prefix_encoding_is_inverted(encoding, seed):
    assert not encoding.violations()
    assert_recovered(encoding, seed)


@seeded
@given(breaking("wrapping"), st.integers(0, 999))
def test_missing_wrapping_delimiters_are_repaired(encoding, seed):
    assert_recovered(encoding, seed)


@seeded
@given(breaking("point-of-choice"), st.integers(0, 999))
def test_ambiguous_points_of_choice_are_repaired(encoding, seed):
    assert_recovered(encoding, seed)


@seeded
@given(breaking("wrapping", "point-of-choice"), st.integers(0, 999))
def test_both_faults_together_are_repaired(encoding, seed):
    assert_recovered(encoding, seed)


# The structure of the paper's Figure 4: a heading, an optional with no wrapping tag, a value, a
# wrapped optional, then a table whose first row is a rule and whose others each hold a list.
OFFERS = ListType(TupleType(U, U, U, U))
FIGURE_4 = Encoding(
    TupleType(
        U, OptionalType(U), U, OptionalType(U), ListType(TupleType(U, OFFERS, OptionalType(U)))
    ),
    {
        "root": wrapped("html", "body"),
        "root.1": wrapped("h1"),
        "root.2": ("<br/>", "<a><img/></a>"),
        "root.2.0": wrapped("a"),
        "root.3": wrapped("font"),
        "root.4": ("<br/><a>", "</a>"),
        "root.4.0": wrapped("span"),
        "root.5": ("<table><tr><td><hr/></td></tr>", "</table>"),
        "root.5.0": wrapped("tr"),
        "root.5.0.1": wrapped("td", "i"),
        "root.5.0.2": wrapped("td", "ul"),
        "root.5.0.2.0": wrapped("li"),
        "root.5.0.2.0.1": ("<b>", "</b><br/>"),
        "root.5.0.2.0.2": wrapped("font"),
        "root.5.0.2.0.3": wrapped("font"),
        "root.5.0.2.0.4": wrapped("em", "a"),
        "root.5.0.3": ("<td><div><img/>", "<br/></div></td>"),
        "root.5.0.3.0": wrapped("a"),
    },
)


def test_figure_4_breaks_both_constraints():
    assert [(violation.label, violation.constraint) for violation in FIGURE_4.violations()] == [
        ("root.2", "wrapping"),
        ("root.2", "point-of-choice"),
        ("root.5", "point-of-choice"),
    ]


def rows_in(enclosures):
    return [each for each in enclosures if each.tag == "tr"]


def test_definition_3_dom_over_an_encoding():
    header, record = rows_in(dom_over_encoding(FIGURE_4))
    assert header.symbols == {"td", "hr"}
    assert record.symbols == {"i", "ul", "div", "img", "br"}


def test_definition_4_dom_over_an_instance_has_what_is_optional():
    page = FIGURE_4.encode(("a", None, "b", None, [("c", [("d", "e", "f", "g")], None)]))
    assert rows_in(dom_over_instance(page))[1].symbols >= {"i", "ul", "div", "li", "em"}


def test_definition_5_dom_over_pages_is_the_union():
    pages = "<tr><hr/></tr>", "<tr><i>a</i></tr>"
    assert [each.symbols for each in rows_in(dom_over_pages(pages))] == [{"hr"}, {"i"}]


def test_definition_7_a_distinguishing_partitioning_set():
    rows = rows_in(dom_over_encoding(FIGURE_4))
    assert is_distinguishing({"hr", "ul"}, rows)
    assert not is_distinguishing({"hr", "ul", "i"}, rows)
    assert not is_distinguishing({"hr"}, rows)


def test_definition_8_a_distinguishable_encoding_is_a_prefix_one_once_annotated():
    def annotated(delimiter, name):
        return re.sub(r"<(/?)tr>", rf"<\1tr-{name}>", delimiter)

    delimiters = {
        **FIGURE_4.delimiters,
        "root.2": wrapped("segment"),
        "root.5": tuple(annotated(each, "hr") for each in FIGURE_4.delimiters["root.5"]),
        "root.5.0": tuple(annotated(each, "ul") for each in FIGURE_4.delimiters["root.5.0"]),
    }
    assert FIGURE_4.violations()
    assert not Encoding(FIGURE_4.type, delimiters).violations()


def test_figure_4_succeeds_with_the_preprocessing():
    found, true = recovered_and_true(FIGURE_4, seed=4)
    assert found == true


def test_figure_4_needs_the_preprocessing():
    found, true = recovered_and_true(FIGURE_4, seed=4, preprocess=False)
    assert found != true
