"""An object's versions, computed from its extractions.

This is the rule of the `object_versions` view, for one object and without DuckDB. A test holds the
two to the same answers.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from itertools import groupby

from feedvault.store.schema.objects import Extraction

STANDING = {"feed": 1, "doubtful": 2, "good": 3}
"""A stand-in for an article counts only until something better has been captured."""


@dataclass(frozen=True)
class Run:
    """Neighbouring captures that said the same. The first names the version; the last shows it."""

    number: int
    first: Extraction
    last: Extraction
    feed_id: str | None
    gone_at: datetime | None


def counted(extractions: Iterable[Extraction], as_of: datetime | None = None) -> list[Extraction]:
    """The newest generation of each capture made by then, in the order of capture."""
    ordered = sorted(extractions, key=lambda e: (e.captured_at, e.version_id, e.generation))
    newest = {e.version_id: e for e in ordered if as_of is None or e.captured_at <= as_of}
    return list(newest.values())


def runs_of(extractions: Iterable[Extraction], as_of: datetime | None = None) -> list[Run]:
    """One object's versions, oldest first."""
    known = counted(extractions, as_of)
    readings = [e for e in known if e.outcome in STANDING]
    if not readings:
        return []
    best = max(STANDING[e.outcome] for e in readings)
    shown = [e for e in readings if STANDING[e.outcome] == best]
    runs = [list(run) for _, run in groupby(shown, key=lambda e: e.content_hash)]
    feed_id = next((e.feed_id for e in readings if e.feed_id), None)
    losses = (e.captured_at for e in known if e.outcome == "gone")
    gone_at = next((time for time in losses if time > shown[-1].captured_at), None)
    return [
        Run(number, run[0], run[-1], feed_id, gone_at if number == len(runs) else None)
        for number, run in enumerate(runs, 1)
    ]
