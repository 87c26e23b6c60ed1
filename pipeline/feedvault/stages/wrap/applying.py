"""Applying a user's wrapper to the archived pages in its scope."""

from collections.abc import Sequence
from dataclasses import replace

import pyarrow as pa

from feedvault.errors import PageError, WrapperError
from feedvault.fetch.browser.installation import how_to_install
from feedvault.query.views import select
from feedvault.query.wrappers import matches_pattern, wrapper_of
from feedvault.runner.job import Job, Report
from feedvault.runner.pipeline import WRAP
from feedvault.stages.wrap.pages import HAS_PAGE, ParsedPages, newest_generations
from feedvault.stages.wrap.revisions import field_names, lineage_of, read_page
from feedvault.store import Store
from feedvault.store.cursors import Cursor
from feedvault.store.schema.feeds import ITEMS
from feedvault.store.schema.objects import EXTRACTIONS, Extraction
from feedvault.store.schema.wrapping import (
    WRAPPER_RECORDS,
    WRAPPER_RUNS,
    SavedWrapper,
    WrapperRecord,
    WrapperRun,
)
from feedvault.wrappers import Result, Wrapper
from feedvault.wrappers.landmarks import landmarks_of

BATCH = 500
REDESIGNED = "the site's design has changed"

_BROKEN = "SELECT version_id, reason FROM _wrapper_pages WHERE wrapper_id = ? AND status = 'broken'"


def apply_saved(job: Job, saved: SavedWrapper) -> Report:
    """Each revision has its own cursor, so a new one starts with the oldest page."""
    report = Report()
    if not (saved.url_pattern or saved.feed_ids):
        return report
    follower = f"{WRAP.cursor}-{saved.wrapper_id}"
    if advice := lacks_browser(job, saved):
        follower += "-unlaid"  # so that the pages passed over come again once there is a browser
    cursor = Cursor(job.store, follower, EXTRACTIONS, job.shard.buckets, where=HAS_PAGE)
    job.progress(0, len(cursor))
    misfits: list[WrapperRun] = []
    for batch in cursor.batches(BATCH):
        wanted = in_scope(job.store, newest_generations(batch), saved.url_pattern, saved.feed_ids)
        try:
            runs = _apply(job, saved, wanted) if wanted else []
        except WrapperError as error:
            advice = str(error)
            break
        for run in runs:
            report.count("wrapper records", run.records)
            misfits += [run] if run.status != "ok" else []
        job.progress(len(batch), 0)
    if advice:
        report.fail(f"Wrapper {saved.name}", advice)
    if misfits:  # whether one is of a new design shows only beside the feed's other articles
        broken = select(job.store, _BROKEN, [saved.wrapper_id]).to_pylist()
        reasons = {row["version_id"]: row["reason"] for row in broken}
        for run in misfits:
            if reason := reasons.get(run.version_id):
                report.fail(run.url or run.version_id, f"Wrapper {saved.name} is broken: {reason}")
    return report


def lacks_browser(job: Job, saved: SavedWrapper) -> str | None:
    """What to tell the user, if the wrapper can read only the pages that were rendered before."""
    advice = wrapper_of(saved).uses_layout and how_to_install(job.settings.chromium)
    return f"It goes by the layout, which needs a browser: {advice}" if advice else None


def stored_records(store: Store, saved: SavedWrapper) -> pa.Table:
    """A wrapper's rows of `wrapper_records`, with a column for each field."""
    wrapper = wrapper_of(saved)
    names = [field.name for field in wrapper.fields]
    columns = ", ".join("record[?]" for _ in names)
    query = f"SELECT url, {columns} FROM wrapper_records WHERE wrapper = ? ORDER BY url, position"
    return select(store, query, [*names, saved.name]).rename_columns([page_column(wrapper), *names])


def page_column(wrapper: Wrapper) -> str:
    """The name of the column that says where a record was found, beside the wrapper's own."""
    return "page_url" if any(field.name == "page" for field in wrapper.fields) else "page"


def in_scope(
    store: Store, extractions: Sequence[Extraction], pattern: str | None, feed_ids: Sequence[str]
) -> list[Extraction]:
    wanted = [e for e in extractions if not pattern or matches_pattern(pattern, e.url or "")]
    if not feed_ids or not wanted:
        return wanted
    carried = store.select(
        ITEMS, "article_key", feed_id=feed_ids, article_key={e.article_key for e in wanted}
    )
    article_keys = set(carried[0].to_pylist())
    return [extraction for extraction in wanted if extraction.article_key in article_keys]


def run_of(job: Job, saved: SavedWrapper, extraction: Extraction, result: Result) -> WrapperRun:
    return WrapperRun(
        saved.wrapper_id,
        extraction.version_id,
        extraction.object_id,
        extraction.url,
        result.status,
        result.reason,
        len(result.records) if saved.origin == "user" else 0,
        extraction.captured_at,
        job.clock(),
    )


def _apply(job: Job, saved: SavedWrapper, extractions: Sequence[Extraction]) -> list[WrapperRun]:
    store, names = job.store, field_names(saved)
    lineage = lineage_of(store, saved)
    objects = {extraction.object_id for extraction in extractions}
    earlier = store.rows(WRAPPER_RUNS, object_id=objects, wrapper_id=[saved.wrapper_id])
    done = {run.version_id for run in earlier}
    fitted = {run.object_id for run in earlier if run.status == "ok"}
    waiting = [extraction for extraction in extractions if extraction.version_id not in done]
    pages, runs = ParsedPages(store, waiting, job.settings), []
    records: list[WrapperRecord] = []
    for extraction in sorted(waiting, key=lambda extraction: extraction.captured_at):
        try:
            page = pages.document(extraction)
            revision, result = read_page(lineage, page)
            landmarks = landmarks_of([page]) if result.status == "not_applicable" else ()
        except PageError as error:
            revision, result = saved.revision, Result("not_applicable", {}, str(error))
            landmarks = ()
        if result.status == "needs_browser":
            if lacks_browser(job, saved):
                continue
            raise WrapperError(result.reason)  # it is there, and will not start
        if result.status == "ok":
            fitted.add(extraction.object_id)
        elif landmarks and extraction.object_id in fitted and extraction.outcome == "good":
            result = replace(result, status="broken", reason=f"{REDESIGNED}: {result.reason}")
        run = run_of(job, saved, extraction, result)
        runs.append(replace(run, read_by=revision, landmarks=landmarks))
        for at, record in enumerate(result.records):
            values = {name: record.get(name) for name in names}
            records.append(
                WrapperRecord(saved.wrapper_id, run.version_id, at, values, run.captured_at)
            )
    store.append(WRAPPER_RECORDS, records)
    return store.append(WRAPPER_RUNS, runs)
