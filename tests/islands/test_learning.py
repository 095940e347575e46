import json
import random

import pytest

from scrapy_prefixwrap.errors import ExampleError, LearningError
from scrapy_prefixwrap.islands import Folding, IslandExample, extract, learn


def word(rng):
    return "".join(rng.choice("bdgklmprst") + rng.choice("aeiou") for _ in range(3)).title()


def stock(rng):
    return [
        {
            "name": " ".join(word(rng) for _ in range(rng.randint(1, 3))),
            "price": f"{rng.randint(1, 400)}.{rng.randint(10, 99)}",
            "count": str(rng.randint(1, 9)),
        }
        for _ in range(rng.randint(3, 7))
    ]


def each(line, records, between=""):
    return between.join(line.format(n=n + 1, **record) for n, record in enumerate(records))


def page(body):
    menu = '<ul><li><a href="/">Home</a></li><li><a href="/help">Help</a></li></ul>'
    return f"<html><body>{menu}\n{body}\n<p>Call <b>us</b> any time</p></body></html>"


def by_column(line, cell, records, between=""):
    return "".join(
        line.format(label=field, cells=between.join(cell.format(r[field]) for r in records))
        for field in records[0]
    )


def thread(records):
    if not records:
        return ""
    first, half = records[0], (len(records) + 1) // 2
    opening = "<li><h4>{name}</h4><span>{price}</span>".format(**first)
    replies, rest = thread(records[1:half]), thread(records[half:])
    return f"{opening}<ol>{replies}</ol><em>{first['count']} votes</em></li>{rest}"


def mirrored(rs):
    return each("in {name}\n", rs) + each("paid ${price}\n", rs[::-1]) + each("#{count}\n", rs)


LAYOUTS = {
    "log": lambda rs: "STOCK\n" + each("sold {name} for ${price} (x{count})\n", rs),
    "csv": lambda rs: each("{name},{price},{count}\r\n", rs),
    "tabs": lambda rs: each("{n}\t{name}\t{price}\t{count}", rs, "\n"),
    "padded": lambda rs: each("{name:<24}{price:>8}{count:>5}\n", rs),
    "stanzas": lambda rs: each("Name: {name}\nPrice: {price}\nCount: {count}\n\n", rs),
    "one line": lambda rs: "We have " + each("{name} at {price} ({count} left)", rs, "; ") + ".",
    "json": lambda rs: json.dumps({"shop": "Corner", "stock": rs}),
    "script": lambda rs: page(f"<script>var stock = {json.dumps(rs)};</script>"),
    "attributes": lambda rs: (
        "<all>" + each('<i a="{name}" b="{price}" c="{count}"/>', rs) + "</all>"
    ),
    "rows": lambda rs: page(
        "<table><tr><th>No</th><th>Name</th><th>Price</th><th>Count</th></tr>"
        + each("<tr><td>{n}</td><td>{name}</td><td>{price}</td><td>{count}</td></tr>\n", rs)
        + "</table>"
    ),
    "cards": lambda rs: page(
        each('<div id="c{n}"><a href="/p/{n}">{name}</a> <b>{price}</b><br>{count} left</div>', rs)
    ),
    "unclosed": lambda rs: page(
        "<OL>" + each("<LI><A HREF=p{n}>{name}</A> {price} <I>{count}</I>", rs, "<P>") + "</OL>"
    ),
    "columns": lambda rs: page(
        "<table>" + by_column("<tr><th>{label}</th>{cells}</tr>\n", "<td>{}</td>", rs) + "</table>"
    ),
    "lists": lambda rs: page(by_column("<h2>{label}</h2><ul>{cells}</ul>", "<li>{}</li>", rs)),
    "xml columns": lambda rs: by_column("<{label}>\n{cells}</{label}>\n", "  <v>{}</v>\n", rs),
    "text columns": lambda rs: by_column("[{label}]\n{cells}\n", "- {}\n", rs),
    "text rows": lambda rs: by_column("{label}: {cells}\n", "{}", rs, " | "),
    "json columns": lambda rs: json.dumps({field: [r[field] for r in rs] for field in rs[0]}),
    "thread": lambda rs: page(f"<ol>{thread(rs)}</ol>"),
    "mirrored": mirrored,
}


# In these, the first record alone does not show what separates the others.
SEPARATED = {"one line", "text rows", "json columns"}


