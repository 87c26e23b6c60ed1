"""A page as it was loaded from the archive."""

from dataclasses import dataclass


@dataclass(frozen=True)
class StoredPage:
    """What extraction, wrappers and reconstruction read of a capture."""

    html: bytes
    url: str
    """The address against which its links are resolved."""
    content_type: str | None
    rendered: bool = False
    later: tuple["StoredPage", ...] = ()
    """The article's further pages, as far as they could be fetched."""

    @property
    def is_pdf(self) -> bool:
        """The bytes decide, since servers send PDFs under any type."""
        return self.html[:1024].lstrip().startswith(b"%PDF-")
