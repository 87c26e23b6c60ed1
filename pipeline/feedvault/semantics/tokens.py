"""Words, stems and stop words, in any language."""

import re
import threading
import unicodedata
from collections.abc import Sequence
from functools import cache, lru_cache

import Stemmer

# Scripts whose words are not set apart by spaces, or (Korean) carry their particles with them.
UNSPACED = (
    "\u0e01-\u0e3a\u0e40-\u0e4e\u0e80-\u0eff\u1000-\u1049\u1780-\u17d3"  # Thai, Lao, Burmese, Khmer
    "\u3005\u3041-\u3096\u30a1-\u30fa\u30fc\u3400-\u9fff\uf900-\ufaff\uac00-\ud7af"
)
# Python's \w leaves out combining marks, which would cut Indic and vowelled words into pieces.
MARKS = "\u0300-\u036f\u0591-\u05bd\u05c1\u05c2\u064b-\u065f\u0670\u0900-\u0963\u0966-\u0dff"
WESTERN = "cp1252"
STEMMER_ALIASES = {"nb": "no", "nn": "no"}

_ASCII_TO_WORDS = bytes(
    ord(char.lower()) if char.isalnum() or char == "_" else ord(" ")
    for char in map(chr, range(128))
) + bytes(range(128, 256))
_UNUSUAL_RUN = re.compile("[^\0-\x7fß-öø-ɏа-џ]+")  # all but Latin and Cyrillic small letters
_SEPARATOR = re.compile(rf"[^\w{MARKS}{UNSPACED}]+")
_UNSPACED_RUN = re.compile(f"([{UNSPACED}]+)")
_stemmers = threading.local()  # a stemmer has state, so threads cannot share one


def is_unspaced(text: str) -> bool:
    """Whether the text starts in a script that is read by characters rather than by words."""
    return _UNSPACED_RUN.match(text) is not None


def words(text: str) -> list[str]:
    """Lower-case words. In an unspaced script each character is a word."""
    return _split(text, 1)


def tokens(text: str) -> list[str]:
    """Lower-case words. An unspaced script gives its overlapping pairs of characters."""
    return _split(text, 2)


def stems(terms: Sequence[str], language: str | None) -> list[str]:
    """The Snowball stem of each term, or the term itself in a language that has no stemmer."""
    stemmer = _stemmer(language) if language else None
    return list(stemmer.stemWords(terms) if stemmer else terms)


@cache
def stop_words(language: str | None) -> frozenset[str]:
    """The words that say nothing of a text's subject; none for an unknown language."""
    import stopwordsiso

    return frozenset(stopwordsiso.stopwords(STEMMER_ALIASES.get(language or "", language or "")))


def _split(text: str, width: int) -> list[str]:
    """A byte table and `split` are several times faster than a pattern that finds words."""
    if text.isascii():
        return text.encode().translate(_ASCII_TO_WORDS).decode().split()
    western = text.encode(WESTERN, "ignore")
    if len(western) == len(text) and 0 not in (folded := western.translate(_western_to_words())):
        return folded.decode(WESTERN).split()
    return _folded(text, width).split()


def _folded(text: str, width: int) -> str:
    text = unicodedata.normalize("NFKC", text).lower()
    text = _UNUSUAL_RUN.sub(lambda run: _spaced(run[0], width), text)
    return text.encode().translate(_ASCII_TO_WORDS).decode()


@cache
def _western_to_words() -> bytes:
    """`_folded` as a byte table, with 0 for the few characters, such as ½, that need more."""

    def folded(byte: int) -> bytes:
        text = _folded(bytes([byte]).decode(WESTERN, "replace"), 1)
        single = (" " if text.isspace() else text).encode(WESTERN, "replace")
        return single if len(single) == 1 and single != b"?" else b"\0"

    return b"".join(map(folded, range(256)))


@lru_cache(maxsize=1024)
def _spaced(run: str, width: int) -> str:
    parts = _UNSPACED_RUN.split(_SEPARATOR.sub(" ", run.replace("\xad", "")))
    parts[1::2] = (
        " ".join(["", *(part[at : at + width] for at in range(max(len(part) - width + 1, 1))), ""])
        for part in parts[1::2]
    )
    return "".join(parts)


def _stemmer(language: str) -> "Stemmer.Stemmer | None":
    known = vars(_stemmers)
    if language not in known:
        try:
            # With no cache, whose upkeep costs more than stemming does.
            known[language] = Stemmer.Stemmer(STEMMER_ALIASES.get(language, language), 0)
        except (KeyError, UnicodeError):
            known[language] = None
    return known[language]
