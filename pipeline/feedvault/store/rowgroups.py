"""Reading just the row groups that can hold some values, at a cost that does not grow with a table.

DuckDB prunes row groups too, but takes milliseconds to plan a query and walks every footer anew.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from feedvault.errors import StorageError
from feedvault.store.blobs import Blobs
from feedvault.store.files import DataFile, Snapshot

FOOTERS_KEPT = 4096

Bounds = list[tuple[Any, Any]]
"""Each row group's least and greatest value in one column, or None and None where unknown."""


class RowGroups:
    """A reader that keeps the footers it has read. Files never change, so they never go stale."""

    def __init__(self, blobs: Blobs) -> None:
        self._blobs = blobs
        self._footer = lru_cache(FOOTERS_KEPT)(self._read_footer)
        self._bounds = lru_cache(FOOTERS_KEPT)(self._read_bounds)

    def holding(
        self, snapshot: Snapshot, column: str, values: Collection[Any], columns: Sequence[str] = ()
    ) -> pa.Table:
        """The rows in which a column has one of the values. `columns` must include it."""
        ordered = sorted(values)
        wanted = pa.array(ordered, snapshot.spec.schema.field(column).type)
        found = [
            _where(rows, pc.is_in(rows[column], wanted))
            for rows in self._overlapping(snapshot, column, ordered, ordered, columns)
        ]
        return _joined(snapshot, found, columns)

    def between(
        self, snapshot: Snapshot, column: str, low: Any, high: Any, columns: Sequence[str] = ()
    ) -> pa.Table:
        """The rows in which a column lies in a closed range. `columns` must include it."""
        found = [
            rows.filter((pc.field(column) >= low) & (pc.field(column) <= high))
            for rows in self._overlapping(snapshot, column, [low], [high], columns)
        ]
        return _joined(snapshot, found, columns)

    def count(self, file: DataFile) -> int:
        return int(self._footer(file.key, file.size).num_row_groups)

    def bounds(self, file: DataFile, column: str) -> Bounds:
        return self._bounds(file.key, file.size, column)

    def read(self, file: DataFile, indices: Sequence[int], columns: Sequence[str] = ()) -> pa.Table:
        footer = self._footer(file.key, file.size)
        with self._opening(file.key, file.size) as source:
            parquet = pq.ParquetFile(source, metadata=footer, pre_buffer=False)
            return parquet.read_row_groups(indices, list(columns) or None, use_threads=False)

    def _overlapping(
        self,
        snapshot: Snapshot,
        column: str,
        lows: list[Any],
        highs: list[Any],
        columns: Sequence[str],
    ) -> Iterator[pa.Table]:
        """The row groups that reach into one of some ranges, which are in order and apart."""

        def overlaps(least: Any, greatest: Any) -> bool:
            if least is None:
                return bool(lows)
            at = bisect_left(highs, least)
            return at < len(highs) and lows[at] <= greatest

        for file in snapshot.files:
            if overlaps(*file.bounds.get(column, (None, None))):
                for index, span in enumerate(self.bounds(file, column)):
                    if overlaps(*span):
                        yield self.read(file, [index], columns)

    def _read_footer(self, key: str, size: int) -> pq.FileMetaData:
        with self._opening(key, size) as source:
            return pq.read_metadata(source)

    def _read_bounds(self, key: str, size: int, column: str) -> Bounds:
        footer = self._footer(key, size)
        at = [footer.schema.column(n).path for n in range(footer.num_columns)].index(column)
        found = (footer.row_group(n).column(at).statistics for n in range(footer.num_row_groups))
        return [(s.min, s.max) if s and s.has_min_max else (None, None) for s in found]

    @contextmanager
    def _opening(self, key: str, size: int) -> Iterator[Any]:
        try:
            with self._blobs.open(key, size) as source:
                yield source
        except (pa.ArrowInvalid, OSError) as error:
            raise StorageError(
                f"Cannot read {self._blobs.location}/{key} (`feedvault verify` says more): "
                + str(error).partition("\n")[0]
            ) from error


def _where(rows: pa.Table, mask: pa.ChunkedArray) -> pa.Table:
    """A lone row is sliced out, which spares copying a long list."""
    indices = pc.indices_nonzero(mask)
    return rows.slice(indices[0].as_py(), 1) if len(indices) == 1 else rows.take(indices)


def _joined(snapshot: Snapshot, found: list[pa.Table], columns: Sequence[str]) -> pa.Table:
    if found:
        return pa.concat_tables(found)
    schema = snapshot.spec.schema
    return schema.empty_table().select(columns or schema.names)
