"""Labelled rows and tables."""

import pytest
from samples import Maker, check, each, fields, html, learned

from scrapy_prefixwrap import learn

LABELS = ("Colour", "Maker", "Material", "Origin")
LAYOUTS = {
    "table": ("<table>{}</table>", "<tr><th>{label}</th><td>{value}</td></tr>"),
    "definitions": ("<dl>{}</dl>", "<dt>{label}</dt><dd>{value}</dd>"),
    "bold": ("<p>{}</p>", "<b>{label}:</b> {value}<br>"),
    "one text": ("<ul>{}</ul>", "<li>{label}: {value}</li>"),
    "headings": ("<div>{}</div>", "<h3>{label}</h3><div>{value}</div>"),
}


def labelled(layout, values):
    around, row = LAYOUTS[layout]
    return html(around.format(each(row, ({"label": k, "value": v} for k, v in values.items()))))


@pytest.mark.parametrize("layout", LAYOUTS)
def test_rows_that_come_and_go_are_read_by_label(layout):
    def make(maker):
        values = {label: maker.name() for label in LABELS if maker.random() < 0.8}
        return labelled(layout, values), {label.lower(): values.get(label) for label in LABELS}

    check(make)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_moved_and_unknown_rows_shift_nothing(layout):
    wrapper = learned(lambda maker: (labelled(layout, {k: maker.name() for k in LABELS}), None))
    item = wrapper.extract(
        labelled(layout, {"Origin": "Peru", "Age": "Old", "Colour": "Red", "Maker": "Ann"})
    )
    assert [item[label.lower()] for label in LABELS] == ["Red", "Ann", None, "Peru"]


def test_labels_that_never_repeat_are_pairs():
    def make(maker):
        values = {name: maker.name() for name in maker.names(3, 7)}
        pairs = [{"label": label, "value": value} for label, value in values.items()]
        return labelled("definitions", values), {"items": pairs}

    check(make)


def test_a_heading_that_takes_few_values_is_a_value():
    def make(maker):
        title, names = f"{maker.choice(['Jazz', 'Folk'])} bands: {maker.word()}", maker.names(3, 9)
        cells = f"<td>Search the shop</td><td><h3>{title}</h3>{each('<a>{}</a><br>', names)}</td>"
        return html(f"<table><tr>{cells}</tr></table>"), names

    page, names = make(Maker(99))
    assert (
        names in learned(make).extract(page.replace("Jazz", "Pop").replace("Folk", "Pop")).values()
    )


def test_labels_in_any_script():
    def make(maker):
        director, year = maker.name(), str(maker.randint(1950, 2020))
        page = html(f"<div><span>导演：</span>{director}<br><span>年份：</span>{year}<br></div>")
        return page, {"导演": director, "年份": year}

    check(make)


def test_a_value_before_its_label():
    def make(maker):
        facts = {label: str(maker.randint(1, 999)) for label in ("Length", "Beam", "Draught")}
        shown = {label: value for label, value in facts.items() if maker.random() < 0.8}
        rows = "".join(f"<li><span>{v}</span><span>{k}</span></li>" for k, v in shown.items())
        return html(f"<ul>{rows}</ul>"), {label.lower(): shown.get(label) for label in facts}

    check(make)


def test_headers_name_columns_and_empty_cells_shift_nothing():
    def make(maker):
        rows = [
            {
                "town": name,
                "river": maker.name() if maker.random() < 0.6 else None,
                "founded": str(maker.randint(100, 999)),
            }
            for name in maker.names(3, 8)
        ]
        cells = ("".join(f"<td>{value or ''}</td>" for value in row.values()) for row in rows)
        head = "<tr><th>Town</th><th>River</th><th>Founded</th></tr>"
        return html(f"<table>{head}{each('<tr>{}</tr>', cells)}</table>"), {"items": rows}

    check(make)


