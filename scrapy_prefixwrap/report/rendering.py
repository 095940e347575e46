"""Sections as one self-contained page."""

from __future__ import annotations

from base64 import b64encode
from collections.abc import Iterable, Mapping, Sequence
from hashlib import sha256
from importlib.resources import files
from typing import Any

from scrapy_prefixwrap.editing.edits import NAME
from scrapy_prefixwrap.report.section import Section
from scrapy_prefixwrap.report.tally import Tally
from scrapy_prefixwrap.report.text import expression, when
from scrapy_prefixwrap.schema.model import Records


def render(
    sections: Sequence[Section], command: str, feed: Iterable[Mapping[str, Any]] = ()
) -> bytes:
    """*command* applies the edits that the reader saves. *feed* has the items of a crawl."""
    from jinja2 import Environment, PackageLoader, StrictUndefined  # slow, for other commands

    environment = Environment(
        loader=PackageLoader("scrapy_prefixwrap.report", "assets"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.tests["records"] = lambda entry: isinstance(entry, Records)
    environment.filters.update(expression=expression, when=when, percent="{:.0%}".format)
    script = files("scrapy_prefixwrap.report").joinpath("assets/report.js").read_text("utf-8")
    html = environment.get_template("report.html").render(
        sections=sections,
        crawled=dict(Tally(feed).templates),
        command=command,
        editing={"FORMAT": 1, "NAME": NAME},
        script=script,
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
    )
    return html.encode(errors="replace")
