"""A backfill in short turns, between which ingestion can have the crawl pool."""

import time
from collections.abc import Iterable, Mapping
from dataclasses import replace
from datetime import datetime
from typing import Any

from feedvault.orchestration.tasks import log, run_step
from feedvault.query.dates import date_range
from feedvault.stages.backfill import request
from feedvault.stages.backfill.coverage import coverage
from feedvault.stages.backfill.request import Backfill, backfill_steps, chosen_vias
from feedvault.stages.crawl import pages
from feedvault.stages.job import Job
from feedvault.stages.pipeline import Step, steps_of

TURN_MINUTES = 10


def backfill_of(form: Mapping[str, Any], started_at: datetime) -> Backfill:
    dates = date_range(form["since"] or None, form["until"] or None, started_at)
    return Backfill(started_at, tuple(form["feeds"] or ()), *dates, chosen_vias(form["via"] or ()))


def recover(job: Job, backfill: Backfill) -> bool:
    """Take a turn at finding old items and fetching their pages. True when there are no more."""
    return take_turn(job, [steps_of("discover")[0], *backfill_steps(backfill)])


def take_turn(job: Job, steps: Iterable[Step]) -> bool:
    """Run the steps on the whole web until the time is up. True if they all finished."""
    deadline = time.monotonic() + 60 * min(TURN_MINUTES, job.settings.crawl_minutes)
    for step in steps:
        minutes = (deadline - time.monotonic()) / 60
        if minutes <= 0:
            return False
        hurried = job.settings.model_copy(update={"crawl_minutes": minutes})
        counts = run_step(replace(job, settings=hurried), step)
        if request.LEFT in counts or pages.LEFT in counts:
            return False
    return True


def log_coverage(job: Job, backfill: Backfill) -> None:
    for feed in coverage(job, backfill):
        log.info(
            "%s: %d items recovered, %d in all, from %s to %s; %d pages archived, %d missing",
            *(feed.url, feed.recovered, feed.items, feed.oldest, feed.newest),
            *(feed.pages_archived, feed.pages_missing),
        )
        for gap in feed.gaps:
            log.warning("%s has a gap: %s", feed.url, gap)
