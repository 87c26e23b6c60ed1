"""What a place must do to hold an archive."""

from __future__ import annotations

import random
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass
from datetime import datetime
from typing import IO, TYPE_CHECKING

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection


def conflict_pauses() -> Iterator[float]:
    """The seconds to wait before each further try at a write that overlapped another."""
    return (random.uniform(0.5, 1) * 0.05 * 2**attempt for attempt in range(7))


@dataclass(frozen=True)
class Blob:
    key: str
    size: int
    modified_at: datetime
    etag: str = ""


class Blobs(ABC):
    """Keys are relative paths with forward slashes. Every failure is a StorageError."""

    location: str

    @abstractmethod
    def get(self, key: str) -> bytes | None:
        """The whole of a blob, or None if there is none."""

    @abstractmethod
    def get_range(self, key: str, offset: int, length: int) -> bytes:
        """Part of a blob, shorter than asked if the blob ends first."""

    @abstractmethod
    def writing(self, key: str) -> AbstractContextManager[IO[bytes]]:
        """A file that appears under the key, whole, when the block ends without an error."""

    @abstractmethod
    def put_new(self, key: str, data: bytes) -> bool:
        """Write unless the key is taken, and say whether this call wrote."""

    @abstractmethod
    def list(self, prefix: str, after: str = "") -> Iterator[Blob]:
        """Every blob below a folder-like prefix, or those whose keys sort after some key."""

    @abstractmethod
    def delete(self, key: str) -> None:
        """Remove a blob, if it is there."""

    @abstractmethod
    def open(self, key: str, size: int, parts: Iterable[range] = ()) -> IO[bytes]:
        """A seekable reader of a blob that never changes, such as a table's file.

        `parts` are ranges of its bytes that will be read in turn, each worth one request.
        """

    @abstractmethod
    def sql_path(self, key: str, size: int) -> str:
        """What a connection given to `attach` calls a blob that never changes."""

    @abstractmethod
    def attach(self, connection: DuckDBPyConnection) -> None:
        """Let DuckDB read the paths that `sql_path` gives."""

    @abstractmethod
    def delta_options(self) -> dict[str, str]:
        """The storage options with which the deltalake package reaches this place."""

    @abstractmethod
    def flush(self, key: str) -> None:
        """Make a blob that the deltalake package wrote outlast a power cut."""

    @abstractmethod
    def drop_cache(self) -> None:
        """Delete this machine's copies of what was read, so that nothing forgotten stays there."""

    def get_listed(self, blob: Blob) -> bytes | None:
        """Like `get`, but a copy may serve that is known to be the same."""
        return self.get(blob.key)

    def prefetch(self, sizes: Mapping[str, int]) -> None:  # noqa: B027
        """Get ready for a reader of most parts of these blobs, which never change."""

    def peek(self, key: str) -> bool | None:
        """Whether a blob is there, or None if that takes a request to find out."""
        return None

    def put(self, key: str, data: bytes) -> None:
        with self.writing(key) as file:
            file.write(data)
