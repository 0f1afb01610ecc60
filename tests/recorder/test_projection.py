"""The database follows the log, whatever happens to either."""

import asyncio
from contextlib import asynccontextmanager

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import text

from magi._runtime import services
from magi_recorder import schema
from magi_recorder.database import FILE, Database
from magi_recorder.tables import METADATA
from magi_shared.bus import subjects
from magi_shared.bus.streams import CASES, provision
from magi_shared.contract.errors import Refusal
from magi_shared.domain.case_state import Tombstone
from magi_shared.settings import Settings
from testbed.archive import claim, decided
from tests.waiting import eventually

pytestmark = pytest.mark.xdist_group("recorder")


async def listed(magi, **options):
    response = (await magi.http.get("/api/v1/cases", **options)).raise_for_status()
    return {case["case_id"]: case["status"] for case in response.json()["cases"]}


async def file(magi, *case_ids):
    await asyncio.gather(*(magi.bus.cases.append_state(decided(claim(name))) for name in case_ids))


@asynccontextmanager
async def connected(settings):
    database = Database(settings)
    async with database.transaction() as connection:
        yield connection
    await database.disconnect()


async def sql(magi, statement):
    async with connected(magi.settings) as connection:
        await connection.execute(text(statement))


async def test_a_case_is_right_in_the_list_at_each_step_of_its_life(archive):
    cases, asked = archive.bus.cases, claim("one")
    await file(archive, "other")
    seq = await cases.append_state(asked)
    assert (await listed(archive))["one"] == "running"
    seq = await cases.append_state(decided(asked), after=seq)
    assert (await listed(archive))["one"] == "completed"

    # A row that only a needless rebuild would put right.
    await sql(archive, "UPDATE magi_cases SET status = 'marked'")
    tombstone = Tombstone(case_id="one", owner="local", conversation_id="one")
    await cases.append_state(tombstone, after=seq)
    await cases.purge(tombstone)
    assert await listed(archive) == {"other": "marked"}

    await sql(archive, "UPDATE magi_bookmark SET seq = 0")
    assert await listed(archive) == {"other": "completed"}

    await sql(archive, "UPDATE magi_cases SET case_id = 'stray'")
    rebuilt = await archive.http.post("/api/v1/rebuild")
    assert (rebuilt.status_code, rebuilt.json()["cases"]) == (202, 1)
    assert await listed(archive) == {"other": "completed"}


async def test_a_database_of_another_log_is_made_again(archive):
    await file(archive, "first")
    await file(archive, "lost")
    assert len(await listed(archive)) == 2

    # As after a restore: the same subject at the same sequence, but not the same record.
    await archive.stop("recorder")
    await archive.bus.js.delete_stream(CASES)
    await provision(archive.bus.js, 1)
    for case_id in ("second", "lost", "third"):
        await file(archive, case_id)
    await archive.start("recorder")
    assert set(await listed(archive)) == {"second", "lost", "third"}

    await archive.bus.log.purge(subjects.RECORDS)
    assert await listed(archive) == {}


async def test_a_record_that_cannot_be_read_is_reported_and_never_skipped(deploy):
    magi = await deploy("recorder", "gateway")
    await magi.bus.log.append(subjects.state("odd", "claim"), b'{"kind": "from the future"}')

    refused = await magi.http.get("/api/v1/cases")
    assert (refused.status_code, "magi.record.odd.claim" in refused.text) == (503, True)


async def test_replicas_start_together_and_record_each_case_once(deploy, new_database):
    magi = await deploy("gateway", database_url=await new_database())
    names = {f"case-{number}" for number in range(520)}
    await file(magi, *names)
    replicas = [services.host("recorder", magi.settings) for _ in range(2)]

    async def caught_up():
        return (await magi.http.get("/api/v1/rebuild")).raise_for_status().json()["caught_up"]

    async with services.together(replicas):
        assert [replica.not_ready() for replica in replicas] == [None, None]
        await eventually(caught_up)
        exported = (await magi.http.get("/api/v1/export")).json()["cases"]
    assert [case["case_id"] for case in exported] == sorted(names, reverse=True)


async def test_the_migrations_make_the_tables_and_a_later_schema_is_refused(archive):
    def differences(connection):
        context = MigrationContext.configure(
            connection, opts={"version_table": schema.VERSION_TABLE}
        )
        return compare_metadata(context, METADATA)

    async with connected(archive.settings) as connection:
        assert await connection.run_sync(differences) == []

    await archive.stop("recorder")
    await sql(archive, "UPDATE magi_version SET version_num = '9999'")
    with pytest.raises(Refusal, match=r"later release .*9999.* Upgrade MAGI"):
        await archive.start("recorder")


