"""From a home page to the right rows: kinds of page, whole rows, kept pages and whole files."""

import json
import random
import re
import signal
import sqlite3
import threading
import time
from contextlib import closing
from pathlib import Path

import pytest
from plants import fields, framed, plant, truth, word
from sites import FAST, crawled

from scrapy_prefixwrap.crawl.items import SeenRecords


def rows(name="items.jsonl"):
    return [json.loads(line) for line in Path(name).read_text("utf-8").splitlines()]


def card(k, url=None, extra=""):
    link = f'<h3><a href="{url or f"/plant/{k}"}">{truth(k)["title"]}</a></h3>'
    return f'<li>{link}<span class="price">{truth(k)["price"]}</span>{extra}</li>'


def listing(cards, more=""):
    return framed(f'<h1>Plants</h1><ul class="grid">{"".join(cards)}</ul>{more}')


def member(k):
    return framed(f"<h1>{word(k + 70)}</h1><p class=bio>Grows {word(k)} and {word(k + 3)}</p>")


def shop(count=12):
    """Plants whose height only their teasers show, beside sort orders and members."""
    cards = [card(k, extra=f"<p>Height: <b>{20 + 3 * k} cm</b></p>") for k in range(count)]
    sorts = "".join(f'<a href="/?order={key}">by {key}</a>' for key in "ab")
    members = "".join(f'<i><a href="/member/{k}">{word(k + 70)}</a></i>' for k in range(5))
    pages = {"/": listing(cards, f"<p>{sorts}</p><aside>{members}</aside>")}
    pages |= {"/?order=a": listing(cards[::-1]), "/?order=b": listing(sorted(cards, key=len))}
    pages |= {f"/member/{k}": member(k) for k in range(5)}
    return pages | {f"/plant/{k}": plant(k) for k in range(count)}


def wanted(k, *names):
    return {name: (truth(k) | {"height": f"{20 + 3 * k} cm"})[name] for name in names}


def test_own_pages_give_the_rows_and_the_same_ones_offline_in_any_order(spawn, serve):
    site = serve(shop())
    line = f"crawl {site.url} -O items.jsonl {FAST} --fields title,price,height"
    result = spawn(line)
    assert list(map(fields, rows())) == [wanted(k, "title", "price", "height") for k in range(12)]
    assert result.err.startswith("12 rows from 12 pages like /plant/*\n")
    assert re.search(r'height \(from teasers\) +100% +"20 cm", "23 cm", "26 cm"', result.err)
    assert "No rows from 5 pages like /member/*, which came near with: title" in result.err

    first, requests = Path("items.jsonl").read_text("utf-8"), len(site.asked)
    [kept] = Path(".scrapy").rglob("*.pages.sqlite")
    assert kept.stat().st_mode & 0o077 == 0
    with closing(sqlite3.connect(kept)) as database, database:
        pages = database.execute("SELECT * FROM pages").fetchall()
        random.Random(1).shuffle(pages)
        database.execute("DELETE FROM pages")
        database.executemany("INSERT INTO pages VALUES (?, ?, ?)", pages)
    kept.with_name(kept.name.replace(".pages.sqlite", ".db")).unlink()
    assert spawn(f"{line} --offline").status == 0
    assert Path("items.jsonl").read_text("utf-8") == first

    spawn(f"crawl {site.url} -O items.jsonl --fields price,origin --typed --offline")
    assert fields(rows()[2]) == {"price": 17.36, "origin": truth(2)["origin"]}
    assert len(site.asked) == requests


def test_another_order_of_arrival_gives_the_same_table(spawn, serve):
    site = serve(
        {f"/plant/{k}": plant(k, price="Sold out") if k < 6 else plant(k) for k in range(12)}
    )
    tables = []
    for seed in range(2):
        urls = random.Random(seed).sample([f"{site.url}/plant/{k}" for k in range(12)], 12)
        options = f"--fields title,price --store {seed}.db -s PREFIXWRAP_SAMPLE_MAX=6 {FAST}"
        spawn(f"crawl {' '.join(urls)} -O items.jsonl --skip /$ {options}")
        tables.append(rows())
    assert tables[0] == tables[1]
    assert [row["price"] for row in tables[0][6:]] == [truth(k)["price"] for k in range(6, 12)]


def post(k, n):
    return {"author": word(7 * k + n), "text": f"Post {n} on {word(k)} says {word(31 * k + n)}"}


