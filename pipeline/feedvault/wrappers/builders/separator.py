"""Lists written in running text, such as "Drama, Crime and Thriller"."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass

from feedvault.wrappers.builders.base import Builder
from feedvault.wrappers.document import Span
from feedvault.wrappers.predicates import Predicate
from feedvault.wrappers.site import Site

SEPARATORS = (",", ";", "|", "/", "·", "•", "&", " and ")


@dataclass(frozen=True)
class Separated(Predicate, kind="separated"):
    """The pieces between separators, after an opening label if `labelled`."""

    separators: tuple[str, ...]
    labelled: bool = False

    def __post_init__(self) -> None:
        if not all(self.separators):
            raise ValueError("a separator cannot be empty")

    def execute(self, scope: Span) -> list[Span]:
        text = scope.document.text[scope.start : scope.end]
        start = text.find(":") + 1 if self.labelled else 0
        cuts = "|".join(map(re.escape, (*self.separators, "\n")))
        blanked = re.sub(cuts, lambda match: "\n" * len(match[0]), text)
        pieces = re.compile(r"\S(?:.*\S)?").finditer(blanked, start)
        return [Span(scope.node, scope.start + m.start(), scope.start + m.end()) for m in pieces]

    def describe(self) -> str:
        return "separated by " + " or ".join(f"“{mark.strip()}”" for mark in self.separators)


class SeparatorBuilder(Builder):
    """The separators that stand beside the examples."""

    def lgg(self, examples: Sequence[Span], site: Site) -> Separated | None:
        found: set[str] = set()
        labelled = False
        for example in examples:
            text, host = example.document.text, example.node
            before, after = text[host.start : example.start], text[example.end : host.end]
            labelled |= before.rstrip().endswith(":")
            found |= {
                mark
                for mark in SEPARATORS
                if before.rstrip().endswith(mark.rstrip()) or after.startswith((mark, f" {mark}"))
            }
        return Separated(tuple(sorted(found)), labelled) if found else None

    def refine(self, examples: Sequence[Span], site: Site) -> Sequence[Predicate]:
        return ()
