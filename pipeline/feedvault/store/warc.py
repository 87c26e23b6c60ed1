"""WARC files: each record is its own gzip member, so that one can be read by its offset.

The records of one fetch lie together: a request and a response for each redirect, then the last
request, then its response or revisit record. Rows point at that last record, which says in
PRECEDING how far back the fetch begins.
"""

import base64
import hashlib
import uuid
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from io import BytesIO
from itertools import chain
from typing import IO, cast

from isal import igzip_lib, isal_zlib
from yarl import URL

from feedvault.errors import StorageError

Headers = Sequence[tuple[str, str]]

COMPRESSION_LEVEL = 1
CHUNK = 1 << 20
GZIP = 31  # zlib's code for its largest window within a gzip frame
# The body is stored decompressed and unchunked, so these would mislead a reader as they stand.
WIRE_HEADERS = frozenset({"content-encoding", "transfer-encoding"})
ORIGINAL_PREFIX = "X-Archive-Orig-"
# Any other header of a request may be a secret.
PUBLIC_REQUEST_HEADERS = frozenset(
    {"host", "user-agent", "accept", "accept-encoding", "if-none-match", "if-modified-since"}
)
PRECEDING = "Feedvault-Preceding-Bytes"
FOR_SCRIPT = "Feedvault-For-Script"  # marks an answer to a page's script, which is no page itself
STAND_IN = "X-Feedvault-Stand-In"  # marks the redirects that an export makes up
WITHOUT_HTTP = ("resource", "conversion")
REVISIT_PROFILES = "http://netpreserve.org/warc/1.1/revisit/"
PATCH_PROFILE = "urn:feedvault:revisit:zstd-patch"

_GzipError = cast(type[Exception], igzip_lib.IsalError)  # its stubs call it an instance


@dataclass(frozen=True, slots=True)
class Extent:
    """Where a record lies in its file, and the digest of its payload."""

    offset: int
    length: int
    digest: str


@dataclass(frozen=True, slots=True)
class Original:
    """The earlier response whose payload a revisit record stands for."""

    url: str
    captured_at: datetime | None
    digest: str
    patch: bytes | None = None
    """What turns its payload into the new one, which has the same article."""


@dataclass(frozen=True, slots=True)
class Record:
    url: str
    status: int
    headers: tuple[tuple[str, str], ...]
    body: bytes
    fields: dict[str, str]
    """Its WARC header."""


@dataclass(frozen=True, slots=True)
class ListedRecord:
    """A record of any type, without its block."""

    offset: int
    length: int
    fields: dict[str, str]
    status: int | None = None
    content_type: str | None = None
    """That of its payload."""


class WarcWriter:
    """Writes to a file, or else builds one in memory."""

    def __init__(self, created_at: datetime, file: IO[bytes] | None = None) -> None:
        self._memory = BytesIO()
        self._file = file or self._memory
        self.size = 0
        about = _lines([("software", "feedvault"), ("format", "WARC File Format 1.1")])
        self._write("warcinfo", created_at, [("Content-Type", "application/warc-fields")], about)

    def add(
        self,
        url: str,
        at: datetime,
        status: int,
        reason: str,
        headers: Headers,
        body: bytes | IO[bytes],
        *,
        request_headers: Headers = (),
        original: Original | None = None,
        start: int | None = None,
        script_method: str | None = None,
    ) -> Extent:
        """A response after its request, or with `original` a revisit record in its place.

        `start` is the offset of the redirects that led to it. `script_method` says that a page's
        script made the request, and how.
        """
        start, record_id = self.size if start is None else start, _new_id()
        if request_headers:
            self._add_request(script_method or "GET", url, at, request_headers, record_id)
        payload = BytesIO(body) if isinstance(body, bytes) else body
        stored = _as_stored(headers, payload.seek(0, 2))
        head = f"HTTP/1.1 {status} {reason}\r\n".encode() + _lines(stored) + b"\r\n"
        digest = original.digest if original else digest_of_file(payload)
        fields = _describing(url, "application/http; msgtype=response", digest)
        if (offset := self.size) > start:
            fields.append((PRECEDING, str(offset - start)))
        if script_method:
            fields.append((FOR_SCRIPT, script_method))
        if original:
            # pywb would replay a 304 as an empty page. With no block it shows the original.
            head = b"" if status == 304 else head
            fields += _referring(original, status)
            self._write("revisit", at, fields, head + (original.patch or b""), None, record_id)
        else:
            self._write("response", at, fields, head, payload, record_id)
        return Extent(offset, self.size - offset, digest)

    def add_resource(self, url: str, at: datetime, content_type: str, body: bytes) -> None:
        """Bytes that come with no HTTP headers."""
        self._write("resource", at, _describing(url, content_type, payload_digest(body)), body)

    def add_conversion(
        self, url: str, at: datetime, content_type: str, body: bytes, *, start: int | None = None
    ) -> Extent:
        """A page as the browser drew it. `start` is the offset of the answers to its scripts."""
        offset, digest = self.size, payload_digest(body)
        fields = _describing(url, content_type, digest)
        if start is not None and offset > start:
            fields.append((PRECEDING, str(offset - start)))
        self._write("conversion", at, fields, body)
        return Extent(offset, self.size - offset, digest)

    def getvalue(self) -> bytes:
        return self._memory.getvalue()

    def _add_request(
        self, method: str, url: str, at: datetime, headers: Headers, response_id: str
    ) -> None:
        public = (pair for pair in headers if pair[0].lower() in PUBLIC_REQUEST_HEADERS)
        line = f"{method} {URL(url).raw_path_qs} HTTP/1.1\r\n"
        head = line.encode() + _lines(public) + b"\r\n"
        fields = [
            ("WARC-Target-URI", url),
            ("WARC-Concurrent-To", response_id),
            ("Content-Type", "application/http; msgtype=request"),
        ]
        self._write("request", at, fields, head)

    def _write(
        self,
        kind: str,
        at: datetime,
        fields: Headers,
        head: bytes,
        payload: IO[bytes] | None = None,
        record_id: str | None = None,
    ) -> None:
        payload = payload or BytesIO()
        header = [
            ("WARC-Type", kind),
            ("WARC-Record-ID", record_id or _new_id()),
            ("WARC-Date", _date(at)),
            *fields,
            ("Content-Length", str(len(head) + payload.seek(0, 2))),
        ]
        opening = b"WARC/1.1\r\n" + _lines(header) + b"\r\n" + head
        compressor = isal_zlib.compressobj(COMPRESSION_LEVEL, wbits=GZIP)
        for piece in chain([opening], _chunks(payload), [b"\r\n\r\n"]):
            self.size += self._file.write(compressor.compress(piece))
        self.size += self._file.write(compressor.flush())


