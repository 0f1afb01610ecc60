"""What is deleted can be found in no file of the data folder."""

from contextlib import asynccontextmanager

import httpx2
import pytest

from magi import Client
from magi._runtime.stack import stack
from magi_shared.bus import subjects
from magi_shared.domain.case_state import Tombstone
from magi_shared.settings import Settings
from magi_shared.stores.connection import connect
from testbed.deployment import MODEL
from testbed.scripted_model import vote
from testbed.traces import files_with
from tests.waiting import eventually

EVERY_SERVICE = ("gatekeeper", "persona", "judge", "recorder")


@pytest.fixture
def started(magi, monkeypatch, tmp_path):
    for name, value in magi.model.env.items():
        monkeypatch.setenv(name, value)
    magi.model.script = lambda seen: vote(
        analysis="It says xyzzy." * ("xyzzy" in seen.prompt) + "."
    )

    @asynccontextmanager
    async def started(services=EVERY_SERVICE, **changes):
        settings = Settings(data_dir=tmp_path, port=0, model=MODEL, drain_s=0, **changes)
        async with stack(settings, services, lasting=False) as running:
            url, key = running.server.url, running.server.key
            async with (
                Client(url, api_key=key) as client,
                httpx2.AsyncClient(
                    base_url=f"{url}/api/v1/",
                    headers={"Authorization": f"Bearer {key}"},
                    trust_env=False,
                    timeout=60,
                ) as http,
                connect(running.settings, "test") as bus,
            ):
                yield client, http, bus

    return started


async def call(http, method, path, **options):
    return (await http.request(method, path, **options)).raise_for_status()


@pytest.mark.slow
async def test_a_deleted_case_leaves_nothing_and_its_neighbours_stay(started, tmp_path):
    async with started() as (client, http, bus):
        await client.ask("Keep the first?", case_id="first")
        file = await client.attach("xyzzy.txt", b"A file on xyzzy")
        await client.ask("Buy xyzzy?", context="xyzzy", attachments=[file], case_id="asked")
        for note in ("xyzzy broke", "xyzzy was mended"):
            await call(http, "POST", "cases/asked/label", json={"right": True, "note": note})
        await bus.js.publish(subjects.ASK, b'{"question": "Sell xyzzy?", "case_id": "published"}')
        await bus.cases.until_closed("published")
        await client.ask("Keep the last?", case_id="last")
        await call(http, "GET", "cases")
        assert {"records.sqlite"} < set(files_with(tmp_path, "xyzzy"))

        for case_id in ("asked", "published"):
            await call(http, "DELETE", f"cases/{case_id}")
        listed = (await call(http, "GET", "cases")).json()["cases"]

        assert files_with(tmp_path, "xyzzy") == []
        assert [case["case_id"] for case in listed] == ["last", "first"]
        assert [(await client.wait(id)).status for id in ("first", "last")] == ["completed"] * 2


@pytest.mark.slow
async def test_a_deleted_record_job_or_label_leaves_nothing(started, tmp_path):
    async with started() as (client, http, _):
        made = (await call(http, "POST", "records/projects", json={"title": "plugh"})).json()
        await call(http, "PATCH", f"records/projects/{made['id']}", json={"title": "plugh, too"})
        await client.ask("Keep it?", case_id="kept")
        await call(http, "POST", "cases/kept/label", json={"right": True, "note": "plugh"})
        await call(http, "POST", "job-files?name=kept.csv", content="question\nKeep it?\n")
        file = await call(http, "POST", "job-files?name=in.csv", content="question\nxyzzy?\n")
        order = {"kind": "batch", "file": file.json()["id"]}
        job = (await call(http, "POST", "jobs", json=order)).json()["id"]

        async def rows():
            done = (await call(http, "GET", f"jobs/{job}")).json()["status"] == "completed"
            return done and (await call(http, "GET", f"jobs/{job}/rows")).json()["rows"]

        [row] = await eventually(rows)
        for path in (
            f"records/projects/{made['id']}",
            "cases/kept/label",
            f"jobs/{job}",
            f"cases/{row['case_id']}",
        ):
            await call(http, "DELETE", path)

    assert (files_with(tmp_path, "xyzzy"), files_with(tmp_path, "plugh")) == ([], [])


@pytest.mark.slow
async def test_a_deleted_precedent_leaves_nothing_and_its_neighbour_stays(started, tmp_path):
    at = "councils/default/precedents"
    async with started() as (_, http, _):
        kept = {"question": "Keep plugh?", "answer": "approve"}
        gone = {"question": "Buy xyzzy?", "context": "xyzzy", "answer": "reject"}
        for reason in ("xyzzy broke", "xyzzy broke twice"):
            await call(http, "POST", at, json={"precedents": [gone | {"reason": reason}, kept]})
            listed = (await call(http, "GET", at)).json()["precedents"]
        assert {"records.sqlite"} < set(files_with(tmp_path, "xyzzy"))

        [id] = (each["id"] for each in listed if "xyzzy" in str(each))
        await call(http, "DELETE", f"{at}/{id}")
        [left] = (await call(http, "GET", at)).json()["precedents"]

        assert files_with(tmp_path, "xyzzy") == []
        assert "plugh" in str(left)


@pytest.mark.slow
@pytest.mark.parametrize("finished_by", ["the judge", "the shutdown"])
async def test_a_deletion_that_got_no_further_than_its_tombstone_is_finished(
    started, tmp_path, finished_by
):
    async with started() as (client, http, _):
        await client.ask("Buy xyzzy?", case_id="asked")
        await call(http, "GET", "cases")
    services = ["recorder", "judge"] if finished_by == "the judge" else ["recorder"]
    async with started(services) as (_, _, bus):
        seq, _ = await bus.cases.latest_state("asked")
        assert files_with(tmp_path, "xyzzy")
        await bus.cases.append_state(
            Tombstone(case_id="asked", owner="local", conversation_id="asked"), after=seq
        )
        if finished_by == "the judge":
            await eventually(lambda: not files_with(tmp_path, "xyzzy"), within_s=60)

    assert files_with(tmp_path, "xyzzy") == []


@pytest.mark.slow
async def test_an_expired_case_is_erased(started, tmp_path):
    async with started(retention_days=1 / 86_400) as (client, _, _):
        await client.ask("Buy xyzzy?")
        await eventually(lambda: not files_with(tmp_path, "xyzzy"), within_s=60)
