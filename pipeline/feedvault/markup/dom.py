"""One way to parse a page, so that an XPath means the same to everyone who reads it."""

import html as entities
import re
import threading
from collections.abc import Mapping
from itertools import pairwise
from typing import Any, TypeAlias, cast

from lxml import etree

from feedvault.errors import PageError
from feedvault.markup.decoding import as_utf8, encoded_once

Element: TypeAlias = etree._Element

MAX_PAGE_BYTES = 20 * 1024 * 1024
MAX_TAGS = 500_000
MAX_DEPTH = 240  # libxml2 stops reading at 256, and Python's recursion is safe below that
MAX_OPEN_TAGS = 50_000  # libxml2 searches all open tags for each stray end tag

HEAD_TAGS = frozenset({"title", "meta", "link", "base", "style", "script", "noscript", "template"})
RAW_TEXT_TAGS = frozenset({"script", "style", "xmp", "iframe", "noembed", "noframes"})
VOID_TAGS = frozenset({"area", "base", "br", "col", "hr", "img", "input", "link", "meta", "param"})
NEWER_VOID_TAGS = ("wbr", "embed", "source", "track")  # libxml2 takes them for containers
BINARY_SIGNATURES = (b"%PDF-", b"\x89PNG", b"\xff\xd8\xff", b"GIF8", b"PK\x03\x04", b"\x1f\x8b")

_UNPRINTABLE = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ufffe\uffff]")
_PLAIN_PATH = re.compile(r"(?:/[a-z][a-z0-9-]{0,60}(?:\[\d+\])?)+")
_parsers = threading.local()


def parse(html: bytes | str, content_type: str | None = None) -> Element:
    """The `html` element of a page or fragment, without comments. It always has a `body`.

    Raises PageError for a binary file and for a page over MAX_PAGE_BYTES or MAX_TAGS.
    """
    if len(html) > MAX_PAGE_BYTES:
        raise PageError(f"The page is larger than the limit of {MAX_PAGE_BYTES >> 20} MB")
    if isinstance(html, bytes) and html.startswith(BINARY_SIGNATURES):
        raise PageError("The page is a binary file, not HTML")
    if isinstance(html, str):
        data = html.lstrip("\ufeff").encode(errors="replace")
    else:
        data = as_utf8(html, content_type)
    if len(data) > MAX_TAGS and data.count(b"<") > MAX_TAGS:
        raise PageError(f"The page has more tags than the limit of {MAX_TAGS:,}")
    root = _read(encoded_once(data))
    _gather_body(root)
    for element in list(root.iter(*NEWER_VOID_TAGS)):
        _empty_into_parent(element)
    return root


def body_of(root: Element) -> Element:
    body = root.find("body")
    return root if body is None else body


def xpath_of(element: Element) -> str:
    """An absolute path that finds the element again in a fresh parse of the same page."""
    path = element.getroottree().getpath(element)
    if _PLAIN_PATH.fullmatch(path):
        return path
    # A name such as `o:p` would be read as a namespace, so the steps are numbered instead.
    nodes = [element, *element.iterancestors()]
    steps = [f"/*[{parent.index(child) + 1}]" for child, parent in pairwise(nodes)]
    return "/html" + "".join(reversed(steps))


def _new_parser(huge: bool) -> etree.HTMLParser:
    return etree.HTMLParser(
        encoding="utf-8", remove_comments=True, remove_pis=True, collect_ids=False, huge_tree=huge
    )


def _read(data: bytes) -> Element:
    if not hasattr(_parsers, "usual"):
        _parsers.usual = _new_parser(huge=False)
    parser = _parsers.usual
    root = cast("Element | None", etree.fromstring(data, parser))
    if any(error.type_name == "ERR_RESOURCE_LIMIT" for error in parser.error_log):
        limiter: Any = _DepthLimiter()  # lxml's stubs want methods that lxml does not
        rewriter = etree.HTMLParser(encoding="utf-8", huge_tree=True, target=limiter)
        root = etree.fromstring(etree.fromstring(data, rewriter), _new_parser(huge=True))
    return parser.makeelement("html") if root is None else root


class _DepthLimiter:
    """A parser target that writes a page out again, closing tags that were left open too long."""

    def __init__(self) -> None:
        self.parts: list[str] = []
        self.open: list[tuple[str, int]] = []  # each tag open in the output, with its source depth
        self.depth = 0

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        self.depth += 1
        if self.depth > MAX_OPEN_TAGS:
            raise PageError(f"The page leaves more than {MAX_OPEN_TAGS:,} tags open")
        if len(self.open) >= MAX_DEPTH:
            while len(self.open) > MAX_DEPTH // 2:
                self.parts.append(f"</{self.open.pop()[0]}>")
        written = "".join(f' {k}="{entities.escape(v)}"' for k, v in attributes.items())
        self.parts.append(f"<{tag}{written}>")
        if tag not in VOID_TAGS:
            self.open.append((tag, self.depth))

    def end(self, tag: str) -> None:
        if self.open and self.open[-1][1] == self.depth:
            self.parts.append(f"</{self.open.pop()[0]}>")
        self.depth -= 1

    def data(self, data: str) -> None:
        raw = self.open and self.open[-1][0] in RAW_TEXT_TAGS
        self.parts.append(data if raw else entities.escape(data, quote=False))

    def close(self) -> bytes:
        return "".join(self.parts).encode()


def _gather_body(root: Element) -> None:
    """Move into `body` what browsers show there and libxml2 leaves in `head` or after the end."""
    body = root.find("body")
    if body is None:
        body = etree.SubElement(root, "body")
    strays = [child for child in root.iterfind("head/*") if child.tag not in HEAD_TAGS]
    body[:0] = strays
    late = [*body.itersiblings(), *root.itersiblings()]
    if body.tail and body.tail.strip():
        holder = root.makeelement("div")
        holder.text, body.tail = printable(body.tail), None
        late.insert(0, holder)
    for element in late:
        body.append(element)
        for wrapper in list(element.iter("html", "head", "body")):
            wrapper.tag = "div"


def _empty_into_parent(element: Element) -> None:
    parent = element.getparent()
    if parent is None or not (element.text or len(element)):
        return
    children, tail = list(element), printable(element.tail or "")
    element.text, element.tail = None, printable(element.text or "")
    for child in reversed(children):
        element.addnext(child)
    last = children[-1] if children else element
    last.tail = printable(last.tail or "") + tail


def printable(text: str) -> str:
    """The text without the control characters that lxml refuses and terminals obey."""
    return text if text.isprintable() else _UNPRINTABLE.sub("", text)
