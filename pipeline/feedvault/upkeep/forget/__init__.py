"""Taking articles down.

A takedown's row is committed first, and from then on no writer stores anything of its articles.
The removal follows, and may be cut short and repeated. Compaction repeats it until the work that
was running at the time must have ended.
"""

import json
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from feedvault.runner.job import Job, Report
from feedvault.store import Store
from feedvault.store.rollups import FOLDER as ROLLUPS
from feedvault.store.schema.takedowns import TAKEDOWNS
from feedvault.store.takedowns import Takedowns
from feedvault.upkeep.forget.records import erase_records
from feedvault.upkeep.forget.rows import remove_rows, unclaimed_parts
from feedvault.upkeep.forget.survey import Survey, survey
from feedvault.upkeep.reindexing import relist

__all__ = ["Survey", "finish_takedowns", "forget", "remove_forgotten", "resume_takedowns", "survey"]

PROGRESS = "state/takedowns.json"
DAMAGED = "damaged/"


def forget(job: Job, found: Survey, reason: str | None = None) -> Report:
    report = Report()
    if found.takedown.articles:
        job.store.append(TAKEDOWNS, [replace(found.takedown, reason=reason)])
        report.count("articles forgotten", len(found.takedown.articles))
    report.add(resume_takedowns(job))
    relist(job.store, thoroughly=False)
    return report


def resume_takedowns(job: Job) -> Report:
    """Carry out those that have not been. It costs one look if the archive has none."""
    store, report = job.store, Report()
    rows = store.takedowns().rows
    progress = _progress(store) if rows else {}
    done = set(progress.get("removed", ()))
    if waiting := [row for row in rows if row.takedown_id not in done]:
        report = remove_forgotten(store, Takedowns(waiting))
        progress["removed"] = [row.takedown_id for row in rows]
        store.blobs.put(PROGRESS, json.dumps(progress).encode())
    return report


def finish_takedowns(job: Job, grace: timedelta) -> Report:
    """Also remove what work that was running at the time, or that had been killed, left behind."""
    store, report, now = job.store, resume_takedowns(job), job.clock()
    progress = _progress(store)
    settled = set(progress.get("settled", ()))
    if rows := [r for r in store.takedowns().rows if r.takedown_id not in settled]:
        takedowns = Takedowns(rows)
        takedowns.body_ids |= unclaimed_parts(store, datetime.now(UTC) - grace)
        # Work may have begun a grace before, and what it left is unclaimed a grace after it ends.
        since = min(row.forgotten_at for row in rows) - grace
        report.add(remove_forgotten(store, takedowns, strays_since=since))
        settled |= {r.takedown_id for r in rows if r.forgotten_at <= now - 2 * grace}
        store.blobs.put(PROGRESS, json.dumps(progress | {"settled": sorted(settled)}).encode())
    return report


def remove_forgotten(
    store: Store, takedowns: Takedowns, strays_since: datetime | None = None
) -> Report:
    """Rows go before the records that they point at, so the archive is sound at every moment."""
    report = Report()
    report.count("rows removed", remove_rows(store, takedowns))
    report.add(erase_records(store, takedowns, strays_since))
    for rollup in list(store.blobs.list(ROLLUPS)):
        store.blobs.delete(rollup.key)
    store.blobs.drop_cache()
    for file in store.blobs.list(DAMAGED):
        report.fail(file.key, "was set aside as damaged, and may hold a forgotten article")
    return report


def _progress(store: Store) -> dict[str, list[str]]:
    """The ids of the takedowns that are `removed`, and `settled`. Losing it costs only work."""
    try:
        return dict(json.loads(store.blobs.get(PROGRESS) or b"{}"))
    except (ValueError, TypeError):
        return {}
