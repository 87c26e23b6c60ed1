"""Reading just the row groups that can hold some values, at a cost that does not grow with a table.

DuckDB prunes row groups too, but takes milliseconds to plan a query and walks every footer anew.
"""

from __future__ import annotations

import struct
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache, lru_cache, partial
from operator import methodcaller
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from feedvault.errors import StorageError
from feedvault.store.blobs import Blob, Blobs
from feedvault.store.files import DataFile, Snapshot
from feedvault.store.keyindex import Key, KeyIndex, hashes_of, read_directory
from feedvault.store.spec import SEQUENCE, TableSpec

FILES_KEPT = 2048

Range = tuple[Any, Any]
ValueRange = Range | None
"""The least and the greatest value of a column in a file or a row group, where known."""


class _Ranges:
    """A column's range in each of a file's row groups, read from the footer when first needed."""

    def __init__(self, footer: pq.FileMetaData, column: str) -> None:
        paths = [footer.schema.column(n).path for n in range(footer.num_columns)]
        self._footer, self.groups = footer, range(footer.num_row_groups)
        self._column = paths.index(column) if column in paths else None  # or the file is older
        self.of = cache(self._read)

    def reaching(self, lows: list[Any], highs: list[Any], *, ordered: bool) -> list[int]:
        """The groups that reach into one of some ranges, which are in order and apart."""
        if ordered and len(lows) < len(self.groups) // 8:
            with suppress(TypeError):  # a group whose range is not known stops the bisection
                found: set[int] = set()
                for low, high in zip(lows, highs, strict=True):
                    first = bisect_left(self.groups, low, key=lambda at: self.of(at)[1])
                    end = bisect_right(self.groups, high, first, key=lambda at: self.of(at)[0])
                    found.update(range(first, end))
                return sorted(found)
        return [at for at in self.groups if _reaches(self.of(at), lows, highs)]

    def _read(self, group: int) -> Any:
        if self._column is None:
            return None
        found = self._footer.row_group(group).column(self._column).statistics
        return (found.min, found.max) if found and found.has_min_max else None


