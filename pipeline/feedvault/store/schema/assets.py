"""Requests for the stylesheets, images and fonts of archived pages."""

from dataclasses import dataclass
from datetime import datetime

from feedvault.store.spec import TableSpec


@dataclass(frozen=True)
class AssetCapture:
    """A request for an asset. It is committed after the file that holds the bytes."""

    url: str
    bucket: int
    stylesheet: bool
    """Whether it was asked for as a stylesheet, rather than as an image or a font."""
    captured_at: datetime
    final_url: str
    http_status: int | None
    error: str | None
    failures: int
    """How many requests in a row have failed, this one included."""
    retry_at: datetime | None
    """Set where the failure may pass and the asset is to be asked for again."""
    file: str | None
    """Its key under `assets/`, named by the SHA-256 of its content. Null if the request failed."""
    media_type: str | None
    size: int | None
    imports: tuple[str, ...]
    """The stylesheets that a stylesheet imports."""
    links: tuple[str, ...]
    """The images and fonts that it names."""


ASSETS = TableSpec(
    "assets",
    AssetCapture,
    key=("captured_at", "url"),
    order=("url",),
    followed=True,
    row_group_size=8192,
)
