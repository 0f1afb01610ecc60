"""Services that stop in the middle of a handoff, and agents that are down or new."""

import asyncio
from dataclasses import replace

import pytest

from magi._cli.commands.backup import restore_from, save_to
from magi_shared.bus import subjects
from magi_shared.contract.queries import Pause
from magi_shared.settings import Settings
from testbed.company import agent_in, call, company, is_sorting, sorting
from testbed.deployment import deployed
from testbed.scripted_model import Reply
from testbed.servers import empty_nats
from tests.inbox.owner import Owner
from tests.waiting import eventually

LEGAL = """\
role: the lawyer
role_description: You read contracts.
intents:
  Contract-Review: Brings a contract to be checked
middleware:
  - records: {keeps: [notes]}
"""


@pytest.mark.slow
async def test_stopping_each_service_during_a_handoff_leaves_one_record(deploy):
    magi, never = await deploy(), asyncio.Event()
    owner = Owner(magi)

    # The gatekeeper stops while it classifies, and the person confirms while it is down.
    magi.model.script = lambda seen: replace(company(seen), gate=never)
    case_id = await magi.client.submit("Maybe a feature: tags", mode="auto")
    await eventually(lambda: magi.model.calls)
    await magi.stop("gatekeeper")
    magi.model.script = company
    await magi.start("gatekeeper")
    await magi.client.ask("Maybe a feature: tags", mode="auto", case_id=case_id)
    await magi.stop("gatekeeper", "recorder", "judge")
    item = await owner.confirm({"id": case_id})
    assert "recorder is not running" in (await owner.get("inbox"))["notice"]

    # PM stops when it has stored the PRD, and the checkpoint that says so is lost.
    magi.model.script = lambda seen: replace(company(seen), gate=never if seen.step else None)
    await magi.start("gatekeeper")
    await eventually(lambda: magi.model.calls[-1].step == 1)
    await magi.stop("persona")
    saved = [entry async for entry in magi.bus.work.read(subjects.work(case_id))]
    await magi.bus.work.delete(saved[-1].seq)
    magi.model.script = company
    await magi.start("persona", "judge", "recorder")

    assert (await owner.settled(item))["outcome"] == "completed"
    assert (len(await owner.records("features")), len(await owner.records("todos"))) == (1, 1)
    assert [h["status"] for h in (await owner.get("handoffs"))["handoffs"]] == ["completed"]


@pytest.mark.slow
async def test_one_file_adds_an_agent_whose_work_waits_while_it_is_down(deploy, tmp_path):
    def script(seen):
        if is_sorting(seen):
            assert "- contract_review: Brings a contract to be checked" in seen.system
            return sorting("contract_review")
        assert agent_in(seen) == "LEGAL"
        return Reply("Read.") if seen.step else call("save_note", title="NDA", body="It is fair")

    (tmp_path / "legal.yaml").write_text(LEGAL)
    magi = await deploy(agents=tmp_path)
    magi.model.script, owner = script, Owner(magi)
    assert (await owner.done("Check this NDA"))["route_to"] == "LEGAL"
    assert [note["by"] for note in await owner.records("notes")] == ["LEGAL"]

    await magi.stop("persona")
    patient = await owner.put_in("And this one")
    hurried = await magi.client.ask("And this, now", mode="auto", deadline_s=1)
    item = await owner.settled({"kind": "input", "id": hurried.case_id})
    assert (item["status"], item["cause"]["code"]) == ("awaiting_confirmation", "deadline_exceeded")
    [waits] = (await owner.agent("LEGAL"))["current"]
    assert (waits["case_id"], waits["status"], waits["stage"]) == (
        patient["id"],
        "dispatching",
        "queued",
    )

    await magi.start("persona")
    assert (await owner.settled(patient))["outcome"] == "completed"


async def test_records_and_pauses_come_through_a_backup(deploy, tmp_path):
    old = await deploy("gatekeeper", "gateway", model=None)
    item = await Owner(old).put_in("Anything")
    note = await Owner(old).post("records/notes", title="Code", body="4471")
    await old.bus.log.append(
        subjects.pause("QA"), Pause(agent="QA", paused=True, by="me").model_dump_json().encode()
    )
    await save_to(tmp_path / "backup", old.settings)

    async with empty_nats() as url:
        await restore_from(tmp_path / "backup", Settings(nats_url=url))
        async with deployed("recorder", "gateway", nats_url=url) as new:
            assert await Owner(new).records("notes") == [note]
            assert (await Owner(new).get("inbox"))["inputs"] == [item]
            assert await new.bus.pauses.refresh() == {"QA"}


async def test_a_gatekeeper_with_no_model_says_so_and_fetches_none(deploy):
    magi = await deploy("gatekeeper", "gateway", model=None)

    item = await Owner(magi).put_in("Anything")
    assert (item["status"], item["intent"]) == ("awaiting_confirmation", None)
    assert "MAGI_ROUTING_MODEL" in item["cause"]["message"]
