"""Cutting a page down to its zones, which stay inside their ancestors so that its CSS applies."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from lxml import etree

from feedvault.markup.dom import Element, body_of, printable
from feedvault.markup.text import element_text

KEPT = "data-fv-kept"
GAP = "data-fv-gap"
HEADINGS = ("h1", "h2", "h3", "h4")
CELLS = ("td", "th")
ROW_GROUPS = frozenset({"table", "thead", "tbody", "tfoot"})
# A headline may be the title without the site's name, or the title with a word or two added.
HEADLINE_SHARE = 0.5
BYLINE = re.compile(r"byline|author|(?<![a-z])date|posted|(post|entry)[-_]?meta", re.IGNORECASE)
LONGEST_BYLINE = 160


@dataclass(frozen=True)
class Place:
    """Where a zone is on its page."""

    kind: str
    xpath: str


def locate(root: Element, places: Iterable[Place]) -> list[tuple[Place, Element]]:
    """The zones that this page has, each with its element."""
    found = []
    for place in places:
        try:
            matches = root.xpath(place.xpath)
        except etree.XPathError:
            continue
        if isinstance(matches, list) and matches and etree.iselement(matches[0]):
            found.append((place, body_of(root) if matches[0] is root else matches[0]))
    return found


def heading_of(root: Element, article: Element, title: str) -> set[Element]:
    """The article's headline, which is added if the page shows none, and the byline beside it."""
    headline = _headline(body_of(root), article, title)
    if headline is None:
        return {_add_headline(article, title)} if title else set()
    neighbours = (headline.getprevious(), headline.getnext())
    return {headline, *(other for other in neighbours if other is not None and is_byline(other))}


def is_byline(element: Element) -> bool:
    """Whether this is a short line that says who wrote the article, or when."""
    marked = (e.tag == "time" or BYLINE.search(e.get("class", "")) for e in element.iter())
    return any(marked) and 0 < len(element_text(element)) <= LONGEST_BYLINE


def keep_only(root: Element, kept: set[Element]) -> None:
    """Remove from the body all but these elements and their ancestors."""
    ancestors = {ancestor for element in kept for ancestor in element.iterancestors()}
    for element in kept | ancestors:
        element.set(KEPT, "")
    if (body := body_of(root)) not in kept:
        _prune(body, kept, ancestors)


def remove(element: Element) -> None:
    """Take an element out, and leave the text that follows it."""
    parent, before = element.getparent(), element.getprevious()
    if parent is None:
        return
    if before is not None:
        before.tail = printable((before.tail or "") + (element.tail or ""))
    else:
        parent.text = printable((parent.text or "") + (element.tail or ""))
    parent.remove(element)


def _prune(parent: Element, kept: set[Element], ancestors: set[Element]) -> None:
    """Boilerplate before a zone leaves an empty box: in a grid, a zone's column is its position."""
    parent.text = None
    needed_later = False
    for child in reversed(list(parent)):
        child.tail = None
        if child in kept or child in ancestors:
            needed_later = True
            if child not in kept:
                _prune(child, kept, ancestors)
        elif needed_later and _takes_a_place(child, parent):
            gap = parent.makeelement(child.tag if child.tag in CELLS else "div", {GAP: ""})
            parent.replace(child, gap)
        else:
            parent.remove(child)
    if parent.tag not in (*ROW_GROUPS, "tr"):  # in place of the footer, which cleared the floats
        etree.SubElement(parent, "div", {GAP: "last"})


def _takes_a_place(child: Element, parent: Element) -> bool:
    unseen = child.tag in ("script", "style", "link", "meta", "noscript", "template", "input")
    return not unseen and child.get("hidden") is None and parent.tag not in ROW_GROUPS


def _headline(body: Element, zone: Element, title: str) -> Element | None:
    """The element that shows the title: in the zone, or else the nearest before it."""
    wanted = letters(title)
    for element in _headline_candidates(body, zone):
        shorter, longer = sorted((letters(element_text(element)), wanted), key=len)
        share = HEADLINE_SHARE if element.tag in HEADINGS else 1
        if shorter and shorter in longer and len(shorter) >= share * len(longer):
            return element
    return None


def _headline_candidates(body: Element, zone: Element) -> Iterator[Element]:
    before = []
    for element in body.iter():
        if element is zone:
            break
        before.append(element)
    near = [*zone.iter(), *reversed(before)]
    yield from (element for element in near if element.tag in HEADINGS)
    leaves = (element for element in near if not len(element) and element.tag != "title")
    yield from (leaf for leaf in leaves if next(leaf.iterancestors("nav", "li"), None) is None)


def _add_headline(zone: Element, title: str) -> Element:
    headline = zone.makeelement("h1")
    headline.text = printable(title)
    if zone.tag in ("body", "div", "article", "main", "section", *CELLS):
        headline.tail, zone.text = printable(zone.text or ""), None
        zone.insert(0, headline)
    else:
        zone.addprevious(headline)
    return headline


def letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))
