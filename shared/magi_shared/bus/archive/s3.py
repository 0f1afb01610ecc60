"""An archive's objects in S3, or in any storage with its API and its conditional writes."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any

import boto3
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError

from magi_shared.bus.archive.storage import ArchiveFault, Stored
from magi_shared.settings import Settings

_ANOTHER_WAS_FIRST = ("PreconditionFailed", "ConditionalRequestConflict", "NoSuchKey")


class S3:
    def __init__(self, url: str, settings: Settings, connections: int) -> None:
        self.where, self._settings, self._connections = url, settings, connections
        self._bucket, _, prefix = url.partition("://")[2].partition("/")
        self._prefix = f"{prefix.strip('/')}/".lstrip("/")

    def get(self, name: str, known: Stored | None = None) -> Stored | None:
        condition = {"IfNoneMatch": known.version} if known else {}
        with self._explained():
            try:
                found = self._client.get_object(**self._at(name), **condition)
            except ClientError as error:
                if _code(error) in ("304", "NotModified"):
                    return known
                if _code(error) == "NoSuchKey":
                    return None
                raise
            return Stored(found["Body"].read(), found["ETag"])

    def put(self, name: str, data: bytes, over: Stored | None = None) -> bool:
        condition = {"IfMatch": over.version} if over else {"IfNoneMatch": "*"}
        with self._explained():
            try:
                self._client.put_object(**self._at(name), Body=data, **condition)
            except ClientError as error:
                if _code(error) in _ANOTHER_WAS_FIRST:
                    return False
                raise
        return True

    def delete(self, name: str) -> None:
        with self._explained():
            self._client.delete_object(**self._at(name))

    def keeps_old_versions(self) -> bool:
        with self._explained():
            return self._client.get_bucket_versioning(Bucket=self._bucket).get("Status") is not None

    def _at(self, name: str) -> dict[str, str]:
        return {"Bucket": self._bucket, "Key": self._prefix + name}

    @cached_property
    def _client(self) -> Any:
        settings, secret = self._settings, self._settings.archive_s3_secret
        return boto3.Session().client(
            "s3",
            endpoint_url=settings.archive_s3_endpoint,
            region_name=settings.archive_s3_region,
            aws_access_key_id=settings.archive_s3_key_id,
            aws_secret_access_key=secret.get_secret_value() if secret else None,
            config=Config(
                connect_timeout=2,
                read_timeout=10,
                retries={"mode": "standard", "total_max_attempts": 2},
                max_pool_connections=self._connections,
                # Many servers other than Amazon's lack the newer checksums. A pack has its own.
                request_checksum_calculation="when_required",
                response_checksum_validation="when_required",
            ),
        )

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (BotoCoreError, ClientError, ValueError) as fault:
            raise ArchiveFault(f"The archive in {self.where} cannot be used: {fault}") from None


def _code(error: ClientError) -> str:
    return str(error.response.get("Error", {}).get("Code"))
