"""Whether a page reads better as drawn. Scripts can also take an article away, or put up a wall."""

from typing import NamedTuple

from feedvault.documents.stored import StoredPage
from feedvault.store.schema.feeds import Item
from feedvault.zones import GOOD_CONFIDENCE, extract

MUCH_LONGER = 2


class Verdict(NamedTuple):
    needed: bool
    objection: str | None = None
    """Why the page must stay as it was served."""


def judge(served: StoredPage, drawn: StoredPage, item: Item | None) -> Verdict:
    before, after = (
        extract(
            page.html,
            url=page.url,
            content_type=page.content_type,
            title=item.title if item else None,
            description=item.description if item else None,
        )
        for page in (served, drawn)
    )
    was_good, is_good = (page.confidence >= GOOD_CONFIDENCE for page in (before, after))
    if is_good and (not was_good or len(after.text) > MUCH_LONGER * len(before.text)):
        return Verdict(needed=True)
    if was_good and not is_good:
        return Verdict(False, f"Its scripts hide the article: {after.reason}")
    if len(before.text) > MUCH_LONGER * len(after.text):
        return Verdict(False, "Its scripts take most of the text away")
    return Verdict(needed=False)
