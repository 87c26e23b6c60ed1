"""The evidence about each block, as rows of numbers for the two passes of the model.

The first pass sees a block, its markup and its surroundings. The second also sees what the first
thought of the other blocks, which is how the article grows to its whole extent and stops there.
A change here needs new weights: see `benchmarks/zones/train.py`.
"""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from feedvault.zones.cues import CUE_WORDS, ending_of
from feedvault.zones.hints import ARTICLE_FURNITURE, PAGE_FURNITURE, hint
from feedvault.zones.layout import Indices, Layout, Values
from feedvault.zones.matching import Matches

Rows = dict[str, NDArray[np.generic]]
_Named = Iterator[tuple[str, NDArray[np.generic]]]

MARKUP = {
    **{name: hint(name) for name in ("body", "article", "content", "lead", "list", "media")},
    "card": hint("card"),
    "header": hint("header"),
    "apparatus": hint("meta", "date", "contents", "hidden", "pullquote"),
    "page_furniture": PAGE_FURNITURE,
    "article_furniture": ARTICLE_FURNITURE,
}
ABSENT = 2.0  # more than any share

# A first guess at the article, which the first pass refines.
ANY_TEXT = 10  # what a block is worth, in characters of prose, for not being a link
NGRAM = 30  # and for each of the item's n-grams
UNLIKELY = 0.1  # the share of its worth that is left to furniture and to text above the headline
SMALL_SHARE = 0.4


def first_pass(layout: Layout, matches: Matches) -> Rows:
    rows = dict(_text(layout))
    rows.update(_markup(layout))
    likely = _first_guess(layout, matches, rows)
    rows["likely"] = likely / (likely.max() + 1)
    rows.update(_around("prose", layout, likely, cost=0.25))
    rows.update(_signifiers(layout, matches, likely))
    rows.update(_structure(layout))
    rows.update(_headline(layout, likely))
    for name in ("inward", "rank"):
        rows[f"previous_{name}"], rows[f"next_{name}"] = _neighbours(rows[name], 1)
    return rows


def second_pass(layout: Layout, belief: Values) -> Rows:
    """`belief` is the first pass's probability that each block is part of the article."""
    rows: Rows = {"belief": belief, "relative_belief": belief / (belief.max() + 1e-6)}
    mass = belief * layout.chars
    rows.update(_around("belief", layout, mass, cost=0.4))
    for step in (1, 2):
        rows[f"belief_-{step}"], rows[f"belief_+{step}"] = _neighbours(belief, step)
    rows["heading_belief"] = belief[layout.heading]
    in_section = _by_group(layout.heading, mass)
    rows["section_belief"] = in_section / _by_group(layout.heading, layout.chars)
    return rows


def as_matrix(rows: Rows) -> NDArray[np.float32]:
    return np.array(list(rows.values()), dtype=np.float32)


def _text(layout: Layout) -> _Named:
    blocks = layout.outline.blocks
    yield "chars", layout.chars
    yield "linked", layout.linked
    yield "inward", layout.inward
    yield "rank", layout.rank
    yield "links", np.array([block.links for block in blocks])
    yield "emphasis", np.array([block.emphasis_chars for block in blocks]) / layout.chars
    yield "images_before", np.array([block.images_before for block in blocks])
    yield "ending", np.array([ending_of(block.text) for block in blocks])
    yield "marked", np.array([block.inline_hints & ARTICLE_FURNITURE > 0 for block in blocks])
    cues = np.array([len(CUE_WORDS.intersection(block.opening)) for block in blocks])
    yield "cues", cues / (layout.chars + 6)
    yield "heading_cues", (cues / layout.chars)[layout.heading]
    yield "since_heading", layout.position - layout.heading


def _markup(layout: Layout) -> _Named:
    """For each kind of markup, the share of the page's prose in the nearest box that has it.

    A `sidebar` that holds the headline is only a badly named wrapper, and is passed over.
    """
    shares = (layout.by_box(layout.prose) / (layout.prose.sum() + 1)).tolist()
    nearest = np.full((len(MARKUP), len(layout.box)), ABSENT)
    headline = -1 if layout.headline is None else layout.headline
    for box, share in zip(layout.outline.boxes, shares, strict=True):
        if box.hints and box.end > box.start:
            wraps = box.start <= headline < box.end
            for row in _rows_of(box.hints & ~PAGE_FURNITURE if wraps else box.hints):
                nearest[row, box.start : box.end] = share
    yield from zip(MARKUP, nearest, strict=True)


@lru_cache(maxsize=4096)
def _rows_of(hints: int) -> list[int]:
    return [row for row, wanted in enumerate(MARKUP.values()) if hints & wanted]


