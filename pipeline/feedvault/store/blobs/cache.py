"""A bounded local cache of blocks of remote files, and DuckDB's way into it.

A table's files never change and their names are never reused, so a block is valid for ever.
"""

from __future__ import annotations

import io
import os
import secrets
import threading
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from functools import lru_cache
from itertools import groupby
from pathlib import Path
from typing import Any

from fsspec import AbstractFileSystem

from feedvault.ids import digest

BLOCK = 256 * 1024
LARGE_REQUEST = 64 * BLOCK
LARGEST_PART = 4 * BLOCK  # that is fetched and kept by itself, and not as the blocks around it
LOW_WATER = 0.8  # evicting a little more than needed keeps the folder from being listed often


class BlockCache:
    """Blocks as files in a folder that processes may share; the least recently used go first."""

    def __init__(
        self, folder: Path, limit: int, scope: str, download: Callable[[str, int, int], bytes]
    ) -> None:
        self._folder, self._limit, self._scope = folder / "blocks", limit, scope
        self._download = download
        self._room = 0
        self._busy: set[str] = set()
        self._turns = threading.Condition()

    def read(self, key: str, offset: int, length: int) -> bytes:
        if length <= 0:
            return b""
        name = digest(self._scope, key)
        numbers = _numbers(offset, length)
        with self._claiming({f"{name}-{number}" for number in numbers}):
            blocks = self._blocks(key, name, numbers)
        start = offset % BLOCK
        return blocks[start : start + length]

    def reader(self, parts: Iterable[range]) -> Callable[[str, int, int], bytes]:
        """Like `read`, but what lies in one of these parts fetches that part, and no more."""
        in_order = sorted(parts, key=lambda part: part.stop)
        held = lru_cache(1)(self._part)

        def read(key: str, offset: int, length: int) -> bytes:
            at = bisect_left(in_order, offset + length, key=lambda part: part.stop)
            if at == len(in_order) or offset not in in_order[at]:
                return self.read(key, offset, length)
            start = offset - in_order[at].start
            return held(key, in_order[at])[start : start + length]

        return read

    def fill(self, sizes: Mapping[str, int]) -> None:
        """Fetch what is missing of some files in a few large requests, if there is ample room."""
        for key, size in sizes.items() if 2 * sum(sizes.values()) < self._limit else ():
            for offset in range(0, size, LARGE_REQUEST):
                self.read(key, offset, min(LARGE_REQUEST, size - offset))

    def keep(self, key: str, data: bytes) -> None:
        """Hold the whole of a file."""
        name = digest(self._scope, key)
        for number, start in enumerate(range(0, len(data), BLOCK)):
            self._keep(f"{name}-{number}", data[start : start + BLOCK])

    def whole(self, key: str, size: int) -> bytes | None:
        name = digest(self._scope, key)
        data = b"".join(self._load(f"{name}-{n}") or b"" for n in range(-(-size // BLOCK)))
        return data if len(data) == size else None

    def clear(self) -> None:
        """Other archives' blocks go too, as a block's name does not say whose it is."""
        for path in self._folder.glob("*"):
            path.unlink(missing_ok=True)

    def _part(self, key: str, part: range) -> bytes:
        name = digest(self._scope, key)
        blocks = (self._folder / f"{name}-{n}" for n in _numbers(part.start, len(part)))
        if len(part) > LARGEST_PART or all(map(Path.exists, blocks)):
            return self.read(key, part.start, len(part))
        if (data := self._load(name := f"{name}-{part.start}-{part.stop}")) is None:
            self._keep(name, data := self._download(key, part.start, len(part)))
        return data

    @contextmanager
    def _claiming(self, names: set[str]) -> Iterator[None]:
        """DuckDB's threads ask for neighbouring bytes at once, and each would fetch the block."""
        with self._turns:
            self._turns.wait_for(lambda: self._busy.isdisjoint(names))
            self._busy |= names
        try:
            yield
        finally:
            with self._turns:
                self._busy -= names
                self._turns.notify_all()

    def _blocks(self, key: str, name: str, numbers: range) -> bytes:
        held = {number: self._load(f"{name}-{number}") for number in numbers}
        parts = []
        for missing, group in groupby(numbers, key=lambda number: held[number] is None):
            run = list(group)
            if not missing:
                parts += [held[number] or b"" for number in run]
                continue
            parts.append(self._download(key, run[0] * BLOCK, len(run) * BLOCK))
            for at, number in enumerate(run):
                self._keep(f"{name}-{number}", parts[-1][at * BLOCK : (at + 1) * BLOCK])
        return b"".join(parts)

    def _load(self, name: str) -> bytes | None:
        path = self._folder / name
        try:
            os.utime(path)
            return path.read_bytes() or None
        except OSError:
            return None

    def _keep(self, name: str, block: bytes) -> None:
        draft = self._folder / secrets.token_hex(8)
        with suppress(OSError):  # a full or read-only cache only makes reading slower
            if self._room < len(block):
                self._make_room()
            self._room -= len(block)
            draft.write_bytes(block)
            draft.replace(self._folder / name)

    def _make_room(self) -> None:
        self._folder.mkdir(parents=True, exist_ok=True, mode=0o700)
        blocks = []
        for path in self._folder.iterdir():
            with suppress(FileNotFoundError):
                blocks.append((path.stat(), path))
        used = sum(stat.st_size for stat, _ in blocks)
        for stat, path in sorted(blocks, key=lambda block: block[0].st_mtime):
            if used <= min(self._limit * LOW_WATER, self._limit - BLOCK):
                break
            path.unlink(missing_ok=True)
            used -= stat.st_size
        # Other processes fill the folder too, so look again before all the room can be gone.
        self._room = min(self._limit - used, int(self._limit * (1 - LOW_WATER)))


def _numbers(offset: int, length: int) -> range:
    return range(offset // BLOCK, (offset + length - 1) // BLOCK + 1)


class RangedFile(io.RawIOBase):
    """A blob as a seekable file, given what reads a part of it by key, offset and length."""

    def __init__(self, read: Callable[[str, int, int], bytes], key: str, size: int) -> None:
        self._read, self._key, self._size, self._position = read, key, size, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        origins = {io.SEEK_SET: 0, io.SEEK_CUR: self._position, io.SEEK_END: self._size}
        self._position = origins[whence] + offset
        return self._position

    def readinto(self, buffer: Any) -> int:
        length = min(len(buffer), self._size - self._position)
        data = self._read(self._key, self._position, length) if length > 0 else b""
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)


class CachedFileSystem(AbstractFileSystem):  # type: ignore[misc]
    """The cache as a read-only file system. A path holds its file's size, which saves a request."""

    protocol = "feedvault"
    cachable = False

    def __init__(self, cache: BlockCache) -> None:
        super().__init__()
        self._blocks = cache

    @classmethod
    def path_of(cls, key: str, size: int) -> str:
        return f"{cls.protocol}://{size}/{key}"

    def info(self, path: str, **options: Any) -> dict[str, Any]:
        name = self._strip_protocol(path)
        return {"name": name, "size": int(name.partition("/")[0]), "type": "file"}

    def modified(self, path: str) -> datetime:
        return datetime(2000, 1, 1, tzinfo=UTC)  # long ago, so DuckDB trusts what it has cached

    def _open(self, path: str, mode: str = "rb", **options: Any) -> RangedFile:
        if mode != "rb":
            raise PermissionError(f"{path} is read-only")
        size, _, key = self._strip_protocol(path).partition("/")
        return RangedFile(self._blocks.read, key, int(size))
