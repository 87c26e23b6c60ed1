"""The bodies that a search ranks.

A body is addressed by slot: its place in the sorted array of the archive's body ids.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from feedvault.query.postings import Integers
from feedvault.semantics.terms import terms_of

Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class Collection:
    """The bodies of an archive, and which of them a search can see. The arrays go by slot."""

    body_ids: Integers
    lengths: Integers
    stemmer_numbers: Integers
    stemmers: Sequence[str]
    visible: Mask

    @cached_property
    def size(self) -> int:
        return int(np.count_nonzero(self.visible))

    @cached_property
    def mean_length(self) -> float:
        words = int(self.lengths.sum(where=self.visible))
        return words / self.size if words else 1.0

    def terms(self, word: str) -> dict[str, Mask]:
        """The terms that stand for a word, each with the stemmers under which it does."""
        found: dict[str, Mask] = {}
        for number, stemmer in enumerate(self.stemmers):
            for term in terms_of(word, stemmer):
                found.setdefault(term, np.zeros(len(self.stemmers), bool))[number] = True
        return found

    def mask_of(self, groups: Iterable[Integers]) -> Mask:
        """True at the slots that are in any of the groups."""
        mask = np.zeros(len(self.body_ids), bool)
        for slots in groups:
            mask[slots] = True
        return mask


def find_slots(known: Integers, body_ids: Integers) -> tuple[Integers, Mask]:
    """Each body's slot, and whether it has one: a body of an uncommitted attempt has none."""
    if not len(known):
        return np.zeros(len(body_ids), np.int64), np.zeros(len(body_ids), bool)
    slots = np.searchsorted(known[:-1], body_ids)
    return slots, known[slots] == body_ids
