"""Finding the wrappers that an archive keeps."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from datetime import datetime
from functools import lru_cache

from feedvault.errors import NotFoundError
from feedvault.store import Store
from feedvault.store.schema.wrapping import WRAPPERS, SavedWrapper
from feedvault.teaching.taught import Taught
from feedvault.wrappers import Wrapper

WRAPPERS_TRIED = 3


def saved_wrapper(store: Store, name: str) -> SavedWrapper:
    """The current revision of a name."""
    if found := _current(store.rows(WRAPPERS, name=[name])):
        return found[0]
    raise NotFoundError(f"The archive has no wrapper {name!r}: `feedvault wrapper list` names them")


_SCHEME = re.compile(r"^(https?://)?(www\.)?", re.IGNORECASE)


def current_wrappers(store: Store, origin: str | None = None) -> list[SavedWrapper]:
    return _current(store.rows(WRAPPERS, origin=[origin] if origin else ["user", "feed"]))


def wrapper_of(saved: SavedWrapper) -> Wrapper:
    return _loaded(saved.definition or "")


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


def _current(revisions: Sequence[SavedWrapper]) -> list[SavedWrapper]:
    last = {saved.name: saved for saved in sorted(revisions, key=lambda s: (s.name, s.revision))}
    return [saved for saved in last.values() if saved.definition]


_loaded = lru_cache(maxsize=256)(Wrapper.from_json)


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


def _bare(url: str) -> str:
    """Without the scheme and `www.`, and with a slash after the host unless that ends in `*`."""
    host, slash, path = _SCHEME.sub("", url.strip()).partition("/")
    return host.lower() + (slash if host.endswith("*") else "/") + path
