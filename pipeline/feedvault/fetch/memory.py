"""What one client leaves for the next, so that politeness holds from step to step."""

from dataclasses import dataclass, field
from datetime import datetime

from feedvault.fetch.robots import Robots


@dataclass(frozen=True)
class SiteNotes:
    ready_at: datetime | None = None
    """When the site may be asked again."""
    robots: dict[str, Robots] = field(default_factory=dict)
    """By origin, as a registered domain may have many."""


class SiteMemory:
    """Notes by registered domain. These last as long as the object; a subclass stores them."""

    def __init__(self) -> None:
        self.notes: dict[str, SiteNotes] = {}

    def recall(self, site: str) -> SiteNotes:
        return self.notes.get(site) or SiteNotes()

    def remember(self, site: str, notes: SiteNotes) -> None:
        self.notes[site] = notes
