"""Polling: ask the feeds that are due, store their items, and set when to ask again."""

import asyncio
import time
from collections.abc import Collection, Sequence
from contextlib import aclosing
from dataclasses import dataclass, replace
from datetime import datetime

import pyarrow as pa
import pyarrow.compute as pc

from feedvault import urls
from feedvault.errors import FeedError
from feedvault.feeds.model import Feed
from feedvault.feeds.parsing import parse_feed
from feedvault.fetch.frontier import fetch_all
from feedvault.fetch.messages import FEED_TYPES, Request, Response
from feedvault.ids import bucket_of
from feedvault.settings import MEGABYTE
from feedvault.stages.crawl.cadence import next_poll, with_items
from feedvault.stages.crawl.recording import FULL_SECONDS, Recording
from feedvault.stages.crawl.sites import open_client, start_afresh
from feedvault.stages.crawl.validators import validators_to_send, with_validators
from feedvault.stages.items import Sighting, record_items
from feedvault.stages.job import Job, Report
from feedvault.stages.subscriptions import active_feeds, record_moves, with_credentials
from feedvault.store import Store
from feedvault.store.schema.crawling import POLLS, Poll
from feedvault.store.schema.feeds import Subscription
from feedvault.store.summaries import Summary
from feedvault.store.warc import payload_digest

BATCH_FEEDS = 1000
BATCH_BYTES = 32 * MEGABYTE

LAST_POLLS = Summary(
    "last-polls",
    POLLS,
    "FROM rows QUALIFY row_number() OVER (PARTITION BY feed_id ORDER BY captured_at DESC) = 1",
)


@dataclass(frozen=True)
class Polled:
    subscription: Subscription
    response: Response
    feed: Feed | None = None
    """The body, if the caller has parsed it already."""
    error: str | None = None
    """Why the poll failed, if the caller knows better than the response."""


def poll(job: Job) -> Report:
    if job.force:
        start_afresh(job)
    feeds = active_feeds(job.store, job.shard.buckets)
    last = last_polls(job.store, [feed.feed_id for feed in feeds])
    now = job.clock()
    due = [feed for feed in feeds if job.force or is_due(last.get(feed.feed_id), now)]
    # Longest unpolled first, so that none starves when time runs out in every run.
    due.sort(
        key=lambda feed: last[feed.feed_id].captured_at.timestamp() if feed.feed_id in last else 0
    )
    job.progress(0, len(due))
    return asyncio.run(_poll_all(job, due, last)) if due else Report()


def is_due(last: Poll | None, now: datetime) -> bool:
    return last is None or last.next_poll_at is None or last.next_poll_at <= now


def last_polls(store: Store, feed_ids: Collection[str]) -> dict[str, Poll]:
    if not feed_ids:
        return {}
    rows = LAST_POLLS.read(store)
    wanted = rows.filter(pc.is_in(rows["feed_id"], pa.array(list(feed_ids))))
    return {poll.feed_id: poll for poll in POLLS.from_arrow(wanted)}


def record_polls(job: Job, polled: Sequence[Polled]) -> Report:
    """Store responses that were fetched elsewhere as their feeds' polls."""
    return _record(job, polled, last_polls(job.store, [p.subscription.feed_id for p in polled]))


async def _poll_all(job: Job, due: Sequence[Subscription], last: dict[str, Poll]) -> Report:
    report, left = Report(), len(due)
    requests = [(feed, _request(job, feed, last.get(feed.feed_id))) for feed in due]
    batch: list[Polled] = []
    size, started = 0, time.monotonic()
    deadline = started + job.settings.crawl_minutes * 60
    async with (
        open_client(job) as client,
        aclosing(fetch_all(client, requests, deadline=deadline)) as responses,
    ):
        async for feed, response in responses:
            batch.append(Polled(feed, response))
            size, left = size + len(response.body), left - 1
            job.progress(1, 0)
            is_old = time.monotonic() - started >= FULL_SECONDS
            if len(batch) >= BATCH_FEEDS or size >= BATCH_BYTES or is_old:
                report.add(await asyncio.to_thread(_record, job, batch, last))
                batch, size, started = [], 0, time.monotonic()
    if left:
        report.count("feeds left for the next run", left)
    return report.add(_record(job, batch, last))


def _request(job: Job, feed: Subscription, last: Poll | None) -> Request:
    return Request(with_credentials(job, feed.url), FEED_TYPES, *validators_to_send(last))


def _record(job: Job, batch: Sequence[Polled], last: dict[str, Poll]) -> Report:
    """WARC, then items, then polls: a crash must not keep an ETag whose items are lost."""
    recording = Recording(job)
    read = [_read(polled, last.get(polled.subscription.feed_id), recording) for polled in batch]
    recording.save()
    sightings = [Sighting(poll.feed_id, feed, poll.captured_at) for poll, feed in read if feed]
    results = iter(record_items(job, sightings))

    report, now = Report(), job.clock()
    polls, moves = [], {}
    for polled, (row, feed) in zip(batch, read, strict=True):
        if feed:
            recorded = next(results)
            report.count("new items", recorded.new)
            report.count("changed items", recorded.changed)
            report.count("feeds cut off", feed.cut_off)
            dates = [entry.published_at for entry in feed.entries]
            row = with_items(row, dates, listed=len(recorded.item_ids), new=recorded.new)
            row = with_validators(row, polled.response, whole=not feed.cut_off)
        report.count("feeds polled")
        report.count("possible gaps", row.possible_gap)
        if row.error:
            report.fail(row.url, row.error)
        elif (moved := polled.response.moved_to) and moved != row.url:
            moves[row.feed_id] = moved
        due = next_poll(row, polled.response.retry_at)
        polls.append(replace(row, recorded_at=now, next_poll_at=due))
    if moves:
        record_moves(job, moves)
    job.store.append(POLLS, polls)
    return report


def _read(polled: Polled, last: Poll | None, recording: Recording) -> tuple[Poll, Feed | None]:
    """The poll's row, short of what its items will tell, and the feed if it has changed."""
    response, row = polled.response, _started(polled, last)
    failures = (last.failures if last else 0) + 1
    if response.not_modified and row.digest:
        return replace(row, not_modified=row.not_modified + 1), None
    body_digest = payload_digest(response.body)
    if response.ok and body_digest == row.digest and not polled.error:
        return with_validators(row, response), None
    if extent := recording.add(response):
        row = replace(
            row, warc_file=recording.file, warc_offset=extent.offset, warc_length=extent.length
        )
    if error := polled.error or response.error:
        return replace(row, error=error, failures=failures), None
    try:
        feed = polled.feed or parse_feed(response.body, response.url, response.content_type)
    except FeedError as problem:
        return replace(row, error=str(problem), failures=failures), None
    return replace(row, title=feed.title or row.title, digest=body_digest), feed


def _started(polled: Polled, last: Poll | None) -> Poll:
    """A row that says what the last one said of the feed, and nothing yet of this request."""
    feed, now = polled.subscription, polled.response.captured_at
    bucket = bucket_of(urls.registered_domain(feed.url))
    return replace(
        last or Poll(feed.feed_id, bucket, feed.url, now, now),
        bucket=bucket,
        url=feed.url,
        captured_at=now,
        http_status=polled.response.status,
        error=None,
        warc_file=None,
        warc_offset=None,
        warc_length=None,
        new_items=0,
        possible_gap=False,
        failures=0,
    )
