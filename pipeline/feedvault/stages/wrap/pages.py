"""The archived pages behind extractions, as documents for wrappers to read."""

from collections.abc import Collection, Sequence
from functools import cached_property

from feedvault.errors import PageError, StorageError
from feedvault.stages.crawl.captures import read_body
from feedvault.store import Store
from feedvault.store.schema.crawling import CAPTURES, Capture
from feedvault.store.schema.objects import Extraction
from feedvault.wrappers import Document

HAS_PAGE = "outcome IN ('good', 'doubtful') AND capture_id IS NOT NULL AND object_id IS NOT NULL"


class Pages:
    """Finds the captures of many extractions at once, and parses each when it is asked for."""

    def __init__(self, store: Store, extractions: Collection[Extraction]) -> None:
        self._store, self._extractions = store, extractions

    def document(self, extraction: Extraction) -> Document:
        """Raises PageError for a page that cannot be read, and StorageError for an outage."""
        capture = self._captures.get(extraction.capture_id or "")
        if capture is None:
            raise PageError("The archive has no capture of the page")
        try:
            return Document.parse(read_body(self._store, capture), capture.content_type)
        except StorageError as error:
            self._store.check_reachable()
            raise PageError(f"Its WARC record cannot be read: {error}") from None

    @cached_property
    def _captures(self) -> dict[str, Capture]:
        times = {extraction.captured_at for extraction in self._extractions}
        ids = {extraction.capture_id for extraction in self._extractions}
        return {
            c.capture_id: c for c in self._store.rows(CAPTURES, captured_at=times, capture_id=ids)
        }


def newest_generations(extractions: Sequence[Extraction]) -> list[Extraction]:
    by_generation = sorted(extractions, key=lambda extraction: extraction.generation)
    return list({extraction.version_id: extraction for extraction in by_generation}.values())
