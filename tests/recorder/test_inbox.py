"""Records, handoffs, activity and spend, on each database."""

from datetime import UTC, datetime

import pytest

from magi_shared.contract.queries import ItemSearch
from testbed.company import company
from tests.inbox.owner import Owner
from tests.waiting import eventually

pytestmark = pytest.mark.xdist_group("recorder")

BUG = {"title": "It\0 hangs", "severity": "High", "steps": ["Wait"], "test_cases": []}


@pytest.mark.slow
async def test_records_and_spend_outlive_their_case_and_a_rebuild(deploy, new_database):
    magi = await deploy(database_url=await new_database())
    magi.model.script, owner = company, Owner(magi)
    item = await owner.done("Lead: Acme\0")
    await owner.done("Should we sell")
    await owner.post("agents/qa/pause")

    async def everything():
        paths = ("records/leads", "records/inputs", "spend", "handoffs", "activity", "board")
        return {path: await owner.get(path) for path in paths}

    before = await everything()
    today = datetime.now(UTC).date().isoformat()
    assert {(row["agent"], row["model"]) for row in before["spend"]["rows"]} == {
        (agent, magi.settings.model)
        for agent in ("GATEKEEPER", "HUNTER", "MELCHIOR", "BALTHASAR", "CASPER")
    }
    costs = [case["cost_usd"] for case in (await owner.get("cases"))["cases"]]
    assert before["spend"]["total"]["cost_usd"] == pytest.approx(sum(costs))
    assert (await owner.get("spend", until="2020-01-01"))["rows"] == []
    assert await owner.get("spend", since="yesterday", until=today) == before["spend"]
    assert len((await owner.get("handoffs", case_id=item["id"]))["handoffs"]) == 1

    await eventually(lambda: magi.bus.cases.closed_at(item["id"]))
    await magi.bus.cases.delete(item["id"], by="test")
    after = await everything()
    assert all(after[path] == before[path] for path in ("records/leads", "records/inputs", "spend"))
    assert item["id"] not in str([after["handoffs"], after["activity"]])
    await owner.post("rebuild")
    assert await everything() == after

    figures = await magi.bus.recorder.figures("local")
    assert [(p.currency, p.leads, p.amount) for p in figures.pipeline] == [("USD", 1, 12_000)]
    await pages_and_searches(magi, owner)


async def pages_and_searches(magi, owner):
    titles = ["The export of invoices", "The logo of the shop", "請求書の出力"]
    ids = [(await owner.post("records/bugs", **BUG | {"title": t}))["id"] for t in titles]
    ids.append((await owner.post("records/bugs", **BUG))["id"])
    first = await owner.get("records/bugs", limit=3, status="Open")
    rest = await owner.get("records/bugs", limit=3, cursor=first["next_cursor"])
    assert [bug["id"] for bug in first["records"] + rest["records"]] == ids[::-1]
    assert rest["next_cursor"] is None
    assert [bug["id"] for bug in await owner.records("bugs", q="ＬＯＧＯ the")] == [ids[1]]

    async def like(text):
        page = await magi.bus.recorder.items("local", ItemSearch(kind="bug", like=text))
        return [bug.id for bug in page.records]

    assert await like("Exporting the ledger") == ids[:2]
    assert await like("請求書が出ない") == [ids[2]]
    assert await like("zebra") == await like(" ") == []

    assert (await owner.send("DELETE", f"records/bugs/{ids[3]}")).status_code == 204
    assert len(await owner.records("bugs")) == 3
    assert not [entry async for entry in magi.bus.log.read(">") if b"hangs" in entry.data]
