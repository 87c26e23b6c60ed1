"""Finding a table's lost rows in its own folder, and putting them back."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from feedvault.errors import StorageError
from feedvault.store import DataFile, Snapshot, Store, TableSpec
from feedvault.store.files import write_file
from feedvault.store.schema.index import POSTINGS
from feedvault.upkeep.problems import Problem, note, set_aside, settle
from feedvault.upkeep.soundness import inspect, is_intact


def restart_log(store: Store, spec: TableSpec[Any]) -> None:
    """Give a table a new log, of the files that the old one names and those that it lost."""
    log = f"tables/{spec.name}/_delta_log"
    sound, problems = inspect(store, spec, bool)
    damaged = [problem.file for problem in problems if problem.file]
    # The index's files hold parts of texts, so it is made again and not pieced together.
    files = [] if spec is POSTINGS else [*sound.files, *damaged, *strays(store, sound)]
    under_way = Problem(spec.name, log, "was being made again", readable=False)
    note(store, under_way)
    for entry in list(store.blobs.list(log)):
        set_aside(store, entry.key)
    store.log(spec).restart(files, sound.sequence)
    settle(store, under_way)


def strays(store: Store, held: Snapshot) -> list[DataFile]:
    """New files of the rows that a table lacks and that other files in its folder have.

    Those are files whose commit was lost, that a merge has replaced, or that come from a backup.
    """
    spec, known, found = held.spec, {file.key for file in held.files}, list[DataFile]()
    blobs = [blob for blob in store.blobs.list(f"tables/{spec.name}") if blob.key not in known]
    # The newest first: a write that lost a race was made again, and a merge has all of its parts.
    for blob in sorted(
        blobs, key=lambda blob: (blob.key.partition("-")[0], blob.modified_at), reverse=True
    ):
        if (
            "_delta_log" not in blob.key
            and blob.key.endswith(".parquet")
            and is_intact(store, blob.key)
        ):
            file = store.row_groups.file_of(blob)
            groups = range(store.row_groups.count(file))
            keys = store.row_groups.read(spec, file, groups, spec.key)
            wanted = lacking(store, held.only([*held.files, *found]), keys)
            if wanted.any():
                parts = filter(len, _filtered(store, spec, file, wanted))
                found.append(write_file(store.blobs, spec, parts))
    return found


def lacking(store: Store, held: Snapshot, rows: pa.Table) -> np.ndarray[Any, Any]:
    """For each row, whether the table is without its key."""
    offered = rows.select(held.spec.key).append_column("_at", pa.array(np.arange(len(rows))))
    same = " AND ".join(f'offered."{n}" IS NOT DISTINCT FROM held."{n}"' for n in held.spec.key)
    query = f"SELECT _at FROM offered ANTI JOIN held ON {same}"
    positions = store.engine.run(query, {"offered": offered, "held": held})[0].to_numpy()
    return np.isin(np.arange(len(rows)), positions)


def swap(
    store: Store, spec: TableSpec[Any], old: Sequence[DataFile], new: Sequence[DataFile]
) -> None:
    if old or new:
        if store.snapshot(spec).version < 0:
            store.log(spec).restart(new, 0)
        elif not store.log(spec).replace(old, new, same_rows=False):
            raise StorageError(f"The table {spec.name} changed during the repair: run it again")


def _filtered(
    store: Store, spec: TableSpec[Any], file: DataFile, wanted: np.ndarray[Any, Any]
) -> Iterator[pa.Table]:
    for index in range(store.row_groups.count(file)):
        rows = store.row_groups.read(spec, file, [index])
        yield rows.filter(wanted[: len(rows)])
        wanted = wanted[len(rows) :]
