"""The wrappers that an archive keeps: saving, finding and removing them."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import datetime
from functools import lru_cache

from feedvault.errors import NotFoundError, UsageError
from feedvault.ids import digest
from feedvault.query.feed_filter import feeds_named
from feedvault.stages.job import Job
from feedvault.stages.teaching.reading import Taught
from feedvault.store import Store
from feedvault.store.schema.wrapping import WRAPPERS, SavedWrapper
from feedvault.urls import split_credentials
from feedvault.wrappers import Wrapper

WRAPPERS_TRIED = 3

_SCHEME = re.compile(r"^(https?://)?(www\.)?", re.IGNORECASE)
_NAME = re.compile(r"\w[\w.-]{0,79}")


def save_wrapper(
    job: Job,
    name: str,
    wrapper: Wrapper,
    *,
    url_pattern: str | None = None,
    feed: str | None = None,
) -> SavedWrapper:
    """Keep a user's wrapper as the next revision of a name, unless it is the current one.

    The wrap stage applies it to the pages that match the pattern and that the feed has carried.
    With neither, it is only applied on request.
    """
    check_name(name)
    row = SavedWrapper(
        name,
        revision=0,
        wrapper_id="",
        origin="user",
        definition=wrapper.to_json(),
        description=wrapper.describe(),
        recorded_at=job.clock(),
        url_pattern=_without_credentials(url_pattern) if url_pattern else None,
        feed_ids=tuple(sorted(set(feeds_named(job.store, feed)))) if feed else (),
    )
    return _revise(job.store, row)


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


def saved_wrapper(store: Store, name: str) -> SavedWrapper:
    """The current revision of a name."""
    if found := _current(store.rows(WRAPPERS, name=[name])):
        return found[0]
    raise NotFoundError(f"The archive has no wrapper {name!r}: `feedvault wrapper list` names them")


def current_wrappers(store: Store, origin: str | None = None) -> list[SavedWrapper]:
    return _current(store.rows(WRAPPERS, origin=[origin] if origin else ["user", "feed"]))


def wrapper_of(saved: SavedWrapper) -> Wrapper:
    return _loaded(saved.definition or "")


def matches_pattern(pattern: str, url: str) -> bool:
    """Whether an address begins as the pattern does. `*` is anything; the scheme and `www.` may
    be left out of the pattern, and differ."""
    first, *others = _bare(pattern).split("*")
    rest = _bare(url)
    if not rest.startswith(first):
        return False
    at = len(first)
    for piece in others:
        if (at := rest.find(piece, at)) < 0:
            return False
        at += len(piece)
    return True


class TaughtWrappers:
    """The wrappers that feeds have taught for some sites."""

    def __init__(self, store: Store, domains: Collection[str | None]) -> None:
        self._by_domain: defaultdict[str | None, list[SavedWrapper]] = defaultdict(list)
        known = store.snapshot(WRAPPERS).files
        rows = store.rows(WRAPPERS, domain=set(filter(None, domains))) if known else []
        for saved in sorted(rows, key=lambda saved: (-saved.revision, saved.name)):
            self._by_domain[saved.domain].append(saved)

    def current(self, feed_id: str | None, domain: str | None) -> SavedWrapper | None:
        return next((s for s in self._by_domain[domain] if feed_id in s.feed_ids), None)

    def of(self, feed_id: str | None, domain: str | None, time: datetime) -> tuple[Taught, ...]:
        """Those to try on a capture: first the channel's own, and of these the one of its time."""

        def remoteness(saved: SavedWrapper) -> tuple[bool, bool, int]:
            later = bool(saved.valid_from and saved.valid_from > time)
            return feed_id not in saved.feed_ids, later, saved.revision * (1 if later else -1)

        nearest = sorted(self._by_domain[domain], key=remoteness)
        return tuple(Taught(wrapper_of(s), frozenset(s.look)) for s in nearest[:WRAPPERS_TRIED])


def _revise(store: Store, row: SavedWrapper) -> SavedWrapper:
    while True:  # until no other writer takes the revision's number first
        last = max(store.rows(WRAPPERS, name=[row.name]), key=lambda s: s.revision, default=None)
        if last and _meaning(last) == _meaning(row):
            return last
        revision = last.revision + 1 if last else 1
        row = replace(row, revision=revision, wrapper_id=digest(row.name, revision))
        if store.append(WRAPPERS, [row]):
            return row


def _meaning(saved: SavedWrapper) -> tuple[object, ...]:
    return saved.definition, saved.url_pattern, saved.feed_ids


def _current(revisions: Sequence[SavedWrapper]) -> list[SavedWrapper]:
    last = {saved.name: saved for saved in sorted(revisions, key=lambda s: (s.name, s.revision))}
    return [saved for saved in last.values() if saved.definition]


def _bare(url: str) -> str:
    """Without the scheme and `www.`, and with a slash after the host unless that ends in `*`."""
    host, slash, path = _SCHEME.sub("", url.strip()).partition("/")
    return host.lower() + (slash if host.endswith("*") else "/") + path


def _without_credentials(pattern: str) -> str:
    return split_credentials(pattern)[0] if "@" in pattern else pattern


_loaded = lru_cache(maxsize=256)(Wrapper.from_json)
