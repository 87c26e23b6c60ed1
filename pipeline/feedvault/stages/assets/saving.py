"""The step that saves what newly extracted pages need in order to look as they did."""

import asyncio
import hashlib
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import aclosing

from feedvault.fetch.client import Client
from feedvault.fetch.frontier import fetch_all
from feedvault.fetch.messages import Request, Response
from feedvault.ids import BUCKETS, bucket_of
from feedvault.reconstruction.css import Import, Link, parse_stylesheet, references
from feedvault.reconstruction.inlining import MAX_IMPORT_DEPTH
from feedvault.reconstruction.media import CSS, Asset, extension_of, media_type_of
from feedvault.stages.assets.wants import Want, is_due, retry_time, wants_of
from feedvault.stages.crawl.sites import open_client
from feedvault.stages.job import Job, Report
from feedvault.store import Store
from feedvault.store.cursors import Cursor
from feedvault.store.schema.assets import ASSETS, AssetCapture
from feedvault.store.schema.objects import BODIES, EXTRACTIONS, Extraction
from feedvault.store.summaries import Summary
from feedvault.urls import registered_domain

PAGES_AT_ONCE = 2000
ROWS_A_COMMIT = 2000
STYLESHEET_TYPES = "text/css, */*;q=0.1"
MAX_STYLESHEET_BYTES = 4 * 1024 * 1024  # tokenising takes about a second a megabyte

AWAITING_RETRY = Summary(
    "asset-retries",
    ASSETS,
    """FROM rows QUALIFY row_number() OVER (PARTITION BY url ORDER BY captured_at DESC) = 1
       AND retry_at IS NOT NULL""",
    columns="url, stylesheet, captured_at, retry_at",
)


def save_assets(job: Job) -> Report:
    """Save the stylesheets and images of new extractions, and what those stylesheets refer to.

    One shard does it all. Sites share hosts for their assets, and a stylesheet can name any host,
    so no division of the pages would keep each host in one task.
    """
    if not job.settings.save_assets or job.shard.index != 0:
        return Report()
    return asyncio.run(_save_all(job))


async def _save_all(job: Job) -> Report:
    pages = Cursor(job.store, "assets", EXTRACTIONS, range(BUCKETS), "body_id IS NOT NULL")
    async with open_client(job) as client:
        saver = _Saver(job, client)
        for batch in pages.batches(PAGES_AT_ONCE):
            await saver.save(_wants_of_pages(job.store, batch))
            if saver.out_of_time:  # the cursor stays, so the next run finishes this batch
                return saver.report
        waiting = AWAITING_RETRY.read(job.store).to_pylist()
        now = job.clock()
        await saver.save(Want(r["url"], r["stylesheet"]) for r in waiting if r["retry_at"] <= now)
    return saver.report


def _wants_of_pages(store: Store, pages: Sequence[Extraction]) -> Iterator[Want]:
    bodies = store.select(BODIES, "stylesheets, images", body_id={p.body_id for p in pages})
    for body in bodies.to_pylist():
        yield from wants_of(body["stylesheets"], body["images"])


class _Saver:
    def __init__(self, job: Job, client: Client) -> None:
        self._job, self._client = job, client
        self._deadline = time.monotonic() + job.settings.crawl_minutes * 60
        self.report = Report()

    @property
    def out_of_time(self) -> bool:
        return time.monotonic() >= self._deadline

    async def save(self, wants: Iterable[Want]) -> None:
        """Save these, then what the stylesheets among them need, level by level."""
        seen: set[str] = set()
        for _ in range(MAX_IMPORT_DEPTH + 2):
            level = {want.url: want for want in wants if want.url not in seen}
            if not level:
                return
            seen.update(level)
            known = sorted(self._job.store.rows(ASSETS, url=level), key=lambda r: r.captured_at)
            last = {row.url: row for row in known}
            now = self._job.clock()
            await self._fetch([w for w in level.values() if is_due(last.get(w.url), now)], last)
            # Sheets saved earlier count too: a run may have ended before it got to their files.
            wants = [want for row in last.values() for want in wants_of(row.imports, row.links)]

    async def _fetch(self, wants: Sequence[Want], last: dict[str, AssetCapture]) -> None:
        """Request and commit the assets, and bring `last` up to date."""
        self._job.progress(0, len(wants))
        rows: list[AssetCapture] = []
        requests = [(want, self._request(want)) for want in wants]
        async with aclosing(fetch_all(self._client, requests, deadline=self._deadline)) as answers:
            async for want, response in answers:
                row = await asyncio.to_thread(self._keep, want, response, last.get(want.url))
                last[want.url] = row
                rows.append(row)
                self.report.count("assets saved" if row.file else "assets not available")
                self._job.progress(1, 0)
                if len(rows) >= ROWS_A_COMMIT:
                    await asyncio.to_thread(self._job.store.append, ASSETS, rows)
                    rows = []
        self._job.store.append(ASSETS, rows)

    def _request(self, want: Want) -> Request:
        if not want.stylesheet:
            return Request(want.url)
        limit = min(MAX_STYLESHEET_BYTES, int(self._job.settings.max_response_megabytes * 2**20))
        return Request(want.url, accept=STYLESHEET_TYPES, max_bytes=limit)

    def _keep(self, want: Want, response: Response, last: AssetCapture | None) -> AssetCapture:
        asset = _asset_in(response, want)
        failures = 0 if asset else 1 + (last.failures if last else 0)
        needs = _needs(asset)
        unusable = "not a stylesheet" if want.stylesheet else "not an image or a font"
        retry_at = None
        if response.transient:
            retry_at = retry_time(failures, response.captured_at, response.retry_at)
        return AssetCapture(
            url=want.url,
            bucket=bucket_of(registered_domain(want.url)),
            stylesheet=want.stylesheet,
            captured_at=response.captured_at,
            final_url=response.url,
            http_status=response.status,
            error=None if asset else response.error or unusable,
            failures=failures,
            retry_at=retry_at,
            file=_put(self._job.store, asset) if asset else None,
            media_type=asset.media_type if asset else None,
            size=len(asset.data) if asset else None,
            imports=tuple(part.url for part in needs if isinstance(part, Import)),
            links=tuple(dict.fromkeys(part.url for part in needs if isinstance(part, Link))),
        )


def _asset_in(response: Response, want: Want) -> Asset | None:
    if not response.ok:
        return None
    media_type = media_type_of(response.body, response.content_type, stylesheet=want.stylesheet)
    return Asset(response.url, media_type, response.body) if media_type else None


def _needs(asset: Asset | None) -> list[Link | Import]:
    if asset is None or asset.media_type != CSS:
        return []
    text = asset.data.lower()
    worth_parsing = any(sign in text for sign in (b"url(", b"@import", b"image-set("))
    return references(parse_stylesheet(asset)) if worth_parsing else []


def _put(store: Store, asset: Asset) -> str:
    name = hashlib.sha256(asset.data).hexdigest()
    key = f"assets/{name[:2]}/{name}.{extension_of(asset.media_type)}"
    store.blobs.put_new(key, asset.data)
    return key
