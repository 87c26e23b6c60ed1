"""What a value looks like, whatever it says: a price is shaped like other prices."""

from __future__ import annotations

import math
from functools import lru_cache
from statistics import fmean
from typing import NamedTuple

PROSE_LENGTH = 20


class Shape(NamedTuple):
    length: int
    digits: bool
    letters: bool
    opening: str
    marks: frozenset[str]
    is_prose: bool

    def distance(self, other: Shape) -> float:
        """From 0 for the same shape to 1 for nothing in common."""
        marks = len(self.marks ^ other.marks) / (len(self.marks | other.marks) + 1)
        stretch = min(1, abs(math.log((self.length + 2) / (other.length + 2))) / 1.5)
        details = (
            0.2 * (self.digits != other.digits)
            + 0.1 * (self.opening != other.opening)
            + 0.2 * marks
        )
        proses = (self.is_prose, other.is_prose)
        if all(proses) or (any(proses) and self.opening == other.opening == "a"):
            details /= 2  # one headline has a number or a colon by chance
        return details + 0.25 * (self.letters != other.letters) + 0.25 * stretch


def shape_of(value: str) -> Shape:
    return _shape(value[:200], len(value))


@lru_cache(maxsize=20_000)
def _shape(head: str, length: int) -> Shape:
    first = head[:1]
    return Shape(
        length,
        digits=any(map(str.isdigit, head)),
        letters=any(map(str.isalpha, head)),
        opening="9" if first.isdigit() else "a" if first.isalpha() else first,
        marks=frozenset(mark for mark in set(head) if not mark.isalnum()),
        is_prose=length >= PROSE_LENGTH and " " in head and fmean(map(str.isalpha, head)) > 0.7,
    )
