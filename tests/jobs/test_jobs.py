import asyncio
import csv
import io
import json
from dataclasses import replace
from datetime import timedelta

import pytest

from magi_gateway.application.case_service import CaseService
from magi_gateway.jobs.job_service import JobService
from magi_gateway.jobs.retention import sweep
from magi_shared.bus import subjects
from magi_shared.contract.base import now
from magi_shared.contract.errors import Refusal
from magi_shared.stores.jobs import StoredJob, StoredProgress
from testbed.scripted_model import Reply, default
from tests.trust.cases import column, save
from tests.waiting import eventually

pytestmark = pytest.mark.xdist_group("jobs")

NO = "[MELCHIOR:reject]"


def sheet(count):
    return "id,question\n" + "".join(f"{n},Ship {n}? {NO * (n % 2)}\n" for n in range(count))


def held_after(magi, free):
    """The model answers that many calls, and the rest only once the gate is set."""
    gate, seen = asyncio.Event(), []

    def script(call):
        seen.append(call)
        return replace(default(call), gate=gate if len(seen) > free else None)

    magi.model.script = script
    return gate


async def output(person, job_id):
    text = (await person.http.get(f"jobs/{job_id}/output")).content.decode("utf-8-sig")
    return list(csv.DictReader(io.StringIO(text)))


async def test_a_sheet_is_uploaded_ruled_on_in_the_background_and_downloaded(magi, person):
    ann = await person("ann")
    job = await ann.ended(await ann.start(file=await ann.upload(sheet(4) + "9,\n")))
    assert (job["status"], job["done"], job["total"]) == ("completed", 4, 4)
    assert job["summary"] == "5 rows: 2 approved, 2 rejected, 1 invalid"
    assert (job["faults"], job["cost_usd"] > 0) == (["Row 6: It has no question"], True)
    rows = await output(ann, job["id"])
    assert [row["magi_verdict"] for row in rows] == [*["approved", "rejected"] * 2, ""]
    state = (await magi.bus.cases.latest_state(rows[0]["magi_case_id"])).state
    assert (state.owner, state.key_id) == ("ann", ann.key_id)
    assert await magi.bus.log.last(subjects.case(state.case_id, "handoff.*.background.>"))


async def test_a_job_outlives_its_gateway_and_pays_for_no_row_twice(magi, admin):
    gate = held_after(magi, 3)
    held = magi.model.script
    magi.model.script = lambda call: Reply(status=400) if "Ship 0" in call.prompt else held(call)
    job_id = await admin.start(file=await admin.upload(sheet(9)), concurrency=2)
    await eventually(lambda: len(magi.model.calls) == 6)
    await magi.stop("gateway")
    gate.set()
    await magi.start("gateway")
    job = await admin.ended(job_id)
    assert (job["status"], job["done"], job["rows"]["failed"]) == ("completed", 9, 1)
    assert sorted(call.prompt[:6] for call in magi.model.calls) == [f"Ship {n}" for n in range(9)]


async def test_a_cancelled_job_finishes_what_is_open_and_another_goes_on_from_it(magi, admin):
    gate = held_after(magi, 1)
    job_id = await admin.start(file=await admin.upload(sheet(6)), concurrency=2)
    await eventually(lambda: len(magi.model.calls) == 3)
    assert (await admin.http.delete(f"jobs/{job_id}")).status_code == 409
    assert (await admin.http.post(f"jobs/{job_id}/cancel")).json()["status"] == "stopping"
    gate.set()
    job = await admin.ended(job_id)
    assert (job["status"], job["done"], job["rows"]["pending"]) == ("cancelled", 3, 3)

    again = await admin.start(**job["order"], resumes=job_id)
    await admin.http.delete(f"jobs/{job_id}")
    assert (await admin.ended(again))["summary"] == "6 rows: 3 approved, 3 rejected"
    assert len(magi.model.calls) == 6


async def test_the_cap_stops_a_job_and_counts_what_it_resumes(magi, admin):
    one = await admin.ended(await admin.start(file=await admin.upload(sheet(1))))
    file, cap = await admin.upload(sheet(8)), 3.5 * one["cost_usd"]
    job = await admin.ended(await admin.start(file=file, max_cost_usd=cap, resumes=one["id"]))
    assert (job["status"], job["error"]["code"], job["done"]) == ("stopped", "budget_exceeded", 3)
    assert (len(magi.model.calls), job["cost_usd"] <= cap) == (3, True)


