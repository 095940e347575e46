"""SiteSpider on small sites that do what real ones do: throttle, redirect, and want a login."""

import gzip
import json
import os
import re
import socket
import subprocess
import sys
import time
from email.utils import formatdate
from itertools import count
from pathlib import Path
from types import SimpleNamespace

import pytest
from plants import framed, plant, word
from sites import Site

PLANTS = [f"/plant/{k}" for k in range(6)]
SITES = {}


def site(**attributes):
    """Register a function that fills a site. All the sites are crawled together."""

    def register(fill):
        SITES[fill.__name__] = fill, attributes
        return fill

    return register


def reply(status, body="", **headers):
    return lambda _: (status, {k.replace("_", "-"): v for k, v in headers.items()}, body)


def links(urls):
    return "".join(f'<li><a href="{url}">{word(k)}</a></li>' for k, url in enumerate(urls))


def nursery(site, extra="", paths=PLANTS):
    site.pages |= {"/": framed(links(paths) + extra)}
    site.pages |= {path: plant(k) for k, path in enumerate(paths)}


@pytest.fixture(scope="module")
def crawls(tmp_path_factory):
    sites, spiders = {name: Site({}) for name in SITES}, {}
    for name, (fill, attributes) in SITES.items():
        start = fill(sites[name]) or sites[name].url + "/"
        spiders[name] = {"start_urls": [start], **attributes}
    folder = tmp_path_factory.mktemp("crawls")
    done = subprocess.run(
        [sys.executable, Path(__file__).with_name("many_crawls.py")],
        input=json.dumps(spiders),
        capture_output=True,
        text=True,
        cwd=folder,
        env=os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])},
        timeout=120,
    )
    for each in sites.values():
        each.shutdown()
        each.server_close()
    assert "Traceback" not in done.stderr, done.stderr
    results = {"folder": folder}
    for name, found in json.loads(done.stdout).items():
        found["pages"] = sorted(url.removeprefix(sites[name].url) for url in found["pages"])
        results[name] = SimpleNamespace(site=sites[name], asked=sites[name].asked, **found)
    return results


# A busy server


def burst(site, answer, seconds):
    """From the first request for a plant on, the whole site gives *answer* for a while."""
    nursery(site)
    site.refused = []

    def page(text, headers):
        if not site.refused or time.monotonic() < site.refused[0] + seconds:
            site.refused.append(time.monotonic())
            return answer(headers)
        return 200, {}, text

    for path in PLANTS:
        site.pages[path] = lambda headers, text=site.pages[path]: page(text, headers)
    home = site.pages["/"]
    site.pages["/"] = lambda headers: page(home, headers) if site.refused else (200, {}, home)


ONE_BY_ONE = {"custom_settings": {"CONCURRENT_REQUESTS": 1}}


@site(**ONE_BY_ONE)
def wait_in_seconds(site):
    burst(site, reply(429, Retry_After="2"), 2)


@site(**ONE_BY_ONE)
def wait_until_a_date(site):
    burst(site, lambda _: (503, {"Retry-After": formatdate(time.time() + 3, usegmt=True)}, ""), 2)


@site()
def wait_unsaid(site):
    burst(site, reply(502), 1)


@site()
def connections_dropped(site):
    burst(site, lambda _: 1 / 0, 1)


@pytest.mark.parametrize("name", ["wait_in_seconds", "wait_until_a_date"])
def test_the_whole_host_waits_as_retry_after_says(crawls, name):
    assert (crawls[name].pages, crawls[name].failures) == (["/", *PLANTS], {})
    assert len(crawls[name].site.refused) == 1


@site()
def one_request_at_intervals(site):
    nursery(site)
    served = [0]

    def limited(text):
        if time.monotonic() < served[-1] + 0.25:
            return 429, {}, ""
        served.append(time.monotonic())
        return 200, {}, text

    site.pages = {path: lambda _, text=text: limited(text) for path, text in site.pages.items()}


@pytest.mark.parametrize("name", ["wait_unsaid", "connections_dropped", "one_request_at_intervals"])
def test_it_backs_off_where_no_wait_is_named(crawls, name):
    assert (crawls[name].pages, crawls[name].failures) == (["/", *PLANTS], {})


@site(**ONE_BY_ONE)
def down_for_good(site):
    burst(site, reply(503), 1000)


@site(**ONE_BY_ONE)
def closed_for_a_day(site):
    burst(site, reply(429, Retry_After="86400"), 1000)


@pytest.mark.parametrize("name", ["down_for_good", "closed_for_a_day"])
def test_a_site_that_stays_down_is_given_up_and_left_alone(crawls, name):
    assert crawls[name].unfetched == len(PLANTS)
    assert all(each.startswith("the site was given up after") for each in crawls[name].failures)
    assert len(set(crawls[name].asked) & set(PLANTS)) <= 3


