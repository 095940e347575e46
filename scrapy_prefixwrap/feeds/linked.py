"""CSV with each list of records in a file of its own, as a database would have it."""

from __future__ import annotations

import logging
from itertools import count
from pathlib import Path
from typing import Any
from urllib.parse import quote

from itemadapter import ItemAdapter, is_item

from scrapy_prefixwrap.feeds.appending import local_path
from scrapy_prefixwrap.feeds.exporters import CsvExporter, headers_of

logger = logging.getLogger("scrapy_prefixwrap")


class LinkedCsvExporter(CsvExporter):
    """Writes the ``reviews`` of ``items.csv`` to ``items.reviews.csv``, and so on at any depth.

    Each row has a ``_key``, and a record has its parent's in ``_parent``. The parent's cell holds
    the number of its records.
    """

    def __init__(self, file: Any, **options: Any) -> None:
        if listed := options.get("fields_to_export"):
            options["fields_to_export"] = {"_key": "_key", **headers_of(listed)}
        super().__init__(file, **options)
        self._file, self._options = file, options | {"fields_to_export": None}
        self._children: dict[str, LinkedCsvExporter] = {}
        self._is_local = local_path(file) is not None
        if not self._is_local:
            logger.warning("Only a plain local CSV file can have child files. Records stay JSON.")
        # A file has more bytes than rows, so the keys of appended rows are new.
        self._keys = count(file.tell() + 1 if self._is_local else 1)

    def export_item(self, item: Any) -> None:
        row = {"_key": next(self._keys), **ItemAdapter(item)}
        for name, value in row.items() if self._is_local else ():
            is_wanted = self._waiting is not None or name in (self.fields_to_export or ())
            if is_wanted and isinstance(value, list) and all(map(is_item, value)):
                for record in value:
                    self._child(name).export_item({"_parent": row["_key"], **ItemAdapter(record)})
                row[name] = len(value) or None
        super().export_item(row)

    def _child(self, name: str) -> LinkedCsvExporter:
        if name not in self._children:
            parent = Path(self._file.name)
            path = parent.with_name(f"{parent.stem}.{quote(name, safe='')}{parent.suffix}")
            self._children[name] = type(self)(path.open(self._file.mode), **self._options)
            self._children[name].start_exporting()
        return self._children[name]

    def finish_exporting(self) -> None:
        for child in self._children.values():
            with child._file:
                child.finish_exporting()
        super().finish_exporting()
