"""Which links a crawl follows, on small sites with the usual traps."""

import json
import re
import subprocess
import sys
from datetime import date
from pathlib import Path

from plants import fields, framed, plant, truth, word
from sites import FAST, crawled

from scrapy_prefixwrap.follow.frontier import Frontier
from scrapy_prefixwrap.follow.links import LinkOutcome
from scrapy_prefixwrap.follow.scan import ScannedLink

ONE_BY_ONE = f"{FAST} -s CONCURRENT_REQUESTS=1"
NO_ITEMS = "-s PREFIXWRAP_ENABLED=0"
COUNT = 40
PLANTS = [f"/plant/{k}" for k in range(COUNT)]
TWIN = {COUNT - 1: 3}


def links(*pairs):
    return "".join(f'<li><a href="{url}">{text}</a></li>' for url, text in pairs)


def teasers(numbers):
    rows = (
        f'<li><a href="/plant/{k}">{truth(TWIN.get(k, k))["title"]}</a><i>in stock</i></li>'
        for k in numbers
    )
    return f'<ul class="plants">{"".join(rows)}</ul>'


def listing(page, order):
    """Eight plants at a time. Only a GET form leads to the further pages."""
    numbers = sorted(range(COUNT), key=word if order else None)[8 * page - 8 : 8 * page]
    sorts = links(*((f"/list?page={page}&order={key}", f"by {key}") for key in "abc"))
    pager = f'<form action="/list"><button name="page" value="{page + 1}">More</button></form>'
    post = '<form method="post" action="/list"><button name="page" value="1">Buy</button></form>'
    more = pager if 8 * page < COUNT else ""
    return framed(f"<h1>Plants</h1><ol>{sorts}</ol>{teasers(numbers)}{more}{post}")


def month(number):
    title = date(2000 + number // 12, number % 12 + 1, 1).strftime("%B %Y")
    around = links((f"/events/{number - 1}", "Earlier"), (f"/events/{number + 1}", "Later"))
    return framed(f"<h1>{title}</h1><p>Nothing happens in {title}.</p><ul>{around}</ul>")


def detail(k, view):
    tools = links(
        (f"/plant/{k}?print=1", "Print"),
        (f"/plant/{k}?revision=1", "First revision"),
        (f"/plant/{k}/edit", "Edit"),
        (f"/login?back={k}", "Log in"),
    )
    page = plant(TWIN.get(k, k), f'<ul class="tools">{tools}</ul>')
    return {
        "": page,
        "?print=1": re.sub("<nav>.*</nav>", "", plant(TWIN.get(k, k))),
        "?revision=1": page.replace("£", "£1"),
        "/edit": page.replace("</h1>", "</h1><form method=post><input name=price></form>"),
    }.get(view)


def nursery(path):
    if found := re.fullmatch(r"/plant/(\d+)(.*)", path):
        return detail(int(found[1]), found[2])
    if found := re.fullmatch(r"/list\?page=(\d)(&order=.)?", path):
        return listing(int(found[1]), found[2])
    if found := re.fullmatch(r"/events/(-?\d+)", path):
        return month(int(found[1]))
    return framed("<h1>Log in</h1>") if path.startswith("/login") else None


HOME = {"/": framed(links(("/events/300", "Events"), ("/list?page=1", "Plants")))}


def requests_needed(site):
    return 1 + max(map(site.asked.index, PLANTS))


def test_one_item_for_each_entity_among_the_traps(spawn, serve):
    site = serve(HOME, nursery)
    result = spawn(f"crawl {site.url} -O items.jsonl {ONE_BY_ONE}")
    items = crawled(site)
    template = items["/plant/0"]["_template"]
    assert {path for path in items if items[path]["_template"] == template} == set(PLANTS)
    assert not any(path.startswith("/plant/") for path in items.keys() - PLANTS)
    assert items[PLANTS[-1]]["title"] == items["/plant/3"]["title"] == truth(3)["title"]
    first = requests_needed(site)
    assert first <= 1.6 * COUNT
    assert len(site.asked) <= 4 * COUNT
    assert not any(path.startswith("POST") for path in site.asked)
    assert re.search(r"\d+ without an item: another view", result.err)
    assert re.search(r"\d+ +\d+ +other views of known pages +/plant/\S+", result.err)
    assert sum("/events/" in path for path in site.asked) < COUNT

    site.asked.clear()
    spawn(f"crawl {site.url} -O items.jsonl {ONE_BY_ONE} {NO_ITEMS} --limit {first}")
    assert requests_needed(site) < first


def test_patterns_overrule_what_is_learned(spawn, serve):
    site = serve(HOME, nursery)
    spawn(f"crawl {site.url} -O items.jsonl {FAST} --include print= --skip events|order|edit")
    assert crawled(site).keys() == {f"{path}?print=1" for path in PLANTS}
    assert not any("events" in path for path in site.asked)


def test_a_pager_is_followed_past_pages_that_give_no_item(spawn, serve):
    def archive(path):
        if found := re.fullmatch(r"/page/(\d+)", path):
            page = int(found[1])
            rows = links(*((f"/plant/{k}", word(k)) for k in range(6 * page, 6 * page + 6)))
            return framed(
                f"<ul>{rows}</ul>" + f'<a href="/page/{page + 1}">Older</a>' * (page < 14)
            )
        return home  # as a site may for any unknown path, the sitemap's too

    home = framed(links(("/page/1", "Archive")))
    site = serve({"/": home, "/plant/85": plant(85), "/plant/86": plant(86)}, archive)
    patterns = "--include /plant/8[56]|sitemap --skip /plant/(?!8[56])"
    spawn(f"crawl {site.url} -O items.jsonl {FAST} {patterns}")
    assert crawled(site).keys() == {"/plant/85", "/plant/86"}


def test_every_link_is_followed_on_request_and_records_get_a_file(spawn, serve):
    site = serve({f"/plant/{k}{view}": plant(k) for k in range(12) for view in ("", "?print=1")})
    spawn(f"crawl {site.url} -O items.jsonl {FAST} --follow-all -O items.csv --child-files")
    reviews = Path("items.reviews.csv").read_text("utf-8-sig").splitlines()[1:]
    assert len(reviews) == 2 * sum(len(truth(k)["reviews"]) for k in range(12))
    assert crawled(site).keys() == site.pages.keys()


def sitemap(kind, entry, urls):
    entries = "".join(f"<{entry}><loc>{url}</loc></{entry}>" for url in urls)
    return f'<{kind} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</{kind}>'


def test_a_stopped_job_goes_on_with_the_pages_of_a_sitemap(spawn, serve):
    site = serve({"/": framed("Welcome")}, lambda path: path in PLANTS and plant(int(path[7:])))
    site.pages |= {
        "/robots.txt": f"Sitemap: {site.url}/maps.xml",
        "/maps.xml": sitemap("sitemapindex", "sitemap", [f"{site.url}/plants.xml"]),
        "/plants.xml": sitemap("urlset", "url", [site.url + path for path in PLANTS]),
    }
    line = f"crawl {site.url} -O items.jsonl {FAST} {NO_ITEMS} -s JOBDIR=job"
    assert "24 links were still waiting" in spawn(f"{line} --limit 20").err
    spawn(line)
    assert sorted(path for path in site.asked if path in PLANTS) == sorted(PLANTS)


PROJECT = """
from scrapy import Request
from scrapy_prefixwrap import SiteSpider

class Nursery(SiteSpider):
    name = "nursery"
    start_urls = [{url!r}]
    skip = "/care/"
    custom_settings = dict(ADDONS={{"scrapy_prefixwrap.Addon": 500}}, TELNETCONSOLE_ENABLED=False)

    def parse_page(self, response):
        response.meta["prefixwrap_fields"] = dict(depth=response.meta["depth"])

    def parse_page_item(self, item, response):
        item["shop"] = "north"
        if "price" in item and response.url.endswith("/plant/2"):
            yield Request(item["care_url"], self.parse_care, meta=dict(prefixwrap=False))

    def parse_care(self, response):
        yield dict(url=response.url, care=response.css("main::text").get())
"""


def test_a_project_opts_in_and_follows_a_learned_field(run, serve, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[2]))
    pages = {
        f"/plant/{k}": plant(k, f'<a class="care" href="/care/{k}">{word(k + 9)}</a>')
        for k in range(8)
    }
    site = serve(pages | {"/plant/1?print=1": plant(1), "/care/2": framed("Water it")})
    Path("nursery.py").write_text(PROJECT.format(url=site.url))
    command = "-m scrapy runspider nursery.py -O items.jsonl -s COOKIES_ENABLED=0"
    subprocess.run([sys.executable, *command.split()], check=True, capture_output=True)
    items = crawled(site)
    assert items.keys() == {"/", "/care/2", *pages}
    assert fields(items["/plant/2"]).items() >= (truth(2) | {"depth": 1, "shop": "north"}).items()
    assert items["/care/2"]["care"] == "Water it"


