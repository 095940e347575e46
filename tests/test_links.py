"""What is made of one page's links and of one sitemap, without a crawl."""

import pytest
from scrapy.http import HtmlResponse, Response

from scrapy_prefixwrap.follow.link_filter import LinkFilter
from scrapy_prefixwrap.follow.scan import Scan
from scrapy_prefixwrap.follow.sitemaps import sitemap_links

SITE = "https://shop.example"


def followed(html, page="/", link_filter=None):
    """The keys of the links that are followed, without the host."""
    anchors = Scan.of(HtmlResponse(SITE + page, body=html, encoding="utf-8")).anchors
    selected = (link_filter or LinkFilter([SITE], (), ())).select(None, SITE + page, anchors)
    return [anchor.key.removeprefix(SITE) for anchor in selected]


@pytest.mark.parametrize(
    "link",
    [
        'href="/accounts/logout/">Ann',
        'href="/login.php?action=logout">Ann',
        'href="/index.php?title=Special:UserLogout">Ann',
        'href="/index.php?route=account/logout">Ann',
        'href="/konto/abmelden">Ann',
        'href="/u?x=3">Se déconnecter',
        'href="/u?x=3">Выйти',
        'href="/u?x=3">加入购物车',
        'href="/u?x=3" title="Delete this comment"><i class="bin"></i>',
        'href="/u?x=3"><img src="b.png" alt="Add to basket">',
        'href="/shop/?add-to-cart=12">Fern',
        'href="/cart.php?add=12">Fern',
        'href="/s_add_to_shopping_cart.php?id=12">Fern',
        'href="/delete-12">Delete',
        'href="/basket/add/12">Fern',
        'href="/removeFromWishlist/12">Fern',
        'href="/posts/my-fern/delete">Fern',
        'href="/delete_comment.php?id=3">Fern',
        'href="/topic?id=3&do=watch">Fern',
        'href="/topic/3/like">Like (12)',
        'href="/topic/3/like">♥',
        'href="/topic/3/vote" rel="nofollow">Yes',
        'href="/vote?id=3&auth=1f2e">Yes',
        'href="/set-currency/EUR">Euro',
        'href="/u?x=3&_wpnonce=1f2e">Fern',
        'href="/u/3" data-turbo-method="post">Fern',
        'href="/u/3" data-confirm="Sure?">Fern',
        'href="/u/3" onclick="return confirm(\'Sure?\')">Fern',
    ],
)
def test_a_link_that_acts_is_left_out(link):
    assert followed(f"<a {link}</a>") == []


@pytest.mark.parametrize(
    "link",
    [
        'href="/blog/how-to-delete-a-file">How to delete a file',
        'href="/blog/why-logout-fails">Why logout fails',
        'href="/p/remove-stains-kit">Remove stains kit',
        'href="/docs/sql-delete.html">SQL DELETE',
        'href="/search?q=delete">More results',
        'href="/vote/2024">Vote 2024',
        'href="/watch?v=12"><img src="still.png">',
        'href="/report/12">Annual report',
        'href="/add-ons">Add-ons',
        'href="/p/watch-bag">Leather watch bag',
        'href="/p/the-star">The Star',
        'href="/p/12" rel="nofollow">Fern',
        'href="/tag/watch">Watch',
        'href="/help/cancel-order">How do I cancel an order?',
        'href="/films/12-delete">Delete (2019), a film',
        'href="/cart">Cart',
        'href="/list?pageToken=1f2e">Next',
        'href="/u/3" data-method="get">Fern',
    ],
)
def test_a_page_that_only_has_such_a_word_is_followed(link):
    assert len(followed(f"<a {link}</a>")) == 1


def test_a_verb_in_a_list_of_names_is_a_name_but_in_a_row_of_buttons_it_acts():
    names = "alter begin commit create delete drop grant insert select update".split()
    index = "".join(f'<li><a href="/sql/{name}">{name}</a></li>' for name in names)
    assert followed(index) == [f"/sql/{name}" for name in names]
    row = '<tr><td><a href="/{0}">{0}</a> <a href="/{0}/delete">Delete</a></td></tr>'
    assert followed("".join(map(row.format, names[5:] + names[:4]))) == [
        f"/{name}" for name in names[5:] + names[:4]
    ]


def test_a_headline_is_no_command():
    assert followed('<h2><a href="/2024/remove-comments">Remove comments</a></h2>')


def test_a_button_that_leads_to_the_page_of_its_card_is_no_loss():
    assert "/p/1" in followed('<a href="/p/1">Fern</a><a href="/p/1">Add to cart</a>')


@pytest.mark.parametrize("form", ["/track/{id}/{k}", "/track?album={id}&n={k}", "/t?sid={id}{k}"])
def test_the_long_ids_of_entities_are_no_session_ids(form):
    link_filter, keys = LinkFilter([SITE], (), ()), set()
    for album in "12":
        urls = [form.format(id=f"{album}f3a" * 6, k=k) for k in range(9)]
        html = "".join(f'<a href="{url}">Track</a>' for url in ["/", *urls])
        keys.update(followed(html, f"/album/{album}", link_filter))
    assert len(keys) == 1 + 2 * 9


ONE, TWO = f"{SITE}/p?id=1&copy=2", f"{SITE}/p/2"
ESCAPED = ONE.replace("&", "&amp;")
URLSET = f"<urlset><url><loc>{ESCAPED}</loc></url><url><loc>{TWO}</loc></url></urlset>"


@pytest.mark.parametrize(
    "body",
    [
        f"\n\nNotice: <b>cache is cold</b>\n<?xml version='1.0'?>{URLSET}".encode(),
        URLSET.encode("utf-16"),
        URLSET.replace("&amp;", "&").removesuffix("</url></urlset>").encode(),
        URLSET.replace(ESCAPED, f"\n <![CDATA[{ONE}]]>").replace(TWO, "/p/2").encode(),
        URLSET.replace("</url>", "<i:image><i:loc>/a.png</i:loc></i:image></url>").encode(),
        URLSET.replace("<url>", "<!-- <url><loc>/old</loc></url> --><url>").encode(),
        f"\ufeff{ONE}\r\n\r\n {TWO} \r\n".encode(),
        (
            '<feed xmlns="http://www.w3.org/2005/Atom"><link href="/"/>'
            f'<entry><link href="{ESCAPED}"/><link rel="edit" href="/e"/></entry>'
            f'<entry><link rel="alternate" href="{TWO}"/></entry></feed>'
        ).encode(),
    ],
)
def test_a_sitemap_is_read_however_it_is_written(body):
    assert [link.url for link in sitemap_links(Response(SITE, body=body), 0)] == [ONE, TWO]


@pytest.mark.parametrize(
    "body", [b"", b"Not found", b"\x1f\x8bjunk", b"<html><feed>x", b"<urlset "]
)
def test_anything_else_is_no_sitemap(body):
    assert sitemap_links(Response(SITE, body=body), 0) == []
