"""Looking up single objects: their versions, their text and their comments."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from feedvault.errors import NotFoundError
from feedvault.query.versions import Run, counted, runs_of
from feedvault.store import Snapshot, Store, TableSpec
from feedvault.store.schema.objects import (
    ALIASES,
    BODIES,
    CLAIMS,
    COMMENTS,
    EXTRACTIONS,
    Body,
    Extraction,
)
from feedvault.urls import address, redact


@dataclass(frozen=True)
class Version:
    """A row of the `object_versions` view."""

    object_id: str
    version_id: str
    version: int
    feed_id: str | None
    url: str | None
    domain: str | None
    title: str | None
    text: str
    html: str
    links: tuple[str, ...]
    images: tuple[str, ...]
    authors: tuple[str, ...]
    categories: tuple[str, ...]
    concepts: tuple[str, ...]
    language: str | None
    published_at: datetime | None
    captured_at: datetime
    last_seen_at: datetime
    gone_at: datetime | None
    outcome: str
    method: str | None
    confidence: float | None
    reason: str | None
    capture_id: str | None
    body_id: int | None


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
        runs = _visible_runs(reference, extractions, as_of)
        for named in (e for e in extractions if e.version_id == reference):
            # A stand-in has left the history once the article is in, but its link still works.
            until = min(named.captured_at, as_of or named.captured_at)
            then = _visible_runs(reference, extractions, until)[-1]
            runs = [run for run in runs if run.first == then.first] or [then]
        return self._versions(runs[-1:])[0]

    def history(self, reference: str, as_of: datetime | None = None) -> list[Version]:
        return self._versions(_visible_runs(reference, self._find(reference), as_of))

    def comments(self, reference: str, as_of: datetime | None = None) -> list[Comment]:
        """Every comment ever seen on the page, as last seen, with replies after their parents."""
        sightings = [e for e in counted(self._find(reference), as_of) if e.comments_id is not None]
        wanted = {e.comments_id for e in sightings}
        rows = self._reader.holding(self._store.snapshot(COMMENTS), "comments_id", wanted)
        stored = COMMENTS.from_arrow(rows.sort_by("position"))
        found: dict[str, Comment] = {}
        for sighting in sightings:
            for row in (row for row in stored if row.comments_id == sighting.comments_id):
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
        keys = {url: _stories(url) for url in urls}
        wanted = {story for stories in keys.values() for story in stories}
        known = self._pairs(ALIASES, "story", "object_id", wanted)
        if unknown := [url for url, stories in keys.items() if known.keys().isdisjoint(stories)]:
            # No feed gave these, but a redirect may have led there, or a page called it canonical.
            claims = self._pairs(CLAIMS, "address", "story", {keys[url][0] for url in unknown})
            owners = self._pairs(ALIASES, "story", "object_id", set(claims.values()))
            known |= {page: owners[story] for page, story in claims.items() if story in owners}
        return {url: known[s] for url, stories in keys.items() for s in stories if s in known}

    def extractions(
        self, object_ids: Collection[str], snapshot: Snapshot | None = None
    ) -> dict[str, list[Extraction]]:
        rows = self._reader.holding(
            snapshot or self._store.snapshot(EXTRACTIONS), "object_id", object_ids
        )
        found: dict[str, list[Extraction]] = {}
        for extraction in EXTRACTIONS.from_arrow(rows):
            found.setdefault(str(extraction.object_id), []).append(extraction)
        return found

    def texts(self, runs: Iterable[Run]) -> dict[int | None, str]:
        """The text of some versions, by `body_id`."""
        return self._pairs(BODIES, "body_id", "text", {run.last.body_id for run in runs})

    def _pairs(
        self, spec: TableSpec[Any], key: str, value: str, wanted: Collection[object]
    ) -> dict[Any, str]:
        rows = self._reader.holding(self._store.snapshot(spec), key, wanted, [key, value])
        return dict(zip(rows[key].to_pylist(), rows[value].to_pylist(), strict=True))

    def _find(self, reference: str) -> list[Extraction]:
        reference = reference.encode(errors="replace").decode().strip()
        object_id = self.ids_of([reference]).get(reference, reference)
        if found := self.extractions([object_id]):
            return found[object_id]
        candidates = self._search_for(reference)
        if len(candidates) > 1:
            raise NotFoundError(
                f"{len(candidates)} stories share the page {redact(reference)}; "
                f"name one by its id: {', '.join(candidates[:10])}"
            )
        if found := self.extractions(candidates):
            return found[candidates[0]]
        raise NotFoundError(f"The archive holds no object {redact(reference)}")

    def _search_for(self, reference: str) -> list[str]:
        """The objects that a `version_id`, or the address of a shared page, can mean."""
        if "." in reference or "/" in reference:
            page = _stories(reference)[0]
            rows = self._reader.between(
                self._store.snapshot(ALIASES), "story", page + "#", page + "$"
            )
        else:
            rows = self._store.select(EXTRACTIONS, "object_id", version_id=[reference])
        return sorted(set(rows["object_id"].drop_null().to_pylist()))

    def _versions(self, runs: Sequence[Run]) -> list[Version]:
        wanted = {run.last.body_id for run in runs}
        rows = self._reader.holding(self._store.snapshot(BODIES), "body_id", wanted)
        bodies: dict[int | None, Body] = {body.body_id: body for body in BODIES.from_arrow(rows)}
        return [_version(run, bodies[run.last.body_id]) for run in runs]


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


def _stories(url: str) -> list[str]:
    """The keys under which an address may be known, the most particular last."""
    page = address(url if "://" in url else f"http://{url}")
    fragment = url.partition("#")[2]
    return [page, f"{page}#{fragment}"] if fragment else [page]


def _visible_runs(
    reference: str, extractions: list[Extraction], as_of: datetime | None
) -> list[Run]:
    if runs := runs_of(extractions, as_of):
        return runs
    if as_of and runs_of(extractions):
        first = min(e.captured_at for e in counted(extractions) if e.body_id is not None)
        raise NotFoundError(
            f"{redact(reference)} had not been captured by {as_of:%Y-%m-%d %H:%M:%S} UTC; "
            f"its first capture is from {first:%Y-%m-%d %H:%M:%S}"
        )
    cause = counted(extractions)[-1].reason or "no article was found"
    raise NotFoundError(f"The archive holds no text of {redact(reference)}: {cause}")


def _version(run: Run, body: Body) -> Version:
    shown = run.last
    return Version(
        object_id=str(shown.object_id),
        version_id=run.first.version_id,
        version=run.number,
        feed_id=run.feed_id,
        url=shown.url,
        domain=shown.domain,
        title=shown.title,
        text=body.text,
        html=body.html,
        links=body.links,
        images=body.images,
        authors=shown.authors,
        categories=shown.categories,
        concepts=shown.concepts,
        language=shown.language,
        published_at=shown.published_at,
        captured_at=run.first.captured_at,
        last_seen_at=shown.captured_at,
        gone_at=run.gone_at,
        outcome=shown.outcome,
        method=shown.method,
        confidence=shown.confidence,
        reason=shown.reason,
        capture_id=run.first.capture_id,
        body_id=shown.body_id,
    )
