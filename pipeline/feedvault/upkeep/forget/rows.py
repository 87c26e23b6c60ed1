"""Writing a table's files again without the forgotten rows."""

from collections.abc import Iterator
from datetime import datetime
from itertools import chain
from typing import Any

import pyarrow as pa

from feedvault.errors import StorageError
from feedvault.ids import first_serial_at
from feedvault.query.postings import names_any, without
from feedvault.runner.pipeline import in_reading_order
from feedvault.store import DataFile, Store, TableSpec
from feedvault.store.compaction import COMMIT_ATTEMPTS
from feedvault.store.files import write_file
from feedvault.store.schema.index import POSTINGS
from feedvault.store.schema.objects import BODIES, EXTRACTIONS
from feedvault.store.takedowns import Takedowns, telling_columns


def remove_rows(store: Store, takedowns: Takedowns) -> int:
    """A row goes before those that it names. Says how many went, apart from the index's."""
    tables = {spec.name: spec for spec in store.tables()}
    return sum(_remove_from(store, tables[name], takedowns) for name in in_reading_order(tables))


def forgotten_rows(store: Store, spec: TableSpec[Any], takedowns: Takedowns) -> Iterator[pa.Table]:
    for file in store.snapshot(spec).files:
        for index in _groups_touched(store, spec, file, takedowns):
            rows = store.row_groups.read(spec, file, [index])
            yield rows.filter(takedowns.holding(spec, rows))


def unclaimed_parts(store: Store, before: datetime) -> set[int]:
    """The bodies of attempts that were cut short. Nothing says which article each is of."""
    query = "SELECT body_id FROM bodies ANTI JOIN extractions USING (body_id) WHERE body_id < $end"
    found = store.sql(query, BODIES, EXTRACTIONS, parameters={"end": first_serial_at(before)})
    return set(found[0].to_pylist())


def _remove_from(store: Store, spec: TableSpec[Any], takedowns: Takedowns) -> int:
    removed, clean = 0, set[str]()
    for _ in range(COMMIT_ATTEMPTS):
        # A merge beside this one may move the rows to a file that has not been looked at.
        if not (files := [file for file in store.snapshot(spec).files if file.key not in clean]):
            return 0 if spec is POSTINGS else removed
        for file in files:
            if not any(True for _ in _groups_touched(store, spec, file, takedowns)):
                clean.add(file.key)
                continue
            rest = _rewritten(store, spec, file, takedowns)
            clean.update(new.key for new in rest)
            if store.log(spec).replace([file], rest, same_rows=False):
                removed += file.rows - sum(new.rows for new in rest)
    raise StorageError(f"The table {spec.name} keeps changing: run `feedvault compact` later")


def _groups_touched(
    store: Store, spec: TableSpec[Any], file: DataFile, takedowns: Takedowns
) -> Iterator[int]:
    if not (columns := ["packed_bodies"] if spec is POSTINGS else telling_columns(spec)):
        return
    for index in range(store.row_groups.count(file)):
        rows = store.row_groups.read(spec, file, [index], columns)
        if spec is POSTINGS:
            is_touched = names_any(rows, takedowns.body_ids)
        else:
            is_touched = bool(takedowns.holding(spec, rows).any())
        if is_touched:
            yield index


def _rewritten(
    store: Store, spec: TableSpec[Any], file: DataFile, takedowns: Takedowns
) -> list[DataFile]:
    def kept(index: int) -> pa.Table:
        rows = store.row_groups.read(spec, file, [index])
        if spec is POSTINGS:
            return without(rows, takedowns.body_ids)
        return rows.filter(~takedowns.holding(spec, rows))

    parts = filter(len, map(kept, range(store.row_groups.count(file))))
    first = next(parts, None)
    return [] if first is None else [write_file(store.blobs, spec, chain([first], parts))]
