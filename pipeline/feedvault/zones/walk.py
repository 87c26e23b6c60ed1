"""The one walk over a parsed page, which makes its outline."""

import re

from feedvault.markup.dom import Element, body_of, printable
from feedvault.markup.formulas import FORMULA_TAGS, formula_text, index_text
from feedvault.markup.text import BLOCK_TAGS, UNSEEN_TAGS
from feedvault.semantics.tokens import words
from feedvault.urls import host
from feedvault.zones.hints import TAG_HINTS, UNSEEN, hint, hints_of
from feedvault.zones.listings import listing_text
from feedvault.zones.margins import CONTAINER_TAGS, OUTSIDE_ARTICLES, Margins
from feedvault.zones.outline import HEADINGS, OPENING_CHARS, Block, Boundary, Box, Outline

SKIPPED_TAGS = UNSEEN_TAGS | {"button", "input", "link", "meta", "rt", "rp", "annotation"}
CONTROL_TAGS = frozenset({"button", "input", "select", "textarea"})
EMPHASIS_TAGS = frozenset({"b", "strong", "em", "i", "small"})
NAMING_ATTRIBUTES = frozenset({"id", "role", "itemprop", "data-testid", "data-component"})
TELLING_ATTRIBUTES = NAMING_ATTRIBUTES | {"style", "hidden", "itemtype"}
NOT_IN_A_DATA_ROW = ("p", "div", "table", "br", "ul", "ol", "pre", "h1", "h2", "h3", "blockquote")
TAG_ADDRESS = re.compile("/(?:tags?|category|categories|label)/.")

_HIDDEN, _DATE, _TAGS, _CODE = hint("hidden"), hint("date"), hint("tags"), hint("code")
_HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden")
_NOTE_MARK = re.compile(r"\s*[\[(]?(?:\w{0,4} ?\d{1,3}|[*†‡※]{1,3}|[a-z]|[ivx]+)[\])]?\s*")
_LINE_BREAK, _CELL_BREAK = "\0", "\1"  # the parser lets neither through
_BREAKS = re.compile(" ?([\0\1])[\0\1 ]*")


def outline_of(
    root: Element, url: str | None = None, margins: Margins | None = None, noscript: bool = False
) -> Outline:
    """The outline of a page, without the boxes that `margins` takes."""
    body = body_of(root)
    skipped = SKIPPED_TAGS - {"noscript"} if noscript else SKIPPED_TAGS
    walker = _Walker(body, host(url or "").removeprefix("www."), margins, skipped)
    walker.read_content(body, body.text)
    return walker.finish()


def fragment_of(element: Element) -> str:
    """The name by which a link's `#fragment` leads to the element."""
    return element.get("id") or element.get("name", "")


def is_hidden(element: Element) -> bool:
    names = element.keys()
    if "style" in names and _HIDING_STYLE.search(element.get("style", "")):
        return True
    return "hidden" in names


