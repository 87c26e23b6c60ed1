"""Lists of mostly small integers as bytes, which Parquet reads six times as fast as its own lists.

A list becomes two byte strings. The first has a narrow integer for each value. Where a value does
not fit, it has its type's greatest, and the value is the next little-endian int64 of the second.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

Integers = NDArray[np.integer[Any]]

PACKED = pa.list_(pa.binary())
_WIDE = np.dtype("<i8")


@dataclass(frozen=True)
class Lists:
    """Lists laid end to end. `edges` has the start of each, from 0, and the end of the last."""

    edges: Integers
    values: Integers

    @classmethod
    def of(cls, column: pa.ChunkedArray) -> Lists:
        lists = column.combine_chunks()
        offsets = lists.offsets.to_numpy()
        return cls(offsets - offsets[0], lists.flatten().to_numpy())

    def only(self, kept: NDArray[np.bool_]) -> Lists:
        return Lists(np.append(0, np.cumsum(kept))[self.edges], self.values[kept])

    def gaps(self) -> Lists:
        """Each list's first value, and then the step to each next one."""
        steps, firsts = np.diff(self.values, prepend=0), self._firsts()
        steps[firsts] = self.values[firsts]
        return Lists(self.edges, steps)

    def sums(self) -> Lists:
        """The reverse of `gaps`."""
        steps, firsts = self.values.astype(np.int64), self._firsts()
        if len(firsts) > 1:
            steps[firsts[1:]] -= np.add.reduceat(steps, firsts)[:-1]
        return Lists(self.edges, np.cumsum(steps, out=steps))

    def _firsts(self) -> Integers:
        return self.edges[:-1][self.edges[:-1] < self.edges[1:]]


def pack(columns: Sequence[Lists], narrow: np.dtype[Any]) -> pa.ListArray:
    """For each row, the two byte strings of its list in each column."""
    limits, strings = np.iinfo(narrow), []
    for lists in columns:
        values = lists.values
        large = np.flatnonzero((values < limits.min) | (values >= limits.max))
        small = values.astype(narrow)
        small[large] = limits.max
        strings.append(_strings(lists.edges, small))
        strings.append(_strings(large.searchsorted(lists.edges), values[large].astype(_WIDE)))
    rows, width = len(strings[0]), len(strings)
    by_row = pa.concat_arrays(strings).take(np.arange(rows * width).reshape(width, rows).T.ravel())
    return pa.ListArray.from_arrays(np.arange(rows + 1, dtype=np.int32) * width, by_row, PACKED)


def unpack(packed: pa.ChunkedArray, narrow: np.dtype[Any], count: int) -> list[Lists]:
    """The reverse of `pack`. A column whose values all fit keeps the narrow type."""
    strings, rows = packed.combine_chunks().flatten(), len(packed)
    by_column = strings.take(np.arange(len(strings)).reshape(rows, 2 * count).T.ravel())
    _, offsets, data = by_column.buffers()
    edges = np.frombuffer(offsets, np.int32, len(strings) + 1)
    columns = []
    for first in range(0, 2 * count, 2):
        start, middle, end = (int(edges[rows * n]) for n in (first, first + 1, first + 2))
        values = np.frombuffer(data[start:middle], narrow)
        if end > middle:
            large = np.flatnonzero(values == np.iinfo(narrow).max)
            values = values.astype(np.int64)
            values[large] = np.frombuffer(data[middle:end], _WIDE)
        own = edges[rows * first : rows * (first + 1) + 1]
        columns.append(Lists((own - start) // narrow.itemsize, values))
    return columns


def _strings(edges: Integers, values: Integers) -> pa.BinaryArray:
    offsets = (edges * values.itemsize).astype(np.int32)
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(values)]
    return pa.BinaryArray.from_buffers(pa.binary(), len(edges) - 1, buffers)
