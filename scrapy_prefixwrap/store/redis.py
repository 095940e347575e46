"""A store in Redis, which the workers of many machines can share."""

from __future__ import annotations

import json
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from secrets import randbits
from typing import Any
from urllib.parse import urlsplit
from uuid import uuid4

from redis import Redis, exceptions
from redis.backoff import NoBackoff
from redis.retry import Retry

from scrapy_prefixwrap.errors import StoreError
from scrapy_prefixwrap.store.base import (
    FORMAT,
    Store,
    StoredPage,
    Version,
    check_format,
    no_such_version,
    public_name,
    with_digests,
)
from scrapy_prefixwrap.store.temporary import Journal

LIFE_SECONDS = 15.0
"""A worker that was silent for so long is dead. A living one is heard every second."""
TIMEOUT_SECONDS = 3.0
"""For a server that does not answer. Well below `LIFE_SECONDS`, so one bad call kills nobody."""
REST_SECONDS = 1.0
"""After the server was out of reach, calls fail at once for so long, and no backlog builds up."""
SETTLING_SECONDS = 5.0
"""After a loss, the time for other workers to show that they live and to bring back their versions.
Until then, their pages are not taken over and nothing is learned."""
MAX_ADOPTED = 1000
"""Pages taken over in one call, which bounds its memory. The next call takes more."""

_PREFIX = "prefixwrap:"
_ADD = """
local versions, templates, samples, revision = unpack(KEYS)
local count = redis.call('LLEN', versions)
if count + 1 ~= tonumber(ARGV[1]) then return count end
for k = 5, #ARGV, 2 do redis.call('HSETNX', samples, ARGV[k], ARGV[k + 1]) end
redis.call('RPUSH', versions, ARGV[2])
redis.call('SADD', templates, ARGV[3])
redis.call('SET', revision, ARGV[4])
return -1
"""
_HOLD = """
local pages, owners, held = unpack(KEYS)
for k = 2, #ARGV, 2 do
    if ARGV[k + 1] == '' then
        redis.call('HDEL', pages, ARGV[k])
        redis.call('ZREM', held, ARGV[k])
    elseif redis.call('HSETNX', pages, ARGV[k], ARGV[k + 1]) == 1 then
        local last = redis.call('ZRANGE', held, -1, -1, 'WITHSCORES')[2] or 0
        redis.call('ZADD', held, last + 1, ARGV[k])
        redis.call('SADD', owners, ARGV[1])
    end
end
"""
_INHERIT = """
local owners, ours, theirs, their_life = unpack(KEYS)
if redis.call('EXISTS', their_life) == 1 then return end
redis.call('ZUNIONSTORE', ours, 2, ours, theirs)
redis.call('DEL', theirs)
redis.call('SADD', owners, ARGV[1])
redis.call('SREM', owners, ARGV[2])
"""
_TAKE_LEASE = """
local lessee = redis.call('GET', KEYS[1])
if lessee and lessee ~= KEYS[2] and redis.call('EXISTS', lessee) == 1 then return 0 end
redis.call('SET', KEYS[1], KEYS[2])
return 1
"""
_DROP_LEASE = "if redis.call('GET', KEYS[1]) == KEYS[2] then redis.call('DEL', KEYS[1]) end"


