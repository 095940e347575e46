"""Whatever the pages, learning gives a wrapper that reads them, and can be saved."""

import json
from dataclasses import replace
from unittest.mock import patch
from urllib.parse import urljoin

from hypothesis import given, settings
from hypothesis import strategies as st
from samples import Maker, html

from scrapy_prefixwrap import Page, Style, Wrapper, learn
from scrapy_prefixwrap.wrapper.values import absolute

TAGS = (
    "div p a a b span ul li table tr td th dl dt dd h1 h2 pre article nav del time img br".split()
)
ATTRIBUTES = ("", "", ' class="price"', ' class="star-rating {}"', ' href="/{}"', ' id="{}"')
TEXTS = (
    "Price:",
    "Size: {}",
    "{}",
    "{} ({})",
    "by",
    ",",
    "{}...",
    "$1.50",
    "導演：{}",
    "{} | {}",
    "?",
)


def tree(template, values, depth=0):
    """Mark-up that *template* lays out. *values* fills it in, and drops or repeats its parts."""
    parts = []
    for _ in range(template.randint(1, 4)):
        seed, times = template.random(), template.choice([(1,), (1,), (0, 1), (1, 2, 4)])
        for _ in range(values.choice(times)):
            part, word = Maker(seed), values.choice([values.word(), values.sentence(), "7"])
            if depth > 2 or part.random() < 0.35:
                parts.append(part.choice(TEXTS).replace("{}", word))
            elif part.random() < 0.05:
                data = json.dumps({"@type": "Thing", "": word, "list": [[word], {"a": None}]})
                parts.append(f'<script type="application/ld+json">{data}</script>')
            else:
                tag, attribute = part.choice(TAGS), part.choice(ATTRIBUTES).format(word)
                parts.append(f"<{tag}{attribute}>{tree(part, values, depth + 1)}</{tag}>")
    return "".join(parts)


def title_of(page):
    return Maker(1000 + page).name()


def titled(seed, page):
    """Whatever the rest is like, there is one value that must be learned."""
    return html(f"<h1 id=main>{title_of(page)}</h1><div>{tree(Maker(seed), Maker(page))}</div>")


@settings(derandomize=True, database=None, deadline=None, max_examples=150)
@given(st.integers(0, 10**6), st.integers(2, 6), st.booleans())
def test_any_pages(seed, size, preprocess):
    *sample, unseen = (titled(seed, page) for page in range(size + 1))
    wrapper = learn(sample, preprocess=preprocess)
    for number, page in enumerate(sample):
        assert title_of(number) in json.dumps(wrapper.extract(page))
    assert Wrapper.loads(wrapper.dumps()) == wrapper
    assert all(name.isidentifier() for name in wrapper.field_names)
    for page in (*sample, unseen):
        assert wrapper.extract(page, Style(furniture=True, typed=True)).keys() >= {
            *wrapper.field_names
        }


@settings(derandomize=True, database=None, deadline=None, max_examples=150)
@given(st.integers(0, 10**6), st.booleans(), st.booleans())
def test_caches_change_no_item_and_no_verdict(seed, furniture, typed):
    """The slow way has a matcher that remembers nothing."""
    texts = [titled(seed, page) for page in range(8)]
    texts += [text.replace("<p", "<h3").replace("<b>", "<b>Size:</b><b>") for text in texts[4:]] * 2
    wrapper = learn(texts[:4])
    assert title_of(0) in json.dumps(wrapper.extract(texts[0]))

    def read(wrapper, text):
        match = wrapper.match(Page(text, "http://shop.test/a/b"), Style(furniture, typed))
        return wrapper.fill(match), match.fit, match.reason

    quick = [read(wrapper, text) for text in texts]
    with (
        patch("scrapy_prefixwrap.page.text.leading_text", return_value=None),
    ):
        assert quick == [read(replace(wrapper), text) for text in texts]


@settings(derandomize=True, database=None, max_examples=1000)
@given(
    st.sampled_from(["http://a.test", "HTTPS://u@a.test:8/b/c?d#e", "file:///b", "b/c", "x:y"]),
    st.text("/.a?=&#;%é \t", max_size=7).map("/".__add__),
)
def test_a_link_is_resolved_as_by_urljoin(base, link):
    assert absolute(link, base) == urljoin(base, link)
