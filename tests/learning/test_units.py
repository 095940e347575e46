"""Look-alike siblings that their units or icons tell apart."""

import pytest
from parsel import Selector
from samples import Maker, fields, html, learned

from scrapy_prefixwrap import Wrapper, learn
from scrapy_prefixwrap.export.callback import callback, load

CHIPS = {
    "words": "<span>{number} {unit}</span>",
    "pictures": "<span><img src='/{unit}.svg'> {number}</span>",
    "captions": "<span title='{unit}'>{number}</span>",
    "icon fonts": "<span><i class='icon icon-{unit}'></i> {number}</span>",
    "icons in turn": "<img src='/{unit}.svg'><span>{number}</span>",
}
UNITS = ("beds", "baths", "acres")


def home(chip, make, lacking=()):
    numbers = {unit: make.randint(2, 9) + 10 * k for k, unit in enumerate(UNITS)}
    row = "".join(chip.format(unit=u, number=n) for u, n in numbers.items() if u not in lacking)
    return html(f"<h1>{make.name()}</h1><div>{row}</div>"), numbers


@pytest.mark.parametrize("shown", [[()], [(), (), ("beds",), ("beds", "baths")]], ids=str)
@pytest.mark.parametrize("chip", CHIPS.values(), ids=CHIPS)
def test_a_page_that_lacks_a_chip_keeps_the_others_in_their_fields(chip, shown):
    wrapper = Wrapper.loads(learned(lambda m: home(chip, m, m.choice(shown)), 16).dumps())
    extract = load(callback(wrapper).source)
    full = fields(wrapper.extract(home(chip, Maker(100))[0]))
    numbers = home(chip, Maker(100))[1]
    names = {u: name for u in UNITS for name in full if full[name].split()[0] == str(numbers[u])}
    assert len(names) == len(UNITS)
    for lacking in UNITS:
        page = home(chip, Maker(100), [lacking])[0]
        item = wrapper.extract(page)
        item.pop("_warnings", None)
        assert fields(item) == full | {names[lacking]: None}
        assert extract(Selector(page)) == item


def sized(make, unit="MB"):
    row = f"<span>{make.randint(2, 90)} files</span><span>{make.randint(2, 900)} {unit}</span>"
    return html(f"<h1>{make.name()}</h1><div>{row}</div>"), None


def test_units_that_take_turns_are_one_field():
    wrapper = learned(lambda make: sized(make, make.choice(["MB", "GB"])))
    items = [fields(wrapper.extract(sized(Maker(100), unit)[0])) for unit in ("MB", "GB")]
    assert all(all(item.values()) for item in items)


def test_a_chip_that_is_always_there_may_come_in_a_new_unit():
    item = learned(sized).extract(sized(Maker(100), "GB")[0])
    assert any("GB" in str(value) for value in item.values())


def test_a_list_of_amounts_stays_a_list():
    def recipe(make):
        lines = [f"{make.randint(1, 400)} g {make.word()}" for _ in range(make.randint(3, 8))]
        rows = "".join(f"<li>{each}</li>" for each in lines)
        return html(f"<h1>{make.name()}</h1><ul>{rows}</ul>"), lines

    page, lines = recipe(Maker(100))
    assert lines in learned(recipe).extract(page).values()


@pytest.mark.parametrize("entry", ["<tr><td>{} {}</td></tr>", "<span>{} {}</span>"])
def test_names_from_a_small_stock_are_no_units(entry):
    def page(names, k):
        lines = "".join(entry.format(name, 7 * k + n) for n, name in enumerate(names))
        return html(f"<h1>{Maker(k).name()}</h1><table>{lines}</table>")

    rows = ["Oak Elm", "Oak Fir Ash", "Oak", "Oak Elm Ash Ash", "Oak Elm Fir", "Fir Ash"]
    assert '"unit:' not in learn([page(row.split(), k) for k, row in enumerate(rows)]).dumps()