def payload_digest(body: bytes) -> str:
    return _digest_of([body])


def digest_of_file(file: IO[bytes]) -> str:
    return _digest_of(_chunks(file))


def has_digest(body: bytes, digest: str | None) -> bool:
    """Whether a stored digest is of these bytes. Those of format 1 are SHA-1."""
    if digest and digest.startswith("sha1:"):
        sha1 = hashlib.sha1(body, usedforsecurity=False)
        return digest == "sha1:" + base64.b32encode(sha1.digest()).decode()
    return digest == payload_digest(body)


def read_record(member: bytes) -> Record:
    """The response in the bytes that an Extent names. gzip's checksum vouches for them."""
    try:
        record = igzip_lib.decompress(member, igzip_lib.DECOMP_GZIP)
        header, block = record.split(b"\r\n\r\n", 1)
        fields = dict(_fields(header))
        if fields["WARC-Type"] in WITHOUT_HTTP:
            described = (("Content-Type", fields["Content-Type"]),)
            return Record(fields["WARC-Target-URI"], 200, described, block[:-4], fields)
        head, body = block.split(b"\r\n\r\n", 1)
        status_line, _, headers = head.partition(b"\r\n")
        status = int(status_line.split()[1])
        return Record(fields["WARC-Target-URI"], status, _fields(headers), body[:-4], fields)
    except (_GzipError, ValueError, LookupError) as error:
        raise StorageError(f"A WARC record is damaged: {error}") from None


def preceding_bytes(member: bytes) -> int:
    """How far before a record its fetch begins. The start of the record is enough to tell."""
    try:
        opening = igzip_lib.IgzipDecompressor(igzip_lib.DECOMP_GZIP).decompress(member, CHUNK)
        return int(_listed(0, 0, opening).fields.get(PRECEDING, 0))
    except (_GzipError, ValueError) as error:
        raise StorageError(f"A WARC record is damaged: {error}") from None


def records_in(file: IO[bytes], offset: int = 0) -> Iterator[ListedRecord]:
    """Every record from here on, each checked against gzip's checksum, in constant memory."""
    waiting = b""
    while waiting := waiting or file.read(CHUNK // 16):
        member = igzip_lib.IgzipDecompressor(igzip_lib.DECOMP_GZIP)
        length, opening = 0, b""
        try:
            while not member.eof:
                if member.needs_input and not (waiting := waiting or file.read(CHUNK // 16)):
                    raise ValueError("it is cut off")
                piece = member.decompress(waiting, CHUNK)
                length, waiting = length + len(waiting), b""
                opening += piece if len(opening) < CHUNK else b""
            waiting = member.unused_data
            record = _listed(offset, length - len(waiting), opening)
        except (_GzipError, ValueError) as error:
            raise StorageError(f"The WARC record at byte {offset} is damaged: {error}") from None
        yield record
        offset += record.length


def _listed(offset: int, length: int, opening: bytes) -> ListedRecord:
    if not opening.startswith(b"WARC/"):
        raise ValueError("it has no WARC header")
    header, head, *_ = opening.split(b"\r\n\r\n", 2)
    fields = dict(_fields(header))
    if fields.get("WARC-Type") in WITHOUT_HTTP or not head.startswith(b"HTTP/"):
        return ListedRecord(offset, length, fields, None, fields.get("Content-Type"))
    types = (value for name, value in _fields(head) if name.lower() == "content-type")
    return ListedRecord(offset, length, fields, int(head.split()[1]), next(types, None))


def _describing(url: str, content_type: str, digest: str) -> list[tuple[str, str]]:
    return [
        ("WARC-Target-URI", url),
        ("WARC-Payload-Digest", digest),
        ("Content-Type", content_type),
    ]


def _referring(original: Original, status: int) -> list[tuple[str, str]]:
    profile = "server-not-modified" if status == 304 else "identical-payload-digest"
    fields = [
        ("WARC-Profile", PATCH_PROFILE if original.patch else REVISIT_PROFILES + profile),
        ("WARC-Refers-To-Target-URI", original.url),
    ]
    if original.captured_at:
        fields.append(("WARC-Refers-To-Date", _date(original.captured_at)))
    return fields


def _new_id() -> str:
    return f"<{uuid.uuid4().urn}>"


def _date(moment: datetime) -> str:
    return moment.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ")


def _chunks(file: IO[bytes]) -> Iterator[bytes]:
    file.seek(0)
    return iter(partial(file.read, CHUNK), b"")


def _digest_of(pieces: Iterable[bytes]) -> str:
    sha256 = hashlib.sha256()
    for piece in pieces:
        sha256.update(piece)
    return f"sha256:{sha256.hexdigest()}"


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