@pytest.mark.parametrize(
    ("layout", "taught"),
    [(k, n) for k in LAYOUTS for n in (None, 2, 1) if n != 1 or k not in SEPARATED],
)
def test_unseen_documents_are_read(layout, taught):
    rng = random.Random(layout)
    truths = [stock(rng) for _ in range(16)]
    texts = [LAYOUTS[layout](records) for records in truths]
    wrapper = learn([IslandExample(texts[k], truths[k][:taught]) for k in (0, 1)], texts[2:8])
    assert [extract(wrapper, text).records for text in texts] == truths


def test_two_columns_with_the_same_anchors():
    """The layout of the paper's Figure 2."""

    def table(rivers, lengths):
        rivers, lengths = (
            "".join(f"    < item > {value} < \\item >\n" for value in column)
            for column in (rivers, lengths)
        )
        return (
            f"< table >\n  < rivers >\n{rivers}  < \\rivers >\n"
            f"  < length >\n{lengths}  < \\length >\n< \\table >"
        )

    rivers, lengths = ["Elbe", "Loire", "Rio Tinto"], ["1094km", "1006km", "100km"]
    wanted = [{"river": r, "length": n} for r, n in zip(rivers, lengths, strict=True)]
    wrapper = learn([IslandExample(table(rivers, lengths), wanted)])
    assert wrapper.folding is Folding.B
    assert extract(wrapper, table(["Po", "Oder"], ["652km", "840km"])).records == [
        {"river": "Po", "length": "652km"},
        {"river": "Oder", "length": "840km"},
    ]
    uneven = extract(wrapper, table(["Po", "Oder"], ["840km"]))
    assert uneven.records == []
    assert uneven.misfit == "2 records begin, but only 1 have 'length'"


def scalar(text, value, unlabelled=()):
    return learn([IslandExample(text, [{"v": value}])], unlabelled, many=False)


@pytest.mark.parametrize(
    ("source", "typed", "shown"),
    [
        ("Salt &amp; Pepper", "salt & pepper", "Salt & Pepper"),
        ("12&nbsp;kg", "12 kg", "12 kg"),
        ("12 kg", "12\xa0kg", "12 kg"),
        ("Two\r\n   lines", "Two lines", "Two lines"),
        ("<b>Bold</b> and <i>slanted</i>", "Bold and slanted", "Bold and slanted"),
        ("One<br>Two", "One Two", "One Two"),
        ("Caf&eacute; d&#8217;Or", "Cafe\u0301 d'Or", "Café d’Or"),
        ("A<!-- aside -->B", "AB", "AB"),
        ("<![CDATA[1 < 2]]>", "1 < 2", "1 < 2"),
        ("東京タワー", "東京タワー", "東京タワー"),
    ],
)
def test_values_are_found_as_typed_and_given_as_shown(source, typed, shown):
    text = page(f"<div class=v>{source}</div>")
    wrapper = scalar(text, typed)
    assert extract(wrapper, text).records == [{"v": shown}]
    assert extract(wrapper, page("<div class=v>Other</div>")).records == [{"v": "Other"}]


def test_json_escapes_in_a_script():
    def shop(title):
        return page(f"<script>load({json.dumps({'id': 3, 'title': title})})</script>")

    title = 'A "tall" café 🎈\\'
    assert extract(scalar(shop(title), title), shop('"é"')).records == [{"v": '"é"'}]
    assert extract(scalar(shop("Plain"), "Plain"), shop(title)).records == [{"v": title}]


@pytest.mark.parametrize(
    ("value", "other"), [("Ada Byron", "Bo"), ("1,200", "7"), ("Leeds", "St. Ives, Cornwall")]
)
def test_a_part_of_one_sentence(value, other):
    texts = [
        "Ada Byron ships 1,200 crates to Leeds.",
        "Cy ships 35 crates to Hull.",
        "Di Ng ships 4 crates to Bath.",
    ]
    wrapper = scalar(texts[0], value, texts[1:])
    found = extract(wrapper, "Bo ships 7 crates to St. Ives, Cornwall.")
    assert found.records == [{"v": other}]


def test_neighbouring_data_is_no_anchor():
    texts = [page(f"<p>{who} <i>{age}</i></p><p>x <i>0</i></p>") for who, age in ["A1", "B2", "C3"]]
    wrapper = scalar(texts[0].replace("A ", "Alma "), "1", texts[1:])
    assert extract(wrapper, texts[2]).records == [{"v": "3"}]