async def test_a_job_stops_when_its_key_is_revoked(magi, person, admin):
    ann, gate = await person("ann"), held_after(magi, 0)
    job_id = await ann.start(file=await ann.upload(sheet(6)), concurrency=1)
    await eventually(lambda: magi.model.calls)
    await admin.http.delete(f"keys/{ann.key_id}")
    gate.set()
    job = await admin.ended(job_id)
    assert (job["status"], job["error"]["code"]) == ("stopped", "unauthorized")
    assert len(magi.model.calls) == 1


async def test_a_job_spends_no_more_than_its_key_may(magi, person):
    ann = await person("ann", daily_usd=1e-6)
    job = await ann.ended(await ann.start(file=await ann.upload(sheet(6)), concurrency=1))
    assert (job["status"], job["error"]["code"], job["done"]) == ("failed", "rate_limited", 1)


async def test_a_job_leaves_some_of_its_key_s_rate_to_gates(magi, person, admin):
    ann = await person("ann", rate_per_minute=30)
    job_id = await ann.start(file=await ann.upload(sheet(40)))

    async def has_used_its_share():
        return (await ann.job(job_id))["done"] >= 27

    await eventually(has_used_its_share)
    assert (await ann.http.post("cases?wait=true", content="Ship?")).json()["final"]
    await ann.http.post(f"jobs/{job_id}/cancel")
    assert (await ann.ended(job_id))["status"] == "cancelled"


async def test_a_job_waits_out_a_rate_that_gates_have_used_up(magi, admin, monkeypatch):
    file, answers = await admin.upload(sheet(1)), [Refusal("rate_limited", "Slower", 1), None]

    async def limited(*_):
        if answers and (refusal := answers.pop()):
            raise refusal

    monkeypatch.setattr(CaseService, "use_quota", limited)
    assert ((await admin.ended(await admin.start(file=file)))["status"], answers) == (
        "completed",
        [],
    )


async def test_a_job_is_its_owner_s_alone(magi, person):
    ann, bob = await person("ann"), await person("bob")
    auditor = await person("auditor", scopes=["read-all"])
    file = await ann.upload(sheet(1))
    job_id = (await ann.ended(await ann.start(file=file)))["id"]
    for route in ("", "/output", "/rows"):
        assert (await bob.http.get(f"jobs/{job_id}{route}")).status_code == 404
        assert (await auditor.http.get(f"jobs/{job_id}{route}")).status_code == 200
    assert (await bob.http.get("jobs")).json()["jobs"] == []
    assert (await auditor.http.delete(f"jobs/{job_id}")).status_code == 403
    own = await bob.upload(sheet(1))
    for order, status in [
        ({"kind": "batch", "file": file}, 400),
        ({"kind": "batch", "file": own, "resumes": job_id}, 404),
        ({"kind": "batch", "file": own, "job_id": job_id}, 409),
        ({"kind": "calibration", "file": own}, 403),
        ({"kind": "evaluation", "file": own, "candidate": "rule: unanimous"}, 403),
    ]:
        assert (await bob.http.post("jobs", json=order)).status_code == status, order


async def test_sending_an_order_again_gives_the_same_job(magi, admin):
    order = {"file": await admin.upload(sheet(2)), "job_id": "nightly"}
    await admin.ended(await admin.start(**order))
    assert (await admin.ended(await admin.start(**order)))["done"] == 2
    assert (len((await admin.http.get("jobs")).json()["jobs"]), len(magi.model.calls)) == (1, 2)


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("in.csv", "id,ask\n1,Ship?", "in.csv has no column named 'question'"),
        ("../up.xlsx", "question\nShip?", "up.xlsx is not an XLSX workbook"),
        ("in.pdf", "question\nShip?", "in.pdf must be a .csv"),
    ],
)
async def test_a_file_that_cannot_be_read_fails_its_job_by_name(magi, admin, name, text, cause):
    job = await admin.ended(await admin.start(file=await admin.upload(text, name)))
    assert (job["status"], job["error"]["message"][: len(cause)]) == ("failed", cause)


async def test_a_large_file_is_stored_whole_up_to_the_limit(magi, admin):
    await magi.start("gateway-2", max_job_file_bytes=2 << 20)
    try:
        there, body = f"{magi.urls['gateway-2']}/api/v1/job-files?name=in.csv", bytes(range(256))
        assert (await admin.http.post(there, content=body * 9000)).status_code == 413
        assert await magi.bus.jobs.size() == 0
        sent = (await admin.http.post(there, content=body * 5000)).json()
    finally:
        await magi.stop("gateway-2")
    file = await magi.bus.jobs.file(sent["id"])
    assert b"".join([part async for part in magi.bus.jobs.content(file)]) == body * 5000


