"""What the pages of one kind have in common, as opposed to what one of them happens to say."""

from __future__ import annotations

from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass, field
from typing import TypeVar, cast

from feedvault.wrappers.document import Document, Node

ENOUGH_PAGES = 3

Made = TypeVar("Made")


@dataclass(frozen=True)
class Site:
    """The labelled pages and the unlabelled ones."""

    pages: Sequence[Document]
    _known: dict[object, bool] = field(default_factory=dict, repr=False, compare=False)
    _made: dict[object, object] = field(default_factory=dict, repr=False, compare=False)

    def once(self, make: Callable[[Node, Site], Made], node: Node) -> Made:
        """What many builders of a bias would otherwise each work out about a node."""
        if (make, node) not in self._made:
            self._made[make, node] = make(node, self)
        return cast("Made", self._made[make, node])

    def usually_has(self, thing: object, view: Callable[[Document], Container[object]]) -> bool:
        """Whether a class, label or word is the template's: enough pages show it in a view."""
        if (thing, view) not in self._known:
            showing = sum(thing in page.view(view) for page in self.pages)
            self._known[thing, view] = showing > len(self.pages) / 2 or showing >= ENOUGH_PAGES
        return self._known[thing, view]
