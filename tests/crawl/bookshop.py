"""A small shop's pages. Every template has the same menu and footer."""

WORDS = "Amber Birch Cedar Dune Ember Fjord Grove Heath Isle Juniper Kelp Larch Moss".split()
MENU = "".join(f'<li><a href="/shelf/{word}">{word}</a></li>' for word in WORDS)


def word(k):
    return f"{WORDS[k % 13]}{WORDS[k // 13 % 13].lower()}{WORDS[k // 169 % 13].lower()}"


def truth(k):
    return {
        "title": f"The {word(k)} Road",
        "author": f"{word(k * 5 + 3)} {WORDS[k % 7]}",
        "price": f"£{5 + k * 7 % 90}.{k * 13 % 90 + 10}",
        "isbn": str(9780000000000 + k * 7919),
    }


def framed(title, content):
    return (
        f'<html><head><meta charset="utf-8"><title>{title}</title></head><body>'
        f"<nav><ul>{MENU}</ul></nav><main>{content}</main>"
        "<footer><p>Open daily</p></footer></body></html>"
    )


def book(k, extra="", **changed):
    v = truth(k) | changed
    rows = "".join(
        f'<p class="{name}"><b>{label}:</b> <span>{v[name]}</span></p>'
        for name, label in (("author", "Author"), ("price", "Price"), ("isbn", "ISBN"))
        if v[name]
    )
    content = f'<h1 class="title">{v["title"]}</h1><div class="facts">{rows}</div>{extra}'
    return framed(v["title"], content)


def redesigned(k, **changed):
    v = truth(k) | changed
    rows = "".join(
        f"<tr><th>{label}</th><td>{v[name]}</td></tr>"
        for name, label in (("isbn", "ISBN"), ("price", "Price"), ("author", "Author"))
        if v[name]
    )
    content = f'<section class="x"><table>{rows}</table><h2 class="y">{v["title"]}</h2></section>'
    return framed(v["title"], content)


def shelf(k, records=None):
    books = [(n, truth(n)) for n in range(k * 10, k * 10 + (records or 2 + k % 5))]
    rows = "".join(
        f'<li class="hit"><a href="/book/{n}">{v["title"]}</a><em>{v["price"]}</em></li>'
        for n, v in books
    )
    return framed(f"Shelf {word(k)}", f'<h2>Shelf {word(k)}</h2><ol class="hits">{rows}</ol>')


def blocked(k):
    return framed("One moment", f'<div class="check"><h3>Are you human?</h3><p>No {k}</p></div>')


def books(numbers, make=book):
    return {f"/book/{k}": make(k) for k in numbers}


def names_in(item, k):
    """The key under which an item has each true value of book *k*."""
    keys = {value: key for key, value in reversed(item.items()) if isinstance(value, str)}
    return {name: keys[value] for name, value in truth(k).items()}


def assert_read(items, numbers, names=None):
    """The books have their true values, all under the same names and the same template."""
    first = items[f"/book/{numbers[0]}"]
    names = names or names_in(first, numbers[0])
    for k in numbers:
        item = items[f"/book/{k}"]
        assert {name: item.get(key) for name, key in names.items()} == truth(k), item
        assert item["_template"] == first["_template"], item
    return names
