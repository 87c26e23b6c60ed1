"""The TF-IDF cosine of each new article with those published near it."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from feedvault.stories import WINDOW
from feedvault.stories.sketches import TERM_BITS, WEIGHT_BITS, Hashes

Places = NDArray[np.int64]
Cosines = NDArray[np.float64]

UNSEEN_ARTICLES = 10  # in a handful, a word that two of them share is not yet a common one
MOST_HOLDERS = 2000  # a commoner term adds next to nothing to a cosine, and most of the cost
ARTICLES_AT_ONCE = 2000

_WEIGHT = 2**WEIGHT_BITS - 1


def cosines(
    terms: Hashes, sizes: Places, times: Places, asking: Places
) -> Iterator[tuple[int, Cosines]]:
    """For each asking article, where its window starts, and its cosine with each article in it.

    The articles are in order of time, with their terms laid end to end. How rare a term is goes
    by them alone, so the cost does not grow with the archive.
    """
    edges = np.append(0, np.cumsum(sizes))
    holders = np.zeros(2**TERM_BITS, np.int32)
    for _, part in _in_parts(terms, edges):
        np.add.at(holders, part >> WEIGHT_BITS, np.int32(1))
    by_holders = np.log((len(sizes) + UNSEEN_ARTICLES) / (np.arange(len(sizes) + 1) + 0.5))
    rarity = by_holders.astype(np.float32)[holders]
    sought = np.zeros(2**TERM_BITS, bool)
    for at in asking:
        sought[terms[edges[at] : edges[at + 1]] >> WEIGHT_BITS] = True
    keys, lengths = _postings(terms, edges, rarity, sought & (holders > 1))

    firsts = times.searchsorted(times[asking] - WINDOW)
    ends = times.searchsorted(times[asking] + WINDOW, "right")
    for at, first, end in zip(asking.tolist(), firsts.tolist(), ends.tolist(), strict=True):
        own = terms[edges[at] : edges[at + 1]]
        stems = own >> WEIGHT_BITS
        starts = keys.searchsorted(_key(stems, first))
        counts = keys.searchsorted(_key(stems, end)) - starts
        counts[counts > max(MOST_HOLDERS, (end - first) // 20)] = 0
        picked = keys[
            np.repeat(starts - np.cumsum(counts) + counts, counts) + np.arange(counts.sum())
        ]
        weights = (own & _WEIGHT) * rarity[stems].astype(float) ** 2
        products = (picked & _WEIGHT) * np.repeat(weights, counts)
        owners = (picked.astype(np.int32) >> WEIGHT_BITS) - first
        found = np.bincount(owners, products, end - first) / (lengths[at] * lengths[first:end])
        found[at - first] = 0
        yield first, found


def _postings(
    terms: Hashes, edges: Places, rarity: NDArray[np.float32], sought: NDArray[np.bool_]
) -> tuple[Places, Cosines]:
    """The keys of the terms that are sought, in order, and the length of each article's vector."""
    parts, squares = [np.zeros(0, np.int64)], np.zeros(len(edges) - 1)
    for owners, part in _in_parts(terms, edges):
        stems, weights = part >> WEIGHT_BITS, part & _WEIGHT
        squares += np.bincount(owners, (weights * rarity[stems]) ** 2, len(squares))
        parts.append((_key(stems, owners) | weights)[sought[stems]])
    keys = np.concatenate(parts)
    keys.sort()
    return keys, np.sqrt(np.where(squares, squares, 1))


def _key(stems: Hashes, owners: Places | int) -> Places:
    """Keys sort by term and then by time, and have room for a weight."""
    return stems.astype(np.int64) << 32 | owners << WEIGHT_BITS


def _in_parts(terms: Hashes, edges: Places) -> Iterator[tuple[Places, Hashes]]:
    """The terms of a few articles at a time, each with its article's place."""
    for start in range(0, len(edges) - 1, ARTICLES_AT_ONCE):
        own = edges[start : start + ARTICLES_AT_ONCE + 1]
        yield np.repeat(np.arange(len(own) - 1) + start, np.diff(own)), terms[own[0] : own[-1]]
