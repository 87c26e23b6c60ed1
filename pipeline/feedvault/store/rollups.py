"""Compact state: the few rows of a long table that still matter, kept up to date."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from feedvault.ids import digest
from feedvault.store.files import Snapshot
from feedvault.store.spec import TableSpec
from feedvault.store.store import Store

FOLDER = "state/rollups"
ROWS_AT_ONCE = 500_000


@dataclass(frozen=True)
class Rollup:
    """What a query keeps of a followed table, such as each feed's last poll.

    The query reads `rows` and returns some of them, with the same columns. It is run on what it
    kept before and the rows appended since, so it must never want back a row that it dropped.
    """

    name: str
    table: TableSpec[Any]
    query: str
    columns: str = "*"

    def read(self, store: Store, *, save: bool = True) -> pa.Table:
        """The rollup as of now. A lost or damaged one is rebuilt from the table."""
        shape = digest(self.query, self.columns, *self.table.columns)[:8]
        key = f"{FOLDER}/{self.name}-{shape}.parquet"
        snapshot = store.snapshot(self.table)
        kept, sequence = _load(store, key)
        if kept is not None and sequence == snapshot.sequence:
            return kept
        if sequence > snapshot.sequence:
            kept, sequence = None, 0
        for until in _stops(snapshot, sequence):
            rows = f"SELECT {self.columns} FROM source WHERE seq > {sequence} AND seq <= {until}"
            sources = {"source": snapshot.appended(sequence, until)}
            if kept is not None:
                rows, sources = f"{rows} UNION ALL FROM kept", sources | {"kept": kept}
            kept = store.engine.run(f"WITH rows AS ({rows}) FROM ({self.query})", sources)
            sequence = until
        assert kept is not None
        if save:
            with store.blobs.writing(key) as file:
                marked = kept.replace_schema_metadata({"sequence": str(snapshot.sequence)})
                pq.write_table(marked, file, compression="zstd")
        return kept


def _stops(snapshot: Snapshot, after: int) -> Iterator[int]:
    """The appends at which to sum up, so that rebuilding from a long table needs little memory."""
    waiting = 0
    for file in sorted(snapshot.appended(after).files, key=lambda file: file.appends[1]):
        waiting += file.rows
        if waiting >= ROWS_AT_ONCE and file.appends[1] < snapshot.sequence:
            waiting = 0
            yield file.appends[1]
    yield snapshot.sequence


def _load(store: Store, key: str) -> tuple[pa.Table | None, int]:
    try:
        kept = pq.ParquetFile(pa.BufferReader(store.blobs.get(key) or b"")).read(use_threads=False)
        return kept, int(kept.schema.metadata[b"sequence"])
    except (pa.ArrowException, OSError):
        return None, 0
