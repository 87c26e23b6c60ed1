"""A PDF as an article: its paragraphs, title, authors and date."""

import re
import resource
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from datetime import datetime
from html import escape
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

import psutil

from feedvault.dates import find_date, in_utc
from feedvault.errors import PageError
from feedvault.markup.text import squeeze
from feedvault.semantics.language import detect_language
from feedvault.semantics.tokens import is_unspaced, words
from feedvault.zones import Page
from feedvault.zones.page import DOUBTED_CONFIDENCE

if TYPE_CHECKING:
    from pypdfium2 import PdfDocument, PdfPage

MAX_PAGES = 1000
MAX_CHARACTERS = 3_000_000
MAX_MEMORY = 1 << 30  # bytes, beyond what the process has already
CONFIDENCE = 0.8  # below a teacher's, as there is no markup to learn from
LONGEST_HEADLINE = 200
PARAGRAPH_GAP = 1.35  # times the usual step from one line to the next
FULL_LINE = 0.85  # of the usual width

_LINE = re.compile(r"[^\r\n]+")
_STAMP = re.compile(r"(?:D:)?(\d{8})(\d{6})?(?:([+-]\d\d)'?(\d\d)?)?")
_FILE_NAME = re.compile(r"(?i)\.[a-z]{3,4}$|^(?:microsoft \w+ - |untitled|unknown|anonymous|user$)")
_ENDS_A_SENTENCE = re.compile(r"""[.!?:。！？]["'”’»)]*$""")
_SOFT_BREAK = re.compile("[\x02\xad\ufffe]")  # pdfium's marks for a hyphen at the end of a line


class _Line(NamedTuple):
    text: str
    baseline: float
    height: float


def read_pdf(data: bytes, title: str | None, language: str | None) -> Page:
    """Raises PageError for a file that is damaged or locked, or that has only pictures."""
    import pypdfium2

    try:
        with _memory_limit(), closing(pypdfium2.PdfDocument(data)) as document:
            declared, length = document.get_metadata_dict(), len(document)
            pages = list(_pages(document))
    except pypdfium2.PdfiumError as error:
        raise PageError(f"The page is a PDF, not HTML, and cannot be read: {error}") from None
    paragraphs = list(_paragraphs(_without_running_heads(pages)))
    if not paragraphs:
        raise PageError("The PDF has no text, as when it is a scan")
    named = _declared(declared.get("Title"))
    opening = paragraphs[0]
    is_heading = len(opening) <= LONGEST_HEADLINE and not opening.endswith((".", "。"))
    headline = named or (opening if is_heading else None)
    if len(paragraphs) > 1 and words(opening) == words(title or headline or ""):
        del paragraphs[0]
    text = "\n\n".join(paragraphs)
    cut = len(pages) < length
    return Page(
        text=text,
        html="\n".join(f"<p>{escape(paragraph, False)}</p>" for paragraph in paragraphs),
        title=title or headline,
        headline=headline,
        authors=tuple(filter(None, map(_declared, declared.get("Author", "").split(";")))),
        published_at=_created(declared.get("CreationDate", "")) or _shown_date(paragraphs),
        language=detect_language(text[:5000], language),
        method="pdf",
        confidence=DOUBTED_CONFIDENCE if cut else CONFIDENCE,
        reason=f"too long: {len(pages):,} of the PDF's {length:,} pages were read" if cut else None,
    )


@contextmanager
def _memory_limit() -> Iterator[None]:
    """A small file can inflate without end. The process then dies, and its parent says so."""
    before = resource.getrlimit(resource.RLIMIT_AS)
    with suppress(ValueError):  # a lower limit is in force
        room = psutil.Process().memory_info().vms + MAX_MEMORY
        resource.setrlimit(resource.RLIMIT_AS, (room, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_AS, before)


def _pages(document: "PdfDocument") -> Iterator[list[_Line]]:
    characters = 0
    for number in range(min(len(document), MAX_PAGES)):
        with closing(document[number]) as page:
            yield (lines := _lines(page))
        if (characters := characters + sum(len(line.text) for line in lines)) > MAX_CHARACTERS:
            return


def _lines(page: "PdfPage") -> list[_Line]:
    lines = []
    with closing(page.get_textpage()) as characters:
        last = characters.count_chars() - 1
        for line in _LINE.finditer(characters.get_text_range()):
            if text := squeeze(_SOFT_BREAK.sub("", line[0])):
                _, bottom, _, top = characters.get_charbox(min(line.end() - 1, last), loose=True)
                lines.append(_Line(text, bottom, top - bottom))
    return lines


def _without_running_heads(pages: Sequence[list[_Line]]) -> list[list[_Line]]:
    """Page numbers, and the lines that most pages begin or end with."""

    def shape(line: _Line) -> str:
        return re.sub(r"\d+", "0", line.text) if len(line.text) < 60 else line.text

    counts = Counter(s for page in pages for s in {*map(shape, page[:1] + page[-1:])})
    running = {s for s, count in counts.items() if count > max(len(pages) / 2, 2) or s == "0"}
    kept = []
    for number, page in enumerate(pages):
        # On the first page, what heads the others is the title.
        start = int(number > 0 and len(page) > 2 and shape(page[0]) in running)
        end = len(page) - (len(page) > 2 and shape(page[-1]) in running)
        kept.append(page[start:end])
    return kept


def _paragraphs(pages: Sequence[list[_Line]]) -> Iterator[str]:
    """One ends at a gap, at another size of type, or with a sentence on a short line."""
    lines = [line for page in pages for line in page]
    drops = [above.baseline - below.baseline for above, below in pairwise(lines)]
    steps = sorted(drop for drop in drops if drop > 1)
    step = steps[len(steps) // 4] if steps else 0
    width = sorted(len(line.text) for line in lines)[len(lines) * 3 // 4] if lines else 0
    parts: list[str] = []
    for at, line in enumerate(lines):
        parts += [line.text, "" if line.text[-1] == "-" or is_unspaced(line.text[-1]) else " "]
        is_short = len(line.text) < FULL_LINE * width
        if (
            at == len(drops)
            or drops[at] > PARAGRAPH_GAP * step * max(1, line.height / (step or 1))
            or (is_short and abs(line.height - lines[at + 1].height) > 0.2 * line.height)
            or (is_short and _ENDS_A_SENTENCE.search(line.text))
        ):
            yield "".join(parts).strip()
            parts = []


def _declared(value: str | None) -> str | None:
    """Programs put a file's name or a placeholder where the author left a blank."""
    text = squeeze(value or "")
    return text if text and not _FILE_NAME.search(text) else None


def _created(stamp: str) -> datetime | None:
    if found := _STAMP.match(stamp):
        day, time, hours, minutes = found.groups()
        with suppress(ValueError):
            written = f"{day}T{time or '000000'}{hours or '+00'}{minutes or '00'}"
            return in_utc(datetime.fromisoformat(written))
    return None


def _shown_date(paragraphs: Sequence[str]) -> datetime | None:
    short = (paragraph for paragraph in paragraphs[:5] if len(paragraph) < 60)
    return next(filter(None, map(find_date, short)), None)
