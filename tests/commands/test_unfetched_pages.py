"""What prefixwrap crawl says and does when a site does not give its pages."""

import signal
import time

from plants import framed, plant
from sites import FAST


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
