import random
from dataclasses import replace

import pytest
from bookshop import blocked, book, redesigned, shelf, truth, word

from scrapy_prefixwrap import Page, Style, learn
from scrapy_prefixwrap.templates import jobs
from scrapy_prefixwrap.templates.dispatcher import Dispatcher, Outcome
from scrapy_prefixwrap.templates.drift import DriftMonitor, history_of
from scrapy_prefixwrap.templates.layout import FIRST_REST, MAX_FAILURES, Layout, Profile
from scrapy_prefixwrap.templates.predecessors import predecessors_of
from scrapy_prefixwrap.templates.router import Router
from scrapy_prefixwrap.templates.sampling import layouts_in, sample_of
from scrapy_prefixwrap.templates.shape import Shape, ShapeIndex, sign
from scrapy_prefixwrap.templates.urls import name_for, pattern_of
from scrapy_prefixwrap.templates.waiting import (
    GATHERING,
    MAX_GROUPS,
    Group,
    PendingPage,
    Policy,
    Urgency,
    WaitingGroups,
)


def page(make, k, **more):
    return Page(make(k, **more), f"http://shop.test/p/{k}")


def layout_of(make):
    pages = [page(make, k) for k in range(20)]
    wrapper = learn(pages, template=make.__name__)
    profile = Profile.of(pages, history_of(map(wrapper.extract, pages)))
    return Layout(make.__name__, 1, "learned", wrapper, Profile.loads(profile.dumps()))


def unlike(k):
    spots = "".join(f'<p class="{word(k)}-{word(n)}">{k}</p>' for n in range(5))
    return sign(Page(f"<body>{spots}</body>"))


def test_shared_menus_and_the_number_of_records_do_not_decide_a_template():
    router = Router(Style())
    router.use([layout_of(book), layout_of(shelf)])
    assert router.route(page(shelf, 50, records=200), None).layout.template == "shelf"
    assert router.route(page(blocked, 50), None).layout is None
    assert router.route(page(book, 50), "shelf").layout is None


def test_trusting_the_url_gives_the_same_routes():
    layouts, dice = [layout_of(book), layout_of(shelf)], random.Random(1)
    router, trusted = Router(Style()), 0
    router.use(layouts)
    for k in range(300):
        make = dice.choices([book, shelf, blocked, redesigned], [60, 1, 1, 1])[0]
        fresh = Router(Style())
        fresh.use(layouts)
        route = router.route(page(make, k), None)
        assert route.layout is fresh.route(page(make, k), None).layout
        trusted += route.trusted
    assert trusted > 100


def test_the_index_finds_one_shape_among_hundreds():
    index = ShapeIndex()
    for k in range(300):
        index.add(k, Shape.of([unlike(k)]))
    index.remove(7)
    assert [index.like(unlike(k)) for k in (0, 7, 150, 400)] == [[0], [], [150], []]


def test_pages_that_are_all_unlike_do_not_pile_up():
    room = WaitingGroups(Policy())
    for k in range(MAX_GROUPS + 50):
        room.add(PendingPage(k, since=0), unlike(k))
        while due := room.due(0, Urgency.NONE):
            room.empty(due[0])
    assert room.held == len(list(room)) == MAX_GROUPS


def test_two_layouts_in_one_group_are_parted_but_an_optional_part_is_not():
    optional = "<aside><h4>Prize</h4><p>Gold</p><i>2020</i><b>UK</b></aside>"
    assert layouts_in([sign(Page(book(k, optional * (k % 2)))) for k in range(8)]) == [[*range(8)]]
    mixed = [sign(Page((book, redesigned)[k % 2](k))) for k in range(8)]
    assert layouts_in(mixed) == [[0, 2, 4, 6], [1, 3, 5, 7]]


def test_a_sample_has_the_one_page_on_which_a_field_differs():
    room = WaitingGroups(Policy())
    for k in range(30):
        language = "Welsh" if k == 23 else "English"
        group = room.add(PendingPage(k, 0), sign(Page(book(k, f"<address>{language}</address>"))))
    assert 23 in [pending.number for pending in sample_of(group, 4)]


