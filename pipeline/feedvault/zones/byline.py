"""Author, date and categories as a page shows them, for when it declares none."""

import re
from datetime import datetime

from feedvault.markup.text import element_text
from feedvault.zones.dates import read_date
from feedvault.zones.hints import hint
from feedvault.zones.metadata import BY, names_in, people_in
from feedvault.zones.outline import Outline

BYLINE_BLOCKS = 8  # how far from the headline or the article's end a byline is looked for

_AFTER_NAME = re.compile(r" (?:on|in|am|[|·•—–/-]) |\n|,? \d")
_DATE_IN_PATH = re.compile(r"/(\d{4}[/-]\d\d[/-]\d\d)[/-]")


def byline_blocks(outline: Outline, headline: int | None, article: list[int]) -> list[int]:
    """The short blocks around the headline and at the article's ends, likeliest first."""
    if not article:
        return []
    top = article[0] if headline is None else headline
    near = [
        *range(top + 1, top + BYLINE_BLOCKS),
        *range(top - 1, top - 4, -1),
        *range(article[-1] + 1, article[-1] + BYLINE_BLOCKS),
    ]
    return [
        at for at in near if 0 <= at < len(outline.blocks) and len(outline.blocks[at].text) < 160
    ]


def shown_date(outline: Outline, byline: list[int], url: str | None) -> datetime | None:
    for at in byline:
        block = outline.blocks[at]
        if block.inline_hints & hint("date"):
            for time in outline.boxes[block.box].element.iter("time", "abbr"):
                if moment := read_date(time.get("datetime") or time.get("title")):
                    return moment
        if block.text[-1] != "." and (moment := read_date(block.text)):
            return moment
    in_path = _DATE_IN_PATH.search(url or "")
    return read_date(in_path[1]) if in_path else None


def shown_authors(outline: Outline, byline: list[int]) -> tuple[str, ...]:
    for at in byline:
        block = outline.blocks[at]
        box = outline.boxes[block.box]
        if block.links or block.inline_hints & hint("author"):
            marked = (
                element_text(element)
                for element in box.element.iterdescendants("a", "span")
                if "author"
                in f"{element.get('rel')}{element.get('class')}{element.get('itemprop')}"
            )
            if box.end - box.start == 1 and (people := people_in(marked)):
                return people
        if (box.hints & hint("author") or BY.match(block.text)) and len(block.words) <= 12:
            people = people_in([_AFTER_NAME.split(block.text)[0]])
            if people and not people[0].islower() and block.text[-1] != ".":
                return people
    return ()


def shown_categories(outline: Outline, byline: list[int]) -> tuple[str, ...]:
    boxes = (outline.boxes[outline.blocks[at].box] for at in byline if outline.blocks[at].links)
    return names_in(
        element_text(link).lstrip("#")
        for box in boxes
        if box.end - box.start == 1
        for link in box.element.iter("a")
        if "tag" in link.get("rel", "").split()
        or re.search("/(?:tags?|category|categories)/.", link.get("href", ""))
    )
