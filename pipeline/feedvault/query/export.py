"""Rows as Parquet, JSON Lines or CSV, written one batch at a time."""

import base64
import csv
import json
import math
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import date, time
from decimal import Decimal
from pathlib import Path
from typing import Any, TextIO

import pyarrow as pa
import pyarrow.parquet as pq

from feedvault.errors import QueryError, StorageError, UsageError
from feedvault.store.columns import columns_of

FORMATS = {".parquet": "parquet", ".jsonl": "jsonl", ".ndjson": "jsonl", ".csv": "csv"}

# A spreadsheet runs a cell that starts with one of these as a formula.
_FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")


def export(reader: pa.RecordBatchReader, path: Path, file_format: str | None = None) -> int:
    """Write rows to a file, which appears only when complete. Returns how many there were."""
    file_format = file_format or FORMATS.get(path.suffix.lower())
    if file_format not in FORMATS.values():
        raise UsageError(f"Cannot tell which format {path} is to have: parquet, jsonl or csv")
    with replacing(path) as draft:
        if file_format == "parquet":
            return _write_parquet(reader, draft)
        with draft.open("w", encoding="utf-8", newline="") as stream:
            return (write_csv if file_format == "csv" else write_jsonl)(reader, stream)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A draft that takes the place of `path` if the block succeeds."""
    try:
        if path.exists() and not path.is_file():
            yield path  # a pipe or a device is written to, never replaced
            return
        target = path.resolve()
        draft = target.with_name(f".{target.name}.{os.getpid()}.part")
        try:
            yield draft
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise StorageError(f"Cannot write {path}: {os.strerror(error.errno or 5)}") from None


def write_jsonl(reader: pa.RecordBatchReader, stream: TextIO) -> int:
    names = distinct_names(reader.schema.names)
    count = 0
    for row in rows_of(reader):
        stream.write(_json(dict(zip(names, row, strict=True))) + "\n")
        count += 1
    return count


def write_csv(reader: pa.RecordBatchReader, stream: TextIO) -> int:
    writer = csv.writer(stream)
    writer.writerow(map(_spreadsheet_cell, reader.schema.names))
    count = 0
    for row in rows_of(reader):
        writer.writerow(map(_spreadsheet_cell, row))
        count += 1
    return count


def table_of(kind: type, rows: Sequence[object], *, without: Sequence[str] = ()) -> pa.Table:
    """Dataclass instances as a table, with its column types even when there are none."""
    columns = {name: column for name, column in columns_of(kind).items() if name not in without}
    return pa.table(
        {
            name: each.to_arrow([getattr(row, name) for row in rows])
            for name, each in columns.items()
        }
    )


def rows_of(reader: pa.RecordBatchReader) -> Iterator[tuple[Any, ...]]:
    for batch in reader:
        yield from zip(*map(_values, batch.columns), strict=True)


def cell_text(value: object) -> str:
    """A value as one piece of text: nothing for null, and JSON for a list or a structure."""
    plain = _plain(value)
    return "" if plain is None else plain if isinstance(plain, str) else _json(plain)


def distinct_names(names: Sequence[str]) -> list[str]:
    """Column names with repeats numbered, as a join may give and a JSON object cannot hold."""
    chosen: list[str] = []
    for name in names:
        candidate, repeat = name, 0
        while candidate in chosen or (repeat and candidate in names):
            repeat += 1
            candidate = f"{name}_{repeat}"
        chosen.append(candidate)
    return chosen


def _values(column: pa.Array) -> list[Any]:
    try:
        return list(column.to_pylist(maps_as_pydicts="strict"))
    except (OverflowError, ValueError, TypeError) as error:
        raise QueryError(
            f"A value of type {column.type} cannot be printed; cast it to VARCHAR: {error}"
        ) from None


def _write_parquet(reader: pa.RecordBatchReader, path: Path) -> int:
    names = distinct_names(reader.schema.names)
    schema = pa.schema(zip(names, reader.schema.types, strict=True))
    count = 0
    try:
        with pq.ParquetWriter(path, schema, compression="zstd") as writer:
            for batch in reader:
                writer.write_batch(batch.rename_columns(names))
                count += batch.num_rows
    except pa.ArrowNotImplementedError as error:
        raise UsageError(f"Parquet cannot hold a column of the result; cast it: {error}") from None
    return count


def _spreadsheet_cell(value: object) -> str:
    text = cell_text(value)
    runs = text.startswith(("\t", "\r")) or text.lstrip().startswith(_FORMULA_STARTS)
    return "'" + text if runs and isinstance(value, str | bytes) else text


def _json(value: object) -> str:
    return json.dumps(_plain(value), ensure_ascii=False)


def _plain(value: object) -> object:
    """A value in JSON's own types."""
    match value:
        case None | str() | int():
            return value
        case float():
            return value if math.isfinite(value) else None
        case Decimal():
            return int(value) if value == value.to_integral_value() else float(value)
        case date() | time():
            return value.isoformat()
        case pa.MonthDayNano():
            return _duration(value)
        case bytes():
            return base64.b64encode(value).decode()
        case dict():
            return {str(key): _plain(each) for key, each in value.items()}
        case list() | tuple():
            return [_plain(each) for each in value]
    return str(value)


def _duration(interval: pa.MonthDayNano) -> str:
    """An SQL interval in ISO 8601."""
    seconds = Decimal(interval.nanoseconds) / 10**9
    months = f"{interval.months}M" if interval.months else ""
    return f"P{months}{interval.days}DT{seconds:f}S"
