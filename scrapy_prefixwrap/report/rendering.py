"""Sections as one self-contained page."""

from __future__ import annotations

import json
from base64 import b64encode
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from hashlib import sha256
from importlib.resources import files
from string import Template
from typing import Any

from scrapy_prefixwrap.editing.edits import NAME
from scrapy_prefixwrap.editing.saved import FORMAT
from scrapy_prefixwrap.report.content import MAX_ENTRIES, content
from scrapy_prefixwrap.report.misfits import MAX_LISTED
from scrapy_prefixwrap.report.section import Section
from scrapy_prefixwrap.report.tally import Tally


def render(
    sections: Sequence[Section], command: str, feed: Iterable[Mapping[str, Any]] = ()
) -> bytes:
    """*command* applies the edits that the reader saves. *feed* has the items of a crawl."""
    assets = {
        file.name: file.read_text("utf-8")
        for file in files("scrapy_prefixwrap.report").joinpath("assets").iterdir()
    }
    crawl = _crawl(sections, feed)
    data = _json(
        {
            **crawl,
            "sections": list(map(content, sections)),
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


def _crawl(sections: Sequence[Section], feed: Iterable[Mapping[str, Any]]) -> dict[str, Any]:
    """What a crawl's items add to the report. A page that was not read joins its misfits."""
    by_template = {section.wrapper.template: section for section in reversed(sections)}
    tally, strays = Tally(), defaultdict(list)
    for item in feed:
        tally.add(item)
        if "_error" in item and "_template" in item:
            url, error = str(item.get("url")), str(item["_error"])
            if item["_template"] is None:
                strays[error].append(url)
            elif section := by_template.get(item["_template"]):
                section.misfits.add_error(url, error)
    return {
        "crawled": [
            {"template": template, "pages": len(counts.pages), "unread": counts.unread}
            for template, counts in tally.templates.items()
        ],
        "strays": [
            {"reason": f"no template: {error}", "count": len(urls), "names": urls[:MAX_LISTED]}
            for error, urls in sorted(strays.items(), key=lambda each: -len(each[1]))
        ],
    }


def _json(data: object) -> str:
    """JSON that is safe within a script element."""
    text = json.dumps(data, ensure_ascii=False, separators=(",", ":"))
    return text.replace("</", "<\\/").replace("<!", "\\u003c!")
