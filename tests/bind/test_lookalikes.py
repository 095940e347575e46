"""Values among look-alikes, of which a page may lack some."""

import json

import pytest
from parsel import Selector

from scrapy_prefixwrap import Page, Wrapper
from scrapy_prefixwrap.errors import WrapperError
from scrapy_prefixwrap.export.callback import callback, load
from scrapy_prefixwrap.learning import widen

NAMES = "Alder Birch Cedar Damson Elm Fir Gorse Hazel Ivy Juniper Kale Larch".split()
UNITS = {"beds": "bed", "baths": "bath", "area": "m²"}


def phrase(key, number):
    return f"{number} {UNITS[key]}" + "s" * (number > 1 and key != "area")


def chips(form):
    return lambda facts: "".join(
        form.format(key=key, number=n, phrase=phrase(key, n)) for key, n in facts.items()
    )


def line(sign):
    return lambda facts: sign.join(phrase(*each) for each in facts.items())


TOLD = {
    "chips": chips("<span>{phrase}</span>"),
    "pictures": chips("<span><img src='/{key}.svg'> {number}</span>"),
    "sprites": chips("<span><svg><use href='#{key}'></use></svg>{number}</span>"),
    "icons in turn": chips("<i class='icon-{key}'></i><span>{number}</span>"),
    "a line": line(" · "),
    "commas": line(", "),
}
BARE = {
    "chips": chips("<span>{number}</span>"),
    "a line": lambda facts: " | ".join(map(str, facts.values())),
}


def facts(k, *lacking):
    every = {"beds": 1 + k % 5, "baths": 1 + (k + 1) % 3, "area": 41 + 17 * k}
    return {key: number for key, number in every.items() if key not in lacking}


def item(k, *lacking):
    return dict.fromkeys(UNITS) | facts(k, *lacking)


def card(layout, k, *lacking):
    return f"<h2>{NAMES[k % 12]} House</h2><div class=facts>{layout(facts(k, *lacking))}</div>"


def home(layout, k, *lacking):
    return f"<html><body><main>{card(layout, k, *lacking)}</main></body></html>"


def sample(layout, mixed):
    """The second page of a *mixed* sample is a studio, and so are some others."""
    return [home(layout, k, *["beds"] * (mixed and k % 3 == 1)) for k in range(3, 15)]


def exported(wrapper):
    code = callback(wrapper)
    assert code.left_out == {}
    extract = load(code.source)
    return lambda page: {key: v for key, v in extract(Selector(page)).items() if key in UNITS}


@pytest.mark.parametrize("lacking", [(), ("beds",), ("baths",), ("area",), ("beds", "baths")])
@pytest.mark.parametrize("mixed", [False, True], ids=["full", "mixed"])
@pytest.mark.parametrize("layout", TOLD.values(), ids=TOLD)
def test_a_number_is_read_by_its_unit(taught, layout, mixed, lacking):
    read = taught(sample(layout, mixed), item(3))
    for k in (20, 21):  # one bed, and one bath
        found = read(page := home(layout, k, *lacking))
        found.pop("_warnings", None)
        assert found == item(k, *lacking) == exported(read.wrapper)(page)


@pytest.mark.parametrize("layout", TOLD.values(), ids=TOLD)
def test_each_record_is_read_by_its_units(taught, layout):
    def listing(*homes):
        return "".join(f"<article>{card(layout, *each)}</article>" for each in homes)

    pages = [listing(*([k + n] for n in range(3 + k % 2))) for k in (3, 8, 13, 18)]
    homes = [(30,), (31, "beds"), (32, "beds", "baths"), (33,)]
    found = taught(pages, {"homes": [item(3)]})(listing(*homes))
    assert found["homes"] == [item(*each) for each in homes]


@pytest.mark.parametrize("lacking", ["beds", "baths", "area"])
@pytest.mark.parametrize("layout", BARE.values(), ids=BARE)
def test_bare_numbers_are_null_with_a_warning_where_one_lacks(taught, layout, lacking):
    read = taught(sample(layout, False), item(3))
    assert read(page := home(layout, 22)) == item(22) == exported(read.wrapper)(page)
    found = read(page := home(layout, 22, lacking))
    assert {warning.partition(":")[0] for warning in found.pop("_warnings")} == set(UNITS)
    assert found == dict.fromkeys(UNITS) == exported(read.wrapper)(page)


