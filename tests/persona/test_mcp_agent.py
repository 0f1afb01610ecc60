"""An agent with a real MCP server, from the request to the result."""

import json

import pytest

from testbed.deployment import deployed
from testbed.mcp_server import calls, over_stdio
from testbed.scripted_model import Reply
from tests.waiting import eventually

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("mcp-agent")]


@pytest.fixture(scope="module")
async def teller(tmp_path_factory):
    folder = tmp_path_factory.mktemp("agents")
    ledger = tmp_path_factory.mktemp("mcp") / "ledger"
    server = over_stdio(ledger, tools=["pay", "audit"], timeout_s=3)
    file = {"mcp_servers": {"bank": server}, "policies": {"bank__audit": "allow"}}
    (folder / "worker.yaml").write_text(json.dumps(file))
    async with deployed(agents=folder) as magi:
        yield magi, ledger
        assert not magi.model.objections


async def task(magi, tool, **arguments):
    """The model makes one call, and then repeats its result."""
    magi.model.script = lambda seen: (
        Reply(seen.results[0].content) if seen.step else Reply("", "Hm.", [(tool, arguments)])
    )
    return await magi.client.ask("See to it.", mode="task")


async def answer(magi, waiting, approved):
    listed = await magi.http.get("/api/v1/approvals", params={"case_id": waiting.case_id})
    await magi.client.approve(listed.json()["approvals"][0]["id"], approved)


def done_for(ledger, payee):
    return [call["tool"] for call in calls(ledger) if call.get("payee") == payee]


async def test_an_allowed_tool_runs_at_once_and_streams_its_progress(teller):
    magi, _ = teller
    result = await task(magi, "bank__audit", pages=2)
    events = [event async for event in magi.client.events(result.case_id)]
    assert result.response == "The books balance"
    assert [e.data["message"] for e in events if e.type == "tool_stream"] == ["Page 1", "Page 2"]
    offered = [name for name in magi.model.calls[-1].tools if name.startswith("bank__")]
    assert offered == ["bank__audit", "bank__pay"]


@pytest.mark.parametrize(("approved", "said"), [(True, "Paid 7"), (False, "Denied")])
async def test_any_other_runs_only_once_a_person_approves(teller, approved, said):
    magi, ledger = teller
    waiting = await task(magi, "bank__pay", payee=said, amount=7)
    assert (waiting.status, done_for(ledger, said)) == ("waiting", [])
    await answer(magi, waiting, approved)
    assert (await magi.client.wait(waiting.case_id)).response.startswith(said)
    assert done_for(ledger, said) == ["pay"] * approved


async def test_a_call_past_its_timeout_is_cancelled_and_the_model_is_told(teller):
    magi, ledger = teller
    waiting = await task(magi, "bank__pay", payee="Slow", amount=7, seconds=60)
    await answer(magi, waiting, True)
    assert "Given up after 3 s" in (await magi.client.wait(waiting.case_id)).response
    await eventually(lambda: done_for(ledger, "Slow") == ["pay", "cancelled"])


async def test_a_call_that_a_restart_cut_short_is_not_made_again(teller):
    magi, ledger = teller
    waiting = await task(magi, "bank__pay", payee="Cut", amount=7, seconds=60)
    await answer(magi, waiting, True)
    await eventually(lambda: done_for(ledger, "Cut"))
    await magi.stop("persona")
    await magi.start("persona")
    assert "unknown" in (await magi.client.wait(waiting.case_id)).response
    assert done_for(ledger, "Cut").count("pay") == 1
