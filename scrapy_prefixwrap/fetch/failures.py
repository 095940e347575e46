"""Why a request gave no page, in words that a user knows."""

from __future__ import annotations

import re
from http.client import responses
from typing import NamedTuple

from scrapy.exceptions import IgnoreRequest
from scrapy.spidermiddlewares.httperror import HttpError

LOGIN = "redirected to a login page: the manual says how to crawl behind a login"
REFUSED = "the connection was refused"
LOST = "the connection was lost"

_TEMPORARY_STATUSES = frozenset({408, 425, 429})
"""The statuses below 500 that are about the moment, and not about the URL."""

# Scrapy, Twisted and the browser each have errors of their own, and Scrapy's differ by release.
# So an error is known by a part of its class's name or of its message.
_NETWORK_ERRORS = {
    "the host name was not found": ("ResolveHost", "DNSLookup", "ERR_NAME_NOT_RESOLVED"),
    REFUSED: ("ConnectionRefused", "ERR_CONNECTION_REFUSED"),
    "the server did not answer in time": ("Timeout", "TimedOut", "TIMED_OUT"),
    "no secure connection could be made": ("SSL", "ERR_CERT"),
    "the proxy refused the connection": ("TunnelError", "ERR_PROXY", "ERR_TUNNEL"),
    "the response could not be unpacked": ("BadGzipFile", "decompress"),
    LOST: (
        *("DataLoss", "DownloadFailed", "ResponseFailed", "NeverReceived", "ConnectionLost"),
        *("ConnectionDone", "ERR_CONNECTION", "ERR_EMPTY_RESPONSE"),
    ),
    "the server could not be reached": ("ConnectError", "NoRoute", "UNREACHABLE"),
}


class Reason(NamedTuple):
    text: str
    is_temporary: bool = False
    """Whether the server or the network failed, so that another crawl may get the page."""
    was_sent: bool = True


class NotFetched(IgnoreRequest):
    """Raised by a middleware that gives a request up."""

    def __init__(self, text: str, is_temporary: bool = False) -> None:
        super().__init__(text)
        self.reason = Reason(text, is_temporary)


def reason_of_status(status: int) -> Reason:
    """Return what a status of 300 or more says.

    >>> reason_of_status(503)
    Reason(text='status 503 (Service Unavailable)', is_temporary=True, was_sent=True)
    """
    name = f" ({responses[status]})" if status in responses else ""
    return Reason(f"status {status}{name}", status >= 500 or status in _TEMPORARY_STATUSES)


def reason_of(error: BaseException) -> Reason:
    """Return why a request failed. The text has no URL, so that failures can be counted by it."""
    if isinstance(error, NotFetched):
        return error.reason
    if isinstance(error, HttpError):
        return reason_of_status(error.response.status)
    message = str(error).strip().partition("\n")[0]
    if "max redirections" in message:
        return Reason("redirected in a loop")
    if "max size" in message or "DOWNLOAD_MAXSIZE" in message or "Cancelled" in repr(type(error)):
        return Reason("larger than DOWNLOAD_MAXSIZE")
    if isinstance(error, IgnoreRequest):
        return Reason(message or "dropped by a downloader middleware", was_sent=False)
    described = f"{type(error).__name__} {message}"
    for text, signs in _NETWORK_ERRORS.items():
        if any(sign in described for sign in signs):
            return Reason(text, is_temporary=True)
    code = re.search(r"net::(\w+)", message)  # The browser's errors all have one class.
    return Reason(
        f"the download failed with {code[1] if code else type(error).__name__}", is_temporary=True
    )
