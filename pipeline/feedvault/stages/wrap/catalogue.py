"""Saving, restoring and removing wrappers, and the addresses to which they apply."""

from __future__ import annotations

import re
from dataclasses import replace
from datetime import datetime

from feedvault.errors import NotFoundError, UsageError
from feedvault.ids import digest
from feedvault.query.feed_filter import feeds_named
from feedvault.query.wrappers import saved_wrapper, wrapper_of
from feedvault.runner.job import Job
from feedvault.stages.wrap.correcting import corrected, request_redoing
from feedvault.stages.wrap.revisions import revisions_of
from feedvault.store import Store
from feedvault.store.schema.wrapping import WRAPPERS, SavedWrapper
from feedvault.urls import split_credentials
from feedvault.wrappers import Document, Wrapper

_NAME = re.compile(r"\w[\w.-]{0,79}")


def save_wrapper(
    job: Job,
    name: str,
    wrapper: Wrapper,
    *,
    url_pattern: str | None = None,
    feed: str | None = None,
    feed_ids: tuple[str, ...] = (),
    taught_on: Document | None = None,
    lesson: str | None = None,
) -> SavedWrapper:
    """Keep a user's wrapper as the next revision of a name, unless it is the current one.

    The wrap stage applies it to the pages that match the pattern and that the feed has carried.
    With neither, it is only applied on request.
    """
    check_name(name)
    last = current_revision(job.store, name)
    before = wrapper_of(last).apply(taught_on) if last and taught_on else None
    row = SavedWrapper(
        name,
        revision=0,
        wrapper_id="",
        origin="user",
        definition=wrapper.to_json(),
        description=wrapper.describe(),
        recorded_at=job.clock(),
        url_pattern=_without_credentials(url_pattern) if url_pattern else None,
        feed_ids=tuple(sorted(set(feeds_named(job.store, feed)))) if feed else feed_ids,
        follows_redesign=bool(before and not all(before.matches.values())),
        lesson=lesson,
    )
    return _revise(job.store, row)


def correct_wrapper(
    job: Job,
    taught: SavedWrapper,
    wrapper: Wrapper,
    page: Document,
    captured_at: datetime,
    lesson: str | None = None,
) -> SavedWrapper:
    """Give a feed's wrapper a revision that the user has taught on a page of that time."""
    row = corrected(taught, wrapper, page, captured_at)
    return _revise_taught(job.store, replace(row, recorded_at=job.clock(), lesson=lesson))


def restore_revision(job: Job, name: str, revision: int) -> SavedWrapper:
    """Make a copy of an earlier revision the newest, also after the wrapper was removed."""
    for saved in revisions_of(job.store, name):
        if saved.revision == revision and saved.definition:
            revise = _revise_taught if saved.origin == "feed" else _revise
            return revise(job.store, replace(saved, recorded_at=job.clock()))
    raise NotFoundError(f"The wrapper {name!r} has no revision {revision} to restore")


def current_revision(store: Store, name: str) -> SavedWrapper | None:
    return next((saved for saved in revisions_of(store, name)[:1] if saved.definition), None)


def check_name(name: str) -> None:
    if name.endswith(".json"):
        raise UsageError(f"{name!r} is no name for a wrapper: it would be taken for a file")
    if not _NAME.fullmatch(name):
        raise UsageError(f"{name!r} is no name for a wrapper: use letters, digits, '-', '_', '.'")


def remove_wrapper(job: Job, name: str) -> None:
    """Stop applying a user's wrapper and hide its records. The stored rows stay."""
    saved = saved_wrapper(job.store, name)
    if saved.origin == "feed":
        raise UsageError(f"{name} is taught by its feed, and cannot be removed")
    _revise(job.store, replace(saved, definition=None, description=None, recorded_at=job.clock()))


def _revise(store: Store, row: SavedWrapper) -> SavedWrapper:
    while True:  # until no other writer takes the revision's number first
        last = max(store.rows(WRAPPERS, name=[row.name]), key=lambda s: s.revision, default=None)
        if last and _meaning(last) == _meaning(row):
            return last
        revision = last.revision + 1 if last else 1
        row = replace(row, revision=revision, wrapper_id=digest(row.name, revision))
        if store.append(WRAPPERS, [row]):
            return row


def _revise_taught(store: Store, row: SavedWrapper) -> SavedWrapper:
    saved = _revise(store, row)
    request_redoing(store, saved)
    return saved


def _meaning(saved: SavedWrapper) -> tuple[object, ...]:
    return saved.definition, saved.url_pattern, saved.feed_ids


def _without_credentials(pattern: str) -> str:
    return split_credentials(pattern)[0] if "@" in pattern else pattern
