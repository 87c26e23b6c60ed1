"""The stored vectors of one model, held in memory and searched by their cosine to another."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from feedvault.query.collection import Mask, Slots
from feedvault.store import DataFile, Snapshot, Store
from feedvault.store.packing import Integers
from feedvault.store.spec import SEQUENCE

Vector = NDArray[np.int8]
Cosines = NDArray[np.float64]

SHORTLIST = 4000  # chosen by the signs alone, which are an eighth of the bytes, and then scored


@dataclass(frozen=True)
class Block:
    """One file's vectors. Files never change, so a run costs a reader only what it added."""

    body_ids: Integers
    vectors: Vector
    signs: NDArray[np.uint64]
    """A row for every 64 dimensions, and a column for each vector."""

    @classmethod
    def of(cls, body_ids: Integers, vectors: Vector) -> "Block":
        return cls(body_ids, vectors, np.ascontiguousarray(_signs(vectors).T))

    def distances(self, vector: Vector) -> NDArray[np.uint16]:
        """In how many dimensions each has the other sign."""
        total = np.zeros(len(self.body_ids), np.uint16)
        for held, sought in zip(self.signs, _signs(vector[np.newaxis])[0], strict=True):
            total += np.bitwise_count(held ^ sought)
        return total


def read_block(store: Store, table: Snapshot, file: DataFile, model: str) -> Block | None:
    body_ids, vectors, count = np.empty(file.rows, np.int64), None, 0
    for group in range(store.row_groups.count(file)):
        columns = ["body_id", "model", "vector", SEQUENCE]
        rows = store.row_groups.read(table.spec, file, [group], columns)
        rows = rows.filter((pc.field("model") == model) & (pc.field(SEQUENCE) <= table.sequence))
        if rows.num_rows:
            width = len(rows["vector"][0].as_py())
            packed = rows["vector"].combine_chunks().cast(pa.binary(width)).buffers()[1]
            vectors = np.empty((file.rows, width), np.int8) if vectors is None else vectors
            start, count = count, count + rows.num_rows
            body_ids[start:count] = rows["body_id"].to_numpy()
            values = np.frombuffer(packed, np.int8, rows.num_rows * width)
            vectors[start:count] = values.reshape(-1, width)
    return None if vectors is None else Block.of(body_ids[:count], vectors[:count])


class Vectors:
    """Some blocks, as the slots of one catalog see them."""

    def __init__(self, blocks: Sequence[Block], slots: Slots) -> None:
        self._blocks = blocks
        self._starts = np.cumsum([0, *(len(block.body_ids) for block in blocks)])
        body_ids = np.concatenate([np.zeros(0, np.int64), *(block.body_ids for block in blocks)])
        slot_of = slots.of(body_ids)
        known = slot_of >= 0
        self._places = np.full(len(slots), -1, np.int32)
        self._places[slot_of[known]] = np.flatnonzero(known)
        self.held: Mask = self._places >= 0

    def _of(self, slots: Integers) -> Vector:
        """The vectors of some slots that have one."""
        places = self._places[slots]
        found = np.empty((len(slots), self._blocks[0].vectors.shape[1]), np.int8)
        numbers = self._starts.searchsorted(places, "right") - 1
        for number in np.unique(numbers):
            within = numbers == number
            found[within] = self._blocks[number].vectors[places[within] - self._starts[number]]
        return found

    def shortlist(self, vector: Vector, allowed: Mask) -> Integers:
        """Allowed slots, among which the nearest are all but sure to be."""
        slots = np.flatnonzero(allowed & self.held)
        if len(slots) <= SHORTLIST:
            return slots
        distances = np.concatenate([block.distances(vector) for block in self._blocks])
        distances = distances.take(self._places.take(slots))
        farthest = np.bincount(distances).cumsum().searchsorted(SHORTLIST)
        ties = slots[distances == farthest][:SHORTLIST]
        return np.concatenate([slots[distances < farthest], ties])

    def cosines(self, vector: Vector, slots: Integers) -> Cosines:
        others, own = self._of(slots).astype(np.float32), vector.astype(np.float32)
        lengths = np.sqrt(np.einsum("ij,ij->i", others, others) * (own @ own))
        return np.asarray(np.einsum("ij,j->i", others, own) / np.maximum(lengths, 1), np.float64)


def _signs(vectors: Vector) -> NDArray[np.uint64]:
    signs = np.zeros((len(vectors), -(-vectors.shape[1] // 64) * 8), np.uint8)
    for start in range(0, len(vectors), 8192):
        packed = np.packbits(vectors[start : start + 8192] > 0, axis=1)
        signs[start : start + 8192, : packed.shape[1]] = packed
    return signs.view(np.uint64)
