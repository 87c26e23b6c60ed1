"""The view `_listed`, a column at a time, from a saved copy and the extractions since.

Only the objects that later extractions have touched are worked out. A copy that is lost, damaged or
of other rows costs time, and changes no result.
"""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache, cached_property
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from feedvault.errors import StorageError
from feedvault.query.collection import Slots
from feedvault.query.saved_listing import (
    LISTED,
    ORDER,
    SOURCES,
    SavedListing,
    listing_of,
    saved_listing,
)
from feedvault.query.views import select
from feedvault.store import DataFile, Snapshot, Store
from feedvault.store.packing import Integers

FEW_ROWS = 1000  # are taken from their row groups, and more from the whole column
_GROUP = LISTED.row_group_size
_ALWAYS_NEEDED = ("body_id", "outranked_at", "published_at", "object_id")

logger = logging.getLogger(__name__)


class Listing:
    """The saved rows, if there are any, and then those of the objects that were touched since."""

    def __init__(self, store: Store, extractions: Snapshot) -> None:
        self._store, self._extractions = store, extractions
        self._file: DataFile | None = None
        self._recent = LISTED.schema.empty_table()
        self._replaced = Slots()
        self._group = cache(self._read_group)
        self._queried = cache(self._query)
        self._whole = cache(lambda name: self.column(name).combine_chunks())
        try:
            self._start_from(saved_listing(store, extractions))
        except StorageError as error:
            logger.warning("%s. Searches are slower until `feedvault compact` has run", error)

    def __len__(self) -> int:
        return self._earlier_rows + len(self._recent)

    def column(self, name: str) -> pa.ChunkedArray:
        return pa.chunked_array(self.chunks(name), self._recent[name].type)

    def chunks(self, name: str) -> Iterator[pa.Array]:
        for group in range(-(-self._earlier_rows // _GROUP)):
            yield self._read_group(name, group)
        yield from self._recent[name].chunks

    def array(
        self, name: str, dtype: type, convert: Callable[[pa.Array], pa.Array]
    ) -> NDArray[Any]:
        """A column, converted a chunk at a time so that it is held only once."""
        values: NDArray[Any] = np.empty(len(self), dtype)
        end = 0
        for chunk in self.chunks(name):
            start, end = end, end + len(chunk)
            values[start:end] = convert(chunk).to_numpy(zero_copy_only=False)
        return values

    def replaced(self, body_ids: Iterable[Integers]) -> Integers:
        """The saved rows for which later ones stand, given every row's body."""
        if not self._replaced:
            return np.zeros(0, np.int64)
        rows = np.flatnonzero(np.concatenate([self._replaced.of(part) >= 0 for part in body_ids]))
        return rows[rows < self._earlier_rows]  # a body belongs to one object

    def take(self, name: str, rows: Integers) -> pa.Array:
        if len(rows) > FEW_ROWS:
            return self._whole(name).take(rows)
        saved, recent = self._earlier_rows, self._recent[name]
        values = (
            self._group(name, row // _GROUP)[row % _GROUP] if row < saved else recent[row - saved]
            for row in rows.tolist()
        )
        return pa.array([value.as_py() for value in values], recent.type)

    def _start_from(self, saved: SavedListing | None) -> None:
        if saved is None or (later := saved.later(self._store, self._extractions)) is None:
            return
        if later:
            copy, objects = Snapshot(LISTED, files=(saved.file,)), later.select(["object_id"])
            touched = self._store.row_groups.matching(copy, [objects.drop_null()], SOURCES)
            given = pa.concat_tables([touched, later.cast(touched.schema)])
            self._recent = listing_of(self._store, given)
            self._replaced = Slots(touched["body_id"].to_numpy())
        self._file, self._extractions = saved.file, self._extractions.back_to(saved.sequence)

    @cached_property
    def _earlier_rows(self) -> int:
        return self._file.rows if self._file else len(self._queried(_ALWAYS_NEEDED))

    def _read_group(self, name: str, group: int) -> pa.Array:
        """From the saved file, or else, as when that has been deleted meanwhile, from the table."""
        if self._file:
            with suppress(StorageError):
                return self._store.row_groups.read(LISTED, self._file, [group], [name])[0].chunk(0)
        rows = self._queried(_ALWAYS_NEEDED if name in _ALWAYS_NEEDED else (name,))
        return rows[name].slice(group * _GROUP, _GROUP).combine_chunks()

    def _query(self, names: tuple[str, ...]) -> pa.Table:
        # Its row groups are smaller than the cache's blocks, so a few columns take all of those.
        self._store.blobs.prefetch({file.key: file.size for file in self._extractions.files})
        query = f"SELECT {', '.join(names)} FROM _listed ORDER BY {ORDER}"
        rows = select(self._store, query, snapshots=[self._extractions])
        return rows.cast(pa.schema(map(LISTED.schema.field, names)))
