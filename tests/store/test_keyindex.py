from dataclasses import dataclass, replace

import duckdb
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest
from deltalake import DeltaTable
from hypothesis import given
from hypothesis import strategies as st

from feedvault.errors import StorageError
from feedvault.store import Snapshot, Store, TableSpec
from feedvault.store.compaction import compact, outdated
from feedvault.store.entries import entry_key
from feedvault.store.files import write_file
from feedvault.store.latest import latest


@dataclass(frozen=True)
class Sighting:
    number: int
    bird: str | None
    place: str | None = None


SIGHTINGS = TableSpec(
    "sightings",
    Sighting,
    key=("number",),
    indexed=(("number",), ("bird",), ("bird", "place")),
    row_group_size=3,
)
UNINDEXED = replace(SIGHTINGS, indexed=())
NAMES = st.sampled_from(["gull", "tern", "skua", "", "é"])
SEEN = st.lists(st.tuples(NAMES | st.none(), NAMES | st.none()), min_size=1, max_size=30)


def numbered(pairs, start=0):
    return [Sighting(number, *pair) for number, pair in enumerate(pairs, start)]


def file_of(store, rows, spec=SIGHTINGS):
    table = spec.to_arrow(rows).append_column("seq", pa.repeat(1, len(rows)))
    return write_file(store.blobs, spec, [table[:4], table[4:]])


@given(SEEN, st.sets(NAMES), st.sampled_from([SIGHTINGS, UNINDEXED]))
def test_finds_the_same_rows_with_an_index_as_without(store, pairs, birds, written_as):
    rows = numbered(pairs)
    snapshot = Snapshot(SIGHTINGS, files=(file_of(store, rows, written_as),))
    found = store.row_groups.holding(snapshot, "bird", birds)
    assert SIGHTINGS.from_arrow(found) == [row for row in rows if row.bird in birds]


def test_finds_keys_whose_entries_cross_the_pages_of_the_index(store):
    rows = numbered(("gull" if n % 3 == 0 else f"bird {n}", None) for n in range(1800))
    snapshot = Snapshot(SIGHTINGS, files=(file_of(store, rows),))
    for birds in ({"gull"}, {row.bird for row in rows}, {"bird 1799", "roc"}):
        found = store.row_groups.holding(snapshot, "bird", birds, ["bird", "number"])
        assert found["number"].to_pylist() == [row.number for row in rows if row.bird in birds]


def test_reads_no_row_group_without_the_key_and_other_readers_see_plain_parquet(store):
    rows = numbered([("gull", "quay"), ("tern", "quay"), ("auk", "quay"), *[("skua", "bar")] * 9])
    snapshot = Snapshot(SIGHTINGS, files=(file_of(store, rows),))
    path = store.blobs.root / snapshot.files[0].key
    assert SIGHTINGS.from_arrow(pq.read_table(path, page_checksum_verification=True)) == rows
    assert duckdb.sql(f"SELECT sum(number) FROM '{path}'").fetchall() == [(66,)]
    with path.open("r+b") as file:
        file.write(b"PAR1" + b"\xff" * 20)
    assert store.row_groups.holding(snapshot, "bird", ["skua", "crow"]).num_rows == 9
    elsewhere = pa.table({"bird": ["gull"], "place": ["bar"]})
    assert not store.row_groups.matching(snapshot, [elsewhere])
    with pytest.raises(StorageError, match="feedvault verify"):
        store.row_groups.holding(snapshot, "bird", ["gull"])


def test_an_indexed_key_is_appended_once(any_location):
    store, rows = Store.open(any_location, create=True), numbered([("gull", None)] * 12)
    store.append(SIGHTINGS, rows[:10])
    assert store.append(SIGHTINGS, rows) == rows[10:]


def test_compaction_indexes_a_file_that_was_written_without(store):
    rows = numbered([("gull", None)] * 10)
    store.append(UNINDEXED, rows)
    store = Store.open(store.blobs.location)
    assert len(outdated(store, store.snapshot(SIGHTINGS))) == 1
    assert [compact(store, SIGHTINGS) for _ in range(2)] == [1, 0]
    assert outdated(store, store.snapshot(SIGHTINGS)) == []
    assert store.rows(SIGHTINGS, bird=["gull"]) == rows


@given(st.lists(SEEN, min_size=1, max_size=3), st.integers(1, 4), st.randoms())
def test_the_latest_rows_are_those_that_a_scan_finds(tmp_path_factory, batches, count, random):
    store = Store.open(tmp_path_factory.mktemp("latest"), create=True)
    rows = numbered(pair for batch in batches for pair in batch)
    waiting = random.sample(rows, len(rows)) if count % 2 else rows
    for batch in batches:
        store.append(SIGHTINGS, waiting[: len(batch)])
        waiting = waiting[len(batch) :]
    keys, where = [("gull", "tern"), ("gull", None), ("é", "é")], pc.field("number") != 5
    found = latest(store, SIGHTINGS, ("bird", "place"), keys, by="number", count=count, where=where)
    each = ([r.number for r in rows if (r.bird, r.place) == key and r.number != 5] for key in keys)
    assert sorted(found["number"].to_pylist()) == sorted(n for own in each for n in own[-count:])


def test_deltalake_and_a_new_reader_agree_with_the_writer_across_checkpoints(any_location):
    store, rows = Store.open(any_location, create=True), numbered([("gull", "quay")] * 92)
    for start in range(0, len(rows), 4):
        store.append(SIGHTINGS, rows[start : start + 4])
    log = [blob.key for blob in store.blobs.list("tables/sightings/_delta_log")]
    assert any(key.endswith(".checkpoint.parquet") for key in log)
    assert Store.open(any_location).log(SIGHTINGS).checked_snapshot() == store.snapshot(SIGHTINGS)
    table = DeltaTable(
        f"{store.blobs.location}/tables/sightings", storage_options=store.blobs.delta_options()
    )
    assert table.transaction_version("feedvault") == 23
    assert sorted(table.to_pyarrow_table(engine="datafusion")["number"].to_pylist()) == [*range(92)]

    store.blobs.delete(entry_key(SIGHTINGS, 21))
    with pytest.raises(StorageError, match="lacks entry 21"):
        Store.open(any_location).snapshot(SIGHTINGS)
