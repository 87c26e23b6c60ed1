"""Data objects: who they are, what was found at each capture, and their parts.

The parts carry the id of the attempt that wrote them. `extractions` is committed last, and a part
counts only if an extraction names its id: as `body_id` for text, zones, tables and postings, and
as `comments_id` for comments.
"""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from feedvault.store.schema.feeds import ArticleKey
from feedvault.store.spec import Reference, TableSpec

Outcome = Literal["good", "doubtful", "feed", "gone", "failed"]
"""An article; a page that may be a wall or an error; the feed's text in place of a page that could
not be had; an archived page that now answers 404 or 410; nothing to keep."""
WHOLE_IN_FEED = "whole in the feed"
"""How the reason begins where the feed's text stands for a post that has no more to it."""


@dataclass(frozen=True)
class ItemSignifiers:
    item_id: str
    revision: int
    captured_at: datetime
    """The item's, by which the rows of recent items are found without reading the others."""
    language: str | None
    concepts: tuple[str, ...]
    ngrams: tuple[str, ...]
    recorded_at: datetime


@dataclass(frozen=True)
class Alias:
    """The object that an article is. It is assigned once."""

    article_key: ArticleKey
    object_id: str
    recorded_at: datetime


@dataclass(frozen=True)
class Claim:
    """An address that led to an article's page, or that the page called canonical.

    The first claim wins. A later article that comes to the same address joins its object if the
    two are alike. The claim holds enough to tell, since that object may not be committed yet.
    """

    address: str
    article_key: ArticleKey
    title: str | None
    sketch: tuple[int, ...]
    recorded_at: datetime


@dataclass(frozen=True, kw_only=True)
class AddedColumns:
    """The columns that `objects` has gained since format 1, and the one place to declare another.

    A field here is stored with each extraction, and shown by the views and by `Version`. Rows that
    were written before it have its default.
    """

    headline: str | None = None
    """The page's own, whatever the feed calls it."""
    changes: tuple[str, ...] | None = None
    """The fields that the publisher changed since the version before. Format 1 did not say."""
    rendered: bool = False
    """The text is from the page as the browser drew it."""


@dataclass(frozen=True)
class CommentRun:
    """Stored comments that follow one another on a page."""

    comments_id: int
    first: int
    """The `position` at which the first of them was stored."""
    length: int
    place: int
    """Its position on this page."""


@dataclass(frozen=True)
class Extraction(AddedColumns):
    """What one capture said of one article. If that was nothing new, it repeats its version."""

    capture_id: str | None
    """Null for an item without a link, which has only the feed's text."""
    address: str | None
    article_key: ArticleKey
    generation: int
    """0 at first, and higher each time it is redone. Only the highest counts."""
    version_id: str
    """A digest of the capture and the article, so it outlives a new generation."""
    bucket: int
    object_id: str | None
    """Null only where it failed and the article has no object."""
    outcome: Outcome
    reason: str | None
    body_id: int | None
    """Null where it failed or is gone. An unchanged page names its neighbour's body."""
    content_hash: str | None
    """Equal for neighbours in time when the publisher changed nothing."""
    comments_id: int | None
    comments_hash: str | None
    feed_id: str | None
    item_id: str | None
    url: str | None
    domain: str | None
    title: str | None
    authors: tuple[str, ...]
    categories: tuple[str, ...]
    concepts: tuple[str, ...]
    language: str | None
    published_at: datetime | None
    captured_at: datetime
    recorded_at: datetime
    method: str | None
    confidence: float | None
    extractor: int
    """The version of the extraction code."""
    next_changes: tuple[str, ...] | None = None
    """Where this was put before a later capture, the `changes` that the later one now has."""
    read_rendered: bool = False
    """This capture was read as drawn. `rendered` is that of the version that it joined."""
    template: tuple[int, ...] | None = None
    """What was known of the site's other pages, so that reading it again gives the same text."""
    ordered_at: datetime | None = None
    """Its place in the object's life, if it follows a capture dated by a clock that ran ahead."""

    comment_runs: tuple[CommentRun, ...] = ()
    """The page's comments, where some were stored before. If empty, all have `comments_id`."""

    @property
    def place(self) -> datetime:
        return self.ordered_at or self.captured_at


@dataclass(frozen=True)
class RedoRequest:
    """An extraction to be made again, since a wrapper learned later may read its page better."""

    version_id: str
    generation: int
    """The request is met once a higher generation exists."""
    bucket: int
    object_id: str


@dataclass(frozen=True)
class Body:
    """An article's wide columns."""

    body_id: int
    text: str
    html: str
    links: tuple[str, ...]
    images: tuple[str, ...]
    stylesheets: tuple[str, ...]
    fingerprint: tuple[int, ...]
    """Hashes of the page's blocks, by which a channel's template is recognised."""


@dataclass(frozen=True)
class StoredZone:
    body_id: int
    position: int
    kind: str
    xpath: str
    """Into the page of the earliest-recorded extraction that names this body."""
    density: float


@dataclass(frozen=True)
class StoredComment:
    """A comment, as it stood on the page where it was first seen."""

    comments_id: int
    position: int
    comment_id: str
    """The same for the same comment at every capture."""
    parent_id: str | None
    object_id: str
    author: str | None
    posted_at: datetime | None
    text: str


SIGNIFIERS = TableSpec("signifiers", ItemSignifiers, key=("captured_at", "item_id", "revision"))
ALIASES = TableSpec(
    "aliases",
    Alias,
    key=("article_key",),
    order=("article_key",),
    indexed=(("article_key",), ("object_id",)),
    row_group_size=4096,
)
CLAIMS = TableSpec(
    "claims",
    Claim,
    key=("address",),
    order=("address",),
    indexed=(("address",),),
    row_group_size=4096,
)
EXTRACTIONS = TableSpec(
    "extractions",
    Extraction,
    key=("captured_at", "version_id", "generation"),
    order=("object_id", "captured_at"),
    followed=True,
    indexed=(("object_id",), ("article_key",), ("version_id",), ("domain", "feed_id")),
    references=(
        Reference("captures", "captured_at, capture_id", "capture_id IS NOT NULL", "capture"),
        Reference("aliases", "article_key, object_id", "object_id IS NOT NULL", "alias"),
        Reference("bodies", "body_id", "body_id IS NOT NULL", "text"),
        Reference("comments", "comments_id", "comments_id IS NOT NULL", "comments"),
    ),
    row_group_size=2048,
)
REDO_REQUESTS = TableSpec(
    "redo_requests", RedoRequest, key=("version_id", "generation"), followed=True
)
BODIES = TableSpec(
    "bodies",
    Body,
    key=("body_id",),
    order=("body_id",),
    row_group_size=128,
    row_group_bytes=256 * 1024,
    parquet_options={"write_statistics": ["body_id"], "use_dictionary": False},
)
ZONES = TableSpec("zones", StoredZone, key=("body_id", "position"), order=("body_id", "position"))
COMMENTS = TableSpec(
    "comments",
    StoredComment,
    key=("comments_id", "position"),
    order=("comments_id", "position"),
    row_group_size=4096,
)
