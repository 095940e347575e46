"""A wrapper as a Python module that needs only parsel."""

from __future__ import annotations

import inspect
import json
import re
import textwrap
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from parsel import Selector

from scrapy_prefixwrap.export import runtime
from scrapy_prefixwrap.export.symbols import Inexpressible, literal, unit_pattern
from scrapy_prefixwrap.export.xpath import ISLANDS, Paths
from scrapy_prefixwrap.page import Page
from scrapy_prefixwrap.page.text import INLINE
from scrapy_prefixwrap.page.tokens import UNSEEN
from scrapy_prefixwrap.page.units import BETWEEN
from scrapy_prefixwrap.wrapper import Style, Wrapper
from scrapy_prefixwrap.wrapper.fields import Cut, Entry, Field, Records, Source
from scrapy_prefixwrap.wrapper.nesting import Nesting
from scrapy_prefixwrap.wrapper.values import LINKS

_MODULE = '''\
"""A callback with plain selectors, exported by scrapy-prefixwrap.

Give `parse` to a Scrapy request, or call `extract` with a parsel Selector. Unlike the wrapper
that it comes from, it does not notice a page of another layout.
"""

import re
from urllib.parse import urljoin


def parse(response):
    yield extract(response.selector, response.url)


def extract(page, url=None):
    base = url and urljoin(url, page.xpath("/html/head/base/@href").get("").strip())
    return {{
        "url": url,
        "_template": {template},
{fields}
    }}


{constants}


{helpers}'''
_HELPERS: tuple[Callable[..., object], ...] = (
    runtime.phrases,
    runtime.among,
    runtime.value,
    runtime.values,
    runtime.number,
    runtime.records,
    runtime.across,
    runtime.joined,
    runtime.cells,
    runtime.shown,
)


class Callback(NamedTuple):
    source: str
    left_out: dict[str, str]
    """The dotted names of the fields that it leaves empty, each with the reason."""
    checked: int
    """The number of pages on which its other fields were found equal to the wrapper's."""


def callback(wrapper: Wrapper, pages: Sequence[Page] = (), furniture: bool = False) -> Callback:
    """A field is left out if XPath cannot express it, or gives other values on any of *pages*."""
    style = Style(furniture=furniture)
    items = [(page, wrapper.extract(page, style)) for page in pages]
    items = [(page, item) for page, item in items if "_error" not in item]
    paths = Paths(wrapper, [page for page, _ in items])
    wrong: dict[str, str] = {}
    while True:  # to leave a field out can change which records are empty
        writer = _Writer(wrapper, paths, wrong)
        source = writer.module(wrapper.shown(furniture))
        extract = load(source)
        found = {
            name: "its XPath gave other values on the sample pages"
            for page, item in items
            for name in differences(
                wrapper.shown(furniture),
                item,
                extract(Selector(root=page.parsed, type="html"), page.url),
                writer.left_out,
            )
        }
        if not found:
            return Callback(source, writer.left_out, len(items))
        wrong = wrong | found


def load(source: str) -> Callable[..., dict[str, Any]]:
    """The ``extract`` function of an exported module."""
    module: dict[str, Any] = {}
    exec(compile(source, "<exported>", "exec"), module)
    return module["extract"]  # type: ignore[no-any-return]


def differences(
    entries: tuple[Entry, ...],
    ours: dict[str, Any],
    theirs: dict[str, Any],
    left_out: Mapping[str, str],
    path: str = "",
) -> Iterator[str]:
    """The dotted names of the fields in which two items differ, besides those *left_out*."""
    for entry in entries:
        name, one, other = path + entry.name, ours[entry.name], theirs[entry.name]
        if name in left_out or one == other:
            continue
        if isinstance(entry, Field):
            yield name
            continue
        kept = [each.name for each in entry.fields if f"{name}.{each.name}" not in left_out]
        one = [record for record in one or () if any(record[k] not in (None, []) for k in kept)]
        if len(one) == len(other):
            for pair in zip(one, other, strict=True):
                yield from differences(entry.fields, *pair, left_out, name + ".")
        else:
            unequal = [k for k in kept if _column(one, k) != _column(other, k)]
            yield from [f"{name}.{key}" for key in unequal] or [name]


