"""Feed health, worst first."""

import math
from typing import Annotated

from fastapi import APIRouter, Query, Request
from starlette.responses import Response

from feedvault.clock import utc_now
from feedvault.web.context import Shared
from feedvault.web.rendering import render
from feedvault.web.troubles import FeedHealth

FEEDS_A_PAGE = 100
WORST_SHOWN = 25

_FEEDS = """
    WITH polled AS (
        SELECT feed_id, arg_max(failures, captured_at) AS failures,
            max(captured_at) FILTER (error IS NULL) AS last_success_at
        FROM polls GROUP BY ALL
    ),
    archived AS (
        SELECT carried.feed_id, count(DISTINCT object_id) AS articles,
            count(DISTINCT object_id) FILTER (outcome != 'good' AND capture_id IS NOT NULL)
                AS doubtful
        FROM object_items AS carried JOIN objects USING (object_id) GROUP BY ALL
    ),
    wrapped AS (
        SELECT feed_id, count(*) AS broken_wrappers
        FROM (SELECT unnest(feed_ids) AS feed_id FROM wrappers WHERE status = 'broken') GROUP BY ALL
    )
    SELECT feed_id, feeds.url, feeds.title, last_error, last_success_at, next_poll_at,
        last_published_at, median_hours, q3_hours, possible_gaps,
        coalesce(failures, 0) AS failures, coalesce(articles, 0) AS articles,
        coalesce(doubtful, 0) AS doubtful, coalesce(broken_wrappers, 0) AS broken_wrappers
    FROM feeds
    JOIN feed_cadence USING (feed_id)
    LEFT JOIN polled USING (feed_id)
    LEFT JOIN archived USING (feed_id)
    LEFT JOIN wrapped USING (feed_id)
    WHERE status != 'removed'
    ORDER BY lower(coalesce(feeds.title, feeds.url))
"""
_DOUBTFUL_PAGES = """
    SELECT object_id, url, title, outcome, confidence, reason, count(*) OVER () AS total
    FROM objects WHERE outcome != 'good' AND capture_id IS NOT NULL
    ORDER BY outcome = 'feed', confidence, captured_at DESC, object_id LIMIT ?
"""
_BROKEN_WRAPPERS = """
    SELECT name, reason, broken_url, count(*) OVER () AS total
    FROM wrappers WHERE status = 'broken' ORDER BY broken DESC, name LIMIT ?
"""

routes = APIRouter()


@routes.get("/feeds")
def health(request: Request, context: Shared, page: Annotated[int, Query(ge=1)] = 1) -> Response:
    archive, now = context.archive, utc_now()
    feeds = [FeedHealth(**row) for row in archive.sql(_FEEDS).to_pylist()]
    if not feeds and not archive.results(limit=0).total:
        return render(request, "empty.html", feeds=0)
    feeds.sort(key=lambda feed: feed.badness(now), reverse=True)
    return render(
        request,
        "health.html",
        now=now,
        feeds=feeds,
        shown=feeds[(page - 1) * FEEDS_A_PAGE : page * FEEDS_A_PAGE],
        page=page,
        pages=math.ceil(len(feeds) / FEEDS_A_PAGE),
        doubtful=archive.sql(_DOUBTFUL_PAGES, [WORST_SHOWN]).to_pylist(),
        broken=archive.sql(_BROKEN_WRAPPERS, [WORST_SHOWN]).to_pylist(),
    )
