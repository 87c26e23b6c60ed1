"""What the archive follows: adding and removing sources, and feeds that move."""

from feedvault.stages.subscriptions.changes import (
    add_sources,
    add_unknown,
    record_discoveries,
    record_moves,
    remove_feeds,
    subscribe,
)
from feedvault.stages.subscriptions.credentials import with_credentials
from feedvault.stages.subscriptions.roster import Roster, active_feeds, feed_id_of

__all__ = [
    "Roster",
    "active_feeds",
    "add_sources",
    "add_unknown",
    "feed_id_of",
    "record_discoveries",
    "record_moves",
    "remove_feeds",
    "subscribe",
    "with_credentials",
]
