"""OPML out. `sources` reads it back, with the other kinds of list."""

from collections.abc import Iterable

from lxml import etree

from feedvault.feeds.mending import printable
from feedvault.feeds.sources import Source


def write_opml(sources: Iterable[Source]) -> bytes:
    opml = etree.Element("opml", version="2.0")
    etree.SubElement(etree.SubElement(opml, "head"), "title").text = "feedvault subscriptions"
    folders = {"": etree.SubElement(opml, "body")}

    def folder(path: str) -> etree._Element:
        if path not in folders:
            parent, _, name = path.rpartition("/")
            folders[path] = etree.SubElement(folder(parent), "outline", text=printable(name))
        return folders[path]

    for source in sources:
        title = printable(source.title or source.url)
        attributes = {"type": "rss", "text": title, "title": title, "xmlUrl": source.url}
        etree.SubElement(folder(source.folder or ""), "outline", attributes)
    return etree.tostring(opml, encoding="UTF-8", xml_declaration=True, pretty_print=True)
