"""Once a case has moved, everything works as before."""

from pathlib import Path

import pytest

from magi import MagiError
from magi_judge.housekeeping.retention import Retention
from magi_shared.bus.archive import archive
from testbed.scripted_model import Reply, default
from tests.archive.moving import in_jetstream, move, text_in, tombstones_swept, whole_log
from tests.waiting import eventually

COUNCILS = Path(__file__).parents[1] / "oversight/councils"


async def seen(magi, *paths):
    answers = [await magi.http.get(f"/api/v1/{path}") for path in paths]
    assert [answer.status_code for answer in answers] == [200] * len(paths)
    return [answer.text for answer in answers]


async def rebuilt(magi):
    await magi.http.post("/api/v1/rebuild")

    async def caught_up():
        return (await magi.http.get("/api/v1/rebuild")).json()["caught_up"]

    await eventually(caught_up)


@pytest.mark.slow
async def test_a_moved_case_reads_as_it_did_also_after_a_rebuild(archiving, monkeypatch):
    monkeypatch.setattr(archive, "_SPAN", 16)
    magi = await archiving(councils=COUNCILS)
    await magi.client.ask("Ship the zebra?", case_id="one", conversation_id="talk")
    await magi.client.ask("Deploy? [CASPER:reject]", case_id="waits", council="deploy")
    await magi.client.ask("Why?", case_id="two", mode="followup", conversation_id="talk")
    await magi.http.post("/api/v1/cases/one/label", json={"verdict": "reject"})
    paths = [
        *("cases/one", "cases/one/events", "cases/one/events?after=9", "cases/one/export"),
        *("cases", "cases?q=zebra", "export?format=csv", "conversations/talk", "labels"),
        *("handoffs", "activity", "spend"),
    ]
    before, log = await seen(magi, *paths), await whole_log(magi)
    precedent = await magi.bus.precedents.get("one")

    await move(magi, "one", "two")
    assert await in_jetstream(magi, "waits")
    assert await seen(magi, *paths) == before
    assert await whole_log(magi) == log
    assert precedent
    assert await magi.bus.precedents.get("one") == precedent
    await rebuilt(magi)
    assert await seen(magi, *paths) == before

    await magi.client.ask("And now?", mode="followup", conversation_id="talk")
    assert "zebra" in str(magi.model.calls[-1])


@pytest.mark.slow
async def test_a_moved_case_is_overruled_deleted_and_never_decided_again(archiving, tmp_path):
    magi = await archiving(councils=COUNCILS)
    asked = {"case_id": "refund", "council": "refunds"}
    first = await magi.client.ask("Refund the zebra?", **asked)
    await magi.client.ask("Ship the yak?", case_id="other")
    await move(magi, "refund", "other")
    assert await magi.client.ask("Refund the zebra?", **asked) == first
    with pytest.raises(MagiError, match="different request"):
        await magi.client.ask("Something else?", **asked)

    overruled = await magi.client.overrule("refund", "It ate the zebra's receipt")
    await move(magi, "refund")
    assert not overruled.approved
    assert await magi.client.result("refund") == overruled
    assert [e async for e in magi.client.events("refund")][-1].result == overruled

    [spent] = await seen(magi, "spend")
    assert (await magi.http.delete("/api/v1/cases/refund")).status_code == 204
    assert b"zebra" not in text_in(tmp_path / "archive")
    assert b"yak" in text_in(tmp_path / "archive")
    await tombstones_swept(magi)
    await move(magi, "refund")
    with pytest.raises(MagiError, match="its id is spent"):
        await magi.client.ask("Refund the zebra?", **asked)
    assert len(magi.model.calls) == 6
    await rebuilt(magi)
    assert await seen(magi, "spend") == [spent]
    deeds = (await magi.http.get("/api/v1/audit")).json()["entries"]
    assert [deed["action"] for deed in deeds] == ["deleted", "overruled", "asked", "asked"]

    await Retention(magi.bus, 1e-9).sweep()
    assert b"yak" not in text_in(tmp_path / "archive")


@pytest.mark.slow
async def test_files_move_with_their_cases_and_go_with_the_last(archiving, tmp_path):
    magi = await archiving()
    writing = Reply(calls=[("write_file", {"path": "/plan.md", "content": "Feed the okapi"})])
    magi.model.script = lambda s: writing if "write_file" in s.tools and not s.step else default(s)
    file = await magi.client.attach("notes.txt", b"The zebra is fed")
    await magi.client.ask("Plan it", mode="task", case_id="task")
    await magi.client.ask("Ship it?", case_id="one", attachments=[file])
    paths = ["cases/task/files", "cases/task/files/plan.md", f"attachments/{file}"]
    before = await seen(magi, *paths)

    await move(magi, "task", "one")
    assert [entry async for entry in magi.bus.work.live.read(">")] == []
    assert await seen(magi, *paths) == before
    await magi.client.ask("Ship it again?", case_id="two", attachments=[file])
    assert "The zebra is fed" in str(magi.model.calls[-1])
    await move(magi, "two")

    for case_id, is_left in (("task", True), ("one", True), ("two", False)):
        await magi.http.delete(f"/api/v1/cases/{case_id}")
        held = text_in(tmp_path / "archive")
        assert (b"okapi" in held, b"zebra is fed" in held) == (False, is_left)
