"""What can be wrong with an archive."""

from dataclasses import dataclass

from feedvault.store import DataFile

DERIVED_TABLES = frozenset(
    {
        *("signifiers", "aliases", "claims", "extractions", "bodies", "zones", "comments"),
        *("page_tables", "postings", "wrapper_records", "wrapper_runs"),
    }
)
"""The stages can make these again. The rest, and the WARC files, come back only from a backup."""


@dataclass(frozen=True)
class Problem:
    area: str
    """A table's name, or "warc"."""
    subject: str
    cause: str
    file: DataFile | None = None
    """A file of the table that cannot be read."""
    object_id: str | None = None
    """An object whose extractions have lost some of their parts."""
    readable: bool = True
    """False where not even the table's log can be read."""

    @property
    def repairable(self) -> bool:
        return self.readable and self.area in DERIVED_TABLES
