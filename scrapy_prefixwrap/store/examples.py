"""The JSON Lines file that holds examples."""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Iterator
from os import PathLike
from pathlib import Path
from typing import Any, NoReturn

from scrapy_prefixwrap.bind.examples.example import Example
from scrapy_prefixwrap.errors import ExampleError, PageError
from scrapy_prefixwrap.page import Page
from scrapy_prefixwrap.store.saved_pages import SavedPage

KEYS = ("page", "url", "item", "reject")
_FORM = '{"page": PATH or "url": URL, "item": {...}}'
# A comma or a bracket between examples does no harm, so a JSON array reads like its lines.
_NEXT = re.compile(r"[^\s\ufeff,\[\]]")
_STRING_OR_SPACE = re.compile(r'("(?:[^"\\\n]|\\.)*"?)|[^\S\n]')


def read_examples(path: str | PathLike[str]) -> list[Example]:
    """The examples in a file. The path of a page is taken from the file's folder."""
    file = Path(path)
    examples = [_example(data, where, file.parent) for where, data in _values(file)]
    if not examples:
        raise ExampleError(f"{file} has no examples; each line is {_FORM}")
    return examples


def _text(file: Path) -> str:
    try:
        data = file.read_bytes()
        text = data.decode(json.detect_encoding(data))
    except OSError as error:
        raise ExampleError(f"cannot read the examples in {file}: {error.strerror}") from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise ExampleError(f"{file}, line {line}: not UTF-8; save the file as UTF-8") from None
    # JSON knows four kinds of white space, and people paste others.
    return _STRING_OR_SPACE.sub(lambda match: match[1] or " ", re.sub(r"\r\n?", "\n", text))


def _values(file: Path) -> Iterator[tuple[str, object]]:
    """Each JSON value, with the line on which it starts."""
    decoder = json.JSONDecoder(object_pairs_hook=_object, parse_constant=_refuse, strict=False)
    text, line, start, end = _text(file), 1, 0, 0
    while found := _NEXT.search(text, end):
        line += text.count("\n", start, found.start())
        start, where = found.start(), f"{file}, line {line}"
        try:
            data, end = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            before = text[max(start, error.pos - 30) : error.pos + 1].strip()
            raise ExampleError(f"{where}: not JSON: {error.msg}: {before!r}") from None
        except RecursionError:
            raise ExampleError(f"{where}: nested too deeply") from None
        except ValueError as error:
            raise ExampleError(f"{where}: {error}") from None
        yield where, data


def _object(members: list[tuple[str, Any]]) -> dict[str, Any]:
    for name, count in Counter(name for name, _ in members).most_common(1):
        if count > 1:
            raise ValueError(f"{name!r} is given twice")
    return dict(members)


def _refuse(constant: str) -> NoReturn:
    raise ValueError(f"{constant} is not a value; null says that the page has none")


def _example(data: object, where: str, folder: Path) -> Example:
    if not isinstance(data, dict):
        raise ExampleError(f"{where}: an example is {_FORM}")
    given = {name.strip().lower(): value for name, value in data.items()}
    if len(given) < len(data):
        raise ExampleError(f"{where}: a key is given twice, in two spellings")
    for name in (name for name in given if name not in KEYS):
        raise ExampleError(f"{where}: unknown key {name!r}; an example is {_FORM}")
    page, url = (_location(given, name, where) for name in ("page", "url"))
    if page is None and url is None:
        raise ExampleError(f'{where}: "page" or "url" must say where the item is from')
    item, reject = given.get("item"), given.get("reject") or []
    if not isinstance(item, dict) or not item:
        raise ExampleError(f'{where}: "item" must be an object with at least one field')
    reject = reject if isinstance(reject, list) else [reject]
    if not all(isinstance(record, dict) and record for record in reject):
        raise ExampleError(f'{where}: "reject" must be a list of objects, each with a field')
    if url is not None and not re.match(r"[a-z][a-z\d+.-]*://", url, re.I):
        raise ExampleError(f'{where}: "url" must be absolute, as in https://..., not {url!r}')
    if page is None:
        return Example(None, item, reject, url, f"{where} ({url})")
    return Example(_page(folder / page, url, where), item, reject, url, f"{where} ({page})")


def _location(given: dict[str, Any], name: str, where: str) -> str | None:
    value = given.get(name)
    if value is not None and not isinstance(value, str):
        raise ExampleError(f'{where}: "{name}" must be a string')
    return (value or "").strip() or None


def _page(path: Path, url: str | None, where: str) -> Page:
    try:
        page = SavedPage(path).read()
    except (OSError, ValueError, PageError) as error:
        reason = getattr(error, "strerror", None) or error
        raise ExampleError(f"{where}: cannot read the page {str(path)!r}: {reason}") from None
    page.url = url or page.url
    return page
