"""The part of a page that a fragment names, for pages that hold several stories."""

from dataclasses import replace
from itertools import takewhile
from urllib.parse import unquote

from lxml import etree

from feedvault.markup.dom import Element, parse
from feedvault.markup.text import element_text
from feedvault.zones.extraction import from_feed
from feedvault.zones.page import Page

HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")


def extract_section(html: bytes, fragment: str, url: str, content_type: str | None) -> Page | None:
    """The story that a fragment points at, or None if it points at no text."""
    section = _section_html(parse(html, content_type), fragment)
    page = from_feed(section, url, None) if section else None
    return replace(page, method="fragment", confidence=1.0) if page and page.text else None


def _section_html(root: Element, fragment: str) -> str | None:
    """The element with this id or, for a heading or a bare anchor, what follows up to the next."""
    named = root.xpath("//*[@id = $name] | //a[@name = $name]", name=unquote(fragment))
    if not named:
        return None
    target: Element = named[0]
    start = next(target.iterancestors(*HEADINGS), target)
    if start.tag not in HEADINGS and element_text(start):
        return etree.tostring(start, encoding="unicode", method="html", with_tail=False)
    following = start.getnext()
    if start.tag not in HEADINGS and following is not None and following.tag in HEADINGS:
        start = following
    parts = takewhile(lambda part: not _ends_section(part, start), start.itersiblings())
    return (
        "".join(etree.tostring(part, encoding="unicode", method="html") for part in parts) or None
    )


def _ends_section(element: Element, start: Element) -> bool:
    if start.tag in HEADINGS:
        return element.tag in HEADINGS[: HEADINGS.index(start.tag) + 1]
    return element.tag == start.tag and bool(element.get("id") or element.get("name"))
