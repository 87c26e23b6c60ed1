"""Boosted decision trees, evaluated for all of a page's blocks at once.

Following each tree from its root would take one indexing step a level. Instead every test is made
for every block, each failed test rules out the leaves on its left, and the leftmost leaf that is
left is the answer (Lucchese and others' QuickScorer).
"""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

LEAVES = 16  # one bit each in a uint16
CHUNK = 512  # blocks at a time, so that a huge page needs little memory


@dataclass(frozen=True)
class Forest:
    """Arrays with a row a tree: LEAVES - 1 tests (`feature > threshold`) and LEAVES values."""

    feature: NDArray[np.intp]
    threshold: NDArray[np.float32]
    ruled_out: NDArray[np.uint16]
    value: NDArray[np.float32]

    def log_odds(self, features: NDArray[np.float32]) -> NDArray[np.float64]:
        """`features` has a row a feature and a column a block."""
        starts = range(0, features.shape[1], CHUNK)
        return np.concatenate([self._score(features[:, at : at + CHUNK]) for at in starts])

    def _score(self, features: NDArray[np.float32]) -> NDArray[np.float64]:
        failed = features[self.feature] > self.threshold[:, :, None]
        gone = np.bitwise_or.reduce(failed * self.ruled_out[:, :, None], axis=1)
        leaf = _lowest_clear_bit().take(gone) + LEAVES * np.arange(len(self.value))[:, None]
        return np.asarray(self.value.take(leaf).sum(axis=0, dtype=np.float64))


def probability(log_odds: NDArray[np.float64]) -> NDArray[np.float64]:
    return 1 / (1 + np.exp(-log_odds))


@cache
def _lowest_clear_bit() -> NDArray[np.uint8]:
    masks = np.arange(1 << LEAVES)
    return np.bitwise_count(masks & ~(masks + 1))
