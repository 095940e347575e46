"""The ``PREFIXWRAP_*`` settings, checked once."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from difflib import get_close_matches
from math import inf
from pathlib import Path
from typing import Any
from urllib.parse import quote

from itemadapter import ItemAdapter
from scrapy.exceptions import NotConfigured
from scrapy.settings import BaseSettings
from scrapy.utils.misc import arg_to_iter, load_object
from scrapy.utils.project import data_path

from scrapy_prefixwrap.bind.by_name.asked import Fields, asked_from
from scrapy_prefixwrap.errors import LearningError, SettingError
from scrapy_prefixwrap.templates.waiting import Policy
from scrapy_prefixwrap.wrapper import Style, template_name
from scrapy_prefixwrap.wrapper.fields import Asked

Patterns = str | Sequence[str | re.Pattern[str]]

PREFIX = "PREFIXWRAP_"
MODES = ("extract", "heal")
_FLAGS = {"1": True, "true": True, "0": False, "false": False}


def _flag(value: object) -> bool:
    if (word := str(value).strip().lower()) not in _FLAGS:
        raise ValueError(f"{value!r} is neither True nor False")
    return _FLAGS[word]


def _at_least(least: int, kind: type[float] = int) -> Callable[[Any], float]:
    def number(value: Any) -> float:
        if not least <= (parsed := kind(str(value))) < inf:
            raise ValueError(f"{value!r} is not a number from {least} up")
        return parsed

    return number


def _mode(value: object) -> str:
    if (mode := str(value).strip().lower()) not in MODES:
        raise ValueError(f"{value!r} is not one of: {', '.join(MODES)}")
    return mode


def _patterns(value: Any) -> tuple[re.Pattern[str], ...]:
    # Not getlist(), which would cut \d{1,3} at its comma.
    if isinstance(value, str) and value.startswith('["'):
        value = json.loads(value)
    patterns = [value] if isinstance(value, str | re.Pattern) else value
    return tuple(re.compile(pattern) for pattern in patterns)


def _templates(value: Any) -> dict[str, tuple[re.Pattern[str], ...]]:
    named = json.loads(value) if isinstance(value, str) else value
    if not isinstance(named, Mapping):
        raise ValueError("it takes a dict from names to URL patterns")
    return {template_name(name): _patterns(patterns) for name, patterns in named.items()}


def _item_class(value: Any) -> type:
    loaded = load_object(value)
    if not isinstance(loaded, type) or not ItemAdapter.is_item_class(loaded):
        raise ValueError(f"{value!r} is not an item class")
    return loaded


def _item_classes(value: Any) -> dict[str | None, type]:
    if isinstance(value, str) and value.startswith("{"):
        value = json.loads(value)
    named = value if isinstance(value, Mapping) else {None: value}
    return {template: _item_class(each) for template, each in named.items()}


def _fields_given(value: Any) -> Fields:
    """As a string, the setting is a schema's file, the path of a class, or else names."""
    if isinstance(value, str) and value.strip().lower().endswith(".json"):
        return Path(value.strip())
    is_path = isinstance(value, str) and re.fullmatch(r"\w+(\.\w+)+", value)
    return _item_class(value) if is_path else value


def _asked(value: Any) -> tuple[Asked, ...]:
    try:
        return asked_from(_fields_given(value))
    except LearningError as error:
        raise ValueError(str(error)) from None


def _setting(default: Any, parse: Callable[[Any], Any]) -> Any:
    return field(default_factory=lambda: default, metadata={"parse": parse})


@dataclass(frozen=True)
class Config:
    """Each field is the setting of that name. ``docs/settings.md`` describes them."""

    enabled: bool = _setting(True, _flag)
    mode: str = _setting("extract", _mode)
    store: str | None = _setting(None, os.fspath)
    examples: str | None = _setting(None, os.fspath)
    fields: tuple[Asked, ...] = _setting((), _asked)
    untaught: bool = _setting(False, _flag)
    include: tuple[re.Pattern[str], ...] = _setting((), _patterns)
    exclude: tuple[re.Pattern[str], ...] = _setting((), _patterns)
    templates: Mapping[str, tuple[re.Pattern[str], ...]] = _setting({}, _templates)
    item_class: Mapping[str | None, type] = _setting({}, _item_classes)
    furniture: bool = _setting(False, _flag)
    typed: bool = _setting(False, _flag)
    markdown: bool = _setting(False, _flag)
    records: bool = _setting(False, _flag)
    preprocess: bool = _setting(True, _flag)
    freeze: bool = _setting(Policy.freeze, _flag)
    sample_min: int = _setting(Policy.sample_min, _at_least(2))
    sample_max: int = _setting(Policy.sample_max, _at_least(2))
    max_held: int = _setting(Policy.max_held, _at_least(2))
    max_wait: float = _setting(Policy.max_wait, _at_least(0, float))
    max_templates: int = _setting(500, _at_least(1))
    learn_timeout: float = _setting(120, _at_least(0, float))
    learn_memory: int = _setting(2000, _at_least(100))

    @classmethod
    def from_settings(cls, settings: BaseSettings) -> Config:
        known = {PREFIX + each.name.upper(): each for each in fields(cls)}
        values = {}
        for name in settings:
            if not str(name).startswith(PREFIX) or settings[name] in (None, ""):
                continue
            if name not in known:
                hint = "".join(f": did you mean {x}?" for x in get_close_matches(name, known, 1))
                raise SettingError(f"{name} is not a setting{hint}")
            try:
                values[known[name].name] = known[name].metadata["parse"](settings[name])
            except (ValueError, TypeError, ImportError, NameError, re.error) as error:
                raise SettingError(f"{name}: {error}") from None
        if isinstance(given := _fields_given(settings[PREFIX + "FIELDS"]), type):
            values.setdefault("item_class", {None: given})
        # One bound of the sample may be set alone. The other then makes way.
        values.setdefault("sample_min", min(Policy.sample_min, values.get("sample_max", inf)))
        values.setdefault("sample_max", max(Policy.sample_max, values["sample_min"]))
        if values["sample_min"] > values["sample_max"]:
            raise SettingError(f"{PREFIX}SAMPLE_MIN is more than {PREFIX}SAMPLE_MAX")
        return cls(**values)

    @property
    def is_choosy(self) -> bool:
        """Whether only the templates with the examples' fields, or the asked ones, give items."""
        return bool(self.examples or self.fields) and not self.untaught

    @property
    def style(self) -> Style:
        return Style(self.furniture, self.typed, self.markdown)

    @property
    def policy(self) -> Policy:
        return Policy(**{each.name: getattr(self, each.name) for each in fields(Policy)})

    def store_of(self, spider: str) -> str:
        path = f"prefixwrap/{quote(spider, safe='')}.db"
        try:
            return self.store or data_path(path)
        except NotConfigured:  # a project without scrapy.cfg, as under Scrapyd
            return f".scrapy/{path}"

    def includes(self, url: str) -> bool:
        return (not self.include or matches(self.include, url)) and not matches(self.exclude, url)

    def template_of(self, url: str) -> str | None:
        return next((name for name, each in self.templates.items() if matches(each, url)), None)


def matches(patterns: Patterns, url: str) -> bool:
    return bool(patterns) and any(re.search(pattern, url) for pattern in arg_to_iter(patterns))