def test_a_cell_that_spans_rows_is_in_each():
    def make(maker):
        rows, lines = [], ["<tr><th>Team</th><th>Player</th><th>Goals</th></tr>"]
        for team in maker.names(2, 4):
            players = maker.names(1, 3)
            for number, player in enumerate(players):
                rows.append({"team": team, "player": player, "goals": str(maker.randint(0, 99))})
                first = f'<td rowspan="{len(players)}">{team}</td>' * (number == 0)
                lines.append(f"<tr>{first}<td>{player}</td><td>{rows[-1]['goals']}</td></tr>")
        return html(f"<table>{''.join(lines)}</table>"), {"items": rows}

    check(make)


def across(rows, names):
    lines = (f"<th>{name}</th>" + each(f"<td>{{{name.lower()}}}</td>", rows) for name in names)
    return f"<table>{each('<tr>{}</tr>', lines)}</table>"


def test_an_empty_column_of_a_table_that_runs_across_is_no_record():
    def make(maker):
        rows = [
            {"model": n, "price": maker.price(), "maker": maker.name()} for n in maker.names(2, 6)
        ]
        return html(across(rows, ("Model", "Price", "Maker"))), rows

    page, rows = make(Maker(99))
    assert learned(make).extract(page.replace("</tr>", "<td></td></tr>"))["items"] == rows


def test_records_that_run_across_a_table():
    def make(maker):
        rows = [
            {"model": n, "price": maker.price(), "maker": maker.name()} for n in maker.names(2, 6)
        ]
        return html(across(rows, ("Model", "Price", "Maker"))), {"items": rows}

    check(make)


def test_long_rows_under_one_header_are_a_series():
    months = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split()

    def make(maker):
        rows = [
            {
                "label": m,
                "rainfall": str(maker.randint(0, 300)),
                "sunshine": str(maker.randint(0, 300)),
            }
            for m in months
        ]
        head = f"<tr><td></td>{each('<td>{}</td>', months)}</tr>"
        table = across(rows, ("Rainfall", "Sunshine")).replace("<table>", f"<table>{head}")
        return html(table), {"items": rows}

    check(make)


def test_empty_spacers_do_not_cost_a_label_its_value():
    def page(maker, spacers):
        rows = "".join(f"<div><b>{label}:</b> {maker.name()}</div>" for label in LABELS[:2])
        return html(f'<div><div class="top">Facts</div>{rows}{"<div></div>" * spacers}</div>')

    wrapper = learned(lambda maker: (page(maker, 1), None))
    assert wrapper.extract(page(Maker(99), 9)) == wrapper.extract(page(Maker(99), 1))


def test_values_from_a_small_stock_are_not_labels():
    stock = Maker(7).names(30, 30)

    def make(maker):
        rows = [{"title": maker.name(), "author": name} for name in maker.sample(stock, 3)]
        record = '<li><h3>{title}</h3><span class="author">{author}</span></li>'
        return html(f"<ul>{each(record, rows)}</ul>"), {"items": rows}

    check(make, pages=25)


def test_columns_that_change_places_do_not_pass_for_each_other():
    def table(maker, heads=("Team", "Won", "Lost")):
        rows = "".join(
            f"<tr>{each('<td>{}</td>', [name, maker.randint(0, 40), maker.randint(0, 40)])}</tr>"
            for name in maker.names(2, 5)
        )
        return html(f"<table><tr>{each('<th>{}</th>', heads)}</tr>{rows}</table>"), None

    wrapper = learned(table)
    (name,) = wrapper.field_names
    assert all(wrapper.extract(table(Maker(100))[0])[name][0].values())
    item = wrapper.extract(table(Maker(100), ("Team", "Lost", "Won"))[0])
    assert {(bool(row["team"]), row["won"], row["lost"]) for row in item[name]} == {
        (True, None, None)
    }
    assert item["_warnings"][0] == "won: its cell stands under another header"


