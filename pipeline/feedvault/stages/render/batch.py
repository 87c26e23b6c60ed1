"""Storing what the browser drew, and everything that it was given to draw it with."""

import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from feedvault.documents.stored import StoredPage
from feedvault.errors import StorageError
from feedvault.fetch.browser.network import SHARED, Exchange
from feedvault.fetch.messages import Fault, Response
from feedvault.intake.assets import asset_row, last_requests, record_assets, saved_row
from feedvault.intake.recording import FULL_BYTES, FULL_SECONDS, new_file_key, write_fetch
from feedvault.runner.job import Job
from feedvault.store.schema.assets import AssetCapture
from feedvault.store.schema.rendering import RENDERED_TYPE, RENDERINGS, Rendering
from feedvault.store.warc import WarcWriter, read_record

SCRIPT_TYPE = "text/javascript"


class RenderingBatch:
    """Renderings waiting to be stored. Commit it when it is `full`, and at the end."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self._held: dict[str, AssetCapture] = {}
        self._start()

    @property
    def full(self) -> bool:
        size = self._writer.size + sum(len(response.body) for _, response in self._files)
        return size >= FULL_BYTES or time.monotonic() - self._started >= FULL_SECONDS

    def recall(self, url: str) -> Response | None:
        """The archive's last copy of a script or stylesheet, with the headers that it came with."""
        store = self._job.store
        row = last_requests(store, [url], self._job.clock()).get(url)
        if row and row.warc_file and row.original_url == url:
            with suppress(StorageError):
                where = row.warc_file, row.warc_offset or 0, row.warc_length or 0
                record = read_record(store.blobs.get_range(*where))
                self._held[url] = row
                return Response(url, row.captured_at, 200, "OK", record.headers, record.body)
        return None

    def add(self, row: Rendering, drawn: StoredPage | None, exchanges: Sequence[Exchange]) -> None:
        """Scripts and styles are assets, which pages share. The other answers are the page's."""
        start, now = self._writer.size, self._job.clock()
        for kind, method, response in exchanges:
            if kind in SHARED and (asset := self._asset(response, kind == "stylesheet")):
                self._files.append((asset, response))
            elif response.status and response.fault in (None, Fault.STATUS):
                write_fetch(self._writer, response, script_method=method)
        if drawn or self._writer.size > start:
            # One that is not used is left empty, and only says where its answers lie.
            url, body = (drawn.url, drawn.html) if drawn else (row.url, b"")
            extent = self._writer.add_conversion(url, now, RENDERED_TYPE, body, start=start)
            row = replace(
                row,
                final_url=url,
                digest=extent.digest,
                warc_file=self._key,
                warc_offset=extent.offset,
                warc_length=extent.length,
            )
        self._rows.append(replace(row, recorded_at=now))

    def commit(self) -> None:
        if self._files:
            record_assets(self._job, self._files)
        if any(row.warc_file for row in self._rows):
            self._job.store.blobs.put(self._key, self._writer.getvalue())
        self._job.store.append(RENDERINGS, self._rows)
        self._start()

    def _start(self) -> None:
        now = self._job.clock()
        self._key, self._writer, self._started = (
            new_file_key(now),
            WarcWriter(now),
            time.monotonic(),
        )
        self._rows: list[Rendering] = []
        self._files: list[tuple[AssetCapture, Response]] = []

    def _asset(self, response: Response, stylesheet: bool) -> AssetCapture | None:
        if response.not_modified and (held := self._held.get(response.url)):
            return replace(
                held, captured_at=response.captured_at, http_status=304, checked_for=None
            )
        if response.status != 200 or not response.ok:
            return None
        if not stylesheet:
            return saved_row(response.url, response, SCRIPT_TYPE, len(response.body))
        row = asset_row(response.url, response, stylesheet=True)
        return row if row.is_saved else None
