import io
import json
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from feedvault.errors import ArchiveNotFoundError, StorageError, UsageError
from feedvault.store import FORMAT_VERSION, Store
from feedvault.store.blobs.cache import BLOCK, BlockCache, RangedFile
from tests.support.site import Handler, Site


def test_reading_a_missing_archive_creates_nothing(any_location):
    for _ in range(2):
        with pytest.raises(ArchiveNotFoundError, match="no archive"):
            Store.open(any_location)


def test_a_newer_format_is_refused_untouched(any_location):
    blobs = Store.open(any_location, create=True).blobs
    blobs.put("archive.json", json.dumps({"format": FORMAT_VERSION + 1}).encode())
    before = set(blobs.list(""))
    with pytest.raises(StorageError, match="upgrade feedvault"):
        Store.open(any_location, create=True)
    assert set(blobs.list("")) == before


@pytest.mark.parametrize("location", ["gs://bucket/news", "s3://", "s3://key:pw@bucket", "a%20b"])
def test_a_location_that_cannot_hold_an_archive_is_refused(location):
    with pytest.raises(UsageError) as refusal:
        Store.open(location, create=True)
    assert ":pw@" not in str(refusal.value)


def test_a_missing_bucket_is_named(s3_location):
    with pytest.raises(StorageError, match="bucket does not exist"):
        Store.open("s3://no-such-bucket/news", create=True)


class Careless(Handler):
    """An S3 server that holds nothing, and accepts every write whatever its conditions."""

    def do_GET(self):
        self._answer(404, b"<Error><Code>NoSuchKey</Code></Error>")

    def do_PUT(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        self._answer(200)

    def do_DELETE(self):
        self._answer(204)

    def _answer(self, status, body=b""):
        self.server.requests.append((self.command, self.path))
        self.send_response(status)
        self.send_header("Content-Length", len(body))
        self.end_headers()
        self.wfile.write(body)


def test_a_store_that_ignores_conditional_writes_is_refused(monkeypatch):
    with Site() as server:
        server.RequestHandlerClass = Careless
        monkeypatch.setenv("AWS_ENDPOINT_URL", server.origin)
        with pytest.raises(StorageError, match="ignores conditional writes"):
            Store.open("s3://bucket/news", create=True)
    assert ("PUT", "/bucket/news/archive.json") not in server.requests


def test_blobs_behave_alike_everywhere(any_location):
    blobs = Store.open(any_location, create=True).blobs
    assert [blobs.put_new("a/b", b"first"), blobs.put_new("a/b", b"second")] == [True, False]
    blobs.put("ab", b"beside")
    with pytest.raises(KeyError), blobs.writing("a/half") as file:
        file.write(b"half")
        raise KeyError
    assert [(blob.key, blob.size) for blob in blobs.list("a")] == [("a/b", 5)]
    assert blobs.get_range("a/b", 3, 10) == b"st"
    blobs.delete("a/b")
    blobs.delete("a/b")
    assert blobs.get("a/b") is None


REMOTE = bytes(range(251)) * (BLOCK // 50)


@given(st.lists(st.tuples(st.integers(0, len(REMOTE)), st.integers(0, 2 * BLOCK)), max_size=4))
def test_the_cache_gives_the_right_bytes_within_its_bound(tmp_path_factory, reads):
    folder = tmp_path_factory.mktemp("cache")
    cache = BlockCache(folder, 3 * BLOCK, "test", lambda _, at, n: REMOTE[at : at + n])
    file = io.BufferedReader(RangedFile(cache.read, "key", len(REMOTE)))
    for offset, length in reads:
        file.seek(offset)
        assert file.read(length) == REMOTE[offset : offset + length]
        assert sum(path.stat().st_size for path in folder.glob("*/*")) <= 3 * BLOCK


def test_a_part_is_one_request_for_its_own_bytes_and_then_none(tmp_path):
    downloads = []

    def download(_, offset, length):
        downloads.append((offset, length))
        return REMOTE[offset : offset + length]

    cache, part = BlockCache(tmp_path, 8 * BLOCK, "test", download), range(BLOCK - 50, BLOCK + 50)
    for _ in range(2):
        read = cache.reader([part])
        assert (
            read("key", part.start, 30) + read("key", part.start + 30, 70)
            == REMOTE[part.start : part.stop]
        )
    assert downloads == [(part.start, 100)]
    assert read("key", part.stop - 1, 2) == REMOTE[part.stop - 1 : part.stop + 1]
    assert cache.reader([range(BLOCK, BLOCK + 9)])("key", BLOCK, 9) == REMOTE[BLOCK : BLOCK + 9]
    assert downloads[1:] == [(BLOCK, BLOCK)]


def test_threads_that_want_the_same_block_download_it_once(tmp_path):
    downloads = []

    def download(_, offset, length):
        downloads.append(offset)
        time.sleep(0.05)
        return REMOTE[offset : offset + length]

    cache = BlockCache(tmp_path, 3 * BLOCK, "test", download)
    with ThreadPoolExecutor(4) as pool:
        parts = pool.map(lambda offset: cache.read("file", offset, 10), range(0, 40, 10))
    assert b"".join(parts) == REMOTE[:40]
    assert downloads == [0]
