"""Finding an item's signifiers, and its headline, among a page's blocks."""

from dataclasses import dataclass
from itertools import chain, pairwise

from feedvault.semantics.signifiers import Signifiers, ngrams_of
from feedvault.semantics.tokens import is_unspaced, stems, words
from feedvault.zones.hints import hint
from feedvault.zones.outline import Outline

STEM_PREFIX = 3  # only words that begin like a concept are worth stemming
HEADLINE_TAG_WEIGHTS = {"h1": 1.0, "h2": 0.8, "h3": 0.7, "h4": 0.6}
HEADLINE_PLAIN_WEIGHT = 0.4
HEADLINE_MAX_WORDS = 60


@dataclass(frozen=True)
class Matches:
    """For each block, how many different concepts and n-grams it holds."""

    concepts: list[int]
    ngrams: list[int]


def match(outline: Outline, signifiers: Signifiers, language: str | None) -> Matches:
    texts = [block.words for block in outline.blocks]
    forms = _forms(signifiers.concepts, set(chain.from_iterable(texts)), language)
    concepts = [len(forms.intersection(text)) for text in texts]
    if pairs := {tuple(concept) for concept in signifiers.concepts if is_unspaced(concept)}:
        concepts = [
            n + len(pairs.intersection(pairwise(t))) for n, t in zip(concepts, texts, strict=True)
        ]
    wanted = {tuple(ngram.split()) for ngram in signifiers.ngrams}
    openers = {ngram[0] for ngram in wanted if ngram}
    ngrams = [
        0 if openers.isdisjoint(text) else len(wanted.intersection(ngrams_of(text)))
        for text in texts
    ]
    return Matches(concepts, ngrams)


def _forms(concepts: tuple[str, ...], vocabulary: set[str], language: str | None) -> set[str]:
    """The page's words that share a stem with a concept."""
    prefixes = {concept[:STEM_PREFIX] for concept in concepts}
    near = [word for word in vocabulary if word[:STEM_PREFIX] in prefixes]
    wanted = set(stems(concepts, language))
    return {word for word, stem in zip(near, stems(near, language), strict=True) if stem in wanted}


def find_headline(outline: Outline, title: str | None) -> int | None:
    """The block that shows the title. Titles often add the site's name, so a part is enough."""
    wanted = set(words(title or ""))
    best, best_score = None, 0.0
    for position, block in enumerate(outline.blocks):
        box = outline.boxes[block.box]
        if len(block.words) > HEADLINE_MAX_WORDS or (
            box.tag != "h1" and wanted.isdisjoint(block.words)
        ):
            continue
        own = set(block.words)
        shared = len(own & wanted)
        precision, recall = shared / max(len(own), 1), shared / max(len(wanted), 1)
        weight = HEADLINE_TAG_WEIGHTS.get(box.tag, HEADLINE_PLAIN_WEIGHT)
        named = (box.hints | block.inline_hints) & hint("title")
        if precision >= 0.8 and recall >= (0.3 if box.tag in ("h1", "h2") or named else 0.55):
            score = (weight + 0.1 * bool(named)) * precision * (0.3 + recall)
        elif box.tag == "h1":  # a title that was reworded for the feed or for search engines
            score = 0.05 + 0.6 * recall + 0.01 * min(len(own), 8) - 0.04 * bool(block.links)
        else:
            continue
        score *= 0.9 if block.link_chars else 1
        if score > best_score:
            best, best_score = position, score
    return best
