"""A page read once, as a tree of block-level boxes over a sequence of text blocks."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from feedvault.markup.dom import Element, body_of, printable
from feedvault.markup.text import BLOCK_TAGS, UNSEEN_TAGS
from feedvault.semantics.tokens import words
from feedvault.zones.hints import TAG_HINTS, UNSEEN, hint, hints_of

HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
SKIPPED_TAGS = UNSEEN_TAGS | {"button", "input", "link", "meta", "rt", "rp", "annotation"}
EMPHASIS_TAGS = frozenset({"b", "strong", "em", "i", "small"})
PHRASE_TAGS = EMPHASIS_TAGS | {"a", "br", "img", "code", "sup", "sub", "u"}
NOT_IN_A_DATA_ROW = ("p", "div", "table", "br", "ul", "ol", "pre", "h1", "h2", "h3", "blockquote")
NOT_IN_A_MENU = ("p", "h1", "article", "main")  # a `nav` with these may just be left unclosed

_HIDDEN = hint("hidden")
_HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden")
_LINE_BREAK, _CELL_BREAK = "\0", "\1"  # the parser lets neither through
_BREAKS = re.compile(" ?([\0\1])[\0\1 ]*")

# Where a block begins: just inside an element (False), or just after it (True).
Boundary = tuple[Element, bool]


@dataclass(slots=True)
class Box:
    """A block-level element. It holds the blocks `start:end` and the boxes before `after`."""

    element: Element
    tag: str
    parent: int
    depth: int
    hints: int
    classes: str
    start: int
    end: int = 0
    after: int = 0

    def holds(self, block: int) -> bool:
        return self.start <= block < self.end


@dataclass(slots=True)
class Block:
    """A run of text that no block-level boundary interrupts: the seed's leaf node."""

    text: str
    words: list[str]
    box: int
    boundary: Boundary
    links: int
    link_chars: int
    emphasis_chars: int
    inline_hints: int
    images_before: int


@dataclass(frozen=True)
class Outline:
    """Boxes in document order, the body first, and the blocks that they hold."""

    boxes: list[Box]
    blocks: list[Block]

    def ancestry(self, box: int) -> Iterator[int]:
        """A box and those around it, from the inside out."""
        while box >= 0:
            yield box
            box = self.boxes[box].parent

    def enclosing(self, first: int, last: int) -> int:
        """The lowest block-level common ancestor of two blocks."""
        return next(b for b in self.ancestry(self.blocks[first].box) if self.boxes[b].holds(last))

    def tag(self, block: int) -> str:
        return self.boxes[self.blocks[block].box].tag


def outline_of(root: Element, noscript: bool = False) -> Outline:
    reader = _Reader(SKIPPED_TAGS - {"noscript"} if noscript else SKIPPED_TAGS)
    reader.read_box(body_of(root), "body", 0, "")
    return Outline(reader.boxes, reader.blocks)


def is_hidden(element: Element) -> bool:
    style = element.get("style")
    return bool(style and _HIDING_STYLE.search(style)) or element.get("hidden") is not None


