"""What a table is: its row type, its key and how its files are laid out."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Generic, TypeVar

import pyarrow as pa

from feedvault.store.columns import Column, columns_of, rows_from, table_from
from feedvault.store.keyindex import Key

Row = TypeVar("Row")

SEQUENCE = "seq"
"""The column that numbers a table's appends, from 1. Compaction leaves it as it is.

Format 1 had it only in followed tables. The others' rows of that time have 0.
"""


@dataclass(frozen=True)
class Reference:
    """Rows for which `when` holds must have a row in another table, joined `on` some columns."""

    table: str
    on: str
    when: str
    noun: str
    """What `verify` calls the row that is missing."""


@dataclass(frozen=True, eq=False)
class TableSpec(Generic[Row]):
    name: str
    row: type[Row]
    key: tuple[str, ...]
    """No two rows share these. If the first grows with time, an append checks few files."""
    order: tuple[str, ...] = ()
    """How a file's rows are sorted. Without one they stay in the order of their appends."""
    followed: bool = False
    """Whether later stages take its new rows as their work. Then it has a `bucket`."""
    numbered: bool = True
    """Whether it has `seq`. If not, a named snapshot sees its later rows too."""
    users_columns: Mapping[str, pa.DataType] = field(default_factory=dict)
    """Those that it has beside the fields of `row`."""
    wordy: tuple[str, ...] = ()
    """Columns whose values must stay out of the log, which outlives what is forgotten."""
    indexed: tuple[Key, ...] = ()
    """What stages look its rows up by, where that does not grow with time."""
    references: tuple[Reference, ...] = ()
    from_older: Callable[[pa.Table], pa.Table] | None = None
    """Converts the rows of a file with another number of columns, where defaults will not do."""
    row_group_size: int = 32_768
    row_group_bytes: int = 0
    """Where rows are short, a group takes more of them, up to this. It keeps the footer small."""
    parquet_options: dict[str, Any] = field(default_factory=dict)

    @cached_property
    def columns(self) -> dict[str, Column]:
        return columns_of(self.row) | {n: Column(kind) for n, kind in self.users_columns.items()}

    @cached_property
    def schema(self) -> pa.Schema:
        fields = [(name, column.type) for name, column in self.columns.items()]
        return pa.schema(fields + [(SEQUENCE, pa.int64())] * self.numbered)

    @cached_property
    def stored_schema(self) -> pa.Schema:
        return pa.schema(field.with_name(self.stored_name(field.name)) for field in self.schema)

    @cached_property
    def bounded(self) -> tuple[str, ...]:
        """The columns whose least and greatest values the log records for each file."""
        names = [self.key[0], *self.order[:1]] + [SEQUENCE] * self.numbered
        return tuple(name for name in dict.fromkeys(names) if name not in self.wordy)

    def needs_indexes(self, rows: int) -> bool:
        """A file of one row group is sooner read."""
        return bool(self.indexed) and rows > self.row_group_size

    def key_of(self, row: Row) -> tuple[Any, ...]:
        return tuple(getattr(row, name) for name in self.key)

    def to_arrow(self, rows: Sequence[Row]) -> pa.Table:
        return table_from(self.columns, rows)

    def from_arrow(self, table: pa.Table) -> list[Row]:
        return rows_from(self.row, self.columns, table)

    def stored_name(self, name: str) -> str:
        return (name in self.columns and self.columns[name].stored_as) or name

    def default(self, name: str) -> Any:
        return 0 if name == SEQUENCE else self.columns[name].default

    def from_file(self, rows: pa.Table, names: Sequence[str]) -> pa.Table:
        """Some columns of a file of any format, under the names that the code has for them."""
        if rows.column_names == names:
            return rows
        held, found = set(rows.column_names), {}
        for name in names:
            if (stored := self.stored_name(name)) in held:
                found[name] = rows[stored]
            else:
                found[name] = pa.array(
                    [self.default(name)] * len(rows), self.schema.field(name).type
                )
        return pa.table(found)
