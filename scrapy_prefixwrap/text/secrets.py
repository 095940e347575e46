"""Keep what a logged-in page reveals out of the files that users share."""

from __future__ import annotations

import re
from functools import lru_cache
from zlib import crc32

_CHECKSUM = re.compile(r"crc32:[0-9a-f]{8}")
_SECRET_PARAMETER = re.compile(
    r"""([?&;][\w.-]*?
        (?:token|nonce|csrf|xsrf|key|secret|auth|passw(?:or)?d|sig|signature|hash
        |sid|sess|session|sess(?:ion)?_?id)
    =)[^&;#\s"']{8,}""",
    re.IGNORECASE | re.VERBOSE,
)


@lru_cache(maxsize=4096)
def digest(text: str) -> int:
    """Return a number for a text. Stores hold such numbers, so it must never change."""
    return crc32(text.encode(errors="replace"))


def checksum_of(text: str) -> str:
    """Return what is stored in place of a text that is only ever compared.

    The texts that all pages have include the name of the account, and often a key. A checksum is
    returned as it is, so files that still have the texts compare the same.

    >>> checksum_of("Signed in as Ann") == checksum_of(checksum_of("Signed in as Ann"))
    True
    """
    if _CHECKSUM.fullmatch(text):
        return text
    return f"crc32:{digest(text):08x}"


def without_tokens(text: str) -> str:
    """Return a text whose URLs lack the values of parameters such as ``token`` and ``sid``.

    >>> without_tokens("/file?id=12&access_token=9f3c77aa01")
    '/file?id=12&access_token=...'
    """
    return _SECRET_PARAMETER.sub(r"\1...", text) if "=" in text else text
