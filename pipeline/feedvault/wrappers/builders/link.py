"""Links that look alike are told apart by where they lead: to "/author/" or to "/tag/"."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from feedvault.wrappers.builders.base import Builder
from feedvault.wrappers.document import Node, Span
from feedvault.wrappers.predicates import NodePredicate
from feedvault.wrappers.site import Site

_FIRST_SEGMENT = re.compile(r"(?:(?:https?:)?//[^/]+)?/?[^/?#:]+[/?]")
_NUMBERED = re.compile(r"(^|/)\d+.$")  # a year or an id, and not a kind of page


@dataclass(frozen=True)
class LinksTo(NodePredicate, kind="link"):
    prefix: str

    def matches(self, node: Node) -> bool:
        return _target(node).startswith(self.prefix)

    def describe(self) -> str:
        return f"linking to “{self.prefix}…”"


class LinkBuilder(Builder):
    """The first segment of the path that all the examples link to."""

    def lgg(self, examples: Sequence[Span], site: Site) -> LinksTo | None:
        matches = (_FIRST_SEGMENT.match(_target(example.node)) for example in examples)
        prefix, *others = {match and match[0] for match in matches}
        return LinksTo(prefix) if prefix and not (others or _NUMBERED.search(prefix)) else None


def _target(node: Node) -> str:
    links = (above for above in islice(node.lineage(), 4) if above.tag == "a")
    return next((link.get("href") or "" for link in links), "")
