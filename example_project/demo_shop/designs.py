"""The shop's two designs. They show the same data and have no class name in common.

What they keep are a few labels, and the microdata that search engines read.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from html import escape
from typing import TypeVar

from .catalog import CATEGORIES, Book, Edition, Offer

_T = TypeVar("_T")
_STYLE = """
body { margin: 0; font: 15px/1.45 Georgia, serif; color: #2b2622; background: #fdfaf4 }
#header { display: flex; gap: 2em; padding: 0.6em 24px; background: #5a2d23; color: white }
#header a { color: #f3dfc8 }
.menu, .authors { display: flex; gap: 1em; margin: 0; padding: 0; list-style: none }
#content { display: flex; flex-wrap: wrap; gap: 0 2em; padding: 16px 24px }
.product { flex: 0 1 540px; padding-left: 140px; box-sizing: border-box }
.cover { float: left; width: 116px; height: 170px; margin-left: -140px }
h1, h2 { margin: 0 0 0.2em }
th, td { padding: 1px 1em 1px 0; text-align: left }
#footer { padding: 0 24px; color: #8a7f72 }
"""


def _each(render: Callable[[_T], str], values: Iterable[_T]) -> str:
    return "".join(map(render, values))


def _category(name: str) -> str:
    return f'<a href="/category/{name.lower()}/1">{name}</a>'


def _document(title: str, body: str) -> str:
    head = f'<meta charset="utf-8"><title>{title} | Demo Books</title><style>{_STYLE}</style>'
    return f'<!doctype html><html lang="en"><head>{head}</head><body>{body}</body></html>'


class Classic:
    """Tables and telling class names."""

    def page(self, title: str, content: str) -> str:
        menu = _each(lambda name: f"<li>{_category(name)}</li>", CATEGORIES)
        return _document(
            title,
            f"""<div id="header"><b>Demo Books</b><ul class="menu">{menu}</ul></div>
            <div id="content">{content}</div>
            <div id="footer">None of these books exists.</div>""",
        )

    def listing(self, category: str, books: list[Book], following: str | None) -> str:
        more = f'<a class="next" href="{following}">Next</a>' if following else ""
        return self.page(
            category,
            f"""<h1 class="category">{category}</h1>
            <ol class="books">{_each(self._entry, books)}</ol><div class="pager">{more}</div>""",
        )

    def _entry(self, book: Book) -> str:
        return f"""<li class="book"><h3><a href="{book.path}">{book.title}</a></h3>
            <i class="author" itemprop="author">{book.authors[0]}</i>
            <b class="price" itemprop="price">{book.price}</b></li>"""

    def book(self, book: Book) -> str:
        authors = _each('<li class="author" itemprop="author">{}</li>'.format, book.authors)
        was = book.old_price and f'<i>Old price: <del class="old-price">{book.old_price}</del></i>'
        used = (
            f'<h2>Used copies</h2><ul class="editions">{_each(self._edition, book.editions)}</ul>'
        )
        return self.page(
            book.title,
            f"""<div class="product"><img class="cover" src="/covers/{book.number}.jpg">
            <h1 class="title">{book.title}</h1><ul class="authors">{authors}</ul>
            <p class="buy">Price: <b class="price" itemprop="price">{book.price}</b>
            {was or ""}</p>
            <p class="summary" itemprop="description">{book.summary}</p>
            <table class="details">
            <tr><th>Publisher</th><td>{escape(book.publisher)}</td></tr>
            <tr><th>ISBN</th><td>{book.isbn}</td></tr>
            <tr><th>Pages</th><td>{book.pages}</td></tr>
            </table></div><div class="used">{used if book.editions else ""}</div>""",
        )

    def _edition(self, edition: Edition) -> str:
        return f"""<li class="edition">
            <b class="binding" itemprop="bookFormat">{edition.binding}</b>
            <i class="year" itemprop="copyrightYear">{edition.year}</i>
            <table class="offers">{_each(self._offer, edition.offers)}</table></li>"""

    def _offer(self, offer: Offer) -> str:
        return f"""<tr class="offer"><td class="seller">{escape(offer.seller)}</td>
            <td class="condition">{offer.condition}</td>
            <td class="price" itemprop="price">{offer.price}</td></tr>"""


class Modern:
    """Other tags, another order, and class names from a build tool."""

    def page(self, title: str, content: str) -> str:
        return _document(
            title,
            f"""<header class="css-9d1x"><strong>Demo Books</strong>
            <nav class="css-0k3m">{_each(_category, CATEGORIES)}</nav></header>
            <main class="css-7hq2">{content}</main>
            <footer class="css-5tz8"><small>None of these books exists.</small></footer>""",
        )

    def listing(self, category: str, books: list[Book], following: str | None) -> str:
        more = f'<a rel="next" href="{following}">Next</a>' if following else ""
        return self.page(
            category,
            f"""<h1 class="css-2b6v">{category}</h1>
            <section class="css-8w4c">{_each(self._entry, books)}</section>
            <div class="css-3n7e">{more}</div>""",
        )

    def _entry(self, book: Book) -> str:
        return f"""<article class="css-6r1p">
            <span class="css-4f9a" itemprop="price">{book.price}</span>
            <h2><a href="{book.path}">{book.title}</a></h2>
            <p class="css-1y5u" itemprop="author">{book.authors[0]}</p></article>"""

    def book(self, book: Book) -> str:
        authors = _each('<span class="css-1y5u" itemprop="author">{}</span> '.format, book.authors)
        was = book.old_price and f'<em>Old price: <s class="css-7c2j">{book.old_price}</s></em>'
        used = f"<h2>Used copies</h2>{_each(self._edition, book.editions)}"
        return self.page(
            book.title,
            f"""<article class="css-3g8s"><div class="css-5m0d">
            <h1 class="css-9e4l">{book.title}</h1><div class="css-2x7b">{authors}</div>
            <dl class="css-8p3w"><dt>ISBN</dt><dd>{book.isbn}</dd>
            <dt>Pages</dt><dd>{book.pages}</dd>
            <dt>Publisher</dt><dd>{escape(book.publisher)}</dd></dl>
            <blockquote class="css-6a1z" itemprop="description">{book.summary}</blockquote></div>
            <aside class="css-0v9h"><figure><img src="/covers/{book.number}.jpg"></figure>
            {was or ""}
            <span>Price:</span>
            <span class="css-4f9a" itemprop="price">{book.price}</span></aside></article>
            <section class="css-4k6t">{used if book.editions else ""}</section>""",
        )

    def _edition(self, edition: Edition) -> str:
        return f"""<details class="css-1q8r"><summary>
            <time itemprop="copyrightYear">{edition.year}</time>
            <span class="css-7u3i" itemprop="bookFormat">{edition.binding}</span></summary>
            {_each(self._offer, edition.offers)}</details>"""

    def _offer(self, offer: Offer) -> str:
        return f"""<div class="css-5j2o">
            <strong class="css-3z6y" itemprop="price">{offer.price}</strong>
            <em class="css-9s0g">{offer.condition}</em>
            <span class="css-2l4n">{escape(offer.seller)}</span></div>"""
