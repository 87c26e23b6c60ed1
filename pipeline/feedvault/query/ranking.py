"""BM25 over postings, in which a phrase scores as one term and a word of the title counts extra.

Bodies are addressed by slot: their place in the sorted array of the archive's body ids.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from math import log

import numpy as np
from numpy.typing import NDArray

from feedvault.query.postings import Integers, Postings
from feedvault.query.syntax import Phrase, Query
from feedvault.semantics.terms import terms_of

Mask = NDArray[np.bool_]
Scores = NDArray[np.float64]

K1 = 1.2
B = 0.75
TITLE_WEIGHT = 4

# A place is a slot in the high half of an integer and a word position in the low half.
_TEXT_START = 1 << 31


@dataclass(frozen=True)
class Collection:
    """The bodies of an archive, and which of them a search can see."""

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
        return float(self.lengths.sum(where=self.visible)) / max(self.size, 1) or 1.0

    def slots_of(self, body_ids: Integers) -> tuple[Integers, Mask]:
        return find_slots(self.body_ids, body_ids)

    def terms(self, word: str) -> dict[str, Mask]:
        """The terms that stand for a word, each with the stemmers under which it does."""
        found: dict[str, Mask] = {}
        for number, stemmer in enumerate(self.stemmers):
            for term in terms_of(word, stemmer):
                found.setdefault(term, np.zeros(len(self.stemmers), bool))[number] = True
        return found


@dataclass(frozen=True)
class Ranking:
    """The slots that match, in slot order, with each one's score and number of occurrences."""

    slots: Integers
    scores: Scores
    occurrences: Integers


@dataclass(frozen=True)
class _Matches:
    slots: Integers
    counts: Integers
    title_counts: Integers


@dataclass(frozen=True)
class _Located:
    """A term's postings with their slots, and which of them count for the word sought."""

    postings: Postings
    slots: Integers
    valid: Mask


def find_slots(known: Integers, body_ids: Integers) -> tuple[Integers, Mask]:
    """Each body's slot, and whether it has one: a body of an uncommitted attempt has none."""
    if not len(known):
        return np.zeros(len(body_ids), np.int64), np.zeros(len(body_ids), bool)
    slots = np.searchsorted(known[:-1], body_ids)
    return slots, known[slots] == body_ids


def terms_needed(query: Query, collection: Collection) -> tuple[set[str], set[str]]:
    """The terms whose counts a query needs, and those whose positions it needs as well."""
    counted: set[str] = set()
    placed: set[str] = set()
    for phrase in (*query.sought, *query.excluded):
        for word in phrase:
            (placed if len(phrase) > 1 else counted).update(collection.terms(word))
    return counted - placed, placed


def rank(
    query: Query, postings: Mapping[str, Postings], collection: Collection, allowed: Mask
) -> Ranking:
    """Score the allowed bodies that match. The statistics are those of all the visible ones."""
    matches = {
        phrase: _phrase_matches(phrase, postings, collection)
        for phrase in {*query.sought, *query.excluded}
    }
    matching = allowed & (not query.matches_nothing)
    for clause in query.required:
        matching &= _mask(len(matching), [matches[phrase].slots for phrase in clause])
    for phrase in query.excluded:
        matching[matches[phrase].slots] = False

    scores = np.zeros(len(matching))
    occurrences = np.zeros(len(matching), np.int32)
    for found in (matches[phrase] for phrase in query.sought):
        rarity = log(1 + (collection.size - len(found.slots) + 0.5) / (len(found.slots) + 0.5))
        kept = np.flatnonzero(matching[found.slots])
        slots, counts = found.slots[kept], found.counts[kept]
        frequency = counts + (TITLE_WEIGHT - 1) * found.title_counts[kept]
        damping = K1 * (1 - B) + K1 * B / collection.mean_length * collection.lengths[slots]
        scores[slots] += rarity * (K1 + 1) * frequency / (frequency + damping)
        occurrences[slots] += counts
    slots = np.flatnonzero(matching)
    return Ranking(slots, scores[slots], occurrences[slots])


def best(keys: Scores | Integers, tie_breaks: Integers, count: int) -> Integers:
    """The indices of the `count` greatest keys, greatest first, without sorting the rest."""
    if 0 < count < len(keys):
        contenders = np.flatnonzero(keys >= np.partition(keys, -count)[-count])
    else:
        contenders = np.arange(len(keys))
    return contenders[np.lexsort((tie_breaks[contenders], keys[contenders]))[::-1][:count]]


def _phrase_matches(
    phrase: Phrase, postings: Mapping[str, Postings], collection: Collection
) -> _Matches:
    located = [_locate(word, postings, collection) for word in phrase]
    size = len(collection.visible)
    if len(phrase) == 1:
        return _word_matches(located[0], size)
    holders = (_mask(size, [term.slots[term.valid] for term in word]) for word in located)
    candidates = reduce(np.logical_and, holders)
    places = (_places(word, candidates, offset) for offset, word in enumerate(located))
    starts = reduce(_common, places)
    firsts = np.flatnonzero(np.diff(starts >> 32, prepend=-1))
    edges = np.append(firsts, len(starts))
    in_title = np.append(0, np.cumsum(starts & _TEXT_START == 0))
    return _Matches(starts[firsts] >> 32, np.diff(edges), np.diff(in_title[edges]))


def _locate(word: str, postings: Mapping[str, Postings], collection: Collection) -> list[_Located]:
    located = []
    for term, stemmers in collection.terms(word).items():
        if found := postings.get(term):
            slots, valid = collection.slots_of(found.body_ids)
            valid &= collection.visible[slots]
            if not stemmers.all():
                valid &= stemmers[collection.stemmer_numbers[slots]]
            located.append(_Located(found, slots, valid))
    return located


def _word_matches(terms: list[_Located], size: int) -> _Matches:
    """A word's matches. Its terms may stand for the same tokens, so the greatest count holds."""
    counts, title_counts = np.zeros((2, size), np.int32)
    for term in terms:
        slots = term.slots[term.valid]
        np.maximum.at(counts, slots, term.postings.counts[term.valid])
        np.maximum.at(title_counts, slots, term.postings.title_counts[term.valid])
    slots = np.flatnonzero(counts > 0)
    return _Matches(slots, counts[slots], title_counts[slots])


def _places(terms: list[_Located], candidates: Mask, offset: int) -> NDArray[np.int64]:
    """Where a phrase would start in the candidates, given that this word is `offset` words in."""
    parts = [np.empty(0, np.int64)]
    for term in terms:
        wanted = term.valid & candidates[term.slots]
        counts = term.postings.counts
        origins = (term.slots[wanted].astype(np.int64) << 32) + (_TEXT_START - offset)
        positions = term.postings.positions[np.repeat(wanted, counts)]
        parts.append(np.repeat(origins, counts[wanted]) + positions)
    places = np.concatenate(parts)
    return places if (places[1:] > places[:-1]).all() else _sorted_set(places)


def _sorted_set(values: NDArray[np.int64]) -> NDArray[np.int64]:
    values.sort(kind="stable")
    return values.compress(np.diff(values, prepend=-1) != 0)


def _common(first: NDArray[np.int64], second: NDArray[np.int64]) -> NDArray[np.int64]:
    # A stable sort of two sorted runs is one merge, several times as fast as np.intersect1d.
    merged = np.concatenate([first, second])
    merged.sort(kind="stable")
    return merged[1:].compress(merged[1:] == merged[:-1])


def _mask(size: int, groups: Sequence[Integers]) -> Mask:
    mask = np.zeros(size, bool)
    for slots in groups:
        mask[slots] = True
    return mask
