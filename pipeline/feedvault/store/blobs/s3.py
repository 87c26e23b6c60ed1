"""An archive under a prefix of an S3 bucket."""

from __future__ import annotations

import io
import os
import re
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import IO, TYPE_CHECKING, cast

import boto3
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError, NoCredentialsError

from feedvault.errors import StorageError, UsageError
from feedvault.settings import MEGABYTE
from feedvault.store.blobs.base import Blob, Blobs, conflict_pauses
from feedvault.store.blobs.cache import BlockCache, CachedFileSystem, RangedFile
from feedvault.urls import redact

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

ATTEMPTS = 4
KEPT_ON_WRITING = 16 * MEGABYTE  # the next step reads what this one has written
CLIENT = Config(
    connect_timeout=10,
    retries={"mode": "standard", "total_max_attempts": ATTEMPTS},
    # Several S3 servers mishandle the checksums that boto3 would otherwise add.
    request_checksum_calculation="when_required",
    response_checksum_validation="when_required",
)
CHECK_KEYS = "check AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY"
CAUSES = {
    "InvalidAccessKeyId": f"the access key is unknown; {CHECK_KEYS}",
    "SignatureDoesNotMatch": f"the secret key is wrong; {CHECK_KEYS}",
    "AccessDenied": f"access is denied; {CHECK_KEYS}, and the bucket's policy",
    "ExpiredToken": "the credentials have expired",
    "NoSuchBucket": "the bucket does not exist; create it first",
}


