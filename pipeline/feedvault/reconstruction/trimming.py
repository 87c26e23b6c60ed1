"""Removing the boilerplate that stands inside a zone: share boxes, teasers and forms."""

from collections.abc import Iterator, Set

from feedvault.markup.dom import Element
from feedvault.markup.text import BLOCK_TAGS, UNSEEN_TAGS
from feedvault.reconstruction.heading import is_byline, letters
from feedvault.reconstruction.pruning import remove, with_ancestors

# Extraction rewrites these or leaves parts of them out, so their text is no guide.
EXHIBITS = ("figure", "pre", "table", "blockquote", "details")
LISTS = ("ul", "ol", "dl")  # kept or removed whole
CONTROLS = ("input", "textarea", "select", "button")
ARCHIVED_SHARE = 0.5  # of a block's letters
SENTENCE_LETTERS = 40  # a shorter run, such as a teaser's title, may be in the text by chance
LONGEST_COMPARED = 300_000  # letters: each run of text is searched for in all of them


def trim_article(zone: Element, text: str, kept: Set[Element]) -> None:
    """Remove the blocks that the archived text leaves out, but not what is `kept` or a byline."""
    archived = letters(text)
    if 0 < len(archived) <= LONGEST_COMPARED:
        _trim(zone, archived, kept, with_ancestors(kept))


def drop_reply_forms(zone: Element, kept: Set[Element]) -> None:
    holders = with_ancestors(kept)
    for form in list(zone.iterdescendants("form")):
        if form not in holders and form.find(".//textarea") is not None:
            remove(form)


def _trim(parent: Element, archived: str, kept: Set[Element], holders: Set[Element]) -> None:
    for block in list(parent.iterchildren(*BLOCK_TAGS)):
        if block in kept or (block.tag in EXHIBITS and block not in holders):
            continue
        runs = list(filter(None, map(letters, _runs(block))))
        found = [len(run) for run in runs if run in archived]
        if block in holders or max(found, default=0) >= SENTENCE_LETTERS:
            is_content = True
        elif runs:
            is_content = sum(found) >= ARCHIVED_SHARE * sum(map(len, runs)) or _has(block, "pre")
        else:
            is_content = not _has(block, *CONTROLS)
        if is_content and len(found) < len(runs) and block.tag not in LISTS:
            _trim(block, archived, kept, holders)
        elif not is_content and not is_byline(block) and not _is_illustration(block):
            remove(block)


def _runs(element: Element) -> Iterator[str]:
    yield element.text or ""
    for child in element:
        if child.tag not in UNSEEN_TAGS:
            yield from _runs(child)
        yield child.tail or ""


def _is_illustration(block: Element) -> bool:
    """A picture with its caption. A teaser's picture comes with the words of a link."""
    worded_links = (link for link in block.iter("a") if "".join(_runs(link)).strip())
    return _has(block, "img", "iframe") and next(worded_links, None) is None


def _has(element: Element, *tags: str) -> bool:
    return next(element.iter(*tags), None) is not None
