"""Feeds that link to their past: RFC 5005's archived and paged feeds, and JSON Feed's next_url."""

from feedvault.feeds.model import Feed


def older_archive(feed: Feed) -> str | None:
    return feed.archive_url


def next_page(feed: Feed) -> str | None:
    # Some servers link one empty page to the next for ever.
    return feed.next_url if feed.entries else None


def previous_page(feed: Feed) -> str | None:
    """The RFC does not say which way time runs, and some live feeds are the last page."""
    return feed.previous_url if feed.entries else None