def test_with_examples_the_links_to_other_templates_are_passed_over(spawn, serve):
    def member(k):
        facts = "".join(f"<tr><th>{n}</th><td>{word(9 * k + n)} {k}</td></tr>" for n in range(4))
        return framed(f"<h2>Member {word(k)}</h2><table>{facts}</table>")

    members = {f"/member/{k}": member(k) for k in range(200)}
    home = framed(f"{teasers(range(30))}<ol>{links(*((path, path) for path in members))}</ol>")
    site = serve({path: plant(k) for k, path in enumerate(PLANTS)} | members | {"/": home})
    lines = ({"url": site.url + PLANTS[k], "item": {"name": truth(k)["title"]}} for k in (1, 2))
    Path("examples.jsonl").write_text("\n".join(map(json.dumps, lines)))
    pace = "-s DOWNLOAD_DELAY=0.04 -s PREFIXWRAP_SAMPLE_MIN=4"
    result = spawn(f"crawl {site.url} -O items.jsonl --examples examples.jsonl {FAST} {pace}")
    assert crawled(site).keys() == set(PLANTS[:30])
    assert re.search(r"pages that give no item.* /member/", result.err)


def test_unwanted_rows_of_one_table_do_not_end_those_of_another():
    frontier = Frontier({})
    for name in "trees", "visits":
        rows = (f"http://a/{name}/{k}" for k in range(20))
        anchors = [ScannedLink(x, "td a", key=x, is_listed=True, card=(*"abcd",)) for x in rows]
        frontier.add_first(f"http://a/{name}", f"http://a/{name}")
        frontier.add(f"http://a/{name}", anchors, is_fruitful=True)
    for k in range(20):
        frontier.record(f"http://a/visits/{k}", LinkOutcome.UNWANTED)
    left = {url for urls in frontier.passed_over().values() for url in urls}
    assert left == {f"http://a/visits/{k}" for k in range(20)}
