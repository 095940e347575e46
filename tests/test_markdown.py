from scrapy_prefixwrap import Page
from scrapy_prefixwrap.page.markdown import with_markdown
from scrapy_prefixwrap.page.text import text_of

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


def markdown(html):
    page = Page(f"<h1>A walk</h1><div>{html}</div><p>Share", "https://blog.example/walk")
    return with_markdown(text_of(page.root.find(".//div")), page)


def test_a_cell_keeps_its_bar_and_its_picture():
    cells = "<td><a href=/a><img src=a.png alt=Dial></a><td>on|off<td><code>a|b</code>"
    row = r"| [![Dial](https://blog.example/a.png)](https://blog.example/a) | on\|off | `a\|b` |"
    assert markdown(f"<p>{WALK}<table><tr>{cells}</table><p>{WALK}").splitlines()[4] == row


def test_a_power_stays_raised_and_a_tag_that_is_shown_stays_text():
    written = markdown(f"<p>{WALK}<p>10<sup>3</sup> of &lt;b&gt; &amp;lt; <code>&lt;b&gt;</code>")
    assert written == WALK + "\n\n" + r"10<sup>3</sup> of \<b> \&lt; `<b>`"
    assert markdown(f"{WALK} a_b &lt;b&gt; {WALK}") == rf"{WALK} a_b \<b> {WALK}"


def test_a_list_that_is_the_whole_text_keeps_its_numbers_and_a_last_picture():
    written = markdown(f"<ol start=9><li>{WALK}<li><p>{WALK}<p><img src=/a.png></ol>")
    assert written == f"9. {WALK}\n10. {WALK}\n\n    ![](https://blog.example/a.png)"


def test_each_of_two_equal_texts_keeps_its_own_links():
    page = Page("".join(f"<p><a href=/{k}>{WALK}</a> {WALK}</p>" for k in "12"))
    assert with_markdown([f"{WALK} {WALK}"] * 2, page) == [f"[{WALK}](/{k}) {WALK}" for k in "12"]
