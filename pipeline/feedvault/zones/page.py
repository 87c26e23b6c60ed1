"""What extraction returns."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

GOOD_CONFIDENCE = 0.5  # below this, a page has a `reason` and must not displace a better version

ZoneKind = Literal["article", "comments", "related"]


@dataclass(frozen=True)
class Zone:
    """A part of a page. The XPath holds for `markup.dom.parse` of the same bytes."""

    kind: ZoneKind
    xpath: str
    density: float


@dataclass(frozen=True)
class Comment:
    """One comment. `parent` is the position, among the page's comments, of the one it answers."""

    author: str | None
    posted_at: datetime | None
    text: str
    parent: int | None = None


@dataclass(frozen=True)
class Page:
    """An article with its context. Addresses are absolute and times are in UTC.

    `text` and `html` leave out the headline. `zones` are in document order. `method` names the
    evidence used: `density`, `structure`, `signifiers`, `channel`, `aligned`, `json-ld` or `feed`.
    `fingerprint` is this page's contribution to its channel's `Template`.
    """

    text: str = ""
    html: str = ""
    title: str | None = None
    links: tuple[str, ...] = ()
    images: tuple[str, ...] = ()
    stylesheets: tuple[str, ...] = ()
    authors: tuple[str, ...] = ()
    published_at: datetime | None = None
    categories: tuple[str, ...] = ()
    language: str | None = None
    canonical_url: str | None = None
    zones: tuple[Zone, ...] = ()
    comments: tuple[Comment, ...] = ()
    comments_text: str = ""
    method: str = "structure"
    confidence: float = 0.0
    reason: str | None = None
    fingerprint: tuple[int, ...] = ()
