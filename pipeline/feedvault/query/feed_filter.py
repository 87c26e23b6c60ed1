"""Narrowing a search to what a feed has carried."""

from datetime import datetime
from functools import lru_cache

import numpy as np
import pyarrow.compute as pc

from feedvault.errors import NotFoundError
from feedvault.query.catalog import Catalog, microseconds
from feedvault.query.collection import Mask
from feedvault.query.postings import Integers
from feedvault.query.views import select
from feedvault.semantics.terms import fold
from feedvault.store import Store
from feedvault.store.schema.feeds import ITEMS, SUBSCRIPTIONS
from feedvault.store.schema.objects import ALIASES
from feedvault.urls import address, redact

FEEDS_KEPT = 32

_NAMES = """
    SELECT feed_id, feeds.title, list(DISTINCT subscription.url),
        flatten(list(subscription.replaced_by))
    FROM stored.subscriptions AS subscription LEFT JOIN feeds USING (feed_id)
    GROUP BY ALL
"""
_CARRIED = (
    "SELECT object_id, epoch_us(first_seen_at) FROM _carried WHERE feed_id IN (SELECT unnest(?))"
)


class FeedFilter:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._state: object = None
        self._sightings = lru_cache(FEEDS_KEPT)(self._read_sightings)

    def carried(self, feed: str, catalog: Catalog, as_of: datetime | None) -> Mask:
        """Which of a catalog's objects the feed had carried by then."""
        tables = (ITEMS, ALIASES, SUBSCRIPTIONS)
        state = catalog, [self._store.snapshot(table).version for table in tables]
        if state != self._state:
            self._sightings.cache_clear()
            self._state = state
        objects, seen = self._sightings(feed, catalog)
        mask = np.zeros(len(catalog.object_ids), bool)
        mask[objects[seen <= microseconds(as_of)] if as_of else objects] = True
        return mask

    def _read_sightings(self, feed: str, catalog: Catalog) -> tuple[Integers, Integers]:
        rows = select(self._store, _CARRIED, [feeds_named(self._store, feed)])
        objects = pc.index_in(rows[0], catalog.object_ids)
        return objects.drop_null().to_numpy(), rows[1].filter(objects.is_valid()).to_numpy()


def feeds_named(store: Store, name: str) -> list[str]:
    """The ids of the feeds with this id, address (a former one too) or title, or else below it."""
    name = name.strip()
    place = address(name if "://" in name else f"http://{name}")
    exact: list[str] = []
    below: list[str] = []
    feeds = select(store, _NAMES).to_pydict().values()
    for feed_id, title, urls, successors in zip(*feeds, strict=True):
        places = [address(url) for url in urls]
        if name == feed_id or place in places or (title and fold(title) == fold(name)):
            exact += [feed_id, *successors]
        elif any(each.startswith((f"{place}/", f"{place}?")) for each in places):
            below += [feed_id, *successors]
    if not exact and not below:
        raise NotFoundError(f"The archive has no feed {redact(name)}: `feedvault feeds` lists them")
    return exact or below
