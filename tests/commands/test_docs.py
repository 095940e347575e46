"""The manual's commands are run on the demo shop, and print what it says."""

import argparse
import doctest
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from unittest.mock import patch

import pytest
from demo_shop import Shop

from scrapy_prefixwrap.cli import build_parser

ROOT = Path(__file__).parents[2]
DOCS = ROOT / "docs"
GUIDES = [ROOT / "README.md", DOCS / "tutorial.md", *sorted(DOCS.glob("how-to/*.md"))]
USUAL_URL = "http://127.0.0.1:8765/"

# Crawls run without their delays. Rows come in no fixed order, so `head` shows all of them.
PRELUDE = """
exec 2>&1
quick="-s AUTOTHROTTLE_ENABLED=0 -s DOWNLOAD_DELAY=0 -s REMOTE_CONTROL_ENABLED=0"
quick="$quick -s TELNETCONSOLE_ENABLED=0 -s CONCURRENT_REQUESTS=1"
prefixwrap() { "$PYTHON" -m scrapy_prefixwrap "$@" $quick; }
scrapy() { "$PYTHON" -m scrapy "$@" $quick; }
head() { cat "$2"; }
"""


def execute(command, run):
    """Return what *command* prints. To save time, ours run in this process unless they crawl."""
    if re.match(r"prefixwrap (?!crawl)", command):
        # In a project's folder, Scrapy adds its settings to the environment and the path.
        with patch.dict(os.environ), patch.object(sys, "path", sys.path[:]):
            status, out, err = run("", *shlex.split(command)[1:])
        said = out + err
    else:
        environment = os.environ | {"PYTHON": sys.executable, "no_proxy": "127.0.0.1"}
        done = subprocess.run(
            PRELUDE + command, shell=True, env=environment, capture_output=True, timeout=90
        )
        status, said = done.returncode, done.stdout.decode("utf-8-sig")
    assert status == 0, f"{command}\n{said}"
    return said


def save_edits(shop):
    """Write the file that the report saves when the first author of book 12 is picked."""
    saved = sorted(map(str, Path("pages").glob("*.html")))
    page = "pages/12.html" if saved else f"{shop.url}book/12"
    field = {"name": "author", "new": True, "picks": [{"page": page, "values": ["Ada Fontaine"]}]}
    edits = {"book": {"fields": [field], "pages": saved}}
    Path("edits.json").write_text(json.dumps({"format": 2, "edits": edits}))


def replay(session, shop, run):
    """Run each command of a `console` block. Its output is checked if the block shows any."""
    for command, wanted in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", session, re.M):
        if command.startswith("curl") and not shutil.which("curl"):
            pytest.skip("curl is not installed")
        if "edits.json" in command:
            save_edits(shop)
        said = execute(command, run)
        if command.startswith("head"):
            assert set(wanted.splitlines()) <= set(said.splitlines()), said
        elif wanted:
            flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
            assert doctest.OutputChecker().check_output(wanted, said, flags), f"{command}\n{said}"


@pytest.mark.usefixtures("start")  # It lets other processes import this checkout.
@pytest.mark.parametrize("guide", GUIDES, ids=lambda guide: guide.stem)
def test_a_guide_prints_what_it_says(guide, run):
    text = guide.read_text("utf-8")
    size = re.search(r"--books (\d+)(?: --redesign-after (\d+))?", text)
    with Shop(*map(int, filter(None, size.groups() if size else [40]))) as shop:
        if "in `example_project`" in text:
            own = shutil.ignore_patterns(".scrapy")
            shutil.copytree(ROOT / "example_project", ".", ignore=own, dirs_exist_ok=True)
            with Path("bookshop/settings.py").open("a") as settings:
                settings.write(f"SHOP_URL = {shop.url!r}\n")
        text = text.replace(USUAL_URL, shop.url)
        for prose, language, code in re.findall(r"(.*?)^```(\w*)\n(.*?)^```", text, re.S | re.M):
            if "Restart the shop" in prose:
                shop.served.clear()
            if language == "console":
                replay(code, shop, run)
            elif named := re.match(r"# (\S+\.py)\n", code):
                with Path(named[1]).open("a", encoding="utf-8") as file:
                    file.write(code)


def words_of(parser):
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for name, command in action.choices.items():
                yield [f"`{name}"]
                yield from words_of(command)
        elif action.option_strings and action.dest != "help":
            yield action.option_strings


def test_the_reference_has_every_command_and_option():
    reference = (DOCS / "reference/commands.md").read_text(encoding="utf-8")
    missing = [w for w in words_of(build_parser()) if not any(each in reference for each in w)]
    assert missing == []
