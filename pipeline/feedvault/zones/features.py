"""The evidence about each block, as rows of numbers for the two passes of the model.

The first pass sees a block, its markup and its surroundings. The second also sees what the first
thought of the other blocks, which is how the article grows to its whole extent and stops there.
"""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from feedvault.zones.cues import CUE_OF_WORD, CUE_WORDS, CUES, SENTENCE_ENDS
from feedvault.zones.hints import BITS, FURNITURE, hint
from feedvault.zones.matching import Matches
from feedvault.zones.outline import Outline

Values = NDArray[np.float64]
Indices = NDArray[np.intp]
Rows = dict[str, NDArray[np.generic]]

TAG_RANKS = {"h1": 1, "h2": 2, "h3": 3, "h4": 4, "h5": 5, "h6": 5, "p": 7, "pre": 8, "tr": 9}
TAG_RANKS |= {"blockquote": 8, "li": 10, "dd": 10, "dt": 10, "td": 11}
OTHER_TAG_RANK = 12
LABEL_CHARS = 30  # text up to this length is a label, not prose
WRAPPER_ROUNDS = 5
LEVELS = 3  # how many enclosing boxes are described
INLINE_HINTS = {
    "inline_byline": hint("author", "date", "meta", "tags"),
    "inline_caption": hint("caption", "media"),
    "inline_furniture": hint("share", "promotion", "related", "advert", "navigation", "comment"),
}


class Layout:
    """An outline as arrays, with the sums over boxes that both passes need."""

    def __init__(self, outline: Outline, headline: int | None, in_comments: list[bool]) -> None:
        blocks, boxes = outline.blocks, outline.boxes
        self.outline, self.headline = outline, headline
        self.position = np.arange(len(blocks))
        self.box = np.array([block.box for block in blocks], dtype=np.intp)
        self.start = np.array([box.start for box in boxes], dtype=np.intp)
        self.end = np.array([box.end for box in boxes], dtype=np.intp)
        self.depth = np.array([box.depth for box in boxes], dtype=np.intp)
        # Three characters a word at least, so that Chinese paragraphs do not count as labels.
        self.chars = np.array([max(len(b.text), 3 * len(b.opening)) for b in blocks], dtype=float)
        self.linked = np.array([b.link_chars / len(b.text) for b in blocks])
        self.in_comments = np.array(in_comments, dtype=bool)
        self.prose = np.clip(self.chars * (1 - self.linked) - LABEL_CHARS, 0, 1000)
        self.prose[self.in_comments] = 0
        self.parent = np.array([0, *(box.parent for box in boxes[1:])], dtype=np.intp)
        self.levels = self._levels()
        holders = [boxes[block.box] for block in blocks]
        self.rank = np.array([TAG_RANKS.get(box.tag, OTHER_TAG_RANK) for box in holders])
        # Blocks that are probably alike: by place in the tree, and by their classes.
        self.path = _numbered([(box.depth, box.tag, boxes[box.parent].tag) for box in holders])
        self.style = _numbered(
            [(box.tag, box.classes, boxes[box.parent].classes) for box in holders]
        )

    def by_box(self, values: NDArray[np.generic]) -> Values:
        """The sum, for each box, of a value of its blocks."""
        running = np.zeros(len(values) + 1)
        values.cumsum(out=running[1:])
        return running[self.end] - running[self.start]

    def best_box(self, gains: Values) -> int:
        """The innermost of the boxes in which the gains of the blocks add up to most."""
        return int((self.by_box(gains) + 1e-6 * self.depth).argmax())

    def inside(self, box: int) -> NDArray[np.bool_]:
        held = np.zeros(len(self.position), dtype=bool)
        held[self.start[box] : self.end[box]] = True
        return held

    def _levels(self) -> list[Indices]:
        """Each block's enclosing boxes, passing over wrappers that add no text."""
        size = self.end - self.start
        step = self.parent
        for _ in range(WRAPPER_ROUNDS):  # each round doubles the number of wrappers passed
            step = np.where(size[step] == size, step[step], step)
        levels = [np.where(size[self.box] > 1, self.box, step[self.box])]
        while len(levels) < LEVELS:
            levels.append(step[levels[-1]])
        return levels