class _Reader:
    """The one walk over the tree. It is the hottest loop of extraction."""

    def __init__(self, skipped: frozenset[str]) -> None:
        self.skipped = skipped
        self.boxes: list[Box] = []
        self.blocks: list[Block] = []
        self.box = -1
        self.boundary: Boundary
        self.parts: list[str] = []
        self.links = self.link_chars = self.emphasis_chars = self.inline_hints = self.images = 0
        self.in_link = self.in_emphasis = self.in_pre = self.in_row = False

    def read_box(self, element: Element, tag: str, hints: int, classes: str) -> None:
        if self.parts:
            self.flush()
        outer = self.box
        depth = self.boxes[outer].depth + 1 if outer >= 0 else 0
        box = Box(element, tag, outer, depth, hints, classes, len(self.blocks))
        self.box, self.boundary = len(self.boxes), (element, False)
        self.boxes.append(box)
        was_pre = self.in_pre
        self.in_pre = was_pre or tag == "pre"
        self.in_row = tag == "tr" and next(element.iter(*NOT_IN_A_DATA_ROW), None) is None
        self.read_content(element)
        if self.parts:
            self.flush()
        box.end, box.after = len(self.blocks), len(self.boxes)
        self.box, self.boundary, self.in_pre, self.in_row = outer, (element, True), was_pre, False

    def read_content(self, element: Element) -> None:
        if text := element.text:
            self.add(text)
        for child in element:
            tag: str = child.tag  # type: ignore[assignment]  # the parser leaves only elements
            if tag not in self.skipped:
                self.read_element(child, tag)
            elif tag == "button" and self.boxes[self.box].tag in HEADINGS:
                self.read_content(child)  # the question of an accordion
            if text := child.tail:
                self.add(text)

    def read_element(self, element: Element, tag: str) -> None:
        if tag == "br":
            self.break_line(element)
            return
        if tag == "img":
            self.images += 1
            return
        classes = element.get("class")
        hints = TAG_HINTS.get(tag, 0) | (hints_of(classes) if classes else 0)
        if hints & UNSEEN:
            return
        if tag in PHRASE_TAGS:
            self.read_inline(element, tag, hints)
        elif self.in_row or (self.in_pre and tag != "pre"):
            self.read_inline(element, tag, hints)
            if tag in BLOCK_TAGS:
                self.parts.append(_CELL_BREAK if self.in_row else _LINE_BREAK)
        elif tag in BLOCK_TAGS or (len(element) and element[0].tag in BLOCK_TAGS):
            if tag != "nav" or next(element.iter(*NOT_IN_A_MENU), None) is not None:
                self.read_box(element, tag, hints | _attribute_hints(element), classes or "")
        elif not is_hidden(element):
            self.read_inline(element, tag, hints)

    def read_inline(self, element: Element, tag: str, hints: int) -> None:
        self.inline_hints |= hints
        if tag == "a" and not self.in_link and element.get("href") is not None:
            self.links += 1
            self.in_link = True
            self.read_content(element)
            self.in_link = False
        elif tag in EMPHASIS_TAGS and not self.in_emphasis:
            self.in_emphasis = True
            self.read_content(element)
            self.in_emphasis = False
        else:
            self.read_content(element)

    def break_line(self, element: Element) -> None:
        """One `br` ends a line and two end a paragraph."""
        parts = self.parts
        if parts and parts[-1].isspace():
            parts.pop()
        if not parts:
            return
        if parts[-1] == _LINE_BREAK and not self.in_pre:
            self.flush()
            self.boundary = (element, True)
        else:
            parts.append(_LINE_BREAK)

    def add(self, text: str) -> None:
        if self.parts or self.in_pre or not text.isspace():
            self.parts.append(text)
            if self.in_link:
                self.link_chars += len(text.strip())
            if self.in_emphasis:
                self.emphasis_chars += len(text)

    def flush(self) -> None:
        if text := _tidy("".join(self.parts), self.in_pre):
            self.blocks.append(
                Block(
                    text,
                    words(text),
                    self.box,
                    self.boundary,
                    self.links,
                    min(self.link_chars, len(text)),
                    min(self.emphasis_chars, len(text)),
                    self.inline_hints,
                    self.images,
                )
            )
            self.images = 0
        self.parts = []
        self.links = self.link_chars = self.emphasis_chars = self.inline_hints = 0


def _attribute_hints(element: Element) -> int:
    hints = 0
    for name in element.keys():  # noqa: SIM118  # an element iterates over its children
        if name in ("id", "role", "itemprop", "data-testid", "data-component"):
            value = element.get(name, "")
            # A long id is a heading's words, which say nothing of its role.
            hints |= hints_of(value) if value.count("-") < 4 and element.tag not in HEADINGS else 0
        elif name in ("style", "hidden") and is_hidden(element):
            hints |= _HIDDEN
    return hints & ~UNSEEN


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
