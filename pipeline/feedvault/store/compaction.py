"""Merging a table's small files into large sorted ones, beside its readers and writers.

A merge only swaps files for others with the same rows. Readers keep the old files until a vacuum,
and of two merges that want the same file the second gives way.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from feedvault.settings import MEGABYTE
from feedvault.store.files import DataFile, Snapshot, write_file
from feedvault.store.rowgroups import RowGroups
from feedvault.store.spec import SEQUENCE, TableSpec
from feedvault.store.store import Store

TARGET_BYTES = 256 * MEGABYTE
TIERS = (MEGABYTE, 16 * MEGABYTE, TARGET_BYTES // 2)  # the sizes below which files are alike
CROWD = 20  # files of one tier that are worth merging in passing
COMMIT_ATTEMPTS = 20

# A merge may hold a row group of every input at once, and that is what bounds its memory.
ROW_GROUP_BYTES = MEGABYTE
OPEN_BYTES = 16 * MEGABYTE
POOL_BYTES = 8 * MEGABYTE

Arrange = Callable[[pa.Table], Iterable[pa.Table]]
"""Turns a stretch of sorted rows into the row groups to write."""


def compact(
    store: Store,
    spec: TableSpec[Any],
    *,
    crowded_only: bool = False,
    arrange: Arrange | None = None,
) -> int:
    """Merge all of a table's small files, or those of which there are many. Says how many."""
    # Files that writers add meanwhile are left out, or this might never end.
    snapshot = start = store.snapshot(spec)
    replaced: set[str] = set()
    while merges := plan(snapshot, crowded_only=crowded_only):
        remaining = {file.key: file for file in snapshot.files}
        for files in merges:
            for file in files:
                del remaining[file.key]
            if merged := _merge(store, spec, files, arrange):
                remaining[merged.key] = merged
                replaced.update(file.key for file in files)
        snapshot = snapshot.only(remaining.values())
    for file in () if crowded_only else outdated(store, snapshot):
        if _merge(store, spec, [file], arrange):
            replaced.add(file.key)
    return sum(file.key in replaced for file in start.files)


def plan(snapshot: Snapshot, *, crowded_only: bool = False) -> list[list[DataFile]]:
    """The groups of files to merge next, each into one file."""
    small = [file for file in _in_order(snapshot) if file.size < TIERS[-1]]
    if not crowded_only:
        return _packed(small)
    for limit in TIERS:
        if len(alike := [file for file in small if file.size < limit]) >= CROWD:
            return _packed(alike)
    return []


def outdated(store: Store, snapshot: Snapshot) -> list[DataFile]:
    """The files that were written before their table gained a key index or a faster layout."""
    return [file for file in snapshot.files if store.row_groups.is_outdated(snapshot.spec, file)]


def _in_order(snapshot: Snapshot) -> list[DataFile]:
    """Neighbours in time together, so that the bounds of the merged files stay narrow."""
    column = SEQUENCE if snapshot.spec.followed else snapshot.spec.key[0]
    if all(column in file.bounds for file in snapshot.files):
        return sorted(snapshot.files, key=lambda file: (file.bounds[column], file.key))
    return list(snapshot.files)


def _packed(files: Sequence[DataFile]) -> list[list[DataFile]]:
    groups: list[list[DataFile]] = [[]]
    size = held = 0
    for file in files:
        if size + file.size > TARGET_BYTES or held >= OPEN_BYTES:
            groups.append([])
            size = held = 0
        groups[-1].append(file)
        size += file.size
        held += min(file.size, ROW_GROUP_BYTES)
    return [group for group in groups if len(group) > 1]


def _merge(
    store: Store, spec: TableSpec[Any], files: list[DataFile], arrange: Arrange | None
) -> DataFile | None:
    """The file that now stands for these, or None if another merge took one of them first."""
    pa.default_memory_pool().release_unused()
    store.blobs.prefetch({file.key: file.size for file in files})
    ordered = stretches(RowGroups(store.blobs), spec, files)
    parts = (part for rows in ordered for part in (arrange(rows) if arrange else [rows]))
    merged = write_file(store.blobs, spec, parts)
    keys = {file.key for file in files}
    for _ in range(COMMIT_ATTEMPTS):
        if store.log(spec).replace(files, [merged]):
            return merged
        if not keys <= {file.key for file in store.snapshot(spec).files}:
            break
    return None


def stretches(
    reader: RowGroups, spec: TableSpec[Any], files: list[DataFile], pool_bytes: int = POOL_BYTES
) -> Iterator[pa.Table]:
    """The files' rows in the table's order, a bounded stretch at a time.

    Row groups are taken by their least value, so whatever has been read and lies below the next
    one's least value is complete.
    """
    groups = [(file, index) for file in files for index in range(reader.count(file))]
    floors: list[Any] = [None] * len(groups)
    if spec.order:
        ranges = (each for file in files for each in reader.ranges(spec, file, spec.order[0]))
        floors = [edges and edges[0] for edges in ranges]
        taken = sorted(range(len(groups)), key=lambda at: (floors[at] is not None, floors[at]))
        groups, floors = [groups[at] for at in taken], [floors[at] for at in taken]

    pool: list[pa.Table] = []
    fresh = 0
    for at, (file, index) in enumerate(groups):
        if fresh >= pool_bytes and not (spec.order and floors[at] == floors[0]):
            complete, rest = _split(spec, pool, floors[at])
            pool, fresh = [rest], 0
            if complete.num_rows:
                yield complete
        pool.append(reader.read(spec, file, [index]).cast(spec.schema))
        fresh += pool[-1].nbytes
    yield _sorted(spec, pool)


def _split(spec: TableSpec[Any], pool: list[pa.Table], floor: Any) -> tuple[pa.Table, pa.Table]:
    """The rows below a value, sorted, and the rest."""
    rows = pa.concat_tables(pool)
    if not spec.order:
        return rows, spec.schema.empty_table()
    below = pc.less(rows[spec.order[0]], floor).fill_null(False)
    return _sorted(spec, [rows.filter(below)]), rows.filter(pc.invert(below))


def _sorted(spec: TableSpec[Any], pool: list[pa.Table]) -> pa.Table:
    rows = pa.concat_tables(pool)
    return rows.sort_by([(name, "ascending") for name in spec.order]) if spec.order else rows
