import multiprocessing
import tempfile
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

import pytest
from deltalake import DeltaTable
from hypothesis import given, settings
from hypothesis import strategies as st

from feedvault.ids import BUCKETS
from feedvault.store import Store, TableSpec
from feedvault.store.cursors import Cursor
from feedvault.store.files import write_file
from feedvault.store.rollups import Rollup
from feedvault.store.schema import declared_tables

NOON = datetime(2025, 1, 1, 12, 0, 0, 999_999, tzinfo=UTC)


@dataclass(frozen=True)
class Tag:
    name: str
    places: tuple[int, ...]


@dataclass(frozen=True)
class Note:
    number: int
    bucket: int = 0
    text: str | None = None
    tags: tuple[Tag, ...] = ()
    at: datetime = NOON


NOTES = TableSpec("notes", Note, key=("number",), followed=True)
TIMED = TableSpec("timed", Note, key=("at", "text"))


@pytest.fixture
def store(any_location):
    return Store.open(any_location, create=True)


def numbers(notes):
    return sorted(note.number for note in notes)


def merge(store, spec):
    old = store.snapshot(spec).files
    new = write_file(store.blobs, spec, [store.select(spec)])
    assert store.log(spec).replace(old, [new])
    return old, new


def test_a_repeated_append_adds_only_what_is_new(store):
    assert numbers(store.append(NOTES, [Note(1), Note(2), Note(2, text="again")])) == [1, 2]
    assert numbers(store.append(NOTES, [Note(2), Note(3)])) == [3]
    assert store.append(NOTES, [Note(1)]) == []
    assert set(store.rows(NOTES)) == {Note(1), Note(2), Note(3)}
    assert store.snapshot(NOTES).sequence == 2


def test_keys_with_microseconds_and_nulls_are_recognised(store):
    store.append(TIMED, [Note(1)])
    assert Store.open(store.blobs.location).append(TIMED, [Note(2)]) == []


def test_a_writer_that_loses_a_race_cannot_commit(store):
    store.append(NOTES, [Note(1)])
    file = store.snapshot(NOTES).files[0]
    Store.open(store.blobs.location).append(NOTES, [Note(2)])
    assert not store.log(NOTES).append(file)
    assert numbers(store.rows(NOTES)) == [1, 2]


def append_one_by_one(location):
    store = Store.open(location, create=True)
    return [note.number for n in range(12) for note in store.append(NOTES, [Note(n)])]


def test_racing_processes_add_each_row_once(tmp_path):
    with ProcessPoolExecutor(3, multiprocessing.get_context("spawn")) as pool:
        won = [n for some in pool.map(append_one_by_one, [tmp_path] * 3) for n in some]
    assert sorted(won) == numbers(Store.open(tmp_path).rows(NOTES)) == list(range(12))


def test_deltalake_alone_reads_a_table(store):
    store.append(NOTES, [Note(1, text="one")])
    uri, options = f"{store.blobs.location}/tables/notes", store.blobs.delta_options()
    rows = (
        DeltaTable(uri, storage_options=options).to_pyarrow_table(engine="datafusion").to_pylist()
    )
    assert [(row["text"], row["at"]) for row in rows] == [("one", NOON)]


def test_two_compactions_of_the_same_files_have_one_winner(store):
    store.append(NOTES, [Note(1)])
    store.append(NOTES, [Note(2)])
    rival = Store.open(store.blobs.location)
    copy = write_file(rival.blobs, NOTES, [rival.select(NOTES)])
    old, new = merge(store, NOTES)
    assert not rival.log(NOTES).replace(old, [copy])
    assert store.log(NOTES).vacuum(timedelta(hours=1)) == []
    assert len(store.log(NOTES).vacuum(timedelta(0))) == 3
    assert rival.snapshot(NOTES).files[0].key == new.key
    assert numbers(rival.rows(NOTES)) == [1, 2]


def test_a_cursor_gives_each_row_once_whatever_the_shards_and_compactions(store):
    def follow(buckets):
        return [numbers(batch) for batch in Cursor(store, "test", NOTES, buckets).batches(2)]

    store.append(NOTES, [Note(1, bucket=0), Note(2, bucket=1)])
    assert follow(range(0, BUCKETS, 2)) == [[1]]
    store.append(NOTES, [Note(3, bucket=0), Note(4, bucket=1)])
    merge(store, NOTES)
    assert [n for batch in follow(range(BUCKETS)) for n in batch] in ([2, 3, 4], [2, 4, 3])
    assert follow(range(BUCKETS)) == []
    store.blobs.put("state/cursors/test.json", b"damaged")
    assert follow(range(BUCKETS)) == [[1, 2], [3, 4]]


def test_a_batch_that_was_not_finished_comes_again(store):
    store.append(NOTES, [Note(1)])
    store.append(NOTES, [Note(2)])
    batches = Cursor(store, "test", NOTES, [0]).batches(1)
    assert [next(batches), next(batches)] == [[Note(1)], [Note(2)]]
    assert list(Cursor(store, "test", NOTES, [0]).batches(1)) == [[Note(2)]]


@pytest.mark.parametrize("rows_at_once", [1, 1000])
def test_a_rollup_is_kept_up_to_date_and_rebuilt_when_damaged(store, monkeypatch, rows_at_once):
    monkeypatch.setattr("feedvault.store.rollups.ROWS_AT_ONCE", rows_at_once)
    query = "FROM rows QUALIFY number = max(number) OVER (PARTITION BY bucket)"
    highest = Rollup("highest", NOTES, query, "number, bucket")
    assert highest.read(store).num_rows == 0
    store.append(NOTES, [Note(5, bucket=0), Note(1, bucket=1)])
    highest.read(store)
    store.append(NOTES, [Note(2, bucket=0), Note(3, bucket=1)])
    assert sorted(highest.read(store)["number"].to_pylist()) == [3, 5]
    for blob in store.blobs.list("state/rollups"):
        store.blobs.put(blob.key, b"damaged")
    assert sorted(highest.read(store)["number"].to_pylist()) == [3, 5]


def test_half_a_surrogate_pair_does_not_lose_its_row(tmp_path):
    store = Store.open(tmp_path, create=True)
    store.append(NOTES, [Note(1, text="a\ud83db")])
    assert store.rows(NOTES)[0].text == "a\ufffdb"


def test_every_table_can_be_queried_before_it_is_written(tmp_path):
    store = Store.open(tmp_path, create=True)
    for spec in declared_tables():
        assert store.select(spec).schema.names == spec.schema.names


notes = st.builds(
    Note,
    number=st.integers(0, 8),
    text=st.none() | st.text(),
    tags=st.lists(st.builds(Tag, st.text(), st.tuples(st.integers(0, 9))), max_size=2).map(tuple),
    at=st.datetimes(timezones=st.just(UTC)),
)


@settings(max_examples=15)
@given(st.lists(st.lists(notes, max_size=4), max_size=4))
def test_a_table_holds_the_first_row_offered_for_each_key(batches):
    first = {}
    with tempfile.TemporaryDirectory() as folder:
        store = Store.open(folder, create=True)
        for batch in batches:
            store.append(NOTES, batch)
            first = {note.number: note for note in reversed(batch)} | first
        assert set(store.rows(NOTES)) == set(first.values())
        assert store.rows(NOTES, number=[3]) == [first[n] for n in first if n == 3]
