"""The command, lenient teaching, and learning a taught wrapper again."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scrapy_prefixwrap import Example, Page, Wrapper, learn
from scrapy_prefixwrap.bind.teaching import teach
from scrapy_prefixwrap.cli import main
from scrapy_prefixwrap.errors import ExampleError
from scrapy_prefixwrap.learning import widen

NAMES = ["Anvil", "Bellows", "Chisel", "Drill", "Easel", "File"]


def page(n, price="<b class=price>{}</b>"):
    parts = "".join(f"<li><a>Part {n}{k}</a><i>{k + 2}0 g</i></li>" for k in range(n % 3 + 1))
    body = f"<h1>{NAMES[n]}</h1><div>{price.format(n + 11)}</div><p>Lot {n}7</p><ul>{parts}</ul>"
    return f"<html><body>{body}</body></html>"


def item(n):
    parts = [{"part": f"Part {n}{k}", "grams": 10 * k + 20} for k in range(n % 3 + 1)]
    return {"name": NAMES[n], "price": n + 11, "parts": parts}


def fields(wrapper, text):
    return {k: v for k, v in wrapper.extract(text).items() if k not in ("url", "_template")}


def test_the_command_teaches_and_shows(tmp_path, capsys):
    files = [tmp_path / f"{n}.html" for n in range(4)]
    for n, file in enumerate(files):
        file.write_text(page(n))
    examples, wrapper = tmp_path / "examples.jsonl", str(tmp_path / "wrapper.json")
    examples.write_text(json.dumps({"page": "1.html", "item": item(1) | {"sale": None}}))
    assert main(["learn", *map(str, files[:3]), "-o", wrapper, "--examples", str(examples)]) == 0
    assert "warning: sale: stays empty" in capsys.readouterr().err
    main(["extract", wrapper, str(files[3])])
    assert json.loads(capsys.readouterr().out).items() >= item(3).items()


def test_the_order_of_pages_makes_no_difference():
    pages, examples = [page(n) for n in range(4)], [Example(page(1), item(1))]
    assert learn(pages, examples=examples) == learn(pages[::-1], examples=examples)


def test_an_example_needs_its_page():
    with pytest.raises(ExampleError, match="no page of the sample has its URL"):
        learn([page(0)], examples=[Example(None, item(0), url="https://a.example/0")])


def test_a_lenient_teaching_leaves_out_what_is_not_on_the_page():
    def made(n):
        parts = [part | {"id": f"x{n}q"} for part in item(n)["parts"]]
        return item(n) | {"parts": parts, "fetched": "yesterday", "fresh": True}

    pages = [Page(page(n)) for n in range(5)]
    wrapper = teach(pages, [Example(p, made(n)) for n, p in enumerate(pages)], lenient=True)
    left_out = {note.field: note.text for note in wrapper.doubts if note.code == "left_out"}
    assert sorted(left_out) == ["fetched", "fresh", "parts.id"]
    assert "is not on the page" in left_out["fetched"]
    assert fields(wrapper, page(5)) == item(5)


def test_widening_keeps_the_fields_and_reads_the_new_variant():
    pages = [page(n) for n in range(4)]
    wrapper = learn(pages, examples=[Example(pages[1], item(1))])
    sale = "<span class=note>Sale</span><b class=price>{}</b>"
    wider = widen(wrapper, [*pages, page(4, sale)])
    assert wrapper.match(Page(page(5, sale))).unread
    assert not wider.match(Page(page(5, sale))).unread
    assert (wider.template, wider.taught) == (wrapper.template, True)
    assert fields(wider, page(5, sale)) == item(5)


def test_a_wrapper_for_plain_text_stays_taught_when_widened():
    texts = [f"Tool: {name}\nLot: {n + 30}\n" for n, name in enumerate(NAMES)]
    wrapper = learn(texts[:3], examples=[Example(texts[0], {"tool": "Anvil", "lot": 30})])
    assert fields(widen(wrapper, texts[:5]), texts[5]) == {"tool": "File", "lot": 35}


TYPED = st.sampled_from(
    [None, "", "Anvil", "anvil 11", "Part 00", "0", "g", "/", "<b>", 11, 2.0, -1]
)
ITEMS = st.dictionaries(
    st.sampled_from(["a", "b", "a.b", "url", "_c", ""]),
    st.recursive(
        TYPED | st.sampled_from([True, 10**400, "absent"]),
        lambda inner: st.lists(inner | st.dictionaries(st.sampled_from("ab"), inner), max_size=2),
        max_leaves=3,
    ),
    min_size=1,
    max_size=2,
)


@settings(max_examples=120, derandomize=True, deadline=None)
@given(ITEMS, st.lists(ITEMS, max_size=1), st.booleans())
def test_any_example_gives_a_sound_wrapper_or_an_example_error(wanted, reject, lenient):
    pages = [Page(page(n)) for n in range(3)]
    try:
        wrapper = teach(pages, [Example(pages[0], wanted, reject)], lenient=lenient)
    except ExampleError as error:
        outcome = "\n" not in str(error)
    else:
        outcome = set(fields(Wrapper.loads(wrapper.dumps()), page(0))) - {"_warnings"} <= set(
            wanted
        )
    assert outcome


def test_widening_does_not_give_a_field_the_value_beside_another_label():
    def labelled(n, label="Author"):
        return f"<h1>Lot {n}7</h1><ul><li>{label}: {NAMES[n % 6]} Smith</li></ul>"

    pages = [labelled(n) for n in range(6)]
    wrapper = learn(pages, examples=[Example(pages[0], {"lot": "Lot 07", "by": "Anvil Smith"})])
    wider = widen(wrapper, pages + [labelled(n, "Director") for n in range(6, 12)])
    assert wider.extract(labelled(13))["by"] == "Bellows Smith"
    assert wider.extract(labelled(13, "Director"))["by"] is None
