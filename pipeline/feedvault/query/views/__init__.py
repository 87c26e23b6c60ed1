"""The SQL views and table macros: one file each, bound to a connection only when a query needs it.

They read the archive's tables as `stored.NAME`, which hides what was captured after the as-of time.
A name with a leading underscore is a step towards other views, and no part of the interface.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from functools import cache
from importlib.resources import files
from string import Template
from typing import Any

import duckdb
import numpy as np
import pyarrow as pa

from feedvault.errors import QueryError
from feedvault.runner.pipeline import in_reading_order
from feedvault.store import Snapshot, Store, TableSpec
from feedvault.store.schema import declared_tables
from feedvault.store.schema.versions import BODY_COLUMNS, VERSION_COLUMNS

_SOURCE = re.compile(r"\b(?:FROM|JOIN) ([\w.]+)")
_PLACE = "_place"


@cache
def definitions() -> dict[str, str]:
    scripts = (each for each in files(__name__).iterdir() if each.name.endswith(".sql"))
    lists = {"version_columns": ", ".join(VERSION_COLUMNS), "body_columns": ", ".join(BODY_COLUMNS)}
    templates = {each.name[:-4]: Template(each.read_text("utf-8")) for each in scripts}
    return {name: templates[name].safe_substitute(lists) for name in sorted(templates)}


def public_names() -> list[str]:
    return [name for name in definitions() if not name.startswith("_")]


class Binder:
    """Creates views on a connection, each after whatever it reads, and each once."""

    def __init__(
        self,
        connection: duckdb.DuckDBPyConnection,
        store: Store,
        as_of: datetime | None = None,
        snapshots: Iterable[Snapshot] = (),
    ) -> None:
        self._connection, self._store, self._as_of = connection, store, as_of
        self._tables = {f"stored.{spec.name}": spec for spec in declared_tables()}
        self._snapshots = {snapshot.spec: snapshot for snapshot in snapshots}
        self._bound: set[str] = set()
        connection.execute("CREATE SCHEMA stored")

    @property
    def names(self) -> list[str]:
        return [*self._tables, *definitions()]

    def bind(self, names: Iterable[str]) -> None:
        """Bind those of the names that are ours."""
        needed = [name for name in _with_sources(names) if name not in self._bound]
        tables = (self._tables[name].name for name in needed if name in self._tables)
        statements = [self._table(f"stored.{name}") for name in in_reading_order(tables)]
        statements += [definitions()[name] for name in needed if name in definitions()]
        for statement in statements:
            self._connection.execute(statement)
        self._bound.update(needed)

    def has_bound(self, name: str) -> bool:
        return name in self._bound

    def snapshot(self, spec: TableSpec[Any]) -> Snapshot:
        """The table as the views show it: as it was when first asked for."""
        if spec not in self._snapshots:
            self._snapshots[spec] = self._store.snapshot(spec)
        return self._snapshots[spec]

    def _table(self, name: str) -> str:
        spec = self._tables[name]
        relation = self._store.engine.relation(self.snapshot(spec))
        if "captured_at" in spec.columns:
            relation += _captured_by(self._as_of)
        aliases = (f"{n} AS {each.stored_as}" for n, each in spec.columns.items() if each.stored_as)
        return f"CREATE VIEW {name} AS SELECT {', '.join(['*', *aliases])} FROM {relation}"


def select(
    store: Store,
    query: str,
    parameters: Sequence[object] = (),
    snapshots: Iterable[Snapshot] = (),
    as_of: datetime | None = None,
    **frames: pa.Table,
) -> pa.Table:
    """Run one of our own queries over the views, and over any Arrow tables by their names."""
    with store.engine.connect() as connection, explaining():
        Binder(connection, store, as_of, snapshots).bind(_SOURCE.findall(query))
        for name, frame in frames.items():
            connection.register(name, frame)
        return connection.sql(query, params=parameters).to_arrow_table()


def view_over(
    store: Store,
    name: str,
    rows: pa.Table,
    as_of: datetime | None,
    *,
    table: str = "extractions",
    order: str = "captured_at, version_id",
) -> pa.Table:
    """A view that reads only one table, for a few rows of that table in place of them all."""
    steps = [f"{table} AS (FROM given {_captured_by(as_of)})"]
    for view in _with_sources([name]):
        if query := definitions().get(view, "").partition(f"CREATE VIEW {view} AS")[2]:
            steps.append(f"{view} AS ({query.replace('stored.', '')})")
    query = f"WITH {', '.join(steps)} FROM {name} ORDER BY {order}"
    # Planning costs by the column, so those that could only pass through a `*` go round.
    named = set(re.findall(r"\w+", query))
    unnamed = [name for name in rows.column_names if name not in named]
    given = rows.drop_columns(unnamed).append_column(_PLACE, pa.array(np.arange(len(rows))))
    found = store.engine.run(query, {"given": given})
    if _PLACE not in found.column_names:
        return found
    passed = rows.select(unnamed).take(found[_PLACE])
    found = found.drop_columns(_PLACE)
    return pa.table(found.columns + passed.columns, found.column_names + unnamed)


@contextmanager
def explaining() -> Iterator[None]:
    """Turn DuckDB's report, with its echo of the query and its caret, into one line."""
    try:
        yield
    except (duckdb.Error, pa.ArrowException, OSError) as error:
        report = re.split(r"\n\s*(?:LINE \d+:|Candidate functions:|At:)", str(error))[0]
        raise QueryError(" ".join(report.split())) from error


def _captured_by(as_of: datetime | None) -> str:
    return f" WHERE captured_at <= TIMESTAMPTZ '{as_of.isoformat()}'" if as_of else ""


def _with_sources(names: Iterable[str]) -> list[str]:
    ordered: list[str] = []
    for name in names:
        ordered += [*_with_sources(_SOURCE.findall(definitions().get(name, ""))), name]
    return list(dict.fromkeys(ordered))
