import sqlite3
import subprocess
import sys
from contextlib import ExitStack, closing

import pytest

from scrapy_prefixwrap.errors import StoreError
from scrapy_prefixwrap.store import StoredPage, Version, open_store


@pytest.fixture
def location(tmp_path):
    return str(tmp_path / "new folder" / "store.db")


@pytest.fixture
def connect(location):
    with ExitStack() as stack:
        yield lambda queue="shop": stack.enter_context(open_store(location, queue))


def page(number):
    return StoredPage(f"http://shop.test/{number}", f"<p>£{number}\n\0\ud800", {"rank": number})


def version(number, **more):
    return Version("book", number, "learned", f"wrapper {number}", "{}", **more)


def numbers(versions):
    return [each.number for each in versions]


def test_versions_and_their_samples_come_back_whole(connect):
    first, second = version(1), version(2, note="a new field")
    store = connect()
    assert store.add(first, [page(2), page(1)])
    assert store.add(second, [page(k) for k in range(12)])
    other = connect()
    assert other.templates() == ["book"]
    assert other.history("book") == [first, second]
    assert other.in_use() == [second]
    assert other.samples("book", 1) == [page(2), page(1)]
    assert other.samples("book", 2) == [page(k) for k in range(12)]


def test_of_two_workers_that_add_the_same_version_one_is_refused(connect):
    assert connect().add(version(1), [])
    assert not connect().add(version(1), [])
    assert not connect().add(version(3), [])
    assert numbers(connect().history("book")) == [1]


def test_pin_and_roll_back(connect):
    store = connect()
    for each in version(1), version(2, beside=(1,)), version(3, beside=(1,)):
        store.add(each, [page(each.number)])
    revision = store.revision()
    assert numbers(store.in_use()) == [3, 1]
    store.pin("book", 1)
    assert (numbers(store.in_use()), store.pins()) == ([1], {"book": 1})
    assert store.revision() != revision
    back = store.roll_back("book", 2)
    assert (back.number, back.cause, back.wrapper) == (4, "rollback", "wrapper 2")
    assert (numbers(store.in_use()), store.pins()) == ([4, 1], {})
    assert store.samples("book", 4) == [page(2)]
    with pytest.raises(StoreError, match="no version 9 of template 'book'"):
        store.pin("book", 9)


def test_held_pages_pass_to_one_worker_of_the_same_queue_when_their_owner_leaves(connect):
    owner, heir = connect(), connect()
    owner.hold({"b": page(1), "a": page(2), "c": page(3)})
    owner.forget(["c"])
    assert heir.adopt() == []
    assert (heir.others(5), owner.others(5)) == ([page(2), page(1)], [])
    owner.close()
    assert connect("another spider").adopt() == []
    assert heir.adopt() == ["b", "a"]
    assert heir.adopt() == connect().adopt() == []
    assert heir.read(["a", "c"]) == {"a": page(2)}


def test_one_worker_has_the_lease(connect):
    first, second = connect(), connect()
    assert first.take_lease()
    second.drop_lease()
    assert not second.take_lease()
    first.drop_lease()
    assert second.take_lease()


def test_a_killed_worker_leaves_its_pages_and_the_lease(location, connect):
    code = (
        "import sys; from scrapy_prefixwrap.store import *; s = open_store(sys.argv[1], 'shop');"
        "s.hold({'a': StoredPage('u', 't')}); print(s.take_lease(), flush=True); input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", code, location], **pipes) as worker:
        assert worker.stdout.readline().strip() == b"True"
        store = connect()
        assert (store.adopt(), store.take_lease()) == ([], False)
        worker.kill()
    assert (store.adopt(), store.take_lease()) == (["a"], True)


@pytest.mark.parametrize(
    ("change", "message"),
    [("PRAGMA user_version = 99", "format 99"), ("PRAGMA application_id = 0", "another program")],
)
def test_a_file_that_we_cannot_read_is_left_as_it_is(tmp_path, change, message):
    path = tmp_path / "store.db"
    open_store(path).close()
    with closing(sqlite3.connect(path)) as db:
        db.execute(change)
    before = path.read_bytes()
    with pytest.raises(StoreError, match=message):
        open_store(path)
    assert path.read_bytes() == before


def test_a_file_that_is_no_database_is_named(tmp_path):
    path = tmp_path / "notes.txt"
    path.write_text("my notes\n" * 100)
    with pytest.raises(StoreError, match=r"notes\.txt: file is not a database"):
        open_store(path)
