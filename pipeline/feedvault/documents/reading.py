"""Choosing how to read a stored page."""

from collections.abc import Sequence
from typing import Any

from feedvault.documents.joining import joined
from feedvault.documents.pdf import read_pdf
from feedvault.documents.stored import StoredPage
from feedvault.teaching.taught import Taught, extract_taught
from feedvault.zones import Page


def read_document(stored: StoredPage, taught: Sequence[Taught], evidence: dict[str, Any]) -> Page:
    if stored.is_pdf:
        return read_pdf(stored.html, evidence["title"], evidence["language"])
    if not stored.later:
        return extract_taught(taught, stored.html, **evidence)
    # No one page has all of the item's content, and only the first has its opening.
    first = extract_taught(taught, stored.html, **evidence | {"content": None})
    if not first.text:
        return first
    unwitnessed = evidence | {"description": None, "content": None}
    later = (
        extract_taught(
            taught, page.html, **unwitnessed | {"url": page.url, "content_type": page.content_type}
        )
        for page in stored.later
    )
    return joined(first, later)