async def test_deletion_and_retention_leave_nothing_of_a_job(magi, admin):
    file, loose = await admin.upload(sheet(1)), await admin.upload(sheet(1))
    first, second = [(await admin.ended(await admin.start(file=file)))["id"] for _ in range(2)]
    await admin.http.delete(f"jobs/{first}")
    jobs = JobService(CaseService(magi.bus, magi.settings, None), None)
    await sweep(jobs, days=1)
    assert (len(await output(admin, second)), bool(await jobs.store.file(loose))) == (1, True)
    await jobs.store.drop_loose(now() + timedelta(1))
    assert (bool(await jobs.store.file(file)), await jobs.store.file(loose)) == (True, None)
    await sweep(jobs, days=1e-9)
    assert await jobs.store.size() == 0


@pytest.mark.parametrize(
    ("command", "false_starts", "cause"),
    [("of-a-dead-command", 0, "The command that ran it ended"), (None, 4, "again and again")],
)
async def test_some_jobs_are_not_taken_up_again(magi, admin, command, false_starts, cause):
    file, long_ago = await admin.upload(sheet(1)), now() - timedelta(minutes=1)
    about = {"id": "left", "owner": "admin", "name": "in.csv", "files": [file], "command": command}
    progress = StoredProgress(status="running", false_starts=false_starts, updated=long_ago)
    await magi.bus.jobs.mark("left", progress, 0)
    caller = {"owner": "admin", "scopes": ["admin"]}
    await magi.bus.jobs.add(
        StoredJob(**about, order={"kind": "batch", "file": file}, caller=caller)
    )
    assert (cause in (await admin.ended("left"))["error"]["message"], magi.model.calls) == (
        True,
        [],
    )


async def test_a_detached_batch_is_listed_followed_fetched_and_deleted(magi, run, tmp_path):
    (tmp_path / "in.csv").write_text(sheet(3))
    gate = held_after(magi, 0)
    job_id = (await run("batch", "in.csv", "--council=solo", "--detach")).out.strip()
    assert job_id in (await run("jobs", "list")).out
    assert (await run("jobs", "fetch", job_id, "--out=out.csv")).code == 4
    assert column("out.csv", "magi_status") == ["pending"] * 3
    gate.set()
    done = await run("jobs", "follow", job_id, "--out=out.csv")
    assert (done.code, "3 rows: 2 approved, 1 rejected." in done.out) == (0, True)
    assert column("out.csv", "magi_verdict") == ["approved", "rejected", "approved"]
    assert (await run("jobs", "delete", job_id)).code == 0
    assert json.loads((await run("jobs", "list", "--json")).out) == {"jobs": []}
    assert (await run("jobs", "fetch", job_id)).code == 2


async def test_the_journal_resumes_a_detached_job_and_outlives_a_deleted_one(magi, run, tmp_path):
    (tmp_path / "in.csv").write_text(sheet(4))
    batch, gate = ("batch", "in.csv", "--out=out.csv", "--council=solo"), held_after(magi, 1)
    job_id = (await run(*batch, "--detach", "--concurrency=1")).out.strip()
    await eventually(lambda: len(magi.model.calls) == 2)
    assert "cancelled, at 1 of 4" in (await run("jobs", "cancel", job_id, "--now")).out
    gate.set()
    assert ((await run(*batch)).code, len(magi.model.calls)) == (0, 4)
    await magi.bus.js.purge_stream("JOBS")
    (tmp_path / "in.csv").write_text(sheet(5))
    assert ((await run(*batch)).code, len(magi.model.calls)) == (0, 5)


async def test_the_list_is_paged_newest_first(magi, run):
    about = {"owner": "admin", "name": "in.csv", "files": [], "command": "of-a-dead-command"}
    caller = {"owner": "admin", "scopes": ["admin"]}
    for n in range(53):
        await magi.bus.jobs.add(
            StoredJob(id=f"j{n}", order={"kind": "batch"}, caller=caller, **about)
        )
    listed = json.loads((await run("jobs", "list", "--json", "--limit=52")).out)["jobs"]
    assert [job["id"] for job in listed] == [f"j{n}" for n in range(52, 0, -1)]


async def test_detach_needs_a_server(run, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    done = await run("batch", save("in.csv", ["question"], ["Ship?"]), "--detach")
    assert (done.code, "Start `magi up`" in done.err) == (2, True)
