"""The term index, whose contents `query/postings.py` explains, and the bodies' vectors."""

from __future__ import annotations

from dataclasses import dataclass, fields
from typing import Annotated

import numpy as np
import pyarrow as pa

from feedvault.store.packing import PACKED, Lists, pack, unpack
from feedvault.store.spec import TableSpec

_COUNT, _POSITION = np.dtype("u1"), np.dtype("<i2")


@dataclass(frozen=True)
class TermPostings:
    """Some of the bodies that hold a term. Compaction joins a term's rows into one."""

    term: str
    tokenizer: Annotated[int, pa.int16()]
    first_body_id: int
    packed_bodies: Annotated[tuple[bytes, ...], PACKED]
    """The gaps between their ids, their counts of the term, and their titles' counts of it."""
    packed_positions: Annotated[tuple[bytes, ...], PACKED]
    """Each body's positions in turn, as many as its count."""


@dataclass(frozen=True)
class PostingLists:
    """What some rows of `postings` hold, unpacked."""

    body_ids: Lists
    counts: Lists
    title_counts: Lists
    positions: Lists

    @classmethod
    def of(cls, rows: pa.Table) -> PostingLists:
        """The positions are empty unless their column was read."""
        gaps, counts, title_counts = unpack(rows["packed_bodies"], _COUNT, 3)
        positions = Lists(np.zeros_like(gaps.edges), np.zeros(0, _POSITION))
        if "packed_positions" in rows.column_names:
            [positions] = unpack(rows["packed_positions"], _POSITION, 1)
        return cls(gaps.sums(), counts, title_counts, positions)

    def labelled(self, labels: pa.Table) -> pa.Table:
        """As rows, each with a term and a tokenizer. Those without a body are left out."""
        edges = self.body_ids.edges
        columns = {
            "term": labels["term"],
            "tokenizer": labels["tokenizer"],
            "first_body_id": np.append(self.body_ids.values, 0)[edges[:-1]],
            "packed_bodies": pack([self.body_ids.gaps(), self.counts, self.title_counts], _COUNT),
            "packed_positions": pack([self.positions], _POSITION),
        }
        rows, has_bodies = pa.table(columns, POSTINGS.schema), edges[:-1] < edges[1:]
        return rows if has_bodies.all() else rows.filter(has_bodies)


def _packed(rows: pa.Table) -> pa.Table:
    """Format 1 has a column of Parquet's own lists for each field of `PostingLists`."""
    return PostingLists(*(Lists.of(rows[f.name]) for f in fields(PostingLists))).labelled(rows)


POSTINGS = TableSpec(
    "postings",
    TermPostings,
    key=("first_body_id", "term", "tokenizer"),
    order=("term", "first_body_id"),
    numbered=False,  # merging joins rows, and a search sees only the bodies that extractions name
    wordy=("term",),
    from_older=_packed,
    row_group_size=4096,
    parquet_options={
        "write_statistics": ["term"],
        "use_dictionary": False,
        "column_encoding": {
            "term": "DELTA_BYTE_ARRAY",
            "packed_bodies.list.element": "DELTA_LENGTH_BYTE_ARRAY",
            "packed_positions.list.element": "DELTA_LENGTH_BYTE_ARRAY",
        },
    },
)


@dataclass(frozen=True)
class Embedding:
    """What a sentence model makes of a body's title and opening."""

    body_id: int
    model: str
    """A digest of its weights. Vectors of different models are never compared."""
    model_name: str
    vector: bytes
    """A signed byte for each dimension."""


EMBEDDINGS = TableSpec(
    "embeddings",
    Embedding,
    key=("body_id", "model"),
    order=("body_id",),
    row_group_size=8192,
    parquet_options={
        "write_statistics": ["body_id"],
        "use_dictionary": ["model", "model_name"],
    },
)