class _Walker:
    """The hottest loop of extraction, so it makes few calls."""

    def __init__(
        self, body: Element, site: str, margins: Margins | None, skipped: frozenset[str]
    ) -> None:
        self.site, self.margins, self.skipped = site, margins, skipped
        self.boxes = [Box(body, "body", -1, 0, 0, "", 0)]  # its classes describe the whole page
        self.blocks: list[Block] = []
        self.note_marks: dict[str, int] = {}
        self.box, self.depth, self.around = 0, 1, 0
        self.boundary: Boundary = (body, False)
        self.parts: list[str] = []
        self.links = self.link_chars = self.outward_links = 0
        self.emphasis_chars = self.inline_hints = self.images = 0
        self.all_images = self.all_controls = 0
        self.in_link = self.in_emphasis = False
        self.mode = ""  # `pre` or `tr` while inside one, where nested boxes do not end the block

    def finish(self) -> Outline:
        self.flush()
        self.boxes[0].end, self.boxes[0].after = len(self.blocks), len(self.boxes)
        return Outline(self.boxes, self.blocks, self.note_marks)

    def read_box(self, element: Element, tag: str) -> None:
        if self.parts:
            self.flush()
        nested, text = len(element), element.text
        if not nested and (not text or text.isspace()) and tag not in ("td", "th"):
            self.boundary = (element, True)
            return
        classes, hints = names_of(element, tag)
        outer, around, blocks, boxes = self.box, self.around, self.blocks, self.boxes
        may_be_margin = hints & OUTSIDE_ARTICLES and nested and tag in CONTAINER_TAGS
        if hints & UNSEEN or (may_be_margin and self.leaves_unread(element, hints)):
            self.boundary = (element, True)
            return
        box = Box(element, tag, outer, self.depth, hints, classes, len(blocks))
        self.box, self.boundary, self.around = len(boxes), (element, False), around | hints
        self.depth += 1
        boxes.append(box)
        images, controls = self.all_images, self.all_controls
        if tag == "pre" or (tag == "tr" and next(element.iter(*NOT_IN_A_DATA_ROW), None) is None):
            self.mode = tag
        if (tag == "table" or around & _CODE or hints & _CODE) and (code := self.listing(box)):
            box.tag = self.mode = "pre"
            self.add(code)
        elif nested:
            self.read_content(element, text)
        elif text:
            self.add(text)
        if self.parts:
            self.flush()
        box.end, box.after = len(blocks), len(boxes)
        box.images, box.controls = self.all_images - images, self.all_controls - controls
        self.box, self.boundary, self.around = outer, (element, True), around
        self.depth -= 1
        self.mode = ""

    def leaves_unread(self, element: Element, hints: int) -> bool:
        if self.note_marks and any(fragment_of(e) in self.note_marks for e in element.iter()):
            return False
        return self.margins is not None and self.margins.take(element, hints, self.around)

    def listing(self, box: Box) -> str | None:
        hints = box.hints | self.boxes[box.parent].hints
        may_be = box.tag == "table" or (hints & _CODE and box.tag in ("div", "ol", "code"))
        return listing_text(box.element, hints) if may_be else None

    def read_content(self, element: Element, text: str | None) -> None:
        """`text` is the element's own, which lxml would decode again if it were asked again."""
        if text and (self.parts or self.mode or not text.isspace()):
            self.add(text)
        for child in element[:]:  # a slice is cheaper to make than lxml's iterator
            tag = child.tag
            if tag in BLOCK_TAGS and not self.mode:
                self.read_box(child, tag)
            elif tag == "br":
                self.break_line(child)
            elif tag in FORMULA_TAGS and (formula := formula_text(child)):
                self.add(formula)
            elif tag == "img":
                self.images += 1
                self.all_images += 1
            elif tag not in self.skipped:
                self.read_inline(child, tag)
            elif tag == "button" and self.boxes[self.box].tag in HEADINGS:
                self.read_content(child, child.text)  # the question of an accordion
            elif tag in CONTROL_TAGS:
                self.all_controls += 1
            text = child.tail
            if text and (self.parts or self.mode or not text.isspace()):
                self.add(text)

    def read_inline(self, element: Element, tag: str) -> None:
        if tag == "a" and not self.in_link and (address := element.get("href")) is not None:
            self.links += 1
            if address.startswith("http") and not (self.site and self.site in address):
                self.outward_links += 1
            elif TAG_ADDRESS.search(address):
                self.inline_hints |= _TAGS
            if "#" in address and self.parts and _NOTE_MARK.fullmatch(element.text_content()):
                self.note_marks.setdefault(address.partition("#")[2] or "#", len(self.blocks))
            self.in_link = True
            self.read_phrase(element, tag)
            self.in_link = False
        elif tag in EMPHASIS_TAGS and not self.in_emphasis:
            self.in_emphasis = True
            self.read_phrase(element, tag)
            self.in_emphasis = False
        elif (
            tag in ("sup", "sub")
            and self.parts
            and (index := index_text(element, self.parts[-1][-1:]))
        ):
            self.add(index)
        elif tag in BLOCK_TAGS:
            self.read_phrase(element, tag)
            self.parts.append(_CELL_BREAK if self.mode == "tr" else _LINE_BREAK)
        elif len(element) and not self.mode and element[0].tag in BLOCK_TAGS:
            self.read_box(element, tag)  # a `span` or a custom element that serves as a `div`
        elif not is_hidden(element):
            self.read_phrase(element, tag)

    def read_phrase(self, element: Element, tag: str) -> None:
        text, nested = element.text, len(element)
        if not (text or nested):
            return
        hints = hints_of(classes) if (classes := element.get("class")) else 0
        if hints & UNSEEN:
            return
        self.inline_hints |= hints | _DATE if tag == "time" else hints
        if nested:
            self.read_content(element, text)
        elif text and (self.parts or self.mode or not text.isspace()):
            self.add(text)

    def break_line(self, element: Element) -> None:
        """One `br` ends a line and two end a paragraph."""
        parts = self.parts
        if parts and parts[-1].isspace() and not self.mode:
            parts.pop()
        if not parts:
            return
        if parts[-1] == _LINE_BREAK and not self.mode:
            self.flush()
            self.boundary = (element, True)
        else:
            parts.append(_LINE_BREAK)

    def add(self, text: str) -> None:
        self.parts.append(text)
        if self.in_link:
            self.link_chars += len(text.strip())
        if self.in_emphasis:
            self.emphasis_chars += len(text)

    def flush(self) -> None:
        if text := _tidy("".join(self.parts), self.mode == "pre"):
            self.blocks.append(
                Block(
                    text,
                    words(text[:OPENING_CHARS]),
                    self.box,
                    self.boundary,
                    self.links,
                    self.link_chars and min(self.link_chars, len(text)),
                    self.outward_links,
                    self.emphasis_chars and min(self.emphasis_chars, len(text)),
                    self.inline_hints,
                    self.images,
                )
            )
            self.images = 0
        self.parts = []
        self.links = self.link_chars = self.outward_links = 0
        self.emphasis_chars = self.inline_hints = 0


