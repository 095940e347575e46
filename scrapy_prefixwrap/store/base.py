"""What every store offers."""

from __future__ import annotations

import json
import time
import zlib
from abc import abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, field
from hashlib import sha256
from typing import Any

import msgspec

from scrapy_prefixwrap.errors import StoreError
from scrapy_prefixwrap.page import Page

FORMAT = 1
"""Of everything in a store. One with a higher number is refused and left as it is."""


def check_format(name: object, found: int) -> None:
    if found > FORMAT:
        raise StoreError(
            f"{name} has format {found}, and this version reads up to {FORMAT}: "
            "upgrade scrapy-prefixwrap"
        )


def no_such_version(name: object, template: str, number: int | None) -> StoreError:
    which = "" if number is None else f"version {number} of "
    return StoreError(f"{name} has no {which}template {template!r}")


def public_name(location: object) -> str:
    """A store's location for a log: a URL loses its user, password and options."""
    scheme, is_url, rest = str(location).partition("://")
    if not is_url:
        return str(location)
    if "?" in rest.rpartition("@")[0]:  # Either side of the @ may be part of a password.
        return f"{scheme}://..."
    return f"{scheme}://{rest.rpartition('@')[2].partition('?')[0]}"


@dataclass(frozen=True)
class StoredPage:
    """A page without its headers and cookies. It is decoded, so it always reads the same."""

    url: str
    text: str = field(repr=False)
    meta: Mapping[str, Any] = field(default_factory=dict)
    """What the spider said of the page. Values that JSON lacks are stored as strings."""

    def page(self) -> Page:
        return Page(self.text, self.url, teasers=self.meta.get("teasers", ()))

    def pack(self) -> bytes:
        head = json.dumps([self.url, self.meta], default=str, skipkeys=True)
        return zlib.compress(f"{head}\n{self.text}".encode(errors="surrogatepass"), 1)

    @classmethod
    def unpack(cls, data: bytes) -> StoredPage:
        try:
            head, _, text = zlib.decompress(data).decode(errors="surrogatepass").partition("\n")
            url, meta = msgspec.convert(json.loads(head), tuple[str, dict[str, Any]])
        except (zlib.error, ValueError, TypeError, msgspec.MsgspecError) as error:
            raise StoreError(f"a stored page is damaged: {error}") from error
        return cls(url, text, meta)

    @classmethod
    def unpack_sound(cls, packed: Iterable[tuple[str, bytes | None]]) -> dict[str, StoredPage]:
        """The pages by key. A damaged one is left out, so that it costs no other."""
        pages = {}
        for key, data in packed:
            with suppress(StoreError):
                pages[key] = cls.unpack(data or b"")
        return pages


def with_digests(samples: Iterable[StoredPage]) -> list[tuple[str, bytes]]:
    """Pack pages. Versions share most samples, so each is stored once, under its digest."""
    return [(sha256(data).hexdigest(), data) for data in map(StoredPage.pack, samples)]


@dataclass(frozen=True)
class Version:
    """One wrapper in a template's history. It never changes once it is stored."""

    template: str
    number: int
    """From 1, without gaps."""
    cause: str
    """learned, taught, widened, layout, redesign, rollback, edited or imported."""
    wrapper: str = field(repr=False)
    """As `Wrapper.dumps` gives it."""
    profile: str = field(default="", repr=False)
    """JSON that says what the wrapper's pages and values look like."""
    beside: tuple[int, ...] = ()
    """Earlier versions that stay in use with this one, for the template's other layouts."""
    note: str = ""
    """One line for people: what changed."""
    time: float = field(default_factory=time.time)

    @classmethod
    def checked(cls, data: object) -> Version:
        """Return the version whose fields a store gave, or raise ValueError if one is damaged."""
        try:
            return msgspec.convert(data, cls)
        except msgspec.ValidationError as error:
            raise ValueError(str(error)) from None


class Store(AbstractContextManager["Store"]):
    """One worker's connection to a store that others may share.

    Every method blocks, takes and gives plain data, is atomic, and raises only `StoreError`. A
    crawl makes all its calls from one thread, away from the event loop.

    A connection *owns* the pages that it holds and the lease that it takes, until it is closed or
    its process dies.
    """

    is_read_only = False
    """Whether this connection may only read, as on a read-only disk or from a Redis replica."""

    @abstractmethod
    def revision(self) -> int:
        """A number that changes whenever `in_use` or `pins` would. Cheap enough to poll."""

    def templates(self) -> list[str]:
        """Return the names of all templates, sorted."""
        return sorted(self.newest())

    def history(self, template: str) -> list[Version]:
        """Every version of *template*, the oldest first."""
        return [self.version(template, k + 1) for k in range(self.version(template).number)]

    @abstractmethod
    def version(self, template: str, number: int | None = None) -> Version:
        """That version, or the newest. It is an error if there is none."""

    @abstractmethod
    def samples(self, template: str, number: int) -> list[StoredPage]:
        """The pages that a version was learned from, in the order they were given."""

    @abstractmethod
    def add(self, version: Version, samples: Sequence[StoredPage]) -> bool:
        """Append *version*. False, with nothing stored, unless its number is the next one."""

    @abstractmethod
    def pins(self) -> dict[str, int]:
        """The version that each pinned template is pinned to."""

    @abstractmethod
    def pin(self, template: str, number: int | None) -> None:
        """Use that version and learn no other for *template*. None lifts the pin."""

    @abstractmethod
    def newest(self) -> dict[str, int]:
        """Return the number of each template's newest version."""

    def in_use(self, template: str) -> list[Version]:
        """Return the pinned or newest version, then those for the template's other layouts."""
        head = self.version(template, self.pins().get(template))
        return [head, *(self.version(template, other) for other in head.beside)]

    @abstractmethod
    def link_groups(self) -> str:
        """Return what this queue's crawls have learned about links, as JSON. It may be empty."""

    @abstractmethod
    def save_link_groups(self, text: str) -> None:
        """Replace what `link_groups` returns."""

    @abstractmethod
    def hold(self, pages: Mapping[str, bytes]) -> None:
        """Keep packed *pages* under keys that the caller made unique. Repeating it does no harm."""

    @abstractmethod
    def read(self, keys: Sequence[str]) -> dict[str, StoredPage]:
        """The held pages with these keys. Those that are gone or damaged are left out."""

    @abstractmethod
    def forget(self, keys: Sequence[str]) -> None:
        """Drop held pages, once their items are safe."""

    @abstractmethod
    def adopt(self) -> list[str]:
        """Take over this queue's pages whose owner is gone, and give their keys, oldest first."""

    def keep_alive(self) -> None:
        """Show that this connection's process lives, if the store cannot tell. Call it often."""

    @abstractmethod
    def others(self, limit: int) -> list[StoredPage]:
        """The newest pages that other workers hold in this queue, to fill up a sample."""

    @abstractmethod
    def take_lease(self) -> bool:
        """Become the one worker that learns. False while a living worker has the lease."""

    @abstractmethod
    def drop_lease(self) -> None:
        """Give the lease up, if this connection has it."""

    @abstractmethod
    def close(self) -> None:
        """Leave the lease and any held pages to others."""

    def __exit__(self, *error: object) -> None:
        self.close()
