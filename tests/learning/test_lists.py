"""Lists, however their records are laid out."""

from samples import Maker, check, each, fields, html, learned

from scrapy_prefixwrap import learn


def products(maker, least=3, most=8):
    return [{"name": name, "price": maker.price()} for name in maker.names(least, most)]


PRODUCT = '<li class="product"><b class="name">{name}</b> <i class="price">{price}</i></li>'


def test_a_list_of_fixed_length():
    def make(maker):
        rows = products(maker, 10, 10)
        return html(f"<ul>{each(PRODUCT, rows)}</ul>"), {"products": rows}

    check(make)


def test_an_advert_does_not_cut_a_list():
    def make(maker):
        rows = products(maker, 6, 9)
        advert = '<li class="banner"><a href="/offer"><img src="/offer.png"></a></li>'
        body = each(PRODUCT, rows[:3]) + advert + each(PRODUCT, rows[3:])
        return html(f"<ul>{body}</ul>"), {"products": rows}

    check(make)


def test_a_list_that_is_sorted_by_an_optional_is_one_list():
    def make(maker):
        dear = [row | {"discount": maker.price()} for row in products(maker, 1, 3)]
        plain = [row | {"discount": None} for row in products(maker, 0, 3)]
        reduced = PRODUCT.replace("</li>", '<s class="discount">{discount}</s></li>')
        body = each(reduced, dear) + each(PRODUCT, plain)
        return html(f"<ul>{body}</ul>"), {"products": dear + plain}

    check(make)


def test_records_that_span_siblings_stay_in_step():
    def make(maker):
        rows = [row | {"brand": maker.name()} for row in products(maker, 8, 12)]
        line = '<img src="/dot.gif"><b>{price}</b> <u class="name">{name}</u>'
        lines = (
            line.format(**row)
            + '<img src="/new.gif">' * (maker.random() < 0.3)
            + f' - <i class="brand">{row["brand"]}</i><br>'
            for row in rows
        )
        return html(f"<div>{''.join(lines)}</div>"), {"items": rows}

    check(make)


def test_a_heading_among_siblings_starts_a_group():
    def make(maker):
        days = [
            {"date": f"{maker.randint(1, 28)} May 2020", "titles": maker.names(1, 4)}
            for _ in range(maker.randint(2, 4))
        ]
        groups = (
            f"<dt>{d['date']}</dt>" + each('<dd class="title">{}</dd>', d["titles"]) for d in days
        )
        return html(f"<dl>{''.join(groups)}</dl>"), {"items": days}

    check(make)


def test_the_first_record_in_a_wrapper_of_its_own():
    def make(maker):
        rows = [{"name": n, "link": f"/{maker.word()}"} for n in maker.names(4, 7)]
        link = '<a href="{link}">{name}</a>'
        body = each(link, rows[:1]) + each(f"<p>{link}</p>", rows[1:])
        links = [{"name": row["name"], "url": row["link"]} for row in rows]
        return html(f"<div>{body}</div>"), {"items": links}

    check(make)


def test_and_parts_a_list_as_a_comma_does():
    def make(maker):
        *some, last = names = maker.names(1, 3)
        links = ", ".join(f"<a>{name}</a>" for name in some) + " and " * bool(some)
        title = maker.name()
        page = html(f"<h1>{title}</h1><p>by {links}<a>{last}</a></p>")
        return page, {"title": title, "authors": names}

    check(make)


def credits(maker, label, count):
    title, names = maker.name(), maker.names(count, count)
    links = ", ".join(f"<a>{name}</a>" for name in names)
    return html(f"<h1>{title}</h1><p><b>{label}:</b> {links}</p>"), names


def test_a_credit_is_a_list_even_if_the_sample_has_one_at_a_time():
    wrapper = learned(lambda maker: credits(maker, "Director", 1))
    page, names = credits(Maker(99), "Directors", 3)
    assert wrapper.extract(page)["director"] == names


def test_more_values_than_the_sample_had_are_reported():
    wrapper = learned(lambda maker: credits(maker, "Port", 1))
    page, names = credits(Maker(99), "Port", 2)
    item = wrapper.extract(page)
    assert item["port"] == names[0]
    assert item["_warnings"] == [
        "port: the page has more values than the sample had",
        f"no field reads {names[1]!r}",
    ]


def test_records_in_several_places_and_layouts_are_one_list():
    lead = '<article class="top"><img src="{image}"><h2><a href="{url}">{title}</a></h2></article>'
    card = '<article><h3><a href="{url}">{title}</a></h3><p><img src="{image}"></p></article>'

    def make(maker):
        rows = [
            {"title": maker.sentence(), "url": f"/{maker.word()}", "image": f"/{maker.word()}.png"}
            for _ in range(maker.randint(8, 12))
        ]
        body = (
            f"<div>{each(lead, rows[:1])}</div>"
            f"<section><div>{each(card, rows[1:4])}</div></section>"
            f"<section><div><div>{each(card, rows[4:])}</div></div></section>"
        )
        return html(f"<main>{body}</main>"), {"articles": rows}

    check(make)


def test_rows_of_a_grid_are_not_a_level_of_nesting():
    def make(maker):
        rows = products(maker, 4, 11)
        lines = (f"<ul>{each(PRODUCT, rows[k : k + 3])}</ul>" for k in range(0, len(rows), 3))
        return html(f"<div>{''.join(lines)}</div>"), {"products": rows}

    check(make)


