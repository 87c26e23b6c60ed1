"""The ways in which a feed leads to its older pages. A new one is a file and a line here."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from w3lib.url import url_query_cleaner, url_query_parameter

from feedvault.feeds.history import blogger, rfc5005, wordpress
from feedvault.feeds.model import Feed


@dataclass(frozen=True)
class Scheme:
    older: Callable[[Feed], str | None]
    """The address of the page after this one, if the feed pages in this way."""
    guessed: bool = False
    """The address is computed rather than stated, so a 404 is the end and no broken link."""


SCHEMES: Mapping[str, Scheme] = {
    "archive": Scheme(rfc5005.older_archive),
    "next": Scheme(rfc5005.next_page),
    "previous": Scheme(rfc5005.previous_page),
    "blogger": Scheme(blogger.next_page, guessed=True),
    "wordpress": Scheme(wordpress.next_page, guessed=True),
}
PAGE_PARAMETERS = ("paged", "start-index", "max-results")


def first_page(url: str) -> str:
    """The address of the feed itself, given that of one of its numbered pages."""
    if not any(url_query_parameter(url, name) for name in PAGE_PARAMETERS):
        return url
    return url_query_cleaner(url, PAGE_PARAMETERS, remove=True, unique=False)


def first_older_pages(feed: Feed) -> dict[str, str]:
    """By scheme, where the live feed leads. Addresses are guessed only if it states none."""
    if feed.complete:
        return {}
    found = {name: url for name, scheme in SCHEMES.items() if (url := scheme.older(feed))}
    return {name: url for name, url in found.items() if not SCHEMES[name].guessed} or found