def _column(records: list[dict[str, Any]], key: str) -> list[Any]:
    return [record[key] for record in records if record[key] not in (None, [])]


class _Scope(NamedTuple):
    """The record whose fields are being written."""

    path: str = ""
    depth: int = 0
    node: int | None = None
    barred: frozenset[int] = frozenset()
    """The nodes that give other records of the same list."""
    across: bool = False
    """Its fields are parallel lists, which are read from the record around it."""

    @property
    def variable(self) -> str:
        return ("page", "row", "entry")[self.depth] if self.depth < 3 else f"entry{self.depth}"

    def query(self, path: str) -> str:
        return f"{'page' if path.startswith('/') else self.variable}.xpath({_string(path)})"


class _Writer:
    def __init__(self, wrapper: Wrapper, paths: Paths, wrong: Mapping[str, str]) -> None:
        self._template = wrapper.template
        self._nesting = Nesting(wrapper.grammar, *wrapper.earlier)
        self._paths = paths
        self.left_out = dict(wrong)

    def module(self, entries: tuple[Entry, ...]) -> str:
        self._members(entries, _Scope())  # a field that fails in one kind of record fails in all
        fields = textwrap.indent(self._members(entries, _Scope()), " " * 4)
        helpers = ""
        for helper in _HELPERS:
            if f"{helper.__name__}(" in fields + helpers:
                helpers += _without_annotations(helper) + "\n\n"
        return _MODULE.format(
            template=_string(self._template),
            fields=fields,
            constants=_constant("INLINE", INLINE) + "\n" + _constant("UNSEEN", UNSEEN),
            helpers=helpers.rstrip() + "\n",
        )

    def _members(self, entries: tuple[Entry, ...], scope: _Scope) -> str:
        lines = []
        for entry in entries:
            name, code = scope.path + entry.name, ""
            try:
                code = self._entry(entry, scope)
            except Inexpressible as error:
                self.left_out[name] = str(error)
            if name in self.left_out:
                lines.append(
                    f"{_string(entry.name)}: None,  # Not exported: {self.left_out[name]}."
                )
                lines += [f"# {line}" for line in code.split("\n") if line]  # to be mended by hand
            else:
                lines.append(f"{_string(entry.name)}: {code},")
        return textwrap.indent("\n".join(lines), " " * 4)

    def _entry(self, entry: Entry, scope: _Scope) -> str:
        if entry.is_lost:
            raise Inexpressible("it has not been found since the layout changed")
        if isinstance(entry, Records):
            return self._records(entry, scope)
        if entry.flag:
            raise Inexpressible("it was taught as true or false")
        reader = "cells" if scope.across else "values" if entry.many else "value"
        calls = [
            f"{reader}({self._arguments(entry, source, scope)})"
            for source in entry.sources
            if scope.barred.isdisjoint(self._nesting.around[source.node])
        ]
        code = "\nor ".join(calls) or "None" if reader == "value" else "\n+ ".join(calls) or "[]"
        if entry.numeric and entry.kind:
            return f"number({code}, {_string(entry.kind.readings[0])})"
        return code

    def _arguments(self, entry: Field, source: Source, scope: _Scope) -> str:
        nodes = scope.query(self._paths.to_source(source, scope.node))
        if self._paths.is_run(source.node):
            around = () if scope.node is None else self._nesting.lists[scope.node]
            if not set(self._nesting.lists[source.node]) <= set(around):
                raise Inexpressible("it is a list of free texts")
            nodes = f"[joined({nodes})]"
        if source.unit:
            nodes = f"phrases({nodes}, {_string(BETWEEN)}, {_string(unit_pattern(source.unit))})"
        if source.joint:
            nodes = f"[{_string(source.joint)}.join(values({nodes}))]"
        if source.index is not None:
            nodes += f"[{source.index}:{source.index + 1 or ''}]"
        if peers := source.among:
            row = " + ".join(scope.query(self._paths.to(n, scope.node)) for n in peers.nodes)
            row = row or f"values({nodes}, split={_string(_escape(peers.separator))})"
            nodes = f"among({peers.count}, {row}, {nodes})"
        arguments = [nodes]
        if source.cut:
            arguments.append(f"part={_string(_pattern(source.cut))}")
        if source.separators:
            arguments.append(f"split={_string('|'.join(map(_escape, source.separators)))}")
        if entry.unless:
            arguments.append(f"unless={list(entry.unless)!r}")
        if source.attribute in LINKS and not entry.numeric:
            arguments.append("base=base")
        return ", ".join(arguments)

    def _records(self, entry: Records, scope: _Scope) -> str:
        path = f"{scope.path}{entry.name}."
        if entry.islands:
            raise Inexpressible(ISLANDS)
        if entry.headed:
            raise Inexpressible("its records run from one heading to the next")
        if entry.across:
            columns = self._members(entry.fields, scope._replace(path=path, across=True))
            return f"across({{\n{columns}\n}})"
        lists = [
            self._loop(part, node, path, scope)
            for part in (entry, *entry.more)
            for node in part.nodes
            if scope.barred.isdisjoint(self._nesting.around[node])
        ]
        return "\n+ ".join(lists) or "[]"

    def _loop(self, part: Records, node: int, path: str, scope: _Scope) -> str:
        barred = scope.barred.union(part.nodes) - self._nesting.around[node]
        inner = _Scope(path, scope.depth + 1, node, barred)
        lines = ["{", self._members(part.fields, inner), "}"]
        lines.append(f"for {inner.variable} in {scope.query(self._paths.to(node, scope.node))}")
        for guard in part.guards:
            found = inner.query(self._paths.to(guard.node, node))
            if guard.style:
                found += f".xpath({_string(f'self::*[has-class({literal(guard.style)})]')})"
            if guard.text:
                found = f"{_string(guard.text)} in values({found})"
            lines.append(f"if {found}" if guard.wanted else f"if not {found}")
        return "records(\n" + textwrap.indent("\n".join(lines), " " * 4) + "\n)"