def test_a_title_that_ends_in_a_colon_does_not_cut_its_list():
    def make(maker):
        names = maker.names(20, 30)
        names[maker.randrange(20)] = maker.choice(["Wanted:", maker.name()])
        return html(f"<ul>{each('<li><a>{}</a></li>', names)}</ul>"), {"names": names}

    check(make)


def test_a_records_labelled_value_is_kept_though_it_has_not_varied_yet():
    facts = "<li>Score: <b>{score}</b> Size: <b>{size}</b> Type: <b>{type}</b></li>"

    def make(maker, kind="HTML"):
        rows = [
            {"score": str(maker.randint(1, 999)), "size": maker.word(), "type": kind}
            for _ in range(maker.randint(3, 7))
        ]
        return html(f"<ul>{each(facts, rows)}</ul>"), rows

    page, rows = make(Maker(99), "PDF")
    assert learned(make).extract(page)["items"] == rows


def test_tabs_are_read_by_their_headings_though_a_script_fills_one():
    def make(maker):
        story, review = maker.name(), maker.name() if maker.random() < 0.4 else None
        tabs = [("Story", f"<p>{story}</p>"), ("Comments", '<iframe src="/comments"></iframe>')]
        tabs += [("Review", f"<p>{review}</p>")] * bool(review)
        body = "".join(f'<h4 class="tab">{k}</h4><div class="panel">{v}</div>' for k, v in tabs)
        return html(f"<div>{body}</div>"), {"story": story, "review": review}

    wrapper = check(make)
    page = make(Maker(0))[0].replace("Story", "Excerpt").replace("Review", "Awards")
    assert (wrapper.extract(page)["story"], wrapper.extract(page)["review"]) == (None, None)


def test_a_declared_value_is_no_label_though_it_recurs_in_one_order():
    def page(make):
        kinds = [kind for kind in ("Cloth", "Paper", "Audio") if make.random() < 0.8] or ["Cloth"]
        rows = [{"format": kind, "price": make.price()} for kind in kinds]
        row = "<li><span itemprop=format>{format}</span><i itemprop=price>{price}</i></li>"
        return html(f"<h1>{make.name()}</h1><ul>{each(row, rows)}</ul>"), rows

    text, rows = page(Maker(100))
    assert rows in learned(page).extract(text).values()


def test_lists_of_terms_under_two_labels_stay_apart():
    def terms(names, maker):
        return (
            "<dd><dl>"
            + each("<dt>{name}</dt><dd>{text}</dd>", described(names, maker))
            + "</dl></dd>"
        )

    def described(names, maker):
        return [{"name": name, "text": maker.sentence()} for name in names]

    def make(maker):
        # Some terms recur, so that they look like labels.
        inputs = [maker.choice(["data", "width", maker.word()]), *maker.names(2, 5)]
        outputs = [maker.choice(["figure", maker.word()])]
        lists = f"<dt>Inputs</dt>{terms(inputs, maker)}<dt>Outputs</dt>{terms(outputs, maker)}"
        return html(f"<h1>{maker.name()}</h1><dl>{lists}</dl>"), inputs

    wrapper = learned(make, pages=14)
    for seed in range(100, 105):
        page, inputs = make(Maker(seed))
        assert [next(iter(row.values())) for row in wrapper.extract(page)["inputs"]] == inputs


def test_a_label_that_one_sample_page_had_is_noticed_when_it_comes_again():
    def page(seed, **more):
        maker = Maker(seed)
        return labelled("table", {label: maker.name() for label in LABELS} | more)

    wrapper = learn([page(0, Finish="Matt"), *map(page, range(1, 12))])
    assert "Gloss" in str(wrapper.extract(page(20, Finish="Gloss")))
    assert "_warnings" not in wrapper.extract(page(21))