async def test_an_owner_is_listed_only_its_own_cases(archive):
    async def key(owner, scope, **options):
        wanted = {"owner": owner, "scopes": [scope]}
        made = await archive.http.post("/api/v1/keys", json=wanted, **options)
        return {"headers": {"Authorization": f"Bearer {made.json()['key']}"}}

    admin = await key("root", "admin")
    ops, audit = await key("ops", "ask", **admin), await key("audit", "read-all", **admin)
    for owner in ("ops", "dev"):
        await archive.bus.cases.append_state(decided(claim(owner, owner=owner)))

    assert list(await listed(archive, **ops)) == ["ops"]
    assert await listed(archive, params={"conversation_id": "dev"}, **ops) == {}
    assert list(await listed(archive, **audit)) == ["ops", "dev"]
    exported = (await archive.http.get("/api/v1/export", **ops)).json()["cases"]
    assert [case["case_id"] for case in exported] == ["ops"]
    assert (await archive.http.get("/api/v1/cases/dev/export", **ops)).status_code == 404
    assert (await archive.http.post("/api/v1/rebuild", **audit)).status_code == 403
    assert (await archive.http.get("/api/v1/rebuild", **ops)).status_code == 403
    assert (await archive.http.get("/api/v1/cases")).status_code == 401


async def test_decisions_go_on_while_the_recorder_is_down_and_a_deletion_leaves_no_text(deploy):
    magi = await deploy()
    secret = await magi.client.ask("Buy xyzzy?")
    assert secret.case_id in await listed(magi)
    stored = magi.settings.data_dir / FILE
    assert b"xyzzy" in stored.read_bytes()
    await magi.stop("recorder")

    for path in ("cases", "export"):
        refused = await magi.http.get(f"/api/v1/{path}", timeout=5)
        assert (refused.status_code, refused.json()["error"]["code"]) == (503, "unavailable")
        assert "recorder is not running" in refused.text
    meanwhile = await magi.client.ask("Ship it?")
    exported = await magi.http.get(f"/api/v1/cases/{meanwhile.case_id}/export")
    assert exported.json() == meanwhile.model_dump(mode="json")
    await magi.http.delete(f"/api/v1/cases/{secret.case_id}")

    await magi.start("recorder")
    assert await listed(magi) == {meanwhile.case_id: "completed"}
    assert not any(b"xyzzy" in path.read_bytes() for path in stored.parent.iterdir())


async def test_a_stopped_database_is_waited_for(deploy, server):
    url = server.url.replace("postgresql://", "postgres://") + "?sslmode=disable"
    magi = await deploy("gateway", database_url=url)
    early, late = (services.host("recorder", magi.settings) for _ in range(2))

    async with services.together([early]):
        assert await listed(magi) == {}
        await asyncio.to_thread(server.stop)
        try:
            await file(magi, "meanwhile")
            refused = await magi.http.get("/api/v1/cases")
            assert (refused.status_code, refused.json()["error"]["code"]) == (503, "unavailable")
            assert "database cannot be used" in early.not_ready()
            async with services.together([late]):
                assert "database cannot be used" in late.not_ready()
        finally:
            await asyncio.to_thread(server.start)
        await eventually(lambda: not early.not_ready())
        assert await listed(magi) == {"meanwhile": "completed"}


async def test_a_damaged_file_is_named_and_once_removed_is_made_again(deploy, tmp_path):
    damaged = tmp_path / FILE
    damaged.write_bytes(b"not a database" * 100)
    magi = await deploy("recorder", "gateway", data_dir=tmp_path)
    await file(magi, "kept")

    assert str(damaged) in (await magi.http.get("/api/v1/cases")).json()["error"]["message"]
    damaged.unlink()
    assert await listed(magi) == {"kept": "completed"}


async def test_no_refusal_shows_the_password(server):
    place = server.url.rpartition("@")[2]
    for url, cause in {
        f"postgresql://magi:hunter2@{place}": "authentication failed",
        f"postgresql+psycopg://magi:hunter2@{place}?sslmode=never": "sslmode",
        f"postgresql://magi:hunter2@{place}?nonsense": "must be postgresql://",
        f"postgresql://magi:hunter2/x@{place}": "percent-encoded",
        f"postgresql://magi:x@hunter2@{place}": "percent-encoded",
        f"mysql://magi:hunter2@{place}": "must be postgresql://",
        "sqlite:///:memory:": "must be postgresql://",
    }.items():
        with pytest.raises(Refusal, match=cause) as refused:
            async with connected(Settings(database_url=url)):
                pass
        assert "hunter2" not in str(refused.value)
