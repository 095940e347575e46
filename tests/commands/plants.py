"""The pages of a small nursery."""

NAMES = ["Aster", "Broom", "Daisy", "Fern", "Gorse", "Hosta", "Iris", "Ivy", "Lily", "Moss", "Rue"]


def word(k):
    return NAMES[k % 11] + NAMES[k // 11 % 11].lower() + NAMES[k // 121 % 11].lower()


def framed(content):
    return (
        '<html><head><meta charset="utf-8"><title>Nursery</title></head><body>'
        f'<nav><a href="/">Home</a></nav><main>{content}</main><footer>Open daily</footer>'
        "</body></html>"
    )


def truth(k):
    return {
        "title": f"{word(k)} café",
        "price": f"£{3 + k * 7 % 40}.{10 + k * 13 % 90}",
        "origin": word(k * 5 + 1) if k % 3 else None,
        "reviews": [
            {"author": word(k * 7 + n + 50), "comment": f"{word(k + n * 9 + 300)} grew well"}
            for n in range(1 + k % 4)
        ],
    }


def plant(k, extra="", **changed):
    item = truth(k) | changed
    origin = f"<dt>Origin:</dt><dd>{item['origin']}</dd>" if item["origin"] else ""
    reviews = "".join(
        f'<li class="review"><b class="author">{each["author"]}</b>'
        f'<p class="comment">{each["comment"]}</p></li>'
        for each in item["reviews"]
    )
    return framed(
        f"<h1>{item['title']}</h1><dl><dt>Price:</dt><dd>{item['price']}</dd>{origin}</dl>"
        f'<ul class="reviews">{reviews}</ul>{extra}'
    )


def fields(item):
    return {key: value for key, value in item.items() if key != "url" and key[0] != "_"}


STRANGER = "<html><body><center><font>Back in an hour</font></center></body></html>"


def shelf(k, linked=True):
    rows = (
        f"<li><h3><a href='/{'plant/' if linked else '#'}{n}'>{truth(n)['title']}</a></h3>"
        f"<span class=price>{truth(n)['price']}</span></li>"
        for n in range(4 * k, 4 * k + 4)
    )
    return framed(f"<h1>Shelf {'ABC'[k]}</h1><ol>{''.join(rows)}</ol>")
