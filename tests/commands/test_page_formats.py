"""Pages in the forms in which people have them."""

import gzip
import json
import subprocess
import sys
from email.message import EmailMessage
from importlib.metadata import version
from io import BytesIO
from pathlib import Path

import pytest
from plants import fields, plant, truth
from scrapy import Request, Spider
from scrapy.extensions.httpcache import FilesystemCacheStorage
from scrapy.http import Response
from scrapy.settings import Settings
from scrapy.utils.request import RequestFingerprinter
from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from scrapy_prefixwrap.store.saved_pages import MAX_BYTES

pytestmark = pytest.mark.usefixtures("learned")
NUMBERS = range(20, 26)
LATIN = "text/html; charset=windows-1252"


def url(k):
    return f"http://nursery.test/plant/{k}"


def undeclared(k):
    """A page whose charset is known only from its header."""
    return plant(k).replace('<meta charset="utf-8">', "<meta>").encode("cp1252")


def responses():
    yield "http://nursery.test/robots.txt", 200, {"Content-Type": "text/plain"}, b"User-agent: *"
    yield "http://nursery.test/gone", 404, {"Content-Type": LATIN}, b"<p>Gone</p>"
    for k in NUMBERS:
        headers, body = {"Content-Type": LATIN}, undeclared(k)
        if k % 2:
            headers, body = headers | {"Content-Encoding": "gzip"}, gzip.compress(body)
        yield url(k), 200, headers, body


def save_mhtml(folder):
    for k in NUMBERS:
        message = EmailMessage()
        message.set_content(
            plant(k), "html", cte="quoted-printable", headers=[f"Content-Location: {url(k)}"]
        )
        message.add_related("<p>A frame</p>", "html")
        (folder / f"{k}.mhtml").write_bytes(bytes(message))


def save_gzipped(folder):
    for k in NUMBERS:
        (folder / f"{k}.html.gz").write_bytes(gzip.compress(plant(k).encode()))


def save_warc(folder, name="site.warc"):
    with (folder / name).open("wb") as file:
        writer = WARCWriter(file, gzip=name.endswith("gz"))
        for address, status, headers, body in responses():
            if address.endswith(("0", "1")):
                headers["Transfer-Encoding"] = "chunked"
                body = b"%x\r\n%s\r\n0\r\n\r\n" % (len(body), body)
            http = StatusAndHeaders(f"{status} X", list(headers.items()), protocol="HTTP/1.1")
            writer.write_record(
                writer.create_warc_record(
                    address, "response", BytesIO(body), len(body), http_headers=http
                )
            )


def save_gzipped_warc(folder):
    save_warc(folder, "site.warc.gz")


def save_cache(folder, compressed=False):
    settings = Settings({"HTTPCACHE_DIR": str(folder.resolve()), "HTTPCACHE_GZIP": compressed})
    storage = FilesystemCacheStorage(settings)
    storage._fingerprinter = RequestFingerprinter()
    for address, status, headers, body in responses():
        response = Response(address, status, headers, body)
        storage.store_response(Spider("nursery"), Request(address), response)


def save_gzipped_cache(folder):
    save_cache(folder, compressed=True)


@pytest.mark.parametrize(
    "save", [save_mhtml, save_gzipped, save_warc, save_gzipped_warc, save_cache, save_gzipped_cache]
)
def test_each_format_gives_the_same_items_and_its_urls(run, save):
    Path("saved").mkdir()
    save(Path("saved"))
    assert run("learn saved -o new.json").err.endswith("from 6 pages\n")
    assert run("report w.json saved -o report.html").status == 0
    assert truth(20)["title"] in Path("report.html").read_text("utf-8")
    items = sorted(run("extract w.json saved").items, key=lambda item: item["url"] or "")
    assert list(map(fields, items)) == list(map(truth, NUMBERS))
    assert [item["url"] for item in items] == [
        None if save is save_gzipped else url(k) for k in NUMBERS
    ]


