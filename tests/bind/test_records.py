"""Lists of records, in the shape that is taught."""

import json

import pytest

from scrapy_prefixwrap.errors import ExampleError
from scrapy_prefixwrap.report.text import describe

BIRDS = [
    "Wren",
    "Robin",
    "Heron",
    "Swift",
    "Crow",
    "Finch",
    "Owl",
    "Tern",
    "Rook",
    "Gull",
    "Lark",
    "Kite",
    "Dove",
    "Jay",
    "Coot",
    "Teal",
]


def html(body):
    return f"<html><body><nav><a href='/'>Home</a></nav>{body}<footer>Bye</footer></body></html>"


def birds(start, count):
    return [{"bird": BIRDS[n], "seen": str(101 + 7 * n)} for n in range(start, start + count)]


SAMPLE = [birds(0, 3), birds(3, 5), birds(8, 2)]
NEW = birds(10, 6)


def cards(records):
    return "".join(f"<li><a>{r['bird']}</a> <i>{r['seen']}</i></li>" for r in records)


def listing(records):
    return html(f"<ul>{cards(records)}</ul>")


def siblings(records):
    return html("".join(f"<h3>{r['bird']}</h3><p>Seen {r['seen']} times</p>" for r in records))


def first_apart(records):
    top = f"<div class=top><h2>{records[0]['bird']}</h2><b>{records[0]['seen']}</b></div>"
    return html(f"{top}<ul>{cards(records[1:])}</ul>")


def by_column(records):
    rows = ("".join(f"<td>{r[name]}</td>" for r in records) for name in ("bird", "seen"))
    return html("<table><tr><th>Bird</th>{}</tr><tr><th>Seen</th>{}</tr></table>".format(*rows))


def in_one_text(records):
    return html("<pre>" + "".join(f"[{r['bird']}] seen={r['seen']};\n" for r in records) + "</pre>")


def plain_text(records):
    return "LOG\n" + "".join(f"saw {r['bird']} ({r['seen']})\n" for r in records)


def xml(records):
    items = "".join(f"<item><link>{r['bird']}</link><n>{r['seen']}</n></item>" for r in records)
    return f"<?xml version='1.0'?><rss>{items}</rss>"


def api(records):
    return json.dumps({"page": 1, "hits": [{"n": int(r["seen"]), "b": r["bird"]} for r in records]})


LAYOUTS = [listing, siblings, by_column, in_one_text, plain_text, xml, api]


@pytest.mark.parametrize("layout", [*LAYOUTS, first_apart])
def test_records_stay_together(taught, layout):
    read = taught(list(map(layout, SAMPLE)), {"birds": SAMPLE[0]}, {"birds": SAMPLE[1]})
    assert read(layout(NEW)) == {"birds": NEW}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("pages", [1, 3])
def test_one_record_stands_for_its_list(taught, layout, pages):
    read = taught(list(map(layout, SAMPLE[:pages])), {"birds": SAMPLE[0][:1]})
    assert read(layout(NEW)) == {"birds": NEW}


def test_a_list_that_headings_cut_in_two_is_one_list(taught):
    def page(records):
        first, rest = cards(records[:2]), cards(records[2:])
        return html(f"<h2>Rare</h2><ul class=a>{first}</ul><h2>Common</h2><ul class=b>{rest}</ul>")

    sample = [birds(0, 5), birds(5, 4), birds(2, 6)]
    assert taught(list(map(page, sample)), {"birds": sample[0]})(page(NEW)) == {"birds": NEW}


def test_columns_of_different_lengths_are_not_paired(taught):
    read = taught(list(map(by_column, SAMPLE)), {"birds": SAMPLE[0]})
    item = read(by_column(NEW).replace(f"<td>{NEW[1]['seen']}</td>", ""))
    assert not item["birds"]
    assert item.get("_warnings") or item["_error"]


def nested(groups):
    return html(
        "".join(f"<div><h2>{g['place']}</h2><ul>{cards(g['birds'])}</ul></div>" for g in groups)
    )


def headed(groups):
    rows = "".join(f"<li class=place>{g['place']}</li>{cards(g['birds'])}" for g in groups)
    return html(f"<ul>{rows}</ul>")


def grouped(*places):
    return [{"place": place, "birds": birds(start, count)} for place, start, count in places]


GROUPS = [
    grouped(("Marsh", 0, 3), ("Cliff", 3, 1), ("Park", 4, 2)),
    grouped(("Wood", 6, 1), ("Dune", 7, 3)),
    grouped(("Moor", 2, 2), ("Lake", 9, 1)),
]
NEW_GROUPS = grouped(("Bay", 10, 2), ("Hill", 12, 1), ("Farm", 13, 3))


def flattened(groups):
    return [{"place": group["place"], **bird} for group in groups for bird in group["birds"]]


@pytest.mark.parametrize("layout", [nested, headed])
@pytest.mark.parametrize("shape", [list, flattened])
def test_groups_come_nested_or_flat_as_taught(taught, layout, shape):
    read = taught(list(map(layout, GROUPS)), {"all": shape(GROUPS[0])})
    assert read(layout(NEW_GROUPS)) == {"all": shape(NEW_GROUPS)}


