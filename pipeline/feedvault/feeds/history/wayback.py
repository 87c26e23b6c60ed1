"""The Wayback Machine's CDX listings, and the addresses of its unaltered copies."""

import json
import re
from dataclasses import dataclass
from datetime import UTC, datetime
from urllib.parse import urlencode

from feedvault.errors import FeedError

ROWS_PER_LISTING = 2000
COPIES_PER_LISTING = 20  # its limits are 600 copies and 30 listings a minute
LISTINGS_PER_PAUSE = 24  # after a 429 it wants a minute, which is this many default delays
STAMP = "%Y%m%d%H%M%S"

_COPY = re.compile(r"/web/(\d{14})id_/(.+)")
_BLOCKED = re.compile(rb"(?:Administrative|Robot)AccessControlException")


@dataclass(frozen=True)
class Copy:
    original: str
    captured_at: datetime

    def url(self, service: str) -> str:
        return f"{service.rstrip('/')}/web/{self.captured_at:{STAMP}}id_/{self.original}"

    @classmethod
    def at(cls, url: str) -> "Copy | None":
        """The copy that an address of the Wayback Machine names."""
        found = _COPY.search(url)
        moment = _moment(found[1]) if found else None
        return cls(found[2], moment) if found and moment else None


@dataclass(frozen=True)
class Listing:
    copies: tuple[Copy, ...]
    """Oldest first, and one for each distinct body."""
    more: str | None
    """The address of the rest of the listing."""


def listing_url(
    service: str, url: str, since: datetime | None = None, limit: int = ROWS_PER_LISTING
) -> str:
    """There is no upper date, since a copy may hold items from any time before it was made."""
    query = {
        "url": url,
        "output": "json",
        "fl": "timestamp,original,statuscode,digest",
        "filter": "statuscode:200",
        "collapse": "digest",
        "limit": str(limit),
        "showResumeKey": "true",
    }
    if since:
        query["from"] = f"{since:{STAMP}}"
    return f"{service.rstrip('/')}/cdx/search/cdx?{urlencode(query)}"


def read_listing(body: bytes, url: str) -> Listing:
    """Raises FeedError for anything but a listing."""
    try:
        header, *rows = json.loads(body.strip() or b"[]") or [[]]
        if header and "timestamp" not in header:
            raise ValueError(header)
        more = None
        if len(rows) >= 2 and rows[-2] == []:
            # The key comes percent-encoded, and must not be encoded again.
            more = f"{url.partition('&resumeKey=')[0]}&resumeKey={rows[-1][0]}"
            rows = rows[:-2]
        copies: dict[str, Copy] = {}
        for row in (dict(zip(header, row, strict=False)) for row in rows if row):
            if row.get("statuscode", "200") == "200" and (moment := _moment(row["timestamp"])):
                copy = Copy(str(row["original"]), moment)
                copies.setdefault(row.get("digest") or row["timestamp"], copy)
    except (ValueError, TypeError, LookupError, RecursionError):
        raise FeedError(refusal(body) or "the Wayback Machine's answer is no listing") from None
    return Listing(tuple(sorted(copies.values(), key=lambda copy: copy.captured_at)), more)


def refusal(body: bytes) -> str | None:
    return "the Wayback Machine excludes this site" if _BLOCKED.search(body) else None


def _moment(stamp: str) -> datetime | None:
    try:
        return datetime.strptime(stamp, STAMP).replace(tzinfo=UTC)
    except ValueError:
        return None
