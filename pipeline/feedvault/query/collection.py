"""The bodies that a search ranks."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from feedvault.query.postings import run_starts
from feedvault.semantics.spellings import terms_sought
from feedvault.store.packing import Integers

Mask = NDArray[np.bool_]

BISECTION_COST = 16  # of finding one slot, in entries of a table with one for every slot


class Slots:
    """Numbers some body ids from 0, in order, so that arrays can be indexed by body.

    The ids of one attempt are consecutive, so only the few runs are kept, not the many ids.
    """

    def __init__(self, *body_ids: Integers) -> None:
        """They may come in parts, which may overlap."""
        nothing = np.zeros((2, 0), np.int64)
        runs = (_joined(ordered, ordered + 1) for ordered in map(np.sort, body_ids))
        starts, ends = _joined(*np.sort(np.hstack([nothing, *runs])))
        self._count = int((ends - starts).sum())
        # Each run has a gap before it, and the last has one after. No id in a gap has a slot.
        self._edges = np.column_stack([starts, ends]).ravel()
        self._shifts = np.full(len(self._edges) + 1, np.iinfo(np.int64).max)
        self._shifts[1::2] = ends - np.cumsum(ends - starts)

    def __len__(self) -> int:
        return self._count

    def of(self, body_ids: Integers) -> Integers:
        """Each body's slot. It is negative for a body without one, as of an uncommitted attempt."""
        if len(body_ids) > len(self._edges) and (body_ids[1:] >= body_ids[:-1]).all():
            sizes = np.diff(body_ids.searchsorted(self._edges), prepend=0, append=len(body_ids))
            shifts = np.repeat(self._shifts, sizes)
        else:
            shifts = self._shifts[self._edges.searchsorted(body_ids, "right")]
        slots: Integers = np.subtract(body_ids, shifts, out=shifts)
        return slots


def _joined(starts: Integers, ends: Integers) -> Integers:
    """Ranges that meet or overlap as one. Their starts are in order, and so are their ends."""
    breaks = np.flatnonzero(starts[1:] > ends[:-1])
    return np.stack([np.append(starts[:1], starts[breaks + 1]), np.append(ends[breaks], ends[-1:])])


@dataclass(frozen=True)
class Collection:
    """The bodies of an archive, and which of them a search can see. The arrays go by slot."""

    slots: Slots
    lengths: Integers
    stemmer_numbers: Integers
    stemmers: Sequence[str]
    visible: Mask

    @cached_property
    def size(self) -> int:
        return int(np.count_nonzero(self.visible))

    @cached_property
    def mean_length(self) -> float:
        words = int(np.einsum("i,i", self.lengths, self.visible, dtype=np.int64))
        return words / self.size if words else 1.0

    def terms(self, word: str) -> dict[str, Mask]:
        """The terms that stand for a word, each with the stemmers under which it does."""
        found: dict[str, Mask] = {}
        for number, stemmer in enumerate(self.stemmers):
            for term in terms_sought(word, stemmer):
                found.setdefault(term, np.zeros(len(self.stemmers), bool))[number] = True
        return found

    def mask_of(self, groups: Iterable[Integers]) -> Mask:
        """True at the slots that are in any of the groups."""
        mask = np.zeros(len(self.visible), bool)
        for slots in groups:
            mask[slots] = True
        return mask


def union(groups: Sequence[Integers]) -> Integers:
    """Of groups of slots, each in order."""
    if len(groups) == 1:
        return groups[0]
    merged = np.concatenate([np.zeros(0, np.int64), *groups])
    merged.sort(kind="stable")  # which only merges the runs
    return merged[run_starts(merged)]


def shared(first: Integers, second: Integers) -> tuple[Integers, Integers]:
    """The places in each of two groups of slots, both in order, of the slots that are in both."""
    if len(first) > len(second):
        return shared(second, first)[::-1]
    if not len(first) or first is second:
        return (np.arange(len(first)),) * 2
    if len(first) * BISECTION_COST < second[-1]:
        places = second.searchsorted(first)
    else:
        table = np.zeros(second[-1] + 1, np.int32)
        table[second] = np.arange(len(second), dtype=np.int32)
        places = table.take(first, mode="clip")
    found = np.flatnonzero(second.take(places, mode="clip") == first)
    return found, places[found]
