"""Laying a known text, such as a feed item's content, over a page's blocks."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, groupby

from feedvault.zones.outline import Block

SHINGLE_WORDS = 4


@dataclass(frozen=True)
class Alignment:
    """The share of each block's words that the text covers, and the share of the text found."""

    covered: list[float]
    found: float


def align(blocks: Sequence[Block], text: Sequence[str]) -> Alignment:
    """Match runs of words, the longest first, so that a teaser cannot claim the article's words."""
    page = list(chain.from_iterable(block.words for block in blocks))
    width = max(min(SHINGLE_WORDS, len(text)), 1)
    unclaimed = Counter(_shingles(text, width))
    total = unclaimed.total()
    shingles = _shingles(page, width)
    runs, position = [], 0
    for known, run in groupby(map(unclaimed.__contains__, shingles)):
        length = len(list(run))
        if known:
            runs.append(range(position, position + length))
        position += length
    marks, mark = bytearray(len(page)), b"\1" * width
    runs.sort(key=len, reverse=True)
    for start in chain.from_iterable(runs):
        if unclaimed[shingles[start]]:
            unclaimed[shingles[start]] -= 1
            marks[start : start + width] = mark
    covered, position = [], 0
    for block in blocks:
        end = position + len(block.words)
        covered.append(marks.count(1, position, end) / max(len(block.words), 1))
        position = end
    return Alignment(covered, 1 - unclaimed.total() / total if total else 0.0)


def _shingles(words: Sequence[str], width: int) -> list[tuple[str, ...]]:
    return list(zip(*(words[offset:] for offset in range(width)), strict=False))