class RowGroups:
    """A reader that keeps the footers it has read. Files never change, so they never go stale."""

    def __init__(self, blobs: Blobs) -> None:
        self._blobs = blobs
        self._footer = lru_cache(FILES_KEPT)(self._read_footer)
        self._ranges = lru_cache(FILES_KEPT)(self._read_ranges)
        self._directory = lru_cache(FILES_KEPT)(self._read_directory)

    def holding(
        self, snapshot: Snapshot, column: str, values: Collection[Any], columns: Sequence[str] = ()
    ) -> pa.Table:
        """The rows in which a column has one of the values. `columns` must include it."""
        kind = snapshot.spec.schema.field(column).type
        keys = pa.table({column: pa.array(values, kind).drop_null()})
        return self.matching(snapshot, [keys], columns)

    def matching(
        self, snapshot: Snapshot, keys: Sequence[pa.Table], columns: Sequence[str] = ()
    ) -> pa.Table:
        """The rows that equal a row of one of some tables, which all begin with the same column.

        Others may come with them that equal one in that column only. `columns` must include it.
        """
        spec, column = snapshot.spec, keys[0].column_names[0]
        wanted = pc.unique(pa.concat_tables(each.select([0]) for each in keys)[0])
        ordered = sorted(wanted.drop_null().to_pylist())
        hashes = {tuple(each.column_names): cache(partial(hashes_of, each)) for each in keys}
        found = []
        for file in snapshot.files:
            if not _reaches(file.bounds.get(column), ordered, ordered):
                continue
            if hashes.keys() <= (indexes := self.indexes(spec, file)).keys():
                with self._opening(file.key, file.size) as source:
                    hits = [indexes[key].groups_holding(source, hashes[key]()) for key in hashes]
                groups = sorted(set().union(*hits))
            else:
                groups = self._reaching(spec, file, column, ordered, ordered)
                if not columns:  # where keys are digests, many groups may hold one, and few do
                    seen = zip(groups, self._shown(snapshot, file, groups, [column]), strict=True)
                    groups = [at for at, rows in seen if len(_places(rows[0], wanted))]
            # Each search for the keys first hashes them all, so it is given as many rows.
            for rows in _gathered(self._shown(snapshot, file, groups, columns), len(wanted)):
                if len(places := _places(rows[column], wanted)):
                    found.append(rows.take(places))
        return _joined(snapshot, found, columns)

    def between(
        self, snapshot: Snapshot, column: str, ranges: Sequence[Range], columns: Sequence[str] = ()
    ) -> list[pa.Table]:
        """For each closed range, the rows in which a column lies in it. `columns` must have it."""
        spec, found = snapshot.spec, [list[pa.Table]() for _ in ranges]
        for file in snapshot.files:
            reached: dict[int, list[int]] = {}
            for number, (low, high) in enumerate(ranges):
                if _reaches(file.bounds.get(column), [low], [high]):
                    for group in self._reaching(spec, file, column, [low], [high]):
                        reached.setdefault(group, []).append(number)
            groups = sorted(reached)
            for at, rows in zip(groups, self._shown(snapshot, file, groups, columns), strict=True):
                for number in reached[at]:
                    found[number].append(_inside(spec, rows, column, *ranges[number]))
        return [_joined(snapshot, each, columns) for each in found]

    def is_outdated(self, spec: TableSpec[Any], file: DataFile) -> bool:
        """Whether it would be sooner read if it were written again."""
        if spec.needs_indexes(file.rows):
            return not self.indexes(spec, file).keys() >= set(spec.indexed)
        return self._converter(spec, file) is not None

    def indexes(self, spec: TableSpec[Any], file: DataFile) -> dict[Key, KeyIndex]:
        return self._directory(file.key, file.size) if spec.needs_indexes(file.rows) else {}

    def file_of(self, blob: Blob) -> DataFile:
        """A file that no log describes."""
        return DataFile(blob.key, blob.size, self._footer(blob.key, blob.size).num_rows, {})

    def count(self, file: DataFile) -> int:
        return int(self._footer(file.key, file.size).num_row_groups)

    def ranges(self, spec: TableSpec[Any], file: DataFile, column: str) -> list[ValueRange]:
        ranges = self._ranges(file.key, file.size, spec.stored_name(column))
        return list(map(ranges.of, ranges.groups))

    def read(
        self,
        spec: TableSpec[Any],
        file: DataFile,
        indices: Sequence[int],
        columns: Sequence[str] = (),
    ) -> pa.Table:
        return _joined(Snapshot(spec), list(self._each(spec, file, indices, columns)), columns)

    def _each(
        self, spec: TableSpec[Any], file: DataFile, indices: Sequence[int], columns: Sequence[str]
    ) -> Iterator[pa.Table]:
        if not indices:
            return
        footer, names = self._footer(file.key, file.size), list(columns or spec.schema.names)
        convert = self._converter(spec, file)
        stored = [spec.stored_name(name) for name in columns] if columns and not convert else None
        parts = (_bytes_of(footer.row_group(index), stored) for index in indices)
        with self._opening(file.key, file.size, parts) as source:
            parquet = pq.ParquetFile(
                source, metadata=footer, pre_buffer=False, page_checksum_verification=True
            )
            for index in indices:
                rows = parquet.read_row_group(index, stored, use_threads=False)
                yield spec.from_file(convert(rows) if convert else rows, names)

    def _converter(
        self, spec: TableSpec[Any], file: DataFile
    ) -> Callable[[pa.Table], pa.Table] | None:
        if spec.from_older and self._footer(file.key, file.size).num_columns != len(spec.schema):
            return spec.from_older
        return None

    def _shown(
        self, snapshot: Snapshot, file: DataFile, indices: Sequence[int], columns: Sequence[str]
    ) -> Iterable[pa.Table]:
        groups = self._each(snapshot.spec, file, indices, columns)
        if not snapshot.is_past or file.appends[1] <= snapshot.sequence:
            return groups
        appends = self._each(snapshot.spec, file, indices, [SEQUENCE])
        pairs = zip(groups, appends, strict=True)
        return (rows.filter(pc.less_equal(each[0], snapshot.sequence)) for rows, each in pairs)

    def _reaching(
        self, spec: TableSpec[Any], file: DataFile, column: str, lows: list[Any], highs: list[Any]
    ) -> list[int]:
        ranges = self._ranges(file.key, file.size, spec.stored_name(column))
        return ranges.reaching(lows, highs, ordered=(column,) == spec.order[:1])

    def _read_directory(self, key: str, size: int) -> dict[Key, KeyIndex]:
        with self._opening(key, size) as source:
            return read_directory(source, size)

    def _read_footer(self, key: str, size: int) -> pq.FileMetaData:
        with self._opening(key, size) as source:
            return pq.read_metadata(source)

    def _read_ranges(self, key: str, size: int, column: str) -> _Ranges:
        return _Ranges(self._footer(key, size), column)

    @contextmanager
    def _opening(self, key: str, size: int, parts: Iterable[range] = ()) -> Iterator[Any]:
        try:
            with self._blobs.open(key, size, parts) as source:
                yield source
        except (ValueError, OSError, struct.error) as error:
            raise StorageError(
                f"Cannot read {self._blobs.location}/{key} (`feedvault verify` says more): "
                + str(error).partition("\n")[0]
            ) from error


def _bytes_of(group: pq.RowGroupMetaData, columns: Collection[str] | None) -> range:
    """From the first of some columns of a row group to the last."""
    starts, ends = [], []
    for chunk in map(group.column, range(group.num_columns)):
        if columns is None or chunk.path_in_schema.partition(".")[0] in columns:
            starts.append(chunk.dictionary_page_offset or chunk.data_page_offset)
            ends.append(starts[-1] + chunk.total_compressed_size)
    return range(min(starts, default=0), max(ends, default=0))


def _reaches(edges: ValueRange, lows: list[Any], highs: list[Any]) -> bool:
    if edges is None:
        return bool(lows)
    at = bisect_left(highs, edges[0])
    return at < len(highs) and lows[at] <= edges[1]


def _gathered(parts: Iterable[pa.Table], least_rows: int) -> Iterator[pa.Table]:
    held: list[pa.Table] = []
    rows = 0
    for part in parts:
        held.append(part)
        if (rows := rows + len(part)) >= least_rows:
            yield pa.concat_tables(held)
            held, rows = [], 0
    if held:
        yield pa.concat_tables(held)


def _places(values: pa.ChunkedArray, wanted: pa.Array) -> pa.Array:
    return pc.indices_nonzero(pc.is_in(values, wanted))


def _inside(spec: TableSpec[Any], rows: pa.Table, column: str, low: Any, high: Any) -> pa.Table:
    values = rows[column]
    if (column,) == spec.order[:1]:
        end, plain = len(values) - values.null_count, methodcaller("as_py")  # nulls come last
        first = bisect_left(values, low, hi=end, key=plain)
        return rows[first : bisect_right(values, high, first, end, key=plain)]
    return rows.filter(pc.and_(pc.greater_equal(values, low), pc.less_equal(values, high)))


def _joined(snapshot: Snapshot, found: list[pa.Table], columns: Sequence[str]) -> pa.Table:
    if found:
        return pa.concat_tables(found)
    schema = snapshot.spec.schema
    return schema.empty_table().select(columns or schema.names)
