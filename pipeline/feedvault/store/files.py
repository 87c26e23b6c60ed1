"""A table's Parquet files: writing one, and choosing those that can hold some values."""

from __future__ import annotations

import secrets
from bisect import bisect_left
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from feedvault.clock import utc_now
from feedvault.store.blobs import Blobs
from feedvault.store.spec import SEQUENCE, TableSpec

PARQUET = {"compression": "zstd", "store_schema": False, "write_page_checksum": True}


@dataclass(frozen=True)
class DataFile:
    key: str
    size: int
    rows: int
    bounds: Mapping[str, tuple[Any, Any]]
    """The least and the greatest value of each of the table's bounded columns."""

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

    @property
    def rows(self) -> int:
        return sum(file.rows for file in self.files)

    def only(self, files: Iterable[DataFile]) -> Snapshot:
        return replace(self, files=tuple(files))

    def holding(self, column: str, values: Iterable[Any]) -> Snapshot:
        """Without the files whose bounds rule out all of these values."""
        ordered = sorted(value for value in values if value is not None)
        return self.only(file for file in self.files if file.may_hold(column, ordered))

    def appended(self, after: int, until: int | None = None) -> Snapshot:
        """Without the files of a followed table that hold no append in this range."""
        until = self.sequence if until is None else until
        spans = ((file, *file.bounds[SEQUENCE]) for file in self.files)
        return self.only(file for file, first, last in spans if last > after and first <= until)


def write_file(blobs: Blobs, spec: TableSpec[Any], parts: Iterable[pa.Table]) -> DataFile:
    """Write rows, in the order given, as a file that is no part of the table until committed."""
    key = f"tables/{spec.name}/{utc_now():%Y%m%dT%H%M%S}-{secrets.token_hex(8)}.parquet"
    extremes: dict[str, list[Any]] = {name: [] for name in spec.bounded}
    rows = 0
    with blobs.writing(key) as file:
        with pq.ParquetWriter(file, spec.schema, **{**PARQUET, **spec.parquet_options}) as writer:
            for part in parts:
                writer.write_table(part.cast(spec.schema), spec.row_group_size)
                rows += part.num_rows
                for name, seen in extremes.items():
                    seen += (v for v in pc.min_max(part[name]).as_py().values() if v is not None)
        size = file.tell()
    bounds = {name: (min(seen), max(seen)) for name, seen in extremes.items() if seen}
    return DataFile(key, size, rows, bounds)
