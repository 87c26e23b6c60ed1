"""A table's Parquet files: writing one, and choosing those that can hold some values."""

from __future__ import annotations

import secrets
import shutil
import zlib
from bisect import bisect_left
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from tempfile import SpooledTemporaryFile, gettempdir
from typing import IO, Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from feedvault.clock import utc_now
from feedvault.errors import StorageError
from feedvault.store.blobs import Blobs
from feedvault.store.keyindex import IndexWriter
from feedvault.store.spec import SEQUENCE, TableSpec

PARQUET = {
    "compression": "zstd",
    "store_schema": False,
    "write_page_checksum": True,
    "write_page_index": False,  # it would come between the key indexes and the footer
}
HELD_IN_MEMORY = 8 << 20  # bytes of a file being written

Bounds = Mapping[str, tuple[Any, Any]]


@dataclass(frozen=True)
class DataFile:
    key: str
    size: int
    rows: int
    bounds: Bounds
    """The least and the greatest value of each of the table's bounded columns."""

    @property
    def appends(self) -> tuple[int, int]:
        """The first and the last of those whose rows it holds."""
        return self.bounds.get(SEQUENCE, (0, 0))

    def may_hold(self, column: str, ordered_values: list[Any]) -> bool:
        if column not in self.bounds:
            return True
        least, greatest = self.bounds[column]
        at = bisect_left(ordered_values, least)
        return at < len(ordered_values) and ordered_values[at] <= greatest


@dataclass(frozen=True)
class Snapshot:
    """A table at one moment, or the part of it that a reader needs."""

    spec: TableSpec[Any]
    version: int = -1
    """The Delta version, which every commit raises. A table that was never written has -1."""
    sequence: int = 0
    """How many appends there have been."""
    files: tuple[DataFile, ...] = ()
    is_past: bool = False
    """Whether its files may also hold later appends, which a reader must leave out."""

    @property
    def rows(self) -> int:
        return sum(file.rows for file in self.files)

    def only(self, files: Iterable[DataFile]) -> Snapshot:
        return replace(self, files=tuple(files))

    def holding(self, column: str, values: Iterable[Any]) -> Snapshot:
        """Without the files whose bounds rule out all of these values."""
        ordered = sorted(value for value in values if value is not None)
        return self.only(file for file in self.files if file.may_hold(column, ordered))

    def between(self, column: str, low: Any, high: Any) -> Snapshot:
        """Without the files whose bounds lie outside a closed range."""
        edges = ((file, *file.bounds.get(column, (low, high))) for file in self.files)
        return self.only(file for file, least, most in edges if least <= high and most >= low)

    def back_to(self, sequence: int) -> Snapshot:
        """The table as it was after an earlier append, however its files have been merged since."""
        return replace(self.appended(-1, sequence), sequence=sequence, is_past=True)

    def appended(self, after: int, until: int | None = None) -> Snapshot:
        """Without the files that hold no append in this range."""
        until = self.sequence if until is None else until
        ranges = ((file, *file.appends) for file in self.files)
        return self.only(file for file, first, last in ranges if last > after and first <= until)


def write_file(
    blobs: Blobs, spec: TableSpec[Any], parts: Iterable[pa.Table], prefix: str = ""
) -> DataFile:
    """Write rows, in the table's order, as a file that is no part of the table until committed.

    Its key starts with `prefix`, if it is to lie outside the table's folder.
    """
    try:
        with SpooledTemporaryFile(HELD_IN_MEMORY) as draft:
            rows, bounds = _write_parquet(draft, spec, parts)
            size = draft.tell()
            name = f"{utc_now():%Y%m%dT%H%M%S}-{secrets.token_hex(4)}-{checksum(draft)}.parquet"
            key = (prefix or f"tables/{spec.name}/") + name
            with blobs.writing(key) as file:
                shutil.copyfileobj(draft, file)
    except OSError as error:
        raise StorageError(f"Cannot write in {gettempdir()}: {error.strerror or error}") from error
    return DataFile(key, size, rows, bounds)


def checksum(file: IO[bytes]) -> str:
    """What ends a data file's name. Parquet's own checksums leave its statistics unguarded."""
    file.seek(0)
    total = 0
    while block := file.read(1 << 20):
        total = zlib.crc32(block, total)
    file.seek(0)
    return f"{total:08x}"


def _write_parquet(
    file: IO[bytes], spec: TableSpec[Any], parts: Iterable[pa.Table]
) -> tuple[int, Bounds]:
    extremes: dict[str, list[Any]] = {name: [] for name in spec.bounded}
    rows, indexes, sink = 0, IndexWriter(spec.indexed), pa.PythonFile(file, "w")
    with pq.ParquetWriter(sink, spec.stored_schema, **PARQUET | spec.parquet_options) as writer:
        for part in parts:
            size = spec.row_group_size
            if spec.row_group_bytes and part.num_rows > size:
                size = max(size, spec.row_group_bytes * part.num_rows // part.nbytes)
            for start in range(0, part.num_rows, size):
                group = part.slice(start, size).cast(spec.schema)
                writer.write_table(group.rename_columns(spec.stored_schema.names))
                indexes.add(group)
            rows += part.num_rows
            for name, seen in extremes.items():
                seen += (v for v in pc.min_max(part[name]).as_py().values() if v is not None)
        sink.writelines(indexes.encode(sink.tell()))
    return rows, {name: (min(seen), max(seen)) for name, seen in extremes.items() if seen}
