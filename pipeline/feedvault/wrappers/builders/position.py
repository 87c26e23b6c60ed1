"""Where nothing names a value, it is known by its place among its siblings."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

from feedvault.wrappers.builders.base import Builder
from feedvault.wrappers.builders.tagpath import Step, TagPath, paths_through
from feedvault.wrappers.document import Document, Node, Span
from feedvault.wrappers.predicates import NodePredicate
from feedvault.wrappers.site import Site


@dataclass(frozen=True)
class Follows(NodePredicate, kind="follows"):
    """Elements that come `distance` after a `tag`, with only their own kind between."""

    tag: str
    distance: int = 1

    def matches(self, node: Node) -> bool:
        return node.document.view(_sequels).get(node) == (self.tag, self.distance)

    def describe(self) -> str:
        return f"{self.distance} after each {self.tag}"


class SequenceBuilder(Builder):
    """For records that no element encloses, such as a heading and the two paragraphs after it."""

    def lgg(self, examples: Sequence[Span], site: Site) -> Follows | None:
        sequel, *others = {span.document.view(_sequels).get(span.node) for span in examples}
        return Follows(*sequel) if sequel and not others else None


class PositionBuilder(Builder):
    """Features that count siblings. They fit anything and break first, so they belong last."""

    def lgg(self, examples: Sequence[Span], site: Site) -> None:
        return None

    def refine(self, examples: Sequence[Span], site: Site) -> Iterator[TagPath]:
        return (path for example in examples for path in paths_through(example.node, _positions))


def _positions(node: Node) -> Iterator[Step]:
    forward, backward = node.position
    yield Step(node.tag, position=forward)
    if backward >= -2:
        yield Step(node.tag, position=backward)


def _sequels(document: Document) -> dict[Node, tuple[str, int]]:
    """For each element, the last other tag before it, if that pair of tags recurs there."""
    sequels: dict[Node, tuple[str, int]] = {}
    for parent in document.elements:
        if len(parent.children) < 4:
            continue
        runs = [list(run) for _, run in groupby(parent.children, key=lambda node: node.tag)]
        pairs = [(before[0].tag, run[0].tag) for before, run in pairwise(runs)]
        counts = Counter(pairs)
        for pair, run in zip(pairs, runs[1:], strict=True):
            if counts[pair] > 1:
                sequels |= {node: (pair[0], at) for at, node in enumerate(run, 1)}
    return sequels
