"""Placing each new article in a story. Stories cross sites, so one shard does it all."""

from collections.abc import Collection, Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from feedvault.ids import BUCKETS, digest
from feedvault.query.catalog import time_of
from feedvault.query.stories import members_of
from feedvault.runner.job import Job, Report
from feedvault.runner.pipeline import STORIES
from feedvault.semantics.language import primary_language
from feedvault.store import Store
from feedvault.store.cursors import Cursor
from feedvault.store.schema.feeds import SUBSCRIPTIONS
from feedvault.store.schema.objects import BODIES, EXTRACTIONS
from feedvault.store.schema.stories import STORY_MEMBERS
from feedvault.stories import WINDOW
from feedvault.stories.grouping import Placement, Window, place
from feedvault.stories.sketches import Hashes, sketch
from feedvault.urls import host, port

BATCH = 1500
MOST_HELD = 60_000  # articles read for one batch, unless a single window has more
NO_LANGUAGE = "und"

_EXTRACTED = """
    object_id, body_id, feed_id, url, title, language, captured_at, published_at, generation,
    list_position(['feed', 'doubtful', 'good'], outcome) AS standing
"""
# Later edits are left out: who copied whom is a matter of what was first published.
_WAITING = """
    WITH firsts AS (
        SELECT *, min(captured_at) OVER (PARTITION BY object_id) AS first_captured_at
        FROM extracted WHERE standing IS NOT NULL
        QUALIFY 1 = row_number() OVER (
            PARTITION BY object_id ORDER BY standing DESC, captured_at, generation DESC, body_id
        )
    ),
    placed AS (
        SELECT object_id, max(standing) AS standing, arg_max(story_id, standing) AS story_id
        FROM members GROUP BY ALL
    )
    SELECT object_id, body_id, feed_id, url, title, language, firsts.standing, story_id,
        if(story_id IS NULL, first_captured_at, captured_at) AS captured_at,
        coalesce(published_at, first_captured_at) AS dated_at
    FROM firsts LEFT JOIN placed USING (object_id)
    WHERE firsts.standing > coalesce(placed.standing, 0)
    ORDER BY dated_at, object_id
"""
_STEP = 6 * 3600  # seconds
_COMPARED = ["object_id", "standing", "captured_at", "dated_at", "outlet", "language", "story_id"]
_ORDER = [(name, "ascending") for name in ("dated_at", "captured_at", "object_id")]

Row = dict[str, Any]


def group_stories(job: Job) -> Report:
    report, store = Report(), job.store
    if job.shard.index:
        return report
    new = Cursor(store, STORIES.cursor, EXTRACTIONS, range(BUCKETS), "body_id IS NOT NULL")
    if len(new):
        extracted = new.select(_EXTRACTED)
        members = members_of(store, pc.unique(extracted["object_id"]).to_pylist())
        waiting = store.sql(_WAITING, extracted=extracted, members=members)
        job.progress(0, len(waiting))
        for batch in _batches(store, waiting):
            placed = _placed(store, _sketched(store, batch))
            report.count("articles placed in stories", store.append_arrow(STORY_MEMBERS, placed))
            job.progress(len(batch), 0)
            pa.default_memory_pool().release_unused()
    new.finish()
    return report


