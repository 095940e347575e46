"""Every key of the wrapper file is in its reference, so none changes unnoticed."""

import inspect
import re
from pathlib import Path

import pytest

from scrapy_prefixwrap import Wrapper
from scrapy_prefixwrap.ufre import grammar
from scrapy_prefixwrap.wrapper import fields

REFERENCE = (Path(__file__).parents[1] / "docs" / "wrapper-format.md").read_text(encoding="utf-8")
STORED = [
    Wrapper,
    *(
        getattr(grammar, n)
        for n in "Element Text Free Optional Repeat Choice AnyOrder Symbol".split()
    ),
    *(getattr(fields, name) for name in "Field Records Source Peers Cut Guard Trait".split()),
]


@pytest.mark.parametrize("kind", STORED)
def test_the_reference_has_every_key(kind):
    name = kind.__name__.lower()
    row = re.search(rf"^\| (?:\w+, )?{name}(?:, \w+)? \|(.*)", REFERENCE, re.MULTILINE)[1]
    assert set(re.findall(r"`([a-z_]+)`", row)) == set(inspect.signature(kind).parameters)