def thread(tree):
    def comment(number, replies):
        inner = "".join(comment(*reply) for reply in replies)
        return f"<div class=c><b>{BIRDS[number]}</b>{inner}<small>{101 + 7 * number}</small></div>"

    return html("".join(comment(*each) for each in tree))


def test_a_thread_may_be_deeper_than_any_in_the_sample(taught):
    trees = [
        [(0, [(1, [])]), (2, [])],
        [(3, [(4, []), (5, [])]), (6, [(7, [])])],
        [(8, []), (9, [])],
    ]
    read = taught(list(map(thread, trees)), {"birds": SAMPLE[0]}, {"birds": SAMPLE[1]})
    deep = [(10, [(11, [(12, [(13, [(14, [])])])]), (15, [])])]
    assert read(thread(deep)) == {"birds": NEW}
    shown = " ".join(describe(read.wrapper).split())
    assert "birds = D(" in shown
    assert shown.endswith("birds islands")


def test_one_comment_stands_for_its_replies_too(taught):
    trees = [[(0, [(1, [])]), (2, [])], [(3, [(4, []), (5, [])]), (6, [])], [(8, []), (9, [])]]
    read = taught(list(map(thread, trees)), {"birds": SAMPLE[0][:1]})
    assert read(thread([(10, [(11, [(12, [])])]), (13, [])])) == {"birds": NEW[:4]}


def with_advert(records, advert, mark="<em>Sponsored</em>"):
    ad = f"<li><a>{advert}</a> <i>999</i>{mark}</li>"
    return html(f"<ul>{cards(records[:1])}{ad}{cards(records[1:])}</ul>")


ADVERTS = ["Seed mix", "Field glass", "Nest box"]


def test_a_rejected_record_keeps_its_kind_out(taught):
    pages = list(map(with_advert, SAMPLE, ADVERTS))
    read = taught(pages, {"birds": SAMPLE[0][:1]}, reject=[{"bird": "Seed mix"}])
    assert read(with_advert(NEW, "Bird bath")) == {"birds": NEW}


def test_a_rejected_record_that_is_also_wanted_is_a_conflict(taught):
    with pytest.raises(ExampleError, match=r"example 1: nothing tells the rejected birds .*Robin"):
        taught(list(map(listing, SAMPLE)), {"birds": SAMPLE[0]}, reject=[{"bird": "Robin"}])


def test_a_text_without_the_anchors_does_not_fit(taught):
    item = taught(list(map(plain_text, SAMPLE)), {"birds": SAMPLE[0]})("Service unavailable")
    assert item["birds"] is None
    assert "no anchors of birds" in item["_error"]


def test_show_says_which_kind_of_wrapper_each_field_uses(taught):
    lines = describe(taught(list(map(siblings, SAMPLE)), {"birds": SAMPLE[0]}).wrapper).split("\n")
    assert [" ".join(line.split()) for line in lines[-3:]] == [
        "birds UFRE",
        "birds.bird UFRE",
        "birds.seen UFRE, part of a text",
    ]


def test_a_layout_that_only_the_unlabelled_pages_show(taught):
    def page(records, wide=()):
        def card(n, record):
            link, count = f"<a class=name>{record['bird']}</a>", f"<i class=n>{record['seen']}</i>"
            if n in wide:
                return f"<div class=wide><h2>{link}</h2><p>{count}</p></div>"
            return f"<article class=small>{link}{count}</article>"

        return html(f"<main>{''.join(card(*each) for each in enumerate(records))}</main>")

    pages = [page(birds(0, 5)), page(birds(3, 6), (1, 4)), page(birds(7, 7), (0, 2, 3))]
    assert taught(pages, {"birds": birds(0, 5)})(page(NEW, (2, 5))) == {"birds": NEW}


def test_a_copy_of_the_first_record_is_not_given_to_every_record(taught):
    def page(records):
        rows = (f"<li><a>{r['bird']}</a>{f'<i>{n}</i>' * (n != '')}</li>" for r, n in records)
        return html(f"<h1>{records[0][1]}</h1><ul>{''.join(rows)}</ul>")

    sample = [[(r, r["seen"] * (k == 0)) for k, r in enumerate(some)] for some in SAMPLE]
    read = taught(list(map(page, sample)), {"birds": SAMPLE[0][:1]})
    assert [record["seen"] for record in read(page(sample[2]))["birds"]] == ["157", None]


def discussion(tree):
    def comment(number, replies):
        inner = f"<ol class=children>{''.join(comment(*each) for each in replies)}</ol>"
        body = f"<cite>{BIRDS[number]}</cite><p>Seen <b>{101 + 7 * number}</b></p>"
        return f"<li class=comment><article>{body}</article>{inner * bool(replies)}</li>"

    return html(f"<h1>Birds</h1><ol>{''.join(comment(*each) for each in tree)}</ol>")


DISCUSSIONS = [
    [(0, [(1, []), (2, [])]), (3, [])],
    [(4, []), (5, [(6, [])]), (7, [])],
    [(8, []), (9, [])],
]


