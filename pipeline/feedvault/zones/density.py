"""Oita and Senellart's rule: the article is the zone of highest semantic density.

A conceptual node is a leaf that holds a signifier. Conceptual nodes are grouped by their lowest
block-level common ancestor, and a group's semantic density is the sum, over its nodes, of matches
over text length. N-grams fix the article; concepts find its context.
"""

from collections import defaultdict
from collections.abc import Sequence

from feedvault.zones.matching import Matches
from feedvault.zones.outline import Outline

# The paper's block-level node is a DIV. These are what HTML has added for the same job, and the
# cell of a layout table.
ZONE_TAGS = frozenset({"div", "article", "section", "main", "aside", "td", "body"})


def semantic_density(outline: Outline, matches: Sequence[int], nodes: Sequence[int]) -> float:
    return sum(matches[node] / len(outline.blocks[node].text) for node in nodes)


def conceptual_groups(outline: Outline, matches: Sequence[int]) -> dict[int, list[int]]:
    """The conceptual nodes under each block-level ancestor, the densest group first."""
    groups: defaultdict[int, list[int]] = defaultdict(list)
    for node, block in enumerate(outline.blocks):
        if matches[node]:
            ancestors = outline.ancestry(block.box)
            zone = next(box for box in ancestors if outline.boxes[box].tag in ZONE_TAGS)
            groups[zone].append(node)
    return dict(sorted(groups.items(), key=lambda g: -semantic_density(outline, matches, g[1])))


def densest_zone(outline: Outline, matches: Matches, headline: int | None) -> int | None:
    """The article's box. One that holds only the headline has no text to give."""
    for counts in (matches.ngrams, matches.concepts):
        for zone in conceptual_groups(outline, counts):
            box = outline.boxes[zone]
            if (box.start, box.end - 1) != (headline, headline):
                return zone
    return None