def _first_guess(layout: Layout, matches: Matches, markup: Rows) -> Values:
    """How much article each block seems to hold, in characters."""
    page, article, body = (
        markup[name].astype(float) for name in ("page_furniture", "article_furniture", "body")
    )
    worth = layout.prose + (ANY_TEXT + NGRAM * np.minimum(matches.ngrams, 5)) * (1 - layout.inward)
    unlikely = np.minimum(page, article) < SMALL_SHARE
    if layout.headline is not None:
        unlikely |= (page < body) | (layout.position < layout.headline)
        worth[layout.headline] = 0
    worth[layout.in_comments] = 0
    return np.asarray(np.where(unlikely, UNLIKELY * worth, worth))


def _signifiers(layout: Layout, matches: Matches, likely: Values) -> _Named:
    concepts, ngrams = np.array(matches.concepts), np.array(matches.ngrams)
    yield "concepts", concepts / (concepts.max() + 1)
    yield "ngram_density", ngrams / layout.chars
    matching = likely * np.minimum(concepts + ngrams, 4)
    in_box = layout.by_box(matching)
    usual = matching.sum() / (likely.sum() + 1) + 0.01
    density = in_box / (layout.by_box(likely) + 50) / usual
    for level, boxes in enumerate(layout.levels[:2]):
        yield f"matching_share_{level}", in_box[boxes] / (in_box[0] + 1)
        yield f"matching_density_{level}", density[boxes]


def _structure(layout: Layout) -> _Named:
    linked = layout.by_box(layout.chars * layout.inward) / (layout.by_box(layout.chars) + 1)
    for level, boxes in enumerate(layout.levels):
        yield f"linked_{level}", linked[boxes]
        yield f"blocks_{level}", layout.end[boxes] - layout.start[boxes]
    yield "place_in_box", layout.position - layout.start[layout.levels[0]]
    yield "place_from_end", layout.end[layout.levels[0]] - layout.position


def _headline(layout: Layout, likely: Values) -> _Named:
    headline, in_box = layout.headline, layout.by_box(likely)
    yield "page_prose", np.full(len(likely), in_box[0])
    if headline is None:
        for name in ("from_headline", "prose_from_headline", "share_with_headline", "climb"):
            yield name, np.full(len(likely), -0.5)
        return
    running = likely.cumsum() - likely
    yield "from_headline", layout.position - headline
    yield "prose_from_headline", running - running[headline]
    # The smallest box that holds both a block and the headline, beside the first such box with
    # any prose to speak of: where it is larger, the block lies outside the headline's article.
    around = np.array(list(layout.outline.ancestry(int(layout.box[headline]))))
    position = layout.position[:, None]
    shared = ((layout.start[around] <= position) & (position < layout.end[around])).argmax(axis=1)
    own = int((in_box[around] >= 0.15 * in_box[0]).argmax())
    yield "share_with_headline", in_box[around][shared] / (in_box[around[own]] + 1)
    yield "climb", shared - own


def _around(name: str, layout: Layout, mass: Values, cost: float) -> _Named:
    """Where a mass of article-like text lies, as seen from each block.

    The best box is the one with most of that mass, when each character in it has a `cost`.
    """
    in_box = layout.by_box(mass)
    total, density = in_box[0] + 1, in_box / (layout.by_box(layout.chars) + 1)
    for level, boxes in enumerate(layout.levels):
        yield f"{name}_share_{level}", in_box[boxes] / total
        yield f"{name}_density_{level}", density[boxes]
    alike = {"path": layout.path, "style": layout.style, "kin": layout.levels[0]}
    for label, groups in alike.items():
        in_group = _by_group(groups, mass)
        yield f"{name}_share_of_{label}", in_group / total
        yield f"{name}_density_of_{label}", in_group / _by_group(groups, layout.chars)
    running = mass.cumsum()
    yield f"{name}_before", (running - mass) / total
    yield f"{name}_after", (total - running) / total
    yield f"{name}_in_best_box", layout.inside(layout.best_box(mass - cost * layout.chars))
    depth = layout.depth[layout.box]
    yield f"{name}_depth", depth - np.bincount(depth, mass).argmax()
    core = int(np.bincount(layout.levels[0], mass).argmax())
    before, after = layout.position - layout.start[core], layout.position - layout.end[core] + 1
    yield f"{name}_from_core", np.minimum(before, 0) + np.maximum(after, 0)


def _by_group(groups: Indices, values: Values) -> Values:
    """For each block, the sum of a value over its group."""
    return np.asarray(np.bincount(groups, values)[groups], dtype=float)


def _neighbours(values: NDArray[np.generic], step: int) -> tuple[Values, Values]:
    padded = np.zeros(len(values) + 2 * step)
    padded[step:-step] = values
    return padded[: -2 * step], padded[2 * step :]
