"""Look-alike cells, links and lines, which are told apart by their header, target or icon."""

from parsel import Selector
from samples import Maker, check, each, fields, html, learned

from scrapy_prefixwrap import Wrapper, learn
from scrapy_prefixwrap.export.callback import callback, load


def standings(maker):
    lacking = [name for name in ("age", "laps") if maker.random() < 0.5]
    names = [name for name in ("name", "age", "team", "laps") if name not in lacking]
    rows = [{name: maker.name() for name in names} for _ in range(maker.randint(3, 6))]
    head = each("<th>{}</th>", map(str.title, names))
    body = each("<tr>{}</tr>", (each("<td>{}</td>", row.values()) for row in rows))
    records = [dict.fromkeys(("name", "age", "team", "laps")) | row for row in rows]
    return html(f"<table><tr>{head}</tr>{body}</table>"), {"items": records}


def test_a_cell_is_known_by_its_header_where_tables_have_different_columns():
    wrapper = check(standings)
    assert Wrapper.loads(wrapper.dumps()) == wrapper
    exported = load(callback(wrapper).source)
    for page, item in map(standings, map(Maker, range(100, 106))):
        assert exported(Selector(page))["items"] == item["items"]


def test_comments_and_a_title_row_move_no_cell_from_under_its_header():
    page, item = standings(Maker(100))
    page = page.replace("<tr>", "<tr><!-- a row -->")
    page = page.replace("<table>", "<table><tr><th colspan=9>Group A</th></tr>")
    assert learned(standings).extract(page)["items"] == item["items"]


def test_links_to_different_folders_are_different_fields():
    def make(maker):
        names = {"author": maker.names(1, 3), "genre": maker.names(0, 3)}
        links = (
            f'<a href="/{folder}/{maker.word()}">{name}</a>'
            for folder, some in names.items()
            for name in some
        )
        return html(f"<p>{' '.join(links)}</p>"), names

    wrapper = learned(make)
    exported = load(callback(wrapper).source)
    for seed in range(100, 106):
        page, names = make(Maker(seed))
        item = wrapper.extract(page)
        assert [link["name"] for link in exported(Selector(page))["genres"]] == names["genre"]
        assert {key: [link["name"] for link in item[f"{key}s"]] for key in names} == names


def test_links_to_folders_in_any_order_stay_one_list():
    def make(maker):
        names = maker.names(3, 6)
        folders = ("sport", "world")
        links = (f'<a href="/{maker.choice(folders)}/{maker.word()}">{n}</a>' for n in names)
        return html(f"<p>{' '.join(links)}</p>"), names

    page, names = make(Maker(100))
    (links,) = fields(learned(make).extract(page)).values()
    assert [link["name"] for link in links] == names


def test_lines_that_only_an_icon_tells_apart_are_named_after_it():
    def make(maker):
        item = {name: maker.name() for name in ("user", "building", "flag", "tag")}
        item = {name: text if maker.random() < 0.7 else None for name, text in item.items()}
        lines = (f'<p><i class="fa fa-{name}"></i> {t}</p>' for name, t in item.items() if t)
        return html(f"<div>{''.join(lines)}</div>"), item

    check(make)


def test_cards_in_the_cells_of_a_grid_are_one_list():
    def make(maker):
        cards = [(maker.name(), maker.price()) for _ in range(3 * maker.randint(1, 3))]
        cells = [f'<td><a href="/{maker.word()}">{n}</a><br>{price}</td>' for n, price in cards]
        rows = ("".join(cells[k : k + 3]) for k in range(0, len(cells), 3))
        return html(f"<table>{each('<tr>{}</tr>', rows)}</table>"), cards

    page, cards = make(Maker(101))
    (records,) = fields(learned(make).extract(page)).values()
    assert [(record["name"], record["price"]) for record in records] == cards


def test_a_note_across_a_table_stays_with_the_row_above_it():
    def make(maker):
        rows, shown = [], ""
        for name in maker.names(4, 8):
            price, note = maker.price(), maker.choice([None, maker.sentence()])
            rows.append((price, note))
            shown += f'<tr><td><a href="/{maker.word()}">{name}</a></td><td>{price}</td></tr>'
            shown += f"<tr><td colspan=2>{note}</td></tr>" * bool(note)
        return html(f"<div class=offers><table>{shown}</table></div>"), rows

    page, rows = make(Maker(100))
    (records,) = fields(learned(make).extract(page)).values()
    assert [tuple(record.values())[2:] for record in records] == rows


def test_the_colon_of_a_label_inside_a_text_is_no_part_of_the_value():
    def page(maker, studio):
        start = maker.choice(["Genre: Drama", "Genre: War Town: Hull", "Town: York"])
        return html(f"<p>{start} {maker.name()} Studio: {studio}</p>")

    wrapper = learn(page(Maker(seed), Maker(-seed - 50).name()) for seed in range(12))
    assert wrapper.extract(page(Maker(100), "Ealing"))["studio"] == "Ealing"
