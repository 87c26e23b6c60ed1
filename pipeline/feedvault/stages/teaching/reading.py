"""Reading pages with a taught wrapper."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from feedvault.stages.teaching.teach import TIME_ZONES, letters_of
from feedvault.wrappers import Document, Result, Wrapper
from feedvault.zones import Page, extract
from feedvault.zones.dates import read_date

WEAK_CONFIDENCE = 0.9
"""An extraction below this is no example, and a wrapper may overrule it."""


def extract_taught(wrappers: Sequence[Wrapper], html: bytes | str, **evidence: Any) -> Page:
    """`zones.extract`, helped by the first wrapper that fits if the page is weak or has no item."""
    if not wrappers:
        return extract(html, **evidence)
    unaided = extract(html, **evidence) if evidence.get("title") else None
    if unaided and unaided.confidence >= WEAK_CONFIDENCE:
        return unaided
    document = Document.parse(html, evidence.get("content_type"))
    results = (check(wrapper, document, evidence.get("title")) for wrapper in wrappers)
    if result := next((result for result in results if result.status == "ok"), None):
        page = _as_wrapped(result, html, evidence)
        if page.text:
            return page
    return unaided or extract(html, **evidence)


def check(wrapper: Wrapper, page: Document, title: str | None) -> Result:
    """Apply a taught wrapper to a page of its channel. An item's title tests what it finds."""
    result = wrapper.apply(page).as_expected_to_apply()
    if result.status != "ok":
        return result
    if len(result.matches["body"]) > 1:
        return replace(result, status="broken", reason="body is found several times")
    found = result.values("title")[0]
    told, shown = letters_of(title or ""), letters_of(found)
    if told not in shown and shown not in told and told in letters_of(page.text):
        return replace(result, status="broken", reason=f"title is “{found[:60]}”, not the item's")
    return result


def _as_wrapped(result: Result, html: bytes | str, evidence: dict[str, Any]) -> Page:
    first = {name: matches[0] for name, matches in result.matches.items() if matches}
    title = evidence.get("title") or first["title"].value
    evidence = evidence | {"title": title, "zone": first["body"].xpath}
    page = extract(html, **evidence)
    published_at = read_date(first["date"].value) if "date" in first else None
    if (
        page.published_at
        and abs(page.published_at - (published_at or page.published_at)) <= TIME_ZONES
    ):
        published_at = page.published_at  # it agrees, and may have the time of day too
    authors = tuple(result.values("author")) if "author" in first else page.authors
    return replace(page, title=title, published_at=published_at, authors=authors)
