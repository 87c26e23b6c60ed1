import io
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st
from warcio.archiveiterator import ArchiveIterator

from feedvault.errors import StorageError
from feedvault.store.warc import WarcWriter, read_record

NOW = datetime(2025, 3, 1, 12, tzinfo=UTC)
URL = "https://news.example/tides"
bodies = st.lists(st.sampled_from([b"\r\n", b"WARC/1.1", b"\xff\x00", b"text"])).map(b"".join)
headers = st.lists(st.tuples(st.sampled_from(["ETag", "Link"]), st.text("a é:\r\n")), max_size=3)


@given(st.lists(st.tuples(headers, bodies), max_size=4))
def test_records_are_read_back_by_offset_and_pass_warcio_checks(responses):
    writer = WarcWriter(NOW)
    extents = [writer.add(URL, NOW, 200, "OK", fields, body) for fields, body in responses]
    data = writer.getvalue()
    expected = [body for _, body in responses]
    assert [read_record(data[e.offset : e.offset + e.length]).body for e in extents] == expected

    found = []
    for record in ArchiveIterator(io.BytesIO(data), check_digests="raise"):
        if record.rec_type == "response":
            found.append(record.content_stream().read())
            assert record.digest_checker.passed is not False
    assert found == expected


def test_headers_of_the_wire_format_are_kept_under_other_names():
    writer = WarcWriter(NOW)
    sent = [("Content-Encoding", "gzip"), ("Content-Length", "3"), ("Server", "é")]
    extent = writer.add(URL, NOW, 404, "Not Found", sent, b"decompressed")
    record = read_record(writer.getvalue()[extent.offset :])
    assert (record.url, record.status) == (URL, 404)
    assert dict(record.headers) == {
        "X-Archive-Orig-Content-Encoding": "gzip",
        "X-Archive-Orig-Content-Length": "3",
        "Content-Length": "12",
        "Server": "é",
    }


@pytest.mark.parametrize(
    "damage", [lambda m: m[:-3], lambda m: m[:99], lambda m: m[:60] + b"??" + m[62:], lambda m: b""]
)
def test_damaged_record_is_noticed(damage):
    writer = WarcWriter(NOW)
    extent = writer.add(URL, NOW, 200, "OK", [], b"tides" * 100)
    with pytest.raises(StorageError, match="damaged"):
        read_record(damage(writer.getvalue()[extent.offset :]))
