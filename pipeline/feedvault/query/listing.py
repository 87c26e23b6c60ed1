"""The view `_listed`, a column at a time, from a saved copy and the extractions since.

Only the objects that later extractions have touched are worked out. A copy that is lost, damaged or
of other rows costs time, and changes no result.
"""

from __future__ import annotations

import logging
from contextlib import suppress
from functools import cache, cached_property

import numpy as np
import pyarrow as pa

from feedvault.errors import StorageError
from feedvault.query.saved_listing import LISTED, ORDER, SOURCES, SavedListing, saved_listing
from feedvault.query.views import select, view_over
from feedvault.store import DataFile, Snapshot, Store
from feedvault.store.packing import Integers

FEW_ROWS = 1000  # are taken from their row groups, and more from the whole column
_ALWAYS_NEEDED = ("body_id", "outranked_at", "published_at", "object_id")

logger = logging.getLogger(__name__)


class Listing:
    """The saved rows, if there are any, and then those of the objects that were touched since."""

    def __init__(self, store: Store, extractions: Snapshot) -> None:
        self._store, self._extractions = store, extractions
        self._file: DataFile | None = None
        self._recent = LISTED.schema.empty_table()
        self.replaced: Integers = np.zeros(0, np.int64)
        """The saved rows for which later ones stand."""
        self._group = cache(self._read_group)
        self._whole = cache(lambda name: self.column(name).combine_chunks())
        try:
            self._start_from(saved_listing(store, extractions))
        except StorageError as error:
            logger.warning("%s. Searches are slower until `feedvault compact` has run", error)

    def __len__(self) -> int:
        return self._file.rows + len(self._recent) if self._file else len(self._queried)

    def column(self, name: str) -> pa.ChunkedArray:
        earlier = self._earlier(name, None)
        return pa.chunked_array(earlier.chunks + self._recent[name].chunks, earlier.type)

    def take(self, name: str, rows: Integers) -> pa.Array:
        if not self._file or len(rows) > FEW_ROWS:
            return self._whole(name).take(rows)
        size, saved, recent = LISTED.row_group_size, self._file.rows, self._recent[name]
        values = (
            self._group(name, row // size)[row % size] if row < saved else recent[row - saved]
            for row in rows.tolist()
        )
        return pa.array([value.as_py() for value in values], recent.type)

    def _start_from(self, saved: SavedListing | None) -> None:
        if saved is None or (later := saved.later(self._store, self._extractions)) is None:
            return
        if later:
            reader, copy = self._store.row_groups, Snapshot(LISTED, files=(saved.file,))
            touched = reader.matching(copy, [later.select(["object_id"]).drop_null()], SOURCES)
            bodies = reader.read(LISTED, saved.file, range(reader.count(saved.file)), ["body_id"])
            # A body belongs to one object.
            self.replaced = np.flatnonzero(np.isin(bodies[0], touched["body_id"]))
            given = pa.concat_tables([touched, later.cast(touched.schema)])
            recent = view_over(self._store, "_listed", given, None, order=ORDER)
            self._recent = recent.cast(LISTED.schema)
        self._file, self._extractions = saved.file, self._extractions.back_to(saved.sequence)

    def _read_group(self, name: str, group: int) -> pa.Array:
        return self._earlier(name, group).combine_chunks()

    def _earlier(self, name: str, group: int | None) -> pa.ChunkedArray:
        """One row group of a saved column, or all, even if the file has been deleted meanwhile."""
        size, reader = LISTED.row_group_size, self._store.row_groups
        if self._file:
            with suppress(StorageError):
                groups = range(reader.count(self._file)) if group is None else [group]
                return reader.read(LISTED, self._file, groups, [name])[0]
        rows = self._queried if name in _ALWAYS_NEEDED else self._query(name)
        return rows[name] if group is None else rows[name].slice(group * size, size)

    @cached_property
    def _queried(self) -> pa.Table:
        return self._query(*_ALWAYS_NEEDED)

    def _query(self, *names: str) -> pa.Table:
        # Its row groups are smaller than the cache's blocks, so a few columns take all of those.
        self._store.blobs.prefetch({file.key: file.size for file in self._extractions.files})
        query = f"SELECT {', '.join(names)} FROM _listed ORDER BY {ORDER}"
        rows = select(self._store, query, snapshots=[self._extractions])
        return rows.cast(pa.schema(map(LISTED.schema.field, names)))
