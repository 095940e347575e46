"""On any generated site, each text that varies is in a field, or is furniture for a reason."""

from hypothesis import given, settings
from hypothesis import strategies as st
from samples import Maker, each, html

from scrapy_prefixwrap import Page, learn
from scrapy_prefixwrap.columns.unread import unread_texts
from scrapy_prefixwrap.wrapper.fields import Field, entries_in

BLOCKS = [
    lambda m: f"<p class=price>{m.price()}</p>",
    lambda m: f"<p><b>Maker:</b> {m.name()}<br><b>Town:</b> {m.name()}</p>",
    lambda m: f"<table><tr><th>Colour<td>{m.word()}<tr><th>Wood<td>{m.word()}</table>",
    lambda m: f"<ul>{each('<li><a href=/{0}>{0}</a></li>', m.names(1, 5))}</ul>",
    lambda m: each("<div class=review><b>{0}</b><p>{0} says so.</p></div>", m.names(0, 4)),
    lambda m: "".join(f"<p>{m.sentence()}</p>" for _ in range(m.randint(2, 12))),
    lambda m: "".join(f"<h2>{name}</h2><p>{m.sentence() * 4}</p>" for name in m.names(1, 4)),
    lambda m: f"<p>Sold by {m.name()} | {m.word()}</p>",
    lambda m: f"<select>{each('<option>{}</option>', m.names(2, 4))}</select>",
    lambda m: each(
        "<figure><img src=/{0}.jpg><figcaption>{0}</figcaption></figure>", m.names(1, 3)
    ),
]
AROUND = [
    "{}",
    "<div>{}</div>",
    "<nav>{}</nav>",
    "<div class=related>{}</div>",
    "<aside>{}</aside>",
]
PARTS = st.tuples(st.sampled_from(BLOCKS), st.sampled_from(AROUND), st.sampled_from([1, 1, 0.5]))


@settings(derandomize=True, database=None, deadline=None, max_examples=60)
@given(st.lists(PARTS, min_size=1, max_size=6))
def test_each_varying_text_is_in_a_field_or_is_furniture_for_a_reason(template):
    def page(maker):
        parts = (
            around.format(block(maker))
            for block, around, share in template
            if maker.random() < share
        )
        return Page(html(f"<h1>{maker.name()}</h1>{''.join(parts)}"))

    pages = [page(Maker(seed * 1000)) for seed in range(8)]
    wrapper = learn(pages)
    assert unread_texts(wrapper, pages) == [[]] * len(pages)
    fields = [entry for _, entry in entries_in(wrapper.fields) if isinstance(entry, Field)]
    assert all(field.reason for field in fields if field.furniture)