def test_sections_with_the_same_records_are_groups():
    def make(maker):
        groups = [{"title": t, "products": products(maker, 1, 6)} for t in ("New", "Second hand")]
        body = "".join(
            f"<h2>{g['title']}</h2><ul>{each(PRODUCT, g['products'])}</ul>" for g in groups
        )
        return html(body), {"items": groups}

    check(make)


def test_one_item_for_each_record_of_a_listing():
    def make(maker):
        title, rows = maker.word(), products(maker)
        return html(f"<h1>{title}</h1><ul>{each(PRODUCT, rows)}</ul>"), (title, rows)

    wrapper = learned(make)
    page, (title, rows) = make(Maker(99))
    records = wrapper.records(wrapper.extract(page))
    assert list(map(fields, records)) == [{"title": title, **row} for row in rows]


def test_records_between_empty_lines():
    def make(maker):
        rows = [{"text": name, "price": maker.price()} for name in maker.names(3, 7)]
        return html(each("{text}<br>{price}<br><br>", rows)), {"items": rows}

    check(make)


def test_records_of_two_rows_with_the_same_tags():
    record = "<tr><td>{text}</td><td></td></tr><tr><td></td><td>{price}</td></tr>"

    def make(maker):
        rows = [{"text": name, "price": maker.price()} for name in maker.names(3, 7)]
        return html(f"<table>{each(record, rows)}</table>"), {"items": rows}

    check(make)


def test_a_record_of_an_unknown_kind_is_reported():
    wrapper = learned(lambda maker: (html(f"<ul>{each(PRODUCT, products(maker))}</ul>"), None))
    rows = products(Maker(99), 4, 4)
    odd = each(PRODUCT.replace("product", "featured"), rows[:1])
    item = wrapper.extract(html(f"<ul>{odd}{each(PRODUCT, rows[1:])}</ul>"))
    assert item["products"] == rows[1:]
    assert item["_warnings"][0] == "products: something unknown in the list was not read"
    assert rows[0]["price"] in item["_warnings"][1]


def test_siblings_of_one_declared_property_are_a_list_though_the_second_ones_share_a_word():
    def page(k, *names):
        return html(f"<h1>Book {k}</h1><ul>{each('<li itemprop=author>{}</li>', names)}</ul>")

    pages = [page(k, Maker(k).name(), *[f"{Maker(-k - 9).word()} Ito"] * (k < 3)) for k in range(9)]
    names = ["Ann Lee", "Bo Chan", "Cy Dunn"]
    assert names in learn(pages).extract(page(20, *names)).values()


def test_rows_that_a_class_numbers_have_the_same_fields():
    def make(maker):
        rows = [row | {"brand": maker.name()} for row in products(maker, 3, 7)]
        cells = "<td class=name>{name}</td><td class=brand>{brand}</td><td class=price>{price}</td>"
        body = "".join(
            f"<tr class=row-{k}>{cells.format(**row)}</tr>" for k, row in enumerate(rows)
        )
        return html(f"<table class=products>{body}</table>"), {"products": rows}

    assert "row-3" not in check(make).dumps()


def test_a_post_that_several_listings_repeat_is_a_record_like_the_others():
    def post(number):
        maker = Maker(number)
        row = {"title": maker.name(), "summary": maker.sentence(), "url": f"/{number}"}
        line = "<h2 class=title><a href={url}>{title}</a></h2><p class=summary>{summary}</p>"
        return f"<li class='post post-{number}'>{line.format(**row)}</li>", row

    def make(maker):
        lines, rows = zip(*map(post, maker.sample(range(24), 6)), strict=True)
        return html(f"<ul>{''.join(lines)}</ul>"), {"posts": list(rows)}

    check(make)


def test_articles_that_are_the_sections_of_a_page_are_no_list():
    def make(maker):
        item = {"title": maker.name(), "price": maker.price(), "description": maker.sentence()}
        menu = "<article class=links><a href=/a>About</a></article>" * 4
        body = (
            "<article class=main><h1>{title}</h1><b class=price>{price}</b><a href=/b>Buy</a>"
            "</article><section><article class=more><p class=description>{description}</p>"
            f"<a href=/m>More</a></article></section><div><div>{menu}</div></div>"
        )
        return html(f"<main>{body.format(**item)}</main>"), item

    check(make)


def test_an_empty_line_parts_records_of_bare_lines():
    def make(r):
        rows = [{"text": name, "text_2": r.name(), "text_3": r.word()} for name in r.names(3, 7)]
        lines = each("{text}<br>{text_2}<br>{text_3}<br><br>", rows)
        return html(f"<div>{lines}</div>"), {"items": rows}

    check(make)


def test_rows_whose_builds_take_turns_are_one_record():
    def make(r):
        rows = [{"text": name, "price": r.price(), "text_2": r.name()} for name in r.names(3, 7)]
        record = "<tr><td><b>{text}</b><td>{price}</tr><tr><td>{text_2}<td><b>{price}</b></tr>"
        return html(f"<table>{each(record, rows)}</table>"), {"items": rows}

    check(make)


def test_pictures_whose_caption_repeats_the_title_are_a_list_of_images():
    def make(maker):
        title, images = maker.name(), [f"/{maker.word()}.jpg" for _ in range(maker.randint(2, 5))]
        gallery = each(f"<li><img src='{{}}' alt='Photo of {title}'></li>", images)
        return html(f"<h1>{title}</h1><ul>{gallery}</ul>"), {"title": title, "images": images}

    check(make)
