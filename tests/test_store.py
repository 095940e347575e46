import sqlite3
import subprocess
import sys
import time
import traceback
from contextlib import ExitStack, closing, suppress

import pytest

from scrapy_prefixwrap.errors import StoreError
from scrapy_prefixwrap.store import StoredPage, Version, curation, open_store, redis, sqlite


@pytest.fixture(params=["sqlite", "redis"])
def location(request, tmp_path):
    if request.param == "redis":
        return request.getfixturevalue("redis_server").url
    return str(tmp_path / "new folder" / "store.db")


@pytest.fixture
def connect(location):
    with ExitStack() as stack:
        yield lambda queue="shop": stack.enter_context(open_store(location, queue))


def page(number):
    return StoredPage(f"http://shop.test/{number}", f"<p>£{number}\n\0\ud800", {"rank": number})


def version(number, **more):
    return Version("book", number, "learned", f"wrapper {number}", "{}", **more)


def eventually(call):
    """The first result that is neither false nor a StoreError."""
    for _ in range(300):
        with suppress(StoreError):
            if result := call():
                return result
        time.sleep(0.1)
    return call()


def numbers(versions):
    return [each.number for each in versions]


def test_a_redis_url_may_ask_for_decoded_responses(redis_server):
    with open_store(f"{redis_server.url}?decode_responses=True") as store:
        store.add(version(1), [page(1)])
        assert (store.templates(), store.samples("book", 1)) == (["book"], [page(1)])


def test_versions_and_their_samples_come_back_whole(connect):
    first, second = version(1), version(2, note="a new field")
    store = connect()
    assert store.add(first, [page(2), page(1)])
    assert store.add(second, [page(k) for k in range(12)])
    other = connect()
    assert other.templates() == ["book"]
    assert other.history("book") == [first, second]
    assert other.in_use("book") == [second]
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
    assert numbers(store.in_use("book")) == [3, 1]
    store.pin("book", 1)
    assert (numbers(store.in_use("book")), store.pins()) == ([1], {"book": 1})
    assert store.revision() != revision
    curation.roll_back(store, "book", 2)
    back = store.version("book")
    assert (back.number, back.cause, back.wrapper) == (4, "rollback", "wrapper 2")
    assert (numbers(store.in_use("book")), store.pins()) == ([4, 1], {})
    assert store.samples("book", 4) == [page(2)]
    with pytest.raises(StoreError, match="no version 9 of template 'book'"):
        store.pin("book", 9)


def test_held_pages_pass_to_one_worker_of_the_same_queue_when_their_owner_leaves(connect):
    owner, heir = connect(), connect()
    owner.hold({"b": page(1).pack(), "a": page(2).pack(), "c": page(3).pack()})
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
        "import sys; from scrapy_prefixwrap.store import *;"
        "from scrapy_prefixwrap.store import redis; redis.LIFE_SECONDS = 2;"
        "s = open_store(sys.argv[1], 'shop');"
        "s.hold({'a': StoredPage('u', 't').pack()}); print(s.take_lease(), flush=True); input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", code, location], **pipes) as worker:
        store = connect()
        assert worker.stdout.readline().strip() == b"True"
        assert (store.adopt(), store.take_lease()) == ([], False)
        worker.kill()
    assert eventually(store.adopt) == ["a"]
    assert store.take_lease()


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


def test_a_locked_file_is_reported_and_works_again_afterwards(tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite, "BUSY_SECONDS", 0.05)
    with open_store(tmp_path / "store.db") as store:
        with closing(sqlite3.connect(tmp_path / "store.db")) as other:
            other.execute("BEGIN EXCLUSIVE")
            with pytest.raises(StoreError, match=r"store\.db: database is locked"):
                store.hold({"a": page(1).pack()})
        store.hold({"a": page(1).pack()})
        assert store.read(["a"]) == {"a": page(1)}


def test_a_full_disk_is_reported_and_costs_nothing_that_was_stored(tmp_path):
    with open_store(tmp_path / "store.db") as store:
        store.add(version(1), [page(1)])
        store._db.execute("PRAGMA max_page_count = 1")  # As small as it now is.
        with pytest.raises(StoreError, match="disk is full"):
            store.add(version(2, note="long " * 10_000), [page(2)])
        assert numbers(store.history("book")) == [1]


def test_a_file_that_was_cut_short_is_left_as_it_is(tmp_path):
    path = tmp_path / "store.db"
    open_store(path).close()
    path.write_bytes(cut := path.read_bytes()[:6000])
    with pytest.raises(StoreError, match=r"store\.db: .*malformed"):
        open_store(path)
    assert path.read_bytes() == cut


def test_a_newer_redis_store_is_left_as_it_is(redis_server):
    redis_server.client.set("prefixwrap:format", 99)
    with pytest.raises(StoreError, match="format 99"):
        open_store(redis_server.url)
    assert redis_server.client.keys() == [b"prefixwrap:format"]
    assert redis_server.client.get("prefixwrap:format") == b"99"


def test_a_damaged_version_in_redis_is_reported(redis_server):
    redis_server.client.rpush("prefixwrap:versions:book", "[1]")
    with open_store(redis_server.url) as store, pytest.raises(StoreError, match="cannot read"):
        store.history("book")


