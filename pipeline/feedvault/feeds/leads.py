"""Addresses that may lead to more feeds: blogrolls, and the answers of feed-search services."""

import json
import re
from collections.abc import Iterator

from feedvault import urls
from feedvault.errors import FeedError
from feedvault.feeds.discovery import base_of
from feedvault.feeds.links import resolve_link
from feedvault.feeds.sources import read_sources, source_url
from feedvault.markup.decoding import decode
from feedvault.markup.dom import Element, parse

BLOGROLL = re.compile(
    r"blog-?\s?roll|blog-?\s?list|link-?list|linkcat|widget_links|xoxo|\bfriends\b|blogs (?:i|we) "
    r"|blogoliste|友情链接|友链",
    re.IGNORECASE,
)
HEADINGS = frozenset({"h2", "h3", "h4", "h5", "h6"})
# XFN's words for a link to someone whom the writer knows.
ACQUAINTED = frozenset({"friend", "acquaintance", "contact", "colleague", "co-worker", "met"})
# What search services call a result's address, the feed's before the site's.
ADDRESS_MEMBERS = (
    *("feedurl", "xmlurl", "feedid", "rssurl", "feed", "rss", "url", "link", "website", "siteurl"),
)


def blogroll_links(page: Element, url: str) -> list[str]:
    """The other sites that a page recommends."""
    base = base_of(page, url)
    links = [a for a in page.iter("a") if ACQUAINTED & set((a.get("rel") or "").lower().split())]
    for element in page.iter("div", "ul", "ol", "li", "nav", "aside", "section", *HEADINGS):
        if element.tag not in HEADINGS:
            if BLOGROLL.search(f"{element.get('class', '')} {element.get('id', '')}"):
                links += element.iter("a")
        elif BLOGROLL.search("".join(element.itertext())):
            links += (a for below in list(element.itersiblings())[:1] for a in below.iter("a"))
    found = filter(None, (resolve_link(link.get("href"), base) for link in links))
    return [link for link in dict.fromkeys(found) if site_of(link) != site_of(url)]


def blogroll_files(page: Element, url: str) -> list[str]:
    """The OPML files in which a page publishes its blogroll."""
    found = (
        resolve_link(link.get("href"), base_of(page, url))
        for link in page.iter("link", "a")
        if "blogroll" in (link.get("rel") or "") or (link.get("href") or "").endswith(".opml")
    )
    return list(dict.fromkeys(filter(None, found)))


def listed_addresses(body: bytes, url: str, content_type: str | None = None) -> list[str]:
    """The addresses in JSON, OPML, a text list or a page of links, without credentials."""
    text = decode(body, content_type).strip()
    if text.startswith(("{", "[")):
        try:
            found = list(_in_json(json.loads(text)))
        except (ValueError, RecursionError):
            raise FeedError("the answer is broken JSON") from None
    elif re.search(r"<a\s", text, re.IGNORECASE) and "<outline" not in text:
        links = (resolve_link(link.get("href"), url) for link in parse(text).iter("a"))
        found = [link for link in links if link and site_of(link) != site_of(url)]
    else:
        found = [source.url for source in read_sources(text.encode()).sources]
    return list(dict.fromkeys(urls.split_credentials(link)[0] for link in found))


def site_of(url: str) -> str:
    """The host and port. Unlike a registered domain, it tells apart the blogs of one platform."""
    return re.split("[/?]", urls.address(url))[0]


def _in_json(value: object) -> Iterator[str]:
    if isinstance(value, str):
        if "://" in value and (url := source_url(value.removeprefix("feed/"))):
            yield url
    elif isinstance(value, list):
        for member in value:
            yield from _in_json(member)
    elif isinstance(value, dict):
        members = {name.lower().replace("_", ""): member for name, member in value.items()}
        named = (url for name in ADDRESS_MEMBERS for url in _in_json(members.get(name)))
        if url := next(named, None):
            yield url
        yield from _in_json([one for one in value.values() if isinstance(one, list | dict)])
