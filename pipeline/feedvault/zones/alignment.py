"""Laying a known text, such as a feed item's content, over a page's blocks."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from feedvault.zones.layout import Values
from feedvault.zones.outline import Block

SHINGLE_WORDS = 4
MIXER = 1_000_003  # odd, so that a shingle's hash depends on the order of its words


@dataclass(frozen=True)
class Alignment:
    """The share of each block's words that the text covers, and the share of the text found."""

    covered: Values
    found: float


def align(blocks: Sequence[Block], text: Sequence[str]) -> Alignment:
    """Match runs of words, the longest first, so that a teaser cannot claim the article's words."""
    sizes = np.array([len(block.words) for block in blocks], dtype=np.intp)
    page = list(chain.from_iterable(block.words for block in blocks))
    width = min(SHINGLE_WORDS, len(text))
    if not 0 < width <= len(page):
        return Alignment(np.zeros(len(blocks)), 0.0)
    wanted = _shingles(text, width)
    claimed = _claims(_shingles(page, width), wanted)
    marked = np.zeros(len(page) + 1, dtype=np.intp)
    for offset in range(width):
        marked[claimed + offset + 1] = 1
    running, ends = marked.cumsum(), sizes.cumsum()
    covered = (running[ends] - running[ends - sizes]) / np.maximum(sizes, 1)
    return Alignment(covered, len(claimed) / len(wanted))


def _shingles(words: Sequence[str], width: int) -> NDArray[np.int64]:
    """A hash of each run of `width` words."""
    hashes = np.fromiter(map(hash, words), np.int64, len(words))
    shingles = hashes
    for offset in range(1, width):
        shingles = shingles[:-1] * MIXER + hashes[offset:]
    return shingles


def _claims(page: NDArray[np.int64], wanted: NDArray[np.int64]) -> NDArray[np.intp]:
    """The places on the page that get a wanted shingle, each only as often as it is wanted."""
    kinds, supply = np.unique(wanted, return_counts=True)
    kind = kinds.searchsorted(page).clip(max=len(kinds) - 1)
    known = kinds[kind] == page
    places = np.flatnonzero(known)
    run = (~known).cumsum()[places]
    queue = places[np.lexsort((-np.bincount(run)[run], kind[places]))]
    asked = kind[queue]
    turn = np.arange(len(queue)) - asked.searchsorted(asked)
    return np.asarray(queue[turn < supply[asked]])
