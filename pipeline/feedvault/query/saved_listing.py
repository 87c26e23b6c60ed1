"""A copy of the view `_listed` under `state/`, which spares a search reading every extraction.

Its name says which version of the view it is, and of which extractions.
"""

from __future__ import annotations

import glob
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from itertools import pairwise
from tempfile import TemporaryDirectory

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from feedvault.ids import digest
from feedvault.query.views import definitions, explaining, view_over
from feedvault.store import DataFile, Snapshot, Store, TableSpec
from feedvault.store.files import write_file
from feedvault.store.rollups import FOLDER as ROLLUPS
from feedvault.store.spec import SEQUENCE

FOLDER = f"{ROLLUPS}/listed"
ORDER = "body_id, version_id"
ROWS_AT_ONCE = 100_000
SORTING_LIMITS = {"threads": 1, "memory_limit": "256MB"}  # DuckDB spills the rest to disk


@dataclass(frozen=True)
class ListedExtraction:
    body_id: int
    outranked_at: datetime | None
    published_at: datetime | None
    captured_at: datetime
    recorded_at: datetime
    object_id: str
    version_id: str
    generation: int
    outcome: str
    ordered_at: datetime
    url: str | None
    language: str | None
    categories: tuple[str, ...]
    authors: tuple[str, ...]


_STEPPING = ("body_id", "published_at", "captured_at", "recorded_at", "ordered_at")
LISTED = TableSpec(
    "listed",
    ListedExtraction,
    key=("body_id", "version_id"),
    numbered=False,
    indexed=(("object_id",),),
    row_group_size=65_536,
    parquet_options={
        "write_statistics": False,
        "use_dictionary": ["generation", "outcome", "url", "language", "categories.list.element"],
        "column_encoding": dict.fromkeys(_STEPPING, "DELTA_BINARY_PACKED"),
    },
)
SOURCES = [name for name in LISTED.columns if name != "outranked_at"]
"""The columns of `extractions` that the view reads."""


@dataclass(frozen=True)
class SavedListing:
    """The view as it was after one append to `extractions`, which then had `extracted` rows."""

    file: DataFile
    sequence: int
    extracted: int

    def later(self, store: Store, extractions: Snapshot) -> pa.Table | None:
        """The extractions that came after it, or None if the table has lost some of the others."""
        recent, every_append = extractions.appended(self.sequence), (0, extractions.sequence)
        [rows] = store.row_groups.between(recent, SEQUENCE, [every_append], [*SOURCES, SEQUENCE])
        later = rows.filter(pc.greater(rows[SEQUENCE], self.sequence))
        earlier = extractions.rows - recent.rows + len(rows) - len(later)
        return later.select(SOURCES) if earlier == self.extracted else None


def saved_listing(store: Store, extractions: Snapshot) -> SavedListing | None:
    """The latest that is no later than a snapshot."""
    found = [
        (int(name[1]), int(name[2]), blob)
        for blob in store.blobs.list(FOLDER)
        if (name := re.match(rf"{_prefix()}(\d+)-(\d+)-", blob.key))
        and int(name[1]) <= extractions.sequence
    ]
    if not found:
        return None
    sequence, extracted, blob = max(found, key=lambda each: each[0])
    return SavedListing(store.row_groups.file_of(blob), sequence, extracted)


def save_listing(store: Store, extractions: Snapshot) -> None:
    """In the place of all earlier copies."""
    earlier = list(store.blobs.list(FOLDER))
    with (
        TemporaryDirectory() as spill,
        store.engine.connect(temp_directory=spill, **SORTING_LIMITS) as connection,
        explaining(),
    ):
        with pq.ParquetWriter(unsorted := f"{spill}/unsorted.parquet", LISTED.schema) as writer:
            for rows in _by_object(store, extractions):
                writer.write_table(listing_of(store, rows), LISTED.row_group_size)
        ordered = connection.read_parquet(glob.escape(unsorted)).order(ORDER)
        parts = (pa.table(batch) for batch in ordered.to_arrow_reader(LISTED.row_group_size))
        prefix = f"{_prefix()}{extractions.sequence}-{extractions.rows}-"
        write_file(store.blobs, LISTED, parts, prefix)
    for blob in earlier:
        store.blobs.delete(blob.key)


def listing_of(store: Store, extractions: pa.Table) -> pa.Table:
    """The view for some objects, given all of their extractions."""
    return view_over(store, "_listed", extractions, None, order=ORDER).cast(LISTED.schema)


def _by_object(store: Store, extractions: Snapshot) -> Iterator[pa.Table]:
    """A few at a time, as DuckDB cannot work the whole view out in bounded memory."""
    count = extractions.rows // ROWS_AT_ONCE + 1
    edges = ["", *(f"{(n << 32) // count:08x}" for n in range(1, count)), "~"]  # ids are longer
    for ids in pairwise(edges):
        yield from store.row_groups.between(extractions, "object_id", [ids], SOURCES)


@cache
def _prefix() -> str:
    views = (definitions()[name] for name in ("_counted", "_with_text", "_listed"))
    return f"{FOLDER}/{digest(*views, LISTED.row_group_size)[:8]}-"
