from scrapy_prefixwrap import Page
from scrapy_prefixwrap.page.markdown import with_markdown

WALK = "We walked along the shore until the tide turned and the light had gone from the water."
PAGE = Page(
    f"<h1>A walk</h1><div><b>By Ann</b><p>{WALK}</p><!-- more --><h2>Bring</h2><script>x()</script>"
    f"<ul><li>a <a href='/map'>map</a></li><li><em>dry</em> socks</li></ul><i>Share</i></div>",
    "https://blog.example/walk",
)


def test_a_long_text_keeps_its_structure_at_any_depth():
    item = {"title": "A walk", "parts": [{"body": f"{WALK} Bring a map dry socks", "votes": 3}]}
    body = f"{WALK}\n\n## Bring\n\n* a [map](https://blog.example/map)\n* *dry* socks"
    assert with_markdown(item, PAGE) == {"title": "A walk", "parts": [{"body": body, "votes": 3}]}


def test_a_text_that_is_cut_from_elements_or_not_shown_stays_as_it_is():
    texts = [f"{WALK[3:]} Bring a map dry socks", "not_on *the* page " * 9]
    assert with_markdown(texts, PAGE) == texts
