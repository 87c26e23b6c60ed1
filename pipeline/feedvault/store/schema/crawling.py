"""Requests: one row for each, whatever came of it."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from feedvault.store.spec import TableSpec


@dataclass(frozen=True)
class Poll:
    """A request for a feed. It is committed after the feed's items."""

    feed_id: str
    bucket: int
    url: str
    captured_at: datetime
    recorded_at: datetime
    http_status: int | None
    error: str | None
    title: str | None
    etag: str | None
    last_modified: str | None
    digest: str | None


@dataclass(frozen=True)
class Capture:
    """A request for a page. It is committed after the WARC file that holds the response."""

    capture_id: str
    """A digest of the address and the time, so that one capture imported twice is one row."""
    bucket: int
    """That of the registered domain of `url`."""
    address: str
    """The normalised address by which items name the page."""
    url: str
    final_url: str | None
    """Where redirects led. For a Wayback copy, the page's original address."""
    source: Literal["live", "wayback", "import"]
    captured_at: datetime
    recorded_at: datetime
    http_status: int | None
    error: str | None
    content_type: str | None
    digest: str | None
    warc_file: str | None
    warc_offset: int | None
    warc_length: int | None


POLLS = TableSpec("polls", Poll, key=("captured_at", "feed_id"), followed=True)
CAPTURES = TableSpec("captures", Capture, key=("captured_at", "capture_id"), followed=True)
