"""Whatever the pages, learning gives a wrapper that can be saved and used, or a clear error."""

import json

from hypothesis import given, settings
from hypothesis import strategies as st
from samples import Maker, html

from scrapy_prefixwrap import Style, Wrapper, learn
from scrapy_prefixwrap.errors import LearningError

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


@settings(derandomize=True, database=None, deadline=None, max_examples=150)
@given(st.integers(0, 10**6), st.integers(2, 6), st.booleans())
def test_any_pages(seed, size, preprocess):
    *sample, unseen = (html(tree(Maker(seed), Maker(page))) for page in range(size + 1))
    try:
        wrapper = learn(sample, preprocess=preprocess)
    except LearningError:
        return
    assert Wrapper.loads(wrapper.dumps()) == wrapper
    assert all(name.isidentifier() for name in wrapper.field_names)
    for page in (*sample, unseen):
        assert wrapper.extract(page, Style(furniture=True, typed=True)).keys() >= {
            *wrapper.field_names
        }
