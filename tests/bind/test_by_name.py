"""Fields that are asked for by name."""

import dataclasses
import json
from functools import partial

import attrs
import pydantic
import pytest
import scrapy

from scrapy_prefixwrap import Example, Page, Wrapper, learn
from scrapy_prefixwrap.bind.by_name.asked import asked_from
from scrapy_prefixwrap.bind.by_name.evidence import confidence_of
from scrapy_prefixwrap.errors import LearningError
from scrapy_prefixwrap.learning import relearn, widen
from scrapy_prefixwrap.wrapper.fields import Asked

TREES = ["Oak", "Ash", "Elm", "Yew", "Birch", "Alder", "Larch", "Hazel", "Rowan", "Maple", "Pine"]


def tree(k):
    return TREES[k % len(TREES)]


def price(k):
    return f"${12 + 7 * k}.{10 + 3 * k}"


def page(content, k=0):
    return Page(f"<html><body><main>{content}</main></body></html>", f"https://a.example/{k}")


def sample(content, count=6):
    return [page(content(k), k) for k in range(count)]


def values(wrapper, content, k=8):
    item = wrapper.extract(page(content(k), k))
    assert list(item)[:2] == ["url", "_template"]
    return dict(list(item.items())[2:])


def product(k, more=""):
    tags = "".join(f"<li>{tree(k + n + 1).lower()}</li>" for n in range(2 + k % 2))
    reviews = "".join(
        f"<div class=review><b>{tree(k + n + 3)} Smith</b>"
        f"<p class=text>It grew {k + n} feet</p></div>"
        for n in range(2 + k % 3)
    )
    return (
        f"<h1>{tree(k)} table</h1><p>{price(k)}</p><table><tr><th>UPC</th><td>A{k}7{k}X</td></tr>"
        f"<tr><th>Weight</th><td>{k + 3} kg</td></tr>"
        f"<tr><th>Foldable</th><td>{'No' if k % 2 else 'Yes'}</td></tr>{more}</table>"
        f"<ul class=tags>{tags}</ul><section>{reviews}</section>"
    )


def schema(**properties):
    return {"type": "object", "properties": properties}


def test_items_have_the_names_as_typed_and_in_their_order():
    wrapper = learn(sample(product), fields="\ufeffupc, Title,\u00a0price ,tags,url,")
    assert list(values(Wrapper.loads(wrapper.dumps()), product).items()) == [
        ("upc", "A878X"),
        ("Title", "Rowan table"),
        ("price", "$68.34"),
        ("tags", ["maple", "pine"]),
    ]
    assert wrapper.notes == ()


def test_a_schema_gives_types_and_records():
    fields = schema(
        price={"type": "number"},
        weight={"anyOf": [{"type": "integer"}, {"type": "null"}]},
        foldable={"type": "boolean"},
        article={"type": "string", "description": "The UPC of the product."},
        reviews={"type": "array", "items": {"$ref": "#/$defs/review"}},
    ) | {"$defs": {"review": schema(body={"type": "string"})}}
    wrapper = learn(sample(product), fields=fields)
    assert values(wrapper, product, 9) == {
        "price": 75.37,
        "weight": 12,
        "foldable": False,
        "article": "A979X",
        "reviews": [{"body": "It grew 9 feet"}, {"body": "It grew 10 feet"}],
    }
    assert values(wrapper, product, 8)["foldable"] is True


def test_english_names_find_labels_markup_and_kinds_in_another_language():
    def book(k):
        return (
            f"<h1>{tree(k)}wald</h1><dl><dt>Verlag:</dt><dd>{tree(k + 2)}haus</dd>"
            f"<dt>Von:</dt><dd itemprop=author>Eva {tree(k + 4)}</dd></dl>"
            f"<p>1{k}.03.2021</p><div>{k + 5},90 €</div>"
        )

    assert values(learn(sample(book), fields="author,publisher,price,date"), book) == {
        "author": "Eva Ash",
        "publisher": "Pinehaus",
        "price": "13,90 €",
        "date": "18.03.2021",
    }


def test_a_field_that_is_not_found_is_null_and_is_told_once():
    wrapper = learn(sample(product), fields="title,colour")
    assert values(wrapper, product) == {"title": "Rowan table", "colour": None}
    [note] = wrapper.notes
    assert note == "colour: not found. Give an example, or pick it in the report"


def test_a_saved_wrapper_tells_how_sure_each_field_is():
    wrapper = Wrapper.loads(learn(sample(product), fields="upc,colour").dumps())
    found = {each.name: confidence_of(each) for each in wrapper.row_fields}
    assert found["upc"] > 0.9
    assert found["colour"] == 0