def first_pass(layout: Layout, matches: Matches) -> Rows:
    rows = dict(_text(layout))
    rows.update(_markup(layout))
    # Prose that no small piece of furniture encloses: a first guess at the article.
    likely = layout.prose * np.where(rows["furniture"].astype(float) < 0.4, 0.1, 1)
    rows.update(_around("prose", layout, likely, 0.25))
    rows.update(_signifiers(layout, matches, likely))
    rows.update(_structure(layout, likely))
    for name in ("chars", "linked", "rank"):
        rows[f"previous_{name}"], rows[f"next_{name}"] = _neighbours(rows[name], 1)
    return rows


def second_pass(layout: Layout, belief: Values) -> Rows:
    """`belief` is the first pass's probability that each block is part of the article."""
    rows: Rows = {"belief": belief, "relative_belief": belief / (belief.max() + 1e-6)}
    mass = belief * layout.chars
    rows.update(_around("belief", layout, mass, 0.4))
    for step in (1, 2):
        rows[f"belief_-{step}"], rows[f"belief_+{step}"] = _neighbours(belief, step)
    sure = (belief > 0.6) & (layout.prose > 0)
    last = len(belief) - 1
    before = np.maximum.accumulate(np.where(sure, layout.position, -1))
    after = np.minimum.accumulate(np.where(sure, layout.position, last + 1)[::-1])[::-1]
    before, after = np.append(-1, before[:-1]), np.append(after[1:], last + 1)
    rows["gap_before"] = np.where(before < 0, 999, layout.position - before)
    rows["gap_after"] = np.where(after > last, 999, after - layout.position)
    heading = np.maximum.accumulate(np.where(layout.rank <= 5, layout.position, 0))
    rows["heading_belief"] = belief[heading]
    rows["section_belief"] = _by_group(heading, mass) / _by_group(heading, layout.chars)
    return rows


def as_matrix(rows: Rows) -> NDArray[np.float32]:
    return np.array(list(rows.values()), dtype=np.float32)


_Named = Iterator[tuple[str, NDArray[np.generic]]]


def _text(layout: Layout) -> _Named:
    blocks = layout.outline.blocks
    texts = [block.text for block in blocks]
    repeats = Counter(texts)
    yield "chars", layout.chars
    yield "linked", layout.linked
    yield "rank", layout.rank
    yield "links", np.array([block.links for block in blocks])
    yield "emphasis", np.array([block.emphasis_chars for block in blocks]) / layout.chars
    yield "images_before", np.array([block.images_before for block in blocks])
    yield "repeats", np.array([repeats[text] for text in texts])
    yield "ending", np.array([_ending(text) for text in texts])
    yield "capitals", np.array([text.isupper() for text in texts])
    yield (
        "marks",
        np.array([("|" in text) + 2 * ("@" in text) + 4 * ("©" in text) for text in texts]),
    )
    yield "label", np.array([text.find(":", 0, 30) for text in texts])
    cues = np.zeros((len(CUES), len(blocks)))
    for position, block in enumerate(blocks):
        for word in CUE_WORDS.intersection(block.opening):
            weight = 2 if word in block.opening[:2] else 1
            cues[CUE_OF_WORD[word], position] += weight
    cues *= 6 / (layout.chars + 6)
    yield from zip((f"cue_{name}" for name in CUES), cues, strict=True)
    total = cues.sum(axis=0)
    yield "cues", total
    heading = np.maximum.accumulate(np.where(layout.rank <= 5, layout.position, 0))
    yield "heading_cues", total[heading]
    yield "since_heading", layout.position - heading


def _ending(text: str) -> int:
    if text.endswith(("...", "…", "…]", "...]")):
        return 0
    return 3 if text[-1] in SENTENCE_ENDS else 2 if text[-1] in ":：" else 1


def _markup(layout: Layout) -> _Named:
    """For each hint, the share of the page's prose in the nearest box that has it, or 2 if none.

    A `sidebar` that holds all the prose is only a badly named wrapper.
    """
    shares = (layout.by_box(layout.prose) / (layout.prose.sum() + 1)).tolist()
    nearest = np.full((len(BITS), len(layout.box)), 2.0)
    for box, share in zip(layout.outline.boxes, shares, strict=True):
        if box.hints and box.end > box.start:
            for row in _rows_of(box.hints):
                nearest[row, box.start : box.end] = share
    yield from zip((f"hint_{name}" for name in BITS), nearest, strict=True)
    yield "furniture", nearest[_rows_of(FURNITURE)].min(0)
    inline = np.array([block.inline_hints for block in layout.outline.blocks])
    for name, hints in INLINE_HINTS.items():
        yield name, (inline & hints) > 0
    yield "in_comments", layout.in_comments


