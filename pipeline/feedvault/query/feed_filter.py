"""Narrowing a search to what some feeds, or the feeds of some collections, have carried."""

from collections.abc import Callable, Sequence
from datetime import datetime
from functools import lru_cache

import numpy as np
import pyarrow.compute as pc

from feedvault.errors import NotFoundError
from feedvault.query.catalog import Catalog, microseconds
from feedvault.query.collection import Mask
from feedvault.query.views import select
from feedvault.semantics.terms import fold
from feedvault.store import Store
from feedvault.store.packing import Integers
from feedvault.store.schema.feeds import ITEMS, SUBSCRIPTIONS
from feedvault.store.schema.objects import ALIASES
from feedvault.urls import address, redact

NAMES_KEPT = 32

_NAMES = """
    SELECT feed_id, feeds.title, list(DISTINCT subscription.url),
        flatten(list(subscription.replaced_by))
    FROM stored.subscriptions AS subscription LEFT JOIN feeds USING (feed_id)
    GROUP BY ALL
"""
_CARRIED = """
    SELECT object_id, epoch_us(min(first_seen_at))
    FROM _carried WHERE feed_id IN (SELECT unnest(?)) GROUP BY ALL
"""

Resolver = Callable[..., list[str]]
"""`feeds_named` or `feeds_collected`."""


class FeedFilter:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._state: object = None
        self._sightings = lru_cache(NAMES_KEPT)(self._read_sightings)

    def carried(
        self, resolve: Resolver, names: Sequence[str], catalog: Catalog, as_of: datetime | None
    ) -> Mask:
        """Which of a catalog's rows show an object that one of the feeds had carried by then."""
        tables = (ITEMS, ALIASES, SUBSCRIPTIONS)
        state = catalog, [self._store.snapshot(table).version for table in tables]
        if state != self._state:
            self._sightings.cache_clear()
            self._state = state
        rows, seen = self._sightings(resolve, tuple(names), catalog)
        mask = np.zeros(len(catalog.listing), bool)
        mask[rows[seen <= microseconds(as_of)] if as_of else rows] = True
        return mask

    def _read_sightings(
        self, resolve: Resolver, names: tuple[str, ...], catalog: Catalog
    ) -> tuple[Integers, Integers]:
        ids, seen = select(self._store, _CARRIED, [resolve(self._store, *names)]).columns
        places = pc.index_in(catalog.listing.column("object_id"), ids.combine_chunks())
        rows = pc.indices_nonzero(places.is_valid())
        return rows.to_numpy(), seen.take(places.drop_null()).to_numpy()


def feeds_named(store: Store, *names: str) -> list[str]:
    """The ids of the feeds with an id, address (a former one too) or title, or else below it."""
    feeds = list(zip(*select(store, _NAMES).to_pydict().values(), strict=True))
    found = []
    for name in map(str.strip, names):
        place = address(name if "://" in name else f"http://{name}")
        exact: list[str] = []
        below: list[str] = []
        for feed_id, title, urls, successors in feeds:
            places = [address(url) for url in urls]
            if name == feed_id or place in places or (title and fold(title) == fold(name)):
                exact += [feed_id, *successors]
            elif any(each.startswith((f"{place}/", f"{place}?")) for each in places):
                below += [feed_id, *successors]
        if not exact and not below:
            raise NotFoundError(
                f"The archive has no feed {redact(name)}: `feedvault feeds` lists them"
            )
        found += exact or below
    return found


def feeds_collected(store: Store, *names: str) -> list[str]:
    """The ids of the feeds in some collections. `News/UK` answers to `News`, and else to `UK`."""
    members = select(store, "FROM collections").to_pylist()
    paths = [(f"/{fold(member['name'])}/", member["feed_id"]) for member in members]
    found = []
    for name in names:
        wanted = f"/{fold(name.strip('/'))}/"
        below = [feed_id for path, feed_id in paths if path.startswith(wanted)]
        if not (feed_ids := below or [feed_id for path, feed_id in paths if wanted in path]):
            raise NotFoundError(
                f"The archive has no collection {name}: `feedvault collection list` lists them"
            )
        found += feed_ids
    return found
