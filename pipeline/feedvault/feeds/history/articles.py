"""Which of a sitemap's addresses are articles, judged by those that the feed has listed."""

import re
from collections import defaultdict
from collections.abc import Iterable
from datetime import UTC, datetime
from enum import Enum, auto

from feedvault import urls

LISTING = re.compile(
    r"/(?:tags?|categor(?:y|ies|ie|ia)|kategorie|authors?|labels?|topics?|search)/[^/]+$"
    r"|/(?:category|tag)/|/page/?\d+$|/(?:19|20)\d\d(?:/\d\d?){0,2}$"
    r"|[?&](?:paged?|cat|tag|author|page_id)=",
    re.IGNORECASE,
)
STANDING_PAGE = re.compile(
    r"/(?:about|contact|privacy|terms|cookies?)(?:-(?:us|me|policy|of-\w+|and-conditions))?(?:\.\w+)?$"
    r"|/(?:imprint|impressum|datenschutz|kontakt|legal|mentions-legales|search|login|subscribe|faq"
    r"|archives?|tags?|categories|authors|sitemap|feed|404)(?:\.\w+)?$",
    re.IGNORECASE,
)
# Not ".js", which ends more titles than it does a sitemap's files.
NO_PAGE = re.compile(r"\.(?:jpe?g|png|gif|svg|webp|pdf|zip|gz|mp[34]|xml|json|txt)$", re.I)
DATE_IN_PATH = re.compile(r"/((?:19|20)\d\d)[/-](\d\d?)[/-](?:(\d\d?)[/-])?")
SLUG = re.compile(r"\d|[-_].+[-_]")  # a number or three words, where a standing page has a name


class Likelihood(Enum):
    NO = auto()
    IF_DATED = auto()
    """An article only if the page itself gives a publication date."""
    YES = auto()


class ArticleShapes:
    """The folders in which a feed's articles stand, with every number taken for any number."""

    def __init__(self, examples: Iterable[str]) -> None:
        addresses = [urls.address(url) for url in examples if not urls.is_home(url)]
        self._sections = {section for address in addresses for section in _sections(address)}
        self._folders: defaultdict[int, set[tuple[str, ...]]] = defaultdict(set)
        for folders in map(_folders, addresses):
            self._folders[len(folders)].add(folders)

    def judge(self, url: str) -> Likelihood:
        address = urls.address(url)
        if urls.is_home(url) or address in self._sections or NO_PAGE.search(url):
            return Likelihood.NO
        folders = _folders(address)
        alike = self._folders.get(len(folders), set())
        is_standing = STANDING_PAGE.search(address) and not date_in(url)
        if folders in alike and folders and not is_standing:
            return Likelihood.IF_DATED if LISTING.search(address) else Likelihood.YES
        if LISTING.search(address) or is_standing:
            return Likelihood.NO
        if folders in alike:
            return (
                Likelihood.YES if SLUG.search(address.rpartition("/")[2]) else Likelihood.IF_DATED
            )
        # Sites change their permalinks, and a short feed shows few of a site's sections.
        under_same_top = any(known[:1] == folders[:1] for known in self._all_folders() if known)
        possible = not self._folders or len(alike) > 1 or under_same_top or date_in(url)
        return Likelihood.IF_DATED if possible else Likelihood.NO

    def _all_folders(self) -> Iterable[tuple[str, ...]]:
        return (folders for alike in self._folders.values() for folders in alike)


def date_in(url: str) -> datetime | None:
    """The day, or the first of the month, that a permalink spells."""
    found = DATE_IN_PATH.search(url)
    try:
        return found and datetime(int(found[1]), int(found[2]), int(found[3] or 1), tzinfo=UTC)
    except ValueError:
        return None


def _folders(address: str) -> tuple[str, ...]:
    path, _, query = address.partition("?")
    folders = [re.sub(r"\d+", "0", part) for part in path.split("/")[1:]]
    return (*folders, re.sub("=[^&]*", "", query)) if query else tuple(folders[:-1])


def _sections(address: str) -> list[str]:
    parts = address.partition("?")[0].split("/")
    return ["/".join(parts[:end]) for end in range(1, len(parts))]