def test_a_page_with_news_is_held_unless_the_layout_is_backing_off():
    dispatcher, layout = Dispatcher(Policy(), Style(), print), layout_of(book)
    dispatcher.use([layout])

    def is_read(k):
        return isinstance(
            dispatcher.offer(page(book, k, extra="<p>Signed</p>"), PendingPage(k, 0)), Outcome
        )

    group = dispatcher.offer(page(book, 0, extra="<p>Signed</p>"), PendingPage(0, 0))
    novelties = group.members[0].novelties
    for rest in FIRST_REST, 2 * FIRST_REST:
        layout.back_off(novelties)
        assert [is_read(k) for k in range(rest + 1)] == [True] * rest + [False]


def test_a_layout_that_backs_off_still_holds_a_page_with_other_news():
    dispatcher, layout = Dispatcher(Policy(), Style(), print), layout_of(book)
    dispatcher.use([layout])
    group = dispatcher.offer(page(book, 0, extra="<p>Signed</p>"), PendingPage(0, 0))
    layout.back_off(group.members[0].novelties)
    signed = dispatcher.offer(page(book, 1, extra="<p>Signed</p>"), PendingPage(1, 0))
    assert signed.has_unread_content
    assert dispatcher.offer(page(book, 2, extra="<h4>Prize</h4>"), PendingPage(2, 0)) is group


@pytest.mark.parametrize(("late", "has_stopped"), [([200], True), (range(101, 130, 2), False)])
def test_one_late_page_of_the_old_layout_does_not_hide_a_redesign(late, has_stopped):
    layout = layout_of(book)
    for number in (*range(1, 100), *late):
        layout.saw(number)
    group = Group(20, members=[PendingPage(k, 0) for k in range(100, 130)])
    reworded = replace(layout.profile, words=["writer", "cost", "number"])
    found = predecessors_of(group, reworded, [layout])
    assert [each.has_stopped for each in found] == [True] * has_stopped


def test_signs_that_fit_many_templates_alike_cost_no_learning():
    first = layout_of(book)
    layouts = [
        replace(
            first,
            template=f"t{k}",
            profile=replace(first.profile, words=[word(k * 3 + n) for n in range(3)]),
        )
        for k in range(20)
    ]
    group = Group(20, members=[PendingPage(k, 0) for k in range(1, 21)])
    assert len(predecessors_of(group, first.profile, layouts[:3])) == 2
    assert predecessors_of(group, first.profile, layouts) == []
    assert [each.layout for each in predecessors_of(group, layouts[7].profile, layouts)] == [
        layouts[7]
    ]


def test_urls_that_another_template_has_too_are_no_sign_of_a_redesign():
    layout, other = layout_of(book), layout_of(shelf)
    other.profile = replace(other.profile, length=layout.profile.length)
    layout.saw(1)
    group = Group(20, members=[PendingPage(k, 0) for k in range(2, 12)])
    for layouts, needed in ([layout], 0.15), ([layout, other], 0.7):
        found = predecessors_of(group, layout.profile, layouts)
        assert [each.needed for each in found if each.layout is layout] == [needed]


def test_pages_without_reviews_are_no_redesign_though_one_field_has_moved():
    def make(k):
        review = '<li><b class="by">{}</b><p class="said">{}</p><i class="town">{}</i></li>'
        reviews = (
            review.format(*map(word, (k + n, k * 3 + n + 99, k + n + 999)))
            for n in range(2 + k % 3)
        )
        listed = f"<ul>{''.join(reviews)}</ul>" if k < 20 else "No reviews yet"
        tag = "u" if k < 23 else "em"
        code = f'<{tag} class="code">SKU-{k * 7919}</{tag}>'
        return book(k, f'{code}<section class="reviews">{listed}</section>')

    layout, samples = layout_of(make), [page(make, k) for k in range(20)]
    known = jobs.LayoutData(layout.wrapper.dumps(), layout.profile, samples)
    draft = jobs.improved(known, [page(make, k) for k in range(20, 40)], True, 10)
    item = layout.wrapper.loads(draft.wrapper).extract(samples[0])
    assert (draft.cause, len(item["reviews"])) == ("widened", 2)


def test_a_value_that_the_sample_had_everywhere_is_news_when_it_changes():
    def make(k, language="English"):
        return book(k, f"<ul><li>{word(k)}</li><li>{language}</li></ul>")

    dispatcher = Dispatcher(Policy(), Style(), print)
    dispatcher.use([layout_of(make)])
    assert isinstance(dispatcher.offer(page(make, 30), PendingPage(1, 0)), Outcome)
    assert dispatcher.offer(page(make, 31, language="Welsh"), PendingPage(2, 0)).members[0].has_news