@pytest.mark.parametrize("name", ["old_price", "author", "sku", "pages"])
def test_a_value_of_the_right_kind_is_not_enough(name):
    def lamp(k):
        return f"<h1>{tree(k)} Lamp</h1><p class=price>{price(k)}</p><p>{k + 3}</p><p>B-{k}0{k}</p>"

    assert values(learn(sample(lamp), fields=[name]), lamp) == {name: None}


def test_two_columns_with_the_same_claim_leave_the_field_null():
    def phones(k):
        return (
            f"<h1>{tree(k)}</h1><dl><dt>Day phone:</dt><dd>+44 20 7946 010{k}</dd>"
            f"<dt>Night phone:</dt><dd>+44 20 7946 020{k}</dd></dl>"
        )

    wrapper = learn(sample(phones), fields="phone")
    assert values(wrapper, phones) == {"phone": None}
    assert "phone=day_phone ('+44 20 7946 01" in wrapper.notes[0]
    assert "night_phone" in wrapper.notes[0]


def test_a_small_lead_over_many_columns_leaves_the_field_null():
    def dated(k, count):
        classes = ["date", *(f"date-{each.lower()}" for each in TREES[: count - 1])]
        dates = (f"<p class={c}>{10 + k + n}.0{1 + n}.2021</p>" for n, c in enumerate(classes))
        return f"<h1>{tree(k)}</h1>{''.join(dates)}"

    one, many = partial(dated, count=1), partial(dated, count=7)
    assert values(learn(sample(one), fields="date"), one) == {"date": "18.01.2021"}
    wrapper = learn(sample(many), fields="date")
    assert values(wrapper, many) == {"date": None}
    assert wrapper.notes[0].startswith("date: not found. Try date=")


def found(name, html):
    """Return what a field is on a later page, where *html* gives the pages under their heading."""

    def content(k):
        return f"<h1>{tree(k)} {tree(2 * k + 1)}</h1>{html(k)}"

    return values(learn(sample(content), fields=name), content)[name]


def test_a_known_word_is_not_taken_for_another_of_its_root():
    assert (
        found("publisher", lambda k: f"<dl><dt>Published:</dt><dd>{tree(k + 3)}</dd></dl>") is None
    )


def test_a_label_may_name_a_person_by_what_they_do():
    html = "<dl><dt>Owned by:</dt><dd>{}</dd><dt>Seen by:</dt><dd>{}</dd></dl>"
    assert found("owner", lambda k: html.format(tree(k + 3), tree(k + 5))) == "Oak"


def test_a_page_need_not_repeat_what_it_is_about():
    html = "<dl><dt>Ref:</dt><dd>{}-{}</dd></dl>"
    assert found("job_id", lambda k: html.format(tree(k + 3), k)) == "Oak-8"


@pytest.mark.parametrize(
    "forms", [("{} March", "{} May"), ("Sat {}.03.", "Sun {}.04."), ("{} days ago", "{} weeks ago")]
)
def test_a_date_needs_no_year(forms):
    date = found("date", lambda k: f"<p>{k + 2}</p><div>{forms[k % 2].format(k + 10)}</div>")
    assert date == forms[0].format(18)


@pytest.mark.parametrize("worse", ["{} Guide", "made of {} and oak"])
def test_a_bare_proper_name_is_the_likelier_brand(worse):
    def html(k):
        first = f"<p class=brand-x>{worse.format(tree(k + 3))}</p>"
        return f"<h1>{tree(k)} {k}</h1>{first}<p class=brand-y>{tree(k + 5)}</p>"

    [brand] = learn(sample(html), fields="brand").fields
    assert (brand.samples or [brand.nearest[0].sample])[0] in TREES


def test_the_url_of_a_record_is_that_of_its_title():
    def listing(k):
        rows = (
            f"<li><div><a href='/by/{3 * n}'><i></i></a></div>"
            f"<h3><a href='/{n}'>{tree(n)} {n}</a></h3></li>"
            for n in range(5 * k, 5 * k + 5)
        )
        return f"<ul>{''.join(rows)}</ul>"

    wrapper = learn(sample(listing), fields=schema(trees={"items": schema(title={}, link={})}))
    assert values(wrapper, listing)["trees"][0]["link"] == "https://a.example/40"


def test_fields_are_found_in_the_data_of_a_page_that_a_script_draws():
    def shell(k):
        data = json.dumps({"item": {"name": f"{tree(k)} {tree(k + 2)}", "price": f"{k + 3}.50"}})
        return f"<div id=app>Loading</div><script type=application/json>{data}</script>"

    wrapper = learn(sample(shell), fields="name,price")
    assert values(wrapper, shell) == {"name": "Rowan Pine", "price": "11.50"}


