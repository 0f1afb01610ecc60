"""The archive on a real S3-compatible server."""

import asyncio
import socket

import psutil
import pytest

from magi._ops.doctor import archive as doctor
from magi_shared.bus.archive.archive import Archive
from magi_shared.bus.archive.objects import Objects, storage_at
from magi_shared.bus.archive.packs import Pack
from magi_shared.bus.archive.storage import ArchiveFault
from magi_shared.bus.log import Entry
from magi_shared.settings import Settings
from testbed.seaweedfs import BUCKET, seaweedfs
from tests.archive.moving import move, whole_log
from tests.deploy.tools import tool

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def s3(tmp_path_factory):
    with seaweedfs(tool("weed"), tmp_path_factory.mktemp("weed")) as server:
        listening = [
            c for c in psutil.Process(server.pid).net_connections() if c.status == "LISTEN"
        ]
        assert {c.laddr.ip for c in listening} == {"127.0.0.1"}
        yield server


def objects_at(**settings):
    settings = Settings(**settings)
    return Objects(storage_at(settings.archive_url, settings))


def packs_in(s3, prefix):
    listed = s3.client.list_objects_v2(Bucket=BUCKET, Prefix=f"{prefix}/packs/")["Contents"]
    bodies = (s3.client.get_object(Bucket=BUCKET, Key=o["Key"])["Body"].read() for o in listed)
    return [Pack.decoded(body) for body in bodies]


async def test_cases_move_there_are_read_and_are_erased(archiving, s3):
    magi = await archiving(**s3.settings("whole"))
    results = [await magi.client.ask(f"Ship the {it}?", case_id=it) for it in ("zebra", "yak")]
    log = await whole_log(magi)
    await move(magi, "zebra", "yak")
    assert await whole_log(magi) == log
    assert await magi.client.ask("Ship the yak?", case_id="yak") == results[1]
    assert [f.status async for f in doctor.check(magi.bus, on_the_log=True)] == ["ok"]

    assert (await magi.http.delete("/api/v1/cases/zebra")).status_code == 204
    [pack] = packs_in(s3, "whole")
    assert (pack.entries("zebra"), len(pack.entries("yak"))) == ([], len(log) // 2)
    assert (await magi.http.get("/api/v1/cases/zebra")).status_code == 404


async def test_writers_at_once_lose_nothing_and_store_nothing_twice(s3):
    archives = [Archive(objects_at(**s3.settings("rivals")), "id") for _ in range(3)]
    await objects_at(**s3.settings("rivals")).begin("id")

    def moved(n):
        ids = ("shared", f"own-{n}")
        return {id: [Entry(n + 1, f"magi.case.{id}.opened", b"{}")] for id in ids}

    await asyncio.gather(*(archive.put(moved(n)) for n, archive in enumerate(archives)))
    assert [entry.seq for entry in await archives[0].get("shared")] == [1, 2, 3]
    stored = sorted(key for pack in packs_in(s3, "rivals") for key in pack)
    assert stored == ["own-0", "own-1", "own-2", "shared"]


async def test_a_wrong_bucket_key_or_address_is_a_fault_and_not_an_absence(s3):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        for wrong in (
            {"archive_url": "s3://no-such-bucket"},
            {"archive_url": f"s3://{BUCKET}/no-such-prefix"},
            {"archive_s3_secret": "another-dummy"},
            {"archive_s3_endpoint": f"http://127.0.0.1:{deaf.getsockname()[1]}"},
        ):
            with pytest.raises(ArchiveFault, match="archive in s3://"):
                await Archive(objects_at(**s3.settings("any") | wrong), "id").get("a-case")


async def test_doctor_warns_of_a_bucket_that_keeps_what_is_deleted(archiving, s3):
    s3.client.create_bucket(Bucket="versioned")
    enabled = {"Status": "Enabled"}
    s3.client.put_bucket_versioning(Bucket="versioned", VersioningConfiguration=enabled)
    magi = await archiving("judge", **s3.settings("") | {"archive_url": "s3://versioned"})
    assert [f.status async for f in doctor.check(magi.bus, on_the_log=True)] == ["ok", "warning"]
