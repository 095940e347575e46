"""The names that fields get where none are asked for."""

from samples import check, html

from scrapy_prefixwrap import Wrapper, learn

TREES = ["Oak", "Ash", "Elm", "Yew", "Birch", "Alder", "Larch", "Hazel", "Rowan", "Maple", "Pine"]


def listing(record):
    rows = (range(4 * page, 4 * page + 4) for page in range(3))
    pages = [f"<html><body><ul>{''.join(map(record, each))}</ul></body></html>" for each in rows]
    wrapper = learn(pages)
    name = wrapper.listing.name
    return name, wrapper.extract(pages[0])[name][0]


def test_the_heading_is_the_title_and_the_picture_is_the_image():
    _, record = listing(
        lambda k: (
            f"<li><div class=image>{k + 3}</div><img src='/{k}.jpg'>"
            f"<p class=title-header>{TREES[k % 2]}</p><h3>{TREES[k % 11]}wood</h3></li>"
        )
    )
    assert (record["title"], record["image"]) == ("Oakwood", "/0.jpg")


def test_a_list_is_named_after_what_its_fields_classes_share():
    name, _ = listing(
        lambda k: (
            f"<li><h3 class=recipe__title>{TREES[k % 11]}</h3>"
            f"<p class=recipe__year>{1990 + k}</p></li>"
        )
    )
    assert name == "recipes"


def test_stars_are_a_rating():
    def record(k):
        stars = "".join(f"<i class=star-{'full' if n <= k % 5 else 'empty'}></i>" for n in range(5))
        return f"<li><h3>{TREES[k % 11]}</h3><div>{stars}</div></li>"

    assert listing(record)[1]["rating"] == "1"


def test_an_empty_json_key_gives_a_name_that_a_wrapper_may_have():
    script = '<script type="application/json">{"a": {"": %d, "b": {"": %d}}}</script>'
    pages = [
        f"<html><body><h1>{TREES[k]}</h1>{script % (k, k + 9)}</body></html>" for k in range(4)
    ]
    names = Wrapper.loads(learn(pages).dumps()).field_names
    assert len(names) == 3
    assert all(name[0].isalpha() for name in names)


def test_a_role_after_a_name_names_it():
    def make(maker):
        name = maker.name()
        return html(f"<div><b>{name}</b><small>Author</small></div>"), {"author": name}

    check(make)


def item_of(layout):
    pages = [html(layout(k)) for k in range(6)]
    return learn(pages).extract(pages[1])


def test_a_main_heading_is_the_title_whatever_its_microdata_says():
    item = item_of(lambda k: f"<h1 itemprop='headline name'>{TREES[k]}</h1><p>{k + 2} rings</p>")
    assert item["title"] == "Ash"


def test_a_button_does_not_name_what_follows_it():
    def layout(k):
        tags = "".join(f"<li class=tag>{TREES[k + n].lower()}s</li>" for n in range(2 + k % 3))
        return f"<h1>{TREES[k]}</h1><div><a href=#><span>Share</span></a><ul>{tags}</ul></div>"

    assert item_of(layout)["tags"] == ["ashs", "elms", "yews"]


def test_a_link_that_always_leads_to_one_other_site_is_named_after_that_site():
    def make(maker):
        title, link = maker.name(), f"https://www.filmbase.test/{maker.word()}"
        own = "".join(f"<a href='/films/{maker.word()}'></a>" for _ in range(3))
        return html(f"<h1>{title}</h1><a href='{link}'></a><nav>{own}</nav>"), {
            "title": title,
            "filmbase_url": link,
        }

    check(make)