@site(custom_settings={"URLLENGTH_LIMIT": 100, "DOWNLOAD_MAXSIZE": 5000})
def broken_pages(site):
    with socket.create_server(("127.0.0.1", 0)) as closed:
        nowhere = f"http://127.0.0.1:{closed.getsockname()[1]}/"
    broken = {
        "/busy": reply(503),
        "/gone": "",
        "/cut": lambda _: 1 / 0,
        "/huge": "x" * 6000,
        "/loop": site.url + "/loop",
        "/moved": nowhere,
        "/" + "long" * 30: plant(9),
    }
    nursery(site, links(broken))
    site.pages |= broken


def test_broken_pages_are_counted_in_plain_words_and_stop_no_other(crawls):
    crawl = crawls["broken_pages"]
    assert (crawl.pages, crawl.unfetched) == (["/", *PLANTS], 3)
    assert crawl.failures == {
        "status 503 (Service Unavailable)": 1,
        "status 404 (Not Found)": 1,
        "the connection was lost": 1,
        "larger than DOWNLOAD_MAXSIZE": 1,
        "redirected in a loop": 1,
        "robots.txt cannot be read: the connection was refused": 1,
        "the URL is longer than URLLENGTH_LIMIT": 1,
    }


# robots.txt


@site()
def robots_unavailable(site):
    nursery(site)
    site.pages["/robots.txt"] = reply(500)


@site()
def robots_forbidden(site):
    nursery(site)
    site.pages["/robots.txt"] = reply(403, "User-agent: *\nDisallow: /")


def test_a_5xx_for_robots_txt_forbids_everything_and_a_4xx_nothing(crawls):
    crawl = crawls["robots_unavailable"]
    assert set(crawl.asked) == {"/robots.txt"}
    assert list(crawl.failures) == ["robots.txt cannot be read: status 500 (Internal Server Error)"]
    assert crawls["robots_forbidden"].pages == ["/", *PLANTS]


# Redirects


@site()
def redirects_to_itself(site):
    def with_cookie(k, target):
        def page(headers):
            if f"seen{k}=1" in headers.get("Cookie", ""):
                return 200, {}, plant(k)
            return 302, {"Location": target, "Set-Cookie": f"seen{k}=1; Path=/"}, ""

        return page

    def refreshing(k, content):
        return plant(k).replace("<title>", f'<meta http-equiv=refresh content="{content}"><title>')

    nursery(site, links(["/show?id=9&amp;c=x"]))
    site.pages |= {
        "/plant/0": with_cookie(0, "/plant/0"),
        "/plant/1": with_cookie(1, "/hello"),
        "/hello": site.url + "/plant/1",
        "/plant/2": refreshing(2, "60; url=/plant/2"),
        "/plant/3": refreshing(3, "1; url=/plant/3"),
        "/plant/4": refreshing(4, "90; url=/"),
        "/show?id=9&c=x": site.url + "/show?c=x&id=9",
        "/show?c=x&id=9": plant(9),
    }


def test_a_page_that_redirects_to_itself_is_read(crawls):
    assert crawls["redirects_to_itself"].pages == ["/", *PLANTS, "/show?c=x&id=9"]


@site()
def behind_a_login(site):
    nursery(site)
    form = "<form><input type=password></form>"
    site.pages |= dict.fromkeys(PLANTS[:3], site.url + "/users/sign_in")
    site.pages |= {
        "/users/sign_in": framed("<div id=app></div>"),
        "/plant/3": site.url + "/gate",
        "/gate": framed(f"<h1>Please log in</h1>{form}"),
        "/plant/4": site.url + "/plant/4/",
        "/plant/4/": plant(4, form),
    }


def test_a_redirect_to_a_login_page_is_named(crawls):
    ((reason, times),) = crawls["behind_a_login"].failures.items()
    assert (reason.startswith("redirected to a login page"), times) == (True, 4)
    assert crawls["behind_a_login"].pages == ["/", "/plant/4/", "/plant/5"]


@site(custom_settings={"HTTPCACHE_ENABLED": True, "HTTPCACHE_DIR": "cache", "JOBDIR": "job"})
def with_password(site):
    def guarded(text):
        right = "Basic " + "YW5uOnNlQGNyZXQ="  # ann:se@cret
        return lambda headers: (
            (200, {}, text) if headers["Authorization"] == right else (401, {}, "")
        )

    nursery(site)
    site.pages = {path: guarded(text) for path, text in site.pages.items()}
    return site.url.replace("//", "//ann:se%40cret@") + "/"


def test_the_password_of_a_start_url_is_sent_and_not_stored(crawls):
    assert crawls["with_password"].pages == ["/", *PLANTS]
    stored = [each.read_bytes() for each in crawls["folder"].rglob("*") if each.is_file()]
    assert any(b"/plant/1" in each for each in stored)
    assert not any(b"cret" in each or b"YW5uOnNl" in each for each in stored)


# Sitemaps


def urlset(urls):
    return f"<urlset>{''.join(f'<url><loc>{url}</loc></url>' for url in urls)}</urlset>"


