"""What a logged-in page reveals stays in the store, which only its owner can read."""

import os
import re
from pathlib import Path

import pytest
from plants import plant


def logged_in(k):
    extra = (
        f'<form><input type=hidden name=csrf value="SECRETinput{k}"></form>'
        '<p class=who>Signed in as secretann@a.test</p><a href="/bye?token=SECRETlink">Bye</a>'
        f'<a class=leaflet href="/leaflet/{k}.pdf?access_token=SECRETfile">Leaflet</a>'
    )
    head = f'<meta name=csrf content=SECRETmeta{k}><script>apiKey = "SECRETscript"</script>'
    return plant(k, extra).replace("</head><body>", f"{head}</head><body data-user=secretann>")


@pytest.mark.parametrize("options", ["", "--fields title,price,leaflet,weight"])
def test_a_wrapper_and_its_export_have_no_token_and_no_account(run, options):
    Path("pages").mkdir()
    for k in range(8):
        Path(f"pages/{k}.html").write_text(logged_in(k), "utf-8")
    run(f"learn pages -o w.json {options}")
    run("store import w.json --pages pages --store s.db")
    assert len(run("store export -o git --store s.db").out.split()) == 1
    for file in Path("w.json"), *Path("git").iterdir():
        assert re.findall(r"(?i)secret\w*", file.read_text("utf-8")) == [], file
    if os.name == "posix":
        assert Path("s.db").stat().st_mode & 0o077 == 0
