"""Bytes by key, behind one interface for a folder and for S3."""

import re
from pathlib import Path

from feedvault.errors import UsageError
from feedvault.settings import MEGABYTE, Settings
from feedvault.store.blobs.base import Blob, Blobs
from feedvault.store.blobs.folder import FolderBlobs
from feedvault.urls import redact

__all__ = ["Blob", "Blobs", "blobs_at"]

MISREAD_BY_DELTA = re.compile(r"%[0-9a-fA-F]{2}|\\")


def blobs_at(location: str, settings: Settings) -> Blobs:
    if location.startswith("s3://"):
        from feedvault.store.blobs.s3 import S3Blobs  # boto3 is slow to import

        return S3Blobs(location, settings.cache_dir, settings.cache_megabytes * MEGABYTE)
    if "://" in location:
        raise UsageError(f"An archive is a folder or s3://bucket/prefix, not {redact(location)}")
    folder = Path(location).expanduser().resolve()
    if MISREAD_BY_DELTA.search(str(folder)):
        raise UsageError(f"Delta Lake cannot use a path with \\ or an escape such as %20: {folder}")
    return FolderBlobs(folder)
