"""What extraction returns."""

from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from datetime import datetime
from functools import partial
from typing import Literal

EXTRACTOR_VERSION = 3  # raise it when a change may give other text for the same page
GOOD_CONFIDENCE = 0.5  # below this, a page has a `reason` and must not displace a better version
DOUBTED_CONFIDENCE = 0.3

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
    evidence used: `density`, `structure`, `signifiers`, `aligned`, `wrapper`, `json-ld`, `state`,
    `fragment` or `feed`.
    `title` is the item's if one was given, and `headline` is always what the page shows.
    `fingerprint` is this page's contribution to its channel's `Template`.

    Many callers want only the text, so `extract` leaves the details, from `html` on, until one of
    them is read. Until then the page holds on to its parsed tree.
    """

    text: str = ""
    comments_text: str = ""
    method: str = "structure"
    confidence: float = 0.0
    reason: str | None = None
    html: str = ""
    title: str | None = None
    headline: str | None = None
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
    fingerprint: tuple[int, ...] = ()

    def deferring(self, detailed: "Callable[[Page], Page]") -> "Page":
        """This page, with details that `detailed` will add when one of them is first read."""
        page = replace(self)
        for name in DETAILS:
            del vars(page)[name]
        vars(page)[_WORK_OUT] = partial(detailed, self)
        return page

    def complete(self) -> "Page":
        """Work out the details now, and let go of the parsed page."""
        if work_out := vars(self).get(_WORK_OUT):
            detailed = work_out()
            vars(self).update((name, getattr(detailed, name)) for name in DETAILS)
            vars(self).pop(_WORK_OUT, None)
        return self

    def __getstate__(self) -> object:
        return object.__getstate__(self.complete())


@dataclass(frozen=True)
class _Deferred:
    """Stands on the class for a detail, and so is asked only while a page lacks its own value."""

    name: str
    default: object

    def __get__(self, page: Page | None, owner: type) -> object:
        if page is None:
            return self.default
        return vars(page.complete()).get(self.name, self.default)


_WORK_OUT = "_work_out"
READY_AT_ONCE = ("text", "comments_text", "method", "confidence", "reason")
DETAILS = tuple(field.name for field in fields(Page) if field.name not in READY_AT_ONCE)
for _name in DETAILS:
    setattr(Page, _name, _Deferred(_name, getattr(Page, _name)))
