"""The pages of one article as one text."""

import re
from collections.abc import Iterable
from dataclasses import replace

from feedvault.zones import GOOD_CONFIDENCE, Page
from feedvault.zones.page import DOUBTED_CONFIDENCE
from feedvault.zones.reasons import is_only_doubted

REPEATED = 0.8  # the share of the first page that a later one has, if it is the same again

# Cleaned HTML has no attributes on these, and ends each block with a line break.
_SIMPLE_BLOCK = re.compile(r"<(p|h[1-6]|figure)>(?:(?!<\1>).)*?</\1>\n?")
_PAGER = re.compile(r"[^\d\n]{0,20}(?:\b\d{1,2}\b[\W_]*){2,}[^\d\n]{0,20}")
_TAG = re.compile("<[^>]*>")


def joined(first: Page, later: Iterable[Page]) -> Page:
    """What the pages repeat, such as a standfirst, is kept once. The pager is not kept."""
    whole = _without_repeats(first, Page())
    for number, page in enumerate(later, 2):
        dates = {first.published_at, page.published_at}
        if len({date.date() for date in dates if date}) > 1:
            break  # a later article of the same name
        if page.confidence < GOOD_CONFIDENCE and not (page.html and is_only_doubted(page.reason)):
            return doubted(whole, f"page {number} could not be read: {page.reason}")
        new = _without_repeats(page, whole)
        if len(page.text) - len(new.text) >= REPEATED * len(first.text) and not new.images:
            break  # it is the comments that have pages
        whole = replace(
            whole,
            text="\n\n".join(filter(None, [whole.text, new.text])),
            html="\n".join(filter(None, [whole.html, new.html])),
            links=tuple(dict.fromkeys((*whole.links, *new.links))),
            images=(*whole.images, *new.images),
            comments=whole.comments or page.comments,
        )
    return whole


def doubted(page: Page, cause: str) -> Page:
    """An article of which a page is missing."""
    if page.reason and not is_only_doubted(page.reason):
        return page
    return replace(page, confidence=DOUBTED_CONFIDENCE, reason=f"missing page: {cause}")


def _without_repeats(page: Page, seen: Page) -> Page:
    paragraphs = set(seen.text.split("\n\n"))
    blocks = {block[0].strip() for block in _SIMPLE_BLOCK.finditer(seen.html)}
    pagers = {p for p in page.text.split("\n\n") if _PAGER.fullmatch(p)}

    def is_pager(block: str) -> bool:
        return "<a " in block and _TAG.sub("", block).strip() in pagers

    linked = [block[0] for block in _SIMPLE_BLOCK.finditer(page.html) if is_pager(block[0])]
    paragraphs.update(_TAG.sub("", block).strip() for block in linked)
    blocks.update(block.strip() for block in linked)
    html = _SIMPLE_BLOCK.sub(lambda b: "" if b[0].strip() in blocks else b[0], page.html).strip()
    return replace(
        page,
        text="\n\n".join(p for p in page.text.split("\n\n") if p not in paragraphs),
        html=html,
        links=tuple(url for url in page.links if not any(f'"{url}"' in b for b in linked)),
        images=tuple(url for url in page.images if url not in seen.images),
    )
