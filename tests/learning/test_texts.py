"""Values inside a text, and texts that are one value."""

import pytest
from samples import Maker, check, each, fields, html, learned

from scrapy_prefixwrap import learn
from scrapy_prefixwrap.learning import relearn, widen


def test_a_sentence_of_the_template_is_cut_into_its_values():
    def make(maker):
        name, count, town = maker.name(), str(maker.randint(2, 900)), maker.name()
        page = html(f"<p>{name} sent {count} parcels towards {town}.</p>")
        return page, [name, count, town]

    page, values = make(Maker(99))
    item = learned(make).extract(page)
    assert list(item.values())[2:] == ["{} sent {} parcels towards {}.".format(*values), *values]
    assert item["parcels"] == values[1]


def test_a_text_of_another_form_is_null_with_a_reason():
    wrapper = learned(
        lambda m: (html(f"<p>Size: {m.randint(1, 99)} | Colour: {m.word()}</p>"), None)
    )
    item = wrapper.extract(html("<p>Sold out</p>"))
    assert item["size"] is item["colour"] is None
    assert "size: 'Sold out' has an unknown form" in item["_warnings"]


@pytest.mark.parametrize(
    "value",
    [
        lambda m: f"{m.word().title()}, {m.word().title()}",
        lambda m: f"March {m.randint(1, 28)}, {m.randint(1990, 2020)}",
        lambda m: f"({m.randint(200, 999)}) {m.randint(200, 999)}-{m.randint(1000, 9999)}",
        lambda m: f"{m.randint(5, 30)}.50 x {m.randint(2, 5)}.25 m",
        lambda m: f"{m.randint(100, 300)} lbs.",
        lambda m: f"Rated {m.choice('ABCDEF')} for {m.word()} {m.word()} {m.word()}.",
        lambda m: f"{m.name()} of the {m.name()}",
        Maker.price,
        Maker.sentence,
    ],
)
def test_one_value_is_not_shredded(value):
    def make(maker):
        text = value(maker)
        return html(f'<p class="note">{text}</p>'), {"note": text}

    check(make)


def test_a_title_is_not_cut_at_what_the_sample_happens_to_share():
    wrapper = learned(lambda maker: (html(f"<h1>{maker.name()} ({maker.word()})</h1>"), None))
    assert wrapper.extract(html("<h1>Plain</h1>"))["title"] == "Plain"


def written(maker):
    """A writer's mark-up, and its text."""
    blocks = []
    for _ in range(maker.randint(2, 6)):
        one, word, other = maker.sentence(), maker.word(), maker.sentence()
        blocks.append((f"<p>{one} <code>{word}</code> {other}</p>", f"{one} {word} {other}"))
        if maker.random() < 0.5:
            mark_up = maker.choice(
                [
                    "<ul><li>{}</li><li>{}</li></ul>",
                    '<div class="warning"><h3>{}</h3><p>{}</p></div>',
                    "<table><tr><td>{}</td><td>{}</td></tr></table>",
                    "<pre>{}\n<b>{}</b></pre>",
                ]
            )
            words = maker.word(), maker.word()
            blocks.append((mark_up.format(*words), " ".join(words)))
    return "".join(block for block, _ in blocks), " ".join(text for _, text in blocks)


def test_a_written_document_is_one_text():
    def make(maker):
        title, (mark_up, text) = maker.name(), written(maker)
        return html(f"<div><h1>{title}</h1>{mark_up}</div>"), {"title": title, "description": text}

    check(make)


def test_reviews_are_records_for_all_their_prose():
    def make(maker):
        rows = [{"author": n, "comment": maker.sentence()} for n in maker.names(1, 5)]
        parts = '<b class="author">{author}</b><p class="comment">{comment}</p>'
        review = f'<div class="review">{parts}</div>'
        return html(f"<div>{each(review, rows)}</div>"), {"reviews": rows}

    check(make)


def test_a_heading_with_code_in_it_is_one_text():
    def make(maker):
        before, code, after = maker.name(), maker.word(), maker.word()
        page = html(f"<h1>{before} <code>{code}</code> {after}</h1>")
        return page, {"title": f"{before} {code} {after}"}

    check(make)


def test_a_price_in_several_elements_is_one_value():
    def make(maker):
        whole, cents = (price := maker.price())[1:].split(".")
        return html(f"<p><i>$</i><b>{whole}</b><sup>.{cents}</sup></p>"), {"price": price}

    check(make)


def test_an_abbreviation_does_not_end_a_text():
    def make(maker):
        name, more = maker.name(), maker.choice(["", " <abbr>SQL</abbr> Language"])
        text = name + " SQL Language" * bool(more)
        return html(f'<div class="subject">{name}{more}</div>'), {"subject": text}

    check(make)


def test_a_first_word_that_all_names_share_stays_in_them():
    def make(maker):
        name = f"Falcon {maker.randint(3, 9)} {maker.randint(1000, 9000)}X {maker.name()} Box"
        return html(f"<p class=name>{name}</p>"), {"name": name}

    check(make)


def test_a_letter_in_italics_does_not_part_a_word():
    def make(maker):
        start, letter, end = maker.word(), maker.choice(["", "u"]), maker.choice("mn")
        marked = f"<span class=weak>{letter}</span>{end}" * bool(letter)
        return html(f"<p class=name>{start}{marked}</p>"), {
            "name": start + (letter and letter + end)
        }

    check(make)


def test_a_text_that_ends_in_line_breaks_may_have_a_further_line():
    def page(*lines):
        return html(f"<div class=description>{'<br>'.join(lines)}<br><br></div>")

    wrapper = learn([page(Maker(seed).sentence()) for seed in range(6)])
    assert fields(wrapper.extract(page("One.", "Two."))) == {"description": "One. Two."}


