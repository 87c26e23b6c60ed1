"""Whether the answer to a revisit says anything that the copy in the archive does not."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from feedvault.edits.surroundings import KnownArticle, differ_around
from feedvault.errors import PageError
from feedvault.fetch.messages import Response
from feedvault.query.wrappers import current_wrappers, matches_pattern
from feedvault.store import Store
from feedvault.store.latest import latest
from feedvault.store.pages import StoredPages
from feedvault.store.patches import patch_of
from feedvault.store.schema.crawling import Capture
from feedvault.store.schema.objects import EXTRACTIONS, ZONES
from feedvault.store.warc import has_digest

NOT_FROM_MARKUP = ("state", "feed")
_READING = ["article_key", "captured_at", "outcome", "method", "read_rendered"]
_FOUND = ["body_id", "url", "title", "headline", "authors", "published_at"]


@dataclass(frozen=True)
class PlainCopy:
    """A copy that has been read well, and without the help of its scripts."""

    capture: Capture
    article: KnownArticle | None
    """None where a wrapper reads the page, as it may read any part."""


def repeats(pages: Sequence[Response], held: Capture) -> bool:
    """Byte for byte."""
    known = [(held.final_url, held.digest), *((p.url, p.digest) for p in held.later_pages)]
    return len(pages) == len(known) and all(
        page.ok and page.url == url and has_digest(page.body, stored)
        for page, (url, stored) in zip(pages, known, strict=True)
    )


def plainly_read(store: Store, copies: Iterable[Capture]) -> dict[str, PlainCopy]:
    """Those of some copies that are plain, by address."""
    single = {copy.address: copy for copy in copies if not copy.later_pages}
    if not single:
        return {}
    keys, columns = [(address,) for address in single], _READING + _FOUND
    last = latest(store, EXTRACTIONS, ("article_key",), keys, by="captured_at", columns=columns)
    rows = [row for row in last.to_pylist() if _is_plain(row, single[row["article_key"]])]
    zones = _zones_of(store, {row["body_id"] for row in rows})
    wrappers = current_wrappers(store, "user") if rows else []
    patterns = [w.url_pattern for w in wrappers if w.url_pattern or w.feed_ids]

    def article_of(row: dict[str, Any]) -> KnownArticle | None:
        is_wrapped = any(not each or matches_pattern(each, row["url"] or "") for each in patterns)
        if is_wrapped or row["method"] == "wrapper":
            return None
        facts = tuple(filter(None, (row["headline"] or row["title"], *row["authors"])))
        return KnownArticle(tuple(zones[row["body_id"]]), facts, row["published_at"])

    return {r["article_key"]: PlainCopy(single[r["article_key"]], article_of(r)) for r in rows}


def patch_if_alike(store: Store, response: Response, plain: PlainCopy) -> bytes | None:
    """What turns a copy into the new bytes, if they differ and only around its article."""
    held = plain.capture
    is_comparable = (response.url, response.content_type) == (held.final_url, held.content_type)
    if response.ok and is_comparable and not repeats([response], held):
        with suppress(PageError):
            old = StoredPages(store).load(held, as_served=True).html
            if differ_around(old, response.body, held.content_type, plain.article):
                return patch_of(old, response.body)
    return None


def _is_plain(reading: dict[str, Any], copy: Capture) -> bool:
    stored_at = (not copy.changed and copy.original_at) or copy.captured_at
    is_from_markup = reading["method"] not in NOT_FROM_MARKUP and not reading["read_rendered"]
    return reading["captured_at"] >= stored_at and reading["outcome"] == "good" and is_from_markup


def _zones_of(store: Store, body_ids: set[int]) -> dict[int, list[str]]:
    """The XPaths of some bodies' articles and comments."""
    rows = store.row_groups.holding(store.snapshot(ZONES), "body_id", body_ids)
    found = defaultdict(list)
    for zone in ZONES.from_arrow(rows):
        if zone.kind != "related":
            found[zone.body_id].append(zone.xpath)
    return found
