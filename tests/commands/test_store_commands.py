import re
from pathlib import Path

import pytest
from plants import framed, plant, truth

from scrapy_prefixwrap import Page, Wrapper, learn
from scrapy_prefixwrap.learning import relearn
from scrapy_prefixwrap.store import StoredPage, Version, open_store
from scrapy_prefixwrap.templates import jobs
from scrapy_prefixwrap.templates.drift import history_of
from scrapy_prefixwrap.templates.layout import Profile

STORE = ".scrapy/prefixwrap/nursery.db"


def add(number, cause, layout, beside=()):
    pages = [Page(layout(k), f"http://nursery.example/plant/{k}") for k in range(8)]
    wrapper = learn(pages, template="plant")
    profile = Profile.of(pages, history_of(map(wrapper.extract, pages))).dumps()
    with open_store(STORE) as store:
        version = Version("plant", number, cause, wrapper.dumps(), profile, beside)
        assert store.add(version, [StoredPage(page.url, page.text) for page in pages])


def taller(k):
    return plant(k, f'<p class="height">{k * 9} cm</p>')


def mobile(k):
    return framed(f"<h1>{truth(k)['title']}</h1><b class='price'>{truth(k)['price']}</b>")


def in_use(location=STORE):
    with open_store(location) as store:
        return {
            v.number: Wrapper.loads(v.wrapper).field_names
            for name in store.templates()
            for v in store.in_use(name)
        }, store.pins()


NAMES = ("title", "price", "origin", "reviews")


@pytest.fixture(autouse=True)
def _two_versions(run):
    add(1, "learned", plant)
    add(2, "widened", taller)


def test_list_show_history_and_explain(run):
    assert run("store list").out.splitlines()[1].split()[:5] == ["plant", "2", "1", "6", "widened"]
    assert "Δheight" in run("store show plant").out
    assert "Δheight" not in run("store show plant 1").out
    _, first, second = run("store history plant").out.splitlines()
    assert ("learned" in first, "in use" in first, "in use" in second) == (True, False, True)
    assert "The 8 pages that fit leave nothing open as a sample" in run("store explain plant").out


def test_diff(run):
    run("store edit plant --rename title=name")
    assert run("store diff plant 2").out.startswith("renamed: title to name\n")
    said = run("store diff plant 1 2").out
    assert said.startswith("new: height\nof 16 sample pages, the first reads 16 and the second 16")
    assert "\n+      <p.height>Δheight</p>" in said


def test_pin_unpin_and_rollback(run):
    assert run("store pin plant 1").out == "plant is pinned to version 1\n  gone: height\n"
    assert in_use() == ({1: NAMES}, {"plant": 1})
    run("store unpin plant")
    assert in_use() == ({2: (*NAMES, "height")}, {})
    run("store rollback plant 1")
    assert in_use() == ({3: NAMES}, {})


def test_an_edit_reaches_every_layout_and_what_is_watched(run):
    add(3, "layout", mobile, beside=(2,))
    run("store edit plant --rename title=name --drop origin")
    assert in_use() == ({5: ("name", "price"), 4: ("name", "price", "reviews", "height")}, {})
    with open_store(STORE) as store:
        watched = Profile.loads(store.version("plant", 4).profile).history.keys()
        assert ("name" in watched, watched & {"title", "origin"}) == (True, set())
        assert len(store.samples("plant", 4)) == 8


def test_an_edit_of_a_pinned_template_moves_the_pin(run):
    run("store pin plant 1")
    run("store edit plant --drop reviews")
    assert in_use() == ({3: NAMES[:3]}, {"plant": 3})


def test_export_and_import(run):
    add(3, "layout", mobile, beside=(2,))
    assert run("store export -o git").out.split() == ["git/plant.json", "git/plant+1.json"]
    for _ in range(2):  # The second deployment of the same files adds no version.
        run("store import git --store new.db")
        assert in_use("new.db") == ({2: NAMES[:2], 1: (*NAMES, "height")}, {"plant": 2})
    run("store rollback plant 1")
    run("store export -o git")
    assert sorted(path.name for path in Path("git").iterdir()) == ["plant.json", "plant.profile"]


def test_the_store_may_be_in_redis(run, redis_server):
    run("store export -o git")
    run("store import git --store", redis_server.url)
    run("store edit plant --drop height --store", redis_server.url)
    assert in_use(redis_server.url) == ({2: NAMES}, {"plant": 2})


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("list --store typo.db", "typo.db: No such file"),
        ("list --store w.json", "w.json"),
        ("show plants", "no template 'plants': did you mean 'plant'?"),
        ("show plant 9", "version 9"),
        ("pin plant 9", "version 9"),
        ("rollback plant 9", "version 9"),
        ("edit --drop title", "name a template"),
        ("edit plant --rename title=price", "is taken"),
        ("import w.json", "w.json needs w.profile beside it, or pages that fit it"),
        ("import w.json --pages stranger.html", "or pages that fit it"),
        ("import pages", "no .json files"),
        ("report -o r.html --items w.json", "w.json, line 1: not an item"),
    ],
)
def test_an_error_is_one_line_and_changes_nothing(run, learned, line, message):
    assert message in run(f"store {line}").error
    assert in_use() == ({2: (*NAMES, "height")}, {})
    assert not Path("typo.db").exists()


def test_one_of_several_stores_must_be_named(run):
    open_store(".scrapy/prefixwrap/other.db").close()
    assert "nursery.db, .scrapy/prefixwrap/other.db" in run("store list").error


def test_history_names_the_fields_of_a_list_that_a_new_layout_lost_and_added():
    def redesigned(k):
        stars = (f'<data class="stars">{1 + (k + n) % 5}</data>' for n in range(4))
        return re.sub('<p class="comment">.*?</p>', lambda _: next(stars), plant(k))

    old, new = ([Page(make(k)) for k in range(12)] for make in (plant, redesigned))
    known = jobs.LayoutData(learn(old).dumps(), Profile.of(old, {}), old)
    note = jobs.moved(known, relearn(known.wrapper, old, new), new).note
    assert note == "found 4 of 5 fields again, lost reviews.comment, new fields reviews.stars"
