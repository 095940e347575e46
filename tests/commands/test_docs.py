import argparse
import doctest
import os
import re
import subprocess
import sys
from pathlib import Path

from demo_shop import Shop

from scrapy_prefixwrap.cli import build_parser

DOCS = Path(__file__).parents[2] / "docs"


def test_the_tutorial_prints_what_it_says(start):
    tutorial = (DOCS / "tutorial.md").read_text(encoding="utf-8")
    prelude = 'prefixwrap() { "$PYTHON" -m scrapy_prefixwrap "$@"; }; exec 2>&1; '
    with Shop(int(re.search(r"--books (\d+)", tutorial)[1])) as shop:
        blocks = re.findall(r"```console\n(.*?)```", tutorial, re.S)
        session = "".join(blocks).replace("http://127.0.0.1:8765/", shop.url)
        steps = re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", session, re.M)
        assert len(steps) == tutorial.count("\n$ ")
        for command, wanted in steps:
            environment = os.environ | {"PYTHON": sys.executable}
            said = subprocess.check_output(
                prelude + command, shell=True, env=environment, encoding="utf-8", timeout=90
            )
            flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
            assert doctest.OutputChecker().check_output(wanted, said, flags), f"{command}\n{said}"


def words_of(parser):
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for name, command in action.choices.items():
                yield [f"`{name}"]
                yield from words_of(command)
        elif action.option_strings and action.dest != "help":
            yield action.option_strings


def test_the_reference_has_every_command_and_option():
    reference = (DOCS / "commands.md").read_text(encoding="utf-8")
    missing = [w for w in words_of(build_parser()) if not any(each in reference for each in w)]
    assert missing == []
