"""From a response's bytes to a feed, going by what they hold rather than what they are called."""

import re
import zlib
from dataclasses import replace

from feedvault import urls
from feedvault.errors import FeedError
from feedvault.feeds.json_feed import VERSION, read_json_feed
from feedvault.feeds.links import preview_origin, rehosted
from feedvault.feeds.mending import read_xml
from feedvault.feeds.model import Entry, Feed
from feedvault.feeds.xml_feed import ROOTS, read_xml_feed
from feedvault.markup.decoding import decode

LARGEST_UNPACKED = 50 * 1024 * 1024  # the sitemap protocol's limit, and ample for a feed
LONGEST_JUNK = 4096

_JSON_OBJECT = re.compile(r'\{\s*"')
_OTHER_DOCUMENT = re.compile(rf"<(?:html|{ROOTS})\b", re.IGNORECASE)
_PAGE = re.compile(r"<(?:!doctype\s+html|html|head|body)[\s>]", re.IGNORECASE)


def parse_feed(body: bytes, url: str, content_type: str | None = None) -> Feed:
    """Read the feed that was served from `url`. Raises FeedError if the body holds none."""
    url = urls.split_credentials(url)[0]
    text = decode(unpack(body), content_type).lstrip("\ufeff\x00 \t\r\n")
    if not text:
        raise FeedError("not a feed: the body is empty")
    feed = _read(text, url)
    if feed.cut_off and not feed.entries:
        raise FeedError("the feed is cut off before the end of its first item")
    return _as_published(replace(feed, entries=tuple(filter(_says_anything, feed.entries))))


def unpack(body: bytes) -> bytes:
    """Undo a gzip that no header announced, as with a file named `.xml.gz`."""
    if not body.startswith(b"\x1f\x8b"):
        return body
    try:
        unpacked = zlib.decompressobj(wbits=31).decompress(body, LARGEST_UNPACKED + 1)
    except zlib.error as error:
        raise FeedError(f"the body is damaged gzip ({error})") from None
    if len(unpacked) > LARGEST_UNPACKED:
        raise FeedError(f"the body unpacks to more than {LARGEST_UNPACKED >> 20} MB")
    return unpacked


def _read(text: str, url: str) -> Feed:
    if (start := _start_of_json(text)) is not None:
        return read_json_feed(text[start:], url)
    if document := read_xml(text, ROOTS):
        feed = read_xml_feed(document, url)
        # Pages embed RDF licences, and their scripts may mention any tag.
        doubtful = feed.format == "rdf" or _PAGE.search(document.prologue)
        if not doubtful or any(map(_says_anything, feed.entries)) or (feed.title and feed.site_url):
            return feed
    what = "an HTML page" if _PAGE.search(text) else "no RSS, Atom or JSON Feed in the body"
    raise FeedError(f"not a feed: {what}")


def _says_anything(entry: Entry) -> bool:
    return bool(entry.url or entry.title or entry.content or entry.enclosures)


def _as_published(feed: Feed) -> Feed:
    """A static site that was built for `localhost` is really where its feed is."""
    if not (origin := preview_origin(feed.site_url, feed.url)):
        return feed
    entries = tuple(replace(e, url=rehosted(e.url, origin, feed.url)) for e in feed.entries)
    return replace(feed, site_url=rehosted(feed.site_url, origin, feed.url), entries=entries)


def _start_of_json(text: str) -> int | None:
    found = _JSON_OBJECT.search(text, 0, LONGEST_JUNK)
    if found is None or _OTHER_DOCUMENT.search(text, 0, found.start()):
        return None
    return found.start() if found.start() == 0 or VERSION.search(text) else None
