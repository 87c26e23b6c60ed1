"""An item's title, summary, content, authors and categories, as feedparser reads them.

feedparser knows how every dialect types, encodes and spells these. It is handed just those
elements from the mended tree, which spares it decoding and parsing the document a second time,
trying its date formats, and rewriting HTML that is sanitised later anyway.
"""

from dataclasses import dataclass
from html import escape
from typing import Any

from feedparser.api import StrictFeedParser
from lxml import etree

from feedvault.feeds.elements import Children, name_of, text_of
from feedvault.feeds.text import as_html, one_line, title_text

# Each field comes from the first of its elements that is not empty.
TITLES = ("title", "atom:title", "dc:title", "itunes:title", "media:title")
SUMMARIES = (
    *("description", "summary", "atom:summary", "subtitle", "tagline", "dc:description"),
    *("itunes:summary", "media:description"),
)
CONTENTS = ("content:encoded", "content", "atom:content", "xhtml:body", "fullitem")
AUTHORS = ("dc:creator", "author", "atom:author", "itunes:author")
CATEGORIES = ("category", "atom:category", "dc:subject")


@dataclass(frozen=True)
class Prose:
    title: str
    summary: str
    content: str
    authors: tuple[str, ...]
    categories: tuple[str, ...]


def read_prose(children: Children, is_atom: bool) -> Prose:
    reader = StrictFeedParser("", None, "utf-8")
    reader.resolve_relative_uris = reader.sanitize_html = False
    reader.version = "atom10"  # stops it guessing which text is HTML: `text` does that
    reader.unknown_starttag("entry", [])

    summary = children.filled(*SUMMARIES)
    if summary is None and (group := children.filled("media:group")) is not None:
        summary = Children(group, children.base).filled("media:description")
    title, content = children.filled(*TITLES), children.filled(*CONTENTS)
    for name, element in (("title", title), ("summary", summary), ("content", content)):
        if element is not None:
            _replay_text(reader, name, element)
    for element in children.all(*[name for name in AUTHORS if children.text(name)][:1]):
        _replay(reader, "author", element)
    for element in children.all(*CATEGORIES):
        _replay(reader, "category", element)

    entry = reader.entries[0]
    heading = entry.get("title_detail", {})
    typed = is_atom or (title is not None and "type" in title.attrib)
    return Prose(
        title_text(entry.get("title", ""), _is_html(heading) if typed else None),
        _html(entry.get("summary_detail", {})),
        _html(entry.get("content", [{}])[0]),
        _distinct([one.get("name") or one.get("email") for one in entry.get("authors", ())]),
        _distinct([tag.get("label") or tag.get("term") for tag in entry.get("tags", ())]),
    )


def _replay_text(reader: Any, name: str, element: etree._Element) -> None:
    kind = element.get("type") or ("text" if name == "title" else "html")
    text = element.text or ""
    if len(element):
        kind, text = "html", _inner_html(element)
    elif kind.lower() not in ("text", "text/plain") or (name != "title" and "</" in text):
        kind = "html"  # including an unknown type, which feedparser would take for base64
    reader.unknown_starttag(name, [("type", kind), ("mode", element.get("mode", ""))])
    reader.handle_data(text)
    reader.unknown_endtag(name)
    reader.elementstack.clear()


def _replay(reader: Any, name: str, element: etree._Element) -> None:
    reader.unknown_starttag(name, element.items())
    reader.handle_data(element.text or "")
    for child in element.iterchildren(etree.Element):
        if (part := name_of(child).rpartition(":")[2]) in ("name", "email"):
            reader.unknown_starttag(part, [])
            reader.handle_data(text_of(child))
            reader.unknown_endtag(part)
    reader.unknown_endtag(name)


def _inner_html(element: etree._Element) -> str:
    """Markup that the feed embeds as XML, written as HTML."""
    for node in element.iterdescendants(etree.Element):
        node.tag = str(node.tag).replace("}", ":").rpartition(":")[2]
    etree.cleanup_namespaces(element)
    parts = (etree.tostring(child, encoding="unicode", method="html") for child in element)
    return escape(element.text or "", quote=False) + "".join(parts)


def _is_html(detail: dict[str, str]) -> bool:
    return detail.get("type") != "text/plain"


def _html(detail: dict[str, str]) -> str:
    return as_html(detail.get("value", ""), _is_html(detail))


def _distinct(names: list[str | None]) -> tuple[str, ...]:
    texts = (one_line(title_text(name, None)) for name in names if name)
    return tuple(dict.fromkeys(filter(None, texts)))
