"""The package must not grow unnoticed. Lower these limits whenever it shrinks."""

from pathlib import Path

import pytest

import scrapy_prefixwrap

MAX_LINES = {"": 40_420, "bind columns editing": 13_059}


@pytest.mark.parametrize("packages", MAX_LINES)
def test_the_package_has_no_more_lines_than_it_had(packages):
    root = Path(scrapy_prefixwrap.__file__).parent
    files = (file for name in packages.split(" ") for file in (root / name).rglob("*.py"))
    assert sum(file.read_bytes().count(b"\n") for file in files) <= MAX_LINES[packages]
