"""The archived responses of a batch. On S3 a request for each would outlast its extraction."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property

from feedvault.errors import PageError, StorageError
from feedvault.settings import MEGABYTE
from feedvault.stages.crawl.captures import read_body
from feedvault.store import Store
from feedvault.store.schema.crawling import Capture
from feedvault.store.warc import read_record

HELD_BYTES = 64 * MEGABYTE
WIDEST_GAP = MEGABYTE  # that is sooner read through than skipped with another request

Span = tuple[int, int]
"""Where a record starts and ends in its WARC file."""


class Responses:
    """Reads records that lie close together at one go, and holds them compressed."""

    def __init__(self, store: Store, captures: Iterable[Capture]) -> None:
        self._store = store
        self._spans: defaultdict[str, set[Span]] = defaultdict(set)
        for capture in captures:
            if capture.warc_file and not capture.error:
                start = capture.warc_offset or 0
                self._spans[capture.warc_file].add((start, start + (capture.warc_length or 0)))

    def body(self, capture: Capture) -> bytes:
        """An outage stops the stage. One damaged record must not stop it for ever."""
        with suppress(StorageError):
            if member := self._held.get((capture.warc_file, capture.warc_offset)):
                return read_record(member).body
            return read_body(self._store, capture)
        self._store.check_reachable()
        try:
            return read_body(self._store, capture)
        except StorageError as error:
            raise PageError(f"Its WARC record is damaged: {error}") from None

    @cached_property
    def _held(self) -> dict[tuple[str | None, int | None], bytes]:
        held: dict[tuple[str | None, int | None], bytes] = {}
        room = HELD_BYTES
        for file, spans in self._spans.items():
            for run in _runs(sorted(spans)):
                first, size = run[0][0], sum(end - start for start, end in run)
                if len(run) > 1 and size <= room:
                    room -= size
                    with suppress(StorageError):  # `body` finds out which records it concerns
                        data = self._store.blobs.get_range(file, first, run[-1][1] - first)
                        held |= {(file, at): data[at - first : end - first] for at, end in run}
        return held


def _runs(spans: list[Span]) -> Iterator[list[Span]]:
    run = spans[:1]
    for start, end in spans[1:]:
        if start - run[-1][1] > WIDEST_GAP:
            yield run
            run = []
        run.append((start, end))
    yield run
