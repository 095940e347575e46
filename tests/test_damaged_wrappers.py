"""A wrapper file is data: however it was edited, it is refused or it gives items."""

import copy
import json

import pytest
from demo_shop.catalog import book
from demo_shop.designs import Classic, Modern
from hypothesis import given, settings
from hypothesis import strategies as st

from scrapy_prefixwrap import Page, Style, Wrapper, learn
from scrapy_prefixwrap.errors import WrapperError
from scrapy_prefixwrap.report.text import describe
from scrapy_prefixwrap.ufre import automaton
from scrapy_prefixwrap.ufre.grammar import Element, Optional, Repeat, Symbol
from scrapy_prefixwrap.wrapper.fields import Field, Source

PAGES = [Classic().book(book(number)) for number in range(1, 13)]
SOUND = json.loads(learn(PAGES).dumps())
ODD = [None, True, -1, 0, 1, 7, 10**30, 0.5, "", " ", "(", "[=", "%s{}", "\0", "\ud800", [], {}]
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=300)


def places(node, path=()):
    if isinstance(node, dict | list):
        for key, child in node.items() if isinstance(node, dict) else enumerate(node):
            yield (*path, key)
            yield from places(child, (*path, key))


def at(node, path):
    for key in path:
        node = node[key]
    return node


PLACES = list(places(SOUND))


def use(text):
    """Do everything that is done with a wrapper, or give the reason why it is refused."""
    try:
        wrapper = Wrapper.loads(text)
    except WrapperError as error:
        return str(error)
    assert Wrapper.loads(wrapper.dumps().encode()) == wrapper
    assert wrapper.template in describe(wrapper, furniture=True)
    for page in *PAGES[:3], Modern().book(book(1)):
        for style in Style(), Style(furniture=True, typed=True):
            item = wrapper.extract(Page(page, "http://shop.test/"), style)
            assert item.keys() >= set(wrapper.field_names)
            assert wrapper.records(item)
    return ""


def edited(random):
    """One value is deleted, made odd, or replaced by another of its name or of any."""
    data, path = copy.deepcopy(SOUND), random.choice(PLACES)
    namesakes = [other for other in PLACES if other[-1] == path[-1]]
    others = [at(SOUND, random.choice(some)) for some in (PLACES, namesakes, namesakes)]
    at(data, path[:-1])[path[-1]] = random.choice([*others, *random.sample(ODD, 3)])
    if random.random() < 0.15:
        del at(data, path[:-1])[path[-1]]
    return json.dumps(data)


def test_the_sound_wrapper_is_usable():
    assert use(json.dumps(SOUND)) == ""


@seeded
@given(st.randoms(use_true_random=True))
def test_an_edited_wrapper_is_refused_or_works(random):
    assert "\n" not in use(edited(random))


@pytest.mark.parametrize(
    "text",
    [b"", b"\xff\xfe\x00", b"[" * 100_000, b'{"format": 1}', b'{"format": 1' + b"0" * 5000 + b"}"],
    ids=["empty", "binary", "deep", "bare", "long number"],
)
def test_what_is_no_wrapper_is_refused(text):
    with pytest.raises(WrapperError):
        Wrapper.loads(text)


def by_hand(*content, attribute=""):
    grammar = Element(0, Symbol("html"), (Element(1, Symbol("body"), content),))
    return Wrapper("t", (Field("a", (Source(3, attribute),)),), grammar)


@pytest.mark.parametrize(
    ("marks", "attribute"), [(("",), ""), (("[{=a]",), ""), ((), "\0"), ((), "\ud800")]
)
def test_a_name_that_no_attribute_can_have_is_refused(marks, attribute):
    text = by_hand(Element(3, Symbol("p", marks)), attribute=attribute).dumps()
    with pytest.raises(WrapperError):
        Wrapper.loads(text)


def test_a_grammar_that_is_too_ambiguous_cannot_hang_the_matcher(monkeypatch):
    monkeypatch.setattr(automaton, "MAX_STEPS", 100_000)
    slots = tuple(Optional((Element(k, Symbol("p")),)) for k in range(3, 2000))
    item = Wrapper.loads(by_hand(Repeat(2, slots)).dumps()).extract("<p>x</p>" * 1000)
    assert "past the limit of 100,000 steps" in item["_error"]


@pytest.mark.parametrize("name", ["", "../book", "book/2", "book\n"])
def test_a_template_name_that_no_file_or_stat_could_have(name):
    assert "is no template name" in use(json.dumps(SOUND | {"template": name}))
