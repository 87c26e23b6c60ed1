"""The archived pages behind extractions, as documents for wrappers to read."""

from collections.abc import Collection, Sequence
from functools import cached_property

from feedvault.errors import PageError
from feedvault.settings import Settings
from feedvault.stages.wrap.layouts import document_of
from feedvault.store import Store
from feedvault.store.pages import StoredPages, captures_behind
from feedvault.store.renderings import renderings_of
from feedvault.store.schema.crawling import Capture
from feedvault.store.schema.objects import Extraction
from feedvault.wrappers import Document

HAS_PAGE = "outcome IN ('good', 'doubtful') AND capture_id IS NOT NULL AND object_id IS NOT NULL"


class ParsedPages:
    """Finds the captures of many extractions at once, and parses each when it is asked for."""

    def __init__(
        self, store: Store, extractions: Collection[Extraction], settings: Settings | None = None
    ) -> None:
        self._store, self._extractions, self._settings = store, extractions, settings

    def document(self, extraction: Extraction) -> Document:
        """Raises PageError for a page that cannot be read, and StorageError for an outage."""
        capture = self._captures.get(extraction.capture_id or "")
        if capture is None:
            raise PageError("The archive has no capture of the page")
        page = StoredPages(self._store).load(
            capture, as_served=capture.capture_id not in self._drawn
        )
        return document_of(page, self._settings, self._store, capture.captured_at)

    @cached_property
    def _captures(self) -> dict[str, Capture]:
        return captures_behind(self._store, self._extractions)

    @cached_property
    def _drawn(self) -> Collection[str]:
        return renderings_of(self._store, self._captures.values()).keys()


def newest_generations(extractions: Sequence[Extraction]) -> list[Extraction]:
    by_generation = sorted(extractions, key=lambda extraction: extraction.generation)
    return list({extraction.version_id: extraction for extraction in by_generation}.values())