def test_an_odd_page_does_not_overtake_those_that_were_called():
    dispatcher = Dispatcher(Policy(), Style(), print)
    dispatcher.use([layout_of(book)])
    dispatcher.ready.append(PendingPage(1, 0, key="earlier"))
    assert isinstance(dispatcher.offer(page(book, 2), PendingPage(2, 0)), Outcome)
    assert dispatcher.offer(page(book, 3, isbn="unknown"), PendingPage(3, 0)) is None


def test_odd_pages_that_had_to_queue_are_not_taken_for_a_run():
    drifts = []
    dispatcher = Dispatcher(Policy(), Style(), lambda *told: drifts.append(told))
    dispatcher.use([layout_of(book)])
    dispatcher.ready.append(PendingPage(0, 0, key="earlier"))
    arrivals = [
        (page(book, k, **{} if k % 10 else {"isbn": "unknown"}), PendingPage(k, 0))
        for k in range(1, 200)
    ]
    queued = [each for each in arrivals if dispatcher.offer(*each) is None]
    assert len(queued) == 19
    for odd, pending in queued:
        pending.key = "held"
        dispatcher.offer(odd, pending)
    assert drifts == []


def test_a_further_widening_waits_for_more_of_what_is_rare():
    room, layout = WaitingGroups(Policy()), layout_of(book)
    for k in range(layout.batch):
        group = room.add(PendingPage(k, since=0), unlike(k), layout)
    assert room.due(1, Urgency.NONE) == (group, False)
    layout.cause = "widened"
    assert room.due(1, Urgency.NONE) is None
    assert room.due(1, Urgency.IDLE) == (group, True)
    assert room.due(GATHERING, Urgency.NONE) == (group, False)


def test_a_name_that_another_layout_has_is_not_given_to_other_data():
    def with_prize(markup):
        return [page(book, k, extra=markup.format(word(k))) for k in range(20, 30)]

    layout, samples = layout_of(book), [page(book, k) for k in range(20)]
    other = learn(with_prize('<p class="prize"><b>Prize:</b> <i>{}</i></p>'))
    known = jobs.LayoutData(layout.wrapper.dumps(), layout.profile, samples, [other.dumps()])
    pages = with_prize('<p class="prize"><b>Prize:</b> <i>{} money</i></p>')
    item = layout.wrapper.loads(jobs.improved(known, pages, False, 10).wrapper).extract(pages[0])
    assert item["prize"] is None
    assert any(word(20) in str(value) for key, value in item.items() if key.startswith("prize_"))


@pytest.mark.parametrize("seed", range(3))
def test_a_dip_in_coverage_is_nothing_and_a_fall_names_the_field(seed):
    dice = random.Random(seed)

    def items(count, coverage):
        for k in range(count):
            yield truth(k) | {"price": truth(k)["price"] if dice.random() < coverage else None}

    monitor = DriftMonitor(history_of(items(40, 0.9)))
    assert not any(monitor.see(item).alarms for item in [*items(1000, 0.9), *items(5000, 0.87)])
    alarms = [drift for item in items(15, 0.02) for drift in monitor.see(item).alarms]
    assert [(drift.field, drift.trait) for drift in alarms] == [("price", "filled")]


def test_a_field_that_comes_and_goes_in_runs_soon_stops_raising_alarms():
    monitor = DriftMonitor(history_of(map(truth, range(100))))
    items = (truth(k) | ({"price": None} if k % 100 < 10 else {}) for k in range(3000))
    assert sum(len(monitor.see(item).alarms) for item in items) == 2


def test_one_odd_value_is_chance_and_two_at_once_are_suspect():
    monitor = DriftMonitor(history_of(map(truth, range(500))))
    assert not monitor.see(truth(1) | {"title": "1984"}).suspect
    assert not any(monitor.see(truth(k)).suspect for k in range(5))
    observation = monitor.see(truth(1) | {"price": truth(1)["isbn"], "isbn": truth(1)["price"]})
    assert (observation.suspect, observation.deformed) == (True, ["price", "isbn"])


