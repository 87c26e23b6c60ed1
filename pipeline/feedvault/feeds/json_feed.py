"""JSON Feed 1 and 1.1. A member of the wrong type counts as absent."""

import json
import re
from typing import Any

from feedvault import urls
from feedvault.errors import FeedError
from feedvault.feeds.dates import DateStyle, parse_date
from feedvault.feeds.elements import resolve_link
from feedvault.feeds.mending import printable
from feedvault.feeds.model import Entry, Feed
from feedvault.feeds.text import as_html, description_text, one_line

Members = dict[str, Any]

VERSION = re.compile(r'"version"\s*:\s*"[^"]*jsonfeed\.org')

_DECODER = json.JSONDecoder(strict=False)  # lets raw line breaks stand in strings
_ITEMS = re.compile(r'"items"\s*:\s*\[')
_BETWEEN_ITEMS = re.compile(r"[\s,]*")


def read_json_feed(text: str, url: str) -> Feed:
    document, cut_off = _load(text)
    items = _objects(document.get("items"))
    declared = "jsonfeed.org" in _text(document, "version")
    if not declared and not ("title" in document and items and all(map(_is_item, items))):
        raise FeedError("not a feed: JSON that is no JSON Feed")
    language = _text(document, "language") or None
    style = DateStyle.of(language, ())
    return Feed(
        url=url,
        format="json",
        title=one_line(_text(document, "title")),
        description=one_line(_text(document, "description")),
        site_url=resolve_link(_text(document, "home_page_url"), url),
        self_url=resolve_link(_text(document, "feed_url"), url),
        language=language,
        entries=tuple(_entry(item, url, style, _authors(document)) for item in items),
        next_url=resolve_link(_text(document, "next_url"), url),
        cut_off=cut_off,
    )


def _load(text: str) -> tuple[Members, bool]:
    """The document, and whether only the items before a break could be read."""
    try:
        return _DECODER.raw_decode(text)[0], False
    except (ValueError, RecursionError) as error:
        problem = FeedError(f"not a feed: broken JSON ({error})")
    opening = _ITEMS.search(text)
    if opening is None:
        raise problem
    document: Members = {}
    try:
        document, at = _DECODER.decode(text[: opening.end()] + "]}"), opening.end()
        while gap := _BETWEEN_ITEMS.match(text, at):
            item, at = _DECODER.raw_decode(text, gap.end())
            document["items"].append(item)
    except (ValueError, RecursionError):
        if not document:
            raise problem from None
    return document, True


def _is_item(members: Members) -> bool:
    return "id" in members and not members.keys().isdisjoint(
        ("url", "content_html", "content_text")
    )


def _entry(item: Members, base: str, style: DateStyle, authors: tuple[str, ...]) -> Entry:
    guid = _text(item, "id")
    summary = as_html(_text(item, "summary"), False)
    content = _text(item, "content_html") or as_html(_text(item, "content_text"), False)
    published, modified = _text(item, "date_published"), _text(item, "date_modified")
    tags = item.get("tags")
    names = (
        [one_line(tag) for tag in tags if isinstance(tag, str)] if isinstance(tags, list) else []
    )
    attached = (resolve_link(_text(one, "url"), base) for one in _objects(item.get("attachments")))
    return Entry(
        url=resolve_link(_text(item, "url") or urls.absolute(guid), base)
        or resolve_link(_text(item, "external_url"), base),
        guid=guid or None,
        title=one_line(_text(item, "title")),
        description=description_text(summary, content),
        content=content or summary,
        published_at=parse_date(published, style) or parse_date(modified, style),
        published_raw=published or modified or None,
        updated_at=parse_date(modified, style),
        authors=_authors(item) or authors,
        categories=tuple(dict.fromkeys(filter(None, names))),
        enclosures=tuple(filter(None, attached)),
    )


def _authors(members: Members) -> tuple[str, ...]:
    people = _objects(members.get("authors")) or _objects([members.get("author")])
    return tuple(filter(None, (one_line(_text(person, "name")) for person in people)))


def _objects(value: object) -> list[Members]:
    return [one for one in value if isinstance(one, dict)] if isinstance(value, list) else []


def _text(members: Members, name: str) -> str:
    value = members.get(name)
    return printable(str(value)).strip() if type(value) in (str, int, float) else ""
