"""The WARC file that a batch of responses goes into."""

import secrets
import time
from dataclasses import replace
from datetime import datetime
from typing import IO, TypeVar

from feedvault.fetch.messages import Fault, Response
from feedvault.intake.censoring import censored
from feedvault.runner.job import Job
from feedvault.settings import MEGABYTE
from feedvault.store.schema.revisits import RevisitColumns
from feedvault.store.warc import Extent, Original, WarcWriter

Row = TypeVar("Row", bound=RevisitColumns)

# A batch ends at either. They bound memory, and what a crash can make us fetch again.
FULL_BYTES = 32 * MEGABYTE
FULL_SECONDS = 60


class Recording:
    def __init__(self, job: Job) -> None:
        now = job.clock()
        self.file = new_file_key(now)
        self._blobs = job.store.blobs
        self._takedowns = job.store.takedowns()
        self._writer = WarcWriter(now)
        self._empty_size = self._writer.size
        self._started = time.monotonic()

    @property
    def full(self) -> bool:
        return self._writer.size >= FULL_BYTES or time.monotonic() - self._started >= FULL_SECONDS

    def add(self, response: Response) -> Extent | None:
        """Write the redirects and the response. None if it is not whole, or is forgotten."""
        if response.status is None or response.fault not in (None, Fault.STATUS):
            return None
        if self._takedowns.covers(response.url):
            return None
        body = censored(self._takedowns, response.body, response.url, response.content_type)
        return write_fetch(self._writer, replace(response, body=body))

    def add_revisit(
        self, row: Row, response: Response, url: str, digest: str, *, patch: bytes | None = None
    ) -> Row:
        """Write that a response repeats the one from `url` at the row's `original_at`.

        Gives the row, pointing at the new record.
        """
        extent = write_fetch(self._writer, response, Original(url, row.original_at, digest, patch))
        return replace(
            row, revisit_file=self.file, revisit_offset=extent.offset, revisit_length=extent.length
        )

    def save(self) -> None:
        if self._writer.size > self._empty_size:
            self._blobs.put(self.file, self._writer.getvalue())


def new_file_key(now: datetime) -> str:
    return f"warc/{now:%Y/%m/%d/%Y%m%dT%H%M%S}-{secrets.token_hex(8)}.warc.gz"


def write_fetch(
    writer: WarcWriter,
    response: Response,
    original: Original | None = None,
    streamed: IO[bytes] | None = None,
    script_method: str | None = None,
) -> Extent:
    """Write each hop, and give the last one's record. `streamed` stands in for its body."""
    start = writer.size
    for hop in (*response.redirects, response):
        extent = writer.add(
            hop.url,
            hop.captured_at,
            hop.status or 0,
            hop.reason,
            hop.headers,
            streamed if streamed and hop is response else hop.body,
            request_headers=hop.request_headers,
            original=original if hop is response else None,
            start=start,
            script_method=script_method,
        )
    return extent
