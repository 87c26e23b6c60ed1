"""What extraction returns."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from functools import partial
from types import NoneType
from typing import TYPE_CHECKING, Literal

EXTRACTOR_VERSION = 1  # raise it when a change may give other text for the same page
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
    # The details. A factory leaves no default on the class to hide a missing one from __getattr__.
    html: str = field(default_factory=str)
    title: str | None = field(default_factory=NoneType)
    headline: str | None = field(default_factory=NoneType)
    links: tuple[str, ...] = field(default_factory=tuple)
    images: tuple[str, ...] = field(default_factory=tuple)
    stylesheets: tuple[str, ...] = field(default_factory=tuple)
    authors: tuple[str, ...] = field(default_factory=tuple)
    published_at: datetime | None = field(default_factory=NoneType)
    categories: tuple[str, ...] = field(default_factory=tuple)
    language: str | None = field(default_factory=NoneType)
    canonical_url: str | None = field(default_factory=NoneType)
    zones: tuple[Zone, ...] = field(default_factory=tuple)
    comments: tuple[Comment, ...] = field(default_factory=tuple)
    fingerprint: tuple[int, ...] = field(default_factory=tuple)

    def deferring(self, detailed: "Callable[[Page], Page]") -> "Page":
        """This page, with details that `detailed` will add when one of them is first read."""
        page = object.__new__(Page)
        vars(page).update(
            {name: value for name, value in vars(self).items() if hasattr(Page, name)}
        )
        vars(page)["_pending"] = partial(detailed, self)
        return page

    def complete(self) -> "Page":
        """Work out the details now, and let go of the parsed page."""
        if pending := vars(self).get("_pending"):
            vars(self).update(vars(pending()))
            vars(self).pop("_pending", None)
        return self

    def __getstate__(self) -> dict[str, object]:
        return vars(self.complete())

    if not TYPE_CHECKING:  # so that a misspelt field is still an error to a type checker

        def __getattr__(self, name):
            if name in self.__dataclass_fields__:
                return vars(self.complete())[name]
            raise AttributeError(f"'Page' object has no attribute {name!r}")
