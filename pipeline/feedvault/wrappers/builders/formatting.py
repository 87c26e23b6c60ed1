"""The view of how text looks: `<b><i>`, `<i><b>`, `<strong><em>` and inline styles are alike."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile

from feedvault.markup.text import BLOCK_TAGS
from feedvault.wrappers.builders.base import Builder
from feedvault.wrappers.builders.tagpath import TagPath, TagPathBuilder
from feedvault.wrappers.document import Node, Span
from feedvault.wrappers.predicates import NodePredicate
from feedvault.wrappers.site import Site

TAG_LOOKS = {
    **dict.fromkeys(("b", "strong"), "bold"),
    **dict.fromkeys(("i", "em", "cite"), "italic"),
    **dict.fromkeys(("u", "ins"), "underlined"),
    **dict.fromkeys(("s", "strike", "del"), "struck out"),
    **dict.fromkeys(("code", "tt", "kbd"), "monospaced"),
    "mark": "highlighted",
}
STYLE_LOOKS = {
    "bold": re.compile(r"font(-weight)?\s*:[^;]*\b(bold|bolder|[6-9]00)\b"),
    "italic": re.compile(r"font(-style)?\s*:[^;]*\b(italic|oblique)"),
    "underlined": re.compile(r"text-decoration[-a-z]*\s*:[^;]*underline"),
    "struck out": re.compile(r"text-decoration[-a-z]*\s*:[^;]*line-through"),
}
_COLOUR = re.compile(r"(?<![-\w])color\s*:\s*([^;!]+)")


@dataclass(frozen=True)
class Formatted(NodePredicate, kind="formatting"):
    """The outermost elements that have all these looks, in a block at the end of `block`."""

    looks: tuple[str, ...]
    block: TagPath | None = None

    def execute(self, scope: Span) -> list[Span]:
        spans: list[Span] = []
        for span in super().execute(scope):
            if span.start < span.end and not (spans and spans[-1].contains(span)):
                spans.append(span)
        return spans

    def candidates(self, scope: Span) -> Sequence[Node]:
        return [node for node in scope.document.elements if _own_looks(node)]

    def matches(self, node: Node) -> bool:
        if self.block and not self.block.matches(_block_of(node)):
            return False
        return looks_of(node).issuperset(self.looks)

    def describe(self) -> str:
        place = f" {self.block.describe()}" if self.block else ""
        return f"that is {' and '.join(self.looks)}{place}"


class FormattingBuilder(Builder):
    """The looks that the examples share, and the path of the blocks that they lie in."""

    def lgg(self, examples: Sequence[Span], site: Site) -> Formatted | None:
        if not all(example.is_whole and _is_only_styled(example.node) for example in examples):
            return None
        looks = set.intersection(*(looks_of(example.node) for example in examples))
        if not looks or all(example.node.tag in BLOCK_TAGS for example in examples):
            return None
        blocks = [_block_of(example.node).span for example in examples]
        return Formatted(tuple(sorted(looks)), TagPathBuilder().lgg(blocks, site))

    def refine(self, examples: Sequence[Span], site: Site) -> list[Formatted]:
        looks = {look for example in examples for look in looks_of(example.node)}
        return [Formatted((look,)) for look in sorted(looks)]


def looks_of(node: Node) -> set[str]:
    """How all of a node's text looks, by the tags above it and those that wrap it inside."""
    while inner := [c for c in node.children if (c.start, c.end) == (node.start, node.end)]:
        node = inner[0]
    looks: set[str] = set()
    for above in node.lineage():
        looks.update(_own_looks(above))
        if above.tag in BLOCK_TAGS:
            break
    return looks


def _own_looks(node: Node) -> list[str]:
    looks = [TAG_LOOKS[node.tag]] if node.tag in TAG_LOOKS else []
    if style := (node.get("style") or "").lower():
        looks += [look for look, pattern in STYLE_LOOKS.items() if pattern.search(style)]
        looks += [f"coloured {colour.strip()}" for colour in _COLOUR.findall(style)]
    if node.tag == "font" and (colour := node.get("color")):
        looks.append(f"coloured {colour.lower()}")
    return looks


def _is_only_styled(node: Node) -> bool:
    """A class says more about an element than its looks do."""
    inline = takewhile(lambda above: above.tag not in BLOCK_TAGS, node.lineage())
    return bool(_own_looks(node)) and not any(above.classes for above in (node, *inline))


def _block_of(node: Node) -> Node:
    return next((n for n in node.lineage() if n.tag in BLOCK_TAGS), node.document.root)
