"""Finding a word or a phrase in the postings of its terms."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import reduce

import numpy as np

from feedvault.query.collection import Collection, Mask
from feedvault.query.postings import Postings, ascending, run_starts
from feedvault.query.syntax import Phrase
from feedvault.semantics.spellings import is_widened
from feedvault.store.packing import Integers

# A place is one integer, with a slot in its high half and a word position in its low half. The
# positions are counted from the middle of that half, since those of the title are negative.
_SLOT_SHIFT = 32
_TEXT_START = 1 << 31


@dataclass(frozen=True)
class Occurrences:
    """The bodies that hold a phrase, in slot order, and how often. Some may not be visible."""

    slots: Integers
    counts: Integers
    title_counts: Integers

    def in_titles(self) -> "Occurrences":
        kept = np.flatnonzero(self.title_counts)
        return Occurrences(self.slots[kept], self.title_counts[kept], self.title_counts[kept])


_NOWHERE = Occurrences(*np.zeros((3, 0), np.int64))


@dataclass(frozen=True)
class _Located:
    """A term's postings, with each body's slot, and whether the body counts for the word."""

    postings: Postings
    slots: Integers
    counted: Mask

    def kept(self, values: Integers) -> Integers:
        return values if self.counted.all() else values[self.counted]


def find(phrase: Phrase, postings: Mapping[str, Postings], collection: Collection) -> Occurrences:
    if not collection.size:
        return _NOWHERE
    words = [_locate(word, postings, collection) for word in phrase]
    if not all(words):
        return _NOWHERE
    return _of_phrase(words, collection) if needs_positions(phrase) else _of_word(words[0])


def needs_positions(phrase: Phrase) -> bool:
    """Only their places tell whether two terms of a widened word are one token or two."""
    return len(phrase) > 1 or is_widened(phrase[0])


def _locate(word: str, postings: Mapping[str, Postings], collection: Collection) -> list[_Located]:
    located = []
    for term, stemmers in collection.terms(word).items():
        if found := postings.get(term):
            slots = collection.slots.of(found.body_ids)
            counted = slots >= 0
            if not stemmers.all():
                counted &= stemmers.take(collection.stemmer_numbers.take(slots, mode="clip"))
            located.append(_Located(found, slots, counted))
    return located


def _of_word(terms: list[_Located]) -> Occurrences:
    """A word's terms may stand for the same tokens, so in each body the greatest count holds."""
    slots = _joined([term.kept(term.slots) for term in terms])
    counts = _joined([term.kept(term.postings.counts) for term in terms])
    title_counts = _joined([term.kept(term.postings.title_counts) for term in terms])
    if ascending(slots):
        return Occurrences(slots, counts, title_counts)
    order = np.argsort(slots, kind="stable")
    firsts = run_starts(slots[order])
    return Occurrences(
        slots[order[firsts]],
        np.maximum.reduceat(counts[order], firsts),
        np.maximum.reduceat(title_counts[order], firsts),
    )


def _of_phrase(words: list[list[_Located]], collection: Collection) -> Occurrences:
    holders = (collection.mask_of(term.kept(term.slots) for term in word) for word in words)
    candidates = reduce(np.logical_and, holders, collection.visible)
    implied = (_phrase_starts(word, candidates, offset) for offset, word in enumerate(words))
    starts = reduce(_intersection, implied)
    slots, in_title = starts >> _SLOT_SHIFT, starts & _TEXT_START == 0
    firsts = run_starts(slots)
    counts = np.diff(firsts, append=len(slots))
    return Occurrences(slots[firsts], counts, np.add.reduceat(in_title, firsts, dtype=np.int64))


def _phrase_starts(terms: list[_Located], candidates: Mask, offset: int) -> Integers:
    """The places at which a phrase would start, given that this word is `offset` words in."""
    places = _joined([_places(term, candidates) for term in terms]) - offset
    if ascending(places):
        return places
    places.sort(kind="stable")
    return places[run_starts(places)]


def _places(term: _Located, candidates: Mask) -> Integers:
    """Where a term stands in the candidates."""
    chosen = np.flatnonzero(candidates.take(term.slots, mode="clip") & term.counted)
    all_counts = term.postings.counts
    counts = all_counts[chosen].astype(np.int64)
    # How many positions of other bodies come before each chosen body's own.
    skipped = np.cumsum(all_counts, dtype=np.int64)[chosen] - np.cumsum(counts)
    positions = term.postings.positions[np.repeat(skipped, counts) + np.arange(counts.sum())]
    places: Integers = np.repeat((term.slots[chosen] << _SLOT_SHIFT) + _TEXT_START, counts)
    return places + positions


def _intersection(first: Integers, second: Integers) -> Integers:
    # A stable sort of two sorted runs is one merge, several times as fast as np.intersect1d.
    merged = np.concatenate([first, second])
    merged.sort(kind="stable")
    return merged[1:].compress(merged[1:] == merged[:-1])


def _joined(parts: list[Integers]) -> Integers:
    return parts[0] if len(parts) == 1 else np.concatenate(parts)