def test_replies_in_a_list_of_their_own_stay_with_their_comment(taught):
    def comments(tree):
        return [
            birds(n, 1)[0] | {"replies": [birds(k, 1)[0] for k, _ in inner]} for n, inner in tree
        ]

    read = taught(
        list(map(discussion, DISCUSSIONS)), *({"all": comments(t)} for t in DISCUSSIONS[:2])
    )
    tree = [(10, [(11, []), (12, []), (13, [])]), (14, []), (15, [(1, [])])]
    assert read(discussion(tree)) == {"all": comments(tree)}


def test_replies_of_any_depth_are_records_of_a_flat_list(taught):
    read = taught(list(map(discussion, DISCUSSIONS)), {"all": birds(0, 4)}, {"all": birds(4, 4)})
    deep = [(10, [(11, [(12, [(13, [])])]), (14, [])]), (15, [])]
    assert read(discussion(deep)) == {"all": NEW}


def test_a_table_that_is_sent_inside_a_comment(taught):
    def page(records):
        rows = "".join(f"<tr><td>{r['bird']}</td><td>{r['seen']}</td></tr>\n" for r in records)
        return html(f"<div class=later><!--\n<table>\n{rows}</table>\n--></div>")

    assert taught(list(map(page, SAMPLE)), {"birds": SAMPLE[0]})(page(NEW)) == {"birds": NEW}


def test_a_rating_that_is_drawn_as_icons(taught):
    def rated(records):
        return [{"bird": r["bird"], "rating": int(r["seen"]) % 5 + 1} for r in records]

    def page(records):
        def stars(count):
            return "<i class=star-full></i>" * count + "<i class=star-empty></i>" * (5 - count)

        rows = (
            f"<li><a>{r['bird']}</a><p class=stars>{stars(r['rating'])}</p></li>"
            for r in rated(records)
        )
        return html(f"<ul>{''.join(rows)}</ul>")

    assert taught(list(map(page, SAMPLE)), {"all": rated(SAMPLE[0])})(page(NEW)) == {
        "all": rated(NEW)
    }


def test_three_levels_of_lists_in_the_same_classes_give_each_value_once(taught):
    def menus(k):
        def dishes(m, c):
            return [{"dish": f"Dish {k}{m}{c}{d}x"} for d in range(1 + (k + m + c) % 3)]

        def courses(m):
            return [{"course": f"Course {k}{m}{c}y", "dishes": dishes(m, c)} for c in range(m + 1)]

        return [{"menu": f"Menu {k}{m}z", "courses": courses(m)} for m in range(2 + k % 2)]

    def box(style, title, inside):
        return f"<div class=pad><div class={style}>{title}</div>{''.join(inside)}</div>"

    def course(c):
        rows = (f"<div class='flex pad'><div>{d['dish']}</div></div>" for d in c["dishes"])
        return box("bold", c["course"], rows)

    def page(k):
        return "".join(box("large", m["menu"], map(course, m["courses"])) for m in menus(k))

    read = taught([page(k) for k in range(6)], {"menus": menus(0)}, {"menus": menus(1)})
    assert read(page(7)) == {"menus": menus(7)}


def test_events_between_the_typed_comments_stay_out(taught):
    def comments(k):
        return [{"by": f"User{k}{n}", "body": f"Remark {n} on {k}x"} for n in range(3)]

    def page(k):
        comment = "<div class=item><a class=who>{by}</a><p class=body>{body}</p></div>"
        event = "<div class=item><a class=who>Bot{by}</a><i>closed this</i></div>"
        return "<main>{}</main>".format("".join((comment + event).format(**c) for c in comments(k)))

    read = taught([page(k) for k in range(6)], {"comments": comments(0)}, {"comments": comments(1)})
    assert read(page(8)) == {"comments": comments(8)}


def test_a_text_does_not_end_with_its_first_paragraph_if_the_examples_have_only_one(taught):
    def parts(k):
        return [f"The first remark on lamp {k}x.", *[f"A quote of {k}y."] * (k % 4 == 3)]

    def page(k):
        first, *quotes = parts(k)
        rest = "".join(f"<blockquote>{each}</blockquote>" for each in quotes)
        return f"<h1>Lamp {k}</h1><div class=text><p>{first}</p>{rest}</div>"

    read = taught([page(k) for k in range(8)], {"body": parts(0)[0]}, {"body": parts(1)[0]})
    assert read(page(11))["body"].split() == " ".join(parts(11)).split()


def test_a_heading_in_the_first_record_of_a_group_holds_for_the_records_after_it(taught):
    def site(start, sizes):
        body, rows = "", []
        for size in sizes:
            group, place = birds(start, size), f"Lake {BIRDS[-1 - start]}mere"
            body += cards(group).replace("<li>", f"<li><h3>{place}</h3>", 1)
            rows, start = rows + [{"place": place, **each} for each in group], start + size
        return html(f"<ul>{body}</ul>"), {"birds": rows}

    pages, items = zip(site(0, [2, 3]), site(5, [1, 3, 2]), site(2, [3, 1]), strict=True)
    page, item = site(9, [3, 1, 2])
    assert taught(pages, *items[:2])(page) == item
