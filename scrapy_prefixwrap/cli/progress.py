"""A count of pages, on a terminal only."""

from __future__ import annotations

from typing import TYPE_CHECKING, NoReturn

if TYPE_CHECKING:
    from tqdm import tqdm


def progress(total: int | None, wanted: bool = True) -> tqdm[NoReturn]:
    from tqdm import tqdm

    tqdm.monitor_interval = 0  # Its thread would be running when workers are forked.
    return tqdm(total=total, unit=" pages", leave=False, disable=None if wanted else True)