class S3Blobs(Blobs):
    def __init__(self, location: str, cache_folder: Path, cache_bytes: int) -> None:
        self.location = location.rstrip("/")
        self._bucket, _, self._prefix = f"{self.location}/".removeprefix("s3://").partition("/")
        if not re.fullmatch(r"[\w.-]+", self._bucket):
            raise UsageError(f"An S3 archive is s3://bucket/prefix, not {redact(location)}")
        with self._explaining("reach", ""):
            # Other AWS tools read this variable, and boto3 only AWS_DEFAULT_REGION.
            self._session = boto3.Session(region_name=os.environ.get("AWS_REGION") or None)
            try:
                self._client = self._session.client("s3", config=CLIENT)
            except ValueError as error:
                raise UsageError(f"AWS_ENDPOINT_URL: {redact(str(error))}") from None
        scope = f"{self._client.meta.endpoint_url} {self.location}"
        self._cache = BlockCache(cache_folder, cache_bytes, scope, self.get_range)

    def get(self, key: str) -> bytes | None:
        with self._explaining("read", key):
            try:
                reply = self._client.get_object(Bucket=self._bucket, Key=self._prefix + key)
            except self._client.exceptions.NoSuchKey:
                return None
            return reply["Body"].read()

    def get_listed(self, blob: Blob) -> bytes | None:
        name = f"{blob.key} {blob.etag}"
        data = self._cache.whole(name, blob.size)
        if data is None and (data := self.get(blob.key)) is not None:
            self._cache.keep(name, data)
        return data

    def get_range(self, key: str, offset: int, length: int) -> bytes:
        span = f"bytes={offset}-{offset + length - 1}"
        with self._explaining("read", key):
            reply = self._client.get_object(Bucket=self._bucket, Key=self._prefix + key, Range=span)
            return reply["Body"].read()

    @contextmanager
    def writing(self, key: str) -> Iterator[IO[bytes]]:
        with self._explaining("write", key), SpooledTemporaryFile(32 * MEGABYTE) as file:
            yield file
            file.seek(0)
            self._client.put_object(Bucket=self._bucket, Key=self._prefix + key, Body=file)
            if key.startswith("tables/") and file.seek(0, io.SEEK_END) <= KEPT_ON_WRITING:
                file.seek(0)
                self._cache.keep(key, file.read())

    def put_new(self, key: str, data: bytes) -> bool:
        pauses = conflict_pauses()
        with self._explaining("write", key):
            while True:
                try:
                    reply = self._client.put_object(
                        Bucket=self._bucket, Key=self._prefix + key, Body=data, IfNoneMatch="*"
                    )
                except ClientError as error:
                    if _code(error) == "PreconditionFailed":
                        return False
                    # This one says only that another write was under way, which may have failed.
                    if _code(error) != "ConditionalRequestConflict" or not (
                        pause := next(pauses, 0)
                    ):
                        raise
                    time.sleep(pause)
                else:
                    self._cache.keep(f"{key} {reply.get('ETag')}", data)
                    return True

    def list(self, prefix: str, after: str = "") -> Iterator[Blob]:
        folder = self._prefix + (f"{prefix.rstrip('/')}/" if prefix else "")
        listing = self._client.get_paginator("list_objects_v2")
        with self._explaining("list", prefix):
            for page in listing.paginate(
                Bucket=self._bucket, Prefix=folder, StartAfter=after and self._prefix + after
            ):
                for entry in page.get("Contents", []):
                    key = entry["Key"].removeprefix(self._prefix)
                    yield Blob(key, entry["Size"], entry["LastModified"], entry["ETag"])

    def delete(self, key: str) -> None:
        with self._explaining("delete", key):
            self._client.delete_object(Bucket=self._bucket, Key=self._prefix + key)

    def open(self, key: str, size: int, parts: Iterable[range] = ()) -> IO[bytes]:
        # A buffer would read beyond a part's end.
        return cast(IO[bytes], RangedFile(self._cache.reader(parts), key, size))

    def prefetch(self, sizes: Mapping[str, int]) -> None:
        self._cache.fill(sizes)

    def sql_path(self, key: str, size: int) -> str:
        return CachedFileSystem.path_of(key, size)

    def attach(self, connection: DuckDBPyConnection) -> None:
        connection.register_filesystem(CachedFileSystem(self._cache))

    def delta_options(self) -> dict[str, str]:
        """Whatever boto3 resolved, so that profiles and roles serve the Delta log too."""
        with self._explaining("reach", ""):
            credentials = self._session.get_credentials()
            if credentials is None:
                raise NoCredentialsError
            keys = credentials.get_frozen_credentials()
        endpoint = self._client.meta.endpoint_url
        options = {
            "aws_access_key_id": keys.access_key,
            "aws_secret_access_key": keys.secret_key,
            "aws_session_token": keys.token,
            "aws_region": self._region,
            "aws_endpoint_url": None if endpoint.endswith(".amazonaws.com") else endpoint,
            "aws_allow_http": str(endpoint.startswith("http://")).lower(),
            "aws_conditional_put": "etag",
            "max_retries": str(ATTEMPTS),
        }
        return {name: value for name, value in options.items() if value}

    @cached_property
    def _region(self) -> str:
        """The bucket's own. boto3 follows a redirect to it, and deltalake does not."""
        with self._explaining("reach", ""):
            try:
                reply = self._client.head_bucket(Bucket=self._bucket)
                headers = reply["ResponseMetadata"]["HTTPHeaders"]
            except ClientError as error:  # a refusal names the region too
                headers = error.response["ResponseMetadata"]["HTTPHeaders"]
        region = headers.get("x-amz-bucket-region") or self._client.meta.region_name
        return "us-east-1" if region == "aws-global" else region

    def flush(self, key: str) -> None:
        """S3 answers a write only once it is durable."""

    def drop_cache(self) -> None:
        with self._explaining("empty the cache of", ""):
            self._cache.clear()

    @contextmanager
    def _explaining(self, verb: str, key: str) -> Iterator[None]:
        failure = f"Cannot {verb} {self.location}/{key}"
        try:
            yield
        except NoCredentialsError as error:
            raise StorageError(f"{failure}: no S3 credentials were found; {CHECK_KEYS}") from error
        except ClientError as error:
            raise StorageError(f"{failure}: {CAUSES.get(_code(error), error)}") from error
        except (BotoCoreError, OSError) as error:
            raise StorageError(f"{failure}: {redact(str(error))}") from error


def _code(error: ClientError) -> str:
    return error.response.get("Error", {}).get("Code", "")
