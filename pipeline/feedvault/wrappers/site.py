"""What the pages of one kind have in common, as opposed to what one of them happens to say."""

from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass, field

from feedvault.wrappers.document import Document

ENOUGH_PAGES = 3


@dataclass(frozen=True)
class Site:
    """The labelled pages and the unlabelled ones."""

    pages: Sequence[Document]
    _known: dict[object, bool] = field(default_factory=dict, repr=False, compare=False)

    def usually_has(self, thing: object, view: Callable[[Document], Container[object]]) -> bool:
        """Whether a class, label or word is the template's: enough pages show it in a view."""
        if (thing, view) not in self._known:
            showing = sum(thing in page.view(view) for page in self.pages)
            self._known[thing, view] = showing > len(self.pages) / 2 or showing >= ENOUGH_PAGES
        return self._known[thing, view]
