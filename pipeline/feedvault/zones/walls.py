"""Pages that stand where an article should be: walls, stubs, parked domains and errors.

A phrase counts only on a page with little text, and not when the feed's item uses it too, since
an article may be about cookies or about error 404.
"""

import re
from collections.abc import Sequence

from feedvault.markup.text import element_text
from feedvault.zones.hints import hint
from feedvault.zones.reading import Reading
from feedvault.zones.selection import Selection
from feedvault.zones.wall_phrases import WALLS

NEARBY_BLOCKS = 6
UNRELATED_MAX_CHARS = 1500
UNRELATED_MIN_CONCEPTS = 4
MAX_SEEN_CHARS = 6000
OFFERS = hint("promotion", "overlay")


def obstacle(reading: Reading, selection: Selection) -> str | None:
    """Why this page is not the article that was asked for, or None if it seems to be."""
    chosen = selection.blocks
    chars = sum(len(reading.outline.blocks[at].text) for at in chosen)
    possible = [wall for wall in WALLS if chars <= wall.max_chars]
    if not possible:
        return None
    is_item = _shows_item(reading, chosen)
    item_text = _plain(f"{reading.title}\n{reading.summary}") if is_item else ""
    prominent, overlaid = _prominent_text(reading, chosen)
    for wall in possible:
        if wall.shows_article or not is_item:
            seen = f"{prominent}\n{overlaid}" if wall.shows_article else prominent
            found = dict.fromkeys(re.findall("|".join(wall.phrases), seen, re.MULTILINE))
            phrases = [phrase for phrase in found if phrase not in item_text]
            if len(phrases) >= wall.min_phrases:
                return f'{wall.reason}: the page says "{phrases[0]}"'
    if selection.zone is None and not is_item:
        return "no article: the page has no text"
    if chars <= UNRELATED_MAX_CHARS and _is_unrelated(reading):
        return "unrelated page: it has none of the item's words"
    return None


def _shows_item(reading: Reading, chosen: Sequence[int]) -> bool:
    """Whether the headline or the text is the item's, by evidence from outside the page."""
    if not reading.from_item:
        return False
    if sum(reading.anchors.ngrams[at] for at in chosen) >= 4:
        return True
    if reading.headline is None:
        return False
    shown = _plain(reading.outline.blocks[reading.headline].text)
    title = _plain(reading.title or "")
    return bool(title) and (title in shown or (shown in title and 2 * len(shown) > len(title)))


def _is_unrelated(reading: Reading) -> bool:
    enough = reading.from_item and len(reading.signifiers.concepts) >= UNRELATED_MIN_CONCEPTS
    return enough and not any(reading.anchors.both) and not any(reading.matches.both)


def _prominent_text(reading: Reading, chosen: Sequence[int]) -> tuple[str, str]:
    """The title, the headline and the chosen text with what closely follows; and what is over it.

    A banner over an article hides nothing, unless it asks for money.
    """
    outline, in_comments = reading.outline, reading.in_comments()
    start, end = (chosen[0], chosen[-1] + NEARBY_BLOCKS) if chosen else (0, 3 * NEARBY_BLOCKS)
    prominent, overlaid = [reading.root.findtext("head/title") or ""], []
    if reading.headline is not None:
        prominent.append(outline.blocks[reading.headline].text)
    for at, block in enumerate(outline.blocks[start : end + 1], start):
        around = (outline.boxes[box].hints for box in outline.ancestry(block.box))
        if chosen and at not in chosen and any(hints & hint("overlay") for hints in around):
            overlaid.append(block.text)
        elif not in_comments[at]:
            prominent.append(block.text)
    overlaid += (element_text(margin) for margin, hints in reading.margins.found if hints & OFFERS)
    return _plain("\n".join(prominent)), _plain("\n".join(overlaid))


def _plain(text: str) -> str:
    return text[:MAX_SEEN_CHARS].lower().replace("’", "'").strip()
