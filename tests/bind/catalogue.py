"""Products with values that never repeat, for pages that each test lays out in its own way."""

from scrapy_prefixwrap.page import Page

WORDS = [
    "Amber",
    "Birch",
    "Cedar",
    "Dune",
    "Ember",
    "Fjord",
    "Grove",
    "Heath",
    "Isle",
    "Juniper",
    "Kelp",
    "Larch",
    "Moss",
]


def word(k):
    return WORDS[k % 13] + WORDS[k // 13 % 13].lower() + WORDS[k // 169 % 13].lower()


def product(k):
    return {
        "k": k,
        "title": f"The {word(k)} Lamp",
        "maker": f"{word(k * 5 + 700)} {word(k * 3 + 901)}",
        "seller": f"{word(k * 7 + 1200)} {word(k * 2 + 1500)}",
        "price": f"${5 + k * 7 % 90}.{k * 13 % 90 + 10}",
        "code": f"AB-{10000 + k * 791}",
        "tags": [word(k * 11 + n + 300).lower() for n in range(2 + k % 3)],
        "offers": [
            {"shop": f"{word(k * 9 + n + 40)} Store", "stock": f"{k * 3 + n + 2} left"}
            for n in range(2 + k % 4)
        ],
    }


def pages(layout, numbers, urls="/p/{}"):
    frame = "<html><head><title>Shop</title></head><body><nav><a href='/'>Home</a></nav>{}</body>"
    return [
        Page(frame.format(layout(product(k))), "http://shop.test" + urls.format(k)) for k in numbers
    ]


def each(form, values):
    return "".join(form.format(**v) if isinstance(v, dict) else form.format(v) for v in values)


def key_of(item, value):
    return next(key for key, found in item.items() if found == value)
