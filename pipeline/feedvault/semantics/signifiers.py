"""Signifiers: what a feed item's title and description say that its article is about."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from feedvault.semantics.language import detect_language, primary_language
from feedvault.semantics.tokens import is_unspaced, stems, stop_words, tokens, words

MAX_CONCEPTS = 24
MAX_NGRAMS = 96
MAX_CHARS = 2000  # some feeds put the whole article in the description


@dataclass(frozen=True)
class Signifiers:
    """Concepts, most frequent first, and n-grams in order of appearance; all in lower case.

    A concept stands for every word with its stem, and is spelled as the item first spelled it.
    In Chinese, Japanese, Korean and Thai, concepts are two characters and n-grams three.
    """

    concepts: tuple[str, ...] = ()
    ngrams: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.concepts or self.ngrams)


def signifiers_of(
    title: str | None, description: str | None, language: str | None = None
) -> Signifiers:
    """The signifiers of an item's plain text. The language is detected if it is not given."""
    parts = [part[:MAX_CHARS] for part in (title, description) if part]
    text = "\n".join(parts)
    language = primary_language(language) or detect_language(text) or "en"
    stop = stop_words(language)
    significant = (
        " ".join(ngram)
        for part in parts
        for ngram in ngrams_of(words(part))
        if is_unspaced(ngram[0]) or not stop.issuperset(ngram)
    )
    return Signifiers(_concepts(text, language), tuple(dict.fromkeys(significant))[:MAX_NGRAMS])


def analyse_item(
    title: str | None, description: str | None, declared_language: str | None
) -> tuple[str | None, Signifiers]:
    """The language in which an item is really written, and its signifiers in that language."""
    language = detect_language(f"{title or ''}\n{description or ''}", declared_language)
    return language, signifiers_of(title, description, language)


def analyse_items(
    items: Iterable[tuple[str | None, str | None, str | None]],
) -> list[tuple[str | None, Signifiers]]:
    return [analyse_item(*item) for item in items]


def ngrams_of(sequence: Sequence[str]) -> Iterator[tuple[str, ...]]:
    """The runs of three words."""
    return zip(sequence, sequence[1:], sequence[2:], strict=False)


def _concepts(text: str, language: str) -> tuple[str, ...]:
    stop = stop_words(language)
    terms = [t for t in tokens(text) if len(t) > 1 and t not in stop and not t.isdigit()]
    stemmed = stems(terms, language)
    spelling = dict(zip(reversed(stemmed), reversed(terms), strict=True))
    return tuple(spelling[stem] for stem, _ in Counter(stemmed).most_common(MAX_CONCEPTS))
