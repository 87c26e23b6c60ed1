"""What a table is: its row type, its key and how its files are laid out."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Generic, TypeVar

import pyarrow as pa

from feedvault.store.columns import Column, columns_of

Row = TypeVar("Row")

SEQUENCE = "seq"
"""The column that numbers a followed table's appends, from 1. Compaction leaves it as it is."""


@dataclass(frozen=True, eq=False)
class TableSpec(Generic[Row]):
    name: str
    row: type[Row]
    key: tuple[str, ...]
    """No two rows share these. If the first grows with time, an append checks few files."""
    order: tuple[str, ...] = ()
    """How a file's rows are sorted. Without one they stay in the order of their appends."""
    followed: bool = False
    """Whether later stages take its new rows as their work. Then it has `bucket` and `seq`."""
    row_group_size: int = 32_768
    parquet_options: Mapping[str, Any] = field(default_factory=dict)

    @cached_property
    def columns(self) -> dict[str, Column]:
        return columns_of(self.row)

    @cached_property
    def schema(self) -> pa.Schema:
        fields = [(name, column.type) for name, column in self.columns.items()]
        return pa.schema(fields + [(SEQUENCE, pa.int64())] * self.followed)

    @cached_property
    def bounded(self) -> tuple[str, ...]:
        """The columns whose least and greatest values the log records for each file."""
        names = [self.key[0], *self.order[:1]] + [SEQUENCE] * self.followed
        return tuple(dict.fromkeys(names))

    def key_of(self, row: Row) -> tuple[Any, ...]:
        return tuple(getattr(row, name) for name in self.key)

    def to_arrow(self, rows: Sequence[Row]) -> pa.Table:
        return pa.table(
            {
                name: column.to_arrow([getattr(row, name) for row in rows])
                for name, column in self.columns.items()
            }
        )

    def from_arrow(self, table: pa.Table) -> list[Row]:
        values = [column.from_arrow(table[name]) for name, column in self.columns.items()]
        return [
            self.row(**dict(zip(self.columns, row, strict=True)))
            for row in zip(*values, strict=True)
        ]
