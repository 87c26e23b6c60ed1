"""When an article was published, by what its page declares, shows and has in its address."""

import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, time, timedelta
from itertools import chain, islice

from feedvault.dates import DateStyle, date_as_written, in_utc, parse_date
from feedvault.markup.dom import Element
from feedvault.markup.text import element_text
from feedvault.zones.byline import BylineLine
from feedvault.zones.hints import hint, hints_of
from feedvault.zones.parsed_page import ParsedPage

WIDEST_ZONE = timedelta(hours=14)
MAX_TIME_ELEMENTS = 10
MAX_TEXTS = 60

_CHANGED = re.compile(
    r"review|updat|modif|edited|aktuali|geändert|mis à jour|a[ck]?tualiz|aggiorna|bijgewerkt|"
    r"[ou][pd]+dater|päivit|güncel|обновл|更新|수정",
    re.IGNORECASE,
)
_DAY_IN_PATH = re.compile(r"(?<=[/_-])((?:19|20)\d\d)[/-]?(\d\d|[a-z]{3})[/-]?(\d\d)(?=[/_.-]|$)")
PUBLISHED_IN_SCRIPT = re.compile(
    r"""(?:date_?published|publish(?:ed)?_?(?:at|date|time)|pub(?:lication)?_?date)\\?["']?\s*:"""
    r"""\s*\\?["'](\d{4}-\d\d-\d\d[^"'\\]{0,25})""",
    re.IGNORECASE,
)
_OF_OTHERS = hint("comment", "related", "card", "aside", "navigation", "widget")


def publication_time(
    parsed: ParsedPage,
    headline: range,
    article: Sequence[int],
    lines: Sequence[BylineLine],
    style: DateStyle,
) -> datetime | None:
    """The most trusted source gives the day, and the most exact that agrees gives the time.

    The time of a change is a last resort.
    """
    outline, metadata, held = parsed.outline, parsed.metadata, [*headline, *article]
    frame = outline.boxes[outline.enclosing(min(held), max(held)) if held else 0].element
    heading = outline.boxes[outline.blocks[headline[0]].box].element if headline else None
    declared = (_field(text, style) for text in metadata.dates)
    in_address = map(_in_address, (parsed.url, metadata.canonical_url))
    found = chain(
        declared, _shown(lines, style, changes=False), in_address, _marked_in(frame, style)
    )
    best = None
    for moment in filter(None, found):
        if best is None or (_exactness(moment) > _exactness(best) and _agree(best, moment)):
            best = moment
        if _exactness(best) == 2:
            break
    last_resorts = chain(
        _in_scripts(parsed.metadata.tagged["script"]),
        _beside(heading, style),
        _shown(lines, style, changes=True),
    )
    return in_utc(best or next(filter(None, last_resorts), None))


def _field(text: str | None, style: DateStyle) -> datetime | None:
    return date_as_written(text, style) or parse_date(text, style)


def _exactness(moment: datetime) -> int:
    """0 for a day, 1 for a time of day, 2 for a time with its zone."""
    return 0 if moment.time() == time() else 2 if moment.tzinfo else 1


def _agree(rough: datetime, exact: datetime) -> bool:
    gap = abs(rough.replace(tzinfo=None) - exact.replace(tzinfo=None))
    return rough.date() == exact.date() or (_exactness(rough) > 0 and gap <= WIDEST_ZONE)


def _shown(
    lines: Sequence[BylineLine], style: DateStyle, changes: bool
) -> Iterator[datetime | None]:
    """The dates in the lines that speak of a change, or in those that do not."""
    short = (line for line in lines if len(line.block.opening) < 4)
    labels = {line.position + 1: line.text for line in short if not _timed(line)}
    for line in sorted(lines, key=lambda line: line.in_article and len(line.text) > 60):
        label = labels.get(line.position, "")
        lead = re.split(r"\d", line.text if re.search(r"\d", label) else f"{label} {line.text}")[0]
        if bool(_CHANGED.search(lead)) != changes:
            continue
        yield from (_marked_date(e, style) for e in sorted(_timed(line), key=_is_of_a_change))
        yield None if line.is_prose else date_as_written(line.text, style)


def _timed(line: BylineLine) -> list[Element]:
    return [e for e in line.elements if e.tag in ("time", "abbr") or e.get("content")]


def _marked_date(element: Element, style: DateStyle) -> datetime | None:
    """If a template prints the attribute wrongly nobody notices, so a clear text overrules it."""
    text = element_text(element)
    exact = _field(element.get("datetime") or element.get("content") or element.get("title"), style)
    shown = date_as_written(text, style)
    apart = exact and shown and "/" not in text and abs(exact.date() - shown.date()).days > 1
    return shown if apart else exact or shown


def _is_of_a_change(element: Element) -> bool:
    previous, parent = element.getprevious(), element.getparent()
    label = previous.tail if previous is not None else None if parent is None else parent.text
    marks = f"{element.get('class')} {element.get('itemprop')} {(label or '')[-30:]}"
    return bool(_CHANGED.search(marks)) and "publish" not in marks.lower()


def _marked_in(frame: Element, style: DateStyle) -> Iterator[datetime | None]:
    """`time` elements further from the headline, or hidden. A whole page has too many others."""
    for element in islice(frame.iter("time"), MAX_TIME_ELEMENTS):
        hints = 0
        for around in element.iterancestors():
            if around is frame:
                break
            hints |= hints_of(f"{around.tag} {around.get('class', '')}")
        sure = "publish" in f"{element.get('class')} {element.get('itemprop')}".lower()
        if not (hints & _OF_OTHERS or _is_of_a_change(element)) and (sure or frame.tag != "body"):
            yield _marked_date(element, style)


def _beside(headline: Element | None, style: DateStyle) -> Iterator[datetime | None]:
    """Dates in the small boxes around the headline, of which the outline may have left some out."""
    if headline is None:
        return
    for around in islice(headline.iterancestors(), 2):
        texts = list(islice(around.itertext(), MAX_TEXTS))
        if len(texts) < MAX_TEXTS and not _CHANGED.search(" ".join(texts)):
            short = (text for text in texts if len(text.strip()) < 40 and text != headline.text)
            yield from (date_as_written(text, style) for text in short)


def _in_address(url: str | None) -> datetime | None:
    found = _DAY_IN_PATH.search(url or "")
    return parse_date(f"{found[1]} {found[2]} {found[3]}") if found else None


def _in_scripts(scripts: Iterable[Element]) -> Iterator[datetime | None]:
    """A script's data count if they have one such date, as teasers would bring others."""
    found = {text for script in scripts for text in PUBLISHED_IN_SCRIPT.findall(script.text or "")}
    if len({text[:10] for text in found}) == 1:
        yield date_as_written(max(sorted(found), key=len))
