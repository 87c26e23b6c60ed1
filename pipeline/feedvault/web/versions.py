"""How an address names a version: by `?version=` and `?as_of=`, or by its crawl path."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import Annotated

from fastapi import Depends

from feedvault.archive import Archive
from feedvault.errors import NotFoundError
from feedvault.query.objects import Version
from feedvault.store.schema.objects import Extraction
from feedvault.urls import registered_domain
from feedvault.web.context import Shared

NO_CHANNEL = "-"
SECOND_DIGITS = 14


def choose_version(context: Shared, object_id: str, version: str = "", as_of: str = "") -> Version:
    """The object's latest version, or the one with this `version_id` or number."""
    archive, moment = context.archive, as_of.strip() or None
    latest = archive.show(object_id, as_of=moment)
    if not version or version == latest.version_id:
        return latest
    for earlier in archive.history(object_id, as_of=moment):
        if version in (earlier.version_id, str(earlier.version)):
            return earlier
    with suppress(NotFoundError):
        named = archive.show(version, as_of=moment)  # a stand-in that has left the history
        if named.object_id == latest.object_id:
            return named
    raise NotFoundError(f"The object {object_id} has no version {version}")


Chosen = Annotated[Version, Depends(choose_version)]


def crawl_path(version: Version, extraction: Extraction, history: Sequence[Version]) -> str:
    """/domain/channelId/crawlTimestamp/itemId. An object that no feed carried gives its own id."""
    stamp = f"{version.captured_at:%Y%m%d%H%M%S}"
    if sum(f"{other.captured_at:%Y%m%d%H%M%S}" == stamp for other in history) > 1:
        stamp += f"{version.captured_at:%f}"
    channel, item = extraction.feed_id, extraction.item_id
    if channel is None or item is None:
        channel, item = NO_CHANNEL, version.object_id
    return f"/{version.domain or NO_CHANNEL}/{channel}/{stamp}/{item}"


def version_at(archive: Archive, domain: str, channel: str, stamp: str, item: str) -> Version:
    """The version that a crawl path names: the one that was current at its time."""
    carried = "SELECT object_id FROM object_items WHERE feed_id = ? AND item_id = ?"
    ids = [item] if channel == NO_CHANNEL else archive.sql(carried, [channel, item])[0].to_pylist()
    if ids and (moment := _moment(stamp)):
        version = archive.show(ids[0], as_of=moment)
        if (version.domain or NO_CHANNEL) in (domain, registered_domain(domain)):
            return version
    raise NotFoundError("There is nothing at this address")


def _moment(stamp: str) -> datetime | None:
    """The end of a timestamp's second, unless it gives the microseconds."""
    try:
        second = datetime.strptime(stamp[:SECOND_DIGITS], "%Y%m%d%H%M%S").replace(tzinfo=UTC)
        return second + timedelta(microseconds=int(stamp[SECOND_DIGITS:].ljust(6, "9")))
    except (ValueError, OverflowError):
        return None