@pytest.mark.parametrize("layout", BARE.values(), ids=BARE)
def test_of_bare_numbers_only_the_one_that_keeps_its_place_in_the_sample_is_read(taught, layout):
    read = taught(sample(layout, True), item(3))
    found = read(page := home(layout, 22, "beds"))
    assert "beds: nothing tells it from its look-alikes" in found.pop("_warnings")
    assert found == item(22, "beds", "baths") == exported(read.wrapper)(page)
    assert "beds: is known only by its place" in " ".join(read.wrapper.notes)


@pytest.mark.parametrize("layout", BARE.values(), ids=BARE)
def test_a_value_that_was_last_in_every_row_does_not_give_way_to_its_neighbour(taught, layout):
    read = taught(sample(layout, True), item(3))
    for k in range(20, 23):
        assert read(page := home(layout, k, "area"))["area"] is None
        assert exported(read.wrapper)(page)["area"] is None


def test_a_place_that_the_sample_shows_to_last_is_trusted(taught):
    def page(k):
        badge = "<span>New!</span>" * (k % 3 == 0)
        return f"<p><span>{NAMES[k]}</span><span>{k + 10}.05.2020</span>{badge}</p>"

    read = taught([page(k) for k in range(10)], {"by": "Alder", "on": "10.05.2020"})
    assert read(page(11)) == {"by": "Larch", "on": "21.05.2020"}


def test_teaching_again_does_not_forget_that_a_place_moves(taught):
    layout = BARE["chips"]
    wrapper = taught(sample(layout, True), {"baths": 2}, {"baths": 3}).wrapper
    wider = widen(wrapper, [Page(home(layout, k)) for k in range(20, 30)])
    assert wider.extract(home(layout, 33, "beds"))["baths"] is None


@pytest.mark.parametrize(
    ("layout", "stored"),
    [
        (TOLD["chips"], '"unit:bed"'),
        (TOLD["pictures"], '"unit:@src=/beds.svg"'),
        (TOLD["a line"], '"unit": "bed"'),
        (BARE["chips"], '"among": {"nodes": ['),
        (BARE["a line"], '"among": {"separator": "|", "count": 3}'),
    ],
)
def test_units_and_peers_are_saved(taught, layout, stored):
    wrapper = taught(sample(layout, False), item(3)).wrapper
    assert stored in json.dumps(json.loads(wrapper.dumps()))
    assert Wrapper.loads(wrapper.dumps()) == wrapper


def test_a_peer_that_the_grammar_lacks_is_refused(taught):
    data = json.loads(taught(sample(BARE["chips"], False), item(3)).wrapper.dumps())
    data["fields"][0]["sources"][0]["among"]["nodes"].append(999)
    with pytest.raises(WrapperError, match="a node that the grammar lacks"):
        Wrapper.loads(json.dumps(data))


def test_an_optional_date_does_not_repeat_the_one_that_every_page_has(taught):
    def dates(k):
        return {
            "published": f"{k + 10} May 2020",
            "updated": f"{k + 11} June 2021" * (k < 2) or None,
        }

    def page(k):
        first, second = dates(k).values()
        more = f"<br><abbr class=changed>Updated: {second}</abbr>" if second else ""
        return f"<h1>{NAMES[k]}</h1><p><abbr class=made>Published: {first}</abbr>{more}</p>"

    read = taught([page(k) for k in range(10)], dates(0), dates(1))
    assert read(page(11)) == dates(11)
    alone = taught([page(k) for k in range(10)], {"updated": dates(0)["updated"]})
    assert alone(page(11)) == {"updated": None}


def test_the_next_label_is_no_value_for_an_empty_cell(taught):
    def page(k, maker=True):
        cells = ["Maker", NAMES[k] * maker, "Seller", NAMES[11 - k] + "s"][2 * (k == 5) :]
        return f"<h1>Lamp {k}</h1><table><tr>{''.join(f'<td>{c}</td>' for c in cells)}</table>"

    items = [{"maker": NAMES[k], "seller": NAMES[11 - k] + "s"} for k in (0, 1)]
    read = taught([page(k, k != 6) for k in range(8)], *items)
    assert read(page(9, maker=False))["maker"] is None
