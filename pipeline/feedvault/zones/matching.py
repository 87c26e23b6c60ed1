"""Finding an item's signifiers, and its headline, among a page's blocks."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import pairwise
from operator import add

from feedvault.semantics.signifiers import Signifiers, ngrams_of
from feedvault.semantics.tokens import is_unspaced, stems, words
from feedvault.zones.hints import hint
from feedvault.zones.outline import HEADINGS, OPENING_CHARS, Block, Box, Outline

STEM_PREFIX = 3  # only words that begin like a concept are worth stemming
HEADLINE_TAG_WEIGHTS = {"h1": 1.0, "h2": 0.8, "h3": 0.7, "h4": 0.6}
HEADLINE_PLAIN_WEIGHT = 0.4
HEADLINE_MAX_CHARS = 300
LATER_MARGIN, FAR_LATER_MARGIN = 1.1, 3.0
ARTICLE_CHARS = 1500

_Run = tuple[str, ...]


@dataclass(frozen=True)
class Matches:
    """For each block, how many different concepts and n-grams it holds."""

    concepts: list[int]
    ngrams: list[int]

    @cached_property
    def both(self) -> list[int]:
        return list(map(add, self.concepts, self.ngrams))


def match(texts: list[list[str]], signifiers: Signifiers, language: str | None) -> Matches:
    """Matches in the words of each text, with concepts found by their stems."""
    forms = _forms(signifiers.concepts, set().union(*texts), language)
    return _count(texts, forms, signifiers)


def match_openings(outline: Outline, signifiers: Signifiers) -> Matches:
    """Matches in each block's opening, as spelled. The model needs no more, at a third the cost."""
    return _count([block.opening for block in outline.blocks], set(signifiers.concepts), signifiers)


def _count(texts: list[list[str]], forms: set[str], signifiers: Signifiers) -> Matches:
    concepts = list(map(len, map(forms.intersection, texts)))
    pairs, wanted, rarest = _sought(signifiers)
    if pairs:
        paired = (len(pairs.intersection(pairwise(text))) for text in texts)
        concepts = list(map(add, concepts, paired))
    ngrams = [
        0 if rarest.isdisjoint(text) else len(wanted.intersection(ngrams_of(text)))
        for text in texts
    ]
    return Matches(concepts, ngrams)


@lru_cache(maxsize=4)
def _sought(signifiers: Signifiers) -> tuple[set[_Run], set[_Run], set[str]]:
    """The concepts that are pairs of characters, the n-grams, and one word of each n-gram.

    Only a text with that word can hold the n-gram, and the longest word is likely the rarest.
    """
    pairs = {tuple(c) for c in signifiers.concepts if len(c) == 2 and is_unspaced(c)}
    ngrams = {tuple(ngram.split()) for ngram in signifiers.ngrams}
    return pairs, ngrams, {max(ngram, key=len) for ngram in ngrams if ngram}


def _forms(concepts: tuple[str, ...], vocabulary: set[str], language: str | None) -> set[str]:
    """The page's words that share a stem with a concept."""
    prefixes = {concept[:STEM_PREFIX] for concept in concepts}
    near = [word for word in vocabulary if word[:STEM_PREFIX] in prefixes]
    wanted = set(stems(concepts, language))
    return {word for word, stem in zip(near, stems(near, language), strict=True) if stem in wanted}


def find_headline(outline: Outline, title: str | None) -> int | None:
    """The block that shows the title.

    The title comes again in recipe cards, lists of posts and footers. So a later block must be
    better than an earlier one, and far better if an article's worth of prose lies between them.
    """
    wanted = set(words((title or "")[:OPENING_CHARS]))
    few = len(wanted) // 4
    best, best_score, prose = None, 0.0, 0
    for position, block in enumerate(outline.blocks):
        box, chars = outline.boxes[block.box], len(block.text)
        prose += chars if chars > OPENING_CHARS or box.tag == "p" else 0
        if chars > HEADLINE_MAX_CHARS:
            continue
        if box.tag == "h1" or len(wanted.intersection(block.opening)) > few:
            score = _likeness(block, box, wanted)
            if score > best_score * (FAR_LATER_MARGIN if prose > ARTICLE_CHARS else LATER_MARGIN):
                best, best_score, prose = position, score, 0
    return best


def _likeness(block: Block, box: Box, title: set[str]) -> float:
    """Titles often add the site's name, so a part of one is enough."""
    own = set(block.opening)
    precision, recall = (len(own & title) / max(len(whole), 1) for whole in (own, title))
    named = bool((box.hints | block.inline_hints) & hint("title"))
    if precision >= 0.8 and recall >= (0.3 if box.tag in ("h1", "h2") or named else 0.55):
        weight = HEADLINE_TAG_WEIGHTS.get(box.tag, HEADLINE_PLAIN_WEIGHT) + 0.1 * named
        score = weight * precision * (0.3 + recall)
    elif box.tag == "h1":  # a title that was reworded for the feed or for search engines
        unlike_a_logo = 0.01 * min(len(own), 8) + (0.01 if block.links else 0.05)
        score = unlike_a_logo + 0.5 * recall + 0.5 * precision * (len(own) > 3)
    elif box.tag in HEADINGS and recall == 1:  # a heading that adds a date or a count
        score = 0.5 * precision
    else:
        return 0.0
    return 0.9 * score if block.link_chars else score