def test_url_patterns_and_the_names_made_from_them():
    urls = [f"https://shop.test/en/used-books/{word(k)}-{k}/index.html" for k in range(3)]
    assert set(map(pattern_of, urls)) == {"shop.test/en/used-books/*/*"}
    assert pattern_of("http://shop.test/search?q=a&page=2") == "shop.test/search?page&q"
    assert name_for(urls, taken=()) == "used-books"
    assert name_for([f"http://shop.test/sql-{word(k)}.html" for k in range(3)], ()) == "sql"
    assert name_for(["http://shop.test/7", None], taken={"page"}) == "page-2"


def article(k, kind="chapter", blocks=("<p>{}</p>",)):
    def text(n):
        return " ".join(word(k * 50 + n * 7 + w) for w in range(40))

    parts = (f"<h2>{word(k + n)}</h2>" + "".join(blocks).replace("{}", text(n)) for n in range(4))
    body = f"<div class='{kind}'><h1>{word(k)}</h1>{''.join(parts)}</div>"
    return f"<nav><a href='/{k + 1}'>Next</a></nav>{body}"


def test_a_document_is_read_at_once_however_its_writer_built_it():
    dispatcher, layout = Dispatcher(Policy(), Style(), print), layout_of(article)
    dispatcher.use([layout])
    for _ in range(MAX_FAILURES):
        layout.back_off()
    blocks = [f"<div class='{word(n)}'><p class='{word(n)}'>{{}}</p></div>" for n in range(9)]
    odd = page(article, 50, kind="glossary", blocks=blocks)
    assert dispatcher.router.route(odd, None).layout is None
    assert len(dispatcher.offer(odd, PendingPage(1, 0)).values["sections"]) == 4


def test_a_table_in_a_document_s_frame_waits_for_a_template_of_its_own_first():
    dispatcher = Dispatcher(Policy(), Style(), print)
    dispatcher.use([layout_of(article)])
    table = page(article, 50, kind="index", blocks=["<table><tr><td>{}<td><b>{}</b></table>"])
    assert dispatcher.offer(table, PendingPage(1, 0)).layout is None
    assert dispatcher.offer(table, PendingPage(1, 0, last=True)).values["title"] == word(50)


def test_a_few_pages_of_teasers_are_not_left_to_a_wrapper_for_documents():
    dispatcher = Dispatcher(Policy(), Style(), print)
    dispatcher.use([layout_of(article)])
    teasers = Page(article(50).replace("<h2>", "<h2><a href='/on'>").replace("</h2>", "</a></h2>"))
    assert dispatcher.has_document_for([page(article, 50)], None)
    assert not dispatcher.has_document_for([teasers], None)


def test_a_page_whose_text_has_no_place_is_not_widened_into_a_template():
    dispatcher = Dispatcher(Policy(), Style(), print)
    dispatcher.use([layout_of(book)])
    essay = f"<blockquote>{' '.join(map(word, range(900)))}</blockquote>"
    assert dispatcher.offer(page(book, 50, extra=essay), PendingPage(1, 0)).layout is None


@pytest.mark.parametrize("is_whole", [True, False])
def test_an_optional_field_may_be_absent_from_a_part_of_the_site(is_whole):
    monitor = DriftMonitor(
        history_of(truth(k) | ({} if k % 4 else {"price": None}) for k in range(40))
    )
    sightings = [monitor.see(truth(k) | {"price": None}, is_whole) for k in range(50)]
    assert any(each.alarms for each in sightings) != is_whole


@pytest.mark.parametrize(("folder", "needed"), [("p/", 0.15), ("", 0.7)])
def test_urls_without_a_folder_are_no_witness_of_a_redesign(folder, needed):
    layout = layout_of(book)
    layout.profile = replace(layout.profile, patterns=[f"shop.test/{folder}*"])
    layout.saw(1)
    group = Group(20, members=[PendingPage(k, 0) for k in range(2, 12)])
    assert [
        predecessor.needed for predecessor in predecessors_of(group, layout.profile, [layout])
    ] == [needed]


def test_templates_without_a_word_in_their_urls_are_named_for_what_they_are():
    def name(make):
        pages = [Page(make(k), f"http://shop.test/{k}") for k in range(8)]
        return jobs.learn_first(pages, None, True, True, None).template

    def unpriced(make):
        return lambda k: make(k).replace("£", "")

    assert [name(make) for make in (article, shelf, book)] == ["document", "category", "product"]
    assert [name(unpriced(make)) for make in (shelf, book)] == ["listing", "page"]