def topic(k, page):
    numbers = range(3 * page - 3, min(3 * page, 2 + k))
    posts = "".join(
        f'<li><b class="author">{post(k, n)["author"]}</b><p class="text">{post(k, n)["text"]}</p>'
        f'<a href="/topic/{k}?post={n}">#</a></li>'
        for n in numbers
    )
    pager = "".join(
        f'<a href="/topic/{k}?start={3 * n}">{n + 1}</a>' for n in range(1, (4 + k) // 3) if k > 1
    )
    return framed(f"<h1>On {word(k)}</h1><ol class=posts>{posts}</ol><div>{pager}</div>")


def test_a_topic_is_one_row_with_the_posts_of_all_its_pages(spawn, serve):
    def forum(path):
        if found := re.fullmatch(r"/topic/(\d+)(?:\?(?:post|start)=(\d+))?", path):
            is_broken = path == "/topic/7?start=6"
            return None if is_broken else topic(int(found[1]), int(found[2] or 0) // 3 + 1)
        return None

    teasers = (
        f'<li><a href="/topic/{k}">On {word(k)}</a><i>{k + 2} posts</i></li>' for k in range(8)
    )
    site = serve({"/": listing(teasers)}, forum)
    record = {"type": "object", "properties": {"author": {}, "text": {}}}
    schema = {"properties": {"title": {}, "posts": {"type": "array", "items": record}}}
    Path("s.json").write_text(json.dumps(schema))
    spawn(f"crawl {site.url} -O items.jsonl {FAST} --schema s.json --include /topic/.$")
    *whole, short = rows()
    assert [row["posts"] for row in whole] == [[post(k, n) for n in range(k + 2)] for k in range(7)]
    assert not any("_warnings" in row for row in whole)
    assert short["_warnings"] == ["its lists are short, for its next page was not fetched"]


def test_the_posts_of_members_do_not_outdo_their_topics(spawn, serve):
    def posts_of(n):
        posts = (
            f'<li><h3><a href="/topic/{k}">On {word(k)}</a></h3>'
            f'<p class="text">{post(k, m)["text"]}</p></li>'
            for k in range(6)
            for m in range(2)
            if (k + m + n) % 3
        )
        return framed(f"<h2>Posts of member {n}</h2><ul>{''.join(posts)}</ul>")

    pages = {
        f"/topic/{k}": re.sub("<div>.*</div>|<a[^>]*>#</a>", "", topic(k, 1)) for k in range(6)
    }
    site = serve(pages | {f"/member/{n}": posts_of(n) for n in range(3)})
    spawn(f"crawl {site.url} -O items.jsonl {FAST} --fields title,text")
    assert [row["url"].removeprefix(site.url) for row in rows()] == list(pages)


def test_a_blog_whose_listings_are_built_like_its_articles(spawn, serve):
    def article(k):
        text = " ".join(f"{word(k * 9 + n)} grows beside {word(k + n)}." for n in range(12))
        link = f'<a href="/{word(k)}.html">{word(k)} in spring</a>'
        return f"<article><h1>{link}</h1><time>2024-03-{k + 10}</time><p>{text}</p></article>"

    def index(n):
        more = f'<a href="/index{n + 1}.html">{n + 1}</a>' * (n < 3)
        return framed("".join(map(article, range(3 * n - 3, 3 * n))) + more)

    pages = {f"/{word(k)}.html": framed(article(k)) for k in range(9)}
    site = serve(pages | {"/": index(1), "/index2.html": index(2), "/index3.html": index(3)})
    spawn(f"crawl {site.url} -O items.jsonl {FAST} --fields title,date,body")
    assert sorted(row["url"].removeprefix(site.url) for row in rows()) == sorted(pages)
    Path(f".scrapy/prefixwrap/127.0.0.1_{site.server_port}.db").unlink()
    spawn(f"crawl {site.url} -O items.jsonl --offline")
    template = crawled(site)[f"/{word(0)}.html"]["_template"]
    assert {k for k, item in crawled(site).items() if item["_template"] == template} == set(pages)


def test_variants_with_teasers_of_their_own_are_entities(spawn, serve):
    urls = {k: f"/plant/{k // 3}?pot={k}" for k in range(9)}
    head = '<link rel="canonical" href="/plant/{}"></head>'
    pages = {
        url: plant(k // 3, price=truth(k)["price"]).replace("</head>", head.format(k // 3))
        for k, url in urls.items()
    }
    site = serve(pages | {"/": listing(card(k, url) for k, url in urls.items())})
    spawn(f"crawl {site.url} -O items.jsonl {FAST} --fields title,price")
    assert [row["price"] for row in rows()] == [truth(k)["price"] for k in range(9)]


def test_entities_that_share_their_path_and_heading_with_their_listing(spawn, serve):
    def headed(page):
        return page.replace("h1>", "h2>").replace("<main>", "<main><h1>Plants</h1>")

    pages = {f"/plants?id={k}": headed(plant(k)) for k in range(8)}
    pages["/plants"] = listing(card(k, f"/plants?id={k}") for k in range(8))
    site = serve(pages | {"/": framed('<a href="/plants">Plants</a>')})
    spawn(f"crawl {site.url} -O items.jsonl {FAST} --fields price,origin")
    assert list(map(fields, rows())) == [wanted(k, "price", "origin") for k in range(8)]


def test_records_without_own_pages_come_once(spawn, serve):
    def catalogue(path):
        if not (found := re.fullmatch(r"/\?(?:order=\w&)?page=(\d+)", path)):
            return None
        numbers = range(15)[:: -1 if "order" in path else 1][5 * min(int(found[1]), 3) - 5 :][:5]
        cards = (re.sub("</?a\\b[^>]*>", "", card(k)) for k in numbers)
        more = f'<a href="{path.partition("page")[0]}page={int(found[1]) + 1}">Next</a>'
        return listing(cards, f'{more}<p><a href="/?order=z&page=1">Reverse</a></p>')

    site = serve({"/": catalogue("/?page=1")}, catalogue)
    spawn(f"crawl {site.url} -O items.jsonl {FAST} --fields title,price")
    assert list(map(fields, rows())) == [wanted(k, "title", "price") for k in range(15)]
    assert len(site.asked) < 20


def test_equal_values_on_one_page_show_that_values_identify_no_record():
    seen, cheap, dear = SeenRecords(), {"price": "1"}, {"price": "9"}
    assert seen.new_among([cheap, cheap, dear]) == [cheap, cheap, dear]
    assert seen.new_among([dear, cheap]) == [dear, cheap]
    assert seen.new_among([cheap, dear]) == []


def test_a_pager_and_a_filter_are_followed_past_known_entities(spawn, serve):
    def archive(path):
        if found := re.fullmatch(r"/all/(\d+)", path):
            page = int(found[1])
            more = f'<a href="/all/{page + 1}">Next</a>' * (page < 14)
            return listing(map(card, range(3 * page - 3, 3 * page)), more)
        if path == "/?state=closed":
            return listing(map(card, range(42, 45)))
        if path.startswith("/?order="):
            return home
        return plant(int(path[7:])) if path.startswith("/plant/") else None

    sorts = "".join(f'<a href="/?order={key}">by {key}</a>' for key in "abcdefghijklmnop")
    more = f'<p>{sorts}<a href="/?state=closed">Closed</a></p><a href="/all/1">Archive</a>'
    home = listing(map(card, range(39)), more)
    site = serve({"/": home}, archive)
    spawn(f"crawl {site.url} -O items.jsonl {FAST} -s PREFIXWRAP_ENABLED=0")
    assert {f"/plant/{k}" for k in range(45)} <= set(site.asked)
    assert sum("order=" in path for path in site.asked) <= 8


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_crawl_leaves_the_earlier_file_and_goes_on(start, spawn, serve, how):
    site = serve(shop(20))
    line = f"crawl {site.url} -O items.jsonl {FAST} --fields title,price"
    Path("items.jsonl").write_text("yesterday's")
    process = start(
        f"{line} -s DOWNLOAD_DELAY=0.2",
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    )
    while len(site.asked) < 10 and process.poll() is None:
        time.sleep(0.01)
    process.send_signal(how)
    said = process.communicate(timeout=90)[1]
    assert (process.returncode != 0, Path("items.jsonl").read_text()) == (True, "yesterday's")
    if how == signal.SIGINT:
        assert "Its rows are in items.partial.jsonl" in said
        assert 5 <= len(rows("items.partial.jsonl")) < 20
    site.asked.clear()
    assert spawn(line).err.startswith("Going on from the ")
    assert list(map(fields, rows())) == [wanted(k, "title", "price") for k in range(20)]
    assert ("/plant/0" in site.asked, Path("items.partial.jsonl").exists()) == (False, False)


def test_a_crawl_that_lost_many_pages_replaces_no_file_and_an_old_one_is_not_resumed(spawn, serve):
    pages = shop()
    site = serve(pages | {f"/plant/{k}": lambda _: (503, {}, "") for k in range(6, 12)})
    line = f"crawl {site.url} -o items.jsonl {FAST} --fields title,price -s RETRY_TIMES=0"
    Path("items.jsonl").write_text('{"url": "earlier"}\n')
    result = spawn(line)
    assert (result.status, len(rows()), len(rows("items.partial.jsonl"))) == (1, 1, 7)
    assert "could not fetch a large part of the site" in result.err
    [kept] = Path(".scrapy").rglob("*.pages.sqlite")
    with closing(sqlite3.connect(kept)) as database, database:
        database.execute("UPDATE facts SET value = json_set(CAST(value AS TEXT), '$.started', 0)")
    site.pages |= pages | {"/plant/0": plant(0, price="£1.00")}
    assert spawn(line).status == 0
    assert (len(rows()), crawled(site)["/plant/0"]["price"]) == (13, "£1.00")


def test_a_crawl_that_is_locked_out_replaces_no_file(spawn, serve):
    site = serve(shop(30) | {f"/plant/{k}": lambda _: (403, {}, "") for k in range(5, 30)})
    result = spawn(f"crawl {site.url} -O items.jsonl {FAST} --fields title,price")
    assert (result.status, Path("items.jsonl").exists()) == (1, False)


def test_streaming_keeps_no_pages(spawn, serve):
    site = serve(shop())
    line = f"crawl {site.url} -O items.jsonl {FAST} --fields title,price,origin"
    assert spawn(f"{line} --stream").status == 0
    assert crawled(site).keys() == {f"/plant/{k}" for k in range(12)}
    assert "run the command once without --offline" in spawn(f"{line} --offline").error


def test_an_exporter_that_fails_replaces_no_file(spawn, serve):
    site = serve({f"/plant/{k}": plant(k) for k in range(4)})
    Path("items.jsonl").write_text("yesterday's")
    result = spawn(f"crawl {site.url} -O items.jsonl {FAST} -s FEED_EXPORT_ENCODING=rot13")
    assert (result.status, Path("items.jsonl").read_text()) == (1, "yesterday's")
    assert result.err.endswith("the items could not all be written: see the errors above\n")
    assert list(Path().glob("*.partial.*")) == []


def paged_shop(has_own_pages=True):
    """Four listings of five plants each."""
    pages = {f"/plant/{k}": plant(k) for k in range(20) if has_own_pages}
    for n in range(4):
        cards = map(card, range(5 * n, 5 * n + 5))
        cards = cards if has_own_pages else (re.sub("</?a\\b[^>]*>", "", x) for x in cards)
        more = f'<a href="/all/{n + 2}">Next</a>' if n < 3 else ""
        pages[f"/all/{n + 1}" if n else "/"] = listing(cards, more)
    return pages


@pytest.mark.parametrize(("has_own_pages", "limit"), [(True, 10), (False, 2)])
def test_a_job_in_parts_appends_each_row_once(spawn, serve, has_own_pages, limit):
    site = serve(paged_shop(has_own_pages))
    Path("items.jsonl").write_text('{"url": "earlier", "title": "Earlier"}\n')
    line = f"crawl {site.url} -o items.jsonl {FAST} --fields title,price -s JOBDIR=job"
    sizes = [1]
    for part in f"--limit {limit}", "--limit 1", "":
        assert spawn(f"{line} {part}").status == 0
        sizes.append(len(rows()))
    assert 1 < sizes[1] <= sizes[2] < sizes[3]
    titles = ["Earlier", *(truth(k)["title"] for k in range(20))]
    assert sorted(row["title"] for row in rows()) == sorted(titles)


def test_a_next_page_that_fails_again_while_the_site_is_up_is_taken_for_broken(spawn, serve):
    def failing(_):
        return 500, {}, ""

    pages = paged_shop() | {"/all/4": failing}
    site = serve(pages)
    line = f"crawl {site.url} -O items.jsonl {FAST} --fields title,price"
    assert spawn(line).status == 1
    site.pages |= dict.fromkeys(pages, failing)
    assert (spawn(line).status, Path("items.jsonl").exists()) == (1, False)
    site.pages |= pages
    for _ in "the crawl that goes on", "the next crawl":
        result = spawn(line)
        assert (result.status, len(rows())) == (0, 15)
        assert f"{site.url}/all/4 has failed again" in result.err


def test_a_next_page_is_missed_though_it_fails_before_its_listing_has_given_a_row(spawn, serve):
    failed = threading.Event()

    def late(k):
        return lambda _: (failed.wait(10), (200, {}, plant(k)))[1]

    def failing(_):
        threading.Timer(0.5, failed.set).start()
        return 500, {}, ""

    slow = {f"/plant/{k}": late(k) for k in range(10, 15)}
    site = serve(paged_shop() | slow | {"/all/4": failing})
    at_once = "-s RETRY_ENABLED=0 -s CONCURRENT_REQUESTS_PER_DOMAIN=8"
    result = spawn(f"crawl {site.url} -O items.jsonl {FAST} {at_once} --fields title,price")
    assert (result.status, Path("items.jsonl").exists()) == (1, False)


def in_another_template(k, *names):
    names = filter(truth(k).get, names)
    facts = "".join(f"<tr><th>{x.title()}</th><td>{truth(k)[x]}</td></tr>" for x in names)
    notes = "".join(f"<tr><th>Note {x}</th><td><tt>{word(k + ord(x))}</tt></td></tr>" for x in "ab")
    return framed(f"<section><h2>{truth(k)['title']}</h2><table>{facts}{notes}</table></section>")


@pytest.mark.parametrize(("facts", "count"), [(["origin"], 8), (["origin", "price"], 16)])
def test_fields_tell_another_layout_from_other_things_at_the_same_urls(spawn, serve, facts, count):
    pages = {
        f"/plant/{k}": plant(k) if k < 8 else in_another_template(k, *facts) for k in range(16)
    }
    site = serve(pages | {"/": listing(map(card, range(16)))})
    result = spawn(f"crawl {site.url} -O items.jsonl {FAST} --fields title,price,origin")
    expected = [wanted(k, "title", "price", "origin") for k in range(count)]
    assert list(map(fields, rows())) == expected
    assert f"{count} rows from {count} pages like /plant/*" in result.err.splitlines()


@pytest.mark.parametrize(("own", "other"), [("/plant{}", "/note{}"), ("/plants:x{}", "/help:x{}")])
def test_a_prefix_tells_things_apart_that_are_built_alike(spawn, serve, own, other):
    def note(k):
        return re.sub(r"Price|Origin", "Note", plant(k)).replace(truth(k)["price"], word(k))

    pages = {other.format(k): note(k) for k in range(20, 32)}
    for k in range(8):
        links = "".join(f"<a href={other.format(n)}>Note {n}</a> " for n in range(20 + k, 32, 8))
        pages[own.format(k)] = plant(k).replace("</h1>", f"</h1><p>{links}</p>")
    cards = (card(k).replace(f"/plant/{k}", own.format(k)) for k in range(8))
    site = serve(pages | {"/": listing(cards)})
    result = spawn(f"crawl {site.url} -O items.jsonl {FAST} --fields title,price,origin")
    assert list(map(fields, rows())) == [wanted(k, "title", "price", "origin") for k in range(8)]
    assert "has changed" not in result.err


def test_a_home_page_that_is_built_like_the_entities_is_no_row(spawn, serve):
    def article(title, facts, k):
        text = "".join(f"<p>{' '.join(word(k + n * m) for m in range(40))}.</p>" for n in (1, 2, 3))
        return framed(f"<h1>{title}</h1><table>{facts}</table>{text}<a href=/wiki/Start>Start</a>")

    facts = "<tr><th>Price</th><td>{price}</td></tr><tr><th>Origin</th><td>{origin}</td></tr>"
    pages = {
        f"/wiki/{word(k)}": article(truth(k)["title"], facts.format(**truth(k)), k)
        for k in range(8)
    }
    links = " and ".join(f"<a href={path}>this</a>" for path in pages)
    pages["/wiki/Start"] = article("Welcome", "", 30).replace("</p>", f" See {links}.</p>", 1)
    site = serve(pages | {"/": lambda _: (302, {"Location": "/wiki/Start"}, b"")})
    spawn(f"crawl {site.url} -O items.jsonl {FAST} --fields title,price,origin")
    assert sorted(row["title"] for row in rows()) == sorted(truth(k)["title"] for k in range(8))