def mapped(site, named="/map.rss"):
    nursery(site)
    urls = [site.url + path for path in PLANTS]
    feed = "".join(f"<item><link>{url}</link></item>" for url in urls[:2])
    site.pages |= {
        "/": framed("Welcome"),
        "/robots.txt": f"SITEMAP : {named}\nsitemap: all.gz # the rest\nSitemap: /map.html",
        "/map.rss": f"<rss><channel>{feed}</channel></rss>",
        "/all.gz": reply(
            200,
            gzip.compress(b"<sitemapindex><sitemap><loc>/list</loc></sitemap></sitemapindex>"),
            Content_Type="application/gzip",
        ),
        "/list": reply(200, "\r\n".join(urls[2:4]), Content_Type="text/plain"),
        "/map.html": framed(links(urls[5:])),
        "/sitemap.xml": urlset(urls[4:5]),
    }


@site(follow="/plant/")
def sitemaps_under_follow(site):
    mapped(site, site.url.removeprefix("http://") + "/map.rss")


@site(follow_all=True)
def sitemaps_under_follow_all(site):
    mapped(site, site.url.removeprefix("http:") + "/map.rss")


@site(custom_settings={"ROBOTSTXT_OBEY": False})
def sitemaps_without_obeying(site):
    mapped(site)


@pytest.mark.parametrize("name", [name for name in SITES if name.startswith("sitemaps_")])
def test_sitemaps_are_read(crawls, name):
    assert (crawls[name].pages, crawls[name].failures) == (["/", *PLANTS], {})


# Links


@site()
def as_a_browser_shows(site):
    nursery(site, paths=[*PLANTS, "/lib/chart.js", "/lib/next.js", "/lib/web.py"])
    files = {f"/doc/{k}.pdf": reply(200, "%PDF", Content_Type="application/pdf") for k in range(9)}
    late = f"<style>{'p{margin:0}' * 500}</style><base href='/plant/'></head>"
    drawing = "<svg><title>Map</title><a xlink:href='/plant/3'><circle/></a></svg>"
    site.pages |= files | {
        "/": "<html><frameset><frame src=/menu><frame src=/plant/0></frameset></html>",
        "/menu": framed(
            f"<iframe src=/plant/1></iframe>{drawing}<a href=/shelf/a>Shelf</a>"
            + links(["/lib/chart.js", "/lib/next.js", "/lib/web.py", *files])
        ),
        "/plant/5": reply(200, plant(5), Content_Type="application/octet-stream"),
        "/shelf/a": framed(links("245")).replace("</head>", late),
    }


def test_frames_drawings_late_bases_and_pages_named_like_files(crawls):
    crawl = crawls["as_a_browser_shows"]
    assert set(crawl.pages) >= {*PLANTS, "/lib/chart.js", "/lib/next.js", "/lib/web.py"}
    assert sum(path.endswith(".pdf") for path in crawl.asked) == 1


def with_sessions(site, form):
    """Each page gives all its links a session id of its own."""
    numbers = count()

    def page(path):
        token = f"{next(numbers):04}a1b2c3d4e5f6a7b8c9d0"
        path = path.replace(re.search(r"\d{4}a1b2\w+|$", path)[0] or "\0", "ID")
        own = next((k for k, each in enumerate(PLANTS) if path == form.format(each, "ID")), None)
        text = framed("") if own is None else plant(own)
        text = text.replace("</main>", links(PLANTS) + "</main>")
        return re.sub(r'href="(.*?)"', lambda m: f'href="{form.format(m[1], token)}"', text)

    site.pages, site.make_page = {"/robots.txt": "#", "/sitemap.xml": "none"}, page


SESSION_FORMS = ["{};jsessionid={}", "{}?sid={}", "/(S({1})){0}", "/{1}{0}", "{}?visitor={}"]
for number, form in enumerate(SESSION_FORMS):
    SITES[f"session_{number}"] = lambda site, form=form: with_sessions(site, form), {"limit": 30}


@pytest.mark.parametrize("number", range(len(SESSION_FORMS)), ids=SESSION_FORMS)
def test_a_session_id_makes_no_link_new(crawls, number):
    asked = [re.search(r"/plant/\d", path) for path in crawls[f"session_{number}"].asked]
    assert sorted(found[0] for found in asked if found) == PLANTS


@site(follow_all=True)
def with_actions(site):
    article = "/blog/how-to-delete-a-file"
    actions = (
        "<a href=/logout>Bye</a> <a href='/cart/add?id=1'>+</a> <a href=/go/1>Leave</a>"
        "<a href=/plant/1/x data-method=delete>X</a> <a href='/x?a=7'>In den Warenkorb</a>"
        "<form action=/y><input type=hidden name=id value=1><button>Add to cart</button></form>"
    )
    nursery(site, actions, [*PLANTS, article])
    site.pages["/go/1"] = site.url + "/account/sign-out"


def test_no_link_that_acts_is_requested(crawls):
    asked = set(crawls["with_actions"].asked) - {"/", "/robots.txt", "/sitemap.xml", "/go/1"}
    assert asked == {*PLANTS, "/blog/how-to-delete-a-file"}