def test_a_full_redis_is_reported_and_loses_no_page(redis_server):
    with open_store(redis_server.url) as store, open_store(redis_server.url) as other:
        redis_server.client.config_set("maxmemory", 1)
        store.hold({"a": page(1).pack()})
        with pytest.raises(StoreError, match="maxmemory"):
            store.adopt()
        assert store.read(["a"]) == {"a": page(1)}
        redis_server.client.config_set("maxmemory", 0)
        assert (store.adopt(), other.others(5)) == ([], [page(1)])


@pytest.mark.parametrize("snapshot", [False, True])
def test_a_redis_restart_loses_no_page_and_no_version(redis_server, monkeypatch, snapshot):
    monkeypatch.setattr(redis, "REST_SECONDS", 0)
    with open_store(redis_server.url) as first, open_store(redis_server.url) as second:
        first.hold({"a": page(1).pack(), "b": page(2).pack()})
        first.add(version(1), [page(7)])
        if snapshot:
            redis_server.client.save()
        second.add(version(2), [page(8)])
        first.hold({"c": page(3).pack()})
        redis_server.kill()
        first.hold({"d": page(4).pack()})
        first.forget(["a"])
        assert list(first.read(["a", "b", "c", "d"])) == ["b", "c", "d"]
        with pytest.raises(StoreError, match="cannot reach"):
            first.adopt()
        redis_server.start()
        with suppress(StoreError):  # Its connection is the old one.
            second.adopt()
        assert second.adopt() == first.adopt() == second.adopt() == []
    with open_store(redis_server.url) as heir:
        assert heir.adopt() == ["b", "c", "d"]
        assert [heir.samples("book", number) for number in (1, 2)] == [[page(7)], [page(8)]]


@pytest.mark.parametrize(
    "url",
    [
        "redis://:hunter2@{}/0",
        "redis://me:hunter2@x@{}/0",
        "redis://{}/0?password=hunter2",
        "redis://{}/0?password=x@hunter2",
        "redis://:hunter2#x@{}/0",
        "redis://:hunter2/x@{}/0",
        "redis://:hunter2?x@{}/0",
        "postgres://me:hunter2@{}/0",
    ],
)
def test_a_password_is_in_no_error(redis_server, url):
    redis_server.client.config_set("requirepass", "another")
    url = url.format(f"127.0.0.1:{redis_server.port}")
    with pytest.raises(StoreError) as caught:
        open_store(url)
    assert "hunter2" not in "".join(traceback.format_exception(caught.value))


def test_link_groups_are_kept_for_each_queue(connect):
    assert connect().link_groups() == ""
    connect().save_link_groups('{"old": 1}')
    connect().save_link_groups('{"é": 2}')
    assert (connect().link_groups(), connect("other").link_groups()) == ('{"é": 2}', "")


@pytest.mark.parametrize(
    "damage",
    [
        "UPDATE versions SET beside = '[1,'",
        "UPDATE versions SET beside = '[[]]'",
        "UPDATE versions SET beside = '[7]'",
        "UPDATE versions SET samples = '['",
        *(f"UPDATE versions SET {name} = NULL" for name in sqlite._COLUMNS),
        "UPDATE versions SET wrapper = x'00ff'",
        "UPDATE versions SET time = 'noon'",
        "UPDATE samples SET page = 'text'",
        "INSERT INTO pins VALUES ('book', 'first')",
        "UPDATE state SET revision = NULL",
        "DELETE FROM state",
        "DROP TABLE pins",
    ],
)
def test_any_damaged_column_is_a_store_error(tmp_path, damage):
    def read_everything():
        with open_store(tmp_path / "store.db") as store:
            return store.revision(), store.newest(), store.in_use("book"), store.samples("book", 1)

    with open_store(tmp_path / "store.db") as store:
        store.add(version(1), [page(1)])
    assert read_everything()[-1] == [page(1)]
    with closing(sqlite3.connect(tmp_path / "store.db")) as db, db:
        db.execute(damage)
    with pytest.raises(StoreError):
        read_everything()


def test_only_the_first_write_waits_for_a_lock_that_stays(tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite, "BUSY_SECONDS", 0.2)
    path, waits = tmp_path / "store.db", []
    with open_store(path) as store, closing(sqlite3.connect(path)) as other:
        other.execute("BEGIN IMMEDIATE")
        for _ in range(3):
            with pytest.raises(StoreError, match="locked"):
                store.take_lease()
            waits += store._column("PRAGMA busy_timeout")
        other.rollback()
        assert store.take_lease()
        store.drop_lease()
        assert [*waits, *store._column("PRAGMA busy_timeout")] == [200, 0, 0, 200]


def test_a_redis_user_who_may_only_read_can_open_the_store(redis_server):
    with open_store(redis_server.url) as store:
        store.add(first := version(1), [])
        assert not store.is_read_only
    redis_server.client.execute_command("ACL SETUSER reader on >word ~* +@read +@connection")
    with open_store(redis_server.url.replace("//", "//reader:word@")) as store:
        assert (store.is_read_only, store.in_use("book")) == (True, [first])