def records(fields, row):
    def table(k):
        rows = (f"<tr>{''.join(f'<td>{c}</td>' for c in row(n))}</tr>" for n in range(k, k + 4))
        return f"<h1>Part {k}</h1><table>{''.join(rows)}</table>"

    asked = schema(rows={"items": schema(**{name: {} for name in fields.split()})})
    wrapper = learn(sample(table), fields=asked)
    return values(wrapper, table)["rows"][0], wrapper.notes


@pytest.mark.parametrize("names", ["date grower price", "price date grower"])
def test_a_text_that_is_only_left_over_is_suggested_whatever_the_order_of_the_names(names):
    first, [note] = records(names, lambda n: (f"2021-03-{10 + n}", f"{tree(n)} Farm", price(n)))
    assert first == {"date": "2021-03-18", "grower": None, "price": "$68.34"}
    assert "Try grower=" in note
    assert " Farm')" in note


def test_a_text_that_is_left_over_must_be_of_the_right_kind():
    first, _ = records(
        "date time price", lambda n: (f"2021-03-{10 + n}", f"{tree(n)} Gate", price(n))
    )
    assert first["time"] is None


def test_a_field_does_not_take_a_value_under_another_label():
    fields = "title,price,upc,weight,finish,tags"
    assert values(learn(sample(product), fields=fields), product)["finish"] is None


def test_values_tell_a_country_in_the_language_of_the_page():
    countries = ["Kroatien", "Frankreich", "Italien", "Spanien", "Schweden"]

    def boat(k):
        texts = f"<h1>{tree(k)} 40</h1><p>{tree(k + 3)}</p><div>{countries[k % 5]}</div>"
        return Page(f"<html lang=de><body>{texts}</body></html>")

    assert learn(map(boat, range(6)), fields="country").extract(boat(8))["country"] == "Spanien"


def test_a_list_of_links_is_not_taken_for_records_that_the_page_lacks():
    def documented(k):
        links = "".join(f"<li><a href=/{n}>{tree(n)}</a> {n}</li>" for n in range(k, k + 2 + k % 2))
        return f"<h1>{tree(k)}</h1><p>{f'{tree(k)} is planted early. ' * 20}</p><ul>{links}</ul>"

    fields = schema(parameters={"items": schema(name={}, type={}, description={})})
    assert not values(learn(sample(documented), fields=fields), documented)["parameters"]


def test_an_example_wins_and_names_give_the_rest():
    pages = sample(product)
    example = Example(pages[1], {"title": "A171X"})
    wrapper = learn(pages, fields="price,title", examples=[example])
    assert values(Wrapper.loads(wrapper.dumps()), product) == {"price": "$68.34", "title": "A878X"}


def test_each_record_of_a_listing_is_an_item():
    def listing(k):
        rows = (
            f"<li><h3><a href='/{n}'>{tree(n)} {n}</a></h3><i>{price(n)}</i></li>"
            for n in range(5 * k, 5 * k + 5)
        )
        return f"<h1>Shelf {tree(k)}</h1><ul>{''.join(rows)}</ul>"

    wrapper = learn(sample(listing), fields="title,price")
    items = wrapper.records(wrapper.extract(page(listing(0))))
    assert wrapper.per_record
    assert [(each["title"], each["price"]) for each in items] == [
        (f"{tree(n)} {n}", price(n)) for n in range(5)
    ]


def test_replies_are_records_of_the_list_of_comments():
    def comment(k, replies=""):
        return (
            f"<li class=comment><b class=author>{tree(k)}</b>"
            f"<p class=text>{price(k)} is fair</p>{replies}</li>"
        )

    def post(k):
        replies = f"<ol>{''.join(comment(k + n + 1) for n in range(1 + k % 3))}</ol>"
        rest = "".join(comment(k + n + 5) for n in range(1 + k % 2))
        return f"<h1>{tree(k)}</h1><ul>{comment(k, replies)}{rest}</ul>"

    wrapper = learn(sample(post), fields=schema(comments={"items": schema(author={})}))
    authors = [each["author"] for each in values(wrapper, post, 7)["comments"]]
    assert authors == ["Hazel", "Rowan", "Maple", "Ash", "Elm"]


def test_replies_that_are_deeper_than_any_in_the_sample_are_comments_too():
    def thread(k, depth):
        own = f"<b class=author>{tree(k)} {k}</b><p class=text>{price(k)} is fair</p>"
        replies = f"<ol>{thread(k + 20, depth - 1)}</ol>" if depth else ""
        return f"<li class=comment><div class=row>{own}</div>{replies}</li>"

    def post(k, depth=None):
        threads = (thread(k + n, depth or (k + n) % 3) for n in range(2 + k % 4))
        comments = f"<h2>Comments</h2><ul>{''.join(threads)}</ul>" * (k % 2 == 0)
        return f"<h1>{tree(k)}</h1><div>{comments}</div>"

    wrapper = learn(sample(post), fields=schema(comments={"items": schema(author={}, text={})}))
    comments = values(wrapper, partial(post, depth=4))["comments"]
    assert len({each["author"] for each in comments}) == 10


