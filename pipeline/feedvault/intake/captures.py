"""Writing captures, with their WARC file."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from feedvault import urls
from feedvault.fetch.messages import REDIRECTS, Response
from feedvault.ids import bucket_of, digest
from feedvault.intake.recording import Recording
from feedvault.intake.revisits import repeats
from feedvault.intake.visits import Visit, next_visit
from feedvault.runner.job import Job
from feedvault.store.schema.crawling import CAPTURES, Capture, CaptureSource, LaterPage

FULL_ROWS = 5000


class CaptureBatch:
    """Captures waiting to be stored. Commit it when it is `full`, and at the end."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self._recording = Recording(job)
        self._captures: list[Capture] = []

    @property
    def full(self) -> bool:
        return len(self._captures) >= FULL_ROWS or self._recording.full

    def add(
        self,
        address: str,
        url: str,
        response: Response,
        *,
        source: CaptureSource,
        captured_at: datetime | None = None,
        final_url: str | None = None,
    ) -> Capture:
        """A copy of the page at `url` from another archive, with the time when that got it."""
        at = captured_at or response.captured_at
        copy = replace(response, url=final_url or url, redirects=(), captured_at=at)
        capture = self._recorded(self._described(address, url, copy, source), copy)
        self._captures.append(capture)
        return capture

    def add_visit(
        self,
        visit: Visit,
        response: Response,
        later: Sequence[Response] = (),
        *,
        patch: bytes | None = None,
    ) -> Capture:
        """A live response and the article's later pages, with when to come back.

        With a `patch` from the visit's copy it has the same article, and only the patch is kept.
        """
        capture = self._described(visit.address, visit.url, response, "live")
        held = visit.held
        if held and (patch or response.not_modified or repeats([response, *later], held)):
            capture = replace(
                held,
                capture_id=capture.capture_id,
                captured_at=capture.captured_at,
                http_status=capture.http_status,
                etag=capture.etag or held.etag,
                last_modified=capture.last_modified or held.last_modified,
                changed=False,
            )
            capture = self._revisited(capture, response, held, patch=patch)
        elif response.not_modified:
            capture = replace(capture, error="HTTP 304 to a request that was not conditional")
        else:
            capture = self._recorded(capture, response)
            capture = replace(capture, later_pages=tuple(map(self._later_page, later)))
        if later or any(hop.status not in REDIRECTS for hop in response.redirects):
            # A 304 for the page that is asked for would say nothing of those that it leads to.
            capture = replace(capture, etag=None, last_modified=None)
        last = visit.last
        capture = replace(
            capture,
            visits=last.visits + 1 if last else 1,
            failures=(last.failures + 1 if last else 1) if capture.error else 0,
            fresh_at=min(visit.fresh_at or capture.captured_at, capture.captured_at),
        )
        capture = replace(capture, next_visit_at=next_visit(capture, response))
        self._captures.append(capture)
        return capture

    def add_repeat(self, held: Capture, response: Response) -> Capture:
        """Another archive's word that at the response's time the page was still as in `held`."""
        capture = replace(
            held,
            capture_id=capture_id(held.address, response.captured_at),
            source="import",
            captured_at=response.captured_at,
            http_status=response.status,
            changed=False,
            next_visit_at=None,
        )
        self._captures.append(capture := self._revisited(capture, response, held))
        return capture

    def commit(self) -> list[Capture]:
        """Store the WARC file, then the rows. Gives those that were new, and starts afresh."""
        self._recording.save()
        now = self._job.clock()
        rows = (replace(capture, recorded_at=now) for capture in self._captures)
        added = self._job.store.append(CAPTURES, rows)
        self._recording, self._captures = Recording(self._job), []
        return added

    def _described(
        self, address: str, url: str, response: Response, source: CaptureSource
    ) -> Capture:
        return Capture(
            capture_id=capture_id(address, response.captured_at),
            bucket=bucket_of(urls.registered_domain(url)),
            address=address,
            url=urls.split_credentials(url)[0],
            final_url=response.url if response.status else None,
            source=source,
            captured_at=response.captured_at,
            recorded_at=response.captured_at,
            http_status=response.status,
            error=response.error,
            content_type=response.content_type,
            digest=None,
            warc_file=None,
            warc_offset=None,
            warc_length=None,
            etag=response.header("ETag"),
            last_modified=response.header("Last-Modified"),
        )

    def _revisited(
        self, capture: Capture, response: Response, held: Capture, *, patch: bytes | None = None
    ) -> Capture:
        first_at = held.captured_at if held.changed else held.original_at
        capture, url = replace(capture, original_at=first_at), held.final_url or held.url
        return self._recording.add_revisit(capture, response, url, held.digest or "", patch=patch)

    def _recorded(self, capture: Capture, response: Response) -> Capture:
        if (extent := self._recording.add(response)) is None:
            return capture
        return replace(
            capture,
            digest=extent.digest,
            warc_file=self._recording.file,
            warc_offset=extent.offset,
            warc_length=extent.length,
        )

    def _later_page(self, response: Response) -> LaterPage:
        page = LaterPage(response.url, response.error, response.content_type)
        if (extent := self._recording.add(response)) is None:
            return replace(page, error=response.error or "it has been forgotten")
        return replace(
            page,
            digest=extent.digest,
            warc_file=self._recording.file,
            warc_offset=extent.offset,
            warc_length=extent.length,
        )


def capture_id(address: str, captured_at: datetime) -> str:
    return digest(address, captured_at.timestamp())
