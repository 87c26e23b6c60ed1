"""What a data object has besides its text: HTML, metadata, comments one by one, and zones."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from feedvault.markup.dom import Element, xpath_of
from feedvault.markup.text import squeeze
from feedvault.semantics.language import detect_language
from feedvault.zones import byline
from feedvault.zones.cleaning import clean
from feedvault.zones.comments import read_comments
from feedvault.zones.density import MAX_RELATED, related_zones, semantic_density
from feedvault.zones.hints import hint
from feedvault.zones.matching import Matches, match
from feedvault.zones.outline import Outline
from feedvault.zones.page import Page, Zone, ZoneKind
from feedvault.zones.reading import Reading, prose_sample
from feedvault.zones.selection import Selection
from feedvault.zones.template import fingerprint
from feedvault.zones.walk import outline_of_parts

MAY_BE_RELATED = hint("related", "aside")


def with_details(reading: Reading, selection: Selection, page: Page) -> Page:
    outline, metadata, chosen = reading.outline, reading.metadata, selection.blocks
    cleaned = clean(outline, selection.zone, chosen, metadata.base_url)
    near = byline.byline_blocks(outline, reading.headline, chosen)
    headline = None if reading.headline is None else squeeze(outline.blocks[reading.headline].text)
    sample = prose_sample(outline, chosen)
    return replace(
        page,
        html=cleaned.html,
        title=reading.item_title or _own_title(reading.title, headline),
        headline=headline,
        links=cleaned.links,
        images=cleaned.images,
        stylesheets=metadata.stylesheets,
        authors=metadata.authors or byline.shown_authors(outline, near),
        published_at=metadata.published_at or byline.shown_date(outline, near, reading.url),
        categories=metadata.categories or byline.shown_categories(outline, near),
        language=detect_language(sample, reading.item_language or metadata.language),
        canonical_url=metadata.canonical_url,
        zones=_zones(reading, selection),
        comments=read_comments(outline, reading.threads),
        fingerprint=() if page.reason else fingerprint(outline, selection.zone, chosen),
    )


def _own_title(declared: str | None, headline: str | None) -> str | None:
    """The headline where it is part of the declared title, which often adds the site's name."""
    return headline if headline and (not declared or headline in declared) else declared


def _zones(reading: Reading, selection: Selection) -> tuple[Zone, ...]:
    outline, matches = reading.outline, reading.matches
    if not selection.blocks:
        return ()
    found = [_place("article", outline, matches, selection.zone, selection.blocks)]
    taken = [selection.zone]
    if said := sorted(block for thread in reading.threads for block in thread.blocks):
        depth = outline.boxes[reading.threads[0].box].depth
        around = outline.ancestry(outline.enclosing(said[0], said[-1]))
        taken.append(next(box for box in around if outline.boxes[box].depth < depth))
        found.append(_place("comments", outline, matches, taken[-1], said))
    if reading.headline is not None:
        taken.append(outline.blocks[reading.headline].box)
    related = [*_related(outline, matches, taken), *_related_in_margins(reading)]
    found += sorted(related, key=lambda place: -place.density)[:MAX_RELATED]
    found.sort(key=lambda place: _document_order(place.element))
    return tuple(Zone(place.kind, xpath_of(place.element), place.density) for place in found)


class _Place(NamedTuple):
    kind: ZoneKind
    element: Element
    density: float


def _place(
    kind: ZoneKind, outline: Outline, matches: Matches, box: int, blocks: Sequence[int]
) -> _Place:
    return _Place(kind, outline.boxes[box].element, semantic_density(outline, matches.both, blocks))


def _related(outline: Outline, matches: Matches, taken: Sequence[int]) -> Iterator[_Place]:
    for zone in related_zones(outline, matches, taken):
        box = outline.boxes[zone]
        if zone:
            yield _place("related", outline, matches, zone, range(box.start, box.end))


def _related_in_margins(reading: Reading) -> Iterator[_Place]:
    """Sidebars and lists of other articles were passed over in the search for the article."""
    parts = (element for element, hints in reading.margins.found if hints & MAY_BE_RELATED)
    outline = outline_of_parts(reading.root, parts)
    return _related(outline, match(outline, reading.signifiers, reading.language), ())


def _document_order(element: Element) -> list[int]:
    path = [element, *element.iterancestors()]
    return [parent.index(child) for child, parent in pairwise(path)][::-1]
