"""A real S3-compatible server with one empty bucket. It is on loopback, and sends no telemetry."""

import json
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import boto3
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError

BUCKET, KEY_ID, SECRET, REGION = "magi", "a-dummy-key", "a-dummy-secret", "us-east-1"

_PORTS = [
    f"{part}.port{kind}" for part in ("master", "volume", "filer", "s3") for kind in ("", ".grpc")
]
_START_S = 90


@dataclass(frozen=True)
class SeaweedFs:
    url: str
    client: Any
    pid: int

    def settings(self, prefix: str) -> dict[str, str]:
        return {
            "archive_url": f"s3://{BUCKET}/{prefix}",
            "archive_s3_endpoint": self.url,
            "archive_s3_region": REGION,
            "archive_s3_key_id": KEY_ID,
            "archive_s3_secret": SECRET,
        }


@contextmanager
def seaweedfs(weed: str, home: Path) -> Iterator[SeaweedFs]:
    keys = [{"accessKey": KEY_ID, "secretKey": SECRET}]
    identity = {"name": "magi", "credentials": keys, "actions": ["Admin", "Read", "Write", "List"]}
    (home / "s3.json").write_text(json.dumps({"identities": [identity]}))
    ports = _free_ports()
    flags = ports | {
        "dir": home,
        "ip": "127.0.0.1",
        "ip.bind": "127.0.0.1",
        "s3.ip.bind": "127.0.0.1",
        "master.telemetry": "false",
        "master.volumeSizeLimitMB": 64,
        "master.electionTimeout": "1s",
        "volume.max": 32,
        "s3": "true",
        "s3.config": home / "s3.json",
        "s3.port.iceberg": 0,
        "s3.localSocket": home / "s3.sock",
        "filer.localSocket": home / "filer.sock",
    }
    command = [weed, f"-logdir={home}", "server", *(f"-{k}={v}" for k, v in flags.items())]
    url = f"http://127.0.0.1:{ports['s3.port']}"
    client = boto3.Session(KEY_ID, SECRET, region_name=REGION).client(
        "s3", endpoint_url=url, config=Config(proxies={}, retries={"total_max_attempts": 1})
    )
    with (
        (home / "weed.log").open("wb") as log,
        subprocess.Popen(command, cwd=home, env={"HOME": str(home)}, stdout=log, stderr=log) as run,
    ):
        try:
            give_up_at = time.monotonic() + _START_S
            while not _takes_writes(client):
                if run.poll() is not None or time.monotonic() > give_up_at:
                    raise RuntimeError(f"SeaweedFS did not start. See {log.name}")
                time.sleep(0.2)
            yield SeaweedFs(url, client, run.pid)
        finally:
            run.kill()
            client.close()
            for port in ports.values():
                for left in Path("/tmp").glob(f"seaweedfs-*-{port}.sock"):
                    left.unlink()


def _free_ports() -> dict[str, object]:
    with ExitStack() as held:
        sockets = {n: held.enter_context(socket.create_server(("127.0.0.1", 0))) for n in _PORTS}
        return {name: each.getsockname()[1] for name, each in sockets.items()}


def _takes_writes(client: Any) -> bool:
    with suppress(BotoCoreError, ClientError):
        with suppress(ClientError):
            client.create_bucket(Bucket=BUCKET)
        for key in ("first", "second"):  # A new server holds up the second for some 15 seconds.
            client.put_object(Bucket=BUCKET, Key=key, Body=b"ready")
        return True
    return False
