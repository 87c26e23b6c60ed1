"""Looking up single objects: their versions, their text and their comments."""

import sys
from bisect import bisect_left
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from feedvault.errors import NotFoundError, StorageError
from feedvault.query.views import view_over
from feedvault.store import Snapshot, Store, TableSpec
from feedvault.store.columns import rows_from
from feedvault.store.schema.objects import (
    ALIASES,
    BODIES,
    CLAIMS,
    COMMENTS,
    EXTRACTIONS,
    CommentRun,
    Extraction,
    StoredComment,
)
from feedvault.store.schema.versions import BODY_COLUMNS, VERSION_COLUMNS, Version
from feedvault.urls import address, redact

__all__ = ["Comment", "Objects", "Version", "threaded"]


@dataclass(frozen=True)
class Comment:
    """A row of the `comments` view, with how many comments it stands below."""

    comment_id: str
    parent_id: str | None
    object_id: str
    author: str | None
    posted_at: datetime | None
    text: str
    captured_at: datetime
    depth: int = 0


class Objects:
    """A reference is an address, an `object_id` or a `version_id`."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._reader = store.row_groups

    def show(self, reference: str, as_of: datetime | None = None) -> Version:
        """The version that a `version_id` names, or else the object's latest."""
        extractions = self._find(reference)
        visible = self._visible(reference, extractions, as_of)
        shown = visible.slice(len(visible) - 1)
        named = extractions.filter(pc.equal(extractions["version_id"], reference))
        for captured_at in named["captured_at"].to_pylist()[:1]:
            # A stand-in has left the history once the article is in, but its link still works.
            earlier = self._visible(reference, extractions, min(captured_at, as_of or captured_at))
            then = earlier.slice(len(earlier) - 1)
            shown = visible.filter(pc.equal(visible["version_id"], then["version_id"][0])) or then
        return rows_from(Version, VERSION_COLUMNS, self._with_bodies(shown))[0]

    def history(self, reference: str, as_of: datetime | None = None) -> list[Version]:
        versions = self._with_bodies(self._visible(reference, self._find(reference), as_of))
        return rows_from(Version, VERSION_COLUMNS, versions)

    def versions_of(self, object_ids: Collection[str]) -> pa.Table:
        """These objects' rows of `object_versions`."""
        return self._with_bodies(view_over(self._store, "_versions", self._of(object_ids), None))

    def latest(
        self, object_ids: Collection[str], as_of: datetime | None, snapshot: Snapshot
    ) -> list[dict[str, Any]]:
        """These objects' rows of `objects`, with the text and no other column of the body."""
        versions = view_over(self._store, "_versions", self._of(object_ids, snapshot), as_of)
        rows = versions.filter(versions["is_latest"]).drop_columns("preference").to_pylist()
        texts = self._pairs(BODIES, "body_id", "text", {row["body_id"] for row in rows})
        return [row | {"text": texts[row["body_id"]]} for row in rows]

    def comments(self, reference: str, as_of: datetime | None = None) -> list[Comment]:
        """Every comment ever seen on the page, as last seen, with replies after their parents."""
        counted = self._counted(self._find(reference), as_of)
        sightings = [e for e in counted if e.comments_id is not None]
        runs = {
            e: e.comment_runs or [CommentRun(e.comments_id or 0, 0, sys.maxsize, 0)]
            for e in sightings
        }
        wanted = {run.comments_id for each in runs.values() for run in each}
        rows = self._reader.holding(self._store.snapshot(COMMENTS), "comments_id", wanted)
        stored = COMMENTS.from_arrow(rows.sort_by([(n, "ascending") for n in COMMENTS.key]))
        places = [COMMENTS.key_of(row) for row in stored]

        def rows_of(run: CommentRun) -> list[StoredComment]:
            start, end = ((run.comments_id, run.first + n) for n in (0, run.length))
            return stored[bisect_left(places, start) : bisect_left(places, end)]

        found: dict[str, Comment] = {}
        for sighting in sightings:
            for row in (row for run in runs[sighting] for row in rows_of(run)):
                first = found.get(row.comment_id) or sighting
                found[row.comment_id] = Comment(
                    row.comment_id,
                    row.parent_id,
                    row.object_id,
                    row.author,
                    row.posted_at,
                    row.text,
                    first.captured_at,
                )
        return list(threaded(list(found.values())))

    def ids_of(self, urls: Iterable[str]) -> dict[str, str]:
        """The `object_id` of each of the addresses that leads to an object."""
        keys = {url: _article_keys(url) for url in urls}
        wanted = {article_key for article_keys in keys.values() for article_key in article_keys}
        known = self._pairs(ALIASES, "article_key", "object_id", wanted)
        if unknown := [
            url for url, article_keys in keys.items() if known.keys().isdisjoint(article_keys)
        ]:
            # No feed gave these, but a redirect may have led there, or a page called it canonical.
            claims = self._pairs(
                CLAIMS, "address", "article_key", {keys[url][0] for url in unknown}
            )
            owners = self._pairs(ALIASES, "article_key", "object_id", set(claims.values()))
            known |= {
                page: owners[article_key]
                for page, article_key in claims.items()
                if article_key in owners
            }
        return {
            url: known[s] for url, article_keys in keys.items() for s in article_keys if s in known
        }

    def extractions(self, object_id: str) -> list[Extraction]:
        return EXTRACTIONS.from_arrow(self._of([object_id]))

    def _of(self, object_ids: Collection[str], snapshot: Snapshot | None = None) -> pa.Table:
        snapshot = snapshot or self._store.snapshot(EXTRACTIONS)
        return self._reader.holding(snapshot, "object_id", object_ids)

    def _counted(self, extractions: pa.Table, as_of: datetime | None = None) -> list[Extraction]:
        return EXTRACTIONS.from_arrow(view_over(self._store, "_counted", extractions, as_of))

    def _visible(self, reference: str, extractions: pa.Table, as_of: datetime | None) -> pa.Table:
        """One object's versions, oldest first and without their bodies. There is at least one."""
        if versions := view_over(self._store, "_versions", extractions, as_of, order="version"):
            return versions
        counted = self._counted(extractions)
        if as_of and (times := [e.captured_at for e in counted if e.body_id is not None]):
            raise NotFoundError(
                f"{redact(reference)} had not been captured by {as_of:%Y-%m-%d %H:%M:%S} UTC; "
                f"its first capture is from {times[0]:%Y-%m-%d %H:%M:%S}"
            )
        cause = counted[-1].reason or "no article was found"
        raise NotFoundError(f"The archive holds no text of {redact(reference)}: {cause}")

    def _pairs(
        self, spec: TableSpec[Any], key: str, value: str, wanted: Collection[object]
    ) -> dict[Any, str]:
        rows = self._reader.holding(self._store.snapshot(spec), key, wanted, [key, value])
        return dict(zip(rows[key].to_pylist(), rows[value].to_pylist(), strict=True))

    def _find(self, reference: str) -> pa.Table:
        reference = reference.encode(errors="replace").decode().strip()
        object_id = self.ids_of([reference]).get(reference, reference)
        if found := self._of([object_id]):
            return found
        self._store.takedowns().refuse([reference, _article_keys(reference)[-1]])
        candidates = self._search_for(reference)
        if len(candidates) > 1:
            raise NotFoundError(
                f"{len(candidates)} articles share the page {redact(reference)}; "
                f"name one by its id: {', '.join(candidates[:10])}"
            )
        if found := self._of(candidates):
            return found
        raise NotFoundError(f"The archive holds no object {redact(reference)}")

    def _search_for(self, reference: str) -> list[str]:
        """The objects that a `version_id`, or the address of a shared page, can mean."""
        if "." in reference or "/" in reference:
            page = _article_keys(reference)[0]
            [rows] = self._reader.between(
                self._store.snapshot(ALIASES), "article_key", [(page + "#", page + "$")]
            )
        else:
            rows = self._store.select(EXTRACTIONS, "object_id", version_id=[reference])
        return sorted(set(rows["object_id"].drop_null().to_pylist()))

    def _with_bodies(self, versions: pa.Table) -> pa.Table:
        wanted, columns = set(versions["body_id"].to_pylist()), ["body_id", *BODY_COLUMNS]
        bodies = self._reader.holding(self._store.snapshot(BODIES), "body_id", wanted, columns)
        if len(bodies) < len(wanted):
            raise StorageError("The archive has lost a text: run `feedvault verify --repair`")
        bodies = bodies.take(pc.index_in(versions["body_id"], bodies["body_id"].combine_chunks()))
        for name in BODY_COLUMNS:
            versions = versions.append_column(name, bodies[name])
        return versions.select(list(VERSION_COLUMNS))


def threaded(comments: Sequence[Comment]) -> Iterator[Comment]:
    """Comments depth first. One whose parent is missing stands at the top level."""
    known = {comment.comment_id for comment in comments}
    replies: dict[str | None, list[Comment]] = {}
    for comment in reversed(comments):
        parent = comment.parent_id if comment.parent_id in known else None
        replies.setdefault(parent, []).append(comment)
    while replies:  # more than once only if comments have come to name each other as parents
        stack = replies.pop(None, None) or replies.popitem()[1]
        while stack:
            comment = stack.pop()
            yield comment
            below = replies.pop(comment.comment_id, [])
            stack += (replace(reply, depth=comment.depth + 1) for reply in below)


def _article_keys(url: str) -> list[str]:
    """The keys under which an address may be known, the most particular last."""
    page = address(url if "://" in url else f"http://{url}")
    fragment = url.partition("#")[2]
    return [page, f"{page}#{fragment}"] if fragment else [page]
