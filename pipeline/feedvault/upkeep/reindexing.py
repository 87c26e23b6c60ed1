"""Keeping up what a search reads: the term index, and the saved listing."""

import pyarrow as pa

from feedvault.errors import StorageError
from feedvault.query.collection import Slots
from feedvault.query.index import IndexedText, index_bodies, read_lengths
from feedvault.query.saved_listing import save_listing, saved_listing
from feedvault.query.views import select
from feedvault.store import Snapshot, Store
from feedvault.store.packing import Integers
from feedvault.store.schema.index import POSTINGS
from feedvault.store.schema.objects import BODIES, EXTRACTIONS
from feedvault.upkeep.soundness import is_intact

REINDEX_BATCH = 2000
# Saving a listing costs as much as the archive is large, so it waits for a share of new rows.
UNLISTED_ROWS = 10_000
UNLISTED_SHARE = 0.02

_UNINDEXED = """
    SELECT DISTINCT ON (body_id) body_id, title, language
    FROM extractions SEMI JOIN missing USING (body_id)
    ORDER BY body_id, recorded_at
"""


def unindexed(store: Store, extractions: Snapshot) -> Integers:
    """The bodies that this version of the tokenizer has not indexed."""
    named = select(store, "SELECT DISTINCT body_id FROM _with_text", snapshots=[extractions])
    wanted: Integers = named[0].to_numpy()
    lengths = read_lengths(store.row_groups, store.snapshot(POSTINGS))
    return wanted[Slots(*(indexed.body_ids for _, indexed in lengths)).of(wanted) < 0]


def reindex(store: Store) -> int:
    """Index the bodies that are missing from the term index, and say how many there were."""
    reader, extractions = store.row_groups, store.snapshot(EXTRACTIONS)
    missing = unindexed(store, extractions)
    if not len(missing):
        return 0
    labels = store.sql(_UNINDEXED, extractions, missing=pa.table({"body_id": missing}))
    for batch in labels.to_batches(REINDEX_BATCH):
        rows = {row["body_id"]: row for row in batch.to_pylist()}
        bodies = reader.holding(store.snapshot(BODIES), "body_id", rows, ["body_id", "text"])
        index_bodies(store, (IndexedText(**rows[b["body_id"]] | b) for b in bodies.to_pylist()))
    return len(missing)


def relist(store: Store, *, thoroughly: bool) -> None:
    """Save the listing anew if it is far behind or, `thoroughly`, at all behind or damaged."""
    extractions = store.log(EXTRACTIONS).last_snapshot()
    if extractions.rows > UNLISTED_ROWS and not _is_listed(store, extractions, thoroughly):
        save_listing(store, extractions)


def _is_listed(store: Store, extractions: Snapshot, thoroughly: bool) -> bool:
    try:
        saved = saved_listing(store, extractions)
    except StorageError:
        return False
    if saved is None:
        return False
    behind = extractions.appended(saved.sequence).rows
    if thoroughly:
        is_current = not behind and saved.extracted == extractions.rows
        return is_current and is_intact(store, saved.file.key)
    return behind <= max(UNLISTED_ROWS, UNLISTED_SHARE * extractions.rows)
