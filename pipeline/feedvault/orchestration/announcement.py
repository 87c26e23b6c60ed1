"""Whether there are new objects to tell other DAGs about.

The archive is compared with the last announcement, rather than the run's counts added up: those
miss the objects of a task that was killed and retried, of a backfill and of `feedvault run`.
"""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

from feedvault.store import Store
from feedvault.store.schema.objects import EXTRACTIONS

CENSUS = """
    SELECT count(*) AS objects, max(first_recorded_at) AS latest
    FROM (
        SELECT min(recorded_at) AS first_recorded_at FROM extractions
        WHERE body_id IS NOT NULL GROUP BY object_id
    )
"""


@dataclass(frozen=True)
class Census:
    archive: str
    objects: int
    recorded_until: str | None


def take_census(store: Store) -> Census:
    (row,) = store.sql(CENSUS, EXTRACTIONS).to_pylist()
    latest = row["latest"].isoformat() if row["latest"] else None
    return Census(store.blobs.location, row["objects"], latest)


def announcement(now: Census, last: Mapping[str, Any]) -> dict[str, Any] | None:
    """The next asset event's `extra`, given the last one's, or None if nothing is new."""
    if last.get("archive") != now.archive or last["objects"] > now.objects:
        last = {"objects": 0, "recorded_until": None}  # another archive, or one started afresh
    if now.objects == last["objects"]:
        return None
    new = {"new_objects": now.objects - last["objects"], "recorded_after": last["recorded_until"]}
    return asdict(now) | new
