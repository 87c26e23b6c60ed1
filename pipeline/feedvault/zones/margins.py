"""A page's margins: menus, footers and sidebars with no prose in them.

They are nearly half of a page's elements. Telling them from outside is several times cheaper than
reading them and judging each block.
"""

from feedvault.markup.dom import Element
from feedvault.zones.hints import hint

ANYWHERE = hint("navigation", "share", "advert", "related", "overlay", "form")
OUTSIDE_ARTICLES = ANYWHERE | hint("header", "footer", "aside", "promotion")
PROSE_CHARS = 140  # a longer run of text may be the article's, whatever its box is called
CONTAINER_TAGS = frozenset({"div", "ul", "nav", "aside", "footer", "header", "section", "form"})

_ARTICLE, _COMMENT, _HEADER = hint("article", "body"), hint("comment"), hint("header")
_CONTENT = hint("body", "comment", "author", "date", "tags", "code")


class Margins:
    """Decides, in document order, which boxes of one page are left unread."""

    def __init__(self) -> None:
        self.found: list[tuple[Element, int]] = []
        self._with_prose: set[Element] = set()

    def take(self, element: Element, hints: int, around: int) -> bool:
        """`around` is every hint of the boxes that enclose the element."""
        if hints & _CONTENT or around & _COMMENT or element in self._with_prose:
            return False
        if not hints & (ANYWHERE if around & _ARTICLE else OUTSIDE_ARTICLES):
            return False
        if (prose := _prose_in(element, hints)) is not None:
            self._with_prose.update(prose.iterancestors())
            return False
        self.found.append((element, hints))
        return True


def _prose_in(element: Element, hints: int) -> Element | None:
    telling = ("h1", "h2", "h3", "time") if hints & _HEADER else ("h1", "main", "pre")
    signing = ("cite", "time") if element.tag == "footer" else ()  # a quotation's or a comment's
    if (found := next(element.iter(*telling, *signing), None)) is not None:
        return found
    for inner in element.iter("p", "div", "span", "br", "td", "font"):
        text = inner.text or inner.tail
        if text and len(text) > PROSE_CHARS and len(text.strip()) > PROSE_CHARS:
            return inner
        if inner.tag == "p" and len(inner) and len("".join(inner.itertext())) > 2 * PROSE_CHARS:
            return inner
    return None