def test_a_list_of_teasers_is_no_body():
    def index(k):
        teasers = (
            f"<li><h2>{tree(k + n)}</h2><p>The {tree(k + n)} grows best where the soil is deep and "
            f"damp, and a young one costs {price(k + n)}.</p></li>"
            for n in range(3 + k % 2)
        )
        return f"<h1>{tree(k)} and others</h1><ul>{''.join(teasers)}</ul>"

    asked = schema(body={}, teasers={"items": schema(title={})})
    assert values(learn(sample(index), fields=asked), index)["body"] is None


def test_a_label_names_the_whole_text_beside_it():
    def stocked(k):
        return product(k, f"<tr><th>Availability</th><td>In stock ({k + 2} available)</td></tr>")

    wrapper = learn(sample(stocked), fields="availability")
    assert values(wrapper, stocked) == {"availability": "In stock (10 available)"}


def test_a_body_is_the_whole_main_text_under_all_its_headings():
    def parts(k):
        return [f"The {tree(k + n)} grows best where the soil is deep and damp." for n in range(4)]

    def post(k):
        first, *rest = (f"<p>{each}</p>" for each in parts(k))
        return f"<h1>{tree(k)}</h1><div class=entry>{first}<h2>Step {k}</h2>{''.join(rest)}</div>"

    item = values(learn(sample(post), fields="body,paragraphs[]"), post)
    assert item["body"].split() == " ".join([parts(8)[0], "Step 8", *parts(8)[1:]]).split()
    assert item["paragraphs"] == parts(8)


def test_later_pages_supply_a_field_that_the_first_lacked():
    def coloured(k):
        return product(k, f"<tr><th>Colour</th><td>{tree(k + 5)} brown</td></tr>" * (k > 5))

    wider = widen(learn(sample(product), fields="title,color"), sample(coloured, 10))
    assert values(wider, coloured, 10) == {"title": "Pine table", "color": "Birch brown"}
    assert wider.notes == ()


def test_names_hold_through_a_redesign():
    def redesigned(k):
        return f"<article><em>{price(k)}</em><h2>{tree(k)} table</h2><u>{k}{k}</u></article>"

    wrapper = relearn(
        learn(sample(product), fields="title,price"), sample(product), sample(redesigned)
    )
    assert values(wrapper, redesigned) == {"title": "Rowan table", "price": "$68.34"}


@dataclasses.dataclass
class Plain:
    url: str
    price: float | None
    sizes: list[str]


@attrs.define
class Defined:
    price: float
    sizes: list[str]


class Model(pydantic.BaseModel):
    price: float | None = None
    sizes: list[str]


@pytest.mark.parametrize("item_class", [Plain, Defined, Model])
def test_an_item_class_is_a_schema(item_class):
    found = [(each.name, each.type, each.many) for each in asked_from(item_class)]
    assert found == [("price", "number", False), ("sizes", "string", True)]


def test_a_scrapy_item_gives_names():
    class Item(scrapy.Item):
        title = scrapy.Field()
        tags = scrapy.Field()

    assert set(asked_from(Item)) == {Asked("title"), Asked("tags", many=True)}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_schema_file_as_editors_save_it(tmp_path, encoding):
    (path := tmp_path / "s.json").write_text(json.dumps(schema(title={})), encoding=encoding)
    assert asked_from(path) == (Asked("title"),)


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        (" , ", "no field is asked for"),
        (int, "int is not an item class"),
        ({"type": "object"}, '#: it needs "properties"'),
        (schema(a={"oneOf": []}), "#/properties/a: oneOf is not supported"),
        (
            schema(a={"$ref": "other.json#/b"}),
            "#/properties/a: $ref 'other.json#/b' is not a place",
        ),
        (schema(a={"$ref": "#/b"}), "#/properties/a: $ref '#/b' leads to no schema"),
        (schema(a={"$ref": "#/properties/a"}), "#/properties/a: its $ref leads back to itself"),
        (schema(a={"items": {"$ref": "#"}}), "it refers to itself"),
        (schema(a={"items": {"type": "text"}}), "#/properties/a/items/type: 'text' is not one"),
        (schema(a=schema(b={})), "#/properties/a: an object must be in an array"),
        (schema(a="string"), "#/properties/a: a schema must be an object"),
    ],
)
def test_a_schema_that_cannot_be_served_is_refused_with_its_place(fields, message):
    with pytest.raises(LearningError) as raised:
        learn(sample(product), fields=fields)
    assert message in str(raised.value)
