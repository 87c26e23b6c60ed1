"""What is kept of an article to compare later ones with: its terms, and a sample of its runs.

A term is a stem's hash in the high bits and its weight in the low ones. A run is the hash of three
words in a row, and the sample is the least of them, so two texts' samples cover the same runs.
Both lists are sorted, which lets Parquet store them as small differences.
"""

import re
from dataclasses import dataclass
from functools import lru_cache
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from feedvault.semantics.tokens import is_unspaced, stems, stop_words, tokens

Hashes = NDArray[np.int32]

TERM_BITS = 20
WEIGHT_BITS = 5
WEIGHT_STEPS = 6  # to a weight of 1
LEAD_WORDS = 400
HALF_WEIGHT_AT = 100  # words in, as a report says first what it is about
TITLE_WEIGHT = 1.5
RUN_BITS = 22
RUN_WORDS = 3
RUNS_KEPT = 384
CHARACTERS_READ = 20_000

# In an unspaced script a token starts at every character. This many of them make up a word.
_CHINESE_WORD, _THAI_WORD = 2, 4
_LIKE_THAI = re.compile("[\u0e00-\u17ff]")  # Lao, Burmese and Khmer too
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_ONE = np.uint64(1)
_WORDS_KEPT = 200_000


@dataclass(frozen=True)
class Sketch:
    terms: Hashes
    runs: Hashes


class _Vocabulary(dict[str, int]):
    """Each token's hash, as its stem has it. That of a stop word is odd."""

    def __init__(self, language: str) -> None:
        self._language, self._idle = language, stop_words(language)

    def __missing__(self, token: str) -> int:
        [stem] = stems([token], self._language)
        code = self[token] = crc32(stem.encode(errors="replace")) << 1 | (token in self._idle)
        return code

    def codes(self, written: list[str]) -> NDArray[np.uint64]:
        if len(self) >= _WORDS_KEPT:
            self.clear()
        return np.fromiter(map(self.__getitem__, written), np.uint64, len(written))


_vocabulary = lru_cache(maxsize=8)(_Vocabulary)


def sketch(title: str, text: str, language: str) -> Sketch:
    vocabulary = _vocabulary(language)
    heading, body = (tokens(part[:CHARACTERS_READ]) for part in (title, text))
    length = _word_length(body)
    stretches = _joined(vocabulary.codes(body) >> _ONE, RUN_WORDS * length)
    runs = np.sort(stretches >> (64 - RUN_BITS))  # np.unique takes several times as long
    runs = np.append(runs[:1], runs[1:][runs[1:] != runs[:-1]])[:RUNS_KEPT]

    lead = body[: LEAD_WORDS * length]
    titled, led = (_words(part, length, vocabulary) for part in (heading, lead))
    soon = HALF_WEIGHT_AT / (HALF_WEIGHT_AT + np.linspace(0, len(lead) / length, len(led)))
    words, worth = np.append(titled, led), np.append(np.full(len(titled), TITLE_WEIGHT), soon)
    telling = words & 1 == 0
    terms, places = np.unique(words[telling] * _MULTIPLIER >> (64 - TERM_BITS), return_inverse=True)
    weights = np.round(WEIGHT_STEPS * np.sqrt(np.bincount(places, worth[telling])))
    packed = terms.astype(np.int32) << WEIGHT_BITS | weights.clip(1, 2**WEIGHT_BITS - 1).astype(
        "i4"
    )
    return Sketch(packed, runs.astype(np.int32))


def shared_runs(first: Hashes, second: Hashes) -> tuple[int, float]:
    """How many runs two samples have in common, and the geometric mean of their shares of each."""
    if not len(first) or not len(second):
        return 0, 0.0
    if ends := [runs[-1] for runs in (first, second) if len(runs) >= RUNS_KEPT]:
        first, second = (runs[: runs.searchsorted(min(ends), "right")] for runs in (first, second))
    both = np.concatenate([first, second])
    both.sort(kind="stable")
    common = int(np.count_nonzero(both[1:] == both[:-1]))
    return common, common / max(1, len(first) * len(second)) ** 0.5


def _word_length(written: list[str]) -> int:
    sample = written[:: len(written) // 16 + 1]
    unspaced = [token for token in sample if is_unspaced(token)]
    if 2 * len(unspaced) <= len(sample):
        return 1
    return _THAI_WORD if _LIKE_THAI.match(unspaced[0]) else _CHINESE_WORD


def _words(written: list[str], length: int, vocabulary: _Vocabulary) -> NDArray[np.uint64]:
    """Units that make two texts about as alike as their translations into English are."""
    if length == _THAI_WORD:  # a pair of its letters says little, so take three
        return _joined(vocabulary.codes(written), 2) >> np.uint64(32) << _ONE
    if length == _CHINESE_WORD:  # a Chinese character says much by itself
        written = [part for token in written for part in _with_first_character(token)]
    return vocabulary.codes(written)


def _with_first_character(token: str) -> tuple[str, ...]:
    return (token, token[0]) if len(token) > 1 and is_unspaced(token) else (token,)


def _joined(codes: NDArray[np.uint64], width: int) -> NDArray[np.uint64]:
    """A hash of each stretch of so many."""
    count = max(0, len(codes) - width + 1)
    hashes = np.zeros(count, np.uint64)
    for offset in range(width):
        hashes = (hashes ^ hashes >> 29 ^ codes[offset : offset + count]) * _MULTIPLIER
    return hashes
