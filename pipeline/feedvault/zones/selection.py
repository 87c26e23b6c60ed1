"""Weighing the evidence: from the model, the channel and the feed to the article's blocks."""

from dataclasses import dataclass

import numpy as np

from feedvault.markup.dom import body_of, parse
from feedvault.markup.text import element_text
from feedvault.semantics.tokens import words
from feedvault.zones.alignment import align
from feedvault.zones.features import Layout, Values
from feedvault.zones.forest import probability
from feedvault.zones.hints import FURNITURE, hint
from feedvault.zones.model import Model
from feedvault.zones.outline import HEADINGS
from feedvault.zones.reading import Reading
from feedvault.zones.template import Template

# What each piece of evidence adds to a block's log-odds. None is large enough to overrule a model
# that is sure, except that text which the feed also carries is always kept.
PLAIN_IN_BODY = 1.5
IN_WRAPPED_BOX = 4.0
IN_CHANNEL_BOX = 2.0
OUTSIDE_CHANNEL_BOX = -2.0
REPEATED_IN_CHANNEL = -2.5
IN_FEED = 12.0
OUTSIDE_FEED_BOX = -3.0
BEYOND_FEED = -1.0
NEVER = -30.0

MIN_CONTENT_WORDS = 8
MIN_CONTENT_FOUND = 0.6  # with less of it on the page, the feed's content is another text
MIN_AGREEMENT = 0.7  # the share of the article that a box or a text must hold to speak for it
PARTS_OF_A_BODY = HEADINGS | {"p", "ul", "ol", "li", "dl", "dd", "pre", "blockquote", "figure"}
NOT_PLAIN = FURNITURE | hint("meta", "date", "header", "hidden", "contents", "card", "pullquote")


@dataclass(frozen=True)
class Selection:
    """The article's blocks and their box, with the probability given to every block of the page."""

    blocks: list[int]
    zone: int
    belief: list[float]
    method: str


def select(
    reading: Reading,
    model: Model,
    template: Template | None = None,
    content: str | None = None,
    zone: int | None = None,
) -> Selection:
    """`zone` is a box that a wrapper vouches for: the article is inside it, and only there."""
    if not reading.outline.blocks:
        return Selection([], 0, [], "structure")
    layout = Layout(reading.outline, reading.headline, reading.in_comments())
    odds = _without_impossible(layout, model.log_odds(layout, reading.anchors))
    method = "signifiers" if reading.from_item and reading.signifiers else "structure"
    if zone is not None:
        repeated = [bool(template and template.repeats(b)) for b in reading.outline.blocks]
        odds = odds + np.where(repeated, REPEATED_IN_CHANNEL, IN_WRAPPED_BOX * _plain(layout, zone))
        return _decide(layout, np.where(layout.inside(zone), odds, NEVER), "wrapper")
    odds = grown(layout, odds)
    if template:
        odds, method = odds + _channel_evidence(layout, odds, template), "channel"
    if content and (evidence := _feed_evidence(layout, odds, content)) is not None:
        odds, method = odds + evidence, "aligned"
    return _decide(layout, odds, method)


def grown(layout: Layout, odds: Values) -> Values:
    """Inside the article's own box, text with nothing against it gets the benefit of the doubt."""
    return odds + PLAIN_IN_BODY * _plain(layout, _body_box(layout, odds))


def _without_impossible(layout: Layout, odds: Values) -> Values:
    odds = np.where(layout.in_comments, NEVER, odds)
    if layout.headline is not None:
        odds[layout.headline] = NEVER
    return odds


def _body_box(layout: Layout, odds: Values) -> int:
    """The box that most of the article's paragraphs stand in, as opposed to a lone paragraph's."""
    boxes = layout.outline.boxes
    mass = layout.by_box(probability(odds) * (odds > min(0, odds.max() - 1)) * layout.chars)
    box = int(np.where(mass >= 0.85 * mass[0], layout.depth, -1).argmax())
    while boxes[box].tag in PARTS_OF_A_BODY:
        box = boxes[box].parent
    return box


def _plain(layout: Layout, zone: int) -> Values:
    """1 for each block of a box that no furniture inside the box encloses."""
    boxes = layout.outline.boxes
    plain = layout.inside(zone).astype(float)
    for box in boxes[zone + 1 : boxes[zone].after]:
        if box.hints & NOT_PLAIN:
            plain[box.start : box.end] = 0
    if layout.headline is not None and boxes[zone].holds(layout.headline):
        plain[: layout.headline + 2] = 0
        plain /= 2  # a box with the headline in it also has the byline and the footer
    return plain


def _channel_evidence(layout: Layout, odds: Values, template: Template) -> Values:
    mass = probability(odds) * layout.chars
    repeated = np.array([template.repeats(block) for block in layout.outline.blocks])
    evidence = np.zeros(len(odds))
    if mass[repeated].sum() < MIN_AGREEMENT * mass.sum() or (odds[~repeated] > -3).any():
        evidence += REPEATED_IN_CHANNEL * repeated
    box = template.article_box(layout.outline)
    if box is not None:
        inside = layout.inside(box)
        evidence += IN_CHANNEL_BOX * _plain(layout, box)
        if mass[inside].sum() >= MIN_AGREEMENT * mass[~repeated].sum():
            evidence += OUTSIDE_CHANNEL_BOX * ~inside
    return evidence


def _feed_evidence(layout: Layout, odds: Values, content: str) -> Values | None:
    """The page stays the authority: the feed only makes doubtful blocks more or less likely."""
    text = words(element_text(body_of(parse(content))))
    if len(text) < MIN_CONTENT_WORDS:
        return None
    alignment = align(layout.outline.blocks, text)
    covered = np.array(alignment.covered) >= 0.7
    if alignment.found < MIN_CONTENT_FOUND or not covered.any():
        return None
    box = _body_box(layout, np.where(covered, 9.0, NEVER))
    inside = layout.inside(box)
    evidence = IN_FEED * (covered & inside) + 2.0 * (covered & ~inside)
    mass = probability(odds) * layout.chars
    if mass[covered].sum() >= MIN_AGREEMENT * mass.sum():
        worded = np.array([bool(block.opening) for block in layout.outline.blocks])
        evidence += np.where(inside, BEYOND_FEED * worded, OUTSIDE_FEED_BOX) * ~covered
    return evidence


def _decide(layout: Layout, odds: Values, method: str) -> Selection:
    """Take what is more likely than not; failing that, what is likeliest."""
    best = odds.max()
    chosen = np.flatnonzero(odds > (0 if best > 1 else max(best - 1, NEVER / 2))).tolist()
    zone = layout.outline.enclosing(chosen[0], chosen[-1]) if chosen else 0
    while layout.outline.boxes[zone].tag in PARTS_OF_A_BODY:
        zone = layout.outline.boxes[zone].parent
    return Selection(chosen, zone, probability(odds).tolist(), method)
