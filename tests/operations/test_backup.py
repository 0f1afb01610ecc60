import asyncio
import json
from zipfile import ZipFile

import pytest
from nats.js.errors import NotFoundError

from magi import Client, MagiError
from magi._cli.commands.backup import restore_from, save_to
from magi._ops.backup import snapshots
from magi._runtime.nats_server import nats_server
from magi_shared.bus import streams, subjects
from magi_shared.contract.errors import Refusal
from magi_shared.domain.case_state import Tombstone
from magi_shared.settings import Settings
from magi_shared.stores.connection import connect
from testbed.cluster import nats_cluster
from testbed.deployment import deployed
from testbed.scripted_model import vote
from testbed.servers import empty_nats
from tests.operations.receiver import SECRET
from tests.waiting import eventually

pytestmark = pytest.mark.slow

BOOTSTRAP = "a-dummy-bootstrap-key-for-tests"


async def whole_log(bus):
    return [entry async for entry in bus.log.read(">")]


async def new_key(magi, owner):
    admin = {"Authorization": f"Bearer {BOOTSTRAP}"}
    return (await magi.http.post("/api/v1/keys", json={"owner": owner}, headers=admin)).json()


async def settled(bus, *queues):
    async def idle():
        found = [await bus.js.consumer_info(streams.CASES, queue) for queue in queues]
        return not any(queue.num_pending or queue.num_ack_pending for queue in found)

    await eventually(idle)


@pytest.fixture(scope="module")
async def saved(tmp_path_factory):
    """A backup of one closed case, and the log that it was taken from."""
    file = tmp_path_factory.mktemp("backup") / "magi.backup"
    async with deployed() as magi:
        await magi.client.ask("Ship it?", case_id="first")
        await save_to(file, magi.settings)
        streams = {info.config.name for info in await magi.bus.js.streams_info()}
        return file, await whole_log(magi.bus), streams


@pytest.fixture
async def empty(stack):
    """Settings for an empty server, and a connection that has created nothing there."""
    settings = Settings(nats_url=await stack.enter_async_context(empty_nats()))
    return settings, await stack.enter_async_context(connect(settings, "test", provide=False))


async def test_a_restored_deployment_goes_on_where_the_backup_was_taken(stack, receiver, tmp_path):
    hook, file = await receiver(), tmp_path / "magi.backup"
    on = {"webhook_urls": hook.url, "webhook_secret": SECRET, "bootstrap_key": BOOTSTRAP}
    async with deployed(**on) as old:
        key = await new_key(old, "alice")
        async with Client(old.url, api_key=key["key"]) as alice:
            events = [event async for event in alice.stream("Ship it?", case_id="closed")]
            await hook.until(1)
            queues = [queue.name for queue in await old.bus.js.consumers_info(streams.CASES)]
            await settled(old.bus, "judge-outcomes", *(q for q in queues if "webhook" in q))
            spent = await old.bus.spending.today(key["id"])
            old.model.script = lambda _: vote(gate=asyncio.Event())
            await alice.submit("Still thinking?", case_id="open")
            await eventually(lambda: len(old.model.calls) == 6)
        await old.stop("gatekeeper")
        await old.bus.js.publish(subjects.ASK, b"Queued?", headers={"correlation_id": "queued"})
        await save_to(file, old.settings)
    hook.posts.clear()

    # The folder's server stops after the restore, so what follows has been through a restart.
    await restore_from(file, Settings(data_dir=tmp_path / "new", fsync=False))
    server = await stack.enter_async_context(nats_server(tmp_path / "new", port=0, fsync=False))
    async with connect(Settings(nats_url=server.url), "test") as bus:
        assert await bus.spending.today(key["id"]) == spent > 0
    new = await stack.enter_async_context(deployed(nats_url=server.url, **on))
    alice = await stack.enter_async_context(Client(new.url, api_key=key["key"]))

    assert await alice.wait("closed") == events[-1].result
    assert [event async for event in alice.events("closed", after=events[3].seq)] == events[4:]
    assert (await alice.wait("open")).approved
    assert (await new.bus.cases.until_closed("queued")).approved
    await hook.until(2)
    assert sorted(hook.case_ids) == ["open", "queued"]
    listed = await new.http.get("/api/v1/cases", headers={"Authorization": f"Bearer {key['key']}"})
    assert [case["case_id"] for case in listed.json()["cases"]] == ["open", "closed"]
    with pytest.raises(MagiError, match="API key"):
        await new.client.wait("closed")


async def test_no_case_is_lost_from_a_backup_taken_under_load(deploy, empty, tmp_path):
    old, file = await deploy(), tmp_path / "magi.backup"
    for n in range(20):
        await old.bus.js.publish(subjects.ASK, b"Go?", headers={"correlation_id": f"case-{n}"})
    await old.bus.cases.until_closed("case-0")
    await save_to(file, old.settings)
    await old.stop()
    await restore_from(file, empty[0])

    new = await deploy(nats_url=empty[0].nats_url)
    results = [await new.bus.cases.until_closed(f"case-{n}") for n in range(20)]
    assert all(result.approved for result in results)
    assert len([entry async for entry in new.bus.log.read(subjects.case("*", "closed"))]) == 20


