"""Pages for measuring without a corpus."""

from __future__ import annotations

from random import Random

from example_project.demo_shop.catalog import book
from example_project.demo_shop.designs import Classic

# Most of a real page is navigation. With this, a book page has about 15 KB and 600 elements.
_MENU = "".join(
    f'<li class="entry"><a href="/shelf/{k}"><span>Shelf {k}</span></a></li>' for k in range(180)
)


def book_page(number: int) -> str:
    return Classic().book(book(number)).replace("<body>", f"<body><nav><ul>{_MENU}</ul></nav>")


def book_item(number: int) -> dict[str, str]:
    names = "title", "price", "summary", "publisher", "isbn", "pages"
    return {name: getattr(book(number), name) for name in names}


def listing(number: int, records: int) -> str:
    return Classic().listing("Poetry", [book(number * records + k) for k in range(records)], None)


def unlike(template: int, number: int = 0) -> str:
    """Page *number* of a template that is built like no other."""
    dice, tags = Random(template), ("div", "section", "article", "aside", "span", "b", "i", "u")
    parts = []
    for place in range(12):
        part = f"{book(number * 12 + place).title} {template}"
        for tag in dice.choices(tags, k=4):
            part = f'<{tag} class="{"".join(dice.choices("abcdefghijk", k=6))}">{part}</{tag}>'
        parts.append(part)
    return f"<html><body>{''.join(parts)}</body></html>"
