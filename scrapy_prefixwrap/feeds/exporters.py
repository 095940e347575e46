"""CSV that a spreadsheet reads right, and XML that is well formed, whatever a page says."""

from __future__ import annotations

import codecs
import csv
import json
import re
from collections.abc import Iterable, Mapping
from io import BytesIO
from tempfile import TemporaryFile
from typing import IO, Any

from itemadapter import ItemAdapter, is_item
from scrapy.exporters import CsvItemExporter, XmlItemExporter
from scrapy.utils.python import is_listlike, to_unicode
from scrapy.utils.serialize import ScrapyJSONEncoder

from scrapy_prefixwrap.feeds.appending import earlier_csv

_FORMULA = re.compile(r"[\t\r]|\s*[-=+@－＝＋＠]")
_NEGATIVE_NUMBER = re.compile(r"-\d[\d.,]*")
_NOT_XML_TEXT = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
# Letters and digits, less the few that XML leaves out of names.
_NOT_XML_NAME = re.compile(r"[^\w.-]|[\x80-\xbf\u2070-\u2bff]")
_JSON = ScrapyJSONEncoder(ensure_ascii=False)


class CsvExporter(CsvItemExporter):
    """A column for every field of every item, with lists and records as JSON.

    The header is only known at the end, so rows wait in a temporary file, unless the feed lists
    its fields. If the file has rows already, the new ones go under its columns.
    """

    def __init__(self, file: BytesIO, *, bom: bool = True, **options: Any) -> None:
        encoding = options.pop("encoding", None) or "utf-8"
        if bom and codecs.lookup(encoding).name == "utf-8":
            encoding = "utf-8-sig"  # Without it, Excel reads the file in a legacy charset.
        defaults: dict[str, Any] = {"errors": "backslashreplace", "quoting": csv.QUOTE_NONNUMERIC}
        has_header = options.get("include_headers_line", True)
        self._earlier = (
            earlier_csv(file, encoding, options.get("delimiter")) if has_header else None
        )
        if self._earlier:
            options |= {"delimiter": self._earlier.delimiter, "include_headers_line": False}
        super().__init__(file, encoding=encoding, **(defaults | options))
        self._headers: dict[str, str] = {}
        self._waiting: IO[str] | None = None

    def start_exporting(self) -> None:
        if self.fields_to_export:
            self._set_columns(headers_of(self.fields_to_export))
        else:
            self._waiting = TemporaryFile("w+", encoding="ascii")  # noqa: SIM115

    def _set_columns(self, headers: dict[str, str]) -> None:
        self.fields_to_export = self._earlier.fit(headers) if self._earlier else headers

    def export_item(self, item: Any) -> None:
        if self._waiting is None:
            super().export_item(_copy(item))
            return
        adapter, row = ItemAdapter(item), {}
        for name, value in adapter.items():
            row[str(name)] = self.serialize_field(adapter.get_field_meta(name), name, value)
        self._headers |= {name: _text(name) for name in row if name not in self._headers}
        print(json.dumps(row), file=self._waiting)

    def finish_exporting(self) -> None:
        if self._waiting is not None:
            self._set_columns(self._headers)
            with self._waiting as rows:
                rows.seek(0)
                for row in rows:
                    super().export_item(json.loads(row))
        super().finish_exporting()

    def serialize_field(self, field: Mapping[str, Any], name: str, value: Any) -> Any:
        if "serializer" in field:
            value = field["serializer"](value)
        if value is None or isinstance(value, int | float):
            return value
        if is_item(value) or is_listlike(value):
            return _JSON.encode(value)
        return _text(to_unicode(value) if isinstance(value, bytes) else str(value))


def headers_of(fields: Mapping[str, str] | Iterable[str]) -> dict[str, str]:
    """Return the header of each field, from either form of a feed's ``fields``."""
    return dict(fields) if isinstance(fields, Mapping) else {name: name for name in fields}


def _copy(item: Any) -> Any:
    """Scrapy tests for a field by reading it, which would add the field to a ``defaultdict``."""
    return dict(item) if isinstance(item, dict) else item


def _text(text: str) -> str:
    """Return the cell that a spreadsheet shows as this text. A second call changes nothing."""
    text = text.replace("\x00", "\ufffd")
    return f"'{text}" if _FORMULA.match(text) and not _NEGATIVE_NUMBER.fullmatch(text) else text


class XmlExporter(XmlItemExporter):
    """Names and characters that XML forbids are replaced, and null is an empty element."""

    def export_item(self, item: Any) -> None:
        super().export_item(_copy(item))

    def _export_xml_field(self, name: str, serialized_value: Any, depth: int) -> None:
        name = _NOT_XML_NAME.sub("_", str(name))
        if not name[:1].isidentifier():
            name = f"_{name}"
        if serialized_value is None or isinstance(serialized_value, str):
            serialized_value = _NOT_XML_TEXT.sub("\ufffd", serialized_value or "")
        super()._export_xml_field(name, serialized_value, depth)
