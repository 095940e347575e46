"""One typed record stands for its whole list, whatever is peculiar to it."""

import random

import pytest


def invent(seed, count):
    maker = random.Random(seed)
    return ["".join(maker.choices("bdklmnprst", k=7)).title() for _ in range(count)]


def test_a_first_record_that_shares_its_text_with_the_heading(taught):
    def hits(k):
        names = invent(k, 4 + k % 3)
        return [{"score": f"0.{90 - k - n // 2}", "name": name} for n, name in enumerate(names)]

    def page(k):
        rows = "".join(f"{hit['score']} <a>{hit['name']}</a>\n" for hit in hits(k))
        return f"<pre><b>Search {k}</b><p>Score Headline\n{rows}</p></pre>"

    read = taught([page(k) for k in range(6)], {"hits": hits(0)[:1]}, {"hits": hits(1)[:1]})
    assert read(page(9)) == {"hits": hits(9)}


def test_a_value_that_a_filter_shows_too_is_no_label(taught):
    def boats(k):
        lands = ["Malta", "Malta", "Spain", "Malta", "Malta", "Italy"][: 4 + k % 3]
        return [
            {"name": name, "land": land, "price": f"EUR {k + 1}{n}0"}
            for n, (name, land) in enumerate(zip(invent(k, 6), lands, strict=False))
        ]

    def page(k):
        chips = "".join(f'<i class="chip-label">{land}</i>' for land in ("Malta", "Spain", "Italy"))
        row = "<li><a>{name}</a><p>{land}</p><div>{price}</div></li>"
        return f"<nav>{chips}</nav><ul>{''.join(row.format(**boat) for boat in boats(k))}</ul>"

    read = taught([page(k) for k in range(6)], {"boats": boats(0)[:1]}, {"boats": boats(1)[:1]})
    assert read(page(8)) == {"boats": boats(8)}


def test_a_first_column_stands_for_rows_that_are_equally_long(taught):
    def days(k):
        names = "Mon Tue Wed Thu Fri".split()
        return [
            {"day": day, "high": str(20 + 3 * k + n), "rain": f"{k + 1}.{n + 1}"}
            for n, day in enumerate(names)
        ]

    def page(k):
        rows = (
            f"<tr><th>{key}:</th>{''.join(f'<td>{day[key]}</td>' for day in days(k))}</tr>"
            for key in ("day", "high", "rain")
        )
        hours = "".join(f"<li>{k + 1}.{n % 9 + 1}</li>" for n in range(24 + k))
        return f"<h1>Town {k}</h1><table>{''.join(rows)}</table><ol>{hours}</ol>"

    read = taught([page(k) for k in range(6)], {"days": days(0)[:1]}, {"days": days(1)[:1]})
    assert read(page(7)) == {"days": days(7)}


def test_a_lead_story_stands_for_stories_in_another_layout(taught):
    def stories(k):
        words = iter(invent(k, 20))
        return [
            {"topic": next(words), "title": f"{next(words)} wins", "image": f"/{next(words)}.jpg"}
            for _ in range(3 + k % 3)
        ]

    lead = (
        '<section><figure><img class="thumb big" data-src="{image}"></figure>'
        '<h2><a class="head">{title}</a></h2><b><i class="topic x">{topic}</i></b></section>'
    )
    other = (
        '<article><div><i class="topic y">{topic}</i></div>'
        '<p><a class="head">{title}</a></p><span><img class="thumb" src="{image}"></span></article>'
    )

    def page(k):
        layouts = [lead, other, other, lead, other] if k % 2 else [lead, other, lead, other, other]
        rows = (each.format(**story) for each, story in zip(layouts, stories(k), strict=False))
        return f"<h1>News {k}</h1><main>{''.join(rows)}</main>"

    read = taught([page(k) for k in range(8)], {"stories": stories(0)[:1]})
    assert read(page(11)) == {"stories": stories(11)}


def test_the_end_of_one_record_is_no_label_of_the_next(taught):
    def page(k):
        rows = (f"<li><h3>{word}</h3><p>No votes</p></li>" for word in invent(k, 3))
        return f"<h1>Reviews {k}</h1><ul>{''.join(rows)}</ul>"

    read = taught([page(k) for k in range(6)], {"reviews": [{"title": invent(0, 3)[1]}]})
    assert read(page(8)) == {"reviews": [{"title": word} for word in invent(8, 3)]}


@pytest.mark.parametrize("keys", [("title", "price"), ("title", "price", "stock")])
def test_records_on_sale_are_kept_though_the_examples_have_none(taught, keys):
    def offers(k):
        found = ({"title": x, "price": f"${k + len(x)}.{n}0"} for n, x in enumerate(invent(k, 4)))
        return [{key: (each | {"stock": "In stock"})[key] for key in keys} for each in found]

    def page(k):
        facts = "<span class=price>{price}</span><span class=stock>In stock</span>"
        usual, reduced = f"<div class=a>{facts}</div>", f"<p class=b><em>Sale</em>{facts}</p>"
        rows = zip((usual, usual, reduced, usual), offers(k), strict=True)
        return "<ul>" + "".join(
            f"<li><h3>{x['title']}</h3>{row.format(**x)}</li>" for row, x in rows
        )

    read = taught([page(k) for k in range(4)], {"offers": offers(0)[:2]})
    assert read(page(7)) == {"offers": offers(7)}


def test_a_picture_is_read_in_a_layout_that_loads_it_late(taught):
    def page(k):
        usual = '<div class=a><section><img class=photo src="{}"></section><p>Zoom</p></div>'
        other = '<table class=b><tr><td><img class=photo data-src="{}"></td></tr></table>'
        return f"<h1>Lamp {k}</h1>" + (other if k % 3 == 2 else usual).format(f"/{k}.jpg")

    read = taught([page(k) for k in range(6)], {"image": "/0.jpg"})
    assert read(page(8)) == {"image": "/8.jpg"}


def test_a_badge_in_the_place_of_an_amount_is_not_that_amount(taught):
    def flats(k):
        rates = (None if n == 2 else f"Per m² {k + n + 10}.500" for n in range(4))
        return [{"title": x, "rate": rate} for x, rate in zip(invent(k, 4), rates, strict=True)]

    def page(k):
        usual = "<li><h3>{title}</h3><div><span class=fact>{rate}</span></div></li>"
        other = "<li><h3>{title}</h3><p><b>New</b><span class=fact>Being built</span></p></li>"
        return "<ul>" + "".join((usual if x["rate"] else other).format(**x) for x in flats(k))

    read = taught([page(k) for k in range(4)], {"flats": flats(0)[:2]})
    assert not any(each["rate"] == "Being built" for each in read(page(7))["flats"])


def test_a_row_under_another_label_is_no_other_layout_of_a_field(taught):
    def page(k):
        title, first, second = invent(k, 3)
        labels = (("Author", "Publisher"), ("Material", "Colour"), ("Origin", "Grade"))[k % 3]
        rows = zip(("Code", *labels), (f"A{k}00", first, second), strict=True)
        cells = "".join(f"<tr><th>{label}</th><td>{value}</td></tr>" for label, value in rows)
        return f"<h1>{title}</h1><table class=facts>{cells}</table>"

    read = taught([page(k) for k in range(12)], {"author": invent(0, 3)[1]})
    assert [read(page(k))["author"] for k in (21, 22, 23)] == [invent(21, 3)[1], None, None]
