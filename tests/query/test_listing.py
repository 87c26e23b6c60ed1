"""A saved listing saves time, and changes no result."""

import shutil

import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from feedvault.archive import Archive
from feedvault.query.listing import Listing
from feedvault.query.saved_listing import FOLDER, ORDER, save_listing, saved_listing
from feedvault.runner.job import Job
from feedvault.settings import Settings
from feedvault.store import Store
from feedvault.store.compaction import compact
from feedvault.store.schema.objects import EXTRACTIONS
from feedvault.upkeep import reindexing
from feedvault.upkeep.compact import maintain, tidy
from feedvault.upkeep.forget import forget, survey
from feedvault.upkeep.snapshots import create_snapshot
from tests.query.archives import Writer, day, url_of

CAPTURES = st.fixed_dictionaries(
    {
        "name": st.sampled_from(
            ["https://a.example/1", "https://a.example/2", "http://b.example/"]
        ),
        "text": st.sampled_from(["tide", "tide and sail", None]),
        "on": st.integers(1, 4),
        "standing": st.sampled_from(["good", "doubtful", "feed"]),
    }
)
QUESTIONS = [
    {"words": "sail"},
    {"words": "tide", "domain": "a.example", "sort": "date"},
    {"words": "tide", "sort": "archived", "language": "en"},
    *({"words": "tide", "as_of": day(number)} for number in (1, 2, 3)),
]


def save(store):
    save_listing(store, store.snapshot(EXTRACTIONS))


def answers(archive):
    return [archive.results(**question) for question in QUESTIONS]


def names(archive, **options):
    return sorted(url[-1] for url in archive.search("tide", **options)["url"].to_pylist())


@settings(max_examples=12, deadline=None)
@given(st.lists(st.lists(CAPTURES, min_size=1, max_size=6), min_size=2, max_size=2), st.booleans())
def test_later_edits_losses_and_generations_give_what_the_tables_do(tmp_path_factory, runs, merge):
    store = Store.open(tmp_path_factory.mktemp("archive"), create=True)
    writer = Writer(store)
    for generation, captures in enumerate(runs):
        if generation:
            save(store)
        for each in captures:
            outcome = each["standing"] if each["text"] else "gone"
            writer.capture(
                each["name"], each["text"], on=each["on"], outcome=outcome, generation=generation
            )
        writer.commit()
    if merge:
        compact(store, EXTRACTIONS)
    extractions = store.snapshot(EXTRACTIONS)
    assert saved_listing(store, extractions).later(store, extractions)
    with_copy = answers(Archive(store))
    shutil.rmtree(store.blobs.root / FOLDER)
    assert with_copy == answers(Archive(store))


@pytest.fixture
def saved(writer):
    """The file of a listing of two articles."""
    writer.capture("a", "tide", authors=("Ada Quillfeather",))
    writer.capture("b", "tide", on=2)
    writer.commit()
    save(writer.store)
    [file] = (writer.store.blobs.root / FOLDER).iterdir()
    return file


def test_saving_a_few_objects_at_a_time_gives_the_rows_of_the_view(writer, monkeypatch):
    monkeypatch.setattr("feedvault.query.saved_listing.ROWS_AT_ONCE", 7)
    for number in range(30):
        writer.capture(str(number % 20), f"tide {number}", on=number + 1)
    view = writer.commit().sql(f"FROM _listed ORDER BY {ORDER}")
    save(writer.store)
    [file] = (writer.store.blobs.root / FOLDER).iterdir()
    assert pq.read_table(file).to_pylist() == view.to_pylist()


def test_the_extractions_that_it_covers_are_not_read(store, saved):
    extractions = store.snapshot(EXTRACTIONS)
    (store.blobs.root / extractions.files[0].key).unlink()
    assert len(Listing(store, extractions).column("object_id")) == 2


def test_no_flipped_byte_of_its_rows_changes_an_answer(store, saved):
    expected, sound = answers(Archive(store))[1], saved.read_bytes()
    for at in [*range(4, 400, 23), len(sound) - 1]:
        saved.write_bytes(sound[:at] + bytes([sound[at] ^ 1]) + sound[at + 1 :])
        assert Archive(store.blobs.root).results(**QUESTIONS[1]) == expected


def test_an_open_archive_outlives_it(store, saved):
    archive = Archive(store)
    assert names(archive) == ["a", "b"]
    saved.unlink()
    assert names(archive, as_of=day(1), domain="news.example") == ["a"]


def test_a_snapshot_reads_past_a_later_one(writer, saved):
    create_snapshot(Job(writer.store, Settings()), "paper")
    writer.capture("c", "tide")
    writer.commit()
    location = writer.store.blobs.root
    assert names(Archive(location, snapshot="paper")) == ["a", "b"]
    save(writer.store)
    assert names(Archive(location, snapshot="paper")) == ["a", "b"]
    assert names(Archive(location)) == ["a", "b", "c"]


def test_it_goes_with_a_forgotten_article_and_is_not_believed_if_it_comes_back(store, saved):
    job, copy = Job(store, Settings()), saved.read_bytes()
    forget(job, survey(job, [url_of("a")]))
    assert not saved.exists()
    saved.write_bytes(copy)
    assert names(Archive(store)) == ["b"]


def test_a_run_saves_it_when_it_is_far_behind_and_compaction_when_at_all(writer, monkeypatch):
    monkeypatch.setattr(reindexing, "UNLISTED_ROWS", 2)
    store, covered = writer.store, []
    for name, upkeep in zip("abcdefg", [*[tidy] * 6, maintain], strict=True):
        writer.capture(name, "tide")
        writer.commit()
        upkeep(Job(store, Settings()))
        copy = saved_listing(store, store.snapshot(EXTRACTIONS))
        covered.append(copy and copy.file.rows)
    assert covered == [None, None, 3, 3, 3, 6, 7]
    assert len(list(store.blobs.list(FOLDER))) == 1
