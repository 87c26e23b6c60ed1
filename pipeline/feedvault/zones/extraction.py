"""From a page's bytes to its data object."""

from dataclasses import replace
from functools import partial

from feedvault.errors import PageError, UsageError
from feedvault.markup.dom import elements_at, parse
from feedvault.semantics.language import detect_language
from feedvault.semantics.signifiers import Signifiers
from feedvault.semantics.tokens import words
from feedvault.zones.cleaning import clean, text_of
from feedvault.zones.comments import comments_text
from feedvault.zones.declared_text import DeclaredText, declared_text
from feedvault.zones.density import densest_zone
from feedvault.zones.details import with_details
from feedvault.zones.model import Model, shipped_model
from feedvault.zones.page import DOUBTED_CONFIDENCE, GOOD_CONFIDENCE, Page
from feedvault.zones.parsed_page import ParsedPage
from feedvault.zones.rereading import CheckedSelection, checked_selection
from feedvault.zones.selection import Selection, select
from feedvault.zones.template import Template
from feedvault.zones.walk import outline_of
from feedvault.zones.walls import WITHOUT_ARTICLE, obstacle
from feedvault.zones.witnesses import Doubt, Witnesses

METHODS = ("auto", "density")
WALL_CONFIDENCE = 0.1
DECLARED_CONFIDENCE = 0.75


def extract(
    html: bytes | str,
    *,
    url: str | None = None,
    title: str | None = None,
    description: str | None = None,
    method: str | None = "auto",
    content_type: str | None = None,
    content: str | None = None,
    language: str | None = None,
    signifiers: Signifiers | None = None,
    template: Template | None = None,
    zone: str | None = None,
) -> Page:
    """The article, comments and related zones of a page.

    `title`, `description` and `content` (HTML) are the feed item's, and `template` is its
    channel's. `zone` is the XPath of an element known to hold the article. `method="density"` is
    Oita and Senellart's rule alone.

    No page raises an error. One that is unreadable, over a limit or not an article comes back with
    a `confidence` below GOOD_CONFIDENCE and a `reason`.
    """
    if not isinstance(html, bytes | bytearray | str):
        raise UsageError(f"extract needs a page's bytes or text, not {type(html).__name__}")
    if method is not None and method not in METHODS:
        raise UsageError(f"Unknown extraction method {method!r}: use {' or '.join(METHODS)}")
    try:
        root = parse(html, content_type)
    except PageError as error:
        return Page(title=title, reason=str(error))
    parsed = ParsedPage(root, url, title, description, language, signifiers, method != "density")
    if method == "density":
        return _page_of(parsed, _by_density(parsed))
    return read_page(parsed, shipped_model(), content, template, _box_at(parsed, zone))[0]


def read_page(
    parsed: ParsedPage,
    model: Model,
    content: str | None = None,
    template: Template | None = None,
    zone: int | None = None,
) -> tuple[Page, CheckedSelection]:
    """The data object, and the reading of the page's markup that it was made from or displaced."""
    witnesses = Witnesses(parsed.summary, content, template)
    checked = checked_selection(parsed, model, witnesses, zone)
    page = _page_of(checked.parsed, checked.selection, checked.doubt)
    trusted = page.reason is None and bool(page.text)
    declared = declared_text(checked.parsed, checked.selection.blocks, witnesses, trusted)
    if declared is None:
        return page, checked
    if declared.is_shown(checked.parsed):
        selection = select(checked.parsed, model, declared.words)
        selection = replace(selection, method=checked.selection.method)
        doubt = witnesses.doubt(checked.parsed, selection)
        checked = replace(checked, selection=selection, doubt=doubt)
        return _page_of(checked.parsed, selection, doubt), checked
    return _with_declared_text(page, parsed, declared, witnesses), checked


def from_feed(content_html: str | None, url: str | None = None, title: str | None = None) -> Page:
    """An item's own content as a data object, for when its page cannot be had."""
    try:
        outline = outline_of(parse(f"<body>{content_html or ''}"))
    except PageError as error:
        return Page(title=title, method="feed", reason=str(error))
    chosen = range(len(outline.blocks))
    if chosen and title and outline.blocks[0].words == words(title):
        chosen = chosen[1:] or chosen
    text, cleaned = text_of(outline, chosen), clean(outline, 0, chosen, url)
    return Page(
        text=text,
        html=cleaned.html,
        title=title,
        links=cleaned.links,
        images=cleaned.images,
        language=detect_language(text or title or ""),
        method="feed",
        confidence=GOOD_CONFIDENCE if cleaned.html else 0.0,
        reason=None if cleaned.html else "no article: the item has no content",
    )


def _page_of(parsed: ParsedPage, selection: Selection, doubt: Doubt | None = None) -> Page:
    """The data object for a choice of blocks. A wall's wording is no article's text."""
    reason = obstacle(parsed, selection)
    if reason and reason.startswith(WITHOUT_ARTICLE):
        selection = replace(selection, blocks=[], zone=None)
    if reason:
        confidence = WALL_CONFIDENCE if selection.blocks else 0.0
    elif doubt:
        reason, confidence = doubt.reason, DOUBTED_CONFIDENCE
    else:
        confidence = GOOD_CONFIDENCE + (1 - GOOD_CONFIDENCE) * selection.mean_belief(parsed)
    return Page(
        text=text_of(parsed.outline, selection.blocks),
        comments_text=comments_text(parsed.outline, parsed.threads),
        method=selection.method,
        confidence=round(confidence, 3),
        reason=reason,
    ).deferring(partial(with_details, parsed, selection))


def _by_density(parsed: ParsedPage) -> Selection:
    outline = parsed.outline
    zone = densest_zone(outline, parsed.matches, parsed.headline)
    held = range(0) if zone is None else range(outline.boxes[zone].start, outline.boxes[zone].end)
    belief = [0.5 * (at in held) for at in range(len(outline.blocks))]
    return Selection([at for at in held if at != parsed.headline], zone, belief, "density")


def _box_at(parsed: ParsedPage, xpath: str | None) -> int | None:
    """The box of the element at an XPath, or of the nearest one around it."""
    if not xpath:
        return None
    try:
        found = next(elements_at(parsed.root, xpath), None)
    except ValueError as error:
        raise UsageError(f"The zone {xpath!r} is not a valid XPath: {error}") from None
    if found is None:
        return None
    boxes = {box.element: at for at, box in enumerate(parsed.outline.boxes)}
    return next((boxes[e] for e in (found, *found.iterancestors()) if e in boxes), None)


def _with_declared_text(
    page: Page, parsed: ParsedPage, declared: DeclaredText, witnesses: Witnesses
) -> Page:
    told = from_feed(declared.html, parsed.url, page.title)
    doubt = witnesses.shortfall(len(declared.words))
    return replace(
        page,
        text=told.text,
        html=told.html,
        links=told.links,
        images=tuple(dict.fromkeys(page.images + told.images)),
        language=told.language or page.language,
        method=declared.method,
        confidence=DOUBTED_CONFIDENCE if doubt else DECLARED_CONFIDENCE,
        reason=doubt.reason if doubt else None,
    )
