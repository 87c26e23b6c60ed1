"""Whether a wrapper applies to a page at all, and whether what it found there can be trusted."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from feedvault.markup.dom import MAX_PAGE_BYTES
from feedvault.wrappers.builders.names import names_of
from feedvault.wrappers.document import Document, Node
from feedvault.wrappers.shapes import shape_of

Status = Literal["ok", "broken", "not_applicable"]

LANDMARKS_KEPT = 40
ENOUGH_NAMED = 4  # with fewer classes and ids than this, a page is known by its bare tags
USUAL = 0.75  # the share of pages that must have a landmark
SAME_KIND = 0.4  # the share of landmarks that a page of the same kind has
STRETCH = 5  # how many times longer or shorter than any seen a value may be
FLOOD = 10  # how many times more values than ever seen a page may have
FEW = 4  # values seen, below which their variety is unknown


@dataclass(frozen=True)
class Profile:
    """What a field's values were like on the pages that the wrapper was learned from."""

    pages: int
    fewest: int
    most: int
    shortest: int
    longest: int
    digits: Literal["always", "sometimes", "never"]
    letters: Literal["always", "sometimes", "never"]

    @classmethod
    def of(cls, pages: Sequence[Sequence[str]]) -> Profile:
        shapes = [shape_of(value) for value in {value for values in pages for value in values}]
        lengths = [shape.length for shape in shapes]
        digits = _how_often([shape.digits for shape in shapes])
        letters = _how_often([shape.letters for shape in shapes])
        mostly_words = min(lengths) > 15 and letters == "always"
        if digits == "always" and mostly_words and len(shapes) < FEW:
            digits = "sometimes"  # a title may have had a number in it by chance
        counts = [len(values) for values in pages]
        return cls(
            len(pages), min(counts), max(counts), min(lengths), max(lengths), digits, letters
        )

    @classmethod
    def any_one(cls, pages: int) -> Profile:
        """For a field that every page has once, and that may be of any shape."""
        return cls(pages, 1, 1, 0, MAX_PAGE_BYTES, "sometimes", "sometimes")

    def fault(self, values: Sequence[str]) -> str | None:
        """What is off about the values found on a page, if anything."""
        if not values:
            return "is missing" if self.fewest else None
        single = self.most == 1 and self.pages >= FEW
        if len(values) > (3 if single else FLOOD * (self.most + 2)):
            return f"has {len(values)} values, and had at most {self.most}"
        odd = [value for value in values if not self._fits(value)]
        return (
            f"has values of another shape, such as “{odd[0][:60]}”"
            if 2 * len(odd) > len(values)
            else None
        )

    def _fits(self, value: str) -> bool:
        shape = shape_of(value)
        if self.digits == "always" and not shape.digits:
            return False
        if self.digits == "never" and not shape.letters and shape.digits:
            return self.longest > 20  # "1984" may be a title, but is no colour or country
        if self.letters == "never" and shape.letters and shape.length > self.longest + 6:
            return False
        return (
            min(self.shortest, 100) / (2 * STRETCH) <= shape.length <= STRETCH * (self.longest + 10)
        )


def landmarks_of(pages: Sequence[Document]) -> tuple[str, ...]:
    """The outermost named elements that most of the pages have: their template in brief."""
    counts = Counter(mark for page in pages for mark in page.view(_landmarks))
    depths = {mark: depth for page in pages for mark, depth in page.view(_landmarks).items()}
    usual = [mark for mark, count in counts.items() if count >= USUAL * len(pages)] or list(counts)
    named = [mark for mark in usual if ">" not in mark]
    chosen = named if len(named) >= ENOUGH_NAMED else usual
    return tuple(sorted(chosen, key=depths.__getitem__)[:LANDMARKS_KEPT])


def resemblance(landmarks: Sequence[str], page: Document) -> float:
    """The share of the landmarks that a page has."""
    present = page.view(_landmarks)
    return sum(mark in present for mark in landmarks) / len(landmarks) if landmarks else 1


def _landmarks(page: Document) -> dict[str, int]:
    """Each class and id, as "div.story", and each nesting of tags, as "ul>li", with its depth."""
    marks: dict[str, int] = {}
    level: list[Node] = [n for top in page.root.children if top.tag == "body" for n in top.children]
    depth = 0
    while level:
        for node in level:
            marks.setdefault(f"{node.parent.tag if node.parent else ''}>{node.tag}", depth)
            for name, value in names_of(node):
                if name in ("class", "id"):
                    marks.setdefault(f"{node.tag}{'#' if name == 'id' else '.'}{value}", depth)
        level = [child for node in level for child in node.children]
        depth += 1
    return marks


def _how_often(facts: Sequence[bool]) -> Literal["always", "sometimes", "never"]:
    return "always" if all(facts) else "sometimes" if any(facts) else "never"
