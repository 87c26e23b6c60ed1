"""Upkeep: mend the term index, merge small files, and delete what no reader can still need."""

from contextlib import suppress
from datetime import datetime, timedelta
from typing import Any

from feedvault.clock import utc_now
from feedvault.errors import StorageError
from feedvault.query.postings import coalesce
from feedvault.runner.job import Job, Report
from feedvault.store import Store, TableSpec
from feedvault.store.blobs import Blob
from feedvault.store.blobs.folder import UNFINISHED
from feedvault.store.compaction import compact, outdated, plan
from feedvault.store.schema.index import POSTINGS
from feedvault.store.schema.objects import BODIES, EXTRACTIONS
from feedvault.upkeep.forget import finish_takedowns, resume_takedowns
from feedvault.upkeep.reindexing import reindex, relist
from feedvault.upkeep.soundness import doubts, tables_of

GRACE = timedelta(hours=24)  # longer than any task or query
# What was written since is checked before the files that it replaced are deleted.
READ_BEFORE_VACUUM = timedelta(days=3)


def maintain(job: Job, grace: timedelta = GRACE) -> Report:
    """All of the upkeep. It is one task, whatever the shards.

    A table that is not sound is a failure in the report, and is left as it is.
    """
    store, report = job.store, Report()
    store.migrate()
    recent = utc_now() - READ_BEFORE_VACUUM
    sound = [spec for spec in tables_of(store) if _is_sound(store, spec, report, recent=recent)]
    if not report.failed:
        report.add(finish_takedowns(job, grace))
    if {EXTRACTIONS, BODIES, POSTINGS} <= set(sound):
        report.count("texts indexed again", reindex(store))
    for spec in sound:
        _merge(store, spec, report, crowded_only=False)
        report.count("old files deleted", len(store.log(spec).vacuum(grace)))
    if EXTRACTIONS in sound:
        relist(store, thoroughly=True)
    for draft in store.blobs.list(UNFINISHED):
        if draft.modified_at < job.clock() - max(grace, GRACE):
            store.blobs.delete(draft.key)
            report.count("old files deleted")
    return report


def tidy(job: Job) -> Report:
    """Merge files only where many small ones have gathered. Cheap enough to end every run."""
    store, report = job.store, resume_takedowns(job)
    for spec in store.tables():
        is_crowded = plan(store.log(spec).last_snapshot(), crowded_only=True)
        if is_crowded and _is_sound(store, spec, report, recent=None):
            _merge(store, spec, report, crowded_only=True)
            store.log(spec).vacuum(GRACE)
    if not report.failed:
        relist(store, thoroughly=False)
    return report


def _is_sound(store: Store, spec: TableSpec[Any], report: Report, recent: datetime | None) -> bool:
    """Files that are about to be merged are read, as the merge would give damage a new checksum."""
    merging: set[str] = set()
    with suppress(StorageError):  # `doubts` says why
        merges = plan(snapshot := store.snapshot(spec), crowded_only=recent is None)
        merges += [outdated(store, snapshot)] if recent else []
        merging = {file.key for files in merges for file in files}

    def read(blob: Blob) -> bool:
        return blob.key in merging or (recent is not None and blob.modified_at > recent)

    if found := doubts(store, spec, read):
        cause = f"{found[0].subject} {found[0].cause}"
        report.fail(f"tables/{spec.name}", f"is not sound, and was left alone: {cause}")
    return not found


def _merge(store: Store, spec: TableSpec[Any], report: Report, *, crowded_only: bool) -> None:
    arrange = coalesce if spec is POSTINGS else None
    if merged := compact(store, spec, crowded_only=crowded_only, arrange=arrange):
        report.count("small files merged", merged)
        store.log(spec).checkpoint()