def names_of(element: Element, tag: str) -> tuple[str, int]:
    """A box's classes, and the hints in all its attributes."""
    classes, hints = "", TAG_HINTS.get(tag, 0)
    for name in element.keys():  # noqa: SIM118, as it is no mapping
        if name == "class":
            hints |= hints_of(classes := element.get(name, ""))
        elif name in TELLING_ATTRIBUTES:
            hints |= _attribute_hints(element, tag, name, element.get(name, ""))
    return classes, hints


def _attribute_hints(element: Element, tag: str, name: str, value: str) -> int:
    if name == "itemtype":
        return hint("comment") if value.endswith("/Comment") else 0
    if name not in NAMING_ATTRIBUTES:
        if name == "hidden" or _HIDING_STYLE.search(value):
            return _HIDDEN
        return _CODE if "monospace" in value and "white-space" in value else 0
    # The id of a heading or its section is made of its words, and tells nothing.
    if tag in HEADINGS or value.count("-") >= 4:
        return 0
    hints = hints_of(value.rstrip("0123456789")) & ~UNSEEN
    return 0 if hints and value != "comments" and element.get("class") == "section" else hints


def _tidy(text: str, preformatted: bool) -> str:
    if preformatted:
        return printable(text.replace(_LINE_BREAK, "\n")).strip("\r\n").rstrip()
    text = text.strip()
    if text.isprintable() and "  " not in text:
        return text
    text = " ".join(text.split())
    if text.isprintable():
        return text
    text = _BREAKS.sub(lambda run: "\n" if run[1] == _LINE_BREAK else "\t", text)
    return printable(text).strip(" \n\t\u200b\ufeff")
