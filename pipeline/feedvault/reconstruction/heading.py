"""The headline and the byline, which belong to an article but often stand outside its zone."""

import re
from collections.abc import Iterator
from itertools import takewhile

from feedvault.markup.dom import Element, body_of, printable
from feedvault.markup.text import element_text

HEADINGS = ("h1", "h2", "h3", "h4")
HEADLINE_HOLDERS = ("body", "div", "article", "main", "section", "td", "th")
# A headline may be the title without the site's name, or the title with a word or two added.
HEADLINE_SHARE = 0.5
BYLINE = re.compile(r"byline|author|posted|(?<![a-z])(date|meta(?![a-z]))", re.IGNORECASE)
BYLINE_ATTRIBUTES = ("class", "itemprop", "rel")
LONGEST_BYLINE = 160
BYLINE_REACH = 3  # elements after the headline


def heading_of(root: Element, article: Element, title: str) -> set[Element]:
    """The article's headline, which is added if the page shows none, and the bylines near it."""
    headline = _headline(body_of(root), article, title)
    if headline is None:
        return {_add_headline(article, title)} if title else set()
    above = [*headline.itersiblings(preceding=True)][:1]
    below = [*takewhile(lambda other: other is not article, headline.itersiblings())]
    return {headline, *filter(is_byline, above + below[:BYLINE_REACH])}


def is_byline(element: Element) -> bool:
    """Whether this is a short line that says who wrote the article, or when."""
    return any(map(_marks_a_byline, element.iter())) and (
        0 < len(element_text(element)) <= LONGEST_BYLINE
    )


def letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))


def _marks_a_byline(element: Element) -> bool:
    names = " ".join(element.get(attribute, "") for attribute in BYLINE_ATTRIBUTES)
    return element.tag == "time" or BYLINE.search(names) is not None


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
    before = [*takewhile(lambda element: element is not zone, body.iter())]
    near = [*zone.iter(), *reversed(before)]
    yield from (element for element in near if element.tag in HEADINGS)
    leaves = (element for element in near if not len(element) and element.tag != "title")
    yield from (leaf for leaf in leaves if next(leaf.iterancestors("nav", "li"), None) is None)


def _add_headline(zone: Element, title: str) -> Element:
    headline = zone.makeelement("h1")
    headline.text = printable(title)
    if zone.tag in HEADLINE_HOLDERS:
        headline.tail, zone.text = printable(zone.text or ""), None
        zone.insert(0, headline)
    else:
        zone.addprevious(headline)
    return headline
