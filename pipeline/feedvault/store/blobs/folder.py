"""An archive in a folder."""

from __future__ import annotations

import glob
import os
import secrets
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import IO, TYPE_CHECKING

from feedvault.errors import StorageError
from feedvault.store.blobs.base import Blob, Blobs

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

UNFINISHED = "tmp"  # files being written; a killed process leaves its own here


class FolderBlobs(Blobs):
    def __init__(self, root: Path) -> None:
        self.root = root
        self.location = str(root)

    def get(self, key: str) -> bytes | None:
        with self._explaining("read", key), suppress(FileNotFoundError):
            return (self.root / key).read_bytes()
        return None

    def get_range(self, key: str, offset: int, length: int) -> bytes:
        with self._explaining("read", key), (self.root / key).open("rb") as file:
            file.seek(offset)
            return file.read(length)

    def peek(self, key: str) -> bool:
        return (self.root / key).exists()

    def writing(self, key: str) -> AbstractContextManager[IO[bytes]]:
        return self._publishing(key, os.replace)

    def put_new(self, key: str, data: bytes) -> bool:
        taken = False

        def link(draft: Path, path: Path) -> None:
            nonlocal taken
            try:
                path.hardlink_to(draft)
            except FileExistsError:
                taken = True

        with self._publishing(key, link) as file:
            file.write(data)
        return not taken

    def list(self, prefix: str, after: str = "") -> Iterator[Blob]:
        for folder, _, names in os.walk(self.root / prefix):
            start = f"{Path(folder).relative_to(self.root).as_posix()}/".removeprefix("./")
            for name in (name for name in names if start + name > after):
                with suppress(FileNotFoundError):  # deleted since the folder was listed
                    stat = Path(folder, name).stat()
                    yield Blob(
                        start + name, stat.st_size, datetime.fromtimestamp(stat.st_mtime, UTC)
                    )

    def delete(self, key: str) -> None:
        with self._explaining("delete", key):
            (self.root / key).unlink(missing_ok=True)

    def open(self, key: str, size: int, parts: Iterable[range] = ()) -> IO[bytes]:
        with self._explaining("read", key):
            return (self.root / key).open("rb")

    def sql_path(self, key: str, size: int) -> str:
        return f"{glob.escape(self.location)}/{key}"

    def attach(self, connection: DuckDBPyConnection) -> None:
        """DuckDB reads local files by itself."""

    def delta_options(self) -> dict[str, str]:
        return {}

    def flush(self, key: str) -> None:
        with self._explaining("write", key), (self.root / key).open("r+b") as file:
            os.fsync(file.fileno())

    def drop_cache(self) -> None:
        """A folder is read in place."""

    def _draft(self) -> Path:
        return self.root / f"{UNFINISHED}/{secrets.token_hex(12)}"

    @contextmanager
    def _publishing(self, key: str, publish: Callable[[Path, Path], None]) -> Iterator[IO[bytes]]:
        draft, path = self._draft(), self.root / key
        with self._explaining("write", key):
            draft.parent.mkdir(parents=True, exist_ok=True)
            try:
                with draft.open("wb") as file:
                    yield file
                    file.flush()
                    os.fsync(file.fileno())  # a commit must never name bytes that are not on disk
                path.parent.mkdir(parents=True, exist_ok=True)
                publish(draft, path)
            finally:
                draft.unlink(missing_ok=True)

    @contextmanager
    def _explaining(self, verb: str, key: str) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            cause = error.strerror or error
            raise StorageError(f"Cannot {verb} {self.root / key}: {cause}") from error
