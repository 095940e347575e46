"""What prefixwrap crawl says and does when a site does not give its pages."""

import signal
import time
from functools import partial
from itertools import count

from plants import framed, plant
from sites import FAST, crawled


def test_a_login_is_named_and_no_password_or_repr_is_printed(spawn, serve):
    site = serve({"/login": framed("<h1>Log in</h1><script></script><input type=password>")})
    site.pages |= {"/": f"{site.url}/login", "/cut": lambda _: 1 / 0}
    start = site.url.replace("//", "//ann:secret@")
    error = spawn(f"crawl {start}/ {start}/cut -O items.jsonl {FAST}").error
    assert "redirected to a login page" in error
    assert "the connection was lost" in error
    assert not any(word in error for word in ("secret", "twisted", "--render"))


def test_a_long_wait_is_explained_and_a_signal_ends_it(start, serve):
    site = serve({"/plant/0": plant(0), "/busy": lambda _: (429, {"Retry-After": "900"}, "")})
    process = start(f"crawl {site.url} -O items.jsonl {FAST}")
    assert process.stderr.readline().startswith("WARNING: Waiting 900 seconds for 127.0.0.1")
    time.sleep(0.2)
    process.send_signal(signal.SIGTERM)
    assert "Traceback" not in process.communicate(timeout=60)[1]
    assert site.asked.count("/busy") == 1


def test_the_cookie_of_the_manual_opens_a_site_whose_links_have_session_ids(spawn, serve):
    paths, numbers = [f"/plant/{k}" for k in range(5)], count(10**9)

    def page(path, headers):
        if headers["Cookie"] != "session=8f2c":
            return 302, {"Location": "/login"}, ""
        sid = next(numbers)
        links = "".join(f'<a href="{each}?sid={sid}">More</a>' for each in [*paths, "/logout"])
        return 200, {}, plant(paths.index(path), links) if path in paths else framed(links)

    site = serve({}, lambda path: partial(page, path.partition("?")[0]))
    site.pages.clear()
    cookie = '-s COOKIES_ENABLED=0 -s DEFAULT_REQUEST_HEADERS={"Cookie":"session=8f2c"}'
    spawn(f"crawl {site.url} -O items.jsonl --fields title,price {FAST} {cookie}")
    assert sorted(crawled(site)) == paths
    assert sum(path.startswith(("/plant", "/logout")) for path in site.asked) == len(paths)
