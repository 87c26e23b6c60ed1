"""Whether two copies of a page differ only around its article. It needs no extraction."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

from feedvault.errors import PageError
from feedvault.markup.dom import Element, body_of, elements_at, parse
from feedvault.zones.hints import hint
from feedvault.zones.publication_time import PUBLISHED_IN_SCRIPT
from feedvault.zones.walk import names_of

# JSON-LD and formulas are read, though they stand in scripts.
CODE = "script:not([type*='ld+json' i], [type^='math/' i])"
UNSEEN = f"""
    {CODE}, style, input[type='hidden' i], meta[name*='csrf' i], meta[name*='nonce' i],
    link[rel~='stylesheet' i], link[rel$='preload' i], link[rel$='prefetch' i]
"""
SURROUNDING = hint(
    "navigation", "footer", "aside", "related", "advert", "overlay", "share", "promotion"
)
OF_THE_ARTICLE = hint("body", "comment", "author", "date", "meta", "notice", "footnote", "live")
READ_ANYWHERE = "meta, script, [class*='comment' i], [id*='comment' i]"


@dataclass(frozen=True)
class KnownArticle:
    """What was found in the earlier copy."""

    zones: tuple[str, ...]
    """The XPaths of the article and of its comments."""
    facts: tuple[str, ...]
    """Its headline and its authors."""
    published_at: datetime | None = None

    def is_named_in(self, text: str) -> bool:
        """Its date is known by its day near its year, whatever the month is called."""
        text = " ".join(text.casefold().split())
        if any(fact.casefold() in text for fact in self.facts):
            return True
        if self.published_at is None:
            return False
        day, year = rf"(?<!\d)0?{self.published_at.day}(?!\d)", self.published_at.year
        return str(year) in text and bool(
            re.search(rf"{day}.{{1,20}}{year}|{year}.{{1,6}}{day}", text)
        )


def differ_around(
    old: bytes, new: bytes, content_type: str | None, article: KnownArticle | None = None
) -> bool:
    """Only in what no reader sees or, if the article is given, in menus, sidebars and footers.

    It holds for a page whose article is in its markup, and not in its scripts.
    """
    try:
        pages = [parse(html, content_type) for html in (old, new)]
    except PageError:
        return False
    before, after = ({script.text for script in page.node.select(CODE)} for page in pages)
    if _dates(before - after) != _dates(after - before):
        return False
    markup = {page.node.remove(UNSEEN).html for page in pages}
    if len(markup) > 1 and article:
        for box in [box for page in pages for box in surroundings(page, article)]:
            box.node.clear()
        markup = {page.node.html for page in pages}
    return len(markup) == 1


def surroundings(root: Element, article: KnownArticle) -> Iterator[Element]:
    """The boxes that lie apart from an article and hold nothing of it, by their names."""
    zones = [next(elements_at(root, xpath), None) for xpath in article.zones]
    if not zones or None in zones:
        return
    own = {next(zone.iterancestors("article"), zone) for zone in zones if zone is not None}
    around = {outer for zone in own for outer in zone.iterancestors()}
    waiting = [(body_of(root), 0)]
    while waiting:
        outer, outer_hints = waiting.pop()
        for box in (box for box in outer[:] if box not in own):
            hints = 0 if box in around else outer_hints | names_of(box, box.tag)[1]
            if hints & OF_THE_ARTICLE:
                continue
            if not hints & SURROUNDING or _holds_its_head(box, article):
                waiting.append((box, 0))
            elif box.node.select_one(READ_ANYWHERE):
                waiting.append((box, hints & SURROUNDING))
            else:
                yield box


def _holds_its_head(box: Element, article: KnownArticle) -> bool:
    return bool(box.node.select_one("h1, main")) or article.is_named_in(box.node.text)


def _dates(scripts: set[str]) -> set[str]:
    return {date for script in scripts for date in PUBLISHED_IN_SCRIPT.findall(script)}
