"""Names, text and links of a feed's elements, whatever prefixes and bases the publisher chose."""

from collections import defaultdict
from dataclasses import dataclass
from functools import lru_cache
from urllib.parse import urljoin

from lxml import etree

from feedvault import urls
from feedvault.feeds.links import resolve_link
from feedvault.feeds.text import without_cdata

# By namespace, without its scheme, case or final "/" and "#", in all of which feeds vary.
PREFIXES = {
    "www.w3.org/2005/atom": "atom",
    "purl.org/atom/ns": "atom",
    "purl.org/rss/1.0": "",
    "my.netscape.com/rdf/simple/0.9": "",
    "purl.org/dc/elements/1.1": "dc",
    "purl.org/dc/terms": "dcterms",
    "purl.org/rss/1.0/modules/content": "content",
    "purl.org/rss/1.0/modules/slash": "slash",
    "purl.org/syndication/thread/1.0": "thr",
    "purl.org/syndication/history/1.0": "fh",
    "wellformedweb.org/commentapi": "wfw",
    "rssnamespace.org/feedburner/ext/1.0": "feedburner",
    "search.yahoo.com/mrss": "media",
    "www.itunes.com/dtds/podcast-1.0.dtd": "itunes",
    "www.w3.org/1999/xhtml": "xhtml",
}
XML_BASE = "{http://www.w3.org/XML/1998/namespace}base"
RELATIONS_OF_HTML = frozenset({"nofollow", "noopener", "noreferrer", "external"})


@dataclass(frozen=True)
class Link:
    url: str
    rel: str
    type: str
    count: str | None


class Children:
    """An element's own children by lower-case name, such as "pubdate" or "dc:date".

    Grandchildren are left out, so an image's or a source's title is never taken for the item's.
    """

    def __init__(self, parent: etree._Element, base: str, native: str = "") -> None:
        """Names with the prefix `native` lose it, as "atom:title" does within an Atom feed."""
        self.parent = parent
        self.base = _base_within(parent, base)
        self._named: defaultdict[str, list[etree._Element]] = defaultdict(list)
        for child in parent.iterchildren(etree.Element):
            name = name_of(child).removeprefix(f"{native}:")
            self._named[name].append(child)

    def all(self, *names: str) -> list[etree._Element]:
        return [element for name in names for element in self._named.get(name, ())]

    def filled(self, *names: str) -> etree._Element | None:
        """The first that is not empty, by the order of `names`."""
        return next((e for e in self.all(*names) if len(e) or (e.text or "").strip()), None)

    def texts(self, *names: str) -> list[str]:
        return [text for element in self.all(*names) if (text := text_of(element))]

    def text(self, *names: str) -> str | None:
        return next(iter(self.texts(*names)), None)

    def url(self, *names: str) -> str | None:
        """The first address that one of these elements holds."""
        found = (self.resolve(_address_in(element), element) for element in self.all(*names))
        return next(filter(None, found), None)

    def links(self) -> list[Link]:
        """Links in Atom's form, which RSS borrows."""
        return [
            Link(
                url,
                rel=_relation(element),
                type=(element.get("type") or "").lower(),
                count=attribute(element, "count"),
            )
            for element in self.all("link", "atom:link")
            if (url := self.resolve(element.get("href"), element))
        ]

    def resolve(self, link: str | None, element: etree._Element) -> str | None:
        return resolve_link(link, _base_within(element, self.base))


def name_of(element: etree._Element) -> str:
    return _standard_name(str(element.tag), element.prefix)


def text_of(element: etree._Element) -> str:
    text = "".join(element.itertext()) if len(element) else element.text or ""
    return without_cdata(text).strip()


def attribute(element: etree._Element, name: str) -> str | None:
    """An attribute by its lower-case name, in any namespace."""
    for key, value in element.items():
        if key.lower().replace("}", ":").rpartition(":")[2] == name:
            return value
    return None


def _address_in(element: etree._Element) -> str | None:
    if len(element) and (href := element[0].get("href")):
        return href
    # A tool that took the feed for HTML has closed <link> at once, and left its text behind it.
    behind = (element.tail or "").strip()
    return text_of(element) or attribute(element, "resource") or urls.absolute(behind)


def _relation(link: etree._Element) -> str:
    """Atom lets a relation be a whole address, and HTML's habits add words such as "nofollow"."""
    words = [w for w in (link.get("rel") or "").lower().split() if w not in RELATIONS_OF_HTML]
    return words[0].rpartition("/")[2] if words else "alternate"


def _base_within(element: etree._Element, base: str) -> str:
    try:
        return urljoin(base, stated.strip()) if (stated := element.get(XML_BASE)) else base
    except ValueError:
        return base


@lru_cache(maxsize=1024)
def _standard_name(tag: str, prefix: str | None) -> str:
    namespace, _, name = tag.lower().rpartition("}")
    prefix = PREFIXES.get(namespace.rpartition("://")[2].rstrip("/#"), prefix)
    return f"{prefix.lower()}:{name}" if prefix else name
