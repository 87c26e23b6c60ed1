"""What the pages of one kind have in common, as opposed to what one of them happens to say."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

from feedvault.wrappers.document import Document


@dataclass(frozen=True)
class Site:
    """The labelled pages and the unlabelled ones."""

    pages: Sequence[Document]

    def usually_has(self, thing: object, view: Callable[[Document], Collection[object]]) -> bool:
        """Whether a class, label or word is the template's: most pages show it in that view."""
        return 2 * sum(thing in page.view(view) for page in self.pages) > len(self.pages)
