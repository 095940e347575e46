"""Which pages are views of others, and which only look like it."""

import pytest
from scrapy.http import HtmlResponse

from scrapy_prefixwrap.follow.links import Link, LinkOutcome
from scrapy_prefixwrap.follow.scan import Scan
from scrapy_prefixwrap.follow.seen import SeenPages

SITE = "http://forum.example"
NOINDEX = '<meta name="robots" content="NOINDEX,follow">'
MENU = "".join(f"<p>Everything about part {k} of this forum.</p>" for k in range(9))


def scan(path, body, head=""):
    html = f"<html><head><title>Forum</title>{head}</head><body>{body}{MENU}</body></html>"
    return Scan.of(HtmlResponse(SITE + path, body=html, encoding="utf-8"))


def thread(number, posts=range(4)):
    texts = "".join(f"<p>Post {k} of thread {number} says this.</p>" for k in posts)
    return f"<h1>Thread {number}.</h1>{texts}"


def canonical(path):
    return f'<link rel="canonical" href="{path}">'


@pytest.fixture
def judge():
    """Judges a page after a crawl of 30 threads."""
    seen = SeenPages()

    def judge(path, body, head="", source="/", **facts):
        link = Link(SITE + path, SITE + source, **facts)
        return seen.add(SITE + path, scan(path, body, head), link).outcome

    judge("/", "<h1>Welcome</h1>")
    assert {judge(f"/t/{k}", thread(k)) for k in range(30)} == {LinkOutcome.ENTITY}
    return judge


@pytest.mark.parametrize(
    ("path", "body", "head"),
    [
        ("/t/5?reply=3", thread(5) + "<p>Your reply</p>", ""),
        ("/t/5/print", thread(5), ""),
        ("/t/5?revision=1", thread(5, [0, 1, 9]), ""),
        ("/print?thread=5", thread(5), ""),
        ("/latest/5", thread(5), ""),
        ("/t/5-kiln-repairs", thread(5), ""),
        ("/goto/abc", thread(5), canonical("/t/5")),
        ("/t/5?do=history", thread(5, range(10, 30)), NOINDEX),
    ],
)
def test_a_view(judge, path, body, head):
    assert judge(path, body, head, source="/t/5") is LinkOutcome.VIEW


@pytest.mark.parametrize(
    ("path", "body", "head", "facts"),
    [
        ("/t/99", thread(5), "", {}),
        ("/t/99", thread(99), canonical("/"), {}),
        ("/t/5?from=4", thread(5, range(4, 8)), canonical("/t/5"), {}),
        ("/t/5?page=2", thread(5, [0, 1, 4]), NOINDEX, {"is_pager": True}),
        ("/t/99", thread(99), NOINDEX, {"is_record": True}),
    ],
    ids=["twin", "wrong canonical", "later posts", "next page", "listed but noindex"],
)
def test_a_page_of_its_own(judge, path, body, head, facts):
    assert judge(path, body, head, **facts) not in (LinkOutcome.VIEW, LinkOutcome.TOOL)


def test_a_tool(judge):
    assert judge("/login", "<h1>Log in</h1><p>Name</p><p>Password</p>", NOINDEX) is LinkOutcome.TOOL


def test_tracking_keys_make_views_but_the_keys_of_twins_do_not(judge):
    for number in 40, 41:
        judge(f"/t/{number}?via=mail", thread(number))
    assert judge("/t/40?via=feed", thread(40)) is LinkOutcome.VIEW
    judge("/show?id=1", thread(50))
    assert judge("/show?id=2", thread(50)) is not LinkOutcome.VIEW


@pytest.mark.parametrize(
    ("controls", "queries"),
    [
        ("<input type=hidden name=p value=2><button>Next</button>", ["p=2"]),
        ("<select name=p><option>2<option>3<option>all</select>", ["p=2", "p=3"]),
        ("<input name=p value=1><input type=hidden name=q value=tea>", ["q=tea&p=2"]),
        ("<input name=q><input type=hidden name=p value=1>", []),
        ("<input name=rows value=100>", []),
        ("<button name=p value=2 formmethod=post>Next</button>", []),
    ],
)
def test_a_form_that_picks_a_page(controls, queries):
    anchors = scan("/list", f"<form>{controls}</form>").anchors
    assert [each.url for each in anchors] == [f"{SITE}/list?{query}" for query in queries]
