"""Boosted decision trees, evaluated for all of a page's blocks at once.

Following each tree from its root would take one indexing step a level. Instead every test is made
for every block, each failed test rules out the leaves on its left, and the leftmost leaf that is
left is the answer (Lucchese and others' QuickScorer).
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

LEAVES = 8  # one bit each in a byte
CHUNK = 512  # blocks at a time, so that a huge page needs little memory


@dataclass(frozen=True)
class Forest:
    """Arrays with a column a tree: LEAVES - 1 tests (`feature > threshold`) and LEAVES values."""

    feature: NDArray[np.intp]
    threshold: NDArray[np.float32]
    ruled_out: NDArray[np.uint8]
    value: NDArray[np.float32]

    def log_odds(self, features: NDArray[np.float32]) -> NDArray[np.float64]:
        """`features` has a row a feature and a column a block."""
        starts = range(0, features.shape[1], CHUNK)
        return np.concatenate([self._score(features[:, at : at + CHUNK]) for at in starts])

    def _score(self, features: NDArray[np.float32]) -> NDArray[np.float64]:
        feature, threshold, test = self._distinct_tests
        failed = (features.take(feature, axis=0) > threshold).view(np.uint8).take(test, axis=0)
        failed *= self.ruled_out[:, :, None]
        gone = np.bitwise_or.reduce(failed)
        leaf = np.bitwise_count(gone & ~(gone + np.uint8(1)))
        first_leaf = np.arange(0, self.value.size, LEAVES)[:, None]
        return np.asarray(self.value.T.take(first_leaf + leaf).sum(axis=0), dtype=np.float64)

    @cached_property
    def _distinct_tests(self) -> tuple[NDArray[np.intp], NDArray[np.float32], NDArray[np.intp]]:
        """Most tests are in several trees: each once, and which of them every node makes."""
        nodes = np.stack([self.feature.ravel(), self.threshold.ravel()])
        (feature, threshold), test = np.unique(nodes, axis=1, return_inverse=True)
        test = test.reshape(self.feature.shape)
        return feature.astype(np.intp), threshold.astype(np.float32)[:, None], test


def probability(log_odds: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.asarray(1 / (1 + np.exp(-log_odds)))