def test_a_labelled_text_with_links_and_breaks_in_a_few_pages_is_one_value():
    def make(maker):
        parts = [
            f"{maker.sentence()} {maker.sentence()}" for _ in range(maker.choice([1, 1, 2, 3]))
        ]
        link = maker.choice(["", "", maker.word()])
        text = f"See <a href=/code>{link}</a>. " * bool(link) + "<br>".join(parts)
        page = html(f"<blockquote><span>Abstract:</span> {text}</blockquote>")
        return page, {"abstract": f"See {link}. " * bool(link) + " ".join(parts)}

    check(make)


def test_a_long_run_of_numbers_after_a_shared_word_is_learned():
    """Each further number once doubled the time, so that this never ended."""

    def make(maker):
        sizes = " ".join(str(maker.randint(10, 99)) for _ in range(60))
        text = f"Sizes {sizes} {maker.word()} {maker.word()} {maker.word()}"
        return html(f'<p class="note">{text}</p>'), {"note": text}

    check(make)


@pytest.mark.parametrize("pages", [2, 12])
def test_a_colon_that_follows_no_label_stays_with_its_word(pages):
    def make(maker):
        name = f":{maker.word()}"
        return html(f"<h1>{name}</h1>"), {"title": name}

    check(make, pages)


def test_a_heading_stays_whole_though_one_part_repeats_an_earlier_value():
    def make(maker):
        brand, model, finish = maker.name(), maker.word(), maker.word()
        heading = f"<h2><span>{brand}</span> {model} <i>{finish}</i></h2>"
        return html(f"<h1>{brand}</h1>{heading}"), f"{brand} {model} {finish}"

    page, heading = make(Maker(99))
    assert heading in learned(make).extract(page).values()


GENRES = "Drama", "Comedy", "Science Fiction", "Western", "Film Noir"


def film(maker):
    genres = maker.sample(GENRES, maker.randint(1, 3))
    town = maker.name() + maker.choice([", AB", ", BC", ""])
    facts = f"<p>Genres: {', '.join(genres)}</p><p>Town: {town}</p>"
    return html(f"<h1>{maker.name()}</h1>{facts}"), genres


def test_a_text_that_lists_terms_is_a_list_too_and_a_place_is_not():
    page, genres = film(Maker(98))
    item = learned(film).extract(page)
    assert item["genres"] == ", ".join(genres)
    assert item["genres_list"] == genres
    assert "town" in item
    assert "town_list" not in item


def test_a_list_of_terms_is_kept_through_a_widening_and_a_redesign():
    old = [film(Maker(k))[0] for k in range(12)]
    wrapper = widen(learn(old), [*old, old[0].replace("</h1>", "</h1><b>New</b>")])
    new = [page.replace("<p>", "<div><i>").replace("</p>", "</i></div>") for page in old]
    for reader, pages in (wrapper, old), (relearn(wrapper, old, new), new):
        assert [reader.extract(page)["genres_list"] for page in pages] == [
            film(Maker(k))[1] for k in range(12)
        ]


def columns_of(records):
    return [[record[name] for record in records] for name in records[0]]


def test_lines_with_a_link_here_and_there_are_one_list_of_whole_lines():
    def make(maker):
        lines, shown = [], []
        for _ in range(maker.randint(3, 8)):
            start, middle, end = (maker.word() for _ in range(3))
            link = f'<a href="/{middle}">{middle}</a>' if maker.random() < 0.3 else middle
            lines.append(f"{start} {middle} {end}")
            shown.append(f"{start} {link} {end}")
        return html(f"<ul>{each('<li>{}</li>', shown)}</ul>"), lines

    wrapper = learned(make)
    for seed in range(100, 105):
        page, lines = make(Maker(seed))
        (records,) = fields(wrapper.extract(page)).values()
        assert lines in columns_of(records)


def test_a_title_and_its_year_are_the_same_fields_with_and_without_a_link():
    def make(maker):
        films = [(name, str(maker.randint(1950, 2020))) for name in maker.names(4, 8)]
        shown = (
            f'<a href="/{maker.word()}">{name}</a> ({year})'
            if maker.random() < 0.6
            else f"{name} ({year})"
            for name, year in films
        )
        return html(f"<ul>{each('<li>{}</li>', shown)}</ul>"), films

    page, films = make(Maker(100))
    (records,) = fields(learned(make).extract(page)).values()
    for column in zip(*films, strict=True):
        assert list(column) in columns_of(records)
    assert any(record["url"] for record in records)


def test_names_of_which_only_some_are_links_are_one_list():
    def make(maker):
        names = maker.names(2, 5)
        shown = (f'<a href="/{n[:4]}">{n}</a>' if maker.random() < 0.6 else n for n in names)
        return html(f"<dl><dt>Cast</dt><dd>{', '.join(shown)}</dd></dl>"), names

    wrapper = learned(make)
    for seed in range(100, 105):
        page, names = make(Maker(seed))
        assert names in wrapper.extract(page).values()


def test_a_badge_before_some_prices_is_no_part_of_them():
    def make(maker):
        price, badge = maker.price(), f"<strong>-{maker.randint(5, 60)}%</strong> "
        return html(f"<p class=price>{badge * (maker.random() < 0.5)}{price}</p>"), price

    wrapper = learned(make)
    for seed in range(100, 106):
        page, price = make(Maker(seed))
        assert wrapper.extract(page)["price"] == price


def test_an_amount_and_the_name_after_it_are_two_values():
    def make(maker):
        values = maker.price()[1:], maker.name()
        return html("<p>{} {}</p>".format(*values)), values

    page, values = make(Maker(99))
    assert set(values) <= set(fields(learned(make).extract(page)).values())
