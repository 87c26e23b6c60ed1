"""Keeping each channel's taught wrapper: learn it, check it, and relearn it after a redesign.

Only a channel's newest page is read to check its wrapper. If that is broken, the pages before it
are read too, and once enough are broken in a row they teach the next revision.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache

import pyarrow as pa

from feedvault.errors import PageError, WrapperError
from feedvault.ids import digest
from feedvault.stages.extract import extract_again
from feedvault.stages.job import Job, Report
from feedvault.stages.teaching.reading import WEAK_CONFIDENCE, check
from feedvault.stages.teaching.teach import ENOUGH_PAGES, PAGES_USED, Specimen, teach
from feedvault.stages.wrap.applying import run_of
from feedvault.stages.wrap.catalogue import TaughtWrappers, wrapper_of
from feedvault.stages.wrap.pages import HAS_PAGE, Pages
from feedvault.store.cursors import Cursor
from feedvault.store.schema.feeds import ITEMS
from feedvault.store.schema.objects import EXTRACTIONS, ZONES, Extraction
from feedvault.store.schema.wrapping import WRAPPER_RUNS, WRAPPERS, SavedWrapper, WrapperRun

BATCH = 5000

Channel = tuple[str | None, str | None]

_CHANNEL_PAGES = f"""
    WITH pages AS (
        SELECT * FROM extractions SEMI JOIN channels USING (domain)
        QUALIFY generation = max(generation) OVER (PARTITION BY version_id)
    ),
    told AS (
        SELECT item_id FROM items SEMI JOIN channels USING (feed_id)
        WHERE source != 'sitemap' AND title IS NOT NULL
    ),
    judged AS (
        SELECT *,
            confidence >= {WEAK_CONFIDENCE} AND coalesce(item_id IN (FROM told), false) AS sure
        FROM pages
        WHERE {HAS_PAGE} AND method != 'wrapper' AND NOT contains(story, '#')
    )
"""
TEACHERS = f"""
    {_CHANNEL_PAGES},
    latest AS (
        SELECT * FROM judged SEMI JOIN channels USING (feed_id, domain) WHERE sure
        QUALIFY row_number() OVER (PARTITION BY object_id ORDER BY captured_at DESC) = 1
    )
    SELECT * FROM latest
    QUALIFY row_number() OVER (PARTITION BY feed_id, domain ORDER BY captured_at DESC, story)
        <= {PAGES_USED}
    ORDER BY captured_at DESC, story
"""
PUPILS = f"""
    {_CHANNEL_PAGES}
    SELECT DISTINCT object_id FROM judged
    JOIN channels ON judged.domain = channels.domain
        AND coalesce(judged.feed_id, channels.feed_id) = channels.feed_id
    WHERE NOT sure AND (channels.since IS NULL OR captured_at > channels.since)
