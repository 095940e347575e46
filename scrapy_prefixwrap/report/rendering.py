"""Sections as one self-contained page."""

from __future__ import annotations

import json
from base64 import b64encode
from collections.abc import Sequence
from hashlib import sha256
from importlib.resources import files
from string import Template

from scrapy_prefixwrap.editing.edits import NAME
from scrapy_prefixwrap.editing.saved import FORMAT
from scrapy_prefixwrap.report.content import MAX_ENTRIES, content, content_without_template
from scrapy_prefixwrap.report.misfits import Misfits
from scrapy_prefixwrap.report.section import Section


def render(sections: Sequence[Section], strays: Misfits, command: str) -> bytes:
    """*strays* are the pages without a template. *command* applies the edits that are saved."""
    assets = {
        file.name: file.read_text("utf-8")
        for file in files("scrapy_prefixwrap.report").joinpath("assets").iterdir()
    }
    contents = list(map(content, sections))
    if strays.groups:
        contents.append(content_without_template(strays))
    data = _json(
        {
            "sections": contents,
            "command": command,
            "format": FORMAT,
            "namePattern": NAME,
            "maxEntries": MAX_ENTRIES,
            "pageStyle": assets["preview.css"],
        }
    )
    # A page that opens from disk cannot import files, so the modules come as data: URLs.
    modules = {
        f"report/{name}": "data:text/javascript;base64," + b64encode(code.encode()).decode()
        for name, code in sorted(assets.items())
        if name.endswith(".js")
    }
    html = Template(assets["report.html"]).substitute(
        style=assets["report.css"],
        data=data,
        modules=_json({"imports": modules}),
        nonce=sha256(data.encode(errors="replace")).hexdigest(),
    )
    return html.encode(errors="replace")


def _json(data: object) -> str:
    """JSON that is safe within a script element."""
    text = json.dumps(data, ensure_ascii=False, separators=(",", ":"))
    return text.replace("</", "<\\/").replace("<!", "\\u003c!")
