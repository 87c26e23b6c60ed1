"""The kinds of doubt about a page, which are the words of its `reason` before the colon."""

MISREAD = "mismatch"
PROBABLY_PARTIAL = ("incomplete", "unsure")
WALLS = ("bot check", "consent wall", "error page", "parked domain")
# A wall in an unknown language is an unrelated page.
NO_ARTICLE = (*WALLS, "unrelated page", "needs JavaScript")


def kind_of(reason: str | None) -> str:
    return (reason or "").partition(":")[0]


def is_only_doubted(reason: str | None) -> bool:
    """Whether the page is no wall, and only the witnesses speak against it."""
    return kind_of(reason) in (MISREAD, *PROBABLY_PARTIAL)
