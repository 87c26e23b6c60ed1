"""Laying a stored page out offline, from the stylesheets that were saved with it."""

from datetime import datetime
from functools import partial

from feedvault.documents.stored import StoredPage
from feedvault.errors import WrapperError
from feedvault.fetch.browser.api import NOWHERE, shared_browser
from feedvault.fetch.browser.chromium import BrowserError
from feedvault.fetch.messages import Response
from feedvault.reconstruction.media import CSS, asset_address
from feedvault.settings import Settings, load_settings
from feedvault.store import Store
from feedvault.store.assets import bytes_of, copies_of, copy_at
from feedvault.wrappers import Document


def document_of(
    page: StoredPage,
    settings: Settings | None,
    store: Store | None = None,
    at: datetime | None = None,
) -> Document:
    """A document that has the browser lay it out, if a wrapper should ask for that."""
    document = Document.parse(page.html, page.content_type)
    document.lay_out = partial(_laid_out, page, settings, _SavedStyles(store, at))
    return document


def live_layout(url: str, settings: Settings) -> str:
    """For a page that the archive lacks."""
    try:
        return shared_browser(settings.chromium).visit(url, settings)
    except BrowserError as error:
        raise WrapperError(str(error)) from None


class _SavedStyles:
    def __init__(self, store: Store | None, at: datetime | None) -> None:
        self._store, self._at = store, at
        self._moved: dict[str, Response] = {}

    def __call__(self, url: str) -> Response | None:
        if url in self._moved or self._store is None or self._at is None:
            return self._moved.get(url)
        address = asset_address(url)
        if not (copies := copies_of(self._store, [address]).get(address)):
            return None
        copy = copy_at(copies, self._at)
        if copy.media_type != CSS or (body := bytes_of(self._store, copy)) is None:
            return None
        headers = (("Content-Type", CSS), ("Access-Control-Allow-Origin", "*"))
        sheet = Response(url, copy.captured_at, 200, headers=headers, body=body)
        if copy.final_url == address:
            return sheet
        self._moved[copy.final_url] = sheet  # what it imports is relative to that address
        return Response(url, copy.captured_at, 302, headers=(("Location", copy.final_url),))


def _laid_out(page: StoredPage, settings: Settings | None, styles: _SavedStyles) -> str:
    browser = shared_browser((settings or load_settings()).chromium)
    try:
        return browser.lay_out(page.html, page.url or NOWHERE, page.content_type, styles)
    except BrowserError as error:
        raise WrapperError(str(error)) from None