def test_a_menu_that_names_the_value_is_not_its_place():
    def offer(town):
        return page(f"<p>Towns: Hull, Leeds, York</p><div><span>{town}</span></div>")

    wrapper = scalar(offer("Leeds"), "Leeds", [offer("Hull"), offer("York")])
    assert extract(wrapper, offer("York")).records == [{"v": "York"}]


def test_records_may_lack_a_field():
    wanted = [{"who": "Al", "tel": "12"}, {"who": "Bo", "tel": None}, {"who": "Cy", "tel": "34"}]
    wrapper = learn(
        [IslandExample(page("<h3>Al</h3><i>12</i><h3>Bo</h3><h3>Cy</h3><i>34</i>"), wanted)]
    )
    found = extract(wrapper, page("<h3>Di</h3><h3>Ed</h3><i>56</i>"))
    assert found.records == [{"who": "Di", "tel": None}, {"who": "Ed", "tel": "56"}]
    assert found.misfit is None


def test_unlabelled_documents_add_the_anchor_that_they_need():
    example = IslandExample(
        "[Al] 12; red\n[Bo] 7; blue\n", [{"who": "Al", "n": "12", "hue": "red"}]
    )
    other = "[Cy] 3, green\n[Di] 44; grey\n"
    assert extract(learn([example]), other).misfit
    assert extract(learn([example], [other]), other).records == [
        {"who": "Cy", "n": "3", "hue": "green"},
        {"who": "Di", "n": "44", "hue": "grey"},
    ]


def test_alternative_left_anchors():
    text = "tel 12\nroom 9\nphone 34\nroom 8\ntel 56\n"
    wrapper = learn([IslandExample(text, [{"n": "12"}, {"n": "34"}, {"n": "56"}])])
    assert extract(wrapper, "phone 1\nroom 2\ntel 3").records == [{"n": "1"}, {"n": "3"}]


@pytest.mark.parametrize("how", [{"rejected": [{"v": "Ink"}]}, {"complete": True}])
def test_unwanted_records_narrow_the_anchors(how):
    text = page("<div><u>new</u><s>Pen</s><u>old</u><s>Ink</s><u>old</u><s>Nib</s></div>")
    assert len(extract(learn([IslandExample(text, [{"v": "Pen"}])]), text).records) == 3
    wrapper = learn([IslandExample(text, [{"v": "Pen"}], **how)])
    assert extract(wrapper, text).records == [{"v": "Pen"}]


def test_a_rejected_pairing_selects_the_folding():
    text = "a(1) a(2) a(3) b[4] b[5] b[6]"
    wanted = [{"a": "2", "b": "5"}]
    assert learn([IslandExample(text, wanted)]).folding is Folding.B
    assert learn([IslandExample(text, wanted, [{"a": "1", "b": "4"}])]).folding is Folding.D


@pytest.mark.parametrize(
    ("examples", "message"),
    [
        ([], "no wanted value"),
        ([IslandExample("x 1", [{"a": "1", "b": None}])], "no example has a value for 'b'"),
        ([IslandExample("x 1", [{"a": 1}])], "example 1: .* must map names to strings"),
        ([IslandExample("x 1500", [{"a": "50"}])], "a '50' is not in the document"),
        (
            [IslandExample("in Leeds now", [{"a": "Leads"}], name="p.txt")],
            "p.txt: .* text is 'Leeds'",
        ),
        ([IslandExample("x 1", [{"a": "1"}], [{"a": "1"}])], "rejected {'a': '1'} .* also wanted"),
        (
            [IslandExample("x(1)", [{"a": "1"}]), IslandExample("x(2)", [], [{"a": "2"}])],
            "rejected {'a': '2'} in example 2 together with wanted {'a': '1'} in example 1",
        ),
        (
            [
                IslandExample(
                    "(1) (2) (3) [4] [5] [6]",
                    [{"a": "1", "b": "5"}, {"a": "2", "b": "4"}, {"a": "3", "b": "6"}],
                )
            ],
            "no folding from A to D satisfy wanted",
        ),
    ],
)
def test_bad_examples_are_named(examples, message):
    with pytest.raises(ExampleError, match=message):
        learn(examples)


def test_the_search_stops_at_its_budget():
    records = stock(random.Random(0))
    with pytest.raises(LearningError, match="within 50 steps"):
        learn([IslandExample(LAYOUTS["rows"](records), records)], steps=50)