@lru_cache(maxsize=4096)
def _rows_of(hints: int) -> list[int]:
    return [row for row, bit in enumerate(BITS.values()) if hints & bit]


def _signifiers(layout: Layout, matches: Matches, likely: Values) -> _Named:
    concepts, ngrams = np.array(matches.concepts), np.array(matches.ngrams)
    yield "concepts", concepts / (concepts.max() + 1)
    yield "ngram_density", ngrams / layout.chars
    yield "ngrams", ngrams / (ngrams.max() + 1)
    matching = likely * np.minimum(concepts + ngrams, 4)
    in_box = layout.by_box(matching)
    per_prose = in_box / (layout.by_box(likely) + 50) / (matching.sum() / (likely.sum() + 1) + 0.01)
    for level, boxes in enumerate(layout.levels[:2]):
        yield f"matching_share_{level}", in_box[boxes] / (in_box[0] + 1)
        yield f"matching_density_{level}", per_prose[boxes]
    yield "matching_share_of_path", _by_group(layout.path, matching) / (in_box[0] + 1)


def _structure(layout: Layout, likely: Values) -> _Named:
    chars, links = layout.by_box(layout.chars) + 1, layout.by_box(layout.chars * layout.linked)
    for level, boxes in enumerate(layout.levels):
        yield f"linked_{level}", (links / chars)[boxes]
        yield f"blocks_{level}", (layout.end - layout.start)[boxes]
    yield "page_prose", np.full(len(likely), likely.sum())
    yield "place_in_box", layout.position - layout.start[layout.levels[0]]
    yield "place_from_end", layout.end[layout.levels[0]] - layout.position
    headline = layout.headline
    if headline is None:
        unknown = np.full(len(likely), np.float64(0))
        yield from (("from_headline", unknown), ("prose_from_headline", unknown))
        yield "share_with_headline", unknown - 1
        return
    running = likely.cumsum() - likely
    yield "from_headline", layout.position - headline
    yield "prose_from_headline", running - running[headline]
    # The prose of the smallest box that holds both a block and the headline, over that of the
    # first such box with any prose: above 1, the block lies outside the headline's article.
    in_box, shared = layout.by_box(likely), np.zeros(len(likely))
    around = list(layout.outline.ancestry(int(layout.box[headline])))
    for box in reversed(around):
        shared[layout.start[box] : layout.end[box]] = in_box[box]
    nearest = next((in_box[box] for box in around if in_box[box] > 0.15 * in_box[0]), 0)
    yield "share_with_headline", shared / (nearest + 1)


def _around(name: str, layout: Layout, mass: Values, cost: float) -> _Named:
    """Where a mass of article-like text lies, as seen from each block."""
    in_box, chars = layout.by_box(mass), layout.by_box(layout.chars) + 1
    total = in_box[0] + 1
    for level, boxes in enumerate(layout.levels):
        yield f"{name}_share_{level}", in_box[boxes] / total
        yield f"{name}_density_{level}", (in_box / chars)[boxes]
    for label, groups in (
        ("path", layout.path),
        ("style", layout.style),
        ("kin", layout.levels[0]),
    ):
        in_group = _by_group(groups, mass)
        yield f"{name}_share_of_{label}", in_group / total
        yield f"{name}_density_of_{label}", in_group / _by_group(groups, layout.chars)
    running = mass.cumsum()
    yield f"{name}_before", (running - mass) / total
    yield f"{name}_after", (total - running) / total
    best = layout.best_box(mass - cost * layout.chars)
    yield f"{name}_in_best_box", layout.inside(best)
    depth = layout.depth[layout.box]
    yield f"{name}_depth", depth - np.bincount(depth, mass).argmax()
    core = int(np.bincount(layout.levels[0], mass).argmax())
    before, after = layout.position - layout.start[core], layout.position - layout.end[core] + 1
    yield f"{name}_from_core", np.minimum(before, 0) + np.maximum(after, 0)


def _numbered(keys: Sequence[Hashable]) -> Indices:
    numbers = dict(zip(keys, range(len(keys)), strict=True))
    return np.array([numbers[key] for key in keys], dtype=np.intp)


def _by_group(groups: Indices, values: Values) -> Values:
    return np.asarray(np.bincount(groups, values)[groups], dtype=float)


def _neighbours(values: NDArray[np.generic], step: int) -> tuple[Values, Values]:
    padded = np.zeros(len(values) + 2 * step)
    padded[step:-step] = values
    return padded[: -2 * step], padded[2 * step :]
