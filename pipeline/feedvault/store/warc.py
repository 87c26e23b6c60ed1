"""WARC files: each record is its own gzip member, so that one can be read by its offset."""

import base64
import hashlib
import uuid
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import cast

from isal import igzip_lib

from feedvault.errors import StorageError

Headers = Sequence[tuple[str, str]]

COMPRESSION_LEVEL = 1
# The body is stored decompressed and unchunked, so these would mislead a reader as they stand.
WIRE_HEADERS = frozenset({"content-encoding", "transfer-encoding"})
ORIGINAL_PREFIX = "X-Archive-Orig-"

_GzipError = cast(type[Exception], igzip_lib.IsalError)  # its stubs call it an instance


@dataclass(frozen=True, slots=True)
class Extent:
    """Where a record lies in its file, and the SHA-1 of its payload."""

    offset: int
    length: int
    digest: str


@dataclass(frozen=True, slots=True)
class Record:
    url: str
    status: int
    headers: tuple[tuple[str, str], ...]
    body: bytes


class WarcWriter:
    """Builds one file in memory."""

    def __init__(self, created_at: datetime) -> None:
        self._members: list[bytes] = []
        self.size = 0
        about = _lines([("software", "feedvault"), ("format", "WARC File Format 1.1")])
        self._write("warcinfo", created_at, [("Content-Type", "application/warc-fields")], about)

    def add(
        self, url: str, at: datetime, status: int, reason: str, headers: Headers, body: bytes
    ) -> Extent:
        digest = payload_digest(body)
        head = f"HTTP/1.1 {status} {reason}\r\n".encode() + _lines(_as_stored(headers, len(body)))
        fields = [
            ("WARC-Target-URI", url),
            ("WARC-Payload-Digest", digest),
            ("Content-Type", "application/http; msgtype=response"),
        ]
        offset = self.size
        self._write("response", at, fields, head, b"\r\n", body)
        return Extent(offset, self.size - offset, digest)

    def getvalue(self) -> bytes:
        return b"".join(self._members)

    def _write(self, kind: str, at: datetime, fields: Headers, *block: bytes) -> None:
        header = [
            ("WARC-Type", kind),
            ("WARC-Record-ID", f"<{uuid.uuid4().urn}>"),
            ("WARC-Date", at.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ")),
            *fields,
            ("Content-Length", str(sum(map(len, block)))),
        ]
        record = b"".join((b"WARC/1.1\r\n", _lines(header), b"\r\n", *block, b"\r\n\r\n"))
        member = igzip_lib.compress(record, COMPRESSION_LEVEL, igzip_lib.COMP_GZIP)
        self._members.append(member)
        self.size += len(member)


def payload_digest(body: bytes) -> str:
    return "sha1:" + base64.b32encode(hashlib.sha1(body, usedforsecurity=False).digest()).decode()


def read_record(member: bytes) -> Record:
    """The response in the bytes that an Extent names. gzip's checksum vouches for them."""
    try:
        record = igzip_lib.decompress(member, igzip_lib.DECOMP_GZIP)
        header, head, body = record.split(b"\r\n\r\n", 2)
        status_line, _, fields = head.partition(b"\r\n")
        url = dict(_fields(header))["WARC-Target-URI"]
        return Record(url, int(status_line.split()[1]), _fields(fields), body[:-4])
    except (_GzipError, ValueError, LookupError) as error:
        raise StorageError(f"A WARC record is damaged: {error}") from None


def _as_stored(headers: Headers, length: int) -> Iterable[tuple[str, str]]:
    for name, value in headers:
        lower = name.lower()
        if lower == "content-length" and value != str(length):
            yield ORIGINAL_PREFIX + name, value
            yield name, str(length)
        else:
            yield ORIGINAL_PREFIX + name if lower in WIRE_HEADERS else name, value


def _lines(fields: Iterable[tuple[str, str]]) -> bytes:
    lines = (f"{name}: {value}".replace("\r", " ").replace("\n", " ") for name, value in fields)
    return "".join(f"{line}\r\n" for line in lines).encode(errors="replace")


def _fields(block: bytes) -> tuple[tuple[str, str], ...]:
    pairs = (line.partition(": ") for line in block.decode().split("\r\n"))
    return tuple((name, value) for name, separator, value in pairs if separator)