def _batches(store: Store, waiting: pa.Table) -> Iterator[pa.Table]:
    """A backfill's few articles may lie among very many, and are then taken a few at a time."""
    for start in range(0, len(waiting), BATCH):
        parts = [waiting.slice(start, BATCH)]
        while parts:
            times = _seconds(batch := parts.pop())
            if np.ptp(times) > WINDOW and _near(store, batch, "count(*)")[0][0].as_py() > MOST_HELD:
                parts += [batch[len(batch) // 2 :], batch[: len(batch) // 2]]
            else:
                yield batch


def _sketched(store: Store, batch: pa.Table) -> pa.Table:
    rows, snapshot = batch.to_pylist(), store.snapshot(BODIES)
    body_ids = {row["body_id"] for row in rows}
    bodies = store.row_groups.holding(snapshot, "body_id", body_ids, ["body_id", "text"])
    texts = dict(zip(*bodies.to_pydict().values(), strict=True))
    unlinked = {row["feed_id"] for row in rows if not row["url"]}
    feeds = {each.feed_id: each.url for each in store.rows(SUBSCRIPTIONS, feed_id=unlinked)}
    for row in rows:
        row["outlet"] = _outlet(row["url"] or feeds.get(row["feed_id"], ""))
        row["language"] = primary_language(row["language"]) or NO_LANGUAGE
        made = sketch(row["title"] or "", texts.get(row["body_id"], ""), row["language"])
        row["terms"], row["runs"] = made.terms, made.runs
    return pa.Table.from_pylist(rows, STORY_MEMBERS.schema)


def _outlet(url: str) -> str:
    name, number = host(url).removeprefix("www."), port(url)
    return name if number in (None, 80, 443) else f"{name}:{number}"


def _placed(store: Store, new: pa.Table) -> pa.Table:
    columns = [*_COMPARED, "terms"]
    held = _current(_near(store, new, ", ".join(columns))).cast(new.select(columns).schema)
    held = held.filter(pc.invert(pc.is_in(held["object_id"], new["object_id"].combine_chunks())))
    # One whose page has come in after its feed's text stays in a story that it shares.
    shared = pc.is_in(new["story_id"], held["story_id"].combine_chunks())
    stays = pc.if_else(shared, new["story_id"], None)
    new = new.set_column(new.schema.get_field_index("story_id"), "story_id", stays)
    placed = []
    for language in pc.unique(new["language"]).to_pylist():
        own, others = (rows.filter(pc.field("language") == language) for rows in (new, held))
        placed.append(_placed_among(store, own, others))
    return pa.concat_tables(placed)


def _placed_among(store: Store, new: pa.Table, held: pa.Table) -> pa.Table:
    rows = pa.concat_tables([new.select(held.column_names), held])
    order = pc.sort_indices(rows, _ORDER).to_numpy()
    rows = rows.take(order).combine_chunks()
    object_ids, terms = rows["object_id"].chunk(0), rows["terms"].chunk(0)
    stories = rows["story_id"].chunk(0).dictionary_encode()
    window = Window(
        times=_seconds(rows),
        outlets=rows["outlet"].chunk(0).dictionary_encode().indices.to_numpy(),
        stories=stories.indices.fill_null(-1).to_numpy(),
        is_new=np.flatnonzero(order < len(new)),
        terms=terms.flatten().to_numpy(),
        sizes=np.diff(terms.offsets),
    )

    def runs_of(places: Collection[int]) -> dict[int, Hashes]:
        older = np.array([at for at in places if order[at] >= len(new)], np.int64)
        runs = _runs(store, rows.select(["object_id", "dated_at"]).take(older))
        return {
            at: new["runs"][order[at]].values.to_numpy()
            if order[at] < len(new)
            else runs.get(object_ids[at].as_py(), np.zeros(0, np.int32))
            for at in places
        }

    def named(found: Placement) -> Row:
        founded = None if found.story is not None else digest("story", object_ids[found.founder])
        return {
            "story_id": founded or stories.dictionary[found.story].as_py(),
            "reuses": [object_ids[at].as_py() for at in found.reuses],
            "reused_by": [object_ids[at].as_py() for at in found.reused_by],
        }

    placements = place(window, runs_of)
    decided = pa.Table.from_pylist([named(each) for each in placements.values()], new.schema)
    new = new.take(order[list(placements)])
    for name in ("story_id", "reuses", "reused_by"):
        new = new.set_column(new.schema.get_field_index(name), name, decided[name])
    return new


def _near(store: Store, rows: pa.Table, columns: str) -> pa.Table:
    """Some columns of the articles that are within the window of one of these."""
    reach = np.arange(-WINDOW // _STEP, WINDOW // _STEP + 1)
    steps = np.unique(np.unique(_seconds(rows) // _STEP)[:, np.newaxis] + reach)
    first, end = (int(step) * _STEP * 1_000_000 for step in (steps[0], steps[-1] + 1))
    query = f"""
        SELECT {columns} FROM story_members
        WHERE dated_at BETWEEN make_timestamptz({first}) AND make_timestamptz({end})
            AND floor(epoch(dated_at) / {_STEP}) IN (FROM steps)
    """
    members = store.snapshot(STORY_MEMBERS).between("dated_at", time_of(first), time_of(end))
    return store.sql(query, members, steps=pa.table({"step": steps}))


def _current(rows: pa.Table) -> pa.Table:
    """Without those that a row of a better standing has replaced."""
    order = pc.sort_indices(rows, [("standing", "descending")]).to_numpy()
    objects = rows["object_id"].combine_chunks().dictionary_encode().indices.to_numpy()
    best = order[np.unique(objects[order], return_index=True)[1]]
    return rows if len(best) == len(rows) else rows.take(best)


def _runs(store: Store, rows: pa.Table) -> dict[str, Hashes]:
    """Runs are most of the table, so they are read only for the articles that need them."""
    times = pc.unique(rows["dated_at"]).to_pylist()
    columns = ["dated_at", "object_id", "standing", "runs"]
    found = store.row_groups.holding(store.snapshot(STORY_MEMBERS), "dated_at", times, columns)
    found = found.filter(pc.is_in(found["object_id"], rows["object_id"].combine_chunks()))
    found = found.sort_by("standing")
    pairs = zip(found["object_id"].to_pylist(), found["runs"], strict=True)
    return {object_id: runs.values.to_numpy() for object_id, runs in pairs}


def _seconds(rows: pa.Table) -> np.ndarray[Any, np.dtype[np.int64]]:
    return np.asarray(rows["dated_at"].cast(pa.int64()).to_numpy() // 1_000_000)
