"""The pages that a user names when training a wrapper: files, archived objects or addresses."""

from __future__ import annotations

import asyncio
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from feedvault import urls
from feedvault.documents.stored import StoredPage
from feedvault.errors import NotFoundError, PageError
from feedvault.fetch.client import Client
from feedvault.fetch.messages import Response
from feedvault.query.feed_filter import feeds_named
from feedvault.query.objects import Objects
from feedvault.settings import Settings
from feedvault.stages.wrap.applying import in_scope
from feedvault.stages.wrap.layouts import document_of, live_layout
from feedvault.stages.wrap.pages import HAS_PAGE, ParsedPages
from feedvault.store import Store
from feedvault.store.schema.objects import EXTRACTIONS, Extraction
from feedvault.wrappers import Document
from feedvault.wrappers.learning import MAX_UNLABELLED

RECENT_PAGES = f"""
    SELECT * FROM extractions WHERE {HAS_PAGE} AND ($domain IS NULL OR domain = $domain)
    QUALIFY row_number() OVER (PARTITION BY object_id ORDER BY captured_at DESC) = 1
    ORDER BY captured_at DESC LIMIT 2000
"""


@dataclass(frozen=True)
class NamedPage:
    document: Document
    url: str | None = None
    captured_at: datetime | None = None


def read_named_page(name: str, store: Store | None, settings: Settings) -> NamedPage:
    """A file if there is one of that name, else an archived page, else the live page."""
    is_address = name.lower().startswith(("http://", "https://"))
    try:
        if not is_address and Path(name).exists():
            return NamedPage(document_of(StoredPage(Path(name).read_bytes(), "", None), settings))
        if store and (source := _archived(store, name)):
            return source
        if is_address:
            response = asyncio.run(_fetch(name, settings))
            if not response.ok:
                raise PageError(response.error or f"HTTP {response.status}")
            document = Document.parse(response.body, response.content_type)
            document.lay_out = lambda: live_layout(name, settings)
            return NamedPage(document, response.url)
    except (PageError, OSError) as error:
        cause = error.strerror if isinstance(error, OSError) else error
        raise PageError(f"{urls.redact(name)}: {cause}") from None
    raise NotFoundError(f"{name} is neither a file, an archived object nor an http(s) address")


def pages_in_scope(
    store: Store, near: str | None, *, url_pattern: str | None = None, feed: str | None = None
) -> list[Document]:
    """Some recent pages in a wrapper's scope, on the site of the address `near`, to learn from."""
    parameters = {"domain": urls.registered_domain(near) if near else None}
    recent = EXTRACTIONS.from_arrow(store.sql(RECENT_PAGES, EXTRACTIONS, parameters=parameters))
    feed_ids = feeds_named(store, feed) if feed else []
    chosen = in_scope(store, recent, url_pattern, feed_ids)[:MAX_UNLABELLED]
    pages, documents = ParsedPages(store, chosen), []
    for extraction in chosen:
        with suppress(PageError):
            documents.append(pages.document(extraction))
    return documents


def _archived(store: Store, reference: str) -> NamedPage | None:
    try:
        version = Objects(store).show(reference)
    except NotFoundError:
        return None
    rows = store.rows(
        EXTRACTIONS, object_id=[version.object_id], captured_at=[version.last_seen_at]
    )
    if not (extractions := list(filter(_has_page, rows))):
        return None
    document = ParsedPages(store, extractions).document(extractions[0])
    return NamedPage(document, version.url, version.last_seen_at)


def _has_page(extraction: Extraction) -> bool:
    return extraction.outcome in ("good", "doubtful") and extraction.capture_id is not None


async def _fetch(url: str, settings: Settings) -> Response:
    async with Client(settings) as client:
        return await client.get(url)
