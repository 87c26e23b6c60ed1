"""An outline as arrays, so that a question is asked of all its blocks at once."""

from collections.abc import Hashable, Sequence

import numpy as np
from numpy.typing import NDArray

from feedvault.zones.outline import Outline

Values = NDArray[np.float64]
Indices = NDArray[np.intp]
Flags = NDArray[np.bool_]

# Tags in an order that lets one comparison tell headings from paragraphs from list items.
LAST_HEADING_RANK = 5
TAG_RANKS = {"h1": 1, "h2": 2, "h3": 3, "h4": 4, "h5": 5, "h6": 5, "p": 7, "pre": 8, "tr": 9}
TAG_RANKS |= {"blockquote": 8, "li": 10, "dd": 10, "dt": 10, "td": 11}
OTHER_TAG_RANK = 12
LABEL_CHARS = 30  # text up to this length is a label, not prose
MAX_PROSE = 1000  # so that one endless block does not outweigh an article
WRAPPER_ROUNDS = 5
LEVELS = 3  # how many enclosing boxes are described


class Layout:
    """`start`, `end`, `depth` and `parent` have a value for each box; the rest, for each block."""

    def __init__(self, outline: Outline, headline: int | None, in_comments: list[bool]) -> None:
        blocks, boxes = outline.blocks, outline.boxes
        self.outline, self.headline = outline, headline
        self.start = np.array([box.start for box in boxes], dtype=np.intp)
        self.end = np.array([box.end for box in boxes], dtype=np.intp)
        self.depth = np.array([box.depth for box in boxes], dtype=np.intp)
        self.parent = np.array([0, *(box.parent for box in boxes[1:])], dtype=np.intp)

        self.position = np.arange(len(blocks))
        self.box = np.array([block.box for block in blocks], dtype=np.intp)
        # Three characters a word at least, so that Chinese paragraphs do not count as labels.
        self.chars = np.array([max(len(b.text), 3 * len(b.opening)) for b in blocks], dtype=float)
        self.linked = np.array([block.link_chars / len(block.text) for block in blocks])
        # The site's own links are its furniture far more often than links to others are.
        self.inward = self.linked * np.array([not block.outward_links for block in blocks])
        self.in_comments = np.array(in_comments, dtype=bool)
        self.prose = (self.chars * (1 - (self.linked + self.inward) / 2) - LABEL_CHARS).clip(
            0, MAX_PROSE
        )
        self.prose[self.in_comments] = 0
        self.levels = self._levels()

        holders = [boxes[block.box] for block in blocks]
        self.rank = np.array([TAG_RANKS.get(box.tag, OTHER_TAG_RANK) for box in holders])
        self.heading = np.maximum.accumulate(self.position * (self.rank <= LAST_HEADING_RANK))
        # Blocks that are probably alike have the same number: by place in the tree, by classes.
        self.path = _numbered([(b.depth, b.tag, boxes[b.parent].tag) for b in holders])
        self.style = _numbered([(b.tag, b.classes, boxes[b.parent].classes) for b in holders])

    def by_box(self, values: NDArray[np.generic]) -> Values:
        """The sum, for each box, of a value of its blocks."""
        running = np.zeros(len(values) + 1)
        values.cumsum(out=running[1:])
        return running[self.end] - running[self.start]

    def best_box(self, gains: Values) -> int:
        """The innermost of the boxes in which the gains of the blocks add up to most."""
        return int((self.by_box(gains) + 1e-6 * self.depth).argmax())

    def inside(self, box: int) -> Flags:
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


def _numbered(keys: Sequence[Hashable]) -> Indices:
    numbers = dict(zip(keys, range(len(keys)), strict=True))
    return np.array([numbers[key] for key in keys], dtype=np.intp)