async def test_it_moves_to_a_cluster_and_back(saved, empty, tmp_path):
    file, log, _ = saved
    async with nats_cluster(tmp_path) as cluster:
        settings = Settings(nats_url=cluster.urls, nats_replicas=3)
        async with connect(Settings(nats_url=cluster.urls[1]), "gateway", provide=False):
            with pytest.raises(Refusal, match="Services are running"):
                await restore_from(file, Settings(nats_url=cluster.urls[0]))
        await restore_from(file, settings)
        async with connect(settings, "test") as bus:
            assert {info.config.num_replicas for info in await bus.js.streams_info()} == {3}
            assert not (await bus.js.consumer_info(streams.CASES, "gatekeeper-claims")).num_pending
        await save_to(tmp_path / "again", settings)
    await restore_from(tmp_path / "again", empty[0])
    assert await whole_log(empty[1]) == log


def test_the_file_is_private_and_holds_every_stream_that_the_services_made(saved):
    """Sessions stay out, so that a restore cannot undo a sign-out."""
    file, _, streams = saved
    assert file.stat().st_mode & 0o777 == 0o600
    assert list(file.parent.iterdir()) == [file]
    with ZipFile(file) as zipped:
        manifest = json.loads(zipped.read("magi-backup.json"))
    assert {stream["name"] for stream in manifest["streams"]} == streams - {"KV_sessions"}


async def test_services_must_be_stopped_and_the_keys_made_there_are_kept(saved, deploy):
    magi = await deploy("gateway", bootstrap_key=BOOTSTRAP)
    key = await new_key(magi, "local")
    with pytest.raises(Refusal, match="Services are running here: gateway"):
        await restore_from(saved[0], magi.settings)
    await magi.stop()
    await restore_from(saved[0], magi.settings)

    with pytest.raises(Refusal, match="not empty"):
        await restore_from(saved[0], magi.settings)
    await magi.start("gateway")
    async with Client(magi.url, api_key=key["key"]) as client:
        assert (await client.wait("first")).approved


def rewritten(**changes):
    def rewrite(good, bad):
        with ZipFile(good) as source, ZipFile(bad, "w") as target:
            for name in source.namelist():
                data = source.read(name)
                is_manifest = name.endswith(".json")
                target.writestr(
                    name, json.dumps(json.loads(data) | changes) if is_manifest else data
                )

    return rewrite


def flipped(good, bad):
    data = bytearray(good.read_bytes())
    data[data.index(b"CASES.snapshot") + 200] ^= 1
    bad.write_bytes(data)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (flipped, "damaged"),
        (lambda good, bad: bad.write_bytes(good.read_bytes()[:-30]), "cut short"),
        (lambda _, bad: bad.write_text(""), "not a file that `magi backup` wrote"),
        (lambda _, bad: ZipFile(bad, "w").close(), "not a file that `magi backup` wrote"),
        (rewritten(streams=[]), "damaged"),
        (rewritten(format=2), "later release"),
        (rewritten(log_format=streams.ARCHIVING_FORMAT + 1), "later release"),
    ],
)
async def test_a_bad_file_is_refused_before_anything_changes(saved, tmp_path, spoil, cause):
    spoil(saved[0], tmp_path / "bad")
    with pytest.raises(Refusal, match=cause):
        await restore_from(tmp_path / "bad", Settings(data_dir=tmp_path / "new"))
    assert not (tmp_path / "new").exists()


async def test_no_service_starts_on_half_a_restore_which_can_be_run_again(
    saved, empty, monkeypatch
):
    (settings, bus), upload = empty, snapshots.upload

    async def cut_off(nats, config, *rest):
        await upload(nats, config, *rest)
        if config["name"] == streams.CASES:
            raise ConnectionError

    with monkeypatch.context() as patched:
        patched.setattr(snapshots, "upload", cut_off)
        with pytest.raises(Refusal, match="safe to run again"):
            await restore_from(saved[0], settings)
    with pytest.raises(Refusal, match="restore has not finished"):
        await streams.provision(bus.js, 1)
    await restore_from(saved[0], settings)
    await streams.provision(bus.js, 1)
    assert await whole_log(bus) == saved[1]


async def test_more_replicas_than_servers_changes_nothing(saved, empty):
    settings, bus = empty
    with pytest.raises(Refusal, match="replicas"):
        await restore_from(saved[0], settings.model_copy(update={"nats_replicas": 3}))
    with pytest.raises(NotFoundError):
        await bus.js.stream_info(streams.RESTORING)


async def test_a_case_deleted_during_the_backup_stays_deleted(saved, empty, tmp_path, monkeypatch):
    (settings, bus), download = empty, snapshots.download
    await restore_from(saved[0], settings)

    async def then_delete(nats, stream, to):
        about = await download(nats, stream, to)
        if stream == streams.CASES:
            await bus.cases.delete("first", by="test")
        return about

    monkeypatch.setattr(snapshots, "download", then_delete)
    await save_to(tmp_path / "file", settings)
    async with empty_nats() as url, connect(Settings(nats_url=url), "test") as new:
        await restore_from(tmp_path / "file", Settings(nats_url=url))
        assert isinstance((await new.cases.latest_state("first")).state, Tombstone)
        assert len(await whole_log(new)) == 1


async def test_a_backup_that_fails_leaves_the_last_one_alone(empty, tmp_path):
    (file := tmp_path / "magi.backup").write_text("yesterday's")
    for settings in (empty[0], Settings(data_dir=tmp_path / "misspelt")):
        with pytest.raises(Refusal, match="has stored nothing"):
            await save_to(file, settings)
    assert (list(tmp_path.iterdir()), file.read_text()) == ([file], "yesterday's")