@pytest.mark.parametrize("given", ["saved", "saved/Aster.html saved/Aster_files"])
def test_the_frames_that_a_browser_saves_with_a_page_are_no_pages(run, given):
    Path("saved/Aster_files").mkdir(parents=True)
    Path("saved/Aster_files/saved_resource.html").write_text("<p>An advert</p>")
    Path("saved/Aster.html").write_text(plant(0), "utf-8")
    assert list(map(fields, run(f"extract w.json {given}").items)) == [truth(0)]


def test_a_flag_takes_the_url_from_the_canonical_link(run):
    for k, href in enumerate([url(0), "/plant/1"]):
        link = f'<link rel="Canonical" href="{href}"></head>'
        Path(f"{k}.html").write_text(plant(k).replace("</head>", link), "utf-8")
    line = "extract w.json 0.html 1.html pages/02.html"
    assert [item["url"] for item in run(line, "--canonical").items] == [url(0), None, None]
    assert run(line).items[0]["url"] is None


def test_a_damaged_file_gets_a_reason_and_costs_no_other(run):
    Path("cut.html.gz").write_bytes(gzip.compress(plant(1).encode())[:-30])
    Path("plain.mhtml").write_text("Just some words")
    save_warc(Path())
    Path("site.warc").write_bytes(Path("site.warc").read_bytes()[:-100])
    items = run("extract w.json cut.html.gz plain.mhtml site.warc").items
    assert ["_error" in item for item in items] == [True, True, *[False] * 5, True]
    assert "cut.html.gz: the file cannot be read" in run("learn pages cut.html.gz -o x").error
    Path("not.warc").write_text("Words\n" * 9)
    assert "not.warc: cannot be read as a WARC" in run("extract w.json not.warc").error


def record(k, without="", packed=False):
    """A response that was stored unpacked, though its header says otherwise."""
    block = b"HTTP/1.1 200 OK\r\nContent-Encoding: gzip\r\n\r\n" + plant(k).encode()
    headers = {"WARC-Type": "response", "WARC-Target-URI": url(k), "Content-Length": len(block)}
    head = "".join(f"{name}: {value}\r\n" for name, value in headers.items() if name != without)
    data = f"WARC/1.0\r\n{head}\r\n".encode() + block + b"\r\n\r\n"
    return gzip.compress(data) if packed else data


@pytest.mark.parametrize("packed", [False, True])
def test_a_damaged_record_of_a_warc_costs_no_other(run, caplog, packed):
    lacks = ["", "WARC-Target-URI", "", "Content-Length", ""]
    records = b"".join(record(k, without, packed) for k, without in enumerate(lacks))
    Path("odd.warc").write_bytes(records + b"junk\n" * 9)
    # The end of a gzip member shows where a record ends.
    sound = [0, 2, 3, 4] if packed else [0, 2, 4]
    assert list(map(fields, run("extract w.json odd.warc").items)) == list(map(truth, sound))
    assert f"odd.warc: {6 - len(sound)} damaged parts were left out" in caplog.text


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap on memory")
def test_a_huge_file_is_refused_before_it_is_read():
    with Path("pages/05-huge.html").open("wb") as file:
        file.truncate(2 << 30)
    Path("pages/05-bomb.html.gz").write_bytes(gzip.compress(bytes(1 << 20)) * 2048)
    code = (
        "import resource, scrapy_prefixwrap.cli as cli\n"
        "resource.setrlimit(resource.RLIMIT_DATA, (1 << 30, 1 << 30))\n"
        "cli.main(['extract', 'w.json', 'pages'])"
    )
    lines = subprocess.check_output([sys.executable, "-c", code]).splitlines()
    errors = [json.loads(line).get("_error") for line in lines]
    reason = f"the page is past the limit of {MAX_BYTES:,} bytes"
    assert errors == [*[None] * 5, reason, reason, *[None] * 7]


def test_version(run, capsys):
    with pytest.raises(SystemExit, match="0"):
        run("--version")
    assert capsys.readouterr().out == f"prefixwrap {version('scrapy-prefixwrap')}\n"
