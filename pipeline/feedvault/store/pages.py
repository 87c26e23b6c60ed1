"""The one place where a stored page is loaded."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from functools import cached_property

from feedvault.documents.stored import StoredPage
from feedvault.errors import PageError, StorageError
from feedvault.settings import MEGABYTE
from feedvault.store.renderings import renderings_of
from feedvault.store.schema.crawling import CAPTURES, Capture, LaterPage
from feedvault.store.schema.objects import Extraction
from feedvault.store.schema.rendering import RENDERED_TYPE, Rendering
from feedvault.store.store import Store
from feedvault.store.warc import read_record

HELD_BYTES = 64 * MEGABYTE
WIDEST_GAP = MEGABYTE  # that is sooner read through than skipped with another request

ByteRange = tuple[int, int]
"""Where a record starts and ends in its WARC file."""


def captures_behind(store: Store, extractions: Collection[Extraction]) -> dict[str, Capture]:
    """The captures that some extractions read, by id."""
    times, ids = {e.captured_at for e in extractions}, {e.capture_id for e in extractions} - {None}
    return {c.capture_id: c for c in store.rows(CAPTURES, captured_at=times, capture_id=ids)}


class StoredPages:
    """On S3 a request for each page would outlast its extraction. So the `expected` captures'
    records are read at one go where they lie close together, and held compressed."""

    def __init__(self, store: Store, expected: Iterable[Capture] = ()) -> None:
        self._store = store
        self._ranges: defaultdict[str, set[ByteRange]] = defaultdict(set)
        self._expected = {capture.capture_id: capture for capture in expected}
        for capture in self._expected.values():
            if capture.warc_file and not capture.error:
                start = capture.warc_offset or 0
                self._ranges[capture.warc_file].add((start, start + (capture.warc_length or 0)))

    def load(self, capture: Capture, *, as_served: bool = False) -> StoredPage:
        """The page as the browser drew it, if it did.

        An outage raises StorageError, which stops a step. A damaged record raises PageError.
        """
        url = capture.final_url or capture.url
        later = tuple(
            StoredPage(self._body(page), page.url, page.content_type)
            for page in capture.later_pages
            if not page.error
        )
        if not as_served and (drawn := self._rendering(capture)):
            return StoredPage(self._body(drawn), drawn.final_url or url, RENDERED_TYPE, True, later)
        return StoredPage(self._body(capture), url, capture.content_type, later=later)

    def _rendering(self, capture: Capture) -> Rendering | None:
        expected = capture.capture_id in self._expected
        known = self._renderings if expected else renderings_of(self._store, [capture])
        return known.get(capture.capture_id)

    @cached_property
    def _renderings(self) -> dict[str, Rendering]:
        return renderings_of(self._store, self._expected.values())

    def _body(self, row: Capture | LaterPage | Rendering) -> bytes:
        file, offset, length = row.warc_file, row.warc_offset, row.warc_length
        if file is None or offset is None or length is None:
            cause = row.reason if isinstance(row, Rendering) else row.error
            raise PageError(f"No response was stored for {row.url}: {cause}")
        blobs = self._store.blobs
        with suppress(StorageError):
            member = self._held.get((file, offset)) or blobs.get_range(file, offset, length)
            return read_record(member).body
        self._store.check_reachable()
        try:  # once more, in case an outage has just ended
            return read_record(blobs.get_range(file, offset, length)).body
        except StorageError as error:
            where = f"{file} at byte {offset}"
            raise PageError(f"Its WARC record is damaged ({where}): {error}") from None

    @cached_property
    def _held(self) -> dict[tuple[str, int], bytes]:
        held: dict[tuple[str, int], bytes] = {}
        room = HELD_BYTES
        for file, ranges in self._ranges.items():
            for run in _runs(sorted(ranges)):
                first, size = run[0][0], sum(end - start for start, end in run)
                if len(run) > 1 and size <= room:
                    room -= size
                    with suppress(StorageError):  # `load` finds out which records it concerns
                        data = self._store.blobs.get_range(file, first, run[-1][1] - first)
                        held |= {(file, at): data[at - first : end - first] for at, end in run}
        return held


def _runs(ranges: list[ByteRange]) -> Iterator[list[ByteRange]]:
    run = ranges[:1]
    for start, end in ranges[1:]:
        if start - run[-1][1] > WIDEST_GAP:
            yield run
            run = []
        run.append((start, end))
    yield run
