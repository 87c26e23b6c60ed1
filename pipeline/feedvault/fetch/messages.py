"""What the client is asked for, and what it answers."""

from dataclasses import dataclass
from datetime import datetime
from enum import Enum, auto

PAGE_TYPES = "text/html, application/xhtml+xml, */*;q=0.8"
FEED_TYPES = (
    "application/atom+xml, application/rss+xml, application/feed+json,"
    " application/xml;q=0.9, text/xml;q=0.9, */*;q=0.8"
)

REDIRECTS = frozenset({301, 302, 303, 307, 308})
PERMANENT_REDIRECTS = frozenset({301, 308})
PASSING_CLIENT_ERRORS = frozenset({408, 425, 429})


class Fault(Enum):
    """Why there is no usable answer, in the detail that retrying needs."""

    STATUS = auto()
    NETWORK = auto()
    """No whole answer came: a name, connection, TLS or protocol error, or a time-out."""
    LIMIT = auto()
    """The body is too large, or the redirects too many."""
    REFUSED = auto()
    """Not sent: the address rules or robots.txt forbid it."""
    PUT_OFF = auto()
    """Not sent: the site is resting, or its robots.txt cannot be reached."""


@dataclass(frozen=True, slots=True)
class Request:
    url: str
    accept: str = "*/*"
    etag: str | None = None
    last_modified: str | None = None
    cookies: str = ""
    max_bytes: int | None = None
    """Replaces the configured limit on the decompressed body."""
    truncate: bool = False
    """Keep the start of a body that is over the limit, rather than fail."""
    obey_robots: bool = True
    delay: float | None = None
    """Replaces the configured pause that the site gets after this request."""
    pause_if_throttled: float = 0
    """The seconds that a 429 with no Retry-After asks for, where the service has said."""
    attempts: int = 1
    """A transient failure is tried again, after the site's back-off, up to this many in all."""


@dataclass(frozen=True, slots=True)
class Response:
    """The end of a request. `error` says in one line what went wrong, if anything did."""

    url: str
    """The last address tried, without credentials."""
    captured_at: datetime
    status: int | None = None
    reason: str = ""
    headers: tuple[tuple[str, str], ...] = ()
    body: bytes = b""
    """Decompressed."""
    redirects: tuple["Response", ...] = ()
    fault: Fault | None = None
    error: str | None = None
    retry_at: datetime | None = None
    """When the site is willing to be asked again, if it is known."""

    def header(self, name: str) -> str | None:
        wanted = name.lower()
        return next((value for key, value in self.headers if key.lower() == wanted), None)

    @property
    def content_type(self) -> str | None:
        return self.header("Content-Type")

    @property
    def ok(self) -> bool:
        """There is a body to use."""
        return self.fault is None and not self.not_modified

    @property
    def not_modified(self) -> bool:
        return self.fault is None and self.status == 304

    @property
    def transient(self) -> bool:
        """The request failed, and may well succeed later."""
        if self.fault is Fault.STATUS and self.status is not None:
            return self.status >= 500 or self.status in PASSING_CLIENT_ERRORS
        return self.fault in (Fault.NETWORK, Fault.PUT_OFF)

    @property
    def moved_to(self) -> str | None:
        """Where the leading run of permanent redirects ends, if the request began with one."""
        target = None
        for hop, following in zip(self.redirects, (*self.redirects, self)[1:], strict=True):
            if hop.status not in PERMANENT_REDIRECTS:
                break
            target = following.url
        return target
