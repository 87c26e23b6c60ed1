"""Blogger pages by `start-index`, for the feeds of its that have no `next` link."""

import re

from w3lib.url import add_or_replace_parameters, url_query_parameter

from feedvault.feeds.model import Feed

PAGE_SIZE = 100


def next_page(feed: Feed) -> str | None:
    is_blogger = "blogger" in feed.generator.lower() or "/feeds/posts/" in feed.url
    if not feed.entries or not is_blogger:
        return None
    stated = url_query_parameter(feed.url, "start-index") or ""
    start = int(stated) if re.fullmatch(r"\d{1,9}", stated) else 1
    # By the number received, since Blogger gives fewer than are asked for when it likes.
    parameters = {"start-index": str(start + len(feed.entries)), "max-results": str(PAGE_SIZE)}
    return add_or_replace_parameters(feed.url, parameters)
