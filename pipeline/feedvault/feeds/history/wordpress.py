"""WordPress pages any feed by `paged=N`, and answers 404 past the end."""

import re

from w3lib.url import add_or_replace_parameter, url_query_parameter

from feedvault.feeds.model import Feed

# Security plugins remove the generator, but not the shape of addresses and GUIDs.
ADDRESS = re.compile(r"/feed(?:/(?:atom|rss2?|rdf))?/?(?:$|\?)|[?&](?:feed=(?:rss|atom)|paged=)")
GUID = re.compile(r"[?&]p=\d+$")


def next_page(feed: Feed) -> str | None:
    if not feed.entries or not _is_wordpress(feed):
        return None
    page = url_query_parameter(feed.url, "paged") or ""
    number = int(page) if re.fullmatch(r"\d{1,9}", page) else 1
    return add_or_replace_parameter(feed.url, "paged", str(number + 1))


def _is_wordpress(feed: Feed) -> bool:
    return bool(
        "wordpress" in feed.generator.lower()
        or ADDRESS.search(feed.url)
        or GUID.search(feed.entries[0].guid or "")
    )
