"""BM25, in which a phrase scores as one term and a word of the title counts extra."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from math import log

import numpy as np
from numpy.typing import NDArray

from feedvault.query.collection import Collection, Mask, shared, union
from feedvault.query.phrases import Occurrences, find, needs_positions
from feedvault.query.postings import Postings
from feedvault.query.syntax import InField, Leaf, Part, Query, is_author, phrase_of
from feedvault.store.packing import Integers

Scores = NDArray[np.float64]

K1 = 1.2
B = 0.75
TITLE_WEIGHT = 4
LOOSE_TITLE_WEIGHT = 3  # where any word will do, so that one in a title does not outweigh the rest


@dataclass(frozen=True)
class Ranking:
    """The slots that match, in slot order, with each one's score and number of occurrences."""

    slots: Integers
    scores: Scores
    occurrences: Integers

    def only(self, kept: Integers | Mask) -> "Ranking":
        return Ranking(self.slots[kept], self.scores[kept], self.occurrences[kept])


def terms_needed(query: Query, collection: Collection) -> dict[str, bool]:
    """The terms of a query, each with whether its positions are to be read."""
    needed: dict[str, bool] = {}
    for phrase in (phrase_of(leaf) for leaf in query.leaves() if not is_author(leaf)):
        for term in (term for word in phrase for term in collection.terms(word)):
            needed[term] = needed.get(term) or needs_positions(phrase)
    return needed


def find_all(
    query: Query, postings: Mapping[str, Postings], collection: Collection
) -> dict[Leaf, Occurrences]:
    """Where each of a query's phrases stands, but for the authors, whom the index does not hold."""
    found = {}
    for leaf in {leaf for leaf in query.leaves() if not is_author(leaf)}:
        anywhere = find(phrase_of(leaf), postings, collection)
        found[leaf] = anywhere.in_titles() if isinstance(leaf, InField) else anywhere
    return found


def satisfying(query: Query, found: Mapping[Leaf, Occurrences], allowed: Mask) -> Integers:
    """The slots of the allowed bodies that match, at a cost that goes by the words' holders."""

    def holding_any(parts: Iterable[Part]) -> Integers:
        return union(
            [
                satisfying(part, found, allowed) if isinstance(part, Query) else found[part].slots
                for part in parts
            ]
        )

    clauses = [()] if query.matches_nothing else query.required
    slots, *others = sorted(map(holding_any, clauses), key=len) or [np.flatnonzero(allowed)]
    for other in others:
        slots = slots[shared(slots, other)[0]]
    if query.excluded:
        slots = np.delete(slots, shared(slots, holding_any(query.excluded))[0])
    is_allowed = allowed.take(slots)
    return slots if is_allowed.all() else slots[is_allowed]


def rank(
    query: Query,
    found: Mapping[Leaf, Occurrences],
    collection: Collection,
    allowed: Mask,
    weights: Mapping[Leaf, float] | None = None,
    title_weight: int = TITLE_WEIGHT,
) -> Ranking:
    """Score the allowed bodies that match. The statistics are those of all the visible ones."""
    slots = satisfying(query, found, allowed)
    scores, occurrences = np.zeros(len(slots)), np.zeros(len(slots), np.int32)
    for leaf in query.scoring:
        each, weight = found[leaf], weights[leaf] if weights else 1
        kept, hits = shared(each.slots, slots)
        np.add.at(scores, hits, weight * _bm25(each, kept, collection, title_weight))
        np.add.at(occurrences, hits, each.counts[kept].astype(np.int32, copy=False))
    return Ranking(slots, scores, occurrences)


def best(
    keys: Scores | Integers, tie_breaks: Callable[[Integers], Integers], count: int
) -> Integers:
    """The indices of the `count` greatest keys, greatest first, without sorting the rest.

    `tie_breaks` gives a second key for some indices.
    """
    count = min(count, len(keys))
    if not count:
        return np.zeros(0, np.int64)
    contenders = np.flatnonzero(keys >= np.partition(keys, -count)[-count])
    firsts = keys[contenders]
    is_tied = not np.diff(np.sort(firsts)).all()
    order = np.lexsort((tie_breaks(contenders), firsts)) if is_tied else firsts.argsort()
    return contenders[order[::-1][:count]]


def rarity(found: Occurrences, collection: Collection) -> float:
    holders = np.count_nonzero(collection.visible.take(found.slots))
    return log(1 + (collection.size - holders + 0.5) / (holders + 0.5))


def _bm25(found: Occurrences, kept: Integers, collection: Collection, title_weight: int) -> Scores:
    """What one phrase adds to the scores of some of the bodies that hold it."""
    frequency = found.counts[kept] + (title_weight - 1.0) * found.title_counts[kept]
    lengths = collection.lengths[found.slots[kept]]
    damping = K1 * (1 - B) + K1 * B / collection.mean_length * lengths
    most = rarity(found, collection) * (K1 + 1)
    scores: Scores = most * frequency / (frequency + damping)
    return scores