def _escape(text: str) -> str:
    """Like `re.escape`, which would put a backslash before every space."""
    return " ".join(map(re.escape, text.split(" ")))


def _pattern(cut: Cut) -> str:
    """A regular expression whose one group is the part that *cut* takes."""
    first, *inner, last = map(_escape, cut.literals)
    gaps = [".*?"] * cut.wide + [".*"] * (len(inner) + 1 - cut.wide)
    if not cut.strict:
        first, last = (f"(?:{edge})?" if edge else "" for edge in (first, last))
        gaps[-1] = ".*?"
    gaps[cut.part] = f"({gaps[cut.part]})"
    return first + "".join(gap + text for gap, text in zip(gaps, [*inner, last], strict=True))


def _string(text: str) -> str:
    """A Python literal, with as few backslashes as it can have."""
    quote = "'" if '"' in text else '"'
    if quote in text or not text.isprintable() or text.endswith("\\"):
        return repr(text)
    return "r" * ("\\" in text) + quote + text + quote


def _constant(name: str, tags: frozenset[str]) -> str:
    indent = " " * 4
    listed = json.dumps(sorted(tags))[1:-1]
    wrapped = textwrap.fill(listed, 88, initial_indent=indent, subsequent_indent=indent)
    return f"{name} = {{\n{wrapped},\n}}"


def _without_annotations(function: Callable[..., object]) -> str:
    parameters = inspect.signature(function).parameters.values()
    bare = inspect.Signature([each.replace(annotation=each.empty) for each in parameters])
    body = inspect.getsource(function).partition(":\n")[2]
    return f"def {function.__name__}{bare}:\n{body}"
