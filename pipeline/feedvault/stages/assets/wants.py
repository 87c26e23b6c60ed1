"""Which assets to ask for, and when to ask again."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from feedvault.reconstruction.media import asset_address
from feedvault.store.schema.assets import AssetCapture

# For each page, and again for each stylesheet: a gallery must not hold up a whole site.
MOST_STYLESHEETS = 30
MOST_FILES = 100

# Sites redesign under the same address. An image that changes nearly always gets a new one.
STYLESHEET_LIFE = timedelta(days=30)
RETRY_WAITS = (timedelta(hours=1), timedelta(hours=6), timedelta(days=2))


@dataclass(frozen=True)
class Want:
    url: str
    stylesheet: bool


def wants_of(stylesheets: Sequence[str], files: Sequence[str]) -> Iterator[Want]:
    """What a page or a stylesheet needs, as far as the limits allow."""
    yield from (Want(url, True) for url in _first(stylesheets, MOST_STYLESHEETS))
    yield from (Want(url, False) for url in _first(files, MOST_FILES))


def is_due(last: AssetCapture | None, now: datetime) -> bool:
    """Whether to request an asset that something needs, given the last request for it."""
    if last is None:
        return True
    if last.retry_at is not None:
        return last.retry_at <= now
    return last.stylesheet and now - last.captured_at > STYLESHEET_LIFE


def retry_time(failures: int, now: datetime, site_ready_at: datetime | None) -> datetime | None:
    """When to follow up a failure that may pass. None once it has lasted too long."""
    if failures > len(RETRY_WAITS):
        return None
    return max(now + RETRY_WAITS[failures - 1], site_ready_at or now)


def _first(urls: Iterable[str], limit: int) -> list[str]:
    fetchable = (asset_address(url) for url in urls if url.startswith(("http://", "https://")))
    return list(dict.fromkeys(fetchable))[:limit]