"""


def keep_taught(job: Job) -> Report:
    report = Report()
    fresh = "outcome = 'good' AND generation = 0 AND feed_id IS NOT NULL AND capture_id IS NOT NULL"
    cursor = Cursor(job.store, "teach", EXTRACTIONS, job.shard.buckets, where=fresh)
    job.progress(0, len(cursor))
    for batch in cursor.batches(BATCH):
        report.add(_Review(job, {(e.feed_id, e.domain) for e in batch}).carry_out())
        job.progress(len(batch), 0)
    return report


class _Review:
    """One look at some channels that have new pages."""

    def __init__(self, job: Job, channels: set[Channel]) -> None:
        self._job, store = job, job.store
        self._taught = TaughtWrappers(store, {domain for _, domain in channels})
        wanted = _frame([(*channel, None) for channel in channels])
        teachers = EXTRACTIONS.from_arrow(store.sql(TEACHERS, EXTRACTIONS, ITEMS, channels=wanted))
        self._teachers: defaultdict[Channel, list[Extraction]] = defaultdict(list)
        for extraction in teachers:
            self._teachers[extraction.feed_id, extraction.domain].append(extraction)
        self._document = lru_cache(PAGES_USED)(Pages(store, teachers).document)
        zones = store.rows(ZONES, body_id={e.body_id for e in teachers}, kind=["article"])
        self._zones = {zone.body_id: zone.xpath for zone in zones}
        runs = store.rows(WRAPPER_RUNS, captured_at={e.captured_at for e in teachers})
        self._runs = {(run.wrapper_id, run.version_id): run for run in runs}
        self._new_runs: list[WrapperRun] = []
        self._learned: list[tuple[object, ...]] = []

    def carry_out(self) -> Report:
        store, report = self._job.store, Report()
        learned = []
        for channel, teachers in self._teachers.items():
            current = self._taught.current(*channel)
            misfits = self._misfits(current, teachers) if current else teachers
            if len(misfits) >= ENOUGH_PAGES and (saved := self._learn(misfits, current)):
                learned.append(saved)
            elif current and misfits:
                reason = self._runs[current.wrapper_id, misfits[0].version_id].reason
                report.fail(misfits[0].url or "", f"Wrapper {current.name} is broken: {reason}")
        for saved in store.append(WRAPPERS, learned):
            report.count("wrappers taught" if saved.revision == 1 else "wrappers relearned")
        store.append(WRAPPER_RUNS, self._new_runs)
        return report.add(self._improve())

    def _misfits(self, saved: SavedWrapper, teachers: Sequence[Extraction]) -> list[Extraction]:
        """The newest pages, back to the last that the wrapper fits."""
        misfits = []
        for extraction in teachers:
            if saved.valid_from and extraction.captured_at < saved.valid_from:
                break
            with suppress(PageError):
                if self._run(saved, extraction).status == "ok":
                    break
                misfits.append(extraction)
        return misfits

    def _run(self, saved: SavedWrapper, extraction: Extraction) -> WrapperRun:
        key = saved.wrapper_id, extraction.version_id
        if key not in self._runs:
            result = check(wrapper_of(saved), self._document(extraction), extraction.title)
            self._runs[key] = run_of(self._job, saved, extraction, result)
            self._new_runs.append(self._runs[key])
        return self._runs[key]

    def _learn(self, pages: Sequence[Extraction], last: SavedWrapper | None) -> SavedWrapper | None:
        specimens = {}
        for e in pages:
            with suppress(PageError):
                zone = self._zones.get(e.body_id or 0)
                specimens[e] = Specimen(self._document(e), e.title, zone, e.published_at, e.authors)
        try:
            wrapper = teach(list(specimens.values()))
        except WrapperError:
            return None  # its pages share no template; the next new one brings another try
        feed_id, domain = pages[0].feed_id or "", pages[0].domain
        name, revision = f"{domain}@{feed_id[:8]}", last.revision + 1 if last else 1
        saved = SavedWrapper(
            name,
            revision,
            digest(name, revision),
            origin="feed",
            definition=wrapper.to_json(),
            description=wrapper.describe(),
            recorded_at=self._job.clock(),
            feed_ids=(feed_id,),
            domain=domain,
            valid_from=min(e.captured_at for e in specimens),
        )
        self._run(saved, next(iter(specimens)))
        self._learned.append((feed_id, domain, last.valid_from if last else None))
        return saved

    def _improve(self) -> Report:
        """Read again the weak pages, and those without an item, of channels with a new wrapper."""
        if not self._learned:
            return Report()
        pupils = self._job.store.sql(PUPILS, EXTRACTIONS, ITEMS, channels=_frame(self._learned))
        return extract_again(self._job, pupils[0].to_pylist()) if pupils.num_rows else Report()


def _frame(channels: Sequence[tuple[object, ...]]) -> pa.Table:
    types = {"feed_id": pa.string(), "domain": pa.string(), "since": pa.timestamp("us", "UTC")}
    return pa.table(list(map(list, zip(*channels, strict=True))), schema=pa.schema(types))
