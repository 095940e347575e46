"""Feed files that are put in place only when they are whole."""

from __future__ import annotations

import glob
import shutil
from pathlib import Path
from typing import IO

from scrapy import Spider
from scrapy.extensions.feedexport import FileFeedStorage


class PartialFiles:
    """Has ``items.csv`` written as ``items.partial.csv``, and its child files likewise."""

    def __init__(self, has_child_files: bool) -> None:
        self._has_child_files = has_child_files
        self.targets: dict[Path, Path] = {}
        """For each partial file, the file that it is to replace."""

    def storages(self) -> dict[str, type]:
        """Return the value for ``FEED_STORAGES``."""
        begin = self._begin

        class Storage(FileFeedStorage):
            def open(self, spider: Spider) -> IO[bytes]:
                target, appends = Path(self.path), "a" in self.write_mode
                target.parent.mkdir(parents=True, exist_ok=True)
                return begin(target, appends).open(self.write_mode)

        return {"": Storage, "file": Storage}

    def put_in_place(self) -> None:
        for partial, target in self.targets.items():
            for old, new in _files(partial, target, has_children=True):
                if new.exists():
                    shutil.copymode(new, old)
                old.replace(new)

    def discard(self) -> None:
        for partial in self.targets:
            _remove(partial)

    def _begin(self, target: Path, appends: bool) -> Path:
        if target.exists() and not target.is_file():  # A device or a pipe cannot be replaced.
            return target
        target = target.resolve() if target.is_symlink() else target
        partial = target.with_name(f"{target.stem}.partial{target.suffix}")
        _remove(partial)
        for old, new in _files(target, partial, self._has_child_files) if appends else ():
            shutil.copy(old, new)
        self.targets[partial] = target
        return partial


def _remove(partial: Path) -> None:
    for path, _ in _files(partial, partial, has_children=True):
        path.unlink()


def _files(old: Path, new: Path, has_children: bool) -> list[tuple[Path, Path]]:
    """Pair the file *old* and its child files with their names as those of *new*."""
    children = old.parent.glob(f"{glob.escape(old.stem)}.*{glob.escape(old.suffix)}")
    paths = [*(children if has_children else ()), *([old] if old.exists() else ())]
    return [(path, new.with_name(new.stem + path.name[len(old.stem) :])) for path in paths]