def test_a_label_under_its_value_names_it_across_a_line_break():
    def make(maker):
        rooms, baths = str(maker.randint(2, 9)), str(maker.randint(2, 9))
        chips = each(
            "<li><b>{n}</b><br><span>{word}</span></li>",
            [{"n": rooms, "word": "Rooms"}, {"n": baths, "word": "Baths"}],
        )
        return html(f"<ul>{chips}</ul>"), {"rooms": rooms, "baths": baths}

    check(make)


def test_a_colon_outside_its_label_is_no_part_of_the_value():
    def make(maker):
        status = maker.choice(["Open", "Closed"])
        return html(f"<p><b>Status</b><span>: {status}</span></p>"), {"status": status}

    check(make)


@pytest.mark.parametrize("entry", ["<b>Episode {number}</b> {name}", "Part {number}: {name}"])
def test_numbered_entries_are_a_list_however_many_a_later_page_has(entry):
    def page(names):
        rows = [{"number": number, "name": name} for number, name in enumerate(names, 1)]
        return html(f"<ul>{each(f'<li>{entry}</li>', rows)}</ul>")

    wrapper = learn(page(Maker(seed).names(4, 7)) for seed in range(8))
    names = Maker(100).names(12, 12)
    (records,) = fields(wrapper.extract(page(names))).values()
    assert [list(record.values())[-1] for record in records] == names


def test_days_that_recur_at_the_end_of_records_are_no_labels():
    def make(maker):
        days = sorted(maker.sample(range(1, 11), maker.randint(3, 5)))
        events = [{"title": maker.name(), "date": f"{day} May"} for day in days]
        shown = each("<div class=event><h3>{title}</h3><time>{date}</time></div>", events)
        return html(shown), {"items": events}

    check(make, pages=6)


@pytest.mark.parametrize("colon", ["", ":"])
def test_table_rows_with_two_labels_each_give_a_field_for_each_label(colon):
    def make(maker):
        item = {label: maker.name() for label in "make age model doors town seats".split()}
        cells = [f"<td>{label.title()}{colon}</td><td>{text}</td>" for label, text in item.items()]
        rows = [cells[k] + cells[k + 1] for k in range(0, len(cells), 2)]
        if maker.random() < 0.2:
            del rows[1]
            item["model"] = item["doors"] = None
            told = "missing, though the sample always had it"
            item["_warnings"] = [f"model: {told}", f"doors: {told}"]
        return html(f"<table>{each('<tr>{}</tr>', rows)}</table>"), item

    check(make)


def test_labels_that_differ_in_a_number_stay_labels_if_they_count_nothing():
    def make(maker):
        item = {f"vitamin_b{n}": f"{maker.randint(1, 99)} mg" for n in (1, 2, 6, 12)}
        rows = (f"<th>{name.replace('_', ' ')}</th><td>{text}</td>" for name, text in item.items())
        return html(f"<table>{each('<tr>{}</tr>', rows)}</table>"), item

    check(make)


def test_a_column_of_units_is_no_column_of_labels():
    def page(maker):
        units = {"Fat": "g", "Salt": "mg", "Energy": "kcal", "Sugar": "g", "Iron": "mg"}
        cells = ((name, maker.randint(1, 99), unit, maker.price()) for name, unit in units.items())
        return html(
            f"<table>{each('<tr>{}</tr>', (each('<td>{}</td>', c) for c in cells))}</table>"
        )

    assert "kcal" not in learn(page(Maker(seed)) for seed in range(8)).extract(page(Maker(100)))


def test_the_singular_and_the_plural_of_a_label_are_one_field():
    labels = "Country", "Countries"

    def make(maker):
        name, year = maker.name(), str(maker.randint(1950, 2020))
        facts = f"<p><b>{maker.choice(labels)}:</b> {name}</p><p><b>Year:</b> {year}</p>"
        return html(facts), {name, year}

    wrapper = learned(make)
    for seed in range(100, 106):
        page, values = make(Maker(seed))
        assert set(fields(wrapper.extract(page)).values()) == values
