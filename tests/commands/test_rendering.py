"""prefixwrap crawl --render, with a real browser."""

import json
import shutil
import threading

import pytest
from plants import fields, framed, truth
from sites import FAST, crawled

pytestmark = pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not installed")


def test_a_site_with_a_password_a_text_sitemap_and_a_page_that_never_rests(spawn, serve):
    """The start URL is the sitemap. Scripts fetch the content, and need the password too."""
    wanted = {f"/plant/{k}": {key: truth(k)[key] for key in ("title", "price")} for k in range(2)}
    draw = "fetch(location.pathname + '/data').then(r => r.text()).then(t => app.innerHTML = t)"
    shell, ended = f"<div id=app></div><script>{draw}</script>", threading.Event()
    restless = "<script>fetch('/wait')</script><img src=/wait><iframe src=/logout></iframe>"
    site = serve({})
    texts = {"/plant/0": framed(shell), "/plant/1": framed(shell + restless)}
    for path, item in wanted.items():
        texts[f"{path}/data"] = f"<h1>{item['title']}</h1><p class=price>{item['price']}</p>"
    texts["/list"] = "\n".join(site.url + path for path in wanted)

    def guarded(path):
        def page(headers):
            if headers["Authorization"] != "Basic YW5uOnNlY3JldA==":
                return 401, {"WWW-Authenticate": "Basic realm=shop"}, ""
            kind = "plain" if path == "/list" else "html"
            return 200, {"Content-Type": f"text/{kind}; charset=utf-8"}, texts[path]

        return page

    site.pages = {path: guarded(path) for path in texts} | {"/wait": lambda _: ended.wait(80)}
    start = site.url.replace("//", "//ann:secret@") + "/list"
    options = "--render --fields title,price -s PLAYWRIGHT_DEFAULT_NAVIGATION_TIMEOUT=15000"
    result = spawn(f"crawl {start} -O items.jsonl {FAST} {options}")
    ended.set()
    assert result.status == 0, (result.err, site.asked)
    assert {path: fields(item) for path, item in crawled(site).items()} == wanted
    assert "/logout" not in site.asked
    assert "status 404" in result.err  # for the home page, whose empty body the browser refuses
    assert "secret" not in result.err + json.dumps(crawled(site))
