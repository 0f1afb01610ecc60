import pytest

from tests.jobs.test_jobs import held_after, sheet
from tests.sign_in.conftest import ADMIN_KEY
from tests.sign_in.test_sessions import browser_at  # noqa: F401
from tests.waiting import eventually

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("sign-in")]


async def test_a_person_s_job_counts_against_them_and_stops_with_their_sessions(
    magi,
    browser_at,  # noqa: F811
    run,
    monkeypatch,
):
    asker, gate = await browser_at(magi, "asker"), held_after(magi, 0)
    magi.model.calls.clear()
    file = (await asker.http.post("/api/v1/job-files?name=in.csv", content=sheet(4))).json()
    order = {"kind": "batch", "file": file["id"], "concurrency": 1}
    job = (await asker.http.post("/api/v1/jobs", json=order)).json()
    await eventually(lambda: magi.model.calls)
    monkeypatch.setenv("MAGI_URL", magi.url)
    monkeypatch.setenv("MAGI_API_KEY", ADMIN_KEY)
    await run("sessions", "revoke", job["owner"])
    gate.set()
    done = await run("jobs", "follow", job["id"])
    assert (done.code, "no longer signed in" in done.err) == (4, True)
    assert "4 rows: 1 approved, 3 still to do" in done.out
    assert await magi.bus.spending.today(job["owner"]) > 0