class RedisStore(Store):
    """An owner lives as long as it renews a key that expires.

    That key counts the owner's signs of life. A count that is not the last one shows that the
    server has lost writes, and the owner then sends its pages and versions again. So holding,
    reading and forgetting pages also work while the server is away.
    """

    def __init__(self, url: str, queue: str = "") -> None:
        self._name = public_name(url)
        self._queue = queue
        self._owner = uuid4().hex
        self._beats = 0
        self._outage, self._rest_until, self._settled = "", 0.0, 0.0
        self._added: list[tuple[Version, list[str]]] = []
        self._to_restore: list[tuple[Version, list[str]]] = []
        self._redis = _connect(url)
        try:
            with self._server() as redis:
                check_format(self._name, int(redis.get(_key("format")) or 0))
                try:
                    redis.setnx(_key("format"), FORMAT)
                except (exceptions.ReadOnlyError, exceptions.NoPermissionError):
                    self.is_read_only = True
                except exceptions.OutOfMemoryError:
                    pass  # It can still be read, and there may soon be room again.
        except StoreError:
            self._redis.close()
            raise
        self._held, self._samples, self._closed = Journal(), Journal(), False

    def revision(self) -> int:
        with self._server() as redis:
            return int(redis.get(_key("revision")) or 0)

    def newest(self) -> dict[str, int]:
        with self._server() as redis, redis.pipeline(transaction=False) as lengths:
            names = [name.decode() for name in redis.smembers(_key("templates"))]
            for name in names:
                lengths.llen(_key("versions", name))
            return dict(zip(names, lengths.execute(), strict=True))

    def version(self, template: str, number: int | None = None) -> Version:
        return self._entry(template, number)[0]

    def samples(self, template: str, number: int) -> list[StoredPage]:
        digests = self._entry(template, number)[1]
        with self._server() as redis:
            pages = redis.hmget(_key("samples"), digests) if digests else []
        return [StoredPage.unpack(page) for page in pages if page]

    def _entry(self, template: str, number: int | None) -> tuple[Version, list[str]]:
        with self._server() as redis:
            index = -1 if number is None else number - 1
            data = redis.lindex(_key("versions", template), index)
            if data is None or (number is not None and number < 1):
                raise no_such_version(self._name, template, number)
            return _version(data)

    def add(self, version: Version, samples: Sequence[StoredPage]) -> bool:
        pages = with_digests(samples)
        self._samples.put(dict(pages))
        entry = version, [digest for digest, _ in pages]
        self._beat()
        if self._append(*entry) is not None:
            return False
        self._added.append(entry)
        with suppress(StoreError):
            self._beat()
        return True

    def _append(self, version: Version, digests: list[str]) -> int | None:
        """None if it is stored, or else the number of versions that the template has."""
        keys = _key("versions", version.template), *map(_key, ("templates", "samples", "revision"))
        data = json.dumps({**vars(version), "samples": digests})
        pages = (part for digest in digests for part in (digest, self._samples.get(digest)))
        # A revision is random, so that it also changes across a loss of data.
        count = self._run(_ADD, keys, version.number, data, version.template, randbits(62), *pages)
        return None if count < 0 else int(count)

    def pins(self) -> dict[str, int]:
        with self._server() as redis:
            return {name.decode(): int(n) for name, n in redis.hgetall(_key("pins")).items()}

    def pin(self, template: str, number: int | None) -> None:
        self.version(template, number)
        with self._server() as redis, redis.pipeline() as transaction:
            transaction.hdel(_key("pins"), template)
            if number is not None:
                transaction.hset(_key("pins"), template, number)
            transaction.set(_key("revision"), randbits(62)).execute()

    def link_groups(self) -> str:
        with self._server() as redis:
            return str((redis.get(_key("links", self._queue)) or b"").decode())

    def save_link_groups(self, text: str) -> None:
        with self._server() as redis:
            redis.set(_key("links", self._queue), text)

    def hold(self, pages: Mapping[str, bytes]) -> None:
        self._held.put(pages)
        with suppress(StoreError):  # `adopt` tries again, and reports.
            self._send()

    def read(self, keys: Sequence[str]) -> dict[str, StoredPage]:
        return StoredPage.unpack_sound((key, self._held.get(key)) for key in keys)

    def forget(self, keys: Sequence[str]) -> None:
        self._held.drop(keys)
        with suppress(StoreError):
            self._send()

    def adopt(self) -> list[str]:
        self._send()
        owners, ours = _key("owners", self._queue), self._pages_of(self._owner)
        with self._server() as redis:
            for owner in self._other_owners() if time.monotonic() >= self._settled else ():
                keys = owners, ours, self._pages_of(owner), _key("life", owner)
                self._run(_INHERIT, keys, self._owner, owner)
            # By comparing, we also find pages that came to us in a call whose answer was lost.
            if redis.zcard(ours) == len(self._held):
                return []
            listed = (key.decode() for key in redis.zrange(ours, 0, -1))
            new = [key for key in listed if key not in self._held][:MAX_ADOPTED]
            pages = redis.hmget(_key("pages", self._queue), new) if new else []
        found = {key: page for key, page in zip(new, pages, strict=True) if page}
        self._held.put(found, sent=True)
        self._held.drop(set(new) - set(found))
        return list(found)

    def others(self, limit: int) -> list[StoredPage]:
        with self._server() as redis:
            ranked = sorted(
                (age, key)
                for owner in self._other_owners()
                for age, key in enumerate(redis.zrevrange(self._pages_of(owner), 0, limit))
            )
            keys = [key for _, key in ranked[:limit]]
            pages = redis.hmget(_key("pages", self._queue), keys) if keys else []
        return list(StoredPage.unpack_sound(zip(keys, pages, strict=True)).values())

    def keep_alive(self) -> None:
        self._send()

    def take_lease(self) -> bool:
        self._beat()
        keys = _key("lease"), _key("life", self._owner)
        return time.monotonic() >= self._settled and bool(self._run(_TAKE_LEASE, keys))

    def drop_lease(self) -> None:
        self._run(_DROP_LEASE, (_key("lease"), _key("life", self._owner)))

    def close(self) -> None:
        if self._closed:
            return
        self._closed, self._rest_until = True, 0.0
        try:
            if self._beats or len(self._held):
                self._send()
                with self._server() as redis:
                    redis.delete(_key("life", self._owner))
        finally:
            for part in self._redis, self._held, self._samples:
                part.close()

    def _send(self) -> None:
        """Bring the server up to date with this connection."""
        self._beat()
        keys = _key("pages", self._queue), _key("owners", self._queue), self._pages_of(self._owner)
        for batch in self._held.unsent():
            pages = (part for key, page in batch.items() for part in (key, page or b""))
            self._run(_HOLD, keys, self._owner, *pages)
            self._beat()  # A copy of the server from before this batch has another count.

    def _beat(self) -> None:
        life, milliseconds = _key("life", self._owner), int(LIFE_SECONDS * 1000)
        with self._server() as redis:
            last = int(redis.set(life, self._beats + 1, px=milliseconds, get=True) or 0)
        if last != self._beats:
            self._held.send_again()
            self._to_restore = list(self._added)
            self._settled = time.monotonic() + SETTLING_SECONDS
        self._beats += 1
        if self._to_restore:
            with self._server() as redis:
                redis.setnx(_key("format"), FORMAT)
            self._to_restore = [entry for entry in self._to_restore if not self._restore(*entry)]

    def _restore(self, version: Version, digests: list[str]) -> bool:
        """False while an earlier version is missing, which another worker may yet bring back."""
        count = self._append(version, digests)
        return count is None or count >= version.number

    def _other_owners(self) -> list[str]:
        owners = self._redis.smembers(_key("owners", self._queue))
        return sorted({owner.decode() for owner in owners} - {self._owner})

    def _pages_of(self, owner: str) -> str:
        return _key("held", self._queue, owner)

    def _run(self, script: str, keys: Sequence[str], *values: object) -> Any:
        with self._server() as redis:
            return redis.eval(script, len(keys), *keys, *values)

    @contextmanager
    def _server(self) -> Iterator[Any]:
        if time.monotonic() < self._rest_until:
            raise StoreError(self._outage)
        try:
            yield self._redis
        except (exceptions.ConnectionError, exceptions.TimeoutError) as error:
            self._outage = f"cannot reach the store {self._name}: {error}"
            self._rest_until = time.monotonic() + REST_SECONDS
            raise StoreError(self._outage) from error
        except (exceptions.RedisError, OSError) as error:
            raise StoreError(f"cannot use the store {self._name}: {error}") from error
        except (ValueError, TypeError, KeyError) as error:
            raise StoreError(f"cannot read the store {self._name}: {error!r}") from error


def _connect(url: str) -> Any:
    try:
        if urlsplit(url).netloc.count("@") < url.count("@"):
            raise ValueError("a part of the password would be taken for the address")
        redis = Redis.from_url(
            url,
            socket_timeout=TIMEOUT_SECONDS,
            socket_connect_timeout=TIMEOUT_SECONDS,
            retry=Retry(NoBackoff(), 0),
        )
    except ValueError:  # Its message may quote a part of the password.
        problem = "is not a Redis URL, or its password is not percent-encoded"
        raise StoreError(f"{public_name(url)} {problem}") from None
    # Pages are bytes, whatever a URL that is shared with other programs asks for.
    redis.connection_pool.connection_kwargs.update(decode_responses=False, encoding="utf-8")
    return redis


def _key(*parts: str) -> str:
    return _PREFIX + ":".join(parts)


def _version(data: bytes) -> tuple[Version, list[str]]:
    fields = dict(json.loads(data))
    return Version.checked(fields), list(map(str, fields["samples"]))
