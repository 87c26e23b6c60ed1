"""robots.txt, as RFC 9309 reads it, with Crawl-delay."""

import re
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property

from protego import Protego

from feedvault.fetch.messages import Response
from feedvault.fetch.transport import PRODUCT

PARSED_BYTES = 512 * 1024
FRESH_FOR = timedelta(hours=24)
STANDS_IN_FOR = timedelta(days=30)
LONGEST_CRAWL_DELAY = timedelta(days=1).total_seconds()

_AGENT = re.compile(r"^(\s*user-agent\s*:[ \t]*)([a-z_-]+)[^\r\n]*", re.IGNORECASE | re.MULTILINE)


@dataclass(frozen=True)
class Robots:
    """One origin's robots.txt. The text is empty where there is none."""

    text: str
    fetched_at: datetime

    def allows(self, url: str) -> bool:
        return not self.text or self._rules.can_fetch(url, PRODUCT)

    @property
    def crawl_delay(self) -> float:
        return min(self._rules.crawl_delay(PRODUCT) or 0, LONGEST_CRAWL_DELAY)

    @property
    def sitemaps(self) -> tuple[str, ...]:
        return tuple(self._rules.sitemaps)

    def is_fresh(self, now: datetime) -> bool:
        return now - self.fetched_at < FRESH_FOR

    def can_stand_in(self, now: datetime) -> bool:
        """Whether this copy still serves while the file cannot be reached."""
        return now - self.fetched_at < STANDS_IN_FOR

    @cached_property
    def _rules(self) -> Protego:
        return Protego.parse(_AGENT.sub(_whole_token, self.text))


def _whole_token(line: re.Match[str]) -> str:
    """protego takes "feed" for our name and "feedvault/1" for another's. The RFC does neither."""
    return line[1] + (PRODUCT if line[2].lower() == PRODUCT else "other")


def robots_from(response: Response, known: Robots | None) -> Robots | None:
    """The rules in force after a request for robots.txt. None forbids everything for now."""
    if response.transient:
        return known if known and known.can_stand_in(response.captured_at) else None
    text = response.body.decode("utf-8-sig", errors="replace") if response.ok else ""
    # Many sites answer every address with a page, which is not worth remembering.
    has_rules = any(word in text.lower() for word in ("user-agent", "useragent", "sitemap:"))
    return Robots(text if has_rules else "", response.captured_at)
