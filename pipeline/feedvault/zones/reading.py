"""A page together with what its feed item says of it: the input to every way of choosing zones."""

from dataclasses import dataclass

from feedvault.markup.dom import Element
from feedvault.markup.text import plain_text
from feedvault.semantics.language import detect_language
from feedvault.semantics.signifiers import MAX_CHARS, Signifiers, signifiers_of
from feedvault.zones.matching import Matches, find_headline, match
from feedvault.zones.metadata import Metadata, read_metadata
from feedvault.zones.outline import Outline, outline_of
from feedvault.zones.threads import Thread, find_threads

EMPTY_PAGE_CHARS = 200
LANGUAGE_BLOCKS = 9


@dataclass(frozen=True)
class Reading:
    """`title` is the item's, else the page's own. `from_item` tells which."""

    root: Element
    outline: Outline
    metadata: Metadata
    title: str | None
    from_item: bool
    language: str | None
    signifiers: Signifiers
    matches: Matches
    headline: int | None
    threads: list[Thread]

    def in_comments(self) -> list[bool]:
        flags = [False] * len(self.outline.blocks)
        for thread in self.threads:
            for block in thread.blocks:
                flags[block] = True
        return flags


def read(
    root: Element,
    url: str | None = None,
    title: str | None = None,
    description: str | None = None,
    language: str | None = None,
    signifiers: Signifiers | None = None,
) -> Reading:
    """Without an item, the page's own title and description stand in for it."""
    metadata, outline = read_metadata(root, url), _outline(root)
    from_item = bool(title or description or signifiers)
    if not from_item:
        description = metadata.description
    title = title or metadata.title
    language = detect_language(_longest_texts(outline), language or metadata.language)
    if signifiers is None:
        summary = plain_text((description or "")[: 4 * MAX_CHARS])
        signifiers = signifiers_of(title, summary, language)
    headline = find_headline(outline, title)
    matches = match(outline, signifiers, language)
    threads = find_threads(outline, headline)
    return Reading(
        root, outline, metadata, title, from_item, language, signifiers, matches, headline, threads
    )


def _outline(root: Element) -> Outline:
    """A page that scripts fill in may carry its text in `noscript`."""
    outline = outline_of(root)
    if sum(len(block.text) for block in outline.blocks) < EMPTY_PAGE_CHARS:
        return outline_of(root, noscript=True)
    return outline


def _longest_texts(outline: Outline) -> str:
    """A sample of the page's prose. Menus, notices and code are often in another language."""
    prose = [b.text for b in outline.blocks if outline.boxes[b.box].tag != "pre"]
    return " ".join(text[:250] for text in sorted(prose, key=len, reverse=True)[:LANGUAGE_BLOCKS])
